//! `review`

use std::collections::HashSet;

use super::approvals::answer::Answers;
use super::approvals::dossier;
use super::cockpit::{Keyed, resume};
use super::context::Context;
use super::decisions::close::{self, ClosedDecision};
use super::decisions::show;
use super::perform::{Consent, Proposal, perform_as};
use super::{complete, examples};
use crate::core::decisions::{self, CloseDecision, ClosePlan, Decided};
use crate::core::error::Code;
use crate::core::gate::Verdict;
use crate::core::inbox::{AllowedAction, Filter, Inbox, Item};
use crate::core::records::decisions::DecisionStatus;
use crate::core::requests::{AnswerPlan, Answering, Dossier};
use crate::core::run::Snapshot;
use crate::core::store::{Project, RunId};
use crate::core::{cockpit, requests};
use crate::ui::{CommandError, Page, Reply, Result, Stream, Tone, text};

/// Walk through what waits on a person, most urgent first
///
/// Read each item, then approve it, reject it, answer it, waive it, skip it or quit. The token is
/// asked for once. When a run's last gate is cleared and the cockpit is on, this offers to resume
/// the run. It needs a terminal.
#[derive(clap::Args)]
#[command(after_help = examples(&["review", "review --run gift-cards"]))]
pub struct Args {
    /// Only this run: its id, or any part of it that matches one run
    #[arg(long, add = complete::runs())]
    run: Option<String>,

    /// Go on although the signing key is not the one on the project's records
    #[arg(long)]
    signing_changed: bool,
}

struct Review<'a> {
    context: &'a Context,
    project: Project,
    consent: Consent,
}

enum Turn {
    Answered(Reply),
    Skipped,
    Quit,
}

/// Puts a change to someone who has just read `seen`. It is shown again only if it is no longer
/// that.
struct AfterReading<'a, C, S> {
    change: &'a C,
    seen: &'a S,
}

pub fn run(context: &Context, args: Args) -> Result<Reply> {
    if !context.ui.is_interactive || context.ui.json {
        return Err(
            CommandError::new(Code::Usage, "review needs a terminal, and has no JSON")
                .hint("in a script, use `inbox --json` and the commands that it names"),
        );
    }
    let (mut passed, mut answered) = (HashSet::new(), 0);
    loop {
        // Read again each time: an answer can open or close other items, and so can the harness.
        let review = Review {
            context,
            project: context.project()?,
            consent: Consent {
                signing_changed: args.signing_changed,
                ..Consent::default()
            },
        };
        let only = args
            .run
            .as_ref()
            .map(|run| review.project.find_run(run))
            .transpose()?;
        context.check_key(&review.project, only.as_ref());
        let inbox = context.ui.working("Reading the runs", || {
            Inbox::read(&Snapshot::of(&review.project), only.as_ref(), Filter::All)
        })?;
        context.warn(&review.project, &inbox.problems);
        let inbox = inbox.value;
        let can_answer = |item: &&Item| {
            item.allowed_actions
                .iter()
                .any(|action| matches!(action, AllowedAction::Reject | AllowedAction::Resolve))
        };
        let waiting: Vec<_> = inbox
            .items
            .iter()
            .filter(can_answer)
            .filter(|item| !passed.contains(&item.id))
            .collect();
        let turn = match waiting.iter().min_by_key(|item| item.rank()) {
            Some(item) => review
                .take_turn(item, waiting.len())
                .map(|turn| (turn, Some(*item)))?,
            None => (Turn::Quit, None),
        };
        match turn {
            (Turn::Answered(reply), Some(item)) => {
                context.reply(&reply, false)?;
                if reply.error.is_none() {
                    answered += 1;
                    item.run_id
                        .iter()
                        .filter(|_| item.blocking)
                        .try_for_each(|run| review.offer_resume(run))?;
                }
            }
            (Turn::Skipped, Some(item)) => drop(passed.insert(item.id.clone())),
            _ => {
                let left = if inbox.items.is_empty() {
                    "Nothing waits on a person.".to_owned()
                } else {
                    format!(
                        "The inbox has {}.",
                        text::count(inbox.items.len(), "open item")
                    )
                };
                context.show(Stream::Err, |page| {
                    page.line(&format!(
                        "You answered {}. {left}",
                        text::count(answered, "item")
                    ))
                })?;
                return Ok(Reply::default());
            }
        }
    }
}

