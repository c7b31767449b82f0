//! The validate step: judge what the agent wrote, then apply the retry policy.

use serde::Serialize;
use serde_json::{Value, json};

use super::checks::{AgentFile, CheckStatus, Checks, ContractCheck};
use super::followup::Followup;
use super::independence::{Independence, Validator};
use super::profiles::ValidatorProfile;
use super::rules::CheckInputs;
use super::telemetry::Telemetry;
use super::{Builtin, contract, environment, gate_request};
use crate::core::base::digest::Digest;
use crate::core::base::error::{Error, Result};
use crate::core::base::js::{self, Number};
use crate::core::base::store::{Lock, ProjectPath, Stage, TaskId, json};
use crate::core::rstack::checkpoints::CheckpointPhase;
use crate::core::rstack::commit_points::TaskState;
use crate::core::rstack::kind;
use crate::core::rstack::pipeline::{Engine, StepResult, gates};
use crate::core::rstack::records::events::{Event, RetryEvent, Violation};
use crate::core::rstack::records::manifest;
use crate::core::rstack::records::metrics::MetricsUpdate;
use crate::core::rstack::records::task_edit::TaskEdit;
use crate::core::rstack::records::task_status::TaskStatus;
use crate::core::rstack::records::tasks::Task;
use crate::core::rstack::run::Run;
use crate::core::rstack::settings::Config;
use crate::core::rstack::writes::RunWrite;
use crate::core::trust::change::Commit;

const VALIDATOR: &str = "rstackctl";

/// `validation.json`.
#[derive(Serialize)]
struct Report<'a> {
    task_id: &'a TaskId,
    validator: &'a str,
    harness: &'a str,
    model: Option<&'a str>,
    validator_type: &'a str,
    validator_profile: ValidatorProfile,
    status: CheckStatus,
    checks: Vec<ContractCheck>,
    issues: Vec<ContractCheck>,
    execution: Option<Value>,
    independence: Independence,
    retry_recommendation: &'a str,
}

pub(super) fn validate(
    run: &Run,
    task_id: &TaskId,
    lock: &Lock,
    commit: &mut Commit,
) -> Result<StepResult> {
    let task = run.task(task_id)?;
    if !task.is_claimed_in(&run.id) || Builtin.cannot_judge(run, task_id)?.is_some() {
        return Err(Error::changed(format_args!("task {task_id}")));
    }
    // A damaged metrics.json is never replaced, so it has to stop the step before there is a
    // verdict.
    manifest::cost(&run.dir)?;
    let output = run.output_dir(task)?;
    let config = run.snapshot.config()?;
    let file = AgentFile::read(&output.join("builder.json"))?;
    let exceeded = file
        .value()
        .map(|contract| contract::exceeded_limits(contract, config))
        .unwrap_or_default();
    let report = judge(run, task, &output, &file, &exceeded)?;
    let verdict = json::word(&report.status);

    let mut followup = Followup::new(run, task_id);
    followup.event(Event::TaskValidated {
        task_id,
        status: &verdict,
    });
    for violation in exceeded {
        followup.event(violation.event(task_id));
    }
    if let Some(contract) = file.value() {
        record_telemetry(
            &Telemetry::from_contract(contract),
            task,
            config,
            &mut followup,
        );
    }
    followup.event(quality_score(task_id, &report.checks));
    let summary = file
        .value()
        .and_then(|contract| contract["summary"].as_str());
    let (status, detail) = match report.status {
        CheckStatus::Fail => fail(run, task, &report.issues, summary, &mut followup)?,
        _ => pass(run, task, &mut followup)?,
    };
    let path = output.join("validation.json");
    let evidence = json!({ "ts": followup.at, "task_id": task_id, "kind": "validation",
        "status": verdict, "evidence": path.to_string() });
    followup.then(RunWrite::Evidence(evidence.to_string()));

    let text = json::pretty(&report);
    let tasks = TaskEdit::new(lock, run.tasks()?, task)?.ending(status)?;
    path.replace(&text)?;
    let commit_point = followup.commit_point_at(TaskState {
        verdict_sha256: Some(Digest::of(&text)),
        ..TaskState::with_status(status)
    });
    commit.decide(followup.into_step(commit_point, Some(&detail)), || {
        tasks.save(lock)
    })?;
    Ok(StepResult::done(detail))
}

