//! `hook test` and `hook rules`

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use crate::commands::context::Context;
use crate::commands::{environment, examples};
use crate::core::base::store::json;
use crate::core::guard::agents::ToolCall;
use crate::core::guard::rules::{self, Match, RuleVerdict, Rules};
use crate::ui::{Page, Reply, Result, Tone, View};

/// Say what the hook would do with a shell command
///
/// This gives the verdict, pass, ask or deny, and the rule behind it, as if an agent ran the
/// command in the current folder. Nothing is run or stored.
#[derive(clap::Args)]
#[command(after_help = examples(&["hook test 'git push --force'"]))]
pub struct TestArgs {
    /// The command, as one word
    command: String,
    /// Use these rules in place of the project's own
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    rules: Option<PathBuf>,
}

#[derive(Serialize, JsonSchema)]
pub struct Tested {
    verdict: RuleVerdict,
    /// Null when it passes.
    rule: Option<String>,
    why: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct DefaultRules {
    toml: &'static str,
}

pub fn run(context: &Context, args: TestArgs) -> Result<Reply> {
    let project = context.project_if_any()?;
    let folder = environment::absolute(".".as_ref())?;
    let site = environment::site(project.as_ref(), &folder);
    let rules = Rules::read(project.as_ref(), args.rules.as_deref())?;
    let found =
        Match::strictest(&rules.matches(&ToolCall::of_command(&args.command, folder), &site));
    let (rule, why) = found.clone().map(|found| (found.rule, found.why)).unzip();
    Ok(Reply::of(Tested {
        verdict: found.map_or(RuleVerdict::Pass, |found| found.verdict),
        rule,
        why,
    }))
}

impl Default for DefaultRules {
    fn default() -> Self {
        Self {
            toml: rules::DEFAULTS,
        }
    }
}

impl View for Tested {
    fn render(&self, page: &mut Page) {
        let Some(rule) = &self.rule else {
            return page.say(Tone::Good, "pass");
        };
        let tone = if self.verdict == RuleVerdict::Deny {
            Tone::Bad
        } else {
            Tone::Warning
        };
        page.labelled(
            tone,
            &json::word(&self.verdict),
            &format!("rule {rule}. {}", self.why.as_deref().unwrap_or_default()),
        );
    }
}

impl View for DefaultRules {
    fn render(&self, page: &mut Page) {
        page.verbatim(self.toml);
    }
}
