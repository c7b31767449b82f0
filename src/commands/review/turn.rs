//! Showing one item of a review, and taking the person's answer.

use std::cmp::Ordering;
use std::time::Duration;

use super::reading::{AfterReading, FirstLook};
use crate::commands::advice::HOW_TO_ENABLE;
use crate::commands::approvals::answer::Answers;
use crate::commands::approvals::call::what_would_stand;
use crate::commands::consent::Consent;
use crate::commands::context::Context;
use crate::commands::decisions::close::{self, ClosedDecision};
use crate::commands::decisions::show;
use crate::commands::identify;
use crate::commands::perform::{perform_as, present};
use crate::core::base::store::{Place, Project, RunId};
use crate::core::base::time::MINUTE;
use crate::core::calls::{Calls, EvaluatedCall};
use crate::core::desk::inbox::Item;
use crate::core::desk::requests::{self, Answering, RequestDetails};
use crate::core::gate::Verdict;
use crate::core::rstack::cockpit;
use crate::core::rstack::decisions::{self, CloseDecision, DecisionWithProof};
use crate::core::rstack::gates::{GateDetails, RunGate};
use crate::core::rstack::records::decisions::DecisionStatus;
use crate::core::rstack::run::Snapshot;
use crate::ui::{Choice, Reply, Result, Stream, Tone, text};

const STANDING: i64 = 60 * MINUTE;
const KEY_BOUNCE: Duration = Duration::from_millis(200);
/// Long enough that a key meant for an item which has just gone does not answer the next.
const REACTION: Duration = Duration::from_millis(1500);

