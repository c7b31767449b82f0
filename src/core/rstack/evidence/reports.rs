//! What a task's builder and its validator said.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::core::base::error::{Fault, Result};
use crate::core::base::js;
use crate::core::base::store::{Problem, TaskId};
use crate::core::rstack::records::events;
use crate::core::rstack::records::tasks::Task;
use crate::core::rstack::run::Run;

/// From a task's `builder.json` and `validation.json`. All of it is an agent's word.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct TaskReport {
    pub task_id: TaskId,
    /// The status in `tasks.json`.
    pub status: String,
    /// What the builder itself reported, such as `DONE_WITH_CONCERNS`.
    pub builder_status: Option<String>,
    pub summary: Option<String>,
    pub files_modified: Vec<String>,
    pub tests_run: Vec<String>,
    /// An earlier task that was done again after this one's tests ran.
    pub predates: Option<TaskId>,
    /// The builder's risks, with the critical and high ones first.
    pub risks: Vec<String>,
    pub concerns: Vec<String>,
    /// The validator's verdict, if there is one.
    pub verdict: Option<String>,
    /// The checks that the validator failed.
    pub issues: Vec<String>,
    /// Why `builder.json` or `validation.json` could not be used.
    pub problems: Vec<String>,
}

/// One attempt that failed, as the run's events tell it.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct FailedAttempt {
    pub attempt: usize,
    /// The builder's summary. RStack keeps that of the latest attempt only.
    pub summary: Option<String>,
    /// The checks that the validator failed.
    pub issues: Vec<String>,
}

impl TaskReport {
    pub fn read(run: &Run, task: &Task) -> Self {
        let mut problems = Vec::new();
        let mut read = |name: &str| {
            let read = || -> Result<_> {
                let path = run.output_dir(task)?.join(name);
                path.refuse_symlinks()?;
                path.read_json::<Value>()
            };
            match read() {
                Ok(Some(report)) => return report,
                Ok(None) if task.status.loose.is_fresh() || task.is_running() => {}
                Ok(None) => problems.push(format!("there is no {name}")),
                Err(error)
                    if error
                        .file()
                        .is_some_and(|file| matches!(file.fault, Fault::Symlink)) =>
                {
                    problems.push(format!("{name} is behind a symlink, which is not followed"))
                }
                Err(error) => problems.push(format!("{name} {}", Problem::from(&error).message)),
            }
            Value::Null
        };
        let builder = read("builder.json");
        let validation = read("validation.json");
        let issue = |issue: &Value| match (issue["name"].as_str(), words(&issue["evidence"])) {
            (Some(name), Some(evidence)) => format!("{name}: {evidence}"),
            _ => words(issue).unwrap_or_default(),
        };
        let mut risks = list(&builder["risks"]);
        risks.sort_by_key(|risk| RiskLevel::parse(risk));
        Self {
            task_id: task.id.clone(),
            builder_status: words(&builder["status"]),
            concerns: list(&builder["concerns"]),
            status: task.status.text.clone(),
            summary: words(&builder["summary"]),
            files_modified: list(&builder["files_modified"]),
            tests_run: list(&builder["tests_run"]),
            predates: None,
            risks,
            verdict: words(&validation["status"]),
            issues: js::items(&validation["issues"]).iter().map(issue).collect(),
            problems,
        }
    }
}

/// Mark each report whose tests ran before an earlier task last passed, going by the order of the run's events.
pub(super) fn mark_outdated(run: &Run, reports: &mut [TaskReport]) {
    let mut validated = Vec::new();
    // Events that cannot be read shut the gate, and are reported for that.
    let _ = events::scan(
        &run.dir,
        |kind| kind == b"task_validated",
        |event| validated.extend(event.task_id.0.clone()),
    );
    for report in reports
        .iter_mut()
        .filter(|report| !report.tests_run.is_empty())
    {
        let Some(own) = validated.iter().rposition(|id| *id == report.task_id) else {
            continue;
        };
        let mut earlier = run
            .readable_tasks()
            .iter()
            .map(|task| &task.id)
            .take_while(|id| **id != report.task_id);
        report.predates = earlier
            .find(|id| validated[..own].contains(id) && validated[own..].contains(id))
            .cloned();
    }
}

impl FailedAttempt {
    pub(super) fn all(run: &Run, id: &TaskId) -> Vec<Self> {
        let mut attempts = Vec::<Self>::new();
        let mut started = 0;
        let wanted = |kind: &[u8]| matches!(kind, b"task_started" | b"retry_decision");
        // Events that cannot be read shut the gate, and are reported for that.
        let _ = events::scan(&run.dir, wanted, |event| match event.kind() {
            _ if event.task_id.as_ref() != Some(id) => {}
            "task_started" => started += 1,
            _ => {
                let fields = event.fields();
                if fields.text("action").as_deref() != Some("complete") {
                    attempts.push(Self {
                        attempt: started,
                        summary: fields.text("builder_summary"),
                        issues: fields.texts("issues"),
                    });
                }
            }
        });
        // The events cut each issue short. The task's own files have the latest attempt in full.
        if let Ok(task) = run.task(id)
            && task.status.loose.is_retry()
        {
            let TaskReport {
                summary, issues, ..
            } = TaskReport::read(run, task);
            let logged = attempts
                .pop_if(|last| last.attempt == started)
                .map(|last| last.issues)
                .unwrap_or_default();
            attempts.push(Self {
                attempt: started,
                summary,
                issues: if issues.is_empty() { logged } else { issues },
            });
        }
        attempts
    }
}

/// A value as text: a string as it is, an object by its fields, and anything else as JSON.
pub(super) fn words(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        Value::Object(fields) => {
            let field = |(key, value): (&String, &Value)| Some(format!("{key}: {}", words(value)?));
            Some(Vec::from_iter(fields.iter().filter_map(field)).join(", "))
        }
        other => Some(other.to_string()),
    }
}

pub(super) fn list(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().filter_map(words).collect(),
        other => words(other).into_iter().collect(),
    }
}

/// What a risk calls itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RiskLevel {
    Critical,
    High,
    Other,
}

impl RiskLevel {
    pub fn parse(risk: &str) -> Self {
        let risk = risk.to_lowercase();
        let says = |word: &str| {
            let mut words = risk.split(|c: char| !c.is_alphanumeric() && c != '-');
            words.any(|own| {
                [word, &format!("{word}-risk"), &format!("{word}-severity")].contains(&own)
            }) && !risk.contains(&format!("not {word}"))
        };
        if says("critical") {
            Self::Critical
        } else if says("high") {
            Self::High
        } else {
            Self::Other
        }
    }
}
