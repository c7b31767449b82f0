//! Approving and rejecting: the change as a whole, and who may make it.

mod call;
mod case;
mod give;

use std::collections::BTreeSet;

use self::case::{AnswerWrite, Case};
use super::{Dossier, Request, Status, find, reload};
use crate::core::base::digest::Digest;
use crate::core::base::error::{AccessError, Error, GateError, Result};
use crate::core::base::store::{CallId, Project, ProjectPath, RunId, TaskId, json};
use crate::core::calls;
use crate::core::gate::Verdict;
use crate::core::rstack::kind::Kind;
use crate::core::rstack::records::request_log::{self, Attempt};
use crate::core::rstack::records::{events, queue};
use crate::core::rstack::run::Snapshot;
use crate::core::rstack::second_person::SecondPerson;
use crate::core::rstack::signing_key;
use crate::core::trust::access::{Actor, Caller, Need};
use crate::core::trust::change::{Change, Commit, Finished, Plan, Refusal, Subject};
use crate::core::trust::journal::{Action, Stamp, Told};
use crate::core::trust::signatures::Claim;

pub struct Answering {
    pub ids: Vec<String>,
    pub run: Option<String>,
    pub verdict: Verdict,
    pub comment: Option<String>,
    /// Answer only if this is the digest of what would be approved.
    pub sha256: Option<Digest>,
    /// Answer only if this is the digest of its evidence.
    pub evidence_sha256: Option<Digest>,
    /// Words for the agent.
    pub tell: Option<String>,
    pub amend: bool,
    /// The caller could give proof to an approval that has none.
    pub can_countersign: bool,
}

pub struct AnswerPlan(Vec<Case>);

#[derive(Clone, Debug)]
pub struct Answered {
    pub request: Request,
    /// The digest of the file or checkpoint that the answer is about.
    pub sha256: Option<Digest>,
    /// The same answer was there before, and nothing was written.
    pub already: bool,
    /// The task that got the operator's words.
    pub told: Option<TaskId>,
}

impl Change for Answering {
    type Plan = AnswerPlan;
    type Done = Vec<Answered>;

    fn prepare(&self, project: &Project, _: &[Finished]) -> Result<AnswerPlan> {
        let snapshot = &Snapshot::of(project);
        let mut cases: Vec<Case> = Vec::new();
        for id in &self.ids {
            let found = find(snapshot, id, self.run.as_deref())?;
            if !cases
                .iter()
                .any(|case| case.dossier.request.is_same_gate(&found))
            {
                cases.push(Case::of(self, snapshot, &found)?);
            }
        }
        Ok(AnswerPlan(cases))
    }

    fn subject(&self, plan: Option<&AnswerPlan>) -> Subject {
        match plan.map(|plan| plan.0.as_slice()) {
            Some([case]) => self.subject_of(&case.dossier.request),
            _ => Subject::new(
                self.verdict.into(),
                self.run.as_ref(),
                Some(self.ids.join(" ")),
            ),
        }
    }

    fn claims(&self, plan: &AnswerPlan) -> Vec<Claim> {
        plan.0
            .iter()
            .filter(|case| case.work != AnswerWrite::Nothing)
            .map(|case| self.claim(case))
            .collect()
    }

    fn need(&self, plan: &AnswerPlan) -> Need {
        match self.verdict {
            _ if plan.is_already_so() => Need::Nothing,
            Verdict::Approve => Need::Approver,
            Verdict::Reject => Need::Manager,
        }
    }

    fn warning(&self, plan: &AnswerPlan) -> Option<String> {
        if self.verdict != Verdict::Approve {
            return None;
        }
        let is_unbound = |dossier: &&Dossier| match &dossier.request.kind {
            Kind::Document(name) => {
                dossier.file.is_none() && (name.ends_with(".md") || name.ends_with(".json"))
            }
            _ => false,
        };
        let unbound = plan.to_answer().find(is_unbound)?;
        Some(format!(
            "the run has no file named {}, so this approval would cover any text that is written \
             later",
            unbound.request.kind.short_name()
        ))
    }

    fn runs(&self, plan: &AnswerPlan) -> Vec<RunId> {
        let runs: BTreeSet<_> = plan
            .0
            .iter()
            .filter_map(|case| case.dossier.request.run_id.clone())
            .collect();
        runs.into_iter().collect()
    }

    fn permit(
        &self,
        project: &Project,
        plan: &AnswerPlan,
        caller: &Caller,
        actor: &Actor,
    ) -> Result<()> {
        let snapshot = &Snapshot::of(project);
        for call in plan
            .to_answer()
            .filter_map(|dossier| dossier.request.call.as_ref())
        {
            self.permit_call(call, &call.name_for(actor.name(), actor.key()))?;
        }
        if self.verdict == Verdict::Reject {
            return Ok(());
        }
        for case in &plan.0 {
            let request = &case.dossier.request;
            // Even "already approved" is a claim about the gate, which takes the harness's key.
            signing_key::require(project, request.run_id.as_ref(), caller)?;
            if case.work == AnswerWrite::Nothing {
                continue;
            }
            let name = actor.name().to_owned();
            let reference = request.reference();
            match request.second_person(snapshot, &name)? {
                SecondPerson::Yes | SecondPerson::Alone => {}
                SecondPerson::SamePerson => {
                    return Err(AccessError::SelfApproval { name, reference }.into());
                }
                SecondPerson::AskersToken => {
                    return Err(AccessError::AskersToken {
                        name,
                        asker: request.asked.by.clone().unwrap_or_default(),
                        reference,
                    }
                    .into());
                }
            }
            if !caller.signing_changed
                && request.run_id.is_some()
                && signing_key::would_be_first(project)
            {
                return Err(AccessError::FirstSignature.into());
            }
        }
        Ok(())
    }

