//! RStack's planner: choosing a run's next step, and taking it with an engine.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::gates::{self, Gate, Gates};
use super::{Engine, StepResult, builtin};
use crate::core::base::error::Result;
use crate::core::base::remedy::Remedy;
use crate::core::base::store::{Stage, TaskId};
use crate::core::base::words;
use crate::core::rstack::gates::reload;
use crate::core::rstack::kind;
use crate::core::rstack::records::approvals::Record;
use crate::core::rstack::records::task_status::TaskStatus;
use crate::core::rstack::records::tasks::{Task, Tasks};
use crate::core::rstack::run::{Run, Snapshot};
use crate::core::trust::change::Commit;

/// A step as planned or, once taken, as it turned out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Step")]
pub struct PlannedStep {
    pub action: StepAction,
    pub task_id: Option<TaskId>,
    /// Why the run stops here, when the action is `stop`.
    pub stopped_on: Option<StopReason>,
    pub refused_by: Option<Gate>,
    #[serde(default)]
    pub detail: String,
    /// The tasks of a `claim_group`.
    #[serde(default)]
    pub task_ids: Vec<TaskId>,
    /// The packets that a claim wrote for the agents, relative to the project.
    #[serde(default)]
    pub packets: Vec<String>,
    /// An orphaned claim that is released before the action.
    pub released: Option<TaskId>,
    /// For a stop at an answer that only RStack would go by: the command that mends it.
    #[serde(skip)]
    pub remedy: Option<Remedy>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StepAction {
    Claim,
    ClaimGroup,
    Validate,
    /// Complete the writes of a step that was interrupted.
    Finish,
    Stop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StopReason {
    PendingApproval,
    MissingContract,
    Complete,
    AskUser,
    NoActionableWork,
    BlockedRetryPolicy,
    NotReady,
    NeedsBridge,
    MaxSteps,
    DryRun,
    /// A step failed; the error says why.
    Error,
}

impl PlannedStep {
    /// What a resume would do next. Nothing is written.
    pub fn plan(run: &Run, engine: &dyn Engine) -> Result<Self> {
        run.manifest()?;

        let stored = run.tasks()?;
        let Some(orphan) = stored.list.iter().find(|task| run.is_orphan(task)) else {
            return decide(run, stored, engine);
        };
        let release = |task: &Task| {
            if task.id == orphan.id {
                task.with_status(TaskStatus::Ready)
            } else {
                task.clone()
            }
        };
        let step = decide(
            run,
            &Tasks {
                list: stored.list.iter().map(release).collect(),
                ..Tasks::default()
            },
            engine,
        )?;
        let detail = format!(
            "release the orphaned claim on {}, then {}",
            orphan.id, step.detail
        );
        Ok(Self {
            released: Some(orphan.id.clone()),
            detail,
            ..step
        })
    }

    /// The step of an interrupted resume, whose writes have just been completed.
    pub fn finished(task: &TaskId) -> Self {
        Self::new(
            StepAction::Finish,
            Some(task),
            format!("finished the interrupted step on {task}"),
        )
    }

    /// Take the step, and say what happened.
    pub fn take(self, run: &Run, engine: &dyn Engine, commit: &mut Commit) -> Result<Self> {
        if let Some(orphan) = &self.released {
            builtin::release(run, orphan, commit)?;
        }
        let task = &self.task_id.clone().unwrap_or_default();
        let StepResult {
            refused_by,
            detail,
            packets,
        } = match self.action {
            _ if matches!(self.refused_by, Some(Gate::Format | Gate::NeedsBridge)) => {
                return Ok(self);
            }
            StepAction::Stop | StepAction::Finish => return Ok(self),
            StepAction::Validate => engine.validate(run, task, commit)?,
            StepAction::Claim => engine.claim(run, task, commit)?,
            StepAction::ClaimGroup => return self.claim_group(run, engine, commit),
        };
        Ok(Self {
            refused_by,
            detail,
            packets,
            ..self
        })
    }

    /// Whether the run is further on for this step.
    pub fn moves(&self) -> bool {
        self.released.is_some() || self.ends_resume().is_none()
    }

    /// Why the resume ends after this step, if it does.
    pub fn ends_resume(&self) -> Option<StopReason> {
        self.stopped_on.or(self.refused_by.map(|gate| match gate {
            Gate::Attempt => StopReason::BlockedRetryPolicy,
            Gate::Approval => StopReason::PendingApproval,
            Gate::Readiness => StopReason::NotReady,
            Gate::Format => StopReason::NoActionableWork,
            Gate::NeedsBridge => StopReason::NeedsBridge,
        }))
    }

    /// Claim a group's tasks until one is refused. The next step reports that refusal, so that it
    /// is written only once.
    fn claim_group(self, run: &Run, engine: &dyn Engine, commit: &mut Commit) -> Result<Self> {
        let mut claimed = Vec::<TaskId>::new();
        let mut written = Vec::new();
        for task in &self.task_ids {
            let snapshot = Snapshot::new(run.project);
            let run = snapshot.run(&run.id);
            if !claimed.is_empty() && Gates::for_task(&run, run.task(task)?)?.refusal()?.is_some() {
                break;
            }
            match engine.claim(&run, task, commit)? {
                StepResult {
                    refused_by: None,
                    packets,
                    ..
                } => {
                    claimed.push(task.clone());
                    written.extend(packets);
                }
                StepResult {
                    refused_by, detail, ..
                } if claimed.is_empty() => {
                    return Ok(Self {
                        refused_by,
                        detail,
                        task_ids: claimed,
                        ..self
                    });
                }
                _ => break,
            }
        }
        Ok(Self {
            refused_by: None,
            detail: format!("claimed {}", TaskId::join(&claimed)),
            task_ids: claimed,
            packets: written,
            ..self
        })
    }

    /// The tasks that the step claims or validates.
    pub fn tasks(&self) -> impl Iterator<Item = &TaskId> {
        self.task_id.iter().chain(&self.task_ids)
    }

    /// A stop in place of this step, because an answer behind it lacks proof or has outlived its evidence.
    pub fn stopped_by(self, why: String, remedy: Remedy) -> Self {
        Self {
            stopped_on: Some(StopReason::PendingApproval),
            remedy: Some(remedy),
            ..Self::new(StepAction::Stop, self.tasks().next(), why)
        }
    }

    fn new(action: StepAction, task: Option<&TaskId>, detail: String) -> Self {
        let task_id = task.cloned();
        Self {
            action,
            task_id,
            stopped_on: None,
            refused_by: None,
            detail,
            task_ids: Vec::new(),
            packets: Vec::new(),
            released: None,
            remedy: None,
        }
    }

    fn stop(reason: StopReason, task: Option<&Task>, detail: String) -> Self {
        Self {
            stopped_on: Some(reason),
            ..Self::new(StepAction::Stop, task.map(|task| &task.id), detail)
        }
    }

    fn unless(self, refusal: Option<(Gate, String)>) -> Self {
        refusal.map_or(self.clone(), |(gate, detail)| Self {
            refused_by: Some(gate),
            detail,
            ..self
        })
    }
}

/// The records that stop the planner: each artifact's latest, if that one asks for an answer.
pub fn awaited<'r>(run: &'r Run) -> Result<Vec<&'r Record>> {
    let records = run.records()?;
    let is_latest = |record: &Record| {
        records
            .latest(record.artifact().unwrap_or_default())
            .is_none_or(|latest| latest.index == record.index)
    };
    Ok(records
        .all
        .iter()
        .filter(|record| record.awaits_answer() && is_latest(record))
        .collect())
}

