//! Approving and rejecting one of RStack's gates, and who may do so.

mod case;
mod give;

pub use case::RunCase;

use self::case::AnswerWrite;
use super::{RunGate, reload};
use crate::core::base::error::{AccessError, Result};
use crate::core::base::store::{Project, ProjectPath, json};
use crate::core::gate::{State, Status, Verdict};
use crate::core::rstack::records::request_log::{self, Attempt};
use crate::core::rstack::records::{events, ledger, queue};
use crate::core::rstack::run::Snapshot;
use crate::core::rstack::second_person::SecondPerson;
use crate::core::rstack::signing_key;
use crate::core::trust::access::{Actor, Caller};
use crate::core::trust::change::{Commit, Refusal, Subject};
use crate::core::trust::journal::Stamp;
use crate::core::trust::signatures::Claim;

pub struct RunAnswering {
    pub verdict: Verdict,
    pub comment: Option<String>,
    /// Words for the agent.
    pub tell: Option<String>,
    /// The tasks to send back, as typed.
    pub rework: Vec<String>,
    /// Who the caller seems to be. It only spares them repeating their own answer.
    pub by: Option<String>,
    pub amend: bool,
    /// The caller could give proof to an approval that has none.
    pub can_countersign: bool,
}

impl RunAnswering {
    /// Fail unless this person may give this answer.
    pub fn permit(
        &self,
        project: &Project,
        case: &RunCase,
        caller: &Caller,
        actor: &Actor,
    ) -> Result<()> {
        if self.verdict == Verdict::Reject {
            return Ok(());
        }
        let gate = &case.details.request;
        // Even "already approved" is a claim about the gate, which takes the harness's key.
        signing_key::require(project, gate.run_id.as_ref(), caller)?;
        if !case.is_needed() {
            return Ok(());
        }
        let name = actor.name().to_owned();
        let reference = gate.reference();
        match gate.second_person(&Snapshot::new(project), &name)? {
            SecondPerson::Yes | SecondPerson::Alone => {}
            SecondPerson::SamePerson => {
                return Err(AccessError::SelfApproval { name, reference }.into());
            }
            SecondPerson::AskersToken => {
                let asker = gate.asked.by.clone().unwrap_or_default();
                return Err(AccessError::AskersToken {
                    name,
                    asker,
                    reference,
                }
                .into());
            }
        }
        if case.may_open()
            && let Some(tally) = case.tally.as_ref()
        {
            tally.joined_by(&Snapshot::new(project), &name, actor.is_verified())?;
        }
        if !caller.signing_changed && gate.run_id.is_some() && signing_key::would_be_first(project)
        {
            return Err(AccessError::FirstSignature.into());
        }
        Ok(())
    }

    pub fn files(&self, project: &Project, case: &RunCase) -> Vec<ProjectPath> {
        let mut files = vec![queue::path(project), request_log::path(project)];
        let dir = case
            .details
            .request
            .run_id
            .as_ref()
            .map(|run| project.run_dir(run));
        if let Some(dir) = dir.filter(ProjectPath::exists) {
            files.extend(events::files(&dir));
            files.push(dir.join("approvals.json"));
            files.extend(case.words.as_ref().map(|_| dir.join("tasks.json")));
            if !case.reworks.is_empty() {
                files.extend([
                    dir.join("tasks.json"),
                    dir.join("manifest.json"),
                    ledger::path(project),
                ]);
            }
        }
        files
    }

    /// Give the answer, and return the gate as it then stands.
    pub fn give(&self, case: &RunCase, commit: &mut Commit) -> Result<RunGate> {
        let is_last = give::answer(self, &Snapshot::new(commit.project), case, commit)?;
        // Success is what the gate says now, not what was written.
        let before = &case.details.request;
        let gate = reload(
            &Snapshot::new(commit.project),
            before.run_id.as_ref(),
            &before.artifact(),
        )?;
        let is_used_already = self.verdict == Verdict::Approve && gate.state == State::Used;
        if is_last && gate.status() != self.verdict.into() && !is_used_already {
            return Err(gate
                .state
                .overtook(gate.artifact(), gate.reference(), gate.note()));
        }
        Ok(gate)
    }

    pub fn log_refusal(&self, project: &Project, refusal: &Refusal) -> Result<()> {
        let Refusal {
            subject,
            actor,
            error,
            stamp,
        } = refusal;
        let attempt = self.attempt(subject.target.clone(), subject, actor, stamp);
        request_log::path(project).append(&[attempt.line(project, Some(error))])
    }

    pub fn claim(&self, case: &RunCase) -> Claim {
        let details = &case.details;
        let (sha256, evidence_sha256) = details.approved_digests();
        let earlier =
            matches!(case.work, AnswerWrite::Record { .. }).then_some(case.history.length);
        Claim {
            occasion: details.request.occasion(earlier),
            sha256,
            evidence_sha256,
            comment: self.comment.clone(),
            code: case.claimed_code(),
            ..self.subject_of(&details.request).claim()
        }
    }

    pub fn subject_of(&self, gate: &RunGate) -> Subject {
        Subject::new(
            self.verdict.into(),
            gate.run_id.as_ref(),
            Some(gate.artifact()),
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
