//! Writing one answer. The run's record is the commit point, and the journal entry comes last.

use super::RunAnswering;
use super::case::{AnswerWrite, RunCase};
use crate::core::base::digest::Fingerprint;
use crate::core::base::error::{Error, Result};
use crate::core::base::store::json;
use crate::core::base::time::Time;
use crate::core::gate::{Status, Verdict};
use crate::core::rstack::commit_points::RStackCommitPoint;
use crate::core::rstack::gates::details::GateDetails;
use crate::core::rstack::gates::{RunGate, restore};
use crate::core::rstack::records::ActorEvidence;
use crate::core::rstack::records::approvals::{NewRecord, ORDERING_SLACK};
use crate::core::rstack::records::events::Event;
use crate::core::rstack::records::queue::{EntryStatus, QueueEntry, Queued, Resolution};
use crate::core::rstack::rework::Rework;
use crate::core::rstack::run::{Run, Snapshot};
use crate::core::rstack::second_person::SecondPerson;
use crate::core::rstack::writes::{self, RStackWrite, RunWrite};
use crate::core::rstack::{content, signing_key, tell};
use crate::core::trust::access::Actor;
use crate::core::trust::change::Subject;
use crate::core::trust::change::{Commit, Step, Write};
use crate::core::trust::journal::ApprovedRelease;
use crate::core::trust::journal::{Act, JournalledAnswer, Outcome, Stamp};

/// This says whether the gate should now have the answer. One of too few approvals leaves it as it was.
pub(super) fn answer(
    answering: &RunAnswering,
    snapshot: &Snapshot,
    case: &RunCase,
    commit: &mut Commit,
) -> Result<bool> {
    if case.may_open()
        && let Some(tally) = case.tally.as_ref()
        && !tally
            .joined_by(snapshot, commit.actor.name(), commit.actor.is_verified())?
            .is_met()
    {
        return journal_alone(answering, snapshot, case, commit).map(|()| false);
    }
    let after = match case.work {
        AnswerWrite::Nothing => return Ok(case.tally.as_ref().is_none_or(|tally| tally.is_met())),
        AnswerWrite::Record { after } => after,
        AnswerWrite::Entry => None,
        AnswerWrite::AnswerEntry(_) | AnswerWrite::Second => {
            return journal_alone(answering, snapshot, case, commit).map(|()| true);
        }
    };
    let project = snapshot.project;
    let request = &case.details.request;
    let artifact = request.artifact();
    let subject = answering.subject_of(request);
    let stamp = commit.begin(subject.clone())?;
    let actor = ActorEvidence::new(&commit.actor, time_after(after, request, commit.now()));
    let resolution = Resolution::new(
        answering.verdict,
        actor,
        answering.comment.clone(),
        Some(stamp.clone()),
    );
    let run = match case.work {
        AnswerWrite::Entry => None,
        _ => snapshot.existing_run(request.run_id.as_ref()),
    };
    let record = run
        .as_ref()
        .map(|run| new_record(answering, run, &case.details, &resolution, &commit.actor))
        .transpose()?;

    let mut then = Vec::new();
    if let Some(run) = &run {
        then = rework_writes(case, run, &subject, commit.actor.name(), &stamp);
    }
    if let Some(record) = &record {
        then.extend(after_record(record, &stamp, project.now()));
    }
    let attempt = answering.attempt(Some(request.id()), &subject, commit.actor.name(), &stamp);
    then.push(RStackWrite::Attempt(attempt.line(project, None)).into());
    let written = JournalledAnswer::new(fingerprint(request, record.as_ref(), &resolution));
    then.extend(last_writes(answering, snapshot, case, written, commit)?);
    let effect = format!(
        "{artifact} was {}",
        json::word(&Status::from(answering.verdict))
    );

    // The Hub writes the queue first. Holding the queue's lock puts the Hub's answer wholly before
    // or after this answer.
    let queued = Queued::lock(project, request.run_id.as_ref(), &artifact)?;
    if answers_in(&queued.entries, request) != answers_in(&request.entries, request) {
        return Err(Error::changed(&artifact));
    }
    let commit_point = commit_point(request, record.as_ref(), &stamp);
    commit.decide(Step::last(commit_point, effect, then), || {
        if let Some(run) = &run
            && let Some(record) = &record
        {
            run.records()?.append(record, &case.history)?;
        }
        queued.set(to_resolve(&queued.entries, resolution.status), &resolution)
    })?;
    drop(queued);
    commit.follow_up().map(|()| true)
}

