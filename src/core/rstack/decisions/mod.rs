//! Finding, adding and closing decisions.

mod add;
mod close;

use std::ops::Deref;

use crate::core::base::error::{InputError, Result};
use crate::core::base::js;
use crate::core::base::remedy::Remedy;
use crate::core::base::store::{RunId, Stage, WithProblems, json};
use crate::core::gate::Proof;
use crate::core::rstack::provenance::Provenance;
use crate::core::rstack::records::decisions::{Decision, DecisionStatus, ReadinessMode};
use crate::core::rstack::run::{Run, Snapshot};

pub use add::{AddDecision, AddPlan};
pub use close::{CloseDecision, ClosePlan, Closed};

/// A decision, and who is known to have closed it.
#[derive(Clone, Debug, PartialEq)]
pub struct DecisionWithProof {
    pub decision: Decision,
    pub provenance: Option<Provenance>,
}

/// Every decision of one run or of all, in file order. A damaged file is skipped.
pub fn list(
    snapshot: &Snapshot,
    only: Option<&RunId>,
) -> Result<WithProblems<Vec<DecisionWithProof>>> {
    let of_run = |run: &Run| {
        run.decisions()
            .iter()
            .flat_map(|file| &file.all)
            .map(|decision| DecisionWithProof::new(run, decision))
            .collect()
    };
    Ok(snapshot
        .map_runs(&snapshot.run_ids(only)?, of_run)
        .flatten())
}

/// Find a decision by its id. If a run has two with that id, a pending one is preferred, so that
/// each can be closed.
pub fn find(snapshot: &Snapshot, id: &str, run: Option<&str>) -> Result<DecisionWithProof> {
    let only = run.map(|run| snapshot.project.find_run(run)).transpose()?;
    let look = |run: &Run| -> Result<_> {
        let file = run.decisions()?;
        let pending = file.pending().find(|decision| decision.decision_id == id);
        Ok(pending
            .or(file.get(id))
            .map(|decision| DecisionWithProof::new(run, decision)))
    };
    let mut matches = Vec::new();
    for found in snapshot
        .map_runs(&snapshot.run_ids(only.as_ref())?, look)
        .value
    {
        // A file that cannot be read may hold the very decision that was meant.
        matches.extend(found?);
    }
    match matches.len() {
        0 => Err(InputError::NoDecision(id.to_owned()).into()),
        1 => Ok(matches.remove(0)),
        _ => Err(InputError::SeveralDecisions {
            typed: id.to_owned(),
            runs: matches
                .iter()
                .map(|found| found.run_id.to_string())
                .collect(),
        }
        .into()),
    }
}

/// The unproven answers without which the run would not be ready for this stage.
pub fn unproven_before(run: &Run, stage: Stage) -> Result<Vec<DecisionWithProof>> {
    let mut unproven = Vec::new();
    if run.readiness(stage)?.mode == ReadinessMode::Blocking {
        for decision in &run.decisions()?.all {
            let decided = DecisionWithProof::new(run, decision);
            if decided.is_unproven() && decision.due().is_none_or(|due| due <= stage) {
                unproven.push(decided);
            }
        }
    }
    Ok(unproven)
}

impl DecisionWithProof {
    pub fn new(run: &Run, decision: &Decision) -> Self {
        Self {
            provenance: Provenance::for_decision(run, decision),
            decision: decision.clone(),
        }
    }

    pub fn proof(&self) -> Option<Proof> {
        self.provenance.as_ref().map(|provenance| provenance.proof)
    }

    pub fn is_unproven(&self) -> bool {
        self.provenance
            .as_ref()
            .is_some_and(|provenance| provenance.is_unproven)
    }

    /// What to say of an answer that nobody is known to have given.
    pub fn unproven(&self) -> Option<String> {
        self.is_unproven().then(|| {
            format!(
                "nothing shows that {} really {} {}",
                self.resolved_by,
                json::word(&self.status),
                self.decision_id
            )
        })
    }

    /// The command that gives the answer an operator's proof or, with no text to repeat, shows it.
    pub fn countersign_remedy(&self) -> Remedy {
        let run = self.run_id.to_string();
        let decision = self.decision_id.clone();
        if js::trim(&self.resolution).is_empty() {
            return Remedy::ShowDecision { run, decision };
        }
        Remedy::Countersign {
            run,
            decision,
            is_waived: self.status == DecisionStatus::Waived,
            text: self.resolution.clone(),
        }
    }
}

impl Deref for DecisionWithProof {
    type Target = Decision;
    fn deref(&self) -> &Decision {
        &self.decision
    }
}
