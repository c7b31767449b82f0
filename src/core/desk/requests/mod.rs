//! What waits for approval, whichever wing it comes from.

mod answering;
mod call_files;
mod dossier;
mod find;
mod verdict;

pub use answering::{AnswerPlan, Answered, Answering};
pub use call_files::CallFile;
pub use dossier::{CallDossier, Dossier, warnings};
pub use find::{find, find_exactly, list, list_on, reload};
pub use verdict::{Watch, judge, strict_objection};

use std::sync::Arc;

use crate::core::base::remedy::Remedy;
use crate::core::base::store::RunId;
use crate::core::base::time::Time;
use crate::core::calls::{Judged, Thread};
use crate::core::gate::{Asked, Proof, State, Status, Urgency};
use crate::core::rstack::gates::RunGate;

/// What can be said of any request, and its source for the rest.
#[derive(Clone, Debug)]
pub struct Request {
    pub source: Source,
    /// Its queue id or, with no entry, the one that it would have.
    pub id: String,
    pub reference: String,
    pub artifact: String,
    pub state: State,
    pub urgency: Urgency,
    pub asked: Asked,
    /// The answer that it has now. One that waits again has none.
    pub answered_by: Option<String>,
    pub answered_at: Option<Time>,
    pub proof: Option<Proof>,
    /// What was said with the latest answer, even if the request has come back since.
    pub comment: Option<String>,
    /// Why it is in its state, where that needs saying.
    pub note: Option<String>,
    /// Why approving it here could not open its gate.
    pub obstacle: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Source {
    Run(Box<RunGate>),
    Call(Arc<Judged>),
}

impl Request {
    pub fn status(&self) -> Status {
        self.state.status()
    }

    pub fn is_open(&self) -> bool {
        self.urgency != Urgency::Closed
    }

    pub fn is_blocking(&self) -> bool {
        self.urgency == Urgency::Blocking
    }

    pub fn run_id(&self) -> Option<&RunId> {
        match &self.source {
            Source::Run(gate) => gate.run_id.as_ref(),
            Source::Call(_) => None,
        }
    }

    /// What it asks for, in a few words.
    pub fn title(&self) -> String {
        match &self.source {
            Source::Run(gate) => gate.kind.title(),
            Source::Call(call) => call.thread.request.summary(),
        }
    }

    /// What to call it within a sentence.
    pub fn name(&self) -> String {
        match &self.source {
            Source::Run(gate) => gate.kind.short_name(),
            Source::Call(_) => format!("\"{}\"", self.title()),
        }
    }

    /// When it was answered or, for a call that never was, when it ended.
    pub fn closed_at(&self) -> Option<Time> {
        match &self.source {
            Source::Run(_) => self.answered_at,
            Source::Call(call) => self.answered_at.or(call.thread.over_since(Time(i64::MAX))),
        }
    }

    /// What to do about it now, if anything can be done from here.
    pub fn remedy(&self) -> Option<Remedy> {
        match &self.source {
            Source::Run(gate) if !self.is_open() => gate.restore_to_run(),
            _ => (self.is_open() && self.obstacle.is_none()).then(|| Remedy::Approve {
                reference: self.reference.clone(),
            }),
        }
    }
}

impl From<RunGate> for Request {
    fn from(gate: RunGate) -> Self {
        Self {
            id: gate.id(),
            reference: gate.reference(),
            artifact: gate.artifact(),
            state: gate.state.clone(),
            urgency: gate.urgency,
            asked: gate.asked.clone(),
            answered_by: gate.answered_by().map(String::from),
            answered_at: gate.answered_at(),
            proof: gate.proof(),
            comment: gate.comment().map(String::from),
            note: gate.note(),
            obstacle: gate.obstacle.clone(),
            source: Source::Run(Box::new(gate)),
        }
    }
}

impl From<Judged> for Request {
    fn from(call: Judged) -> Self {
        let Thread { id, request, .. } = &call.thread;
        let answer = call.deciding_answer();
        Self {
            id: id.artifact(),
            reference: id.to_string(),
            artifact: id.artifact(),
            state: call.state.clone(),
            urgency: match (call.state.needs_answer(), call.is_waited_for) {
                (true, true) => Urgency::Blocking,
                (true, false) => Urgency::Open,
                (false, _) => Urgency::Closed,
            },
            asked: Asked {
                by: Some(request.by.clone()),
                at: Some(request.asked_at),
            },
            answered_by: answer.map(|answer| answer.by.clone()),
            answered_at: answer.map(|answer| answer.at),
            proof: answer.map(|answer| answer.proof),
            comment: answer.and_then(|answer| answer.comment.clone()),
            note: call.note(),
            obstacle: call.obstacle.clone(),
            source: Source::Call(Arc::new(call)),
        }
    }
}