/// The writes that send a rejected gate's tasks back, with the operator's words.
fn rework_writes(
    case: &RunCase,
    run: &Run,
    subject: &Subject,
    by: &str,
    stamp: &Stamp,
) -> Vec<Write> {
    let occasion = format!(
        "rejected {} and sent this task back",
        case.details.request.kind.short_name()
    );
    let words = case
        .words
        .as_ref()
        .map(|words| tell::paragraph(by, &occasion, words));
    Rework::writes(&case.reworks, run, subject, by, stamp, words.as_deref())
}

/// The fingerprint of the answer as it will be stored: in the run's record, or else in the queue.
fn fingerprint(
    request: &RunGate,
    record: Option<&NewRecord>,
    resolution: &Resolution,
) -> Fingerprint {
    if let Some(record) = record {
        return Fingerprint::of_value(&record.to_value());
    }
    let entry = request.entries.last().cloned().unwrap_or_default();
    entry.resolved(resolution).fingerprint()
}

fn commit_point(request: &RunGate, record: Option<&NewRecord>, stamp: &Stamp) -> RStackCommitPoint {
    match record {
        Some(record) => RStackCommitPoint::Record {
            run: record.run_id.clone(),
            id: record.id.clone(),
        },
        None => RStackCommitPoint::QueueAnswer {
            run: request.run_id.clone(),
            artifact: request.artifact(),
            act_id: stamp.act_id.clone(),
        },
    }
}

fn journal_alone(
    answering: &RunAnswering,
    snapshot: &Snapshot,
    case: &RunCase,
    commit: &mut Commit,
) -> Result<()> {
    let stamp = commit.begin(answering.subject_of(&case.details.request))?;
    let answer = match case.work {
        AnswerWrite::AnswerEntry(record) => JournalledAnswer {
            is_countersignature: true,
            ..JournalledAnswer::new(record)
        },
        _ => JournalledAnswer {
            is_unrecorded: true,
            ..JournalledAnswer::new(Fingerprint::of(&stamp.act_id))
        },
    };
    let writes = last_writes(answering, snapshot, case, answer, commit)?;
    commit.end(None, writes)
}

/// Any words for the agent, and the journal entry.
fn last_writes(
    answering: &RunAnswering,
    snapshot: &Snapshot,
    case: &RunCase,
    mut answer: JournalledAnswer,
    commit: &Commit,
) -> Result<Vec<Write>> {
    let gate = &case.details.request;
    let by = commit.actor.name();
    let name = gate.kind.short_name();
    let mut writes = Vec::new();
    if let Some(run) = snapshot.existing_run(gate.run_id.as_ref()) {
        if let Some(told) = &case.telling {
            let occasion = format!("{} {name}", json::word(&Status::from(answering.verdict)));
            writes.push(writes::tell_agent(&run.id, told, by, &occasion));
        }
        if case.leaves_words(answering.verdict)
            && let Some(words) = case.words.as_ref()
        {
            let sentence = tell::sentence(&run.id, &name, by, words);
            writes.push(
                RunWrite::LeaveWords {
                    artifact: gate.artifact(),
                    sentence,
                }
                .in_run(&run.id),
            );
        }
        if !answer.is_countersignature && case.work != AnswerWrite::Entry {
            answer.evidence = case.details.evidence.pinned.pin(&run)?;
        }
    }
    match answering.verdict {
        Verdict::Approve => {
            answer.round = (!answer.is_countersignature).then(|| gate.round(snapshot))
        }
        Verdict::Reject => {
            let sent_back = case.reworks.iter().map(|rework| &rework.task);
            answer.reworks = gate
                .awaited_tasks
                .iter()
                .chain(sent_back)
                .cloned()
                .collect();
        }
    }
    if answering.verdict == Verdict::Approve && gate.kind.is_release() {
        if let Some((_, tree)) = &case.code {
            snapshot
                .project
                .answered_files()
                .add_text(&json::compact(tree))?;
        }
        answer.release = Some(ApprovedRelease {
            code: case.claimed_code(),
            concerns: case.concerns(),
        });
    }
    answer.sha256 = case.details.digest();
    answer.countersigns = case.countersigns.clone();
    answer.words = case.words.clone();
    writes.push(Write::entry(Act {
        answer: Some(answer),
        told: case.telling.clone(),
        ..commit.act(Outcome::Done, answering.comment.clone())
    }));
    Ok(writes)
}

