//! Noticing that our signing key is not the harness's, since we would then misjudge every gate.

use super::Caller;
use crate::core::error::{AccessError, Result};
use crate::core::journal;
use crate::core::records::approvals::Records;
use crate::core::store::{Project, RunId};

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
    (has_signed && !journal::is_rekeyed(project)).then_some(match project.key() {
        None => "this project's approvals are signed, but RSTACK_APPROVAL_SIGNING_KEY is not set",
        Some(_) => "RSTACK_APPROVAL_SIGNING_KEY verifies none of the newest runs' signed approvals",
    })
}

pub fn warning(project: &Project, target: Option<&RunId>) -> Option<String> {
    mismatch(project, target)
        .map(|mismatch| format!("{mismatch}, so the harness may judge them differently"))
}

pub fn require(project: &Project, target: Option<&RunId>, caller: &Caller) -> Result<()> {
    mismatch(project, target)
        .filter(|_| !caller.signing_changed)
        .map_or(Ok(()), |mismatch| {
            Err(AccessError::WrongKey(mismatch).into())
        })
}
