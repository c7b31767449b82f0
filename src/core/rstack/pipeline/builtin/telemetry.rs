//! What a builder reports about its cost and context.

use serde_json::{Value, json};

use crate::core::base::digest::Digest;
use crate::core::base::js::{self, Number};
use crate::core::base::store::{Stage, TaskId};
use crate::core::rstack::records::events::Event;
use crate::core::rstack::records::metrics::{MetricsUpdate, Tokens};
use crate::core::rstack::settings::Config;

const SOURCE: &str = "builder_contract";

pub(super) struct Telemetry<'a> {
    contract: &'a Value,
    estimated: Option<Number>,
    actual: Option<Number>,
    tokens: Option<Tokens>,
    tokens_used: Option<Number>,
    tokens_available: Option<Number>,
}

impl<'a> Telemetry<'a> {
    pub fn from_contract(contract: &'a Value) -> Self {
        let cost = &contract["cost"];
        let context = &contract["context"];
        let [input, output] = ["input_tokens", "output_tokens"].map(|key| counted(&cost[key]));
        let total = counted(&cost["total_tokens"]).or(counted(&cost["tokens"]));
        let tokens = input.or(output).or(total).map(|_| {
            let input = input.unwrap_or_default();
            let output = output.unwrap_or_default();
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

    pub fn events(&self, task_id: &'a TaskId) -> Vec<Event<'a>> {
        let mut events = Vec::new();
        if self.cost().is_some() || self.tokens.is_some() {
            let usd = self.cost().unwrap_or_default();
            let tokens = self.tokens.unwrap_or_default();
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
        let cost = self.cost();
        let tool_calls = counted(&self.contract["execution"]["tool_calls"]);
        let key = Digest::of(js::canonical(self.contract)).to_string();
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

    pub fn pressure(&self, config: &Config, task_id: &'a TaskId) -> Vec<Event<'a>> {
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

pub(super) fn packet_size_warning<'a>(
    config: &Config,
    task_id: &'a TaskId,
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
    fn warning<'a>(self, config: &Config, task_id: &'a TaskId) -> Option<Event<'a>> {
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
    if value.is_null() || value == "" {
        return None;
    }
    js::number(value).map(Number)
}
