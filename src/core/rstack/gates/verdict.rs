//! Whether `rstackctl` goes by an approval: in `check` and `wait`, in the cockpit, and in the audit.
//!
//! RStack opens a gate on any well-formed record. We also ask who gave it, and on what.

use super::RunGate;
use crate::core::base::error::{AccessError, Error, GateError, Result};
use crate::core::gate::Proof;
use crate::core::rstack::content::Difference;
use crate::core::rstack::run::{Run, Snapshot};
use crate::core::rstack::{evidence, signing_key};
use crate::core::trust::journal::JournalFault;
use crate::core::trust::signatures::Signers;

/// The options of `approvals check`.
#[derive(Clone, Copy, Default)]
pub struct CheckOptions<'a> {
    /// The signers, one of whom must have signed the approval.
    pub signers: Option<&'a Signers>,
    /// A person must be known to have given the approval, on the work as it is now.
    pub strict: bool,
    /// The caller knows that the signing key is not the one on the project's records.
    pub signing_changed: bool,
}

/// Succeed only if a script may go by the request's approval now.
pub fn verdict(snapshot: &Snapshot, request: &RunGate, demands: CheckOptions) -> Result<()> {
    let artifact = request.artifact();
    let run = snapshot.existing_run(request.run_id.as_ref());
    let mut record = None;
    if let Some(run) = &run {
        // A file that cannot be read is an error of its own, so that a script can tell it from a no.
        run.manifest()?;
        record = run.records()?.latest(&artifact);
        if let Err(error) = run.journal_view()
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
    if let Some(signers) = demands.signers
        && let Some(why) = super::signature_fault(snapshot, request, signers)?
    {
        return Err(request.not_proven(why));
    }
    if (demands.strict || demands.signers.is_some())
        && let Some(why) = strict_objection(snapshot, request)
    {
        return Err(request.not_proven(why));
    }
    Ok(())
}

/// Why a strict `check` refuses this open gate. Unlike the cockpit, it also wants proof of the Hub's
/// answers, and of those from before the first enrolment.
pub fn strict_objection(snapshot: &Snapshot, request: &RunGate) -> Option<String> {
    let name = request.answered_by().unwrap_or("anyone");
    let why = match request.approval().map(|approval| &approval.provenance) {
        Some(provenance) if provenance.is_hard_to_forge => return request.objection(snapshot),
        Some(provenance) if provenance.proof == Proof::Hub => format!(
            "only its own record says that {name} gave it in the Hub, and no signature bears that out"
        ),
        _ if snapshot
            .own
            .journal()
            .is_err_and(|error| error.is_permission_denied()) =>
        {
            format!("you may not read the journal, which alone could show that {name} gave it")
        }
        _ => format!("nothing shows that {name} really gave it"),
    };
    Some(why)
}

impl RunGate {
    /// Fail if the gate is open, and the cockpit may not go by that.
    pub fn require_sound(&self, snapshot: &Snapshot) -> Result<()> {
        self.require_quorum(snapshot)?;
        match self.objection(snapshot) {
            Some(why) => Err(self.not_proven(why)),
            None => Ok(()),
        }
    }

    pub(super) fn not_proven(&self, why: String) -> Error {
        GateError::NotProven {
            artifact: self.artifact(),
            why,
            reference: self.reference(),
        }
        .into()
    }

    /// What speaks against going by an open gate: changed work, no proof, or a journal that may have
    /// lost a later answer.
    pub fn objection(&self, snapshot: &Snapshot) -> Option<String> {
        if !self.state.is_approved() {
            return None;
        }
        let run = snapshot.existing_run(self.run_id.as_ref());
        if let Some(run) = &run
            && let Some(why) = self.changed_work(run)
        {
            return Some(why);
        }
        if let Some(why) = self.unproven() {
            return Some(why);
        }
        let known = match &run {
            Some(run) => run.journal_view(),
            None => snapshot.queue_journal_view(),
        };
        let doubt = known.map_or(Some(JournalFault::Unreadable), |known| known.doubt)?;
        Some(format!("{doubt}; see `rstackctl audit verify`"))
    }

    fn changed_work(&self, run: &Run) -> Option<String> {
        let name = self.answered_by().unwrap_or("anyone");
        for stage in self.pins().iter().flat_map(|pins| &pins.stages) {
            if !evidence::has_passed(*stage, run.readable_tasks()) {
                return Some(format!(
                    "{stage}, which {name} was shown, is being done again"
                ));
            }
        }
        let mut changes = self.changes_in_run(run);
        changes.extend(self.changes_in_code(run));
        if changes.is_empty() {
            return None;
        }
        Some(format!(
            "the work that {name} was shown has changed since: {}",
            Difference::list(&changes)
        ))
    }
}
