//! `cockpit restore` and `cockpit undo`

use schemars::JsonSchema;
use serde::Serialize;

use super::{KeyOption, Receipt};
use crate::commands::approvals::{full_text, summary};
use crate::commands::consent::{Consent, SigningConsent};
use crate::commands::context::Context;
use crate::commands::perform::{Proposal, perform};
use crate::commands::pick::Picker;
use crate::commands::{complete, examples};
use crate::core::base::remedy::Remedy;
use crate::core::base::store::Stage;
use crate::core::rstack::cockpit::{
    ActionPlan, CockpitAction, Operation, Restore, RestoreReport, Undo,
};
use crate::core::rstack::records::ledger;
use crate::ui::{CommandLine, Page, Reply, Result, Tone, View, text};

/// Replace a stage's files with its checkpoint, once a manager has approved it
///
/// Without an approval, this asks for one and exits 3. The same command then restores, once. Only
/// the stage's folder changes, and the files that it replaces are kept for `cockpit undo`.
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "cockpit restore search 00-environment --dry-run",
    "cockpit restore search 00-environment",
]))]
pub struct RestoreArgs {
    #[command(flatten)]
    target: StageArg,

    #[command(flatten)]
    consent: SigningConsent,
}

/// Put back the files that the latest restore of a stage replaced
///
/// It takes a manager, and is refused if the stage has changed since that restore.
#[derive(clap::Args)]
#[command(after_help = examples(&["cockpit undo search 00-environment"]))]
pub struct UndoArgs {
    #[command(flatten)]
    target: StageArg,

    #[command(flatten)]
    consent: Consent,
}

#[derive(clap::Args)]
struct StageArg {
    #[command(flatten)]
    keyed: KeyOption,

    /// The stage, such as 07-code
    #[arg(add = complete::stages())]
    stage: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct StageChange {
    stage_id: String,
    #[serde(flatten)]
    receipt: Receipt<RestoreReport>,
    /// The command that undoes this restore. An undo has none.
    #[serde(skip)]
    way_back: Option<CommandLine>,
}

pub fn restore(context: &Context, args: RestoreArgs) -> Result<Reply> {
    args.target
        .run(context, |stage| Restore { stage }, args.consent.consent())
}

pub fn undo(context: &Context, args: UndoArgs) -> Result<Reply> {
    args.target
        .run(context, |stage| Undo { stage }, args.consent)
}

impl StageArg {
    fn run<O: Operation<Report = RestoreReport>>(
        self,
        context: &Context,
        operation: fn(String) -> O,
        consent: Consent,
    ) -> Result<Reply>
    where
        CockpitAction<O>: Proposal<ActionPlan<O>>,
    {
        let project = context.project()?;
        let picker = Picker::new(context, &project, consent);
        let run = picker.run(self.keyed.run)?;
        let stage_id = picker.stage(self.stage, &run)?;
        let stage_id = Stage::named(&stage_id).map_or(stage_id, |stage| stage.to_string());
        let action = CockpitAction::new(operation(stage_id.clone()), run, self.keyed.key);
        Ok(
            perform(context, &project, &action, consent)?.reply_failing(|acted| {
                let undo = Remedy::Undo {
                    run: acted.run_id.to_string(),
                    stage: stage_id.clone(),
                };
                let (receipt, error) = Receipt::new(acted);
                (
                    StageChange {
                        stage_id,
                        receipt,
                        way_back: (O::NAME == ledger::RESTORE).then(|| context.command(&undo)),
                    },
                    error,
                )
            }),
        )
    }
}

impl Proposal<ActionPlan<Restore>> for CockpitAction<Restore> {
    fn draw_details(&self, plan: &ActionPlan<Restore>, page: &mut Page) {
        if let Some(work) = plan.work() {
            full_text::restore(page, &work.diffs);
        }
    }
    fn describe(&self, plan: &ActionPlan<Restore>, page: &mut Page) {
        let Some(work) = plan.work() else {
            return;
        };
        super::introduce(
            page,
            &format!("Restore {} from its checkpoint", work.preview.stage_id),
            plan,
        );
        summary::restore(page, &work.preview);
        let effect = match &work.grant {
            Some(grant) => format!(
                "This spends the approval from {}, and replaces the stage's files. They are kept \
                 for undo.",
                grant.approver
            ),
            None if work.pending_for.is_some() => {
                "It is asked for and not yet approved, so nothing will be restored.".to_owned()
            }
            None => "It is not approved, so this only asks for approval.".to_owned(),
        };
        page.toned_field("Effect", Tone::Strong, &effect);
    }

    fn question(&self, plan: &ActionPlan<Restore>) -> Option<String> {
        let verb = if plan.work().is_some_and(|work| work.grant.is_none()) {
            "Ask to restore"
        } else {
            "Restore"
        };
        Some(format!("{verb} {}", self.operation.stage))
    }
}

impl Proposal<ActionPlan<Undo>> for CockpitAction<Undo> {
    fn describe(&self, plan: &ActionPlan<Undo>, page: &mut Page) {
        let Some(work) = plan.work() else {
            return;
        };
        super::introduce(page, &format!("Undo the restore of {}", work.stage), plan);
        page.field(
            "Restored",
            &format!(
                "by {}, {}",
                work.restored_by,
                text::minute(Some(work.restored_at))
            ),
        );
        summary::changes(page, &work.changes);
    }

    fn question(&self, _: &ActionPlan<Undo>) -> Option<String> {
        Some(format!("Undo the restore of {}", self.operation.stage))
    }
}

impl View for StageChange {
    fn render(&self, page: &mut Page) {
        let Self {
            stage_id,
            receipt: receipt @ Receipt { report, .. },
            ..
        } = self;
        match (&report.approval_id, &self.way_back) {
            (Some(_), _) => page.line(&format!(
                "Restoring {stage_id} waits for approval. It would do this:"
            )),
            _ if !receipt.completed => return,
            (None, Some(_)) => page.say(
                Tone::Good,
                &format!(
                    "Restored {stage_id}, as approved by {}",
                    report.approved_by.as_deref().unwrap_or("a manager")
                ),
            ),
            (None, None) => page.say(Tone::Good, &format!("Undid the restore of {stage_id}")),
        }
        // The Hub's stored results list no files.
        if !receipt.replayed || !report.changes.is_empty() {
            summary::changes(page, &report.changes);
        }
        if report.empties_stage && report.approval_id.is_some() {
            summary::warn_of_emptying(page, stage_id);
        }
        receipt.draw_key(page);
    }

    fn advise(&self, page: &mut Page) {
        if let Some(undo) = &self.way_back
            && self.receipt.completed
            && !self.receipt.replayed
        {
            page.suggest("to go back", undo);
        }
    }
}
