//! Sending passed work back. RStack has no step for it, but claims a task that is `PENDING` again,
//! with its description in the packet.

use serde::{Deserialize, Serialize};

use crate::core::base::error::{GateError, Result};
use crate::core::base::store::TaskId;
use crate::core::rstack::records::task_edit::TaskEdit;
use crate::core::rstack::records::task_status::TaskStatus;
use crate::core::rstack::records::tasks::Task;
use crate::core::rstack::run::Run;
use crate::core::rstack::{cockpit, pipeline};

/// A passed task that a rejection sends back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rework {
    pub task: TaskId,
    /// The task's attempts when it was sent back. A higher count means that it has been done again.
    attempts: usize,
    pub needs_override: bool,
}

impl Rework {
    /// `awaited` were sent back before, and stay as they are.
    pub fn plan(
        run: &Run,
        typed: &[String],
        artifact: &str,
        awaited: &[TaskId],
    ) -> Result<Vec<Self>> {
        cockpit::require_enabled(run.snapshot)?;
        if let Some(why) = run.unusable()? {
            return Err(run.dir.join("tasks.json").damaged(None, why));
        }
        let mut all = Vec::<Self>::new();
        for typed in typed {
            let task = run.task_named(typed)?;
            let is_sent_back = awaited.contains(&task.id) && !task.is_running();
            if is_sent_back || all.iter().any(|earlier| earlier.task == task.id) {
                continue;
            }
            if let Some(why) = obstacle(run, task, artifact) {
                return Err(GateError::CannotRework {
                    task: task.id.to_string(),
                    why,
                    run: run.id.to_string(),
                }
                .into());
            }
            all.push(Self {
                task: task.id.clone(),
                attempts: run.history()?.attempts(&task.id),
                needs_override: pipeline::spent_budget(run, task)?.is_some(),
            });
        }
        Ok(all)
    }

    /// The status and the words change in one write, so that no claim can come between them.
    pub fn apply(&self, run: &Run, words: Option<&str>) -> Result<()> {
        let lock = run.dir.join("tasks.json").lock()?;
        let task = run.task(&self.task)?;
        if !task.has_passed() || run.history()?.attempts(&task.id) != self.attempts {
            return Ok(());
        }
        let mut edit = TaskEdit::new(&lock, run.tasks()?, task)?.ending(TaskStatus::Pending)?;
        if let Some(words) = words {
            edit = edit.describing_further(words)?;
        }
        edit.save(&lock)
    }
}

/// Why this task cannot go back while `artifact` stays rejected.
pub fn obstacle(run: &Run, task: &Task, artifact: &str) -> Option<String> {
    if task.is_running() {
        return Some("an agent is at work on it; wait until it has been validated".to_owned());
    }
    if !task.has_passed() {
        return Some(format!(
            "it is {}, and only passed work can be sent back",
            task.status.text
        ));
    }
    let needs_gate = |task: &Task| {
        pipeline::required_approvals(run, task).is_ok_and(|required| required.contains(artifact))
    };
    if needs_gate(task) {
        return Some(format!(
            "it needs {artifact} itself, so RStack could not claim it"
        ));
    }
    // RStack claims a failed task first, and then goes in the plan's order.
    let tasks = run.readable_tasks();
    let earlier = tasks
        .iter()
        .take_while(|other| other.id != task.id)
        .filter(|other| other.status.exact.is_fresh());
    let first = tasks
        .iter()
        .filter(|other| other.status.exact.is_retry())
        .chain(earlier)
        .find(|other| needs_gate(other))?;
    Some(format!(
        "RStack would claim {} first, which needs {artifact}",
        first.id
    ))
}
