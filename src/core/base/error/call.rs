//! Why a call does not run, or cannot be answered.

use super::Code;

#[derive(Clone, Debug, thiserror::Error)]
pub enum CallError {
    #[error(
        "{by} rejected it{}",
        .reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default()
    )]
    Rejected { by: String, reason: Option<String> },
    #[error("the request expired before it could be used")]
    Expired,
    #[error("nobody has approved it yet")]
    Unanswered { reference: String },
    #[error("it is approved, but {0}")]
    LineBusy(String),
    #[error("it did not run: {0}")]
    Overtaken(String),
    #[error("the wait was interrupted")]
    Interrupted,
    #[error("{0} changed after the request was made, so it did not run")]
    Changed(String),
    #[error("the request is over the limit of {0} MiB")]
    TooLarge(usize),

    #[error("{path} is over the limit of {mib} MiB for an attachment")]
    TooLargeToAttach { path: String, mib: u64 },
    #[error("{0} is not text, so an approver could not read it")]
    NotText(String),
    #[error("the request keeps changing under this caller")]
    Contended,
    #[error("{artifact} {how}, and takes no more answers")]
    Over { artifact: String, how: &'static str },
    #[error("{by} rejected {artifact}, and only they can take that back")]
    AnothersRejection { artifact: String, by: String },
    #[error(
        "this request can only be approved once: --for is for losses that can be kept, one \
         file, or a deploy that deletes nothing"
    )]
    CannotStand,
    #[error("{0} changed again after that call, and the two changes conflict")]
    WouldOverwrite(String),
    #[error("{0} has no calls at all, so there is nothing to verify")]
    NoCalls(String),
    #[error("no copy is kept {0}")]
    NoCopy(String),
    #[error("the answer is on record, but does not count: {0}")]
    DoesNotCount(String),
}

impl CallError {
    pub fn code(&self) -> Code {
        match self {
            Self::Rejected { .. } => Code::Rejected,
            Self::Expired | Self::Unanswered { .. } | Self::LineBusy(_) => Code::Timeout,
            Self::Overtaken(_) => Code::Changed,
            Self::Interrupted => Code::Declined,
            Self::Changed(_) => Code::Changed,
            Self::TooLarge(_) | Self::TooLargeToAttach { .. } => Code::TooLarge,
            Self::NotText(_) => Code::Usage,
            Self::Contended => Code::Locked,
            Self::Over { .. } | Self::AnothersRejection { .. } => Code::AlreadyResolved,
            Self::NoCopy(_) | Self::NoCalls(_) => Code::NotFound,
            Self::CannotStand | Self::WouldOverwrite(_) | Self::DoesNotCount(_) => {
                Code::NotEligible
            }
        }
    }
}
