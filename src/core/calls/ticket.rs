//! A request's place in its line.

use serde::{Deserialize, Serialize};

use crate::core::base::store::CallId;
use crate::core::base::words;
use crate::core::calls::EvaluatedCall;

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
    /// The start of the ids of the commits before this one, newest first.
    pub(super) ancestors: Vec<String>,
    /// The asker's clone is not shallow, so a recent commit that is not among those is no ancestor.
    pub(super) has_history: bool,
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

impl EvaluatedCall {
    /// Which way the call goes from its line's latest deploy, which may have run since it was asked for.
    pub fn direction(&self) -> Direction {
        let request = &self.log.request;
        let asked = request
            .ticket
            .as_ref()
            .map_or(Direction::Forward, |ticket| ticket.direction);
        match &self.line.latest {
            Some(latest)
                if asked == Direction::Forward
                    && !latest.was_known_to(request)
                    && !latest.is_contained_in(request) =>
            {
                Direction::Unknown
            }
            _ => asked,
        }
    }

    /// What an approver must hear even if they read nothing else. It quotes nobody, so a webhook may get it too.
    pub fn cautions(&self) -> Vec<String> {
        let direction = match self.direction() {
            Direction::Back(Some(commits)) => Some(format!("This goes back by {}.", words::count(commits, "commit"))),
            Direction::Back(None) => Some("This goes back to a commit that was asked for before the one that last ran.".to_owned()),
            Direction::Unknown => Some("This may go back: the asker's clone cannot tell whether it has the commit that last ran.".to_owned()),
            Direction::Forward => None,
        };
        let lost = self.line.without_end().map(|lost| format!("{lost} has no end on record, and may still be running. Approve only once you know that it has stopped."));
        direction.into_iter().chain(lost).collect()
    }
}
