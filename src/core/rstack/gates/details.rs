//! Everything that a person needs in order to judge one of RStack's gates.

use schemars::JsonSchema;
use serde::Serialize;

use super::changes::Lapsed;
use super::{Queue, RunGate, effect};
use crate::core::base::digest::Digest;
use crate::core::base::error::{Error, Result};
use crate::core::base::store::{ProjectPath, TaskId, json};
use crate::core::base::time::Time;
use crate::core::gate::Proof;
use crate::core::gate::State;
use crate::core::gate::Waiting;
use crate::core::rstack::checkpoints::{RestorePreview, Slot};

use crate::core::rstack::code_history::CodeHistory;
use crate::core::rstack::code_history::Since;
use crate::core::rstack::content::{self, Content, Difference, SHOWN_BYTES};
use crate::core::rstack::evidence::{self, Evidence, Section};
use crate::core::rstack::journal_view::AnswerEntry;
use crate::core::rstack::kind::Kind;
use crate::core::rstack::provenance::Provenance;
use crate::core::rstack::records::approvals::Record;
use crate::core::rstack::records::artifacts;
use crate::core::rstack::records::queue::FurtherRequest;
use crate::core::rstack::rework;
use crate::core::rstack::run::{Run, Snapshot};
use crate::core::rstack::settings::Quorums;
use crate::core::trust::signatures::Signed;

#[derive(Clone, Debug)]
pub struct GateDetails {
    pub request: RunGate,
    pub goal: Option<String>,
    /// The reason that the asker gave.
    pub reason: Option<String>,
    pub further_requests: Vec<FurtherRequest>,
    /// What an approval would allow.
    pub effect: String,
    /// The file that RStack hashes.
    pub file: Option<HashedFile>,
    pub evidence: Evidence,
    /// What is wrong with the work or the run, worst first.
    pub concerns: Vec<String>,
    /// Under a quorum: who issued the credentials of those who approved, in words.
    pub issuers: Vec<String>,
    /// The diff of the code, for a release, an override or work that was done again.
    pub code: Option<CodeHistory>,
    /// The approvals that no longer count, since what they were given on has changed.
    pub lapsed: Vec<Lapsed>,
    /// The gate was rejected, and has come back with nothing changed.
    pub is_unchanged: bool,
    /// The passed tasks behind it that could be sent back.
    pub reworkable: Vec<TaskId>,
    /// How that file and the evidence differ from what was last answered.
    pub changes: Vec<Difference>,
    /// What a restore would do now.
    pub restore: Option<RestorePreview>,
    pub restore_diffs: Vec<Difference>,

    /// Earlier answers, oldest first.
    pub history: Vec<PastAnswer>,
    /// The approvals that only our journal holds.
    unrecorded: Vec<PastAnswer>,
    /// Why the gate's file, its stage or `gates.toml` could not be read. This stops an approval,
    /// but never a rejection.
    pub fault: Option<Error>,
}

#[derive(Clone, Debug)]
pub struct HashedFile {
    pub path: ProjectPath,
    pub content: Content,
    pub is_template: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct PastAnswer {
    pub record_id: Option<String>,
    /// As the record has it.
    pub status: Option<String>,
    pub approver: Option<String>,
    /// Null for a record that is no answer.
    pub proof: Option<Proof>,
    pub timestamp: Option<Time>,
    pub comment: Option<String>,
    /// What was said for the agent.
    pub told: Option<String>,
    /// The tasks that were sent back.
    pub reopened: Vec<TaskId>,
    pub sha256: Option<String>,
    /// The statement and its signature, for `ssh-keygen -Y verify`; null without one.
    pub signed: Option<Signed>,
    /// The checks that the record fails.
    pub issues: Vec<String>,
}

impl GateDetails {
    pub fn read(snapshot: &Snapshot, request: RunGate) -> Self {
        // A release's files are hashed and compared with its base at the same time, since each takes a while.
        let (code, _) = rayon::join(
            || request.code_history(snapshot),
            || request.kind.is_release().then(|| snapshot.code()),
        );
        let mut details = Self::read_alone(snapshot, request);
        details.code = code.unwrap_or_else(|error| {
            details
                .concerns
                .push(format!("there is no diff of the code: {error}"));
            None
        });
        if let Err(error) = snapshot.quorums().and_then(Quorums::require_upheld) {
            details.fault.get_or_insert(error);
        }
        if let Some(tally) = &details.request.quorum
            && let Ok(operators) = snapshot.own.operators()
        {
            details.issuers = operators.issuers_in_words(&tally.names());
        }
        let gate = &details.request;
        let is_sweeping = matches!(gate.kind, Kind::Destructive(_)).then(|| {
            "this allows every destructive action, and not only the one that was stopped".to_owned()
        });
        details.concerns.extend(
            gate.shortfall()
                .or(gate.unproven())
                .into_iter()
                .chain(is_sweeping),
        );
        if let Some(run) = snapshot.existing_run(details.request.run_id.as_ref()) {
            details.concerns.extend(evidence::worst(&details.evidence));
            if details.request.kind.judges_work() {
                details.concerns.extend(concerns_of_run(
                    &run,
                    &details.evidence,
                    &details.request.artifact(),
                ));
            }
            details.add_what_changed(&run);
        }
        if let Some(name) = &details.request.tried_as {
            details.concerns.push(format!(
                "the agent tried to approve this itself, in the name of {name}"
            ));
            details.reason = None;
        }
        details
    }

