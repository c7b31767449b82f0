//! The terminal's modes, and the signals that concern it.

use std::io;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::termios::{self, LocalModes, OptionalActions, QueueSelector};
use signal_hook::consts::{SIGINT, SIGQUIT, SIGTERM, SIGWINCH};
use signal_hook::iterator::Signals;

/// Another program has the terminal, and the keys that interrupt are meant for it.
static IS_LENT: AtomicBool = AtomicBool::new(false);

static SCRATCH: std::sync::OnceLock<std::path::PathBuf> = std::sync::OnceLock::new();

/// From now on, a fatal signal also removes this folder.
pub fn remove_on_signal(folder: &std::path::Path) {
    let _ = SCRATCH.set(folder.to_owned());
    clean_up_on_signal();
}

/// While this lives, each key arrives at once and unechoed.
pub struct KeyMode(Option<termios::Termios>);

impl KeyMode {
    pub fn enter() -> Self {
        Self::without(LocalModes::ICANON | LocalModes::ECHO)
    }

    /// Ctrl-C arrives as a key too.
    pub fn enter_without_signals() -> Self {
        Self::without(LocalModes::ICANON | LocalModes::ECHO | LocalModes::ISIG)
    }

    fn without(unwanted: LocalModes) -> Self {
        clean_up_on_signal();
        let before = termios::tcgetattr(io::stdin()).ok();
        if let Some(mut modes) = before.clone() {
            modes.local_modes -= unwanted;
            let _ = termios::tcsetattr(io::stdin(), OptionalActions::Flush, &modes);
        }
        Self(before)
    }

    pub fn has_key_within(&self, limit: std::time::Duration) -> bool {
        rustix::event::poll(
            &mut [PollFd::new(&io::stdin(), PollFlags::IN)],
            Timespec::try_from(limit).ok().as_ref(),
        )
        .is_ok_and(|ready| ready > 0)
    }
}

impl Drop for KeyMode {
    fn drop(&mut self) {
        if let Some(modes) = &self.0 {
            let _ = termios::tcsetattr(io::stdin(), OptionalActions::Now, modes);
        }
    }
}

/// Run a program that takes over the terminal, and put its modes back afterwards.
pub fn lend_terminal<T>(run: impl FnOnce() -> T) -> T {
    clean_up_on_signal();
    let modes = termios::tcgetattr(io::stderr());
    IS_LENT.store(true, Ordering::SeqCst);
    let result = run();
    // An interrupt that ended the program may still be on its way to our handler.
    std::thread::sleep(std::time::Duration::from_millis(20));
    IS_LENT.store(false, Ordering::SeqCst);
    if let Ok(modes) = modes {
        let _ = termios::tcsetattr(io::stderr(), OptionalActions::Now, &modes);
    }
    result
}

/// Whether whatever read our output has gone.
pub fn is_stdout_closed() -> bool {
    let stdout = io::stdout();
    // macOS reports a hang-up only along with some event that was asked for.
    let mut watched = [PollFd::new(&stdout, PollFlags::OUT)];
    rustix::event::poll(&mut watched, Some(&Timespec::default())).is_ok()
        && watched[0]
            .revents()
            .intersects(PollFlags::ERR | PollFlags::HUP)
}

/// From now on, a fatal signal first gives the terminal its echo and cursor back.
pub fn clean_up_on_signal() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        let Ok(mut signals) = Signals::new(
            [SIGINT, SIGQUIT, SIGTERM]
                .into_iter()
                .chain(super::signals::hangup()),
        ) else {
            return;
        };
        let modes = termios::tcgetattr(io::stdin()).ok();
        std::thread::spawn(move || {
            for signal in signals.forever() {
                if IS_LENT.load(Ordering::SeqCst) && matches!(signal, SIGINT | SIGQUIT) {
                    continue;
                }
                if let Some(modes) = &modes
                    && termios::isatty(io::stderr())
                {
                    let _ = termios::tcsetattr(io::stdin(), OptionalActions::Now, modes);
                    let _ = rustix::io::write(io::stderr(), b"\x1b[?25h\n");
                }
                if let Some(folder) = SCRATCH.get() {
                    let _ = std::fs::remove_dir_all(folder);
                }
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        });
    });
}

/// Drop what was typed or pasted ahead, so that it cannot answer the next question.
pub fn discard_typed_input() {
    let _ = termios::tcflush(io::stdin(), QueueSelector::IFlush);
}

/// Call `react`, on another thread, each time that the terminal changes size.
pub fn on_resize(react: impl Fn() + Send + 'static) {
    if let Ok(mut signals) = Signals::new([SIGWINCH]) {
        std::thread::spawn(move || signals.forever().for_each(|_| react()));
    }
}

/// Standard input, which fails once its time is up.
pub struct TimedInput(std::time::Instant);

impl TimedInput {
    pub fn new(limit: std::time::Duration) -> Self {
        Self(std::time::Instant::now() + limit)
    }
}

impl io::Read for TimedInput {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let stdin = io::stdin();
        let remaining = self.0.saturating_duration_since(std::time::Instant::now());
        if rustix::event::poll(
            &mut [PollFd::new(&stdin, PollFlags::IN)],
            Timespec::try_from(remaining).ok().as_ref(),
        )? == 0
        {
            return Err(io::Error::new(
                io::ErrorKind::TimedOut,
                "it did not end in time",
            ));
        }
        Ok(rustix::io::read(&stdin, buffer)?)
    }
}
