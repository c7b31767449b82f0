//! `.rstack/approvals-audit.jsonl`: one line for each attempt to answer an approval or a decision.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::SOURCE;
use crate::core::base::error::{Code, Error, Result};
use crate::core::base::js::Date;
use crate::core::base::store::{Project, ProjectPath, json};
use crate::core::base::time::Time;
use crate::core::trust::journal::Stamp;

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

/// A decision that the log says was closed in the Hub.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct HubDecision {
    pub run: String,
    pub id: String,
    pub status: String,
    pub by: String,
}

/// The decisions that the Hub has closed, each with the time of its latest line in the log.
pub fn hub_decisions(project: &Project) -> Result<HashMap<HubDecision, Option<Time>>> {
    let mut closed = HashMap::new();
    path(project).scan_for(&["\"kind\""], |attempt: Attempt, _| {
        if attempt.is_decision()
            && attempt.succeeded()
            && attempt.source.is_none()
            && let (Some(run), Some(id), Some(status), Some(by)) = (
                attempt.run_id,
                attempt.id,
                attempt.decision,
                attempt.resolved_by,
            )
        {
            closed.insert(
                HubDecision {
                    run,
                    id,
                    status,
                    by,
                },
                Date::parse(&attempt.ts).time(),
            );
        }
    })?;
    Ok(closed)
}

impl Attempt {
    pub fn succeeded(&self) -> bool {
        self.outcome == "success"
    }

    pub fn is_decision(&self) -> bool {
        self.kind.as_deref() == Some("decision")
    }

    /// The line for the log: a success, or a refusal for `error`.
    pub fn line(self, project: &Project, error: Option<&Error>) -> String {
        let outcome = match error.map(|error| error.code()) {
            None => "success",
            Some(Code::NotFound) => "not-found",
            Some(Code::Damaged | Code::TooLarge | Code::Locked) => "error",
            Some(_) => "denied",
        };
        let ts = project.now().to_string();
        let reason = error.map(Error::summary);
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
