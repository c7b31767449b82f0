//! `cockpit checkpoints`

use schemars::JsonSchema;
use serde::Serialize;

use crate::commands::consent::Consent;
use crate::commands::context::Context;
use crate::commands::pick::Picker;
use crate::commands::{complete, examples};
use crate::core::base::store::RunId;
use crate::core::rstack::cockpit::{self, Checkpoint};
use crate::core::rstack::run::Snapshot;
use crate::ui::Column::Whole;
use crate::ui::{Cell, Page, Reply, Result, Row, Tone, View, text};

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
        cockpit::checkpoints(&Snapshot::new(&project).run(&run_id))
    })?;
    Ok(Reply::new(CheckpointList {
        run_id,
        checkpoints,
    }))
}

impl View for CheckpointList {
    fn render(&self, page: &mut Page) {
        if self.checkpoints.is_empty() {
            return page.line("The run has no checkpoints.");
        }
        let columns = [
            Whole("STAGE"),
            Whole("STATE"),
            Whole("PHASE"),
            Whole("FILES"),
            Whole("SAVED"),
        ];
        page.table(&columns, self.checkpoints.iter().map(row));
    }
}

fn row(checkpoint: &Checkpoint) -> Row {
    let state = match &checkpoint.reason {
        Some(defect) => Cell::word(defect).toned(Tone::Bad),
        None => Cell::plain("restorable").toned(Tone::Good),
    };
    Row::new([
        Cell::plain(checkpoint.stage_id),
        state,
        Cell::maybe(checkpoint.phase.as_ref()),
        Cell::maybe(checkpoint.file_count),
        Cell::plain(text::minute(checkpoint.created_at)),
    ])
    .note(checkpoint.reason.map(|defect| defect.explain()))
}
