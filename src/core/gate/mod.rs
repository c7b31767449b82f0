//! The one gate model: what a gate is about, what has happened at it, and so what state it is in.
//!
//! Nothing here reads a file or a clock. A source, such as a run's records, turns what it has
//! stored into [`Fact`]s, and [`evaluate`] alone says what they amount to.

mod proof;
mod quorum;
mod scene;
mod status;
mod teams;
pub use proof::Proof;
pub use quorum::QuorumRule;
pub use scene::{CommitAtStake, FileAtStake, FileState, Scene, Session, Stakes};
pub use status::{Asked, Status, Urgency};
pub use teams::count_lacking;
#[cfg(test)]
mod tests;

use std::num::NonZeroU8;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::core::base::js;
use crate::core::base::time::Time;

/// What it takes to open a gate.
#[derive(Clone, Debug, PartialEq)]
pub struct GateRule {
    pub counting: Counting,
    /// When the gate lapses, with all its answers.
    pub expires: Option<Time>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Counting {
    /// RStack's way: the latest answer replaces all before it, even if it does not count itself.
    Latest,
    /// Each person has one answer, and one that does not count is passed over. The gate opens once.
    People { needed: NonZeroU8 },
}

/// One thing that happened at a gate.
#[derive(Clone, Debug, PartialEq)]
pub enum Fact {
    Asked,
    Answered(Answer),
    /// An approval was spent on what it allows.
    Used,
    Withdrawn,
    /// A later call in its line has run.
    Overtaken,
    /// RStack expired the request as too old.
    Lapsed,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Answer {
    pub verdict: Verdict,
    pub by: String,
    pub comment: Option<String>,
    /// Why the answer does not count; null if it does.
    pub fault: Option<String>,
    /// What the person saw is no longer what the gate is about.
    #[serde(skip)]
    pub is_outdated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Approve,
    Reject,
}

#[derive(Clone, Debug, PartialEq)]
pub enum State {
    Pending(Waiting),
    /// Approved by these people.
    Approved(Vec<String>),
    Rejected(Box<Answer>),
    /// Approved by this person, but what they approved has changed.
    Changed(String),
    /// Answered, in a way that does not count for this reason.
    Untrusted(String),
    Used,
    Expired,
    Withdrawn,
    Overtaken,
}

/// What came before a gate's present wait.
#[derive(Clone, Debug, PartialEq)]
pub enum Waiting {
    /// The people who have approved so far, who are too few. The list is usually empty.
    ForApprovers(Vec<String>),
    AfterRejection(Box<Answer>),
    AfterUse,
}

/// The state that `history`, oldest first, leaves a gate in.
pub fn evaluate(rule: &GateRule, history: &[Fact], now: Time) -> State {
    let state = match rule.counting {
        Counting::Latest => by_latest(history),
        Counting::People { needed } => by_people(history, needed),
    };
    let has_lapsed = rule.expires.is_some_and(|expires| now >= expires);
    match state {
        State::Used | State::Withdrawn | State::Overtaken | State::Rejected(_) => state,
        _ if has_lapsed => State::Expired,
        _ => state,
    }
}

fn by_latest(history: &[Fact]) -> State {
    let mut state = State::unanswered();
    for fact in history {
        state = match (fact, state) {
            (Fact::Answered(answer), _) => answer.alone(),
            (Fact::Used, _) => State::Used,
            (Fact::Overtaken, _) => State::Overtaken,
            (Fact::Lapsed, _) => State::Expired,
            (Fact::Asked | Fact::Withdrawn, waiting @ State::Pending(_)) => waiting,
            (Fact::Asked, State::Rejected(answer)) => {
                State::Pending(Waiting::AfterRejection(answer))
            }
            (Fact::Asked, State::Used) => State::Pending(Waiting::AfterUse),
            (Fact::Asked, State::Expired | State::Withdrawn) => State::unanswered(),
            (Fact::Asked, standing) => standing,
            (Fact::Withdrawn, _) => State::Withdrawn,
        };
    }
    state
}

fn by_people(history: &[Fact], needed: NonZeroU8) -> State {
    let mut given = Vec::new();
    for fact in history {
        match fact {
            Fact::Answered(answer) if answer.fault.is_none() && !answer.is_outdated => {
                given.push(answer)
            }
            Fact::Answered(_) | Fact::Asked => {}
            Fact::Used => return State::Used,
            Fact::Overtaken => return State::Overtaken,
            Fact::Withdrawn => return State::Withdrawn,
            Fact::Lapsed => return State::Expired,
        }
    }
    let answers = one_each(given, |answer| &answer.by);
    if let Some(rejection) = answers
        .iter()
        .find(|answer| answer.verdict == Verdict::Reject)
    {
        return rejection.alone();
    }
    let approvers: Vec<_> = answers.iter().map(|answer| answer.by.clone()).collect();
    if approvers.len() < usize::from(needed.get()) {
        return State::Pending(Waiting::ForApprovers(approvers));
    }
    State::Approved(approvers)
}

/// Keep only each person's latest answer.
pub fn one_each<'a, T>(
    answers: impl IntoIterator<Item = &'a T>,
    by: fn(&T) -> &String,
) -> Vec<&'a T> {
    let mut standing: Vec<&T> = Vec::new();
    for answer in answers {
        standing.retain(|earlier| !same_name(by(earlier), by(answer)));
        standing.push(answer);
    }
    standing
}

