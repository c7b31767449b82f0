//! Noticing that our signing key is not the harness's, since we would then misjudge every gate.

use crate::core::base::error::{AccessError, Result};
use crate::core::base::store::{Project, RunId};
use crate::core::rstack::records::approvals::{Record, Records};
use crate::core::rstack::run::{Run, Snapshot};
use crate::core::trust::access::Caller;
use crate::core::trust::journal::Lookup;

/// How many of the newest runs stand for the project.
const SAMPLE: usize = 5;

/// What is wrong with the key, judged from `target` and the newest runs.
pub fn mismatch(project: &Project, target: Option<&RunId>) -> Option<&'static str> {
    let mut has_signed = false;
    let mut verifies = |run: &RunId| {
        let records = Records::read(&project.run_dir(run), run, None)
            .map(|records| records.all)
            .unwrap_or_default();
        let mut signed = records
            .iter()
            .filter(|record| record.is_signed())
            .peekable();
        has_signed |= signed.peek().is_some();
        project
            .key()
            .is_some_and(|key| signed.any(|record| record.is_signed_by(key)))
    };
    if target.is_some_and(&mut verifies)
        || project
            .run_ids()
            .unwrap_or_default()
            .iter()
            .rev()
            .take(SAMPLE)
            .any(verifies)
    {
        return None;
    }
    (has_signed && !is_rekeyed(project)).then_some(match project.key() {
        None => "this project's approvals are signed, but RSTACK_APPROVAL_SIGNING_KEY is not set",
        Some(_) => "RSTACK_APPROVAL_SIGNING_KEY verifies none of the newest runs' signed approvals",
    })
}

pub fn warning(project: &Project, target: Option<&RunId>) -> Option<String> {
    mismatch(project, target)
        .map(|mismatch| format!("{mismatch}, so the harness may judge them differently"))
}

/// Whether nothing shows that this project has ever used a signing key.
pub fn is_never_signed(project: &Project) -> bool {
    let keyless = project.without_key();
    let snapshot = Snapshot::new(&keyless);
    let is_enrolled_under_key = snapshot.own.journal().is_ok_and(|journal| {
        journal
            .first_enrolment()
            .is_some_and(|first| first.key_id.is_some())
    });
    let shows_signing = |run: &Run| {
        let Ok(records) = run.records() else {
            return false;
        };
        // RStack has rejected a record in which only a missing signature could be at fault.
        let is_rejected_unsigned = |record: &Record| {
            record.failures.is_empty()
                && run
                    .history()
                    .is_ok_and(|history| history.has_reported(record))
        };
        records.all.iter().any(|record| {
            record.is_signed() || (!run.is_finished() && is_rejected_unsigned(record))
        })
    };
    let ids = snapshot.run_ids(None).unwrap_or_default();
    !is_enrolled_under_key
        && !is_rekeyed(project)
        && !ids.iter().rev().any(|id| shows_signing(&snapshot.run(id)))
}

/// Whether a key is set, although the project is at work without one. A signed record would then
/// tell every other manager that they lack the key.
pub fn would_be_first(project: &Project) -> bool {
    let keyless = project.without_key();
    let snapshot = Snapshot::new(&keyless);
    let has_accepted_unsigned = |id: &RunId| {
        let run = snapshot.run(id);
        let has_begun = || {
            run.history()
                .is_ok_and(|history| history.tasks.values().any(|task| task.attempts > 0))
        };
        run.records().is_ok_and(|records| {
            records
                .all
                .iter()
                .any(|record| record.says_approved() && (record.stamp().is_some() || has_begun()))
        })
    };
    project.key().is_some()
        && is_never_signed(project)
        && snapshot
            .run_ids(None)
            .unwrap_or_default()
            .iter()
            .rev()
            .any(has_accepted_unsigned)
}

fn is_rekeyed(project: &Project) -> bool {
    project.key().is_some() && Lookup::open(project).is_ok_and(|journal| journal.is_rekeyed)
}

pub fn require(project: &Project, target: Option<&RunId>, caller: &Caller) -> Result<()> {
    match mismatch(project, target) {
        Some(mismatch) if !caller.signing_changed => Err(AccessError::WrongKey(mismatch).into()),
        _ => Ok(()),
    }
}
