//! The cockpit's switch and ledger, and resuming with the built-in engine.

use serde_json::{Value, json};

use crate::world::*;

const LEDGER: &str = ".rstack/cockpit-actions.jsonl";
const RESUME: &[&str] = &["cockpit", "resume", RUN, "--yes"];
const KEYED: &[&str] = &["cockpit", "resume", RUN, "--key", "nightly-0001", "--yes"];

fn ledger(world: &World) -> Vec<String> {
    let describe = |line: &Value| {
        format!(
            "{} {}",
            line["phase"].as_str().unwrap(),
            line["outcome"].as_str().unwrap_or("-")
        )
    };
    world.lines(LEDGER).iter().map(describe).collect()
}

fn hub_line(phase: &str) -> Value {
    json!({ "ts": EARLY, "phase": phase, "idempotencyKey": "nightly-0001", "action": "resume-run",
        "runId": RUN, "stageId": null, "actor": "ben" })
}

#[test]
fn the_cockpit_is_off_until_it_is_turned_on() {
    let world = World::ready();
    world.write(
        ".rstack/policy.json",
        r#"{"cockpit_controls": {"enabled": "true"}}"#,
    );
    let status = world.ok(&["cockpit"]);
    assert_eq!(
        json!([status["enabled"], status["runs"]]),
        json!([false, []])
    );
    world.refuses(RESUME, 4, "cockpit_disabled");
    assert_eq!(ledger(&world), ["denied forbidden"]);
    world.with("RSTACK_COCKPIT_CONTROLS", " On ").resume();
}

#[test]
fn a_completed_key_replays_even_after_the_run_has_moved_on() {
    let world = World::ready();
    let first = world.ok(KEYED);
    world.build(STAGE, "PASS");
    let before = world.files(".");
    let again = world.ok(KEYED);
    assert_eq!(
        json!([first["replayed"], again["replayed"]]),
        json!([false, true])
    );
    assert_eq!(
        (&again["steps"], &again["engine"]),
        (&first["steps"], &json!("builtin"))
    );
    assert_eq!(world.files("."), before);
    assert_eq!(ledger(&world), ["started -", "completed accepted"]);

    world.add_run("run-2", &[STAGE]);
    world.refuses(
        &[
            "cockpit",
            "resume",
            "run-2",
            "--key",
            "nightly-0001",
            "--yes",
        ],
        6,
        "key_reused",
    );
    world.refuses(
        &[
            "cockpit",
            "restore",
            RUN,
            STAGE,
            "--key",
            "nightly-0001",
            "--yes",
        ],
        6,
        "key_reused",
    );
    world.refuses(
        &["cockpit", "resume", RUN, "--key", "my secret", "--yes"],
        2,
        "invalid_key",
    );
    world.without(TOKEN).refuses(KEYED, 4, "unauthenticated");
    assert!(!world.read(LEDGER).contains("my secret"));
}

#[test]
fn the_hubs_keys_are_honoured() {
    let world = World::ready();
    world.append(LEDGER, &hub_line("started"));
    assert!(
        world.fails(KEYED, 6, "in_progress")["error"]["hint"]
            .as_str()
            .unwrap()
            .contains("new key")
    );
    assert_eq!(
        world.ok(&["cockpit", "log"])["entries"][0]["outcome"],
        "in_progress"
    );

    let mut completed = hub_line("completed");
    completed["result"] = json!({ "ok": true, "stopped_on": "max_steps", "steps": [{ "step": 1,
        "action": "claim", "task_id": STAGE, "detail": "theirs" }] });
    world.append(LEDGER, &completed);
    let replayed = world.ok(KEYED);
    assert_eq!(
        json!([
            replayed["replayed"],
            replayed["steps"][0]["detail"],
            replayed["stopped_on"]
        ]),
        json!([true, "theirs", "max_steps"])
    );
    assert_eq!(world.events("task_started").len(), 0);
}

#[test]
fn a_refused_claim_is_written_once_and_leaves_its_key_usable() {
    let world = World::new();
    let action = &world.ok(&["cockpit", "status"])["runs"][0]["actions"][0];
    assert_eq!(
        json!([action["enabled"], action["disabled_reason"]]),
        json!([false, "02-requirements needs approval of plan.md"])
    );
    let dry = world.fails(&["cockpit", "resume", RUN, "--dry-run"], 3, "not_eligible");
    let real = world.fails(KEYED, 3, "not_eligible");
    assert_eq!(dry["steps"], real["steps"]);
    assert_eq!(
        json!([
            column(&real["steps"], "action"),
            real["steps"][0]["refused_by"]
        ]),
        json!([["claim"], "approval"])
    );
    assert_eq!(world.events("approval_gate_blocked").len(), 1);
    assert_eq!(ledger(&world), ["started -", "failed not_eligible"]);
    world.approve("plan.md");
    assert_eq!(world.ok(KEYED)["stopped_on"], "missing_contract");
}