impl Review<'_> {
    /// A refusal ends only this turn: the item comes up again, to be retried or skipped.
    fn take_turn(&self, item: &Item, waiting: usize) -> Result<Turn> {
        Stream::Err.write("\n")?;
        self.context.show(Stream::Err, |page| {
            page.say(
                Tone::Faint,
                &format!("── {} to review ──", text::count(waiting, "item")),
            )
        })?;
        let snapshot = Snapshot::of(&self.project);
        let turn = match (&item.artifact, &item.reference) {
            (Some(artifact), _) => requests::reload(&snapshot, item.run_id.as_ref(), artifact)
                .map(|request| self.approval(&Dossier::of(&snapshot, request))),
            (None, id) => {
                let decision = decisions::find(
                    &snapshot,
                    id.as_deref().unwrap_or_default(),
                    item.run_id.as_ref().map(RunId::as_str),
                );
                decision
                    .map(|seen| self.decision(&seen, snapshot.run(&seen.run_id).goal().as_deref()))
            }
        };
        turn.unwrap_or_else(|unreadable| {
            self.context
                .reply(&Reply::default().failing(Some(unreadable.into())), false)
                .map(|_| Turn::Skipped)
        })
    }

    fn approval(&self, seen: &Dossier) -> Result<Turn> {
        self.context.show(Stream::Err, |page| {
            page.allow_pager();
            dossier::content(page, seen);
            page.gap();
        })?;
        self.context
            .show(Stream::Err, |page| dossier::summary(page, seen))?;
        self.choose(vec!["Approve".to_owned(), "Reject".to_owned()], |choice| {
            let (verdict, comment) = match choice {
                0 => (Verdict::Approve, None),
                _ => (
                    Verdict::Reject,
                    Some(self.context.ui.input("Why is it rejected")?)
                        .filter(|reason| !reason.is_empty()),
                ),
            };
            let answer = Answering {
                ids: vec![seen.approval.reference()],
                run: None,
                verdict,
                comment,
                sha256: None,
                amend: true,
                can_countersign: true,
            };
            let done = perform_as(
                self.context,
                &self.project,
                &answer,
                &AfterReading {
                    change: &answer,
                    seen,
                },
                self.consent,
            )?;
            Ok(done.reply(|approvals| Answers::new(self.context, approvals)))
        })
    }

    fn decision(&self, seen: &Decided, goal: Option<&str>) -> Result<Turn> {
        self.context
            .show(Stream::Err, |page| show::draw(page, seen, goal))?;
        let answers = close::choices(seen);
        self.choose([&answers[..], &["Waive".to_owned()]].concat(), |choice| {
            let (status, text) = match choice < answers.len() {
                true => (
                    DecisionStatus::Resolved,
                    close::chosen(self.context, seen, choice)?,
                ),
                false => (
                    DecisionStatus::Waived,
                    close::ask_reason_to_waive(self.context)?,
                ),
            };
            let change = CloseDecision {
                id: seen.decision_id.clone(),
                run: Some(seen.run_id.to_string()),
                status,
                text,
                amend: true,
                can_countersign: true,
            };
            Ok(perform_as(
                self.context,
                &self.project,
                &change,
                &AfterReading {
                    change: &change,
                    seen,
                },
                self.consent,
            )?
            .reply(ClosedDecision::from))
        })
    }

    /// Skipping comes first, so that a stray Enter changes nothing.
    fn choose(
        &self,
        answers: Vec<String>,
        answer: impl FnOnce(usize) -> Result<Reply>,
    ) -> Result<Turn> {
        Stream::Err.write("\n")?;
        let choices = [&["Skip".to_owned()], &answers[..], &["Quit".to_owned()]].concat();
        Ok(match self.context.ui.choose("What now", &choices)? {
            Some(0) => Turn::Skipped,
            Some(choice) if choice <= answers.len() => Turn::Answered(
                answer(choice - 1).unwrap_or_else(|error| Reply::default().failing(Some(error))),
            ),
            _ => Turn::Quit,
        })
    }

    fn offer_resume(&self, run: &RunId) -> Result<()> {
        if !cockpit::can_resume(&Snapshot::of(&self.project), run) {
            return Ok(());
        }
        Stream::Err.write("\n")?;
        let keyed = Keyed {
            run: Some(run.to_string()),
            key: None,
        };
        match resume::resume(
            self.context,
            &self.project,
            keyed,
            resume::Options::default(),
            self.consent,
        ) {
            Err(error) if error.code == Code::Declined => Ok(()),
            reply => self
                .context
                .reply(
                    &reply.unwrap_or_else(|error| Reply::default().failing(Some(error))),
                    false,
                )
                .map(drop),
        }
    }
}

impl AfterReading<'_, Answering, Dossier> {
    fn has_changed(&self, plan: &AnswerPlan) -> bool {
        plan.to_answer().any(|now| now.pins() != self.seen.pins())
    }
}

impl Proposal<AnswerPlan> for AfterReading<'_, Answering, Dossier> {
    fn exhibit(&self, plan: &AnswerPlan, page: &mut Page) {
        if self.has_changed(plan) {
            self.change.exhibit(plan, page);
        }
    }

    fn describe(&self, plan: &AnswerPlan, page: &mut Page) {
        if self.has_changed(plan) {
            self.change.describe(plan, page);
            page.say(
                Tone::Bad,
                "It changed while you were reading it. This is how it is now.",
            );
        }
    }

    fn question(&self, plan: &AnswerPlan) -> Option<String> {
        self.change.question(plan)
    }
}

impl Proposal<ClosePlan> for AfterReading<'_, CloseDecision, Decided> {
    fn describe(&self, plan: &ClosePlan, page: &mut Page) {
        if plan.decision != *self.seen {
            self.change.describe(plan, page);
        }
    }

    fn question(&self, plan: &ClosePlan) -> Option<String> {
        self.change.question(plan)
    }
}
