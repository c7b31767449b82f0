//! Waiting for a call's answer, for `exec` and for the hook.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use super::changes;
use super::pace::Pace;
use crate::core::base::error::{self, CallError, Code, Error};
use crate::core::base::store::remote::{Address, Remote};
use crate::core::base::store::{Place, Problems};
use crate::core::base::time::Time;
use crate::core::calls::{self, Judged, Progress, Ticket};
use crate::platform::{self, Caught};
use crate::ui::{CommandError, Result};

/// Some file systems report no changes, and a parent's death is no event at all.
const LOOK_AGAIN: Duration = Duration::from_secs(1);

const GIT_LIMIT: Duration = Duration::from_secs(60);

pub struct Waiter<'p> {
    place: &'p Place,
    events: Receiver<Wakening>,
    watcher: Option<RecommendedWatcher>,
    sender: mpsc::Sender<Wakening>,
    /// The signal that ended the wait.
    pub interrupt: Option<i32>,
}

enum Wakening {
    Changed,
    Caught(Caught),
}

/// What differs between the kinds of caller.
pub trait WaitHooks {
    /// Fail if the call is no longer what was asked for.
    fn check(&self) -> error::Result<()> {
        Ok(())
    }

    /// It is about to wait for this request, or goes on waiting.
    fn waits(&mut self, _: &Judged, _: &Problems) {}

    /// Whether whoever wanted the call has gone.
    fn is_abandoned(&self) -> bool {
        false
    }
}

impl<'p> Waiter<'p> {
    pub fn new(place: &'p Place) -> Result<Self> {
        let (sender, events) = mpsc::channel();
        let signals = sender.clone();
        platform::catch_signals(move |caught| drop(signals.send(Wakening::Caught(caught))))
            .map_err(|error| {
                CommandError::new(Code::Io, format!("cannot catch signals: {error}"))
            })?;
        Ok(Self {
            place,
            events,
            watcher: None,
            sender,
            interrupt: None,
        })
    }

    /// Return once this caller has spent an approval.
    pub fn wait(&mut self, ticket: &mut Ticket, caller: &mut impl WaitHooks) -> error::Result<()> {
        let outcome = self.follow(ticket, caller);
        self.watcher = None;
        if let Err(error) = &outcome
            && error.code() != Code::Remote
        {
            let left = ticket.leave(matches!(
                error,
                Error::Call(CallError::Interrupted | CallError::Changed(_))
            ));
            ticket.problems.tolerate(left);
        }
        outcome
    }

    /// The next signal, or a change in a child. With no `limit`, this waits for one.
    pub fn caught(&self, limit: Option<Duration>) -> Option<Caught> {
        loop {
            let event = match limit {
                Some(limit) => self.events.recv_timeout(limit).ok(),
                None => self.events.recv().ok(),
            };
            if let Wakening::Caught(caught) = event? {
                return Some(caught);
            }
        }
    }

    fn follow(&mut self, ticket: &mut Ticket, caller: &mut impl WaitHooks) -> error::Result<()> {
        let mut pace = Pace::new(self.place, LOOK_AGAIN);
        let until = ticket.asking.until.unwrap_or(Time(i64::MAX));
        loop {
            let has_time = Time::now() < until;
            let mut wake_at = until;
            match pace.ride_out(ticket.advance(&|| caller.check()), has_time)? {
                Some(Progress::Granted) => return Ok(()),
                Some(Progress::Waiting) => {
                    let call = ticket
                        .latest
                        .as_ref()
                        .expect("a ticket that waits has seen its request");
                    if until <= Time::now() {
                        return Err(CallError::Unanswered {
                            reference: call.thread.id.to_string(),
                        }
                        .into());
                    }
                    caller.waits(call, &ticket.problems);
                    // An answer may have come just before the watch began.
                    if self.start_watching() {
                        continue;
                    }
                    wake_at = until.min(call.thread.request.expires_at);
                }
                None => {}
            }
            self.sleep(wake_at, pace.next())?;
            if caller.is_abandoned() {
                return Err(CallError::Interrupted.into());
            }
        }
    }

    fn start_watching(&mut self) -> bool {
        let (None, Place::Project(project)) = (&self.watcher, self.place) else {
            return false;
        };
        let sender = self.sender.clone();
        self.watcher = changes::watcher(move || drop(sender.send(Wakening::Changed)));
        self.watcher.as_mut().is_some_and(|watcher| {
            watcher
                .watch(
                    calls::folder(project).as_path(),
                    RecursiveMode::NonRecursive,
                )
                .is_ok()
        })
    }

    fn sleep(&mut self, until: Time, at_most: Duration) -> error::Result<()> {
        let remaining = Duration::from_millis(until.since(Time::now()).max(0) as u64);
        let first = self.events.recv_timeout(remaining.min(at_most)).ok();
        for event in first.into_iter().chain(self.events.try_iter()) {
            if let Wakening::Caught(Caught::Signal { number, .. }) = event {
                self.interrupt = Some(number);
                return Err(CallError::Interrupted.into());
            }
        }
        Ok(())
    }
}

/// When a wait of this length, starting now, is over.
pub fn deadline(timeout: Duration) -> Time {
    Time::now().plus(i64::try_from(timeout.as_millis()).unwrap_or(i64::MAX))
}

/// The remote that a caller asks on. No git command may take much longer than the whole wait.
pub fn remote(address: Address, timeout: Option<Duration>) -> Result<Arc<Remote>> {
    Ok(Arc::new(Remote::open(
        address,
        timeout.map_or(GIT_LIMIT, |timeout| timeout.clamp(GIT_LIMIT / 4, GIT_LIMIT)),
    )?))
}
