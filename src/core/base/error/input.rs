//! What a person can get wrong in naming or wording something.

use std::path::PathBuf;

use super::Code;

#[derive(Clone, Debug, thiserror::Error)]
pub enum InputError {
    #[error("no run matches `{0}`")]
    NoRun(String),
    #[error("no request matches `{0}`")]
    NoRequest(String),
    #[error("nothing asks for `{0}` yet")]
    NotAskedFor(String),
    #[error("the request for {0} is gone")]
    RequestGone(String),
    #[error("no decision matches `{0}`")]
    NoDecision(String),
    #[error("no operator is named `{0}`")]
    NoOperator(String),
    #[error("`{typed}` matches {} runs:\n  {}", .ids.len(), .ids.join("\n  "))]
    SeveralRuns { typed: String, ids: Vec<String> },
    #[error("`{typed}` matches {} requests:\n  {}", .rows.len(), .rows.join("\n  "))]
    SeveralRequests { typed: String, rows: Vec<String> },
    #[error(
        "`{typed}` matches a decision in each of {} runs:\n  {}",
        .runs.len(),
        .runs.join("\n  ")
    )]
    SeveralDecisions { typed: String, runs: Vec<String> },
    #[error("`{0}` is not a stage")]
    NotAStage(String),
    /// The key is left out, since this is logged and it might be a secret typed in the wrong place.
    #[error("the idempotency key is not valid")]
    BadKey,
    #[error("that is not a usable name")]
    BadName,
    #[error("`{0}` is not a name that RStack accepts for an artifact")]
    BadArtifact(String),
    #[error("{0} cannot be asked for by name")]
    NotRequestable(String),
    #[error("the words for the agent must be 1 to {0} characters")]
    BadTell(usize),
    #[error("`{typed}` names no single task of {run}")]
    NoTask { typed: String, run: String },
    #[error("the question is empty")]
    EmptyQuestion,
    #[error("the answer is empty")]
    EmptyAnswer,
    #[error("the reason is empty")]
    EmptyReason,
    #[error("{} exists already, and the demo never overwrites anything", .0.display())]
    DemoExists(PathBuf),
}

impl InputError {
    pub fn code(&self) -> Code {
        match self {
            Self::NoRun(_)
            | Self::NoTask { .. }
            | Self::NoRequest(_)
            | Self::NotAskedFor(_)
            | Self::RequestGone(_)
            | Self::NoDecision(_)
            | Self::NoOperator(_) => Code::NotFound,
            Self::SeveralRuns { .. }
            | Self::SeveralRequests { .. }
            | Self::SeveralDecisions { .. } => Code::Ambiguous,
            Self::NotAStage(_) => Code::InvalidStage,
            Self::BadKey => Code::InvalidKey,
            Self::DemoExists(_) => Code::AlreadyResolved,
            _ => Code::Usage,
        }
    }
}
