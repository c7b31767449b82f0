//! The kinds of failure that scripts and the logs know by name.

use schemars::JsonSchema;
use serde::Serialize;

/// The kind of a failure. It decides the exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    Damaged,
    Io,
    EngineFailed,
    TooLarge,
    Remote,
    Declined,
    Usage,
    Ambiguous,
    ConfirmationRequired,
    InvalidKey,
    InvalidStage,
    NotEligible,
    NeedsBridge,
    ApprovalRequired,
    NotApproved,
    Rejected,
    NotReady,
    AuditFailed,
    Unauthenticated,
    NotManager,
    SelfApproval,
    SigningKey,
    CockpitDisabled,
    NotFound,
    Changed,
    AlreadyResolved,
    InProgress,
    KeyReused,
    Locked,
    Timeout,
}
