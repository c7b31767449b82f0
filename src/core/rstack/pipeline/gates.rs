//! The gates of a claim. The inbox, the dry run and the built-in claim all ask here.

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::core::base::error::Result;
use crate::core::base::js::Number;
use crate::core::base::store::Stage;
use crate::core::base::words;
use crate::core::gate::State;
use crate::core::rstack::kind::{self, Kind};
use crate::core::rstack::records::artifacts::{ARCHITECTURE, PLAN, REQUIREMENTS};
use crate::core::rstack::records::decisions::{Readiness, ReadinessStatus};
use crate::core::rstack::records::events::Violation;
use crate::core::rstack::records::tasks::Task;
use crate::core::rstack::run::{Run, Trusted};

/// What refused a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Gate {
    /// The attempt budget is spent, and there is no override.
    Attempt,
    Approval,
    /// The Definition of Ready fails.
    Readiness,
    /// The run's files are not in a form that RStack's step accepts.
    Format,
    /// Only RStack's own validator can judge this task.
    NeedsBridge,
}

/// Each gate's verdict on claiming one task.
pub struct Gates<'r> {
    pub task: &'r Task,
    pub attempts: usize,
    /// Present when the attempt budget is spent.
    pub violation: Option<Violation>,
    /// The override that the claim would spend.
    pub grant: Option<Trusted<'r>>,
    pub missing: Vec<String>,
    /// An error matters only to a claim that gets this far.
    pub readiness: Result<Readiness>,
    run: &'r Run<'r>,
}

impl<'r> Gates<'r> {
    pub fn for_task(run: &'r Run, task: &'r Task) -> Result<Self> {
        let violation = spent_budget(run, task)?;
        let grant = if violation.is_some() {
            run.trusted(&kind::override_of(&task.id))?
        } else {
            None
        };
        let mut missing = Vec::new();
        for artifact in required_approvals(run, task)? {
            if run.trusted(&artifact)?.is_none() {
                missing.push(artifact);
            }
        }

        let attempts = run.history()?.attempts(&task.id);
        Ok(Self {
            task,
            attempts,
            violation,
            grant,
            missing,
            readiness: run.readiness(target_stage(task)),
            run,
        })
    }

    /// The gates of the claim that would come next, if any task can be claimed.
    pub fn next(run: &'r Run) -> Result<Option<Self>> {
        run.tasks()?
            .candidate()
            .map(|task| Self::for_task(run, task))
            .transpose()
    }

    pub fn lacks_override(&self) -> bool {
        self.violation.is_some() && self.grant.is_none()
    }

    /// The first gate that says no, in RStack's order, and why.
    pub fn refusal(&self) -> Result<Option<(Gate, String)>> {
        let task = &self.task.id;
        if self.lacks_override() {
            return Ok(Some((
                Gate::Attempt,
                format!(
                    "{task} has used its {} and needs an override",
                    words::count(self.attempts, "attempt")
                ),
            )));
        }
        let stages: Vec<_> = self
            .task
            .stages()
            .into_iter()
            .filter_map(Stage::parse)
            .collect();
        if let Err(error) = self
            .run
            .snapshot
            .policy()?
            .check_restrictions(task, &stages)
        {
            return Ok(Some((Gate::Format, error.to_string())));
        }
        if !self.missing.is_empty() {
            return Ok(Some((
                Gate::Approval,
                format!(
                    "{task} needs approval of {}",
                    name_missing(self.run, &self.missing)
                ),
            )));
        }
        let readiness = self.readiness.as_ref().map_err(Clone::clone)?;
        Ok(match &readiness.problem {
            Some(problem) => Some((Gate::Format, problem.clone())),
            None if readiness.status == ReadinessStatus::Fail => Some((
                Gate::Readiness,
                format!(
                    "{task} waits for a decision on {}",
                    readiness.pending_required.join(", ")
                ),
            )),
            None => self
                .run
                .unsafe_output(self.task)
                .map(|why| (Gate::Format, why)),
        })
    }
}

/// Missing approvals as a list to read, saying which of them were refused.
pub fn name_missing(run: &Run, missing: &[impl AsRef<str>]) -> String {
    let name = |artifact: &str| match run.gate(artifact) {
        Ok(State::Rejected(answer)) => format!("{artifact} (rejected by {})", answer.by),
        _ => artifact.to_owned(),
    };
    missing
        .iter()
        .map(|artifact| name(artifact.as_ref()))
        .collect::<Vec<_>>()
        .join(", ")
}

/// The attempt limit, if the task has reached it.
pub fn spent_budget(run: &Run, task: &Task) -> Result<Option<Violation>> {
    let limit = run.attempt_limit(task)?;
    let attempts = run.history()?.attempts(&task.id);
    Ok((attempts as f64 >= limit.value).then(|| Violation {
        rule: limit.name,
        limit: Number(limit.value),
        observed: Number(attempts as f64),
        reason: format!(
            "{} has had {}, and the limit is {}",
            task.id,
            words::count(attempts, "attempt"),
            Number(limit.value)
        ),
    }))
}

/// The approvals that a task needs before it can be claimed.
pub fn required_approvals(run: &Run, task: &Task) -> Result<IndexSet<String>> {
    let policy = run.snapshot.policy()?;
    let mut required = IndexSet::new();
    if !run.manifest()?.is_express() || policy.enforces_in_express() {
        // Older runs number their tasks differently, and RStack orders those ids as text.
        let (needs_requirements, needs_architecture) = match Stage::parse(task.id.as_str()) {
            Some(stage) => (stage >= Stage::ARCHITECTURE, stage >= Stage::CODE),
            None => (
                task.id.as_str() >= "003-architecture",
                task.id.as_str() >= "004-implementation",
            ),
        };
        let defaults = [
            (PLAN, true),
            (REQUIREMENTS, needs_requirements),
            (ARCHITECTURE, needs_architecture),
        ];
        required.extend(
            defaults
                .into_iter()
                .filter(|(_, needed)| *needed)
                .map(|(name, _)| name.to_owned()),
        );
    }
    required.extend(policy.required_for_task(&task.id));
    let stages: Vec<_> = task.stages().into_iter().filter_map(Stage::parse).collect();
    if policy.gates_every_stage() {
        let names = if stages.is_empty() {
            vec![task.id.as_str()]
        } else {
            stages.iter().map(|stage| stage.id()).collect()
        };
        required.extend(
            names
                .into_iter()
                .map(|name| Kind::Stage(name.to_owned()).artifact()),
        );
    }
    required.extend(
        stages
            .into_iter()
            .flat_map(|stage| policy.required_for_stage(stage)),
    );
    Ok(required)
}

/// The stage whose decisions must be closed before the task is claimed.
pub fn target_stage(task: &Task) -> Stage {
    task.target_stages()
        .filter_map(Stage::parse)
        .max()
        .unwrap_or(Stage::CODE)
}

/// The required approvals, and the override if the task has no attempt left.
pub fn approvals_for_claim(run: &Run, task: &Task) -> Result<IndexSet<String>> {
    let mut needed = required_approvals(run, task)?;
    if spent_budget(run, task)?.is_some() {
        needed.insert(kind::override_of(&task.id));
    }
    Ok(needed)
}
