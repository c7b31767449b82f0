//! Reading the default rules and a project's own.

use std::num::NonZeroU8;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde::Deserialize;

use super::exception::Exception;
use super::{Rule, RuleVerdict, Rules};
use crate::core::base::error::Result;
use crate::core::base::store::real;
use crate::core::base::store::{Project, ProjectPath, UserState};
use crate::core::guard::saves::SaveLimits;

/// The files in `defaults/`, as one.
pub const DEFAULTS: &str = include_str!(concat!(env!("OUT_DIR"), "/defaults.toml"));
/// The same rules, as `build.rs` wrote them.
const DEFAULTS_AS_JSON: &str = include_str!(concat!(env!("OUT_DIR"), "/defaults.json"));
/// A new project's rules, which are all comment.
pub const STARTER: &str = include_str!("starter.toml");
/// The names that a user's rule may not take. Default rules that were added later are left out, so
/// that a user's older rule of that name still works.
const RESERVED: &[&str] = &[
    "delete",
    "git-discard",
    "git-force",
    "publish",
    "deploy",
    "database",
    "remote-code",
    "permissions",
    "secrets",
    "repository",
    "self-approval",
    "rstack-guard",
    "gates",
];
const GUARD_RULE: &str = "rstack-guard";
/// How each setting is written.
const EXAMPLES: &[&str] = &[
    r#"off = ["permissions"]"#,
    r#"build_folders = "out .cache""#,
    r#"ask_always = ["delete"]"#,
    "trust_undo = true",
    "[copies]",
    "call_mib = 256",
    "total_mib = 2048",
    "days = 7",
    "[[rule]]",
    r#"name = "production""#,
    r#"verdict = "ask""#,
    r#"does = "change production""#,
    r#"why = "It changes production""#,
    "approvals = 2",
    r#"not_by = ["ben"]"#,
    r#"commands = [{ run = "make deploy" }]"#,
    r#"run = "make deploy""#,
    r#"any = "-f --force""#,
    r#"unless = "-n --dry-run""#,
    r#"says = "drop table""#,
    r#"writes = "migrations/** *.sql""#,
    r#"reads = "*.pem""#,
    r#"except = "*.md""#,
    r#"tools = "*delete_*""#,
    r#"matches = ["make deploy"]"#,
    r#"passes = ["make test"]"#,
    "[[exception]]",
    r#"rule = "deploy""#,
    r#"folder = "~/work""#,
    r#"branch = "wip/*""#,
    r#"exactly = "git push --force""#,
    r#"when = { branch = "wip/*" }"#,
];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    off: Vec<String>,
    build_folders: String,
    ask_always: Vec<String>,
    copies: SaveLimits,
    trust_undo: bool,
    rule: Vec<Rule>,
    exception: Vec<Exception>,
}

pub fn path(project: &Project) -> ProjectPath {
    project.ctl("rules.toml")
}

/// The rules file of a project or, for the home, the user's own.
pub fn file_of(owner: &Project) -> ProjectPath {
    match &owner.env.user {
        Some(user) if owner.is_home() => ProjectPath::anywhere(&user.rules),
        _ => path(owner),
    }
}

/// Fail if that file has a mistake, or would have one with this text at its end.
pub fn check_file(owner: &Project, addition: &str) -> Result<()> {
    let path = file_of(owner);
    let text = path.text()?.unwrap_or_default();
    if text.is_empty() && addition.is_empty() {
        return Ok(());
    }
    File::parse(&path, &format!("{text}\n{addition}"), &Rules::defaults()).map(drop)
}

/// Add exceptions to the end of the owner's rules. An asker wrote their text, so it may hold nothing else.
pub fn append_exception(owner: &Project, text: &str) -> Result<()> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct OnlyExceptions {
        #[serde(rename = "exception")]
        _all: Vec<Exception>,
    }

    let path = file_of(owner);
    path.parse_toml::<OnlyExceptions>(text, &[])?;
    check_file(owner, text)?;
    // People link their settings in from elsewhere, and the link must stay.
    let path = ProjectPath::anywhere(&real(path.as_path()));
    let earlier = path
        .text()?
        .map(|earlier| format!("{}\n\n", earlier.trim_end()))
        .unwrap_or_default();
    path.parent().create_dir()?;
    path.replace(&format!("{earlier}{text}"))
}

