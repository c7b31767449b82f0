//! `audit`

pub mod attest;
mod latest;
pub mod log;
pub mod rejections;
pub mod verify;

use super::context::Context;
use super::scope::Scope;
use super::{examples, or_listing};
use crate::ui::{Reply, Result};

/// Verify the record, and see who did what
///
/// Every change appends to a hash chain, which also seals the approvals, decisions and cockpit
/// actions as they then stood. Alone, this verifies.
#[derive(clap::Args)]
#[command(after_help = examples(&["audit", "audit log --since 7d"]))]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    verify: verify::VerifyArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    Verify(verify::VerifyArgs),
    Rejections(rejections::RejectionsArgs),
    Log(log::LogArgs),
    Seal(attest::SealArgs),
    Accept(attest::AcceptArgs),
    Rekey(attest::RekeyArgs),
}

impl Args {
    /// The remote that the subcommand reads. `log` reads one only if the command line names it.
    pub fn remote(&self, scope: &Scope) -> Option<String> {
        match &self.command {
            None => self.verify.remote(scope),
            Some(Command::Verify(args)) => args.remote(scope),
            Some(Command::Log(args)) => args.remote.typed(),
            Some(_) => None,
        }
    }
}

pub fn run(context: &Context, args: Args) -> Result<Reply> {
    match or_listing(args.command, args.verify, Command::Verify)? {
        Command::Verify(args) => verify::run(context, args),
        Command::Rejections(args) => rejections::run(context, args),
        Command::Log(args) => log::run(context, args),
        Command::Seal(args) => attest::seal(context, args),
        Command::Accept(args) => attest::accept(context, args),
        Command::Rekey(args) => attest::rekey(context, args),
    }
}
