//! Whether a gate can take an answer, and which writes that would need.

use super::RunAnswering;
use crate::core::base::digest::Digest;
use crate::core::base::digest::Fingerprint;
use crate::core::base::error::{GateError, Result};
use crate::core::base::git::Checkout;
use crate::core::base::js;
use crate::core::base::store::{ArtifactName, json};
use crate::core::base::time::{MINUTE, Time};
use crate::core::gate::{Proof, State, Status, Verdict, same_name};
use crate::core::rstack::checkpoints::Slot;
use crate::core::rstack::code::folder_in;
use crate::core::rstack::code_tree::CodeTree;
use crate::core::rstack::gates::details::GateDetails;
use crate::core::rstack::gates::find::reload;
use crate::core::rstack::gates::{ApprovalCount, RecordedAnswer, RunGate, effect};
use crate::core::rstack::records::approvals::{HistoryMark, Record};
use crate::core::rstack::records::queue::{self, EntryStatus, QueueEntry};
use crate::core::rstack::rework::Rework;
use crate::core::rstack::run::{Run, Snapshot};
use crate::core::rstack::tell;
use crate::core::trust::journal::Told;
use crate::core::trust::signatures::ClaimedCode;

/// How far ahead of this clock an earlier record may be, for an approval to be dated after it.
const CLOCK_SKEW: i64 = 8 * MINUTE;

pub struct RunCase {
    pub details: GateDetails,
    pub(super) work: AnswerWrite,
    /// The artifact's records, as they were before anything else was read.
    pub(super) history: HistoryMark,
    /// The name on the unproven approval that this answer would countersign.
    pub countersigns: Option<String>,
    /// The words for the agent. There are none if the task already has them.
    pub telling: Option<Told>,
    /// What is said for the agent, wherever it goes.
    pub words: Option<String>,
    pub reworks: Vec<Rework>,
    /// The approvals that a new approval would join.
    pub(super) tally: Option<ApprovalCount>,
    /// For a release's approval: `HEAD`, and the work tree as any clone would have it.
    pub(super) code: Option<(Option<String>, CodeTree)>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum AnswerWrite {
    /// A run record, dated after this, and the queue.
    Record {
        after: Option<Time>,
    },
    /// The queue alone.
    Entry,
    /// The journal alone, standing behind an approval that has been used. A new record would grant
    /// another use.
    AnswerEntry(Fingerprint),
    /// The journal alone, for one more person's approval of a gate that is open.
    Second,

    Nothing,
}

impl RunCase {
    pub fn prepare(
        answering: &RunAnswering,
        snapshot: &Snapshot,
        found: &RunGate,
        check_pins: impl FnOnce(&GateDetails) -> Result<()>,
    ) -> Result<Self> {
        let artifact = found.artifact();
        let run = snapshot.existing_run(found.run_id.as_ref());
        // The mark comes first, so that a record which lands at any later moment is noticed.
        let history = run
            .as_ref()
            .and_then(|run| run.records().ok())
            .map(|records| records.history_mark(&artifact));
        let details = GateDetails::read(
            snapshot,
            reload(snapshot, found.run_id.as_ref(), &artifact)?,
        );
        check_pins(&details)?;
        let run = ArtifactName::parse(&artifact).and(run);
        let gate = &details.request;
        let reworks = answering.reworks(run.as_ref(), gate)?;
        let words = answering.words()?;
        let telling = answering.telling(run.as_ref(), gate)?;
        let is_news = !reworks.is_empty()
            || telling.is_some()
            || (answering.tell.is_some() && words.as_deref() != gate.words());
        let mut tally = None;
        if answering.verdict == Verdict::Approve {
            snapshot.quorums()?.require_upheld()?;
            tally = Some(ApprovalCount::current(snapshot, gate, || {
                details.approved_digests()
            }));
        }
        let work = answering.work(snapshot, run.as_ref(), &details, is_news, tally.as_ref())?;
        let countersigns = answering
            .to_countersign(&details.request)
            .map(|approval| approval.by.clone().unwrap_or_default());
        let mut code = None;
        if answering.verdict == Verdict::Approve
            && work != AnswerWrite::Nothing
            && details.evidence.pinned.code.is_some()
            && let Some(top) = &snapshot.code()?.top
        {
            let git = Checkout::open(top)?;
            code = Some((
                git.commit("HEAD")?,
                CodeTree::read(&git, Some(folder_in(snapshot.project, &git)))?,
            ));
        }
        Ok(Self {
            details,
            work,
            code,
            countersigns,
            telling,
            words,
            reworks,
            tally,
            history: history.unwrap_or_default(),
        })
    }

    pub(super) fn claimed_code(&self) -> Option<ClaimedCode> {
        self.code.as_ref().map(|(commit, tree)| ClaimedCode {
            commit: commit.clone(),
            tree_sha256: tree.sha256(),
            concerns_sha256: Digest::of(json::compact(&self.concerns())),
        })
    }

