//! `operators`

pub mod enrol;
pub mod export;
pub mod list;

use super::context::Context;
use super::{examples, or_listing};
use crate::core::desk::enrolment::EnrolmentStep;
use crate::ui::{Reply, Result};

/// Manage the people who may answer
///
/// Once one operator is enrolled, every change needs an operator's token or SSH key, which decides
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

    /// Enrol an operator, with their SSH key or a new token
    ///
    /// The first is enrolled at a terminal, or with --yes after `touch
    /// .rstack/allow-first-operator`. After that it takes an operator's token, and a manager's
    /// where the policy lists managers.
    #[command(after_help = examples(&["operators add ada", "operators add ben --ssh-key ben.pub"]))]
    Add {
        #[command(flatten)]
        operator: enrol::OperatorArgs,
        #[command(flatten)]
        credential: enrol::CredentialArgs,
    },

    /// Give an operator a new token, or enrol another key for them
    ///
    /// Their old token or key stops working at once.
    #[command(after_help = examples(&["operators rotate ben"]))]
    Rotate {
        #[command(flatten)]
        operator: enrol::OperatorArgs,
        #[command(flatten)]
        credential: enrol::CredentialArgs,
    },

    /// Remove an operator
    ///
    /// Their token or key stops working, and what they approved stands. The last one who can manage
    /// operators stays.
    #[command(after_help = examples(&["operators remove ben"]))]
    Remove(enrol::OperatorArgs),
    /// Print the managers' SSH keys as an allowed_signers file
    ///
    /// It is the file that --signers takes, and that `ssh-keygen -Y verify` does. Read it before
    /// you trust it, and keep it where no agent can write.
    #[command(after_help = examples(&["operators export > allowed_signers"]))]
    Export,
}

pub fn run(context: &Context, args: Args) -> Result<Reply> {
    match or_listing(args.command, args.list, Command::List)? {
        Command::List(args) => list::run(context, args),
        Command::Add {
            operator,
            credential,
        } => enrol::run(context, EnrolmentStep::Add, operator, credential),
        Command::Rotate {
            operator,
            credential,
        } => enrol::run(context, EnrolmentStep::Rotate, operator, credential),
        Command::Remove(operator) => {
            enrol::run(context, EnrolmentStep::Remove, operator, Default::default())
        }
        Command::Export => export::run(context),
    }
}
