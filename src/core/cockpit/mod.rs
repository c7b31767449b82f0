//! Resuming a run and restoring a checkpoint, exactly once and with a way back.

mod action;

mod ending;
mod keys;
mod log;

mod restore;
mod resume;
mod status;
mod undo;

pub use action::{Acted, Action, ActionPlan, Operation};
pub use log::{LogEntry, log};
pub use restore::{Restore, RestoreReport};
pub use resume::{EngineChoice, Resume, ResumeReport};
pub use status::{Checkpoint, RunControls, checkpoints, controls};
pub use undo::Undo;

use super::error::{CockpitError, Result};
use super::pipeline::NextAction;
use super::run::Snapshot;
use super::store::RunId;

pub fn is_enabled(snapshot: &Snapshot) -> Result<bool> {
    Ok(snapshot.project.env.cockpit_controls || snapshot.policy()?.enables_cockpit())
}

/// Whether resuming this run here would take a step.
pub fn can_resume(snapshot: &Snapshot, run: &RunId) -> bool {
    is_enabled(snapshot).unwrap_or(false)
        && NextAction::of(&snapshot.run(run)).is_ok_and(|next| next.moves)
}

fn require_enabled(snapshot: &Snapshot) -> Result<()> {
    if !is_enabled(snapshot)? {
        return Err(CockpitError::Disabled.into());
    }
    Ok(())
}
