//! `approvals approve` and `approvals reject`

use schemars::JsonSchema;
use serde::Serialize;

use super::printed::{Approval, PrintedRequest};
use super::{call, draw_reminder, draw_rest, draw_summary, summary};
use crate::commands::consent::{Consent, SigningConsent};
use crate::commands::context::Context;
use crate::commands::identify::Credentials;
use crate::commands::perform::{Proposal, perform_as};
use crate::commands::{attribution, complete, examples, pick};
use crate::core::base::digest::Digest;
use crate::core::base::error::Code;
use crate::core::base::remedy::Remedy;
use crate::core::base::store::Project;
use crate::core::base::store::{Place, TaskId, json};
use crate::core::base::time::{MINUTE, Time};
use crate::core::desk::hook;
use crate::core::desk::inbox::NextStep;
use crate::core::desk::requests::{self, AnswerPlan, Answered, Answering, Request, RequestDetails};
use crate::core::gate::{State, Status, Verdict};
use crate::core::rstack::rework::Rework;
use crate::ui::{CommandError, CommandLine, Page, Reply, Result, Tone, View, text};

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
    /// For this long, at most 12h, also let the same session make calls of the same kind
    #[arg(long = "for", value_name = "D", value_parser = standing_time)]
    stands_for: Option<i64>,
    #[command(flatten)]
    consent: SigningConsent,
}

/// Reject a request, which keeps its gate shut
///
/// The comment is kept, and shown if the request comes back. It comes back when it is asked for
/// again, or when its file changes. With --rework, passed tasks are done again with your words in
/// their packets, and it comes back once they have passed. That needs the cockpit, and grants no
/// attempt.
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "approvals reject plan.md --run gift-cards --tell 'Refunds are missing'",
    "approvals reject requirements.json --rework 02-requirements --tell 'Add refunds'",
]))]
pub struct RejectArgs {
    #[command(flatten)]
    answer: AnswerArgs,
    /// Send this passed task back, to be done again; repeat it for more
    #[arg(long, value_name = "TASK")]
    rework: Vec<String>,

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

    /// Leave these words for the agent; the result says how they reach it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    tell: Option<String>,

    /// Replace the opposite answer
    #[arg(long)]
    amend: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Answers {
    /// The requests, as they stand after the answer.
    approvals: Vec<AnsweredApproval>,
    /// The tasks that were sent back.
    reopened: Vec<TaskId>,
    /// When the approval of --for ends.
    standing_until: Option<Time>,
    #[serde(skip)]
    has_hook: bool,
    /// Only the user answers in their home, so they go by no name there.
    #[serde(skip)]
    is_home: bool,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Answered")]
struct AnsweredApproval {
    #[serde(flatten)]
    approval: Approval,

    /// The digest of the file, checkpoint or call that the answer is about.
    sha256: Option<Digest>,
    /// The same answer was there before.
    already: bool,
    /// The task whose packet gets the words of --tell.
    told: Option<TaskId>,
    /// The tasks that were sent back.
    reopened: Vec<TaskId>,
    /// What the agent should hear, where no packet will tell it. Our hook says it, if installed.
    to_paste: Option<String>,
    #[serde(skip)]
    lift: CommandLine,
    #[serde(skip)]
    answered: Answered,
}

pub fn approve(context: &Context, args: ApproveArgs) -> Result<Reply> {
    if args.sha256.or(args.evidence_sha256).is_some() && args.answer.ids.len() > 1 {
        return Err(
            CommandError::new(Code::Usage, "a digest belongs to one request")
                .hint("approve one request at a time"),
        );
    }
    let answer = Answering {
        sha256: args.sha256,
        evidence_sha256: args.evidence_sha256,
        stands_for: args.stands_for,
        ..Answering::new(Vec::new(), Verdict::Approve)
    };
    args.answer.run(context, answer, args.consent.consent())
}

pub fn reject(context: &Context, args: RejectArgs) -> Result<Reply> {
    if !args.rework.is_empty() && args.answer.ids.len() > 1 {
        return Err(
            CommandError::new(Code::Usage, "work is sent back with one request")
                .hint("reject one request at a time"),
        );
    }
    let answer = Answering {
        rework: args.rework,
        ..Answering::new(Vec::new(), Verdict::Reject)
    };
    args.answer.run(context, answer, args.consent)
}

impl AnswerArgs {
    fn run(self, context: &Context, answer: Answering, consent: Consent) -> Result<Reply> {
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
            can_countersign = consent.can_prove(context, project);
        }
        let by = Credentials::find(context, &place, consent).likely_name();
        let answer = Answering {
            ids,
            run,
            comment,
            tell,
            by,
            amend,
            can_countersign,
            ..answer
        };
        Ok(perform_as(context, &place, &answer, &answer, consent)?
            .reply(|answered| Answers::new(context, &place, answered)))
    }
}

impl Answers {
    pub fn new(context: &Context, place: &Place, approvals: Vec<Answered>) -> Self {
        let printed = |answered: Answered| AnsweredApproval {
            // The request's own `sha256` is left out, because this struct has a key of that name.
            approval: Approval {
                sha256: None,
                ..PrintedRequest(answered.request.clone()).into()
            },
            sha256: answered.sha256,
            already: answered.already,
            told: answered.told.clone(),
            reopened: answered
                .reworks
                .iter()
                .map(|rework| rework.task.clone())
                .collect(),
            to_paste: answered.sentence.clone(),
            lift: context.command(&Remedy::Lift {
                reference: answered.request.reference().clone(),
            }),
            answered,
        };
        let approvals: Vec<_> = approvals.into_iter().map(printed).collect();
        Self {
            reopened: approvals
                .iter()
                .flat_map(|approval| approval.reopened.clone())
                .collect(),
            standing_until: approvals
                .iter()
                .find_map(|answered| answered.approval.standing_until),
            is_home: place.project().is_some_and(Project::is_home),
            has_hook: approvals.iter().any(|approval| approval.to_paste.is_some())
                && place.project().is_some_and(hook::is_installed),
            approvals,
        }
    }
}

impl Proposal<AnswerPlan> for Answering {
    fn draw_details(&self, plan: &AnswerPlan, page: &mut Page) {
        for details in plan.to_answer() {
            draw_rest(page, &details);
        }
    }

