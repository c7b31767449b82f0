//! A decision as `--json` prints it.

use std::ops::Deref;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::core::base::js::Number;
use crate::core::base::store::RunId;
use crate::core::base::time::Time;
use crate::core::gate::Proof;
use crate::core::rstack::decisions::DecisionWithProof;
use crate::core::rstack::records::decisions::{DecisionStatus, Impact};

/// A decision with RStack's fields, each filled in as RStack fills it.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Decision")]
pub struct DecisionFields {
    decision_id: String,
    run_id: RunId,
    question: String,
    impact: Impact,
    required_before_stage: String,
    options: Vec<Value>,
    recommendation: String,
    status: DecisionStatus,
    resolution: String,
    resolved_by: String,
    resolved_at: Option<Time>,
    /// What shows that `resolved_by` really closed it; null while it is pending.
    proof: Option<Proof>,
    owner: String,
    stale_after_days: Number,
    created_at: Option<Time>,
    updated_at: Option<Time>,
    links: Map<String, Value>,
}

#[derive(Clone, Serialize, JsonSchema)]
#[serde(into = "DecisionFields")]
#[schemars(with = "DecisionFields", inline, rename = "Decision")]
pub struct PrintedDecision(pub DecisionWithProof);

impl From<PrintedDecision> for DecisionFields {
    fn from(PrintedDecision(decided): PrintedDecision) -> Self {
        let proof = decided.proof();
        let own = decided.decision;
        Self {
            decision_id: own.decision_id,
            run_id: own.run_id,
            question: own.question,
            impact: own.impact,
            required_before_stage: own.required_before_stage,
            options: own.options,
            recommendation: own.recommendation,
            status: own.status,
            resolution: own.resolution,
            resolved_by: own.resolved_by,
            resolved_at: own.resolved_at,
            proof,
            owner: own.owner,
            stale_after_days: own.stale_after_days,
            created_at: own.created_at,
            updated_at: own.updated_at,
            links: own.links,
        }
    }
}

impl Deref for PrintedDecision {
    type Target = DecisionWithProof;
    fn deref(&self) -> &DecisionWithProof {
        &self.0
    }
}
