//! A runner's hold on its line, from spending its approval until its command has ended.

use std::time::Duration;

use super::line::{Deploy, LineChange};
use super::log::Ending;
use super::place::Calls;
use super::store::MAX_TRIES;
use crate::core::base::error::{CallError, Result};
use crate::core::base::store::Place;

/// The write with which a caller took its line.
#[derive(Clone)]
pub struct Hold(pub(super) LineChange);

impl Hold {
    /// How often a runner on a remote shows that it lives. In a project, its `flock` shows that.
    pub const RENEWAL: Duration = Duration::from_secs(60);

    /// Whether the line is still this runner's.
    pub fn renew(&self, place: &Place) -> Result<bool> {
        self.replace(place, |own| {
            Some(Deploy {
                seen_at: place.now(),
                ..own
            })
        })
    }

    /// A command that never started leaves the line as it found it.
    pub(super) fn release(&self, place: &Place, ending: Ending) -> Result<bool> {
        self.replace(place, |own| match ending {
            Ending::NotStarted => self.0.from.clone(),
            _ => Some(Deploy {
                ending: Some(ending),
                seen_at: place.now(),
                ..own
            }),
        })
    }

    fn replace(&self, place: &Place, with: impl Fn(Deploy) -> Option<Deploy>) -> Result<bool> {
        let store = Calls::at(place).store();
        let is_own = |latest: &Deploy| {
            self.0
                .to
                .as_ref()
                .is_some_and(|own| own.caller == latest.caller && own.id == latest.id)
        };
        for _ in 0..MAX_TRIES {
            let Some(own) = store.latest_deploy(self.0.line)?.filter(is_own) else {
                return Ok(false);
            };
            if store.change_line(&LineChange {
                line: self.0.line,
                to: with(own.clone()),
                from: Some(own),
            })? {
                return Ok(true);
            }
        }
        Err(CallError::Contended.into())
    }
}
