//! `cockpit resume`

use std::num::NonZeroUsize;
use std::time::Duration;

use super::{KeyOption, Receipt};
use crate::commands::consent::SigningConsent;
use crate::commands::context::Context;
use crate::commands::perform::{Proposal, perform};
use crate::commands::pick::Picker;
use crate::commands::{duration, environment, examples};
use crate::core::rstack::cockpit::{
    ActionPlan, CockpitAction, EngineChoice, EngineName, Resume, ResumeReport,
};
use crate::core::rstack::pipeline::{Bridge, StepAction, StopReason};
use crate::ui::{Page, Reply, Result, Tone, View, text};

const MAX_STEPS: NonZeroUsize = NonZeroUsize::new(5).expect("not zero");
/// RStack's sandbox may take ten minutes by itself.
const TIME_LIMIT: &str = "15m";

/// Move a run on, until a gate or an agent's work stops it
///
/// Each step claims a task, which writes its agent's packet, or validates what the agent wrote. No
/// agent is started, so an agent that is waiting at a gate should retry its own call instead. No
/// gate is passed that a person has not opened. If nothing moves, this
/// exits 3.
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "cockpit resume search",
    "cockpit resume search --dry-run",
    "cockpit resume search --key nightly-0001 --yes",
]))]
pub struct ResumeArgs {
    #[command(flatten)]
    keyed: KeyOption,

    #[command(flatten)]
    options: ResumeOptions,

    #[command(flatten)]
    consent: SigningConsent,
}

#[derive(clap::Args)]
pub struct ResumeOptions {
    /// Take at most this many steps
    #[arg(long, value_name = "N", default_value_t = MAX_STEPS)]
    max_steps: NonZeroUsize,

    /// What takes the steps
    #[arg(long, value_enum, default_value_t)]
    engine: EngineOption,

    /// Stop the bridge if one step takes longer than this
    #[arg(long, value_name = "D", default_value = TIME_LIMIT, value_parser = duration)]
    timeout: Duration,
}

#[derive(clap::ValueEnum, Clone, Copy, Default)]
enum EngineOption {
    /// The bridge if RSTACKCTL_BRIDGE or PATH has it, else the built-in one
    #[default]
    Auto,
    /// Our own, which needs nothing installed
    Builtin,
    /// RStack's own steps, through rstack-bridge
    Bridge,
}

pub fn run(context: &Context, args: ResumeArgs) -> Result<Reply> {
    let project = &context.project()?;
    let consent = args.consent.consent();
    let ResumeArgs { keyed, options, .. } = args;
    let action = CockpitAction::new(
        options.into_resume(),
        Picker::new(context, project, consent).run(keyed.run)?,
        keyed.key,
    );
    Ok(perform(context, project, &action, consent)?.reply_failing(Receipt::new))
}

impl ResumeOptions {
    pub fn into_resume(self) -> Resume {
        let engine = match self.engine {
            EngineOption::Auto => EngineChoice::Auto,
            EngineOption::Builtin => EngineChoice::Builtin,
            EngineOption::Bridge => EngineChoice::Bridge,
        };
        Resume {
            max_steps: self.max_steps.get(),
            engine,
            search: environment::bridge_search(),
            time_limit: self.timeout,
        }
    }
}

impl Default for ResumeOptions {
    fn default() -> Self {
        Self {
            max_steps: MAX_STEPS,
            engine: EngineOption::default(),
            timeout: duration(TIME_LIMIT).expect("a valid duration"),
        }
    }
}

impl Proposal<ActionPlan<Resume>> for CockpitAction<Resume> {
    fn describe(&self, plan: &ActionPlan<Resume>, page: &mut Page) {
        let Some(work) = plan.work() else {
            return;
        };
        super::introduce(page, "Resume the run", plan);
        let program = |bridge: &Bridge| {
            let interpreter = bridge
                .interpreter
                .as_ref()
                .map(|tsx| format!(", run by {}", tsx.display()))
                .unwrap_or_default();
            format!("the bridge, {}{interpreter}", bridge.program.display())
        };
        page.field(
            "Engine",
            &work
                .bridge
                .as_ref()
                .map_or_else(|| "built-in".to_owned(), program),
        );
        if work.first.moves()
            && matches!(
                work.first.action,
                StepAction::Claim | StepAction::ClaimGroup
            )
        {
            page.toned_field("Attempt", Tone::Warning, "A claim spends one. If no agent works from its packet, `rstackctl cockpit reopen` gives the claim back, but not the attempt.");
        }
        match (work.first.moves(), self.operation.max_steps - 1) {
            (false, _) => page.toned_field(
                "Effect",
                Tone::Warning,
                &format!(
                    "The claim will be refused, and only that is recorded: {}",
                    work.first.detail
                ),
            ),
            (true, 0) => page.toned_field("Effect", Tone::Strong, &work.first.detail),
            (true, more) => {
                page.toned_field("First", Tone::Strong, &work.first.detail);
                page.field(
                    "Note",
                    "This starts no agent. One that retries its own call after a claim is handed \
                     the next task.",
                );
                page.field(
                    "Then",
                    &format!(
                        "up to {}, stopping at any gate",
                        text::count(more, "more step")
                    ),
                );
            }
        }
    }

    fn question(&self, _: &ActionPlan<Resume>) -> Option<String> {
        Some("Resume it".to_owned())
    }
}

impl View for Receipt<ResumeReport> {
    fn render(&self, page: &mut Page) {
        if !self.replayed && !self.report.steps.iter().any(|step| step.moves()) {
            return;
        }
        for (index, step) in self.report.steps.iter().enumerate() {
            let (tone, lead) = match step.action {
                StepAction::Stop => (Tone::Plain, "stopped: "),
                _ if step.refused_by.is_some() => (Tone::Warning, "refused: "),
                _ => (Tone::Good, ""),
            };
            page.toned_field(
                &format!("Step {}", index + 1),
                tone,
                &format!("{lead}{}", step.detail),
            );
            for packet in &step.packets {
                page.path("Packet", packet);
            }
        }
        if self.report.stopped_on == Some(StopReason::MaxSteps) {
            page.line("Stopped at the step limit.");
        }
        page.field(
            "Engine",
            if self.report.engine == EngineName::Bridge {
                "RStack's bridge"
            } else {
                "built-in"
            },
        );
        self.draw_key(page);
    }
}
