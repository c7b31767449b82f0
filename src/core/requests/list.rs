//! Every request of a project.

use std::cmp::Reverse;

use super::{Queue, Request};
use crate::core::error::Result;
use crate::core::run::Snapshot;
use crate::core::store::{Reading, RunId};

/// The open requests, and the latest closed ones.
pub struct Latest {
    pub requests: Vec<Request>,
    /// How many older closed ones are left out.
    pub omitted: usize,
    most_closed: usize,
    closed: usize,
}

/// Every request of one run, or of the whole project.
pub fn list(snapshot: &Snapshot, only: Option<&RunId>) -> Result<Reading<Vec<Request>>> {
    Ok(latest(snapshot, only, usize::MAX)?.map(|latest| latest.requests))
}

/// As [`list`], in little memory however many are closed. It may give more than `most_closed` of those.
pub fn latest(
    snapshot: &Snapshot,
    only: Option<&RunId>,
    most_closed: usize,
) -> Result<Reading<Latest>> {
    let ids = snapshot.run_ids(only)?;
    let Reading {
        value: queue,
        mut problems,
    } = Queue::read(snapshot, only);
    let empty = || Latest {
        requests: Vec::new(),
        omitted: 0,
        most_closed,
        closed: 0,
    };
    let mut all = empty();
    for some in ids.chunks(256) {
        for own in
            problems.take(snapshot.map_runs(some, |run| empty().with(queue.requests_of(run))))
        {
            all.omitted += own.omitted;
            all = all.with(own.requests);
        }
    }
    if only.is_none() {
        all = all
            .with(queue.requests_outside(snapshot, &ids))
            .with(problems.take(super::list_calls(snapshot, false)?));
    }
    Ok(Reading {
        value: all,
        problems,
    })
}

impl Latest {
    fn with(mut self, more: impl IntoIterator<Item = Request>) -> Self {
        for request in more {
            self.closed += usize::from(!request.is_open());
            self.requests.push(request);
            if self.closed
                > self
                    .most_closed
                    .saturating_mul(2)
                    .saturating_add(self.requests.len() - self.closed)
            {
                self.drop_oldest();
            }
        }
        self
    }

    fn drop_oldest(&mut self) {
        self.requests
            .sort_by_key(|request| (!request.is_open()).then(|| Reverse(request.closed_at())));
        let surplus = self.closed - self.most_closed;
        self.requests.truncate(self.requests.len() - surplus);
        self.omitted += surplus;
        self.closed = self.most_closed;
    }
}
