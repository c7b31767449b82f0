//! Lasting and narrow ways past a rule that asks.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::command::CommandPattern;
use super::{Match, RuleVerdict, Rules};
use crate::core::base::pattern::fits;
use crate::core::guard::agents::ToolCall;
use crate::core::guard::context;
use crate::core::guard::effects::{Disk, Effect};

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Exception {
    pub rule: String,
    pub commands: Vec<CommandPattern>,
    pub writes: String,
    pub reads: String,
    pub tools: String,
    /// A pattern for each thing that must be known of where the call acts.
    when: BTreeMap<String, String>,
}

impl Rules {
    /// Whether an exception frees this match. `known` gives the value of a key of `when`.
    pub fn excepts(
        &self,
        found: &Match,
        effects: &[Effect],
        call: &ToolCall,
        disk: &Disk,
        known: &dyn Fn(&str) -> Option<String>,
    ) -> bool {
        let home = disk
            .site
            .home
            .as_ref()
            .map(|home| home.display().to_string())
            .unwrap_or_default();
        let is_met = |(key, pattern): (&String, &String)| {
            let pattern = pattern
                .strip_prefix('~')
                .map_or(pattern.clone(), |rest| format!("{home}{rest}"));
            known(key).is_some_and(|value| pattern.split('|').any(|choice| fits(choice, &value)))
        };
        let applies = |exception: &Exception| {
            let effect = &effects[found.effect];
            let command = effect.command().or_else(|| {
                effects
                    .iter()
                    .filter_map(Effect::command)
                    .nth(effect.target()?.at)
            });
            let is_its_command = command.is_some_and(|command| {
                exception
                    .commands
                    .iter()
                    .any(|pattern| pattern.part(command, disk, &self.build_folders).is_some())
            });
            is_its_command
                || match effect {
                    Effect::Reads(target) => {
                        target.is_certain && target.path.leads_to(&exception.reads)
                    }
                    Effect::Writes(target) | Effect::Deletes(target) => {
                        target.is_certain && target.path.leads_to(&exception.writes)
                    }
                    Effect::Uses(_) => exception
                        .tools
                        .split_whitespace()
                        .any(|pattern| fits(pattern, &call.tool)),
                    _ => false,
                }
        };
        let is_plain = found.verdict != RuleVerdict::Deny
            && found.approvals.get() == 1
            && found.not_by.is_empty();
        is_plain
            && self.exceptions.iter().any(|exception| {
                exception.rule == found.rule
                    && applies(exception)
                    && exception.when.iter().all(is_met)
            })
    }
}

impl Exception {
    pub fn fault(&self) -> Option<String> {
        if let Some(key) = self.when.keys().find(|key| {
            !context::KEYS.contains(&key.as_str()) && !matches!(key.as_str(), "branch" | "folder")
        }) {
            return Some(format!(
                "has `{key}` in `when`, which takes branch, folder, {}",
                context::KEYS.join(", ")
            ));
        }
        let is_empty = self.commands.is_empty()
            && [&self.writes, &self.reads, &self.tools]
                .iter()
                .all(|list| list.trim().is_empty());
        is_empty.then(|| {
            "has no `commands`, `writes`, `reads` or `tools`; to drop a whole rule, list it \
             in `off`"
                .to_owned()
        })
    }
}
