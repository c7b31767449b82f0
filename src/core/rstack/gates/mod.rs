//! The gates of RStack's runs: their true state, and answering them.
//!
//! A gate is one artifact in one run. The queue only says who asked: the state comes from the run's
//! records, its events and the files' digests, as it does for a claim.

mod answer;
mod ask;

mod awaited;
mod changes;
mod derive;
mod details;
mod effect;
mod export;
mod find;
mod list;
mod queue;
mod quorum;
mod reference;
mod restore;
mod signed;
mod verdict;
mod waiting;

use crate::core::base::error::Location;
use crate::core::base::remedy::Remedy;
use crate::core::base::store::{RunId, TaskId};
use crate::core::base::time::Time;
use crate::core::gate::{Asked, Proof, State, Status, Urgency, Verdict, Waiting};
use crate::core::rstack::kind::Kind;
use crate::core::rstack::provenance::Provenance;
use crate::core::rstack::records::queue::{FurtherRequest, QueueEntry, gate_id};
use crate::core::trust::journal::Pins;

pub use answer::{RunAnswering, RunCase};
pub use ask::{Ask, AskPlan};

pub use changes::Lapsed;
pub use details::{GateDetails, PastAnswer};
pub use find::{find, may_be_named, reload};
pub use list::list;
pub use quorum::{ApprovalCount, approvers};
pub use reference::reference;
pub use restore::Grant;
pub use signed::signature_fault;
pub use verdict::{CheckOptions, strict_objection, verdict};
pub use waiting::Wait;

pub use self::queue::Queue;

#[derive(Clone, Debug)]
pub struct RunGate {
    pub run_id: Option<RunId>,
    pub kind: Kind,
    pub task_id: Option<TaskId>,
    pub state: State,
    pub urgency: Urgency,
    pub asked: Asked,
    /// Someone or something is asking for it, beyond there being a record of it.
    pub is_asked_for: bool,
    /// The latest answer, even if the request has come back since.
    pub answer: Option<Box<RecordedAnswer>>,
    /// The gate is approved, but a file that the approval pinned has changed since. RStack's gate
    /// stays open.
    pub evidence_changed: bool,
    /// The gate's approvals, if `gates.toml` has a rule for it.
    pub quorum: Option<Box<ApprovalCount>>,
    /// RStack's gate is open on fewer than that asks for.
    pub lacks_quorum: bool,
    /// The tasks that were sent back with its rejection, and have yet to pass again.
    pub awaited_tasks: Vec<TaskId>,
    /// The name under which an agent tried to approve it, and so came to ask for it.
    pub tried_as: Option<String>,
    /// Why an approval given here could not open the gate.
    pub obstacle: Option<String>,
    pub location: Location,
    /// The gate's lines in the queue.
    entries: Vec<QueueEntry>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RecordedAnswer {
    pub by: Option<String>,
    pub at: Option<Time>,
    pub comment: Option<String>,
    pub verdict: Verdict,
    pub provenance: Provenance,
    /// The answer's index among the run's records, if a record holds it.
    record: Option<usize>,
}

impl RunGate {
    pub fn artifact(&self) -> String {
        self.kind.artifact()
    }

    /// The gate's queue id, or the id that it would have in the queue.
    pub fn id(&self) -> String {
        if let Some(id) = self.entry().and_then(|entry| entry.id.0.clone()) {
            return id;
        }
        match &self.run_id {
            Some(run) => gate_id(run, "", &self.artifact()),
            None => self.artifact(),
        }
    }

    pub fn reference(&self) -> String {
        reference(self.run_id.as_ref(), &self.artifact())
    }

    pub fn is_same_gate(&self, other: &Self) -> bool {
        self.run_id == other.run_id && self.kind == other.kind
    }

    pub fn is_open(&self) -> bool {
        self.urgency != Urgency::Closed
    }

    pub fn is_blocking(&self) -> bool {
        self.urgency == Urgency::Blocking
    }

    pub fn status(&self) -> Status {
        self.state.status()
    }

    /// What the status leaves unsaid, such as who must still approve.
    pub fn note(&self) -> Option<String> {
        let waiting = self.quorum.as_ref().filter(|tally| {
            !tally.is_met() && (self.state.needs_answer() || self.evidence_changed)
        });
        let quorum = self.shortfall().or(waiting.map(|tally| tally.describe()));
        self.state_note()
            .into_iter()
            .chain(quorum)
            .reduce(|first, second| format!("{first}; {second}"))
    }

