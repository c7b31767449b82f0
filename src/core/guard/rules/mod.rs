//! Which of an agent's tool calls pass, which wait for a person, and which are refused.

mod command;
mod exception;
mod file;

#[cfg(test)]
mod tests;

use std::cell::LazyCell;
use std::collections::HashSet;
use std::num::NonZeroU8;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::OnceLock;

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::command::CommandPattern;
use crate::core::base::pattern::fits;
use crate::core::base::store::{UserState, real};
use crate::core::guard::agents::{Agent, ToolCall};
use crate::core::guard::effects::{self, Disk, Effect};
use crate::core::guard::saves::SaveLimits;
use crate::core::guard::site::Site;
use crate::core::shell::Unread;
use exception::Exception;

pub use exception::MatchInCall;
pub use file::{DEFAULTS, STARTER, append_exception, check_file, file_of, guard_marker, path};

/// What holds or refuses a call that was not read to its end. It cannot be switched off.
pub const UNREADABLE: &str = "unreadable";
/// What refuses an attempt on the gates themselves.
pub const GATES: &str = "gates";

pub struct Rules {
    rules: Vec<Rule>,
    exceptions: Vec<Exception>,
    pub build_folders: String,
    /// The rules that hold a call even when nothing is at stake.
    pub ask_always: Vec<String>,
    pub save_limits: SaveLimits,
    /// An agent may throw away the person's work unasked, if all of it is saved.
    pub trust_undo: bool,
    /// The files and folders that the hook depends on, which no agent may change.
    protected: Vec<PathBuf>,
    /// The protected paths that no agent may even read.
    private: Vec<PathBuf>,
    /// Each program that a rule names in full.
    programs: OnceLock<HashSet<String>>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum RuleVerdict {
    Pass,
    /// The call passes if what it would lose is saved.
    Keep,
    Ask,
    Deny,
}

/// One rule, and one part of a call that it matches.
#[derive(Clone, Debug, PartialEq)]
pub struct Match {
    pub verdict: RuleVerdict,
    pub rule: String,
    /// What the call would do, as a verb phrase. It is empty if the rule does not say.
    pub does: String,
    pub why: String,
    /// The program or the tool that matched.
    pub program: String,
    pub part: Rc<str>,
    pub approvals: NonZeroU8,
    pub not_by: Vec<String>,
    /// The index of what matched, among the call's effects.
    pub effect: usize,
    pub is_default: bool,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    name: String,
    verdict: RuleVerdict,
    #[serde(default)]
    does: String,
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
    reads: String,
    #[serde(default)]
    except: String,
    #[serde(default)]
    tools: String,
    /// Phrases, one of which a tool's input must have.
    #[serde(default)]
    says: String,
    #[serde(skip)]
    is_default: bool,
    #[serde(default)]
    matches: Vec<String>,
    #[serde(default)]
    passes: Vec<String>,
}

impl Rules {
    #[cfg(test)]
    pub fn matches(&self, call: &ToolCall, site: &Site) -> Vec<Match> {
        self.matches_on(call, &Disk::at(site)).1
    }

    /// A call's effects, and every match of them, rule by rule. A call that has none passes.
    pub fn matches_on(&self, call: &ToolCall, disk: &Disk) -> (Vec<Effect>, Vec<Match>) {
        let effects = self.effects(call, disk);
        let mut matches = self.matches_of_protected(&effects, disk);
        for rule in &self.rules {
            matches.extend(rule.matches_in(&effects, call, disk, &self.build_folders));
        }
        for found in matches.iter_mut().filter(|found| found.rule == GATES) {
            if let Effect::Writes(target) = &effects[found.effect]
                && super::routine::leaves_hooks_alone(call, target)
            {
                (found.rule, found.verdict, found.why) = (
                    "agents".to_owned(),
                    RuleVerdict::Ask,
                    "It changes an agent's settings, but not its hooks".to_owned(),
                );
            }
        }
        for (index, effect) in effects.iter().enumerate() {
            if let Effect::Unreadable(unread, line) = effect {
                matches.push(Match {
                    effect: index,
                    part: line.clone().unwrap_or_default(),
                    ..Match::for_unreadable(*unread, &call.tool)
                });
            }
        }
        matches.extend(
            disk.is_exhausted()
                .then(|| Match::for_unreadable(Unread::PastLimit, &call.tool)),
        );
        (effects, matches)
    }

    fn effects(&self, call: &ToolCall, disk: &Disk) -> Vec<Effect> {
        let programs = || {
            let patterns = self
                .rules
                .iter()
                .flat_map(|rule| &rule.commands)
                .filter_map(|pattern| pattern.run.split(' ').next());
            patterns
                .flat_map(|choices| choices.split('|'))
                .map(str::to_lowercase)
                .collect()
        };
        effects::list(call, disk, &|program| {
            self.programs.get_or_init(programs).contains(program)
        })
    }

