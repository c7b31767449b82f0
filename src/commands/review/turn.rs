//! Showing one item of a review, and taking the person's answer.

use std::cmp::Ordering;
use std::ops::ControlFlow::{self, Break, Continue};
use std::time::Duration;

use super::reading::AfterReading;
use crate::commands::advice::HOW_TO_ENABLE;
use crate::commands::approvals::answer::Answers;
use crate::commands::approvals::call::what_would_stand;
use crate::commands::approvals::call_text::CallText;
use crate::commands::approvals::{draw_particulars, draw_reminder, draw_rest, draw_summary};
use crate::commands::consent::Consent;
use crate::commands::context::Context;
use crate::commands::decisions::close::{self, ClosedDecision};
use crate::commands::decisions::show;
use crate::commands::identify;
use crate::commands::perform::perform_as;
use crate::commands::perform::require_yes;
use crate::core::base::js;
use crate::core::base::store::{Place, Project, RunId};
use crate::core::base::time::MINUTE;
use crate::core::calls::{Calls, EvaluatedCall};
use crate::core::desk::inbox::Item;
use crate::core::desk::requests::Request;
use crate::core::desk::requests::{self, Answering, RequestDetails};
use crate::core::gate::Verdict;
use crate::core::guard::rules;
use crate::core::rstack::cockpit;
use crate::core::rstack::decisions::{self, CloseDecision, DecisionWithProof};
use crate::core::rstack::gates::{GateDetails, RunGate};
use crate::core::rstack::records::decisions::DecisionStatus;
use crate::core::rstack::run::Snapshot;
use crate::ui::{Choice, Reply, Result, Stream, Tone, text};

const STANDING: i64 = 60 * MINUTE;
/// The count, the gap, the menu and the question that stand around a first screen.
const MENU_ROWS: usize = 5;
const KEY_BOUNCE: Duration = Duration::from_millis(200);
/// Long enough that a key meant for an item which has just gone does not answer the next.
const REACTION: Duration = Duration::from_millis(1500);

pub(super) struct Review<'a> {
    pub context: &'a Context,
    pub place: &'a Place,
    pub consent: Consent,
    /// The review covers several projects, so each item names its own.
    pub is_one_of_many: bool,
    /// How many other items there were to review, when this one was chosen.
    pub others: usize,
    /// How many there are now. It is called each second while the person thinks.
    pub count_others: &'a dyn Fn() -> usize,
}

pub(super) enum Turn {
    Answered(Result<Reply>),
    Skipped,
    Quit,
}