fn decide(run: &Run, tasks: &Tasks, engine: &dyn Engine) -> Result<PlannedStep> {
    if let Some(record) = awaited(run)?.first() {
        let detail = format!(
            "{} is waiting for approval",
            record.artifact().unwrap_or("a record with no artifact")
        );
        return Ok(PlannedStep::stop(StopReason::PendingApproval, None, detail));
    }
    if let Some(task) = tasks.first_running() {
        return validation(run, task, engine);
    }
    let Some(task) = tasks.candidate_by(|task| task.status.loose) else {
        return Ok(nothing_to_claim(tasks));
    };
    let is_retry = task.status.loose.is_retry();
    if is_retry
        && gates::spent_budget(run, task)?.is_some()
        && !run.planner_accepts(&kind::override_of(&task.id))?
    {
        let detail = format!(
            "{} has used its {} and needs an override",
            task.id,
            words::count(run.history()?.attempts(&task.id), "attempt")
        );
        return Ok(PlannedStep::stop(
            StopReason::BlockedRetryPolicy,
            Some(task),
            detail,
        ));
    }
    let Some(task) = tasks.candidate() else {
        let refusal = format!(
            "RStack does not claim a task whose status is spelt `{}`",
            task.status.text
        );
        return Ok(
            PlannedStep::new(StepAction::Claim, Some(&task.id), String::new())
                .unless(Some((Gate::Format, refusal))),
        );
    };
    let gates = Gates::for_task(run, task)?;
    let refusal = match run.unusable()? {
        Some(why) => Some((Gate::Format, why)),
        None => gates.refusal()?,
    };
    let step = match parallel_group(run, tasks)? {
        Some(task_ids) if !is_retry => PlannedStep {
            detail: format!("claim {} together", TaskId::join(&task_ids)),
            task_ids,
            ..PlannedStep::new(StepAction::ClaimGroup, None, String::new())
        },
        _ => claim(&gates),
    };
    if refusal.is_none()
        && let Some(detail) = lack_of_quorum(run, &step)?
    {
        return Ok(PlannedStep::stop(
            StopReason::PendingApproval,
            Some(task),
            detail,
        ));
    }

    Ok(step.unless(refusal))
}

