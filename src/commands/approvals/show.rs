//! `approvals show`

use schemars::JsonSchema;
use serde::Serialize;

use super::printed::Printed;
use super::{Target, full_text, summary};
use crate::commands::context::Context;
use crate::commands::examples;
use crate::core::base::digest::Digest;
use crate::core::base::js::Number;
use crate::core::base::remedy::Remedy;
use crate::core::base::time::Time;
use crate::core::calls::{Call, CallAnswer};
use crate::core::rstack::checkpoints::RestorePreview;
use crate::core::rstack::content::{Content, Difference};
use crate::core::rstack::evidence::{FailedAttempt, Output, TaskReport};
use crate::core::rstack::gates::{self, CallFile, Dossier, PastAnswer};
use crate::core::rstack::records::queue::FurtherRequest;
use crate::core::rstack::run::Snapshot;
use crate::ui::{CommandLine, Page, Reply, Result, View};

/// Show all that is needed to judge a request
///
/// The first screen has what is asked, by whom, what it unblocks, and the work behind it: the
/// stages' outputs, what their builders and validators said, and the cost. What has changed since
/// the last answer follows, and then the full text.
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
    /// That file's digest, or a call's; null without either.
    sha256: Option<Digest>,
    content: Option<Content>,
    /// That file is still the template that RStack's planning wrote.
    is_template: bool,
    /// The outputs of the passed stages behind the gate. An answer pins them.
    evidence: Vec<Output>,
    /// The digest of their list, for `approve --evidence-sha256`.
    evidence_sha256: Digest,
    /// The outputs of the task that failed or is at work. They are not pinned.
    unfinished_outputs: Vec<Output>,
    /// What the builder and the validator said of each task behind the gate.
    tasks: Vec<TaskReport>,
    /// For an override: why each attempt failed.
    attempts: Vec<FailedAttempt>,
    /// What the run has cost so far.
    cost_usd: Option<Number>,
    /// How the file differs from what was last answered here, as a unified diff.
    diff: Option<String>,
    /// How the file and the evidence differ from what was last answered.
    changes: Vec<Difference>,
    /// For a restore: how each file's text would change.
    restore_diffs: Vec<Difference>,
    /// For an override: why the task's last attempt failed.
    failures: Vec<String>,
    /// For a restore: what it would do now.
    restore: Option<RestorePreview>,
    /// For a call: all that it is bound to.
    call: Option<ShownCall>,
    /// Earlier answers, oldest first.
    history: Vec<PastAnswer>,
    next: Option<CommandLine>,
    #[serde(skip)]
    dossier: Dossier,
}

#[derive(Serialize, JsonSchema)]
struct ShownCall {
    #[serde(flatten)]
    call: Call,
    /// The work tree had changes that are in no commit.
    dirty: bool,
    expires_at: Time,
    /// What there is to see of each file that it is bound to, or would write.
    shown_files: Vec<CallFile>,
    answers: Vec<CallAnswer>,
}

pub fn run(context: &Context, args: ShowArgs) -> Result<Reply> {
    let project = args.target.project(context)?;
    let request = args.target.find(context, &project, gates::find)?;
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
        let needs_second_look = own.request.evidence_changed || own.request.unproven().is_some();
        let path = own.file.as_ref().map(|file| file.path.to_string());
        Self {
            call: own.request.call.as_ref().map(|call| {
                let request = &call.thread.request;
                ShownCall {
                    call: request.call.clone(),
                    dirty: request.is_dirty,
                    expires_at: request.expires_at,
                    shown_files: own.call_files,
                    answers: call.answers.clone(),
                }
            }),
            sha256: dossier.file_digest().or(own
                .request
                .call
                .as_ref()
                .map(|call| call.thread.sha256)),
            next: own
                .request
                .remedy()
                .or(needs_second_look.then(|| Remedy::Approve {
                    reference: own.request.reference(),
                }))
                .map(|remedy| context.command(&remedy)),
            approval: Printed(own.request),
            goal: own.goal,
            reason: own.reason,
            further_requests: own.further_requests,
            effect: own.effect,
            diff: own
                .changes
                .iter()
                .find(|change| Some(&change.path) == path.as_ref())
                .and_then(|change| change.diff.clone()),
            changes: own.changes,
            restore_diffs: own.restore_diffs,
            path,
            is_template: own.file.as_ref().is_some_and(|file| file.is_template),
            content: own.file.map(|file| file.content),
            evidence_sha256: own.evidence.pinned.sha256(),
            evidence: own.evidence.pinned.files,
            unfinished_outputs: own.evidence.unfinished.files,
            tasks: own.evidence.tasks,
            failures: own
                .evidence
                .attempts
                .last()
                .map(|last| last.issues.clone())
                .unwrap_or_default(),
            attempts: own.evidence.attempts,
            cost_usd: own.evidence.cost.map(Number),
            restore: own.restore,
            history: own.history,
            dossier,
        }
    }
}

impl View for Shown {
    fn render(&self, page: &mut Page) {
        page.allow_pager();
        summary::draw(page, &self.dossier);
        full_text::draw(page, &self.dossier);
    }

    fn advise(&self, page: &mut Page) {
        if let Some(next) = &self.next {
            page.next(next);
        }
    }
}
