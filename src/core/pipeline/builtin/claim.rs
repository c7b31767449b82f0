//! The claim step: pass the gates, then hand a task to its agent.

use serde::Serialize;
use serde_json::json;

use super::effects::{Effect, Followup, TaskState};
use super::readiness::write_readiness;
use super::{TaskEdit, gate_request, packet, telemetry};
use crate::core::checkpoints::Phase;
use crate::core::error::{Error, Result};
use crate::core::js;
use crate::core::pipeline::{Gate, Gates, Taken};
use crate::core::records::artifacts;
use crate::core::records::decisions::ReadinessStatus;
use crate::core::records::events::Event;
use crate::core::records::task_status::TaskStatus;
use crate::core::run::Run;
use crate::core::store::{Lock, RunId, TaskId};
use crate::core::time::Time;

#[derive(Serialize)]
struct Claimed<'a> {
    status: TaskStatus,
    #[serde(rename = "_started_at")]
    started_at: i64,
    #[serde(rename = "_claim")]
    claim: NewClaim<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    agent: Option<&'a str>,
}

#[derive(Serialize)]
struct NewClaim<'a> {
    nonce: &'a str,
    attempt: usize,
    run_id: &'a RunId,
    claimed_at: Time,
}

pub(super) fn claim(run: &Run, task_id: &TaskId, lock: &Lock) -> Result<(Taken, Followup)> {
    let task = run.tasks()?.candidate().filter(|task| task.id == *task_id);
    let gates = Gates::of(
        run,
        task.ok_or_else(|| Error::changed(format_args!("task {task_id}")))?,
    )?;
    let mut followup = Followup::new(run, task_id);
    report_invalid_records(run, task_id, &mut followup)?;
    let taken = match gates.refusal()? {
        Some((gate, detail)) => {
            refuse(run, &gates, gate, lock, &mut followup)?;
            Taken::refused(gate, detail)
        }
        None => {
            grant(run, &gates, lock, &mut followup)?;
            Taken::claimed(run, task_id)?
        }
    };
    Ok((taken, followup))
}

fn refuse(
    run: &Run,
    gates: &Gates,
    gate: Gate,
    lock: &Lock,
    followup: &mut Followup,
) -> Result<()> {
    let task_id = &gates.task.id;
    match (gate, &gates.violation, &gates.readiness) {
        (Gate::Attempt, Some(violation), _) if gates.task.status.exact != TaskStatus::Blocked => {
            followup.event(violation.event(task_id));
            let request = gate_request(
                run,
                task_id,
                &artifacts::override_of(task_id),
                "guardrail_gate_blocked",
                violation.reason.clone(),
            )?;
            followup.then(Effect::Request(request.into()));
            let tasks = TaskEdit::of(run, gates.task)?
                .setting(&json!({ "status": TaskStatus::Blocked }))?;
            followup.save_with(
                run,
                lock,
                &tasks,
                TaskState {
                    status: TaskStatus::Blocked,
                    nonce: None,
                    verdict_sha256: None,
                },
            )?;
        }
        (Gate::Approval, ..) => {
            followup.event(Event::ApprovalGateBlocked {
                task_id,
                missing: &gates.missing,
            });
            for artifact in &gates.missing {
                let detail = format!("{task_id} cannot start without it");
                followup.then(Effect::Request(
                    gate_request(run, task_id, artifact, "approval_gate_blocked", detail)?.into(),
                ));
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
    Ok(())
}

fn grant(run: &Run, gates: &Gates, lock: &Lock, followup: &mut Followup) -> Result<()> {
    let (task, task_id, now) = (gates.task, &gates.task.id, followup.at());
    let (output, config) = (run.output_dir(task)?, run.snapshot.config()?);
    let readiness = gates.readiness.as_ref().map_err(Clone::clone)?;
    let artifact = artifacts::override_of(task_id);
    output.join("prompt.md").check_writable()?;

    if readiness.status == ReadinessStatus::Warn {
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
            Phase::Before,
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
            artifact: &artifact,
            violations: [violation],
            record_id: grant.record().id(),
        });
    }
    let packet = packet::write(run, gates)?;
    telemetry::packet_pressure(config, task_id, &packet)
        .into_iter()
        .for_each(|event| followup.event(event));
    followup.then(Effect::Packet(packet));
    followup.then(Effect::MarkInProgress);
    followup.event(Event::BuilderTaskPrepared { task_id });

    let nonce = uuid::Uuid::new_v4().to_string();
    let claim = NewClaim {
        nonce: &nonce,
        attempt: gates.attempts + 1,
        run_id: &run.id,
        claimed_at: now,
    };
    let tasks = TaskEdit::of(run, task)?.setting(&Claimed {
        status: TaskStatus::InProgress,
        started_at: now.0,
        claim,
        agent: task.agent(),
    })?;

    write_readiness(run, readiness)?;
    if gates.grant.is_some() {
        run.records()?.consume(
            &run.id,
            &artifact,
            format!("spent on attempt {} of {task_id}", gates.attempts + 1),
            now,
        )?;
    }
    output.join("builder.json").remove()?;
    followup.save_with(
        run,
        lock,
        &tasks,
        TaskState {
            status: TaskStatus::InProgress,
            nonce: Some(nonce),
            verdict_sha256: None,
        },
    )
}

/// One event for each invalid record that earlier claims have not reported.
fn report_invalid_records(run: &Run, task_id: &TaskId, followup: &mut Followup) -> Result<()> {
    let records = run.records()?;
    for record in records
        .all
        .iter()
        .filter(|record| !record.failures.is_empty() && !records.hidden)
    {
        let claimed_status = record.claimed_status();
        let parts = [record.id(), record.artifact(), claimed_status.as_deref()]
            .map(|part| part.map(|text| js::cut(text, 200)));
        if !run
            .history()?
            .audit_failures
            .contains(&parts.map(Option::unwrap_or_default).join("|"))
        {
            let [record_id, artifact, status] = parts;
            followup.event(Event::ApprovalAuditFailed {
                record_id,
                artifact,
                status,
                issues: record.issues(),
                reason: record.why_invalid(),
                task_id,
            });
        }
    }
    Ok(())
}
