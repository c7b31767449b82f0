//! The caller's side: asking or joining, waiting, and spending an approval.

mod asking;

use std::any::Any;
use std::path::PathBuf;

use super::hold::Hold;
use super::line::{Deploy, LineChange, LineId};
use super::secrets::Unmasked;
use super::store::MAX_TRIES;
use super::{Call, CallLog, CallRequest, Ending, EvaluatedCall, Note, Store};
use crate::core::base::digest::{self, Digest, SigningKey};
use crate::core::base::error::Error;
use crate::core::base::error::{CallError, Result, SignatureError};
use crate::core::base::git::Checkout;
use crate::core::base::store::{CallId, FormatVersion, Place, Problems, UserState};
use crate::core::base::time::Time;
use crate::core::calls::judge::OthersInLine;
use crate::core::calls::log::CallerPolicy;
use crate::core::calls::{AskersWord, Calls, EnforcedCall, Trust, Work};
use crate::core::gate::Answer;
use crate::core::gate::{Scene, State};
use crate::core::mask::Masker;
use crate::core::trust::journal::Head;
use crate::core::trust::operators::Operators;
use crate::core::trust::signatures::Signers;

pub struct CallOptions {
    pub call: Call,
    pub by: String,
    pub reason: Option<String>,
    pub title: Option<String>,
    pub said: AskersWord,
    pub program: String,
    pub does: String,
    pub matched: Vec<String>,
    pub is_dirty: bool,
    pub scene: Scene,
    /// How long a request of its own would last, in milliseconds.
    pub lifetime: i64,
    /// When the caller stops waiting, if that is before the request expires.
    pub until: Option<Time>,
    /// Ask anew if the request expires before then.
    pub renews: bool,
    /// Ask anew despite a rejection.
    pub again: bool,
    /// Count only signatures by the keys in these files. They are read at each look, so that a key can
    /// be taken out.
    pub signers: Vec<PathBuf>,
    /// Knows the values of the secrets in the caller's environment.
    pub masker: Masker,
    pub user: Option<UserState>,
}

/// The caller's side of one call, from asking until the approval is spent.
pub struct PendingCall<'p> {
    place: &'p Place,
    store: Box<dyn Store + 'p>,
    /// What the caller asks for, with the call already masked.
    pub asking: CallOptions,
    unmasked: Unmasked,
    /// The random name on this caller's notes. Anyone can read and repeat it, so it proves nothing.
    caller: String,
    /// The digest of the request that it has made or joined.
    request: Option<Digest>,
    /// The note with which it tried to spend that request, once it had found it approved.
    spend: Option<Note>,
    /// The change of its line that goes with that note.
    pub hold: Option<Hold>,
    /// The checkout of a command, whose history is compared with its line's.
    pub checkout: Option<Checkout>,
    presence: Option<Box<dyn Any>>,
    policy: CallerPolicy,
    /// The call log has been seen to show those terms.
    has_noted_policy: bool,
    /// The request as it was last seen.
    pub latest: Option<EvaluatedCall>,
    /// Whether this caller made the request, instead of joining an open one.
    pub has_asked: bool,
    pub problems: Problems,
}

pub enum Progress {
    Waiting,
    /// This caller, and no other, has spent the approval.
    Granted,
}

impl<'p> PendingCall<'p> {
    pub fn new(place: &'p Place, mut asking: CallOptions) -> Self {
        let unmasked = Unmasked::take(
            &mut asking.call,
            &mut asking.masker,
            place,
            asking.user.as_ref(),
        );

        Self {
            place,
            store: Calls::at(place).store(),
            asking,
            unmasked,
            caller: digest::random::<12>(),
            spend: None,
            hold: None,
            checkout: None,
            request: None,
            policy: CallerPolicy::default(),
            has_noted_policy: false,
            presence: None,
            latest: None,
            has_asked: false,
            problems: Problems::default(),
        }
    }

