//! `.rstack/approvals-audit.jsonl`: one line for each attempt to answer an approval or a decision.

use serde::{Deserialize, Serialize};

use super::{SOURCE, Stamp};
use crate::core::error::{Code, Error};
use crate::core::store::{Project, ProjectPath, json};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Attempt {
    pub ts: String,
    /// `decision` for a decision; absent for an approval.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    pub id: Option<String>,
    pub decision: Option<String>,
    pub resolved_by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<String>,
    pub remote: Option<String>,
    pub origin: Option<String>,
    pub outcome: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub source: Option<String>,
    #[serde(flatten)]
    pub stamp: Option<Stamp>,
}

pub fn path(project: &Project) -> ProjectPath {
    project.state("approvals-audit.jsonl")
}

impl Attempt {
    pub fn succeeded(&self) -> bool {
        self.outcome == "success"
    }

    pub fn is_decision(&self) -> bool {
        self.kind.as_deref() == Some("decision")
    }

    /// Its line as a success, or as refused for `error`.
    pub fn line(self, project: &Project, error: Option<&Error>) -> String {
        let outcome = match error.map(|error| error.code()) {
            None => "success",
            Some(Code::NotFound) => "not-found",
            Some(Code::Damaged | Code::TooLarge | Code::Locked) => "error",
            Some(_) => "denied",
        };
        let (ts, reason) = (project.now().to_string(), error.map(Error::summary));
        let line = Self {
            ts,
            outcome: outcome.to_owned(),
            reason,
            source: Some(SOURCE.to_owned()),
            ..self
        };
        json::compact(&line)
    }
}
