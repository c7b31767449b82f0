//! How a call stands, by the gate model.

use super::counting::lacking;
use std::num::NonZeroU8;

use super::answers::{self, CallAnswer};
use super::line::{LineId, LineState};
use super::{CallLog, counting};
use crate::core::base::error::Result;
use crate::core::base::store::CallId;
use crate::core::base::time::Time;
use crate::core::base::words;
use crate::core::calls::Calls;
use crate::core::calls::Ending;
use crate::core::calls::answers::CallEntries;
use crate::core::calls::log::CallerPolicy;
use crate::core::gate::Answer;
use crate::core::gate::{self, Counting, Fact, GateRule, State, Verdict, same_name};
use crate::core::trust::journal::Closing;
use crate::core::trust::signatures::{Key, Signers};

const NAMES_TWO: &str =
    "its ref has also named another request, which may be the one that you read";

/// A call and how it stands, to be displayed. Nothing runs on this: see [`super::EnforcedCall`].
#[derive(Clone, Debug)]
pub struct EvaluatedCall {
    pub log: CallLog,
    pub state: State,
    /// Every answer, oldest first.
    pub answers: Vec<CallAnswer>,
    /// The signers whose answers were counted. Without any, the operators' were.
    pub signers: Option<Signers>,
    /// The call is closed or has expired, and takes no more answers.
    pub is_over: bool,
    pub is_waited_for: bool,
    /// Why an approval given here could not let the call run.
    pub obstacle: Option<String>,
    /// The call's line. It is empty for a call that is closed or has no title.
    pub line: LineState,
}

/// What the other live calls of a line mean for one of them.
#[derive(Default)]
pub(super) struct OthersInLine {
    /// The rejection of a request for the same commit.
    pub rejection: Option<(CallId, Answer)>,
    has_later_run: bool,
}

impl OthersInLine {
    pub fn read(calls: &Calls, own: &CallLog, policy: &CallerPolicy) -> Result<Self> {
        let mut found = Self::default();
        let Some(line) = LineId::of(&own.request) else {
            return Ok(found);
        };
        // A rejection outlasts its own request for those that were open beside it, so that no older approval revives.
        let since = own.request.asked_at.min(calls.now());
        let mut of_commit = Vec::new();
        calls.store().each_live(&mut |other| {
            if other.id == own.id || LineId::of(&other.request) != Some(line) {
                return;
            }
            match other.closing() {
                Some((Closing::Used, _)) => {
                    found.has_later_run |= other.request.number() >= own.request.number()
                        && other.ending() != Some(Ending::NotStarted)
                }
                None if other.request.expires_at > since
                    && other.request.has_line_and_commit_of(&own.request) =>
                {
                    of_commit.push(other)
                }
                _ => {}
            }
        })?;
        for other in of_commit {
            let other = EvaluatedCall::alone(calls, other, policy.clone(), LineState::default())?;
            if let Some(rejection) = other.standing_rejection() {
                found.rejection = Some((other.log.id.clone(), rejection.answer.clone()));
            }
        }
        Ok(found)
    }
}

impl EvaluatedCall {
    /// Evaluate a call for display, by the signers that its caller noted in the call log.
    pub fn for_display(calls: &Calls, log: CallLog) -> Result<Self> {
        let mut policy = log.policy();
        match calls {
            Calls::OnRemote(_) => drop(policy.signers.get_or_insert_default()),
            // A caller that noted the old key will have the new one when it comes back.
            Calls::InProject(own)
                if policy.key_id.is_some()
                    && own.journal().is_ok_and(|journal| journal.is_rekeyed) =>
            {
                policy.key_id = None
            }
            Calls::InProject(_) => {}
        }
        Self::by_policy(calls, log, policy)
    }

    /// Evaluate a call by these signers or, if there are none, by the operators.
    pub fn by(calls: &Calls, log: CallLog, signers: Option<Signers>) -> Result<Self> {
        Self::by_policy(
            calls,
            log,
            CallerPolicy {
                signers,
                key_id: None,
            },
        )
    }

    /// Evaluate a call in its line, where another request's rejection holds for the same commit.
    fn by_policy(calls: &Calls, log: CallLog, policy: CallerPolicy) -> Result<Self> {
        let is_open = log.over_since(calls.now()).is_none();
        let Some(line) = LineId::of(&log.request).filter(|_| is_open) else {
            return Self::alone(calls, log, policy, LineState::default());
        };
        let mut call = Self::alone(calls, log, policy.clone(), calls.store().line_state(line)?)?;
        if call.is_over || matches!(call.state, State::Rejected(_)) {
            return Ok(call);
        }
        let others = OthersInLine::read(calls, &call.log, &policy)?;
        if call.line.latest.is_none() && others.has_later_run {
            // The line's own record has been deleted.
            (call.state, call.is_over, call.is_waited_for) = (State::Overtaken, true, false);
        } else if let Some((id, rejection)) = others.rejection {
            call.obstacle = Some(format!(
                "{} rejected {}, and that holds for this title and commit",
                rejection.by,
                id.artifact()
            ));
            call.state = State::Rejected(Box::new(rejection));
        }
        Ok(call)
    }