    /// Go as far as can be gone without waiting. `check` is the last word before an approval is
    /// spent.
    pub fn advance(&mut self, check: &dyn Fn(&CallRequest) -> Result<()>) -> Result<Progress> {
        self.read_policy()?;
        for _ in 0..MAX_TRIES {
            let Some(log) = self.own_log()? else {
                continue;
            };
            let enforced = self.count(log)?;
            let evaluated = enforced.evaluated();
            self.problems.absorb(evaluated.log.problems.clone());
            self.latest = Some(evaluated.clone());
            let log = &evaluated.log;
            let now = self.place.now();
            if self.must_note_policy(evaluated)? {
                self.store
                    .add(log, &Note::CallerPolicy(self.policy.clone()))?;
                continue;
            }
            match &evaluated.state {
                // The push that seemed to fail had landed.
                State::Used if self.has_spent(evaluated) => {
                    // An outage may have lasted long enough for another caller to take the line.
                    if let Some(hold) = &self.hold
                        && !hold.renew(self.place)?
                    {
                        let _ = self.end(Ending::NotStarted);
                        return Err(CallError::Changed("the line".to_owned()).into());
                    }
                    return self.grant(log, check);
                }
                State::Overtaken => {
                    if log.closing().is_some()
                        || self.store.add(log, &Note::Overtaken { at: now })?
                    {
                        return Err(
                            CallError::Overtaken(evaluated.note().unwrap_or_default()).into()
                        );
                    }
                }
                State::Used | State::Withdrawn => (self.request, self.spend) = (None, None),
                State::Expired if self.asking.renews && self.asking.until > Some(now) => {
                    self.request = None
                }
                State::Expired => return Err(CallError::Expired.into()),
                State::Rejected(answer) => return Err(rejected(answer)),
                _ if let Some(permit) = enforced.permit() => {
                    check(&log.request)?;
                    let spend = self
                        .spend
                        .get_or_insert_with(|| Note::Used {
                            nonce: digest::random::<16>(),
                            by: self.asking.by.clone(),
                            at: now,
                            follows: evaluated.line.without_end().map(|lost| lost.id.clone()),
                        })
                        .clone();
                    self.hold = self.hold_for(evaluated)?;
                    if permit.spend(
                        &*self.store,
                        &spend,
                        self.hold.as_ref().map(|hold| &hold.0),
                        &|log| self.count(log),
                    )? {
                        self.latest = Some(EvaluatedCall {
                            state: State::Used,
                            is_over: true,
                            is_waited_for: false,
                            ..evaluated.clone()
                        });
                        return self.grant(log, check);
                    }
                }
                // Someone's fast clock has tidied it away, and no approver would ever see it.
                _ if !log.is_live() => {
                    self.store.add(
                        log,
                        &Note::Withdrawn {
                            by: self.asking.by.clone(),
                            at: now,
                        },
                    )?;
                }
                _ => match self.waits(log.request.expires_at)? {
                    Some(note) if !log.notes.contains(&note) => {
                        self.store.add(log, &note)?;
                    }
                    _ => return Ok(Progress::Waiting),
                },
            }
        }
        Err(CallError::Contended.into())
    }

    /// The earlier call whose standing approval covers this call. A call that has been answered
    /// itself gets none.
    pub fn standing_approval(&mut self) -> Result<Option<CallId>> {
        let own = &self.asking.scene;
        if own.similar_calls.is_none()
            || !self.asking.signers.is_empty()
            || self.place.project().is_none()
        {
            return Ok(None);
        }
        self.read_policy()?;
        let (own, call) = (&self.asking.scene, &self.asking.call);
        let is_like = |request: &CallRequest| {
            let is_same_scene = request.scene.as_ref().is_some_and(|scene| {
                scene.is_same_place(own) && scene.similar_calls == own.similar_calls
            });
            is_same_scene && request.call.place == call.place && request.call.rule == call.rule
        };
        let mut logs = Vec::new();
        self.store.each_live(&mut |log| {
            if log.request.call == *call
                || (log.allows_standing(self.place.now()) && is_like(&log.request))
            {
                logs.push(log);
            }
        })?;
        let mut covering = None;
        for log in logs {
            let evaluated = self.judge(log)?;
            // A request for this very call is answered by itself.
            if evaluated.log.request.call == *call
                && !evaluated.is_over
                && !evaluated.state.needs_answer()
            {
                return Ok(None);
            }
            if is_like(&evaluated.log.request) && evaluated.standing_until().is_some() {
                covering = Some(evaluated.log.id);
            }
        }
        Ok(covering)
    }

