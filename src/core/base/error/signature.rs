//! Why a statement cannot be signed, or a list of signers used.

use super::Code;

#[derive(Clone, Debug, thiserror::Error)]
pub enum SignatureError {
    #[error("only a signature counts here, and no SSH key is set")]
    NoKey,
    #[error("{key} is no SSH key that can be used: {why}")]
    BadKey { key: String, why: String },
    #[error("the SSH key {0} belongs to no enrolled operator")]
    NotEnrolled(String),
    #[error("that key is enrolled already, for {0}")]
    KeyTaken(String),
    #[error("the statement was not signed: {0}")]
    NotSigned(String),
    #[error("only signatures count here, and no signers are named")]
    NoSigners,
    #[error(
        "the signers file has the wildcard `{0}`, so there is no telling one person from another"
    )]
    Wildcard(String),
}

impl SignatureError {
    pub fn code(&self) -> Code {
        match self {
            Self::NoKey | Self::BadKey { .. } | Self::NotEnrolled(_) | Self::NotSigned(_) => {
                Code::Unauthenticated
            }
            Self::KeyTaken(_) => Code::AlreadyResolved,
            Self::NoSigners | Self::Wildcard(_) => Code::Usage,
        }
    }
}