/// The marker file that exists while the hook stands in for RStack's guard.
pub fn guard_marker(project: &Project) -> ProjectPath {
    project.ctl(GUARD_RULE)
}

impl Rules {
    /// The defaults, with the rules in `named` or else the project's own.
    pub fn read(project: Option<&Project>, named: Option<&Path>) -> Result<Self> {
        let takes_over = project.is_some_and(|project| guard_marker(project).exists());
        Self::with_own(project.map(path), named, takes_over)
    }

    /// For the user's hook. A clone could bring a project of its own, so that can only add to what
    /// is held or refused.
    pub fn read_for_user(
        user: &UserState,
        named: Option<&Path>,
        project: Option<&Project>,
    ) -> Result<Self> {
        let mut rules = Self::with_own(Some(ProjectPath::anywhere(&user.rules)), named, false)?;
        if let Some(file) = project.map(path) {
            let theirs = File::read(&file, &Self::defaults())?.unwrap_or_default();
            // A project's rule is renamed, so that none of the user's exceptions can free it.
            let adopt = |rule: Rule| Rule {
                name: if rules.has_rule(&rule.name) {
                    format!("{} of the project", rule.name)
                } else {
                    rule.name.clone()
                },
                ..rule
            };
            let adopted: Vec<_> = theirs
                .rule
                .into_iter()
                .filter(|rule| rule.verdict >= RuleVerdict::Ask)
                .map(adopt)
                .collect();
            rules.rules.extend(adopted);
            rules.ask_always.extend(theirs.ask_always);
        }
        Ok(rules)
    }

    fn has_rule(&self, name: &str) -> bool {
        self.rules.iter().any(|rule| rule.name == name)
    }

    fn with_own(
        usual: Option<ProjectPath>,
        named: Option<&Path>,
        takes_over: bool,
    ) -> Result<Self> {
        let mut rules = Self::defaults();
        let mut own = File::default();
        if let Some(file) = named.map(ProjectPath::anywhere).or(usual) {
            match File::read(&file, &rules)? {
                Some(read) => own = read,
                None if named.is_some() => return Err(file.missing()),
                None => {}
            }
        }

        own.off.extend((!takes_over).then(|| GUARD_RULE.to_owned()));
        rules.rules.retain(|rule| !own.off.contains(&rule.name));
        rules.rules.extend(own.rule);
        rules.protected.extend(named.map(PathBuf::from));
        rules.build_folders = format!("{} {}", rules.build_folders, own.build_folders);
        Ok(Self {
            exceptions: own.exception,
            ask_always: own.ask_always,
            save_limits: own.copies,
            trust_undo: own.trust_undo,
            ..rules
        })
    }

    pub fn defaults() -> Self {
        let File {
            build_folders,
            rule,
            ..
        } = serde_json::from_str(DEFAULTS_AS_JSON).expect("the default rules are tested");
        let rules = rule
            .into_iter()
            .map(|rule| Rule {
                is_default: true,
                ..rule
            })
            .collect();
        Self {
            rules,
            build_folders,
            exceptions: Vec::new(),
            ask_always: Vec::new(),
            save_limits: SaveLimits::default(),
            trust_undo: false,
            protected: Vec::new(),
            private: Vec::new(),
            programs: OnceLock::new(),
        }
    }
}

