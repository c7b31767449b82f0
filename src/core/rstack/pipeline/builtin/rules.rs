//! The checks that RStack requires of a finished task. They read its contract, `builder.json`, which is the
//! agent's report of its work.

use std::io::Read;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::Value;

use super::contract;
use crate::core::base::js;
use crate::core::base::store::ProjectPath;

const RUN_MODES: [&str; 3] = ["greenfield", "brownfield", "feature"];
const STUB_SCAN_FILES: usize = 50;
const STUB_SCAN_BYTES: u64 = 65_536;

/// What the required checks look at.
pub(super) struct CheckInputs<'a> {
    pub root: &'a ProjectPath,
    /// The builder's contract, or `null` if that did not parse.
    pub contract: &'a Value,
    pub contract_is_complete: bool,
    pub files_exist: bool,
}

pub(super) enum ValidatorRule {
    OnContract(fn(&CheckInputs) -> bool),
    /// Fails without the stage's artifact.
    OnStageOutput(fn(&Value) -> bool),
    /// Left to a reviewer; it adds no check.
    Delegated,
}

/// What a required check asks for, in words for the packet.
pub(super) fn describe(id: &str) -> &'static str {
    rule(id).map_or("not a known check, so it always fails", |(text, _)| text)
}

pub(super) fn rule(id: &str) -> Option<(&'static str, ValidatorRule)> {
    use ValidatorRule::{Delegated, OnContract, OnStageOutput};
    Some(match id {
        "builder_contract_complete" => (
            "builder.json is well formed and complete",
            OnContract(|seen| seen.contract_is_complete),
        ),
        "files_modified_exist" => (
            "every file in `files_modified` exists",
            OnContract(|seen| seen.files_exist),
        ),
        "files_modified_nonempty" => (
            "`files_modified` names a file",
            OnContract(|seen| {
                contract::modified_files(seen.contract).any(|name| !js::trim(name).is_empty())
            }),
        ),
        "tests_run_evidence" => (
            "`tests_run` is not empty",
            OnContract(|seen| !js::items(&seen.contract["tests_run"]).is_empty()),
        ),
        "no_placeholder_stubs" => (
            "no modified file has a placeholder where code should be",
            OnContract(|seen| !has_stub(seen)),
        ),
        "environment_report_present"
        | "transcript_present"
        | "architecture_artifact_present"
        | "test_report_exists"
        | "threat_model_artifact_present"
        | "compliance_report_present" => (
            "the stage's artifact exists and is JSON",
            OnStageOutput(|_| true),
        ),
        "environment_run_mode_valid" => (
            "`run_mode` is greenfield, brownfield or feature",
            OnStageOutput(|report| is_run_mode(&report["run_mode"])),
        ),
        "transcript_has_goals" => (
            "`goals` is filled in",
            OnStageOutput(|transcript| is_filled(&transcript["goals"])),
        ),
        "components_and_interfaces_defined" => (
            "`components` and `interfaces` are filled in",
            OnStageOutput(|design| {
                is_filled(&design["components"]) && is_filled(&design["interfaces"])
            }),
        ),
        "tradeoffs_documented" => (
            "`tradeoffs` is filled in",
            OnStageOutput(|design| is_filled(&design["tradeoffs"])),
        ),
        "security_boundaries_identified" => (
            "`security_boundaries` is filled in",
            OnStageOutput(|design| is_filled(&design["security_boundaries"])),
        ),
        "test_results_counted" => (
            "`totals` is filled in",
            OnStageOutput(|report| is_filled(&report["totals"])),
        ),
        "failures_have_root_cause" => (
            "`failures` is a list, each with a `root_cause`",
            OnStageOutput(|report| each_has(&report["failures"], "root_cause")),
        ),
        "stride_categories_covered" => (
            "`threats` has entries, each with a `category`",
            OnStageOutput(|model| {
                is_filled(&model["threats"]) && each_has(&model["threats"], "category")
            }),
        ),
        "high_risks_have_mitigation" => (
            "each high or critical threat has a `mitigation`",
            OnStageOutput(|model| {
                js::items(&model["threats"])
                    .iter()
                    .filter(|threat| is_high_risk(threat))
                    .all(|threat| is_filled(&threat["mitigation"]))
            }),
        ),
        "frameworks_enumerated" => (
            "`frameworks` is filled in",
            OnStageOutput(|report| is_filled(&report["frameworks"])),
        ),
        "gaps_have_remediation" => (
            "`gaps` is a list, each with a `remediation`",
            OnStageOutput(|report| each_has(&report["gaps"], "remediation")),
        ),
        "no_silent_skips" => (
            "every skipped test says why (judged by a reviewer)",
            Delegated,
        ),
        "no_secrets_introduced" => ("no secret was added (judged by a reviewer)", Delegated),
        _ => return None,
    })
}

pub(super) fn is_run_mode(value: &Value) -> bool {
    RUN_MODES.iter().any(|mode| value == mode)
}

fn is_filled(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(_) | Value::Number(_) => true,
        Value::String(_) => js::non_blank(value).is_some(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
    }
}

fn each_has(list: &Value, field: &str) -> bool {
    list.as_array()
        .is_some_and(|items| items.iter().all(|item| is_filled(&item[field])))
}

fn is_high_risk(threat: &Value) -> bool {
    let level = if threat["risk"].is_null() {
        &threat["severity"]
    } else {
        &threat["risk"]
    };
    ["high", "critical"].contains(&js::string(level).to_lowercase().as_str())
}

fn has_stub(seen: &CheckInputs) -> bool {
    static STUB: LazyLock<Regex> = LazyLock::new(|| {
        // JavaScript's `\s` takes in Unicode's spaces.
        let space =
            r"[\s\x{a0}\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]";
        let pattern = format!(
            r#"(?i)\bnot{space}+implemented\b|NotImplementedError|(TODO|FIXME):?{space}*implement|throw new Error\(["']TODO"#
        );
        Regex::new(&pattern).expect("a valid pattern")
    });
    let read = |name: &str| {
        let (file, length) = seen
            .root
            .resolve(name)?
            .open()
            .ok()?
            .filter(|(_, length)| *length <= STUB_SCAN_BYTES)?;
        let mut bytes = Vec::new();
        file.take(length)
            .read_to_end(&mut bytes)
            .ok()
            .map(|_| bytes)
    };
    contract::modified_files(seen.contract)
        .take(STUB_SCAN_FILES)
        .filter_map(read)
        .any(|bytes| STUB.is_match(&String::from_utf8_lossy(&bytes)))
}
