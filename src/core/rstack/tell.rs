//! Leaving words for an agent. No comment of RStack's reaches one, but a task's description goes
//! into its packet whole.

use serde::{Deserialize, Serialize};

use crate::core::base::digest::Fingerprint;
use crate::core::base::error::{GateError, InputError, Result};
use crate::core::base::js;
use crate::core::base::store::{FormatVersion, Project, RunId, TaskId, json};
use crate::core::gate::Verdict;
use crate::core::rstack::records::task_edit::TaskEdit;
use crate::core::rstack::run::{Run, Snapshot};
use crate::core::trust::journal::Told;

const MAX_CHARS: usize = 4000;

/// Words that wait for the agent's next call of RStack.
#[derive(Serialize, Deserialize)]
struct Waiting {
    version: FormatVersion,
    run: RunId,
    artifact: String,
    sentence: String,
}

pub fn checked(text: &str) -> Result<&str> {
    let text = js::trim(text);
    if text.is_empty() || js::length(text) > MAX_CHARS {
        return Err(InputError::BadTell(MAX_CHARS).into());
    }
    Ok(text)
}

/// The task that would get these words: the one `concerned` if it has yet to pass, else the next to
/// work. Nothing, if it has them already.
pub fn plan(run: &Run, concerned: Option<&TaskId>, text: &str) -> Result<Option<Told>> {
    plan_any_length(run, concerned, checked(text)?)
}

pub fn plan_any_length(run: &Run, concerned: Option<&TaskId>, text: &str) -> Result<Option<Told>> {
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

/// What is added to a task's description.
pub fn paragraph(by: &str, occasion: &str, text: &str) -> String {
    format!("\n\nFrom the operator {by}, who {occasion}:\n{text}")
}

/// What our hook says to the agent, or the operator pastes to it.
pub fn sentence(run: &RunId, name: &str, by: &str, text: &str) -> String {
    format!("The operator {by} rejected {name} in the RStack run {run}, and says: {text}")
}

/// Leave words for the hook to pass on. They go in `calls/`, which the agent's user can write.
pub fn leave(run: &Run, artifact: &str, sentence: &str) -> Result<()> {
    let waiting = Waiting {
        version: FormatVersion,
        run: run.id.clone(),
        artifact: artifact.to_owned(),
        sentence: sentence.to_owned(),
    };
    let name = Fingerprint::of(sentence);
    let calls = run.project.calls_folder()?;
    calls.ignore_in_git()?;
    calls
        .join(format!("words/{name}.json"))
        .replace(&json::pretty(&waiting))
}

/// The words on each gate that is still rejected. Of two callers, only one gets them.
pub fn take_waiting(project: &Project) -> Vec<String> {
    let folder = project.state("calls/words");
    let snapshot = Snapshot::new(project);
    let mut sentences = Vec::new();
    for name in folder
        .list(|_| true)
        .unwrap_or_default()
        .iter()
        .filter(|name| name.ends_with(".json"))
    {
        let path = folder.join(name);
        let Ok(Some(waiting)) = path.read_versioned::<Waiting>() else {
            continue;
        };
        let run = snapshot.run(&waiting.run);
        // Words are removed only once it is known whether they still stand.
        let Ok(records) = run.records() else {
            continue;
        };
        let answer = records.latest_answer(&waiting.artifact);
        let is_taken = path
            .modify("remove", |path| std::fs::remove_file(path))
            .is_ok();
        if is_taken && answer.and_then(|record| record.verdict()) == Some(Verdict::Reject) {
            sentences.push(waiting.sentence);
        }
    }
    sentences
}
