//! `approvals approve` and `approvals reject`

use schemars::JsonSchema;
use serde::Serialize;

use super::printed::{Approval, PrintedRequest};
use super::{call, draw_reminder, draw_rest, draw_summary, summary};
use crate::commands::context::Context;
use crate::commands::perform::{Consent, Proposal, SigningConsent, perform_as};
use crate::commands::{attribution, complete, examples, pick};
use crate::core::base::digest::Digest;
use crate::core::base::error::Code;
use crate::core::base::store::{Place, TaskId, json};
use crate::core::desk::inbox::NextStep;
use crate::core::desk::requests::{
    self, AnswerPlan, Answered, Answering, Dossier, Request, Source,
};
use crate::core::gate::{State, Status, Verdict};
use crate::core::rstack::kind::Kind;
use crate::ui::{CommandError, Page, Reply, Result, Tone, View, text};

/// Approve a request, which opens its gate
///
/// This shows the request, asks, and writes a record that is bound to the run and to the bytes that
/// were shown. It succeeds only if the gate then accepts that record. Approving what is approved
/// without proof countersigns it, and grants nothing new.
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "approvals approve plan.md --run gift-cards",
    "approvals approve \"$ref\" --sha256 \"$digest\" --yes",
]))]
pub struct ApproveArgs {
    #[command(flatten)]
    answer: AnswerArgs,

    /// Approve only if the file, the checkpoint or the call has this digest
    #[arg(long, value_name = "H")]
    sha256: Option<Digest>,

    /// Approve only if the evidence has this digest, which `approvals show` gives
    #[arg(long, value_name = "H")]
    evidence_sha256: Option<Digest>,

    #[command(flatten)]
    consent: SigningConsent,
}

/// Reject a request, which keeps its gate shut
///
/// The comment is kept, and shown if the request comes back. It comes back when it is asked for
/// again, or when its file changes.
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "approvals reject plan.md --run gift-cards --comment 'Refunds are missing'",
]))]
pub struct RejectArgs {
    #[command(flatten)]
    answer: AnswerArgs,

    #[command(flatten)]
    consent: Consent,
}

#[derive(clap::Args)]
struct AnswerArgs {
    /// Each request: a ref, a queue id or an artifact name
    #[arg(value_name = "ID", add = complete::approvals())]
    ids: Vec<String>,

    /// The run that they belong to
    #[arg(long, add = complete::runs())]
    run: Option<String>,

    /// Say why; it is kept with the answer
    #[arg(long, short = 'm', value_name = "TEXT", allow_hyphen_values = true)]
    comment: Option<String>,

    /// Leave these words for the agent, in the packet of the task concerned
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    tell: Option<String>,

