//! Approving and rejecting: what may be answered, and by whom.

mod write;

use super::{Dossier, Request, Status, find, reload, restore};
use crate::core::access::{self, Actor, Caller, Need, signing};
use crate::core::change::{Change, Commit, Plan, Refusal, Subject};
use crate::core::checkpoints::Slot;
use crate::core::digest::Digest;
use crate::core::error::{AccessError, GateError, Result};
use crate::core::gate::{State, Verdict};
use crate::core::journal::{self, Action};
use crate::core::records::approvals::{ORDERING_SLACK, RecordStatus};
use crate::core::records::queue::{self, Entry, EntryStatus};
use crate::core::records::{Stamp, events, request_log};
use crate::core::run::{Run, Snapshot};
use crate::core::store::{ArtifactName, Project, ProjectPath, json};
use crate::core::time::Time;

pub struct Answering {
    pub ids: Vec<String>,
    pub run: Option<String>,
    pub verdict: Verdict,
    pub comment: Option<String>,
    /// Answering only if this is the digest of what would be approved.
    pub sha256: Option<Digest>,
    pub amend: bool,
}

pub struct AnswerPlan(Vec<Case>);

struct Case {
    dossier: Dossier,
    work: Work,
}

#[derive(Clone, PartialEq)]
enum Work {
    /// Write an answer dated after this.
    Write(Option<Time>),
    /// An earlier attempt wrote this very answer, and died before the rest.
    Finish(Stamp),
    Nothing,
}

#[derive(Clone, Debug)]
pub struct Answered {
    pub request: Request,
    /// The digest of the file or checkpoint that the answer is about.
    pub sha256: Option<Digest>,
    /// The same answer was there before.
    pub already: bool,
}

impl Change for Answering {
    type Plan = AnswerPlan;
    type Done = Vec<Answered>;

    fn prepare(&self, snapshot: &Snapshot) -> Result<AnswerPlan> {
        let mut cases: Vec<Case> = Vec::new();
        for id in &self.ids {
            let request = find(snapshot, id, self.run.as_deref())?;
            if !cases.iter().any(|case| case.is_about(&request)) {
                let dossier = Dossier::of(snapshot, request);
                cases.push(Case {
                    work: self.work(snapshot, &dossier)?,
                    dossier,
                });
            }
        }
        Ok(AnswerPlan(cases))
    }

    fn subject(&self, plan: Option<&AnswerPlan>) -> Subject {
        match plan.map(|plan| plan.0.as_slice()) {
            Some([case]) => self.verdict.subject(&case.dossier.approval),
            _ => Subject::new(
                self.verdict.action(),
                self.run.as_ref(),
                Some(self.ids.join(" ")),
            ),
        }
    }

    fn need(&self, plan: &AnswerPlan) -> Need {
        match self.verdict {
            _ if plan.is_settled() => Need::Nothing,
            Verdict::Approve => Need::Approver,
            Verdict::Reject => Need::Manager,
        }
    }

    fn permit(
        &self,
        snapshot: &Snapshot,
        plan: &AnswerPlan,
        caller: &Caller,
        actor: &Actor,
    ) -> Result<()> {
        for case in plan.0.iter().filter(|_| self.verdict == Verdict::Approve) {
            let approval = &case.dossier.approval;
            // Even "already approved" is a claim about the gate, which takes the harness's key.
            signing::require(snapshot.project, approval.run_id.as_ref(), caller)?;
            if case.writes()
                && approval.is_own_restore(actor)
                && access::has_other_approver(snapshot, actor.name())?
            {
                return Err(AccessError::SelfApproval {
                    name: actor.name().to_owned(),
                    reference: approval.reference(),
                }
                .into());
            }
        }
        Ok(())
    }

    fn files(&self, project: &Project, plan: &AnswerPlan) -> Vec<ProjectPath> {
        let runs = plan
            .to_answer()
            .filter_map(|dossier| dossier.approval.run_id.as_ref())
            .map(|run| project.run_dir(run));
        let of_runs = runs.filter(ProjectPath::exists).flat_map(|dir| {
            events::files(&dir)
                .into_iter()
                .chain([dir.join("approvals.json")])
        });
        of_runs
            .chain([queue::path(project), request_log::path(project)])
            .collect()
    }

    fn preview(&self, plan: AnswerPlan) -> Vec<Answered> {
        plan.0
            .iter()
            .map(|case| case.answered(case.dossier.approval.clone()))
            .collect()
    }

