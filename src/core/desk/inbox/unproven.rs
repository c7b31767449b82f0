//! The items for answers that nobody is known to have given, or to have given on what is there now.

use super::item::{AllowedAction, Availability, Item, ItemType, Severity};
use crate::core::base::error::Location;
use crate::core::base::js;
use crate::core::base::remedy::Remedy;
use crate::core::gate::Proof;
use crate::core::rstack::content::Difference;
use crate::core::rstack::decisions::DecisionWithProof;
use crate::core::rstack::gates::RunGate;
use crate::core::rstack::records::decisions::Decision;
use crate::core::rstack::run::{Run, Snapshot};

const DIFF_CHARS: usize = 8000;

/// The item for an approval that lacks proof or a quorum. A gate that asks again gets none, since
/// approving it there would be a new grant.
pub(super) fn approval_item(
    snapshot: &Snapshot,
    request: &RunGate,
    is_history: bool,
) -> Option<Item> {
    if is_history && !request.state.is_approved() {
        return None;
    }
    let detail = request.flagged_shortfall(snapshot).or(request.unproven())?;
    let reference = request.reference();
    let approval = request.approval()?;
    let title = format!(
        "Countersign or withdraw the approval of {}",
        request.kind.short_name()
    );
    Some(Item {
        detail: Some(detail),
        run_id: request.run_id.clone(),
        task_id: request.task_id.clone(),
        artifact: Some(request.artifact()),
        reference: Some(reference.clone()),
        created_at: approval.at,
        proof: Some(approval.provenance.proof),
        approved_by: request.approved_by(),
        allowed_actions: vec![AllowedAction::Approve, AllowedAction::Reject],
        remedy: Some(Remedy::Approve { reference }),
        ..item(request.id(), title, request.location.clone())
    })
}

pub(super) fn changed_evidence_item(run: &Run, request: &RunGate) -> Option<Item> {
    if !request.evidence_changed {
        return None;
    }
    let changes = request.changes(run);
    let quorum = request
        .note()
        .map(|note| format!("; {note}"))
        .unwrap_or_default();
    let diff: String = changes
        .iter()
        .filter_map(|file| {
            file.diff
                .clone()
                .or(file.note.as_ref().map(|note| format!("({note})\n")))
        })
        .collect();
    let reference = request.reference();
    let by = request.answered_by().unwrap_or_default();
    let title = format!(
        "The work behind {} has changed since {by} approved it",
        request.kind.short_name()
    );
    Some(Item {
        detail: Some(format!(
            "RStack's gate stays open: {}{quorum}",
            Difference::list(&changes)
        )),
        approved_by: request.approved_by(),
        diff: Some(js::cut(&diff, DIFF_CHARS).to_owned()),
        run_id: request.run_id.clone(),
        artifact: Some(request.artifact()),
        reference: Some(reference.clone()),
        created_at: request.answered_at(),
        proof: request.proof(),
        availability: Availability::Available,
        allowed_actions: vec![AllowedAction::Approve, AllowedAction::Reject],
        remedy: Some(Remedy::Approve { reference }),
        ..Item::new(
            ItemType::Audit,
            format!("evidence:{}", request.id()),
            Severity::High,
            title,
            request.location.clone(),
        )
    })
}

pub(super) fn decision_item(decided: &DecisionWithProof, source: Location) -> Option<Item> {
    let detail = decided.unproven()?;
    let Decision {
        decision_id,
        run_id,
        question,
        ..
    } = &decided.decision;
    Some(Item {
        detail: Some(detail),
        run_id: Some(run_id.clone()),
        reference: Some(decision_id.clone()),
        created_at: decided.closed_at(),
        allowed_actions: vec![AllowedAction::Resolve, AllowedAction::Waive],
        remedy: Some(decided.countersign_remedy()),
        ..item(
            format!("{run_id}:{decision_id}"),
            format!("Countersign or change the answer to {decision_id}: {question}"),
            source,
        )
    })
}

fn item(id: String, title: String, source: Location) -> Item {
    Item {
        proof: Some(Proof::None),
        availability: Availability::Available,
        ..Item::new(
            ItemType::Audit,
            format!("unproven:{id}"),
            Severity::High,
            title,
            source,
        )
    }
}
