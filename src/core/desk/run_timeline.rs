//! The latest things that happened in one run: its claims, verdicts, answers and decisions.

use schemars::JsonSchema;
use serde::Serialize;

use crate::core::base::store::json;
use crate::core::base::time::Time;
use crate::core::gate::{Proof, Status};
use crate::core::rstack::provenance::Provenance;
use crate::core::rstack::records::events;
use crate::core::rstack::run::Run;

const EVENTS_SHOWN: usize = 8;

#[derive(Serialize, JsonSchema)]
pub struct RunEvent {
    pub at: Option<Time>,
    /// The person who answered or decided.
    pub by: Option<String>,
    /// What shows that they really did.
    pub proof: Option<Proof>,
    pub what: String,
}

/// Oldest first. A file that cannot be read adds nothing here, and is among the run's problems.
pub fn latest(run: &Run) -> Vec<RunEvent> {
    let mut all = Vec::new();
    let wanted =
        |kind: &[u8]| matches!(kind, b"task_started" | b"task_validated" | b"task_reopened");
    let _ = events::scan(&run.dir, wanted, |event| {
        let task = event
            .task_id
            .as_ref()
            .map_or("a task", |task| task.as_str());
        let what = match event.kind() {
            "task_started" => format!("{task} was claimed"),
            "task_reopened" => format!("{task} was reopened"),
            _ => format!(
                "{task} was validated: {}",
                event.fields().text("status").unwrap_or_default()
            ),
        };
        all.push(RunEvent {
            at: event.time(),
            by: None,
            proof: None,
            what,
        });
    });
    for record in run.records().iter().flat_map(|records| &records.all) {
        if let Some(verdict) = record.verdict().filter(|_| record.failures.is_empty()) {
            all.push(RunEvent {
                at: record.time(),
                by: record.approver().map(String::from),
                proof: Some(Provenance::for_record(run, record).writers_proof()),
                what: format!(
                    "{} {}",
                    json::word(&Status::from(verdict)),
                    record.artifact().unwrap_or_default()
                ),
            });
        }
    }
    for entry in run.journal_view().iter().flat_map(|known| &known.answers) {
        if entry
            .answer
            .as_ref()
            .is_some_and(|answer| answer.is_unrecorded)
        {
            all.push(RunEvent {
                at: Some(entry.at),
                by: Some(entry.actor.clone()),
                proof: Some(entry.proof),
                what: format!("approved {}, as one of several", entry.target),
            });
        }
    }
    for decision in run
        .decisions()
        .iter()
        .flat_map(|file| &file.all)
        .filter(|decision| !decision.is_pending())
    {
        all.push(RunEvent {
            at: decision.closed_at(),
            by: Some(decision.resolved_by.clone()),
            proof: Provenance::for_decision(run, decision).map(|provenance| provenance.proof),
            what: format!("{} {}", json::word(&decision.status), decision.decision_id),
        });
    }
    all.sort_by_key(|event| event.at);
    all.split_off(all.len().saturating_sub(EVENTS_SHOWN))
}
