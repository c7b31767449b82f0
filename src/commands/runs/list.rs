//! `runs list`

use schemars::JsonSchema;
use serde::Serialize;

use crate::commands::context::Context;
use crate::commands::examples;
use crate::commands::listing::{self, Coverage, Located};
use crate::core::base::js::Number;
use crate::core::base::store::json;
use crate::core::base::time::Time;
use crate::core::desk::inbox::Party;
use crate::core::rstack::pipeline::{NextKind, RunStatus};
use crate::ui::Column::Prose;
use crate::ui::Column::{Optional, Run, Whole};
use crate::ui::text;
use crate::ui::{Cell, Page, Reply, Result, Row, View};

/// List the runs, oldest first: how far each is, what it waits for and from whom, and its cost
///
/// What is next comes from the same gates as a real claim, never from RStack's cached summary.
#[derive(clap::Args, Default, PartialEq)]
#[command(after_help = examples(&["runs list", "runs list --all-projects"]))]
pub struct ListArgs {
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
    /// The time of the run's last event.
    idle_since: Option<Time>,
    /// What the run has cost so far.
    cost_usd: Option<Number>,
}

impl ListedRun {
    fn read(run: &crate::core::rstack::run::Run) -> Self {
        let status = RunStatus::read(run);
        let waits_for = match status.next_action.kind {
            NextKind::Complete => Party::Nobody,
            kind if kind.can_resume() => Party::Agent,
            _ => Party::Operator,
        };
        let idle_since = run
            .history()
            .ok()
            .and_then(|history| history.scanned.last_event_at);
        Self {
            status,
            waits_for,
            idle_since,
            cost_usd: run.cost().ok().map(Number),
        }
    }
}

pub fn run(context: &Context, args: ListArgs) -> Result<Reply> {
    Ok(Reply::new(RunList {
        runs: args
            .coverage
            .rows(context, |place| place.map_runs(ListedRun::read))?,
    }))
}

impl View for RunList {
    fn render(&self, page: &mut Page) {
        let columns = [
            Run,
            Whole("TASKS"),
            Whole("WAITS FOR"),
            Whole("IDLE"),
            Whole("COST"),
            Prose("NEXT"),
            Optional("GOAL"),
        ];
        listing::draw(page, &self.runs, &columns, "There are no runs.", |listed| {
            let (run, next) = (&listed.status, &listed.status.next_action);
            Row::new([
                Cell::plain(&run.run_id),
                Cell::plain(format!("{}/{}", run.tasks_passed, run.tasks_total)),
                Cell::word(&listed.waits_for).toned(super::tone(next.kind)),
                Cell::plain(text::age(listed.idle_since)),
                Cell::maybe(listed.cost_usd.map(|Number(cost)| format!("${cost:.2}"))),
                Cell::plain(format!("{}: {}", json::word(&next.kind), next.text)),
                Cell::maybe(run.goal.as_ref()),
            ])
        });
    }
}
