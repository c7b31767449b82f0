//! `decisions resolve` and `decisions waive`

use schemars::JsonSchema;
use serde::Serialize;

use super::printed::PrintedDecision;
use super::{DecisionArg, show};
use crate::commands::consent::Consent;
use crate::commands::context::Context;
use crate::commands::perform::{Proposal, perform};
use crate::commands::pick::Picker;
use crate::commands::{attribution, examples};
use crate::core::base::error::Code;
use crate::core::base::store::json;
use crate::core::rstack::decisions::{self, CloseDecision, ClosePlan, Closed};
use crate::core::rstack::records::decisions::{Decision, DecisionStatus};
use crate::core::rstack::run::Snapshot;
use crate::ui::text;
use crate::ui::{CommandError, Page, Reply, Result, Tone, View};

/// Answer a decision
///
/// At a terminal, leave out --resolution to pick one of the decision's options.
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "decisions resolve DEC-001 --run staff-login --resolution 'OpenID Connect'",
]))]
pub struct ResolveArgs {
    /// What was decided
    #[arg(long, short = 'm', value_name = "TEXT", allow_hyphen_values = true)]
    resolution: Option<String>,

    /// Add these words to the answer, which goes into the packet of the task that needs it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    tell: Option<String>,

    #[command(flatten)]
    close: CloseArgs,
}

/// Close a decision without answering it
///
/// A waived decision no longer holds up its run. The reason is kept.
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "decisions waive DEC-001 --run staff-login --reason 'Out of scope for now'",
]))]
pub struct WaiveArgs {
    /// Why it needs no answer
    #[arg(long, short = 'm', value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,

    #[command(flatten)]
    close: CloseArgs,
}

#[derive(clap::Args)]
struct CloseArgs {
    #[command(flatten)]
    target: DecisionArg,

    /// Replace an earlier answer
    #[arg(long)]
    amend: bool,

    #[command(flatten)]
    consent: Consent,
}

#[derive(Serialize, JsonSchema)]
pub struct ClosedDecision {
    decision: PrintedDecision,
    /// The same answer was there before.
    already: bool,
}

pub fn resolve(context: &Context, args: ResolveArgs) -> Result<Reply> {
    args.close.run(
        context,
        DecisionStatus::Resolved,
        args.resolution,
        args.tell,
    )
}

pub fn waive(context: &Context, args: WaiveArgs) -> Result<Reply> {
    args.close
        .run(context, DecisionStatus::Waived, args.reason, None)
}

/// The choices for answering a decision: its options, then an answer in one's own words.
pub fn choices(decision: &Decision) -> Vec<String> {
    let mark = |option: String| {
        if option == decision.recommendation {
            format!("{option} (recommended)")
        } else {
            option
        }
    };
    decision
        .option_texts()
        .into_iter()
        .map(mark)
        .chain(["Type an answer".to_owned()])
        .collect()
}

/// The answer that goes with one of [`choices`].
pub fn chosen(context: &Context, decision: &Decision, choice: usize) -> Result<String> {
    decision
        .option_texts()
        .into_iter()
        .nth(choice)
        .map_or_else(|| context.ui.reason("Your answer"), Ok)
}

pub fn ask_reason_to_waive(context: &Context) -> Result<String> {
    context.ui.reason("Why does it need no answer")
}

impl CloseArgs {
    fn run(
        self,
        context: &Context,
        status: DecisionStatus,
        text: Option<String>,
        tell: Option<String>,
    ) -> Result<Reply> {
        let project = context.project()?;
        let picker = Picker::new(context, &project, self.consent);
        let (id, run) = picker.decision(self.target.id, self.target.run)?;
        let ask = || {
            picker.require_person(if status == DecisionStatus::Waived {
                "--reason"
            } else {
                "--resolution"
            })?;
            let decision = decisions::find(&Snapshot::new(&project), &id, run.as_deref())?;
            if status == DecisionStatus::Waived {
                return ask_reason_to_waive(context);
            }
            let choice = context.ui.choose(&decision.question, &choices(&decision))?;
            chosen(
                context,
                &decision,
                choice.ok_or_else(|| CommandError::new(Code::Declined, "no answer was picked"))?,
            )
        };
        let close = CloseDecision {
            text: text.map_or_else(ask, Ok)?,
            id,
            run,
            status,
            amend: self.amend,
            tell,
            can_countersign: self.consent.can_prove(context, &project),
        };
        Ok(perform(context, &project, &close, self.consent)?.reply(ClosedDecision::from))
    }
}

impl Proposal<ClosePlan> for CloseDecision {
    fn describe(&self, plan: &ClosePlan, page: &mut Page) {
        show::draw(page, &plan.decision, plan.goal.as_deref());
        page.toned_field(
            if self.status == DecisionStatus::Waived {
                "Waive as"
            } else {
                "Decide"
            },
            Tone::Strong,
            &self.text,
        );
        if let Some(told) = &plan.telling {
            let words = self
                .tell
                .as_ref()
                .map(|words| format!(", and: {words}"))
                .unwrap_or_default();
            page.field(
                "Tell",
                &text::escape_unsafe(&format!(
                    "{} gets the answer in its packet{words}",
                    told.task_id
                )),
            );
        }
    }

    fn question(&self, plan: &ClosePlan) -> Option<String> {
        Some(format!(
            "{} {}",
            if plan.countersigns() {
                "Countersign"
            } else if self.status == DecisionStatus::Waived {
                "Waive"
            } else {
                "Resolve"
            },
            plan.decision.decision_id
        ))
    }
}

impl From<Closed> for ClosedDecision {
    fn from(Closed { decision, already }: Closed) -> Self {
        Self {
            decision: PrintedDecision(decision),
            already,
        }
    }
}

impl View for ClosedDecision {
    fn render(&self, page: &mut Page) {
        let Decision {
            decision_id,
            run_id,
            resolved_by,
            resolution,
            ..
        } = &self.decision.decision;
        let status = json::word(&self.decision.status);
        let resolved_by = attribution::name(resolved_by, self.decision.proof());
        if self.already {
            page.line(&format!(
                "Already {status} by {resolved_by}: {decision_id} in {run_id}"
            ))
        } else {
            page.say(
                Tone::Good,
                &format!("{resolved_by} {status} {decision_id} in {run_id}: {resolution}"),
            )
        }
    }
}