fn record_telemetry(telemetry: &Telemetry, task: &Task, config: &Config, followup: &mut Followup) {
    for event in telemetry.events(&task.id) {
        followup.event(event);
    }
    if let Some(update) = telemetry.metrics(task.recorded_stages()) {
        followup.then(RunWrite::Metrics(update));
    }
    for event in telemetry.pressure(config, &task.id) {
        followup.event(event);
    }
}

fn quality_score<'a>(task_id: &'a TaskId, checks: &[ContractCheck]) -> Event<'a> {
    let pass_checks = checks
        .iter()
        .filter(|check| check.status == CheckStatus::Pass)
        .count();
    let total_checks = checks.len();
    Event::QualityScoreRecorded {
        task_id,
        score: Number(js::round(pass_checks as f64 / total_checks as f64, 2)),
        pass_checks,
        total_checks,
    }
}

fn judge<'a>(
    run: &'a Run,
    task: &'a Task,
    output: &ProjectPath,
    file: &AgentFile,
    exceeded: &[Violation],
) -> Result<Report<'a>> {
    let mut checks = Checks::default();
    let evidence = check_contract(&mut checks, run, task, output, file, exceeded);
    let profile = ValidatorProfile::for_task(run, task)?;
    profile.check(&mut checks, run, task, &evidence)?;
    check_stages(&mut checks, run, task)?;
    let status = if checks.all_hold() {
        CheckStatus::Pass
    } else {
        CheckStatus::Fail
    };
    let harness = &run.project.env.harness;
    let own = Validator {
        validator: VALIDATOR.to_owned(),
        validator_type: profile.validator_type.to_owned(),
        harness: Some(harness.clone()),
        model: None,
        status: Some(json::word(&status)),
    };
    let independence = Independence::evaluate(
        &run.snapshot.policy()?.review(run.snapshot.config()?),
        output,
        evidence.contract,
        own,
    )?;
    if independence.enforced {
        checks.add(
            "review_independence",
            independence.status,
            &independence.explanation,
        );
    }
    Ok(Report {
        task_id: &task.id,
        validator: VALIDATOR,
        harness,
        model: None,
        validator_type: profile.validator_type,
        validator_profile: profile,
        status,
        issues: checks.failed().cloned().collect(),
        checks: checks.0,
        execution: None,
        independence,
        retry_recommendation: if status == CheckStatus::Pass {
            "none"
        } else {
            "retry_builder"
        },
    })
}

/// Check `builder.json`, and give the evidence that the later checks need.
fn check_contract<'a>(
    checks: &mut Checks,
    run: &'a Run,
    task: &Task,
    output: &ProjectPath,
    file: &'a AgentFile,
    exceeded: &[Violation],
) -> CheckInputs<'a> {
    let mut evidence = CheckInputs {
        root: &run.project.root,
        contract: &Value::Null,
        contract_is_complete: false,
        files_exist: false,
    };
    match file {
        AgentFile::Missing => {
            let why = format!("there is no builder.json in {output}");
            checks.add("builder_contract_exists", CheckStatus::Fail, why);
        }
        AgentFile::Unparsable(why) => checks.add("builder_contract_json", CheckStatus::Fail, why),
        AgentFile::Parsed(contract) => {
            contract::shape(checks, contract, task);
            contract::completeness(checks, contract, task);
            let files = contract::files(contract, evidence.root);
            evidence.contract = contract;
            evidence.contract_is_complete = checks.all_hold();
            evidence.files_exist = files.all_hold();
            for violation in exceeded {
                let name = format!("guardrail_{}", violation.rule);
                checks.add(name, CheckStatus::Fail, &violation.reason);
            }
            checks.0.extend(files.0);
            if js::truthy(contract) {
                let why = "no sandbox command is set, so `tests_run` is the builder's own word";
                checks.add("sandbox_execution", CheckStatus::Warn, why);
            }
        }
    }
    evidence
}

