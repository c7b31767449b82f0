//! Why a caller may not make a change.

use std::path::PathBuf;

use super::Code;

#[derive(Clone, Debug, thiserror::Error)]
pub enum AccessError {
    #[error("there is no terminal to confirm this on")]
    NoTerminal,
    #[error("this change needs an operator's token")]
    NoToken { attended: bool },
    #[error("the token belongs to no enrolled operator")]
    UnknownToken { attended: bool },
    #[error("the token file {} {fault}", .file.display())]
    TokenFile { file: PathBuf, fault: String },
    #[error("the first operator cannot be enrolled unattended")]
    FirstOperatorUnattended,
    #[error("an unattended change needs an operator's token, and no operator is enrolled")]
    UnattendedWithoutOperators,
    #[error("the policy requires an authenticated principal, and no operator is enrolled")]
    PrincipalWithoutOperators,
    #[error("{name} is not a manager of this project")]
    NotManager { name: String, managers: Vec<String> },
    #[error("{name} asked for this restore, and so cannot approve it")]
    SelfApproval { name: String, reference: String },
    #[error(
        "{asker} asked for this restore and issued the token of {name}, so that is no second person"
    )]
    AskersToken {
        name: String,
        asker: String,
        reference: String,
    },
    #[error(
        "a signing key is set, but this project's approvals are not signed; signing one would \
         lock out whoever lacks the key"
    )]
    FirstSignature,
    #[error("{0} is already enrolled")]
    AlreadyEnrolled(String),
    #[error("{0} is the last operator who can manage the others")]
    LastManager(String),
    #[error("{0}")]
    WrongKey(&'static str),
    #[error("the approval of {artifact} is unsigned, and {mismatch}")]
    Unsigned {
        artifact: String,
        mismatch: &'static str,
    },
    #[error("the new token could not be handed over, so nothing was changed: {0}")]
    Undelivered(String),
    #[error("there is no new key")]
    NoNewKey,
    #[error("the journal was signed with another key, which is needed to check it")]
    NoPreviousKey,
    #[error("this may not be the project's first signing key: {0}")]
    NotFirstKey(String),
    #[error("{issuer} issued the token or key of {name}, so neither of them can accept that")]
    OwnIssuance { issuer: String, name: String },
}

impl AccessError {
    pub fn code(&self) -> Code {
        match self {
            Self::Undelivered(_) => Code::Io,
            Self::NoTerminal => Code::ConfirmationRequired,
            Self::NotManager { .. } => Code::NotManager,
            Self::SelfApproval { .. } | Self::OwnIssuance { .. } | Self::AskersToken { .. } => {
                Code::SelfApproval
            }
            Self::AlreadyEnrolled(_) => Code::AlreadyResolved,
            Self::LastManager(_) => Code::NotEligible,
            Self::WrongKey(_)
            | Self::FirstSignature
            | Self::Unsigned { .. }
            | Self::NoNewKey
            | Self::NotFirstKey(_)
            | Self::NoPreviousKey => Code::SigningKey,
            _ => Code::Unauthenticated,
        }
    }
}
