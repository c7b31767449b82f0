//! Everything that a person needs in order to judge a request.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Content, Request};
use crate::core::checkpoints::{RestorePreview, Slot};
use crate::core::digest::Digest;
use crate::core::error::{Error, Result};
use crate::core::gate::{Kind, Proof, State};
use crate::core::pipeline;
use crate::core::proof::Backing;
use crate::core::records::approvals::Record;
use crate::core::records::artifacts;
use crate::core::records::queue::FurtherRequest;
use crate::core::run::{Run, Snapshot};
use crate::core::store::{TaskId, json};
use crate::core::time::Time;

#[derive(Clone, Debug)]
pub struct Dossier {
    pub approval: Request,
    /// The goal of its run.
    pub goal: Option<String>,
    /// Why it was asked for, in the asker's words.
    pub reason: Option<String>,
    /// Later requests for the same thing.
    pub further_requests: Vec<FurtherRequest>,
    /// What approving it allows.
    pub effect: String,
    /// The file that an approval is bound to, relative to the project.
    pub path: Option<String>,
    /// That file's digest; absent without a file.
    pub sha256: Option<Digest>,
    pub content: Option<Content>,
    /// How the file differs from what was last approved here, as a unified diff.
    pub diff: Option<String>,
    /// For an override: why the task's last attempt failed.
    pub failures: Vec<String>,
    /// For a restore: what it would do now.
    pub restore: Option<RestorePreview>,
    /// Earlier answers, oldest first.
    pub history: Vec<PastAnswer>,
    /// Why its file or stage could not be read. That stops an approval, but never a rejection.
    pub fault: Option<Error>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct PastAnswer {
    pub record_id: Option<String>,
    /// As the record has it.
    pub status: Option<String>,
    pub approver: Option<String>,
    /// Null for a record that is no answer.
    pub proof: Option<Proof>,
    pub timestamp: Option<Time>,
    pub comment: Option<String>,
    pub sha256: Option<String>,
    /// The checks that the record fails.
    pub issues: Vec<String>,
}

impl Dossier {
    pub fn of(snapshot: &Snapshot, approval: Request) -> Self {
        let run = snapshot.existing_run(approval.run_id.as_ref());
        let mut dossier = Self {
            goal: run.as_ref().and_then(Run::goal),
            reason: approval
                .entry()
                .and_then(|entry| entry.detail.0.clone().or_else(|| entry.title.0.clone())),
            further_requests: approval.further_requests(),
            effect: effect(run.as_ref(), &approval),
            path: None,
            sha256: None,
            content: None,
            diff: None,
            failures: Vec::new(),
            restore: None,
            history: Vec::new(),
            fault: None,
            approval,
        };
        match run {
            Some(run) => dossier.fault = dossier.add_run(&run).err(),
            None => dossier.add_queue_answer(snapshot),
        }

        dossier
    }

    /// The digest that an approval would be bound to: the file's, or the checkpoint's.
    pub fn digest(&self) -> Option<Digest> {
        self.sha256.or(self
            .restore
            .as_ref()
            .map(|restore| restore.checkpoint_sha256))
    }

    /// What an answer is given about. A gate that merely asks again changes none of it.
    pub fn pins(&self) -> impl PartialEq {
        let Self {
            approval,
            sha256,
            restore,
            history,
            reason,
            ..
        } = self;
        // For these, the request itself is all that there is to judge.
        let asked = approval.kind.is_read_from_queue().then_some((
            &approval.asked,
            reason,
            &self.further_requests,
        ));
        (approval.status(), sha256, restore, history, asked)
    }

    fn add_run(&mut self, run: &Run) -> Result<()> {
        let artifact = self.approval.artifact();
        let history: Vec<_> = run
            .records()
            .iter()
            .flat_map(|records| records.history(&artifact))
            .collect();
        self.history = history
            .iter()
            .map(|record| PastAnswer::of(run, record))
            .collect();
        match &self.approval.kind {
            kind @ Kind::Restore(_) => {
                if let Some((stage, Ok(checkpoint))) = kind
                    .restored_stage(&run.id)
                    .map(|stage| (stage, Slot::of(run, stage).verify()))
                {
                    self.restore = Some(RestorePreview::of(run, stage, &checkpoint)?);
                }
                return Ok(());
            }
            Kind::Override(task) => {
                self.failures = run
                    .task(task)
                    .map(|task| run.failed_checks(task))
                    .unwrap_or_default()
            }
            Kind::Destructive(Some(task)) => {
                let blocked = run
                    .history()
                    .ok()
                    .and_then(|history| history.blocked_action(task));
                self.reason = blocked
                    .map(|action| {
                        format!("RStack's guard stopped the agent: {}", action.description)
                    })
                    .or(self.reason.take());
            }
            _ => {}
        }
        if let Some(file) = artifacts::file(&run.dir, &artifact) {
            self.content = Content::read(&file)?;
            (self.path, self.sha256) = (
                Some(file.to_string()),
                self.content.as_ref().map(|content| content.sha256),
            );
        }
        let approved = history
            .iter()
            .rev()
            .filter(|record| record.says_approved())
            .find_map(|record| record.artifact_sha256()?.parse::<Digest>().ok());
        if let Some((content, approved)) = self
            .content
            .as_ref()
            .zip(approved)
            .filter(|(content, approved)| content.sha256 != *approved)
        {
            self.diff = content.diff_from(run.project, approved).ok().flatten();
        }
        Ok(())
    }

