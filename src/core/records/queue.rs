//! `.rstack/approvals.jsonl`: the list of requests. An entry opens no gate of the harness by
//! itself.

use std::borrow::Cow;
use std::collections::HashSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::approvals::Record;
use super::{ActorEvidence, SOURCE, Stamp};
use crate::core::digest::{Digest, Fingerprint};
use crate::core::error::Result;
use crate::core::gate::{Answer, Fact, Kind, Verdict};
use crate::core::js;
use crate::core::store::json::{self, Loose};
use crate::core::store::{
    ArtifactName, Document, Hidden, Line, Lock, ProblemKind, Problems, Project, ProjectPath,
    Reading, RunId, TaskId,
};
use crate::core::time::Time;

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
pub struct Entry {
    pub id: Loose<String>,
    pub artifact: Loose<String>,
    pub task_id: Loose<TaskId>,
    pub title: Loose<String>,
    pub detail: Loose<String>,
    pub requested_by: Loose<String>,
    pub resolved_by: Loose<String>,
    comment: Loose<String>,
    actor: Loose<Via>,
    /// Later requests for the same thing, each with a reason of its own.
    pub further_requests: Loose<Vec<FurtherRequest>>,

    #[serde(rename = "act_id")]
    act_id: Loose<String>,
    #[serde(rename = "journal_head")]
    journal_head: Loose<String>,
    #[serde(deserialize_with = "present")]
    run_id: Option<Value>,
    status: Value,
    ts: Loose<String>,
    resolved_at: Loose<String>,
    consumed_at: Loose<String>,
    #[serde(skip)]
    pub line: usize,
    /// RStack cannot read this line.
    #[serde(skip)]
    hidden: bool,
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

/// A request to add or reopen.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NewEntry {
    pub id: String,
    pub title: String,
    pub detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task_id: Option<TaskId>,
    pub artifact: String,
    pub requested_by: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project_root: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub category: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checkpoint_sha256: Option<Digest>,
}

/// The fields that an answer sets on an entry.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Resolution {
    pub status: EntryStatus,
    pub resolved_by: String,
    pub actor: ActorEvidence,
    pub resolved_at: Time,
    pub updated_at: Time,
    pub comment: Option<String>,
    #[serde(flatten)]
    pub stamp: Option<Stamp>,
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
pub fn read(project: &Project, needles: &[&str]) -> Result<Reading<Vec<Entry>>> {
    let mut value = Vec::new();
    let problems = each(project, needles, |entry, _| value.push(entry))?;
    Ok(Reading { value, problems })
}

/// As [`read`], one entry at a time, with the offset of its line.
pub fn each(
    project: &Project,
    needles: &[&str],
    mut visit: impl FnMut(Entry, u64),
) -> Result<Problems> {
    let (path, mut problems) = (path(project), Problems::default());
    let hidden = path.hidden_lines()?;
    let scan = path.scan_to_hold(needles, |entry: Entry, line| {
        if entry.artifact.is_some() {
            visit(
                Entry {
                    line: line.number,
                    hidden: hidden.covers(line.number),
                    ..entry
                },
                line.offset,
            );
        } else {
            problems.add(path.problem(
                ProblemKind::BadLines,
                Some(line.number),
                "skipped a request that names no artifact",
            ));
        }
    })?;
    problems.absorb(scan.problems);
    Ok(problems)
}

/// The entries of one request.
pub fn entries_of(project: &Project, run: Option<&RunId>, artifact: &str) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    each(project, run.map(RunId::as_str).as_slice(), |entry, _| {
        if entry.artifact() == artifact && entry.run().as_ref() == run {
            entries.push(entry);
        }
    })?;
    Ok(entries)
}

/// Writing the queue lets RStack read all of it. Fail if that would put another approval in force at
/// the Hub.
pub fn check_rewritable(project: &Project, artifact: &str) -> Result<()> {
    let is_at_stake = |entry: &Entry| {
        entry.hidden
            && entry.status() == EntryStatus::Approved
            && entry.artifact() != artifact
            && Kind::of(entry.artifact()).is_read_from_queue()
    };
    let entries = if path(project).hidden_lines()? != Hidden::Nothing {
        read(project, &[])?.value
    } else {
        Vec::new()
    };
    entries
        .into_iter()
        .find(is_at_stake)
        .map_or(Ok(()), |entry| {
            Err(path(project).would_reveal(entry.artifact()))
        })
}

/// Make this request pending, adding it if its id is new. An earlier answer's traces are cleared.
/// With `again`, an entry that has been written or answered since `now` is left alone.
pub fn open(project: &Project, request: &NewEntry, now: Time, again: bool) -> Result<()> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Pending<'a> {
        status: EntryStatus,
        #[serde(flatten)]
        request: &'a NewEntry,
        ts: Time,
        updated_at: Time,
    }

    let pending = Pending {
        status: EntryStatus::Pending,
        request,
        ts: now,
        updated_at: now,
    };
    let lock = path(project).lock()?;
    check_rewritable(project, &request.artifact)?;
    let entries = read(project, &[json::compact(&request.id).trim_matches('"')])?.value;
    let Some(existing) = entries
        .iter()
        .find(|entry| entry.id.as_ref() == Some(&request.id))
    else {
        return lock.append(&[json::compact(&pending)]);
    };
    if again && existing.requested_at().max(existing.resolved_at()) >= Some(now) {
        return Ok(());
    }
    lock.rewrite_lines(|line| {
        patch(lock.target(), line, &[existing.line], |entry| {
            if !existing.is_pending() {
                entry.remove(&[], "furtherRequests")?;
            }
            for key in ["resolvedBy", "resolvedAt", "actor"] {
                entry.remove(&[], key)?;
            }
            entry.merge(&[], &pending)
        })
    })
}

