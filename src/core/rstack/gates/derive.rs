//! Working out which requests a run has, and gathering the facts of each for the gate model.

use indexmap::{IndexMap, IndexSet};

use super::awaited::{self, AwaitedGate, AwaitedGates};
use super::{RecordedAnswer, RunGate, restore};
use crate::core::base::error::Result;
use crate::core::base::store::{ArtifactName, RunId, TaskId};
use crate::core::gate::{self, Asked, Fact, GateRule, State, Urgency, Verdict};
use crate::core::rstack::kind::Kind;
use crate::core::rstack::provenance::Provenance;
use crate::core::rstack::records::approvals::{Record, RecordCheck};
use crate::core::rstack::records::manifest::Manifest;
use crate::core::rstack::records::queue::{self, EntryStatus, QueueEntry};
use crate::core::rstack::run::{Run, Snapshot};

pub(super) fn gates_in_run(run: &Run, queued: &ByArtifact) -> Vec<RunGate> {
    let wants = awaited::list(run).ok();
    let mut others: IndexSet<&str> = wants
        .iter()
        .flat_map(AwaitedGates::keys)
        .map(String::as_str)
        .collect();
    if let Ok(records) = run.records() {
        // A record for one of the Hub's own writes has no effect, and one with an unsafe name is
        // only an audit finding.
        others.extend(records.artifacts().filter(|name| {
            ArtifactName::parse(name).is_some() && !Kind::parse(name).is_queue_only()
        }));
    }
    let mut requests = Vec::new();
    for (artifact, entries) in queued {
        requests.push(in_run(run, artifact, entries.clone(), wants.as_ref()));
    }
    for artifact in others {
        if !queued.contains_key(artifact) {
            requests.push(in_run(run, artifact, Vec::new(), wants.as_ref()));
        }
    }
    requests
}

/// The gate of one artifact, whether or not anyone has asked for it. `wants` is `None` if the run's
/// gates cannot be read.
pub(super) fn in_run(
    run: &Run,
    artifact: &str,
    entries: Vec<QueueEntry>,
    wants: Option<&AwaitedGates>,
) -> RunGate {
    let want = wants.and_then(|wants| wants.get(artifact));
    let mut request = from_queue(run.snapshot, Some(&run.id), artifact, entries);
    let records = run.records().ok();
    let latest = records.and_then(|records| records.latest(artifact));
    if let Some(record) = records.and_then(|records| records.latest_answer(artifact)) {
        request.answer = RecordedAnswer::in_record(run, record).map(Box::new);
    }
    if request.entries.is_empty() {
        describe_unqueued(&mut request, run, latest, want);
    }
    let task = request
        .kind
        .task()
        .or(want.and_then(|want| want.task.as_ref()));
    request.task_id = task.cloned().or(request.task_id);
    request.is_asked_for |= want.is_some();
    // RStack queues an entry with no task when it refuses an agent's own attempt to approve. The name in it is the
    // one that the agent tried.
    let is_gate_entry = request.entry().is_some_and(|entry| {
        entry
            .task_id
            .as_ref()
            .is_none_or(|task| task.as_str().is_empty())
    });
    if is_gate_entry
        && !request.kind.is_restore()
        && run
            .history()
            .is_ok_and(|history| history.was_refused(artifact, &request.asked))
    {
        request.tried_as = request.asked.by.replace("the agent".to_owned());
    }
    request.obstacle = obstacle(run, &request);
    judge(&mut request, run, want);

    let is_queued = request.entry().is_some_and(QueueEntry::is_pending);
    // After a change of key, nobody has to sign a finished run again.
    let is_history = latest.is_some_and(|record| record.failures == [RecordCheck::Signature])
        && run.is_finished();
    let is_stray_restore = request.kind.is_restore() && request.entries.is_empty();
    let matters =
        want.is_some() || is_queued || (records.is_some() && !is_history && !is_stray_restore);
    // When the gates cannot be read, what the harness asked for may well be what blocks it.
    let blocks =
        want.is_some_and(|want| want.blocks) || (wants.is_none() && !request.kind.is_restore());
    if matters && request.state.needs_answer() {
        request.urgency = if blocks {
            Urgency::Blocking
        } else {
            Urgency::Open
        };
    }
    request
}

