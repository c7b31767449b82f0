//! `decisions`

pub mod add;
pub mod close;
pub mod list;
pub mod printed;
pub mod readiness;
pub mod show;

use super::context::Context;
use super::{complete, examples, or_listing};
use crate::ui::{Reply, Result};

/// Read, add and close the decisions that runs wait for
///
/// Each run numbers its own decisions, so an id may need --run. Alone, this lists them.
#[derive(clap::Args)]
#[command(after_help = examples(&["decisions", "decisions resolve DEC-001 --run staff-login"]))]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    list: list::ListArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    List(list::ListArgs),
    Show(show::ShowArgs),
    Log(list::LogArgs),
    Add(add::AddArgs),
    Resolve(close::ResolveArgs),
    Waive(close::WaiveArgs),
    Readiness(readiness::ReadinessArgs),
}

#[derive(clap::Args)]
struct DecisionArg {
    /// The decision's id, such as DEC-001
    #[arg(value_name = "DEC", add = complete::decisions())]
    id: Option<String>,

    /// The run that it belongs to
    #[arg(long, add = complete::runs())]
    run: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<Reply> {
    match or_listing(args.command, args.list, Command::List)? {
        Command::List(args) => list::list(context, args),
        Command::Show(args) => show::run(context, args),
        Command::Log(args) => list::log(context, args),
        Command::Add(args) => add::run(context, args),
        Command::Resolve(args) => close::resolve(context, args),
        Command::Waive(args) => close::waive(context, args),
        Command::Readiness(args) => readiness::run(context, args),
    }
}
