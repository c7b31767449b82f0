//! The work that a gate stands for. RStack hashes one file, which is often its own untouched
//! template; the agent's work is in the stages' folders and the tasks' reports.

mod concerns;
mod gist;
mod outputs;
mod reports;

pub use self::reports::RiskLevel;
pub use concerns::concerns_of;
pub use concerns::risks_in;
pub use concerns::worst;
pub use gist::Section;
pub use outputs::{Output, Outputs};
pub use reports::{FailedAttempt, TaskReport};

use serde_json::Value;

use crate::core::base::js;
use crate::core::base::store::{Stage, json};
use crate::core::rstack::content::Difference;
use crate::core::rstack::kind::Kind;
use crate::core::rstack::records::artifacts::{ARCHITECTURE, RELEASE, REQUIREMENTS};
use crate::core::rstack::records::task_status::TaskStatus;
use crate::core::rstack::records::tasks::Task;
use crate::core::rstack::run::Run;
use crate::core::trust::journal::Pins;

/// The stages whose work is behind each of RStack's documents, by their place in the pipeline.
const DOCUMENTS: [(&str, &[usize]); 7] = [
    ("product-brief.md", &[0, 1]),
    (REQUIREMENTS, &[2, 4, 5]),
    (ARCHITECTURE, &[6, 12, 14]),
    ("implementation-report.json", &[7]),
    ("qa-report.json", &[8]),
    ("security-review.md", &[12, 13]),
    ("handoff.md", &[3, 10]),
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Evidence {
    /// The outputs of the stages that have passed. An answer pins these.
    pub pinned: Outputs,
    /// The outputs of the task that failed or is at work. They are shown, but not pinned.
    pub unfinished: Outputs,
    /// The stages behind the gate that have not passed, and so are no part of it.
    pub still_to_run: Vec<Stage>,
    pub tasks: Vec<TaskReport>,
    /// The failed attempts behind an override.
    pub attempts: Vec<FailedAttempt>,
    /// What the run has cost so far, in US dollars.
    pub cost: Option<f64>,
}

impl Evidence {
    pub fn gather(run: &Run, kind: &Kind) -> Self {
        let tasks = run.readable_tasks();
        let (passed, still_to_run): (Vec<_>, Vec<_>) = stages_behind(kind, tasks)
            .into_iter()
            .partition(|stage| has_passed(*stage, tasks));
        let own_task = kind.task().and_then(|id| run.task(id).ok());
        let is_release = kind.is_release();
        let is_relevant = |task: &&Task| {
            let has_failed_here = matches!(
                task.status.exact,
                TaskStatus::Fail | TaskStatus::Blocked | TaskStatus::NeedsContext
            ) && task
                .recorded_stages()
                .iter()
                .any(|stage| still_to_run.contains(stage));
            is_release
                || has_failed_here
                || Some(&task.id) == kind.task()
                || task
                    .recorded_stages()
                    .iter()
                    .any(|stage| passed.contains(stage))
        };
        let mut reports = Vec::from_iter(
            tasks
                .iter()
                .filter(is_relevant)
                .map(|task| TaskReport::read(run, task)),
        );
        reports::mark_outdated(run, &mut reports);
        Self {
            tasks: reports,
            unfinished: Outputs::read(
                run,
                &own_task.map(Task::recorded_stages).unwrap_or_default(),
                true,
            ),
            attempts: match kind {
                Kind::Override(task) => FailedAttempt::all(run, task),
                _ => Vec::new(),
            },
            pinned: Outputs::read(run, &passed, true),
            still_to_run,
            cost: run.cost().ok(),
        }
    }
}

/// The planned stages whose work an answer at this gate judges.
fn stages_behind(kind: &Kind, tasks: &[Task]) -> Vec<Stage> {
    let mut stages = match kind {
        // This gate stands before its stage, so what there is to judge is the one before.
        Kind::Stage(name) => {
            let earlier =
                Stage::all().filter(|stage| Stage::parse(name).is_none_or(|own| *stage < own));
            Vec::from_iter(earlier.filter(|stage| has_passed(*stage, tasks)).last())
        }
        Kind::Document(name) if name == RELEASE => Stage::all().collect(),
        Kind::Document(name) => stages_of(name),
        _ => Vec::new(),
    };
    stages.retain(|stage| tasks_of(*stage, tasks).next().is_some());
    stages
}

pub fn has_passed(stage: Stage, tasks: &[Task]) -> bool {
    let mut own = tasks_of(stage, tasks).peekable();
    own.peek().is_some() && own.all(Task::has_passed)
}

fn tasks_of(stage: Stage, tasks: &[Task]) -> impl Iterator<Item = &Task> {
    tasks
        .iter()
        .filter(move |task| task.recorded_stages().contains(&stage))
}

/// How all that an answer pinned differs now.
pub fn changes_since(run: &Run, pins: &Pins) -> Vec<Difference> {
    [
        Outputs::changes_since(run, pins),
        Outputs::code_changes_since(run, pins),
    ]
    .concat()
}

/// The passed tasks whose work an answer at this gate judges.
pub fn tasks_behind<'r>(run: &'r Run, kind: &Kind) -> Vec<&'r Task> {
    let tasks = run.readable_tasks();
    let stages = stages_behind(kind, tasks);
    let is_behind = |task: &&Task| {
        task.recorded_stages()
            .iter()
            .any(|stage| stages.contains(stage))
    };
    tasks
        .iter()
        .filter(|task| task.has_passed())
        .filter(is_behind)
        .collect()
}

/// Whether this is the text that RStack's planning wrote, with nothing filled in.
pub fn is_template(text: &str) -> bool {
    let Ok(spec) = json::parse::<Value>(text) else {
        return text.lines().any(|line| line.trim() == "Status: DRAFT");
    };
    let is_empty = |content: &Value| {
        !js::truthy(content) || matches!(js::canonical(content).as_str(), "{}" | "[]")
    };
    spec["status"] == "DRAFT" && is_empty(&spec["content"])
}

fn stages_of(document: &str) -> Vec<Stage> {
    let places = DOCUMENTS
        .iter()
        .find(|(name, _)| *name == document)
        .map_or(&[][..], |(_, places)| places);
    places
        .iter()
        .filter_map(|place| Stage::all().nth(*place))
        .collect()
}
