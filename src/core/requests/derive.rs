//! Working out which requests a run has, and the status of each.

use indexmap::{IndexMap, IndexSet};

use super::{Request, Status, restore};
use crate::core::error::Result;
use crate::core::pipeline::{self, Gates};
use crate::core::records::approvals::{Check, Record, RecordStatus};
use crate::core::records::artifacts::{self, Kind};
use crate::core::records::queue::{self, Entry, EntryStatus};
use crate::core::run::{Run, Standing};
use crate::core::store::{ArtifactName, Project, RunId, TaskId};
use crate::core::time::Time;

/// A gate's need for an approval, whether or not it is in the queue.
#[derive(Clone, Default)]
struct Want {
    task: Option<TaskId>,
    blocks: bool,
    /// When the gate last asked, if it says.
    asked_at: Option<Time>,
}

/// A status, and why.
pub(super) type Judged = (Status, Option<String>);

pub(super) fn of_run(run: &Run, entries: &[Entry]) -> Vec<Request> {
    let wants = wants(run).ok();
    let mut artifacts: IndexSet<&str> = entries.iter().map(Entry::artifact).collect();
    artifacts.extend(wants.iter().flat_map(IndexMap::keys).map(String::as_str));
    // A record for one of the Hub's own writes has no effect, and one with an unsafe name is only
    // an audit finding.
    let is_request =
        |name: &&str| ArtifactName::parse(name).is_some() && !Kind::of(name).is_queue_only();
    artifacts.extend(
        run.records()
            .iter()
            .flat_map(|records| records.artifacts())
            .filter(is_request),
    );
    let describe = |artifact| {
        let want = wants.as_ref().and_then(|wants| wants.get(artifact));
        let request = describe(run, artifact, entries, want);
        // When the gates cannot be read, what the harness asked for may well be what blocks it.
        Request {
            blocking: request.blocking
                || (wants.is_none() && request.open && !request.kind().is_restore()),
            ..request
        }
    };
    artifacts.into_iter().map(describe).collect()
}

/// A request for an artifact that nothing has asked for yet.
pub(super) fn unasked(run: &Run, artifact: &str) -> Request {
    describe(run, artifact, &[], None)
}

/// The Hub's own writes, and entries whose run is unnamed or gone. Only the queue speaks for these.
pub(super) fn without_run(
    project: &Project,
    run: Option<&RunId>,
    entries: &[Entry],
) -> Vec<Request> {
    let artifacts: IndexSet<_> = entries.iter().map(Entry::artifact).collect();
    let describe = |artifact| {
        let mut request = blank(project, run, artifact, entries);
        let last = request.entries.last()?.clone();
        let distrust = queue::distrust(&request.entries);
        request.obstacle = match run {
            _ if request.kind().is_queue_only() => distrust.map(String::from),
            Some(run) => Some(format!("its run, {run}, is not in this project")),
            None => {
                Some("its queue entry names no run, so no gate would read an answer".to_owned())
            }
        };
        (request.status, request.note) = match last.status() {
            EntryStatus::Approved | EntryStatus::Unknown if !request.kind().is_queue_only() => {
                return None;
            }
            EntryStatus::Approved if distrust.is_none() && last.is_validly_approved() => {
                (Status::Approved, None)
            }
            _ => from_queue(
                &last,
                distrust.unwrap_or("the Hub cannot accept its queue entry"),
            ),
        };
        (request.resolved_by, request.resolved_at, request.comment) = (
            last.resolved_by.0.clone(),
            last.resolved_at(),
            last.comment.0.clone(),
        );
        Some(settle(request, true))
    };
    artifacts.into_iter().filter_map(describe).collect()
}

fn wants(run: &Run) -> Result<IndexMap<String, Want>> {
    let (mut wants, tasks) = (IndexMap::new(), run.tasks()?);
    for artifact in pipeline::awaited(run)?
        .into_iter()
        .filter_map(Record::artifact)
    {
        wants.insert(
            artifact.to_owned(),
            Want {
                blocks: true,
                ..Want::default()
            },
        );
    }
    if let Some(gates) = Gates::next(run)? {
        let want = Want {
            task: Some(gates.task.id.clone()),
            blocks: tasks.first_running().is_none(),
            asked_at: None,
        };
        for artifact in gates
            .lacks_override()
            .then(|| artifacts::override_of(&gates.task.id))
            .into_iter()
            .chain(gates.missing)
        {
            wants.entry(artifact).or_insert_with(|| want.clone());
        }
    }
    for artifact in pipeline::release_gate(run)? {
        wants.insert(
            artifact.to_owned(),
            Want {
                blocks: true,
                ..Want::default()
            },
        );
    }
    for task in tasks.list.iter().filter(|task| task.is_running()) {
        if let Some(blocked) = run
            .history()?
            .tasks
            .get(&task.id)
            .and_then(|task| task.blocked_action.as_ref())
        {
            // The agent may find another way, so the run is not known to be stuck.
            let want = Want {
                task: Some(task.id.clone()),
                blocks: false,
                asked_at: blocked.at,
            };
            wants
                .entry(artifacts::destructive_action_of(&task.id))
                .or_insert(want);
        }
    }
    Ok(wants)
}

