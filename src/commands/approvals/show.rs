//! `approvals show`

use schemars::JsonSchema;
use serde::Serialize;

use super::printed::Printed;
use super::{Target, dossier};
use crate::commands::context::Context;
use crate::commands::examples;
use crate::core::checkpoints::RestorePreview;
use crate::core::digest::Digest;
use crate::core::records::queue::FurtherRequest;
use crate::core::requests::{self, Content, Dossier, PastAnswer};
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
    approval: Printed,
    /// The goal of its run.
    goal: Option<String>,
    /// Why it was asked for, in the asker's words.
    reason: Option<String>,
    /// Later requests for the same thing, each with a reason of its own.
    further_requests: Vec<FurtherRequest>,
    /// What approving it allows.
    effect: String,
    /// The file that an approval is bound to, relative to the project.
    path: Option<String>,
    /// That file's digest; null without a file.
    sha256: Option<Digest>,
    content: Option<Content>,
    /// How the file differs from what was last approved here, as a unified diff.
    diff: Option<String>,
    /// For an override: why the task's last attempt failed.
    failures: Vec<String>,
    /// For a restore: what it would do now.
    restore: Option<RestorePreview>,
    /// Earlier answers, oldest first.
    history: Vec<PastAnswer>,
    next: Option<CommandLine>,
    #[serde(skip)]
    dossier: Dossier,
}

pub fn run(context: &Context, args: ShowArgs) -> Result<Reply> {
    let project = context.project()?;
    let request = args.target.find(context, &project, requests::find)?;
    let dossier = context.ui.working("Reading the file", || {
        Dossier::of(&Snapshot::of(&project), request)
    });
    if let Some(fault) = &dossier.fault {
        context.ui.warn(fault.to_string());
    }
    Ok(Reply::of(Shown::new(context, dossier)))
}

impl Shown {
    fn new(context: &Context, dossier: Dossier) -> Self {
        let own = dossier.clone();
        Self {
            next: own.approval.remedy().map(|remedy| context.command(&remedy)),
            approval: Printed(own.approval),
            goal: own.goal,
            reason: own.reason,
            further_requests: own.further_requests,
            effect: own.effect,
            path: own.path,
            sha256: own.sha256,
            content: own.content,
            diff: own.diff,
            failures: own.failures,
            restore: own.restore,
            history: own.history,
            dossier,
        }
    }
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