/// Why `gates.toml` keeps us from a claim that RStack would make.
fn lack_of_quorum(run: &Run, claim: &PlannedStep) -> Result<Option<String>> {
    let quorums = match run
        .snapshot
        .quorums()
        .and_then(|quorums| quorums.require_upheld().map(|()| quorums))
    {
        Ok(quorums) if quorums.now.rules.is_empty() => return Ok(None),
        Ok(quorums) => quorums,
        Err(error) => return Ok(Some(error.to_string())),
    };
    for id in claim.tasks() {
        for artifact in gates::approvals_for_claim(run, run.task(id)?)? {
            if !quorums.rules_for(&artifact).is_empty()
                && let Some(why) = reload(run.snapshot, Some(&run.id), &artifact)?.shortfall()
            {
                return Ok(Some(format!("{id} needs {artifact}, and {why}")));
            }
        }
    }
    Ok(None)
}

fn nothing_to_claim(tasks: &Tasks) -> PlannedStep {
    if tasks.all_passed() {
        return PlannedStep::stop(
            StopReason::Complete,
            None,
            "every task has passed".to_owned(),
        );
    }
    let needs_context = |task: &&Task| task.status.loose == TaskStatus::NeedsContext;
    if let Some(task) = tasks.list.iter().find(needs_context) {
        let detail = format!("{} needs more context from a person", task.id);
        return PlannedStep::stop(StopReason::AskUser, Some(task), detail);
    }
    let detail = "no task can be claimed".to_owned();
    PlannedStep::stop(StopReason::NoActionableWork, None, detail)
}

fn claim(gates: &Gates) -> PlannedStep {
    let task = &gates.task.id;
    let mut detail = format!("claim {task} for attempt {}", gates.attempts + 1);
    if let Some(name) = gates.grant.and_then(|grant| grant.record().approver()) {
        detail += &format!(", spending the override from {name}");
    }
    PlannedStep::new(StepAction::Claim, Some(task), detail)
}

fn validation(run: &Run, task: &Task, engine: &dyn Engine) -> Result<PlannedStep> {
    let id = &task.id;
    if !run.task_has_file(task, "builder.json") {
        return Ok(PlannedStep::stop(
            StopReason::MissingContract,
            Some(task),
            format!("{id} is in progress, and its agent has not written builder.json yet"),
        ));
    }
    let refusal = match run.unusable()?.or_else(|| run.unsafe_output(task)) {
        Some(why) => Some((Gate::Format, why)),
        None if !task.is_claimed_in(&run.id) => Some((
            Gate::Format,
            format!("{id} has no claim for this run, so RStack gives it no verdict"),
        )),
        None => engine
            .cannot_judge(run, id)?
            .map(|why| (Gate::NeedsBridge, why)),
    };
    let detail = format!(
        "validate attempt {} of {id}",
        run.history()?.attempts(id).max(1)
    );
    Ok(PlannedStep::new(StepAction::Validate, Some(id), detail).unless(refusal))
}

/// The tasks that are left, if one configured group covers them all.
fn parallel_group(run: &Run, tasks: &Tasks) -> Result<Option<Vec<TaskId>>> {
    let fresh: Vec<_> = tasks
        .list
        .iter()
        .filter(|task| task.status.loose.is_fresh())
        .collect();
    let groups = run.snapshot.config()?.parallel_groups();
    if groups.is_empty() || fresh.len() < 2 || fresh.iter().any(|task| task.stages().is_empty()) {
        return Ok(None);
    }
    let stages: BTreeSet<_> = fresh.iter().flat_map(|task| task.stages()).collect();
    let covers = |group: Vec<&str>| {
        let group: BTreeSet<_> = group.into_iter().collect();
        group.len() >= 2 && group.is_superset(&stages)
    };
    let applies = stages.len() <= 6
        && stages.iter().all(|id| Stage::parse(id).is_some())
        && groups.into_iter().any(covers);
    Ok(applies.then(|| fresh.iter().map(|task| task.id.clone()).collect()))
}
