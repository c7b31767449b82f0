//! Changing one task in `tasks.json`.

use serde::{Deserialize, Serialize};

use super::task_status::TaskStatus;
use super::tasks::{Task, Tasks};
use crate::core::base::error::{Error, Result};
use crate::core::base::store::{At, Document, Lock, ProjectPath, RunId};
use crate::core::base::time::Time;

/// The file, opened at one task.
pub struct TaskEdit {
    document: Document,
    at: Vec<At<'static>>,
}

impl TaskEdit {
    /// `tasks` was read under the same lock, and `task` is one of them.
    pub fn new(lock: &Lock, tasks: &Tasks, task: &Task) -> Result<Self> {
        Self::read(lock.target(), tasks, task)
    }

    /// Open a task for reading only, without the file's lock.
    pub fn read(path: &ProjectPath, tasks: &Tasks, task: &Task) -> Result<Self> {
        let document = Document::read(path, "")?;
        let index = tasks
            .list
            .iter()
            .position(|other| std::ptr::eq(other, task));
        let mut at = document.list_path("tasks");
        at.push(At::Index(index.ok_or_else(|| {
            Error::changed(format_args!("task {}", task.id))
        })?));
        Ok(Self { document, at })
    }

    pub fn setting(mut self, fields: &impl Serialize) -> Result<Self> {
        self.document.merge(&self.at, fields)?;
        Ok(self)
    }

    /// End the task's claim, leaving it with this status.
    pub fn ending(mut self, status: TaskStatus) -> Result<Self> {
        self.document.set(&self.at, "status", &status)?;
        self.document.remove(&self.at, "_claim")?;
        Ok(self)
    }

    pub fn description(&self) -> Result<String> {
        self.document.string(&self.at, "description")
    }

    pub fn describing_further(mut self, words: &str) -> Result<Self> {
        self.document
            .extend_string(&self.at, "description", words)?;
        Ok(self)
    }

    pub fn save(&self, lock: &Lock) -> Result<()> {
        lock.replace(self.document.text())
    }
}

/// The fields that a claim sets on its task.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Claimed {
    pub status: TaskStatus,
    #[serde(rename = "_started_at")]
    pub started_at: i64,
    #[serde(rename = "_claim")]
    pub claim: NewClaim,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NewClaim {
    pub nonce: String,
    pub attempt: usize,
    pub run_id: RunId,
    pub claimed_at: Time,
}
