//! Who must do what, for a run to go on.

use schemars::JsonSchema;
use serde::Serialize;

use super::item::Item;
use crate::core::base::remedy::Remedy;
use crate::core::base::store::TaskId;
use crate::core::desk::requests::Request;
use crate::core::gate::State;
use crate::core::rstack::pipeline::{NextAction, NextKind};
use crate::core::rstack::run::Run;

#[derive(Clone, Debug)]
pub struct NextStep {
    pub who: Party,
    pub what: String,
    pub remedy: Option<Remedy>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Party {
    Operator,
    Agent,
    Nobody,
}

impl NextStep {
    pub fn for_run(run: &Run) -> Self {
        let agent = |what: String| Self {
            who: Party::Agent,
            what,
            remedy: None,
        };
        if run.is_finished() {
            return Self::nobody("the run is finished");
        }
        if let Some(item) = super::blocking(run).into_iter().min_by_key(Item::rank) {
            return Self::operator(
                format!("the run still waits for this: {}", item.title),
                item.remedy,
            );
        }
        let show_run = Some(Remedy::ShowRun {
            run: run.id.to_string(),
        });
        let next = match NextAction::for_run(run) {
            Ok(next) => next,
            Err(error) => {
                return Self::operator(format!("the run cannot be read: {error}"), show_run);
            }
        };
        let task = next
            .task_id
            .as_ref()
            .map_or("its next tasks", TaskId::as_str);
        match next.kind {
            NextKind::Complete => agent(
                "it calls RStack's status step, sdlc_status, which alone marks the run done"
                    .to_owned(),
            ),
            NextKind::Active if next.moves => agent(format!("it calls sdlc_validate for {task}")),
            NextKind::Active => agent(format!(
                "it does {task} from its packet, and then calls sdlc_validate; nothing here \
                 starts an agent"
            )),
            NextKind::Pending | NextKind::Retry | NextKind::Failed => agent(format!(
                "once told to go on, it calls sdlc_build_next, which claims {task}"
            )),
            NextKind::GuardrailBlocked => Self::operator(
                format!(
                    "{task} has no attempt left, and stays blocked unless its override is \
                     approved after all"
                ),
                show_run,
            ),
            NextKind::Approval => agent(format!(
                "it reworks what was refused and asks again, since {}",
                next.text
            )),
            NextKind::Decision | NextKind::AskUser | NextKind::Unknown => {
                Self::operator(next.text, show_run)
            }
        }
    }

    pub fn operator(what: impl Into<String>, remedy: Option<Remedy>) -> Self {
        Self {
            who: Party::Operator,
            what: what.into(),
            remedy,
        }
    }

    pub fn nobody(what: &str) -> Self {
        Self {
            who: Party::Nobody,
            what: what.to_owned(),
            remedy: None,
        }
    }

    /// The next step for one request, if that differs from its run's.
    pub fn for_request(request: &Request) -> Option<Self> {
        let gate = match request {
            Request::Run(gate) => gate,
            Request::Call(call) => {
                return Some(match request.state() {
                    State::Pending(_) => Self::operator(
                        format!("{} more must approve", call.still_needed()),
                        request.remedy(),
                    ),
                    State::Approved(_) if let Some(running) = call.line.running() => {
                        Self::nobody(&format!("it can run once {running} has ended"))
                    }
                    State::Approved(_) if !call.is_waited_for => Self::operator(
                        "have the caller try again; the same call then runs once",
                        None,
                    ),
                    State::Approved(_) | State::Used => {
                        Self::nobody("the caller goes on by itself")
                    }
                    _ => Self::nobody("the caller is told, and the call does not run"),
                });
            }
        };
        if !gate.approved_by().is_empty()
            && let Some(tally) = gate.quorum.as_ref()
        {
            return Some(Self::operator(
                tally.describe(),
                Some(Remedy::Approve {
                    reference: gate.reference(),
                }),
            ));
        }
        match request.remedy() {
            Some(remedy @ Remedy::Restore { .. }) => Some(Self::operator(
                "the restore is approved, and has yet to be run",
                Some(remedy),
            )),
            Some(remedy) => Some(Self::operator("read it, and answer", Some(remedy))),
            None if request.state().is_approved() && gate.kind.is_queue_only() => Some(
                Self::operator("whoever asked submits the write in the Hub again", None),
            ),
            None => None,
        }
    }
}
