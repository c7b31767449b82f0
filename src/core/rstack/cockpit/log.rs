//! The ledger as a person reads it.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::core::base::error::Result;
use crate::core::base::store::{Project, RunId, WithProblems};
use crate::core::base::time::Time;
use crate::core::rstack::records::ledger::{self, LedgerLine, LedgerPhase};
use crate::core::trust::change::Intent;
use crate::core::trust::journal::Stamp;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct LogEntry {
    pub ts: Option<Time>,
    pub phase: Option<LedgerPhase>,
    pub key: Option<String>,
    pub action: Option<String>,
    pub run_id: Option<String>,
    pub stage_id: Option<String>,
    pub actor: Option<String>,
    /// A `started` line that nothing has ended reads `in_progress` or, if its `rstackctl` has
    /// died, `interrupted`.
    pub outcome: Option<String>,
    pub detail: Option<String>,
    /// `cli` or `business-hub`.
    pub source: String,
}

/// The ledger's lines, oldest first.
pub fn log(project: &Project, only: Option<&RunId>) -> Result<WithProblems<Vec<LogEntry>>> {
    // List the running actions before reading the ledger, or one that ends meanwhile would look
    // dead.
    let running: Vec<_> = Intent::all(project)
        .value
        .into_iter()
        .filter(|act| act.is_running)
        .map(|act| act.intent.stamp.act_id)
        .collect();
    let mut entries = Vec::new();
    let mut unended = HashMap::new();
    let problems = ledger::path(project).scan_for(
        only.map(RunId::as_str).as_slice(),
        |line: LedgerLine, _| {
            if only.is_some_and(|run| line.run_id.as_deref() != Some(run.as_str())) {
                return;
            }
            match line.idempotency_key.0.clone() {
                Some(key) if line.is(LedgerPhase::Started) => {
                    drop(unended.insert(key, (entries.len(), line.stamp())))
                }
                Some(key) => drop(unended.remove(&key)),
                None => {}
            }
            entries.push(LogEntry::from(line));
        },
    )?;
    for (index, stamp) in unended.into_values() {
        let has_died = stamp.is_some_and(|Stamp { act_id, .. }| {
            !running.contains(&act_id) && !Intent::is_running(project, &act_id)
        });
        let (outcome, detail) = if has_died {
            (
                "interrupted",
                "its process died; the next change records that",
            )
        } else {
            ("in_progress", "it has not ended")
        };
        entries[index].outcome = Some(outcome.to_owned());
        entries[index].detail = Some(detail.to_owned());
    }
    Ok(WithProblems {
        value: entries,
        problems,
    })
}

impl From<LedgerLine> for LogEntry {
    fn from(line: LedgerLine) -> Self {
        Self {
            ts: line.time(),
            detail: line.explanation(),
            phase: line.phase.0,
            key: line.idempotency_key.0,
            action: line.action.0,
            run_id: line.run_id.0,
            stage_id: line.stage_id.0,
            actor: line.actor.0,
            outcome: line.outcome.0,
            source: line.source.0.unwrap_or_else(|| "business-hub".to_owned()),
        }
    }
}