#[test]
fn only_an_artifacts_latest_record_can_hold_up_a_run() {
    let world = World::new();
    world.add_record(record("asked", "plan.md", "PENDING", EARLY));
    assert_eq!(
        world.fails(RESUME, 3, "not_eligible")["stopped_on"],
        "pending_approval"
    );
    world.approve("plan.md");
    world.resume();
}

#[test]
fn the_packet_lists_the_required_checks_and_the_last_failure() {
    let world = World::new();
    world.add_run(RUN, &["01-transcript"]);
    world.approve("plan.md");
    world.resume();
    world.build("01-transcript", "PASS");
    assert_eq!(
        column(&world.resume()["steps"], "action"),
        json!(["validate", "claim", "stop"])
    );
    insta::assert_snapshot!(world.read("@/tasks/01-transcript/prompt.md"));
}

#[test]
fn the_built_in_engine_never_passes_what_rstack_could_fail() {
    let cases = [
        (
            ".rstack/rstack.config.json",
            json!({ "sandbox": { "per_stage": { "11-feedback-loop": { "command": "make" } } } }),
        ),
        (
            ".rstack/rstack.config.json",
            json!({ "profile": "enterprise-webapp" }),
        ),
        (
            ".rstack/policy.json",
            json!({ "review_policy": { "fallback_behavior": "ask_user" } }),
        ),
        ("@/goal.json", json!({})),
    ];
    for (file, content) in cases {
        let world = World::new().with("RSTACK_COCKPIT_CONTROLS", "1");
        world.add_run(RUN, &["11-feedback-loop"]);
        world.edit("@/manifest.json", |manifest| {
            manifest["mode"] = json!("express")
        });
        world.resume();
        world.build("11-feedback-loop", "PASS");
        world.put(file, &content);
        world.refuses(RESUME, 3, "needs_bridge");
        world.remove(file);
        assert_eq!(world.resume()["stopped_on"], "complete");
    }
}

#[test]
fn a_project_can_override_a_stages_required_checks() {
    let world = World::ready();
    world.put(
        ".rstack/validators/registry.json",
        &json!({ STAGE: { "required_checks": ["tests_run_evidence", "files_modified_nonempty",
        "made_up"] } }),
    );
    world.resume();
    world.build(STAGE, "PASS");
    world.resume();
    let issues = &world.get("@/tasks/02-requirements/validation.json")["issues"];
    assert_eq!(
        column(issues, "name"),
        json!([
            "required_check_files_modified_nonempty",
            "required_check_made_up"
        ])
    );
}

#[test]
fn a_contract_that_rstack_cannot_parse_fails() {
    for text in [
        "{".to_owned(),
        format!("\u{feff}{}", contract(STAGE, "PASS")),
    ] {
        let world = World::ready();
        world.resume();
        world.write("@/tasks/02-requirements/builder.json", text);
        world.resume();
        assert_eq!(
            world.get("@/tasks/02-requirements/validation.json")["issues"][0]["name"],
            "builder_contract_json"
        );
    }
}

#[test]
fn each_contracts_cost_is_counted_once() {
    let world = World::ready();
    world.resume();
    for (status, usd) in [("FAIL", 0.1), ("PASS", 0.2)] {
        let mut contract = contract(STAGE, status);
        contract["cost"] = json!({ "actual_usd": usd });
        world.put("@/tasks/02-requirements/builder.json", &contract);
        world.resume();
    }
    let metrics = world.get("@/metrics.json");
    assert_eq!(
        json!([
            metrics["cumulative_cost_usd"],
            metrics["stage_cost_usd"][STAGE],
            metrics["stage_status"][STAGE]
        ]),
        json!([0.3, 0.3, "PASS"])
    );
    assert_eq!(
        column(&world.lines("@/evidence.jsonl").into(), "status"),
        json!(["FAIL", "PASS"])
    );
    assert_eq!(world.ok(&["guardrails"])["retries"][0]["state"], "resolved");
}

#[test]
fn an_orphaned_claim_is_released_and_a_young_one_is_not() {
    let world = World::ready();
    world.resume();
    world.remove("@/tasks/02-requirements/prompt.md");
    world.refuses(RESUME, 3, "not_eligible");
    world.edit("@/tasks.json", |file| {
        file["tasks"][0]["_started_at"] = json!(1000)
    });
    assert_eq!(world.resume()["steps"][0]["released"], STAGE);
    assert_eq!(
        (
            world.events("claim_reclaimed")[0]["claimed_at"].as_i64(),
            world.events("task_started").len()
        ),
        (Some(1000), 2)
    );
}

