//! The writes that follow a commit point. Each can be stored, and done a second time without harm.

use crate::core::base::store::json;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::core::trust::journal::Act;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Write {
    RemoveFirstOperatorMarker,
    Entry(Box<Act>),
    /// Seal each run that has something new.
    SealRuns {
        by: Box<Act>,
    },
    #[serde(untagged)]
    Wing(WingPayload),
}

impl Write {
    pub fn entry(act: Act) -> Self {
        Self::Entry(Box::new(act))
    }
}

/// A wing's write or commit point, as stored JSON that only that wing can read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WingPayload(Value);

impl WingPayload {
    pub fn new(own: &impl Serialize) -> Self {
        Self(serde_json::to_value(own).expect("our types serialise"))
    }

    /// Parse the payload, or give `None` if it belongs to another wing.
    pub fn unpack<T: DeserializeOwned>(&self) -> Option<T> {
        // Through text, since some of RStack's types keep parts of it.
        json::parse(&json::compact(&self.0)).ok()
    }
}