fn describe(run: &Run, artifact: &str, entries: &[Entry], want: Option<&Want>) -> Request {
    let mut request = blank(run.project, Some(&run.id), artifact, entries);
    let records = run.records().ok();
    let latest = records.and_then(|records| records.latest(artifact));
    let is_answer = |record: &&Record| {
        matches!(
            record.status(),
            Some(RecordStatus::Approved | RecordStatus::Rejected)
        )
    };
    (request.resolved_by, request.resolved_at, request.comment) =
        match records.and_then(|records| records.history(artifact).rfind(is_answer)) {
            Some(answer) => (
                answer.approver().map(String::from),
                answer.time(),
                answer.comments().map(String::from),
            ),
            None => request
                .entries
                .last()
                .map(|last| {
                    (
                        last.resolved_by.0.clone(),
                        last.resolved_at(),
                        last.comment.0.clone(),
                    )
                })
                .unwrap_or_default(),
        };
    if request.entries.is_empty() {
        let file = if latest.is_some() {
            "approvals.json"
        } else {
            "tasks.json"
        };
        request.source = run
            .dir
            .join(file)
            .location(latest.map(|record| record.line));
        let last_event = || run.history().ok()?.scanned.last_event_at;
        request.requested_at = want
            .and_then(|want| want.asked_at.or_else(last_event))
            .or(request.resolved_at);
        request.requested_by = want
            .and_then(|_| run.manifest().ok()?.started_by())
            .map(String::from);
    }
    request.task_id = match request.kind() {
        Kind::Override { task } | Kind::Destructive { task: Some(task) } => Some(task.into()),
        _ => want.and_then(|want| want.task.clone()).or(request.task_id),
    };
    request.is_asked_for |= want.is_some();
    request.obstacle = obstacle(run, &request);

    let judged = if request.kind().is_restore() {
        restore::judge(run, artifact, &request.entries)
    } else {
        judge(run, &request, want)
    };
    (request.status, request.note) = judged.unwrap_or_else(|error| {
        let note = Some(format!("its gate cannot be judged: {error}"));

        (
            if request.entry().is_some_and(Entry::is_pending) {
                Status::Pending
            } else {
                Status::Untrusted
            },
            note,
        )
    });
    // After a change of key, nobody has to sign a finished run again.
    let is_history =
        latest.is_some_and(|record| record.failures == [Check::Signature]) && run.is_finished();
    let is_wanted = want.is_some() || request.entry().is_some_and(Entry::is_pending);
    let matters = is_wanted
        || (!is_history
            && records.is_some()
            && !(request.kind().is_restore() && request.entries.is_empty()));
    let request = settle(request, matters);
    Request {
        blocking: request.open && want.is_some_and(|want| want.blocks),
        ..request
    }
}

fn judge(run: &Run, request: &Request, want: Option<&Want>) -> Result<Judged> {
    let pending = || request.entries.iter().filter(|entry| entry.is_pending());
    let is_asked_since = |time: Option<Time>| {
        pending().any(|entry| entry.requested_at().is_none_or(|asked| Some(asked) > time))
            || want.is_some_and(|want| want.asked_at > time)
    };
    Ok(match run.standing(&request.artifact)? {
        Standing::Approved(_) => (Status::Approved, None),
        Standing::Changed(record) => (
            Status::Changed,
            Some(format!(
                "the file has changed since {} approved it",
                record.approver().unwrap_or_default()
            )),
        ),
        Standing::Untrusted(reason) => (Status::Untrusted, Some(reason)),
        Standing::Rejected(record) => {
            let is_new_draft = record.rejected_sha256().is_some()
                && run.digest(&request.artifact)?.as_deref() != record.rejected_sha256();
            match is_new_draft || is_asked_since(record.time()) {
                true => (Status::Pending, Some(earlier_rejection(record))),
                false => (Status::Rejected, None),
            }
        }
        Standing::Consumed(record) | Standing::Revived(record) => {
            match want.is_some()
                || is_asked_since(
                    record
                        .time()
                        .max(run.history()?.last_spent(&request.artifact)),
                ) {
                true => (
                    Status::Pending,
                    Some("the last approval has been used".to_owned()),
                ),
                false => (Status::Consumed, None),
            }
        }
        Standing::Unanswered => match request
            .entries
            .last()
            .filter(|_| pending().next().is_none())
        {
            Some(last) if want.is_none() || last.status() == EntryStatus::Approved => {
                from_queue(last, "the run has no record of the queue's answer")
            }
            _ => (Status::Pending, None),
        },
    })
}