    /// The concerns that go on record. A journal's line has a limit, and the agent wrote these.
    pub(super) fn concerns(&self) -> Vec<String> {
        self.details
            .concerns
            .iter()
            .take(100)
            .map(|concern| js::cut(concern, 1000).to_owned())
            .collect()
    }

    /// Whether the answer would write the record or the queue entry that RStack goes by.
    pub(super) fn may_open(&self) -> bool {
        matches!(self.work, AnswerWrite::Record { .. } | AnswerWrite::Entry)
    }

    pub fn matches(&self, seen: &Self) -> bool {
        let is_as_seen = self.work == seen.work
            && self.telling == seen.telling
            && self.reworks == seen.reworks
            && self.countersigns == seen.countersigns
            && self.details.pins() == seen.details.pins();
        self.details.request.is_same_gate(&seen.details.request)
            && (self.work == AnswerWrite::Nothing || is_as_seen)
    }

    /// Whether the words of a rejection have no packet that is about to be read.
    pub fn leaves_words(&self, verdict: Verdict) -> bool {
        verdict == Verdict::Reject
            && self.words.is_some()
            && self.reworks.is_empty()
            && self.details.request.awaited_tasks.is_empty()
    }

    /// Whether answering would write anything.
    pub fn is_needed(&self) -> bool {
        self.work != AnswerWrite::Nothing
    }
}

impl RunAnswering {
    fn reworks(&self, run: Option<&Run>, gate: &RunGate) -> Result<Vec<Rework>> {
        if self.rework.is_empty() {
            return Ok(Vec::new());
        }
        let (Some(run), true) = (run, gate.kind.judges_work()) else {
            return Err(GateError::NothingToRework.into());
        };
        Rework::plan(run, &self.rework, &gate.artifact(), &gate.awaited_tasks)
    }

    /// Work is never sent back without the reason, if one was given.
    fn words(&self) -> Result<Option<String>> {
        let comment = self
            .comment
            .as_ref()
            .filter(|comment| !self.rework.is_empty() && !comment.trim().is_empty());
        self.tell
            .as_ref()
            .or(comment)
            .map(|text| Ok(tell::checked(text)?.to_owned()))
            .transpose()
    }

    /// The task whose packet gets the words. Tasks that this answer sends back get them separately.
    fn telling(&self, run: Option<&Run>, gate: &RunGate) -> Result<Option<Told>> {
        let Some(text) = &self.tell else {
            return Ok(None);
        };
        let run = run.ok_or(GateError::NobodyToTell)?;
        // The task that waits for a rejected document is a later stage, which cannot mend it.
        if self.verdict == Verdict::Reject && gate.kind.judges_work() {
            let awaited = gate.awaited_tasks.first();
            return awaited.map_or(Ok(None), |task| tell::plan(run, Some(task), text));
        }
        let waiting = effect::waiting_for(run, &gate.artifact());
        tell::plan(
            run,
            gate.task_id
                .as_ref()
                .or(waiting.first().map(|task| &task.id)),
            text,
        )
    }

    fn work(
        &self,
        snapshot: &Snapshot,
        run: Option<&Run>,
        details: &GateDetails,
        is_news: bool,
        tally: Option<&ApprovalCount>,
    ) -> Result<AnswerWrite> {
        let request = &details.request;

        if request.state == State::Used
            && let Some(approval) = self.to_countersign(request)
        {
            let record = run
                .zip(approval.record)
                .and_then(|(run, index)| run.records().ok()?.all.get(index));
            return Ok(record
                .map(Record::fingerprint)
                .or(request.entries.last().map(QueueEntry::fingerprint))
                .map_or(AnswerWrite::Nothing, AnswerWrite::AnswerEntry));
        }
        let has_approved = tally
            .zip(self.by.as_ref())
            .is_some_and(|(tally, name)| tally.has(name));
        if !is_news && has_approved && tally.is_some_and(|tally| !tally.is_met()) {
            return Ok(AnswerWrite::Nothing);
        }
        let is_outdated = request.evidence_changed
            || (request.state.is_approved() && !details.changes.is_empty());
        if !is_news
            && !is_outdated
            && !request.lacks_quorum
            && self.to_countersign(request).is_none()
            && self.adds_nothing(request)
        {
            let is_another = self
                .by
                .as_deref()
                .zip(request.answered_by())
                .is_some_and(|(name, first)| !same_name(name, first));
            let is_second = request.state.is_approved() && is_another && !has_approved;
            return Ok(if is_second {
                AnswerWrite::Second
            } else {
                AnswerWrite::Nothing
            });
        }
        if !self.amend
            && let Some(answer) = self.opposite_answer(request)
        {
            return Err(GateError::AlreadyAnswered {
                what: request.artifact(),
                answer,
            }
            .into());
        }
        if self.verdict == Verdict::Approve {
            check_approvable(details)?;
        }
        queue::path(snapshot.project).check_encoding()?;
        match run {
            Some(run) => Ok(AnswerWrite::Record {
                after: self.check_record(run, request)?,
            }),
            None if request.entries.is_empty() => {
                Err(GateError::NoEntry(request.artifact()).into())
            }
            None => Ok(AnswerWrite::Entry),
        }
    }

