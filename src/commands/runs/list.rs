//! `runs list`

use schemars::JsonSchema;
use serde::Serialize;

use crate::commands::context::Context;
use crate::commands::examples;
use crate::commands::listing::{self, Coverage, Located};
use crate::core::base::js::Number;
use crate::core::base::store::json;
use crate::core::base::time::Time;
use crate::core::desk::inbox::NextStep;
use crate::core::desk::inbox::Party;
use crate::core::desk::inbox::{self, Item};
use crate::core::rstack::gates::{self, Queue};
use crate::core::rstack::pipeline::RunStatus;
use crate::ui::Column::Clipped;
use crate::ui::Column::{Optional, Run, Whole};
use crate::ui::text;
use crate::ui::{Cell, Page, Reply, Result, Row, View};

/// List the runs, oldest first: how far each is, what it waits for and from whom, and its cost
///
/// What is next comes from the same gates as a real claim, never from RStack's cached summary.
#[derive(clap::Args, Default, PartialEq)]
#[command(after_help = examples(&["runs list", "runs list --all-projects"]))]
pub struct ListArgs {
    /// Also list the archived runs
    #[arg(long)]
    all: bool,

    #[command(flatten)]
    coverage: Coverage,
}

#[derive(Serialize, JsonSchema)]
pub struct RunList {
    runs: Vec<Located<ListedRun>>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct ListedRun {
    #[serde(flatten)]
    status: RunStatus,
    /// Who must act for the run to go on.
    waits_for: Party,
    /// The operators who could act, if it waits for one.
    people: Vec<String>,
    /// The time of the run's last event.
    idle_since: Option<Time>,
    /// What the run has cost so far.
    cost_usd: Option<Number>,
    archived: bool,
    /// What it waits for, in a few words.
    #[serde(skip)]
    in_brief: String,
}

impl ListedRun {
    fn whom(&self) -> Cell {
        match self.people.len() {
            1 | 2 => Cell::plain(self.people.join(" or ")),
            _ => Cell::word(&self.waits_for),
        }
    }

    pub fn read(run: &crate::core::rstack::run::Run) -> Self {
        let status = RunStatus::read(run);
        let archived = run.dir.as_path() != run.project.run_dir(&run.id).as_path();
        let waits_for = if archived {
            Party::Nobody
        } else {
            NextStep::for_run(run).who
        };
        let mut people = Vec::new();
        if waits_for == Party::Operator {
            let mut quorums = Queue::default()
                .requests_of(run)
                .into_iter()
                .filter_map(|gate| gate.quorum);
            people = quorums
                .find(|tally| !tally.is_met())
                .map_or_else(|| gates::approvers(run.snapshot), |tally| tally.may_still());
        }
        let idle_since = run
            .history()
            .ok()
            .and_then(|history| history.scanned.last_event_at);
        let blocking = if waits_for == Party::Operator {
            inbox::blocking(run)
        } else {
            Vec::new()
        };
        let in_brief = match blocking.into_iter().min_by_key(Item::rank) {
            _ if archived => "archived".to_owned(),
            Some(item) => item.title,
            _ => format!(
                "{}: {}",
                json::word(&status.next_action.kind),
                status.next_action.text
            ),
        };
        Self {
            status,
            people,
            in_brief,
            archived,
            waits_for,
            idle_since,
            cost_usd: run.cost().ok().map(Number),
        }
    }
}

pub fn run(context: &Context, args: ListArgs) -> Result<Reply> {
    let runs = args.coverage.rows(context, |place| {
        let mut runs = place.map_runs(ListedRun::read)?;
        if args.all && place.run_filter.is_none() {
            let archived = place
                .snapshot
                .all_run_ids()?
                .into_iter()
                .filter(|id| !place.snapshot.project.run_dir(id).exists());
            runs.value
                .extend(archived.filter_map(|id| {
                    Some(ListedRun::read(&place.snapshot.live_or_archived(&id)?))
                }));
        }
        Ok(runs)
    })?;
    Ok(Reply::new(RunList { runs }))
}

impl View for RunList {
    fn render(&self, page: &mut Page) {
        draw(page, &self.runs);
    }
}

pub fn draw(page: &mut Page, runs: &[Located<ListedRun>]) {
    let columns = [
        Run,
        Whole("TASKS"),
        Whole("WAITS FOR"),
        Whole("IDLE"),
        Whole("COST"),
        Clipped("NEXT"),
        Optional("GOAL"),
    ];
    listing::draw(page, runs, &columns, "There are no runs.", |listed| {
        let (run, next) = (&listed.status, &listed.status.next_action);
        Row::new([
            Cell::plain(&run.run_id),
            Cell::plain(format!("{}/{}", run.tasks_passed, run.tasks_total)),
            listed.whom().toned(super::tone(next.kind)),
            Cell::plain(text::age(listed.idle_since)),
            Cell::maybe(listed.cost_usd.map(|Number(cost)| format!("${cost:.2}"))),
            Cell::plain(&listed.in_brief),
            Cell::maybe(run.goal.as_ref()),
        ])
    });
}
