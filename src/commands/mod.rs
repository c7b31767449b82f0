//! One file for each subcommand: its arguments, a call into the core, and a view of the result.

mod advice;
mod approvals;
mod attribution;
mod audit;
mod changes;
mod cockpit;
mod complete;
mod consent;
mod context;
mod decisions;
mod demo;
mod doctor;
mod environment;
mod exec;
mod generate;
mod guardrails;
mod hook;
mod identify;
mod inbox;
mod init;
mod listing;
mod notify;
mod operators;
mod options;
mod perform;
mod pick;
mod poll_interval;
mod review;
mod runs;
mod scope;
mod status;
mod undo;
mod waiter;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::approvals::ShortForm;
use self::context::Context;
use self::scope::{Fallback, Scope, ScopeOptions};
use crate::core::base::error::Code;
use crate::core::base::js::Date;
use crate::core::base::time::Time;
use crate::ui::{CommandError, Result, Stream, Ui, text};

/// Hold risky work until a person approves exactly that
///
/// One inbox serves RStack's gates, a coding agent's tool calls, and any script. With no command,
/// this shows the inbox.
#[derive(Parser)]
#[command(
    name = "rstackctl",
    bin_name = "rstackctl",
    version,
    max_term_width = 100
)]
#[command(after_help = examples(&[
    "demo", "status", "review --watch",
    "exec -- ./deploy.sh",
    "hook install --user",
]))]
struct Cli {
    /// Work in this project, instead of the nearest one at or above the current folder
    #[arg(
        short = 'C',
        value_name = "DIR",
        global = true,
        value_hint = clap::ValueHint::DirPath,
        display_order = 100
    )]
    dir: Option<PathBuf>,

    /// Work in your home project, where the calls of your own hook wait
    #[arg(long, global = true, conflicts_with = "dir", display_order = 100)]
    user: bool,
    /// Print one JSON object, on failure too
    #[arg(long, global = true, display_order = 100)]
    json: bool,

    /// Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign
    #[arg(long, global = true, display_order = 100, hide_short_help = true)]
    no_signing_key: bool,

    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    Status(status::Args),
    /// Show a request, as `approvals show` does
    #[command(after_help = examples(&["show 3fa8", "show plan.md --run gift-cards"]))]
    Show(ShortForm<approvals::show::ShowArgs>),
    /// Approve a request, as `approvals approve` does
    #[command(after_help = examples(&["approve 3fa8", "approve plan.md --run gift-cards"]))]
    Approve(ShortForm<approvals::answer::ApproveArgs>),
    /// Reject a request, as `approvals reject` does
    #[command(after_help = examples(&["reject 3fa8 -m 'Append to the file instead'"]))]
    Reject(ShortForm<approvals::answer::RejectArgs>),
    Inbox(inbox::Args),
    Review(review::Args),
    Notify(notify::Args),
    Exec(exec::Args),
    Hook(hook::Args),
    Undo(undo::Args),
    Approvals(approvals::Args),
    Decisions(decisions::Args),
    Guardrails(guardrails::Args),
    Runs(runs::Args),
    Cockpit(cockpit::Args),
    Audit(audit::Args),
    Operators(operators::Args),
    Init(init::Args),
    Doctor(doctor::Args),
    Demo(demo::Args),
    Completions(generate::completions::Args),
    Man(generate::man::Args),
    Schema(generate::schema::Args),
}

/// The commands by job, as the top-level help lists them.
const GROUPS: [(&str, &[&str]); 6] = [
    ("Start", &["demo", "init", "doctor"]),
    (
        "Answer what waits",
        &[
            "status",
            "review",
            "show",
            "approve",
            "reject",
            "inbox",
            "approvals",
            "notify",
        ],
    ),
    ("Hold a command or an agent", &["exec", "hook", "undo"]),
    (
        "Work with RStack's runs",
        &["runs", "decisions", "guardrails", "cockpit"],
    ),
    ("Keep the record", &["operators", "audit"]),
    ("Set up a shell", &["completions", "man", "schema"]),
];

