//! Writes projects of a realistic size: about 84 KB of state for each run.
//!
//! Of every 20 runs, one waits for its plan's approval, one for an override, one for a decision,
//! one is ready to resume, and 16 are finished.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

const STAGES: [&str; 15] = [
    "00-environment",
    "01-transcript",
    "02-requirements",
    "03-documentation",
    "04-planning",
    "05-jira",
    "06-architecture",
    "07-code",
    "08-testing",
    "09-deployment",
    "10-summary",
    "11-feedback-loop",
    "12-security-threat-model",
    "13-compliance-checker",
    "14-cost-estimation",
];
const DOCUMENTS: [(&str, usize); 4] = [
    ("plan.md", 1400),
    ("specs/requirements.json", 100),
    ("specs/architecture.md", 100),
    ("specs/release-readiness.json", 100),
];
pub const TIME: &str = "2026-01-01T00:00:00.000Z";
/// A run that can be resumed.
pub const READY: usize = 3;

pub struct Size {
    pub runs: usize,
    pub events: usize,
    pub ledger: usize,
}

pub fn run_id(index: usize) -> String {
    format!("2026-01-01T00-00-00-000Z-load-{index:05}")
}

pub fn run_dir(root: &Path, index: usize) -> PathBuf {
    root.join(".rstack/runs").join(run_id(index))
}

pub fn write(root: &Path, size: &Size) -> io::Result<()> {
    let mut queue = Vec::new();
    for index in 0..size.runs {
        write_run(root, index, size.events, &mut queue)?;
    }
    write_lines(&root.join(".rstack/approvals.jsonl"), queue)?;
    write_lines(
        &root.join(".rstack/cockpit-actions.jsonl"),
        (0..size.ledger).map(|line| ledger_line(line, size.runs)),
    )?;
    fs::write(
        root.join(".rstack/policy.json"),
        r#"{"cockpit_controls": {"enabled": true}}"#,
    )
}

fn write_run(
    root: &Path,
    index: usize,
    event_count: usize,
    queue: &mut Vec<Value>,
) -> io::Result<()> {
    let id = run_id(index);
    let dir = run_dir(root, index);
    let kind = index % 20;
    let passed = [0, 7, 6, 4].get(kind).copied().unwrap_or(15);
    fs::create_dir_all(dir.join("specs"))?;
    let mut request = |task: &str, artifact: &str, status: &str| {
        queue.push(json!({
            "status": status, "id": format!("gate:{id}:{task}:{}", artifact.replace(':', "%3A")),
            "title": words(3), "detail": words(20),
            "runId": id, "taskId": task, "artifact": artifact, "requestedBy": "dev",
            "projectRoot": root, "source": "approval_gate_blocked",
            "ts": TIME, "updatedAt": TIME, "resolvedBy": "lead", "resolvedAt": TIME,
        }));
    };
    request(
        STAGES[0],
        "plan.md",
        if kind == 0 { "pending" } else { "approved" },
    );

    let mut approvals = Vec::new();
    for (path, length) in DOCUMENTS {
        let text = format!("{id}\n{}", words(length));
        let name = path.trim_start_matches("specs/");
        fs::write(dir.join(path), &text)?;
        approvals.push(json!({
            "id": format!("app-{name}"), "artifact": name, "status": "APPROVED", "approver": "lead",
            "timestamp": TIME,
            "comments": words(4), "run_id": id, "artifact_sha256": hex::encode(Sha256::digest(text)),
        }));
    }
    approvals.truncate([0, 3, 3, 3].get(kind).copied().unwrap_or(4));

    let mut tasks: Vec<_> = STAGES
        .iter()
        .enumerate()
        .map(|(n, stage)| task(&id, stage, if n < passed { "PASS" } else { "PENDING" }))
        .collect();
    let event = |kind: &str, stage: &str| {
        json!({ "ts": TIME, "type": kind, "task_id": stage,
        "stage_id": stage, "status": "PASS" })
    };
    let lifecycle = [
        "task_started",
        "task_validated",
        "stage_completed",
        "stage_checkpoint_after_saved",
    ];
    let mut events: Vec<_> = STAGES[..passed]
        .iter()
        .flat_map(|stage| lifecycle.map(|kind| event(kind, stage)))
        .collect();
    if kind == 1 {
        tasks[passed]["status"] = "BLOCKED".into();
        events.extend(
            [
                "task_started",
                "task_started",
                "task_retry_exhausted",
                "guardrail_triggered",
            ]
            .map(|kind| event(kind, STAGES[passed])),
        );
        request(
            STAGES[passed],
            &format!("guardrail-override:{}", STAGES[passed]),
            "pending",
        );
    }
    let tool_call =
        json!({ "ts": TIME, "type": "tool_call", "tool": "read", "summary": words(14) });
    write_lines(
        &dir.join("events.jsonl"),
        std::iter::repeat_n(&tool_call, event_count.saturating_sub(events.len())).chain(&events),
    )?;

    let decision = |number: usize, status: &str| {
        json!({
            "decision_id": format!("DEC-{number:03}"), "run_id": id, "question": words(8),
            "impact": "architecture",
            "required_before_stage": STAGES[6], "options": ["one", "two"], "recommendation": "one",
            "status": status, "resolution": "one",
            "resolved_by": "lead", "resolved_at": TIME, "owner": "lead", "stale_after_days": 7,
            "created_at": TIME, "updated_at": TIME, "links": {},
        })
    };
    let decisions: Vec<_> = [decision(1, "resolved")]
        .into_iter()
        .chain((kind == 2).then(|| decision(2, "pending")))
        .collect();
    let by_stage = |value: Value| {
        STAGES[..passed]
            .iter()
            .map(|stage| ((*stage).to_owned(), value.clone()))
            .collect::<serde_json::Map<_, _>>()
    };
    let taxonomy = STAGES.map(|stage| {
        json!({ "id": stage, "title": words(2),
        "agent": format!("agent.{stage}"), "artifact": "artifact.json" })
    });
    let manifest = json!({
        "schema_version": 2, "run_id": id, "created_at": TIME, "updated_at": TIME, "goal": words(4),
        "mode": "interactive",
        "status": if passed == 15 { "DONE" } else { "IN_PROGRESS" }, "project_root": root,
        "started_by": { "name": "dev", "email": null },
        "stage_taxonomy": taxonomy,
        "profile": if kind == 2 { "enterprise-webapp" } else { "business-flex" },
    });
    let files = [
        ("manifest.json", manifest),
        ("tasks.json", json!({ "run_id": id, "tasks": tasks })),
        ("approvals.json", approvals.into()),
        (
            "decisions.json",
            json!({ "run_id": id, "updated_at": TIME, "decisions": decisions }),
        ),
        (
            "metrics.json",
            json!({ "cumulative_cost_usd": 0.3, "stage_elapsed_ms": by_stage(4000.into()),
                "stage_status": by_stage("PASS".into()) }),
        ),
    ];
    files
        .iter()
        .try_for_each(|(name, value)| fs::write(dir.join(name), format!("{value:#}")))
}