    fn alone(calls: &Calls, log: CallLog, policy: CallerPolicy, line: LineState) -> Result<Self> {
        let now = calls.now();
        let journalled = match calls {
            Calls::InProject(own) => CallEntries::read(own, &log)?,
            Calls::OnRemote(_) => CallEntries::default(),
        };
        // An asker can take a note back, but not its seal.
        let closing = journalled.closed.or(log.closing().map(|(how, _)| how));
        let is_over = closing.is_some() || log.request.expires_at <= now;
        let of_operators = match calls {
            Calls::InProject(own) => journalled.answers(own, &log, is_over)?,
            Calls::OnRemote(_) => Vec::new(),
        };
        let answers =
            counting::mark_faults(answers::in_order(&log, of_operators), &log, &policy, &line);
        let rule = &log.request.call.rule;
        let obstacle = journalled
            .has_other_request(&log)
            .then(|| NAMES_TWO.to_owned());

        let mut facts: Vec<_> = answers
            .iter()
            .filter(|answer| !answer.is_late)
            .map(|given| Fact::Answered(given.answer.clone()))
            .collect();
        let expires = Some(log.request.expires_at);
        // A second approval from a team that has its own is one more than the rule asked for.
        let approvals = approvals_among(&answers);
        let needed = approvals.len()
            + lacking(
                rule,
                policy.signers.as_ref(),
                &teams_of(&approvals, policy.signers.as_ref()),
            );
        let needed = u8::try_from(needed)
            .ok()
            .and_then(NonZeroU8::new)
            .unwrap_or(NonZeroU8::MAX);
        let gate = GateRule {
            counting: Counting::People { needed },
            expires,
        };
        match closing {
            Some(Closing::Used) => facts.push(Fact::Used),
            Some(Closing::Withdrawn) => facts.push(Fact::Withdrawn),
            Some(Closing::Overtaken) => facts.push(Fact::Overtaken),
            _ if matches!(gate::evaluate(&gate, &facts, now), State::Rejected(_)) => {}
            Some(Closing::Replaced) => facts.push(Fact::Withdrawn),
            None if line
                .latest
                .as_ref()
                .is_some_and(|latest| latest.overtakes(&log.request)) =>
            {
                facts.push(Fact::Overtaken)
            }
            None => {}
        }
        let is_over = is_over || facts.last() == Some(&Fact::Overtaken);
        let is_waited_for = !is_over
            && log
                .waiters(now)
                .iter()
                .any(|caller| calls.store().may_be_alive(caller));
        Ok(Self {
            state: gate::evaluate(&gate, &facts, now),
            log,
            answers,
            signers: policy.signers,
            is_over,
            is_waited_for,
            obstacle,
            line,
        })
    }

    pub(super) fn mark_foreign(mut self) -> Self {
        let why = format!(
            "it was made in another place: {}",
            self.log.request.call.place
        );
        if self.state.is_approved() {
            self.state = State::Untrusted(why.clone());
        }
        self.obstacle = Some(why);
        self
    }

    /// What the status leaves unsaid, such as who must still approve.
    pub fn note(&self) -> Option<String> {
        if let Some(similar_calls) = self.standing_until().and(self.similar_calls()) {
            return Some(format!("for now, its approval also covers {similar_calls}"));
        }
        let needed = self.quorum();
        match &self.state {
            State::Untrusted(why) => Some(why.clone()),
            State::Rejected(_) => self.obstacle.clone(),
            State::Overtaken => Some(
                self.line
                    .latest
                    .as_ref()
                    .map_or("a later call of this title has run".to_owned(), |latest| {
                        format!("{latest} has run since this was asked for")
                    }),
            ),
            State::Approved(_) => self
                .line
                .running()
                .map(|running| format!("it waits for {running}, which is running")),
            State::Pending(_) if let Some(lost) = self.line.without_end() => Some(format!(
                "{lost} has no end on record, so only an approval given now counts"
            )),
            State::Pending(_) if needed > 1 => {
                let names = self.approvers();
                let so_far = if names.is_empty() {
                    "nobody has approved".to_owned()
                } else {
                    format!("approved by {}", names.join(", "))
                };
                let able = self.may_still();
                let from = if able.is_empty() {
                    String::new()
                } else {
                    format!(", from {}", words::first_few(&able, 8, ", "))
                };
                Some(format!(
                    "{so_far}; {} of {needed} still needed{from}",
                    self.still_needed()
                ))
            }
            State::Used => self
                .log
                .ending()
                .map(|ending| format!("it ended: {ending}")),
            State::Expired => Some("it expired".to_owned()),
            State::Withdrawn => Some("its caller withdrew it".to_owned()),
            _ => None,
        }
    }

