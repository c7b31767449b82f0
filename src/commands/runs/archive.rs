//! `runs archive` and `runs unarchive`

use crate::commands::consent::Consent;
use crate::commands::context::Context;
use crate::commands::perform::{Proposal, perform};
use crate::commands::{complete, examples};
use crate::core::base::store::TaskId;
use crate::core::rstack::archive::{Archive, ArchivePlan};
use crate::core::rstack::archive_move::Direction;
use crate::ui::{Page, Reply, Result, Tone, View};

/// Put a run away, with its requests
///
/// The run leaves the inbox and the Hub. Nothing is deleted, and `runs unarchive` brings it back. This needs the cockpit.
#[derive(clap::Args)]
#[command(after_help = examples(&["runs archive csv-import"]))]
pub struct ArchiveArgs {
    /// The run: its id, or any part of it that matches one run
    #[arg(add = complete::runs())]
    run: String,

    #[command(flatten)]
    consent: Consent,
}

/// Bring an archived run back, with its gates, decisions and claims as they were
///
/// `runs list --all` shows the archived runs. This needs the cockpit.
#[derive(clap::Args)]
#[command(after_help = examples(&["runs unarchive csv-import"]))]
pub struct UnarchiveArgs {
    /// The run: its id, or any part of it that matches one run
    run: String,

    #[command(flatten)]
    consent: Consent,
}

pub fn archive(context: &Context, ArchiveArgs { run, consent }: ArchiveArgs) -> Result<Reply> {
    Ok(perform(
        context,
        &context.project()?,
        &Archive {
            run,
            direction: Direction::Away,
        },
        consent,
    )?
    .reply(|plan| plan))
}

pub fn unarchive(
    context: &Context,
    UnarchiveArgs { run, consent }: UnarchiveArgs,
) -> Result<Reply> {
    Ok(perform(
        context,
        &context.project()?,
        &Archive {
            run,
            direction: Direction::Back,
        },
        consent,
    )?
    .reply(|plan| plan))
}

impl Proposal<ArchivePlan> for Archive {
    fn describe(&self, plan: &ArchivePlan, page: &mut Page) {
        page.field("Run", plan.run_id.as_str());
        if let Some(goal) = &plan.goal {
            page.field("Goal", &page.brief(goal, 2));
        }
        let effect = if plan.archived {
            "It leaves the inbox and the Hub, with its requests. Nothing is deleted."
        } else {
            "It comes back with its gates, decisions and claims as they were."
        };
        page.toned_field("Effect", Tone::Strong, effect);
        if plan.archived && !plan.claimed.is_empty() {
            page.toned_field(
                "Claimed",
                Tone::Warning,
                &format!(
                    "{}: an agent may be at work on it",
                    TaskId::join(&plan.claimed)
                ),
            );
        }
    }

    fn question(&self, plan: &ArchivePlan) -> Option<String> {
        Some(
            if plan.archived {
                "Archive this run"
            } else {
                "Bring this run back"
            }
            .to_owned(),
        )
    }
}

impl View for ArchivePlan {
    fn render(&self, page: &mut Page) {
        let run = &self.run_id;
        match (self.archived, self.already) {
            (true, false) => page.say(Tone::Good, &format!("Archived {run}")),
            (true, true) => page.line(&format!("{run} is archived already.")),
            (false, false) => page.say(Tone::Good, &format!("Brought back {run}")),
            (false, true) => page.line(&format!("{run} is not archived.")),
        }
    }
}
