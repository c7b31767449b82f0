//! The caller's side: asking or joining, waiting, and spending an approval.

use std::any::Any;
use std::cmp::Reverse;
use std::path::PathBuf;

use super::store::MAX_TRIES;
use super::thread::MAX_REQUEST_MIB;
use super::{Call, CallRequest, Ending, Judged, Note, Store, Thread};
use crate::core::base::digest::{self, Digest};
use crate::core::base::error::{CallError, Result, SignatureError};
use crate::core::base::store::{CallId, FormatVersion, Place, Problems, json};
use crate::core::base::time::Time;
use crate::core::calls::{Calls, Enforced, Trust};
use crate::core::gate::State;
use crate::core::trust::operators::Operators;
use crate::core::trust::signatures::Signers;

/// How many closed calls stay on the live list.
const LATEST: usize = 20;

pub struct CallOptions {
    pub call: Call,
    pub by: String,
    pub reason: Option<String>,
    pub program: String,
    pub is_dirty: bool,
    /// How long a request of its own would last, in milliseconds.
    pub lifetime: i64,
    /// When it will stop waiting, if that is before the request expires.
    pub until: Option<Time>,
    /// Ask anew despite a rejection.
    pub again: bool,
    /// Count only signatures by the keys in this file. It is read at each look, so that a key can
    /// be taken out.
    pub signers: Option<PathBuf>,
}

/// One caller's claim on one request.
pub struct Ticket<'p> {
    place: &'p Place,
    store: Box<dyn Store + 'p>,
    pub asking: CallOptions,
    /// The name on its notes, which anyone can read and so repeat.
    caller: String,
    /// The digest of the request that it has made or joined.
    request: Option<Digest>,
    /// The note with which it tried to spend that request, once it had found it approved.
    spend: Option<Note>,
    presence: Option<Box<dyn Any>>,
    signers: Option<Signers>,
    /// The thread has been seen to show those signers.
    has_shown_signers: bool,
    /// The request as it was last seen.
    pub latest: Option<Judged>,
    pub problems: Problems,
}

pub enum Progress {
    Waiting,
    /// This caller, and no other, has spent the approval.
    Granted,
}

impl<'p> Ticket<'p> {
    pub fn new(place: &'p Place, asking: CallOptions) -> Self {
        Self {
            place,
            store: Calls::at(place).store(),
            asking,
            caller: digest::random::<12>(),
            spend: None,
            request: None,
            signers: None,
            has_shown_signers: false,
            presence: None,
            latest: None,
            problems: Problems::default(),
        }
    }

    /// Go as far as can be gone without waiting. `check` is the last word before an approval is
    /// spent.
    pub fn advance(&mut self, check: &dyn Fn() -> Result<()>) -> Result<Progress> {
        self.read_signers()?;
        for _ in 0..MAX_TRIES {
            let Some(thread) = self.own_thread()? else {
                continue;
            };
            let enforced = self.count(thread)?;
            let judged = enforced.judged();
            self.problems.absorb(judged.thread.problems.clone());
            self.latest = Some(judged.clone());
            let thread = &judged.thread;
            let now = self.place.now();
            if self.must_note_signers(judged)? {
                self.store.add(
                    thread,
                    &Note::Signers {
                        signers: self.signers.clone(),
                    },
                )?;
                continue;
            }
            match &judged.state {
                // The push that seemed to fail had landed.
                State::Used if self.has_spent(judged) => return self.grant(check),
                State::Used | State::Withdrawn => (self.request, self.spend) = (None, None),
                State::Expired => return Err(CallError::Expired.into()),
                State::Rejected(answer) => {
                    return Err(CallError::Rejected {
                        by: answer.by.clone(),
                        reason: answer.comment.clone(),
                    }
                    .into());
                }
                _ if let Some(permit) = enforced.permit() => {
                    check()?;
                    let spend = self.spend.get_or_insert_with(|| Note::Used {
                        nonce: digest::random::<16>(),
                        by: self.asking.by.clone(),
                        at: now,
                    });
                    if permit.spend(&*self.store, spend)? {
                        self.latest = Some(Judged {
                            state: State::Used,
                            is_over: true,
                            is_waited_for: false,
                            ..judged.clone()
                        });
                        return self.grant(check);
                    }
                }
                _ => match self.waits(thread.request.expires_at)? {
                    Some(note) if !thread.notes.contains(&note) => {
                        self.store.add(thread, &note)?;
                    }
                    _ => return Ok(Progress::Waiting),
                },
            }
        }
        Err(CallError::Contended.into())
    }

