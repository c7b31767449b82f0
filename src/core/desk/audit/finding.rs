//! What a verification reports.

use schemars::JsonSchema;
use serde::Serialize;

use crate::core::base::error::Location;
use crate::core::base::remedy::Remedy;
use crate::core::base::store::{Problem, json};
use crate::core::trust::journal;

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Finding {
    pub code: FindingCode,
    #[serde(flatten)]
    pub location: Location,
    pub detail: String,
    /// Names exactly this damage, for `audit accept`. It is null for what cannot be accepted.
    pub id: Option<String>,
    /// For an answer that must be given again or withdrawn: the command that does so.
    #[serde(skip)]
    pub remedy: Option<Remedy>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FindingCode {
    Unreadable,
    RecordInvalid,
    RecordReplayed,
    RecordOutOfOrder,
    ArtifactChanged,
    OverrideRevived,
    /// RStack once rejected a record that is now gone, or that passes our checks.
    RejectionLogged,
    /// A record carries the act id of an act that did not write it.
    RecordCopied,
    /// A sealed run is neither among the runs nor in the archive.
    RunDeleted,
    /// A call is not as the journal sealed it.
    CallChanged,
    /// A call is noted as run, although a rejection of it stood.
    RejectedCallRan,
    /// A call is noted as run, without the approvals that it needed.
    CallUnapproved,
    /// A call on a remote was asked for on another.
    CallFromElsewhere,
    /// A gate is open on an answer that nobody is known to have given.
    NoProof,
    /// A gate is open, and the work behind its approval has changed since.
    EvidenceChanged,
    /// Under a quorum, one operator has issued another's token or key.
    CredentialIssued,
    /// A statement does not verify, or is about something else.
    BadSignature,
    SealedEdited,
    SealedDeleted,
    SealedInserted,
    SealedReordered,
    SealedTruncated,
    OperatorsChanged,
    /// `gates.toml` is missing, or asks for less than it did.
    GatesWeakened,
    JournalEdited,
    JournalBroken,
    JournalTruncated,
    JournalUnsigned,
    JournalMissing,
    HeadMismatch,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Unproven {
    pub code: UnprovenCode,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum UnprovenCode {
    NoKey,
    NotSealed,
    /// An approval or a closed decision that nobody is known to have given. Sealing does not clear
    /// it.
    NoProof,
    /// An approval that none of the `--signers` has signed.
    NoSignature,
    /// The work behind an approval has changed since.
    EvidenceChanged,
    /// A gate is open on fewer approvals than `gates.toml` asks for.
    NoQuorum,
    /// `policy.json` is not the one that the latest change ran under.
    PolicyChanged,
    UnsignedEntries,
    /// A remote cannot show that no call's ref was deleted.
    DeletedRefs,
    /// A line or a file that could not be fully used.
    Skipped,
}

impl Finding {
    /// `identity` tells this damage from any other of its kind in the file, and outlasts a shift of
    /// line numbers.
    pub(super) fn new(
        code: FindingCode,
        location: Location,
        detail: String,
        identity: impl std::fmt::Display,
    ) -> Self {
        let id = journal::damage_id(&json::word(&code), &location.path, identity);
        Self {
            code,
            location,
            detail,
            id: Some(id),
            remedy: None,
        }
    }

    /// A finding that goes away only when its cause does.
    pub(super) fn lasting(code: FindingCode, location: Location, detail: String) -> Self {
        Self {
            code,
            location,
            detail,
            id: None,
            remedy: None,
        }
    }

    /// A finding that only answering the gate again clears.
    pub(super) fn about_answer(
        code: FindingCode,
        location: Location,
        detail: String,
        remedy: Remedy,
    ) -> Self {
        Self {
            remedy: Some(remedy),
            ..Self::lasting(code, location, detail)
        }
    }

    pub(super) fn unreadable(problem: &Problem) -> Self {
        let location = problem.location.clone().unwrap_or_else(|| Location {
            path: ".rstack".to_owned(),
            line: None,
        });
        Self::lasting(FindingCode::Unreadable, location, problem.message.clone())
    }
}

impl FindingCode {
    /// Whether `audit accept` ends this finding by sealing afresh. Such a finding's id excuses
    /// nothing, or the same damage could be repeated unseen.
    pub(super) fn ends_by_sealing(self) -> bool {
        use FindingCode::{
            OperatorsChanged, SealedDeleted, SealedEdited, SealedInserted, SealedReordered,
            SealedTruncated,
        };
        matches!(
            self,
            SealedEdited
                | SealedDeleted
                | SealedInserted
                | SealedReordered
                | SealedTruncated
                | OperatorsChanged
                | Self::RunDeleted
                | Self::GatesWeakened
        )
    }
}

impl Unproven {
    pub(super) fn new(code: UnprovenCode, detail: impl Into<String>) -> Self {
        Self {
            code,
            detail: detail.into(),
        }
    }
}