impl Review<'_> {
    pub fn take_turn(&self, item: &Item) -> Result<Turn> {
        Stream::Err.write("\n")?;
        self.context.show(Stream::Err, |page| {
            page.say(
                Tone::Faint,
                &format!("── {} to review ──", text::count(self.others + 1, "item")),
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
        let mut has_seen_all = self.draw_first_screen(seen)?;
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
        let mut choices = vec![choice('a', yes), choice('r', no), choice('v', "View")];
        if let Some(covered) = call.and_then(|call| what_would_stand(call, STANDING)) {
            self.context.show(Stream::Err, |page| {
                page.say(Tone::Faint, &format!("[h] {covered}"))
            })?;
            choices.push(choice('h', "For 1h"));
        }
        let exception = call.and_then(|call| self.exception(call));
        choices.extend(exception.map(|_| choice('e', "Make an exception")));
        let whereabouts = self.whereabouts(&seen.request());
        loop {
            let index = match self.choose(&choices, &whereabouts, call)? {
                Continue(index) => index,
                Break(turn) => return Ok(turn),
            };
            let answer = |verdict, stands_for| self.answer(seen, verdict, stands_for, has_seen_all);
            return Ok(Turn::Answered(match (choices[index].key, exception) {
                (Some('a'), _) => answer(Verdict::Approve, None),
                (Some('r'), _) => answer(Verdict::Reject, None),
                (Some('h'), _) => answer(Verdict::Approve, Some(STANDING)),
                (Some('e'), Some((owner, text))) => {
                    self.except(owner, text, &whereabouts, || answer(Verdict::Approve, None))
                }
                _ => {
                    self.draw_all(seen)?;
                    has_seen_all = true;
                    continue;
                }
            }));
        }
    }

    /// Draw it with no pager, so that the choices stand right beneath. Gives false if that cuts a call short.
    fn draw_first_screen(&self, seen: &RequestDetails) -> Result<bool> {
        let mut is_whole = true;
        self.context.show(Stream::Err, |page| {
            draw_summary(page, seen);
            if let RequestDetails::Call(details) = seen {
                is_whole =
                    CallText::new(&details.call.log.request.call.work, &details.files).fits(page);
            }
            if Stream::Err
                .height()
                .is_some_and(|height| page.height() + MENU_ROWS > height)
            {
                page.gap();
                draw_reminder(page, seen);
            }
            page.gap();
        })?;
        Ok(is_whole)
    }

    fn draw_all(&self, seen: &RequestDetails) -> Result<()> {
        self.context.show(Stream::Err, |page| {
            page.allow_pager();
            draw_rest(page, seen);
            draw_particulars(page, seen);
            page.gap();
        })?;
        self.context
            .show(Stream::Err, |page| {
                draw_reminder(page, seen);
                page.gap();
            })
            .map(drop)
    }

    /// The run of a gate, or the checkout of a call, by a short name.
    fn whereabouts(&self, request: &Request) -> String {
        let folder = match (request, request.run_id()) {
            (_, Some(run)) => return self.context.names().short(run.as_str()).to_owned(),
            (Request::Call(call), _) => {
                let request = &call.log.request;
                let scene = request.scene.as_ref();
                scene
                    .and_then(|scene| scene.checkout.clone().or(scene.repository.clone()))
                    .unwrap_or(request.call.folder.clone())
            }
            (Request::Run(_), None) => self.place.to_string(),
        };
        js::cut(
            folder
                .rsplit('/')
                .find(|part| !part.is_empty())
                .unwrap_or("/"),
            30,
        )
        .to_owned()
    }

    /// The exceptions that would free this call for good, and whose rules would take them.
    fn exception<'c>(&'c self, call: &'c EvaluatedCall) -> Option<(&'c Project, &'c str)> {
        let (owner, text) = (
            self.place.project()?,
            call.log.request.scene.as_ref()?.exception.as_deref()?,
        );
        (call.signers.is_none() && call.quorum() == 1 && rules::check_file(owner, text).is_ok())
            .then_some((owner, text))
    }

    /// The approval comes before the write, since only it proves who is answering.
    fn except(
        &self,
        owner: &Project,
        text: &str,
        whereabouts: &str,
        approve: impl FnOnce() -> Result<Reply>,
    ) -> Result<Reply> {
        let file = rules::file_of(owner);
        self.context.show(Stream::Err, |page| {
            page.line(&format!("This would be added to {file}:"));
            page.exact(text.trim_end(), usize::MAX, |_| Tone::Strong);
        })?;
        require_yes(
            self.context,
            &format!("Approve this call in {whereabouts}, and from now on all that this matches?"),
        )?;
        let reply = approve()?;
        rules::append_exception(owner, text)?;
        self.context.show(Stream::Err, |page| {
            page.line("The exception is added. To be asked again, delete it there.")
        })?;
        Ok(reply)
    }

    fn answer(
        &self,
        seen: &RequestDetails,
        verdict: Verdict,
        stands_for: Option<i64>,
        has_seen_all: bool,
    ) -> Result<Reply> {
        let whereabouts = &self.whereabouts(&seen.request());
        let mut change = Answering {
            stands_for,
            amend: standing_approval(seen).is_some(),
            ..Answering::new(vec![seen.request().reference()], verdict)
        };
        if verdict == Verdict::Reject {
            let reason = self
                .context
                .ui
                .reason(&format!("Why is it rejected ({whereabouts}; Esc cancels)"))?;
            change.comment = Some(reason).filter(|reason| !reason.is_empty());
        }
        match seen {
            RequestDetails::Call(details) => change.sha256 = Some(details.call.log.sha256),
            RequestDetails::Run(details) if verdict == Verdict::Reject => {
                self.ask_about_the_work(details, whereabouts, &mut change)?
            }
            RequestDetails::Run(_) => {}
        }
        let proposal = AfterReading {
            change: &change,
            seen,
            whereabouts,
            has_seen_all,
        };
        let given = perform_as(self.context, self.place, &change, &proposal, self.consent)?;
        Ok(given.reply(|answered| Answers::new(self.context, self.place, answered)))
    }

    /// Offer to send the work behind a rejected gate back, or else to tell the agent why.
    fn ask_about_the_work(
        &self,
        details: &GateDetails,
        whereabouts: &str,
        change: &mut Answering,
    ) -> Result<()> {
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
            let question = &format!("Which task of {whereabouts} should be done again");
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
            && ui.confirm(&format!("Tell the agent of {whereabouts} that, too?"))?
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
        choices.push(choice('w', "Waive: it needs no answer"));
        if !seen.is_pending() {
            choices.push(choice('a', "Countersign"));
        }
        let whereabouts = &self.context.names().short(seen.run_id.as_str()).to_owned();
        let index = match self.choose(&choices, whereabouts, None)? {
            Continue(index) => index,
            Break(turn) => return Ok(turn),
        };
        let answer = match index.cmp(&waive) {
            Ordering::Less => close::chosen(self.context, seen, index)
                .map(|text| (DecisionStatus::Resolved, text)),
            Ordering::Equal => close::ask_reason_to_waive(self.context)
                .map(|reason| (DecisionStatus::Waived, reason)),
            Ordering::Greater => Ok((seen.status, seen.resolution.clone())),
        };
        Ok(Turn::Answered(answer.and_then(|(status, text)| {
            self.close(project, seen, whereabouts, status, text)
        })))
    }

    fn close(
        &self,
        project: &Project,
        seen: &DecisionWithProof,
        whereabouts: &str,
        status: DecisionStatus,
        text: String,
    ) -> Result<Reply> {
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
            whereabouts,
            has_seen_all: true,
        };
        let closed = perform_as(self.context, project, &change, &proposal, self.consent)?;
        Ok(closed.reply(ClosedDecision::from))
    }

    /// Nothing is selected at first, so a stray Enter neither answers nor skips.
    /// A call that is answered elsewhere, or withdrawn, leaves the screen by itself.
    fn choose(
        &self,
        answers: &[Choice],
        whereabouts: &str,
        call: Option<&EvaluatedCall>,
    ) -> Result<ControlFlow<Turn, usize>> {
        let choices = [&[choice('s', "Skip")], answers, &[choice('q', "Quit")]].concat();
        let mut is_waited_for = call.is_some_and(|call| call.is_waited_for);
        let first = question(whereabouts, is_waited_for, self.others);
        let mut is_gone = false;
        let mut looks = 0;
        let mut update = || {
            looks += 1;
            if let Some(call) = call
                && (self.place.project().is_some() || looks % 5 == 0)
                && let Ok(now) = Calls::at(self.place).reload(call)
            {
                (is_gone, is_waited_for) = (!now.state.needs_answer(), now.is_waited_for);
            }
            (!is_gone).then(|| question(whereabouts, is_waited_for, (self.count_others)()))
        };
        let chosen = self.context.ui.menu(&first, &choices, None, &mut update)?;
        if is_gone {
            self.context.show(Stream::Err, |page| {
                page.say(
                    Tone::Warning,
                    "It no longer waits: it was answered elsewhere, withdrawn, or has expired.",
                )
            })?;
            std::thread::sleep(REACTION);
            return Ok(Break(Turn::Skipped));
        }
        Ok(match chosen {
            Some(0) => Break(Turn::Skipped),
            Some(index) if index <= answers.len() => Continue(index - 1),
            _ => Break(Turn::Quit),
        })
    }
}

fn question(whereabouts: &str, is_waited_for: bool, others: usize) -> String {
    let caller = if is_waited_for {
        "; its caller waits"
    } else {
        ""
    };
    let others = if others > 0 {
        format!("; {others} more to review")
    } else {
        String::new()
    };
    format!("What now ({whereabouts}{caller}{others})")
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
