//! Writing one answer: the record that opens the gate first, and the journal entry last.

use super::{Answering, Case, Work};
use crate::core::change::Commit;
use crate::core::error::{Error, Result};
use crate::core::gate::{State, Verdict};
use crate::core::journal::Outcome;
use crate::core::records::approvals::{NewRecord, ORDERING_SLACK};
use crate::core::records::events::{self, Event};
use crate::core::records::queue::{self, Entry, EntryStatus, Resolution};
use crate::core::records::request_log::{self, Attempt};
use crate::core::records::{ActorEvidence, Stamp, artifacts, traceability};
use crate::core::requests::{Dossier, Request, content, restore};
use crate::core::run::{Run, Snapshot};
use crate::core::store::{ArtifactName, json};
use crate::core::time::Time;

/// An answer that is on record, or about to be.
struct Given {
    actor: ActorEvidence,
    comment: Option<String>,
    stamp: Stamp,
}

pub(super) fn answer(
    answer: &Answering,
    snapshot: &Snapshot,
    case: &Case,
    commit: &mut Commit,
) -> Result<()> {
    let (project, request, verdict) = (snapshot.project, &case.dossier.approval, answer.verdict);
    let has_records =
        |run: &Run| run.dir.exists() && ArtifactName::parse(&request.artifact()).is_some();
    let run = request
        .run_id
        .as_ref()
        .map(|id| snapshot.run(id))
        .filter(has_records);
    let (given, record) = match &case.work {
        Work::Nothing => return Ok(()),
        Work::Write(latest) => {
            let actor = commit
                .actor
                .evidence(time_after(*latest, request, project.now()));
            let given = Given {
                actor,
                comment: answer.comment.clone(),
                stamp: commit.stamp()?,
            };
            let self_approved = request.is_own_restore(&commit.actor);
            let record = run
                .as_ref()
                .map(|run| append_record(run, &case.dossier, verdict, &given, self_approved))
                .transpose()?;
            if record.is_none() {
                mirror(snapshot, request, verdict, &given, true)?;
            }
            commit.took_effect(format!(
                "{} was {}",
                request.artifact(),
                json::word(&verdict.status())
            ));
            if record.is_some() {
                mirror(snapshot, request, verdict, &given, false)?;
            }
            (given, record)
        }
        Work::Finish(stamp) => {
            let records = run.as_ref().map(Run::records).transpose()?;
            let record = records.and_then(|records| {
                records
                    .all
                    .iter()
                    .rfind(|record| record.stamp().as_ref() == Some(stamp))
            });
            let mut given = Given {
                actor: commit.actor.evidence(project.now()),
                comment: request.comment().map(String::from),
                stamp: stamp.clone(),
            };
            if let Some((run, record)) = run.as_ref().zip(record) {
                given.actor.name = record.approver().unwrap_or_default().to_owned();
                given.actor.token_verified = record.value()["actor"]["tokenVerified"] == true;
                let stands = matches!(
                    run.gate(&request.artifact())?,
                    State::Approved(_) | State::Rejected(_)
                );
                if stands && !restore::is_spent(record, &request.entries) {
                    mirror(snapshot, request, verdict, &given, false)?;
                }
            }
            (given, record.map(|record| record.value().clone()))
        }
    };

    let (is_fresh, act_id) = (case.writes(), given.stamp.act_id.as_str());
    if let Some((run, record)) = run.as_ref().zip(record) {
        if is_fresh || !events::path(&run.dir).mentions(act_id)? {
            events::append(
                &run.dir,
                &[Event::ApprovalGate {
                    artifact: &request.artifact(),
                    status: verdict.record_status(),
                    act_id,
                }
                .at(project.now())],
            )?;
        }
        commit.problems.absorb(traceability::add(
            project, &run.id, "approval", act_id, &record,
        )?);
    }
    if is_fresh || !request_log::path(project).mentions(act_id)? {
        let run_id = request.run_id.as_ref().map(ToString::to_string);
        attempt(
            verdict,
            request.id(),
            run_id,
            &given.actor.name,
            &given.stamp,
        )
        .log(project, None)?;
    }
    let detail = if given.actor.name == commit.actor.name() {
        given.comment
    } else {
        Some(format!("finished the answer of {}", given.actor.name))
    };
    commit.record(
        &given.stamp,
        &verdict.subject(request),
        Outcome::Done,
        detail,
    )
}

