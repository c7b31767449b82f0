//! The format of a journal line.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::seal::{CallSeal, Seal};
use crate::core::base::digest::{Digest, Fingerprint, SigningKey};
use crate::core::base::js;
use crate::core::base::store::{FormatVersion, Line, Stage, TaskId, json};
use crate::core::base::time::Time;
use crate::core::gate::{QuorumRule, Verdict};
use crate::core::trust::signatures::ClaimedCode;
use crate::core::trust::signatures::{Signed, Statement, Verified};

/// One line of the journal. The hash covers the exact bytes of `entry`, and the MAC covers the
/// hash.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Envelope {
    version: FormatVersion,
    entry: Box<RawValue>,
    pub hash: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mac: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub seq: u64,
    /// The hash of the entry before; empty in the first.
    pub prev: String,
    pub ts: Time,
    /// The signing key, named inside the hash so that a stripped MAC shows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key_id: Option<String>,
    /// The fingerprint of an unfinished line just before this entry.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub torn: Option<Fingerprint>,
    /// The digest of the `policy.json` that it ran under, or `absent`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub policy: Option<String>,
    #[serde(flatten)]
    pub act: Act,
}

/// What happened.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Act {
    pub action: Action,
    pub outcome: Outcome,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub act_id: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub actor: Option<String>,
    #[serde(default)]
    pub token_verified: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run_id: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seal: Option<Seal>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub amends: Option<Amendment>,
    /// The ids of the findings that a manager accepted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub accepts: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<JournalledAnswer>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub told: Option<Told>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<CallSeal>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gates: Option<GatesSeal>,
    /// The statement of an operator who has a key.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signed: Option<Signed>,
    /// The act enrols the first operator, and every run was sealed just before it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub baseline: bool,
    /// The act's process died, and a later process wrote this entry.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub recovered: bool,
}

/// The answer that an act stands behind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JournalledAnswer {
    /// The fingerprint of the run record, the queue entry or the closed decision.
    pub record: Fingerprint,
    /// The digest of the file or the checkpoint that was shown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sha256: Option<Digest>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Pins>,
    /// The name on the unproven answer that it repeats.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub countersigns: Option<String>,
    /// The act did not write the record. It confirms an answer that was already there without proof.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[serde(rename = "is_anothers")]
    pub is_countersignature: bool,
    /// Which asking of the gate an approval answers. Approvals count together only within one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub round: Option<Fingerprint>,
    /// Only the journal holds this answer: its quorum is not yet met, or another person's answer has the record.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unrecorded: bool,
    /// The tasks that must pass again before a rejected gate comes back.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reworks: Vec<TaskId>,
    /// What was said for the agent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub words: Option<String>,
    /// The end of a standing approval, until which similar calls run unasked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub standing_until: Option<Time>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub release: Option<ApprovedRelease>,
    /// The deploy with no end on record that the approver of a call was shown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub follows: Option<String>,
}

/// What an export needs of a release's approval, beyond its evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ApprovedRelease {
    /// Absent outside a checkout.
    pub code: Option<ClaimedCode>,
    pub concerns: Vec<String>,
}

impl JournalledAnswer {
    pub fn new(record: Fingerprint) -> Self {
        Self {
            record,
            sha256: None,
            evidence: None,
            countersigns: None,
            is_countersignature: false,
            round: None,
            is_unrecorded: false,
            reworks: Vec::new(),
            words: None,
            standing_until: None,
            release: None,
            follows: None,
        }
    }
}

/// `gates.toml`, as an entry found it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GatesSeal {
    /// Absent, with the time, when there is no file.
    pub sha256: Option<Digest>,
    pub written_at: Option<Time>,
    pub rules: Vec<QuorumRule>,
}

/// The stages whose outputs were shown with an answer, and the digest of the list of those files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pins {
    pub stages: Vec<Stage>,
    pub sha256: Digest,
    /// The digest of the list of the work tree's files. That list is the last item of the evidence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<Digest>,
}

/// Words that an operator left for a task's agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Told {
    pub task_id: TaskId,
    pub text: String,
}

/// A line that is an entry, and what there is to say against it.
pub struct Checked {
    pub entry: Entry,
    pub hash: String,
    pub offset: u64,
    pub is_intact: bool,
    /// What is wrong with the entry's MAC, and the id of the finding that reports it.
    pub unsigned: Option<(&'static str, String)>,
    /// There is a signing key, and the entry names another or none. That is no fault in a request or a refusal.
    pub is_of_other_key: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Start,
    Request,
    Approve,
    Reject,
    AddDecision,
    Resolve,
    Waive,
    Resume,
    Restore,
    Undo,
    Reopen,
    Archive,
    Unarchive,
    Init,
    AddOperator,
    RotateOperator,
    RemoveOperator,
    Seal,
    Accept,
    Rekey,
    InstallHook,
    UninstallHook,
    /// Only in the timeline: a caller spent an approval.
    Run,
    /// Only in the timeline: a caller gave up its request.
    Withdraw,
    /// A call expired. This appears only in the timeline, and never in the journal.
    Expire,
    /// Only in the timeline: a rule refused an agent's call.
    Deny,
    /// Only in the timeline, for a line of the Hub's that does not say.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// An authorised change was made.
    Done,
    Requested,
    Refused,
    /// The process died part of the way.
    Interrupted,
    /// Bookkeeping for another entry.
    Noted,
}

/// Written before something sealed is changed on purpose, so that either state verifies meanwhile.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Amendment {
    /// Names what was sealed. `from` and `to` are its values before and after.
    pub fact: String,
    pub from: String,
    pub to: String,
}

