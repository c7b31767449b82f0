//! What became of the calls that a rule matched.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::agents::Agent;
use crate::core::base::error::Result;
use crate::core::base::store::{Project, RollingLog, UserState};
use crate::core::base::time::Time;

/// One line of the user's private log.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LoggedCall {
    pub at: Time,
    pub agent: Agent,
    pub session: Option<String>,
    pub folder: String,
    /// The command, or the tool with its paths or its input. A long one is cut short.
    pub text: String,
    pub rules: Vec<String>,
    pub outcome: CallOutcome,
    /// The ref of the call's request, or else of its copy.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// The agent's own name for the call.
    pub call_id: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CallOutcome {
    Denied,
    Rejected,
    Unanswered,
    Approved,
    Standing,
    Harmless,
    Kept,
    Excepted,
    /// The agent asked the person, in its own prompt.
    Prompted,
}

/// What a project's operators are told of a call that a rule refused. An argument may be a secret, so
/// it has none.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Denial {
    pub at: Time,
    pub agent: Agent,
    pub rule: String,
    pub program: String,
}

impl LoggedCall {
    pub fn add(&self, user: &UserState) -> Result<()> {
        user.make("")?;
        Self::log(user).add(self)
    }

    /// Every logged call, oldest first.
    pub fn all(user: &UserState) -> Result<Vec<Self>> {
        let mut calls: Vec<Self> = Self::log(user).read()?;
        calls.sort_by_key(|call| call.at);
        Ok(calls)
    }

    fn log(user: &UserState) -> RollingLog {
        RollingLog {
            path: user.path("hook-log.jsonl"),
            file_bytes: 4 << 20,
        }
    }
}

impl Denial {
    pub fn add(&self, project: &Project) -> Result<()> {
        project.calls_folder()?.ignore_in_git()?;
        Self::log(project).add(self)
    }

    pub fn all(project: &Project) -> Result<Vec<Self>> {
        Self::log(project).read()
    }

    pub fn log(project: &Project) -> RollingLog {
        RollingLog {
            path: project.state("calls/denied.jsonl"),
            file_bytes: 256 << 10,
        }
    }
}
