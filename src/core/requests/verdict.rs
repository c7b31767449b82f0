//! The answer that a script gets when it asks whether a gate is open.

use super::Request;
use crate::core::access::signing;
use crate::core::error::{AccessError, GateError, Result};
use crate::core::gate::State;
use crate::core::run::Snapshot;
use crate::core::store::json;

/// Succeed only if the request's gate would open now.
pub fn verdict(snapshot: &Snapshot, request: &Request, signing_changed: bool) -> Result<()> {
    let artifact = request.artifact();
    let run = snapshot.existing_run(request.run_id.as_ref());
    let mut record = None;
    if let Some(run) = &run {
        // "Could not tell" is not "no".
        run.manifest()?;
        record = run.records()?.latest(&artifact);
    }
    let why = |why: Option<&str>| why.map(|why| format!(": {why}")).unwrap_or_default();
    match request.state {
        State::Approved(_) => {}
        State::Rejected(_) | State::Expired | State::Withdrawn => {
            let by = request
                .answered_by()
                .map(|name| format!(" by {name}"))
                .unwrap_or_default();
            let how = by + &why(request.note().as_deref().or(request.comment()));
            return Err(GateError::Rejected { artifact, how }.into());
        }
        _ => {
            let state = json::word(&request.status()) + &why(request.note().as_deref());
            return Err(GateError::NotApproved {
                artifact,
                state,
                reference: request.reference(),
            }
            .into());
        }
    }
    // Without the key a signature cannot be checked, but a record that has none is known to fail under it.
    if !signing_changed
        && record.is_some_and(|record| !record.is_signed())
        && let Some(mismatch) = signing::mismatch(snapshot.project, request.run_id.as_ref())
    {
        return Err(AccessError::Unsigned { artifact, mismatch }.into());
    }
    Ok(())
}
