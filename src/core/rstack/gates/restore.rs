//! When a restore is approved: its queue entry and its run record must agree, and fit the
//! checkpoint.

use serde::Serialize;

use super::RunGate;
use crate::core::base::digest::Digest;
use crate::core::base::error::{Error, Result};
use crate::core::base::time::Time;
use crate::core::gate::{Answer, Fact, State, Verdict};
use crate::core::rstack::checkpoints::{Slot, VerifiedCheckpoint};
use crate::core::rstack::commit_points::RStackCommitPoint;
use crate::core::rstack::records::approvals::{ID_PREFIX, NewRecord, Record};
use crate::core::rstack::records::queue::{self, EntryStatus, QueueEntry, Queued};
use crate::core::rstack::run::{Run, Snapshot};
use crate::core::rstack::second_person::{self, SecondPerson};
use crate::core::rstack::writes::RunWrite;
use crate::core::trust::change::{Commit, Step, Write};

/// Permission for one restore. It cannot be cloned, and [`Grant::spend`] consumes it.
#[derive(Debug, PartialEq)]
pub struct Grant {
    pub approver: String,
    artifact: String,
    record_id: Option<String>,
}

impl Grant {
    /// The grant of an approved request, if that is an approval of exactly this checkpoint.
    pub fn find(
        run: &Run,
        request: &RunGate,
        checkpoint: &VerifiedCheckpoint,
    ) -> Result<Option<Self>> {
        request.require_sound(run.snapshot)?;
        let record = run
            .trusted(&request.artifact())?
            .map(|trusted| trusted.record());
        Ok(record
            .filter(|record| request.state.is_approved() && fits(record, checkpoint))
            .map(|record| Self {
                approver: record.approver().unwrap_or_default().to_owned(),
                artifact: request.artifact(),
                record_id: record.id().map(String::from),
            }))
    }

    /// Spend the approval, as the act's commit point. `then` holds the writes of the restore.
    ///
    /// The queue entry is written first, because the Hub reads only that and could otherwise use
    /// the approval too.
    pub fn spend(self, run: &Run, commit: &mut Commit, mut then: Vec<Write>) -> Result<()> {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Consumed {
            status: EntryStatus,
            consumed_at: Time,
            updated_at: Time,
        }

        let artifact = self.artifact;
        let now = run.project.now();
        let queued = Queued::lock(run.project, Some(&run.id), &artifact)?;
        // A rejection may have reached the records and not yet the queue.
        let snapshot = Snapshot::new(run.project);
        let fresh = snapshot.run(&run.id);
        let still_stands = fresh
            .trusted(&artifact)?
            .is_some_and(|trusted| trusted.record().id() == self.record_id.as_deref());
        let Some(entry) = queued
            .entries
            .last()
            .filter(|entry| still_stands && entry.is_validly_approved())
        else {
            return Err(Error::changed("the restore's approval"));
        };
        let consumed_at = fresh.records()?.time_for(&artifact, now);
        then.insert(
            0,
            RunWrite::Spend {
                artifact: artifact.clone(),
                id: NewRecord::new_id(now),
                comments: "spent on a restore".to_owned(),
            }
            .in_run(&run.id),
        );
        let step = Step::last(
            RStackCommitPoint::QueueSpent {
                run: run.id.clone(),
                artifact,
                at: consumed_at,
            },
            "the approval was spent",
            then,
        );
        commit.decide(step, || {
            queued.set(
                [entry],
                &Consumed {
                    status: EntryStatus::Consumed,
                    consumed_at,
                    updated_at: now,
                },
            )
        })?;
        drop(queued);
        commit.follow_up()
    }
}

