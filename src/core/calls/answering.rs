//! Answering a call. Each person has one answer, which is a journal entry or a statement in the
//! call log.

use super::counting;
use crate::core::base::digest::Fingerprint;
use crate::core::base::error::{CallError, Code, Error, GateError, Result};
use crate::core::base::store::json;
use crate::core::base::time::Time;
use crate::core::calls::local::Local;
use crate::core::calls::{CallAnswer, CallWrite, Calls, EvaluatedCall, Note};
use crate::core::gate::{State, Status, Verdict, same_name};
use crate::core::trust::change::{Commit, Step, Subject, Write};
use crate::core::trust::journal::{self, Act, Outcome};
use crate::core::trust::signatures::{Claim, Key, Statement, Verified};

pub struct CallAnswering {
    pub verdict: Verdict,
    pub comment: Option<String>,
    pub amend: bool,
    /// For how many milliseconds an approval also covers similar calls.
    pub stands_for: Option<i64>,
}

/// A call as it stands after an answer.
pub struct PostedAnswer {
    pub call: EvaluatedCall,
    /// The same answer was there before, and nothing was written.
    pub already: bool,
}

impl CallAnswering {
    /// Whether the call lacks this answer. It is an error if it can take none.
    pub fn is_needed(&self, call: &EvaluatedCall) -> Result<bool> {
        let artifact = call.log.id.artifact();
        if self.verdict == Verdict::Approve
            && !call.is_over
            && let Some(obstacle) = call.obstacle.clone()
        {
            let reference = call.log.id.to_string();
            return Err(GateError::Obstructed {
                artifact,
                obstacle,
                reference,
            }
            .into());
        }
        if self.stands_for.is_some() && call.similar_calls().is_none() {
            return Err(CallError::CannotStand.into());
        }
        if (self.verdict == Verdict::Reject && call.standing_until().is_some())
            || (self.stands_for.is_some() && !call.is_over)
        {
            return Ok(true);
        }
        let said = call
            .deciding_answer()
            .and_then(|answer| answer.answer.comment.as_ref());
        // A call can also stand rejected by another of its line, and that rejection can be taken back.
        let says_nothing_new = call.deciding_answer().is_some()
            && (self.comment.is_none() || self.comment.as_ref() == said);
        let how = match (&call.state, self.verdict) {
            (State::Approved(_), Verdict::Approve) | (State::Rejected(_), Verdict::Reject)
                if says_nothing_new =>
            {
                return Ok(false);
            }
            _ if !call.is_over => return Ok(true),
            (State::Used, _) => "has run",
            (State::Withdrawn, _) => "was withdrawn",
            (State::Overtaken, _) => "was overtaken by a later call of its title",
            (State::Rejected(_), _) => "was rejected",
            _ => "has expired",
        };
        Err(CallError::Over { artifact, how }.into())
    }

    /// Fail unless this person may give this answer now.
    pub fn permit(&self, call: &EvaluatedCall, name: &str) -> Result<()> {
        let artifact = call.log.id.artifact();
        if let State::Rejected(rejection) = &call.state
            && self.verdict == Verdict::Approve
            && !same_name(&rejection.by, name)
        {
            return Err(CallError::AnothersRejection {
                artifact,
                by: rejection.by.clone(),
            }
            .into());
        }
        match call.answer_of(name) {
            Some(own) if own.answer.verdict != self.verdict && !self.amend => {
                let answer = format!(
                    "{} by {}",
                    json::word(&Status::from(own.answer.verdict)),
                    own.answer.by
                );
                Err(GateError::AlreadyAnswered {
                    what: artifact,
                    answer,
                }
                .into())
            }
            _ => Ok(()),
        }
    }

    pub fn subject(&self, call: &EvaluatedCall) -> Subject {
        Subject {
            target: Some(call.log.id.artifact()),
            ..Subject::whole_project(self.verdict.into())
        }
    }

    /// What a key signs for this answer. An approval also names the answers before it, so that it cannot be used again
    /// after a rejection.
    pub fn claim(&self, call: &EvaluatedCall) -> Claim {
        Claim {
            sha256: Some(call.log.sha256),
            occasion: (self.verdict == Verdict::Approve)
                .then(|| counting::occasion(&call.answers, &call.line)),
            comment: self.comment.clone(),
            ..self.subject(call).claim()
        }
    }

