//! `hook run`
//!
//! Most failures of a hook let the tool run. So this ends in one of three ways: silence, the
//! agent's own JSON, or text on stderr and exit 2.

use std::io::Read;
use std::path::PathBuf;
use std::time::Duration;

use clap::Parser;
use serde_json::Value;

use crate::commands::options::{RemoteOption, SignersOption};
use crate::commands::waiter::{self, WaitHooks, Waiter};
use crate::commands::{duration, environment, examples};
use crate::core::base::error::{self, Code};
use crate::core::base::store::remote::Address;
use crate::core::base::store::{Place, Project};
use crate::core::calls::Ticket;
use crate::core::desk::hook::{self, Asker, Held, Ruling};
use crate::core::guard::agents::{AGENT_TIMEOUT, Agent, Dialect, ToolCall};
use crate::core::guard::install;
use crate::core::guard::rules::Rules;
use crate::platform;
use crate::ui::{CommandError, Result, Stream, text};

const STOP: u8 = 2;
const MAX_INPUT_MIB: u64 = 4;
/// Every agent that was tried waits this long for a hook.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

/// Judge one tool call, as an agent's hook
///
/// The agent runs this, with the call as JSON on stdin. A call that no rule matches passes in
/// silence. One that is held waits in the inbox, and the agent is told the answer. Any error stops
/// the call, with exit 2.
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

#[derive(clap::Args)]
pub struct HookOptions {
    /// Refuse a held call that has no answer after this long; the default is 10m
    #[arg(long, value_name = "D", value_parser = timeout)]
    pub timeout: Option<Duration>,
    /// Use these rules in place of .rstack/ctl/rules.toml
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    pub rules: Option<PathBuf>,
    #[command(flatten)]
    pub signers: SignersOption,
    #[command(flatten)]
    pub remote: RemoteOption,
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
}

/// The agent that is waiting for us.
struct Parent(u32);

