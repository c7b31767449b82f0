//! `approvals show`

use schemars::JsonSchema;
use serde::Serialize;

use super::{Target, dossier};
use crate::commands::context::Context;
use crate::commands::examples;
use crate::core::requests::{self, Dossier};
use crate::core::run::Snapshot;
use crate::ui::{CommandLine, Page, Reply, Result, View};

/// Show all that is needed to judge an approval
///
/// That is its run and goal, who asked and why, what it unblocks, earlier answers, and the file
/// with its digest. A file that has changed since it was approved here is also shown as a diff.
#[derive(clap::Args)]
#[command(after_help = examples(&["approvals show plan.md --run gift-cards"]))]
pub struct ShowArgs {
    #[command(flatten)]
    target: Target,
}

#[derive(Serialize, JsonSchema)]
pub struct Shown {
    #[serde(flatten)]
    dossier: Dossier,
    next: Option<CommandLine>,
}

pub fn run(context: &Context, args: ShowArgs) -> Result<Reply> {
    let project = context.project()?;
    let request = args.target.find(context, &project, requests::find)?;
    let next = request.remedy().map(|remedy| context.command(&remedy));
    Ok(Reply::of(Shown {
        dossier: context.ui.working("Reading the file", || {
            Dossier::of(&Snapshot::of(&project), request)
        }),
        next,
    }))
}

impl View for Shown {
    fn render(&self, page: &mut Page) {
        page.allow_pager();
        dossier::summary(page, &self.dossier);
        dossier::content(page, &self.dossier);
    }

    fn advise(&self, page: &mut Page) {
        self.next.iter().for_each(|next| page.next(next));
    }
}
