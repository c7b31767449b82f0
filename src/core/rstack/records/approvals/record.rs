//! One stored run record, and RStack's checks on it.

use std::cell::OnceCell;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::core::base::digest::{Digest, Fingerprint, SigningKey};
use crate::core::base::js::{self, Date};
use crate::core::base::store::{ArtifactName, Element, RunId, json};
use crate::core::base::time::Time;
use crate::core::gate::Verdict;
use crate::core::trust::journal::Stamp;

/// One element of the file, valid or not.
#[derive(Debug)]
pub struct Record {
    pub index: usize,
    pub line: usize,
    pub failures: Vec<RecordCheck>,
    pub date: Date,
    value: Value,
    fingerprint: OnceCell<Fingerprint>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum RecordStatus {
    Approved,
    Rejected,
    Pending,
    Consumed,
}

/// RStack's checks on one record, under RStack's names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(rename = "Check")]
pub enum RecordCheck {
    #[serde(rename = "approval_is_object")]
    IsObject,
    #[serde(rename = "approval_artifact_safe")]
    ArtifactSafe,
    #[serde(rename = "approval_status_allowed")]
    StatusAllowed,
    #[serde(rename = "approval_id_present")]
    IdPresent,
    #[serde(rename = "approval_run_binding")]
    RunBinding,
    #[serde(rename = "approval_actor_present")]
    ActorPresent,
    #[serde(rename = "approval_timestamp_valid")]
    TimestampValid,
    #[serde(rename = "approval_token_evidence_present")]
    TokenEvidence,
    #[serde(rename = "approval_signature_valid")]
    Signature,
}

impl Record {
    pub(super) fn audit(
        index: usize,
        Element { line, value }: Element,
        run: &RunId,
        key: Option<&SigningKey>,
    ) -> Self {
        let date = value["timestamp"]
            .as_str()
            .map_or(Date::Invalid, Date::parse);
        let mut record = Self {
            index,
            line,
            failures: Vec::new(),
            date,
            value,
            fingerprint: OnceCell::new(),
        };
        let value = &record.value;
        let from_hub = record.says_from_hub();
        let has_token = js::non_blank(&value["actor"]["name"]).is_some()
            && value["actor"]["tokenVerified"] == true;
        let checks = [
            (
                RecordCheck::ArtifactSafe,
                record.artifact().and_then(ArtifactName::parse).is_some(),
            ),
            (RecordCheck::StatusAllowed, record.status().is_some()),
            (
                RecordCheck::IdPresent,
                js::non_blank(&value["id"]).is_some(),
            ),
            (
                RecordCheck::RunBinding,
                value
                    .get("run_id")
                    .is_none_or(|bound| bound == run.as_str()),
            ),
            (
                RecordCheck::ActorPresent,
                js::non_blank(&value["approver"]).is_some(),
            ),
            (RecordCheck::TimestampValid, record.time().is_some()),
            (RecordCheck::TokenEvidence, !from_hub || has_token),
            (
                RecordCheck::Signature,
                !record.says_approved() || key.is_none_or(|key| record.is_signed_by(key)),
            ),
        ];
        record.failures = if value.is_object() {
            checks
                .into_iter()
                .filter(|(_, passes)| !passes)
                .map(|(check, _)| check)
                .collect()
        } else {
            vec![RecordCheck::IsObject]
        };
        record
    }

    pub fn id(&self) -> Option<&str> {
        self.text("id")
    }

    pub fn artifact(&self) -> Option<&str> {
        self.text("artifact")
    }

    /// The record's id, artifact and status, cut as RStack cuts them for an event.
    pub fn name_in_events(&self) -> [Option<String>; 3] {
        [self.id(), self.artifact(), self.claimed_status().as_deref()]
            .map(|part| part.map(|text| js::cut(text, 200).to_owned()))
    }

    pub fn approver(&self) -> Option<&str> {
        self.text("approver")
    }

    pub fn comments(&self) -> Option<&str> {
        self.text("comments")
    }

    pub fn time(&self) -> Option<Time> {
        self.date.time()
    }

    pub fn status(&self) -> Option<RecordStatus> {
        match self.text("status")? {
            "APPROVED" => Some(RecordStatus::Approved),
            "REJECTED" => Some(RecordStatus::Rejected),
            "PENDING" => Some(RecordStatus::Pending),
            "CONSUMED" => Some(RecordStatus::Consumed),
            _ => None,
        }
    }

