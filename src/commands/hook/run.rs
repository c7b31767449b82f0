//! `hook run`
//!
//! Most failures of a hook let the tool run. So this ends in one of three ways: silence, the
//! agent's own JSON, or text on stderr and exit 2.

use super::options::HookOptions;
use std::io::Read;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Parser;
use serde_json::Value;

use super::ask::{Answer, Asking};
use crate::commands::scope::ScopeOptions;
use crate::commands::{environment, examples};
use crate::core::base::error::{self, Code};
use crate::core::desk::hook::{self, Guard, HeldCall, Hook};
use crate::core::guard::agents;
use crate::core::guard::agents::{Agent, ToolCall};
use crate::core::guard::install;
use crate::core::guard::rules::{Match, RuleVerdict};
use crate::platform;
use crate::ui::{CommandError, Result, Stream, text};

const STOP: u8 = 2;
const MAX_INPUT_MIB: u64 = 4;
/// The event after a call also carries the tool's output.
const MAX_AFTER_MIB: u64 = 64;
const MAX_ROUNDS: usize = 20;

/// Judge one tool call, as an agent's hook
///
/// The agent runs this, with the call as JSON on stdin. A call that no rule matches passes in
/// silence. One that is held waits in the inbox, and the agent is told the answer. Any error stops
/// the call, with exit 2. The agent runs this after a call too, which saves what the call changed for `undo`.
#[derive(clap::Args)]
#[command(after_help = examples(&["hook run claude -C ~/shop < call.json"]))]
pub struct RunArgs {
    agent: Agent,
    /// Stop every call if .rstack/ctl/rules.toml has gone; `hook install` passes this
    #[arg(long)]
    require_rules: bool,
    #[command(flatten)]
    options: HookOptions,
}

// Building the whole program's parser would take longer than all the rest of a call that passes.
#[derive(Parser)]
#[command(
    name = "rstackctl",
    override_usage = "rstackctl hook run [OPTIONS] <AGENT>"
)]
struct Cli {
    #[arg(hide = true)]
    hook: String,
    #[arg(hide = true)]
    run: String,
    #[command(flatten)]
    args: RunArgs,
    #[arg(short = 'C')]
    dir: Option<PathBuf>,
    #[arg(long)]
    json: bool,
    #[arg(long)]
    no_signing_key: bool,
    #[arg(long, conflicts_with = "dir")]
    user: bool,
}

/// The exit code, or nothing if only help was asked for.
pub fn main() -> Option<u8> {
    // Any other exit code than this would let the tool run.
    std::panic::set_hook(Box::new(|panic| {
        std::process::exit(stop(&format!("it has a bug: {panic}")).into())
    }));
    match Cli::try_parse() {
        Ok(cli) => Some(answer(&cli).map_or_else(|error| stop(&error.message), |()| 0)),
        Err(help) if !help.use_stderr() => None,
        Err(misuse) => Some(stop(misuse.to_string().trim_start_matches("error: "))),
    }
}

