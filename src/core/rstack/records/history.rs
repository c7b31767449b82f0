//! What a run's events add up to. Its size follows the number of tasks, not of events.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::approvals::Record;
use super::events::{self, Logged, Scanned};
use crate::core::base::error::Result;
use crate::core::base::store::{ProjectPath, Stage, TaskId};
use crate::core::base::time::{MINUTE, Time};
use crate::core::gate::Asked;
use crate::core::rstack::kind::Kind;

#[derive(Debug, Default)]
pub struct History {
    pub tasks: BTreeMap<TaskId, TaskHistory>,
    /// When each stage was last restored.
    pub restored: BTreeMap<Stage, Time>,
    /// The record id, artifact and status of each `approval_audit_failed`.
    pub audit_failures: BTreeSet<[String; 3]>,
    /// The artifact of each `sdlc_approve` that RStack refused, and the name and time it gave.
    refused_approvals: Vec<(String, Asked)>,
    pub has_goal_loop: bool,
    /// When a resume from the cockpit last ended.
    pub resumed_at: Option<Time>,
    /// US dollars recorded since midnight UTC.
    pub cost_today: f64,
    pub scanned: Scanned,
}

#[derive(Clone, Debug, Default)]
pub struct TaskHistory {
    pub attempts: usize,
    /// When an override was last spent.
    overridden_at: Option<Time>,
    /// The records that our own claims spent. Unlike a time, an id does not depend on anyone's
    /// clock.
    spent_records: BTreeSet<String>,
    pub retry: Option<RetryNote>,
    /// An action that RStack's guard stopped during the latest attempt.
    pub blocked_action: Option<BlockedAction>,
}

#[derive(Clone, Debug)]
pub struct RetryNote {
    pub state: RetryState,
    pub at: Option<Time>,
    pub reason: Option<String>,
    pub issues: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RetryState {
    Scheduled,
    Exhausted,
    HumanRequired,
    ValidatorBlocked,
    Resolved,
}

#[derive(Clone, Debug)]
pub struct BlockedAction {
    pub at: Option<Time>,
    pub description: String,
}

impl RetryNote {
    /// Why the attempt failed. RStack blames the contract even where the builder simply gave up.
    pub fn cause(&self) -> Option<String> {
        let gave_up = self
            .issues
            .iter()
            .any(|issue| issue.starts_with("builder_reported_not_pass"));
        gave_up
            .then(|| "the builder itself reported failure".to_owned())
            .or(self.reason.clone())
    }
}

impl History {
    pub fn read(run_dir: &ProjectPath, now: Time) -> Result<Self> {
        let wanted = |kind: &[u8]| {
            matches!(
                kind,
                b"task_started"
                    | b"retry_decision"
                    | b"task_retry_scheduled"
                    | b"task_retry_exhausted"
                    | b"task_human_context_required"
                    | b"task_blocked_by_validator"
                    | b"guardrail_overridden"
                    | b"destructive_action_blocked"
                    | b"cockpit_checkpoint_restored"
                    | b"approval_audit_failed"
                    | b"approval_refused_unauthenticated"
                    | b"loop_iteration_started"
                    | b"goal_evaluated"
                    | b"cost_recorded"
                    | b"cockpit_resume_run"
            )
        };
        let mut history = Self::default();
        history.scanned = events::scan(run_dir, wanted, |event| history.add(event, now))?;
        Ok(history)
    }

    pub fn attempts(&self, task: &TaskId) -> usize {
        self.tasks.get(task).map_or(0, |task| task.attempts)
    }

    pub fn retry(&self, task: &TaskId) -> Option<&RetryNote> {
        self.tasks.get(task)?.retry.as_ref()
    }

    pub fn blocked_action(&self, task: &TaskId) -> Option<&BlockedAction> {
        self.tasks.get(task)?.blocked_action.as_ref()
    }

    /// When the approval of this one-shot artifact was last used, by the events' account.
    pub fn last_spent(&self, kind: &Kind) -> Option<Time> {
        match kind {
            Kind::Override(task) => self.tasks.get(task)?.overridden_at,
            _ => self.restored.get(&kind.restore_target()?.1).copied(),
        }
    }