/// Where in a rules file a mistake is.
enum Spot<'n> {
    Name(&'n str),
    /// One of an array of tables, by its index.
    Table(&'static str, usize),
}

impl Spot<'_> {
    fn find_in(&self, text: &str) -> Option<usize> {
        match *self {
            Self::Name(name) => ['"', '\'']
                .iter()
                .find_map(|quote| text.find(&format!("{quote}{name}{quote}"))),
            Self::Table(key, index) => {
                let document = toml::de::DeTable::parse(text).ok()?;
                Some(
                    document
                        .get_ref()
                        .get(key)?
                        .get_ref()
                        .get(index)?
                        .span()
                        .start,
                )
            }
        }
    }
}

impl File {
    fn read(path: &ProjectPath, defaults: &Rules) -> Result<Option<Self>> {
        let Some(text) = path.text()? else {
            return Ok(None);
        };
        Self::parse(path, &text, defaults).map(Some)
    }

    fn parse(path: &ProjectPath, text: &str, defaults: &Rules) -> Result<Self> {
        let file: Self = path.parse_toml(text, EXAMPLES)?;
        match file.fault(defaults) {
            None => Ok(file),
            Some((at, fault)) => Err(match at.find_in(text) {
                Some(at) => path.damaged_at(text, at, fault),
                None => path.damaged(None, fault),
            }),
        }
    }

    fn fault(&self, defaults: &Rules) -> Option<(Spot<'_>, String)> {
        if let Some(name) = self.off.iter().find(|name| !defaults.has_rule(name)) {
            return Some((
                Spot::Name(name),
                format!("`off` names `{name}`, which is no default rule"),
            ));
        }
        for (index, rule @ Rule { name, .. }) in self.rule.iter().enumerate() {
            let is_taken = RESERVED.contains(&name.as_str()) && !self.off.contains(name)
                || self.rule[..index]
                    .iter()
                    .any(|earlier| earlier.name == *name);
            let taken = is_taken.then(|| {
                "has the name of another rule; to replace a default, also list it in `off`"
                    .to_owned()
            });
            if let Some(fault) = taken.or_else(|| rule.fault()) {
                return Some((
                    Spot::Table("rule", index),
                    format!("the rule `{name}` {fault}"),
                ));
            }
        }
        let named = |name: &str| {
            self.rule
                .iter()
                .chain(&defaults.rules)
                .find(|rule| rule.name == name)
        };
        if let Some(name) = self.ask_always.iter().find(|name| named(name).is_none()) {
            return Some((
                Spot::Name(name),
                format!("`ask_always` names `{name}`, which is no rule"),
            ));
        }
        for (index, exception @ Exception { rule: name, .. }) in self.exception.iter().enumerate() {
            let fault = match named(name) {
                None => Some("names no rule".to_owned()),
                Some(rule)
                    if rule.verdict == RuleVerdict::Deny
                        || rule.approvals > Some(NonZeroU8::MIN) =>
                {
                    Some("could free nothing, since that rule denies or takes a quorum".to_owned())
                }
                Some(_) => exception.fault(),
            };
            if let Some(fault) = fault {
                return Some((
                    Spot::Table("exception", index),
                    format!("the exception to `{name}` {fault}"),
                ));
            }
        }
        None
    }
}

impl Rule {
    /// A mistake that would keep the rule from holding what its author meant.
    fn fault(&self) -> Option<String> {
        let of_commands = self
            .commands
            .iter()
            .flat_map(|command| [&command.run, &command.any, &command.unless]);
        let mut patterns = [&self.writes, &self.reads, &self.except, &self.tools]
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
            && self.reads.trim().is_empty()
            && self.tools.trim().is_empty()
        {
            "has no `commands`, `writes`, `reads` or `tools`, and so matches nothing"
        } else if self.commands.iter().any(|command| {
            command
                .run
                .split_whitespace()
                .next()
                .is_none_or(|program| program.contains('/'))
        }) {
            "has a command whose `run` does not start with a program's bare name"
        } else if !self.says.is_empty() && self.tools.trim().is_empty() {
            "has `says` and no `tools`; for a command, put `says` beside its `run`"
        } else if self
            .writes
            .split_whitespace()
            .chain(self.reads.split_whitespace())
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