/// Now, or just after what is being answered if another machine's clock is a little ahead.
fn time_after(latest: Option<Time>, request: &RunGate, now: Time) -> Time {
    let asked_at = request
        .asked
        .at
        .filter(|asked| asked.since(now) < ORDERING_SLACK);
    latest
        .max(asked_at)
        .map_or(now, |latest| now.max(latest.plus(1)))
}

fn new_record(
    answering: &RunAnswering,
    run: &Run,
    details: &GateDetails,
    resolution: &Resolution,
    actor: &Actor,
) -> Result<NewRecord> {
    let artifact = details.request.artifact();
    let mut record = NewRecord {
        comments: resolution.comment.clone(),
        actor: Some(resolution.actor.clone()),
        stamp: resolution.stamp.clone(),
        ..NewRecord::new(
            &run.id,
            &artifact,
            answering.verdict.into(),
            actor.name(),
            resolution.resolved_at,
        )
    };
    match (answering.verdict, &details.restore) {
        (verdict, Some(preview)) => {
            record.id = restore::bind_id(&record.id, preview.checkpoint_sha256);
            record.checkpoint_sha256 = Some(preview.checkpoint_sha256);
            record.self_approved = verdict == Verdict::Approve
                && details.request.second_person(run.snapshot, actor.name())?
                    == SecondPerson::Alone;
        }
        (Verdict::Reject, None) => record.rejected_sha256 = details.file_digest(),
        (Verdict::Approve, None) => record.artifact_sha256 = details.file_digest(),
    }
    if let Some(file) = &details.file {
        let kept = content::keep(run.project, &file.path, file.content.sha256);
        // Only an approval needs the file, so an unreadable file never stops a rejection.
        if answering.verdict == Verdict::Approve {
            kept?;
        }
    }
    // A rejection counts without a signature, so it need never be the first to have one.
    let stays_unsigned =
        answering.verdict == Verdict::Reject && signing_key::would_be_first(run.project);
    Ok(if stays_unsigned {
        record
    } else {
        record.signed(run.project.key())
    })
}

fn after_record(record: &NewRecord, stamp: &Stamp, now: Time) -> Vec<Write> {
    let NewRecord {
        run_id: run,
        artifact,
        status,
        ..
    } = record;
    vec![
        RunWrite::QueueFollows {
            artifact: artifact.clone(),
        }
        .in_run(run),
        writes::event(
            run,
            &Event::ApprovalGate {
                artifact,
                status: *status,
                act_id: &stamp.act_id,
            },
            now,
        ),
        RunWrite::Trace {
            kind: "approval".to_owned(),
            act_id: stamp.act_id.clone(),
            fields: record.to_value(),
        }
        .in_run(run),
    ]
}

/// What must not have changed in the queue. A gate that merely asks again changes none of it.
fn answers_in(
    entries: &[QueueEntry],
    request: &RunGate,
) -> Vec<(EntryStatus, Option<Time>, Option<Time>)> {
    let is_all_there_is = request.kind.is_read_from_queue();
    let answered = entries
        .iter()
        .filter(|entry| is_all_there_is || !entry.is_pending());
    answered
        .map(|entry| (entry.status(), entry.requested_at(), entry.resolved_at()))
        .collect()
}

/// Every pending entry, any that gives the opposite answer, and the last, which is the one that the
/// Hub reads.
fn to_resolve(entries: &[QueueEntry], status: EntryStatus) -> impl Iterator<Item = &QueueEntry> {
    let last = entries.last().map(|entry| entry.line);
    entries.iter().filter(move |entry| {
        let is_answerable = matches!(
            entry.status(),
            EntryStatus::Pending | EntryStatus::Approved | EntryStatus::Rejected
        );
        (is_answerable && entry.status() != status) || Some(entry.line) == last
    })
}
