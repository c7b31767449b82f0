//! The answer that a script gets when it asks whether a gate is open.

use super::RunGate;
use crate::core::base::error::{AccessError, GateError, Result};
use crate::core::gate::Proof;
use crate::core::rstack::content::Difference;
use crate::core::rstack::run::{Run, Snapshot};
use crate::core::rstack::{evidence, signing_key};
use crate::core::trust::journal::Doubt;
use crate::core::trust::signatures::Signers;

/// What a script asks beyond the gate's own rule.
#[derive(Clone, Copy, Default)]
pub struct Demands<'a> {
    /// One of these must have signed it.
    pub signers: Option<&'a Signers>,
    /// A person must be known to have given the approval.
    pub strict: bool,
    /// The caller knows that the signing key is not the one on the project's records.
    pub signing_changed: bool,
}

/// Succeed only if the request's gate would open now.
pub fn verdict(snapshot: &Snapshot, request: &RunGate, demands: Demands) -> Result<()> {
    let artifact = request.artifact();
    let run = snapshot.existing_run(request.run_id.as_ref());
    let mut record = None;
    if let Some(run) = &run {
        // "Could not tell" is not "no".
        run.manifest()?;
        record = run.records()?.latest(&artifact);
        if let Err(error) = run.known()
            && !error.is_permission_denied()
        {
            return Err(error);
        }
    }
    request.state.require_approved(
        artifact.clone(),
        request.reference(),
        request.answered_by(),
        request.note().as_deref(),
        request.comment(),
    )?;
    request.require_quorum(snapshot)?;
    // Without the key a signature cannot be checked, but a record that has none is known to fail
    // under it.
    if !demands.signing_changed
        && record.is_some_and(|record| !record.is_signed())
        && let Some(mismatch) = signing_key::mismatch(snapshot.project, request.run_id.as_ref())
    {
        return Err(AccessError::Unsigned { artifact, mismatch }.into());
    }
    let mut why = None;
    if let Some(signers) = demands.signers {
        why = super::signature_fault(snapshot, request, signers)?;
    }
    if demands.strict || demands.signers.is_some() {
        why = why
            .or_else(|| run.as_ref().and_then(|run| changed_work(run, request)))
            .or_else(|| weakness(request))
            .or_else(|| doubt(snapshot, request).map(|doubt| doubt.to_string()));
    }
    if let Some(why) = why {
        return Err(GateError::NotProven {
            artifact,
            why,
            reference: request.reference(),
        }
        .into());
    }
    Ok(())
}

/// What a strict caller would refuse an open gate for, where anyone else should still be told.
pub fn caution(snapshot: &Snapshot, request: &RunGate) -> Option<String> {
    if request.evidence_changed {
        return changed_work(&snapshot.existing_run(request.run_id.as_ref())?, request);
    }
    if request.state.is_approved()
        && let Some(doubt) = doubt(snapshot, request)
    {
        return Some(doubt.to_string());
    }
    request.unproven()
}

fn doubt(snapshot: &Snapshot, request: &RunGate) -> Option<Doubt> {
    let doubt = match snapshot.existing_run(request.run_id.as_ref()) {
        Some(run) => run.known().map(|known| known.doubt),
        None => snapshot.known_of_queue().map(|known| known.doubt),
    };
    doubt.unwrap_or(Some(Doubt::Unreadable))
}

fn changed_work(run: &Run, request: &RunGate) -> Option<String> {
    let pins = request.pins()?;
    let changes = evidence::changes_since(run, pins);
    let name = request.answered_by().unwrap_or("anyone");
    if let Some(stage) = pins
        .stages
        .iter()
        .find(|stage| !evidence::has_passed(**stage, run.readable_tasks()))
    {
        return Some(format!(
            "{stage}, which {name} was shown, is being done again"
        ));
    }
    (!changes.is_empty()).then(|| {
        format!(
            "the work that {name} was shown has changed since: {}",
            Difference::list(&changes)
        )
    })
}

/// Why a strict caller should not go by this approval.
fn weakness(request: &RunGate) -> Option<String> {
    let backing = request.approval().map(|approval| &approval.backing);
    let name = request.answered_by().unwrap_or("anyone");
    match backing {
        Some(backing) if backing.is_firm => None,
        Some(backing) if backing.proof == Proof::Hub => Some(format!(
            "only its own record says that {name} gave it in the Hub, and no signature bears that \
             out"
        )),
        _ => Some(format!("nothing shows that {name} really gave it")),
    }
}