    /// Read the details of one gate without those of the run's other gates, which would recurse.
    pub(super) fn read_alone(snapshot: &Snapshot, request: RunGate) -> Self {
        let run = snapshot.existing_run(request.run_id.as_ref());
        let mut details = Self {
            goal: run.as_ref().and_then(Run::goal),
            reason: request
                .entry()
                .and_then(|entry| entry.detail.0.clone().or(entry.title.0.clone())),
            further_requests: request.further_requests(),
            effect: effect::describe(run.as_ref(), &request),
            file: None,
            evidence: Evidence::default(),
            concerns: Vec::new(),
            issuers: Vec::new(),
            code: None,
            lapsed: Vec::new(),
            is_unchanged: false,
            reworkable: Vec::new(),
            unrecorded: request
                .journalled_answers(snapshot)
                .iter()
                .filter_map(PastAnswer::unrecorded)
                .collect(),
            changes: Vec::new(),
            restore: None,
            restore_diffs: Vec::new(),

            history: Vec::new(),
            fault: None,
            request,
        };
        match run {
            Some(run) => details.fault = details.add_run(&run).err(),
            None => details.add_queue_answers(snapshot),
        }

        details
    }

    /// Every earlier answer, wherever it is held, oldest first.
    pub fn answers(&self) -> Vec<PastAnswer> {
        let mut all = self.history.clone();
        for answer in &self.unrecorded {
            let at = all
                .iter()
                .position(|other| other.timestamp > answer.timestamp);
            all.insert(at.unwrap_or(all.len()), answer.clone());
        }
        all
    }

    /// What the document under judgement says. RStack's own file is often a template, and the work is
    /// then its first stage's output.
    pub fn gist(&self) -> Vec<Section> {
        if !matches!(self.request.kind, Kind::Document(_)) || self.request.kind.is_release() {
            return Vec::new();
        }
        let pinned = &self.evidence.pinned;
        let own = self
            .file
            .iter()
            .filter(|file| !file.is_template)
            .map(|file| &file.content.text);
        let outputs = pinned
            .files
            .iter()
            .filter(|file| Some(&file.stage_id) == pinned.stages.first());
        own.chain(outputs.map(|file| &file.text))
            .flatten()
            .flat_map(|text| Section::all(text))
            .collect()
    }

    pub fn file_digest(&self) -> Option<Digest> {
        self.file.as_ref().map(|file| file.content.sha256)
    }

    /// The digest that an approval would be bound to: the file's, or the checkpoint's.
    pub fn digest(&self) -> Option<Digest> {
        self.file_digest().or(self
            .restore
            .as_ref()
            .map(|restore| restore.checkpoint_sha256))
    }

    /// What an answer is given about. A gate that merely asks again changes none of it.
    pub fn pins(&self) -> impl PartialEq {
        // A gate that is read from the queue has no file, so its digest covers the request itself.
        let asked = self
            .request
            .kind
            .is_read_from_queue()
            .then_some((&self.request.asked, &self.reason));
        (
            self.request.status(),
            self.digest(),
            self.evidence.pinned.sha256(),
            &self.restore,
            &self.history,
            asked,
        )
    }

