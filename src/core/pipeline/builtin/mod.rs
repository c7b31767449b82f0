//! The engine that needs nothing else installed: RStack's claim and validate steps, written again.

mod checks;
mod claim;
mod contract;
mod effects;
mod environment;
mod independence;
mod metrics;
mod packet;
mod profiles;
mod readiness;
mod rules;
mod telemetry;
mod validate;

pub(super) use effects::{finish_step, unfinished_step};

use super::{Engine, Taken};
use crate::core::error::{Error, Result};
use crate::core::records::events::{self, Event};
use crate::core::records::queue::{self, NewEntry};
use crate::core::records::task_status::TaskStatus;
use crate::core::records::tasks::Task;
use crate::core::run::{Run, Snapshot};
use crate::core::store::{At, Document, Lock, Stage, TaskId};

pub struct Builtin;

impl Engine for Builtin {
    fn claim(&self, run: &Run, task: &TaskId) -> Result<Taken> {
        step(run, |run, lock| claim::claim(run, task, lock))
    }

    fn validate(&self, run: &Run, task: &TaskId) -> Result<Taken> {
        step(run, |run, lock| validate::validate(run, task, lock))
    }

    /// Each of these can turn RStack's pass into a failure, and none can be judged here.
    fn cannot_judge(&self, run: &Run, id: &TaskId) -> Result<Option<String>> {
        let (task, config, history) = (run.task(id)?, run.snapshot.config()?, run.history()?);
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
                run.snapshot
                    .policy()?
                    .review(config)
                    .iter()
                    .any(|review| review.can_fail_a_task()),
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
fn step(
    run: &Run,
    decide: impl FnOnce(&Run, &Lock) -> Result<(Taken, effects::Followup)>,
) -> Result<Taken> {
    let lock = run.dir.join("tasks.json").lock()?;
    let snapshot = Snapshot::of(run.project);
    let run = snapshot.run(&run.id);
    let (taken, followup) = decide(&run, &lock)?;
    drop(lock);
    followup.apply(&run, false).map_err(|error| {
        if taken.refused_by.is_none() {
            error.after(&taken.detail)
        } else {
            error
        }
    })?;
    Ok(taken)
}

/// Put a task whose claimant never wrote a packet back among those that can be claimed.
pub(super) fn release(run: &Run, id: &TaskId) -> Result<()> {
    let lock = run.dir.join("tasks.json").lock()?;
    let snapshot = Snapshot::of(run.project);
    let run = snapshot.run(&run.id);
    let task = run.task(id)?;
    if !run.is_orphan(task) {
        return Err(Error::changed(format_args!("task {id}")));
    }
    lock.replace(TaskEdit::of(&run, task)?.ending(TaskStatus::Ready)?.text())?;
    drop(lock);
    let claimed_at = task.started_at().map(|time| time.0);
    events::append(
        &run.dir,
        &[Event::ClaimReclaimed {
            task_id: id,
            claimed_at,
        }
        .at(run.project.now())],
    )
}

/// `tasks.json`, opened at one task.
struct TaskEdit {
    document: Document,
    at: Vec<At<'static>>,
}

impl TaskEdit {
    fn of(run: &Run, task: &Task) -> Result<Self> {
        let document = Document::read(&run.dir.join("tasks.json"), "")?;
        let index = run
            .tasks()?
            .list
            .iter()
            .position(|other| std::ptr::eq(other, task))
            .unwrap_or(usize::MAX);
        Ok(Self {
            at: [document.list_path("tasks"), vec![At::Index(index)]].concat(),
            document,
        })
    }

    fn setting(mut self, fields: &impl serde::Serialize) -> Result<Document> {
        self.document
            .merge(&self.at, fields)
            .map(|()| self.document)
    }

    /// End the task's claim, leaving it with this status.
    fn ending(mut self, status: TaskStatus) -> Result<Document> {
        self.document.set(&self.at, "status", &status)?;
        self.document
            .remove(&self.at, "_claim")
            .map(|()| self.document)
    }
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