/// The exit code, or nothing if only help was asked for.
pub fn main() -> Option<u8> {
    let outcome = std::panic::catch_unwind(|| match Cli::try_parse() {
        Ok(cli) => Some(answer(&cli)),
        Err(help) if !help.use_stderr() => None,
        Err(misuse) => Some(Err(CommandError::new(
            Code::Usage,
            misuse.to_string().trim_start_matches("error: "),
        ))),
    });
    let cause = match outcome {
        Ok(None) => return None,
        Ok(Some(Ok(()))) => return Some(0),
        Ok(Some(Err(error))) => error.message,
        Err(_) => "it has a bug".to_owned(),
    };
    let cause = text::defuse(&cause.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned();
    let _ = Stream::Err.write(&format!(
        "rstackctl could not check this call, so it did not run. Tell the user: {cause}\n"
    ));
    Some(STOP)
}

fn answer(cli: &Cli) -> Result<()> {
    #[cfg(all(feature = "failpoints", debug_assertions))]
    fail::fail_point!("hook");
    match decide(cli)? {
        Some(decision) if !Stream::Out.write(&format!("{decision}\n"))? => {
            Err(CommandError::new(Code::Io, "nothing is reading the answer"))
        }
        _ => Ok(()),
    }
}

fn decide(cli: &Cli) -> Result<Option<Value>> {
    let RunArgs {
        agent,
        options,
        require_rules,
    } = &cli.args;
    let mut parent = Parent(platform::parent_id());
    let timeout = options.longest_wait();
    let call = read_payload(*agent, timeout)?;
    let project = find_project(cli, &call)?;
    if environment::path("COPILOT_CLI").is_some()
        && project
            .as_ref()
            .is_some_and(|project| hook::is_left_to_copilots_hook(&call, project))
    {
        return Ok(None);
    }

    if let Some(project) = &project
        && options.rules.is_none()
    {
        install::require_rules(project, *agent, *require_rules)?;
    }
    let Dialect {
        refusal,
        permission,
        ..
    } = agent.dialect();
    if hook::is_for_rstack(&call)
        && let Some(words) = project.as_ref().and_then(hook::waiting_words)
    {
        return Ok(Some(refusal(&words)));
    }
    let cwd = call.cwd.clone();
    let site = environment::site(project.as_ref(), &cwd);
    let held = match hook::rule_on(*agent, call, &options.read_rules(project.as_ref())?, &site) {
        Ruling::Pass => return Ok(None),
        Ruling::Refuse(reason) => return Ok(Some(refusal(&reason))),
        Ruling::Hold(held) => held,
    };
    let place = match (options.remote.typed(), project) {
        (Some(typed), _) => Place::Remote(waiter::remote(
            Address::find(&typed, &site.root)?,
            Some(timeout),
        )?),
        (None, Some(project)) => Place::Project(project),
        (None, None) => return Ok(Some(refusal(&held.with_nowhere_to_ask()))),
    };
    let asker = Asker {
        user: environment::user_name(&cwd),
        timeout,
        signers: options.signers.file(),
    };
    let mut ticket = Ticket::new(&place, held.asking(&place, asker)?);
    match Waiter::new(&place, Some(timeout))?.wait(&mut ticket, &mut parent) {
        Ok(()) => Ok(permission(Held::APPROVED)),
        Err(error) => Ok(Some(refusal(&held.refusal(
            &place,
            error,
            ticket.latest.as_ref(),
        )?))),
    }
}

fn find_project(cli: &Cli, call: &ToolCall) -> Result<Option<Project>> {
    let agents_folder = cli
        .args
        .agent
        .dialect()
        .folder_variable
        .and_then(environment::path);
    let start = agents_folder.as_ref().unwrap_or(&call.cwd);
    let mut root = environment::find_project(cli.dir.as_deref(), start)?;
    if root.is_none() {
        root = environment::find_project(None, &call.cwd)?;
    }
    let mut settings = environment::settings();
    if cli.no_signing_key {
        settings.signing_key = None;
    }
    Ok(root.map(|root| Project::at(&root, settings)))
}

fn read_payload(agent: Agent, timeout: Duration) -> Result<ToolCall> {
    let unreadable = |why: String| {
        CommandError::new(
            Code::Usage,
            format!("the hook's input cannot be used: {why}"),
        )
    };
    // Room for a usual call in one read.
    let mut text = String::with_capacity(4096);
    let input =
        platform::TimedInput::new(timeout.clamp(Duration::from_secs(2), Duration::from_secs(20)));
    let read = input
        .take((MAX_INPUT_MIB << 20) + 1)
        .read_to_string(&mut text)
        .map_err(|error| unreadable(error.to_string()))?;
    if read as u64 > MAX_INPUT_MIB << 20 {
        return Err(unreadable(format!(
            "it is over the limit of {MAX_INPUT_MIB} MiB"
        )));
    }
    agent.read(&text).map_err(unreadable)
}

impl HookOptions {
    fn longest_wait(&self) -> Duration {
        self.timeout.unwrap_or(DEFAULT_TIMEOUT)
    }

    pub fn read_rules(&self, project: Option<&Project>) -> error::Result<Rules> {
        let mut rules = Rules::read(project, self.rules.as_deref())?;
        if let Some(file) = self.signers.file() {
            rules.protect(&file);
        }
        Ok(rules)
    }
}

impl WaitHooks for Parent {
    /// A shell may stand between us, and outlive the agent.
    fn is_abandoned(&self) -> bool {
        platform::parent_id() != self.0 || platform::is_stdout_closed()
    }
}

fn timeout(text: &str) -> std::result::Result<Duration, String> {
    let timeout = duration(text)?;
    if timeout.as_secs() > AGENT_TIMEOUT / 2 {
        return Err("use at most 12h: an agent that stops waiting first runs the tool".to_owned());
    }
    Ok(timeout)
}
