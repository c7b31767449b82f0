//! Finding the open request that a caller joins, or making a new one.

use std::cmp::Reverse;

use super::{PendingCall, rejected};
use crate::core::base::digest::Digest;
use crate::core::base::error::{CallError, Result};
use crate::core::base::store::{CallId, json};
use crate::core::calls::call::{CallRequest, Work};
use crate::core::calls::history;
use crate::core::calls::judge::EvaluatedCall;
use crate::core::calls::line::LineId;
use crate::core::calls::log::{CallLog, CallerPolicy, MAX_REQUEST_MIB, Note};
use crate::core::calls::ticket::{Direction, Ticket};
use crate::core::gate::State;

/// How many closed calls stay on the live list.
const LATEST: usize = 20;

impl PendingCall<'_> {
    /// `None` means that a race was lost, or that the store has changed and must be read again.
    pub(super) fn join_or_ask(&mut self) -> Result<Option<CallLog>> {
        self.store.remove_stale_files();
        let now = self.place.now();
        let mut own = self.request_at(now);
        let line = LineId::of(&own);
        let (mut related, mut stale) = (Vec::new(), Vec::new());
        let mut last_number = 0;
        let problems = self.store.each_live(&mut |log| {
            stale.extend(
                log.stale_since(now)
                    .map(|since| (Reverse(since), log.seal())),
            );
            if line.is_some() && LineId::of(&log.request) == line {
                last_number = last_number.max(log.request.number());
            }
            if log.request.call == own.call || log.request.has_line_and_commit_of(&own) {
                related.push(log);
            }
        })?;
        self.problems.absorb(problems);

        let open = self.open_among(&related, &own)?;
        if self.meets_rejection(&open, &own)? {
            return Ok(None);
        }
        let joinable = open.into_iter().filter(|call| self.may_join(call, &own));
        if let Some(best) = joinable
            .min_by_key(|call| (call.is_over, call.still_needed(), call.log.request.asked_at))
        {
            return Ok(Some(best.log));
        }
        if let Some(line) = line {
            self.take_ticket(&mut own, line, last_number, &related)?;
        }
        let Some(id) = self.ask(&own, &Vec::from_iter(related.into_iter().map(|log| log.id)))?
        else {
            return Ok(None);
        };
        self.has_asked = true;
        stale.sort_by_key(|(since, _)| *since);
        // If this fails, the next caller retires them.
        let _ = self.store.retire(&Vec::from_iter(
            stale.into_iter().skip(LATEST).map(|(_, seal)| seal),
        ));
        self.store.read_own(&id)
    }

    /// The requests that bear on this one. One that is overtaken stays among them until a caller has been told so.
    fn open_among(&self, related: &[CallLog], own: &CallRequest) -> Result<Vec<EvaluatedCall>> {
        let mut open = Vec::new();
        for log in related {
            // A remote may have a second copy of a request, which has not seen it closed.
            let is_closed = related
                .iter()
                .any(|copy| copy.id == log.id && copy.closing().is_some());
            let is_another_call = self.unmasked.is_bound_by(&log.request) == Some(false)
                || (log.request.scene.is_some() && log.request.repository() != own.repository());
            if is_closed || (is_another_call && !log.request.has_line_and_commit_of(own)) {
                continue;
            }
            let call = self.judge(log.clone())?;
            if !call.is_over || (call.state == State::Overtaken && !self.asking.again) {
                open.push(call);
            }
        }
        Ok(open)
    }

    /// Fail at a rejection, unless this caller asks again. Then close each rejected request, and say whether there was any.
    fn meets_rejection(&mut self, open: &[EvaluatedCall], own: &CallRequest) -> Result<bool> {
        let mut has_replaced = false;
        for call in open {
            let State::Rejected(answer) = &call.state else {
                continue;
            };
            if !self.asking.again {
                self.latest = Some(call.clone());
                return Err(rejected(answer));
            }
            // Another line's rejection holds there for other requests too.
            if LineId::of(&call.log.request).is_none_or(|line| Some(line) == LineId::of(own)) {
                self.store
                    .add(&call.log, &Note::Replaced { at: own.asked_at })?;
                has_replaced = true;
            }
        }
        Ok(has_replaced)
    }

    fn may_join(&self, call: &EvaluatedCall, own: &CallRequest) -> bool {
        let theirs = &call.log.request;
        let differs = |own: &Option<String>, theirs| own.is_some() && own != theirs;
        // A model words its reason anew on each try, so only a command's reason tells requests apart.
        let is_asked_otherwise = matches!(own.call.work, Work::Exec { .. })
            && (differs(&own.reason, &theirs.reason) || differs(&own.title, &theirs.title));
        theirs.call == own.call
            && theirs.scene.as_ref().is_none_or(|scene| scene.covers(&self.asking.scene))
            // A rejection holds for a call that may be the same, and an approval only for one that is.
            && self.unmasked.is_bound_by(theirs) == Some(true)
            && !is_asked_otherwise && !matches!(call.state, State::Rejected(_))
            && theirs.expires_at <= own.expires_at
    }

    /// Put the request at the end of its line, with what its approver must read first.
    fn take_ticket(
        &self,
        own: &mut CallRequest,
        line: LineId,
        last_number: u64,
        related: &[CallLog],
    ) -> Result<()> {
        let latest = self.store.latest_deploy(line)?;
        let latest_number = latest.as_ref().map(|latest| latest.number);
        let mut ticket = Ticket {
            number: last_number
                .max(latest_number.unwrap_or(0))
                .saturating_add(1),
            ..Ticket::default()
        };
        if let Some(git) = &self.checkout {
            ticket.ancestors = history::ancestors(git);
            ticket.has_history = !history::is_shallow(git);
        }
        let mut earlier = Vec::from_iter(
            related
                .iter()
                .filter(|log| log.request.has_line_and_commit_of(own)),
        );
        earlier.sort_by_key(|log| log.request.number());
        for log in &earlier {
            match self.judge(CallLog::clone(log))?.state {
                State::Rejected(answer)
                    if ticket.rejection.is_none() || answer.comment.is_some() =>
                {
                    ticket.rejection = Some(rejected(&answer).summary())
                }
                State::Used => ticket.rejection = None,
                _ => {}
            }
        }
        if let Some(latest) = latest {
            if let Some(git) = &self.checkout {
                ticket.direction =
                    history::compare(git, own.call.work.commit(), &latest, &mut own.said);
            }
            // Where no clone has both commits, this one is the older if it was asked for before.
            if ticket.direction == Direction::Unknown
                && earlier
                    .first()
                    .is_some_and(|log| log.request.number() < latest.number)
            {
                ticket.direction = Direction::Back(None);
            }
            ticket.after = Some(latest.id);
        }
        own.ticket = Some(ticket);
        own.mask_remarks(&self.asking.masker);
        Ok(())
    }

    /// `None` means that another caller has just asked for the same.
    fn ask(&mut self, request: &CallRequest, seen: &[CallId]) -> Result<Option<CallId>> {
        let mut text = json::compact(request);
        if text.len() > MAX_REQUEST_MIB << 20 || json::parse::<CallRequest>(&text).is_err() {
            return Err(CallError::TooLarge(MAX_REQUEST_MIB).into());
        }
        let id = CallId::from_digest(Digest::of(&text));
        text.push('\n');
        let policy = (self.policy != CallerPolicy::default())
            .then(|| Note::CallerPolicy(self.policy.clone()));
        for note in policy.into_iter().chain(self.waits(request.expires_at)?) {
            text = text + &note.line() + "\n";
        }
        Ok(self
            .store
            .create(&id, &request.call, &text, seen)?
            .then_some(id))
    }
}
