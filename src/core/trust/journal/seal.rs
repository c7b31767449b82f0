//! What a journal entry commits to in the project as a whole: its two logs, its operators and its calls.

use serde::{Deserialize, Serialize};

use super::RunSeal;
use crate::core::base::digest::Digest;
use crate::core::base::store::{CallId, RunId};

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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<CodeSeal>,
}

/// The checkout, as an act in a run found it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CodeSeal {
    /// The id of `HEAD`, which is absent before the first commit.
    pub commit: Option<String>,
    /// How many files differed from it.
    pub uncommitted: usize,
    /// The digest of the list of those files.
    pub files: Digest,
    /// No task of the run had been claimed, so none of its work is in the commit.
    pub is_before_work: bool,
}

/// A log's records `from..to`, which earlier entries had not yet sealed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogSeal {
    pub from: usize,
    pub to: usize,
    /// The digest of the lines' fingerprints, each followed by a line feed.
    pub sha256: Digest,
}

/// The name under which amendments refer to a decision.
pub fn decision_fact(run: &RunId, decision_id: &str) -> String {
    format!("decision:{run}:{decision_id}")
}

/// What an entry commits to of one call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallSeal {
    pub id: CallId,
    /// The rule and the program.
    pub summary: String,
    /// The whole digest of the call's request. The id is only its start.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<Digest>,
    /// The length of the call log when it was sealed. `sha256` covers that many bytes.
    pub bytes: usize,
    pub sha256: Digest,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub closed: Option<Closing>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Closing {
    Used,
    Withdrawn,
    Replaced,
    Overtaken,
}
