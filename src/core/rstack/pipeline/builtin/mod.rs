//! The engine that needs nothing else installed: RStack's claim and validate steps, written again.

mod checks;
mod claim;
mod contract;
mod environment;
mod followup;
mod independence;

mod packet;
mod profiles;
mod readiness;
mod rules;
mod telemetry;
mod validate;

use self::followup::Followup;
use super::{Engine, StepResult};
use crate::core::base::error::{Error, Result};
use crate::core::base::store::{Lock, Stage, TaskId};
use crate::core::rstack::commit_points::TaskState;
use crate::core::rstack::records::events::Event;
use crate::core::rstack::records::queue::{self, NewEntry};
use crate::core::rstack::records::task_edit::TaskEdit;
use crate::core::rstack::records::task_status::TaskStatus;
use crate::core::rstack::run::{Run, Snapshot};
use crate::core::trust::change::Commit;

pub struct Builtin;

impl Engine for Builtin {
    fn claim(&self, run: &Run, task: &TaskId, commit: &mut Commit) -> Result<StepResult> {
        step(run, commit, |run, lock, commit| {
            claim::claim(run, task, lock, commit)
        })
    }

    fn validate(&self, run: &Run, task: &TaskId, commit: &mut Commit) -> Result<StepResult> {
        step(run, commit, |run, lock, commit| {
            validate::validate(run, task, lock, commit)
        })
    }

    /// Why only RStack can validate this task. Each listed feature could turn a pass into a
    /// failure, and the built-in engine has none of them.
    fn cannot_judge(&self, run: &Run, id: &TaskId) -> Result<Option<String>> {
        let task = run.task(id)?;
        let config = run.snapshot.config()?;
        let history = run.history()?;
        let stages = task.stages();
        let has_goal = run.dir.join("goal.json").exists()
            || history.has_goal_loop
            || history.scanned.is_unreadable;
        let rules = [
            (
                config.runs_sandbox(task.has_test_command(), &stages),
                "runs a command in its sandbox",
            ),
            (
                run.snapshot.policy()?.review(config).can_fail_a_task(),
                "enforces independent review",
            ),
            (
                has_goal && stages.contains(&Stage::FEEDBACK.id()),
                "evaluates the run's goal",
            ),
        ];
        let rule = rules.into_iter().find(|(applies, _)| *applies);
        Ok(rule.map(|(_, what)| {
            format!("RStack {what} when it validates {id}, which the built-in engine cannot do")
        }))
    }
}

/// Decide under the `tasks.json` lock, from a fresh reading; then do what follows without it.
fn step<T>(
    run: &Run,
    commit: &mut Commit,
    decide: impl FnOnce(&Run, &Lock, &mut Commit) -> Result<T>,
) -> Result<T> {
    // The journal's lock always comes first.
    commit.journal()?;
    let lock = run.dir.join("tasks.json").lock()?;
    let snapshot = Snapshot::new(run.project);
    let taken = decide(&snapshot.run(&run.id), &lock, commit)?;
    drop(lock);
    commit.follow_up()?;
    Ok(taken)
}

/// Put a task whose claimant never wrote a packet back among those that can be claimed.
pub(super) fn release(run: &Run, id: &TaskId, commit: &mut Commit) -> Result<()> {
    step(run, commit, |run, lock, commit| {
        let task = run.task(id)?;
        if !run.is_orphan(task) {
            return Err(Error::changed(format_args!("task {id}")));
        }
        let tasks = TaskEdit::new(lock, run.tasks()?, task)?.ending(TaskStatus::Ready)?;
        let mut followup = Followup::new(run, id);
        followup.event(Event::ClaimReclaimed {
            task_id: id,
            claimed_at: task.started_at().map(|time| time.0),
        });
        let commit_point = followup.commit_point_at(TaskState::with_status(TaskStatus::Ready));
        commit.decide(
            followup.into_step(
                commit_point,
                Some(&format!("the claim on {id} was released")),
            ),
            || tasks.save(lock),
        )
    })
}

/// The queue entry with which a gate asks for `artifact`.
fn gate_request(
    run: &Run,
    task: &TaskId,
    artifact: &str,
    source: &str,
    detail: String,
) -> Result<NewEntry> {
    Ok(NewEntry {
        id: queue::gate_id(&run.id, task.as_str(), artifact),
        title: format!("{artifact} for {task}"),
        detail,
        run_id: Some(run.id.to_string()),
        task_id: Some(task.to_owned()),
        artifact: artifact.to_owned(),
        requested_by: run
            .manifest()?
            .started_by()
            .unwrap_or("rstackctl")
            .to_owned(),
        project_root: Some(run.project.root.as_path().display().to_string()),
        source: Some(source.to_owned()),
        ..NewEntry::default()
    })
}
