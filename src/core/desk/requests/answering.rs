//! Approving and rejecting requests, as one change.

use std::collections::BTreeSet;

use super::reload;
use super::{CallDetails, Request, RequestDetails, find};
use crate::core::base::digest::Digest;
use crate::core::base::error::Error;
use crate::core::base::error::{CallError, GateError, InputError, Result, SignatureError};
use crate::core::base::store::{Place, Project, ProjectPath, RunId, TaskId};
use crate::core::base::time::Time;
use crate::core::calls::{CallAnswering, Calls, EvaluatedCall, PostedAnswer};
use crate::core::gate::Verdict;
use crate::core::mask::{Masker, Syntax};
use crate::core::rstack::evidence::Evidence;
use crate::core::rstack::gates::{GateDetails, RunAnswering, RunCase};
use crate::core::rstack::rework::Rework;
use crate::core::rstack::run::Snapshot;
use crate::core::rstack::{signing_key, tell};
use crate::core::trust::access::{Actor, Caller, Need};
use crate::core::trust::change::{Change, Commit, Finished, Plan, Refusal, Subject};
use crate::core::trust::signatures::{Claim, Key, Statement, Verified};

#[derive(Clone)]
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
    /// The tasks to send back, as typed.
    pub rework: Vec<String>,
    /// Who the caller seems to be. It only spares them repeating their own answer.
    pub by: Option<String>,
    pub amend: bool,
    /// The caller could give proof to an approval that has none.
    pub can_countersign: bool,
    /// How long an approval also covers similar calls, in milliseconds.
    pub stands_for: Option<i64>,
}

pub struct AnswerPlan(Vec<Case>);

