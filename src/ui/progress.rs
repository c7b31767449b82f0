//! A spinner for work that turns out to be slow.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::text::escape_unsafe;
use super::{Stream, Ui};

const PATIENCE: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

impl Ui {
    /// Do `work`, and show `what` on a terminal once it has taken a second.
    pub fn working<T>(&self, what: &str, work: impl FnOnce() -> T) -> T {
        if !Stream::Err.is_terminal() {
            return work();
        }
        let (done, waiting) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                if waiting.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                    let style = ProgressStyle::with_template("{spinner} {msg} ({elapsed})")
                        .expect("a valid template");
                    let spinner = ProgressBar::new_spinner()
                        .with_style(style)
                        .with_elapsed(PATIENCE)
                        .with_message(escape_unsafe(what).into_owned());
                    while waiting.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                        spinner.tick();
                    }
                    spinner.finish_and_clear();
                }
            });
            let _ends_the_spinner = done;
            work()
        })
    }
}
