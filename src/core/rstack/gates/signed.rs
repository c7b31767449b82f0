//! Whether one of the named signers stands behind an approval. Whoever can write the project can
//! rewrite the journal too, so everything is checked against the statement.

use super::{GateDetails, RunGate};
use crate::core::base::error::{Error, Result};
use crate::core::base::store::json;
use crate::core::gate::Verdict;
use crate::core::rstack::run::Snapshot;
use crate::core::trust::identity;
use crate::core::trust::signatures::{Signers, Statement};

impl RunGate {
    /// What ties a statement to one answer: how many records came before it or, in the queue, when
    /// it was asked for.
    pub(super) fn occasion(&self, earlier_records: Option<usize>) -> Option<String> {
        match earlier_records {
            Some(count) => Some(format!("record {} of this gate", count + 1)),
            None => Some(format!("the request of {}", self.asked.at?)),
        }
    }
}

/// Why the approval that a gate has is not theirs.
pub fn signature_fault(
    snapshot: &Snapshot,
    request: &RunGate,
    signers: &Signers,
) -> Result<Option<String>> {
    let signature = request.approval().and_then(|approval| {
        Some((
            approval,
            approval
                .provenance
                .answer_entry
                .as_ref()?
                .signature
                .as_ref()?,
        ))
    });
    let Some((approval, signature)) = signature else {
        return Ok(Some("it has no signature".to_owned()));
    };
    if signers.teams() > 1 {
        return Ok(Some(
            "one signature cannot speak for several teams".to_owned(),
        ));
    }
    if let (_, Some(fault)) = signers.holder(signature.key()) {
        return Ok(Some(fault));
    }
    let Statement {
        place, claim, name, ..
    } = signature.statement();
    if *place != identity::place(snapshot.project)? {
        return Ok(Some(format!("it was signed for another place: {place}")));
    }

    let run = snapshot.existing_run(request.run_id.as_ref());
    let artifact = request.artifact();
    let is_this_gate = claim.action == json::word(&Verdict::Approve)
        && claim.run == request.run_id.as_ref().map(ToString::to_string)
        && claim.target.as_ref() == Some(&artifact);
    let fits = match run.as_ref().zip(approval.record) {
        // A countersignature of a used approval opens nothing.
        _ if !request.state.is_approved() => true,
        Some((run, index)) => {
            let records = run.records()?;
            let details = GateDetails::read(snapshot, request.clone());
            let record = records
                .all
                .get(index)
                .ok_or_else(|| Error::changed(&artifact))?;
            let earlier = records
                .history(&artifact)
                .filter(|earlier| earlier.index < index)
                .count();
            claim.occasion == request.occasion(Some(earlier))
                && claim.sha256 == details.digest()
                && record.seen_sha256() == claim.sha256.map(String::from).as_deref()
                && record.approver() == Some(name)
                && record.comments().unwrap_or_default()
                    == claim.comment.as_deref().unwrap_or_default()
        }
        None => claim.occasion == request.occasion(None),
    };
    Ok((!is_this_gate || !fits).then(|| "its signature is for another answer".to_owned()))
}