enum Case {
    Run(Box<RunCase>),
    Call {
        details: CallDetails,
        is_needed: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Answered {
    pub request: Request,
    /// The digest of the file, checkpoint or call that the answer is about.
    pub sha256: Option<Digest>,
    /// The same answer was there before, and nothing was written.
    pub already: bool,
    /// The task that got the operator's words.
    pub told: Option<TaskId>,
    /// The task that was told is under way, so its agent has already read the packet.
    pub is_told_late: bool,
    /// What the agent should hear, where no packet will tell it.
    pub sentence: Option<String>,
    pub reworks: Vec<Rework>,
    /// Who gave this answer, where the request does not bear their name.
    pub by: Option<String>,
}

impl Change<Place> for Answering {
    type Plan = AnswerPlan;
    type Done = Vec<Answered>;

    fn prepare(&self, place: &Place, _: &[Finished]) -> Result<AnswerPlan> {
        let mut cases = Vec::new();
        let mut seen = BTreeSet::new();
        for id in &self.ids {
            let found = find(place, id, self.run.as_deref())?;
            if seen.insert((found.run_id().cloned(), found.artifact().clone())) {
                cases.push(self.case(place, &found)?);
            }
        }
        Ok(AnswerPlan(cases))
    }

    fn subject(&self, plan: Option<&AnswerPlan>) -> Subject {
        match plan.map(|plan| plan.0.as_slice()) {
            Some([Case::Run(case)]) => self.for_gates().subject_of(&case.details.request),
            Some([Case::Call { details, .. }]) => self.for_calls().subject(&details.call),
            _ => Subject::new(
                self.verdict.into(),
                self.run.as_ref(),
                Some(self.ids.join(" ")),
            ),
        }
    }

    fn claims(&self, plan: &AnswerPlan) -> Vec<Claim> {
        let of_runs = plan.runs().map(|case| self.for_gates().claim(case));
        of_runs
            .chain(plan.calls().map(|call| self.for_calls().claim(call)))
            .collect()
    }

    fn need(&self, plan: &AnswerPlan) -> Need {
        match self.verdict {
            _ if plan.is_already_so() => Need::Nothing,
            Verdict::Approve => Need::Approver,
            Verdict::Reject if plan.runs().next().is_none() => Need::Rejecter,
            Verdict::Reject => Need::Manager,
        }
    }

    fn runs(&self, plan: &AnswerPlan) -> Vec<RunId> {
        let mut runs = BTreeSet::new();
        for case in &plan.0 {
            if let Case::Run(case) = case {
                runs.extend(case.details.request.run_id.clone());
            }
        }
        runs.into_iter().collect()
    }

    fn permit(
        &self,
        project: &Project,
        plan: &AnswerPlan,
        caller: &Caller,
        actor: &Actor,
    ) -> Result<()> {
        for call in plan.calls() {
            self.for_calls()
                .permit(call, &call.name_for(actor.name(), actor.key()))?;
        }
        for case in &plan.0 {
            match case {
                Case::Run(case) => self.for_gates().permit(project, case, caller, actor)?,
                Case::Call { .. } if self.verdict == Verdict::Approve => {
                    signing_key::require(project, None, caller)?
                }
                Case::Call { .. } => {}
            }
        }
        Ok(())
    }

    fn files(&self, project: &Project, plan: &AnswerPlan) -> Vec<ProjectPath> {
        plan.runs()
            .flat_map(|case| self.for_gates().files(project, case))
            .collect()
    }

    fn preview(&self, plan: AnswerPlan) -> Vec<Answered> {
        plan.0.iter().map(Case::unanswered).collect()
    }

    fn apply(&self, _: &Project, plan: AnswerPlan, commit: &mut Commit) -> Result<Vec<Answered>> {
        let mut answered = Vec::new();
        for case in &plan.0 {
            answered.push(match case {
                Case::Run(own) => self.answer_gate(own, case.unanswered(), commit)?,
                Case::Call {
                    details,
                    is_needed: true,
                } => self.for_calls().give(&details.call, commit)?.into(),
                Case::Call { .. } => case.unanswered(),
            });
        }
        Ok(answered)
    }

    fn overtaken(&self, place: &Place, plan: &AnswerPlan) -> Option<Error> {
        plan.to_answer()
            .iter()
            .map(RequestDetails::request)
            .find_map(|seen| {
                let now = reload(place, seen.run_id(), &seen.artifact()).ok()?;
                let is_answered = now.status() != seen.status() && !now.state().needs_answer();
                is_answered.then(|| {
                    now.state().overtook(
                        now.artifact(),
                        now.reference(),
                        now.answered_by()
                            .map(|name| format!("{name} answered first")),
                    )
                })
            })
    }

    fn takes_only_signatures(&self, plan: &AnswerPlan) -> bool {
        plan.0.iter().any(
            |case| matches!(case, Case::Call { details, .. } if details.call.signers.is_some()),
        )
    }

    fn outsiders_statements(
        &self,
        plan: &AnswerPlan,
        key: &Key,
        now: Time,
    ) -> Result<Vec<Statement>> {
        if plan.runs().next().is_some() {
            return Err(SignatureError::NotEnrolled(key.fingerprint()).into());
        }
        let mut statements = Vec::new();
        for call in plan.calls() {
            let statement = self.for_calls().statement(call, key, now);
            self.for_calls().permit(call, &statement.name)?;
            statements.push(statement);
        }
        Ok(statements)
    }

    fn post(&self, place: &Place, plan: AnswerPlan, signed: &[Verified]) -> Result<Vec<Answered>> {
        let mut signed = signed.iter();
        let mut answered = Vec::new();
        for case in &plan.0 {
            if let Case::Call {
                details,
                is_needed: true,
            } = case
                && let Some(signed) = signed.next()
            {
                answered.push(
                    self.for_calls()
                        .post(&Calls::at(place), &details.call, signed)?
                        .into(),
                );
            } else {
                answered.push(case.unanswered());
            }
        }
        Ok(answered)
    }

    fn log_refusal(&self, project: &Project, refusal: &Refusal) -> Result<()> {
        let Subject { run, target, .. } = &refusal.subject;
        let is_call = |name: &String| {
            Calls::in_project(project)
                .named(name)
                .is_ok_and(|call| call.is_some())
        };
        // The request log is RStack's, and has no place for calls.
        if !project.state("runs").exists()
            || (run.is_none() && target.as_ref().is_some_and(is_call))
        {
            return Ok(());
        }
        self.for_gates().log_refusal(project, refusal)
    }
}

impl Answering {
    /// An answer with a verdict, and no other option.
    pub fn new(ids: Vec<String>, verdict: Verdict) -> Self {
        Self {
            ids,
            run: None,
            verdict,
            comment: None,
            sha256: None,
            evidence_sha256: None,
            tell: None,
            rework: Vec::new(),
            by: None,
            amend: false,
            can_countersign: true,
            stands_for: None,
        }
    }

    fn answer_gate(
        &self,
        case: &RunCase,
        before: Answered,
        commit: &mut Commit,
    ) -> Result<Answered> {
        let gate = self.for_gates().give(case, commit)?;
        let by = commit.actor.name();
        let snapshot = Snapshot::new(commit.project);
        let run = snapshot.existing_run(gate.run_id.as_ref());
        let is_told_late = run
            .as_ref()
            .zip(before.told.as_ref())
            .is_some_and(|(run, id)| run.task(id).is_ok_and(|task| task.is_running()));
        let words = if case.is_needed() && case.leaves_words(self.verdict) {
            case.words.as_ref()
        } else {
            None
        };
        Ok(Answered {
            is_told_late,
            sentence: run
                .zip(words)
                .map(|(run, words)| tell::sentence(&run.id, &gate.kind.short_name(), by, words)),
            by: (case.is_needed() && gate.answered_by() != Some(by)).then(|| by.to_owned()),
            request: gate.into(),
            ..before
        })
    }

    fn case(&self, place: &Place, found: &Request) -> Result<Case> {
        match (found, place) {
            (Request::Run(_), _) if self.stands_for.is_some() => Err(CallError::CannotStand.into()),
            (Request::Run(gate), Place::Project(project)) => {
                let check_pins = |details: &GateDetails| {
                    self.check_pins(found, details.digest(), &details.evidence)
                };
                let case =
                    RunCase::prepare(&self.for_gates(), &Snapshot::new(project), gate, check_pins)?;
                Ok(Case::Run(Box::new(case)))
            }
            (Request::Run(_), Place::Remote(_)) => {
                Err(InputError::NoRequest(found.reference().clone()).into())
            }
            (Request::Call(call), _) => {
                self.check_pins(found, Some(call.log.sha256), &Evidence::default())?;
                if !self.rework.is_empty() {
                    return Err(GateError::NothingToRework.into());
                }
                if self.tell.is_some() {
                    return Err(GateError::NobodyToTell.into());
                }
                Ok(Case::Call {
                    is_needed: self.for_calls().is_needed(call)?,
                    details: CallDetails::read(place, call.clone()),
                })
            }
        }
    }

    fn check_pins(
        &self,
        request: &Request,
        digest: Option<Digest>,
        evidence: &Evidence,
    ) -> Result<()> {
        let artifact = &request.artifact();
        for (what, expected, actual) in [
            (artifact.clone(), self.sha256, digest),
            (
                format!("the evidence for {artifact}"),
                self.evidence_sha256,
                Some(evidence.pinned.sha256()),
            ),
        ] {
            if let Some(expected) = expected
                && actual != Some(expected)
            {
                return Err(GateError::OtherDigest {
                    artifact: what,
                    actual: actual.map_or("none".to_owned(), String::from),
                    expected: expected.to_string(),
                    reference: request.reference().clone(),
                }
                .into());
            }
        }
        Ok(())
    }

    fn for_gates(&self) -> RunAnswering {
        RunAnswering {
            verdict: self.verdict,
            comment: self.comment.clone(),
            tell: self.tell.clone(),
            rework: self.rework.clone(),
            by: self.by.clone(),
            amend: self.amend,
            can_countersign: self.can_countersign,
        }
    }

    fn for_calls(&self) -> CallAnswering {
        CallAnswering {
            verdict: self.verdict,
            comment: self
                .comment
                .as_ref()
                .map(|comment| Masker::default().mask(comment, Syntax::Text)),
            amend: self.amend,
            stands_for: self.stands_for,
        }
    }
}

impl AnswerPlan {
    /// Whether every answer in it only repeats an approval that lacks proof.
    pub fn only_countersigns(&self) -> bool {
        self.calls().next().is_none() && self.runs().all(|case| case.countersigns.is_some())
    }

    /// What has to be judged: the requests that do not already have this answer on record.
    pub fn to_answer(&self) -> Vec<RequestDetails> {
        let mut all_details = Vec::new();
        for case in &self.0 {
            match case {
                Case::Run(case) if case.is_needed() => {
                    all_details.push(RequestDetails::Run(Box::new(case.details.clone())))
                }
                Case::Call {
                    details,
                    is_needed: true,
                } => all_details.push(RequestDetails::Call(details.clone())),
                _ => {}
            }
        }
        all_details
    }

    /// RStack's gates that lack the answer.
    pub fn runs(&self) -> impl Iterator<Item = &RunCase> {
        self.0.iter().filter_map(|case| match case {
            Case::Run(case) if case.is_needed() => Some(&**case),
            _ => None,
        })
    }

    /// The calls that lack it.
    fn calls(&self) -> impl Iterator<Item = &EvaluatedCall> {
        self.0.iter().filter_map(|case| match case {
            Case::Call {
                details,
                is_needed: true,
            } => Some(&*details.call),
            _ => None,
        })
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
        self.runs().next().is_none() && self.calls().next().is_none()
    }
}

impl Case {
    fn matches(&self, seen: &Self) -> bool {
        match (self, seen) {
            (Self::Run(now), Self::Run(seen)) => now.matches(seen),
            // A call's request never changes, and other people's answers are no reason to ask again.
            (
                Self::Call { details, is_needed },
                Self::Call {
                    details: seen,
                    is_needed: was_needed,
                },
            ) => {
                details.call.log.sha256 == seen.call.log.sha256
                    && details.call.line.without_end() == seen.call.line.without_end()
                    && (*was_needed || !is_needed)
            }
            _ => false,
        }
    }

    /// The result, with the request as it was before anything is written.
    fn unanswered(&self) -> Answered {
        match self {
            Self::Run(case) => Answered {
                request: case.details.request.clone().into(),
                sha256: case.details.digest(),
                already: !case.is_needed(),
                told: case
                    .telling
                    .as_ref()
                    .map(|told| told.task_id.clone())
                    .or(case
                        .words
                        .as_ref()
                        .and(case.reworks.first())
                        .map(|first| first.task.clone())),
                is_told_late: false,
                sentence: None,
                by: None,
                reworks: case.reworks.clone(),
            },
            Self::Call { details, is_needed } => PostedAnswer {
                call: EvaluatedCall::clone(&details.call),
                already: !is_needed,
            }
            .into(),
        }
    }
}

impl From<PostedAnswer> for Answered {
    fn from(PostedAnswer { call, already }: PostedAnswer) -> Self {
        Self {
            sha256: Some(call.log.sha256),
            request: call.into(),
            already,
            told: None,
            is_told_late: false,
            sentence: None,
            by: None,
            reworks: Vec::new(),
        }
    }
}
