//! `approvals show`

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::printed::PrintedRequest;
use super::{RequestArg, draw_rest, draw_summary};
use crate::commands::context::Context;
use crate::commands::{examples, identify};
use crate::core::base::digest::Digest;
use crate::core::base::js::Number;
use crate::core::base::remedy::Remedy;
use crate::core::base::time::Time;
use crate::core::calls::{AskersWord, Attachment, Call, CallAnswer, Thread, Work};
use crate::core::desk::requests::{self, CallDossier, CallFile, Dossier};
use crate::core::gate::{Session, Stakes};
use crate::core::rstack::checkpoints::RestorePreview;
use crate::core::rstack::code::CodeHistory;
use crate::core::rstack::content::{Content, Difference};
use crate::core::rstack::evidence::{Evidence, FailedAttempt, Output, TaskReport};
use crate::core::rstack::gates::{PastAnswer, RunDossier};
use crate::core::rstack::records::queue::FurtherRequest;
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
    target: RequestArg,
}

#[derive(Serialize, JsonSchema)]
pub struct Shown {
    approval: PrintedRequest,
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
    /// What is wrong with the work or the run, worst first.
    concerns: Vec<String>,
    /// For a release: where its code stands in git.
    code: Option<CodeHistory>,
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
    /// For a hook's call: what would be lost.
    stakes: Option<Stakes>,
    /// For `exec`: the texts that it carries, and the variables that it is bound to.
    attachments: Vec<Attachment>,
    env: BTreeMap<String, Option<String>>,
    title: Option<String>,
    askers_word: Option<AskersWord>,
    session: Option<Session>,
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
    checkout: Option<String>,
    repository: Option<String>,
    branch: Option<String>,
    expires_at: Time,
    /// What there is to see of each file that it is bound to, or would write.
    shown_files: Vec<CallFile>,
    answers: Vec<CallAnswer>,
}

pub fn run(context: &Context, args: ShowArgs) -> Result<Reply> {
    let place = args.target.place(context)?;
    let request = args.target.find(context, &place, requests::find)?;
    let dossier = context
        .ui
        .working("Reading the file", || Dossier::of(&place, request))?;
    if context.ui.is_interactive
        && let Some(error) = identify::lack_of_key(&dossier)
    {
        context.ui.warn(error.to_string());
    }
    let mut shown = Shown::new(context, dossier.clone());
    match dossier {
        Dossier::Run(dossier) => shown.add_gate(context, *dossier),
        Dossier::Call(dossier) => shown.add_call(dossier),
    }
    Ok(Reply::of(shown))
}

impl Shown {
    fn new(context: &Context, dossier: Dossier) -> Self {
        let request = dossier.request();
        Self {
            next: request.remedy().map(|remedy| context.command(&remedy)),
            approval: PrintedRequest(request),
            goal: None,
            reason: None,
            further_requests: Vec::new(),
            effect: String::new(),
            path: None,
            sha256: None,
            content: None,
            is_template: false,
            evidence: Vec::new(),
            evidence_sha256: Evidence::default().pinned.sha256(),
            unfinished_outputs: Vec::new(),
            tasks: Vec::new(),
            attempts: Vec::new(),
            concerns: Vec::new(),
            code: None,
            cost_usd: None,
            diff: None,
            changes: Vec::new(),
            restore_diffs: Vec::new(),
            failures: Vec::new(),
            restore: None,
            call: None,
            stakes: None,
            attachments: Vec::new(),
            env: BTreeMap::new(),
            title: None,
            askers_word: None,
            session: None,
            history: Vec::new(),
            dossier,
        }
    }

    fn add_gate(&mut self, context: &Context, dossier: RunDossier) {
        if let Some(fault) = &dossier.fault {
            context.ui.warn(fault.to_string());
        }
        let gate = &dossier.request;
        if self.next.is_none()
            && (gate.evidence_changed || gate.lacks_quorum || gate.unproven().is_some())
        {
            self.next = Some(context.command(&Remedy::Approve {
                reference: gate.reference(),
            }));
        }
        self.sha256 = dossier.file_digest();
        self.history = dossier.answers();
        if let Some(file) = dossier.file {
            self.path = Some(file.path.to_string());
            self.is_template = file.is_template;
            self.content = Some(file.content);
        }
        let of_file = dossier
            .changes
            .iter()
            .find(|change| Some(&change.path) == self.path.as_ref());
        self.diff = of_file.and_then(|change| change.diff.clone());
        self.goal = dossier.goal;
        self.reason = dossier.reason;
        self.further_requests = dossier.further_requests;
        self.effect = dossier.effect;
        self.changes = dossier.changes;
        self.restore_diffs = dossier.restore_diffs;
        self.restore = dossier.restore;
        self.concerns = dossier.concerns;
        self.code = dossier.code;

        let evidence = dossier.evidence;
        if let Some(last) = evidence.attempts.last() {
            self.failures = last.issues.clone();
        }
        self.evidence_sha256 = evidence.pinned.sha256();
        self.evidence = evidence.pinned.files;
        self.unfinished_outputs = evidence.unfinished.files;
        self.tasks = evidence.tasks;
        self.attempts = evidence.attempts;
        self.cost_usd = evidence.cost.map(Number);
    }

    fn add_call(&mut self, dossier: CallDossier) {
        let Thread {
            request, sha256, ..
        } = &dossier.call.thread;
        self.reason = request.reason.clone();
        self.title = request.title.clone();
        self.askers_word = Some(request.said.clone()).filter(|said| !said.is_empty());
        if let Work::Exec {
            attachments, env, ..
        } = request.call.work.clone()
        {
            (self.attachments, self.env) = (attachments, env);
        }
        let scene = request.scene.clone().unwrap_or_default();
        self.stakes = scene.stakes;
        self.session = scene.session;
        self.effect = CallDossier::EFFECT.to_owned();
        self.sha256 = Some(*sha256);
        self.history = dossier.history();
        self.call = Some(ShownCall {
            call: request.call.clone(),
            dirty: request.is_dirty,
            checkout: scene.checkout,
            repository: scene.repository,
            branch: scene.branch,
            expires_at: request.expires_at,
            shown_files: dossier.files,
            answers: dossier.call.answers.clone(),
        });
    }
}

impl View for Shown {
    fn render(&self, page: &mut Page) {
        page.allow_pager();
        draw_summary(page, &self.dossier);
        draw_rest(page, &self.dossier);
    }

    fn advise(&self, page: &mut Page) {
        if let Some(next) = &self.next {
            page.next(next);
        }
    }
}
