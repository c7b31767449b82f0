//! The one queue that an operator sees, derived from everything else. It has no file of its own.

mod hook;
mod item;
mod next_step;
mod sources;
mod unproven;

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;

use crate::core::base::error::Result;
use crate::core::base::remedy::Remedy;
use crate::core::base::store::remote::Remote;
use crate::core::base::store::{ProblemKind, Problems, RunId, WithProblems};
use crate::core::base::time::{DAY, Time};
use crate::core::calls::{Calls, EvaluatedCall};
use crate::core::desk::requests::Request;
use crate::core::rstack::gates::{Queue, RunGate};
use crate::core::rstack::guardrails::Alerts;
use crate::core::rstack::run::{Run, Snapshot};
use crate::core::rstack::settings::{self, Quorums};
use crate::core::trust::change::Intent;

pub use item::{Item, ItemType, Severity};
pub use next_step::{NextStep, Party};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Filter {
    All,
    Blocking,
    Approvals,
    Decisions,
    Failures,
    Resolved,
}

/// How many items each filter shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Counts {
    pub all: usize,
    pub blocking: usize,
    pub approvals: usize,
    pub decisions: usize,
    pub failures: usize,
    pub resolved: usize,
}

#[derive(Debug)]
pub struct Inbox {
    /// The items that the filter shows, most urgent first.
    pub items: Vec<Item>,
    /// How many of the items are open.
    pub open: usize,
    pub counts: Counts,
    /// When time alone may next change it.
    pub holds_until: Time,
    /// Every file was read, so an item that is not here has really closed.
    pub is_complete: bool,
    filter: Filter,
}

/// What the rest of the inbox needs to know of a run.
struct RunFacts {
    items: Vec<Item>,
    cost_today: f64,
    is_finished: bool,
    stalls_at: Option<Time>,
}

impl Inbox {
    pub fn read(
        snapshot: &Snapshot,
        only: Option<&RunId>,
        filter: Filter,
    ) -> Result<WithProblems<Self>> {
        let now = snapshot.project.now();
        let (ids, queue) = rayon::join(|| snapshot.run_ids(only), || Queue::read(snapshot, only));
        let ids = ids?;
        let mut problems = Problems::default();
        let queue = problems.take(queue);
        let alerts = Alerts::new(snapshot);

        let mut runs = problems.take(snapshot.map_runs(&ids, |run| {
            let items = sources::run_items(run, &queue, &alerts, filter);
            RunFacts::gather(run, items)
        }));
        let mut inbox = Self::empty(filter, now);
        let mut finished = HashSet::new();
        for (id, run) in ids.iter().zip(&mut runs) {
            inbox.add(std::mem::take(&mut run.items));
            if run.is_finished {
                finished.insert(id);
            } else if let Some(stall) = run.stalls_at.filter(|stall| *stall > now) {
                inbox.holds_until = inbox.holds_until.min(stall);
            }
        }

        if only.is_none() {
            inbox.add_gates(snapshot, queue.requests_outside(snapshot, &ids));
            inbox.add_calls(
                problems.take(Calls::in_project(snapshot.project).list(false)?),
                snapshot.project.is_home(),
            );
            inbox.add(hook::attempts(snapshot.project));
            inbox.add(hook::losses(snapshot.project));
            inbox.add(alerts.for_day(runs.iter().map(|run| run.cost_today).sum()));
        }
        inbox.add(problems.take(settings::issues(snapshot.project)));
        problems.absorb(hook::mistake_in_rules(snapshot.project));
        problems.tolerate(snapshot.quorums().and_then(Quorums::require_upheld));
        for act in problems.take(Intent::all(snapshot.project)) {
            let run = act.intent.subject.run_id();
            if !act.is_running && (only.is_none() || only == run.as_ref()) {
                inbox.add([sources::interrupted_item(&act)]);
            }
        }
        problems.absorb(snapshot.problems());
        Ok(inbox.finish(problems, &finished))
    }

    pub fn read_remote(remote: &Remote, filter: Filter) -> Result<WithProblems<Self>> {
        let WithProblems {
            value: calls,
            problems,
        } = Calls::OnRemote(remote).list(false)?;
        let mut inbox = Self::empty(filter, Time::now());
        inbox.add_calls(calls, false);
        Ok(inbox.finish(problems, &HashSet::new()))
    }

