//! `decisions add`

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::show::{self, ShownDecision};
use crate::commands::consent::Consent;
use crate::commands::context::Context;
use crate::commands::perform::{Proposal, perform};
use crate::commands::pick::Picker;
use crate::commands::{complete, examples};
use crate::core::base::store::Stage;
use crate::core::rstack::decisions::{AddDecision, AddPlan, DecisionWithProof};
use crate::core::rstack::records::decisions::Impact;
use crate::core::rstack::run::Snapshot;
use crate::ui::{Page, Reply, Result};

/// Add a question to a run's Decision Queue
///
/// This grants nothing and needs no token. Under the enterprise-webapp profile, the run stops at
/// the given stage until the question is answered. Adding a question that is open already changes
/// nothing.
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "decisions add 'Which database?' --run gift-cards --option Postgres --option SQLite",
]))]
pub struct AddArgs {
    /// What has to be decided
    question: String,

    /// The run that it belongs to
    #[arg(long, add = complete::runs())]
    run: Option<String>,

    /// What it bears on
    #[arg(long, default_value = "scope", value_parser = impacts())]
    impact: Impact,

    /// The stage that needs the answer
    #[arg(
        long,
        visible_alias = "stage",
        value_name = "STAGE",
        default_value = Stage::ARCHITECTURE.id()
    )]
    #[arg(add = complete::stages())]
    before: String,

    /// A possible answer; repeat it for each
    #[arg(long = "option", value_name = "TEXT", allow_hyphen_values = true)]
    options: Vec<String>,

    /// The answer that you would give
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    recommendation: Option<String>,

    /// Who should decide
    #[arg(long, value_name = "NAME")]
    owner: Option<String>,

    #[command(flatten)]
    consent: Consent,
}

pub fn run(context: &Context, args: AddArgs) -> Result<Reply> {
    let AddArgs {
        question,
        run,
        impact,
        before,
        options,
        recommendation,
        owner,
        consent,
    } = args;
    let project = context.project()?;
    let add = AddDecision {
        run: Picker::new(context, &project, consent).run(run)?,
        question,
        impact,
        before,
        options,
        recommendation,
        owner,
    };
    Ok(
        perform(context, &project, &add, consent)?.reply(|decision| {
            ShownDecision::new(
                context,
                &Snapshot::new(&project),
                DecisionWithProof {
                    decision,
                    provenance: None,
                },
            )
        }),
    )
}

impl Proposal<AddPlan> for AddDecision {
    fn describe(&self, AddPlan { decision, .. }: &AddPlan, page: &mut Page) {
        show::draw(
            page,
            &DecisionWithProof {
                decision: decision.clone(),
                provenance: None,
            },
            None,
        );
    }

    fn question(&self, _: &AddPlan) -> Option<String> {
        None
    }
}

fn impacts() -> impl TypedValueParser<Value = Impact> {
    PossibleValuesParser::new(Impact::ALL.map(|(name, _)| name))
        .try_map(|name| Impact::parse(&name).ok_or("not an impact"))
}