/// The checks that only one stage has.
fn check_stages(checks: &mut Checks, run: &Run, task: &Task) -> Result<()> {
    let stages = task.stages();
    if stages.contains(&Stage::FEEDBACK.id()) {
        let why = "the run has no goal to evaluate";
        checks.add("goal_evaluation_not_required", CheckStatus::Pass, why);
    }
    if stages.contains(&Stage::ENVIRONMENT.id()) {
        let (status, why) = if environment::report_is_well_formed(run, task)? {
            (CheckStatus::Pass, "the report is well formed")
        } else {
            (
                CheckStatus::Warn,
                "the report lacks a field, or has one of the wrong form",
            )
        };
        checks.add("environment_report_shape", status, why);
    }
    Ok(())
}

/// Queue what follows a pass, and give the task's new status and what to report.
fn pass(run: &Run, task: &Task, followup: &mut Followup) -> Result<(TaskStatus, String)> {
    let task_id = &task.id;
    let stages = task.recorded_stages();
    let elapsed_ms = task
        .started_at()
        .map_or(0, |started| followup.at.since(started).max(0));
    if stages.is_empty() {
        followup.event(Event::StageCompleted {
            stage_id: None,
            task_id,
            elapsed_ms,
            stages_in_task: None,
        });
    } else {
        for stage in &stages {
            followup.event(Event::StageCompleted {
                stage_id: Some(*stage),
                task_id,
                elapsed_ms,
                stages_in_task: Some(stages.len()),
            });
        }
        followup.then(RunWrite::Metrics(MetricsUpdate::Passed {
            stages: stages.clone(),
            elapsed_ms,
        }));
    }
    for stage_id in stages {
        let events = [
            Event::StageCheckpointSaved { stage_id, task_id },
            Event::StageCheckpointAfterSaved {
                stage_id,
                task_id,
                verified: true,
            },
        ];
        followup.checkpoint(
            stage_id,
            CheckpointPhase::After,
            if run.snapshot.config()?.is_critical(stage_id) {
                &events
            } else {
                &events[..1]
            },
        );
    }
    Ok((TaskStatus::Pass, format!("{task_id} passed")))
}

/// As [`pass`], for a failure.
fn fail(
    run: &Run,
    task: &Task,
    issues: &[ContractCheck],
    summary: Option<&str>,
    followup: &mut Followup,
) -> Result<(TaskStatus, String)> {
    let task_id = &task.id;
    let attempt = run.history()?.attempts(task_id);
    let max_attempts = Number(run.attempt_limit(task)?.value);
    let reason = format!("{task_id} failed attempt {attempt} of {max_attempts}");
    let abridge = |check: &ContractCheck| match format!("{}: {}", check.name, check.evidence) {
        issue if js::length(&issue) > 120 => format!("{}…", js::cut(&issue, 120)),
        issue => issue,
    };
    let retry = &RetryEvent {
        task_id,
        stage_id: task.recorded_stages().first().copied(),
        attempt,
        max_attempts,
        retry_recommendation: "retry_builder",
        reason: &reason,
        issues: issues.iter().take(5).map(abridge).collect(),
        builder_summary: summary.map(|summary| js::cut(summary, 2000)),
    };
    let names: Vec<_> = issues.iter().map(|check| check.name.as_str()).collect();
    let detail = format!("{reason}: {}", names.join(", "));
    let Some(violation) = gates::spent_budget(run, task)? else {
        followup.event(Event::RetryDecision {
            retry,
            action: "retry",
            next_status: TaskStatus::Fail,
        });
        followup.event(Event::TaskRetryScheduled(retry));
        followup.event(Event::ValidationFailed {
            task_id,
            attempt,
            max_attempts,
        });
        return Ok((TaskStatus::Fail, detail));
    };
    followup.event(Event::RetryDecision {
        retry,
        action: "exhausted",
        next_status: TaskStatus::Blocked,
    });
    followup.event(Event::TaskRetryExhausted(retry));
    followup.event(violation.event(task_id));
    let request = gate_request(
        run,
        task_id,
        &kind::override_of(task_id),
        "retry_budget_exhausted",
        reason.clone(),
    )?;
    followup.request(request);
    Ok((TaskStatus::Blocked, detail))
}