/// Run the process's command line, and give its exit code.
pub fn run() -> u8 {
    let words = subcommand();
    if words == ["hook", "run"]
        && let Some(code) = hook::run::main()
    {
        return code;
    }
    complete::answer_the_shell();
    let is_exec = words.first().is_some_and(|word| word == "exec");
    let ui = if is_exec { Ui::on_stderr } else { Ui::new };
    match cli()
        .try_get_matches()
        .inspect(options::hide_remote_login)
        .and_then(|mut matches| Cli::from_arg_matches_mut(&mut matches))
    {
        Ok(cli) => {
            let options = ScopeOptions {
                dir: cli.dir,
                is_user_level: cli.user,
                no_signing_key: cli.no_signing_key,
            };
            dispatch(
                ui(cli.json),
                options,
                cli.command
                    .unwrap_or_else(|| Command::Inbox(inbox::Args::default())),
            )
        }
        Err(help) if !help.use_stderr() => Stream::Out
            .write(&help.render().ansi().to_string())
            .map_or(1, |_| 0),
        Err(misuse) => {
            let message = misuse.render().to_string();
            if std::env::args_os()
                .take_while(|word| word != "--")
                .any(|word| word == "--json")
            {
                let cause = message
                    .split("\n\n")
                    .next()
                    .unwrap_or_default()
                    .trim_start_matches("error: ")
                    .trim_end();
                Context::new(
                    ui(true),
                    Scope::resolve(ScopeOptions::default(), Fallback::Nothing),
                )
                .finish(Err(CommandError::new(Code::Usage, cause).hint("see --help")));
            } else {
                let _ = Stream::Err.write(
                    &message
                        .lines()
                        .map(|line| text::escape_unsafe(line).into_owned() + "\n")
                        .collect::<String>(),
                );
            }
            if is_exec { exec::REFUSED } else { 2 }
        }
    }
}

/// The first two words that are no options. `exec` and the hook have their own ways to fail, even
/// when the rest does not parse.
fn subcommand() -> Vec<OsString> {
    let mut words = std::env::args_os().skip(1);
    let mut found = Vec::new();
    while found.len() < 2
        && let Some(word) = words.next()
    {
        if word == "-C" {
            words.next();
        } else if !word.as_encoded_bytes().starts_with(b"-") {
            found.push(word);
        }
    }
    found
}

fn dispatch(ui: Ui, options: ScopeOptions, command: Command) -> u8 {
    let mut scope = Scope::resolve(options, command.fallback());
    let added = command
        .remote(&scope)
        .map_or(Ok(()), |typed| scope.add_remote(&typed));
    let context = &Context::new(ui, scope);
    if let Err(error) = added {
        return context.finish(Err(error));
    }
    let reply = match command {
        Command::Exec(args) => return exec::run(context, args),
        Command::Status(_) => status::run(context),
        Command::Show(short) => approvals::show::run_short(context, short.args),
        Command::Approve(short) => approvals::answer::approve(context, short.args),
        Command::Reject(short) => approvals::answer::reject(context, short.args),
        Command::Inbox(args) => inbox::run(context, args),
        Command::Notify(args) => notify::run(context, args),
        Command::Hook(args) => hook::run(context, args),
        Command::Undo(args) => undo::run(context, args),
        Command::Review(args) => review::run(context, args),
        Command::Approvals(args) => approvals::run(context, args),
        Command::Decisions(args) => decisions::run(context, args),
        Command::Guardrails(args) => guardrails::run(context, args),
        Command::Runs(args) => runs::run(context, args),
        Command::Cockpit(args) => cockpit::run(context, args),
        Command::Audit(args) => audit::run(context, args),
        Command::Operators(args) => operators::run(context, args),
        Command::Init(args) => init::run(context, args),
        Command::Doctor(_) => doctor::run(context),
        Command::Demo(args) => demo::run(context, args),
        Command::Completions(args) => generate::completions::run(args),
        Command::Man(args) => generate::man::run(args),
        Command::Schema(args) => generate::schema::run(args),
    };
    context.finish(reply)
}

impl Command {
    fn fallback(&self) -> Fallback {
        match self {
            Self::Status(_)
            | Self::Show(_)
            | Self::Approve(_)
            | Self::Reject(_)
            | Self::Inbox(_)
            | Self::Review(_)
            | Self::Approvals(_)
            | Self::Notify(_)
            | Self::Doctor(_) => Fallback::Home,
            Self::Audit(_) => Fallback::LostProject,
            _ => Fallback::Nothing,
        }
    }

