//! Turning what a crash left in format 1, under `live/` and `steps/`, into intents.

use serde::Deserialize;

use crate::core::base::error::Result;
use crate::core::base::store::{Project, ProjectPath, RunId, Stage, TaskId, json};
use crate::core::base::time::Time;
use crate::core::rstack::checkpoints::CheckpointPhase;
use crate::core::rstack::deciders::{RStackCommitPoint, TaskState};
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
        decider: RStackCommitPoint::Task {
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