    fn matches_of_protected(&self, effects: &[Effect], disk: &Disk) -> Vec<Match> {
        let resolved = |paths: &[PathBuf]| {
            Vec::from_iter(paths.iter().flat_map(|path| [real(path), path.clone()]))
        };
        let (protected, private) = (
            LazyCell::new(|| resolved(&self.protected)),
            LazyCell::new(|| resolved(&self.private)),
        );
        // Deleting the whole home folder or project is for a person to judge, by its stakes.
        let whole = LazyCell::new(|| {
            Vec::from_iter(
                disk.site
                    .home
                    .iter()
                    .chain([&disk.site.root])
                    .map(|folder| real(folder)),
            )
        });
        let mut matches = Vec::new();
        for (index, effect) in effects.iter().enumerate() {
            let (target, guarded, why) = match effect {
                Effect::Writes(target) | Effect::Deletes(target) => {
                    (target, &*protected, "It changes what the hook depends on")
                }
                Effect::Reads(target) => (
                    target,
                    &*private,
                    "It reads the hook's log, requests or copies",
                ),
                _ => continue,
            };
            let reaches = |path: &Path| {
                // `find` deletes anywhere below its folder.
                let around = path
                    .ancestors()
                    .find(|part| part.ends_with("{}") && matches!(effect, Effect::Deletes(_)))
                    .and_then(Path::parent)
                    .unwrap_or(path);
                let is_above = |own: &PathBuf| {
                    own.starts_with(around) && !whole.iter().any(|whole| whole.starts_with(around))
                };
                guarded
                    .iter()
                    .any(|own| path.starts_with(own) || is_above(own))
            };
            if reaches(&target.path.real) || reaches(&target.path.spelt) {
                matches.push(Match {
                    part: target.part.clone(),
                    effect: index,
                    ..Match::built_in(GATES, RuleVerdict::Deny, why, &target.program)
                });
            }
        }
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
        self.protected.push(file.to_owned());
    }

    /// Protect what belongs to the user: their state and rules, and their agents' settings.
    pub fn protect_user(&mut self, user: Option<&UserState>, site: &Site) {
        if let Some(user) = user {
            self.protected
                .extend([user.folder.clone(), user.rules.clone()]);
            self.private.extend(
                [
                    "copies",
                    "saves",
                    "home",
                    "hook-log.jsonl",
                    "hook-log.jsonl.1",
                    UserState::KEY_FILE,
                ]
                .map(|name| user.folder.join(name)),
            );
        }
        self.protected
            .extend(Agent::ALL.iter().flat_map(|agent| agent.user_files(site)));
    }

    /// A sentence for each example that its own rule gets wrong.
    pub fn wrong_examples(&self, site: &Site) -> Vec<String> {
        let mut wrong = Vec::new();
        for rule in &self.rules {
            for (examples, should_match, fault) in [
                (&rule.matches, true, "does not match"),
                (&rule.passes, false, "matches"),
            ] {
                for example in examples {
                    let disk = Disk::at(site);
                    let call = ToolCall::from_command(example, site.root.clone());
                    let mut effects = self.effects(&call, &disk);
                    effects.retain(|effect| !matches!(effect, Effect::Uses(_)));
                    if rule
                        .matches_in(&effects, &call, &disk, &self.build_folders)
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
    fn matches_in(
        &self,
        effects: &[Effect],
        call: &ToolCall,
        disk: &Disk,
        build_folders: &str,
    ) -> Vec<Match> {
        let mut matches: Vec<Match> = Vec::new();
        for (index, effect) in effects.iter().enumerate() {
            if self.is_default
                && effect
                    .target()
                    .is_some_and(|target| disk.is_temporary_env_file(target))
                && self.name != GATES
            {
                continue;
            }
            let mut why = self.why.as_str();
            let (program, part) = match effect {
                Effect::Uses(tool)
                    if self
                        .tools
                        .split_whitespace()
                        .any(|pattern| fits(pattern, tool)) =>
                {
                    let said = || command::line_of_input_that_says(&call.input, &self.says);
                    let Some(part) = (if self.says.is_empty() {
                        Some(tool.as_str())
                    } else {
                        said()
                    }) else {
                        continue;
                    };
                    (tool, part.into())
                }
                Effect::Reads(target) if target.path.matches(&self.reads, &self.except) => {
                    (&target.program, target.part.clone())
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
            matches.push(Match {
                verdict: self.verdict,
                rule: self.name.clone(),
                does: self.does.clone(),
                why: why.to_owned(),
                program: program.clone(),
                part,
                approvals: self.approvals.unwrap_or(NonZeroU8::MIN),
                not_by: self.not_by.clone(),
                effect: index,
                is_default: self.is_default,
            });
        }
        matches
    }
}

impl Match {
    /// The strictest match. If several are equally strict, their reasons and quorums are combined.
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
    fn for_unreadable(unread: Unread, tool: &str) -> Self {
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
            does: String::new(),
            verdict,
            rule: rule.to_owned(),
            why: why.to_owned(),
            program: program.to_owned(),
            part: Rc::default(),
            approvals: NonZeroU8::MIN,
            not_by: Vec::new(),
            effect: 0,
            is_default: false,
        }
    }
}
