//! Reading one gate repeatedly, and noticing what happened between two readings.

use super::{RunGate, reload};
use crate::core::base::error::{InputError, Result};
use crate::core::base::time::Time;
use crate::core::gate::State;
use crate::core::rstack::run::Snapshot;

pub struct Wait<'r> {
    first: &'r RunGate,
    had_run: bool,
    last_use: Option<Time>,
}

impl<'r> Wait<'r> {
    pub fn start(snapshot: &Snapshot, first: &'r RunGate) -> Self {
        Self {
            first,
            had_run: snapshot.existing_run(first.run_id.as_ref()).is_some(),
            last_use: last_use(snapshot, first),
        }
    }

    /// Read the gate again. This fails if nobody can answer it any more.
    pub fn look(&self, snapshot: &Snapshot) -> Result<RunGate> {
        let run = self.first.run_id.as_ref();
        let artifact = self.first.artifact();
        let request = reload(snapshot, run, &artifact)?;
        let is_dropped = self.first.is_asked_for
            && !request.is_asked_for
            && matches!(request.state, State::Pending(_));
        if is_dropped || (self.had_run && snapshot.existing_run(run).is_none()) {
            return Err(InputError::RequestGone(artifact).into());
        }
        Ok(request)
    }

    /// Whether an approval came and was used up since the start, even if it is being asked for
    /// again.
    pub fn has_missed(&self, snapshot: &Snapshot, request: &RunGate) -> bool {
        last_use(snapshot, request) > self.last_use
    }
}

fn last_use(snapshot: &Snapshot, request: &RunGate) -> Option<Time> {
    let in_records = || {
        let run = snapshot.existing_run(request.run_id.as_ref())?;
        let artifact = request.artifact();
        if run.gate(&artifact).ok()? != State::Used {
            return None;
        }
        run.records().ok()?.latest(&artifact)?.time()
    };
    request
        .entries
        .iter()
        .filter_map(|entry| entry.consumed_at())
        .max()
        .max(in_records())
}