#[test]
fn a_parallel_group_is_claimed_up_to_its_first_refusal() {
    let world = World::new();
    let stages = ["03-documentation", "04-planning", "05-jira"];
    world.add_run(RUN, &stages);
    world.put(
        ".rstack/rstack.config.json",
        &json!({ "parallel_groups": { "enabled": true, "groups": [stages] } }),
    );
    world.edit(".rstack/policy.json", |policy| {
        policy["required_approvals"] = json!({ "05-jira": ["tickets"] })
    });
    world.approve("plan.md");
    let step = &world.resume()["steps"][0];
    assert_eq!(
        json!([step["action"], step["task_ids"]]),
        json!(["claim_group", stages[..2]])
    );
    assert_eq!(
        column(&world.get("@/tasks.json")["tasks"], "status"),
        json!(["IN_PROGRESS", "IN_PROGRESS", "PENDING"])
    );
}

#[test]
fn one_run_goes_through_all_fifteen_stages_with_the_binary_alone() {
    let stages = [
        (
            "00-environment",
            "environment_report.json",
            json!({ "run_mode": "greenfield" }),
        ),
        (
            "01-transcript",
            "transcript.json",
            json!({ "goals": ["Lend"] }),
        ),
        ("02-requirements", "requirements.json", json!({})),
        ("03-documentation", "documentation.json", json!({})),
        ("04-planning", "plan.json", json!({})),
        ("05-jira", "jira_tickets.json", json!({})),
        (
            "06-architecture",
            "system_design.json",
            json!({ "components": ["shed"], "interfaces": ["door"], "tradeoffs": "few",
                "security_boundaries": "lock" }),
        ),
        ("07-code", "code_report.json", json!({})),
        (
            "08-testing",
            "test_report.json",
            json!({ "totals": { "passed": 1 }, "failures": [] }),
        ),
        ("09-deployment", "deployment_report.json", json!({})),
        ("10-summary", "summary.json", json!({})),
        ("11-feedback-loop", "feedback.json", json!({})),
        (
            "12-security-threat-model",
            "threat_model.json",
            json!({ "threats": [{ "category": "theft", "risk": "high", "mitigation": "lock" }] }),
        ),
        (
            "13-compliance-checker",
            "compliance_report.json",
            json!({ "frameworks": ["house rules"], "gaps": [] }),
        ),
        ("14-cost-estimation", "cost_estimate.json", json!({})),
    ];
    let world = World::unenrolled().with(KEY, "a key").enrolled();
    world.add_run(RUN, &stages.each_ref().map(|(stage, ..)| *stage));
    world.edit("@/manifest.json", |manifest| {
        manifest["profile"] = json!("enterprise-webapp")
    });
    world.write("shed.py", "print('open')\n");
    world.ok(&[
        "decisions",
        "add",
        "Which shed?",
        "--run",
        RUN,
        "--before",
        "04-planning",
    ]);

    let mut met = Vec::new();
    let mut clear_gates = || {
        for item in world.inbox().iter().filter(|item| item["blocking"] == true) {
            let id = item["ref"].as_str().unwrap();
            met.push(item["artifact"].as_str().unwrap_or(id).to_owned());
            if item["type"] == "decision" {
                world.ok(&[
                    "decisions",
                    "resolve",
                    id,
                    "--resolution",
                    "The green one",
                    "--yes",
                ])
            } else {
                world.approve(id)
            };
        }
    };
    let step = |action: &str| {
        assert_eq!(
            world.ok(&[RESUME, &["--max-steps", "1"]].concat())["steps"][0]["action"],
            action
        )
    };
    for (stage, file, artifact) in &stages {
        let path = format!("@/artifacts/stages/{stage}/{file}");
        for status in if *stage == "07-code" {
            &["FAIL", "FAIL", "PASS"][..]
        } else {
            &["PASS"]
        } {
            clear_gates();
            step("claim");
            let mut contract = contract(stage, status);
            contract["files_modified"] = json!(["shed.py"]);
            world.put(&format!("@/tasks/{stage}/builder.json"), &contract);
            world.put(&path, artifact);
            step("validate");
        }
        if *stage == "08-testing" {
            world.write(&path, "spoilt");
            let restore = ["cockpit", "restore", RUN, stage, "--yes"];
            let ben = world.acting_as("ben");
            world.approve(
                ben.fails(&restore, 3, "approval_required")["approval_id"]
                    .as_str()
                    .unwrap(),
            );
            ben.ok(&restore);
            assert_eq!(world.get(&path), *artifact);
        }
    }
    clear_gates();

    assert_eq!(
        met,
        [
            "plan.md",
            "DEC-001",
            "requirements.json",
            "architecture.md",
            "guardrail-override:07-code",
            "release-readiness.json"
        ]
    );
    let run = &world.ok(&["runs", "show", RUN])["run"];
    assert_eq!(
        json!([run["tasks_passed"], run["next_action"]["kind"]]),
        json!([15, "complete"])
    );
    assert_eq!(world.ok(&["audit", "verify"])["unproven"], json!([]));
}
