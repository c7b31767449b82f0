//! The environment report's shape: a check that only ever warns.

use serde_json::Value;

use super::checks::AgentFile;
use super::{profiles, rules};
use crate::core::base::error::Result;
use crate::core::base::store::{ProjectPath, Stage};
use crate::core::rstack::records::tasks::Task;
use crate::core::rstack::run::Run;

pub(super) fn report_is_well_formed(run: &Run, task: &Task) -> Result<bool> {
    let own = profiles::artifact_path(run, task, Stage::ENVIRONMENT).filter(ProjectPath::exists);
    let file =
        AgentFile::read(&own.unwrap_or_else(|| run.dir.join("artifacts/environment_report.json")))?;
    let report = file.value().unwrap_or(&Value::Null);
    let is_list_of = |value: &Value, holds: &dyn Fn(&Value) -> bool| {
        value
            .as_array()
            .is_some_and(|items| items.iter().all(holds))
    };
    let is_preference = |(key, value): (&String, &Value)| {
        let key = key.to_lowercase();
        value.is_string()
            && ![
                "token",
                "secret",
                "password",
                "apikey",
                "api_key",
                "api-key",
                "credential",
            ]
            .iter()
            .any(|word| key.contains(word))
    };
    let is_need = |need: &Value| {
        ["ticketing", "docs", "notifications", "deployment"]
            .iter()
            .any(|kind| need["kind"] == *kind)
            && need["platform"]
                .as_str()
                .is_some_and(|platform| !platform.is_empty())
            && is_list_of(&need["required_vars"], &Value::is_string)
            && need["satisfied"].is_boolean()
    };
    let optional = [
        ("run_mode", rules::is_run_mode(&report["run_mode"])),
        (
            "run_mode_evidence",
            is_list_of(&report["run_mode_evidence"], &Value::is_string),
        ),
        (
            "user_preferences",
            report["user_preferences"]
                .as_object()
                .is_some_and(|fields| fields.iter().all(is_preference)),
        ),
        ("setup_needs", is_list_of(&report["setup_needs"], &is_need)),
    ];
    let has_required = ["tools", "env_vars", "fallbacks", "pipeline_ready", "status"]
        .iter()
        .all(|key| !report[key].is_null());
    Ok(has_required
        && optional
            .iter()
            .all(|(key, holds)| report[key].is_null() || *holds))
}
