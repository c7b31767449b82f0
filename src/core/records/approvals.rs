//! A run's `approvals.json`: the records that open its gates, and RStack's checks on them.

use std::collections::HashSet;

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::{ActorEvidence, Stamp};
use crate::core::digest::{self, SigningKey};
use crate::core::error::{Error, Result};
use crate::core::js::{self, Date};
use crate::core::store::{ArtifactName, Element, ProblemKind, ProjectPath, RunId, json};
use crate::core::time::{MINUTE, Time};

/// How far a record's time may lie before an earlier record's.
pub const ORDERING_SLACK: i64 = MINUTE;
/// Our record ids begin with this.
pub const ID_PREFIX: &str = "cli-";

#[derive(Debug)]
pub struct Records {
    pub path: ProjectPath,
    pub all: Vec<Record>,
    /// RStack reads a file with a byte-order mark, or one that is not an array, as empty.
    pub bom: bool,
    pub misshapen: bool,
}

/// One element of the file, valid or not.
#[derive(Debug)]
pub struct Record {
    pub index: usize,
    pub line: usize,
    pub failures: Vec<Check>,
    pub date: Date,
    value: Value,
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
pub enum Check {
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

/// A fault in an artifact's history. Histories only grow, so it shuts that gate for good.
#[derive(Clone, Copy, Debug)]
pub enum Poison<'a> {
    Replay(&'a Record),
    Ordering(&'a Record),
    /// RStack may read this record's time, and find it out of order, where we cannot.
    UnreadableTime(&'a Record),
}

/// A record to append.
#[derive(Clone, Debug, Serialize)]
pub struct NewRecord {
    pub id: String,
    pub artifact: String,
    pub status: RecordStatus,
    pub approver: String,
    pub timestamp: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comments: Option<String>,
    pub run_id: RunId,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub artifact_sha256: Option<String>,
    /// The file that a rejection was about, so that a new draft reopens the request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rejected_sha256: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checkpoint_sha256: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub self_approved: bool,
    pub source: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actor: Option<ActorEvidence>,
    #[serde(flatten)]
    pub stamp: Option<Stamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sig: Option<String>,
}

impl Records {
    pub fn read(run_dir: &ProjectPath, run: &RunId, key: Option<&SigningKey>) -> Result<Self> {
        let path = run_dir.join("approvals.json");
        let list = path.read_list(None)?;
        if list.misshapen {
            path.note(
                ProblemKind::Misshapen,
                Some(1),
                "the top level is not an array",
            );
        }
        let audit = |(index, element)| Record::audit(index, element, run, key);
        let all = list.elements.into_iter().enumerate().map(audit).collect();
        Ok(Self {
            path,
            all,
            bom: list.bom,
            misshapen: list.misshapen,
        })
    }

    /// Each artifact that has a record, in the order of its first.
    pub fn artifacts(&self) -> IndexSet<&str> {
        self.all.iter().filter_map(Record::artifact).collect()
    }

    pub fn history<'a>(&'a self, artifact: &str) -> impl DoubleEndedIterator<Item = &'a Record> {
        self.all
            .iter()
            .filter(move |record| record.artifact() == Some(artifact))
    }

    pub fn latest(&self, artifact: &str) -> Option<&Record> {
        self.history(artifact).next_back()
    }

    pub fn latest_time(&self, artifact: &str) -> Option<Time> {
        self.history(artifact).filter_map(Record::time).max()
    }

    pub fn poison(&self, artifact: &str) -> Option<Poison<'_>> {
        let (mut ids, mut greatest) = (HashSet::new(), None::<Time>);
        for record in self.history(artifact) {
            if record
                .id()
                .is_some_and(|id| !id.is_empty() && !ids.insert(id))
            {
                return Some(Poison::Replay(record));
            }
            match record.date {
                Date::Valid(time)
                    if greatest.is_some_and(|greatest| greatest.since(time) > ORDERING_SLACK) =>
                {
                    return Some(Poison::Ordering(record));
                }
                Date::Valid(time) => greatest = greatest.max(Some(time)),
                Date::Unsure => return Some(Poison::UnreadableTime(record)),
                Date::Invalid => {}
            }
        }
        None
    }

    /// Fail unless appending keeps the file whole and changes nothing for other artifacts.
    pub fn check_appendable(&self, artifact: &str) -> Result<()> {
        if self.misshapen {
            return Err(self.path.damaged(Some(1), "the top level is not an array"));
        }
        let approves_another = |other: &&str| {
            *other != artifact && self.latest(other).is_some_and(Record::says_approved)
        };
        match self
            .artifacts()
            .into_iter()
            .find(approves_another)
            .filter(|_| self.bom)
        {
            Some(other) => Err(self.path.would_reveal(other)),
            None => Ok(()),
        }
    }

    /// Append under the file's lock, unless someone added to this artifact's history since it was read.
    pub fn append(&self, record: &NewRecord) -> Result<()> {
        let seen = self.history(&record.artifact).count();
        self.path.edit("[]", |document| {
            let now: Value = document.value()?;
            if js::items(&now)
                .iter()
                .filter(|other| other["artifact"] == record.artifact)
                .count()
                != seen
            {
                return Err(Error::changed(format_args!(
                    "the history of {}",
                    record.artifact
                )));
            }
            document.push(&[], record)
        })
    }

