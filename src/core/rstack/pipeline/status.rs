//! Where a run stands, and what it is really waiting for.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Builtin, Gate, PlannedStep, StepAction, StopReason, gates};
use crate::core::base::error::Result;
use crate::core::base::js::Number;
use crate::core::base::store::{RunId, Stage, TaskId};
use crate::core::base::time::Time;
use crate::core::rstack::evidence::{self, Outputs, TaskReport};
use crate::core::rstack::records::artifacts::{ARCHITECTURE, PLAN, RELEASE, REQUIREMENTS};
use crate::core::rstack::records::task_status::TaskStatus;
use crate::core::rstack::records::tasks::Task;
use crate::core::rstack::run::Run;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct RunStatus {
    pub run_id: RunId,
    pub goal: Option<String>,
    /// The manifest's status.
    pub status: String,
    pub created_at: Option<Time>,
    pub tasks_passed: usize,
    pub tasks_total: usize,
    pub next_action: NextAction,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct NextAction {
    pub kind: NextKind,
    pub text: String,
    pub task_id: Option<TaskId>,
    /// Whether a resume would take a step now. A run whose agent is still at work is `active`, but
    /// cannot.
    #[serde(skip)]
    pub moves: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum NextKind {
    Active,
    Pending,
    Retry,
    Failed,
    Approval,
    Decision,
    GuardrailBlocked,
    AskUser,
    Complete,
    Unknown,
}

/// One stage of one task.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct StageStatus {
    pub stage_id: String,
    pub title: Option<&'static str>,
    pub task_id: TaskId,
    pub status: String,
    #[serde(skip)]
    pub meaning: TaskStatus,
    pub attempts: Option<usize>,
    pub max_attempts: Option<Number>,
    /// The stage's files, relative to the project.
    pub outputs: Vec<String>,
    /// The builder's risks, with the critical and high ones first.
    pub risks: Vec<String>,
    /// Failed tests and checks, and its builder's own doubts.
    pub concerns: Vec<String>,
}

impl RunStatus {
    /// A file that cannot be read leaves the next action unknown.
    pub fn read(run: &Run) -> Self {
        let manifest = run.manifest().ok();
        let tasks = run.readable_tasks();
        let next_action = NextAction::for_run(run).unwrap_or_else(|error| {
            let text = error.to_string();

            NextAction {
                kind: NextKind::Unknown,
                text,
                task_id: None,
                moves: false,
            }
        });
        Self {
            run_id: run.id.clone(),
            goal: run.goal(),
            status: manifest
                .and_then(|manifest| manifest.status.0.clone())
                .unwrap_or_else(|| "UNKNOWN".to_owned()),
            created_at: manifest.and_then(|manifest| manifest.created_at()),
            tasks_passed: tasks.iter().filter(|task| task.has_passed()).count(),
            tasks_total: tasks.len(),
            next_action,
        }
    }
}

impl NextAction {
    pub fn for_run(run: &Run) -> Result<Self> {
        let step = PlannedStep::plan(run, &Builtin)?;
        let task = step
            .task_id
            .as_ref()
            .and_then(|id| run.tasks().ok()?.get(id));
        let mut text = step.detail.clone();
        let kind = match step.ends_resume() {
            Some(StopReason::PendingApproval) => NextKind::Approval,
            Some(StopReason::BlockedRetryPolicy) => NextKind::GuardrailBlocked,
            Some(StopReason::NotReady) => NextKind::Decision,
            Some(StopReason::AskUser) => NextKind::AskUser,
            Some(StopReason::Complete) => match gates::name_missing(run, &release_gate(run)?) {
                missing if missing.is_empty() => NextKind::Complete,
                missing => {
                    text =
                        format!("every task has passed; the release needs approval of {missing}");
                    NextKind::Approval
                }
            },
            Some(StopReason::MissingContract | StopReason::NeedsBridge) => NextKind::Active,
            Some(_) => NextKind::Unknown,
            None if matches!(step.action, StepAction::Validate | StepAction::Finish) => {
                NextKind::Active
            }
            None => match task {
                // Blocked with attempts to spare: the validator stopped it, not the budget.
                Some(task)
                    if task.status.exact == TaskStatus::Blocked
                        && gates::spent_budget(run, task)?.is_none() =>
                {
                    NextKind::Failed
                }
                Some(task) if task.status.loose.is_retry() => NextKind::Retry,
                _ => NextKind::Pending,
            },
        };
        Ok(Self {
            kind,
            text,
            moves: step.moves() || step.refused_by == Some(Gate::NeedsBridge),
            task_id: step.task_id,
        })
    }
}

impl NextKind {
    /// Whether no person is needed for the run to go on.
    pub fn can_resume(self) -> bool {
        matches!(
            self,
            Self::Active | Self::Pending | Self::Retry | Self::Failed
        )
    }
}

impl StageStatus {
    pub fn all(run: &Run) -> Vec<Self> {
        let describe = |task: &Task| {
            let stages = Some(task.stages())
                .filter(|stages| !stages.is_empty())
                .unwrap_or_else(|| vec![task.id.as_str()]);
            let report = TaskReport::read(run, task);
            let row = |stage: &str| {
                let outputs = Outputs::read(run, Stage::parse(stage).as_slice(), true).files;
                Self {
                    concerns: evidence::concerns_of(&report, &outputs),
                    risks: outputs
                        .iter()
                        .flat_map(evidence::risks_in)
                        .chain(report.risks.clone())
                        .collect(),
                    outputs: outputs.into_iter().map(|output| output.path).collect(),
                    stage_id: stage.to_owned(),
                    title: Stage::parse(stage).map(Stage::title),
                    task_id: task.id.clone(),
                    status: task.status.text.clone(),
                    meaning: task.status.exact,
                    attempts: run.history().ok().map(|history| history.attempts(&task.id)),
                    max_attempts: run
                        .attempt_limit(task)
                        .ok()
                        .map(|limit| Number(limit.value)),
                }
            };
            stages.into_iter().map(row).collect::<Vec<_>>()
        };
        run.readable_tasks().iter().flat_map(describe).collect()
    }
}

/// The approvals that RStack still wants before it calls the run done; none until every task has
/// passed.
pub fn release_gate(run: &Run) -> Result<Vec<&'static str>> {
    let mut missing = Vec::new();
    if run.tasks()?.all_passed() && !run.manifest()?.is_express() && !run.is_finished() {
        for artifact in [PLAN, REQUIREMENTS, ARCHITECTURE, RELEASE] {
            if run.trusted(artifact)?.is_none() {
                missing.push(artifact);
            }
        }
    }
    Ok(missing)
}

/// The task that a resume claimed, if nothing has happened in the run since. A resume starts no
/// agent.
pub fn untouched_claim<'r>(run: &'r Run) -> Option<&'r Task> {
    let task = run.tasks().ok()?.first_running()?;
    let history = run.history().ok()?;
    let is_quiet =
        history.resumed_at.is_some() && history.resumed_at == history.scanned.last_event_at;
    (is_quiet && !run.task_has_file(task, "builder.json")).then_some(task)
}
