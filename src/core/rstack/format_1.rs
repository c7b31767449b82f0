//! Reading what format 1 stored.
//!
//! Its journal entries named no fingerprint, so they are matched to their answers by act id. It had no
//! intents, so what a crash left under `live/` and `steps/` is turned into those.

use serde::Deserialize;

use super::journal_view::{AnswerEntry, JournalView};
use super::records::approvals::Record;
use super::records::queue::{EntryStatus, QueueEntry};
use crate::core::base::digest::Fingerprint;
use crate::core::base::error::Result;
use crate::core::base::store::{Project, ProjectPath, RunId, Stage, TaskId, json};
use crate::core::base::time::MINUTE;
use crate::core::base::time::Time;
use crate::core::gate::Proof;
use crate::core::rstack::checkpoints::CheckpointPhase;
use crate::core::rstack::commit_points::{RStackCommitPoint, TaskState};
use crate::core::rstack::records::ledger;
use crate::core::rstack::records::metrics::MetricsUpdate;
use crate::core::rstack::records::queue::NewEntry;
use crate::core::rstack::writes::{self, RStackWrite, RunWrite};
use crate::core::trust::change::{Intent, Step, Subject, Write};
use crate::core::trust::journal::{Act, Action, Outcome, Stamp};

/// `live/<act id>.json`: a cockpit action that has not ended.
#[derive(Deserialize)]
struct Marker {
    run_id: RunId,
    key: String,
}

/// `steps/<run>.json`: what a claim or a validation still had to write.
#[derive(Deserialize)]
struct StoredFollowup {
    task: TaskId,
    at: Time,
    left: TaskState,
    effects: Vec<Effect>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Effect {
    Events(Vec<String>),
    Checkpoint {
        stage: Stage,
        phase: CheckpointPhase,
        events: Vec<String>,
    },
    Request(Box<NewEntry>),
    Metrics(MetricsUpdate),
    Evidence(String),
    Packet(String),
    MarkInProgress,
}

impl JournalView {
    /// The entry that wrote a run's record. A copied act id proves nothing, so the entry must also have sealed the record.
    pub(super) fn format_1_entry_for(&self, record: &Record) -> Option<&AnswerEntry> {
        let entry = self.format_1_entry(&record.stamp()?)?;
        let is_same_act =
            record.artifact() == Some(&entry.target) && record.approver() == Some(&entry.actor);
        (is_same_act && self.sealed.first_sealed(record.fingerprint()) == Some(entry.seq))
            .then_some(entry)
    }

    /// The entry that answered a request in the queue.
    pub(super) fn format_1_entry_for_queue(&self, queued: &QueueEntry) -> Option<&AnswerEntry> {
        let entry = self.format_1_entry(&queued.stamp()?)?;
        let is_same_answer = (entry.action == Action::Reject)
            == (queued.status() == EntryStatus::Rejected)
            && queued.resolved_by.as_ref() == Some(&entry.actor);
        (is_same_answer
            && entry.target == queued.artifact()
            && entry.at.since(queued.resolved_at()?).abs() < MINUTE)
            .then_some(entry)
    }

