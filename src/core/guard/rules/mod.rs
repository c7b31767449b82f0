//! Which of an agent's tool calls pass, which wait for a person, and which are refused.

mod command;
mod file;
mod paths;
#[cfg(test)]
mod tests;

use std::num::NonZeroU8;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::command::CommandPattern;
use self::paths::Spellings;
use crate::core::base::error::{CallError, Result};
use crate::core::guard::shell::Script;

pub use file::{DEFAULTS, STARTER, guard_marker, path};
pub use paths::Site;

const MAX_TIME: std::time::Duration = std::time::Duration::from_secs(5);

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

/// What a tool call would do.
#[derive(Clone, Debug, PartialEq)]
pub enum ToolEffect {
    Shell(String),
    Write(Vec<String>),
    /// Only its name says.
    Other,
}

/// Why a call does not simply pass.
#[derive(Clone, Debug, PartialEq)]
pub struct Match {
    pub verdict: RuleVerdict,
    pub rule: String,
    pub why: String,
    /// The program or the tool that matched.
    pub program: String,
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

/// One tool call, read once for all the rules.
struct Attempt<'a> {
    tool: &'a str,
    script: Script,
    /// Each with the program that writes it.
    writes: Vec<(String, Spellings)>,
    site: &'a Site,
}

impl Rules {
    /// As [`Self::judge`], with a time limit on all but a short command, for which a thread would
    /// cost more than the judging.
    pub fn judge_in_time(
        self,
        tool: &str,
        effect: &ToolEffect,
        site: &Site,
    ) -> Result<Option<Match>> {
        if !matches!(effect, ToolEffect::Shell(text) if text.len() > 500) {
            return Ok(self.judge(tool, effect, site));
        }
        let (sender, judged) = std::sync::mpsc::channel();
        let tool = tool.to_owned();
        let effect = effect.clone();
        let site = site.clone();
        std::thread::spawn(move || sender.send(self.judge(&tool, &effect, &site)));
        judged
            .recv_timeout(MAX_TIME)
            .map_err(|_| CallError::TooSlow(MAX_TIME).into())
    }

    /// The strictest match. Where several rules ask, it takes the reasons and the demands of all.
    fn judge(&self, tool: &str, effect: &ToolEffect, site: &Site) -> Option<Match> {
        let attempt = Attempt::new(tool, effect, site);
        if let Some((program, _)) = attempt
            .writes
            .iter()
            .find(|(_, path)| self.trusted_files.iter().any(|file| path.is(file)))
        {
            let why = "It writes a file that the hook trusts".to_owned();
            return Some(Match {
                verdict: RuleVerdict::Deny,
                rule: "gates".to_owned(),
                why,
                program: program.clone(),
                approvals: NonZeroU8::MIN,
                not_by: Vec::new(),
            });
        }
        let matches: Vec<_> = self
            .rules
            .iter()
            .filter_map(|rule| rule.judge(&attempt, &self.build_folders))
            .collect();
        let mut strictest = matches
            .iter()
            .rev()
            .max_by_key(|found| (found.verdict, found.approvals))?
            .clone();
        let reasons: Vec<_> = matches
            .iter()
            .filter(|found| found.verdict == strictest.verdict && !found.why.is_empty())
            .map(|found| found.why.as_str())
            .collect();
        strictest.why = reasons.join(". ");
        strictest.not_by = matches.into_iter().flat_map(|found| found.not_by).collect();
        Some(strictest)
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
                    let attempt = Attempt::new("", &ToolEffect::Shell(example.clone()), site);
                    if rule.judge(&attempt, &self.build_folders).is_some() != should_match {
                        wrong.push(format!("{} {fault} `{example}`", rule.name));
                    }
                }
            }
        }
        wrong
    }
}

impl Rule {
    fn judge(&self, attempt: &Attempt, build_folders: &str) -> Option<Match> {
        Some(Match {
            program: self.program(attempt, build_folders)?.to_owned(),
            verdict: self.verdict,
            rule: self.name.clone(),
            why: self.why.clone(),
            approvals: self.approvals.unwrap_or(NonZeroU8::MIN),
            not_by: self.not_by.clone(),
        })
    }

    fn program<'a>(&self, attempt: &'a Attempt, build_folders: &str) -> Option<&'a str> {
        if self
            .tools
            .split_whitespace()
            .any(|pattern| fits(pattern, attempt.tool))
        {
            return Some(attempt.tool);
        }
        for command in &attempt.script.commands {
            if self
                .commands
                .iter()
                .any(|pattern| pattern.matches(command, attempt.site, build_folders))
            {
                return Some(&command.program);
            }
        }
        let (program, _) = attempt
            .writes
            .iter()
            .find(|(_, path)| path.matches(&self.writes, &self.except))?;
        Some(program)
    }
}

impl<'a> Attempt<'a> {
    fn new(tool: &'a str, effect: &ToolEffect, site: &'a Site) -> Self {
        let mut script = Script::default();
        let mut writes = Vec::new();
        match effect {
            ToolEffect::Shell(text) => {
                script = Script::read(text, &site.folder, site.home.as_deref())
            }
            ToolEffect::Write(paths) => writes.extend(
                paths
                    .iter()
                    .map(|path| (tool.to_owned(), site.spellings(&site.folder.join(path)))),
            ),
            ToolEffect::Other => {}
        }
        for written in &script.writes {
            for folder in written.folders.iter() {
                let program = if written.program == ">" {
                    "a redirection"
                } else {
                    &written.program
                };
                writes.extend(
                    site.expand(folder.unwrap_or(&site.folder), &written.path)
                        .into_iter()
                        .map(|path| (program.to_owned(), path)),
                );
            }
        }
        Self {
            tool,
            script,
            writes,
            site,
        }
    }
}

/// Whether a word fits a pattern, in which `*`, `?` and `[…]` are wildcards and case does not
/// matter.
fn fits(pattern: &str, word: &str) -> bool {
    let (before, wild) = pattern.split_at(pattern.find(['*', '?', '[']).unwrap_or(pattern.len()));
    let Some((start, rest)) = word.split_at_checked(before.len()) else {
        return false;
    };
    // Most patterns are settled here, and the hook runs before every tool call.
    start.eq_ignore_ascii_case(before)
        && match wild {
            "" => rest.is_empty(),
            "*" => true,
            _ => glob::Pattern::new(wild)
                .is_ok_and(|wild| wild.matches_with(rest, glob::MatchOptions::default())),
        }
}
