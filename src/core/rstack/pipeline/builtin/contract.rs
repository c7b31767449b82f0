//! The checks on `builder.json` that no setting can turn off: its shape, its completeness, its
//! limits and its files.

use serde_json::Value;

use super::checks::{CheckStatus, Checks};
use crate::core::base::js::{self, Number};
use crate::core::base::store::ProjectPath;
use crate::core::rstack::records::events::Violation;
use crate::core::rstack::records::tasks::Task;
use crate::core::rstack::settings::{Config, Limit};

const LISTS: [&str; 4] = ["files_modified", "tests_run", "risks", "next_steps"];
/// Files past this many get one check between them.
const FILES_CHECKED_SINGLY: usize = 20;

pub(super) fn shape(checks: &mut Checks, contract: &Value, task: &Task) {
    for field in ["task_id", "status", "summary"].into_iter().chain(LISTS) {
        checks.require(
            format!("builder_has_{field}"),
            contract.get(field).is_some(),
            format_args!("`{field}` is present"),
        );
    }
    for field in ["agent", "harness", "model"] {
        checks.add(
            format!("builder_has_{field}"),
            CheckStatus::Pass,
            js::non_blank(&contract[field]).unwrap_or("not given"),
        );
    }
    if let Some(id) = contract.get("task_id") {
        checks.require(
            "builder_task_id_matches",
            *id == task.id.as_str(),
            format_args!("`task_id` is {}", task.id),
        );
    }
    if let Some(status) = contract.get("status") {
        let allowed = ["PASS", "FAIL", "BLOCKED", "DONE_WITH_CONCERNS"];
        checks.require(
            "builder_status_allowed",
            allowed.iter().any(|word| status == word),
            format_args!("`status` is one of {}", allowed.join(", ")),
        );
    }
    for (field, value) in present(contract, &LISTS) {
        checks.require(
            format!("builder_{field}_is_array"),
            value.is_array(),
            format_args!("`{field}` is an array"),
        );
    }
    optional_parts(checks, contract);
    if contract["status"] == "FAIL" || contract["status"] == "BLOCKED" {
        let evidence = format!(
            "the builder reported {}: {}",
            js::string(&contract["status"]),
            js::cut(&js::string(&contract["summary"]), 500)
        );
        checks.add("builder_reported_not_pass", CheckStatus::Fail, evidence);
    }
}

fn optional_parts(checks: &mut Checks, contract: &Value) {
    for (field, value) in present(contract, &["execution", "cost", "context", "routing"]) {
        checks.require(
            format!("builder_v2_{field}_is_object"),
            value.is_object(),
            format_args!("`{field}` is an object"),
        );
    }
    let tools = &contract["execution"]["tools_used"];
    if js::truthy(tools) {
        checks.require(
            "builder_v2_execution_tools_used_is_array",
            tools.is_array(),
            "`execution.tools_used` is an array",
        );
    }
    let costs: Vec<_> = ["estimated_usd", "actual_usd"]
        .iter()
        .map(|key| &contract["cost"][key])
        .filter(|cost| !cost.is_null())
        .collect();
    if !costs.is_empty() {
        checks.require(
            "builder_v2_cost_values_are_numeric",
            costs.iter().all(|cost| js::number(cost).is_some()),
            "each cost is a number",
        );
    }
}

