//! Every request of a project.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::{Request, derive};
use crate::core::error::Result;
use crate::core::records::queue;
use crate::core::records::queue::Entry;
use crate::core::run::{Run, Snapshot};
use crate::core::store::{Problems, Reading, RunId};

/// The queue, sorted by run and then by artifact.
#[derive(Default)]
pub struct Queue {
    by_run: HashMap<Option<RunId>, Entries>,
}

pub(super) type Entries = IndexMap<String, Vec<Entry>>;

/// Every request of one run, or of the whole project.
pub fn list(snapshot: &Snapshot, only: Option<&RunId>) -> Result<Reading<Vec<Request>>> {
    let ids = snapshot.run_ids(only)?;
    let Reading {
        value: queue,
        problems,
    } = Queue::read(snapshot, only);
    let mut requests = snapshot
        .map_runs(&ids, |run| queue.requests_of(run))
        .flatten();
    requests.problems.absorb(problems);
    if only.is_none() {
        requests
            .value
            .extend(queue.requests_outside(snapshot, &ids));
        requests
            .value
            .extend(requests.problems.take(super::list_calls(snapshot, false)?));
    }
    Ok(requests)
}

impl Queue {
    /// A queue that cannot be read counts as empty: the gates still show.
    pub fn read(snapshot: &Snapshot, only: Option<&RunId>) -> Reading<Self> {
        let mut problems = Problems::default();
        let entries = problems.tolerate(queue::read(
            snapshot.project,
            only.map(RunId::as_str).as_slice(),
        ));
        let value = Self::of(problems.take(entries.unwrap_or_default()));
        Reading { value, problems }
    }

    pub fn requests_of(&self, run: &Run) -> Vec<Request> {
        derive::of_run(
            run,
            self.by_run
                .get(&Some(run.id.clone()))
                .unwrap_or(&Entries::new()),
        )
    }

    /// The requests that belong to none of `runs`, which are sorted.
    pub fn requests_outside(&self, snapshot: &Snapshot, runs: &[RunId]) -> Vec<Request> {
        let mut requests = Vec::new();
        for (run, artifacts) in &self.by_run {
            if run
                .as_ref()
                .is_none_or(|run| runs.binary_search(run).is_err())
            {
                requests.extend(
                    artifacts
                        .values()
                        .filter_map(|entries| derive::without_run(snapshot, run.as_ref(), entries)),
                );
            }
        }
        requests.sort_by_key(|request| request.source.line);
        requests
    }

    pub(super) fn of(entries: Vec<Entry>) -> Self {
        let mut queue = Self::default();
        for entry in entries {
            let artifacts = queue.by_run.entry(entry.run()).or_default();
            artifacts
                .entry(entry.artifact().to_owned())
                .or_insert_with(|| Vec::with_capacity(1))
                .push(entry);
        }
        queue
    }
}
