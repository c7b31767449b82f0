//! The terminal's modes, and the signals that concern it.

use std::io;
use std::sync::Once;

use rustix::termios::{self, OptionalActions, QueueSelector};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGWINCH};
use signal_hook::iterator::Signals;

/// From now on, a fatal signal first gives the terminal its echo and cursor back.
pub fn clean_up_on_signal() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        let Ok(mut signals) = Signals::new([SIGINT, SIGTERM, SIGHUP]) else {
            return;
        };
        let modes = termios::tcgetattr(io::stdin()).ok();
        std::thread::spawn(move || {
            for signal in signals.forever() {
                if let Some(modes) = &modes
                    && termios::isatty(io::stderr())
                {
                    let _ = termios::tcsetattr(io::stdin(), OptionalActions::Now, modes);
                    let _ = rustix::io::write(io::stderr(), b"\x1b[?25h\n");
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
