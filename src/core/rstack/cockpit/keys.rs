//! What the ledger says about an idempotency key.

use serde_json::value::RawValue;

use crate::core::base::error::{CockpitError, Result};
use crate::core::base::store::{Project, RunId};
use crate::core::rstack::records::ledger::{self, IdempotencyKey, LedgerLine, LedgerPhase};
use crate::core::trust::change::Intent;

/// What a key is for.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct KeyTarget {
    pub action: &'static str,
    pub run: RunId,
    /// The id of the action's stage or task.
    pub part: Option<String>,
}

pub(super) enum KeyState {
    Free,
    /// The stored result, if the line has one.
    Completed(Option<Box<RawValue>>),
    /// Started by an `rstackctl` that has died.
    Abandoned(Box<LedgerLine>),
}

pub(super) fn state(
    project: &Project,
    key: &IdempotencyKey,
    target: &KeyTarget,
) -> Result<KeyState> {
    let mut lines = ledger::lines_of(project, key.as_str())?;
    let key = key.as_str();
    if let Some(other) = lines.iter().find(|line| !target.is_that_of(line)) {
        let parts = [&other.action, &other.run_id, &other.stage_id]
            .map(|part| part.as_deref().unwrap_or_default());
        return Err(CockpitError::KeyReused {
            key: key.to_owned(),
            action: parts.join(" ").trim_end().to_owned(),
        }
        .into());
    }
    if let Some(completed) = lines.iter().rfind(|line| line.is(LedgerPhase::Completed)) {
        return Ok(KeyState::Completed(completed.result.clone()));
    }
    let Some(started) = lines.pop().filter(|line| line.is(LedgerPhase::Started)) else {
        return Ok(KeyState::Free);
    };
    match started.stamp() {
        Some(stamp) if !Intent::is_running(project, &stamp.act_id) => {
            Ok(KeyState::Abandoned(started.into()))
        }
        Some(_) => Err(CockpitError::KeyRunning(key.to_owned()).into()),
        None => Err(CockpitError::KeyHeldByHub(key.to_owned()).into()),
    }
}

impl KeyTarget {
    fn is_that_of(&self, line: &LedgerLine) -> bool {
        line.action.as_deref() == Some(self.action)
            && line.run_id.as_deref() == Some(self.run.as_str())
            && (self.part.is_none() || *line.stage_id == self.part)
    }
}