    fn apply(
        &self,
        snapshot: &Snapshot,
        plan: AnswerPlan,
        commit: &mut Commit,
    ) -> Result<Vec<Answered>> {
        let mut answered = Vec::new();
        for case in plan.0 {
            let (run_id, artifact) = (
                &case.dossier.approval.run_id,
                &case.dossier.approval.artifact(),
            );
            write::answer(self, snapshot, &case, commit)?;
            // Success is what the gate says now, not what was written.
            let after = Snapshot::of(snapshot.project);
            let request = reload(&after, run_id.as_ref(), artifact)?;
            let is_used_already =
                self.verdict == Verdict::Approve && request.status() == Status::Consumed;
            if request.status() != self.verdict.status() && !is_used_already {
                let why = request
                    .note()
                    .map(|note| format!(": {note}"))
                    .unwrap_or_default();
                return Err(GateError::Overtaken {
                    artifact: artifact.clone(),
                    state: format!("{}{why}", json::word(&request.status())),
                    reference: request.reference(),
                }
                .into());
            }
            answered.push(case.answered(request));
        }
        Ok(answered)
    }

    fn log_refusal(&self, project: &Project, refusal: &Refusal) -> Result<()> {
        let id = refusal.subject.target.clone().unwrap_or_default();
        write::attempt(
            self.verdict,
            id,
            refusal.subject.run.clone(),
            refusal.actor,
            &refusal.stamp,
        )
        .log(project, Some(refusal.error))
    }
}

impl Answering {
    fn work(&self, snapshot: &Snapshot, dossier: &Dossier) -> Result<Work> {
        let request = &dossier.approval;
        let (artifact, status) = (&request.artifact(), &request.status());
        if let Some(expected) = self
            .sha256
            .filter(|expected| dossier.digest() != Some(*expected))
        {
            return Err(GateError::OtherDigest {
                artifact: artifact.clone(),
                actual: dossier.digest().map_or("none".to_owned(), String::from),
                expected: expected.to_string(),
                reference: request.reference(),
            }
            .into());
        }
        let run = request
            .run_id
            .as_ref()
            .map(|id| snapshot.run(id))
            .filter(|run| run.dir.exists());
        if let Some(stamp) = self.own_standing_answer(run.as_ref(), dossier)?
            && !journal::has_recorded(snapshot.project, &stamp)?
        {
            return Ok(Work::Finish(stamp));
        }
        if matches!(status, Status::Approved | Status::Rejected) && request.state != State::Expired
        {
            // The Hub restores on the queue's word alone, so a rejection has to reach the queue.
            let hub_would_restore = request.kind.is_restore()
                && request
                    .entries
                    .last()
                    .is_some_and(|entry| entry.status() == EntryStatus::Approved);
            if *status == self.verdict.status()
                && !(*status == Status::Rejected && hub_would_restore)
            {
                return Ok(Work::Nothing);
            }
            if *status != self.verdict.status() && !self.amend {
                let by = request.answered_by().unwrap_or("someone");
                return Err(GateError::AlreadyAnswered {
                    what: artifact.clone(),
                    answer: format!("{} by {by}", json::word(status)),
                }
                .into());
            }
        }
        if let Some(obstacle) = request
            .obstacle
            .as_ref()
            .filter(|_| self.verdict == Verdict::Approve)
        {
            return Err(GateError::Obstructed {
                artifact: artifact.clone(),
                obstacle: obstacle.clone(),
                reference: request.reference(),
            }
            .into());
        }
        if self.verdict == Verdict::Approve {
            dossier.fault.clone().map_or(Ok(()), Err)?;
        }
        // With nobody asking, one manager could approve and restore alone, under the last asker's
        // name.
        if self.verdict == Verdict::Approve
            && request.kind.is_restore()
            && *status == Status::Consumed
        {
            return Err(GateError::RestoreDone.into());
        }
        queue::check_rewritable(snapshot.project, artifact)?;
        match run.filter(|_| ArtifactName::parse(artifact).is_some()) {
            Some(run) => self.check_record(&run, request).map(Work::Write),
            None if request.entries.is_empty() => Err(GateError::NoEntry(artifact.clone()).into()),
            None => Ok(Work::Write(None)),
        }
    }

