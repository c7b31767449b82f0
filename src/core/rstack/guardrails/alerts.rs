//! Alerts: things worth a look in unfinished runs. None of them blocks anything.

use schemars::JsonSchema;
use serde::Serialize;

use crate::core::base::remedy::Remedy;
use crate::core::base::store::{RunId, TaskId, json};
use crate::core::base::time::{MINUTE, Time};
use crate::core::rstack::kind::Kind;
use crate::core::rstack::provenance::Provenance;
use crate::core::rstack::records::task_status::TaskStatus;
use crate::core::rstack::run::{Run, Snapshot};
use crate::core::rstack::settings::{Budget, Profile};
use crate::core::rstack::{gates, pipeline};

const STALL_AFTER: i64 = 30 * MINUTE;
const FAILURE_SHARE: f64 = 0.3;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Alert {
    pub id: String,
    #[serde(rename = "type")]
    pub kind: AlertKind,
    pub level: AlertLevel,
    pub title: String,
    pub run_id: Option<RunId>,
    pub created_at: Option<Time>,
    /// The file that the alert comes from.
    pub path: String,
    #[serde(skip)]
    pub remedy: Option<Remedy>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AlertKind {
    CostThreshold,
    FailureRate,
    StalledRun,
    DailyCost,
    /// A resume claimed a task, and no agent has been heard from since.
    UntouchedClaim,
    /// An approval of destructive actions is in force.
    StandingGrant,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum AlertLevel {
    Warn,
    Critical,
}

/// Judges runs by the project's budget.
pub struct Alerts<'s> {
    snapshot: &'s Snapshot<'s>,
}

impl<'s> Alerts<'s> {
    pub fn new(snapshot: &'s Snapshot) -> Self {
        Self { snapshot }
    }

    /// A run that waits for a person is quiet for a reason, so only one that `could_move` can
    /// stall.
    pub fn for_run(&self, run: &Run, could_move: impl FnOnce() -> bool) -> Vec<Alert> {
        if run.is_finished() {
            return Vec::new();
        }
        let last_event_at = run
            .history()
            .ok()
            .and_then(|history| history.scanned.last_event_at);
        let mut alerts = Vec::new();
        let mut raise = |name, kind, level, title, file: &str| {
            alerts.push(Alert {
                id: format!("{name}-{}", run.id),
                kind,
                level,
                title,
                run_id: Some(run.id.clone()),
                created_at: last_event_at,
                path: run.dir.join(file).to_string(),
                remedy: None,
            });
        };
        let profile = Profile::named(&run.profile_name().unwrap_or_default());
        let budget = Budget::new(self.snapshot.budget().ok(), profile);
        let cost = run.cost().unwrap_or_default();
        if let Some(level) = level(cost, budget.per_run, budget) {
            let title = format!("Has cost ${cost:.2} of its ${:.2} budget", budget.per_run);
            raise(
                "cost",
                AlertKind::CostThreshold,
                level,
                title,
                "metrics.json",
            );
        }
        let mut warn = |name, kind, title, file| raise(name, kind, AlertLevel::Warn, title, file);
        let tasks = run.readable_tasks();
        let failed = tasks
            .iter()
            .filter(|task| task.status.exact == TaskStatus::Fail)
            .count();
        if failed > 0 && failed as f64 / tasks.len() as f64 >= FAILURE_SHARE {
            let title = format!("{failed} of {} tasks are failing", tasks.len());
            warn("fail", AlertKind::FailureRate, title, "tasks.json");
        }
        let has_stalled = Self::stalls_at(run).is_some_and(|stall| stall <= run.project.now());
        if let Some(task) = pipeline::untouched_claim(run) {
            let title = format!(
                "{} is claimed, and no agent has touched it: point one at its packet, or RStack \
                 will hand it the next task",
                task.id
            );
            warn("untouched", AlertKind::UntouchedClaim, title, "tasks.json");
        } else if has_stalled && could_move() {
            let title = "Nothing has happened for over 30 minutes".to_owned();
            warn("stalled", AlertKind::StalledRun, title, "events.jsonl");
        }
        alerts.extend(standing_grants(run));
        alerts
    }

    pub fn for_day(&self, cost_today: f64) -> Option<Alert> {
        let profile = self
            .snapshot
            .config()
            .map(|config| config.profile_name())
            .unwrap_or_default();
        let budget = Budget::new(self.snapshot.budget().ok(), Profile::named(&profile));
        Some(Alert {
            id: "daily-cost".to_owned(),
            kind: AlertKind::DailyCost,
            level: level(cost_today, budget.per_day, budget)?,
            title: format!(
                "Runs have cost ${cost_today:.2} today, of a daily budget of ${:.2}",
                budget.per_day
            ),
            run_id: None,
            created_at: None,
            remedy: None,
            path: self.snapshot.project.state("runs").to_string(),
        })
    }

    /// When the run will count as stalled, if nothing more happens.
    pub fn stalls_at(run: &Run) -> Option<Time> {
        Some(
            run.history()
                .ok()?
                .scanned
                .last_event_at?
                .plus(STALL_AFTER + 1),
        )
    }
}

pub fn standing_grants(run: &Run) -> Vec<Alert> {
    let Ok(records) = run.records() else {
        return Vec::new();
    };
    let mut alerts = Vec::new();
    for artifact in records.artifacts() {
        if let Kind::Destructive(task) = Kind::parse(artifact)
            && run.records_approve(artifact).unwrap_or(false)
            && let Some(record) = records.latest(artifact)
        {
            let by = record.approver().unwrap_or_default();
            let proof = json::word(&Provenance::for_record(run, record).proof);
            let title = format!(
                "Destructive actions stand allowed in {}, by {by} (proof: {proof})",
                task.as_ref().map_or("the whole run", TaskId::as_str)
            );
            alerts.push(Alert {
                id: format!("grant-{}-{artifact}", run.id),
                kind: AlertKind::StandingGrant,
                level: AlertLevel::Warn,
                title,
                run_id: Some(run.id.clone()),
                created_at: record.time(),
                path: records.path.to_string(),
                remedy: Some(Remedy::Withdraw {
                    reference: gates::reference(Some(&run.id), artifact),
                }),
            });
        }
    }
    alerts
}

fn level(cost: f64, limit: f64, budget: Budget) -> Option<AlertLevel> {
    (cost > 0.0 && cost >= limit * budget.warn_at.min(1.0)).then_some(if cost >= limit {
        AlertLevel::Critical
    } else {
        AlertLevel::Warn
    })
}