pub(super) fn attempt(
    verdict: Verdict,
    id: String,
    run_id: Option<String>,
    actor: &str,
    stamp: &Stamp,
) -> Attempt {
    let decision = Some(json::word(&verdict.status()));
    Attempt {
        id: Some(id),
        decision,
        resolved_by: Some(actor.to_owned()),
        run_id,
        stamp: Some(stamp.clone()),
        ..Attempt::default()
    }
}

/// Now, or just after what is being answered if another machine's clock is a little ahead.
fn time_after(latest: Option<Time>, request: &Request, now: Time) -> Time {
    let asked_at = request
        .asked
        .at
        .filter(|asked| asked.since(now) < ORDERING_SLACK);
    latest
        .max(asked_at)
        .map_or(now, |latest| now.max(latest.plus(1)))
}

fn append_record(
    run: &Run,
    dossier: &Dossier,
    verdict: Verdict,
    given: &Given,
    self_approved: bool,
) -> Result<serde_json::Value> {
    let artifact = &dossier.approval.artifact();
    let mut record = NewRecord {
        comments: given.comment.clone(),
        actor: Some(given.actor.clone()),
        stamp: Some(given.stamp.clone()),
        ..NewRecord::new(
            &run.id,
            artifact,
            verdict.record_status(),
            &given.actor.name,
            given.actor.ts,
        )
    };
    match (verdict, &dossier.restore) {
        (_, Some(preview)) => {
            record.id = restore::bind_id(&record.id, preview.checkpoint_sha256);
            record.checkpoint_sha256 = Some(preview.checkpoint_sha256);
            record.self_approved = self_approved && verdict == Verdict::Approve;
        }
        (Verdict::Reject, None) => record.rejected_sha256 = dossier.sha256,
        (Verdict::Approve, None) => {
            if let Some((file, sha256)) = artifacts::file(&run.dir, artifact).zip(dossier.sha256) {
                content::keep(run.project, &file, sha256)?;
            }
            record.artifact_sha256 = dossier.sha256;
        }
    }
    let record = record.signed(run.project.key());
    run.records()?.append(&record)?;
    Ok(record.to_value())
}

/// Resolve every pending entry, any that gives the opposite answer, and the last, which is the one
/// the Hub reads.
fn mirror(
    snapshot: &Snapshot,
    request: &Request,
    verdict: Verdict,
    given: &Given,
    is_the_record: bool,
) -> Result<()> {
    let (status, at) = (verdict.entry_status(), given.actor.ts);
    let resolution = Resolution {
        status,
        resolved_by: given.actor.name.clone(),
        actor: given.actor.clone(),
        resolved_at: at,
        updated_at: at,
        comment: given.comment.clone(),
        stamp: given.stamp.clone(),
    };
    queue::update(
        snapshot.project,
        request.run_id.as_ref(),
        &request.artifact(),
        &resolution,
        |entries| {
            let state = |entry: &Entry| (entry.status(), entry.requested_at());
            if is_the_record && entries.last().map(state) != request.entries.last().map(state) {
                return Err(Error::changed(&request.artifact()));
            }
            let last = entries.last().map(|entry| entry.line);
            let is_outdated = |entry: &Entry| {
                entry.status() != status
                    && matches!(
                        entry.status(),
                        EntryStatus::Pending | EntryStatus::Approved | EntryStatus::Rejected
                    )
            };
            entries.retain(|entry| is_outdated(entry) || Some(entry.line) == last);
            Ok(())
        },
    )
}
