//! Each kind of record that RStack stores: how it is read and written, and what makes it valid.

pub mod approvals;
pub mod artifacts;
pub mod decisions;
pub mod events;
pub mod history;
pub mod ledger;
pub mod manifest;
pub mod metrics;
pub mod queue;
pub mod request_log;
pub mod task_edit;
pub mod task_status;
pub mod tasks;
pub mod traceability;

use serde::{Deserialize, Serialize};

use crate::core::base::time::Time;

/// Ties a line that we write in one of RStack's files to our journal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    /// Shared by everything that one act writes, its journal entry included.
    pub act_id: String,
    /// The journal's head when the act began: evidence that there was a journal.
    pub journal_head: String,
}

/// The `source` and `actor.via` of everything that we write.
pub const SOURCE: &str = "cli";

/// The `actor` object of a run record or a queue entry.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ActorEvidence {
    pub name: String,
    pub via: &'static str,
    pub token_verified: bool,
    pub ts: Time,
}
