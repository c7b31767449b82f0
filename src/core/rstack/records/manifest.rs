//! `manifest.json` and `metrics.json`: what a run is, and what it has cost.

use serde::Deserialize;
use serde_json::Value;

use crate::core::base::error::Result;
use crate::core::base::js;
use crate::core::base::store::ProjectPath;
use crate::core::base::store::json::Lenient;
use crate::core::base::time::Time;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Manifest {
    pub run_id: Lenient<String>,
    pub goal: Lenient<String>,
    pub status: Lenient<String>,
    pub profile: Value,
    pub project_root: Lenient<String>,
    mode: Lenient<String>,
    created_at: Lenient<String>,
    updated_at: Lenient<String>,
    started_by: Value,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct CostMetrics {
    cumulative_cost_usd: Value,
}

impl Manifest {
    pub fn read(run_dir: &ProjectPath) -> Result<Self> {
        let path = run_dir.join("manifest.json");
        let missing = || {
            path.damaged(
                None,
                "is missing, so RStack accepts no approval for this run",
            )
        };
        path.read_json()?.ok_or_else(missing)
    }

    pub fn is_express(&self) -> bool {
        self.mode.as_deref() == Some("express")
    }

    /// An adopted codebase is a baseline, and nobody waits to release it.
    pub fn is_done(&self) -> bool {
        self.status.as_deref() == Some("DONE") || self.mode.as_deref() == Some("adopt")
    }

    pub fn created_at(&self) -> Option<Time> {
        self.created_at.time()
    }

    pub fn updated_at(&self) -> Option<Time> {
        self.updated_at.time()
    }

    pub fn started_by(&self) -> Option<&str> {
        js::non_blank(&self.started_by["name"])
    }
}

pub fn mark_in_progress(run_dir: &ProjectPath, now: Time) -> Result<()> {
    run_dir.join("manifest.json").edit("", |manifest| {
        manifest.set(&[], "status", &"IN_PROGRESS")?;
        manifest.set(&[], "updated_at", &now)
    })
}

/// What the run has cost so far, in US dollars.
pub fn cost(run_dir: &ProjectPath) -> Result<f64> {
    let metrics: CostMetrics = run_dir
        .join("metrics.json")
        .read_json()?
        .unwrap_or_default();
    Ok(js::number(&metrics.cumulative_cost_usd).unwrap_or_default())
}