    /// Whether this call has a request that is open, approved or rejected.
    pub fn was_asked_for(&self) -> Result<bool> {
        let mut is_found = false;
        self.store.each_live(&mut |log| {
            is_found |=
                log.request.call == self.asking.call && log.over_since(self.place.now()).is_none()
        })?;
        Ok(is_found)
    }

    /// Stop waiting because of this error. An interruption or a change ends the request too, unless another caller waits
    /// for it. A command that someone has approved outlasts an interruption, so that a restarted job keeps its approvals.
    pub fn leave(&mut self, cause: &Error) -> Result<()> {
        let Some(id) = self.request.map(CallId::from_digest) else {
            return Ok(());
        };
        let now = self.place.now();
        let is_interrupted = matches!(cause, Error::Call(CallError::Interrupted));
        let withdraws = is_interrupted || matches!(cause, Error::Call(CallError::Changed(_)));
        self.store.update(&id, &|log| {
            let waiters = log.waiters(now);

            // Withdrawing a rejected request would let the same call ask again.
            let is_open = || {
                self.judge(log.clone()).is_ok_and(|evaluated| {
                    let outlasts = is_interrupted
                        && matches!(log.request.call.work, Work::Exec { .. })
                        && !evaluated.approvers().is_empty();
                    matches!(evaluated.state, State::Pending(_) | State::Approved(_)) && !outlasts
                })
            };
            if withdraws && self.is_alone(log) && is_open() {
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
        if let Some(log) = self.store.read(&id)? {
            self.latest = Some(self.judge(log)?);
        }
        Ok(())
    }

    /// Put on record how the work ended.
    pub fn end(&self, ending: Ending) -> Result<()> {
        let Some(id) = self.request.map(CallId::from_digest) else {
            return Ok(());
        };
        self.store.update(&id, &|log| {
            log.ending().is_none().then(|| Note::Ended {
                at: self.place.now(),
                ending,
            })
        })?;
        self.hold
            .as_ref()
            .map_or(Ok(()), |hold| hold.release(self.place, ending).map(drop))
    }

    /// The change with which this caller would take the call's line, if the call has one.
    fn hold_for(&mut self, call: &EvaluatedCall) -> Result<Option<Hold>> {
        let request = &call.log.request;
        let Some(line) = LineId::of(request) else {
            return Ok(None);
        };
        self.show_presence()?;
        let deploy = Deploy {
            version: FormatVersion,
            id: call.log.id.clone(),
            number: request.number(),
            commit: request.call.work.commit().cloned(),
            ancestors: request
                .ticket
                .iter()
                .flat_map(|ticket| ticket.ancestors.clone())
                .collect(),
            by: self.asking.by.clone(),
            caller: self.caller.clone(),
            seen_at: self.place.now(),
            ending: None,
        };
        Ok(Some(Hold(LineChange {
            line,
            from: call.line.latest.clone(),
            to: Some(deploy),
        })))
    }

    fn show_presence(&mut self) -> Result<()> {
        if self.presence.is_none() {
            self.presence = Some(self.store.mark_waiting(&self.caller)?);
        }
        Ok(())
    }

    fn read_policy(&mut self) -> Result<()> {
        let mut policy = CallerPolicy::default();
        match (
            self.problems
                .take(Signers::read(&self.asking.signers, self.place.now())?),
            self.place,
        ) {
            (Some(signers), _) => policy.signers = Some(signers),
            (None, Place::Remote(_)) => return Err(SignatureError::NoSigners.into()),
            (None, Place::Project(project)) => {
                // While either is damaged nobody can reject a call, so none may run.
                Operators::read(project)?;
                Head::read(project)?;
                policy.key_id = project.key().map(SigningKey::id);
            }
        }
        Trust::in_signers(policy.signers.as_ref()).check(&self.asking.call.rule)?;
        // The project was moved or deleted, or another has taken its path.
        if Calls::at(self.place).address()? != self.asking.call.place {
            return Err(CallError::Changed("the project".to_owned()).into());
        }
        self.has_noted_policy &= self.policy == policy;
        self.policy = policy;
        Ok(())
    }

    fn is_alone(&self, log: &CallLog) -> bool {
        !log.waiters(self.place.now())
            .iter()
            .any(|other| *other != self.caller && self.store.may_be_alive(other))
    }

    fn count(&self, log: CallLog) -> Result<EnforcedCall> {
        EnforcedCall::count(
            &Calls::at(self.place),
            log,
            Trust::in_signers(self.policy.signers.as_ref()),
        )
    }

    fn judge(&self, log: CallLog) -> Result<EvaluatedCall> {
        Ok(self.count(log)?.evaluated().clone())
    }

    /// Approvers see a call judged on the terms that its call log names, so each caller notes its own
    /// there. Two callers with different terms would overwrite each other for ever. So one that has
    /// done it once does it again only if it is alone, or if the other's terms make a call look
    /// answered that it still waits for.
    fn must_note_policy(&mut self, call: &EvaluatedCall) -> Result<bool> {
        let is_shown = call.log.policy() == self.policy;
        self.has_noted_policy |= is_shown;
        if is_shown || call.is_over {
            return Ok(false);
        }
        let is_hidden = call.state.needs_answer()
            && !EvaluatedCall::for_display(&Calls::at(self.place), call.log.clone())?
                .state
                .needs_answer();
        Ok(is_hidden || !self.has_noted_policy || self.is_alone(&call.log))
    }

    /// A push takes long enough for a file to change meanwhile, or for another request of the line to be rejected.
    fn grant(&self, log: &CallLog, check: &dyn Fn(&CallRequest) -> Result<()>) -> Result<Progress> {
        if let Place::Remote(_) = self.place {
            let others = OthersInLine::read(&Calls::at(self.place), log, &self.policy)?;
            let refusal = others.rejection.map(|(_, answer)| rejected(&answer));
            if let Some(error) = refusal.or_else(|| check(&log.request).err()) {
                let _ = self.end(Ending::NotStarted);
                return Err(error);
            }
        }
        Ok(Progress::Granted)
    }

    fn has_spent(&self, call: &EvaluatedCall) -> bool {
        self.spend.is_some()
            && call.log.closing_note() == self.spend.as_ref()
            && call.still_needed() == 0
    }

    /// `None` means that a race was lost, or that the request is gone.
    fn own_log(&mut self) -> Result<Option<CallLog>> {
        let log = match self.request {
            Some(request) => self
                .store
                .read_own(&CallId::from_digest(request))?
                .filter(|log| log.sha256 == request),
            None => self.join_or_ask()?,
        };
        self.request = log.as_ref().map(|log| log.sha256);
        if log.is_none() {
            self.spend = None;
        }
        Ok(log)
    }

    /// A new request for this call.
    fn request_at(&self, now: Time) -> CallRequest {
        let asking = &self.asking;
        let nonce = digest::random::<16>();
        let mut request = CallRequest {
            version: FormatVersion,
            call: asking.call.clone(),
            is_masked: true,
            binding: self.unmasked.bind(&nonce),
            nonce,
            by: asking.by.clone(),
            reason: asking.reason.clone(),
            program: asking.program.clone(),
            does: asking.does.clone(),
            matched: asking.matched.clone(),
            title: asking.title.clone(),
            ticket: None,
            said: asking.said.clone(),
            is_dirty: asking.is_dirty,
            scene: Some(asking.scene.clone()),
            asked_at: now,
            expires_at: now.plus(asking.lifetime),
        };
        request.mask_remarks(&asking.masker);
        request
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
        self.show_presence()?;
        Ok(Some(Note::Waits {
            caller: self.caller.clone(),
            until,
        }))
    }
}

fn rejected(answer: &Answer) -> Error {
    CallError::Rejected {
        by: answer.by.clone(),
        reason: answer.comment.clone(),
    }
    .into()
}
