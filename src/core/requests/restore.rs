//! When a restore is approved: its queue entry and its run record must agree, and fit the
//! checkpoint.

use serde::Serialize;

use super::derive::{self, Judged};
use super::{Request, Status};
use crate::core::access::{self, Managers};
use crate::core::checkpoints::{Slot, Verified};
use crate::core::error::{Error, Result};
use crate::core::records::approvals::{ID_PREFIX, Record};
use crate::core::records::artifacts::Kind;
use crate::core::records::queue::{self, Entry, EntryStatus};
use crate::core::run::{Run, Standing};
use crate::core::time::Time;

/// Permission for one restore. It cannot be copied, and spending it uses it up.
#[derive(Debug, PartialEq)]
pub struct Grant {
    pub approver: String,
    artifact: String,
    record_id: Option<String>,
}

impl Grant {
    /// The grant of an approved request, if that is an approval of exactly this checkpoint.
    pub fn of(run: &Run, request: &Request, checkpoint: &Verified) -> Result<Option<Self>> {
        let record = run
            .trusted(&request.artifact)?
            .map(|trusted| trusted.record());
        Ok(record
            .filter(|record| request.status == Status::Approved && fits(record, checkpoint))
            .map(|record| Self {
                approver: record.approver().unwrap_or_default().to_owned(),
                artifact: request.artifact.clone(),
                record_id: record.id().map(String::from),
            }))
    }

    /// The queue entry goes first: the Hub reads only that, and could otherwise use the approval
    /// too.
    pub fn spend(self, run: &Run) -> Result<()> {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Consumed {
            status: EntryStatus,
            consumed_at: Time,
            updated_at: Time,
        }

        let (records, now) = (run.records()?, run.project.now());
        let consumed_at = records
            .latest_time(&self.artifact)
            .map_or(now, |approved| approved.max(now));
        queue::update(
            run.project,
            Some(&run.id),
            &self.artifact,
            &Consumed {
                status: EntryStatus::Consumed,
                consumed_at,
                updated_at: now,
            },
            |entries| {
                let last = entries
                    .pop()
                    .filter(Entry::is_validly_approved)
                    .ok_or_else(|| Error::changed("the restore's approval"))?;
                *entries = vec![last];
                Ok(())
            },
        )?;
        records.consume(
            &run.id,
            &self.artifact,
            "spent on a restore".to_owned(),
            now,
        )
    }
}

pub(super) fn judge(run: &Run, artifact: &str, entries: &[Entry]) -> Result<Judged> {
    let (standing, last) = (run.standing(artifact)?, entries.last());
    let untrusted = |reason: &str| Ok((Status::Untrusted, Some(reason.to_owned())));
    let record = match (last, &standing) {
        (Some(entry), Standing::Rejected(record))
            if entry.is_pending() && entry.requested_at() > record.time() =>
        {
            return Ok((Status::Pending, Some(derive::earlier_rejection(record))));
        }
        (Some(entry), _) if entry.status() != EntryStatus::Approved => {
            return Ok(derive::from_queue(
                entry,
                "its queue entry has an unknown status",
            ));
        }
        (_, Standing::Rejected(_)) => return Ok((Status::Rejected, None)),
        (_, Standing::Consumed(_) | Standing::Revived(_)) => return Ok((Status::Consumed, None)),
        (_, Standing::Untrusted(reason)) => return untrusted(reason),
        (_, Standing::Unanswered | Standing::Changed(_)) => {
            return untrusted("the run has no record that bears out the queue's answer");
        }
        (_, Standing::Approved(trusted)) => trusted.record(),
    };
    let Some(entry) =
        last.filter(|entry| entry.is_validly_approved() && queue::distrust(entries).is_none())
    else {
        return untrusted("it has no valid entry in the queue");
    };
    let approver = record.approver().unwrap_or_default();
    if is_spent(record, entries) {
        return Ok((Status::Consumed, None));
    }
    if !Managers::of(run.snapshot)?.allow(approver) {
        return untrusted(&format!("{approver}, who approved it, is not a manager"));
    }
    if is_self_approval(entry, approver) && access::has_other_approver(run.snapshot, approver)? {
        return untrusted(&format!("{approver} both asked for it and approved it"));
    }
    let checkpoint = Kind::of(artifact)
        .restored_stage(&run.id)
        .and_then(|stage| Slot::of(run, stage).verify().ok());
    Ok(
        match checkpoint.is_some_and(|checkpoint| fits(record, &checkpoint)) {
            true => (Status::Approved, None),
            false => (
                Status::Changed,
                Some(format!(
                    "the checkpoint has changed since {approver} approved restoring it"
                )),
            ),
        },
    )
}

/// The Hub marks only the queue when it uses an approval, and that mark outlasts a new request.
pub(super) fn is_spent(record: &Record, entries: &[Entry]) -> bool {
    entries
        .iter()
        .any(|entry| entry.consumed_at().is_some() && entry.consumed_at() >= record.time())
}

pub(super) fn is_self_approval(entry: &Entry, approver: &str) -> bool {
    entry
        .requested_by
        .as_deref()
        .is_some_and(|requester| access::same_name(requester, approver))
}

/// RStack's signature does not cover `checkpoint_sha256`, but does cover the id. So our ids end
/// with the digest too.
pub(super) fn bind_id(id: &str, checkpoint_sha256: &str) -> String {
    format!("{id}-{checkpoint_sha256}")
}

fn fits(record: &Record, checkpoint: &Verified) -> bool {
    let digest = checkpoint.tree().sha256();
    let by_id = record
        .id()
        .filter(|id| id.starts_with(ID_PREFIX))
        .map(|id| id.ends_with(&digest));
    match (by_id, record.checkpoint_sha256()) {
        (None, None) => checkpoint.created_at.is_some() && checkpoint.created_at < record.time(),
        (by_id, stated) => by_id.unwrap_or(true) && stated.is_none_or(|stated| stated == digest),
    }
}
