//! Answering a call. Each person has one answer, which is a journal entry or a statement in the
//! thread.

use super::case::AnswerWrite;
use super::{AnswerPlan, Answered, Answering, Status};
use crate::core::base::digest::Fingerprint;
use crate::core::base::error::{CallError, GateError, Result, SignatureError};
use crate::core::base::store::{Project, json};
use crate::core::calls::{CallWrite, Judged, Note, store};
use crate::core::gate::{State, Verdict, same_name};
use crate::core::rstack::gates::{Request, reload};
use crate::core::rstack::run::Snapshot;
use crate::core::trust::change::{Commit, Write};
use crate::core::trust::journal::{self, Act, Outcome};
use crate::core::trust::signatures::{Key, Statement, Verified};

impl Answering {
    pub(super) fn call_work(&self, request: &Request, call: &Judged) -> Result<AnswerWrite> {
        let says_nothing_new =
            self.comment.is_none() || self.comment.as_deref() == request.comment();
        let how = match call.state {
            State::Approved(_) if self.verdict == Verdict::Approve && says_nothing_new => {
                return Ok(AnswerWrite::Nothing);
            }
            State::Rejected(_) if self.verdict == Verdict::Reject && says_nothing_new => {
                return Ok(AnswerWrite::Nothing);
            }
            _ if !call.is_over => return Ok(AnswerWrite::Call),
            State::Used => "has run",
            State::Withdrawn => "was withdrawn",
            State::Rejected(_) => "was rejected",
            _ => "has expired",
        };
        Err(CallError::Over {
            artifact: request.artifact(),
            how,
        }
        .into())
    }

    /// Fail unless this person may give this answer now.
    pub(super) fn permit_call(&self, call: &Judged, name: &str) -> Result<()> {
        let artifact = call.thread.id.artifact();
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
            Some(own) if own.verdict != self.verdict && !self.amend => {
                Err(GateError::AlreadyAnswered {
                    what: artifact,
                    answer: format!("{} by {}", json::word(&Status::from(own.verdict)), own.by),
                }
                .into())
            }
            _ => Ok(()),
        }
    }

    pub(super) fn answer_call(
        &self,
        request: &Request,
        call: &Judged,
        commit: &mut Commit,
    ) -> Result<Answered> {
        let name = call.name_for(commit.actor.name(), commit.actor.key());
        if self.is_given(call, &name, commit.actor.key()) {
            return Ok(Answered::to_call(request.clone(), call, true));
        }
        let thread = &call.thread;
        let stamp = commit.begin(self.subject_of(request))?;
        let answer = journal::Answered {
            record: Fingerprint::of(thread.sha256.to_string()),
            sha256: Some(thread.sha256),
            evidence: None,
            countersigns: None,
            is_anothers: false,
        };
        let entry = Act {
            answer: Some(answer),
            call: Some(thread.seal()),
            ..commit.act(Outcome::Done, self.comment.clone())
        };
        let effect = format!("{} was answered", request.artifact());
        let signed = entry.signed.clone();
        commit.end(
            Some(&effect),
            vec![
                Write::entry(entry),
                CallWrite::CallAnswer {
                    id: thread.id.clone(),
                    act_id: stamp.act_id,
                    signed,
                }
                .into(),
            ],
        )?;
        self.outcome(&Snapshot::of(commit.project), call, &name)
    }

    /// The statements that would answer a plan's calls with this key alone, with no operator and no
    /// journal.
    pub fn statements(
        &self,
        project: &Project,
        plan: &AnswerPlan,
        key: &Key,
    ) -> Result<Vec<Statement>> {
        let mut statements = Vec::new();
        for case in plan
            .0
            .iter()
            .filter(|case| case.work != AnswerWrite::Nothing)
        {
            let Some(call) = &case.dossier.request.call else {
                return Err(SignatureError::NotEnrolled(key.fingerprint()).into());
            };
            let name = call.name_for("", Some(key));
            self.permit_call(call, &name)?;
            // After their last answer, even if that was given by a clock which is ahead of this
            // one.
            let time = call
                .answer_of(&name)
                .map_or(project.now(), |own| project.now().max(own.at.plus(1)));
            if !self.is_given(call, &name, Some(key)) {
                statements.push(Statement::new(
                    &call.thread.request.call.place,
                    self.claim(case),
                    &name,
                    time,
                ));
            }
        }
        Ok(statements)
    }

    /// Add those statements, now signed, to their calls' threads.
    pub fn post(
        &self,
        project: &Project,
        plan: &AnswerPlan,
        signed: &[Verified],
    ) -> Result<Vec<Answered>> {
        let mut answered = Vec::new();
        for request in plan.0.iter().map(|case| &case.dossier.request) {
            let Some(call) = &request.call else { continue };
            let Some(own) = signed
                .iter()
                .find(|own| own.statement().claim.sha256 == Some(call.thread.sha256))
            else {
                answered.push(Answered::to_call(request.clone(), call, true));
                continue;
            };
            let note = Note::Answered {
                signed: Some(own.signed().clone()),
            };
            store(project).update(&call.thread.id, &|thread| {
                (thread.closing().is_none() && !thread.notes.contains(&note)).then(|| note.clone())
            })?;
            answered.push(self.outcome(&Snapshot::of(project), call, &own.statement().name)?);
        }
        Ok(answered)
    }

    /// Only this very key's answer will do, since the names come from the store.
    fn is_given(&self, call: &Judged, name: &str, key: Option<&Key>) -> bool {
        call.answer_of(name).is_some_and(|own| {
            own.key == key.map(Key::fingerprint)
                && own.verdict == self.verdict
                && (self.comment.is_none() || own.comment == self.comment)
        })
    }

    /// Success is what the gate makes of the answer, not that it was written.
    fn outcome(&self, snapshot: &Snapshot, before: &Judged, name: &str) -> Result<Answered> {
        let request = reload(snapshot, None, &before.thread.id.artifact())?;
        let own = request
            .call
            .iter()
            .flat_map(|call| &call.answers)
            .rfind(|answer| same_name(&answer.by, name));
        if let Some(fault) = own.and_then(|own| own.fault.clone()) {
            return Err(CallError::DoesNotCount(fault).into());
        }
        match (self.verdict, &request.state) {
            (Verdict::Approve, State::Pending(_) | State::Approved(_) | State::Used)
            | (Verdict::Reject, State::Rejected(_) | State::Withdrawn | State::Expired) => {
                Ok(Answered::to_call(request.clone(), before, own.is_none()))
            }
            _ => Err(request.overtaken()),
        }
    }
}

impl Answered {
    fn to_call(request: Request, call: &Judged, already: bool) -> Self {
        Self {
            request,
            sha256: Some(call.thread.sha256),
            already,
            told: None,
        }
    }
}