    /// Whether the events show that this approval has been used.
    pub fn has_spent(&self, record: &Record) -> bool {
        let kind = Kind::parse(record.artifact().unwrap_or_default());
        let task = kind.task().and_then(|task| self.tasks.get(task));
        let is_named = task
            .zip(record.id())
            .is_some_and(|(task, id)| task.spent_records.contains(id));
        is_named
            || self
                .last_spent(&kind)
                .is_some_and(|spent| record.time() <= Some(spent))
    }

    /// Whether this request is what RStack made of an agent's own attempt to approve.
    pub fn was_refused(&self, artifact: &str, asked: &Asked) -> bool {
        self.refused_approvals.iter().any(|(own, refused)| {
            let is_then = refused
                .at
                .zip(asked.at)
                .is_some_and(|(one, other)| one.since(other).abs() < MINUTE);
            own == artifact && refused.by == asked.by && is_then
        })
    }

    /// Whether an event says already that this record fails the audit.
    pub fn has_reported(&self, record: &Record) -> bool {
        let name = record.name_in_events().map(Option::unwrap_or_default);
        self.audit_failures.contains(&name)
    }

    fn add(&mut self, event: &Logged, now: Time) {
        match (event.kind(), event.task_id.as_ref()) {
            ("cost_recorded", _) => {
                if event.time() >= Some(now.start_of_day()) {
                    let fields = event.fields();
                    self.cost_today += fields
                        .number("usd")
                        .or(fields.number("cost"))
                        .unwrap_or_default()
                        .0;
                }
            }
            ("loop_iteration_started" | "goal_evaluated", _) => self.has_goal_loop = true,
            ("cockpit_resume_run", _) => self.resumed_at = event.time(),
            ("approval_refused_unauthenticated", _) => {
                let fields = event.fields();
                let asked = Asked {
                    by: fields.text("requested_by"),
                    at: event.time(),
                };
                self.refused_approvals
                    .push((fields.text("artifact").unwrap_or_default(), asked));
            }
            ("approval_audit_failed", _) => {
                let fields = event.fields();
                let parts = ["record_id", "artifact", "status"]
                    .map(|key| fields.text(key).unwrap_or_default());
                self.audit_failures.insert(parts);
            }
            ("cockpit_checkpoint_restored", _) => {
                if let Some((stage, at)) = event
                    .fields()
                    .text("stage_id")
                    .and_then(|id| Stage::parse(&id))
                    .zip(event.time())
                {
                    self.restored
                        .entry(stage)
                        .and_modify(|latest| *latest = at.max(*latest))
                        .or_insert(at);
                }
            }
            (_, Some(task)) => self.tasks.entry(task.clone()).or_default().add(event),
            (_, None) => {}
        }
    }
}

impl TaskHistory {
    fn add(&mut self, event: &Logged) {
        match event.kind() {
            "task_started" => {
                self.attempts += 1;
                self.blocked_action = None;
            }
            "guardrail_overridden" => {
                self.overridden_at = self.overridden_at.max(event.time());
                self.spent_records.extend(event.fields().text("record_id"));
            }
            "destructive_action_blocked" => {
                let fields = event.fields();
                let parts: Vec<_> = ["tool", "category", "reason"]
                    .into_iter()
                    .filter_map(|key| fields.text(key))
                    .collect();
                self.blocked_action = Some(BlockedAction {
                    at: event.time(),
                    description: parts.join(": "),
                });
            }
            _ => self.add_retry(event),
        }
    }

    fn add_retry(&mut self, event: &Logged) {
        let fields = event.fields();
        let state = match (event.kind(), fields.text("action").as_deref()) {
            ("task_retry_scheduled", _) | (_, Some("retry")) => RetryState::Scheduled,
            ("task_retry_exhausted", _) | (_, Some("exhausted")) => RetryState::Exhausted,
            ("task_human_context_required", _) | (_, Some("human_context")) => {
                RetryState::HumanRequired
            }
            ("task_blocked_by_validator", _) | (_, Some("block")) => RetryState::ValidatorBlocked,
            (_, Some("complete")) => RetryState::Resolved,
            _ => return,
        };
        let earlier = self.retry.take();
        let issues = Some(fields.texts("issues")).filter(|issues| !issues.is_empty());
        self.retry = Some(RetryNote {
            state,
            at: event.time(),
            reason: fields
                .text("reason")
                .or(earlier.as_ref().and_then(|note| note.reason.clone())),
            issues: issues
                .or(earlier.map(|note| note.issues))
                .unwrap_or_default(),
        });
    }
}