    fn files(&self, project: &Project, plan: &AnswerPlan) -> Vec<ProjectPath> {
        let mut files = vec![queue::path(project), request_log::path(project)];
        for run in plan
            .to_answer()
            .filter_map(|dossier| dossier.request.run_id.as_ref())
        {
            let dir = project.run_dir(run);
            if dir.exists() {
                files.extend(events::files(&dir));
                files.push(dir.join("approvals.json"));
                files.extend(self.tell.as_ref().map(|_| dir.join("tasks.json")));
            }
        }
        files
    }

    fn preview(&self, plan: AnswerPlan) -> Vec<Answered> {
        plan.0
            .iter()
            .map(|case| case.answered(case.dossier.request.clone()))
            .collect()
    }

    fn apply(
        &self,
        project: &Project,
        plan: AnswerPlan,
        commit: &mut Commit,
    ) -> Result<Vec<Answered>> {
        let snapshot = &Snapshot::of(project);
        let mut answered = Vec::new();
        for case in plan.0 {
            if let (AnswerWrite::Call, Some(call)) = (&case.work, &case.dossier.request.call) {
                answered.push(self.answer_call(&case.dossier.request, call, commit)?);
                continue;
            }
            give::answer(self, snapshot, &case, commit)?;
            // Success is what the gate says now, not what was written.
            let before = &case.dossier.request;
            let request = reload(
                &Snapshot::of(project),
                before.run_id.as_ref(),
                &before.artifact(),
            )?;
            let is_used_already =
                self.verdict == Verdict::Approve && request.status() == Status::Consumed;
            if request.status() != self.verdict.into() && !is_used_already {
                return Err(request.overtaken());
            }
            answered.push(case.answered(request));
        }
        Ok(answered)
    }

    fn log_refusal(&self, project: &Project, refusal: &Refusal) -> Result<()> {
        let Refusal {
            subject,
            actor,
            error,
            stamp,
        } = refusal;
        // That log is RStack's, which knows no calls.
        if !project.state("runs").exists()
            || (subject.run.is_none()
                && subject
                    .target
                    .as_deref()
                    .and_then(CallId::parse)
                    .is_some_and(|id| {
                        calls::store(project)
                            .read(&id)
                            .is_ok_and(|thread| thread.is_some())
                    }))
        {
            return Ok(());
        }
        let attempt = self.attempt(subject.target.clone(), subject, actor, stamp);
        request_log::path(project).append(&[attempt.line(project, Some(error))])
    }
}

impl Answering {
    fn claim(&self, case: &Case) -> Claim {
        let dossier = &case.dossier;
        let pinned = &case.dossier.evidence.pinned;
        Claim {
            occasion: dossier.request.occasion(
                matches!(case.work, AnswerWrite::Record { .. }).then_some(case.history.length),
            ),
            sha256: dossier.digest(),
            evidence_sha256: (!pinned.stages.is_empty()).then(|| pinned.sha256()),
            comment: self.comment.clone(),
            ..self.subject_of(&dossier.request).claim()
        }
    }

    fn subject_of(&self, request: &Request) -> Subject {
        Subject::new(
            self.verdict.into(),
            request.run_id.as_ref(),
            Some(request.artifact()),
        )
    }

    fn attempt(
        &self,
        id: Option<String>,
        subject: &Subject,
        actor: &str,
        stamp: &Stamp,
    ) -> Attempt {
        Attempt {
            id,
            decision: Some(json::word(&Status::from(self.verdict))),
            resolved_by: Some(actor.to_owned()),
            run_id: subject.run.clone(),
            stamp: Some(stamp.clone()),
            ..Attempt::default()
        }
    }
}

impl Request {
    /// The error for an answer that someone else's write came straight after.
    fn overtaken(&self) -> Error {
        let why = self
            .note()
            .map(|note| format!(": {note}"))
            .unwrap_or_default();
        GateError::Overtaken {
            artifact: self.artifact(),
            state: json::word(&self.status()) + &why,
            reference: self.reference(),
        }
        .into()
    }
}

impl AnswerPlan {
    /// The words that it would leave, and for which tasks.
    pub fn to_tell(&self) -> impl Iterator<Item = &Told> {
        self.0.iter().filter_map(|case| case.telling.as_ref())
    }

    /// Whether every answer in it only repeats an approval that lacks proof.
    pub fn only_countersigns(&self) -> bool {
        self.0
            .iter()
            .all(|case| case.work == AnswerWrite::Nothing || case.countersigns.is_some())
    }

    /// What has to be judged: the requests that do not already have this answer on record.
    pub fn to_answer(&self) -> impl Iterator<Item = &Dossier> {
        self.0
            .iter()
            .filter(|case| case.work != AnswerWrite::Nothing)
            .map(|case| &case.dossier)
    }
}

impl Plan for AnswerPlan {
    fn matches(&self, confirmed: &Self) -> bool {
        self.0.len() == confirmed.0.len()
            && self
                .0
                .iter()
                .zip(&confirmed.0)
                .all(|(now, seen)| now.matches(seen))
    }

    fn is_already_so(&self) -> bool {
        self.to_answer().next().is_none()
    }
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Approve => Self::Approved,
            Verdict::Reject => Self::Rejected,
        }
    }
}

impl From<Verdict> for Action {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Approve => Self::Approve,
            Verdict::Reject => Self::Reject,
        }
    }
}
