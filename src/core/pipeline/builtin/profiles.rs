//! Each stage's required checks, with the project's overrides from `validators/registry.json`.

use std::io::Read;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde::Serialize;
use serde_json::Value;

use super::checks::{AgentFile, Checks, Status};
use super::contract;
use crate::core::error::Result;
use crate::core::js;
use crate::core::records::tasks::Task;
use crate::core::run::Run;
use crate::core::settings::SettingsFile;
use crate::core::store::{ProjectPath, Stage};

const GENERIC: [&str; 2] = ["builder_contract_complete", "files_modified_exist"];
const RUN_MODES: [&str; 3] = ["greenfield", "brownfield", "feature"];
const STUB_SCAN_FILES: usize = 50;
const STUB_SCAN_BYTES: u64 = 65_536;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Profile {
    stage_id: Option<Stage>,
    validator: String,
    model_hint: String,
    pub required_checks: Vec<String>,
    #[serde(skip)]
    priority: f64,
    #[serde(skip)]
    pub validator_type: &'static str,
}

/// What the required checks look at.
pub(super) struct Evidence<'a> {
    pub root: &'a ProjectPath,
    /// `null` if it did not parse.
    pub contract: &'a Value,
    pub contract_is_complete: bool,
    pub files_exist: bool,
}

enum Rule {
    OnContract(fn(&Evidence) -> bool),
    /// Fails without the stage's artifact.
    OnArtifact(fn(&Value) -> bool),
    /// Left to a reviewer; it adds no check.
    Delegated,
}

impl Profile {
    /// The task's profile under each reading of the overrides file: one, unless RStack cannot read that file.
    pub fn readings(run: &Run, task: &Task) -> Result<Vec<Self>> {
        let overrides = SettingsFile::read(run.project, "validators/registry.json")?;
        let select = |overrides: &Value| {
            let registered = task
                .target_stages()
                .filter_map(Stage::parse)
                .filter_map(|stage| Self::of(stage, &overrides[stage.id()]));
            registered
                .reduce(|best, next| {
                    if next.priority > best.priority {
                        next
                    } else {
                        best
                    }
                })
                .unwrap_or_else(Self::generic)
        };
        let mut profiles: Vec<_> = overrides.readings().map(select).collect();
        profiles.dedup();
        Ok(profiles)
    }

    pub fn check(
        &self,
        checks: &mut Checks,
        run: &Run,
        task: &Task,
        evidence: &Evidence,
    ) -> Result<()> {
        let path = self
            .stage_id
            .and_then(|stage| artifact_path(run, task, stage));
        let file = path
            .as_ref()
            .map_or(Ok(AgentFile::Missing), AgentFile::read)?;
        for id in &self.required_checks {
            let name = format!("required_check_{id}");
            match (
                rule(id),
                file.value().filter(|artifact| !artifact.is_null()),
            ) {
                (None, _) => checks.add(name, Status::Fail, "no required check has this id"),
                (Some((_, Rule::Delegated)), _) => {}
                (Some((text, Rule::OnContract(holds))), _) => {
                    checks.require(name, holds(evidence), text)
                }
                (Some((text, Rule::OnArtifact(holds))), Some(artifact)) => {
                    checks.require(name, holds(artifact), text)
                }
                (Some(_), None) => match (&file, &path) {
                    (AgentFile::Unparsable(why), _) => checks.add(name, Status::Fail, why),
                    (_, Some(path)) => checks.add(
                        name,
                        Status::Fail,
                        format!("there is no artifact at {path}"),
                    ),
                    (_, None) => checks.add(
                        name,
                        Status::Fail,
                        "the task names no artifact inside the project",
                    ),
                },
            }
        }
        checks.add("validator_profile_selected", Status::Pass, &self.validator);
        Ok(())
    }

    fn generic() -> Self {
        Self {
            stage_id: None,
            validator: "validator.generic".to_owned(),
            model_hint: "haiku".to_owned(),
            required_checks: GENERIC.map(String::from).into(),
            priority: 0.0,
            validator_type: "generic",
        }
    }

    /// A stage's own profile, with the project's entry for it merged on top.
    fn of(stage: Stage, entry: &Value) -> Option<Self> {
        let mut profile = match built_in(stage) {
            Some((priority, model_hint, validator_type, ids)) => Self {
                stage_id: Some(stage),
                validator: format!("validator.{stage}"),
                model_hint: model_hint.to_owned(),
                required_checks: ids.iter().map(|id| (*id).to_owned()).collect(),
                priority,
                validator_type,
            },
            None if entry.is_object() => Self {
                stage_id: Some(stage),
                priority: 10.0,
                ..Self::generic()
            },
            None => return None,
        };
        if let Some(ids) = entry.get("required_checks") {
            profile.required_checks = js::items(ids).iter().map(js::string).collect();
        }
        profile.priority = entry
            .get("priority")
            .and_then(js::number)
            .unwrap_or(profile.priority);
        profile.validator = js::text(&entry["validator"]).unwrap_or(profile.validator);
        profile.model_hint = js::text(&entry["model_hint"]).unwrap_or(profile.model_hint);
        Some(profile)
    }
}

