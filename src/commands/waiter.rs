//! Waiting for a call's answer, for `exec` and for the hook.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use super::changes;
use super::poll_interval::PollInterval;
use crate::core::base::error::{self, CallError, Code, Error};
use crate::core::base::store::remote::{Address, Remote};
use crate::core::base::store::{CallId, Place, Problems};
use crate::core::base::time::Time;
use crate::core::calls::{self, CallLog, CallRequest, EvaluatedCall, PendingCall, Progress};
use crate::platform::{self, Caught};
use crate::ui::{CommandError, Result};

/// Some file systems report no changes, and a parent's death is no event at all.
const LOOK_AGAIN: Duration = Duration::from_secs(1);

/// No request lasts longer.
pub const LONGEST_WAIT: Duration = Duration::from_secs(366 * 24 * 3600);
const GIT_LIMIT: Duration = Duration::from_secs(60);

pub struct Waiter<'p> {
    place: &'p Place,
    /// When the wait ends, by a clock that cannot be set back.
    deadline: Option<Instant>,
    events: Receiver<WakeReason>,
    watcher: Option<RecommendedWatcher>,
    sender: mpsc::Sender<WakeReason>,
    /// The signal that ended the wait.
    pub interrupt: Option<i32>,
}

enum WakeReason {
    Changed,
    Caught(Caught),
}

/// What differs between the kinds of caller.
pub trait WaitHooks {
    /// Fail if the call is no longer what was asked for.
    fn check(&self, _: &CallRequest) -> error::Result<()> {
        Ok(())
    }

    /// Called each time that the caller is about to sleep on this request.
    fn waits(&mut self, _: &EvaluatedCall, _: &Problems) {}

    /// Called when the caller has made a new request, instead of joining an open one.
    fn has_asked(&mut self, _: &EvaluatedCall) {}

    /// A remote has failed, and will be tried again.
    fn rides_out(&self, _: &Error) {}

    /// Whether whoever wanted the call has gone.
    fn is_abandoned(&self) -> bool {
        false
    }
}

impl<'p> Waiter<'p> {
    pub fn new(place: &'p Place, timeout: Option<Duration>) -> Result<Self> {
        let (sender, events) = mpsc::channel();
        let signals = sender.clone();
        platform::catch_signals(move |caught| drop(signals.send(WakeReason::Caught(caught))))
            .map_err(|error| {
                CommandError::new(Code::Io, format!("cannot catch signals: {error}"))
            })?;
        Ok(Self {
            place,
            deadline: timeout.and_then(|timeout| Instant::now().checked_add(timeout)),
            events,
            watcher: None,
            sender,
            interrupt: None,
        })
    }

    /// Return once this caller has spent an approval.
    pub fn wait(
        &mut self,
        pending: &mut PendingCall,
        caller: &mut impl WaitHooks,
    ) -> error::Result<()> {
        let outcome = self.follow(pending, caller);
        self.watcher = None;
        if let Err(error) = &outcome
            && error.code() != Code::Remote
        {
            let left = pending.leave(error);
            pending.problems.tolerate(left);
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
            if let WakeReason::Caught(caught) = event? {
                return Some(caught);
            }
        }
    }

    fn follow(
        &mut self,
        pending: &mut PendingCall,
        caller: &mut impl WaitHooks,
    ) -> error::Result<()> {
        let mut pace = PollInterval::new(self.place, LOOK_AGAIN);
        let mut expiry: Option<(CallId, Instant)> = None;
        loop {
            let has_time = !self.time_left(pending).is_zero();
            let progress =
                pace.ride_out(pending.advance(&|request| caller.check(request)), has_time)?;
            let mut longest = pace.next();
            match progress {
                Some(Progress::Granted) => return Ok(()),
                Some(Progress::Waiting) => {
                    let call = pending
                        .latest
                        .as_ref()
                        .expect("a caller that waits has seen its request");
                    let CallLog { id, request, .. } = &call.log;
                    if std::mem::take(&mut pending.has_asked) {
                        caller.has_asked(call);
                    }
                    if self.time_left(pending).is_zero() {
                        if call.state.is_approved() {
                            return Err(CallError::LineBusy(call.note().unwrap_or_default()).into());
                        }
                        return Err(CallError::Unanswered {
                            reference: id.to_string(),
                        }
                        .into());
                    }
                    // A clock that is set back must not give the request a longer life.
                    let life_left = until(request.expires_at);
                    expiry.take_if(|(known, _)| known != id);
                    let (_, expires) = expiry
                        .get_or_insert((id.clone(), Instant::now() + life_left.min(LONGEST_WAIT)));
                    if !pending.asking.renews && *expires <= Instant::now() {
                        return Err(CallError::Expired.into());
                    }
                    caller.waits(call, &pending.problems);
                    // An answer may have come just before the watch began.
                    if self.start_watching() {
                        continue;
                    }
                    longest = longest.min(life_left);
                }
                None => {
                    if let Some(error) = &pace.failure {
                        caller.rides_out(error);
                    }
                }
            }
            self.sleep(longest.min(self.time_left(pending)))?;
            if caller.is_abandoned() {
                return Err(CallError::Interrupted.into());
            }
        }
    }

    /// The wall clock has a say too, since the other stands still while the machine sleeps.
    fn time_left(&self, pending: &PendingCall) -> Duration {
        let steady = self.deadline.map_or(Duration::MAX, |deadline| {
            deadline.saturating_duration_since(Instant::now())
        });
        steady.min(pending.asking.until.map_or(Duration::MAX, until))
    }

    fn start_watching(&mut self) -> bool {
        let (None, Place::Project(project)) = (&self.watcher, self.place) else {
            return false;
        };
        let sender = self.sender.clone();
        self.watcher = changes::watcher(move || drop(sender.send(WakeReason::Changed)));
        self.watcher.as_mut().is_some_and(|watcher| {
            watcher
                .watch(
                    calls::folder(project).as_path(),
                    RecursiveMode::NonRecursive,
                )
                .is_ok()
        })
    }

    fn sleep(&mut self, at_most: Duration) -> error::Result<()> {
        let first = self.events.recv_timeout(at_most).ok();
        for event in first.into_iter().chain(self.events.try_iter()) {
            if let WakeReason::Caught(Caught::Signal { number, .. }) = event {
                self.interrupt = Some(number);
                return Err(CallError::Interrupted.into());
            }
        }
        Ok(())
    }
}

fn until(time: Time) -> Duration {
    Duration::from_millis(time.since(Time::now()).max(0) as u64)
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
