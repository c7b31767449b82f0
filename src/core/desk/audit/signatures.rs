//! Each statement in the journal, and each approval that the named signers have not signed.

use super::finding::FindingCode;
use super::{AuditResults, Finding, Unproven, UnprovenCode};
use crate::core::base::error::{Location, Result};
use crate::core::base::store::RunId;
use crate::core::rstack::gates::{self, RunGate};
use crate::core::rstack::run::Snapshot;
use crate::core::trust::journal::Checked;
use crate::core::trust::signatures::Signers;

/// What is wrong with the signature in a journal entry. With `place`, it must also have been made for that.
pub(super) fn check_entry(
    checked: &Checked,
    at: impl FnOnce() -> Location,
    place: Option<&String>,
) -> Option<Finding> {
    let fault = match checked.entry.act.signature()? {
        Err(why) => why.to_owned(),
        Ok(verified) if place.is_some_and(|place| verified.statement().place != *place) => format!(
            "it was signed for another place: {}",
            verified.statement().place
        ),
        Ok(_) => return None,
    };
    Some(Finding::new(
        FindingCode::BadSignature,
        at(),
        format!("entry {}: {fault}", checked.entry.seq),
        &checked.hash,
    ))
}

/// List each approval that none of these signers has signed.
pub(super) fn check_approvals(
    snapshot: &Snapshot,
    only: Option<&RunId>,
    signers: &Signers,
    results: &mut AuditResults,
) -> Result<()> {
    let is_approved_gate = |gate: &&RunGate| gate.approval().is_some();
    for request in gates::list(snapshot, only)?
        .value
        .iter()
        .filter(is_approved_gate)
    {
        if let Some(why) = gates::signature_fault(snapshot, request, signers)? {
            let run = request
                .run_id
                .as_ref()
                .map(|run| format!(" in {run}"))
                .unwrap_or_default();
            results.unproven.push(Unproven::new(
                UnprovenCode::NoSignature,
                format!("the approval of {}{run}: {why}", request.artifact()),
            ));
        }
    }
    Ok(())
}
