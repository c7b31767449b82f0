//! `decisions list` and `decisions log`

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::Serialize;

use super::printed::PrintedDecision;
use crate::commands::context::Context;
use crate::commands::listing::{self, Coverage, Located, ProjectInScope};
use crate::commands::{attribution, examples};
use crate::core::base::error;
use crate::core::base::store::WithProblems;
use crate::core::base::time::Time;
use crate::core::rstack::decisions;
use crate::ui::Column::{Optional, Prose, Run, Whole};
use crate::ui::{Cell, Page, Reply, Result, Row, Tone, View, text};

/// List the Decision Queue, pending decisions first
///
/// A pending decision is marked stale once it is older than its own `stale_after_days`.
#[derive(clap::Args, Default, PartialEq)]
#[command(after_help = examples(&["decisions list", "decisions list --pending --run staff-login"]))]
pub struct ListArgs {
    /// Leave out those that are closed
    #[arg(long)]
    pending: bool,

    #[command(flatten)]
    coverage: Coverage,
}

/// Show who closed which decision and when, newest first
///
/// Each is shown as it now stands. `audit log` has the answers that were later amended.
#[derive(clap::Args)]
#[command(after_help = examples(&["decisions log"]))]
pub struct LogArgs {
    #[command(flatten)]
    coverage: Coverage,
}

#[derive(Serialize, JsonSchema)]
pub struct DecisionList {
    decisions: Vec<Located<PrintedDecision>>,
}

#[derive(Serialize, JsonSchema)]
pub struct DecisionLog {
    decisions: Vec<Located<PrintedDecision>>,
}

pub fn list(context: &Context, args: ListArgs) -> Result<Reply> {
    let mut decisions = args.coverage.rows(context, read)?;
    decisions.retain(|decision| decision.row.is_pending() || !args.pending);
    decisions.sort_by_key(|decision| !decision.row.is_pending());
    Ok(Reply::new(DecisionList { decisions }))
}

pub fn log(context: &Context, args: LogArgs) -> Result<Reply> {
    let mut decisions = args.coverage.rows(context, read)?;
    decisions.retain(|decision| !decision.row.is_pending());
    decisions.sort_by_key(|decision| Reverse(decision.row.closed_at()));
    Ok(Reply::new(DecisionLog { decisions }))
}

fn read(place: &ProjectInScope) -> error::Result<WithProblems<Vec<PrintedDecision>>> {
    Ok(decisions::list(place.snapshot, place.run_filter)?
        .map(|all| all.into_iter().map(PrintedDecision).collect()))
}

impl View for DecisionList {
    fn render(&self, page: &mut Page) {
        let columns = [
            Whole("ID"),
            Whole("STATUS"),
            Run,
            Optional("PROOF"),
            Optional("BEFORE"),
            Optional("IMPACT"),
            Prose("QUESTION"),
        ];
        listing::draw(
            page,
            &self.decisions,
            &columns,
            "There are no decisions.",
            |decision| {
                let status = Cell::word(&decision.status).toned(if decision.is_pending() {
                    Tone::Warning
                } else {
                    Tone::Faint
                });
                let cells = [
                    Cell::plain(&decision.decision_id),
                    status,
                    Cell::plain(&decision.run_id),
                    attribution::cell(decision.proof()),
                    Cell::plain(&decision.required_before_stage),
                ];
                let row = Row::new(cells.into_iter().chain([
                    Cell::word(&decision.impact),
                    Cell::plain(&decision.question),
                ]));
                row.note(
                    decision
                        .is_stale(Time::now())
                        .then(|| format!("stale: open for {}", text::age(decision.created_at))),
                )
            },
        );
    }
}

impl View for DecisionLog {
    fn render(&self, page: &mut Page) {
        let columns = [
            Whole("WHEN"),
            Whole("WHO"),
            Whole("PROOF"),
            Whole("STATUS"),
            Whole("ID"),
            Run,
        ];
        listing::draw(
            page,
            &self.decisions,
            &columns,
            "No decision has been closed.",
            |decision| {
                let cells = [
                    Cell::plain(text::minute(decision.closed_at())),
                    Cell::plain(&decision.resolved_by),
                    attribution::cell(decision.proof()),
                    Cell::word(&decision.status),
                ];
                let row = Row::new(cells.into_iter().chain([
                    Cell::plain(&decision.decision_id),
                    Cell::plain(&decision.run_id),
                ]));
                row.note(Some(format!("Q: {}", decision.question)))
                    .note(Some(format!("A: {}", decision.resolution)))
            },
        );
    }
}
