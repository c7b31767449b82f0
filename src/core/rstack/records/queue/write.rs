//! Adding requests to the queue and answering them there, under its lock.

use serde::{Deserialize, Serialize};

use super::{EntryStatus, FurtherRequest, QueueEntry, entries_of, path, read};
use crate::core::base::digest::Digest;
use crate::core::base::error::Result;
use crate::core::base::store::{Document, Line, Lock, Project, ProjectPath, RunId, TaskId, json};
use crate::core::base::time::Time;
use crate::core::gate::Verdict;
use crate::core::rstack::records::approvals::Record;
use crate::core::rstack::records::{ActorEvidence, SOURCE};
use crate::core::trust::journal::Stamp;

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
    pub entries: Vec<QueueEntry>,
}

impl Queued {
    pub fn lock(project: &Project, run: Option<&RunId>, artifact: &str) -> Result<Self> {
        let lock = path(project).lock()?;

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
        chosen: impl IntoIterator<Item = &'a QueueEntry>,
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
    let mut entry = Document::from_line(path, line);
    change(&mut entry)?;
    Ok(Some(entry.text().to_owned()))
}
