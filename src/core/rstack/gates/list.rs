//! Every request of a project.

use super::{Queue, RunGate};
use crate::core::base::error::Result;
use crate::core::base::store::{Problems, RunId, WithProblems};
use crate::core::rstack::run::Snapshot;

/// The requests of one run or of the whole project, in the order of their runs.
pub fn list(snapshot: &Snapshot, only: Option<&RunId>) -> Result<WithProblems<Vec<RunGate>>> {
    let ids = snapshot.run_ids(only)?;
    let mut problems = Problems::default();
    let queue = problems.take(Queue::read(snapshot, only));
    let mut value = problems.take(
        snapshot
            .map_runs(&ids, |run| queue.requests_of(run))
            .flatten(),
    );
    if only.is_none() {
        value.extend(queue.requests_outside(snapshot, &ids));
    }
    Ok(WithProblems { value, problems })
}
