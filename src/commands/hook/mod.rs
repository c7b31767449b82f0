//! `hook`

mod ask;
mod entry;
pub mod install;
pub mod log;
mod notice;
mod options;
pub mod run;
pub mod test;

use super::context::Context;
use super::examples;
use crate::ui::{Reply, Result};

/// Hold a coding agent's risky tool calls until a person answers
///
/// The hook sees each tool call of Claude Code, Codex, Gemini CLI, Copilot CLI or OpenCode before it runs. By
/// the rules and by what is at stake, the call passes in silence, waits in the inbox, or is refused.
#[derive(clap::Args)]
#[command(after_help = examples(&["hook install --user", "hook test 'rm -r logs'"]))]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Install(install::InstallArgs),
    Uninstall(install::UninstallArgs),
    Test(test::TestArgs),
    Log(log::LogArgs),
    Run(run::RunArgs),
    /// Print the default rules
    ///
    /// You add your own, in the same format, in ~/.config/rstackctl/rules.toml, and a project in
    /// .rstack/ctl/rules.toml.
    #[command(after_help = examples(&["hook rules"]))]
    Rules,
}

pub fn run(context: &Context, args: Args) -> Result<Reply> {
    match args.command {
        Command::Install(args) => install::install(context, args),
        Command::Uninstall(args) => install::uninstall(context, args),
        Command::Run(_) => {
            unreachable!("`run::main` takes it before the whole command line is parsed")
        }
        Command::Test(args) => test::run(context, args),
        Command::Log(args) => log::run(args),
        Command::Rules => Ok(Reply::new(test::DefaultRules::default())),
    }
}