/// Where a request with no queue entry comes from, and who is taken to have asked.
fn describe_unqueued(
    request: &mut RunGate,
    run: &Run,
    latest: Option<&Record>,
    want: Option<&AwaitedGate>,
) {
    request.location = match latest {
        Some(record) => run.dir.join("approvals.json").location(Some(record.line)),
        None => run.dir.join("tasks.json").location(None),
    };
    if let Some(want) = want {
        request.asked = asked_by_gate(run, want);
    }
    if request.asked.at.is_none() {
        request.asked.at = request.answer.as_ref().and_then(|answer| answer.at);
    }
}

/// Set the gate's state and quorum. A rejected gate stays rejected until the tasks that it sent back pass again.
/// Then, or when its evidence changes in a recent run, it is asked anew.
fn judge(request: &mut RunGate, run: &Run, want: Option<&AwaitedGate>) {
    let facts = if request.kind.is_restore() {
        restore::facts(run, request)
    } else {
        facts(run, request, want)
    };
    let mut facts = match facts {
        Ok(facts) => facts,
        Err(_) if request.entry().is_some_and(QueueEntry::is_pending) => vec![Fact::Asked],
        Err(error) => vec![Fact::faulty(format!("its gate cannot be judged: {error}"))],
    };
    let has_new_evidence = run.is_recent() && request.has_changes(run);
    let is_rejected =
        matches!(facts.first(), Some(Fact::Answered(answer)) if answer.verdict == Verdict::Reject);
    let reworks = if is_rejected {
        request.reworks().to_vec()
    } else {
        Vec::new()
    };
    let is_awaited = |id: &&TaskId| run.task(id).is_ok_and(|task| !task.has_passed());
    request.awaited_tasks = reworks.iter().filter(is_awaited).cloned().collect();
    if !request.awaited_tasks.is_empty() {
        // Half-done work is nothing to judge, whoever asks meanwhile.
        facts.truncate(1);
        if let Some(Fact::Answered(answer)) = facts.first_mut() {
            answer.is_outdated = false;
        }
    } else if has_new_evidence || !reworks.is_empty() {
        // New work is a new draft, though the file that RStack hashes may be as it was.
        facts.push(Fact::Asked);
    }
    request.state = gate::evaluate(&GateRule::RSTACK, &facts, run.project.now());
    request.evidence_changed = has_new_evidence && request.state.is_approved();
    request.count_quorum(run.snapshot);
}

/// A gate that only the queue knows of: one of the Hub's own writes, or a request whose run is
/// unnamed or gone.
pub(super) fn without_run(
    snapshot: &Snapshot,
    run: Option<&RunId>,
    entries: &[QueueEntry],
) -> Option<RunGate> {
    let last = entries.last()?;
    let mut request = from_queue(snapshot, run, last.artifact(), entries.to_vec());
    let distrust = queue::distrust(entries);
    request.obstacle = match run {
        _ if request.kind.is_queue_only() => distrust.map(String::from),
        Some(run) => Some(format!("its run, {run}, is not in this project")),
        None => Some("its queue entry names no run, so no gate would read an answer".to_owned()),
    };
    let fact = match last.status() {
        EntryStatus::Approved | EntryStatus::Unknown if !request.kind.is_queue_only() => {
            return None;
        }
        EntryStatus::Approved if distrust.is_none() && last.is_validly_approved() => {
            Fact::Answered(last.answer(Verdict::Approve))
        }
        _ => last.fact(distrust.unwrap_or("the Hub cannot accept its queue entry")),
    };
    request.state = gate::evaluate(&GateRule::RSTACK, &[fact], snapshot.project.now());
    request.count_quorum(snapshot);
    if request.state.needs_answer() {
        request.urgency = Urgency::Open;
    }
    Some(request)
}

/// The facts that decide whether a task may start, and then whether the gate has been asked for since.
fn facts(run: &Run, request: &RunGate, want: Option<&AwaitedGate>) -> Result<Vec<Fact>> {
    let artifact = request.artifact();
    let mut facts = run.facts(&artifact)?;
    let mut pending = request.entries.iter().filter(|entry| entry.is_pending());
    let record = match run.records()?.latest(&artifact) {
        Some(record) if !facts.is_empty() => record,
        _ => return Ok(vec![unrecorded(request, want)]),
    };
    let is_asked_again = if facts == [Fact::Used] {
        let spent_at = run.history()?.last_spent(&request.kind);
        want.is_some()
            || pending.any(|entry| {
                entry.is_asked_after(record)
                    && entry
                        .requested_at()
                        .is_none_or(|asked| Some(asked) > spent_at)
            })
    } else {
        want.is_some_and(|want| want.asked_at > record.time())
            || pending.any(|entry| entry.is_asked_after(record))
    };
    if is_asked_again {
        facts.push(Fact::Asked);
    }
    Ok(facts)
}

