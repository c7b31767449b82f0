//! The events that we write, under RStack's names and with RStack's fields.

use serde::Serialize;
use serde_json::Value;

use crate::core::base::js::Number;
use crate::core::base::store::{Stage, TaskId, json};
use crate::core::base::time::Time;
use crate::core::rstack::records::approvals::RecordStatus;
use crate::core::rstack::records::decisions::{DecisionStatus, Impact, ReadinessStatus};
use crate::core::rstack::records::task_status::TaskStatus;

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event<'a> {
    ApprovalGate {
        artifact: &'a str,
        status: RecordStatus,
        act_id: &'a str,
    },
    ApprovalGateBlocked {
        task_id: &'a TaskId,
        missing: &'a [String],
    },
    ApprovalAuditFailed {
        record_id: Option<&'a str>,
        artifact: Option<&'a str>,
        status: Option<&'a str>,
        issues: Vec<String>,
        reason: String,
        task_id: &'a TaskId,
    },
    DecisionAdded {
        decision_id: &'a str,
        impact: Impact,
        required_before_stage: &'a str,
    },
    DecisionResolved {
        decision_id: &'a str,
        status: DecisionStatus,
        resolved_by: &'a str,
        act_id: &'a str,
    },
    DorGateBlocked {
        task_id: &'a TaskId,
        status: ReadinessStatus,
        pending_required: &'a [String],
    },
    DorGateWarning {
        task_id: &'a TaskId,
        pending_required: &'a [String],
    },
    GuardrailTriggered {
        task_id: &'a TaskId,
        limit_name: &'a str,
        current_value: Number,
        limit_value: Number,
        reason: &'a str,
        limit: &'a str,
        value: Number,
    },
    GuardrailOverridden {
        task_id: &'a TaskId,
        artifact: &'a str,
        violations: [&'a Violation; 1],
        record_id: Option<&'a str>,
    },
    ClaimReclaimed {
        task_id: &'a TaskId,
        claimed_at: Option<i64>,
    },
    TaskStarted {
        task_id: &'a TaskId,
        agent: Option<&'a str>,
    },
    BuilderTaskPrepared {
        task_id: &'a TaskId,
    },
    StageCheckpointBeforeSaved {
        stage_id: Stage,
        task_id: &'a TaskId,
        verified: bool,
    },
    StageCheckpointSaved {
        stage_id: Stage,
        task_id: &'a TaskId,
    },
    StageCheckpointAfterSaved {
        stage_id: Stage,
        task_id: &'a TaskId,
        verified: bool,
    },
    TaskValidated {
        task_id: &'a TaskId,
        status: &'a str,
    },
    CostRecorded {
        task_id: &'a TaskId,
        usd: Number,
        cost: Number,
        estimated_usd: Option<Number>,
        actual_usd: Option<Number>,
        currency: &'a str,
        tokens: Number,
        input_tokens: Number,
        output_tokens: Number,
        source: &'a str,
    },
    ContextRecorded {
        task_id: &'a TaskId,
        profile: Option<&'a str>,
        workflow: Option<&'a str>,
        injected_sources: Number,
        tokens_used: Option<Number>,
        tokens_available: Option<Number>,
        source: &'a str,
    },
    ContextPressureWarning {
        task_id: &'a TaskId,
        source: &'a str,
        metric: &'a str,
        size: Number,
        threshold: Number,
        blocking: bool,
        #[serde(flatten)]
        extra: Value,
    },
    QualityScoreRecorded {
        task_id: &'a TaskId,
        score: Number,
        pass_checks: usize,
        total_checks: usize,
    },
    StageCompleted {
        stage_id: Option<Stage>,
        task_id: &'a TaskId,
        elapsed_ms: i64,
        #[serde(skip_serializing_if = "Option::is_none")]
        stages_in_task: Option<usize>,
    },
    RetryDecision {
        #[serde(flatten)]
        retry: &'a RetryEvent<'a>,
        action: &'a str,
        next_status: TaskStatus,
    },
    TaskRetryScheduled(&'a RetryEvent<'a>),
    TaskRetryExhausted(&'a RetryEvent<'a>),
    ValidationFailed {
        task_id: &'a TaskId,
        attempt: usize,
        max_attempts: Number,
    },
    CockpitResumeRun {
        actor: &'a str,
        steps: usize,
        stopped_on: &'a str,
        source: &'a str,
    },
    CockpitCheckpointRestored {
        actor: &'a str,
        stage_id: Stage,
        approved_by: &'a str,
        source: &'a str,
    },
    TaskReopened {
        actor: &'a str,
        task_id: &'a TaskId,
        was: &'a str,
        source: &'a str,
    },
    CockpitRestoreUndone {
        actor: &'a str,
        stage_id: Stage,
        source: &'a str,
    },
}

/// A guardrail that was reached.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Violation {
    pub rule: &'static str,
    pub limit: Number,
    pub observed: Number,
    pub reason: String,
}

/// What the events of a failed validation have in common.
#[derive(Clone, Debug, Serialize)]
pub struct RetryEvent<'a> {
    pub task_id: &'a TaskId,
    pub stage_id: Option<Stage>,
    pub attempt: usize,
    pub max_attempts: Number,
    pub retry_recommendation: &'a str,
    pub reason: &'a str,
    pub issues: Vec<String>,
    /// Added by rstackctl, because the next claim deletes the contract that holds the summary.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub builder_summary: Option<&'a str>,
}

impl Event<'_> {
    /// The line for this event.
    pub fn at(&self, ts: Time) -> String {
        #[derive(Serialize)]
        struct Dated<'a> {
            ts: Time,
            #[serde(flatten)]
            event: &'a Event<'a>,
        }
        json::compact(&Dated { ts, event: self })
    }
}

impl Violation {
    pub fn event<'a>(&'a self, task_id: &'a TaskId) -> Event<'a> {
        Event::GuardrailTriggered {
            task_id,
            limit_name: self.rule,
            current_value: self.observed,
            limit_value: self.limit,
            reason: &self.reason,
            limit: self.rule,
            value: self.observed,
        }
    }
}
