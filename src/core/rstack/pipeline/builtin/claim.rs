//! The claim step: pass the gates, then hand a task to its agent.

use serde_json::json;

use super::followup::Followup;
use super::readiness::write_readiness;
use super::{gate_request, packet, telemetry};
use crate::core::base::error::{Error, Result};
use crate::core::base::store::{Lock, TaskId};
use crate::core::rstack::checkpoints::CheckpointPhase;
use crate::core::rstack::commit_points::{RStackCommitPoint, TaskState};
use crate::core::rstack::kind;
use crate::core::rstack::pipeline::{Gate, Gates, StepResult};
use crate::core::rstack::records::approvals::NewRecord;
use crate::core::rstack::records::decisions::ReadinessStatus;
use crate::core::rstack::records::events::Event;
use crate::core::rstack::records::task_edit::{Claimed, NewClaim, TaskEdit};
use crate::core::rstack::records::task_status::TaskStatus;
use crate::core::rstack::run::Run;
use crate::core::rstack::writes::RunWrite;
use crate::core::trust::change::{Commit, CommitPoint};

pub(super) fn claim(
    run: &Run,
    task_id: &TaskId,
    lock: &Lock,
    commit: &mut Commit,
) -> Result<StepResult> {
    let Some(task) = run.tasks()?.candidate().filter(|task| task.id == *task_id) else {
        return Err(Error::changed(format_args!("task {task_id}")));
    };
    let gates = Gates::for_task(run, task)?;
    let mut followup = Followup::new(run, task_id);
    report_invalid_records(run, task_id, &mut followup)?;
    if let Some((gate, detail)) = gates.refusal()? {
        refuse(run, &gates, gate, lock, followup, commit)?;
        return Ok(StepResult::refused(gate, detail));
    }
    start_task(run, &gates, lock, followup, commit)?;
    StepResult::claimed(run, task_id)
}

fn refuse(
    run: &Run,
    gates: &Gates,
    gate: Gate,
    lock: &Lock,
    mut followup: Followup,
    commit: &mut Commit,
) -> Result<()> {
    let task_id = &gates.task.id;
    match (gate, &gates.violation, &gates.readiness) {
        (Gate::Attempt, Some(violation), _) if gates.task.status.exact != TaskStatus::Blocked => {
            followup.event(violation.event(task_id));
            let request = gate_request(
                run,
                task_id,
                &kind::override_of(task_id),
                "guardrail_gate_blocked",
                violation.reason.clone(),
            )?;
            followup.request(request);
            let tasks = TaskEdit::new(lock, run.tasks()?, gates.task)?
                .setting(&json!({ "status": TaskStatus::Blocked }))?;
            let commit_point =
                followup.commit_point_at(TaskState::with_status(TaskStatus::Blocked));
            return commit.decide(followup.into_step(commit_point, None), || tasks.save(lock));
        }
        (Gate::Approval, ..) => {
            followup.event(Event::ApprovalGateBlocked {
                task_id,
                missing: &gates.missing,
            });
            for artifact in &gates.missing {
                let detail = format!("{task_id} cannot start without it");
                followup.request(gate_request(
                    run,
                    task_id,
                    artifact,
                    "approval_gate_blocked",
                    detail,
                )?);
            }
        }
        (Gate::Readiness, _, Ok(readiness)) => {
            write_readiness(run, readiness)?;
            followup.event(Event::DorGateBlocked {
                task_id,
                status: readiness.status,
                pending_required: &readiness.pending_required,
            });
        }
        _ => {}
    }
    commit.decide(followup.into_step(CommitPoint::Intent, None), || Ok(()))
}

