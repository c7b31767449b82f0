//! `runs list`

use schemars::JsonSchema;
use serde::Serialize;

use crate::commands::context::Context;
use crate::commands::examples;
use crate::commands::listing::{self, Coverage, Located};
use crate::core::rstack::pipeline::{NextKind, RunStatus};
use crate::ui::Column::{Optional, Run, Whole};
use crate::ui::{Cell, Page, Reply, Result, Row, View};

/// List the runs, oldest first, with what each needs next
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
    runs: Vec<Located<RunStatus>>,
}

pub fn run(context: &Context, args: ListArgs) -> Result<Reply> {
    Ok(Reply::new(RunList {
        runs: args
            .coverage
            .rows(context, |place| place.map_runs(RunStatus::read))?,
    }))
}

impl View for RunList {
    fn render(&self, page: &mut Page) {
        let columns = [Run, Whole("TASKS"), Whole("NEXT"), Optional("GOAL")];
        listing::draw(page, &self.runs, &columns, "There are no runs.", |run| {
            let tasks = format!("{}/{}", run.tasks_passed, run.tasks_total);
            let next = &run.next_action;
            Row::new([
                Cell::plain(&run.run_id),
                Cell::plain(tasks),
                Cell::word(&next.kind).toned(super::tone(next.kind)),
                Cell::maybe(run.goal.as_ref()),
            ])
            .note((next.kind != NextKind::Complete).then_some(&next.text))
        });
    }
}
