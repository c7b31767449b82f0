//! RStack's queue, grouped by run and then by artifact.

use super::derive::ByArtifact;
use std::collections::BTreeMap;

use super::{RunGate, derive};
use crate::core::base::error::Result;
use crate::core::base::store::{Problems, RunId, WithProblems};
use crate::core::rstack::records::queue::{self};
use crate::core::rstack::run::{Run, Snapshot};

#[derive(Default)]
pub struct Queue(BTreeMap<Option<RunId>, ByArtifact>);

impl Queue {
    /// A queue that cannot be read counts as empty: the gates still show.
    pub fn read(snapshot: &Snapshot, only: Option<&RunId>) -> WithProblems<Self> {
        let mut problems = Problems::default();
        let read = problems.tolerate(Self::read_for_runs(
            snapshot,
            only.map(RunId::as_str).as_slice(),
        ));
        let value = problems.take(read.unwrap_or_default());
        WithProblems { value, problems }
    }

    /// The entries whose lines mention one of these runs; all of them if there are none.
    pub(super) fn read_for_runs(snapshot: &Snapshot, runs: &[&str]) -> Result<WithProblems<Self>> {
        let mut value = Self::default();
        let problems = queue::each(snapshot.project, runs, |entry| {
            let of_run = value.0.entry(entry.run()).or_default();
            // Most artifacts have one entry, and an entry is large.
            of_run
                .entry(entry.artifact().to_owned())
                .or_insert_with(|| Vec::with_capacity(1))
                .push(entry);
        })?;
        Ok(WithProblems { value, problems })
    }

    pub fn requests_of(&self, run: &Run) -> Vec<RunGate> {
        let queued = self.0.get(&Some(run.id.clone()));
        derive::gates_in_run(run, queued.unwrap_or(&ByArtifact::new()))
    }

    /// The requests that belong to none of `runs`, which are sorted.
    pub fn requests_outside(&self, snapshot: &Snapshot, runs: &[RunId]) -> Vec<RunGate> {
        let mut requests = Vec::new();
        for (run, queued) in &self.0 {
            if run
                .as_ref()
                .is_none_or(|run| runs.binary_search(run).is_err())
            {
                for entries in queued.values() {
                    requests.extend(derive::without_run(snapshot, run.as_ref(), entries));
                }
            }
        }
        requests
    }
}