impl Envelope {
    pub(super) fn new(entry: &Entry, key: Option<&SigningKey>) -> Self {
        let entry = serde_json::value::to_raw_value(entry).expect("our types serialise");
        let hash = Digest::of(entry.get()).to_string();
        Self {
            version: FormatVersion,
            mac: key.map(|key| key.sign(&mac_payload(&hash))),
            entry,
            hash,
        }
    }

    pub fn read(line: Line) -> Option<(Self, Entry)> {
        let envelope: Self = serde_json::from_slice(line.bytes()).ok()?;
        let entry = serde_json::from_str(envelope.entry.get()).ok()?;
        Some((envelope, entry))
    }

    pub fn is_intact(&self) -> bool {
        Digest::of(self.entry.get()).is(&self.hash)
    }

    pub fn is_signed_by(&self, key: &SigningKey) -> bool {
        self.mac
            .as_ref()
            .is_some_and(|mac| key.verifies(&mac_payload(&self.hash), mac))
    }
}

impl Checked {
    pub fn read(line: Line, key: Option<&SigningKey>) -> Option<Self> {
        let (envelope, entry) = Envelope::read(line)?;
        let is_signed = key.is_some_and(|key| envelope.is_signed_by(key));
        let is_of_other_key = !is_signed && key.is_some_and(|key| entry.key_id != Some(key.id()));
        let fault = match key {
            None => (entry.key_id.is_some() != envelope.mac.is_some())
                .then_some("has had a signature removed or added"),
            Some(_) if is_signed => None,
            Some(_) if !is_of_other_key => Some("has a signature that is missing or wrong"),
            // Anyone can cause a request or a refusal, with no key or with any.
            Some(_) if !entry.act.carries_authority() => None,
            Some(_) if entry.key_id.is_some() => Some("is signed with another key"),
            Some(_) => Some("grants or seals something, but is not signed"),
        };
        let unsigned = fault.map(|fault| {
            (
                fault,
                damage_id(
                    "journal_unsigned",
                    super::PATH,
                    Fingerprint::of(line.bytes()),
                ),
            )
        });
        Some(Self {
            is_intact: envelope.is_intact(),
            hash: envelope.hash,
            offset: line.offset,
            entry,
            unsigned,
            is_of_other_key,
        })
    }
}

/// The name under which an entry accepts one piece of damage.
pub fn damage_id(code: &str, path: &str, identity: impl fmt::Display) -> String {
    Fingerprint::of(format!("{code} {path} {identity}")).to_string()[..16].to_owned()
}

fn mac_payload(hash: &str) -> String {
    format!("rstackctl-journal-v1:{hash}")
}

impl Act {
    pub fn new(action: Action, outcome: Outcome) -> Self {
        Self {
            action,
            outcome,
            act_id: None,
            actor: None,
            token_verified: false,
            run_id: None,
            target: None,
            detail: None,
            seal: None,
            amends: None,
            accepts: Vec::new(),
            recovered: false,
            answer: None,
            told: None,
            call: None,
            gates: None,
            signed: None,
            baseline: false,
        }
    }

    /// The act's verified statement, or why the statement does not match the act. An unsigned act
    /// has none.
    pub fn signature(&self) -> Option<Result<Verified, &'static str>> {
        let fits = |Statement { claim, name, .. }: &Statement| {
            let is_same_answer = self.answer.as_ref().is_none_or(|answer| {
                claim.sha256 == answer.sha256
                    && (answer.is_countersignature
                        || claim.evidence_sha256
                            == answer.evidence.as_ref().map(|pins| pins.sha256))
                    && claim
                        .comment
                        .as_deref()
                        .map(|comment| js::cut(comment, super::DETAIL_CHARS))
                        == self.detail.as_deref()
            });
            is_same_answer
                && claim.action == json::word(&self.action)
                && claim.run == self.run_id
                && claim.target == self.target
                && Some(name) == self.actor.as_ref()
        };
        Some(self.signed.as_ref()?.verify().and_then(|verified| {
            if fits(verified.statement()) {
                Ok(verified)
            } else {
                Err("its statement is about something else")
            }
        }))
    }

    /// Whether the act grants or seals anything. Anyone can cause an act that does neither.
    pub fn carries_authority(&self) -> bool {
        self.outcome == Outcome::Done
            || self.seal.is_some()
            || self.amends.is_some()
            || self.call.is_some()
            || self.gates.is_some()
            || !self.accepts.is_empty()
    }
}

/// Ties a line that we write in one of RStack's files to our journal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    /// Shared by everything that one act writes, its journal entry included.
    pub act_id: String,
    /// The journal's head when the act began: evidence that there was a journal.
    pub journal_head: String,
}

impl From<Verdict> for Action {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Approve => Self::Approve,
            Verdict::Reject => Self::Reject,
        }
    }
}
