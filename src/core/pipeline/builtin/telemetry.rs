//! What a builder reports about cost and context: its events, and `metrics.json`.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::core::digest;
use crate::core::error::Result;
use crate::core::js::{self, Number};
use crate::core::records::events::Event;
use crate::core::run::Run;
use crate::core::settings::Config;
use crate::core::store::{At, Document, Stage, json};

const SOURCE: &str = "builder_contract";

pub(super) struct Telemetry<'a> {
    contract: &'a Value,
    estimated: Option<Number>,
    actual: Option<Number>,
    tokens: Option<Tokens>,
    tokens_used: Option<Number>,
    tokens_available: Option<Number>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Tokens {
    input: Number,
    output: Number,
    total: Number,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum MetricsUpdate {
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

impl<'a> Telemetry<'a> {
    pub fn of(contract: &'a Value) -> Self {
        let (cost, context) = (&contract["cost"], &contract["context"]);
        let [input, output] = ["input_tokens", "output_tokens"].map(|key| counted(&cost[key]));
        let total = counted(&cost["total_tokens"]).or(counted(&cost["tokens"]));
        let tokens = input.or(output).or(total).map(|_| {
            let (input, output) = (input.unwrap_or_default(), output.unwrap_or_default());
            Tokens {
                input,
                output,
                total: total.unwrap_or(Number(input.0 + output.0)),
            }
        });
        Self {
            contract,
            estimated: counted(&cost["estimated_usd"]),
            actual: counted(if cost.is_number() {
                cost
            } else {
                &cost["actual_usd"]
            }),
            tokens,
            tokens_used: counted(&context["tokens_used"]),
            tokens_available: counted(&context["tokens_available"]),
        }
    }

    pub fn events(&self, task_id: &'a str) -> Vec<Event<'a>> {
        let mut events = Vec::new();
        if self.cost().is_some() || self.tokens.is_some() {
            let (usd, tokens) = (
                self.cost().unwrap_or_default(),
                self.tokens.unwrap_or_default(),
            );
            events.push(Event::CostRecorded {
                task_id,
                usd,
                cost: usd,
                estimated_usd: self.estimated,
                actual_usd: self.actual,
                currency: js::non_blank(&self.contract["cost"]["currency"]).unwrap_or("USD"),
                tokens: tokens.total,
                input_tokens: tokens.input,
                output_tokens: tokens.output,
                source: SOURCE,
            });
        }
        let context = &self.contract["context"];
        let [profile, workflow] = ["profile", "workflow"].map(|key| js::non_blank(&context[key]));
        let sources = context["injected_sources"]
            .as_array()
            .map(|sources| Number(sources.len() as f64))
            .or(counted(&context["injected_source_count"]));
        let Self {
            tokens_used,
            tokens_available,
            ..
        } = *self;
        if profile.or(workflow).is_some() || sources.or(tokens_used).or(tokens_available).is_some()
        {
            let injected_sources = sources.unwrap_or_default();
            events.push(Event::ContextRecorded {
                task_id,
                profile,
                workflow,
                injected_sources,
                tokens_used,
                tokens_available,
                source: SOURCE,
            });
        }
        events
    }

    pub fn metrics(&self, stages: Vec<Stage>) -> Option<MetricsUpdate> {
        let Self {
            tokens,
            tokens_used,
            tokens_available,
            ..
        } = *self;
        let (cost, tool_calls) = (
            self.cost(),
            counted(&self.contract["execution"]["tool_calls"]),
        );
        let key = digest::sha256(js::canonical(self.contract));
        let has_any = tokens.is_some()
            || cost
                .or(tool_calls)
                .or(tokens_used)
                .or(tokens_available)
                .is_some();
        has_any.then_some(MetricsUpdate::Usage {
            tokens_used,
            tokens_available,
            key,
            cost,
            tokens,
            tool_calls,
            stages,
        })
    }

    pub fn pressure(&self, config: &Config, task_id: &'a str) -> Vec<Event<'a>> {
        let chars = |value: &Value| js::length(&js::canonical(value)) as f64;
        let mut measures = Vec::new();
        if js::truthy(&self.contract["memory_summary"]) {
            measures.push(Measure(
                "memory_summary",
                "chars",
                "injected_memory_chars",
                chars(&self.contract["memory_summary"]),
                json!({}),
            ));
        }
        for summary in js::items(&self.contract["stage_summaries"]) {
            let extra = summary["stage_id"]
                .as_str()
                .map_or(json!({}), |stage| json!({ "stage_id": stage }));
            measures.push(Measure(
                "stage_summary",
                "chars",
                "stage_summary_chars",
                chars(summary),
                extra,
            ));
        }
        if let Some(used) = self.tokens_used {
            measures.push(Measure(
                "context_tokens",
                "tokens",
                "context_tokens_used",
                used.0,
                json!({}),
            ));
            if let Some(available) = self.tokens_available.filter(|available| available.0 > 0.0) {
                let extra = json!({ "tokens_used": used, "tokens_available": available });
                measures.push(Measure(
                    "context_tokens",
                    "ratio",
                    "context_tokens_ratio",
                    used.0 / available.0,
                    extra,
                ));
            }
        }
        measures
            .into_iter()
            .filter_map(|measure| measure.warning(config, task_id))
            .collect()
    }

    fn cost(&self) -> Option<Number> {
        self.actual.or(self.estimated)
    }
}

pub(super) fn packet_pressure<'a>(
    config: &Config,
    task_id: &'a str,
    packet: &str,
) -> Option<Event<'a>> {
    Measure(
        "builder_prompt",
        "chars",
        "builder_prompt_chars",
        js::length(packet) as f64,
        json!({ "phase": "pre_execution" }),
    )
    .warning(config, task_id)
}

/// A source, its metric, the setting that limits it, its size, and further fields for the event.
struct Measure(&'static str, &'static str, &'static str, f64, Value);

impl Measure {
    fn warning<'a>(self, config: &Config, task_id: &'a str) -> Option<Event<'a>> {
        let Self(source, metric, setting, size, extra) = self;
        let threshold = Number(config.pressure_threshold(setting));
        let warning = Event::ContextPressureWarning {
            task_id,
            source,
            metric,
            size: Number(js::round(size, 4)),
            threshold,
            blocking: false,
            extra,
        };
        (size > threshold.0).then_some(warning)
    }
}

/// A number that the builder really gave: `null` and `""` are not 0 here.
fn counted(value: &Value) -> Option<Number> {
    js::number(value)
        .filter(|_| !value.is_null() && value != "")
        .map(Number)
}

impl MetricsUpdate {
    pub fn apply(&self, run: &Run) -> Result<()> {
        let empty = json!({ "cumulative_duration_ms": 0, "cumulative_cost_usd": 0, "cumulative_tool_calls": 0, "stage_elapsed_ms": {}, "stage_status": {} });
        run.dir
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
                // Written even when it is all zeros: without it, RStack would add the earlier cost events in again.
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