    /// What a standing approval of it would cover, if it can have one.
    pub fn similar_calls(&self) -> Option<&str> {
        let request = &self.log.request;
        let is_plain = self.signers.is_none() && request.call.rule.approvals.get() == 1;
        if is_plain {
            request.scene.as_ref()?.similar_calls.as_deref()
        } else {
            None
        }
    }

    /// When the call's standing approval ends, if it has one. Any later answer ends it early.
    pub fn standing_until(&self) -> Option<Time> {
        let last = self
            .answers
            .iter()
            .rfind(|answer| answer.answer.fault.is_none())?;
        let is_void = self.similar_calls().is_none()
            || matches!(self.state, State::Rejected(_) | State::Untrusted(_));
        if is_void { None } else { last.standing_until }
    }

    pub fn approvers(&self) -> Vec<String> {
        self.approvals()
            .iter()
            .map(|answer| answer.answer.by.clone())
            .collect()
    }

    /// The name that someone's answer would go by. Under signers, their key decides.
    pub fn name_for(&self, name: &str, key: Option<&Key>) -> String {
        self.signers
            .as_ref()
            .zip(key)
            .map_or(name.to_owned(), |(signers, key)| signers.name_of(key))
    }

    /// The answer that counts for this person.
    pub fn answer_of(&self, name: &str) -> Option<&CallAnswer> {
        self.standing()
            .into_iter()
            .find(|answer| same_name(&answer.answer.by, name))
    }

    fn approvals(&self) -> Vec<&CallAnswer> {
        approvals_among(&self.answers)
    }

    fn standing(&self) -> Vec<&CallAnswer> {
        standing_among(&self.answers)
    }

    /// The rejection that stood when it was noted as run.
    pub fn ignored_rejection(&self) -> Option<&CallAnswer> {
        self.standing_rejection()
            .filter(|_| self.state == State::Used)
    }

    fn standing_rejection(&self) -> Option<&CallAnswer> {
        self.standing()
            .into_iter()
            .find(|answer| answer.answer.verdict == Verdict::Reject)
    }

    /// How many approvals the call needs, from all teams together.
    pub fn quorum(&self) -> usize {
        lacking(&self.log.request.call.rule, self.signers.as_ref(), &[])
    }

    pub fn still_needed(&self) -> usize {
        let signers = self.signers.as_ref();
        lacking(
            &self.log.request.call.rule,
            signers,
            &teams_of(&self.approvals(), signers),
        )
    }

    /// The signers whose approval would bring it nearer to running.
    pub fn may_still(&self) -> Vec<String> {
        let (Some(signers), false) = (&self.signers, self.is_over) else {
            return Vec::new();
        };
        let rule = &self.log.request.call.rule;
        let so_far = teams_of(&self.approvals(), Some(signers));
        let helps = |teams: &Vec<usize>| {
            lacking(
                rule,
                Some(signers),
                &[so_far.as_slice(), std::slice::from_ref(teams)].concat(),
            ) < self.still_needed()
        };
        let able = signers.able_without(&rule.not_by);
        able.into_iter()
            .filter(|(name, teams)| {
                self.answer_of(name)
                    .is_none_or(|answer| answer.answer.verdict == Verdict::Reject)
                    && helps(teams)
            })
            .map(|(name, _)| name)
            .collect()
    }

    /// The answer that gave it its state.
    pub fn deciding_answer(&self) -> Option<&CallAnswer> {
        match &self.state {
            State::Rejected(rejection) => self
                .answer_of(&rejection.by)
                .filter(|own| own.answer == **rejection),
            State::Approved(_) | State::Used => self.approvals().pop(),
            _ => None,
        }
    }
}

fn standing_among(answers: &[CallAnswer]) -> Vec<&CallAnswer> {
    gate::one_each(
        answers
            .iter()
            .filter(|answer| answer.answer.fault.is_none() && !answer.is_late),
        |answer| &answer.answer.by,
    )
}

/// The approvals that count, one for each person.
fn approvals_among(answers: &[CallAnswer]) -> Vec<&CallAnswer> {
    standing_among(answers)
        .into_iter()
        .filter(|answer| answer.answer.verdict == Verdict::Approve)
        .collect()
}

/// The teams that each approver is in. Without signers, all are in team 0.
fn teams_of(approvals: &[&CallAnswer], signers: Option<&Signers>) -> Vec<Vec<usize>> {
    let teams = |answer: &&CallAnswer| {
        signers.map_or(vec![0], |signers| {
            signers.teams_of(answer.key.as_deref().unwrap_or_default())
        })
    };
    approvals.iter().map(teams).collect()
}
