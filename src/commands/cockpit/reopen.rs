//! `cockpit reopen`

use super::{KeyOption, Receipt};
use crate::commands::approvals::summary;
use crate::commands::consent::Consent;
use crate::commands::context::Context;
use crate::commands::perform::{Proposal, perform};
use crate::commands::pick::Picker;
use crate::commands::{complete, examples};
use crate::core::base::store::json;
use crate::core::rstack::cockpit::{ActionPlan, CockpitAction, Reopen, ReopenReport};
use crate::ui::{Page, Reply, Result, Tone, View, text};

/// Make a task claimable again, or give back a claim that nobody works on
///
/// RStack never again claims a task that needs context, that ended in an error, or that is claimed
/// already. This lets it. It skips no gate and gives back no attempt: a task that has used its attempts still needs an
/// override.
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "cockpit reopen search 07-code --tell 'A second validator is set up'",
]))]
pub struct ReopenArgs {
    #[command(flatten)]
    keyed: KeyOption,

    /// The task, such as 07-code
    #[arg(add = complete::stages())]
    task: Option<String>,

    /// Leave these words for the agent, in the task's packet
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    tell: Option<String>,

    #[command(flatten)]
    consent: Consent,
}

pub fn run(context: &Context, args: ReopenArgs) -> Result<Reply> {
    let project = context.project()?;
    let picker = Picker::new(context, &project, args.consent);
    let run = picker.run(args.keyed.run)?;
    let reopen = Reopen {
        task: picker.waiting_task(args.task, &run)?,
        tell: args.tell,
    };
    Ok(perform(
        context,
        &project,
        &CockpitAction::new(reopen, run, args.keyed.key),
        args.consent,
    )?
    .reply_failing(Receipt::new))
}

impl Proposal<ActionPlan<Reopen>> for CockpitAction<Reopen> {
    fn describe(&self, plan: &ActionPlan<Reopen>, page: &mut Page) {
        let Some(work) = plan.work() else {
            return;
        };
        super::introduce(page, &format!("Reopen {}", work.task), plan);
        page.field("Status", &text::escape_unsafe(&work.status));
        for failure in &work.failures {
            page.field("Failed", &text::escape_unsafe(failure));
        }
        let attempts = if work.needs_override {
            "It has used its attempts, so it will still need an override."
        } else {
            "Its gates and its attempts stay as they are."
        };
        page.toned_field(
            "Effect",
            Tone::Strong,
            &format!("It becomes {}. {attempts}", json::word(&work.becomes)),
        );
        if let Some(claim) = &work.claim {
            page.toned_field("Claim", Tone::Warning, &format!("It was claimed at {}, and that attempt still counts. If an agent is at work on it, RStack will refuse its report.", text::minute(claim.claimed_at)));
        }
        if let Some(told) = &work.telling {
            summary::told(page, told);
        }
    }

    fn question(&self, plan: &ActionPlan<Reopen>) -> Option<String> {
        Some(format!("Reopen {}", plan.part()))
    }
}

impl View for Receipt<ReopenReport> {
    fn render(&self, page: &mut Page) {
        if self.completed {
            page.say(
                Tone::Good,
                &format!("Reopened {} in {}", self.report.task_id, self.run_id),
            );
            self.draw_key(page);
        }
    }
}