    fn remind(&self, plan: &AnswerPlan, page: &mut Page) {
        for details in plan.to_answer() {
            draw_reminder(page, &details);
        }
    }

    fn next_steps(&self, place: &Place, plan: &AnswerPlan) -> Vec<NextStep> {
        let mut steps = Vec::new();
        for details in plan.to_answer() {
            let request = details.request();
            let Ok(now) = requests::reload(place, request.run_id(), &request.artifact()) else {
                continue;
            };
            // For any other gate, the next step is whatever its run waits for.
            if !matches!(&now, Request::Run(gate) if !gate.kind.is_read_from_queue()
                && gate.approved_by().is_empty())
            {
                steps.extend(NextStep::for_request(&now));
            }
        }
        steps
    }

    fn warnings(&self, plan: &AnswerPlan) -> Vec<String> {
        let mut warnings = Vec::new();
        for details in plan.to_answer() {
            if let (RequestDetails::Call(details), Verdict::Approve) = (details, self.verdict) {
                warnings.extend(details.call.cautions());
            }
        }
        warnings
    }

    fn caveat(&self, plan: &AnswerPlan) -> Option<String> {
        let mut partly_shown = 0;
        for details in plan.to_answer() {
            match details {
                RequestDetails::Call(call) if call.is_from_elsewhere => {
                    return Some(
                        "It was asked for under another address: check its place.".to_owned(),
                    );
                }
                RequestDetails::Call(_) => {}
                RequestDetails::Run(run) => partly_shown += run.partly_shown(),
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
        for details in plan.to_answer() {
            draw_summary(page, &details);
            if let (RequestDetails::Call(details), Verdict::Reject) = (&details, self.verdict)
                && !details.call.is_over
            {
                page.line(&call::how_long_rejected(&details.call));
            }
            if let (RequestDetails::Call(details), Some(length)) = (&details, self.stands_for) {
                page.say(
                    Tone::Warning,
                    &call::what_would_stand(&details.call, length).unwrap_or_default(),
                );
            }
        }
        if let Some(comment) = &self.comment {
            page.field("Comment", comment);
        }
        for case in plan.runs() {
            summary::consequences(page, case);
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
        for AnsweredApproval { answered, lift, .. } in &self.approvals {
            if !matches!(answered.request.state(), State::Rejected(_)) {
                continue;
            }
            match &answered.request {
                Request::Call(call) if !call.is_over => {
                    page.hint(&format!(
                        "{} To approve it after all:",
                        call::how_long_rejected(call)
                    ));
                    page.command(6, lift);
                }
                Request::Run(gate)
                    if gate.kind.judges_work()
                        && gate.words().is_none()
                        && gate.awaited_tasks.is_empty()
                        && !answered.already =>
                {
                    page.hint(
                        "RStack shows the agent no comment: --tell TEXT says why, and \
                         --rework TASK sends passed work back",
                    );
                }
                _ => {}
            }
        }
    }

    fn render(&self, page: &mut Page) {
        for AnsweredApproval { answered, .. } in &self.approvals {
            draw_outcome(page, answered, self.is_home);
            self.draw_words(page, answered);
        }
    }
}

impl Answers {
    fn draw_words(&self, page: &mut Page, answered: &Answered) {
        let with_words = if answered.told.is_some() {
            ", with your words in its packet"
        } else {
            ""
        };
        for Rework {
            task,
            needs_override,
            ..
        } in &answered.reworks
        {
            page.line(&format!("{task} will be done again{with_words}."));
            if *needs_override {
                page.say(
                    Tone::Warning,
                    "It has no attempt left, so it will ask for an override first.",
                );
            }
        }
        match &answered.told {
            Some(task) if answered.is_told_late => {
                page.line(&format!(
                    "{task} is under way, and its agent has had its packet. Your words were \
                     added, but tell it yourself too."
                ));
            }
            Some(task) if answered.reworks.is_empty() && answered.sentence.is_none() => page.line(
                &format!("Your words will be in the packet of {task}, if it is claimed."),
            ),
            _ => {}
        }
        match &answered.sentence {
            Some(_) if self.has_hook => {
                page.line("An agent that has our hook gets your words at its next call of RStack.")
            }
            Some(sentence) => {
                page.line("Nothing will show the agent your words now. Paste this to it:");
                page.unwrapped(2, Tone::Strong, sentence);
            }
            None => {}
        }
    }
}

fn draw_outcome(
    page: &mut Page,
    Answered {
        request,
        already,
        by,
        ..
    }: &Answered,
    is_home: bool,
) {
    let what = match request.run_id() {
        Some(run) => format!("{} in {run}", request.name()),
        None => request.name(),
    };
    let note = request.note().unwrap_or_default();
    let (status, is_countersigned) = match request {
        Request::Call(call) if call.answers.last().is_some_and(|answer| answer.is_late) => {
            return page.line(&format!(
                "{what} has run, and its approval covers no more calls."
            ));
        }
        Request::Call(_) if request.answered_by().is_none() => {
            return page.line(&format!("Your answer to {what} is on record: {note}."));
        }
        Request::Run(gate) if !gate.approved_by().is_empty() => {
            return page.line(&format!("Your approval of {what} is on record: {note}."));
        }
        // A caller that was waiting may have used the approval already.
        Request::Call(_) if *request.state() == State::Used => (Status::Approved, false),
        Request::Call(_) => (request.status(), false),
        Request::Run(gate) => (
            request.status(),
            gate.approval()
                .is_some_and(|given| given.provenance.countersigns().is_some()),
        ),
    };
    let status = json::word(&status);
    let first = if is_home {
        "you".to_owned()
    } else {
        attribution::name(
            request.answered_by().as_deref().unwrap_or("someone"),
            request.proof(),
        )
    };
    if *already {
        page.line(&format!("Already {status} by {first}: {what}"));
    } else if let Some(by) = by {
        page.say(
            Tone::Good,
            &format!("{by} also {status} {what}, after {first}"),
        );
    } else if is_countersigned {
        page.say(Tone::Good, &format!("{first} countersigned {what}"));
    } else {
        let tone = if request.state().is_approved() {
            Tone::Good
        } else {
            Tone::Plain
        };
        page.say(
            tone,
            &format!("{} {status} {what}", if is_home { "You" } else { &first }),
        );
    }
    if let Request::Call(call) = request
        && let Some((until, covered)) = call.standing_until().zip(call.similar_calls())
    {
        page.line(&format!(
            "Until {}, that also covers {covered}.",
            until.local_minute()
        ));
    }
}

fn standing_time(text: &str) -> std::result::Result<i64, String> {
    match crate::commands::duration(text)?.as_millis() as i64 {
        length @ 1..=LONGEST_STANDING => Ok(length),
        _ => Err("use more than nothing, and at most 12h".to_owned()),
    }
}

const LONGEST_STANDING: i64 = 12 * 60 * MINUTE;
