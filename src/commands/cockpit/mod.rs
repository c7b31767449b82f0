//! `cockpit`

pub mod checkpoints;
pub mod log;
pub mod reopen;
pub mod restore;
pub mod resume;
pub mod status;

use schemars::JsonSchema;
use serde::Serialize;

use super::context::Context;
use super::{complete, examples, or_listing};
use crate::core::base::error;
use crate::core::base::store::RunId;
use crate::core::rstack::cockpit::{ActionOutcome, ActionPlan, Operation};
use crate::ui::{Page, Reply, Result, Tone};

/// Resume a run, reopen a task, or restore a stage from its checkpoint
///
/// The cockpit is off until RSTACK_COCKPIT_CONTROLS or the project's policy turns it on. Each
/// action has a key: given again, a key that completed replays its result and does nothing. Alone,
/// this shows one line for each run.
#[derive(clap::Args)]
#[command(after_help = examples(&["cockpit", "cockpit resume search"]))]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    status: status::StatusArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    Status(status::StatusArgs),
    Checkpoints(checkpoints::CheckpointsArgs),
    Resume(resume::ResumeArgs),
    Reopen(reopen::ReopenArgs),
    Restore(restore::RestoreArgs),
    Undo(restore::UndoArgs),
    Log(log::LogArgs),
}

#[derive(clap::Args, Default)]
pub struct KeyOption {
    /// The run: its id, or any part of it that matches one run
    #[arg(add = complete::runs())]
    pub run: Option<String>,

    /// Name this action, so that running the command again does not repeat it; without one, a key
    /// is made
    #[arg(long, value_name = "K", display_order = 80)]
    pub key: Option<String>,
}

/// What every action reports.
#[derive(Serialize, JsonSchema)]
pub struct Receipt<R> {
    run_id: RunId,
    #[serde(flatten)]
    report: R,
    key: String,
    /// This is the stored result of an earlier action with the same key; nothing was done now.
    replayed: bool,
    #[serde(skip)]
    completed: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Reply> {
    let is_brief = args.command.is_none() && args.status == status::StatusArgs::default();
    match or_listing(args.command, args.status, Command::Status)? {
        Command::Status(args) => status::run(context, args, is_brief),
        Command::Checkpoints(args) => checkpoints::run(context, args),
        Command::Resume(args) => resume::run(context, args),
        Command::Reopen(args) => reopen::run(context, args),
        Command::Restore(args) => restore::restore(context, args),
        Command::Undo(args) => restore::undo(context, args),
        Command::Log(args) => log::run(context, args),
    }
}

/// The start of every action's confirmation.
fn introduce<O: Operation>(page: &mut Page, title: &str, plan: &ActionPlan<O>) {
    page.heading(title);
    page.field("Run", plan.run().as_str());
    if let Some(goal) = &plan.goal {
        page.field("Goal", goal);
    }
}

impl<R> Receipt<R> {
    fn new(
        ActionOutcome {
            run_id,
            key,
            replayed,
            report,
            error,
        }: ActionOutcome<R>,
    ) -> (Self, Option<error::Error>) {
        (
            Self {
                run_id,
                report,
                key,
                replayed,
                completed: error.is_none(),
            },
            error,
        )
    }

    fn draw_key(&self, page: &mut Page) {
        if self.replayed {
            page.say(
                Tone::Warning,
                &format!(
                    "Replayed the result of the key {}: nothing was done now.",
                    self.key
                ),
            )
        }
    }
}
