//! What waits for approval, whichever wing it comes from.

mod answering;
mod call_files;
mod details;
mod find;
mod verdict;

pub use answering::{AnswerPlan, Answered, Answering};
pub use call_files::CallFile;
pub use details::{CallDetails, RequestDetails, warnings};
pub use find::{find, find_exactly, is_prefix, list, list_on, reload};
pub use verdict::{Watch, judge, strict_objection};

use std::sync::Arc;

use crate::core::base::remedy::Remedy;
use crate::core::base::store::RunId;
use crate::core::base::time::Time;
use crate::core::calls::EvaluatedCall;
use crate::core::gate::{Asked, Proof, State, Status, Urgency};
use crate::core::rstack::gates::RunGate;

/// One thing that waits at a gate, or once did.
#[derive(Clone, Debug)]
pub enum Request {
    Run(Box<RunGate>),
    Call(Arc<EvaluatedCall>),
}

impl Request {
    /// The request's queue id, or the id that it would have in the queue.
    pub fn id(&self) -> String {
        match self {
            Self::Run(gate) => gate.id(),
            Self::Call(_) => self.artifact(),
        }
    }

    pub fn reference(&self) -> String {
        match self {
            Self::Run(gate) => gate.reference(),
            Self::Call(call) => call.log.id.to_string(),
        }
    }

    pub fn artifact(&self) -> String {
        match self {
            Self::Run(gate) => gate.artifact(),
            Self::Call(call) => call.log.id.artifact(),
        }
    }

    pub fn state(&self) -> &State {
        match self {
            Self::Run(gate) => &gate.state,
            Self::Call(call) => &call.state,
        }
    }

    pub fn urgency(&self) -> Urgency {
        match self {
            Self::Run(gate) => gate.urgency,
            Self::Call(call) if !call.state.needs_answer() => Urgency::Closed,
            Self::Call(call) if call.is_waited_for => Urgency::Blocking,
            Self::Call(_) => Urgency::Open,
        }
    }

    pub fn asked(&self) -> Asked {
        match self {
            Self::Run(gate) => gate.asked.clone(),
            Self::Call(call) => Asked {
                by: Some(call.log.request.by.clone()),
                at: Some(call.log.request.asked_at),
            },
        }
    }

    /// Who gave the present answer. A request that waits again has no answer.
    pub fn answered_by(&self) -> Option<String> {
        match self {
            Self::Run(gate) => gate.answered_by().map(String::from),
            Self::Call(call) => Some(call.deciding_answer()?.answer.by.clone()),
        }
    }

    pub fn answered_at(&self) -> Option<Time> {
        match self {
            Self::Run(gate) => gate.answered_at(),
            Self::Call(call) => Some(call.deciding_answer()?.at),
        }
    }

    pub fn proof(&self) -> Option<Proof> {
        match self {
            Self::Run(gate) => gate.proof(),
            Self::Call(call) => Some(call.deciding_answer()?.proof),
        }
    }

    /// What was said with the latest answer, even if the request has come back since.
    pub fn comment(&self) -> Option<String> {
        match self {
            Self::Run(gate) => gate.comment().map(String::from),
            Self::Call(call) => call.deciding_answer()?.answer.comment.clone(),
        }
    }

    /// What the status leaves unsaid, such as who must still approve.
    pub fn note(&self) -> Option<String> {
        match self {
            Self::Run(gate) => gate.note(),
            Self::Call(call) => call.note(),
        }
    }

    /// Why an approval given here could not open the gate.
    pub fn obstacle(&self) -> Option<String> {
        match self {
            Self::Run(gate) => gate.obstacle.clone(),
            Self::Call(call) => call.obstacle.clone(),
        }
    }

    pub fn status(&self) -> Status {
        self.state().status()
    }

    pub fn is_open(&self) -> bool {
        self.urgency() != Urgency::Closed
    }

    pub fn is_blocking(&self) -> bool {
        self.urgency() == Urgency::Blocking
    }

    pub fn run_id(&self) -> Option<&RunId> {
        match self {
            Self::Run(gate) => gate.run_id.as_ref(),
            Self::Call(_) => None,
        }
    }

    /// What is asked for, in a few words.
    pub fn title(&self) -> String {
        match self {
            Self::Run(gate) => gate.kind.title(),
            Self::Call(call) => call.log.request.summary(),
        }
    }

    /// A call's command, in one short line.
    pub fn gist(&self) -> Option<String> {
        match self {
            Self::Run(_) => None,
            Self::Call(call) => call.log.request.gist(),
        }
    }

    /// The request's name, for use within a sentence.
    pub fn name(&self) -> String {
        match self {
            Self::Run(gate) => gate.kind.short_name(),
            Self::Call(_) => format!("\"{}\"", self.title()),
        }
    }

    /// When the request was answered or, for an unanswered call, when it ended.
    pub fn closed_at(&self) -> Option<Time> {
        match self {
            Self::Run(_) => self.answered_at(),
            Self::Call(call) => self.answered_at().or(call.log.over_since(Time(i64::MAX))),
        }
    }

    /// What to do about it now, if anything can be done from here.
    pub fn remedy(&self) -> Option<Remedy> {
        match self {
            Self::Run(gate) if !self.is_open() => gate.restore_to_run(),
            _ => (self.is_open() && self.obstacle().is_none()).then(|| Remedy::Approve {
                reference: self.reference().clone(),
            }),
        }
    }
}

impl From<RunGate> for Request {
    fn from(gate: RunGate) -> Self {
        Self::Run(Box::new(gate))
    }
}

impl From<EvaluatedCall> for Request {
    fn from(call: EvaluatedCall) -> Self {
        Self::Call(Arc::new(call))
    }
}
