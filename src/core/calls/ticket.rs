//! A request's place in its line.

use serde::{Deserialize, Serialize};

use crate::core::base::store::CallId;

/// A request's place in its line, as its asker found it in the store.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ticket {
    /// One more than that of any request in the line. Two that are made at the same moment can have the same.
    pub number: u64,
    /// The line's latest deploy.
    pub after: Option<CallId>,
    pub direction: Direction,
    /// Who rejected an earlier request for this commit, and why.
    pub rejection: Option<String>,
}

/// How a request's commit stands to that of the line's latest deploy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    #[default]
    Forward,
    /// It takes back this many commits, if that is known.
    Back(Option<usize>),
    Unknown,
}