pub(super) struct Review<'a> {
    pub context: &'a Context,
    pub place: &'a Place,
    pub consent: Consent,
    /// The review covers several projects, so each item names its own.
    pub is_one_of_many: bool,
    /// Called each second while the person thinks.
    pub meanwhile: &'a dyn Fn(),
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
                page.path("Project", &self.place.to_string());
            }
        })?;
        let run = item.run_id.as_ref();
        let turn = match (&item.artifact, self.place) {
            (None, Place::Project(project)) => {
                let snapshot = Snapshot::new(project);
                let id = item.reference.as_deref().unwrap_or_default();
                decisions::find(&snapshot, id, run.map(RunId::as_str)).map(|seen| {
                    self.decision(project, &seen, snapshot.run(&seen.run_id).goal().as_deref())
                })
            }
            (artifact, _) => {
                requests::reload(self.place, run, artifact.as_deref().unwrap_or_default())
                    .and_then(|request| RequestDetails::read(self.place, request))
                    .map(|seen| self.approval(&seen))
            }
        };
        turn.unwrap_or_else(|unreadable| {
            self.context
                .reply(&Reply::default().failing(Some(unreadable.into())), false)?;
            Ok(Turn::Skipped)
        })
    }

    fn approval(&self, seen: &RequestDetails) -> Result<Turn> {
        if let Some(error) = identify::lack_of_key(seen) {
            self.context
                .show(Stream::Err, |page| page.heading(&seen.request().title()))?;
            self.context
                .reply(&Reply::default().failing(Some(error.into())), false)?;
            return Ok(Turn::Skipped);
        }
        present(self.context, Stream::Err, &FirstLook, seen)?;
        let call = match seen {
            RequestDetails::Call(details) => Some(&*details.call),
            RequestDetails::Run(_) => None,
        };
        // A single key approves a call. Pause, so that a double press on the previous item cannot
        // answer this call.
        if call.is_some() {
            std::thread::sleep(KEY_BOUNCE);
        }
        let [yes, no] = match standing_approval(seen) {
            None => ["Approve", "Reject"],
            Some(gate) if gate.evidence_changed => ["Approve as it is now", "Withdraw"],
            Some(_) => ["Countersign", "Withdraw"],
        };
        let mut choices = vec![choice('a', yes), choice('r', no)];
        if let Some(covered) = call.and_then(|call| what_would_stand(call, STANDING)) {
            self.context.show(Stream::Err, |page| {
                page.say(Tone::Faint, &format!("[h] {covered}"))
            })?;
            choices.push(choice('h', "Approve for 1h"));
        }
        self.choose(choices, call, |index| match index {
            0 => self.answer(seen, Verdict::Approve, None),
            1 => self.answer(seen, Verdict::Reject, None),
            _ => self.answer(seen, Verdict::Approve, Some(STANDING)),
        })
    }

    fn answer(
        &self,
        seen: &RequestDetails,
        verdict: Verdict,
        stands_for: Option<i64>,
    ) -> Result<Reply> {
        let mut change = Answering {
            stands_for,
            amend: standing_approval(seen).is_some(),
            ..Answering::new(vec![seen.request().reference()], verdict)
        };
        if verdict == Verdict::Reject {
            let reason = self.context.ui.input("Why is it rejected")?;
            change.comment = Some(reason).filter(|reason| !reason.is_empty());
        }
        match seen {
            RequestDetails::Call(details) => change.sha256 = Some(details.call.log.sha256),
            RequestDetails::Run(details) if verdict == Verdict::Reject => {
                self.ask_about_the_work(details, &mut change)?
            }
            RequestDetails::Run(_) => {}
        }
        let proposal = AfterReading {
            change: &change,
            seen,
        };
        let given = perform_as(self.context, self.place, &change, &proposal, self.consent)?;
        Ok(given.reply(|answered| Answers::new(self.context, self.place, answered)))
    }

    /// Offer to send the work behind a rejected gate back, or else to tell the agent why.
    fn ask_about_the_work(&self, details: &GateDetails, change: &mut Answering) -> Result<()> {
        let ui = &self.context.ui;
        let mut tasks = details.reworkable.clone();
        let has_cockpit = self
            .place
            .project()
            .is_some_and(|project| cockpit::is_enabled(&Snapshot::new(project)).unwrap_or(false));
        if !has_cockpit && !tasks.is_empty() {
            self.context.show(Stream::Err, |page| {
                page.hint(&format!("to send work back, {HOW_TO_ENABLE}"))
            })?;
        }
        while has_cockpit && !tasks.is_empty() {
            let none = if change.rework.is_empty() {
                "Send nothing back"
            } else {
                "No more"
            };
            let labels: Vec<_> = [none.to_owned()]
                .into_iter()
                .chain(tasks.iter().map(ToString::to_string))
                .collect();
            let question = "Which task should be done again";
            let chosen = if labels.len() > 9 {
                ui.search(question, &labels)?
            } else {
                ui.choose(question, &labels)?
            };
            match chosen {
                Some(index @ 1..) => change.rework.push(tasks.remove(index - 1).to_string()),
                _ => break,
            }
        }
        let has_agent = details.request.run_id.is_some() && !details.request.kind.is_restore();
        if change.rework.is_empty()
            && change.comment.is_some()
            && has_agent
            && ui.confirm("Tell the agent that, too?")?
        {
            change.tell = change.comment.clone();
        }
        Ok(())
    }

    fn decision(
        &self,
        project: &Project,
        seen: &DecisionWithProof,
        goal: Option<&str>,
    ) -> Result<Turn> {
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
                self.close(project, seen, DecisionStatus::Resolved, text)
            }
            Ordering::Equal => {
                let reason = close::ask_reason_to_waive(self.context)?;
                self.close(project, seen, DecisionStatus::Waived, reason)
            }
            Ordering::Greater => self.close(project, seen, seen.status, seen.resolution.clone()),
        })
    }

    fn close(
        &self,
        project: &Project,
        seen: &DecisionWithProof,
        status: DecisionStatus,
        text: String,
    ) -> Result<Reply> {
        let has_task = Snapshot::new(project)
            .run(&seen.run_id)
            .readable_tasks()
            .iter()
            .any(|task| !task.has_passed());
        let tells = seen.is_pending()
            && status == DecisionStatus::Resolved
            && has_task
            && self.context.ui.confirm("Tell the agent that, too?")?;
        let tell = tells.then(|| format!("{} {text}", seen.question));
        let change = CloseDecision {
            id: seen.decision_id.clone(),
            run: Some(seen.run_id.to_string()),
            status,
            text,
            amend: !seen.is_pending(),
            tell,
            can_countersign: true,
        };
        let proposal = AfterReading {
            change: &change,
            seen,
        };
        let closed = perform_as(self.context, project, &change, &proposal, self.consent)?;
        Ok(closed.reply(ClosedDecision::from))
    }

    /// Nothing is selected at first, so a stray Enter neither answers nor skips.
    /// A call that is answered elsewhere, or withdrawn, leaves the screen by itself.
    fn choose(
        &self,
        answers: Vec<Choice>,
        call: Option<&EvaluatedCall>,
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
            (self.meanwhile)();
            if let Some(call) = call
                && (self.place.project().is_some() || looks % 5 == 0)
            {
                is_gone = Calls::at(self.place)
                    .reload(call)
                    .is_ok_and(|now| !now.state.needs_answer());
            }
            !is_gone
        };
        let chosen = self
            .context
            .ui
            .menu("What now", &choices, None, &mut is_wanted)?;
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

/// A gate that is up for review although it is approved.
fn standing_approval(seen: &RequestDetails) -> Option<&RunGate> {
    let RequestDetails::Run(details) = seen else {
        return None;
    };
    Some(&details.request).filter(|gate| gate.approval().is_some() && !gate.is_open())
}

fn choice(key: char, label: &str) -> Choice {
    Choice {
        key: Some(key),
        label: label.to_owned(),
    }
}
