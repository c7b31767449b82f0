//! Who stands behind each operator's token or key. Whoever issues one has seen it, and could use it.

use std::ops::Range;

use super::{Action, Checked, Entry, Lookup, Outcome, damage_id};
use crate::core::gate::same_name;

/// A credential that one operator gave another while `gates.toml` had rules. It counts as its issuer
/// until `audit accept`, or else one manager could make up a quorum.
#[derive(Clone, Debug, PartialEq)]
pub struct Issuance {
    /// Of the finding that reports it.
    pub id: String,
    pub name: String,
    pub issuer: String,
    seq: u64,
    /// It enrolled the name, and replaced no credential.
    is_new_operator: bool,
}

impl Issuance {
    /// Every one among these entries, which include each enrolment and each form of `gates.toml`.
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

impl Lookup {
    pub fn first_enrolment(&self) -> Option<&Entry> {
        self.enrolments.first()
    }

    /// The person that the credential of `name` counts as, at the end of these entries. It is its
    /// issuer if it was issued within them, or is an [`Issuance`] that nobody has accepted.
    pub fn holder_of(&self, name: &str, entries: Range<u64>) -> String {
        let mut holder = name;
        for Entry { seq, act, .. } in self.enrolments.iter().rev() {
            let (Some(issuer), Some(target)) = (&act.actor, &act.target) else {
                continue;
            };
            if *seq >= entries.end
                || !same_name(target, holder)
                || act.action == Action::RemoveOperator
            {
                continue;
            }
            if entries.contains(seq) || self.issuances.iter().any(|issuance| issuance.seq == *seq) {
                holder = issuer;
            }
        }
        holder.to_owned()
    }

    /// The person that the present credential of `name` counts as.
    pub fn present_holder_of(&self, name: &str) -> String {
        self.holder_of(name, u64::MAX..u64::MAX)
    }

    /// Whether this manager may accept an issuance. It takes someone other than its issuer, unless
    /// the issuer was the only manager and has enrolled all the others.
    pub fn may_accept(&self, manager: &str, issuance: &Issuance, managers: &[String]) -> bool {
        let issuer = self.holder_of(&issuance.issuer, issuance.seq..issuance.seq);
        if !same_name(&self.present_holder_of(manager), &issuer) {
            return true;
        }
        let was_enrolled_by_issuer = |name: &String| {
            same_name(&self.present_holder_of(name), &issuer)
                && self
                    .issuances
                    .iter()
                    .any(|other| other.is_new_operator && same_name(&other.name, name))
        };
        same_name(manager, &issuer)
            && managers
                .iter()
                .all(|name| same_name(name, &issuer) || was_enrolled_by_issuer(name))
    }

    /// Whether this operator was removed after that entry. A later one of that name is someone else.
    pub fn was_removed(&self, name: &str, after: u64) -> bool {
        self.enrolments.iter().any(|Entry { seq, act, .. }| {
            *seq > after
                && act.action == Action::RemoveOperator
                && act
                    .target
                    .as_ref()
                    .is_some_and(|target| same_name(target, name))
        })
    }
}
