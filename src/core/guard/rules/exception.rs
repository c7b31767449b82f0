//! Lasting and narrow ways past a rule that asks.

use std::collections::BTreeMap;

use glob::Pattern;
use serde::Deserialize;

use super::command::CommandPattern;
use super::{Match, RuleVerdict, Rules};
use crate::core::base::pattern::fits;
use crate::core::base::store::json;
use crate::core::guard::agents::ToolCall;
use crate::core::guard::context;
use crate::core::guard::effects::{Disk, Effect};
use crate::core::guard::site::Site;
use crate::core::shell::{Certainty, Command, Input};

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Exception {
    pub rule: String,
    #[serde(default)]
    pub commands: Vec<CommandPattern>,
    /// A command's whole text, which narrows the other keys. In a subfolder, that text would name other files.
    #[serde(default)]
    exactly: String,
    #[serde(default)]
    pub writes: String,
    #[serde(default)]
    pub reads: String,
    #[serde(default)]
    pub tools: String,
    /// A pattern for each thing that must be known of where the call acts.
    #[serde(default)]
    when: BTreeMap<String, String>,
}

/// A rule's match, with all that an exception is judged by.
#[derive(Clone, Copy)]
pub struct MatchInCall<'a> {
    pub found: &'a Match,
    pub effects: &'a [Effect],
    pub call: &'a ToolCall,
    pub disk: &'a Disk<'a>,
    /// Gives the value of a key of `when`, if that can be told.
    pub known: &'a dyn Fn(&str) -> Option<String>,
}

impl Rules {
    pub fn excepts(&self, held: MatchInCall) -> bool {
        self.exceptions
            .iter()
            .any(|exception| self.frees(exception, held))
    }

    /// The narrowest exception that would free this match, as TOML: that command or file, where it now acts.
    pub fn narrowest_exception(&self, held: MatchInCall) -> Option<String> {
        let MatchInCall {
            found,
            effects,
            call,
            known,
            ..
        } = held;
        let mut keys = Vec::from_iter(
            command_of(found, effects).map(|command| ("exactly", command.part.to_string())),
        );
        match &effects[found.effect] {
            Effect::Runs(_) => {}
            Effect::Reads(target) => keys.push(("reads", target.path.pattern()?)),
            Effect::Writes(target) | Effect::Deletes(target) => {
                keys.push(("writes", target.path.pattern()?))
            }
            Effect::Uses(_) => keys.push(("tools", Pattern::escape(&call.tool))),
            Effect::Unreadable(..) => return None,
        }
        let keys = String::from_iter(
            keys.iter()
                .map(|(key, value)| format!("{key} = {}\n", json::compact(value))),
        );
        known("folder")?;
        let mut when = Vec::new();
        for key in ["folder", "branch"].into_iter().chain(context::KEYS) {
            when.extend(
                known(key)
                    .map(|value| format!("{key} = {}", json::compact(&Pattern::escape(&value)))),
            );
        }
        let body = format!(
            "rule = {}\n{keys}when = {{ {} }}\n",
            json::compact(&found.rule),
            when.join(", ")
        );
        // A name with a space or a `|` cannot be written as a pattern.
        let is_right = self.frees(&toml::from_str(&body).ok()?, held);
        is_right.then(|| format!("[[exception]]\n{body}"))
    }

    fn frees(&self, exception: &Exception, held: MatchInCall) -> bool {
        let MatchInCall {
            found,
            effects,
            call,
            disk,
            known,
        } = held;
        let is_plain = found.verdict != RuleVerdict::Deny
            && found.approvals.get() == 1
            && found.not_by.is_empty();
        if !is_plain || exception.rule != found.rule {
            return false;
        }
        let effect = &effects[found.effect];
        let command = command_of(found, effects);
        let is_exact = !exception.exactly.is_empty();
        if is_exact && !command.is_some_and(|command| exception.is_exactly(command)) {
            return false;
        }
        let is_its_command =
            (is_exact && exception.reads.is_empty() && exception.writes.is_empty())
                || command.is_some_and(|command| {
                    exception
                        .commands
                        .iter()
                        .any(|pattern| pattern.part(command, disk, &self.build_folders).is_some())
                });
        let applies = is_its_command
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
            };
        applies
            && exception.when.iter().all(|(key, pattern)| {
                known(key).is_some_and(|value| {
                    is_met(pattern, &value, key == "folder" && !is_exact, disk.site)
                })
            })
    }
}

fn command_of<'e>(found: &Match, effects: &'e [Effect]) -> Option<&'e Command> {
    let effect = &effects[found.effect];
    effect.command().or_else(|| {
        effects
            .iter()
            .filter_map(Effect::command)
            .nth(effect.target()?.at)
    })
}

fn is_met(pattern: &str, value: &str, covers_subfolders: bool, site: &Site) -> bool {
    let home = site
        .home
        .as_ref()
        .map(|home| home.display().to_string())
        .unwrap_or_default();
    for choice in pattern.split('|') {
        let choice = choice
            .strip_prefix('~')
            .map_or(choice.to_owned(), |rest| format!("{home}{rest}"));
        if fits(&choice, value)
            || (covers_subfolders
                && !choice.is_empty()
                && fits(
                    &format!("{}/*", choice.trim_end_matches('/')),
                    &format!("{value}/"),
                ))
        {
            return true;
        }
    }
    false
}

impl Exception {
    /// The text must be all that there is to the command: a variable, or what is piped in, could be anything.
    fn is_exactly(&self, command: &Command) -> bool {
        let Input {
            text,
            programs,
            file,
            ..
        } = &command.input;
        *command.part == self.exactly
            && !command.is_far
            && text.is_empty()
            && programs.is_empty()
            && file.is_none()
            && command.code_from.is_empty()
            && command
                .arguments
                .words
                .iter()
                .all(|word| word.certainty != Certainty::Unknown)
            && !self.exactly.contains('$')
    }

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
            && [&self.exactly, &self.writes, &self.reads, &self.tools]
                .iter()
                .all(|list| list.trim().is_empty());
        is_empty.then(|| {
            "has no `exactly`, `commands`, `writes`, `reads` or `tools`; to drop a whole rule, list it \
             in `off`"
                .to_owned()
        })
    }
}
