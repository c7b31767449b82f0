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

use serde::Serialize;

use crate::core::base::time::Time;
use crate::core::trust::access::Actor;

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

impl ActorEvidence {
    pub fn new(actor: &Actor, ts: Time) -> Self {
        Self {
            name: actor.name().to_owned(),
            via: SOURCE,
            token_verified: actor.is_verified(),
            ts,
        }
    }
}
