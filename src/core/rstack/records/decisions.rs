//! A run's `decisions.json`, and the Definition of Ready that follows from it.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::core::base::digest::Fingerprint;
use crate::core::base::error::Result;
use crate::core::base::js::{self, Number};
use crate::core::base::store::{Element, Problems, ProjectPath, RunId, Stage};
use crate::core::base::time::{DAY, Time};
use crate::core::rstack::settings::Profile;
use crate::core::trust::journal::Stamp;

#[derive(Debug)]
pub struct Decisions {
    pub path: ProjectPath,
    pub all: Vec<Decision>,

    /// Where in `all` each id first stands.
    by_id: HashMap<String, usize>,
    pub problems: Problems,
}

/// A decision with RStack's fields, each filled in as RStack fills it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Decision {
    pub decision_id: String,
    pub run_id: RunId,
    pub question: String,
    pub impact: Impact,
    pub required_before_stage: String,
    pub options: Vec<Value>,
    pub recommendation: String,
    pub status: DecisionStatus,
    pub resolution: String,
    pub resolved_by: String,
    pub resolved_at: Option<Time>,
    pub owner: String,
    pub stale_after_days: Number,
    pub created_at: Option<Time>,
    pub updated_at: Option<Time>,
    pub links: Map<String, Value>,
    #[serde(skip)]
    pub index: usize,
    #[serde(skip)]
    pub line: usize,
    /// The stamp of rstackctl's act. RStack drops it when it next rewrites the file.
    #[serde(skip)]
    pub stamp: Option<Stamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DecisionStatus {
    Pending,
    Resolved,
    Waived,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Impact {
    Architecture,
    Security,
    Budget,
    Scope,
    Delivery,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Readiness {
    pub run_id: RunId,
    pub status: ReadinessStatus,
    /// The share of all the run's decisions that are closed, from 0 to 100.
    pub score: u8,
    pub mode: ReadinessMode,
    pub target_stage: Stage,
    pub pending_required: Vec<String>,
    /// Why RStack could not judge readiness at all, which also stops a claim.
    pub problem: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum ReadinessStatus {
    Pass,
    Warn,
    Fail,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ReadinessMode {
    Blocking,
    Approval,
    Warn,
    Unknown,
}

impl Decisions {
    pub fn read(run_dir: &ProjectPath, run: &RunId) -> Result<Self> {
        let path = run_dir.join("decisions.json");
        let list = path.read_list(Some("decisions"))?;

        let all: Vec<_> = list
            .elements
            .iter()
            .enumerate()
            .map(|(index, element)| Decision::new(run, index, element))
            .collect();
        let by_id = all
            .iter()
            .rev()
            .map(|decision| (decision.decision_id.clone(), decision.index))
            .collect();
        Ok(Self {
            path,
            all,
            by_id,

            problems: list.problems,
        })
    }

    pub fn get(&self, id: &str) -> Option<&Decision> {
        self.all.get(*self.by_id.get(id)?)
    }

    pub fn pending(&self) -> impl Iterator<Item = &Decision> {
        self.all.iter().filter(|decision| decision.is_pending())
    }

    pub fn next_id(&self) -> String {
        let number = |decision: &Decision| {
            decision
                .decision_id
                .strip_prefix("DEC-")?
                .parse::<u64>()
                .ok()
        };
        format!(
            "DEC-{:03}",
            self.all
                .iter()
                .filter_map(number)
                .max()
                .unwrap_or(0)
                .saturating_add(1)
        )
    }

    pub fn readiness(&self, run: &RunId, profile: Profile, target: Stage) -> Readiness {
        let mode = match profile {
            Profile::Enterprise => ReadinessMode::Blocking,
            Profile::Business => ReadinessMode::Approval,
            Profile::Lean => ReadinessMode::Warn,
        };
        let required = self
            .pending()
            .filter(|decision| decision.due().is_none_or(|due| due <= target));
        let pending_required: Vec<_> = required
            .map(|decision| decision.decision_id.clone())
            .collect();
        let problem = self
            .pending()
            .find(|decision| decision.due().is_none())
            .map(|odd| {
                format!(
                    "{} is due before `{}`, which is not a stage",
                    odd.decision_id, odd.required_before_stage
                )
            });
        let status = match mode {
            _ if problem.is_some() => ReadinessStatus::Fail,
            _ if pending_required.is_empty() => ReadinessStatus::Pass,
            ReadinessMode::Blocking => ReadinessStatus::Fail,
            _ => ReadinessStatus::Warn,
        };
        let total = self.all.len();
        let closed = self.all.len() - self.pending().count();
        let score = if total == 0 {
            100
        } else {
            js::round(100.0 * closed as f64 / total as f64, 0) as u8
        };
        Readiness {
            run_id: run.clone(),
            status,
            score,
            mode,
            target_stage: target,
            pending_required,
            problem,
        }
    }
}

impl Decision {
    pub fn new(run: &RunId, index: usize, Element { line, value }: &Element) -> Self {
        let text = |key| js::text(&value[key]);
        let created_at = js::time(&value["created_at"]);
        let stamp = || {
            Some(Stamp {
                act_id: text("act_id")?,
                journal_head: text("journal_head")?,
            })
        };
        Self {
            decision_id: text("decision_id")
                .or_else(|| text("id"))
                .unwrap_or_else(|| format!("DEC-{:03}", index + 1)),
            run_id: run.clone(),
            question: text("question").unwrap_or_default(),
            impact: value["impact"]
                .as_str()
                .and_then(Impact::parse)
                .unwrap_or(Impact::Scope),
            required_before_stage: text("required_before_stage")
                .unwrap_or_else(|| Stage::ARCHITECTURE.to_string()),
            options: js::items(&value["options"]).to_vec(),
            recommendation: text("recommendation").unwrap_or_default(),
            status: match value["status"].as_str() {
                Some("resolved") => DecisionStatus::Resolved,
                Some("waived") => DecisionStatus::Waived,
                _ => DecisionStatus::Pending,
            },
            resolution: text("resolution").unwrap_or_default(),
            resolved_by: text("resolved_by").unwrap_or_default(),
            resolved_at: js::time(&value["resolved_at"]),
            owner: text("owner").unwrap_or_else(|| "product-owner".to_owned()),
            stale_after_days: Number(
                js::number(&value["stale_after_days"])
                    .filter(|days| *days != 0.0)
                    .unwrap_or(7.0),
            ),
            created_at,
            updated_at: js::time(&value["updated_at"]).or(created_at),
            links: value["links"].as_object().cloned().unwrap_or_default(),
            index,
            line: *line,
            stamp: stamp(),
        }
    }

    /// Covers each of RStack's fields as RStack reads it, so that it outlasts a rewrite of the
    /// file.
    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of_value(&serde_json::json!(self))
    }

    /// The decision's fingerprint, and those that it had before RStack filled in a missing question
    /// or time.
    pub fn possible_fingerprints(&self) -> impl Iterator<Item = Fingerprint> {
        let times = [
            (self.created_at, self.updated_at),
            (None, self.updated_at),
            (None, None),
        ];
        [self.question.as_str(), ""]
            .into_iter()
            .flat_map(move |question| {
                times.into_iter().map(move |(created_at, updated_at)| {
                    Self {
                        question: question.to_owned(),
                        created_at,
                        updated_at,
                        ..self.clone()
                    }
                    .fingerprint()
                })
            })
    }

    pub fn is_pending(&self) -> bool {
        self.status == DecisionStatus::Pending
    }

    pub fn due(&self) -> Option<Stage> {
        Stage::parse(&self.required_before_stage)
    }

    pub fn is_stale(&self, now: Time) -> bool {
        let is_old = |created| now.since(created) as f64 > self.stale_after_days.0 * DAY as f64;
        self.is_pending() && self.created_at.is_some_and(is_old)
    }

    pub fn closed_at(&self) -> Option<Time> {
        self.resolved_at.or(self.updated_at)
    }

    /// Each option as a person would read it.
    pub fn option_texts(&self) -> Vec<String> {
        self.options
            .iter()
            .map(|option| {
                option
                    .as_str()
                    .map_or_else(|| option.to_string(), String::from)
            })
            .collect()
    }
}

impl Impact {
    pub const ALL: [(&str, Self); 5] = [
        ("architecture", Self::Architecture),
        ("security", Self::Security),
        ("budget", Self::Budget),
        ("scope", Self::Scope),
        ("delivery", Self::Delivery),
    ];

    pub fn parse(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find_map(|(known, impact)| (known == name).then_some(impact))
    }
}

impl Readiness {
    /// A run whose files cannot be read is not ready.
    pub fn unknown(run: &RunId, target: Stage, problem: String) -> Self {
        Self {
            run_id: run.clone(),
            status: ReadinessStatus::Fail,
            score: 0,
            mode: ReadinessMode::Unknown,
            target_stage: target,
            pending_required: Vec::new(),
            problem: Some(problem),
        }
    }
}