    /// Stop waiting. With `withdraws`, the request ends too, unless another caller waits for it.
    pub fn leave(&mut self, withdraws: bool) -> Result<()> {
        let Some(id) = self.request.map(CallId::of) else {
            return Ok(());
        };
        let now = self.place.now();
        self.store.update(&id, &|thread| {
            let waiters = thread.waiters(now);

            // Withdrawing a rejected request would let the same call ask again.
            let is_open = || {
                self.judge(thread.clone()).is_ok_and(|judged| {
                    matches!(judged.state, State::Pending(_) | State::Approved(_))
                })
            };
            if withdraws && self.is_alone(thread) && is_open() {
                return Some(Note::Withdrawn {
                    by: self.asking.by.clone(),
                    at: now,
                });
            }
            waiters.contains(&self.caller.as_str()).then(|| Note::Left {
                caller: self.caller.clone(),
            })
        })?;
        self.presence = None;
        if let Some(thread) = self.store.read(&id)? {
            self.latest = Some(self.judge(thread)?);
        }
        Ok(())
    }

    /// Put on record how the work ended.
    pub fn end(&self, ending: Ending) -> Result<()> {
        let Some(id) = self.request.map(CallId::of) else {
            return Ok(());
        };
        self.store.update(&id, &|thread| {
            thread.ending().is_none().then(|| Note::Ended {
                at: self.place.now(),
                ending,
            })
        })
    }

    fn read_signers(&mut self) -> Result<()> {
        let signers = match &self.asking.signers {
            Some(file) => Some(Signers::read(file, self.place.now())?),
            None if matches!(self.place, Place::Remote(_)) => {
                return Err(SignatureError::NoSigners.into());
            }
            None => None,
        };
        let rule = &self.asking.call.rule;
        Trust::in_signers(signers.as_ref()).check(rule)?;
        let operators = match (self.place, &signers) {
            (Place::Project(project), None) => Operators::read(project)?,
            _ => Operators::default(),
        };
        for name in &rule.not_by {
            if !signers.as_ref().map_or(
                operators.is_empty() || operators.position(name).is_some(),
                |signers| signers.knows(name),
            ) {
                self.problems.notice(format!(
                    "nobody who can answer is named `{name}`, so excluding them changes nothing"
                ));
            }
        }
        let people = signers
            .as_ref()
            .map_or(operators.operators.len().max(1), Signers::people);
        if people < usize::from(rule.approvals.get()) {
            self.problems.notice(format!(
                "{} people must approve, and only {people} can",
                rule.approvals
            ));
        }
        self.has_shown_signers &= self.signers == signers;
        self.signers = signers;
        Ok(())
    }

    fn is_alone(&self, thread: &Thread) -> bool {
        !thread
            .waiters(self.place.now())
            .iter()
            .any(|other| *other != self.caller && self.store.may_be_alive(other))
    }

    fn count(&self, thread: Thread) -> Result<Enforced> {
        Enforced::count(
            &Calls::at(self.place),
            thread,
            Trust::in_signers(self.signers.as_ref()),
        )
    }

    fn judge(&self, thread: Thread) -> Result<Judged> {
        Ok(self.count(thread)?.judged().clone())
    }

    /// Approvers see a call judged by the signers that its thread names, so each caller notes its
    /// own there. Two callers with different signers would overwrite each other for ever. So one
    /// that has done it once does it again only if it is alone, or if the other's signers make a
    /// call look answered that it still waits for.
    fn must_note_signers(&mut self, call: &Judged) -> Result<bool> {
        let is_shown = call.thread.signers() == self.signers.as_ref();
        self.has_shown_signers |= is_shown;
        if is_shown || call.is_over {
            return Ok(false);
        }
        let is_hidden = call.state.needs_answer()
            && !Judged::as_shown(&Calls::at(self.place), call.thread.clone())?
                .state
                .needs_answer();
        Ok(is_hidden || !self.has_shown_signers || self.is_alone(&call.thread))
    }

