//! The project's settings files: `policy.json`, `rstack.config.json` and their neighbours.

mod config;
mod issues;
mod policy;
mod quorums;

pub use quorums::Quorums;

pub use config::{Config, Limit, Profile};
pub use issues::{Issue, issues};
pub use policy::{Policy, ReviewPolicy};

use serde_json::Value;

use crate::core::base::error::Result;
use crate::core::base::js;
use crate::core::base::store::{Project, ProjectPath};

/// A settings file. One that is absent is `null`, which gives every default.
#[derive(Clone, Debug)]
pub struct SettingsFile {
    path: ProjectPath,
    pub value: Value,
}

impl SettingsFile {
    pub fn read(project: &Project, name: &str) -> Result<Self> {
        let path = project.state(name);
        Ok(Self {
            value: path.read_json()?.unwrap_or_default(),
            path,
        })
    }
}

/// What the project may spend, in US dollars.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub per_run: f64,
    pub per_day: f64,
    /// The share of a budget at which an alert starts.
    pub warn_at: f64,
}

impl Budget {
    pub fn new(file: Option<&SettingsFile>, profile: Profile) -> Self {
        let (per_run, per_day) = match profile {
            Profile::Lean => (5.0, 20.0),
            Profile::Business => (10.0, 50.0),
            Profile::Enterprise => (25.0, 100.0),
        };
        let setting = |key, default| {
            file.and_then(|file| amount(file.value.get(key)))
                .unwrap_or(default)
        };
        Self {
            per_run: setting("run_budget_usd", per_run),
            per_day: setting("daily_budget_usd", per_day),
            warn_at: setting("warn_at_percent", 70.0) / 100.0,
        }
    }
}

/// A setting that must be a number of at least 0.
fn amount(value: Option<&Value>) -> Option<f64> {
    value.and_then(js::number).filter(|number| *number >= 0.0)
}

/// The non-blank strings of an array, trimmed.
fn names(value: &Value) -> impl Iterator<Item = &str> {
    js::items(value).iter().filter_map(js::non_blank)
}
