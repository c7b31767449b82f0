//! Leaving words for an agent. No comment of RStack's reaches one, but a task's description goes
//! into its packet whole.

use crate::core::base::error::{GateError, InputError, Result};
use crate::core::base::js;
use crate::core::base::store::{RunId, TaskId};
use crate::core::rstack::records::task_edit::TaskEdit;
use crate::core::rstack::run::Run;
use crate::core::rstack::writes::RunWrite;
use crate::core::trust::change::Write;
use crate::core::trust::journal::Told;

const MAX_CHARS: usize = 4000;

/// The task that would get these words: the one `concerned` if it has yet to pass, else the next to
/// work. Nothing, if it has them already.
pub fn plan(run: &Run, concerned: Option<&TaskId>, text: &str) -> Result<Option<Told>> {
    let text = js::trim(text);
    if text.is_empty() || js::length(text) > MAX_CHARS {
        return Err(InputError::BadTell(MAX_CHARS).into());
    }
    let tasks = run.tasks()?;
    let own = concerned
        .and_then(|id| tasks.get(id))
        .filter(|task| !task.has_passed());
    let task = own
        .or(tasks.candidate())
        .or(tasks.list.iter().find(|task| !task.has_passed()))
        .ok_or(GateError::NobodyToTell)?;
    let path = run.dir.join("tasks.json");
    if let Some(why) = run.unusable()? {
        return Err(path.damaged(None, why));
    }
    let is_told = TaskEdit::read(&path, tasks, task)?
        .description()?
        .ends_with(&format!(":\n{text}"));
    Ok((!is_told).then(|| Told {
        task_id: task.id.clone(),
        text: text.to_owned(),
    }))
}

/// `occasion` says what the operator did, as in `rejected plan.md`.
pub fn write(run: &RunId, told: &Told, by: &str, occasion: &str) -> Write {
    RunWrite::Tell {
        task: told.task_id.clone(),
        words: format!("\n\nFrom the operator {by}, who {occasion}:\n{}", told.text),
    }
    .of(run)
}
