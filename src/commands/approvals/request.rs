//! `approvals request`

use super::check::CheckResult;
use crate::commands::consent::Consent;
use crate::commands::context::Context;
use crate::commands::perform::{Proposal, perform};
use crate::commands::pick::Picker;
use crate::commands::{complete, examples};
use crate::core::base::store::Place;
use crate::core::desk::inbox::NextStep;
use crate::core::desk::requests;
use crate::core::rstack::gates::{Ask, AskPlan};
use crate::ui::{Page, Reply, Result};

/// Ask a person to approve something
///
/// This adds one entry to the queue, grants nothing and needs no token. If the run has a file of
/// this name, in its folder or in specs/, the approval will be bound to that file's content.
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "approvals request go-live --run gift-cards --reason 'Ready to deploy'",
]))]
pub struct RequestArgs {
    /// A name for what is to be approved
    artifact: String,

    /// The run that it belongs to
    #[arg(long, add = complete::runs())]
    run: Option<String>,

    /// Say why; the approver sees it
    #[arg(
        long,
        short = 'm',
        visible_alias = "comment",
        value_name = "TEXT",
        allow_hyphen_values = true
    )]
    reason: Option<String>,

    #[command(flatten)]
    consent: Consent,
}

pub fn run(context: &Context, args: RequestArgs) -> Result<Reply> {
    let project = context.project()?;
    let ask = Ask {
        run: Picker::new(context, &project, args.consent).run(args.run)?,
        artifact: args.artifact,
        reason: args.reason,
    };
    Ok(perform(context, &project, &ask, args.consent)?
        .reply(|request| CheckResult::new(context, request.into())))
}

impl Proposal<AskPlan> for Ask {
    fn describe(&self, AskPlan { request, .. }: &AskPlan, page: &mut Page) {
        page.line(&format!(
            "This would ask for approval of {}, under the ref {}.",
            request.artifact(),
            request.reference()
        ));
    }

    fn next_steps(&self, place: &Place, AskPlan { request, .. }: &AskPlan) -> Vec<NextStep> {
        let now = requests::reload(place, request.run_id.as_ref(), &request.artifact());
        now.iter().filter_map(NextStep::for_request).collect()
    }

    fn question(&self, _: &AskPlan) -> Option<String> {
        None
    }
}
