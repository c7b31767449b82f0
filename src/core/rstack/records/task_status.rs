//! A task's status, which RStack's steps compare by exact spelling and its planner loosely.

use serde::{Deserialize, Serialize};

use crate::core::base::store::json::{self, Lenient};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum TaskStatus {
    Pending,
    Ready,
    InProgress,
    Pass,
    Fail,
    Blocked,
    NeedsContext,
    /// Failed, in words that RStack never retries.
    Error,
    #[default]
    Unknown,
}

/// A status as it is stored, and what each of RStack's readers makes of it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "Lenient<String>")]
pub struct StoredStatus {
    pub text: String,
    /// The status as a claim or a validation reads it.
    pub exact: TaskStatus,
    /// For the planner, which ignores case and knows some synonyms.
    pub loose: TaskStatus,
}

impl TaskStatus {
    /// Failed, and claimable again while attempts remain.
    pub fn is_retry(self) -> bool {
        matches!(self, Self::Fail | Self::Blocked)
    }

    pub fn is_fresh(self) -> bool {
        matches!(self, Self::Pending | Self::Ready)
    }

    fn exact(text: &str) -> Self {
        match text {
            "PENDING" => Self::Pending,
            "READY" => Self::Ready,
            "IN_PROGRESS" => Self::InProgress,
            "PASS" => Self::Pass,
            "FAIL" => Self::Fail,
            "BLOCKED" => Self::Blocked,
            "NEEDS_CONTEXT" => Self::NeedsContext,
            _ => Self::Unknown,
        }
    }

    fn loose(text: &str) -> Self {
        match text.to_ascii_uppercase().as_str() {
            "RUNNING" | "STARTED" => Self::InProgress,
            "PASSED" | "SUCCESS" | "SUCCEEDED" | "DONE" | "COMPLETED" => Self::Pass,
            "FAILED" | "ERROR" => Self::Error,
            upper => Self::exact(upper),
        }
    }
}

impl From<Lenient<String>> for StoredStatus {
    fn from(stored: Lenient<String>) -> Self {
        let text = stored.0.unwrap_or_default();
        let exact = TaskStatus::exact(&text);
        let loose = if exact == TaskStatus::Unknown {
            TaskStatus::loose(&text)
        } else {
            exact
        };
        Self { text, exact, loose }
    }
}

impl From<TaskStatus> for StoredStatus {
    fn from(status: TaskStatus) -> Self {
        Self {
            text: json::word(&status),
            exact: status,
            loose: status,
        }
    }
}
