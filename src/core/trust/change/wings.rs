//! What the change path asks of the parts above it.
//!
//! Any change may have to finish another wing's interrupted act, so an intent holds each wing's
//! writes in a form that only that wing reads.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Commit, Subject};
use crate::core::base::error::Result;
use crate::core::base::store::{Project, RunId, json};
use crate::core::trust::access::Managers;
use crate::core::trust::journal::Act;
use crate::core::trust::journal::seal::Seal;

pub trait Wings {
    fn managers(&self, project: &Project) -> Result<Managers>;

    /// The run that a person means by this text, for the log.
    fn run_named(&self, project: &Project, typed: &str) -> Option<RunId>;

    /// The most that a change may need on the disk, in bytes.
    fn room_needed(&self, project: &Project) -> u64;

    /// `again` says that an interrupted attempt may have made this write already.
    fn write(&self, commit: &mut Commit, write: &Packed, again: bool) -> Result<()>;

    fn has_happened(&self, project: &Project, decider: &Packed) -> Result<bool>;

    /// What the entry of an act that was done commits to. It may append entries of its own first.
    fn seal(&self, commit: &mut Commit, act: &Act) -> Result<Seal>;

    /// Seal each run that has something new, with entries like `by`.
    fn seal_runs(&self, commit: &mut Commit, by: &Act) -> Result<()>;

    /// Whether a crash left work in format 1, which had no intents.
    fn has_format_1_work(&self, project: &Project) -> bool;

    fn migrate_format_1_work(&self, project: &Project) -> Result<()>;

    /// Clear what the dead process of an interrupted act may still be in the way of.
    fn clear_way(&self, project: &Project, subject: &Subject);
}

/// One wing's write or decider, under the tag that it is stored with.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Packed(Value);

impl Packed {
    pub fn new(own: &impl Serialize) -> Self {
        Self(serde_json::to_value(own).expect("our types serialise"))
    }

    /// `None` if it is another wing's.
    pub fn unpack<T: DeserializeOwned>(&self) -> Option<T> {
        // Through text, since some of RStack's types keep parts of it.
        json::parse(&json::compact(&self.0)).ok()
    }
}
