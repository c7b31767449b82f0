//! How many people, and which, it takes to open some gates.

use std::num::NonZeroU8;

use serde::{Deserialize, Serialize};

use super::same_name;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct QuorumRule {
    /// A glob.
    pub artifact: String,
    pub approvals: NonZeroU8,
    /// Who counts. Without it, every operator does.
    pub by: Option<Vec<String>>,
}

impl QuorumRule {
    pub fn covers(&self, artifact: &str) -> bool {
        glob::Pattern::new(&self.artifact).is_ok_and(|pattern| pattern.matches(artifact))
    }

    pub fn counts(&self, name: &str) -> bool {
        self.by
            .as_ref()
            .is_none_or(|by| by.iter().any(|listed| same_name(listed, name)))
    }

    /// Whether every gate of `earlier` is known to be at least as hard to open under this rule.
    pub fn upholds(&self, earlier: &Self) -> bool {
        let is_plain_name = !earlier.artifact.contains(['*', '?', '[']);
        let covers_its_gates = self.artifact == earlier.artifact
            || self.artifact == "*"
            || (is_plain_name && self.covers(&earlier.artifact));
        let adds_nobody = match &self.by {
            Some(by) => by.iter().all(|name| earlier.counts(name)),
            None => earlier.by.is_none(),
        };
        covers_its_gates && adds_nobody && self.approvals >= earlier.approvals
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rule(artifact: &str, approvals: u8, by: &str) -> QuorumRule {
        QuorumRule {
            artifact: artifact.to_owned(),
            approvals: approvals.try_into().unwrap(),
            by: (!by.is_empty()).then(|| by.split(' ').map(String::from).collect()),
        }
    }

    #[test]
    fn a_rule_upholds_another_only_if_nothing_gets_easier() {
        let earlier = rule("plan.md", 2, "ada ben cy");
        for stricter in [
            rule("*.md", 2, "ada ben cy"),
            rule("plan.md", 3, "ada ben cy"),
            rule("plan.md", 2, "Ada ben"),
        ] {
            assert!(stricter.upholds(&earlier), "{stricter:?}");
        }
        for weaker in [
            rule("*.json", 2, "ada ben"),
            rule("plan.md", 1, "ada"),
            rule("plan.md", 2, "ada dee"),
            rule("plan.md", 2, ""),
        ] {
            assert!(!weaker.upholds(&earlier), "{weaker:?}");
        }
        assert!(!rule("?.md", 2, "").upholds(&rule("*.md", 2, "")));
    }
}
