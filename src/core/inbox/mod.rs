//! The one queue that an operator sees, derived from everything else. It has no file of its own.

mod item;
mod next_step;
mod sources;
pub use next_step::{NextStep, Party};

use super::requests;
mod unproven;

use std::cmp::Reverse;
use std::collections::HashSet;

pub use item::{AllowedAction, Item, ItemType, Severity};
use schemars::JsonSchema;
use serde::Serialize;

use super::change::Intent;
use super::error::Result;
use super::guardrails::Alerts;
use super::remedy::Remedy;
use super::requests::Queue;
use super::run::{Run, Snapshot};
use super::settings;
use super::store::{Reading, RunId};
use super::time::{DAY, Time};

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
    /// Those that the filter shows, in no order yet.
    pub items: Vec<Item>,
    pub counts: Counts,
    /// When time alone may next change it.
    pub holds_until: Time,
    filter: Filter,
    cost_today: f64,
    finished: HashSet<RunId>,
}

impl Inbox {
    pub fn read(
        snapshot: &Snapshot,
        only: Option<&RunId>,
        filter: Filter,
    ) -> Result<Reading<Self>> {
        let (project, now) = (snapshot.project, snapshot.project.now());
        let (ids, queue) = rayon::join(|| snapshot.run_ids(only), || Queue::read(snapshot, only));
        let (ids, alerts) = (ids?, Alerts::new(snapshot));
        let Reading {
            value: queue,
            mut problems,
        } = queue;
        let of_run = |run: &Run| {
            let mut own = Self::empty(filter, now);
            // Reading it is what reports its damage.
            let _ = run.manifest();
            let mut requests = Vec::new();
            for request in queue.requests_of(run) {
                // Only its own item can come of a closed request with no record, and a long queue has many.
                let is_plain = !request.is_open()
                    && !request.kind.is_one_shot()
                    && run
                        .records()
                        .is_ok_and(|records| records.latest(&request.artifact()).is_none());
                if is_plain {
                    own.add([Item::from(request)])
                } else {
                    requests.push(request)
                }
            }
            own.add(sources::of_run(run, requests, &alerts, filter));
            own.cost_today = run.history().map_or(0.0, |history| history.cost_today);
            if run.is_finished() {
                own.finished.insert(run.id.clone());
            } else if let Some(stall) = Alerts::stalls_at(run).filter(|stall| *stall > now) {
                own.holds_until = own.holds_until.min(stall);
            }
            own
        };
        let mut inbox = problems
            .take(snapshot.map_runs(&ids, of_run))
            .into_iter()
            .fold(Self::empty(filter, now), Self::merged);
        if only.is_none() {
            for request in queue.requests_outside(snapshot, &ids) {
                // With no run to finish, a write that the Hub has made is history at once.
                if request.state.is_approved() {
                    inbox.add(unproven::of_request(&request));
                }
                inbox.add([Item::from(request)]);
            }
            for request in problems.take(requests::list_calls(snapshot, false)?) {
                if let Some(call) = request.call.as_ref().filter(|call| !call.is_over) {
                    inbox.holds_until = inbox.holds_until.min(call.thread.request.expires_at);
                }
                inbox.add([Item::from(request)]);
            }
            inbox.add(alerts.of_day(inbox.cost_today).map(Item::from));
        }
        inbox.add(
            problems
                .take(settings::issues(project))
                .into_iter()
                .map(Item::from),
        );
        for act in problems.take(Intent::all(project)) {
            if !act.is_running
                && only.is_none_or(|run| act.intent.subject.run_id().as_ref() == Some(run))
            {
                inbox.add([sources::of_interrupted(&act)]);
            }
        }
        problems.absorb(snapshot.problems());
        let damage: Vec<_> = problems
            .iter()
            .filter_map(|problem| sources::of_problem(problem, &inbox.finished))
            .collect();
        inbox.add(damage);
        Ok(Reading {
            value: inbox,
            problems,
        })
    }

    fn empty(filter: Filter, now: Time) -> Self {
        let holds_until = now.start_of_day().plus(DAY);
        Self {
            items: Vec::new(),
            counts: Counts::default(),
            holds_until,
            filter,
            cost_today: 0.0,
            finished: HashSet::new(),
        }
    }

    fn add(&mut self, items: impl IntoIterator<Item = Item>) {
        for item in items {
            self.counts += Counts::of(&item);
            if self.filter.shows(&item) {
                self.items.push(item);
            }
        }
    }

    fn merged(mut self, other: Self) -> Self {
        self.items.extend(other.items);
        self.counts += other.counts;
        self.holds_until = self.holds_until.min(other.holds_until);
        self.cost_today += other.cost_today;
        self.finished.extend(other.finished);
        self
    }
}

/// What a person can do about the items that block one run.
pub fn ways_to_unblock(run: &Run) -> Vec<Remedy> {
    blocking(run)
        .into_iter()
        .filter_map(|item| item.remedy)
        .collect()
}

fn blocking(run: &Run) -> Vec<Item> {
    let requests = Queue::read(run.snapshot, Some(&run.id))
        .value
        .requests_of(run)
        .collect();
    let mut items = sources::of_run(run, requests, &Alerts::new(run.snapshot), Filter::Blocking);
    items.retain(|item| item.blocking);
    items
}

impl Item {
    /// Open items come blocking first, then by severity, then oldest first. Closed ones follow,
    /// newest first.
    pub fn rank(&self) -> impl Ord + use<> {
        let open = self
            .is_open()
            .then_some((!self.blocking, self.severity, self.created_at));
        (
            open.is_none(),
            open,
            Reverse(self.resolved_at),
            self.id.clone(),
        )
    }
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
    fn of(item: &Item) -> Self {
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