/// A stage's priority, model hint, validator type and required checks.
fn built_in(stage: Stage) -> Option<(f64, &'static str, &'static str, &'static [&'static str])> {
    Some(match stage {
        Stage::ENVIRONMENT => (
            25.0,
            "haiku",
            "generic",
            &["environment_report_present", "environment_run_mode_valid"],
        ),
        Stage::TRANSCRIPT => (
            20.0,
            "haiku",
            "generic",
            &["transcript_present", "transcript_has_goals"],
        ),
        Stage::ARCHITECTURE => (
            60.0,
            "sonnet",
            "architecture",
            &[
                "architecture_artifact_present",
                "components_and_interfaces_defined",
                "tradeoffs_documented",
                "security_boundaries_identified",
            ],
        ),
        Stage::CODE => (
            80.0,
            "haiku",
            "code",
            &[
                GENERIC[0],
                GENERIC[1],
                "files_modified_nonempty",
                "tests_run_evidence",
                "no_placeholder_stubs",
            ],
        ),
        Stage::TESTING => (
            70.0,
            "haiku",
            "test",
            &[
                "test_report_exists",
                "test_results_counted",
                "failures_have_root_cause",
                "no_silent_skips",
            ],
        ),
        Stage::SECURITY => (
            100.0,
            "sonnet",
            "security",
            &[
                "threat_model_artifact_present",
                "stride_categories_covered",
                "high_risks_have_mitigation",
                "no_secrets_introduced",
            ],
        ),
        Stage::COMPLIANCE => (
            90.0,
            "sonnet",
            "compliance",
            &[
                "compliance_report_present",
                "frameworks_enumerated",
                "gaps_have_remediation",
            ],
        ),
        _ => return None,
    })
}

/// What a required check asks for, in words for the packet.
pub(super) fn describe(id: &str) -> &'static str {
    rule(id).map_or("not a known check, so it always fails", |(text, _)| text)
}

fn rule(id: &str) -> Option<(&'static str, Rule)> {
    use Rule::{Delegated, OnArtifact, OnContract};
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
            OnArtifact(|_| true),
        ),
        "environment_run_mode_valid" => (
            "`run_mode` is greenfield, brownfield or feature",
            OnArtifact(|report| is_run_mode(&report["run_mode"])),
        ),
        "transcript_has_goals" => (
            "`goals` is filled in",
            OnArtifact(|transcript| is_filled(&transcript["goals"])),
        ),
        "components_and_interfaces_defined" => (
            "`components` and `interfaces` are filled in",
            OnArtifact(|design| {
                is_filled(&design["components"]) && is_filled(&design["interfaces"])
            }),
        ),
        "tradeoffs_documented" => (
            "`tradeoffs` is filled in",
            OnArtifact(|design| is_filled(&design["tradeoffs"])),
        ),
        "security_boundaries_identified" => (
            "`security_boundaries` is filled in",
            OnArtifact(|design| is_filled(&design["security_boundaries"])),
        ),
        "test_results_counted" => (
            "`totals` is filled in",
            OnArtifact(|report| is_filled(&report["totals"])),
        ),
        "failures_have_root_cause" => (
            "`failures` is a list, each with a `root_cause`",
            OnArtifact(|report| each_has(&report["failures"], "root_cause")),
        ),
        "stride_categories_covered" => (
            "`threats` has entries, each with a `category`",
            OnArtifact(|model| {
                is_filled(&model["threats"]) && each_has(&model["threats"], "category")
            }),
        ),
        "high_risks_have_mitigation" => (
            "each high or critical threat has a `mitigation`",
            OnArtifact(|model| {
                js::items(&model["threats"])
                    .iter()
                    .filter(|threat| is_high_risk(threat))
                    .all(|threat| is_filled(&threat["mitigation"]))
            }),
        ),
        "frameworks_enumerated" => (
            "`frameworks` is filled in",
            OnArtifact(|report| is_filled(&report["frameworks"])),
        ),
        "gaps_have_remediation" => (
            "`gaps` is a list, each with a `remediation`",
            OnArtifact(|report| each_has(&report["gaps"], "remediation")),
        ),
        "no_silent_skips" => (
            "every skipped test says why (judged by a reviewer)",
            Delegated,
        ),
        "no_secrets_introduced" => ("no secret was added (judged by a reviewer)", Delegated),
        _ => return None,
    })
}

pub(super) fn artifact_path(run: &Run, task: &Task, stage: Stage) -> Option<ProjectPath> {
    let usual = if built_in(stage).is_some() {
        stage.artifact()
    } else {
        "artifact.json"
    };
    task.artifact_path(stage.id()).map_or_else(
        || Some(run.stage_dir(stage).join(usual)),
        |stored| run.project.root.resolve(stored),
    )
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

fn has_stub(seen: &Evidence) -> bool {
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