fn start_task(
    run: &Run,
    gates: &Gates,
    lock: &Lock,
    mut followup: Followup,
    commit: &mut Commit,
) -> Result<()> {
    let task = gates.task;
    let now = followup.at;
    let output = run.output_dir(task)?;
    let attempt = gates.attempts + 1;
    output.join("prompt.md").check_writable()?;
    let nonce = uuid::Uuid::new_v4().to_string();
    let claim = NewClaim {
        nonce: nonce.clone(),
        attempt,
        run_id: run.id.clone(),
        claimed_at: now,
    };
    let fields = Claimed {
        status: TaskStatus::InProgress,
        started_at: now.0,
        claim,
        agent: task.agent().map(String::from),
    };
    let tasks = TaskEdit::new(lock, run.tasks()?, task)?.setting(&fields)?;

    let consumed_id = NewRecord::new_id(now);
    let commit_point = if gates.grant.is_some() {
        // Once the override is spent, the claim that it paid for follows even after a crash.
        followup.then(RunWrite::Claim {
            task: task.id.clone(),
            fields,
        });
        RStackCommitPoint::Override {
            run: run.id.clone(),
            marker: consumed_id.clone(),
            task: task.id.clone(),
            nonce,
            last_claimed_at: task.claimed_at(),
        }
    } else {
        followup.commit_point_at(TaskState {
            nonce: Some(nonce),
            ..TaskState::with_status(TaskStatus::InProgress)
        })
    };
    hand_over(run, gates, &mut followup)?;
    write_readiness(run, gates.readiness.as_ref().map_err(Clone::clone)?)?;
    let step = followup.into_step(commit_point, Some(&format!("claimed {}", task.id)));
    commit.decide(step, || {
        if gates.grant.is_some() {
            let artifact = kind::override_of(&task.id);
            let comments = format!("spent on attempt {attempt} of {}", task.id);
            run.records()?
                .consume(&run.id, &artifact, &consumed_id, &comments, now)?;
        }
        output.join("builder.json").remove()?;
        tasks.save(lock)
    })
}

/// The events, the checkpoints and the packet of a claim.
fn hand_over(run: &Run, gates: &Gates, followup: &mut Followup) -> Result<()> {
    let task = gates.task;
    let task_id = &gates.task.id;
    let config = run.snapshot.config()?;
    if let Ok(readiness) = &gates.readiness
        && readiness.status == ReadinessStatus::Warn
    {
        followup.event(Event::DorGateWarning {
            task_id,
            pending_required: &readiness.pending_required,
        });
    }
    followup.event(Event::TaskStarted {
        task_id,
        agent: task.agent(),
    });
    for stage_id in task
        .recorded_stages()
        .into_iter()
        .filter(|stage| config.is_critical(*stage))
    {
        followup.checkpoint(
            stage_id,
            CheckpointPhase::Before,
            &[Event::StageCheckpointBeforeSaved {
                stage_id,
                task_id,
                verified: true,
            }],
        );
    }
    if let Some((violation, grant)) = gates.violation.as_ref().zip(gates.grant) {
        followup.event(Event::GuardrailOverridden {
            task_id,
            artifact: &kind::override_of(task_id),
            violations: [violation],
            record_id: grant.record().id(),
        });
    }
    let text = packet::render(run, gates)?;
    if let Some(warning) = telemetry::packet_size_warning(config, task_id, &text) {
        followup.event(warning);
    }
    followup.then(RunWrite::Packet {
        task: task_id.clone(),
        text,
    });
    followup.then(RunWrite::MarkInProgress);
    followup.event(Event::BuilderTaskPrepared { task_id });
    Ok(())
}

/// Add an event for each invalid record that earlier claims have not reported.
fn report_invalid_records(run: &Run, task_id: &TaskId, followup: &mut Followup) -> Result<()> {
    let records = run.records()?;
    for record in records
        .all
        .iter()
        .filter(|record| !record.failures.is_empty())
    {
        if !run.history()?.has_reported(record) {
            let [record_id, artifact, status] = record.name_in_events();
            followup.event(Event::ApprovalAuditFailed {
                record_id: record_id.as_deref(),
                artifact: artifact.as_deref(),
                status: status.as_deref(),
                issues: record.issues(),
                reason: record.why_invalid(),
                task_id,
            });
        }
    }
    Ok(())
}
