//! Which cockpit actions each run allows now, and why not the others.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Operation, Resume};
use crate::core::base::error::Result;
use crate::core::base::store::{RunId, Stage};
use crate::core::base::time::Time;
use crate::core::rstack::checkpoints::{Defect, RestorePreview, Slot};
use crate::core::rstack::records::ledger;
use crate::core::rstack::run::Run;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct RunControls {
    pub run_id: RunId,
    pub actions: Vec<Control>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Control {
    /// `resume-run` or `restore-checkpoint`.
    #[serde(rename = "type")]
    pub kind: &'static str,
    pub stage_id: Option<Stage>,
    /// `low` or `high`.
    pub risk: &'static str,
    pub requires_approval: bool,
    pub enabled: bool,
    pub disabled_reason: Option<String>,
    /// What the control would do, if it is enabled.
    pub detail: Option<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Checkpoint {
    pub stage_id: Stage,
    pub restorable: bool,
    pub reason: Option<Defect>,
    /// `before` or `after` the stage's work.
    pub phase: Option<String>,
    pub created_at: Option<Time>,
    pub file_count: Option<usize>,
}

/// `resume` says how a resume would be run.
pub fn controls(run: &Run, resume: &Resume) -> RunControls {
    let control =
        |kind, stage_id: Option<Stage>, verdict: std::result::Result<String, String>| Control {
            kind,
            stage_id,
            risk: if stage_id.is_some() { "high" } else { "low" },
            requires_approval: stage_id.is_some(),
            enabled: verdict.is_ok(),
            disabled_reason: verdict.clone().err(),
            detail: verdict.ok(),
        };
    let first = resume.plan(run, &[]).map(|plan| plan.first);
    let next = first.map_err(|error| error.to_string()).and_then(|step| {
        if step.moves() {
            Ok(step.detail)
        } else {
            Err(step.detail)
        }
    });
    let restore = |stage| {
        let preview = Slot::new(run, stage)
            .require()
            .and_then(|checkpoint| RestorePreview::compare(run, stage, &checkpoint));
        let verdict =
            preview
                .map_err(|error| error.to_string())
                .map(|preview| match preview.changes.len() {
                    _ if preview.empties_stage => "it would empty the stage".to_owned(),
                    0 => "no file differs".to_owned(),
                    1 => "1 file differs".to_owned(),
                    count => format!("{count} files differ"),
                });
        control(ledger::RESTORE, Some(stage), verdict)
    };
    let restores = Slot::stages(run).into_iter().flatten().map(restore);
    RunControls {
        run_id: run.id.clone(),
        actions: [control(ledger::RESUME, None, next)]
            .into_iter()
            .chain(restores)
            .collect(),
    }
}

/// Each stage that has a checkpoint, verified down to the last byte.
pub fn checkpoints(run: &Run) -> Result<Vec<Checkpoint>> {
    let describe = |stage_id| {
        let verdict = Slot::new(run, stage_id).verify();
        let verified = verdict.as_ref().ok();
        Checkpoint {
            stage_id,
            restorable: verified.is_some(),
            phase: verified.and_then(|checkpoint| checkpoint.phase.clone()),
            created_at: verified.and_then(|checkpoint| checkpoint.created_at),
            file_count: verified.map(|checkpoint| checkpoint.tree().file_count()),
            reason: verdict.err(),
        }
    };
    Ok(Slot::stages(run)?.into_iter().map(describe).collect())
}