/// What the queue amounts to, for a gate that the run has no answer to.
fn unrecorded(request: &RunGate, want: Option<&AwaitedGate>) -> Fact {
    match request.entry() {
        Some(last)
            if !last.is_pending() && (want.is_none() || last.status() == EntryStatus::Approved) =>
        {
            last.fact("the run has no record of the queue's answer")
        }
        _ => Fact::Asked,
    }
}

fn asked_by_gate(run: &Run, want: &AwaitedGate) -> Asked {
    let last_event_at = || run.history().ok()?.scanned.last_event_at;
    Asked {
        by: run
            .manifest()
            .ok()
            .and_then(Manifest::started_by)
            .map(String::from),
        at: want.asked_at.or_else(last_event_at),
    }
}

/// Why an approval could not open this gate, if anything prevents that.
fn obstacle(run: &Run, request: &RunGate) -> Option<String> {
    let artifact = request.artifact();
    if ArtifactName::parse(&artifact).is_none() {
        return Some("RStack accepts no record for an artifact of this name".to_owned());
    }
    if request.kind.is_restore()
        && let Some(obstacle) = restore::obstacle(run, request)
    {
        return Some(obstacle.to_owned());
    }
    Some(run.records().ok()?.poison(&artifact)?.explain())
}

/// A request with all that its queue entries say about it, not yet judged.
fn from_queue(
    snapshot: &Snapshot,
    run: Option<&RunId>,
    artifact: &str,
    entries: Vec<QueueEntry>,
) -> RunGate {
    let mut request = RunGate {
        run_id: run.cloned(),
        kind: Kind::parse(artifact),
        task_id: None,
        state: State::unanswered(),
        urgency: Urgency::Closed,
        asked: Asked::default(),
        is_asked_for: !entries.is_empty(),
        answer: entries
            .last()
            .and_then(|entry| RecordedAnswer::in_entry(snapshot, entry))
            .map(Box::new),
        obstacle: None,

        evidence_changed: false,
        quorum: None,
        lacks_quorum: false,
        awaited_tasks: Vec::new(),
        tried_as: None,
        location: queue::path(snapshot.project).location(None),
        entries,
    };
    if let Some(entry) = request.entry().cloned() {
        request.asked = Asked {
            at: entry.requested_at(),
            by: entry.requested_by.0,
        };
        request.task_id = entry.task_id.0.filter(|task| !task.as_str().is_empty());
        request.location.line = Some(entry.line);
    }
    request
}

impl RecordedAnswer {
    fn in_record(run: &Run, record: &Record) -> Option<Self> {
        let provenance = Provenance::for_record(run, record);
        // Countersigning an approval that has been used leaves its record as it is.
        let by = provenance
            .answer_entry
            .as_ref()
            .map(|answer_entry| answer_entry.actor.as_str())
            .or(record.approver())
            .map(String::from);
        Some(Self {
            by,
            at: record.time(),
            comment: record.comments().map(String::from),
            verdict: record.verdict()?,
            provenance,
            record: Some(record.index),
        })
    }

    fn in_entry(snapshot: &Snapshot, entry: &QueueEntry) -> Option<Self> {
        if entry.resolved_by.is_none() && entry.resolved_at().is_none() && entry.comment().is_none()
        {
            return None;
        }
        let provenance = Provenance::for_queue_entry(snapshot, entry);
        let by = provenance
            .answer_entry
            .as_ref()
            .map(|answer_entry| answer_entry.actor.clone())
            .or(entry.resolved_by.0.clone());
        let verdict = if matches!(
            entry.status(),
            EntryStatus::Approved | EntryStatus::Consumed
        ) {
            Verdict::Approve
        } else {
            Verdict::Reject
        };
        Some(Self {
            by,
            at: entry.resolved_at(),
            comment: entry.comment().map(String::from),
            verdict,
            provenance,
            record: None,
        })
    }
}

/// Each artifact's entries, in the order that the artifacts were first asked for.
pub(super) type ByArtifact = IndexMap<String, Vec<QueueEntry>>;