    /// The remote whose calls it covers. `exec` and the hook ask on a remote, and open that themselves.
    fn remote(&self, scope: &Scope) -> Option<String> {
        match self {
            Self::Status(args) => args.remote.typed(),
            Self::Show(short) => short.remote.typed(),
            Self::Approve(short) => short.remote.typed(),
            Self::Reject(short) => short.remote.typed(),
            Self::Inbox(args) => args.remote.typed(),
            Self::Review(args) => args.remote.typed(),
            Self::Approvals(args) => args.remote.typed(),
            Self::Notify(args) => args.remote.typed(),
            Self::Audit(args) => args.remote(scope),
            _ => None,
        }
    }
}

fn cli() -> clap::Command {
    let command = Cli::command();
    let mut listing = String::new();
    for (job, names) in GROUPS {
        let heading = command.get_styles().get_header();
        let literal = command.get_styles().get_literal();
        listing += &format!("{heading}{job}:{heading:#}\n");
        for subcommand in names
            .iter()
            .filter_map(|name| command.find_subcommand(name))
        {
            listing += &format!(
                "  {literal}{:12}{literal:#} {}\n",
                subcommand.get_name(),
                subcommand
                    .get_about()
                    .map(ToString::to_string)
                    .unwrap_or_default()
            );
        }
        listing.push('\n');
    }
    let heading = *command.get_styles().get_header();
    command.help_template(format!(
        "{{about-with-newline}}\n{{usage-heading}} \
         {{usage}}\n\n{listing}{heading}Options:{heading:#}\n{{options}}{{after-help}}"
    ))
}

/// The end of a command's help.
fn examples(commands: &[&str]) -> String {
    format!(
        "Examples:\n{}",
        commands
            .iter()
            .map(|command| format!("  rstackctl {command}\n"))
            .collect::<String>()
    )
}

/// A group's subcommand or, when it has none, its listing. The listing's options before a
/// subcommand would be ignored, and ignoring a `--run` could point a change at the wrong run.
fn or_listing<C, L: Default + PartialEq>(
    command: Option<C>,
    listing: L,
    list: impl FnOnce(L) -> C,
) -> Result<C> {
    match command {
        None => Ok(list(listing)),
        Some(command) if listing == L::default() => Ok(command),
        Some(_) => Err(
            CommandError::new(Code::Usage, "an option stands before the subcommand")
                .hint("put it after the subcommand"),
        ),
    }
}

/// `90`, `30s`, `5m`, `1h30m` or `2d`.
fn duration(text: &str) -> std::result::Result<Duration, String> {
    let as_span = || {
        let span: jiff::Span = text.parse().ok()?;
        span.to_duration(jiff::SpanRelativeTo::days_are_24_hours())
            .ok()?
            .try_into()
            .ok()
    };
    let as_seconds = text
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    as_seconds
        .or_else(as_span)
        .ok_or_else(|| "use a length of time such as 90s, 10m, 2h or 7d".to_owned())
}

fn parse_time(text: &str) -> std::result::Result<Time, &'static str> {
    // Tables are in local time, and so is what is copied from them. JavaScript would read a bare date as UTC.
    if text.as_bytes().get(4) == Some(&b'-')
        && let Some(time) = Date::parse(&format!("{text}T00:00"))
            .time()
            .or(Date::parse(text).time())
    {
        return Ok(time);
    }
    if text.ends_with(char::is_alphabetic)
        && let Ok(ago) = duration(text)
    {
        return Ok(Time::now().plus(-i64::try_from(ago.as_millis()).unwrap_or(i64::MAX)));
    }
    Err("use a date such as 2026-03-01, a time in RFC 3339, or a length of time such as 7d")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_help_lists_each_command_once() {
        let mut grouped: Vec<_> = GROUPS
            .iter()
            .flat_map(|(_, names)| names.iter().copied())
            .collect();
        let cli = cli();
        let mut all: Vec<_> = cli.get_subcommands().map(clap::Command::get_name).collect();
        grouped.sort();
        all.sort();
        assert_eq!(grouped, all);
    }
}
