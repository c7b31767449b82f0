//! What the ledger says about an idempotency key.

use serde_json::value::RawValue;

use super::marker::Marker;
use crate::core::error::{Code, Result};
use crate::core::records::ledger::{self, IdempotencyKey, LedgerLine, Phase};
use crate::core::store::{Project, RunId, Stage};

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
            Err(error.hint(
                "there is no telling whether it still runs: check with `rstackctl \
                runs show`, then use a new key",
            ))
        }
    }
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
