//! `approvals approve` and `approvals reject`

use schemars::JsonSchema;
use serde::Serialize;

use super::printed::{Approval, Printed};
use super::{full_text, summary};
use crate::commands::context::Context;
use crate::commands::perform::{Consent, Proposal, SigningConsent};
use crate::commands::pick::Picker;
use crate::commands::{complete, examples, proof};
use crate::core::base::digest::Digest;
use crate::core::base::error::Code;
use crate::core::base::store::{TaskId, json};
use crate::core::desk::inbox::NextStep;
use crate::core::gate::{State, Verdict};
use crate::core::rstack::gates::{self, AnswerPlan, Answered, Answering, Dossier, Request, Status};
use crate::core::rstack::kind::Kind;
use crate::core::rstack::run::Snapshot;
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
        let project = context.project_with(ids.first().map(String::as_str), run.is_some())?;
        if ids.is_empty() {
            ids.push(Picker::new(context, &project, consent).approval(None, run.as_deref())?);
        }
        context.check_run_name(&project, run.as_deref());
        let answer = Answering {
            ids,
            run,
            verdict,
            comment,
            sha256,
            evidence_sha256,
            tell,
            amend,
            can_countersign: context.can_prove(&project, consent),
        };
        Ok(super::give::give(context, &project, &answer, &answer, consent)?.reply(Answers::new))
    }
}

impl Answers {
    pub fn new(approvals: Vec<Answered>) -> Self {
        let printed = |answered: Answered| AnsweredApproval {
            // Its digest is given below, and a key must not appear twice.
            approval: Approval {
                sha256: None,
                ..Printed(answered.request.clone()).into()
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
            full_text::draw(page, dossier);
        }
    }

    fn next_steps(&self, snapshot: &Snapshot, plan: &AnswerPlan) -> Vec<NextStep> {
        let own = plan
            .to_answer()
            .map(|dossier| &dossier.request)
            .filter(|request| request.kind.is_read_from_queue() || request.call.is_some());
        own.filter_map(|request| {
            NextStep::of_request(
                &gates::reload(snapshot, request.run_id.as_ref(), &request.artifact()).ok()?,
            )
        })
        .collect()
    }

    fn caveat(&self, plan: &AnswerPlan) -> Option<String> {
        if plan.to_answer().any(|dossier| dossier.is_from_elsewhere) {
            return Some("It was asked for under another address: check its place.".to_owned());
        }
        let partly_shown: usize = plan.to_answer().map(Dossier::partly_shown).sum();
        (partly_shown > 0).then(|| {
            format!(
                "Only part was shown: {} could not be shown in full.",
                text::count(partly_shown, "file")
            )
        })
    }

    fn describe(&self, plan: &AnswerPlan, page: &mut Page) {
        for dossier in plan.to_answer() {
            summary::draw(page, dossier);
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
        Some(match plan.to_answer().collect::<Vec<_>>().as_slice() {
            [only] => format!("{verb} {}", only.request.kind.short_name()),
            several => format!("{verb} these {}", text::count(several.len(), "request")),
        })
    }
}

impl View for Answers {
    fn advise(&self, page: &mut Page) {
        let is_unheard = |answered: &AnsweredApproval| {
            matches!(answered.request.state, State::Rejected(_))
                && matches!(answered.request.kind, Kind::Document(_) | Kind::Stage(_))
                && answered.told.is_none()
                && !answered.already
        };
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
            if let Some(call) = &request.call
                && call.deciding_answer().is_none()
            {
                page.line(&format!(
                    "Your answer to {} is on record: {}.",
                    request.kind.short_name(),
                    request.note().unwrap_or_default()
                ));
                continue;
            }
            // A caller that was waiting may have used the approval already.
            let status = json::word(&if request.call.is_some() && request.state == State::Used {
                Status::Approved
            } else {
                request.status()
            });
            let by = proof::name(request.answered_by().unwrap_or("someone"), request.proof());
            let place = request
                .run_id
                .as_ref()
                .map(|run| format!(" in {run}"))
                .unwrap_or_default();
            let what = request.kind.short_name() + &place;
            let is_countersigned = request
                .approval()
                .is_some_and(|approval| approval.backing.countersigns().is_some());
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