    /// Replace the opposite answer
    #[arg(long)]
    amend: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Answers {
    /// As they now stand.
    approvals: Vec<AnsweredApproval>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Answered")]
struct AnsweredApproval {
    #[serde(flatten)]
    approval: Approval,
    #[serde(skip)]
    request: Request,
    /// The digest of the file, checkpoint or call that the answer is about.
    sha256: Option<Digest>,
    /// The same answer was there before.
    already: bool,
    /// The task whose packet gets the words of --tell.
    told: Option<TaskId>,
}

pub fn approve(context: &Context, args: ApproveArgs) -> Result<Reply> {
    if args.sha256.or(args.evidence_sha256).is_some() && args.answer.ids.len() > 1 {
        return Err(
            CommandError::new(Code::Usage, "a digest belongs to one request")
                .hint("approve one request at a time"),
        );
    }
    args.answer.run(
        context,
        Verdict::Approve,
        [args.sha256, args.evidence_sha256],
        args.consent.consent(),
    )
}

pub fn reject(context: &Context, args: RejectArgs) -> Result<Reply> {
    args.answer
        .run(context, Verdict::Reject, [None; 2], args.consent)
}

impl AnswerArgs {
    fn run(
        self,
        context: &Context,
        verdict: Verdict,
        [sha256, evidence_sha256]: [Option<Digest>; 2],
        consent: Consent,
    ) -> Result<Reply> {
        let Self {
            mut ids,
            run,
            comment,
            tell,
            amend,
        } = self;
        let place = context.place_of(ids.first().map(String::as_str), run.is_some())?;
        if ids.is_empty() {
            ids.push(pick::request(
                context,
                &place,
                consent,
                None,
                run.as_deref(),
            )?);
        }
        let mut can_countersign = false;
        if let Place::Project(project) = &place {
            context.check_run_name(project, run.as_deref());
            can_countersign = context.can_prove(project, consent);
        }
        let answer = Answering {
            ids,
            run,
            verdict,
            comment,
            sha256,
            evidence_sha256,
            tell,
            amend,
            can_countersign,
        };
        Ok(perform_as(context, &place, &answer, &answer, consent)?.reply(Answers::new))
    }
}

impl Answers {
    pub fn new(approvals: Vec<Answered>) -> Self {
        let printed = |answered: Answered| AnsweredApproval {
            // Its digest is given below, and a key must not appear twice.
            approval: Approval {
                sha256: None,
                ..PrintedRequest(answered.request.clone()).into()
            },
            request: answered.request,
            sha256: answered.sha256,
            already: answered.already,
            told: answered.told,
        };
        Self {
            approvals: approvals.into_iter().map(printed).collect(),
        }
    }
}

impl Proposal<AnswerPlan> for Answering {
    fn exhibit(&self, plan: &AnswerPlan, page: &mut Page) {
        for dossier in plan.to_answer() {
            draw_rest(page, &dossier);
        }
    }

    fn remind(&self, plan: &AnswerPlan, page: &mut Page) {
        for dossier in plan.to_answer() {
            draw_reminder(page, &dossier);
        }
    }

    fn next_steps(&self, place: &Place, plan: &AnswerPlan) -> Vec<NextStep> {
        let mut steps = Vec::new();
        for dossier in plan.to_answer() {
            // Any other gate's next step is its run's.
            if matches!(&dossier, Dossier::Run(run) if !run.request.kind.is_read_from_queue()) {
                continue;
            }
            let request = dossier.request();
            let now = requests::reload(place, request.run_id(), &request.artifact);
            steps.extend(now.iter().filter_map(NextStep::of_request));
        }
        steps
    }

    fn caveat(&self, plan: &AnswerPlan) -> Option<String> {
        let mut partly_shown = 0;
        for dossier in plan.to_answer() {
            match dossier {
                Dossier::Call(call) if call.is_from_elsewhere => {
                    return Some(
                        "It was asked for under another address: check its place.".to_owned(),
                    );
                }
                Dossier::Call(_) => {}
                Dossier::Run(run) => partly_shown += run.partly_shown(),
            }
        }
        (partly_shown > 0).then(|| {
            format!(
                "Only part was shown: {} could not be shown in full.",
                text::count(partly_shown, "file")
            )
        })
    }

    fn describe(&self, plan: &AnswerPlan, page: &mut Page) {
        for dossier in plan.to_answer() {
            draw_summary(page, &dossier);
            if let (Dossier::Call(dossier), Verdict::Reject) = (&dossier, self.verdict) {
                page.line(&call::how_long_rejected(&dossier.call));
            }
        }
        if let Some(comment) = &self.comment {
            page.field("Comment", comment);
        }
        for told in plan.to_tell() {
            summary::told(page, told);
        }
    }

    fn question(&self, plan: &AnswerPlan) -> Option<String> {
        let verb = if plan.only_countersigns() {
            "Countersign"
        } else if self.verdict == Verdict::Approve {
            "Approve"
        } else {
            "Reject"
        };
        Some(match plan.to_answer().as_slice() {
            [only] => format!("{verb} {}", only.request().name()),
            several => format!("{verb} these {}", text::count(several.len(), "request")),
        })
    }
}

impl View for Answers {
    fn advise(&self, page: &mut Page) {
        let is_unheard = |answered: &AnsweredApproval| {
            matches!(answered.request.state, State::Rejected(_))
                && matches!(&answered.request.source, Source::Run(gate) if matches!(gate.kind, Kind::Document(_) | Kind::Stage(_)))
                && answered.told.is_none()
                && !answered.already
        };
        for AnsweredApproval { request, .. } in &self.approvals {
            if let (Source::Call(call), State::Rejected(_)) = (&request.source, &request.state)
                && !call.is_over
            {
                page.hint(&call::how_long_rejected(call));
            }
        }
        if self.approvals.iter().any(is_unheard) {
            page.hint(
                "RStack shows the agent no comment; to say why, reject it again with --tell TEXT",
            );
        }
    }

    fn render(&self, page: &mut Page) {
        for AnsweredApproval {
            request,
            already,
            told,
            ..
        } in &self.approvals
        {
            let (status, is_countersigned) = match &request.source {
                Source::Call(_) if request.answered_by.is_none() => {
                    let note = request.note.as_deref().unwrap_or_default();
                    page.line(&format!(
                        "Your answer to {} is on record: {note}.",
                        request.name()
                    ));
                    continue;
                }
                // A caller that was waiting may have used the approval already.
                Source::Call(_) if request.state == State::Used => (Status::Approved, false),
                Source::Call(_) => (request.status(), false),
                Source::Run(gate) => {
                    let earlier = gate
                        .approval()
                        .and_then(|given| given.backing.countersigns());
                    (request.status(), earlier.is_some())
                }
            };
            let status = json::word(&status);
            let by = attribution::name(
                request.answered_by.as_deref().unwrap_or("someone"),
                request.proof,
            );
            let what = match request.run_id() {
                Some(run) => format!("{} in {run}", request.name()),
                None => request.name(),
            };
            if *already {
                page.line(&format!("Already {status} by {by}: {what}"));
            } else if is_countersigned {
                page.say(Tone::Good, &format!("{by} countersigned {what}"));
            } else {
                page.say(
                    if request.state.is_approved() {
                        Tone::Good
                    } else {
                        Tone::Plain
                    },
                    &format!("{by} {status} {what}"),
                );
            }
            if let Some(task) = told {
                page.line(&format!("Your words are in the packet of {task}."));
            }
        }
    }
}
