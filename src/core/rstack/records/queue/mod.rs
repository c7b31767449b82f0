//! `.rstack/approvals.jsonl`: the list of requests. An entry opens no gate of the harness by
//! itself.

mod write;

use std::borrow::Cow;
use std::collections::HashSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::SOURCE;
use super::approvals::Record;
use crate::core::base::digest::Fingerprint;
use crate::core::base::error::Result;
use crate::core::base::js;
use crate::core::base::store::json::{self, Lenient};
use crate::core::base::store::{
    ArtifactName, ProblemKind, Problems, Project, ProjectPath, RunId, TaskId, WithProblems,
};
use crate::core::base::time::Time;
use crate::core::gate::{Answer, Fact, Verdict};
use crate::core::rstack::kind::Kind;
use crate::core::trust::journal::Stamp;

pub use write::{NewEntry, Queued, Resolution, open};

/// What `encodeURIComponent` escapes.
const COMPONENT: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'!')
    .remove(b'~')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct QueueEntry {
    pub id: Lenient<String>,
    pub artifact: Lenient<String>,
    pub task_id: Lenient<TaskId>,
    pub title: Lenient<String>,
    pub detail: Lenient<String>,
    pub requested_by: Lenient<String>,
    pub resolved_by: Lenient<String>,
    comment: Lenient<String>,
    actor: Lenient<Via>,
    /// Later requests for the same thing, each with a reason of its own.
    pub further_requests: Lenient<Vec<FurtherRequest>>,

    #[serde(rename = "act_id")]
    act_id: Lenient<String>,
    #[serde(rename = "journal_head")]
    journal_head: Lenient<String>,
    #[serde(deserialize_with = "present")]
    run_id: Option<Value>,
    status: Value,
    ts: Lenient<String>,
    resolved_at: Lenient<String>,
    consumed_at: Lenient<String>,
    #[serde(skip)]
    pub line: usize,
}

/// How an entry was answered, by its own account.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Via {
    via: String,
    token_verified: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FurtherRequest {
    pub by: String,
    pub at: Time,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum EntryStatus {
    Pending,
    Approved,
    Rejected,
    Consumed,
    Expired,
    Unknown,
}

pub fn path(project: &Project) -> ProjectPath {
    project.state("approvals.jsonl")
}

pub fn gate_id(run: &RunId, task: &str, artifact: &str) -> String {
    format!(
        "gate:{run}:{}:{}",
        utf8_percent_encode(task, COMPONENT),
        utf8_percent_encode(artifact, COMPONENT)
    )
}

/// The run and artifact that a gate id names.
pub fn parse_gate_id(id: &str) -> Option<(RunId, Cow<'_, str>)> {
    let ["gate", run, _, artifact] = id.splitn(4, ':').collect::<Vec<_>>()[..] else {
        return None;
    };
    Some((
        RunId::parse(run)?,
        percent_decode_str(artifact)
            .decode_utf8()
            .unwrap_or(artifact.into()),
    ))
}

/// The entries whose lines contain one of `needles`; all of them if there are none.
pub fn read(project: &Project, needles: &[&str]) -> Result<WithProblems<Vec<QueueEntry>>> {
    let mut value = Vec::new();
    let problems = each(project, needles, |entry| value.push(entry))?;
    Ok(WithProblems { value, problems })
}

/// As [`read`], one entry at a time.
pub fn each(
    project: &Project,
    needles: &[&str],
    mut visit: impl FnMut(QueueEntry),
) -> Result<Problems> {
    let path = path(project);
    let mut problems = Problems::default();

    let scan = path.scan_to_hold(needles, |entry: QueueEntry, line| {
        if entry.artifact.is_some() {
            visit(QueueEntry {
                line: line.number,

                ..entry
            });
        } else {
            problems.add(path.problem(
                ProblemKind::BadLines,
                Some(line.number),
                "skipped a request that names no artifact",
            ));
        }
    })?;
    problems.absorb(scan);
    Ok(problems)
}

/// The entries of one request.
pub fn entries_of(
    project: &Project,
    run: Option<&RunId>,
    artifact: &str,
) -> Result<Vec<QueueEntry>> {
    let mut entries = Vec::new();
    each(project, run.map(RunId::as_str).as_slice(), |entry| {
        if entry.artifact() == artifact && entry.run().as_ref() == run {
            entries.push(entry);
        }
    })?;
    Ok(entries)
}

/// Why the Hub would not honour the last of one artifact's entries, were it approved.
pub fn distrust(entries: &[QueueEntry]) -> Option<&'static str> {
    let last = entries.last()?;
    let mut ids = HashSet::new();
    let repeats_id = |entry: &QueueEntry| {
        entry
            .id
            .as_ref()
            .is_some_and(|id| !id.is_empty() && !ids.insert(id.clone()))
    };
    let has_bad_run = last
        .run_id
        .as_ref()
        .is_some_and(|run| run.as_str().and_then(RunId::parse).is_none());
    [
        (
            entries.iter().any(repeats_id),
            "two of its queue entries have the same id",
        ),
        (
            ArtifactName::parse(last.artifact()).is_none(),
            "its artifact name is unsafe",
        ),
        (has_bad_run, "its queue entry has an unsafe run id"),
        (
            last.requested_at().is_none(),
            "its queue entry has no valid time",
        ),
    ]
    .into_iter()
    .find_map(|(fails, reason)| fails.then_some(reason))
}

