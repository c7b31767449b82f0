//! Keeping a remote's line while the command runs, and giving it up. No failure here touches the command.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use crate::commands::poll_interval::PollInterval;
use crate::core::base::error::Result;
use crate::core::base::store::Place;
use crate::core::calls::{Ending, Hold, PendingCall};

/// How long a remote's outage may put off the exit of a job that holds a line.
const PATIENCE: Duration = Duration::from_secs(20);

pub fn renewing<T>(hold: Option<&Hold>, place: &Place, run: impl FnOnce() -> T) -> T {
    let (Some(hold), Place::Remote(_)) = (hold, place) else {
        return run();
    };
    let (running, ended) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            while ended.recv_timeout(Hold::RENEWAL) == Err(RecvTimeoutError::Timeout) {
                // A renewal that fails is tried again in a minute, and four may fail in a row.
                let _ = hold.renew(place);
            }
        });
        let _ends_the_renewals = running;
        run()
    })
}

pub fn note_end(place: &Place, pending: &PendingCall, ending: Ending) -> Result<()> {
    let started = Instant::now();
    let mut pace = PollInterval::new(place, Duration::ZERO);
    while pace
        .ride_out(
            pending.end(ending),
            pending.hold.is_some() && started.elapsed() < PATIENCE,
        )?
        .is_none()
    {
        thread::sleep(pace.next());
    }
    Ok(())
}