    /// The approval that this answer would give proof to.
    fn to_countersign<'r>(&self, request: &'r RunGate) -> Option<&'r RecordedAnswer> {
        if self.verdict != Verdict::Approve || !self.can_countersign {
            return None;
        }
        let approval = request.approval()?;
        let lacks_proof = if request.state == State::Used {
            approval.provenance.proof == Proof::None
        } else {
            !approval.provenance.is_hard_to_forge
        };
        lacks_proof.then_some(approval)
    }

    fn adds_nothing(&self, request: &RunGate) -> bool {
        // Running a command again must not buy another use, when its first run was a
        // countersignature or was cut short.
        if self.verdict == Verdict::Approve
            && request.state == State::Used
            && let Some(RecordedAnswer { provenance, .. }) = request.approval()
        {
            return provenance.countersigns().is_some()
                || provenance
                    .answer_entry
                    .as_ref()
                    .is_some_and(|answer_entry| answer_entry.recovered);
        }
        if self.comment.is_some() && self.comment.as_deref() != request.comment() {
            return false;
        }
        match (self.verdict, &request.state) {
            (Verdict::Approve, State::Approved(_)) => true,
            // The Hub restores on the queue's word alone, so a rejection has to reach the queue.
            (Verdict::Reject, State::Rejected(_)) => {
                !request.kind.is_restore()
                    || request
                        .entries
                        .last()
                        .is_none_or(|entry| entry.status() != EntryStatus::Approved)
            }
            _ => false,
        }
    }

    /// The standing answer that this answer would overrule, in words.
    fn opposite_answer(&self, request: &RunGate) -> Option<String> {
        let say = |status: Status, by: Option<&str>| {
            Some(format!(
                "{} by {}",
                json::word(&status),
                by.unwrap_or("someone")
            ))
        };
        match (self.verdict, &request.state) {
            (Verdict::Approve, State::Rejected(_)) | (Verdict::Reject, State::Approved(_)) => {
                say(request.status(), request.answered_by())
            }
            (Verdict::Approve, _) => say(
                Status::Rejected,
                request.unrecorded_rejection()?.resolved_by.as_deref(),
            ),
            (Verdict::Reject, _) => None,
        }
    }

    /// Fail unless a new record would count, and give the time that it must follow.
    fn check_record(&self, run: &Run, request: &RunGate) -> Result<Option<Time>> {
        let artifact = request.artifact();
        run.manifest()?;
        run.records()?.check_appendable()?;
        let mut latest = run.records()?.latest_time(&artifact);
        if request.kind.is_one_shot() {
            let consumed_at = request
                .entries
                .iter()
                .filter_map(QueueEntry::consumed_at)
                .max();
            latest = latest
                .max(consumed_at)
                .max(run.history()?.last_spent(&request.kind));
        }
        if self.verdict == Verdict::Reject {
            return Ok(latest);
        }
        if let Some(stage) = request.kind.restored_stage(&run.id) {
            Slot::new(run, stage).require()?;
        }
        match latest {
            Some(latest) if latest.since(run.project.now()) > CLOCK_SKEW => {
                Err(GateError::ClockBehind {
                    artifact,
                    latest: latest.to_string(),
                }
                .into())
            }
            _ => Ok(latest),
        }
    }
}

fn check_approvable(details: &GateDetails) -> Result<()> {
    let request = &details.request;
    if let Some(obstacle) = request.obstacle.clone() {
        return Err(GateError::Obstructed {
            artifact: request.artifact(),
            obstacle,
            reference: request.reference(),
        }
        .into());
    }
    if let Some(fault) = &details.fault {
        return Err(fault.clone());
    }
    // A used restore needs a new request. Otherwise one manager could approve and restore alone,
    // under the last asker's name.
    if request.kind.is_restore() && request.state == State::Used {
        return Err(GateError::RestoreDone.into());
    }
    Ok(())
}

impl RunGate {
    /// The Hub rejects in the queue first, and adds its record a moment later.
    fn unrecorded_rejection(&self) -> Option<&QueueEntry> {
        let recorded_at = self
            .answer
            .as_ref()
            .filter(|answer| answer.record.is_some())
            .and_then(|answer| answer.at);
        let is_unrecorded = |entry: &&QueueEntry| {
            entry.status() == EntryStatus::Rejected
                && entry.says_hub_checked_token()
                && entry.resolved_at() > recorded_at
        };
        self.entries.iter().find(is_unrecorded)
    }
}
