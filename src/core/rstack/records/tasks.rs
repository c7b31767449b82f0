//! `tasks.json`: a run's tasks, their states, and the stages they stand for.

use indexmap::IndexSet;
use serde::Deserialize;
use serde_json::Value;

use super::task_status::{StoredStatus, TaskStatus};
use crate::core::base::error::Result;
use crate::core::base::js;
use crate::core::base::store::json::Lazy;
use crate::core::base::store::json::Lenient;
use crate::core::base::store::{ProjectPath, RunId, Stage, TaskId};
use crate::core::base::time::Time;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Tasks {
    #[serde(rename = "tasks")]
    pub list: Vec<Task>,
    pub profile: Value,
    /// A bare array, which the planner reads but RStack's claim and validate steps do not.
    #[serde(skip)]
    pub is_bare: bool,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Task {
    pub id: TaskId,
    #[serde(default)]
    pub status: StoredStatus,
    #[serde(default)]
    pub output_dir: Lenient<String>,
    #[serde(default)]
    stage_artifacts: Lazy<Vec<Lenient<StageArtifact>>>,
    #[serde(default)]
    pipeline_agents: Lazy<Vec<Lenient<String>>>,
    #[serde(default)]
    stage_id: Lenient<String>,
    #[serde(default)]
    agent: Lenient<String>,
    #[serde(default)]
    destructive: Lenient<bool>,
    #[serde(default)]
    risk_level: Lenient<String>,
    #[serde(default)]
    test_command: Lenient<String>,
    #[serde(default, rename = "_started_at")]
    started_at: Lenient<f64>,
    #[serde(default, rename = "_claim")]
    pub claim: Lenient<TaskClaim>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct StageArtifact {
    stage_id: Lenient<String>,
    artifact_path: Lenient<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct TaskClaim {
    pub nonce: Lenient<String>,
    pub run_id: Lenient<String>,
    claimed_at: Lenient<String>,
}

impl Tasks {
    pub fn read(run_dir: &ProjectPath) -> Result<Self> {
        let path = run_dir.join("tasks.json");
        let parse = |text: &str| {
            if !text.trim_start().starts_with('[') {
                return path.parse(text);
            }
            Ok(Self {
                list: path.parse(text)?,
                is_bare: true,
                ..Self::default()
            })
        };
        Ok(path.with_text(parse)?.unwrap_or_default())
    }

    pub fn get(&self, id: &TaskId) -> Option<&Task> {
        self.list.iter().find(|task| task.id == *id)
    }

    pub fn first_running(&self) -> Option<&Task> {
        self.list.iter().find(|task| task.is_running())
    }

    pub fn all_passed(&self) -> bool {
        !self.list.is_empty() && self.list.iter().all(Task::has_passed)
    }

    /// The task that a claim would take. A claim compares statuses by exact spelling.
    pub fn candidate(&self) -> Option<&Task> {
        self.candidate_by(|task| task.status.exact)
    }

    pub fn candidate_by(&self, status: impl Fn(&Task) -> TaskStatus) -> Option<&Task> {
        let first = |wanted| self.list.iter().find(|task| status(task) == wanted);
        first(TaskStatus::Fail)
            .or_else(|| first(TaskStatus::Blocked))
            .or_else(|| self.list.iter().find(|task| status(task).is_fresh()))
    }
}

impl Task {
    pub fn with_status(&self, status: TaskStatus) -> Self {
        Self {
            status: status.into(),
            ..self.clone()
        }
    }

    pub fn is_running(&self) -> bool {
        self.status.loose == TaskStatus::InProgress
    }

    pub fn has_passed(&self) -> bool {
        self.status.loose == TaskStatus::Pass
    }

    /// Whether the task is in the state in which RStack would validate it.
    pub fn is_claimed_in(&self, run: &RunId) -> bool {
        let claimed_in = self
            .claim
            .as_ref()
            .and_then(|claim| claim.run_id.as_deref());
        self.status.exact == TaskStatus::InProgress && claimed_in == Some(run.as_str())
    }

    /// Whether the task has stopped in a status from which RStack never claims it again.
    pub fn waits_for_a_person(&self) -> bool {
        matches!(
            self.status.loose,
            TaskStatus::NeedsContext | TaskStatus::Error
        ) || (self.status.loose.is_retry() && !self.status.exact.is_retry())
    }

    pub fn nonce(&self) -> Option<&str> {
        self.claim.as_ref()?.nonce.as_deref()
    }

    pub fn is_destructive(&self) -> bool {
        *self.destructive == Some(true) || self.risk_level.as_deref() == Some("destructive")
    }

    pub fn has_test_command(&self) -> bool {
        self.test_command
            .as_deref()
            .is_some_and(|command| !js::trim(command).is_empty())
    }

    /// The agent that works on it: its own, else the first of its pipeline.
    pub fn agent(&self) -> Option<&str> {
        self.agent
            .as_deref()
            .filter(|agent| !agent.is_empty())
            .or_else(|| self.pipeline_agents().next())
    }

    pub fn started_at(&self) -> Option<Time> {
        self.started_at
            .map(|milliseconds| Time(milliseconds as i64))
    }

    pub fn claimed_at(&self) -> Option<Time> {
        self.started_at()
            .or_else(|| self.claim.as_ref()?.claimed_at.time())
    }

    /// RStack's *target stages*: those whose artifacts the task must produce.
    pub fn target_stages(&self) -> impl Iterator<Item = &str> {
        self.artifacts()
            .filter_map(|artifact| artifact.stage_id.as_deref())
            .filter(|id| !id.is_empty())
    }

    /// RStack's *task stages*: the target stages, those of its agents, and its own `stage_id`.
    pub fn stages(&self) -> Vec<&str> {
        let of_agents = self
            .pipeline_agents()
            .filter_map(|agent| Stage::parse(agent.strip_prefix("agent.")?))
            .map(|stage| stage.id());
        let own = self.stage_id.as_deref().filter(|id| !id.is_empty());
        self.target_stages()
            .chain(of_agents)
            .chain(own)
            .collect::<IndexSet<_>>()
            .into_iter()
            .collect()
    }

    /// RStack's *recorded stages*: those that get checkpoints, metrics and stage events.
    pub fn recorded_stages(&self) -> Vec<Stage> {
        let targets: IndexSet<_> = self.target_stages().filter_map(Stage::parse).collect();
        if targets.is_empty() {
            Stage::parse(self.id.as_str()).into_iter().collect()
        } else {
            targets.into_iter().collect()
        }
    }

    pub fn artifact_path(&self, stage: &str) -> Option<&str> {
        let artifact = self
            .artifacts()
            .find(|artifact| artifact.stage_id.as_deref() == Some(stage))?;
        artifact
            .artifact_path
            .as_deref()
            .filter(|path| !path.is_empty())
    }

    fn artifacts(&self) -> impl Iterator<Item = &StageArtifact> {
        self.stage_artifacts
            .iter()
            .flatten()
            .filter_map(|artifact| artifact.as_ref())
    }

    fn pipeline_agents(&self) -> impl Iterator<Item = &str> {
        self.pipeline_agents
            .iter()
            .flatten()
            .filter_map(|agent| agent.as_deref())
    }
}
