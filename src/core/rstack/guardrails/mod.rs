//! Retries, the guardrails that were reached, and the true state of their overrides.

mod alerts;

pub use alerts::{Alert, AlertLevel, Alerts, standing_grants};

use schemars::JsonSchema;
use serde::Serialize;

use crate::core::base::error::Result;
use crate::core::base::js::Number;
use crate::core::base::remedy::Remedy;
use crate::core::base::store::{RunId, TaskId, WithProblems};
use crate::core::base::time::Time;
use crate::core::gate::{Proof, State};
use crate::core::rstack::pipeline::{self, NextAction};
use crate::core::rstack::provenance::Provenance;
use crate::core::rstack::records::approvals::Record;
use crate::core::rstack::records::events::{self, Logged};
use crate::core::rstack::records::history::RetryState;
use crate::core::rstack::records::task_status::TaskStatus;
use crate::core::rstack::run::{Run, Snapshot};
use crate::core::rstack::{gates, kind};

#[derive(Debug, Default)]
pub struct Guardrails {
    pub retries: Vec<Retry>,
    pub triggers: Vec<Trigger>,
    pub alerts: Vec<Alert>,
    pub context_pressure: Vec<Pressure>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Retry {
    pub run_id: RunId,
    pub task_id: TaskId,
    pub state: RetryState,
    /// How many attempts have been started.
    pub attempt: usize,
    pub max_attempts: Option<Number>,
    pub reason: Option<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Trigger {
    pub run_id: RunId,
    pub task_id: TaskId,
    pub limit_name: String,
    pub current_value: Option<Number>,
    pub limit_value: Option<Number>,
    #[serde(rename = "override")]
    pub override_state: OverrideState,
    /// Who approved or rejected the override.
    pub override_by: Option<String>,
    /// What shows that the named person really gave the override.
    pub proof: Option<Proof>,
    pub created_at: Option<Time>,
    #[serde(skip)]
    pub remedy: Option<Remedy>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OverrideState {
    Consumed,
    Approved,
    Rejected,
    /// There is no override that the gate would accept.
    None,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Pressure {
    pub run_id: RunId,
    pub task_id: Option<TaskId>,
    pub source: Option<String>,
    pub metric: Option<String>,
    pub size: Option<Number>,
    pub threshold: Option<Number>,
    pub created_at: Option<Time>,
}

impl Guardrails {
    /// Triggers and warnings come newest first.
    pub fn read(snapshot: &Snapshot, only: Option<&RunId>) -> Result<WithProblems<Self>> {
        let alerts = Alerts::new(snapshot);
        let for_run = |run: &Run| {
            let mut own = Self::for_run(run).unwrap_or_default();
            own.alerts = alerts.for_run(run, || {
                NextAction::for_run(run).is_ok_and(|next| next.kind.can_resume())
            });
            (own, run.history().map_or(0.0, |history| history.cost_today))
        };
        let mut all = Self::default();
        let mut cost_today = 0.0;
        let WithProblems {
            value: runs,
            problems,
        } = snapshot.map_runs(&snapshot.run_ids(only)?, for_run);
        for (own, cost) in runs {
            all.retries.extend(own.retries);
            all.triggers.extend(own.triggers);
            all.alerts.extend(own.alerts);
            all.context_pressure.extend(own.context_pressure);
            cost_today += cost;
        }
        if only.is_none() {
            all.alerts.extend(alerts.for_day(cost_today));
        }
        all.triggers
            .sort_by_key(|trigger| std::cmp::Reverse(trigger.created_at));
        all.context_pressure
            .sort_by_key(|warning| std::cmp::Reverse(warning.created_at));
        Ok(WithProblems {
            value: all,
            problems,
        })
    }

    fn for_run(run: &Run) -> Result<Self> {
        let mut own = Self {
            retries: retries(run)?,
            ..Self::default()
        };
        let wanted = |kind: &[u8]| {
            matches!(
                kind,
                b"guardrail_triggered" | b"guardrail_overridden" | b"context_pressure_warning"
            )
        };
        events::scan(&run.dir, wanted, |event| own.add(&run.id, event))?;
        for trigger in own
            .triggers
            .iter_mut()
            .filter(|trigger| trigger.override_state == OverrideState::None)
        {
            // Where the records cannot be read, none is on file that the gate would accept.
            let _ = trigger.look_up_override(run);
        }
        Ok(own)
    }

    fn add(&mut self, run: &RunId, event: &Logged) {
        let fields = event.fields();
        match (event.kind(), event.task_id.0.clone()) {
            ("context_pressure_warning", task_id) => self.context_pressure.push(Pressure {
                run_id: run.clone(),
                task_id,
                source: fields.text("source"),
                metric: fields.text("metric"),
                size: fields.number("size"),
                threshold: fields.number("threshold"),
                created_at: event.time(),
            }),
            ("guardrail_triggered", Some(task_id)) => self.triggers.push(Trigger {
                run_id: run.clone(),
                task_id,
                limit_name: fields
                    .text("limit_name")
                    .or(fields.text("limit"))
                    .unwrap_or_default(),
                current_value: fields.number("current_value").or(fields.number("value")),
                limit_value: fields.number("limit_value"),
                override_state: OverrideState::None,
                override_by: None,
                proof: None,
                created_at: event.time(),
                remedy: None,
            }),
            // An override answers the triggers before it, never a later one.
            (_, Some(task)) => {
                let own = self
                    .triggers
                    .iter_mut()
                    .rev()
                    .filter(|trigger| trigger.task_id == task);
                for trigger in
                    own.take_while(|trigger| trigger.override_state == OverrideState::None)
                {
                    trigger.override_state = OverrideState::Consumed;
                }
            }
            (_, None) => {}
        }
    }
}

impl Trigger {
    fn look_up_override(&mut self, run: &Run) -> Result<()> {
        let artifact = kind::override_of(&self.task_id);
        let recorded_at = run.records()?.latest(&artifact).and_then(Record::time);
        let (state, by) = match run.gate(&artifact)? {
            State::Approved(mut approvers) => (OverrideState::Approved, approvers.pop()),
            State::Rejected(answer) if recorded_at >= self.created_at => {
                (OverrideState::Rejected, Some(answer.by))
            }
            State::Used if recorded_at > self.created_at => (OverrideState::Consumed, None),
            _ => (OverrideState::None, None),
        };
        if let Some(record) = run.records()?.latest(&artifact)
            && by.is_some()
        {
            self.proof = Some(Provenance::for_record(run, record).proof);
        }
        self.override_state = state;
        self.override_by = by;
        let is_next =
            |gates: pipeline::Gates| gates.task.id == self.task_id && gates.lacks_override();
        if state == OverrideState::None && pipeline::Gates::next(run)?.is_some_and(is_next) {
            self.remedy = Some(Remedy::Approve {
                reference: gates::reference(Some(&run.id), &artifact),
            });
        }
        Ok(())
    }
}

fn retries(run: &Run) -> Result<Vec<Retry>> {
    let history = run.history()?;
    let mut retries = Vec::new();
    for task in &run.tasks()?.list {
        let note = history.retry(&task.id);
        let is_spent = || pipeline::spent_budget(run, task).map(|violation| violation.is_some());
        // The task's status is the later word: a claim can block a task without any retry event.
        let state = match (task.status.exact, note) {
            (TaskStatus::Fail | TaskStatus::Blocked, _)
                if note.is_none_or(|note| note.state != RetryState::ValidatorBlocked)
                    && is_spent()? =>
            {
                RetryState::Exhausted
            }
            (_, Some(_)) if task.has_passed() => RetryState::Resolved,
            // An override has let another attempt begin.
            (_, Some(_)) if task.is_running() => RetryState::Scheduled,
            (TaskStatus::Fail, _) => RetryState::Scheduled,
            (_, Some(note)) => note.state,
            (TaskStatus::Blocked, None) => RetryState::ValidatorBlocked,
            (TaskStatus::NeedsContext, None) => RetryState::HumanRequired,
            (_, None) => continue,
        };
        retries.push(Retry {
            run_id: run.id.clone(),
            task_id: task.id.clone(),
            state,
            attempt: history.attempts(&task.id),
            max_attempts: run
                .attempt_limit(task)
                .ok()
                .map(|limit| Number(limit.value)),
            reason: note.and_then(|note| note.cause()),
        });
    }
    Ok(retries)
}
