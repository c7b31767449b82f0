//! `hook test` and `hook rules`

use std::path::PathBuf;

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::Serialize;

use crate::commands::approvals::stakes;
use crate::commands::context::Context;
use crate::commands::{environment, examples};
use crate::core::base::error::Code;
use crate::core::base::store::json;
use crate::core::desk::hook::Guard;
use crate::core::gate::Stakes;
use crate::core::guard::agents::ToolCall;
use crate::core::guard::judge::Evaluation;
use crate::core::guard::log::CallOutcome;
use crate::core::guard::rules::{self, Match, RuleVerdict};
use crate::ui::{CommandError, Page, Reply, Result, Tone, View};

/// Say what the hook would do with a command, a file or a tool
///
/// This gives each rule that matches, the part that it matches, what is at stake, and what would
/// happen if an agent made the call in this folder now. It goes by the rules of the hook that is
/// installed. Nothing is run or stored.
#[derive(clap::Args)]
#[command(after_help = examples(&["hook test 'git reset --hard'", "hook test --read .env"]))]
#[command(group(clap::ArgGroup::new("call").required(true)))]
pub struct TestArgs {
    /// The shell command, as one word
    #[arg(group = "call")]
    command: Option<String>,
    /// Test reading this file
    #[arg(long, value_name = "PATH", group = "call")]
    read: Option<String>,
    /// Test writing this file
    #[arg(long, value_name = "PATH", group = "call")]
    write: Option<String>,
    /// Test a call of this tool
    #[arg(long, value_name = "NAME", group = "call")]
    tool: Option<String>,
    /// That tool's input
    #[arg(long, value_name = "JSON", requires = "tool")]
    input: Option<String>,
    /// Use these rules in place of the installed hook's
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    rules: Option<PathBuf>,
}

#[derive(Serialize, JsonSchema)]
pub struct Tested {
    /// What the rules say of its words: pass, ask or deny.
    verdict: RuleVerdict,
    /// The strictest rule that asks or denies; null if the call passes.
    rule: Option<String>,
    why: Option<String>,
    /// The name of each rule that matches.
    rules: Vec<String>,
    matches: Vec<ShownMatch>,
    /// Null unless a rule matches and none denies.
    stakes: Option<Stakes>,
    /// What the hook would do in this folder now.
    here: RuleVerdict,
    /// What the call would have to spell out, for an exception to free it.
    words_to_add: Vec<String>,
    #[serde(skip)]
    outcome: CallOutcome,
}

#[derive(PartialEq, Serialize, JsonSchema)]
struct ShownMatch {
    rule: String,
    verdict: RuleVerdict,
    why: String,
    part: String,
}

#[derive(Serialize, JsonSchema)]
pub struct DefaultRules {
    toml: &'static str,
}

pub fn run(context: &Context, args: TestArgs) -> Result<Reply> {
    let folder = environment::absolute(".".as_ref())?;
    let is_user_level = context.scope.options.is_user_level;
    let env = environment::settings();
    let project = context.scope.options.project_of_hook(&folder, &folder)?;
    let usual = Guard {
        env,
        is_user_level: is_user_level || project.is_none(),
        project,
        rules: args.rules.clone(),
        signers: Vec::new(),
        is_remote: false,
        program: environment::own_paths(),
    };
    let mut guards = if args.rules.is_none() {
        usual.installed()
    } else {
        Vec::new()
    };
    guards.dedup_by_key(|guard| {
        (
            guard.is_user_level,
            guard.rules.clone(),
            guard.signers.clone(),
        )
    });
    if guards.is_empty() {
        guards.push(usual);
    }

    let call = args.call(folder).map_err(|why| {
        CommandError::new(
            Code::Usage,
            format!("that is no input for this tool: {why}"),
        )
        .hint("give --input a JSON object")
    })?;
    let mut strictest = Evaluation::default();
    for guard in guards {
        let evaluation = guard.judge(&call, &|| true, false)?;
        if strictest.matches.is_empty() || evaluation.verdict() > strictest.verdict() {
            strictest = evaluation;
        }
    }
    Ok(Reply::new(Tested::new(strictest)))
}

impl TestArgs {
    fn call(self, folder: PathBuf) -> std::result::Result<ToolCall, String> {
        let (tool, input) = match (self.command, self.read, self.write) {
            (Some(command), ..) => return Ok(ToolCall::from_command(&command, folder)),
            (_, Some(path), _) => (
                "Read".to_owned(),
                serde_json::json!({ "file_path": path }).to_string(),
            ),
            (.., Some(path)) => (
                "Write".to_owned(),
                serde_json::json!({ "file_path": path, "content": "" }).to_string(),
            ),
            _ => (
                self.tool.unwrap_or_default(),
                self.input.unwrap_or("{}".to_owned()),
            ),
        };
        ToolCall::new(tool, &input, folder)
    }
}

impl Tested {
    fn new(evaluation: Evaluation) -> Self {
        let found =
            Match::strictest(&evaluation.matches).filter(|found| found.verdict >= RuleVerdict::Ask);
        let (rule, why) = found.clone().map(|found| (found.rule, found.why)).unzip();
        let mut matches: Vec<_> = evaluation
            .matches
            .iter()
            .map(|found| ShownMatch {
                rule: found.rule.clone(),
                verdict: found.verdict,
                why: found.why.clone(),
                part: evaluation.part(found),
            })
            .collect();
        matches.dedup();
        let rules: IndexSet<_> = matches.iter().map(|found| found.rule.clone()).collect();
        Self {
            verdict: found.map_or(RuleVerdict::Pass, |found| found.verdict),
            rule,
            why,
            rules: rules.into_iter().collect(),
            matches,
            here: evaluation.verdict(),
            outcome: evaluation.outcome(),
            words_to_add: evaluation.words_to_add.into_iter().collect(),
            stakes: evaluation.scene.stakes,
        }
    }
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
        let with_words = format!(
            "an exception frees it only with {}",
            self.words_to_add.join(" ")
        );
        let (tone, what) = match self.here {
            _ if self.matches.is_empty() => return page.say(Tone::Good, "pass"),
            RuleVerdict::Deny if !self.words_to_add.is_empty() => {
                (Tone::Warning, with_words.as_str())
            }
            RuleVerdict::Deny => (Tone::Bad, "it is refused, and no approval can allow it"),
            RuleVerdict::Ask => (Tone::Warning, "it waits for a person"),
            RuleVerdict::Keep => (
                Tone::Good,
                "it passes, and `rstackctl undo` can bring back what it takes",
            ),
            RuleVerdict::Pass if self.outcome == CallOutcome::Excepted => {
                (Tone::Good, "an exception frees it")
            }
            RuleVerdict::Pass => (Tone::Good, "nobody is asked"),
        };
        page.labelled(tone, &json::word(&self.here), what);
        if let Some(stakes) = &self.stakes {
            stakes::draw(page, stakes);
        }
        for ShownMatch {
            rule,
            verdict,
            why,
            part,
        } in self.matches.iter().take(10)
        {
            page.field("Rule", &format!("{rule} ({}). {why}", json::word(verdict)));
            if !part.is_empty() {
                page.exact(part, 3, |_| Tone::Strong);
            }
        }
    }
}

impl View for DefaultRules {
    fn render(&self, page: &mut Page) {
        page.verbatim(self.toml);
    }
}