pub(super) fn facts(run: &Run, request: &RunGate) -> Result<Vec<Fact>> {
    let artifact = request.artifact();
    let mut facts = run.facts(&artifact)?;
    let record = run.records()?.latest(&artifact);
    let state = run.gate(&artifact)?;
    if let Some(entry) = request.entries.last()
        && entry.status() != EntryStatus::Approved
    {
        // The Hub goes by the queue, so whatever that says ends the record's approval.
        let follows_rejection = matches!(state, State::Rejected(_))
            && record.is_some_and(|record| entry.is_asked_after(record));
        if !follows_rejection {
            facts.push(Fact::Withdrawn);
        }
        facts.push(entry.fact("its queue entry has an unknown status"));
        return Ok(facts);
    }
    match (state, record) {
        (State::Approved(_), Some(record)) => facts.push(weigh(run, request, record)?),
        (State::Pending(_) | State::Changed(_), _) => facts.push(Fact::faulty(
            "the run has no record that bears out the queue's answer",
        )),
        _ => {}
    }
    Ok(facts)
}

pub(super) fn obstacle(run: &Run, request: &RunGate) -> Option<&'static str> {
    if request.kind.restored_stage(&run.id).is_none() {
        return Some("it names no stage of its own run");
    }
    if request.entries.is_empty() {
        return Some("nobody has asked for this restore");
    }
    queue::distrust(&request.entries)
}

/// What a record that RStack accepts is worth for a restore.
fn weigh(run: &Run, request: &RunGate, record: &Record) -> Result<Fact> {
    let entries = &request.entries;
    if !entries.last().is_some_and(QueueEntry::is_validly_approved)
        || queue::distrust(entries).is_some()
    {
        return Ok(Fact::faulty("it has no valid entry in the queue"));
    }
    let approver = record.approver().unwrap_or_default();
    if is_spent(record, entries) {
        return Ok(Fact::Used);
    }
    if !run.snapshot.managers()?.allow(approver) {
        return Ok(Fact::faulty(format!(
            "{approver}, who approved it, is not a manager"
        )));
    }
    if request.second_person(run.snapshot, approver)? == SecondPerson::SamePerson {
        return Ok(Fact::faulty(format!(
            "{approver} both asked for it and approved it"
        )));
    }
    let checkpoint = request
        .kind
        .restored_stage(&run.id)
        .and_then(|stage| Slot::new(run, stage).verify().ok());
    let is_outdated = !checkpoint.is_some_and(|checkpoint| fits(record, &checkpoint));
    Ok(Fact::Answered(Answer {
        is_outdated,
        ..Answer::new(Verdict::Approve, approver, record.comments())
    }))
}

/// The Hub marks only the queue when it uses an approval, and that mark outlasts a new request.
pub(super) fn is_spent(record: &Record, entries: &[QueueEntry]) -> bool {
    entries
        .iter()
        .any(|entry| entry.consumed_at().is_some() && entry.consumed_at() >= record.time())
}

impl RunGate {
    /// Whether the approver differs from the asker. Only a restore requires that.
    pub(super) fn second_person(
        &self,
        snapshot: &Snapshot,
        approver: &str,
    ) -> Result<SecondPerson> {
        match &self.asked.by {
            Some(asker) if self.kind.is_restore() => {
                second_person::second_person(snapshot, asker, self.asked.at, approver)
            }
            _ => Ok(SecondPerson::Yes),
        }
    }
}

/// RStack's signature does not cover `checkpoint_sha256`, but does cover the id. So our ids end
/// with the digest too.
pub(super) fn bind_id(id: &str, checkpoint_sha256: Digest) -> String {
    format!("{id}-{checkpoint_sha256}")
}

fn fits(record: &Record, checkpoint: &VerifiedCheckpoint) -> bool {
    let digest = checkpoint.tree().sha256().to_string();
    let by_id = record
        .id()
        .filter(|id| id.starts_with(ID_PREFIX))
        .map(|id| id.ends_with(&digest));
    match (by_id, record.checkpoint_sha256()) {
        (None, None) => checkpoint.created_at.is_some() && checkpoint.created_at < record.time(),
        (by_id, stated) => by_id.unwrap_or(true) && stated.is_none_or(|stated| stated == digest),
    }
}