    /// Fail unless a new record would count, and give the time that it must follow.
    fn check_record(&self, run: &Run, request: &Request) -> Result<Option<Time>> {
        run.manifest()?;
        run.records()?.check_appendable(&request.artifact())?;
        if let Some(stage) = request
            .kind
            .restored_stage(&run.id)
            .filter(|_| self.verdict == Verdict::Approve)
        {
            Slot::of(run, stage).require()?;
        }
        let spent_at = if request.kind.is_one_shot() {
            run.history()?.last_spent(&request.kind)
        } else {
            None
        };
        let latest = run
            .records()?
            .latest_time(&request.artifact())
            .max(spent_at)
            .max(request.entries.iter().filter_map(Entry::consumed_at).max());
        match latest.filter(|latest| latest.since(run.project.now()) > ORDERING_SLACK) {
            Some(latest) => Err(GateError::ClockBehind {
                artifact: request.artifact(),
                latest: latest.to_string(),
            }
            .into()),
            None => Ok(latest),
        }
    }

    /// The stamp of the latest answer, if it is ours, the same as this one, and about the same
    /// bytes.
    fn own_standing_answer(&self, run: Option<&Run>, dossier: &Dossier) -> Result<Option<Stamp>> {
        let request = &dossier.approval;
        let Some(run) = run else {
            return Ok(request
                .entries
                .last()
                .filter(|entry| entry.status() == self.verdict.entry_status())
                .and_then(Entry::stamp));
        };
        let is_valid = match run.gate(&request.artifact())? {
            State::Untrusted(_) => false,
            // Once a used approval is asked for again, approving is a new answer.
            State::Used => !request.is_open(),
            _ => true,
        };
        let answer = run
            .records()?
            .history(&request.artifact())
            .rfind(|record| record.status() != Some(RecordStatus::Consumed));
        let answer = answer
            .filter(|record| is_valid && record.status() == Some(self.verdict.record_status()));
        let bound = answer
            .filter(|record| record.seen_sha256() == dossier.digest().map(String::from).as_deref());
        Ok(bound.and_then(|record| record.stamp()))
    }
}

impl AnswerPlan {
    /// What has to be judged: the requests that do not already have this answer on record.
    pub fn to_answer(&self) -> impl Iterator<Item = &Dossier> {
        self.0
            .iter()
            .filter(|case| case.work != Work::Nothing)
            .map(|case| &case.dossier)
    }
}

impl Plan for AnswerPlan {
    fn matches(&self, confirmed: &Self) -> bool {
        let matches = |(now, seen): (&Case, &Case)| {
            now.is_about(&seen.dossier.approval)
                && (now.work == Work::Nothing
                    || (now.work == seen.work && now.dossier.pins() == seen.dossier.pins()))
        };
        self.0.len() == confirmed.0.len() && self.0.iter().zip(&confirmed.0).all(matches)
    }

    fn is_settled(&self) -> bool {
        self.to_answer().next().is_none()
    }
}

impl Case {
    fn is_about(&self, request: &Request) -> bool {
        self.dossier.approval.run_id == request.run_id && self.dossier.approval.kind == request.kind
    }

    fn writes(&self) -> bool {
        matches!(self.work, Work::Write(_))
    }

    fn answered(&self, request: Request) -> Answered {
        Answered {
            request,
            sha256: self.dossier.digest(),
            already: !self.writes(),
        }
    }
}

impl Request {
    fn is_own_restore(&self, actor: &Actor) -> bool {
        self.kind.is_restore()
            && self
                .entries
                .last()
                .is_some_and(|entry| restore::is_self_approval(entry, actor.name()))
    }
}

impl Verdict {
    fn status(self) -> Status {
        if self == Self::Approve {
            Status::Approved
        } else {
            Status::Rejected
        }
    }

    fn action(self) -> Action {
        if self == Self::Approve {
            Action::Approve
        } else {
            Action::Reject
        }
    }

    fn record_status(self) -> RecordStatus {
        if self == Self::Approve {
            RecordStatus::Approved
        } else {
            RecordStatus::Rejected
        }
    }

    fn entry_status(self) -> EntryStatus {
        if self == Self::Approve {
            EntryStatus::Approved
        } else {
            EntryStatus::Rejected
        }
    }

    fn subject(self, request: &Request) -> Subject {
        Subject::new(
            self.action(),
            request.run_id.as_ref(),
            Some(&request.artifact()),
        )
    }
}