    /// A push takes long enough for a file to change meanwhile.
    fn grant(&self, check: &dyn Fn() -> Result<()>) -> Result<Progress> {
        if let Place::Remote(_) = self.place
            && let Err(error) = check()
        {
            let _ = self.end(Ending::NotStarted);
            return Err(error);
        }
        Ok(Progress::Granted)
    }

    fn has_spent(&self, call: &Judged) -> bool {
        self.spend.is_some()
            && call.thread.closing_note() == self.spend.as_ref()
            && call.still_needed() == 0
    }

    /// `None` means that a race was lost, or that the request is gone.
    fn own_thread(&mut self) -> Result<Option<Thread>> {
        let thread = match self.request {
            Some(request) => self
                .store
                .read(&CallId::of(request))?
                .filter(|thread| thread.sha256 == request),
            None => self.join_or_ask()?,
        };
        self.request = thread.as_ref().map(|thread| thread.sha256);
        if thread.is_none() {
            self.spend = None;
        }
        Ok(thread)
    }

    fn join_or_ask(&mut self) -> Result<Option<Thread>> {
        let live = self.problems.take(self.store.live()?);
        let now = self.place.now();
        let mut joinable = Vec::new();
        for thread in live
            .iter()
            .filter(|thread| thread.request.call == self.asking.call)
        {
            let judged = self.judge(thread.clone())?;
            match judged.state {
                _ if judged.is_over => {}
                State::Rejected(_) if self.asking.again => {
                    self.store.add(thread, &Note::Replaced { at: now })?;
                    return Ok(None);
                }
                State::Rejected(_) => return Ok(Some(judged.thread)),
                _ if thread.request.expires_at <= now.plus(self.asking.lifetime) => {
                    joinable.push(judged)
                }
                _ => {}
            }
        }
        match joinable
            .into_iter()
            .min_by_key(|judged| (judged.still_needed(), judged.thread.request.asked_at))
        {
            Some(judged) => Ok(Some(judged.thread)),
            None => self.ask(&live, now),
        }
    }

    fn ask(&mut self, live: &[Thread], now: Time) -> Result<Option<Thread>> {
        let CallOptions {
            call,
            by,
            reason,
            program,
            is_dirty,
            lifetime,
            ..
        } = &self.asking;
        let request = CallRequest {
            version: FormatVersion,
            call: call.clone(),
            nonce: digest::random::<16>(),
            by: by.clone(),
            reason: reason.clone(),
            program: program.clone(),
            is_dirty: *is_dirty,
            asked_at: now,
            expires_at: now.plus(*lifetime),
        };
        let mut text = json::compact(&request);
        if text.len() > MAX_REQUEST_MIB << 20 || json::parse::<CallRequest>(&text).is_err() {
            return Err(CallError::TooLarge(MAX_REQUEST_MIB).into());
        }
        let id = CallId::of(Digest::of(&text));
        text.push('\n');
        let signers = self.signers.clone().map(|signers| Note::Signers {
            signers: Some(signers),
        });
        for note in signers.into_iter().chain(self.waits(request.expires_at)?) {
            text = text + &note.line() + "\n";
        }
        if !self.store.create(&id, &request.call, &text, live)? {
            return Ok(None);
        }

        let mut over: Vec<_> = live
            .iter()
            .filter(|thread| thread.over_since(now).is_some())
            .collect();
        over.sort_by_key(|thread| Reverse(thread.over_since(now)));
        // The next caller tidies what this one could not.
        let _ = self.store.retire(over.get(LATEST..).unwrap_or_default());
        self.store.read(&id)
    }

    /// The note that this caller waits, unless its time is up.
    fn waits(&mut self, expires_at: Time) -> Result<Option<Note>> {
        let until = self
            .asking
            .until
            .map_or(expires_at, |until| until.min(expires_at));
        if until <= self.place.now() {
            return Ok(None);
        }
        if self.presence.is_none() {
            self.presence = Some(self.store.attend(&self.caller)?);
        }
        Ok(Some(Note::Waits {
            caller: self.caller.clone(),
            until,
        }))
    }
}