    fn format_1_entry(&self, stamp: &Stamp) -> Option<&AnswerEntry> {
        self.acts
            .get(&stamp.act_id)
            .filter(|entry| entry.answer.is_none() && entry.proof != Proof::None)
    }
}

impl AnswerEntry {
    /// The fingerprint of the decision that this entry closed, which only the entry's seal gives.
    pub(super) fn format_1_decision(&self, act: &Act) -> Option<Fingerprint> {
        if !matches!(act.action, Action::Resolve | Action::Waive) {
            return None;
        }
        let decisions = act.seal.as_ref()?.run.as_ref()?.decisions.as_ref()?;
        decisions
            .iter()
            .find(|decision| decision.id == self.target)?
            .closed
    }
}

pub fn has_any(project: &Project) -> bool {
    ["live", "steps"]
        .iter()
        .any(|folder| !stored(project, folder).is_empty())
}

pub fn migrate(project: &Project) -> Result<()> {
    for (act_id, path) in stored(project, "live") {
        if let Some(marker) = path.read_versioned()?
            && let Some(intent) = intent_from_marker(project, &act_id, marker)?
        {
            intent.store(project)?;
        }
        path.remove()?;
    }
    for (run, path) in stored(project, "steps") {
        if let Some((run, followup)) = RunId::parse(&run).zip(path.read_versioned()?) {
            intent_from_followup(&run, followup).store(project)?;
        }
        path.remove()?;
    }
    Ok(())
}

fn stored(project: &Project, folder: &str) -> Vec<(String, ProjectPath)> {
    let folder = project.ctl(folder);
    let names = folder.list(|_| true).unwrap_or_default();
    names
        .iter()
        .filter_map(|name| Some((name.strip_suffix(".json")?.to_owned(), folder.join(name))))
        .collect()
}

fn intent_from_marker(
    project: &Project,
    act_id: &str,
    Marker { run_id, key }: Marker,
) -> Result<Option<Intent>> {
    let lines = ledger::lines_of(project, &key)?;
    let Some(line) = lines
        .into_iter()
        .rfind(|line| line.act_id.as_deref() == Some(act_id))
    else {
        return Ok(None);
    };
    let subject = Subject::new(
        ledger::action(line.action.as_deref().unwrap_or_default()),
        Some(&run_id),
        line.stage_id.as_ref(),
    );
    let (outcome, detail) = if line.is(ledger::LedgerPhase::Completed) {
        (Outcome::Noted, "its process died after completing it")
    } else {
        (Outcome::Interrupted, "its process died")
    };
    let act = Act {
        act_id: Some(act_id.to_owned()),
        actor: line.actor.0.clone(),
        run_id: subject.run.clone(),
        target: subject.target.clone(),
        detail: Some(detail.to_owned()),
        ..Act::new(subject.action, outcome)
    };
    let ending = RStackWrite::EndKey {
        key,
        act_id: act_id.to_owned(),
        line: json::compact(&line.interrupted()),
    };
    Ok(Some(Intent {
        if_cut_short: vec![ending.into(), Write::entry(act)],
        ..bare(act_id.to_owned(), subject)
    }))
}

fn intent_from_followup(
    run: &RunId,
    StoredFollowup {
        task,
        at,
        left,
        effects,
    }: StoredFollowup,
) -> Intent {
    let write = |effect| match effect {
        Effect::Request(entry) => writes::request(*entry, at),
        Effect::Events(lines) => RunWrite::Events(lines).in_run(run),
        Effect::Checkpoint {
            stage,
            phase,
            events,
        } => RunWrite::Checkpoint {
            stage,
            phase,
            task: task.clone(),
            events,
        }
        .in_run(run),
        Effect::Metrics(update) => RunWrite::Metrics(update).in_run(run),
        Effect::Evidence(line) => RunWrite::Evidence(line).in_run(run),
        Effect::Packet(text) => RunWrite::Packet {
            task: task.clone(),
            text,
        }
        .in_run(run),
        Effect::MarkInProgress => RunWrite::MarkInProgress.in_run(run),
    };
    let then = effects.into_iter().map(write).collect();
    let step = Step {
        commit_point: RStackCommitPoint::Task {
            run: run.clone(),
            task: task.clone(),
            left,
        }
        .into(),
        then,
        effect: None,
        moves: Some(task),
        is_last: false,
    };
    Intent {
        step: Some(step),
        ..bare(
            format!("step-{run}"),
            Subject::new(Action::Resume, Some(run), None::<&str>),
        )
    }
}

fn bare(act_id: String, subject: Subject) -> Intent {
    Intent {
        stamp: Stamp {
            act_id,
            journal_head: String::new(),
        },
        subject,
        actor: String::new(),
        credential: None,
        key: None,
        step: None,
        moved: None,
        if_cut_short: Vec::new(),
    }
}
