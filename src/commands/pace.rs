//! How often a waiter looks. On a remote it looks less and less often, and rides out a short
//! outage.

use std::time::{Duration, Instant};

use crate::core::base::error::{Error, Result};
use crate::core::base::store::Project;

const FIRST: Duration = Duration::from_secs(1);
const SLOWEST: Duration = Duration::from_secs(10);
const LONGEST_OUTAGE: Duration = Duration::from_secs(300);

pub struct Pace<'p> {
    project: &'p Project,
    interval: Duration,
    down_since: Option<Instant>,
}

impl<'p> Pace<'p> {
    pub fn new(project: &'p Project, locally: Duration) -> Self {
        Self {
            project,
            interval: if project.remote.is_some() {
                FIRST
            } else {
                locally
            },
            down_since: None,
        }
    }

    pub fn next(&mut self) -> Duration {
        let interval = self.interval;
        if self.project.remote.is_some() {
            self.interval = interval.mul_f32(1.15).min(SLOWEST);
        }
        interval
    }

    /// `None` stands for a failure that is worth another try. A remote that was never reached is
    /// more likely misspelt.
    pub fn ride_out<T>(&mut self, look: Result<T>, has_time: bool) -> Result<Option<T>> {
        match look {
            Err(Error::Remote { .. })
                if has_time
                    && self
                        .project
                        .remote
                        .as_ref()
                        .is_some_and(|remote| remote.was_reached())
                    && self.down_since.get_or_insert_with(Instant::now).elapsed()
                        < LONGEST_OUTAGE =>
            {
                Ok(None)
            }
            look => {
                self.down_since = None;
                look.map(Some)
            }
        }
    }
}
