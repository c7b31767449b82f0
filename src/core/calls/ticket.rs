//! The caller's side: asking or joining, waiting, and spending an approval.

use std::any::Any;
use std::cmp::Reverse;

use super::store::MAX_TRIES;
use super::thread::MAX_REQUEST_MIB;
use super::{Call, CallRequest, Ending, Judged, Note, Store, Thread, store};
use crate::core::digest::{self, Digest};
use crate::core::error::{CallError, Result};
use crate::core::gate::State;
use crate::core::run::Snapshot;
use crate::core::store::{CallId, FormatVersion, Problems, Project, json};
use crate::core::time::Time;

/// How many closed calls stay on the live list.
const LATEST: usize = 20;

pub struct Wish {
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
}

/// One caller's claim on one request.
pub struct Ticket<'p> {
    project: &'p Project,
    store: Box<dyn Store + 'p>,
    pub wish: Wish,
    /// Tells this caller's notes from all others', so that it knows its own spend when it sees it.
    caller: String,
    /// The digest of the request that it has made or joined.
    request: Option<Digest>,
    presence: Option<Box<dyn Any>>,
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
    pub fn new(project: &'p Project, wish: Wish) -> Self {
        Self {
            project,
            store: store(project),
            wish,
            caller: digest::random::<12>(),
            request: None,
            presence: None,
            latest: None,
            problems: Problems::default(),
        }
    }

    /// Go as far as can be gone without waiting. `check` is the last word before an approval is spent.
    pub fn advance(&mut self, check: &dyn Fn() -> Result<()>) -> Result<Progress> {
        for _ in 0..MAX_TRIES {
            let Some(thread) = self.own_thread()? else {
                continue;
            };
            let judged = Judged::of(&Snapshot::of(self.project), thread)?;
            self.problems.absorb(judged.thread.problems.clone());
            self.latest = Some(judged.clone());
            let (thread, now) = (&judged.thread, self.project.now());
            match &judged.state {
                State::Used if self.has_spent(thread) => return Ok(Progress::Granted),
                State::Used | State::Withdrawn => self.request = None,
                State::Expired => return Err(CallError::Expired.into()),
                State::Rejected(answer) => {
                    return Err(CallError::Rejected {
                        by: answer.by.clone(),
                        reason: answer.comment.clone(),
                    }
                    .into());
                }
                State::Approved(_) => {
                    check()?;
                    if self.store.add(
                        thread,
                        &Note::Used {
                            caller: self.caller.clone(),
                            by: self.wish.by.clone(),
                            at: now,
                        },
                    )? {
                        self.latest = Some(Judged {
                            state: State::Used,
                            is_over: true,
                            is_waited_for: false,
                            ..judged
                        });
                        return Ok(Progress::Granted);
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
        let now = self.project.now();
        self.store.update(&id, &|thread| {
            let waiters = thread.waiters(now);
            let is_alone = !waiters
                .iter()
                .any(|other| *other != self.caller && self.store.may_be_alive(other));
            // Withdrawing a rejected request would let the same call ask again.
            let is_open = || {
                Judged::of(&Snapshot::of(self.project), thread.clone()).is_ok_and(|judged| {
                    matches!(judged.state, State::Pending(_) | State::Approved(_))
                })
            };
            if withdraws && is_alone && is_open() {
                return Some(Note::Withdrawn {
                    by: self.wish.by.clone(),
                    at: now,
                });
            }
            waiters.contains(&self.caller.as_str()).then(|| Note::Left {
                caller: self.caller.clone(),
            })
        })?;
        self.presence = None;
        if let Some(thread) = self.store.read(&id)? {
            self.latest = Some(Judged::of(&Snapshot::of(self.project), thread)?);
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
                at: self.project.now(),
                ending,
            })
        })
    }

    fn has_spent(&self, thread: &Thread) -> bool {
        thread
            .notes
            .iter()
            .any(|note| matches!(note, Note::Used { caller, .. } if *caller == self.caller))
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
        Ok(thread)
    }

    fn join_or_ask(&mut self) -> Result<Option<Thread>> {
        let live = self.problems.take(self.store.live()?);
        let (snapshot, now) = (Snapshot::of(self.project), self.project.now());
        let mut joinable = Vec::new();
        for thread in live
            .iter()
            .filter(|thread| thread.request.call == self.wish.call)
        {
            let judged = Judged::of(&snapshot, thread.clone())?;
            match judged.state {
                _ if judged.is_over => {}
                State::Rejected(_) if self.wish.again => {
                    self.store.add(thread, &Note::Replaced { at: now })?;
                    return Ok(None);
                }
                State::Rejected(_) => return Ok(Some(judged.thread)),
                _ if thread.request.expires_at <= now.plus(self.wish.lifetime) => {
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
        let Wish {
            call,
            by,
            reason,
            program,
            is_dirty,
            lifetime,
            ..
        } = &self.wish;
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
        if let Some(note) = self.waits(request.expires_at)? {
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
            .wish
            .until
            .map_or(expires_at, |until| until.min(expires_at));
        if until <= self.project.now() {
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
