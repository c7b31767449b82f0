//! The engine that runs RStack's own steps through `rstack-bridge`.

mod search;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use crate::core::base::error::{CockpitError, Error, Result};
use crate::core::base::secrets;
use crate::core::base::store::{TaskId, json};
use crate::core::rstack::kind;
use crate::core::rstack::pipeline::{Builtin, Engine, Gate, Gates, StepResult};
use crate::core::rstack::run::{Run, Snapshot};
use crate::core::trust::change::Commit;
use crate::platform;
use search::calls_npx;

pub use search::BridgeSearch;

const MAX_ANSWER_BYTES: u64 = 64 << 20;

#[derive(Clone, Debug, PartialEq)]
pub struct Bridge {
    pub program: PathBuf,
    /// The bridge is in the project's `node_modules`, which an agent can write.
    pub is_in_project: bool,
    /// The `tsx` that runs it, when it is a script that would otherwise call `npx`.
    pub interpreter: Option<PathBuf>,
    limit: Duration,
}

#[derive(Deserialize)]
struct BridgeReply {
    details: Details,
}

/// Refusals exit 0 too, so the outcome is in which of these are present.
#[derive(Deserialize)]
struct Details {
    task: Option<ClaimedTask>,
    guardrail_violations: Option<IgnoredAny>,
    missing_approvals: Option<Vec<String>>,
    readiness: Option<IgnoredAny>,
    status: Option<String>,
}

#[derive(Deserialize)]
struct ClaimedTask {
    id: TaskId,
}

impl Bridge {
    /// Why this bridge must not be used on this run.
    pub fn obstacle(&self, run: &Run) -> Result<Option<String>> {
        let manifest = run.manifest()?;
        let root = run.project.root.as_path();
        let is_elsewhere =
            |stored: &&str| Path::new(stored).canonicalize().ok() != root.canonicalize().ok();
        Ok(
            if let Some(stored) = manifest.project_root.as_deref().filter(is_elsewhere) {
                Some(format!(
                    "the run's manifest says that the project is in {stored}, and RStack would \
                     write there"
                ))
            } else if let Some(other) = manifest
                .run_id
                .as_deref()
                .filter(|id| *id != run.id.as_str())
            {
                Some(format!(
                    "the run's manifest says that it is the run {other}, and RStack would write \
                     there"
                ))
            } else if self.lacks_interpreter() {
                Some(format!(
                    "{} needs tsx, which is not installed beside it, and npx would download one",
                    self.program.display()
                ))
            } else {
                None
            },
        )
    }

    pub fn lacks_interpreter(&self) -> bool {
        self.interpreter.is_none() && calls_npx(&self.program)
    }

    fn call(&self, run: &Run, operation: &str, parameters: serde_json::Value) -> Result<Details> {
        let mut command = self.command(run.project.root.as_path());
        command.args([operation, &parameters.to_string()]);
        // Files, not pipes: a pipe would fill up, or be held open by a process that the bridge left
        // behind.
        let mut launch = || -> io::Result<_> {
            let mut stdout = tempfile::tempfile()?;
            let mut stderr = tempfile::tempfile()?;
            let status = platform::run_within(
                command
                    .stdout(stdout.try_clone()?)
                    .stderr(stderr.try_clone()?),
                self.limit,
                run.dir.occupy(),
            )?;
            Ok((
                status,
                tail(&mut stdout, MAX_ANSWER_BYTES)?,
                tail(&mut stderr, 600)?,
            ))
        };
        match launch().map_err(|error| CockpitError::BridgeNotRun {
            program: self.program.clone(),
            source: Arc::new(error),
        })? {
            (None, ..) => Err(CockpitError::BridgeTimedOut(self.limit).into()),
            (Some(status), _, stderr) if !status.success() => {
                Err(self.failed(format_args!("failed ({status}): {}", stderr.trim())))
            }
            (_, stdout, _) => match json::parse::<BridgeReply>(&stdout) {
                Ok(answer) => Ok(answer.details),
                Err(error) => Err(CockpitError::BridgeUnreadable {
                    program: self.program.clone(),
                    source: Arc::new(error),
                }
                .into()),
            },
        }
    }

