//! Asking a person about a held call, and waiting for the answer.

use std::cell::RefCell;
use std::time::Instant;

use serde_json::Value;

use super::notice;
use super::options::HookOptions;
use crate::commands::environment;
use crate::commands::waiter::{self, WaitHooks, Waiter};
use crate::core::base::error::{self, CallError, Error};
use crate::core::base::store::Place;
use crate::core::base::store::Problems;
use crate::core::base::store::remote::Address;
use crate::core::calls::EvaluatedCall;
use crate::core::calls::{CallRequest, Ending, PendingCall};
use crate::core::desk::hook::{Asker, HeldCall};
use crate::core::desk::watchers::Watcher;
use crate::core::guard::judge::Evaluation;
use crate::core::guard::log::CallOutcome;
use crate::platform;
use crate::ui::Result;

pub struct Asking<'a> {
    pub options: &'a HookOptions,
    /// The process of the agent that is waiting for us.
    pub parent: u32,
    pub started: Instant,
}

/// How a held call ended, with the reason that the agent is given.
pub enum Answer {
    Yes(&'static str),
    No(String),
    /// The agent is to ask the person itself, with this decision.
    Prompt(Value),
    /// What was approved is no longer what would happen.
    Changed,
}

struct Waiting<'a> {
    held: &'a HeldCall<'a>,
    place: &'a Place,
    parent: u32,
    /// The evaluation made just before the approval was spent.
    evaluation: RefCell<Evaluation>,
    is_announced: bool,
}

impl Asking<'_> {
    pub fn ask(&self, held: &HeldCall) -> Result<Answer> {
        let hook = held.hook;
        let longest = self.options.longest_wait();
        let place = match self.options.remote.typed() {
            Some(typed) => Place::Remote(waiter::remote(
                Address::find(&typed, &hook.guard.site(hook.call).root)?,
                Some(longest),
            )?),
            None => match hook.guard.place_to_ask()? {
                Some(project) => Place::Project(project),
                None => {
                    hook.log(held.evaluation, CallOutcome::Unanswered, None);
                    return Ok(Answer::No(held.with_nowhere_to_ask()));
                }
            },
        };
        if hook.is_part_of_approved_call(&place) {
            return Ok(Answer::Yes(HeldCall::APPROVED));
        }

        let timeout = longest.saturating_sub(self.started.elapsed());
        let asker = Asker {
            user: environment::user_name(&hook.call.cwd),
            timeout,
        };
        let mut pending = PendingCall::new(&place, held.asking(&place, asker)?);
        if let Some(earlier) = pending.standing_approval()? {
            let guesses = &held.evaluation.loss.guesses;
            if !guesses.is_empty() {
                return Ok(Answer::No(
                    hook.deny_guess(held.evaluation, guesses.values()),
                ));
            }
            let may_run = hook.let_through(
                held.evaluation,
                CallOutcome::Standing,
                Some(earlier.to_string()),
            );
            return Ok(if may_run {
                Answer::Yes(HeldCall::COVERED)
            } else {
                Answer::Changed
            });
        }

        // Claude Code sets this to 1 only while a person is at its terminal.
        if environment::text("CLAUDE_CODE_SESSION_ATTENDED").as_deref() == Some("1")
            && let Some(question) = held.question(&place)
            && !pending.was_asked_for()?
        {
            let is_saved = hook.let_through(held.evaluation, CallOutcome::Prompted, None);
            return Ok(if is_saved {
                Answer::Prompt(question)
            } else {
                Answer::Changed
            });
        }

        let mut waiting = Waiting {
            held,
            is_announced: false,
            place: &place,
            parent: self.parent,
            evaluation: RefCell::default(),
        };
        match Waiter::new(&place, Some(timeout))?.wait(&mut pending, &mut waiting) {
            Ok(()) => {
                let request = pending.latest.as_ref().map(|call| call.log.id.to_string());
                if hook.let_through(&waiting.evaluation.borrow(), CallOutcome::Approved, request) {
                    return Ok(Answer::Yes(HeldCall::APPROVED));
                }
                // The approver was promised a copy, so they are asked again.
                let _ = pending.end(Ending::NotStarted);
                Ok(Answer::Changed)
            }
            Err(Error::Call(CallError::Changed(_))) if pending.latest.is_some() => {
                Ok(Answer::Changed)
            }
            Err(error) => Ok(Answer::No(held.refusal(
                &place,
                error,
                pending.latest.as_ref(),
            )?)),
        }
    }
}

impl WaitHooks for Waiting<'_> {
    fn check(&self, asked: &CallRequest) -> error::Result<()> {
        self.evaluation
            .replace(self.held.judge_again(self.place, asked)?);
        Ok(())
    }

    fn waits(&mut self, _: &EvaluatedCall, _: &Problems) {
        let is_watched = |project| !Watcher::all_of(project).is_empty();
        if !self.is_announced
            && self
                .place
                .project()
                .is_some_and(|project| !is_watched(project))
        {
            self.is_announced = true;
            notice::show(self.held.hook.agent);
        }
    }

    /// A shell may stand between us, and outlive the agent.
    fn is_abandoned(&self) -> bool {
        platform::parent_id() != self.parent || platform::is_stdout_closed()
    }
}
