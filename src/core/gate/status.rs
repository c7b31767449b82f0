//! A gate's state in the words that people and scripts know, and how pressing it is.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{State, Verdict};
use crate::core::base::error::{Error, GateError, Result};
use crate::core::base::store::json;
use crate::core::base::time::Time;

/// A gate's state, in the six words that people and scripts know.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Pending,
    Approved,
    Rejected,
    Consumed,
    /// Approved, but what was approved has changed.
    Changed,
    /// Said to be approved, by a record that the gate does not accept.
    Untrusted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    /// The request stops its run or its caller.
    Blocking,
    /// The request waits for a person.
    Open,
    Closed,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Asked {
    pub by: Option<String>,
    pub at: Option<Time>,
}

impl State {
    pub fn status(&self) -> Status {
        match self {
            Self::Pending(_) => Status::Pending,
            Self::Approved(_) => Status::Approved,
            Self::Rejected(_) | Self::Expired | Self::Withdrawn | Self::Overtaken => {
                Status::Rejected
            }
            Self::Used => Status::Consumed,
            Self::Changed(_) => Status::Changed,
            Self::Untrusted(_) => Status::Untrusted,
        }
    }

    /// The status in words. Unlike the JSON status, this tells an expired or withdrawn request from
    /// a rejected one.
    pub fn describe(&self) -> String {
        match self {
            Self::Expired => "expired".to_owned(),
            Self::Withdrawn => "withdrawn".to_owned(),
            Self::Overtaken => "overtaken".to_owned(),
            _ => json::word(&self.status()),
        }
    }

    /// Fail unless the gate is open. `by` and `comment` come from its answer, and `note` explains
    /// its state.
    pub fn require_approved(
        &self,
        artifact: String,
        reference: String,
        by: Option<&str>,
        note: Option<&str>,
        comment: Option<&str>,
    ) -> Result<()> {
        let why = |why: Option<&str>| why.map(|why| format!(": {why}")).unwrap_or_default();
        let refusal = match self.status() {
            Status::Approved => return Ok(()),
            Status::Rejected => {
                let by = by.map(|name| format!(" by {name}")).unwrap_or_default();
                GateError::Rejected {
                    artifact,
                    how: by + &why(note.or(comment)),
                }
            }
            status => GateError::NotApproved {
                artifact,
                state: json::word(&status) + &why(note),
                reference,
            },
        };
        Err(refusal.into())
    }

    /// The error for an answer that someone else's write came straight after.
    pub fn overtook(&self, artifact: String, reference: String, note: Option<String>) -> Error {
        let why = note.map(|note| format!(": {note}")).unwrap_or_default();
        GateError::Overtaken {
            artifact,
            state: json::word(&self.status()) + &why,
            reference,
        }
        .into()
    }
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Approve => Self::Approved,
            Verdict::Reject => Self::Rejected,
        }
    }
}
