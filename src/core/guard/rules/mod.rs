//! Which of an agent's tool calls pass, which wait for a person, and which are refused.

mod command;
mod file;

#[cfg(test)]
mod tests;

use std::num::NonZeroU8;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::command::CommandPattern;
use crate::core::guard::agents::ToolCall;
use crate::core::guard::effects::{self, Disk, Effect, Site};
use crate::core::guard::pattern::fits;
use crate::core::guard::shell::Unread;

pub use file::{DEFAULTS, STARTER, guard_marker, path};

/// What holds or refuses a call that was not read to its end. It cannot be switched off.
pub const UNREADABLE: &str = "unreadable";

pub struct Rules {
    rules: Vec<Rule>,
    build_folders: String,
    /// The files that this hook was told to trust, which no agent may write.
    trusted_files: Vec<PathBuf>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum RuleVerdict {
    Pass,
    Ask,
    Deny,
}

/// One rule, and one part of a call that it matches.
#[derive(Clone, Debug, PartialEq)]
pub struct Match {
    pub verdict: RuleVerdict,
    pub rule: String,
    pub why: String,
    /// The program or the tool that matched.
    pub program: String,
    pub part: Rc<str>,
    pub approvals: NonZeroU8,
    pub not_by: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    name: String,
    verdict: RuleVerdict,
    #[serde(default)]
    why: String,
    approvals: Option<NonZeroU8>,
    #[serde(default)]
    not_by: Vec<String>,
    #[serde(default)]
    commands: Vec<CommandPattern>,
    #[serde(default)]
    writes: String,
    #[serde(default)]
    except: String,
    #[serde(default)]
    tools: String,
    #[serde(default)]
    matches: Vec<String>,
    #[serde(default)]
    passes: Vec<String>,
}

impl Rules {
    /// Every match, rule by rule. A call that has none passes.
    pub fn matches(&self, call: &ToolCall, site: &Site) -> Vec<Match> {
        let disk = Disk::at(site);
        let effects = effects::of(call, &disk);
        let mut matches = Vec::new();
        for effect in &effects {
            if let Effect::Writes(target) | Effect::Deletes(target) = effect
                && self.trusted_files.iter().any(|file| target.path.is(file))
            {
                matches.push(Match {
                    part: target.part.clone(),
                    ..Match::built_in(
                        "gates",
                        RuleVerdict::Deny,
                        "It writes a file that the hook trusts",
                        &target.program,
                    )
                });
            }
        }
        for rule in &self.rules {
            matches.extend(rule.matches_in(&effects, &disk, &self.build_folders));
        }

        let unread = effects.iter().filter_map(|effect| match effect {
            Effect::Unreadable(unread) => Some(*unread),
            _ => None,
        });
        let unread = unread
            .chain(disk.is_exhausted().then_some(Unread::PastLimit))
            .max();
        matches.extend(unread.map(|unread| Match::of_unread(unread, &call.tool)));
        matches
    }

    /// The names that the rules exclude from approving, each with its rule.
    pub fn excluded(&self) -> impl Iterator<Item = (&str, &str)> {
        self.rules.iter().flat_map(|rule| {
            rule.not_by
                .iter()
                .map(|name| (rule.name.as_str(), name.as_str()))
        })
    }

    pub fn protect(&mut self, file: &Path) {
        self.trusted_files.push(file.to_owned());
    }

    /// Each example that its own rule gets wrong, in words.
    pub fn wrong_examples(&self, site: &Site) -> Vec<String> {
        let mut wrong = Vec::new();
        for rule in &self.rules {
            for (examples, should_match, fault) in [
                (&rule.matches, true, "does not match"),
                (&rule.passes, false, "matches"),
            ] {
                for example in examples {
                    let disk = Disk::at(site);
                    let mut effects =
                        effects::of(&ToolCall::of_command(example, site.root.clone()), &disk);
                    effects.retain(|effect| !matches!(effect, Effect::Uses(_)));
                    if rule
                        .matches_in(&effects, &disk, &self.build_folders)
                        .is_empty()
                        == should_match
                    {
                        wrong.push(format!("{} {fault} `{example}`", rule.name));
                    }
                }
            }
        }
        wrong
    }
}

impl Rule {
    fn matches_in(&self, effects: &[Effect], disk: &Disk, build_folders: &str) -> Vec<Match> {
        let mut matches: Vec<Match> = Vec::new();
        for effect in effects {
            let mut why = self.why.as_str();
            let (program, part) = match effect {
                Effect::Uses(tool)
                    if self
                        .tools
                        .split_whitespace()
                        .any(|pattern| fits(pattern, tool)) =>
                {
                    (tool, tool.as_str().into())
                }
                Effect::Runs(command)
                    if let Some(part) = self
                        .commands
                        .iter()
                        .find_map(|pattern| pattern.part(command, disk, build_folders)) =>
                {
                    (&command.program, part)
                }
                Effect::Writes(target) | Effect::Deletes(target)
                    if target.path.matches(&self.writes, &self.except) =>
                {
                    why = target.how_to_spare.unwrap_or(why);
                    (&target.program, target.part.clone())
                }
                _ => continue,
            };
            // A glob makes one effect of each file.
            if matches
                .last()
                .is_none_or(|last| !Rc::ptr_eq(&last.part, &part))
            {
                matches.push(Match {
                    verdict: self.verdict,
                    rule: self.name.clone(),
                    why: why.to_owned(),
                    program: program.clone(),
                    part,
                    approvals: self.approvals.unwrap_or(NonZeroU8::MIN),
                    not_by: self.not_by.clone(),
                });
            }
        }
        matches
    }
}

impl Match {
    /// The strictest of these. Where several are as strict, it takes the reasons and the demands of all.
    pub fn strictest(matches: &[Self]) -> Option<Self> {
        let first = matches
            .iter()
            .rev()
            .max_by_key(|found| (found.verdict, found.approvals))?;
        let mut reasons = IndexSet::new();
        let mut not_by = IndexSet::new();
        for found in matches {
            if found.verdict == first.verdict && !found.why.is_empty() {
                reasons.insert(found.why.as_str());
            }
            not_by.extend(&found.not_by);
        }
        Some(Self {
            why: Vec::from_iter(reasons).join(". "),
            not_by: not_by.into_iter().cloned().collect(),
            ..first.clone()
        })
    }

    /// A call past a limit is refused and not held, or padding would turn a refusal into a question.
    fn of_unread(unread: Unread, tool: &str) -> Self {
        let (verdict, why) = match unread {
            Unread::Syntax => (
                RuleVerdict::Ask,
                "Some of it cannot be parsed, so there is no telling what it would do",
            ),
            Unread::PastLimit => (
                RuleVerdict::Deny,
                "It is too long, too deeply nested or names too many files to be checked",
            ),
        };
        Self::built_in(UNREADABLE, verdict, why, tool)
    }

    fn built_in(rule: &str, verdict: RuleVerdict, why: &str, program: &str) -> Self {
        Self {
            verdict,
            rule: rule.to_owned(),
            why: why.to_owned(),
            program: program.to_owned(),
            part: Rc::default(),
            approvals: NonZeroU8::MIN,
            not_by: Vec::new(),
        }
    }
}