    fn command(&self, root: &Path) -> Command {
        let mut command = Command::new(self.interpreter.as_ref().unwrap_or(&self.program));
        if self.interpreter.is_some() {
            command.arg(
                self.program
                    .canonicalize()
                    .as_ref()
                    .unwrap_or(&self.program),
            );
        }
        command
            .current_dir(root)
            .stdin(Stdio::null())
            .env("RSTACK_PROJECT_ROOT", root)
            .env_remove("RSTACK_STATE_DIR")
            .envs([
                ("RSTACK_BRIDGE_CALLER", "pipeline-run"),
                ("RSTACK_NO_BUSINESS_HUB", "1"),
                ("RSTACK_NO_BROWSER", "1"),
                // For a wrapper script that calls npx after all.
                ("npm_config_offline", "true"),
                ("npm_config_yes", "false"),
            ]);
        // The bridge runs code that an agent may have written.
        secrets::withhold_credentials(&mut command);
        command
    }

    fn failed(&self, what: std::fmt::Arguments) -> Error {
        CockpitError::BridgeFailed {
            program: self.program.clone(),
            what: what.to_string(),
        }
        .into()
    }
}

impl Engine for Bridge {
    fn claim(&self, run: &Run, task: &TaskId, commit: &mut Commit) -> Result<StepResult> {
        if only_we_would_refuse(run, task)? {
            return Builtin.claim(run, task, commit);
        }
        commit.unlock();
        let details = self.call(run, "sdlc_build_next", json!({ "run_id": run.id }))?;
        let Some(ClaimedTask { id }) = details.task else {
            return Ok(StepResult::refused(
                Gate::Format,
                "RStack found no task to claim".to_owned(),
            ));
        };
        if details.guardrail_violations.is_some() {
            return Ok(StepResult::refused(
                Gate::Attempt,
                format!("{id} has used its attempts and needs an override"),
            ));
        }
        if let Some(missing) = details.missing_approvals {
            return Ok(StepResult::refused(
                Gate::Approval,
                format!("{id} needs approval of {}", missing.join(", ")),
            ));
        }
        if details.readiness.is_some() {
            return Ok(StepResult::refused(
                Gate::Readiness,
                format!("{id} waits for a decision"),
            ));
        }
        let snapshot = Snapshot::new(run.project);
        let after = snapshot.run(&run.id);
        match after.tasks()?.get(&id) {
            Some(task) if task.is_running() => StepResult::claimed(&after, &id),
            _ => Err(self.failed(format_args!(
                "said that it claimed {id}, but tasks.json does not show it"
            ))),
        }
    }

    fn validate(&self, run: &Run, task: &TaskId, commit: &mut Commit) -> Result<StepResult> {
        commit.unlock();
        let details = self.call(
            run,
            "sdlc_validate",
            json!({ "run_id": run.id, "task_id": task }),
        )?;
        let Some(verdict) = details.status else {
            return Ok(StepResult::refused(
                Gate::Format,
                format!("RStack gave no verdict, because {task} is not claimed"),
            ));
        };
        let snapshot = Snapshot::new(run.project);
        let after = snapshot.run(&run.id);
        match after.task(task)? {
            now if now.is_running() || now.has_passed() != (verdict == "PASS") => {
                Err(self.failed(format_args!(
                    "gave {task} the verdict {verdict}, but tasks.json says {}",
                    now.status.text
                )))
            }
            now if now.has_passed() => Ok(StepResult::done(format!("{task} passed"))),
            now => Ok(StepResult::done(format!(
                "{task} failed, and is now {}",
                now.status.text
            ))),
        }
    }

    fn cannot_judge(&self, _: &Run, _: &TaskId) -> Result<Option<String>> {
        Ok(None)
    }
}

/// Whether a gate is shut for a reason that RStack cannot see: a record that is gone.
fn only_we_would_refuse(run: &Run, task: &TaskId) -> Result<bool> {
    let gates = Gates::for_task(run, run.task(task)?)?;
    let mut is_revived = run.is_revived(&kind::override_of(task))?;
    for artifact in &gates.missing {
        is_revived |= run.is_revived(artifact)?;
    }
    Ok(is_revived && gates.refusal()?.is_some())
}

fn tail(file: &mut File, bytes: u64) -> io::Result<String> {
    file.seek(SeekFrom::Start(
        file.metadata()?.len().saturating_sub(bytes),
    ))?;
    let mut text = Vec::new();
    file.take(bytes).read_to_end(&mut text)?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}
