//! Why a cockpit action did not happen.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::code::Code;
use crate::core::base::remedy::Remedy;

#[derive(Clone, Debug, thiserror::Error)]
pub enum CockpitError {
    #[error("the cockpit is off in this project")]
    Disabled,
    #[error("the key {key} belongs to another action: {action}")]
    KeyReused { key: String, action: String },
    #[error("the action with the key {0} is still running")]
    KeyRunning(String),
    #[error("the Hub started the action with the key {0}, and has not ended it")]
    KeyHeldByHub(String),
    #[error("another action, with the key {0}, is running on this run")]
    RunBusy(String),
    #[error("the run cannot move: {detail}")]
    CannotMove { remedy: Box<Remedy>, detail: String },
    #[error("{detail}")]
    NeedsBridge {
        detail: String,
        is_installed_locally: bool,
    },
    #[error("rstack-bridge is not installed")]
    NoBridge,
    #[error("the bridge is said to be {}, which is not a program", .0.display())]
    NotAProgram(PathBuf),
    #[error("the bridge cannot be used: {0}")]
    BridgeUnusable(String),
    #[error("{} could not be run: {source}", .program.display())]
    BridgeNotRun {
        program: PathBuf,
        source: Arc<io::Error>,
    },
    #[error("{} gave an answer that cannot be read: {source}", .program.display())]
    BridgeUnreadable {
        program: PathBuf,
        source: Arc<serde_json::Error>,
    },
    #[error("{} {what}", .program.display())]
    BridgeFailed { program: PathBuf, what: String },
    #[error("the bridge was stopped after {0:?}")]
    BridgeTimedOut(Duration),
    #[error("{stage} cannot be restored: {why}")]
    NotRestorable { stage: &'static str, why: String },
    #[error("restoring {stage} needs an approval{why}")]
    ApprovalRequired {
        stage: &'static str,
        why: String,
        asked_by: Option<String>,
        reference: String,
    },
    #[error("{task} is {status}, and does not wait for a person to reopen it")]
    NotWaiting {
        task: String,
        status: String,
        run: String,
    },
    #[error("{0} has no restore to undo")]
    NothingToUndo(&'static str),
    #[error("{stage} has changed since the restore, and undoing would overwrite that work")]
    ChangedSinceRestore {
        stage: &'static str,
        kept_in: String,
    },
}

impl CockpitError {
    pub fn code(&self) -> Code {
        match self {
            Self::Disabled => Code::CockpitDisabled,
            Self::KeyReused { .. } => Code::KeyReused,
            Self::KeyRunning(_) | Self::KeyHeldByHub(_) | Self::RunBusy(_) => Code::InProgress,
            Self::CannotMove { .. }
            | Self::BridgeUnusable(_)
            | Self::NotRestorable { .. }
            | Self::NothingToUndo(_)
            | Self::NotWaiting { .. } => Code::NotEligible,
            Self::NeedsBridge { .. } => Code::NeedsBridge,
            Self::NoBridge
            | Self::NotAProgram(_)
            | Self::BridgeNotRun { .. }
            | Self::BridgeUnreadable { .. }
            | Self::BridgeFailed { .. } => Code::EngineFailed,
            Self::BridgeTimedOut(_) => Code::Timeout,
            Self::ApprovalRequired { .. } => Code::ApprovalRequired,
            Self::ChangedSinceRestore { .. } => Code::Changed,
        }
    }
}
