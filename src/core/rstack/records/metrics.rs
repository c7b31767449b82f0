//! Adding to a run's `metrics.json`.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::core::base::error::Result;
use crate::core::base::js::{self, Number};
use crate::core::base::store::{At, Document, ProjectPath, Stage, json};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Tokens {
    pub input: Number,
    pub output: Number,
    pub total: Number,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MetricsUpdate {
    Usage {
        tokens_used: Option<Number>,
        tokens_available: Option<Number>,
        /// The contract's digest, so that one contract is never counted twice.
        key: String,
        cost: Option<Number>,
        tokens: Option<Tokens>,
        tool_calls: Option<Number>,
        stages: Vec<Stage>,
    },
    Passed {
        stages: Vec<Stage>,
        elapsed_ms: i64,
    },
}

impl MetricsUpdate {
    pub fn apply(&self, run_dir: &ProjectPath) -> Result<()> {
        let empty = json!({ "cumulative_duration_ms": 0, "cumulative_cost_usd": 0,
            "cumulative_tool_calls": 0, "stage_elapsed_ms": {}, "stage_status": {} });
        run_dir
            .join("metrics.json")
            .edit(&json::pretty(&empty), |document| {
                self.apply_to(&mut Metrics(document))
            })
    }

    fn apply_to(&self, metrics: &mut Metrics) -> Result<()> {
        match self {
            Self::Passed { stages, elapsed_ms } => stages.iter().try_for_each(|stage| {
                metrics.set(&["stage_elapsed_ms", stage.id()], elapsed_ms)?;
                metrics.set(&["stage_status", stage.id()], &"PASS")
            }),
            Self::Usage {
                tokens_used,
                tokens_available,
                key,
                cost,
                tokens,
                tool_calls,
                stages,
            } => {
                for (field, value) in [
                    ("context_tokens_used", tokens_used),
                    ("context_tokens_available", tokens_available),
                ] {
                    value.map_or(Ok(()), |value| metrics.set(&[field], &value))?;
                }
                let mut keys = js::items(&metrics.get(&["applied_telemetry_keys"])?).to_vec();
                if keys.iter().any(|applied| applied == key)
                    || (cost.or(*tool_calls).is_none() && tokens.is_none())
                {
                    return Ok(());
                }
                keys.push(key.as_str().into());
                metrics.set(&["applied_telemetry_keys"], &keys)?;
                metrics.add(&["cumulative_cost_usd"], cost.unwrap_or_default().0)?;
                metrics.add(&["cumulative_tool_calls"], tool_calls.unwrap_or_default().0)?;
                // The tokens are written even if all are zero. Otherwise RStack would add the
                // earlier cost events again.
                metrics.add_tokens(&["cumulative_tokens"], tokens.unwrap_or_default(), 1.0)?;
                let shares = stages.len() as f64;
                stages.iter().try_for_each(|stage| {
                    cost.map_or(Ok(()), |cost| {
                        metrics.add(&["stage_cost_usd", stage.id()], cost.0 / shares)
                    })?;
                    tokens.map_or(Ok(()), |tokens| {
                        metrics.add_tokens(&["stage_tokens", stage.id()], tokens, shares)
                    })
                })
            }
        }
    }
}

/// `metrics.json`, addressed by paths of keys.
struct Metrics<'a>(&'a mut Document);

impl Metrics<'_> {
    fn get(&self, path: &[&str]) -> Result<Value> {
        let whole: Value = self.0.value()?;
        Ok(path.iter().fold(&whole, |value, key| &value[key]).clone())
    }

    fn set(&mut self, path: &[&str], value: &impl Serialize) -> Result<()> {
        let steps: Vec<_> = path.iter().map(|key| At::Key(key)).collect();
        let last = path.len() - 1;
        for depth in 0..last {
            if !self.get(&path[..=depth])?.is_object() {
                self.0.set(&steps[..depth], path[depth], &json!({}))?;
            }
        }
        self.0.set(&steps[..last], path[last], value)
    }

    fn add(&mut self, path: &[&str], amount: f64) -> Result<()> {
        let sum = js::number(&self.get(path)?).unwrap_or_default() + amount;
        self.set(path, &Number(js::round(sum, 6)))
    }

    fn add_tokens(&mut self, path: &[&str], tokens: Tokens, shares: f64) -> Result<()> {
        let parts = [
            ("input", tokens.input),
            ("output", tokens.output),
            ("total", tokens.total),
        ];
        parts.into_iter().try_for_each(|(part, count)| {
            self.add(&[path, &[part]].concat(), js::round(count.0 / shares, 0))
        })
    }
}
