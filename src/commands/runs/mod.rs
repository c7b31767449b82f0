//! `runs`

mod archive;
pub mod list;
pub mod show;
pub mod wait;

use super::context::Context;
use super::{examples, or_listing};
use crate::core::rstack::pipeline::NextKind;
use crate::ui::{Reply, Result, Tone};

/// See where runs stand, and what each is really waiting for
///
/// Alone, this lists them.
#[derive(clap::Args)]
#[command(after_help = examples(&["runs", "runs show gift-cards"]))]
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
    Wait(wait::WaitArgs),
    Archive(archive::ArchiveArgs),
    Unarchive(archive::UnarchiveArgs),
}

pub fn run(context: &Context, args: Args) -> Result<Reply> {
    match or_listing(args.command, args.list, Command::List)? {
        Command::List(args) => list::run(context, args),
        Command::Show(args) => show::run(context, args),
        Command::Wait(args) => wait::run(context, args),
        Command::Archive(args) => archive::archive(context, args),
        Command::Unarchive(args) => archive::unarchive(context, args),
    }
}

fn tone(kind: NextKind) -> Tone {
    match kind {
        NextKind::Complete => Tone::Faint,
        NextKind::Unknown => Tone::Bad,
        _ if kind.can_resume() => Tone::Good,
        _ => Tone::Warning,
    }
}
