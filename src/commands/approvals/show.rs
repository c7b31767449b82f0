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
use crate::core::calls::{AskersWord, Attachment, Call, CallAnswer, Work};
use crate::core::desk::requests::{self, CallDetails, CallFile, Request, RequestDetails};
use crate::core::gate::{Session, Stakes};
use crate::core::rstack::checkpoints::RestorePreview;

use super::draw_particulars;
use crate::commands::decisions;
use crate::core::calls::Direction;
use crate::core::rstack::code_history::CodeHistory;
use crate::core::rstack::content::{Content, Difference};
use crate::core::rstack::evidence::{Evidence, FailedAttempt, Output, TaskReport};
use crate::core::rstack::gates::Lapsed;
use crate::core::rstack::gates::{GateDetails, PastAnswer};
use crate::core::rstack::records::queue::FurtherRequest;
use crate::ui::Tone;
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

    /// Also show the digests, and a call's rule and expiry
    #[arg(long, short)]
    verbose: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Shown {
    approval: PrintedRequest,
    /// The reason that the asker gave.
    reason: Option<String>,
    /// What an approval would allow.
    effect: String,
    /// The digest of the file or the call that an approval is bound to; null without either.
    sha256: Option<Digest>,
    /// The digest of the list of evidence, for `approve --evidence-sha256`.
    evidence_sha256: Digest,
    #[serde(flatten)]
    of_gate: PrintedGate,
    #[serde(flatten)]
    of_call: PrintedCall,
    /// Earlier answers, oldest first.
    history: Vec<PastAnswer>,
    next: Option<CommandLine>,
    #[serde(skip)]
    details: RequestDetails,
    #[serde(skip)]
    is_verbose: bool,
}

// Every key is printed for a call too, as null or empty.
#[derive(Default, Serialize, JsonSchema)]
struct PrintedGate {
    /// The goal of the request's run.
    goal: Option<String>,
    /// Later requests for the same thing, each with a reason of its own.
    further_requests: Vec<FurtherRequest>,
    /// The file that an approval is bound to, relative to the project.
    path: Option<String>,

    content: Option<Content>,
    /// That file is still the template that RStack's planning wrote.
    is_template: bool,
    /// The outputs of the passed stages behind the gate. An answer pins them.
    evidence: Vec<Output>,

    /// The outputs of the task that failed or is at work. They are not pinned.
    unfinished_outputs: Vec<Output>,
    /// What the builder and the validator said of each task behind the gate.
    tasks: Vec<TaskReport>,
    /// What is wrong with the work or the run, worst first.
    concerns: Vec<String>,
    /// The diff of the code, for a release, an override or work that was done again.
    code: Option<CodeHistory>,
    /// The approvals that no longer count, since what they were given on has changed.
    lapsed: Vec<Lapsed>,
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
    /// What a restore would do now.
    restore: Option<RestorePreview>,
}

#[derive(Default, Serialize, JsonSchema)]
struct PrintedCall {
    /// All that a call is bound to.
    call: Option<ShownCall>,
    /// What a hook's call would lose.
    stakes: Option<Stakes>,
    /// For `exec`: the texts that it carries, and the variables that it is bound to.
    attachments: Vec<Attachment>,
    env: BTreeMap<String, Option<String>>,
    title: Option<String>,
    /// The call's commit lacks some of what last ran under its title.
    goes_back: bool,
    /// The asker's clone is too shallow to tell that.
    may_go_back: bool,
    askers_word: Option<AskersWord>,
    session: Option<Session>,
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
    /// How each changed file that it would lose differs from what would be left.
    lost_edits: Vec<CallFile>,
    answers: Vec<CallAnswer>,
}

/// The short form also shows a decision, since `status` lists those beside requests.
pub fn run_short(context: &Context, args: ShowArgs) -> Result<Reply> {
    match args.target {
        RequestArg { id: Some(id), run } if id.starts_with("DEC-") && !context.ui.json => {
            decisions::show::show(context, Some(id), run)
        }
        _ => run(context, args),
    }
}

pub fn run(context: &Context, args: ShowArgs) -> Result<Reply> {
    let place = args.target.place(context)?;
    let request = args.target.find(context, &place, requests::find)?;
    let details = context
        .ui
        .working("Reading the file", || RequestDetails::read(&place, request))?;
    if context.ui.is_interactive
        && let Some(error) = identify::lack_of_key(&details)
    {
        context.ui.warn(error.to_string());
    }
    if let RequestDetails::Run(gate) = &details
        && let Some(fault) = &gate.fault
    {
        context.ui.warn(fault.to_string());
    }
    Ok(Reply::new(Shown::new(context, details, args.verbose)))
}

