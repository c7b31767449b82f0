//! Resuming a run and restoring a checkpoint, exactly once and with a way back.

mod action;

mod ending;
mod keys;
mod log;

mod reopen;
mod restore;
pub use reopen::{GivenBack, Reopen, ReopenReport};
mod resume;
mod status;
mod undo;

pub use action::{ActionOutcome, ActionPlan, CockpitAction, Operation};
pub use ending::ledger_line;
pub use log::{LogEntry, log};
pub use restore::{Restore, RestoreReport};
pub use resume::{EngineChoice, EngineName, Resume, ResumeReport, objection};
pub use status::{Checkpoint, RunControls, checkpoints, controls};
pub use undo::Undo;

use crate::core::base::error::{CockpitError, Result};
use crate::core::rstack::run::Snapshot;

pub fn is_enabled(snapshot: &Snapshot) -> Result<bool> {
    Ok(snapshot.project.env.cockpit_controls || snapshot.policy()?.enables_cockpit())
}

pub fn require_enabled(snapshot: &Snapshot) -> Result<()> {
    if !is_enabled(snapshot)? {
        return Err(CockpitError::Disabled.into());
    }
    Ok(())
}
