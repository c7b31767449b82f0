//! One line of the inbox.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::Serialize;

use crate::core::base::error::Location;
use crate::core::base::remedy::Remedy;
use crate::core::base::store::{RunId, TaskId, json};
use crate::core::base::time::Time;
use crate::core::gate::Proof;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Item {
    pub id: String,
    #[serde(rename = "type")]
    pub kind: ItemType,
    pub severity: Severity,
    /// The item stops its run or its caller.
    pub blocking: bool,
    pub status: ItemStatus,
    pub title: String,
    pub detail: Option<String>,
    /// The start of the diff, for evidence that has changed since its approval.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    pub run_id: Option<RunId>,
    pub task_id: Option<TaskId>,
    pub artifact: Option<String>,
    /// What other commands take to name it: an approval's ref, or a decision's id.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    pub created_at: Option<Time>,
    pub resolved_at: Option<Time>,
    /// What shows who gave its answer; null while it has none.
    pub proof: Option<Proof>,
    pub source: Location,
    pub availability: Availability,
    pub allowed_actions: Vec<AllowedAction>,
    #[serde(skip)]
    pub remedy: Option<Remedy>,
    /// Who has approved so far, while the request waits for more approvals.
    #[serde(skip)]
    pub approved_by: Vec<String>,
    /// A call's command, for the screen alone.
    #[serde(skip)]
    pub gist: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ItemType {
    Approval,
    Decision,
    Failure,
    Audit,
    Configuration,
    Alert,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Critical,
    High,
    Medium,
    Low,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ItemStatus {
    Open,
    Approved,
    Rejected,
    Consumed,
    Resolved,
    Waived,
    Expired,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Availability {
    Available,
    /// The item's record fails RStack's checks.
    Invalid,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum AllowedAction {
    Approve,
    Reject,
    Resolve,
    Waive,
    Resume,
    Restore,
    Reopen,
}

impl Item {
    /// An open item that blocks nothing, belongs to no run, and cannot be dealt with from here.
    pub(super) fn new(
        kind: ItemType,
        id: impl std::fmt::Display,
        severity: Severity,
        title: String,
        source: Location,
    ) -> Self {
        let prefix = json::word(&kind);
        Self {
            id: format!("{prefix}:{id}"),
            kind,
            severity,
            blocking: false,
            status: ItemStatus::Open,
            title,
            detail: None,
            diff: None,
            run_id: None,
            task_id: None,
            artifact: None,
            reference: None,
            created_at: None,
            resolved_at: None,
            proof: None,
            source,
            availability: if kind == ItemType::Audit {
                Availability::Invalid
            } else {
                Availability::Available
            },
            allowed_actions: Vec::new(),
            remedy: None,
            approved_by: Vec::new(),
            gist: None,
        }
    }

    /// Tells a request that was answered and then made again from the first one.
    pub fn occurrence(&self) -> String {
        match (self.kind, self.created_at) {
            (ItemType::Approval, Some(asked)) => format!("{} {asked}", self.id),
            _ => self.id.clone(),
        }
    }

    /// A setting that RStack would not take. A file that cannot be parsed has a warning already.
    pub fn setting_mistake(&self) -> Option<String> {
        (self.kind == ItemType::Configuration
            && self.source.line.is_none()
            && self.source.path.ends_with(".json"))
        .then(|| format!("{}: {}", self.source, self.title))
    }

    pub fn can_be_answered(&self) -> bool {
        self.allowed_actions
            .iter()
            .any(|action| matches!(action, AllowedAction::Reject | AllowedAction::Resolve))
    }

    pub fn is_open(&self) -> bool {
        self.status == ItemStatus::Open
    }

    /// Open items come blocking first, then by severity, then oldest first. Closed ones follow,
    /// newest first.
    pub fn rank(&self) -> impl Ord + use<> {
        let open = self
            .is_open()
            .then_some((!self.blocking, self.severity, self.created_at));
        // An id comes from the queue, so two may be alike.
        let names = (self.id.clone(), self.reference.clone());
        (open.is_none(), open, Reverse(self.resolved_at), names)
    }
}