fn task(run: &str, stage: &str, status: &str) -> Value {
    let dir = format!(".rstack/runs/{run}");
    let agent = format!("agent.{stage}");
    json!({
        "id": stage, "title": words(2), "status": status, "domains": ["product", "docs"],
        "profile": "business-flex", "workflow": words(4),
        "description": words(30), "acceptance_criteria": vec![words(10); 4],
        "validation_checks": vec![words(8); 4],
        "artifact_path": format!("{dir}/artifacts/artifact.json"),
        "stage_artifacts": [{ "stage_id": stage, "title": words(2), "agent": agent,
        "artifact": "artifact.json",
        "artifact_path": format!("{dir}/artifacts/stages/{stage}/artifact.json") }],
        "output_dir": format!("{dir}/tasks/{stage}"), "pipeline_agents": [agent],
        "specialists": [agent],
        "routing": { "explanation": vec![words(4); 21], "enabled_domains": vec![words(1); 16] },
        "budget_envelope": { "currency": "USD", "estimated_ai_cost_usd": 0.5,
        "stage_budgets": { stage: 1 } },
    })
}

/// Each pair of lines starts and completes one of the Hub's resumes.
fn ledger_line(line: usize, runs: usize) -> Value {
    let run = run_id(line / 2 % runs);
    let mut entry = json!({
        "ts": TIME, "phase": "started", "idempotencyKey": format!("load-key-{:07}", line / 2),
        "action": "resume-run", "runId": run,
        "stageId": null, "actor": "lead", "remote": "127.0.0.1", "origin": null,
    });
    if line % 2 == 1 {
        entry["phase"] = "completed".into();
        entry["outcome"] = "accepted".into();
        entry["result"] = json!({ "ok": true, "action": "resume-run", "runId": run, "actor": "lead",
            "outcome": "accepted", "stopped_on": "missing_contract", "steps": [] });
    }
    entry
}

pub fn write_lines(
    path: &Path,
    lines: impl IntoIterator<Item = impl std::fmt::Display>,
) -> io::Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    lines
        .into_iter()
        .try_for_each(|line| writeln!(file, "{line}"))?;
    file.flush()
}

fn words(count: usize) -> String {
    ["maple", "stone", "harbour", "lamp", "willow", "ridge"]
        .into_iter()
        .cycle()
        .take(count)
        .collect::<Vec<_>>()
        .join(" ")
}
