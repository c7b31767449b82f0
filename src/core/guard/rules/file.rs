//! Reading the default rules and a project's own.

use std::path::Path;

use serde::Deserialize;

use super::{Rule, RuleVerdict, Rules};
use crate::core::base::error::Result;
use crate::core::base::store::{Project, ProjectPath};

pub const DEFAULTS: &str = include_str!("defaults.toml");
/// The same rules, as `build.rs` wrote them.
const DEFAULTS_AS_JSON: &str = include_str!(concat!(env!("OUT_DIR"), "/defaults.json"));
/// A new project's rules, which are all comment.
pub const STARTER: &str = include_str!("starter.toml");
const GUARD_RULE: &str = "rstack-guard";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    off: Vec<String>,
    build_folders: String,
    rule: Vec<Rule>,
}

pub fn path(project: &Project) -> ProjectPath {
    project.ctl("rules.toml")
}

/// It exists while our hook stands in for RStack's guard.
pub fn guard_marker(project: &Project) -> ProjectPath {
    project.ctl(GUARD_RULE)
}

impl Rules {
    /// The defaults, with the rules in `named` or else the project's own.
    pub fn read(project: Option<&Project>, named: Option<&Path>) -> Result<Self> {
        let mut rules = Self::defaults();
        let mut own = File::default();
        if let Some(file) = named.map(ProjectPath::anywhere).or(project.map(path)) {
            match file.text()? {
                Some(text) => {
                    own = File::parse(&text, &rules)
                        .map_err(|(line, fault)| file.damaged(line, fault))?
                }
                None if named.is_some() => return Err(file.missing()),
                None => {}
            }
        }
        if !project.is_some_and(|project| guard_marker(project).exists()) {
            own.off.push(GUARD_RULE.to_owned());
        }
        rules.rules.retain(|rule| !own.off.contains(&rule.name));
        rules.rules.extend(own.rule);
        rules.build_folders = format!("{} {}", rules.build_folders, own.build_folders);
        if let Some(named) = named {
            rules.protect(named);
        }
        Ok(rules)
    }

    pub(super) fn defaults() -> Self {
        let File {
            build_folders,
            rule,
            ..
        } = serde_json::from_str(DEFAULTS_AS_JSON).expect("the default rules are tested");
        Self {
            rules: rule,
            build_folders,
            trusted_files: Vec::new(),
        }
    }
}

impl File {
    /// The error has the line, where that is known.
    fn parse(text: &str, defaults: &Rules) -> std::result::Result<Self, (Option<usize>, String)> {
        let line_at = |offset: usize| {
            text.as_bytes()[..offset.min(text.len())]
                .split(|byte| *byte == b'\n')
                .count()
        };
        let file: Self = toml::from_str(text).map_err(|error| {
            (
                error.span().map(|span| line_at(span.start)),
                error.message().to_owned(),
            )
        })?;
        let mut names: Vec<_> = defaults.rules.iter().map(|rule| &rule.name).collect();
        if let Some(unknown) = file.off.iter().find(|name| !names.contains(name)) {
            return Err((
                None,
                format!("`off` names `{unknown}`, which is no default rule"),
            ));
        }
        names.retain(|name| !file.off.contains(name));
        for rule in &file.rule {
            let fault = if names.contains(&&rule.name) {
                Some(
                    "has the name of another rule; to replace a default, also list it in `off`"
                        .to_owned(),
                )
            } else {
                rule.fault()
            };
            if let Some(fault) = fault {
                return Err((
                    text.rfind(&format!("\"{}\"", rule.name)).map(line_at),
                    format!("the rule `{}` {fault}", rule.name),
                ));
            }
            names.push(&rule.name);
        }
        Ok(file)
    }
}

impl Rule {
    /// What would keep it from holding what its author meant it to.
    fn fault(&self) -> Option<String> {
        let of_commands = self
            .commands
            .iter()
            .flat_map(|command| [&command.run, &command.any, &command.unless]);
        let mut patterns = [&self.writes, &self.except, &self.tools]
            .into_iter()
            .chain(of_commands)
            .flat_map(|list| list.split_whitespace());
        if let Some((pattern, error)) =
            patterns.find_map(|pattern| Some((pattern, glob::Pattern::new(pattern).err()?)))
        {
            return Some(format!("has the pattern `{pattern}`: {}", error.msg));
        }
        let fault = if self.name.trim().is_empty() {
            "needs a name"
        } else if self.verdict == RuleVerdict::Pass {
            "cannot pass, since the strictest match wins: switch a default off, or give a rule \
             `unless`"
        } else if self.commands.is_empty()
            && self.writes.trim().is_empty()
            && self.tools.trim().is_empty()
        {
            "has no `commands`, `writes` or `tools`, and so matches nothing"
        } else if self.commands.iter().any(|command| {
            command
                .run
                .split_whitespace()
                .next()
                .is_none_or(|program| program.contains('/'))
        }) {
            "has a command whose `run` does not start with a program's bare name"
        } else if self
            .writes
            .split_whitespace()
            .any(|path| path.ends_with('/') || path.starts_with('~'))
        {
            "has a path that would never match: write `folder/**`, with no leading `~`"
        } else if self.not_by.iter().any(|name| name.trim().is_empty()) {
            "has an empty name in `not_by`"
        } else {
            return None;
        };
        Some(fault.to_owned())
    }
}
