//! `operators`

pub mod enrol;
pub mod list;

use super::context::Context;
use super::{examples, or_listing};
use crate::core::enrolment::EnrolmentStep;
use crate::ui::{Reply, Result};

/// Manage the people whose tokens can make changes
///
/// Once one operator is enrolled, every change needs an operator's token, and the token decides
/// whose name is on it. Enrol before agents run. Alone, this lists the operators.
#[derive(clap::Args)]
#[command(after_help = examples(&["operators", "operators add ada"]))]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    list: list::ListArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    List(list::ListArgs),

    /// Enrol an operator, and print their token once
    ///
    /// The first is enrolled at a terminal, or with --yes after `touch
    /// .rstack/allow-first-operator`. After that it takes an operator's token, and a manager's
    /// where the policy lists managers.
    #[command(after_help = examples(&["operators add ada", "operators add ben > ben.token"]))]
    Add(enrol::EnrolArgs),

    /// Give an operator a new token, and print it once
    ///
    /// Their old token stops working at once.
    #[command(after_help = examples(&["operators rotate ben"]))]
    Rotate(enrol::EnrolArgs),

    /// Remove an operator
    ///
    /// Their token stops working, and what they approved stands. The last one who can manage
    /// operators stays.
    #[command(after_help = examples(&["operators remove ben"]))]
    Remove(enrol::EnrolArgs),
}

pub fn run(context: &Context, args: Args) -> Result<Reply> {
    match or_listing(args.command, args.list, Command::List)? {
        Command::List(args) => list::run(context, args),
        Command::Add(args) => enrol::run(context, EnrolmentStep::Add, args),
        Command::Rotate(args) => enrol::run(context, EnrolmentStep::Rotate, args),
        Command::Remove(args) => enrol::run(context, EnrolmentStep::Remove, args),
    }
}
