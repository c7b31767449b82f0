//! A token or key that one operator gave another while a quorum was in force.

use super::{Action, Checked, Entry, Outcome, damage_id};
use crate::core::gate::same_name;

/// A credential that one operator gave another while `gates.toml` had rules. It counts as its issuer
/// until `audit accept`, or else one manager could make up a quorum.
#[derive(Clone, Debug, PartialEq)]
pub struct Issuance {
    /// The id of the finding that reports the issuance.
    pub id: String,
    pub name: String,
    pub issuer: String,
    pub(super) seq: u64,
    /// The issuer enrolled a new name, and replaced no credential.
    pub(super) is_new_operator: bool,
}

impl Issuance {
    /// Find the issuances among these entries, which must include each enrolment and each form of
    /// `gates.toml`.
    pub(super) fn find_all(entries: &[Checked]) -> Vec<Self> {
        let mut all = Vec::new();
        let mut has_quorum = false;
        for Checked {
            entry: Entry { seq, act, .. },
            hash,
            ..
        } in entries
        {
            if let Some(gates) = &act.gates {
                has_quorum = !gates.rules.is_empty();
            }
            let issues = act.outcome == Outcome::Done
                && matches!(act.action, Action::AddOperator | Action::RotateOperator);
            // The first operator is enrolled by nobody who could approve.
            if has_quorum
                && issues
                && act.token_verified
                && let (Some(issuer), Some(name)) = (&act.actor, &act.target)
                && !same_name(issuer, name)
            {
                all.push(Self {
                    id: damage_id("credential_issued", super::PATH, hash),
                    name: name.clone(),
                    issuer: issuer.clone(),
                    seq: *seq,
                    is_new_operator: act.action == Action::AddOperator,
                });
            }
        }
        all
    }
}
