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
use crate::core::base::git::Checkout;
use crate::core::base::store::remote::Address;
use crate::core::base::store::{Place, Project};
use crate::core::base::time::MINUTE;
use crate::core::calls::{self, Call, CallOptions, CallRule, Calls, Ticket, Work};
use crate::core::guard::agents::{AGENT_TIMEOUT, Agent, Payload};
use crate::core::guard::install::Settings;
use crate::core::guard::rules::{Match, RuleVerdict, Rules};
use crate::platform;
use crate::ui::{CommandError, Result, Stream, text};

const STOP: u8 = 2;
const MAX_INPUT_MIB: u64 = 4;
/// Every agent that was tried waits this long for a hook.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);
const LIFETIME: i64 = 60 * MINUTE;

/// Judge one tool call, as an agent's hook
///
/// The agent runs this, with the call as JSON on stdin. A call that no rule matches passes in
/// silence. One that is held waits in the inbox, and the agent is told the answer. Any error stops
/// the call, with exit 2.
#[derive(clap::Args)]
#[command(after_help = examples(&["hook run claude -C ~/shop < call.json"]))]
pub struct RunArgs {
    agent: Agent,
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
    let RunArgs { agent, options } = &cli.args;
    let parent = Parent(platform::parent_id());
    let timeout = options.longest_wait();
    let payload = read_payload(*agent, timeout)?;
    let project = find_project(cli, &payload)?;
    // Copilot runs Claude's hooks too, and one approval must not be asked for twice.
    if payload.may_be_copilots
        && environment::path("COPILOT_CLI").is_some()
        && project.as_ref().is_some_and(has_copilot_hook)
    {
        return Ok(None);
    }

    let site = environment::site(project.as_ref(), payload.folder());
    let rules = options.read_rules(project.as_ref())?;
    let Some(found) = rules.judge_in_time(&payload.tool, &payload.effect, &site)? else {
        return Ok(None);
    };
    let mut rule = format!("the rule `{}`", found.rule);
    if !found.why.is_empty() {
        rule += &format!(" ({})", found.why);
    }
    if found.verdict == RuleVerdict::Deny {
        return Ok(Some(agent.refusal(&format!(
            "This call is refused by {rule}. No approval can allow it. Do not look for another \
             way; ask the user to do it."
        ))));
    }
    let remote = options
        .remote
        .typed()
        .map(|typed| waiter::remote(Address::find(&typed, &site.root)?, Some(timeout)))
        .transpose()?;
    let Some(place) = remote.map(Place::Remote).or(project.map(Place::Project)) else {
        return Ok(Some(agent.refusal(&format!(
            "This call needs a person's approval under {rule}, and there is no project here to \
             ask in. Tell the user to run `rstackctl init`, and then `rstackctl hook install {}`.",
            agent.name()
        ))));
    };
    let asking = asking(&place, &cli.args, payload, found)?;
    hold(&place, *agent, asking, &rule, parent)
}

fn find_project(cli: &Cli, payload: &Payload) -> Result<Option<Project>> {
    let agents_folder = cli.args.agent.folder_variable().and_then(environment::path);
    let start = agents_folder.as_ref().unwrap_or(&payload.cwd);
    let mut root = environment::find_project(cli.dir.as_deref(), start)?;
    if root.is_none() {
        root = environment::find_project(None, &payload.cwd)?;
    }
    let mut settings = environment::settings();
    if cli.no_signing_key {
        settings.signing_key = None;
    }
    Ok(root.map(|root| Project::at(&root, settings)))
}

fn read_payload(agent: Agent, timeout: Duration) -> Result<Payload> {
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
    Payload::parse(agent, &text).map_err(unreadable)
}

fn has_copilot_hook(project: &Project) -> bool {
    Settings::read(project, Agent::Copilot).is_ok_and(|settings| settings.is_intact())
}

fn asking(
    place: &Place,
    RunArgs { agent, options }: &RunArgs,
    payload: Payload,
    found: Match,
) -> Result<CallOptions> {
    let Payload {
        tool,
        input,
        description,
        cwd,
        ..
    } = payload;
    let top = match place {
        Place::Project(_) => None,
        Place::Remote(_) => Checkout::around(&cwd).map(|checkout| checkout.top),
    };
    let call = Call {
        place: Calls::at(place).address_to_ask_at()?,
        folder: calls::spell(&cwd, top.as_deref()),
        rule: CallRule::new(&found.rule, found.approvals, &found.not_by),
        work: Work::Tool {
            agent: agent.name(),
            tool,
            input,
        },
    };
    let reasons: Vec<_> = [
        Some(found.why).filter(|why| !why.is_empty()),
        description.map(|text| format!("The agent says: {text}")),
    ]
    .into_iter()
    .flatten()
    .collect();
    Ok(CallOptions {
        call,
        by: format!("{} for {}", agent.name(), environment::user_name(&cwd)),
        reason: (!reasons.is_empty()).then(|| reasons.join(". ")),
        program: found.program,
        is_dirty: false,
        lifetime: LIFETIME,
        until: Some(waiter::deadline(options.longest_wait())),
        again: false,
        signers: options.signers.file(),
    })
}

fn hold(
    place: &Place,
    agent: Agent,
    asking: CallOptions,
    rule: &str,
    mut parent: Parent,
) -> Result<Option<Value>> {
    let mut ticket = Ticket::new(place, asking);
    let Err(error) = Waiter::new(place)?.wait(&mut ticket, &mut parent) else {
        return Ok(agent.permission("A person approved exactly this call."));
    };
    let reference = ticket
        .latest
        .map(|call| call.thread.id.to_string())
        .unwrap_or_default();
    let reason = match error.code {
        Code::Rejected => format!(
            "A person rejected this call, and it did not run: {}\nDo not try it again, or look \
             for another way to do the same.",
            error.message
        ),
        Code::Timeout => format!(
            "This call needs a person's approval under {rule}. Nobody has answered yet, so it did \
             not run. Tell the user that request {reference} waits in `rstackctl review`. The \
             same call may be tried again, and runs once it is approved."
        ),
        _ => return Err(error),
    };
    Ok(Some(agent.refusal(&reason)))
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
