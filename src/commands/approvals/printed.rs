//! A request as `--json` prints it.

use std::ops::Deref;

use schemars::JsonSchema;
use serde::Serialize;

use crate::core::base::digest::Digest;
use crate::core::base::store::{RunId, TaskId};
use crate::core::base::time::Time;
use crate::core::desk::requests::Request;
use crate::core::gate::{Proof, State, Status};

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "Request")]
pub struct Approval {
    /// The request's queue id, or `gate:<run>::<artifact>` if it has no queue entry.
    pub id: String,
    /// A short name for it that never changes.
    #[serde(rename = "ref")]
    pub reference: String,
    pub run_id: Option<RunId>,
    pub task_id: Option<TaskId>,
    /// RStack's name for the gate or, for a call, `call:` and its ref.
    pub artifact: String,
    pub status: Status,
    /// Why the request has this status, if the status alone does not say.
    pub note: Option<String>,
    /// Whether the request waits for a person.
    pub open: bool,
    /// Whether the request stops its run, or a waiting caller.
    pub blocking: bool,
    /// Whether an approval is used up by what it allows.
    pub one_shot: bool,
    pub requested_by: Option<String>,
    pub requested_at: Option<Time>,
    pub resolved_by: Option<String>,
    pub resolved_at: Option<Time>,
    /// What shows that `resolved_by` really gave the answer; null while there is none.
    pub proof: Option<Proof>,
    /// The name on an earlier, unproven approval, which `resolved_by` confirmed with their own.
    pub countersigns: Option<String>,
    /// A file that the approval pinned has changed since. RStack's gate stays open.
    pub evidence_changed: bool,
    /// What was said with the latest answer, even if the request has come back since.
    pub comment: Option<String>,
    /// How the request ended, if its status is `rejected` although nobody rejected it.
    pub ended: Option<Ended>,
    /// The digest of a call's request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sha256: Option<Digest>,
    /// For a call, or a gate with a quorum: who has approved it, and how many more must.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quorum: Option<Quorum>,
    /// For a call: until when its approval also covers calls of the same kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub standing_until: Option<Time>,
    /// Why an approval given with rstackctl could not open the gate.
    pub obstacle: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Ended {
    Expired,
    Withdrawn,
    Overtaken,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Quorum {
    approved_by: Vec<String>,
    still_needed: usize,
    /// Who could give the next approval, where that is known.
    may_still: Vec<String>,
}

/// A request that is kept as it is, and becomes an [`Approval`] only as it is printed.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(into = "Approval")]
#[schemars(with = "Approval", inline, description = "")]
#[schemars(rename = "Printed")]
pub struct PrintedRequest(pub Request);

impl From<PrintedRequest> for Approval {
    fn from(PrintedRequest(request): PrintedRequest) -> Self {
        let (gate, call) = match &request {
            Request::Run(gate) => (Some(gate), None),
            Request::Call(call) => (None, Some(call)),
        };
        let quorum = match &request {
            Request::Run(gate) => gate.quorum.as_ref().map(|tally| Quorum {
                approved_by: tally.approved_by(),
                still_needed: tally.still_needed(),
                may_still: tally.may_still(),
            }),
            Request::Call(call) => Some(Quorum {
                approved_by: call.approvers(),
                still_needed: call.still_needed(),
                may_still: call.may_still(),
            }),
        };
        let asked = request.asked();
        Self {
            id: request.id(),
            reference: request.reference(),
            run_id: request.run_id().cloned(),
            task_id: gate.and_then(|gate| gate.task_id.clone()),
            artifact: request.artifact(),
            status: request.status(),
            note: request.note(),
            open: request.is_open(),
            blocking: request.is_blocking(),
            one_shot: gate.is_none_or(|gate| gate.kind.is_one_shot()),
            requested_by: asked.by,
            requested_at: asked.at,
            resolved_by: request.answered_by(),
            resolved_at: request.answered_at(),
            proof: request.proof(),
            countersigns: gate
                .and_then(|gate| gate.current_answer()?.provenance.countersigns())
                .map(String::from),
            evidence_changed: gate.is_some_and(|gate| gate.evidence_changed),
            comment: request.comment(),
            ended: match request.state() {
                State::Expired => Some(Ended::Expired),
                State::Withdrawn => Some(Ended::Withdrawn),
                State::Overtaken => Some(Ended::Overtaken),
                _ => None,
            },
            sha256: call.map(|call| call.log.sha256),
            quorum,
            standing_until: call.and_then(|call| call.standing_until()),
            obstacle: request.obstacle(),
        }
    }
}

impl Deref for PrintedRequest {
    type Target = Request;
    fn deref(&self) -> &Request {
        &self.0
    }
}
