//! The answers that lack proof, have outlived their evidence, or fall short of their quorum.
//!
//! Each is listed as unproven. While it opens a gate, it is a finding too.

use std::collections::BTreeSet;

use super::{AuditResults, Finding, FindingCode, Unproven, UnprovenCode};
use crate::core::base::remedy::Remedy;
use crate::core::base::store::{Project, RunId, Stage};
use crate::core::rstack::content::Difference;
use crate::core::rstack::decisions::{self, DecisionWithProof};
use crate::core::rstack::gates::{Queue, RunGate};
use crate::core::rstack::provenance;
use crate::core::rstack::run::{Run, Snapshot};
use crate::core::trust::change::{Intent, Unfinished};

#[derive(PartialEq)]
pub(super) struct AnswerFinding {
    run: Option<RunId>,
    /// The artifact or the decision.
    target: String,
    finding: Finding,
}

/// The findings that a second look bears out. An honest answer lacks its journal entry for a moment
/// while it is being given, and after a crash until the next change.
pub(super) fn confirm(project: &Project, mut suspects: Vec<AnswerFinding>) -> Vec<Finding> {
    if suspects.is_empty() {
        return Vec::new();
    }
    // An intent goes only once its entry is written, so in this order one of the two is seen.
    for Unfinished { intent, .. } in Intent::all(project).value {
        suspects.retain(|one| {
            intent.subject.run_id() != one.run
                || intent.subject.target.as_ref() != Some(&one.target)
        });
    }
    let snapshot = Snapshot::new(project);
    let queue = Queue::read(&snapshot, None).value;
    let mut again = AuditResults::default();
    check_hubs_writes(&snapshot, &queue, &mut again);
    for id in BTreeSet::from_iter(suspects.iter().filter_map(|one| one.run.as_ref())) {
        check_run(&snapshot.run(id), &queue, &mut again);
    }
    suspects.retain(|one| again.of_answers.contains(one));
    suspects.into_iter().map(|one| one.finding).collect()
}

pub(super) fn check_hubs_writes(snapshot: &Snapshot, queue: &Queue, results: &mut AuditResults) {
    for gate in queue.requests_outside(snapshot, &snapshot.run_ids(None).unwrap_or_default()) {
        if gate.kind.is_queue_only() {
            check_gate(snapshot, &gate, results);
        }
    }
}

pub(super) fn check_run(run: &Run, queue: &Queue, results: &mut AuditResults) {
    let has_quorums = run
        .snapshot
        .quorums()
        .is_ok_and(|quorums| !quorums.now.rules.is_empty());
    let has_our_answers = !run
        .journal_view()
        .is_ok_and(|known| known.answers.is_empty());
    if !has_quorums && !has_our_answers && provenance::enrolled_at(run.snapshot).is_none() {
        return;
    }
    for gate in queue.requests_of(run) {
        check_gate(run.snapshot, &gate, results);
        let changes = gate.changes(run);
        if gate.state.is_approved() && !changes.is_empty() {
            let detail = format!(
                "the work behind {} has changed since it was approved: {}",
                name(&gate),
                Difference::list(&changes)
            );
            results
                .of_answers
                .push(finding(FindingCode::EvidenceChanged, &gate, detail.clone()));
            results
                .unproven
                .push(Unproven::new(UnprovenCode::EvidenceChanged, detail));
        }
    }
    check_decisions(run, results);
}

fn check_gate(snapshot: &Snapshot, gate: &RunGate, results: &mut AuditResults) {
    if gate.unproven().is_some() {
        let by = gate.answered_by().unwrap_or("anyone");
        let detail = format!("nothing shows that {by} really approved {}", name(gate));
        if gate.state.is_approved() {
            results
                .of_answers
                .push(finding(FindingCode::NoProof, gate, detail.clone()));
        }
        results
            .unproven
            .push(Unproven::new(UnprovenCode::NoProof, detail));
    }
    if let Some(why) = gate.flagged_shortfall(snapshot) {
        let detail = format!("{} is open, but {why}", name(gate));
        results
            .unproven
            .push(Unproven::new(UnprovenCode::NoQuorum, detail));
    }
}

fn check_decisions(run: &Run, results: &mut AuditResults) {
    let Ok(file) = run.decisions() else {
        return;
    };
    let last_stage = Stage::all().last().expect("there are stages");
    let opening_gates = decisions::unproven_before(run, last_stage).unwrap_or_default();
    for decision in &file.all {
        let decided = DecisionWithProof::new(run, decision);
        let Some(why) = decided.unproven() else {
            continue;
        };
        let detail = format!("{why} in {}", run.id);
        if opening_gates.contains(&decided) {
            let location = file.path.location(Some(decision.line));
            results.of_answers.push(AnswerFinding {
                run: Some(run.id.clone()),
                target: decision.decision_id.clone(),
                finding: Finding::about_answer(
                    FindingCode::NoProof,
                    location,
                    detail.clone(),
                    decided.countersign_remedy(),
                ),
            });
        }
        results
            .unproven
            .push(Unproven::new(UnprovenCode::NoProof, detail));
    }
}

fn finding(code: FindingCode, gate: &RunGate, detail: String) -> AnswerFinding {
    let remedy = Remedy::ApproveAgain {
        reference: gate.reference(),
    };
    AnswerFinding {
        run: gate.run_id.clone(),
        target: gate.artifact(),
        finding: Finding::about_answer(code, gate.location.clone(), detail, remedy),
    }
}

fn name(gate: &RunGate) -> String {
    match &gate.run_id {
        Some(run) => format!("{} in {run}", gate.kind.short_name()),
        None => gate.artifact(),
    }
}
