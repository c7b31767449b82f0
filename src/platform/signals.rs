//! Catching the signals that end a program, to clean up or to pass them on.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::sync::LazyLock;

use rustix::process::{Pid, Signal};
use signal_hook::consts::{SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithOrigin;

#[derive(Clone, Copy, Debug)]
pub enum Caught {
    ChildChanged,
    Signal {
        number: i32,
        /// A key at the terminal sent it, and so to every process in the foreground.
        is_from_keyboard: bool,
    },
}

/// macOS names a sender even for a key's signal, so there our place at the terminal has to tell.
const NAMES_EVERY_SENDER: bool = cfg!(target_os = "macos");

/// From now on these signals go to `react`, on another thread.
pub fn catch_signals(react: impl Fn(Caught) + Send + 'static) -> io::Result<()> {
    let mut signals = SignalsInfo::<WithOrigin>::new(
        [SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGCHLD]
            .into_iter()
            .chain(hangup()),
    )?;
    std::thread::spawn(move || {
        for origin in signals.forever() {
            react(match origin.signal {
                SIGCHLD => Caught::ChildChanged,
                number => Caught::Signal {
                    number,
                    is_from_keyboard: matches!(number, SIGINT | SIGQUIT)
                        && (origin.process.is_none() || (NAMES_EVERY_SENDER && is_in_foreground())),
                },
            });
        }
    });
    Ok(())
}

pub fn send_signal(child: &Child, number: i32) {
    if let Some(signal) = Signal::from_named_raw(number) {
        let _ = rustix::process::kill_process(Pid::from_child(child), signal);
    }
}

/// End as this signal ends a process. If it does not, this gives the exit code that a shell would.
pub fn die_of(number: i32) -> u8 {
    // The command's core dump is the useful one, and this process's would overwrite it.
    let _ = rustix::process::setrlimit(
        rustix::process::Resource::Core,
        rustix::process::Rlimit {
            current: Some(0),
            maximum: Some(0),
        },
    );
    let _ = signal_hook::low_level::emulate_default_handler(number);
    128_u8.wrapping_add(number as u8)
}

pub fn killed_by(status: ExitStatus) -> Option<i32> {
    status.signal()
}

pub fn set_own_name(command: &mut Command, name: &str) {
    command.arg0(name);
}

pub fn parent_id() -> u32 {
    std::os::unix::process::parent_id()
}

/// The signal to catch, unless it is ignored, as under `nohup`. Catching it would undo that, for the
/// command too. A shell inherits that setting, so it outlives its own hangup only then.
pub(super) fn hangup() -> Option<i32> {
    static IS_IGNORED: LazyLock<bool> = LazyLock::new(|| {
        Command::new("/bin/sh")
            .args(["-c", "kill -HUP $$"])
            .env_clear()
            .status()
            .is_ok_and(|status| status.success())
    });
    (!*IS_IGNORED).then_some(SIGHUP)
}

fn is_in_foreground() -> bool {
    std::fs::File::open("/dev/tty").is_ok_and(|terminal| {
        rustix::termios::tcgetpgrp(terminal) == Ok(rustix::process::getpgrp())
    })
}

/// Become this program, under this name. If that fails, we go on as we are.
pub fn replace_process(command: &mut Command, name: &std::ffi::OsStr) {
    let _ = command.arg0(name).exec();
}