/// One request's entries, with the queue locked.
pub struct Queued {
    lock: Lock,
    pub entries: Vec<Entry>,
}

impl Queued {
    pub fn lock(project: &Project, run: Option<&RunId>, artifact: &str) -> Result<Self> {
        let lock = path(project).lock()?;
        check_rewritable(project, artifact)?;
        Ok(Self {
            lock,
            entries: entries_of(project, run, artifact)?,
        })
    }

    /// Put a further request on the pending entry, unless it is there.
    pub fn add_request(&self, request: &FurtherRequest) -> Result<()> {
        let Some(entry) = self.entries.iter().rfind(|entry| entry.is_pending()) else {
            return Ok(());
        };
        let mut requests = entry.further_requests.0.clone().unwrap_or_default();
        if requests.contains(request) {
            return Ok(());
        }
        requests.push(request.clone());
        self.set([entry], &serde_json::json!({ "furtherRequests": requests }))
    }

    /// Set `fields` on some of the entries.
    pub fn set<'a>(
        &self,
        chosen: impl IntoIterator<Item = &'a Entry>,
        fields: &impl Serialize,
    ) -> Result<()> {
        let lines: Vec<_> = chosen.into_iter().map(|entry| entry.line).collect();
        if lines.is_empty() {
            return Ok(());
        }
        self.lock.rewrite_lines(|line| {
            patch(self.lock.target(), line, &lines, |entry| {
                entry.merge(&[], fields)
            })
        })
    }
}

impl Resolution {
    pub fn new(
        verdict: Verdict,
        actor: ActorEvidence,
        comment: Option<String>,
        stamp: Option<Stamp>,
    ) -> Self {
        Self {
            status: verdict.into(),
            resolved_by: actor.name.clone(),
            resolved_at: actor.ts,
            updated_at: actor.ts,
            actor,
            comment,
            stamp,
        }
    }

    pub fn from_record(record: &Record, verdict: Verdict) -> Option<Self> {
        let token_verified =
            record.stamp().is_some() && record.value()["actor"]["tokenVerified"] == true;
        let actor = ActorEvidence {
            name: record.approver()?.to_owned(),
            via: SOURCE,
            token_verified,
            ts: record.time()?,
        };
        Some(Self::new(
            verdict,
            actor,
            record.comments().map(String::from),
            record.stamp(),
        ))
    }
}

fn patch(
    path: &ProjectPath,
    line: Line,
    lines: &[usize],
    change: impl Fn(&mut Document) -> Result<()>,
) -> Result<Option<String>> {
    if lines.binary_search(&line.number).is_err() {
        return Ok(None);
    }
    let mut entry = Document::of_line(path, line);
    change(&mut entry)?;
    Ok(Some(entry.text().to_owned()))
}

/// Why the Hub would not honour the last of one artifact's entries, were it approved.
pub fn distrust(entries: &[Entry]) -> Option<&'static str> {
    let last = entries.last()?;
    let mut ids = HashSet::new();
    let repeats_id = |entry: &Entry| {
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

impl Entry {
    pub fn artifact(&self) -> &str {
        self.artifact.as_deref().unwrap_or_default()
    }

    /// The Hub's own writes belong to no run, whatever the entry says.
    pub fn run(&self) -> Option<RunId> {
        RunId::parse(self.run_id.as_ref()?.as_str()?)
            .filter(|_| !Kind::of(self.artifact()).is_queue_only())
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

    /// What it would mean at a gate. No approval in it counts, for the reason given.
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

    /// Whether it is approved in a way that the Hub can read and accepts.
    pub fn is_validly_approved(&self) -> bool {
        let has_approver = self
            .resolved_by
            .as_deref()
            .is_some_and(|name| !js::trim(name).is_empty());
        self.status() == EntryStatus::Approved
            && has_approver
            && self.resolved_at().is_some()
            && !self.hidden
    }

    pub fn requested_at(&self) -> Option<Time> {
        self.ts.time()
    }

    /// Whether its request is newer than this answer. One that bears the answer's marks was
    /// reopened, whatever the clocks say.
    pub fn is_asked_after(&self, answer: &Record) -> bool {
        let bears_it = (answer.stamp().is_some() && self.stamp() == answer.stamp())
            || (self.resolved_at().is_some() && self.resolved_at() == answer.time());
        bears_it
            || self
                .requested_at()
                .is_none_or(|asked| Some(asked) > answer.time())
    }

    /// Of its answer, and of the request that was answered.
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

    /// As it will be once it is answered.
    pub fn resolved(&self, resolution: &Resolution) -> Self {
        Self {
            status: json::word(&resolution.status).into(),
            resolved_by: Loose::of(&resolution.resolved_by),
            resolved_at: Loose::of(resolution.resolved_at.to_string()),
            ..self.clone()
        }
    }

    /// Whether it says that its latest answer was given here.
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
        self.comment
            .as_deref()
            .filter(|_| self.is_ours() || self.is_pending())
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