impl Shown {
    fn new(context: &Context, details: RequestDetails, is_verbose: bool) -> Self {
        let request = details.request();
        let needs_approving_again = matches!(&request, Request::Run(gate) if gate.evidence_changed || gate.lacks_quorum || gate.unproven().is_some());
        let remedy = request
            .remedy()
            .or(needs_approving_again.then(|| Remedy::Approve {
                reference: request.reference(),
            }));
        let (approval, next) = (
            PrintedRequest(request),
            remedy.map(|remedy| context.command(&remedy)),
        );
        match &details {
            RequestDetails::Run(gate) => Self {
                approval,
                reason: gate.reason.clone(),
                effect: gate.effect.clone(),
                sha256: gate.file_digest(),
                evidence_sha256: gate.evidence.pinned.sha256(),
                of_gate: PrintedGate::from(GateDetails::clone(gate)),
                of_call: PrintedCall::default(),
                history: gate.answers(),
                next,
                details,
                is_verbose,
            },
            RequestDetails::Call(call) => Self {
                approval,
                reason: call.call.log.request.reason.clone(),
                effect: CallDetails::EFFECT.to_owned(),
                sha256: Some(call.call.log.sha256),
                evidence_sha256: Evidence::default().pinned.sha256(),
                of_gate: PrintedGate::default(),
                of_call: PrintedCall::from(call),
                history: call.history(),
                next,
                details,
                is_verbose,
            },
        }
    }
}

impl From<GateDetails> for PrintedGate {
    fn from(details: GateDetails) -> Self {
        let path = details.file.as_ref().map(|file| file.path.to_string());
        let change_of_file = details
            .changes
            .iter()
            .find(|change| Some(&change.path) == path.as_ref());
        let evidence = details.evidence;
        Self {
            goal: details.goal,
            further_requests: details.further_requests,
            diff: change_of_file.and_then(|change| change.diff.clone()),
            path,
            is_template: details.file.as_ref().is_some_and(|file| file.is_template),
            content: details.file.map(|file| file.content),
            evidence: evidence.pinned.files,
            unfinished_outputs: evidence.unfinished.files,
            tasks: evidence.tasks,
            concerns: details.concerns,
            code: details.code,
            lapsed: details.lapsed,
            failures: evidence
                .attempts
                .last()
                .map(|last| last.issues.clone())
                .unwrap_or_default(),
            attempts: evidence.attempts,
            cost_usd: evidence.cost.map(Number),
            changes: details.changes,
            restore_diffs: details.restore_diffs,
            restore: details.restore,
        }
    }
}

impl From<&CallDetails> for PrintedCall {
    fn from(details: &CallDetails) -> Self {
        let request = details.call.log.request.clone();
        let direction = details.call.direction();
        let scene = request.scene.unwrap_or_default();
        let env = match &request.call.work {
            Work::Exec { env, .. } => env.clone(),
            Work::Tool { .. } => BTreeMap::new(),
        };
        Self {
            stakes: scene.stakes,
            attachments: request.call.work.attachments().to_vec(),
            env,
            title: request.title,
            goes_back: matches!(direction, Direction::Back(_)),
            may_go_back: direction == Direction::Unknown,
            askers_word: Some(request.said).filter(|said| !said.is_empty()),
            session: scene.session,
            call: Some(ShownCall {
                call: request.call,
                dirty: request.is_dirty,
                checkout: scene.checkout,
                repository: scene.repository,
                branch: scene.branch,
                expires_at: request.expires_at,
                shown_files: details.files.clone(),
                lost_edits: details.lost_edits.clone(),
                answers: details.call.answers.clone(),
            }),
        }
    }
}

impl View for Shown {
    fn render(&self, page: &mut Page) {
        page.allow_pager();
        draw_summary(page, &self.details);
        if matches!(&self.details, RequestDetails::Call(details) if details.request().is_blocking())
        {
            page.say(Tone::Warning, "Its caller waits.");
        }
        if self.is_verbose {
            draw_particulars(page, &self.details);
        }
        draw_rest(page, &self.details);
    }

    fn advise(&self, page: &mut Page) {
        if let Some(next) = &self.next {
            page.next(next);
        }
    }
}