    fn state_note(&self) -> Option<String> {
        match &self.state {
            State::Rejected(_) if !self.awaited_tasks.is_empty() => Some(format!(
                "it comes back when {} has passed again",
                TaskId::join(&self.awaited_tasks)
            )),
            State::Pending(Waiting::AfterRejection(answer)) => Some(format!(
                "{} rejected it before{}",
                answer.by,
                answer
                    .comment
                    .as_deref()
                    .or(self.words())
                    .map(|comment| format!(": {comment}"))
                    .unwrap_or_default()
            )),
            State::Pending(Waiting::AfterUse) => Some("the last approval has been used".to_owned()),
            State::Changed(by) if self.kind.is_restore() => Some(format!(
                "the checkpoint has changed since {by} approved restoring it"
            )),
            State::Changed(by) => Some(format!("the file has changed since {by} approved it")),
            State::Untrusted(reason) => Some(reason.clone()),
            State::Expired => Some("it expired unanswered".to_owned()),
            _ => None,
        }
    }

    /// The gate's present answer. A gate that waits again has none.
    pub fn current_answer(&self) -> Option<&RecordedAnswer> {
        match self.state {
            State::Pending(_) => None,
            _ => self.answer.as_deref(),
        }
    }

    pub fn answered_by(&self) -> Option<&str> {
        self.current_answer()?.by.as_deref()
    }

    pub fn proof(&self) -> Option<Proof> {
        Some(self.current_answer()?.provenance.proof)
    }

    /// The approval that is in force or has been used.
    pub fn approval(&self) -> Option<&RecordedAnswer> {
        let answer = self
            .answer
            .as_deref()
            .filter(|answer| answer.verdict == Verdict::Approve);
        match self.state {
            State::Approved(_) | State::Used => answer,
            _ => None,
        }
    }

    /// The evidence that the latest answer pinned.
    pub fn pins(&self) -> Option<&Pins> {
        self.answer.as_ref()?.provenance.pins()
    }

    /// Who has approved towards a quorum that is still short.
    pub fn approved_by(&self) -> Vec<String> {
        self.quorum
            .iter()
            .filter(|tally| !tally.is_met())
            .flat_map(|tally| tally.approved_by())
            .collect()
    }

    /// The tasks that the latest answer sent back.
    pub fn reworks(&self) -> &[TaskId] {
        let answer = self
            .answer
            .as_ref()
            .and_then(|given| given.provenance.answer_entry.as_ref()?.answer.as_ref());
        answer.map_or(&[], |answer| &answer.reworks)
    }

    /// The words that the latest answer had for the agent.
    pub fn words(&self) -> Option<&str> {
        self.answer
            .as_ref()?
            .provenance
            .answer_entry
            .as_ref()?
            .words
            .as_deref()
    }

    /// What to say of an approval that nobody is known to have given.
    pub fn unproven(&self) -> Option<String> {
        let approval = self
            .approval()
            .filter(|approval| approval.provenance.is_unproven)?;
        Some(format!(
            "nothing shows that {} really gave this approval",
            approval.by.as_deref().unwrap_or("anyone")
        ))
    }

    pub fn answered_at(&self) -> Option<Time> {
        self.current_answer()?.at
    }

    pub fn comment(&self) -> Option<&str> {
        self.answer.as_ref()?.comment.as_deref()
    }

    /// The command that runs this restore, if it is approved and not yet used.
    pub fn restore_to_run(&self) -> Option<Remedy> {
        let run = self.run_id.as_ref()?;
        let stage = self.kind.restored_stage(run)?;
        self.state.is_approved().then(|| Remedy::Restore {
            run: run.to_string(),
            stage: stage.to_string(),
        })
    }

    pub fn further_requests(&self) -> Vec<FurtherRequest> {
        self.entry()
            .and_then(|entry| entry.further_requests.0.clone())
            .unwrap_or_default()
    }

    /// The entry that describes it: a pending one, else the last.
    fn entry(&self) -> Option<&QueueEntry> {
        self.entries
            .iter()
            .rfind(|entry| entry.is_pending())
            .or(self.entries.last())
    }
}