pub(super) fn completeness(checks: &mut Checks, contract: &Value, task: &Task) {
    if contract["status"] != "PASS" && contract["status"] != "DONE_WITH_CONCERNS" {
        return;
    }
    let memory = &contract["memory_summary"];
    checks.require(
        "builder_summary_meaningful",
        is_text(&contract["summary"]),
        "`summary` has at least 10 characters",
    );
    checks.require(
        "builder_tests_run_has_evidence",
        is_evidence(&contract["tests_run"]),
        "`tests_run` names a check",
    );
    checks.require(
        "builder_memory_summary_exists",
        memory.is_object() || memory.is_array(),
        "`memory_summary` is an object",
    );
    work_and_evidence(checks, "builder_memory_summary", memory);

    let summaries = js::items(&contract["stage_summaries"]);
    let stages: Vec<_> = task.target_stages().collect();
    for stage in &stages {
        let summary = summaries
            .iter()
            .find(|summary| summary["stage_id"] == *stage);
        checks.require(
            format!("stage_summary_{stage}_exists"),
            summary.is_some(),
            format_args!("`stage_summaries` has an entry for {stage}"),
        );
        if let Some(summary) = summary {
            work_and_evidence(checks, &format!("stage_summary_{stage}"), summary);
        }
    }
    if stages.is_empty() {
        checks.add(
            "stage_summaries_not_required",
            CheckStatus::Pass,
            "the task has no stages",
        );
    } else if !summaries.is_empty() {
        let is_known = |id: &Value| !js::truthy(id) || stages.iter().any(|stage| id == stage);
        let only_known = summaries
            .iter()
            .all(|summary| is_known(&summary["stage_id"]));
        checks.require(
            "stage_summaries_only_known_stages",
            only_known,
            "`stage_summaries` names only this task's stages",
        );
    }
}

/// The guardrails that the builder's own counts exceed.
pub(super) fn exceeded_limits(contract: &Value, config: &Config) -> Vec<Violation> {
    let exceeded = |(field, default): (&str, Limit)| {
        let observed = Number(js::number(contract["execution"].get(field)?)?);
        let limit = config.limit(default);
        let reason = format!(
            "`execution.{field}` is {observed}, and the limit is {}",
            Number(limit.value)
        );
        (observed.0 > limit.value).then_some(Violation {
            rule: limit.name,
            limit: Number(limit.value),
            observed,
            reason,
        })
    };
    [
        ("tool_calls", Limit::TOOL_CALLS),
        ("messages", Limit::MESSAGES),
    ]
    .into_iter()
    .filter_map(exceeded)
    .collect()
}

pub(super) fn files(contract: &Value, root: &ProjectPath) -> Checks {
    let mut checks = Checks::default();
    let mut names = modified_files(contract);
    for name in names.by_ref().take(FILES_CHECKED_SINGLY) {
        let exists = root.resolve(name).is_some_and(|path| path.exists());
        checks.require(
            "modified_file_exists",
            exists,
            format_args!("{name} exists inside the project"),
        );
    }
    let rest: Vec<_> = names.map(|name| (name, root.resolve(name))).collect();
    if let Some((name, _)) = rest
        .iter()
        .find(|(_, path)| path.as_ref().is_some_and(|path| !path.exists()))
    {
        checks.require(
            "modified_file_exists_overflow",
            false,
            format_args!("{name} exists"),
        );
    }
    if let Some((name, _)) = rest.iter().find(|(_, path)| path.is_none()) {
        checks.require(
            "modified_file_contained_overflow",
            false,
            format_args!("{name} is inside the project"),
        );
    }
    checks
}

pub(super) fn modified_files(contract: &Value) -> impl Iterator<Item = &str> {
    js::items(&contract["files_modified"])
        .iter()
        .filter_map(Value::as_str)
}

fn present<'a>(
    contract: &'a Value,
    fields: &'a [&str],
) -> impl Iterator<Item = (&'a str, &'a Value)> {
    fields
        .iter()
        .filter_map(|field| Some((*field, contract.get(field)?)))
}

fn work_and_evidence(checks: &mut Checks, prefix: &str, summary: &Value) {
    checks.require(
        format!("{prefix}_work_done"),
        is_text(&summary["work_done"]),
        "its `work_done` has at least 10 characters",
    );
    checks.require(
        format!("{prefix}_evidence"),
        is_evidence(&summary["evidence"]),
        "its `evidence` has an entry",
    );
}

fn is_text(value: &Value) -> bool {
    js::non_blank(value).is_some_and(|text| js::length(text) >= 10)
}

fn is_evidence(value: &Value) -> bool {
    let says_something = |value: &Value| js::non_blank(value).is_some();
    js::items(value).iter().any(|entry| {
        says_something(entry)
            || entry
                .as_object()
                .is_some_and(|fields| fields.values().any(says_something))
    })
}
