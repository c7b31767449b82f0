//! Why a gate is shut, or cannot be answered as asked.

use super::Code;
use super::location::Location;

#[derive(Clone, Debug, thiserror::Error)]
pub enum GateError {
    #[error("it is approved, but {0}")]
    LineBusy(String),
    #[error("{artifact} is {state}")]
    NotApproved {
        artifact: String,
        state: String,
        reference: String,
    },
    #[error("{artifact} is approved, but {why}")]
    NotProven {
        artifact: String,
        why: String,
        reference: String,
    },

    /// A release's record does not prove the code, for this reason.
    #[error("{0}")]
    NotReleased(String),
    #[error("{0} is no release, and only a release is exported")]
    NoRelease(String),
    #[error("{artifact} was rejected{how}")]
    Rejected { artifact: String, how: String },
    #[error("{what} was already {answer}")]
    AlreadyAnswered { what: String, answer: String },
    #[error("the digest of {artifact} is {actual}, not {expected}")]
    OtherDigest {
        artifact: String,
        actual: String,
        expected: String,
        reference: String,
    },
    /// Someone else answered straight after this answer was written.
    #[error("{artifact} is now {state}")]
    Overtaken {
        artifact: String,
        state: String,
        reference: String,
    },
    #[error("approving {artifact} would not open its gate: {obstacle}")]
    Obstructed {
        artifact: String,
        obstacle: String,
        reference: String,
    },
    #[error("this approval would not count: {0}")]
    WouldNotCount(String),
    #[error("{task} cannot be sent back: {why}")]
    CannotRework {
        task: String,
        why: String,
        run: String,
    },
    #[error("only a document or a stage of a run has work to send back")]
    NothingToRework,
    #[error("there is no task left whose agent could be told")]
    NobodyToTell,
    #[error("this restore has been done, and nobody has asked for another")]
    RestoreDone,
    #[error("{0} has no queue entry to answer")]
    NoEntry(String),
    #[error(
        "this machine's clock is many minutes behind the last record of {artifact}, dated {latest}"
    )]
    ClockBehind { artifact: String, latest: String },
    /// Sealing afresh would forget what the file used to hold.
    #[error("{location}: {detail}")]
    CannotAccept { location: Location, detail: String },
}

impl GateError {
    pub fn code(&self) -> Code {
        match self {
            Self::LineBusy(_)
            | Self::NotApproved { .. }
            | Self::NotProven { .. }
            | Self::NotReleased(_) => Code::NotApproved,
            Self::NoRelease(_) => Code::Usage,
            Self::Rejected { .. } => Code::Rejected,
            Self::AlreadyAnswered { .. } => Code::AlreadyResolved,
            Self::OtherDigest { .. } | Self::Overtaken { .. } => Code::Changed,
            Self::Obstructed { .. } | Self::ClockBehind { .. } => Code::AuditFailed,
            Self::WouldNotCount(_)
            | Self::CannotRework { .. }
            | Self::NothingToRework
            | Self::RestoreDone
            | Self::NobodyToTell
            | Self::NoEntry(_) => Code::NotEligible,
            Self::CannotAccept { .. } => Code::Damaged,
        }
    }
}