    /// As an operator, in the journal.
    pub fn give(&self, call: &EvaluatedCall, commit: &mut Commit) -> Result<PostedAnswer> {
        let name = call.name_for(commit.actor.name(), commit.actor.key());
        if self.is_given(call, &name, commit.actor.key()) {
            return Ok(PostedAnswer {
                call: call.clone(),
                already: true,
            });
        }
        // A spend takes this lock too. So it has happened by now, or it will see this act's intent.
        let lock = match Local::new(commit.project).lock(&call.log.id) {
            Err(error) if error.code() == Code::Locked => return Err(error),
            // An asker must not be able to keep a rejection out by spoiling its own folder.
            lock => commit.problems.tolerate(lock).flatten(),
        };
        let now = Calls::in_project(commit.project).reload(call)?;
        if now.log.sha256 != call.log.sha256 {
            return Err(Error::changed(call.log.id.artifact()));
        }
        let follows = call.line.without_end().map(|lost| lost.id.artifact());
        let call = &now;
        if !self.is_needed(call)? {
            return Ok(PostedAnswer {
                call: call.clone(),
                already: true,
            });
        }
        let log = &call.log;
        let stamp = commit.begin(self.subject(call))?;
        let standing_until = self
            .stands_for
            .map(|length| commit.project.now().plus(length));
        let answer = journal::JournalledAnswer {
            standing_until,
            follows,
            sha256: Some(log.sha256),
            ..journal::JournalledAnswer::new(Fingerprint::of(log.sha256.to_string()))
        };
        let entry = Act {
            answer: Some(answer),
            call: Some(log.seal()),
            ..commit.act(Outcome::Done, self.comment.clone())
        };
        let in_force = CallWrite::CallAnswer {
            id: log.id.clone(),

            signed: entry.signed.clone(),
            stands_until: standing_until,
        };
        let effect = format!("{} was answered", log.id.artifact());
        let step = Step::from_intent(Some(&effect), vec![Write::entry(entry), in_force.into()]);
        commit.decide(step, || Ok(()))?;
        drop(lock);
        commit.follow_up()?;
        self.outcome(&Calls::in_project(commit.project), call, |answer| {
            answer.act_id.as_ref() == Some(&stamp.act_id)
        })
    }

    /// What someone who is no operator signs with this key.
    pub fn statement(&self, call: &EvaluatedCall, key: &Key, now: Time) -> Statement {
        let name = call.name_for("", Some(key));

        Statement::new(&call.log.request.call.place, self.claim(call), &name, now)
    }

    /// Add that statement to the call's call log.
    pub fn post(
        &self,
        calls: &Calls,
        call: &EvaluatedCall,
        signed: &Verified,
    ) -> Result<PostedAnswer> {
        let name = &signed.statement().name;
        if self.is_given(call, name, Some(signed.key())) {
            return Ok(PostedAnswer {
                call: call.clone(),
                already: true,
            });
        }
        let note = Note::Answered {
            signed: Some(signed.signed().clone()),
            stands_until: None,
        };
        calls.store().update(&call.log.id, &|log| {
            (log.closing().is_none() && !log.notes.contains(&note)).then(|| note.clone())
        })?;
        self.outcome(calls, call, |answer| {
            answer.signed.as_ref() == Some(signed.signed())
        })
    }

    /// Only this very key's answer will do, since the names come from the store.
    fn is_given(&self, call: &EvaluatedCall, name: &str, key: Option<&Key>) -> bool {
        call.answer_of(name).is_some_and(|own| {
            own.key == key.map(Key::fingerprint)
                && own.answer.verdict == self.verdict
                && self.stands_for.is_none()
                && (self.comment.is_none() || own.answer.comment == self.comment)
        })
    }

    /// Success is what the gate makes of the answer, not that it was written.
    fn outcome(
        &self,
        calls: &Calls,
        before: &EvaluatedCall,
        is_own: impl Fn(&CallAnswer) -> bool,
    ) -> Result<PostedAnswer> {
        let call = calls.reload(before)?;
        let Some(own) = call.answers.iter().rfind(|answer| is_own(answer)) else {
            // The call closed before the answer could be written.
            self.is_needed(&call)?;
            return Err(Error::changed(call.log.id.artifact()));
        };
        if let Some(fault) = own.answer.fault.clone() {
            return Err(CallError::DoesNotCount(fault).into());
        }
        match (self.verdict, &call.state) {
            _ if own.is_late => Ok(PostedAnswer {
                already: false,
                call,
            }),
            (Verdict::Approve, State::Pending(_) | State::Approved(_) | State::Used)
            | (
                Verdict::Reject,
                State::Rejected(_) | State::Withdrawn | State::Overtaken | State::Expired,
            ) => Ok(PostedAnswer {
                already: false,
                call,
            }),
            (_, state) => {
                let id = &call.log.id;
                Err(state.overtook(id.artifact(), id.to_string(), call.note()))
            }
        }
    }
}
