//! `rstack.config.json`: the profile, the guardrails and how the pipeline runs.

use serde_json::Value;

use super::{SettingsFile, amount};
use crate::core::base::error::Result;
use crate::core::base::js;
use crate::core::base::store::{Project, Stage};

#[derive(Clone, Debug)]
pub struct Config(pub(super) SettingsFile);

/// RStack's profiles, from the most lenient to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Profile {
    Lean,
    Business,
    Enterprise,
}

/// A guardrail and its default.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit {
    pub name: &'static str,
    pub value: f64,
}

impl Limit {
    pub const ATTEMPTS: Self = Self {
        name: "maxTaskAttempts",
        value: 2.0,
    };
    pub const DESTRUCTIVE_ATTEMPTS: Self = Self {
        name: "maxDestructiveTaskAttempts",
        value: 1.0,
    };
    pub const TOOL_CALLS: Self = Self {
        name: "maxToolCallsPerTask",
        value: 40.0,
    };
    pub const MESSAGES: Self = Self {
        name: "maxMessagesPerTask",
        value: 25.0,
    };
}

/// Each context-pressure setting and its default.
pub(super) const PRESSURE_THRESHOLDS: [(&str, f64); 6] = [
    ("builder_prompt_chars", 120_000.0),
    ("injected_memory_chars", 24_000.0),
    ("stage_summary_chars", 8_000.0),
    ("artifact_summary_chars", 12_000.0),
    ("context_tokens_used", 160_000.0),
    ("context_tokens_ratio", 0.85),
];

impl Profile {
    /// An unknown name behaves as the default profile.
    pub fn named(name: &str) -> Self {
        match name {
            "lean-mvp" => Self::Lean,
            "enterprise-webapp" => Self::Enterprise,
            _ => Self::Business,
        }
    }
}

impl Config {
    pub fn read(project: &Project) -> Result<Self> {
        SettingsFile::read(project, "rstack.config.json").map(Self)
    }

    pub fn profile_name(&self) -> String {
        let value = &self.0.value;
        js::text(&value["profile"])
            .or_else(|| js::text(&value["name"]))
            .unwrap_or_else(|| "business-flex".to_owned())
    }

    /// The guardrail as this project sets it.
    pub fn limit(&self, default: Limit) -> Limit {
        let set = amount(self.0.value["guardrails"].get(default.name));
        Limit {
            value: set.unwrap_or(default.value),
            ..default
        }
    }

    /// Whether a claim checkpoints this stage before the work starts.
    pub fn is_critical(&self, stage: Stage) -> bool {
        let listed = self.0.value["checkpoints"]["critical_stages"].as_array();
        listed.is_none_or(|stages| stages.iter().any(|id| id == stage.id()))
    }

    pub fn pressure_threshold(&self, setting: &str) -> f64 {
        let section = &self.0.value["context_pressure"];
        let section = section
            .get("thresholds")
            .filter(|inner| inner.is_object())
            .unwrap_or(section);
        let default = PRESSURE_THRESHOLDS
            .iter()
            .find(|(name, _)| *name == setting)
            .map_or(f64::INFINITY, |(_, value)| *value);
        pressure_setting(setting, section.get(setting)).unwrap_or(default)
    }

    /// The stage ids of each group, if parallel groups are on.
    pub fn parallel_groups(&self) -> Vec<Vec<&str>> {
        let section = &self.0.value["parallel_groups"];
        if section["enabled"] != true {
            return Vec::new();
        }
        js::items(&section["groups"])
            .iter()
            .map(|group| js::items(group).iter().filter_map(Value::as_str).collect())
            .collect()
    }

    /// Whether RStack would run a command in its sandbox for a task with these stages.
    pub fn runs_sandbox(&self, has_test_command: bool, stages: &[&str]) -> bool {
        let sandbox = &self.0.value["sandbox"];
        let per_stage = if sandbox["per_stage"].is_null() {
            &sandbox["perStage"]
        } else {
            &sandbox["per_stage"]
        };
        let mut commands = stages
            .iter()
            .map(|stage| &per_stage[stage]["command"])
            .chain([&sandbox["command"]]);
        sandbox["enabled"] != false
            && (has_test_command || commands.any(|command| js::non_blank(command).is_some()))
    }
}

pub(super) fn pressure_setting(name: &str, value: Option<&Value>) -> Option<f64> {
    amount(value).filter(|number| *number > 0.0 && (!name.ends_with("_ratio") || *number <= 1.0))
}