pub(super) fn earlier_rejection(record: &Record) -> String {
    format!(
        "{} rejected it before: {}",
        record.approver().unwrap_or_default(),
        record.comments().unwrap_or("no reason was given")
    )
}

/// The status of an entry that nothing bears out, so that an approval in it does not count.
pub(super) fn from_queue(entry: &Entry, distrust: &str) -> Judged {
    match entry.status() {
        EntryStatus::Pending => (Status::Pending, None),
        EntryStatus::Rejected => (Status::Rejected, None),
        EntryStatus::Expired => (Status::Rejected, Some("it expired unanswered".to_owned())),
        EntryStatus::Consumed => (Status::Consumed, None),
        EntryStatus::Approved | EntryStatus::Unknown => {
            (Status::Untrusted, Some(distrust.to_owned()))
        }
    }
}

fn obstacle(run: &Run, request: &Request) -> Option<String> {
    if ArtifactName::parse(&request.artifact).is_none() {
        return Some("RStack accepts no record for an artifact of this name".to_owned());
    }
    let own = match request.kind() {
        kind @ Kind::Restore { .. } if kind.restored_stage(&run.id).is_none() => {
            Some("it names no stage of its own run")
        }
        Kind::Restore { .. } if request.entries.is_empty() => {
            Some("nobody has asked for this restore")
        }
        Kind::Restore { .. } => queue::distrust(&request.entries),
        _ => None,
    };
    own.map(String::from)
        .or_else(|| Some(run.records().ok()?.poison(&request.artifact)?.explain()))
}

/// Decide whether it is open. One that nothing depends on never is.
fn settle(request: Request, matters: bool) -> Request {
    let open = matters
        && matches!(
            request.status,
            Status::Pending | Status::Changed | Status::Untrusted
        );
    let expired = request.status == Status::Rejected
        && request
            .entries
            .last()
            .is_some_and(|last| last.status() == EntryStatus::Expired);
    let (resolved_by, resolved_at) = if request.status == Status::Pending {
        (None, None)
    } else {
        (request.resolved_by.clone(), request.resolved_at)
    };
    Request {
        open,
        expired,
        resolved_by,
        resolved_at,
        ..request
    }
}

/// A pending request with all that its queue entries say about it.
fn blank(project: &Project, run: Option<&RunId>, artifact: &str, entries: &[Entry]) -> Request {
    let entries: Vec<_> = entries
        .iter()
        .filter(|entry| entry.artifact() == artifact)
        .cloned()
        .collect();
    let entry = super::speaking_entry(&entries);
    let gate_id = || {
        run.map_or_else(
            || artifact.to_owned(),
            |run| queue::gate_id(run, "", artifact),
        )
    };
    Request {
        id: entry
            .and_then(|entry| entry.id.0.clone())
            .unwrap_or_else(gate_id),
        reference: super::reference(run, artifact),
        run_id: run.cloned(),
        task_id: entry
            .and_then(|entry| entry.task_id.0.clone())
            .filter(|task| !task.as_str().is_empty()),
        artifact: artifact.to_owned(),
        status: Status::Pending,
        note: None,
        open: true,
        blocking: false,
        one_shot: Kind::of(artifact).is_one_shot(),
        requested_by: entry.and_then(|entry| entry.requested_by.0.clone()),
        requested_at: entry.and_then(Entry::requested_at),
        resolved_by: None,
        resolved_at: None,
        comment: None,
        obstacle: None,
        source: queue::path(project).location(entry.map(|entry| entry.line)),
        expired: false,
        is_asked_for: entry.is_some(),
        entries,
    }
}
