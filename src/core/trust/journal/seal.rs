//! What a journal entry commits to in the project as a whole: its two logs and its operators.

use serde::{Deserialize, Serialize};

use super::RunSeal;
use crate::core::base::digest::Digest;
use crate::core::base::store::RunId;

/// The name under which amendments refer to `operators.json`.
pub const OPERATORS_FACT: &str = "operators";

/// A part is absent when its file could not be read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Seal {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ledger: Option<LogSeal>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attempts: Option<LogSeal>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operators: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<RunSeal>,
}

/// A log's records `from..to`, which earlier entries had not yet sealed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogSeal {
    pub from: usize,
    pub to: usize,
    /// Of their fingerprints, each followed by a line feed.
    pub sha256: Digest,
}

/// The name under which amendments refer to a decision.
pub fn decision_fact(run: &RunId, decision_id: &str) -> String {
    format!("decision:{run}:{decision_id}")
}
