//! Making a task claimable again: one that waits on a person, or whose claim nobody works on. Its gates and its
//! attempts stay as they are.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::action::Operation;
use super::ending::{ActionResult, LedgerEnding};
use crate::core::base::error::{CockpitError, Error, Result};
use crate::core::base::store::TaskId;
use crate::core::base::time::Time;
use crate::core::rstack::commit_points::{RStackCommitPoint, TaskState};
use crate::core::rstack::records::events::Event;
use crate::core::rstack::records::task_edit::TaskEdit;
use crate::core::rstack::records::task_status::TaskStatus;
use crate::core::rstack::records::tasks::Task;
use crate::core::rstack::records::{SOURCE, ledger};
use crate::core::rstack::run::{Run, Snapshot};
use crate::core::rstack::{pipeline, tell, writes};
use crate::core::trust::access::Need;
use crate::core::trust::change::{Commit, Finished, Step, Write};
use crate::core::trust::journal::{Outcome, Told};

pub struct Reopen {
    pub task: String,
    pub tell: Option<String>,
}

#[derive(Debug, PartialEq)]
pub struct ReopenPlan {
    pub task: TaskId,
    pub status: String,
    /// Why the task's last validation failed.
    pub failures: Vec<String>,
    pub needs_override: bool,
    /// The claim that is given back, if the task has one.
    pub claim: Option<GivenBack>,
    pub becomes: TaskStatus,
    pub telling: Option<Told>,
}

#[derive(Debug, PartialEq)]
pub struct GivenBack {
    nonce: Option<String>,
    pub claimed_at: Option<Time>,
}

impl GivenBack {
    /// The task's claim, unless its agent has written a report, which must be validated.
    pub fn of_task(run: &Run, task: &Task) -> Option<Self> {
        (task.is_running() && !run.task_has_file(task, "builder.json")).then(|| Self {
            nonce: task.nonce().map(String::from),
            claimed_at: task.started_at(),
        })
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ReopenReport {
    pub task_id: TaskId,
}

impl Operation for Reopen {
    type Plan = ReopenPlan;
    type Report = ReopenReport;
    const NAME: &'static str = ledger::REOPEN;
    const NEED: Need = Need::Operator;
    const USES_APPROVALS: bool = false;

    fn part(&self) -> Option<&str> {
        Some(&self.task)
    }

    fn find_part(&self, run: &Run) -> Result<Option<String>> {
        Ok(Some(run.task_named(&self.task)?.id.to_string()))
    }

    fn plan(&self, run: &Run, _: &[Finished]) -> Result<ReopenPlan> {
        let task = run.task_named(&self.task)?;
        let claim = GivenBack::of_task(run, task);
        if !task.waits_for_a_person() && claim.is_none() {
            return Err(CockpitError::NotWaiting {
                task: task.id.to_string(),
                status: task.status.text.clone(),
                run: run.id.to_string(),
            }
            .into());
        }
        // RStack hands out a failed task before any other, and the task must keep that place.
        let has_failed = claim.is_some() && run.history()?.retry(&task.id).is_some();
        Ok(ReopenPlan {
            task: task.id.clone(),
            claim,
            becomes: if has_failed {
                TaskStatus::Fail
            } else {
                TaskStatus::Ready
            },
            status: task.status.text.clone(),
            failures: run.failed_checks(task),
            needs_override: pipeline::spent_budget(run, task)?.is_some(),
            telling: self
                .tell
                .as_ref()
                .map(|text| tell::plan(run, Some(&task.id), text))
                .transpose()?
                .flatten(),
        })
    }

    fn preview(&self, plan: &ReopenPlan) -> ActionResult<ReopenReport> {
        ActionResult {
            report: ReopenReport {
                task_id: plan.task.clone(),
            },
            outcome: Outcome::Done,
            summary: format!("reopened {}, which was {}", plan.task, plan.status),
            error: None,
        }
    }

    fn perform(
        &self,
        run: &Run,
        plan: ReopenPlan,
        commit: &mut Commit,
        ending: &LedgerEnding,
    ) -> Result<ActionResult<ReopenReport>> {
        let performed = self.preview(&plan);
        let actor = commit.actor.name();
        let mut then: Vec<_> = plan
            .telling
            .iter()
            .map(|told| writes::tell_agent(&run.id, told, actor, "reopened this task"))
            .collect();
        then.push(writes::event(
            &run.id,
            &Event::TaskReopened {
                actor,
                task_id: &plan.task,
                was: &plan.status,
                source: SOURCE,
            },
            run.project.now(),
        ));
        if let Some(claim) = &plan.claim {
            let event = Event::ClaimReclaimed {
                task_id: &plan.task,
                claimed_at: claim.claimed_at.map(|time| time.0),
            };
            then.push(writes::event(&run.id, &event, run.project.now()));
        }
        then.extend(ending.writes(&performed));
        if let Some(Write::Entry(act)) = then.last_mut() {
            act.told = plan.telling;
        }

        let lock = run.dir.join("tasks.json").lock()?;
        let snapshot = Snapshot::new(run.project);
        let fresh = snapshot.run(&run.id);
        let task = fresh.task(&plan.task)?;
        if task.status.text != plan.status || GivenBack::of_task(&fresh, task) != plan.claim {
            return Err(Error::changed(format_args!("task {}", plan.task)));
        }
        let tasks = TaskEdit::new(&lock, fresh.tasks()?, task)?.ending(plan.becomes)?;
        let commit_point = RStackCommitPoint::Task {
            run: run.id.clone(),
            task: plan.task.clone(),
            left: TaskState::with_status(plan.becomes),
        };
        commit.decide(
            Step::last(commit_point, format!("{} was reopened", plan.task), then),
            || tasks.save(&lock),
        )?;
        drop(lock);
        commit.follow_up()?;
        Ok(performed)
    }
}
