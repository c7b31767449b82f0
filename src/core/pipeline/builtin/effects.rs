//! What a step still has to write once `tasks.json` is saved and unlocked.
//!
//! The list is stored first, so that after a crash the next resume can finish it. Without that, a
//! claim's `task_started` event could be lost, and the attempt would never count.

use serde::{Deserialize, Serialize};

use super::metrics::MetricsUpdate;
use crate::core::checkpoints::{Phase, Slot};
use crate::core::digest::Digest;
use crate::core::error::Result;
use crate::core::pipeline::Taken;
use crate::core::records::events::{self, Event};
use crate::core::records::manifest;
use crate::core::records::queue::{self, NewEntry};
use crate::core::records::task_status::TaskStatus;
use crate::core::run::Run;
use crate::core::store::{Document, FormatVersion, Lock, ProjectPath, Stage, TaskId, json};
use crate::core::time::Time;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Followup {
    version: FormatVersion,
    task: TaskId,
    /// The time of all its events, so that a second go at them writes the same lines.
    at: Time,
    /// How the step left the task. It is absent when `tasks.json` was not touched.
    left: Option<TaskState>,
    effects: Vec<Effect>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct TaskState {
    pub status: TaskStatus,
    pub nonce: Option<String>,
    pub verdict_sha256: Option<Digest>,
}

/// Each can be done twice without harm.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Effect {
    Events(Vec<String>),
    /// `events` are written only if there was a folder to save.
    Checkpoint {
        stage: Stage,
        phase: Phase,
        events: Vec<String>,
    },
    Request(Box<NewEntry>),
    Metrics(MetricsUpdate),
    Evidence(String),
    Packet(String),
    MarkInProgress,
}

/// The task of a step that saved `tasks.json` and then died.
pub fn unfinished_step(run: &Run) -> Result<Option<TaskId>> {
    Ok(Followup::stored(run)?.map(|followup| followup.task))
}

pub fn finish_step(run: &Run) -> Result<Taken> {
    let Some(followup) = Followup::stored(run)? else {
        return Ok(Taken::done(
            "the interrupted step was already finished".to_owned(),
        ));
    };
    followup.apply(run, true)?;
    Ok(Taken::done(format!(
        "finished the interrupted step on {}",
        followup.task
    )))
}

impl Followup {
    pub fn new(run: &Run, task: &TaskId) -> Self {
        Self {
            version: FormatVersion,
            task: task.to_owned(),
            at: run.project.now(),
            left: None,
            effects: Vec::new(),
        }
    }

    pub fn at(&self) -> Time {
        self.at
    }

    pub fn event(&mut self, event: Event) {
        let line = event.at(self.at);
        match self.effects.last_mut() {
            Some(Effect::Events(lines)) => lines.push(line),
            _ => self.effects.push(Effect::Events(vec![line])),
        }
    }

    pub fn checkpoint(&mut self, stage: Stage, phase: Phase, events: &[Event]) {
        self.effects.push(Effect::Checkpoint {
            stage,
            phase,
            events: events.iter().map(|event| event.at(self.at)).collect(),
        });
    }

    pub fn then(&mut self, effect: Effect) {
        self.effects.push(effect);
    }

    /// Store this list, then save `tasks`, which leaves the task in the state `left`.
    pub fn save_with(
        &mut self,
        run: &Run,
        lock: &Lock,
        tasks: &Document,
        left: TaskState,
    ) -> Result<()> {
        self.left = Some(left);
        Self::path(run).replace(&json::compact(self))?;
        lock.replace(tasks.text())
    }

    /// `again` skips what an earlier go has already written.
    pub fn apply(&self, run: &Run, again: bool) -> Result<()> {
        let is_written = |log: &ProjectPath, lines: &[String]| match lines.first() {
            Some(first) if again => log.mentions(first),
            first => Ok(first.is_none()),
        };
        let (log, evidence) = (events::path(&run.dir), run.dir.join("evidence.jsonl"));
        for effect in &self.effects {
            match effect {
                Effect::Events(lines) | Effect::Checkpoint { events: lines, .. }
                    if is_written(&log, lines)? => {}
                Effect::Events(lines) => events::append(&run.dir, lines)?,
                Effect::Checkpoint {
                    stage,
                    phase,
                    events,
                } => {
                    // As in RStack, a stage that cannot be copied does not hold up its task.
                    if Slot::of(run, *stage)
                        .save(run, *phase, &self.task)
                        .unwrap_or(false)
                    {
                        events::append(&run.dir, events)?;
                    }
                }
                Effect::Request(request) => queue::open(run.project, request, self.at)?,
                Effect::Metrics(update) => update.apply(run)?,
                Effect::Evidence(line) if is_written(&evidence, std::slice::from_ref(line))? => {}
                Effect::Evidence(line) => evidence.append(std::slice::from_ref(line))?,
                Effect::Packet(text) => run
                    .output_dir(run.task(&self.task)?)?
                    .join("prompt.md")
                    .replace(text)?,
                Effect::MarkInProgress => manifest::mark_in_progress(&run.dir, run.project.now())?,
            }
        }
        if self.left.is_some() {
            Self::path(run).remove()
        } else {
            Ok(())
        }
    }

    /// The stored list, if its step really happened and the task has not moved on.
    fn stored(run: &Run) -> Result<Option<Self>> {
        let Some(followup) = Self::path(run)
            .read_json::<Self>()?
            .map(|stored| stored.value)
        else {
            return Ok(None);
        };
        let (Some(left), Some(task)) = (&followup.left, run.tasks()?.get(&followup.task)) else {
            return Ok(None);
        };
        let verdict = || run.output_dir(task)?.join("validation.json").sha256();
        let now = TaskState {
            status: task.status.exact,
            nonce: task
                .claim
                .as_ref()
                .and_then(|claim| claim.nonce.0.clone())
                .filter(|_| left.nonce.is_some()),
            verdict_sha256: if left.verdict_sha256.is_some() {
                verdict()?
            } else {
                None
            },
        };
        Ok((now == *left).then_some(followup))
    }

    fn path(run: &Run) -> ProjectPath {
        run.project.ctl(&format!("steps/{}.json", run.id))
    }
}
