//! `review`

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use super::approvals::answer::Answers;
use super::approvals::give::give;
use super::approvals::{full_text, summary};
use super::changes::Changes;
use super::context::Context;
use super::decisions::close::{self, ClosedDecision};
use super::decisions::show;
use super::examples;
use super::listing::Scope;
use super::options::RemoteOption;
use super::perform::{Consent, Proposal, perform_as, present};
use crate::core::decisions::{CloseDecision, ClosePlan, Decided};
use crate::core::error::Code;
use crate::core::gate::Verdict;
use crate::core::inbox::{AllowedAction, Filter, Inbox, Item, NextStep};
use crate::core::records::decisions::DecisionStatus;
use crate::core::requests::{AnswerPlan, Answering, Dossier, Request};
use crate::core::run::Snapshot;
use crate::core::store::{Project, RunId};
use crate::core::{decisions, requests};
use crate::ui::{Choice, CommandError, Globals, Page, Reply, Result, Stream, Tone, text};

/// Walk through what waits on a person, most urgent first
///
/// Read each item, then approve it, reject it, answer it, skip it or quit, each with one letter. Answers that
/// have no proof come up too, to be countersigned or withdrawn. The token is asked for once. It needs a terminal.
#[derive(clap::Args)]
#[command(after_help = examples(&["review", "review --run gift-cards", "review --watch --all-projects"]))]
pub struct Args {
    #[command(flatten)]
    scope: Scope,
    #[command(flatten)]
    remote: RemoteOption,
    /// Stay open, and present each item as it arrives
    #[arg(long)]
    watch: bool,

    /// Go on although the signing key is not the one on the project's records
    #[arg(long)]
    signing_changed: bool,
}

const KEY_BOUNCE: Duration = Duration::from_millis(200);
/// Long enough that a key meant for an item which has just gone does not answer the next.
const REACTION: Duration = Duration::from_millis(1500);

struct Review<'a> {
    context: &'a Context,
    project: &'a Project,
    consent: Consent,
    /// There may be other projects, so this one is named.
    is_one_of_many: bool,
}

/// One project's open items.
struct Waiting {
    project: Project,
    globals: Globals,
    inbox: Inbox,
}

enum Turn {
    Answered(Result<Reply>),
    Skipped,
    Quit,
}

/// Puts a change to someone who has just read `seen`. It is shown again only if it is no longer that.
struct AfterReading<'a, C, S> {
    change: &'a C,
    seen: &'a S,
}

/// A request, as it is shown before any answer is chosen.
struct FirstLook;

pub fn run(context: &Context, args: Args) -> Result<Reply> {
    if !context.ui.is_interactive || context.ui.json {
        return Err(
            CommandError::new(Code::Usage, "review needs a terminal, and has no JSON")
                .hint("in a script, use `inbox --json` and the commands that it names"),
        );
    }
    context.use_remote(&args.remote)?;
    let consent = Consent {
        signing_changed: args.signing_changed,
        retries_token: true,
        ..Consent::default()
    };
    let (mut skipped, mut answered, mut tokens) = (HashSet::new(), 0, HashMap::new());
    let (mut changes, mut is_idle) = (args.watch.then(|| Changes::new(context)), false);
    let open = loop {
        if let Some(changes) = &mut changes {
            changes.cover(&args.scope.projects(context)?);
        }
        // Read again each time: an answer can open or close other items, and so can the harness.
        let all = args.scope.survey(context, |place| {
            Ok(
                Inbox::read(place.snapshot, place.only, Filter::All)?.map(|inbox| Waiting {
                    project: place.snapshot.project.clone(),
                    globals: place.globals.clone(),
                    inbox,
                }),
            )
        })?;
        let items: Vec<_> = all
            .iter()
            .flat_map(|own| own.inbox.items.iter().map(move |item| (own, item)))
            .collect();
        let name =
            |own: &Waiting, item: &Item| (own.project.root.as_path().to_owned(), item.occurrence());
        let waiting: Vec<_> = items
            .iter()
            .filter(|(own, item)| can_be_answered(item) && !skipped.contains(&name(own, item)))
            .collect();
        let Some((own, item)) = waiting.iter().min_by_key(|(_, item)| item.rank()) else {
            let Some(changes) = &changes else {
                break items.len();
            };
            if !std::mem::replace(&mut is_idle, true) {
                context.show(Stream::Err, |page| {
                    page.say(Tone::Faint, "Waiting for the next item. Ctrl-C stops.")
                })?;
            }
            if changes.wait(all.iter().map(|own| own.inbox.holds_until).min()) {
                continue;
            }
            break items.len();
        };
        if std::mem::take(&mut is_idle) {
            Stream::Err.write("\x07")?;
        }
        // A token that was typed for one project is never tried on another.
        let root = own.project.root.as_path().to_owned();
        context.typed_token.replace(tokens.remove(&root).flatten());
        let review = Review {
            context,
            project: &own.project,
            consent,
            is_one_of_many: args.scope.all_projects,
        };
        let turn = context.focused(&own.globals, || review.take_turn(item, waiting.len()))?;
        tokens.insert(root, context.typed_token.take());
        match turn {
            Turn::Answered(reply) => {
                // A refusal ends only this turn: the item comes up again, to be retried or skipped.
                let reply = reply.unwrap_or_else(|error| Reply::default().failing(Some(error)));
                answered += usize::from(reply.error.is_none());
                context.focused(&own.globals, || context.reply(&reply, false))?;
            }
            Turn::Skipped => {
                skipped.insert(name(own, item));
            }
            Turn::Quit => break items.len(),
        }
    };
    let left = if open == 0 {
        "Nothing waits on a person.".to_owned()
    } else {
        format!("The inbox has {}.", text::count(open, "open item"))
    };
    context.show(Stream::Err, |page| {
        page.line(&format!(
            "You answered {}. {left}",
            text::count(answered, "item")
        ))
    })?;
    Ok(Reply::default())
}

