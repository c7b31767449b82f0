//! What the ledger says about an idempotency key, and whether the process that holds one is alive.

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;

use fs2::FileExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::core::error::{Code, Result};
use crate::core::records::Stamp;
use crate::core::records::ledger::{self, IdempotencyKey, LedgerLine, Phase};
use crate::core::store::{FormatVersion, Project, ProjectPath, RunId, Stage, json};
use crate::core::time::Time;

/// What a key is for.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Target {
    pub action: &'static str,
    pub run: RunId,
    pub stage: Option<Stage>,
}

pub(super) enum KeyState {
    Free,
    /// The stored result, if the line has one.
    Completed(Option<Box<RawValue>>),
    /// Started by an `rstackctl` that has died.
    Abandoned(Box<LedgerLine>),
}

/// `.rstack/ctl/live/<act id>.json`. Its process holds an `flock` on it for as long as the action runs.
#[derive(Serialize, Deserialize)]
pub(super) struct Marker {
    version: FormatVersion,
    pub run_id: String,
    pub key: String,
}

/// Our own marker. Dropping it without [`Self::remove`] reads as a crash.
pub(super) struct Holding {
    path: ProjectPath,
    _flocked: File,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct LogEntry {
    pub ts: Option<Time>,
    pub phase: Option<Phase>,
    pub key: Option<String>,
    pub action: Option<String>,
    pub run_id: Option<String>,
    pub stage_id: Option<String>,
    pub actor: Option<String>,
    /// A `started` line that nothing has ended reads `in_progress` or, if its `rstackctl` has died, `interrupted`.
    pub outcome: Option<String>,
    pub detail: Option<String>,
    /// `cli` or `business-hub`.
    pub source: String,
}

pub(super) fn state(project: &Project, key: &IdempotencyKey, target: &Target) -> Result<KeyState> {
    let mut lines = ledger::lines_of(project, key.as_str())?;
    let key = key.as_str();
    if let Some(other) = lines.iter().find(|line| !target.is_that_of(line)) {
        let parts = [&other.action, &other.run_id, &other.stage_id]
            .map(|part| part.as_deref().unwrap_or_default());
        return Err(Code::KeyReused
            .because(format!(
                "the key {key} belongs to another action: {}",
                parts.join(" ").trim_end()
            ))
            .hint("use a new key"));
    }
    if let Some(completed) = lines.iter().rfind(|line| line.is(Phase::Completed)) {
        return Ok(KeyState::Completed(completed.result.clone()));
    }
    let Some(started) = lines.pop().filter(|line| line.is(Phase::Started)) else {
        return Ok(KeyState::Free);
    };
    match started.stamp() {
        Some(stamp) if !Marker::is_held(project, &stamp.act_id) => {
            Ok(KeyState::Abandoned(started.into()))
        }
        Some(_) => Err(Code::InProgress
            .because(format!("the action with the key {key} is still running"))
            .hint("run this again later to get its result")),
        None => {
            let error = Code::InProgress.because(format!(
                "the Hub started the action with the key {key}, and has not ended it"
            ));
            Err(error.hint("there is no telling whether it still runs: check with `rstackctl runs show`, then use a new key"))
        }
    }
}

/// The ledger's lines, oldest first.
pub fn log(project: &Project, only: Option<&RunId>) -> Result<Vec<LogEntry>> {
    // Markers first: an action that ends while the ledger is being read must not look dead.
    let running: Vec<_> = Marker::act_ids(project)?
        .into_iter()
        .filter(|act_id| Marker::is_held(project, act_id))
        .collect();
    let (mut entries, mut unended) = (Vec::new(), HashMap::new());
    ledger::path(project).scan_for(only.map(RunId::as_str).as_slice(), |line: LedgerLine, _| {
        if only.is_some_and(|run| line.run_id.as_deref() != Some(run.as_str())) {
            return;
        }
        match line.idempotency_key.0.clone() {
            Some(key) if line.is(Phase::Started) => {
                drop(unended.insert(key, (entries.len(), line.stamp())))
            }
            Some(key) => drop(unended.remove(&key)),
            None => {}
        }
        entries.push(LogEntry::from(line));
    })?;
    for (index, stamp) in unended.into_values() {
        let has_died = stamp.is_some_and(|Stamp { act_id, .. }| {
            !running.contains(&act_id) && !Marker::is_held(project, &act_id)
        });
        let (outcome, detail) = match has_died {
            true => (
                "interrupted",
                "its process died; the next action on the run records that",
            ),
            false => ("in_progress", "it has not ended"),
        };
        (entries[index].outcome, entries[index].detail) =
            (Some(outcome.to_owned()), Some(detail.to_owned()));
    }
    Ok(entries)
}

impl Target {
    fn is_that_of(&self, line: &LedgerLine) -> bool {
        line.action.as_deref() == Some(self.action)
            && line.run_id.as_deref() == Some(self.run.as_str())
            && self
                .stage
                .is_none_or(|stage| line.stage_id.as_deref() == Some(stage.id()))
    }
}

impl Marker {
    pub fn hold(
        project: &Project,
        stamp: &Stamp,
        run: &RunId,
        key: &IdempotencyKey,
    ) -> Result<Holding> {
        let marker = Self {
            version: FormatVersion,
            run_id: run.to_string(),
            key: key.as_str().to_owned(),
        };
        let path = project.ctl("live").join(format!("{}.json", stamp.act_id));
        let mut flocked = None;
        path.replace_with(|file| {
            let write = FileExt::lock_exclusive(file)
                .and_then(|()| file.write_all(json::compact(&marker).as_bytes()))
                .and_then(|()| file.try_clone());
            write
                .map(|file| flocked = Some(file))
                .map_err(|error| path.io_error("write", &error))
        })?;
        Ok(Holding {
            path,
            _flocked: flocked.expect("the marker was written"),
        })
    }

    /// The act id of each marker there is.
    pub fn act_ids(project: &Project) -> Result<Vec<String>> {
        Ok(project
            .ctl("live")
            .list(|_| true)?
            .iter()
            .filter_map(|name| name.strip_suffix(".json"))
            .map(String::from)
            .collect())
    }

    pub fn read(project: &Project, act_id: &str) -> Result<Option<Self>> {
        Ok(Self::path(project, act_id)
            .map(|path| path.read_json())
            .transpose()?
            .flatten()
            .map(|stored| stored.value))
    }

    pub fn is_held(project: &Project, act_id: &str) -> bool {
        let file = Self::path(project, act_id).and_then(|path| path.open().ok()?);
        file.is_some_and(|(file, _)| FileExt::try_lock_shared(&file).is_err())
    }

    pub fn remove(project: &Project, act_id: &str) -> Result<()> {
        Self::path(project, act_id).map_or(Ok(()), |path| path.remove())
    }

    fn path(project: &Project, act_id: &str) -> Option<ProjectPath> {
        project.ctl("live").join_stored(&format!("{act_id}.json"))
    }
}

impl Holding {
    pub fn remove(self) -> Result<()> {
        self.path.remove()
    }
}

impl From<LedgerLine> for LogEntry {
    fn from(line: LedgerLine) -> Self {
        Self {
            ts: line.time(),
            detail: line.explanation(),
            phase: line.phase.0,
            key: line.idempotency_key.0,
            action: line.action.0,
            run_id: line.run_id.0,
            stage_id: line.stage_id.0,
            actor: line.actor.0,
            outcome: line.outcome.0,
            source: line.source.0.unwrap_or_else(|| "business-hub".to_owned()),
        }
    }
}
