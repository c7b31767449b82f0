//! Who stands behind each operator's token or key. Whoever issues one has seen it, and could use it.

use super::issuance::Issuance;
use std::ops::Range;

use super::{Action, Entry, Lookup};
use crate::core::gate::same_name;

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