    fn add_queue_answer(&mut self, snapshot: &Snapshot) {
        let answered = self
            .approval
            .entries
            .iter()
            .filter(|entry| entry.resolved_by.is_some());
        self.history.extend(answered.map(|entry| PastAnswer {
            record_id: None,
            proof: Some(Backing::of_entry(snapshot, entry).proof),
            status: Some(json::word(&entry.status()).to_uppercase()),
            approver: entry.resolved_by.0.clone(),
            timestamp: entry.resolved_at(),
            comment: entry.comment().map(String::from),
            sha256: None,
            issues: Vec::new(),
        }));
    }
}

impl PastAnswer {
    fn of(run: &Run, record: &Record) -> Self {
        // A countersignature proves who gave that, and not who wrote the record.
        let own_proof = |backing: Backing| match &backing.witness {
            Some(witness) if record.approver() != Some(&witness.actor) => Proof::None,
            _ => backing.proof,
        };
        Self {
            proof: record
                .verdict()
                .map(|_| own_proof(Backing::of_record(run, record))),
            record_id: record.id().map(String::from),
            status: record.claimed_status(),
            approver: record.approver().map(String::from),
            timestamp: record.time(),
            comment: record.comments().map(String::from),
            sha256: record.seen_sha256().map(String::from),
            issues: record.issues(),
        }
    }
}

fn effect(run: Option<&Run>, request: &Request) -> String {
    if request.state == State::Used && request.proof() == Some(Proof::None) {
        return "It has been used. Approving now only countersigns it, and grants nothing more."
            .to_owned();
    }
    let again = if request.state == State::Used {
        " The last approval has been used; this would be another."
    } else {
        ""
    };
    let effect = match &request.kind {
        Kind::Override(task) => {
            let attempts = run
                .and_then(|run| run.history().ok())
                .map_or(0, |history| history.attempts(task));
            format!("It buys exactly one attempt at {task}, which has had {attempts}.")
        }
        Kind::Destructive(task) => {
            format!(
                "It allows every destructive action in {}. It is never used up: it stands \
                until it is rejected.",
                task.as_ref().map(TaskId::as_str).unwrap_or("the whole run")
            )
        }
        Kind::Restore(_) => "It allows one restore, of this checkpoint only.".to_owned(),
        Kind::EnvWrite(key) => format!(
            "It lets the Hub write {key} to .env, once. The value \
            is not part of the request."
        ),
        Kind::ArtifactWrite(_) => "It lets the Hub overwrite that artifact, once. The new \
            content is not part of the request."
            .to_owned(),
        Kind::Document(name) => run.map(|run| unblocked_by(run, name)).unwrap_or_default(),
    };
    effect + again
}

fn unblocked_by(run: &Run, artifact: &str) -> String {
    let waiting = run
        .readable_tasks()
        .iter()
        .filter(|task| !task.has_passed() && !task.is_running());
    let needs_it = |task: &&_| {
        pipeline::required_approvals(run, task).is_ok_and(|required| required.contains(artifact))
    };
    match waiting.filter(needs_it).collect::<Vec<_>>().as_slice() {
        [] if artifact == artifacts::RELEASE
            || pipeline::release_gate(run).is_ok_and(|missing| missing.contains(&artifact)) =>
        {
            "RStack needs it to call the run done.".to_owned()
        }
        [] => "No task of the run waits for it; a script may.".to_owned(),
        [task] => format!("{} cannot start without it.", task.id),
        [task, later @ ..] => format!(
            "{} and {} more of the run's tasks cannot start without it.",
            task.id,
            later.len()
        ),
    }
}