fn stop(cause: &str) -> u8 {
    let cause =
        text::escape_unsafe(&cause.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned();
    let _ = Stream::Err.write(&format!(
        "rstackctl could not check this call, so it did not run. Tell the user: {cause}\n"
    ));
    STOP
}

fn answer(cli: &Cli) -> Result<()> {
    #[cfg(all(feature = "failpoints", debug_assertions))]
    fail::fail_point!("hook");
    let parent = platform::parent_id();
    let payload = read_input(cli.args.options.longest_wait())?;
    if let Some(event) = agents::after_event(&payload) {
        after_call(cli, &event, &payload);
        return Ok(());
    }
    if payload.len() as u64 > MAX_INPUT_MIB << 20 {
        return Err(unusable(format!(
            "it is over the limit of {MAX_INPUT_MIB} MiB"
        )));
    }
    let call = cli.args.agent.read(&payload).map_err(unusable)?;
    match decide(cli, &call, parent)? {
        Some(decision) if !Stream::Out.write(&format!("{decision}\n"))? => {
            Err(CommandError::new(Code::Io, "nothing is reading the answer"))
        }
        _ => Ok(()),
    }
}

/// The call has run, so nothing here blocks. Where this fails, the next save point stands in.
fn after_call(cli: &Cli, event: &str, payload: &str) {
    let agent = cli.args.agent;
    let save = || -> Result<Option<String>> {
        let call = agent.read(payload).map_err(unusable)?;
        Ok(Hook::new(&guard(cli, &call)?, agent, &call).save_after()?)
    };
    let _ = match save() {
        Ok(Some(notice)) => Stream::Out.write(&format!(
            "{}\n",
            agent.notice(event, &text::escape_unsafe(&notice))
        )),
        Ok(None) => Ok(true),
        Err(error) => Stream::Err.write(&format!(
            "rstackctl could not save what this call changed: {}\n",
            text::escape_unsafe(&error.message)
        )),
    };
}

/// Let a call run, and warn the user if it has no save point.
fn with_warning(hook: &Hook, mut decision: Option<Value>) -> Option<Value> {
    let Some(warning) = hook.warning() else {
        return decision;
    };
    let warning = text::escape_unsafe(&warning);
    match hook.agent.message(&warning) {
        Some(Value::Object(fields)) => {
            for (key, value) in fields {
                decision.get_or_insert_default()[key] = value;
            }
        }
        _ => drop(Stream::Err.write(&format!("{warning}\n"))),
    }
    decision
}

fn decide(cli: &Cli, call: &ToolCall, parent: u32) -> Result<Option<Value>> {
    let RunArgs {
        agent,
        options,
        require_rules,
    } = &cli.args;
    let guard = guard(cli, call)?;
    if let Some(project) = &guard.project {
        if !cli.user
            && environment::path("COPILOT_CLI").is_some()
            && hook::is_left_to_copilots_hook(call, project)
        {
            return Ok(None);
        }
        if *require_rules && !cli.user && options.rules.is_none() {
            install::require_rules(project, *agent)?;
        }
        if hook::is_for_rstack(call)
            && let Some(words) = hook::waiting_words(project)
        {
            return Ok(Some(agent.refusal(call, &words)));
        }
    }

    let hook = Hook::new(&guard, *agent, call);
    let asking = Asking {
        options,
        parent,
        started: Instant::now(),
    };
    // Each further round is for a call whose stakes changed while it waited, or whose save point failed.
    for _ in 0..MAX_ROUNDS {
        let evaluation = hook.judge()?;
        let answer = match Match::strictest(&evaluation.holding) {
            None if hook.let_through(&evaluation, evaluation.outcome(), None) => {
                return Ok(with_warning(&hook, None));
            }
            None => Answer::Changed,
            Some(strictest) if strictest.verdict == RuleVerdict::Deny => {
                Answer::No(hook.deny(&evaluation, &strictest))
            }
            Some(_) if !evaluation.words_to_add.is_empty() => {
                Answer::No(hook.deny_guess(&evaluation, &evaluation.words_to_add))
            }
            Some(strictest) => asking.ask(&HeldCall {
                hook: &hook,
                evaluation: &evaluation,
                strictest: &strictest,
            })?,
        };
        match answer {
            Answer::Yes(reason) => return Ok(with_warning(&hook, agent.permission(call, reason))),
            Answer::No(reason) => return Ok(Some(agent.refusal(call, &reason))),
            Answer::Prompt(question) => return Ok(Some(question)),
            Answer::Changed => {}
        }
    }
    Err(error::Error::from(error::CallError::Contended).into())
}

fn guard(cli: &Cli, call: &ToolCall) -> Result<Guard> {
    let mut env = environment::settings();
    if cli.no_signing_key {
        env.signing_key = None;
    }
    let options = ScopeOptions {
        dir: cli.dir.clone(),
        is_user_level: cli.user,
        no_signing_key: cli.no_signing_key,
    };
    let agents_folder = cli
        .args
        .agent
        .protocol()
        .folder_variable
        .and_then(environment::path);
    let project =
        options.project_of_hook(agents_folder.as_ref().unwrap_or(&call.cwd), &call.cwd)?;
    Ok(cli.args.options.guard(project, env, cli.user))
}

fn read_input(timeout: Duration) -> Result<String> {
    // Room for a usual call in one read.
    let mut text = String::with_capacity(4096);
    let input =
        platform::TimedInput::new(timeout.clamp(Duration::from_secs(2), Duration::from_secs(20)));
    input
        .take(MAX_AFTER_MIB << 20)
        .read_to_string(&mut text)
        .map_err(|error| unusable(error.to_string()))?;
    Ok(text)
}

fn unusable(why: String) -> CommandError {
    CommandError::new(
        Code::Usage,
        format!("the hook's input cannot be used: {why}"),
    )
}
