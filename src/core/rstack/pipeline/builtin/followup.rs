//! What a step has to write once `tasks.json` is saved and unlocked.

use crate::core::base::store::{RunId, Stage, TaskId};
use crate::core::base::time::Time;
use crate::core::rstack::checkpoints::CheckpointPhase;
use crate::core::rstack::commit_points::{RStackCommitPoint, TaskState};
use crate::core::rstack::records::events::Event;
use crate::core::rstack::records::queue::NewEntry;
use crate::core::rstack::run::Run;
use crate::core::rstack::writes::{RStackWrite, RunWrite};
use crate::core::trust::change::{CommitPoint, Step, Write};

pub(super) struct Followup {
    run: RunId,
    task: TaskId,
    /// The time of all its events, so that a second go at them writes the same lines.
    pub at: Time,
    writes: Vec<RStackWrite>,
}

impl Followup {
    pub fn new(run: &Run, task: &TaskId) -> Self {
        Self {
            run: run.id.clone(),
            task: task.clone(),
            at: run.project.now(),
            writes: Vec::new(),
        }
    }

    pub fn event(&mut self, event: Event) {
        let line = event.at(self.at);
        if let Some(RStackWrite::InRun(_, last)) = self.writes.last_mut()
            && let RunWrite::Events(lines) = last.as_mut()
        {
            return lines.push(line);
        }
        self.then(RunWrite::Events(vec![line]));
    }

    pub fn checkpoint(&mut self, stage: Stage, phase: CheckpointPhase, events: &[Event]) {
        let events = events.iter().map(|event| event.at(self.at)).collect();
        self.then(RunWrite::Checkpoint {
            stage,
            phase,
            task: self.task.clone(),
            events,
        });
    }

    pub fn request(&mut self, entry: NewEntry) {
        self.writes.push(RStackWrite::Request {
            entry: Box::new(entry),
            at: self.at,
        });
    }

    pub fn then(&mut self, write: RunWrite) {
        self.writes
            .push(RStackWrite::InRun(self.run.clone(), Box::new(write)));
    }

    /// The commit point of a step that has happened once its task is in this state.
    pub fn commit_point_at(&self, left: TaskState) -> RStackCommitPoint {
        RStackCommitPoint::Task {
            run: self.run.clone(),
            task: self.task.clone(),
            left,
        }
    }

    /// `effect` says how the step moves the run on. A refusal has none.
    pub fn into_step(self, commit_point: impl Into<CommitPoint>, effect: Option<&str>) -> Step {
        Step {
            commit_point: commit_point.into(),
            then: self.writes.into_iter().map(Write::from).collect(),
            effect: effect.map(String::from),
            moves: effect.and(Some(self.task)),
            is_last: false,
        }
    }
}
