//! Every request of a project.

use std::sync::Mutex;

use super::{Queue, Request};
use crate::core::error::Result;
use crate::core::run::Snapshot;
use crate::core::store::{Problems, Reading, RunId};

/// The requests that are `wanted`, of one run or of the whole project, in the order of their runs.
pub fn list(
    snapshot: &Snapshot,
    only: Option<&RunId>,
    wanted: impl Fn(&Request) -> bool + Sync,
) -> Result<Reading<Vec<Request>>> {
    let kept = Mutex::new(Vec::new());
    let problems = each(snapshot, only, false, |request| {
        if wanted(&request) {
            kept.lock().expect("no reader panics").push(request);
        }
    })?;
    let mut value = kept.into_inner().expect("no reader panics");
    value.sort_by_cached_key(|request| (request.run_id.is_none(), request.run_id.clone()));
    Ok(Reading { value, problems })
}

/// Hand over each request as it is worked out. Runs are read in parallel, so only each run's own
/// requests come in a fixed order.
pub fn each(
    snapshot: &Snapshot,
    only: Option<&RunId>,
    with_past_calls: bool,
    take: impl Fn(Request) + Sync,
) -> Result<Problems> {
    let ids = snapshot.run_ids(only)?;
    let mut problems = Problems::default();
    let queue = problems.take(Queue::read(snapshot, only));
    problems.take(snapshot.map_runs(&ids, |run| {
        for request in queue.requests_of(run) {
            take(request);
        }
    }));
    if only.is_none() {
        let calls = problems.take(super::list_calls(snapshot, with_past_calls)?);
        for request in queue.requests_outside(snapshot, &ids).chain(calls) {
            take(request);
        }
    }
    Ok(problems)
}
