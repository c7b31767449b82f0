//! `.rstack/cockpit-actions.jsonl`: every cockpit action, by us or the Hub, in file order.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::core::base::digest;
use crate::core::base::error::{InputError, Result};
use crate::core::base::store::json::Lenient;
use crate::core::base::store::{Project, ProjectPath};
use crate::core::base::time::Time;
use crate::core::trust::journal::{Action, Stamp};

pub const RESUME: &str = "resume-run";
pub const RESTORE: &str = "restore-checkpoint";
pub const REOPEN: &str = "reopen-task";
pub const REWORK: &str = "rework-task";
pub const UNDO: &str = "undo-restore";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LedgerLine {
    pub ts: Lenient<String>,
    pub phase: Lenient<LedgerPhase>,
    #[serde(skip_serializing_if = "Lenient::is_absent")]
    pub idempotency_key: Lenient<String>,
    pub action: Lenient<String>,
    pub run_id: Lenient<String>,
    pub stage_id: Lenient<String>,
    pub actor: Lenient<String>,
    pub remote: Lenient<String>,
    pub origin: Lenient<String>,
    #[serde(skip_serializing_if = "Lenient::is_absent")]
    pub outcome: Lenient<String>,
    #[serde(skip_serializing_if = "Lenient::is_absent")]
    pub detail: Lenient<String>,
    #[serde(skip_serializing_if = "Lenient::is_absent")]
    pub reason: Lenient<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Box<RawValue>>,
    pub source: Lenient<String>,
    #[serde(rename = "act_id")]
    pub act_id: Lenient<String>,
    #[serde(rename = "journal_head")]
    pub journal_head: Lenient<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Phase")]
pub enum LedgerPhase {
    Started,
    Completed,
    Failed,
    Denied,
}

/// Names one action, so that repeating the request does not repeat the action.
#[derive(Clone, Debug, PartialEq)]
pub struct IdempotencyKey(String);

pub fn path(project: &Project) -> ProjectPath {
    project.state("cockpit-actions.jsonl")
}

/// The lines that carry this key, in order.
pub fn lines_of(project: &Project, key: &str) -> Result<Vec<LedgerLine>> {
    let mut lines = Vec::new();
    path(project).scan_for(&[&format!("\"{key}\"")], |line: LedgerLine, _| {
        if line.idempotency_key.as_deref() == Some(key) {
            lines.push(line);
        }
    })?;
    Ok(lines)
}

/// Whether this act started the key and has not ended it.
pub fn is_left_open(project: &Project, key: &str, act_id: &str) -> Result<bool> {
    let lines = lines_of(project, key)?;
    Ok(lines
        .iter()
        .rfind(|line| line.act_id.as_deref() == Some(act_id))
        .is_some_and(|line| line.is(LedgerPhase::Started)))
}

impl LedgerLine {
    /// The line that ends this action if its process dies.
    pub fn interrupted(self) -> Self {
        Self {
            phase: Lenient::new(LedgerPhase::Failed),
            outcome: Lenient::new("interrupted"),
            detail: Lenient::new("its process died before it ended"),
            ..self
        }
    }

    pub fn is(&self, phase: LedgerPhase) -> bool {
        *self.phase == Some(phase)
    }

    pub fn time(&self) -> Option<Time> {
        self.ts.time()
    }

    /// Present on the lines that we wrote.
    pub fn stamp(&self) -> Option<Stamp> {
        Some(Stamp {
            act_id: self.act_id.0.clone()?,
            journal_head: self.journal_head.0.clone()?,
        })
    }

    pub fn explanation(&self) -> Option<String> {
        self.detail.0.clone().or_else(|| self.reason.0.clone())
    }
}

impl IdempotencyKey {
    pub fn parse(text: &str) -> Result<Self> {
        let is_valid = (8..=128).contains(&text.len())
            && text.starts_with(|c: char| c.is_ascii_alphanumeric())
            && text
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"._:-".contains(&byte))
            && !text.contains("..");
        is_valid
            .then(|| Self(text.to_owned()))
            .ok_or(InputError::BadKey.into())
    }

    pub fn fresh() -> Self {
        Self(format!("ctl-{}", digest::random::<8>()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// The action that the ledger calls by this name.
pub fn action(name: &str) -> Action {
    match name {
        RESUME => Action::Resume,
        RESTORE => Action::Restore,
        UNDO => Action::Undo,
        REOPEN => Action::Reopen,
        REWORK => Action::Reject,
        _ => Action::Unknown,
    }
}