    /// Add an item for each damaged file, and put all in order.
    fn finish(mut self, problems: Problems, finished_runs: &HashSet<&RunId>) -> WithProblems<Self> {
        for problem in problems.iter() {
            self.is_complete &= problem.kind != ProblemKind::Unreadable;
            self.add(sources::problem_item(problem, finished_runs));
        }
        self.items.sort_by_cached_key(Item::rank);
        WithProblems {
            value: self,
            problems,
        }
    }

    fn empty(filter: Filter, now: Time) -> Self {
        Self {
            items: Vec::new(),
            open: 0,
            is_complete: true,
            counts: Counts::default(),
            holds_until: now.start_of_day().plus(DAY),
            filter,
        }
    }

    fn add(&mut self, items: impl IntoIterator<Item: Into<Item>>) {
        for item in items {
            let item = item.into();
            self.counts += Counts::for_item(&item);
            if self.filter.shows(&item) {
                self.open += usize::from(item.is_open());
                self.items.push(item);
            }
        }
    }

    /// Add the gates that belong to no run in this project.
    fn add_gates(&mut self, snapshot: &Snapshot, requests: Vec<RunGate>) {
        for request in requests {
            // With no run to finish, a write that the Hub has made is history at once.
            if request.state.is_approved() {
                self.add(unproven::approval_item(snapshot, &request, false));
            }
            self.add([Request::from(request)]);
        }
    }

    fn add_calls(&mut self, calls: Vec<EvaluatedCall>, is_home: bool) {
        for call in calls {
            if !call.is_over {
                self.holds_until = self.holds_until.min(call.log.request.expires_at);
            }
            self.holds_until = call
                .standing_until()
                .map_or(self.holds_until, |until| until.min(self.holds_until));
            self.add(hook::standing_approval(&call));
            let whereabouts = if is_home {
                hook::whereabouts(&call)
            } else {
                None
            };
            let mut item = Item::from(Request::from(call));
            item.detail = whereabouts
                .into_iter()
                .chain(item.detail)
                .reduce(|first, second| format!("{first}; {second}"));
            self.add([item]);
        }
    }
}

impl RunFacts {
    fn gather(run: &Run, items: Vec<Item>) -> Self {
        let is_finished = run.is_finished();
        Self {
            items,
            cost_today: run.history().map_or(0.0, |history| history.cost_today),
            is_finished,
            stalls_at: if is_finished {
                None
            } else {
                Alerts::stalls_at(run)
            },
        }
    }
}

/// What a person can do about the items that block one run.
pub fn ways_to_unblock(run: &Run) -> Vec<Remedy> {
    blocking(run)
        .into_iter()
        .filter_map(|item| item.remedy)
        .collect()
}

pub fn blocking(run: &Run) -> Vec<Item> {
    let queue = Queue::read(run.snapshot, Some(&run.id)).value;
    let alerts = Alerts::new(run.snapshot);
    let mut items = sources::run_items(run, &queue, &alerts, Filter::Blocking);
    items.retain(|item| item.blocking);
    items
}

impl Filter {
    fn shows(self, item: &Item) -> bool {
        match self {
            Self::All => item.is_open(),
            Self::Blocking => item.blocking,
            Self::Approvals => item.kind == ItemType::Approval,
            Self::Decisions => item.kind == ItemType::Decision,
            Self::Failures => !matches!(item.kind, ItemType::Approval | ItemType::Decision),
            Self::Resolved => !item.is_open(),
        }
    }
}

impl Counts {
    fn for_item(item: &Item) -> Self {
        let count = |filter: Filter| usize::from(filter.shows(item));
        Self {
            all: count(Filter::All),
            blocking: count(Filter::Blocking),
            approvals: count(Filter::Approvals),
            decisions: count(Filter::Decisions),
            failures: count(Filter::Failures),
            resolved: count(Filter::Resolved),
        }
    }
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.all += other.all;
        self.blocking += other.blocking;
        self.approvals += other.approvals;
        self.decisions += other.decisions;
        self.failures += other.failures;
        self.resolved += other.resolved;
    }
}
