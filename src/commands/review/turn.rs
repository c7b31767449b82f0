//! One item of a review: showing it, and taking the person's answer.

use std::cmp::Ordering;
use std::time::Duration;

use super::reading::{AfterReading, FirstLook};
use crate::commands::approvals::answer::Answers;
use crate::commands::approvals::give::give;
use crate::commands::context::Context;
use crate::commands::decisions::close::{self, ClosedDecision};
use crate::commands::decisions::show;
use crate::commands::perform::{Consent, perform_as, present};
use crate::core::base::store::{Project, RunId};
use crate::core::desk::inbox::Item;
use crate::core::gate::Verdict;
use crate::core::rstack::decisions::{self, CloseDecision, Decided};
use crate::core::rstack::gates::{self, Answering, Dossier, Request};
use crate::core::rstack::records::decisions::DecisionStatus;
use crate::core::rstack::run::Snapshot;
use crate::ui::{Choice, Reply, Result, Stream, Tone, text};

const KEY_BOUNCE: Duration = Duration::from_millis(200);
/// Long enough that a key meant for an item which has just gone does not answer the next.
const REACTION: Duration = Duration::from_millis(1500);

pub(super) struct Review<'a> {
    pub context: &'a Context,
    pub project: &'a Project,
    pub consent: Consent,
    /// There may be other projects, so this one is named.
    pub is_one_of_many: bool,
}

pub(super) enum Turn {
    Answered(Result<Reply>),
    Skipped,
    Quit,
}

impl Review<'_> {
    pub fn take_turn(&self, item: &Item, waiting: usize) -> Result<Turn> {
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
        let snapshot = Snapshot::of(self.project);
        let run = item.run_id.as_ref();
        let turn = match &item.artifact {
            Some(artifact) => gates::reload(&snapshot, run, artifact)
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
        let call = seen.request.call.as_ref();
        // One key approves a call, so a second press meant for the item before must not reach it.
        if call.is_some() {
            std::thread::sleep(KEY_BOUNCE);
        }
        let [yes, no] = if !is_standing_approval(&seen.request) {
            ["Approve", "Reject"]
        } else if seen.request.evidence_changed {
            ["Approve as it is now", "Withdraw"]
        } else {
            ["Countersign", "Withdraw"]
        };
        let choices = vec![choice('a', yes), choice('r', no)];
        self.choose(choices, call.map(|_| &seen.request), |index| {
            self.answer(seen, [Verdict::Approve, Verdict::Reject][index])
        })
    }

    fn answer(&self, seen: &Dossier, verdict: Verdict) -> Result<Reply> {
        let request = &seen.request;
        let mut change = Answering {
            ids: vec![request.reference()],
            run: None,
            verdict,
            comment: None,
            sha256: request.call.as_ref().map(|call| call.thread.sha256),
            evidence_sha256: None,
            tell: None,
            amend: is_standing_approval(request),
            can_countersign: true,
        };
        if verdict == Verdict::Reject {
            let reason = self.context.ui.input("Why is it rejected")?;
            change.comment = Some(reason).filter(|reason| !reason.is_empty());
            let has_task = request.task_id.is_some() && !request.kind.is_restore();
            if change.comment.is_some()
                && has_task
                && self.context.ui.confirm("Tell the agent that, too?")?
            {
                change.tell = change.comment.clone();
            }
        }
        let proposal = AfterReading {
            change: &change,
            seen,
        };
        let given = give(self.context, self.project, &change, &proposal, self.consent)?;
        Ok(given.reply(Answers::new))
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
        self.choose(choices, None, |index| match index.cmp(&waive) {
            Ordering::Less => {
                let text = close::chosen(self.context, seen, index)?;
                self.close(seen, DecisionStatus::Resolved, text)
            }
            Ordering::Equal => {
                let reason = close::ask_reason_to_waive(self.context)?;
                self.close(seen, DecisionStatus::Waived, reason)
            }
            Ordering::Greater => self.close(seen, seen.status, seen.resolution.clone()),
        })
    }

    fn close(&self, seen: &Decided, status: DecisionStatus, text: String) -> Result<Reply> {
        let change = CloseDecision {
            id: seen.decision_id.clone(),
            run: Some(seen.run_id.to_string()),
            status,
            text,
            amend: !seen.is_pending(),
            tell: None,
            can_countersign: true,
        };
        let proposal = AfterReading {
            change: &change,
            seen,
        };
        let closed = perform_as(self.context, self.project, &change, &proposal, self.consent)?;
        Ok(closed.reply(ClosedDecision::from))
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
        let mut is_gone = false;
        let mut looks = 0;
        let mut is_wanted = || {
            looks += 1;
            if let Some(call) = call
                && (self.project.remote.is_none() || looks % 5 == 0)
            {
                is_gone = gates::reload(&Snapshot::of(self.project), None, &call.artifact())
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

fn is_standing_approval(request: &Request) -> bool {
    request.approval().is_some() && !request.is_open()
}

fn choice(key: char, label: &str) -> Choice {
    Choice {
        key: Some(key),
        label: label.to_owned(),
    }
}
