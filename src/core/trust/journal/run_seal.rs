//! What an entry commits to of one run's approvals and decisions.

use serde::{Deserialize, Serialize};

use crate::core::base::digest::Fingerprint;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RunSeal {
    pub id: String,
    /// How many records come before `approvals`, as the latest seal had them.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub from: usize,
    /// The fingerprint of each record, in order. It is absent when the file could not be read, or
    /// has nothing new.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approvals: Option<Vec<Fingerprint>>,
    /// For each sealed record, `r` for a rejection or `a` for anything else, and then the tag of
    /// its artifact.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gates: Vec<String>,
    /// Every decision, when there is no earlier list to extend.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decisions: Option<Vec<SealedDecision>>,
    /// The new or changed decisions, each with its index. This is used when the whole list is not
    /// sealed again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub decision_changes: Vec<(usize, SealedDecision)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SealedDecision {
    pub id: String,
    /// The decision's fingerprint, once it is closed.
    pub closed: Option<Fingerprint>,
}

impl RunSeal {
    pub fn all_decisions(&self) -> impl Iterator<Item = &SealedDecision> {
        self.decisions
            .iter()
            .flatten()
            .chain(self.decision_changes.iter().map(|(_, decision)| decision))
    }

    /// Whether the seal only says that the run has no records.
    pub fn is_blank(&self) -> bool {
        self.gates.is_empty() && self.all_decisions().next().is_none()
    }
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}
