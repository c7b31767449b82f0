//! Moving a run: the gates, the planner, and the two engines that take its steps.

mod bridge;
mod builtin;
mod gates;
mod planner;
mod status;

pub use bridge::{Bridge, BridgeSearch};
pub use builtin::Builtin;
pub use gates::{Gate, Gates, approvals_for_claim, required_approvals, spent_budget, target_stage};
pub use planner::{PlannedStep, StepAction, StopReason, awaited};
pub use status::{NextAction, NextKind, RunStatus, StageStatus, release_gate, untouched_claim};

use crate::core::base::error::Result;
use crate::core::base::store::TaskId;
use crate::core::rstack::run::Run;
use crate::core::trust::change::Commit;

/// Takes RStack's two steps. Each reads the run afresh under its own locks.
pub trait Engine {
    /// Claim `task`, which the planner chose.
    fn claim(&self, run: &Run, task: &TaskId, commit: &mut Commit) -> Result<StepResult>;

    /// Judge the contract of `task`, which is in progress.
    fn validate(&self, run: &Run, task: &TaskId, commit: &mut Commit) -> Result<StepResult>;

    /// Why this engine would give no verdict on `task`.
    fn cannot_judge(&self, run: &Run, task: &TaskId) -> Result<Option<String>>;
}

/// What came of a step.
#[derive(Clone, Debug)]
pub struct StepResult {
    pub refused_by: Option<Gate>,
    pub detail: String,
    pub packets: Vec<String>,
}

impl StepResult {
    fn done(detail: String) -> Self {
        Self {
            refused_by: None,
            detail,
            packets: Vec::new(),
        }
    }

    fn refused(gate: Gate, detail: String) -> Self {
        Self {
            refused_by: Some(gate),
            ..Self::done(detail)
        }
    }

    fn claimed(run: &Run, task: &TaskId) -> Result<Self> {
        let packet = run.output_dir(run.task(task)?)?.join("prompt.md");
        Ok(Self {
            packets: vec![packet.to_string()],
            ..Self::done(format!("claimed {task}"))
        })
    }
}
