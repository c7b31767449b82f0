//! Telling, after a crash, whether a commit point to RStack's files happened.

use serde::{Deserialize, Serialize};

use crate::core::base::digest::{Digest, Fingerprint};
use crate::core::base::error::Result;
use crate::core::base::store::{Project, RunId, TaskId};
use crate::core::base::time::Time;
use crate::core::rstack::records::decisions::Decision;
use crate::core::rstack::records::queue;
use crate::core::rstack::records::task_status::TaskStatus;
use crate::core::rstack::records::tasks::Task;
use crate::core::rstack::run::{Run, Snapshot};
use crate::core::trust::change::{CommitPoint, WingPayload};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RStackCommitPoint {
    Record {
        run: RunId,
        id: String,
    },
    QueueAnswer {
        run: Option<RunId>,
        artifact: String,
        act_id: String,
    },
    QueueSpent {
        run: RunId,
        artifact: String,
        at: Time,
    },
    DecisionAdded {
        run: RunId,
        id: String,
        question: String,
    },
    DecisionClosed {
        run: RunId,
        fingerprint: Fingerprint,
    },

    /// The task is as the step left it. One that has moved on since needs nothing more from us.
    Task {
        run: RunId,
        task: TaskId,
        left: TaskState,
    },
    /// The override is marked as spent, and its claim has been made or still can be.
    Override {
        run: RunId,
        marker: String,
        task: TaskId,
        nonce: String,
        last_claimed_at: Option<Time>,
    },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TaskState {
    pub status: TaskStatus,
    pub nonce: Option<String>,
    pub verdict_sha256: Option<Digest>,
}

impl From<RStackCommitPoint> for CommitPoint {
    fn from(commit_point: RStackCommitPoint) -> Self {
        Self::Wing(WingPayload::new(&commit_point))
    }
}

impl RStackCommitPoint {
    pub fn has_happened(&self, project: &Project) -> Result<bool> {
        let snapshot = Snapshot::new(project);
        let has_record = |run, id: &str| -> Result<bool> {
            Ok(snapshot
                .run(run)
                .records()?
                .all
                .iter()
                .any(|record| record.id() == Some(id)))
        };
        Ok(match self {
            Self::Record { run, id } => has_record(run, id)?,
            Self::QueueAnswer {
                run,
                artifact,
                act_id,
            } => {
                let entries = queue::entries_of(project, run.as_ref(), artifact)?;
                entries
                    .iter()
                    .any(|entry| entry.stamp().is_some_and(|stamp| stamp.act_id == *act_id))
            }
            Self::QueueSpent { run, artifact, at } => {
                queue::entries_of(project, Some(run), artifact)?
                    .iter()
                    .any(|entry| entry.consumed_at() == Some(*at))
            }
            Self::DecisionAdded { run, id, question } => snapshot
                .run(run)
                .decisions()?
                .get(id)
                .is_some_and(|decision| decision.question == *question),
            Self::DecisionClosed { run, fingerprint } => {
                let is_it = |decision: &Decision| {
                    decision
                        .possible_fingerprints()
                        .any(|own| own == *fingerprint)
                };
                snapshot.run(run).decisions()?.all.iter().any(is_it)
            }

            Self::Task { run, task, left } => left.describes(&snapshot.run(run), task)?,
            Self::Override {
                run,
                marker,
                task,
                nonce,
                last_claimed_at,
            } => {
                let is_ours = |task: &Task| {
                    task.nonce() == Some(nonce)
                        || (!task.is_running()
                            && !task.has_passed()
                            && task.claimed_at() == *last_claimed_at)
                };
                has_record(run, marker)?
                    && snapshot.run(run).tasks()?.get(task).is_some_and(is_ours)
            }
        })
    }
}

impl TaskState {
    pub fn with_status(status: TaskStatus) -> Self {
        Self {
            status,
            ..Self::default()
        }
    }

    fn describes(&self, run: &Run, id: &TaskId) -> Result<bool> {
        let Some(task) = run.tasks()?.get(id) else {
            return Ok(false);
        };
        if task.status.exact != self.status
            || (self.nonce.is_some() && self.nonce.as_deref() != task.nonce())
        {
            return Ok(false);
        }
        Ok(self.verdict_sha256.is_none()
            || run.output_dir(task)?.join("validation.json").sha256()? == self.verdict_sha256)
    }
}