    /// Append the marker that uses up a one-shot approval.
    pub fn consume(&self, run: &RunId, artifact: &str, comments: String, now: Time) -> Result<()> {
        // A marker dated before the approval it spends could poison the history.
        let time = self
            .latest_time(artifact)
            .map_or(now, |latest| now.max(latest.plus(1)));
        let marker = NewRecord::new(run, artifact, RecordStatus::Consumed, "rstackctl", time);
        self.append(&NewRecord {
            comments: Some(comments),
            ..marker
        })
    }
}

impl Record {
    fn audit(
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
        };
        let value = &record.value;
        let from_hub = value["source"] == "dashboard" || value["source"] == "business-hub";
        let has_token = js::non_blank(&value["actor"]["name"]).is_some()
            && value["actor"]["tokenVerified"] == true;
        let checks = [
            (
                Check::ArtifactSafe,
                record.artifact().and_then(ArtifactName::parse).is_some(),
            ),
            (Check::StatusAllowed, record.status().is_some()),
            (Check::IdPresent, js::non_blank(&value["id"]).is_some()),
            (
                Check::RunBinding,
                value
                    .get("run_id")
                    .is_none_or(|bound| bound == run.as_str()),
            ),
            (
                Check::ActorPresent,
                js::non_blank(&value["approver"]).is_some(),
            ),
            (Check::TimestampValid, record.time().is_some()),
            (Check::TokenEvidence, !from_hub || has_token),
            (
                Check::Signature,
                !record.says_approved() || key.is_none_or(|key| record.is_signed_by(key)),
            ),
        ];
        record.failures = match value.is_object() {
            true => checks
                .into_iter()
                .filter(|(_, passes)| !passes)
                .map(|(check, _)| check)
                .collect(),
            false => vec![Check::IsObject],
        };
        record
    }

    pub fn id(&self) -> Option<&str> {
        self.text("id")
    }

    pub fn artifact(&self) -> Option<&str> {
        self.text("artifact")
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

    pub fn is_signed(&self) -> bool {
        self.text("sig").is_some()
    }

    pub fn is_signed_by(&self, key: &SigningKey) -> bool {
        self.text("sig")
            .is_some_and(|signature| key.verifies(&signed_payload(&self.value), signature))
    }

    pub fn value(&self) -> &Value {
        &self.value
    }

    /// The same for every spelling of the same record.
    pub fn fingerprint(&self) -> String {
        digest::fingerprint(js::canonical(&self.value))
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

impl NewRecord {
    pub fn new(
        run: &RunId,
        artifact: &str,
        status: RecordStatus,
        approver: &str,
        timestamp: Time,
    ) -> Self {
        Self {
            // RStack's ids repeat within a millisecond, and a repeated id poisons a history.
            id: format!("{ID_PREFIX}{}-{}", timestamp.stamp(), digest::random::<4>()),
            artifact: artifact.to_owned(),
            status,
            approver: approver.to_owned(),
            timestamp,
            comments: None,
            run_id: run.clone(),
            artifact_sha256: None,
            rejected_sha256: None,
            checkpoint_sha256: None,
            self_approved: false,
            source: super::SOURCE,
            actor: None,
            stamp: None,
            sig: None,
        }
    }

    pub fn signed(self, key: Option<&SigningKey>) -> Self {
        let sig = key.map(|key| key.sign(&signed_payload(&self.to_value())));
        Self { sig, ..self }
    }

    pub fn to_value(&self) -> Value {
        serde_json::to_value(self).expect("our types serialise")
    }
}

fn signed_payload(record: &Value) -> String {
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

impl Check {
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

impl<'a> Poison<'a> {
    pub fn record(self) -> &'a Record {
        let (Self::Replay(record) | Self::Ordering(record) | Self::UnreadableTime(record)) = self;
        record
    }

    pub fn explain(self) -> String {
        let fault = match self {
            Self::Replay(_) => "repeats the id of an earlier one",
            Self::Ordering(_) => "is dated more than 60 s before an earlier one",
            Self::UnreadableTime(_) => "has a timestamp in a form that cannot be put in order",
        };
        format!(
            "the record at line {} of approvals.json {fault}, so no later approval counts",
            self.record().line
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signatures_match_rstacks_test_vector() {
        let run = RunId::parse("2026-03-01T09-00-00-000Z-demo").unwrap();
        let time = Date::parse("2026-03-01T09:30:00.000Z").time().unwrap();
        let sign = |artifact, artifact_sha256| {
            let record = NewRecord::new(
                &run,
                artifact,
                RecordStatus::Approved,
                "Zo\u{eb} \u{674e}",
                time,
            );
            let record = NewRecord {
                id: "app-2026-03-01T09-30-00-000Z".into(),
                artifact_sha256,
                ..record
            };
            record
                .signed(SigningKey::new(" k3y-demo ").as_ref())
                .sig
                .unwrap()
        };
        assert_eq!(
            sign("plan.md", Some(digest::sha256("# Plan\n"))),
            "cfeaeb093066c7885bf24127634116e8ddb644ffb99773f65018d6ca5f703aeb"
        );
        assert_eq!(
            sign("guardrail-override:07-code", None),
            "c5935841be75e8b5e09e1fb5561c5d8e7ff19c69a56af79a4193b81423be1702"
        );
    }
}
