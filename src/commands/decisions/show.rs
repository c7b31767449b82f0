//! `decisions show`

use schemars::JsonSchema;
use serde::Serialize;

use super::DecisionArg;
use super::printed::PrintedDecision;
use crate::commands::consent::Consent;
use crate::commands::context::Context;
use crate::commands::pick::Picker;
use crate::commands::{attribution, examples};
use crate::core::base::remedy::Remedy;
use crate::core::base::store::json;
use crate::core::rstack::decisions::{self, DecisionWithProof};
use crate::core::rstack::run::Snapshot;
use crate::ui::{CommandLine, Page, Reply, Result, Tone, View, text};

/// Show one decision, with its options and any answer
///
/// Nothing is written.
#[derive(clap::Args)]
#[command(after_help = examples(&["decisions show DEC-001 --run staff-login"]))]
pub struct ShowArgs {
    #[command(flatten)]
    target: DecisionArg,
}

#[derive(Serialize, JsonSchema)]
pub struct ShownDecision {
    decision: PrintedDecision,
    /// The goal of the decision's run.
    goal: Option<String>,
    next: Option<CommandLine>,
}

pub fn run(context: &Context, args: ShowArgs) -> Result<Reply> {
    show(context, args.target.id, args.target.run)
}

pub fn show(context: &Context, id: Option<String>, run: Option<String>) -> Result<Reply> {
    let project = context.project()?;
    let (id, run) = Picker::new(context, &project, Consent::default()).decision(id, run)?;
    let snapshot = Snapshot::new(&project);
    let decision = decisions::find(&snapshot, &id, run.as_deref())?;
    Ok(Reply::new(ShownDecision::new(context, &snapshot, decision)))
}

pub fn draw(page: &mut Page, decision: &DecisionWithProof, goal: Option<&str>) {
    page.heading(&format!("{}: {}", decision.decision_id, decision.question));
    page.toned_field(
        "Status",
        if decision.is_pending() {
            Tone::Warning
        } else {
            Tone::Plain
        },
        &json::word(&decision.status),
    );
    page.field("Run", decision.run_id.as_str());
    if let Some(goal) = goal {
        page.field("Goal", goal);
    }
    page.field("Impact", &json::word(&decision.impact));
    page.field("Before", &decision.required_before_stage);
    page.field("Owner", &decision.owner);
    for (index, option) in decision.option_texts().iter().enumerate() {
        page.field(
            if index == 0 { "Options" } else { "" },
            &format!("{}. {option}", index + 1),
        );
    }
    if !decision.recommendation.is_empty() {
        page.field("Advice", &decision.recommendation);
    }
    if !decision.is_pending() {
        page.field("Answer", &decision.resolution);
        page.field(
            "Given by",
            &format!(
                "{}, {}",
                attribution::name(&decision.resolved_by, decision.proof()),
                text::minute(decision.closed_at())
            ),
        );
    }
}

impl ShownDecision {
    pub fn new(context: &Context, snapshot: &Snapshot, decision: DecisionWithProof) -> Self {
        let remedy = Remedy::Resolve {
            run: decision.run_id.to_string(),
            decision: decision.decision_id.clone(),
        };
        Self {
            goal: snapshot.run(&decision.run_id).goal(),
            next: decision.is_pending().then(|| context.command(&remedy)),
            decision: PrintedDecision(decision),
        }
    }
}

impl View for ShownDecision {
    fn render(&self, page: &mut Page) {
        draw(page, &self.decision, self.goal.as_deref());
    }

    fn advise(&self, page: &mut Page) {
        if let Some(next) = &self.next {
            page.next(next);
        }
    }
}