impl QueueEntry {
    pub fn artifact(&self) -> &str {
        self.artifact.as_deref().unwrap_or_default()
    }

    /// The Hub's own writes belong to no run, whatever the entry says.
    pub fn run(&self) -> Option<RunId> {
        if Kind::parse(self.artifact()).is_queue_only() {
            return None;
        }
        RunId::parse(self.run_id.as_ref()?.as_str()?)
    }

    pub fn status(&self) -> EntryStatus {
        match self.status.as_str() {
            _ if !js::truthy(&self.status) => EntryStatus::Pending,
            Some("pending") => EntryStatus::Pending,
            Some("approved") => EntryStatus::Approved,
            Some("rejected") => EntryStatus::Rejected,
            Some("consumed") => EntryStatus::Consumed,
            Some("expired") => EntryStatus::Expired,
            _ => EntryStatus::Unknown,
        }
    }

    /// The entry as a fact for the gate model. An approval in it does not count, and `distrust`
    /// gives the reason.
    pub fn fact(&self, distrust: &str) -> Fact {
        match self.status() {
            EntryStatus::Pending => Fact::Asked,
            EntryStatus::Rejected => Fact::Answered(self.answer(Verdict::Reject)),
            EntryStatus::Expired => Fact::Lapsed,
            EntryStatus::Consumed => Fact::Used,
            EntryStatus::Approved | EntryStatus::Unknown => Fact::faulty(distrust),
        }
    }

    pub fn answer(&self, verdict: Verdict) -> Answer {
        Answer::new(
            verdict,
            self.resolved_by.as_deref().unwrap_or_default(),
            self.comment(),
        )
    }

    pub fn is_pending(&self) -> bool {
        self.status() == EntryStatus::Pending
    }

    /// Whether the entry is approved in a form that the Hub accepts.
    pub fn is_validly_approved(&self) -> bool {
        let has_approver = self
            .resolved_by
            .as_deref()
            .is_some_and(|name| !js::trim(name).is_empty());
        self.status() == EntryStatus::Approved && has_approver && self.resolved_at().is_some()
    }

    pub fn requested_at(&self) -> Option<Time> {
        self.ts.time()
    }

    /// Whether the entry was asked for after this answer. An entry that still has the answer's
    /// stamp was reopened, whatever the clocks say.
    pub fn is_asked_after(&self, answer: &Record) -> bool {
        let bears_it = (answer.stamp().is_some() && self.stamp() == answer.stamp())
            || (self.resolved_at().is_some() && self.resolved_at() == answer.time());
        bears_it
            || self
                .requested_at()
                .is_none_or(|asked| Some(asked) > answer.time())
    }

    /// The fingerprint of the entry's answer, together with the request that was answered.
    pub fn fingerprint(&self) -> Fingerprint {
        let is_approval = matches!(self.status(), EntryStatus::Approved | EntryStatus::Consumed);
        Fingerprint::of(json::compact(&(
            &self.id,
            &self.artifact,
            &self.ts,
            is_approval,
            &self.resolved_by,
            self.resolved_at(),
        )))
    }

    /// The entry as it will be once it is answered.
    pub fn resolved(&self, resolution: &Resolution) -> Self {
        Self {
            status: json::word(&resolution.status).into(),
            resolved_by: Lenient::new(&resolution.resolved_by),
            resolved_at: Lenient::new(resolution.resolved_at.to_string()),
            ..self.clone()
        }
    }

    /// Whether the entry says that rstackctl gave its latest answer.
    pub fn is_ours(&self) -> bool {
        self.actor.as_ref().is_some_and(|actor| actor.via == SOURCE)
    }

    pub fn says_hub_checked_token(&self) -> bool {
        self.actor
            .as_ref()
            .is_some_and(|actor| actor.via == "dashboard" && actor.token_verified)
    }

    /// RStack's writers leave our comment in place, where it would pass for the next person's.
    pub fn comment(&self) -> Option<&str> {
        if self.is_ours() || self.is_pending() {
            self.comment.as_deref()
        } else {
            None
        }
    }

    pub fn resolved_at(&self) -> Option<Time> {
        self.resolved_at.time()
    }

    pub fn consumed_at(&self) -> Option<Time> {
        self.consumed_at.time()
    }

    pub fn stamp(&self) -> Option<Stamp> {
        Some(Stamp {
            act_id: self.act_id.0.clone()?,
            journal_head: self.journal_head.0.clone()?,
        })
    }
}

impl From<Verdict> for EntryStatus {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Approve => Self::Approved,
            Verdict::Reject => Self::Rejected,
        }
    }
}

/// Tells a `null` from an absent field.
fn present<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> std::result::Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}