fn can_be_answered(item: &Item) -> bool {
    item.allowed_actions
        .iter()
        .any(|action| matches!(action, AllowedAction::Reject | AllowedAction::Resolve))
}

impl Review<'_> {
    fn take_turn(&self, item: &Item, waiting: usize) -> Result<Turn> {
        Stream::Err.write("\n")?;
        self.context.show(Stream::Err, |page| {
            page.say(
                Tone::Faint,
                &format!("── {} to review ──", text::count(waiting, "item")),
            );
            if self.is_one_of_many {
                page.path("Project", &self.project.name());
            }
        })?;
        let (snapshot, run) = (Snapshot::of(self.project), item.run_id.as_ref());
        let turn = match &item.artifact {
            Some(artifact) => requests::reload(&snapshot, run, artifact)
                .map(|request| self.approval(&Dossier::of(&snapshot, request))),
            None => decisions::find(
                &snapshot,
                item.reference.as_deref().unwrap_or_default(),
                run.map(RunId::as_str),
            )
            .map(|seen| self.decision(&seen, snapshot.run(&seen.run_id).goal().as_deref())),
        };
        turn.unwrap_or_else(|unreadable| {
            self.context
                .reply(&Reply::default().failing(Some(unreadable.into())), false)?;
            Ok(Turn::Skipped)
        })
    }

    fn approval(&self, seen: &Dossier) -> Result<Turn> {
        present(self.context, Stream::Err, &FirstLook, seen)?;
        let call = seen.approval.call.as_ref();
        // One key approves a call, so a second press meant for the item before must not reach it.
        if call.is_some() {
            std::thread::sleep(KEY_BOUNCE);
        }
        let stands = seen.approval.approval().is_some() && !seen.approval.is_open();
        let [yes, no] = match stands {
            true if seen.approval.evidence_changed => ["Approve as it is now", "Withdraw"],
            true => ["Countersign", "Withdraw"],
            false => ["Approve", "Reject"],
        };
        self.choose(
            vec![choice('a', yes), choice('r', no)],
            Some(&seen.approval).filter(|request| request.call.is_some()),
            |index| {
                let verdict = if index == 0 {
                    Verdict::Approve
                } else {
                    Verdict::Reject
                };
                let (mut comment, mut tell) = (None, None);
                if verdict == Verdict::Reject {
                    comment = Some(self.context.ui.input("Why is it rejected")?)
                        .filter(|reason| !reason.is_empty());
                    let has_task =
                        seen.approval.task_id.is_some() && !seen.approval.kind.is_restore();
                    if comment.is_some()
                        && has_task
                        && self.context.ui.confirm("Tell the agent that, too?")?
                    {
                        tell = comment.clone();
                    }
                }
                let change = Answering {
                    ids: vec![seen.approval.reference()],
                    run: None,
                    verdict,
                    comment,
                    sha256: call.map(|call| call.thread.sha256),
                    evidence_sha256: None,
                    tell,
                    amend: stands,
                    can_countersign: true,
                };
                Ok(give(
                    self.context,
                    self.project,
                    &change,
                    &AfterReading {
                        change: &change,
                        seen,
                    },
                    self.consent,
                )?
                .reply(Answers::new))
            },
        )
    }

    fn decision(&self, seen: &Decided, goal: Option<&str>) -> Result<Turn> {
        self.context.show(Stream::Err, |page| {
            show::draw(page, seen, goal);
            page.gap();
        })?;
        let mut choices = Choice::numbered(close::choices(seen));
        let waive = choices.len();
        choices.push(choice('w', "Waive"));
        if !seen.is_pending() {
            choices.push(choice('a', "Countersign"));
        }
        self.choose(choices, None, |index| {
            let (status, text) = match index.cmp(&waive) {
                std::cmp::Ordering::Less => (
                    DecisionStatus::Resolved,
                    close::chosen(self.context, seen, index)?,
                ),
                std::cmp::Ordering::Equal => (
                    DecisionStatus::Waived,
                    close::ask_reason_to_waive(self.context)?,
                ),
                std::cmp::Ordering::Greater => (seen.status, seen.resolution.clone()),
            };
            let change = CloseDecision {
                id: seen.decision_id.clone(),
                run: Some(seen.run_id.to_string()),
                status,
                text,
                amend: !seen.is_pending(),
                tell: None,
                can_countersign: true,
            };
            Ok(perform_as(
                self.context,
                self.project,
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
    /// A call that is answered elsewhere, or withdrawn, leaves the screen by itself.
    fn choose(
        &self,
        answers: Vec<Choice>,
        call: Option<&Request>,
        answer: impl FnOnce(usize) -> Result<Reply>,
    ) -> Result<Turn> {
        let count = answers.len();
        let choices: Vec<_> = [choice('s', "Skip")]
            .into_iter()
            .chain(answers)
            .chain([choice('q', "Quit")])
            .collect();
        let (mut is_gone, mut looks) = (false, 0);
        let mut is_wanted = || {
            looks += 1;
            if let Some(call) = call
                && (self.project.remote.is_none() || looks % 5 == 0)
            {
                is_gone = requests::reload(&Snapshot::of(self.project), None, &call.artifact())
                    .is_ok_and(|now| !now.is_open());
            }
            !is_gone
        };
        let chosen = self.context.ui.menu("What now", &choices, &mut is_wanted)?;
        if is_gone {
            self.context.show(Stream::Err, |page| {
                page.say(
                    Tone::Warning,
                    "It no longer waits: it was answered elsewhere, withdrawn, or has expired.",
                )
            })?;
            std::thread::sleep(REACTION);
            return Ok(Turn::Skipped);
        }
        Ok(match chosen {
            Some(0) => Turn::Skipped,
            Some(index) if index <= count => Turn::Answered(answer(index - 1)),
            _ => Turn::Quit,
        })
    }
}

fn choice(key: char, label: &str) -> Choice {
    Choice {
        key: Some(key),
        label: label.to_owned(),
    }
}

impl Proposal<Dossier> for FirstLook {
    fn describe(&self, dossier: &Dossier, page: &mut Page) {
        summary::draw(page, dossier);
    }

    fn exhibit(&self, dossier: &Dossier, page: &mut Page) {
        full_text::draw(page, dossier);
    }

    fn question(&self, _: &Dossier) -> Option<String> {
        None
    }
}

impl AfterReading<'_, Answering, Dossier> {
    fn has_changed(&self, plan: &AnswerPlan) -> bool {
        self.seen.approval.call.is_none()
            && plan.to_answer().any(|now| now.pins() != self.seen.pins())
    }
}

impl Proposal<AnswerPlan> for AfterReading<'_, Answering, Dossier> {
    fn describe(&self, plan: &AnswerPlan, page: &mut Page) {
        if self.has_changed(plan) {
            return self.change.describe(plan, page);
        }
        for told in plan.to_tell() {
            summary::told(page, told);
        }
    }

    fn exhibit(&self, plan: &AnswerPlan, page: &mut Page) {
        if self.has_changed(plan) {
            self.change.exhibit(plan, page);
        }
    }

    fn next_steps(&self, snapshot: &Snapshot, plan: &AnswerPlan) -> Vec<NextStep> {
        self.change.next_steps(snapshot, plan)
    }

    fn caveat(&self, plan: &AnswerPlan) -> Option<String> {
        let changed = self
            .has_changed(plan)
            .then(|| "It changed while you were reading it, and is now as above.".to_owned());
        changed
            .into_iter()
            .chain(self.change.caveat(plan))
            .reduce(|first, second| format!("{first} {second}"))
    }

    fn question(&self, plan: &AnswerPlan) -> Option<String> {
        // A call cannot have changed, so the key was the answer.
        if self.seen.approval.call.is_some() && !self.seen.is_from_elsewhere {
            None
        } else {
            self.change.question(plan)
        }
    }
}

impl Proposal<ClosePlan> for AfterReading<'_, CloseDecision, Decided> {
    fn describe(&self, plan: &ClosePlan, page: &mut Page) {
        if plan.decision != *self.seen {
            return self.change.describe(plan, page);
        }
        page.toned_field("Answer", Tone::Strong, &text::defuse(&self.change.text));
    }

    fn question(&self, plan: &ClosePlan) -> Option<String> {
        self.change.question(plan)
    }
}