/// RStack compares names without regard to case or surrounding space.
pub fn same_name(a: &str, b: &str) -> bool {
    js::trim(a).to_lowercase() == js::trim(b).to_lowercase()
}

/// Whether `--not-by` with `excluded` covers this name. A login also covers an e-mail address that is
/// made from it, and the other way round, since excluding too many is the safe mistake.
pub fn is_excluded_by(name: &str, excluded: &str) -> bool {
    let is_address_of = |address: &str, login: &str| {
        // GitHub's private addresses are spelt `123+login@…`.
        address
            .split_once('@')
            .is_some_and(|(local, _)| local.split('+').any(|part| same_name(part, login)))
    };
    same_name(name, excluded) || is_address_of(name, excluded) || is_address_of(excluded, name)
}

impl GateRule {
    pub const RSTACK: Self = Self {
        counting: Counting::Latest,
        expires: None,
    };
}

impl Answer {
    /// An answer that counts.
    pub fn new(verdict: Verdict, by: &str, comment: Option<&str>) -> Self {
        Self {
            verdict,
            by: by.to_owned(),
            comment: comment.map(String::from),
            fault: None,
            is_outdated: false,
        }
    }

    /// The state of a gate that has only this answer.
    fn alone(&self) -> State {
        if let Some(fault) = &self.fault {
            return State::Untrusted(fault.clone());
        }
        match self.verdict {
            Verdict::Approve if self.is_outdated => State::Changed(self.by.clone()),
            Verdict::Approve => State::Approved(vec![self.by.clone()]),
            Verdict::Reject if self.is_outdated => {
                State::Pending(Waiting::AfterRejection(self.clone().into()))
            }
            Verdict::Reject => State::Rejected(self.clone().into()),
        }
    }
}

impl Fact {
    /// Something that stands where an approval would, and is none.
    pub fn faulty(reason: impl Into<String>) -> Self {
        Self::Answered(Answer {
            fault: Some(reason.into()),
            ..Answer::new(Verdict::Approve, "", None)
        })
    }
}

impl State {
    pub fn unanswered() -> Self {
        Self::Pending(Waiting::ForApprovers(Vec::new()))
    }

    pub fn is_approved(&self) -> bool {
        matches!(self, Self::Approved(_))
    }

    /// Whether an answer would move it on.
    pub fn needs_answer(&self) -> bool {
        matches!(
            self,
            Self::Pending(_) | Self::Changed(_) | Self::Untrusted(_)
        )
    }
}