    /// The status as written, whatever that is.
    pub fn claimed_status(&self) -> Option<String> {
        self.value
            .get("status")
            .filter(|status| !status.is_null())
            .map(js::string)
    }

    pub fn verdict(&self) -> Option<Verdict> {
        match self.status()? {
            RecordStatus::Approved => Some(Verdict::Approve),
            RecordStatus::Rejected => Some(Verdict::Reject),
            RecordStatus::Pending | RecordStatus::Consumed => None,
        }
    }

    /// The digest of the file or the checkpoint that its writer saw.
    pub fn seen_sha256(&self) -> Option<&str> {
        self.artifact_sha256()
            .or(self.rejected_sha256())
            .or(self.checkpoint_sha256())
    }

    pub fn says_approved(&self) -> bool {
        self.status() == Some(RecordStatus::Approved)
    }

    /// Whether RStack's planner stops for this record.
    pub fn awaits_answer(&self) -> bool {
        let waiting = [
            "PENDING",
            "REQUIRED",
            "REQUESTED",
            "BLOCKED",
            "NEEDS_APPROVAL",
        ];
        self.claimed_status()
            .is_some_and(|status| waiting.contains(&status.to_uppercase().as_str()))
    }

    pub fn artifact_sha256(&self) -> Option<&str> {
        self.text("artifact_sha256")
            .filter(|digest| !digest.is_empty())
    }

    pub fn rejected_sha256(&self) -> Option<&str> {
        self.text("rejected_sha256")
    }

    pub fn checkpoint_sha256(&self) -> Option<&str> {
        self.text("checkpoint_sha256")
    }

    pub fn stamp(&self) -> Option<Stamp> {
        Some(Stamp {
            act_id: self.text("act_id")?.to_owned(),
            journal_head: self.text("journal_head")?.to_owned(),
        })
    }

    /// Whether the record has a `sig` in the form of a signature.
    pub fn is_signed(&self) -> bool {
        self.text("sig")
            .is_some_and(|sig| sig.parse::<Digest>().is_ok_and(|digest| digest.is(sig)))
    }

    pub fn is_signed_by(&self, key: &SigningKey) -> bool {
        self.text("sig")
            .is_some_and(|signature| key.verifies(&signed_payload(&self.value), signature))
    }

    pub fn value(&self) -> &Value {
        &self.value
    }

    /// The same for every spelling of the same record.
    pub fn fingerprint(&self) -> Fingerprint {
        *self
            .fingerprint
            .get_or_init(|| Fingerprint::of_value(&self.value))
    }

    pub fn says_hub_checked_token(&self) -> bool {
        self.says_from_hub() && self.value["actor"]["tokenVerified"] == true
    }

    fn says_from_hub(&self) -> bool {
        matches!(self.text("source"), Some("dashboard" | "business-hub"))
    }

    /// Each failed check as `<name>: <explanation>`.
    pub fn issues(&self) -> Vec<String> {
        self.failures
            .iter()
            .map(|check| format!("{}: {}", json::word(check), check.explain()))
            .collect()
    }

    pub fn why_invalid(&self) -> String {
        self.failures
            .iter()
            .map(|check| check.explain())
            .collect::<Vec<_>>()
            .join("; ")
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.value[key].as_str()
    }
}

impl From<Verdict> for RecordStatus {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Approve => Self::Approved,
            Verdict::Reject => Self::Rejected,
        }
    }
}

impl RecordCheck {
    fn explain(self) -> &'static str {
        match self {
            Self::IsObject => "it is not a JSON object",
            Self::ArtifactSafe => "its artifact name is missing or unsafe",
            Self::StatusAllowed => "its status is not APPROVED, REJECTED, PENDING or CONSUMED",
            Self::IdPresent => "it has no id",
            Self::RunBinding => "it was made for another run",
            Self::ActorPresent => "it names no approver",
            Self::TimestampValid => "its timestamp is not a date",
            Self::TokenEvidence => "it claims to come from the Hub, but shows no verified token",
            Self::Signature => "it is not signed with the signing key",
        }
    }
}

pub(super) fn signed_payload(record: &Value) -> String {
    let fields = [
        "artifact",
        "status",
        "run_id",
        "id",
        "timestamp",
        "approver",
        "artifact_sha256",
    ];
    let parts = ["rstack-approval-v1".to_owned()]
        .into_iter()
        .chain(fields.map(|field| js::string(&record[field])));
    json::compact(&parts.collect::<Vec<_>>())
}
