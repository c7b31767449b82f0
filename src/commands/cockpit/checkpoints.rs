//! `cockpit checkpoints`

use schemars::JsonSchema;
use serde::Serialize;

use crate::commands::context::Context;
use crate::commands::perform::Consent;
use crate::commands::pick::Picker;
use crate::commands::{complete, examples};
use crate::core::cockpit::{self, Checkpoint};
use crate::core::run::Snapshot;
use crate::core::store::RunId;
use crate::ui::Column::Whole;
use crate::ui::{Cell, Page, Reply, Result, Row, Table, Tone, View, text};

/// List a run's checkpoints, and whether each can be restored
///
/// Each is verified byte for byte against its manifest. This works with the cockpit off, and writes
/// nothing.
#[derive(clap::Args)]
#[command(after_help = examples(&["cockpit checkpoints search"]))]
pub struct CheckpointsArgs {
    /// The run: its id, or any part of it that matches one run
    #[arg(add = complete::runs())]
    run: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct CheckpointList {
    run_id: RunId,
    checkpoints: Vec<Checkpoint>,
}

pub fn run(context: &Context, args: CheckpointsArgs) -> Result<Reply> {
    let project = context.project()?;
    let run_id =
        project.find_run(&Picker::new(context, &project, Consent::default()).run(args.run)?)?;
    let checkpoints = context.ui.working("Verifying the checkpoints", || {
        cockpit::checkpoints(&Snapshot::of(&project).run(&run_id))
    })?;
    Ok(Reply::of(CheckpointList {
        run_id,
        checkpoints,
    }))
}

impl View for CheckpointList {
    fn render(&self, page: &mut Page) {
        if self.checkpoints.is_empty() {
            return page.line("The run has no checkpoints.");
        }
        let mut table = Table::new([
            Whole("STAGE"),
            Whole("STATE"),
            Whole("PHASE"),
            Whole("FILES"),
            Whole("SAVED (UTC)"),
        ]);
        for Checkpoint {
            stage_id,
            reason,
            phase,
            created_at,
            file_count,
            ..
        } in &self.checkpoints
        {
            let state = reason.as_ref().map_or_else(
                || Cell::of("restorable").toned(Tone::Good),
                |defect| Cell::word(defect).toned(Tone::Bad),
            );
            let row = Row::new([
                Cell::of(stage_id),
                state,
                Cell::maybe(phase.as_ref()),
                Cell::maybe(*file_count),
                Cell::of(text::minute(*created_at)),
            ]);
            table.add(row.note(reason.map(|defect| defect.explain())));
        }
        page.table(table);
    }
}
