//! Asking a person about a held call, and waiting for the answer.

use std::cell::RefCell;
use std::time::Instant;

use super::options::HookOptions;
use crate::commands::environment;
use crate::commands::waiter::{self, WaitHooks, Waiter};
use crate::core::base::error::{self, CallError, Error};
use crate::core::base::store::Place;
use crate::core::base::store::remote::Address;
use crate::core::calls::{CallRequest, Ending, Ticket};
use crate::core::desk::hook::{Asker, Held};
use crate::core::guard::judge::Judgement;
use crate::core::guard::log::CallOutcome;
use crate::platform;
use crate::ui::Result;

pub struct Asking<'a> {
    pub options: &'a HookOptions,
    /// The process of the agent that is waiting for us.
    pub parent: u32,
    pub started: Instant,
}

/// With what the agent is told.
pub enum Answer {
    Yes(&'static str),
    No(String),
    /// What was approved is no longer what would happen.
    Changed,
}

struct Waiting<'a> {
    held: &'a Held<'a>,
    place: &'a Place,
    parent: u32,
    /// As it was judged just before its approval was spent.
    judgement: RefCell<Judgement>,
}

impl Asking<'_> {
    pub fn ask(&self, held: &Held) -> Result<Answer> {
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
                    hook.log(held.judgement, CallOutcome::Unanswered, None);
                    return Ok(Answer::No(held.with_nowhere_to_ask()));
                }
            },
        };
        if hook.is_part_of_approved_call(&place) {
            return Ok(Answer::Yes(Held::APPROVED));
        }

        let timeout = longest.saturating_sub(self.started.elapsed());
        let asker = Asker {
            user: environment::user_name(&hook.call.cwd),
            timeout,
        };
        let mut ticket = Ticket::new(&place, held.asking(&place, asker)?);
        if let Some(earlier) = ticket.standing_approval()? {
            let guesses = &held.judgement.loss.guesses;
            if !guesses.is_empty() {
                return Ok(Answer::No(
                    hook.deny_guess(held.judgement, guesses.values()),
                ));
            }
            hook.let_through(
                held.judgement,
                CallOutcome::Standing,
                Some(earlier.to_string()),
            )?;
            return Ok(Answer::Yes(Held::COVERED));
        }

        let mut waiting = Waiting {
            held,
            place: &place,
            parent: self.parent,
            judgement: RefCell::default(),
        };
        match Waiter::new(&place, Some(timeout))?.wait(&mut ticket, &mut waiting) {
            Ok(()) => {
                let request = ticket
                    .latest
                    .as_ref()
                    .map(|call| call.thread.id.to_string());
                let kept =
                    hook.let_through(&waiting.judgement.borrow(), CallOutcome::Approved, request);
                kept.inspect_err(|_| drop(ticket.end(Ending::NotStarted)))?;
                Ok(Answer::Yes(Held::APPROVED))
            }
            Err(Error::Call(CallError::Changed(_))) if ticket.latest.is_some() => {
                Ok(Answer::Changed)
            }
            Err(error) => Ok(Answer::No(held.refusal(
                &place,
                error,
                ticket.latest.as_ref(),
            )?)),
        }
    }
}

impl WaitHooks for Waiting<'_> {
    fn check(&self, asked: &CallRequest) -> error::Result<()> {
        self.judgement
            .replace(self.held.judge_again(self.place, asked)?);
        Ok(())
    }

    /// A shell may stand between us, and outlive the agent.
    fn is_abandoned(&self) -> bool {
        platform::parent_id() != self.parent || platform::is_stdout_closed()
    }
}
