//! One line of `audit log`.

use crate::core::base::digest::Digest;
use crate::core::base::time::Time;
use crate::core::calls::Work;
use crate::core::calls::{CallLog, EvaluatedCall};
use crate::core::gate::Proof;
use crate::core::trust::journal::{Action, Outcome, Stamp, Told};
use crate::core::trust::signatures::Signed;
use schemars::JsonSchema;
use serde::Serialize;

/// What was deployed, from where, why, and who approved.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CallFacts {
    pub title: String,
    pub reason: Option<String>,
    pub repository: Option<String>,
    /// The link to the CI job that asked.
    pub job: Option<String>,
    /// Each variable of `--env`, as `NAME=value`, or its name alone if it was unset.
    pub env: Vec<String>,
    /// How many approvals the call needed, from all teams together.
    pub quorum: usize,
    /// The people whose approvals count, by the signers that the caller noted.
    pub approvers: Vec<String>,
}

impl CallFacts {
    pub(super) fn new(
        CallLog { request, .. }: &CallLog,
        evaluated: Option<&EvaluatedCall>,
    ) -> Self {
        Self {
            title: request.summary(),
            reason: request.reason.clone(),
            repository: request.repository().cloned(),
            job: request.said.job.clone(),
            env: variables(&request.call.work),

            quorum: evaluated.map_or(
                request.call.rule.approvals.get().into(),
                EvaluatedCall::quorum,
            ),
            approvers: evaluated.map(EvaluatedCall::approvers).unwrap_or_default(),
        }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct TimelineEntry {
    pub ts: Option<Time>,
    pub actor: Option<String>,
    pub action: Action,
    pub outcome: Outcome,
    pub run_id: Option<String>,
    /// The artifact, decision, stage or operator.
    pub target: Option<String>,
    pub detail: Option<String>,
    /// What shows that `actor` really did it; null for a request or a refusal.
    pub proof: Option<Proof>,
    /// The digest of the file or checkpoint that an answer was about.
    pub sha256: Option<String>,
    /// The commit of a release or of a command.
    pub commit: Option<String>,
    /// The digest of the evidence that an answer pinned.
    pub evidence_sha256: Option<Digest>,
    /// What the operator told a task's agent with it.
    pub told: Option<Told>,
    /// The statement and its signature, for `ssh-keygen -Y verify`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signed: Option<Signed>,
    /// The entry's number in the journal; null if only RStack's files have it.
    pub seq: Option<u64>,
    /// The digest of the `policy.json` that it ran under, or `absent`; null where that was not
    /// recorded.
    pub policy_sha256: Option<String>,
    /// This is an approval of a call, under the name of whoever asked for it.
    pub by_asker: bool,
    /// The details of a call that has a title or is on a remote.
    #[serde(flatten)]
    pub call: Option<CallFacts>,
    /// The file that the entry comes from.
    pub path: String,
    #[serde(skip)]
    pub(super) act_id: Option<String>,
    /// The entry is inferred from present state, and is dropped if a log records the same act.
    #[serde(skip)]
    pub(super) is_fallback: bool,
}

impl TimelineEntry {
    pub(super) fn new(
        path: &impl ToString,
        ts: Option<Time>,
        actor: Option<String>,
        action: Action,
        outcome: Outcome,
    ) -> Self {
        Self {
            ts,
            actor,
            action,
            outcome,
            run_id: None,
            target: None,
            detail: None,
            path: path.to_string(),
            proof: (outcome == Outcome::Done).then_some(Proof::None),
            sha256: None,
            seq: None,
            commit: None,
            evidence_sha256: None,
            told: None,
            signed: None,
            policy_sha256: None,
            call: None,
            by_asker: false,
            act_id: None,
            is_fallback: false,
        }
    }

    pub(super) fn stamped(self, stamp: Option<Stamp>) -> Self {
        Self {
            act_id: stamp.map(|stamp| stamp.act_id),
            ..self
        }
    }
}

fn variables(work: &Work) -> Vec<String> {
    let Work::Exec { env, .. } = work else {
        return Vec::new();
    };
    env.iter()
        .map(|(name, value)| {
            value
                .as_ref()
                .map_or(name.clone(), |value| format!("{name}={value}"))
        })
        .collect()
}
