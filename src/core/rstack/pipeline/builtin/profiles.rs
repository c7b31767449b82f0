//! Which required checks apply to a task, with the project's overrides from
//! `validators/registry.json`.

use serde::Serialize;
use serde_json::Value;

use super::checks::{AgentFile, CheckStatus, Checks};
use super::rules::{CheckInputs, ValidatorRule, rule};
use crate::core::base::error::Result;
use crate::core::base::js;
use crate::core::base::store::{ProjectPath, Stage};
use crate::core::rstack::records::tasks::Task;
use crate::core::rstack::run::Run;
use crate::core::rstack::settings::SettingsFile;

const GENERIC: [&str; 2] = ["builder_contract_complete", "files_modified_exist"];

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct ValidatorProfile {
    stage_id: Option<Stage>,
    validator: String,
    model_hint: String,
    pub required_checks: Vec<String>,
    #[serde(skip)]
    priority: f64,
    #[serde(skip)]
    pub validator_type: &'static str,
}

impl ValidatorProfile {
    /// The profile with the highest priority among the task's stages. The first wins a tie.
    pub fn for_task(run: &Run, task: &Task) -> Result<Self> {
        let overrides = SettingsFile::read(run.project, "validators/registry.json")?.value;
        let stages = task.target_stages().filter_map(Stage::parse);
        let registered = stages.filter_map(|stage| Self::for_stage(stage, &overrides[stage.id()]));
        Ok(registered
            .min_by(|a, b| b.priority.total_cmp(&a.priority))
            .unwrap_or_else(Self::generic))
    }

    pub fn check(
        &self,
        checks: &mut Checks,
        run: &Run,
        task: &Task,
        evidence: &CheckInputs,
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
                (None, _) => checks.add(name, CheckStatus::Fail, "no required check has this id"),
                (Some((_, ValidatorRule::Delegated)), _) => {}
                (Some((text, ValidatorRule::OnContract(holds))), _) => {
                    checks.require(name, holds(evidence), text)
                }
                (Some((text, ValidatorRule::OnStageOutput(holds))), Some(artifact)) => {
                    checks.require(name, holds(artifact), text)
                }
                (Some(_), None) => match (&file, &path) {
                    (AgentFile::Unparsable(why), _) => checks.add(name, CheckStatus::Fail, why),
                    (_, Some(path)) => checks.add(
                        name,
                        CheckStatus::Fail,
                        format!("there is no artifact at {path}"),
                    ),
                    (_, None) => checks.add(
                        name,
                        CheckStatus::Fail,
                        "the task names no artifact inside the project",
                    ),
                },
            }
        }
        checks.add(
            "validator_profile_selected",
            CheckStatus::Pass,
            &self.validator,
        );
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
    fn for_stage(stage: Stage, entry: &Value) -> Option<Self> {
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

pub(super) fn artifact_path(run: &Run, task: &Task, stage: Stage) -> Option<ProjectPath> {
    // RStack's validator looks there for a stage that it has no profile of its own for.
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