    /// How many of the gate's files and changes cannot be shown in full.
    pub fn partly_shown(&self) -> usize {
        let outputs = self
            .evidence
            .pinned
            .files
            .iter()
            .chain(&self.evidence.unfinished.files);
        let of_file = self.file.iter().filter(|file| file.content.note.is_some());
        outputs.filter(|file| file.note.is_some()).count() + of_file.count()
    }

    fn add_run(&mut self, run: &Run) -> Result<()> {
        let artifact = self.request.artifact();
        let kind = &self.request.kind;
        let records = run.records().ok();
        self.history = records
            .iter()
            .flat_map(|records| records.history(&artifact))
            .map(|record| PastAnswer::from_record(run, record))
            .collect();
        if kind.is_restore() {
            if let Some(stage) = kind.restored_stage(&run.id)
                && let Ok(checkpoint) = Slot::new(run, stage).verify()
            {
                let preview = RestorePreview::compare(run, stage, &checkpoint)?;
                self.restore_diffs = content::restore_diffs(run, &preview);
                self.restore = Some(preview);
            }
            return Ok(());
        }
        if let Kind::Destructive(Some(task)) = kind
            && let Some(blocked) = run
                .history()
                .ok()
                .and_then(|history| history.blocked_action(task))
        {
            self.reason = Some(format!(
                "RStack's guard stopped the agent: {}",
                blocked.description
            ));
        }
        if let Kind::Override(task) = kind
            && let Some(retry) = run.history().ok().and_then(|history| history.retry(task))
            && retry.cause() != retry.reason
        {
            self.reason = retry
                .cause()
                .map(|cause| format!("{task} has no attempt left: {cause}"));
        }
        self.evidence = Evidence::gather(run, kind);

        let behind = evidence::tasks_behind(run, kind).into_iter();
        self.reworkable = behind
            .filter(|task| rework::obstacle(run, task, &artifact).is_none())
            .map(|task| task.id.clone())
            .collect();
        self.changes = self
            .request
            .baseline(run.snapshot)
            .and_then(|entry| entry.answer?.evidence)
            .map(|pins| evidence::changes_since(run, &pins))
            .unwrap_or_default();
        self.add_file(run, &artifact)?;
        self.changes.extend(self.request.added_file(run));
        if self.request.kind.is_release() {
            self.evidence.pinned.code = Some(run.snapshot.code()?.sha256);
        }
        Ok(())
    }

    /// Say how things stand against the earlier answers.
    fn add_what_changed(&mut self, run: &Run) {
        self.lapsed = self.request.lapsed(run, self.approved_digests());
        let baseline = self.request.baseline(run.snapshot);
        if self.request.kind.is_release()
            && !self.changes.is_empty()
            && let Some(seal) = baseline
                .as_ref()
                .and_then(|answer| run.journal_view().ok()?.code_at(answer))
            && let Ok(Some(since_answer)) = CodeHistory::read(run, Some(seal))
            && since_answer.since == Since::LastAnswer
        {
            for change in &mut self.changes {
                if let Some(with_diff) = since_answer
                    .files
                    .iter()
                    .find(|file| file.path == change.path)
                {
                    *change = with_diff.clone();
                }
            }
        }
        let has_new_code = self
            .code
            .as_ref()
            .is_some_and(|code| !self.request.kind.is_release() && !code.changed.is_empty());
        self.is_unchanged = matches!(
            self.request.state,
            State::Pending(Waiting::AfterRejection(_))
        ) && self.request.kind.judges_work()
            && baseline.is_some()
            && self.changes.is_empty()
            && !has_new_code;
    }

