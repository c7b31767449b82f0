//! A request as `--json` prints it.

use std::ops::Deref;

use schemars::JsonSchema;
use serde::Serialize;

use crate::core::base::digest::Digest;
use crate::core::base::store::{RunId, TaskId};
use crate::core::base::time::Time;
use crate::core::desk::requests::{Request, Source};
use crate::core::gate::{Proof, State, Status};

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "Request")]
pub struct Approval {
    /// Its queue id, or `gate:<run>::<artifact>` if it has no queue entry.
    pub id: String,
    /// A short name for it that never changes.
    #[serde(rename = "ref")]
    pub reference: String,
    pub run_id: Option<RunId>,
    pub task_id: Option<TaskId>,
    pub artifact: String,
    pub status: Status,
    /// Why it has this status, where that needs saying.
    pub note: Option<String>,
    /// Whether it waits for a person.
    pub open: bool,
    /// Whether its run, or a waiting caller, cannot move without it.
    pub blocking: bool,
    /// Whether an approval is used up by what it allows.
    pub one_shot: bool,
    pub requested_by: Option<String>,
    pub requested_at: Option<Time>,
    pub resolved_by: Option<String>,
    pub resolved_at: Option<Time>,
    /// What shows that `resolved_by` really gave the answer; null while there is none.
    pub proof: Option<Proof>,
    /// The name on the unproven approval that `resolved_by` countersigned.
    pub countersigns: Option<String>,
    /// A file that the approval pinned has changed since. RStack's gate stays open.
    pub evidence_changed: bool,
    /// What was said with the latest answer, even if the request has come back since.
    pub comment: Option<String>,
    /// For a request that is `rejected` although nobody rejected it: how it ended.
    pub ended: Option<Ended>,
    /// For a call: the digest of its request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sha256: Option<Digest>,
    /// For a call, or a gate with a quorum: who has approved it, and how many more must.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quorum: Option<Quorum>,
    /// For a call: until when its approval also covers calls of the same kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub standing_until: Option<Time>,
    /// Why approving it here could not open its gate.
    pub obstacle: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Ended {
    Expired,
    Withdrawn,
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
        let mut approval = Self {
            ended: match request.state {
                State::Expired => Some(Ended::Expired),
                State::Withdrawn => Some(Ended::Withdrawn),
                _ => None,
            },
            status: request.status(),
            open: request.is_open(),
            blocking: request.is_blocking(),
            id: request.id,
            reference: request.reference,
            artifact: request.artifact,
            note: request.note,
            resolved_by: request.answered_by,
            resolved_at: request.answered_at,
            proof: request.proof,
            comment: request.comment,
            requested_by: request.asked.by,
            requested_at: request.asked.at,
            obstacle: request.obstacle,
            run_id: None,
            task_id: None,
            one_shot: true,
            evidence_changed: false,
            countersigns: None,
            sha256: None,
            quorum: None,
            standing_until: None,
        };
        match request.source {
            Source::Run(gate) => {
                let countersigns = gate
                    .standing_answer()
                    .and_then(|answer| answer.backing.countersigns());
                approval.countersigns = countersigns.map(String::from);
                approval.one_shot = gate.kind.is_one_shot();
                approval.evidence_changed = gate.evidence_changed;
                approval.quorum = gate.quorum.map(|tally| Quorum {
                    approved_by: tally.approved_by(),
                    still_needed: tally.still_needed(),
                    may_still: tally.may_still(),
                });
                approval.run_id = gate.run_id;
                approval.task_id = gate.task_id;
            }
            Source::Call(call) => {
                approval.sha256 = Some(call.thread.sha256);
                approval.standing_until = call.standing_until();
                approval.quorum = Some(Quorum {
                    approved_by: call.approvers(),
                    still_needed: call.still_needed(),
                    may_still: call.may_still(),
                });
            }
        }
        approval
    }
}

impl Deref for PrintedRequest {
    type Target = Request;
    fn deref(&self) -> &Request {
        &self.0
    }
}
