//! How often a waiter looks. On a remote it looks less and less often, and rides out a short
//! outage.

use std::time::{Duration, Instant};

use crate::core::base::error::{Error, Result};
use crate::core::base::store::Place;
use crate::core::base::store::remote::Remote;

const FIRST: Duration = Duration::from_secs(1);
const SLOWEST: Duration = Duration::from_secs(10);
/// GitHub asks for at most six pushes a minute.
const AFTER_REFUSED_PUSH: Duration = Duration::from_secs(15);
const LONGEST_OUTAGE: Duration = Duration::from_secs(300);

pub struct PollInterval<'p> {
    remote: Option<&'p Remote>,
    interval: Duration,
    down_since: Option<Instant>,
    /// Why the latest look failed, if it did.
    pub failure: Option<Error>,
}

impl<'p> PollInterval<'p> {
    pub fn new(place: &'p Place, locally: Duration) -> Self {
        let (remote, interval) = match place {
            Place::Project(_) => (None, locally),
            Place::Remote(remote) => (Some(&**remote), FIRST),
        };
        Self {
            remote,
            interval,
            down_since: None,
            failure: None,
        }
    }

    pub fn next(&mut self) -> Duration {
        if matches!(self.failure, Some(Error::Push { .. })) {
            return AFTER_REFUSED_PUSH;
        }
        let interval = self.interval;
        if self.remote.is_some() {
            self.interval = interval.mul_f32(1.15).min(SLOWEST);
        }
        interval
    }

    /// `None` stands for a failure that is worth another try. A remote that was never reached is
    /// more likely misspelt.
    pub fn ride_out<T>(&mut self, look: Result<T>, has_time: bool) -> Result<Option<T>> {
        match look {
            Err(
                error @ (Error::Remote { .. }
                | Error::Push {
                    is_passing: true, ..
                }),
            ) if has_time
                && self.remote.is_some_and(Remote::was_reached)
                && self.down_since.get_or_insert_with(Instant::now).elapsed() < LONGEST_OUTAGE =>
            {
                self.failure = Some(error);
                Ok(None)
            }
            look => {
                (self.down_since, self.failure) = (None, None);
                look.map(Some)
            }
        }
    }
}
