//! What approving a request allows, in words.

use super::RunGate;
use crate::core::gate::{Proof, State};
use crate::core::rstack::kind::Kind;
use crate::core::rstack::pipeline;
use crate::core::rstack::records::artifacts;
use crate::core::rstack::records::tasks::Task;
use crate::core::rstack::run::Run;

pub(super) fn describe(run: Option<&Run>, request: &RunGate) -> String {
    let is_used = request.state == State::Used;
    if is_used && request.proof() == Some(Proof::None) {
        return "It has been used. Approving now only countersigns it, and grants nothing more."
            .to_owned();
    }
    let effect = match &request.kind {
        Kind::Override(task) => {
            let attempts = run
                .and_then(|run| run.history().ok())
                .map_or(0, |history| history.attempts(task));
            format!("It buys exactly one attempt at {task}, which has had {attempts}.")
        }
        Kind::Destructive(Some(task)) => format!(
            "It allows every destructive action in {task} until it is withdrawn. Where RStack's \
             guard is given the task's id, it also unprotects all of .rstack/. The stock hook for \
             Claude Code is not given one, and ignores it."
        ),
        Kind::Destructive(None) => "It allows every destructive action in the whole run until it \
                                    is withdrawn. Only RStack's hook for Pi honours it."
            .to_owned(),
        Kind::NoTests(task) => format!(
            "It lets {task} edit code that has no test, past RStack's tdd-gate hook, until it is \
             withdrawn."
        ),
        Kind::Restore(_) => "It allows one restore, of this checkpoint only.".to_owned(),
        Kind::EnvWrite(key) => format!(
            "It lets the Hub write {key} to .env, once. The value is not part of the request."
        ),
        Kind::ArtifactWrite(_) => "It lets the Hub overwrite that artifact, once. The new content \
                                   is not part of the request."
            .to_owned(),
        Kind::Document(_) | Kind::Stage(_) => run
            .map(|run| unblocked_by(run, &request.artifact()))
            .unwrap_or_default(),
    };
    if is_used {
        effect + " The last approval has been used; this would be another."
    } else {
        effect
    }
}

/// The tasks that have yet to be claimed, and need this approval for that.
pub(super) fn waiting_for<'r>(run: &'r Run, artifact: &str) -> Vec<&'r Task> {
    let needs_it = |task: &&Task| {
        pipeline::required_approvals(run, task).is_ok_and(|required| required.contains(artifact))
    };
    run.readable_tasks()
        .iter()
        .filter(|task| !task.has_passed() && !task.is_running())
        .filter(needs_it)
        .collect()
}

fn unblocked_by(run: &Run, artifact: &str) -> String {
    let holds_release = artifact == artifacts::RELEASE
        || pipeline::release_gate(run).is_ok_and(|missing| missing.contains(&artifact));
    match waiting_for(run, artifact).as_slice() {
        [] if holds_release => "RStack needs it to call the run done.".to_owned(),
        [] => "No task of the run waits for it; a script may.".to_owned(),
        [task] => format!("{} cannot start without it.", task.id),
        [task, later @ ..] => format!(
            "{} and {} more of the run's tasks cannot start without it.",
            task.id,
            later.len()
        ),
    }
}