    /// The file that an answer is bound to, and how it has changed since the last one.
    fn add_file(&mut self, run: &Run, artifact: &str) -> Result<()> {
        let path = artifacts::place(&run.dir, artifact);
        if let Some(path) = &path {
            if path.as_path().is_dir() {
                let why = "is a folder, so an approval would be bound to nothing and cover any \
                           later text";
                return Err(path.damaged(None, why));
            }
            self.file = Content::read(path, SHOWN_BYTES)?.map(|content| HashedFile {
                path: path.clone(),
                is_template: content.text.as_deref().is_some_and(evidence::is_template),
                content,
            });
        }
        let seen = run.records().ok().and_then(|records| {
            let mut history = records.history(artifact).rev();
            history.find_map(|record| record.seen_sha256()?.parse::<Digest>().ok())
        });
        if seen.is_some() && seen != self.file_digest() {
            let path = path.unwrap_or(run.dir.join(artifact));
            let change = Difference::between(run.project, &path, seen, self.file_digest());
            self.changes.insert(0, change);
        }
        Ok(())
    }

    fn add_queue_answers(&mut self, snapshot: &Snapshot) {
        for entry in self
            .request
            .entries
            .iter()
            .filter(|entry| entry.resolved_by.is_some())
        {
            self.history.push(PastAnswer {
                status: Some(json::word(&entry.status()).to_uppercase()),
                approver: entry.resolved_by.0.clone(),
                proof: Some(Provenance::for_queue_entry(snapshot, entry).proof),
                timestamp: entry.resolved_at(),
                comment: entry.comment().map(String::from),
                signed: Provenance::for_queue_entry(snapshot, entry).signed(),
                ..PastAnswer::default()
            });
        }
    }
}

/// The overrides that the gate's tasks needed, and the answers in its run that nobody is known to
/// have given.
fn concerns_of_run(run: &Run, evidence: &Evidence, artifact: &str) -> Vec<String> {
    let mut concerns = Vec::new();
    for task in &evidence.tasks {
        let kind = Kind::Override(task.task_id.clone());
        if let Ok(history) = run.history()
            && history.last_spent(&kind).is_some()
        {
            concerns.push(format!(
                "{}: needed an override, and has had {} attempts",
                task.task_id,
                history.attempts(&task.task_id)
            ));
        }
    }
    for other in Queue::default()
        .requests_of(run)
        .iter()
        .filter(|other| other.artifact() != artifact)
    {
        let changed = other
            .evidence_changed
            .then(|| "its work has changed since it was approved".to_owned());
        let doubt = other.shortfall().or(other.unproven()).or(changed);
        concerns.extend(doubt.map(|doubt| format!("{}: {doubt}", other.kind.short_name())));
    }
    for decision in run.decisions().iter().flat_map(|file| &file.all) {
        if Provenance::for_decision(run, decision).is_some_and(|provenance| provenance.is_unproven)
        {
            concerns.push(format!(
                "{}: nothing shows that {} really decided it",
                decision.decision_id, decision.resolved_by
            ));
        }
    }
    concerns
}

impl PastAnswer {
    fn unrecorded(answer_entry: &AnswerEntry) -> Option<Self> {
        let answer = answer_entry
            .answer
            .as_ref()
            .filter(|answer| answer.is_unrecorded)?;
        Some(Self {
            status: Some("APPROVED".to_owned()),
            approver: Some(answer_entry.actor.clone()),
            proof: Some(answer_entry.proof),
            timestamp: Some(answer_entry.at),
            comment: answer_entry.comment.clone(),
            told: answer_entry.words.clone(),
            sha256: answer.sha256.map(String::from),
            signed: answer_entry
                .signature
                .as_ref()
                .map(|signature| signature.signed().clone()),
            ..Self::default()
        })
    }

    fn from_record(run: &Run, record: &Record) -> Self {
        let answer_entry = Provenance::for_record(run, record).answer_entry;
        Self {
            told: answer_entry
                .as_ref()
                .and_then(|answer_entry| answer_entry.words.clone()),
            reopened: answer_entry
                .and_then(|answer_entry| answer_entry.answer)
                .map(|answer| answer.reworks)
                .unwrap_or_default(),
            record_id: record.id().map(String::from),
            status: record.claimed_status(),
            approver: record.approver().map(String::from),
            proof: record
                .verdict()
                .map(|_| Provenance::for_record(run, record).writers_proof()),
            timestamp: record.time(),
            comment: record.comments().map(String::from),
            sha256: record.seen_sha256().map(String::from),
            signed: Provenance::for_record(run, record).signed(),
            issues: record.issues(),
        }
    }
}
