//! Finding, showing and answering approvals.

use serde_json::json;

use crate::world::*;

const QUEUE: &str = ".rstack/approvals.jsonl";
const APPROVE_PLAN: &[&str] = &["approvals", "approve", "plan.md", "--yes"];
const REJECT_PLAN: &[&str] = &[
    "approvals",
    "reject",
    "plan.md",
    "--comment",
    "No budget",
    "--yes",
];

#[test]
fn approving_writes_the_record_and_everything_that_mirrors_it() {
    let world = World::unenrolled().with(KEY, "k").enrolled();
    for entry in [
        entry(STAGE, "plan.md"),
        entry("03-documentation", "plan.md"),
        entry(STAGE, "other.md"),
    ] {
        world.append(QUEUE, &entry);
    }
    world.write("@/pipeline-state.json", "{}");
    world.ok(&[
        "approvals",
        "approve",
        "plan.md",
        "--comment",
        "Fine",
        "--yes",
    ]);

    let record = &world.records()[0];
    assert_eq!(
        json!([
            record["status"],
            record["approver"],
            record["run_id"],
            record["comments"],
            record["source"],
            record["actor"]["via"],
            record["actor"]["tokenVerified"]
        ]),
        json!(["APPROVED", "ada", RUN, "Fine", "cli", "cli", true])
    );
    assert_eq!(record["artifact_sha256"], sha256(world.read("@/plan.md")));
    assert_eq!(
        world.ok(&["audit", "verify"])["runs"][0]["trusted"],
        json!(["plan.md"])
    );
    assert_eq!(
        world.with(KEY, "other").json(&["audit", "verify"]).1["runs"][0]["trusted"],
        json!([])
    );
    assert_eq!(
        column(&world.lines(QUEUE).into(), "status"),
        json!(["approved", "approved", "pending"])
    );
    assert_eq!(world.events("approval_gate")[0]["artifact"], "plan.md");
    assert_eq!(
        world.get("@/traceability.json")["mappings"][0]["id"],
        record["id"]
    );
    assert_eq!(
        world.lines(".rstack/approvals-audit.jsonl")[0]["outcome"],
        "success"
    );
    assert!(!world.path("@/pipeline-state.json").exists());
}

#[test]
fn the_same_answer_is_a_no_op_and_the_opposite_needs_amend() {
    let world = World::ready();
    let before = world.files(".");
    assert_eq!(world.ok(APPROVE_PLAN)["approvals"][0]["already"], true);
    assert_eq!(world.files("."), before);
    world.refuses(REJECT_PLAN, 6, "already_resolved");
    world.ok(&[REJECT_PLAN, &["--amend"]].concat());
    assert_eq!(world.status_of("plan.md"), "rejected");
    assert_eq!(
        world.ok(&["runs", "show", RUN])["run"]["next_action"]["text"],
        "02-requirements needs approval of plan.md (rejected by ada)"
    );
    world.refuses(APPROVE_PLAN, 6, "already_resolved");
    assert_eq!(world.records().len(), 2);
}

#[test]
fn a_rejection_comes_back_with_its_reason_when_the_file_changes_or_it_is_asked_for() {
    let comebacks: [fn(&World); 2] = [
        |world| world.write("@/plan.md", "Second draft"),
        |world| drop(world.ok(&["approvals", "request", "plan.md", "--run", RUN])),
    ];
    for come_back in comebacks {
        let world = World::new();
        world.ok(REJECT_PLAN);
        assert_eq!(world.inbox().len(), 0);
        come_back(&world);
        assert_eq!(
            world.inbox()[0]["detail"],
            "ada rejected it before: No budget"
        );
        world.ok(APPROVE_PLAN);
    }
}

#[test]
fn a_changed_file_reopens_its_gate_and_is_shown_as_a_diff() {
    let world = World::ready();
    world.write("@/plan.md", "# Plan\n\nSell the drill.\n");
    let shown = world.ok(&["approvals", "show", "plan.md"]);
    assert_eq!(shown["approval"]["status"], "changed");
    assert!(
        shown["diff"]
            .as_str()
            .unwrap()
            .ends_with("-Lend the drill.\n+Sell the drill.\n")
    );
    assert_eq!(world.inbox()[0]["blocking"], true);
    world.fails(&["approvals", "check", "plan.md"], 3, "not_approved");
}

#[test]
fn sha256_approves_only_the_bytes_that_were_reviewed() {
    let world = World::new();
    let reviewed = world.ok(&["approvals", "show", "plan.md"])["sha256"]
        .as_str()
        .unwrap()
        .to_owned();
    let original = world.read("@/plan.md");
    world.write("@/plan.md", "Something else");
    world.refuses(
        &[APPROVE_PLAN, &["--sha256", &reviewed]].concat(),
        6,
        "changed",
    );
    world.write("@/plan.md", original);
    world.ok(&[APPROVE_PLAN, &["--sha256", &reviewed.to_uppercase()]].concat());
}

#[test]
fn a_change_never_guesses() {
    let world = World::new();
    world.add_run("run-2", &[STAGE]);
    assert!(
        world
            .refuses(APPROVE_PLAN, 2, "ambiguous")
            .contains("run-2")
    );
    world.refuses(&[APPROVE_PLAN, &["--run", "run-"]].concat(), 2, "ambiguous");
    world.refuses(
        &["approvals", "approve", "plam.md", "--run", RUN, "--yes"],
        5,
        "not_found",
    );
    world.refuses(&["approvals", "approve", "--yes"], 2, "usage");
    world.refuses(
        &["approvals", "--run", "run-2", "approve", "plan.md", "--yes"],
        2,
        "usage",
    );
    world.refuses(
        &[
            "approvals",
            "approve",
            "gate:run-1::plan.md",
            "nope",
            "--yes",
        ],
        5,
        "not_found",
    );
    assert_eq!(
        world.lines(".rstack/approvals-audit.jsonl").last().unwrap()["outcome"],
        "not-found"
    );

    let listed = world.ok(&["approvals", "list", "--run", "run-2"]);
    world.ok(&[
        "approvals",
        "approve",
        listed["approvals"][0]["ref"].as_str().unwrap(),
        "gate:run-1::plan.md",
        "--yes",
    ]);
    assert_eq!(world.inbox().len(), 0);
}

#[test]
fn a_file_or_a_later_gate_makes_a_name_known() {
    let world = World::new();
    world.write("@/specs/handoff.md", "Here is the key");
    world.edit(".rstack/policy.json", |policy| {
        policy["required_approvals"] = json!({ STAGE: ["legal"] })
    });
    for name in ["handoff.md", "legal"] {
        assert_eq!(world.approve(name)["approvals"][0]["status"], "approved");
    }
}

#[test]
fn an_answer_that_the_gate_would_not_accept_is_refused() {
    let world = World::new();
    world.put(
        "@/approvals.json",
        &json!([
            record("twin", "plan.md", "REJECTED", EARLY),
            record("twin", "plan.md", "APPROVED", EARLY)
        ]),
    );
    assert!(
        world
            .refuses(APPROVE_PLAN, 3, "audit_failed")
            .contains("repeats the id")
    );
    assert_eq!(world.inbox()[0]["next"], json!(null));

    world.put(
        "@/approvals.json",
        &json!([record("ahead", "plan.md", "PENDING", &in_seconds(600))]),
    );
    assert!(
        world
            .refuses(APPROVE_PLAN, 3, "audit_failed")
            .contains("clock")
    );
    world.put(
        "@/approvals.json",
        &json!([record("ahead", "plan.md", "PENDING", &in_seconds(40))]),
    );
    world.ok(APPROVE_PLAN);
}

#[test]
fn a_queue_entry_alone_opens_nothing() {
    let world = World::new();
    let mut forged = entry(STAGE, "plan.md");
    forged["status"] = json!("approved");
    forged["resolvedBy"] = json!("ada");
    forged["resolvedAt"] = json!(EARLY);
    world.append(QUEUE, &forged);
    assert_eq!(world.status_of("plan.md"), "untrusted");
    world.fails(&["approvals", "check", "plan.md"], 3, "not_approved");
}

#[test]
fn an_override_buys_one_attempt_and_stays_spent_without_its_record() {
    let world = World::exhausted();
    let shown = world.ok(&["approvals", "show", OVERRIDE]);
    assert!(
        shown["effect"]
            .as_str()
            .unwrap()
            .contains("exactly one attempt")
    );
    assert!(
        shown["failures"][0]
            .as_str()
            .unwrap()
            .starts_with("builder_reported_not_pass")
    );
    world.approve(OVERRIDE);
    assert_eq!(
        world.ok(&["guardrails"])["triggers"][0]["override_by"],
        "ada"
    );
    world.resume();
    assert_eq!(world.status_of(OVERRIDE), "consumed");

    world.build(STAGE, "FAIL");
    world.resume();
    assert_eq!(
        column(&world.ok(&["guardrails"])["triggers"], "override"),
        json!(["none", "consumed"])
    );
    world.edit("@/approvals.json", |records| {
        drop(records.as_array_mut().unwrap().pop())
    });
    assert_eq!(world.status_of(OVERRIDE), "pending");
    world.refuses(&["cockpit", "resume", RUN, "--yes"], 3, "not_eligible");
    assert!(
        world
            .findings()
            .iter()
            .any(|finding| finding.starts_with("override_revived approvals.json"))
    );
}

#[test]
fn the_hubs_own_writes_are_answered_in_the_queue_alone() {
    let world = World::new();
    for (id, artifact) in [
        ("env-write:DB_URL", "destructive-action:env-write:DB_URL"),
        (
            "artifact-write:run-1:00-environment",
            "artifact-write:run-1:00-environment",
        ),
    ] {
        world.append(
            QUEUE,
            &json!({ "status": "pending", "id": id, "artifact": artifact,
            "requestedBy": "ben", "ts": EARLY }),
        );
        world.fails(&["approvals", "check", id], 3, "not_approved");
        world.ok(&["approvals", "approve", id, "--yes"]);
        world.ok(&["approvals", "check", artifact]);
        let entry = world.lines(QUEUE).pop().unwrap();
        assert_eq!(
            json!([
                entry["status"],
                entry["resolvedBy"],
                entry["resolvedAt"].is_string()
            ]),
            json!(["approved", "ada", true])
        );
        world.refuses(
            &["approvals", "request", artifact, "--run", RUN],
            2,
            "usage",
        );
    }
    assert_eq!(world.records().len(), 0);
}

#[test]
fn a_request_whose_run_is_gone_can_only_be_rejected() {
    let world = World::ready();
    world.append(
        QUEUE,
        &json!({ "id": "gate:gone::plan.md", "runId": "gone", "artifact": "plan.md", "ts": EARLY }),
    );
    world.refuses(
        &["approvals", "approve", "gate:gone::plan.md", "--yes"],
        3,
        "audit_failed",
    );
    world.ok(&["approvals", "reject", "gate:gone::plan.md", "--yes"]);
    assert_eq!(world.inbox().len(), 0);
    assert!(!world.path(".rstack/runs/gone").exists());
}

#[test]
fn a_script_can_stop_for_a_person() {
    let world = World::ready();
    let script = world.without(TOKEN);
    let asked = script.ok(&[
        "approvals",
        "request",
        "go-live",
        "--run",
        RUN,
        "--reason",
        "All green",
    ]);
    let id = asked["approval"]["ref"].as_str().unwrap();
    script.ok(&["approvals", "request", "go-live", "--run", RUN]);
    assert_eq!((world.lines(QUEUE).len(), world.records().len()), (1, 1));
    script.fails(
        &["approvals", "wait", id, "--timeout", "0.1"],
        124,
        "timeout",
    );

    for (answer, exit) in [("reject", 3), ("approve", 0)] {
        script.ok(&["approvals", "request", "go-live", "--run", RUN]);
        let waiting = script.spawn(&["approvals", "wait", id, "--timeout", "2m"]);
        world.ok(&["approvals", answer, id, "--yes"]);
        assert_eq!(
            waiting.wait_with_output().unwrap().status.code(),
            Some(exit)
        );
    }
}

#[test]
fn a_dry_run_needs_no_token_and_writes_nothing() {
    let world = World::spoilt().without(TOKEN);
    world.ok(&["decisions", "add", "Which drill?", "--run", RUN]);
    let before = world.files(".");
    for change in [
        &["approvals", "approve", RESTORE][..],
        &["approvals", "reject", RESTORE],
        &["approvals", "request", "go-live", "--run", RUN],
        &["decisions", "add", "Which saw?", "--run", RUN],
        &["decisions", "waive", "DEC-001", "--reason", "Any"],
        &["operators", "rotate", "ben"],
        &["audit", "seal"],
    ] {
        assert_eq!(
            world.ok(&[change, &["--dry-run"]].concat())["dry_run"],
            true
        );
    }
    world.fails(
        &["cockpit", "restore", RUN, STAGE, "--dry-run"],
        3,
        "approval_required",
    );
    world.fails(
        &["approvals", "approve", "nope", "--dry-run"],
        5,
        "not_found",
    );
    assert_eq!(world.files("."), before);
}

#[test]
fn the_list_has_the_open_ones_and_the_last_twenty_closed() {
    let world = World::new();
    world.put(
        "@/approvals.json",
        &(0..23)
            .map(|n| {
                record(
                    "a",
                    &format!("doc-{n}"),
                    "APPROVED",
                    &format!("2026-01-12T09:{n:02}:00.000Z"),
                )
            })
            .collect(),
    );
    let listed = world.ok(&["approvals"]);
    let names = column(&listed["approvals"], "artifact");
    assert_eq!(
        json!([names[0], names[1], names[20], names[21], listed["omitted"]]),
        json!(["plan.md", "doc-22", "doc-3", null, 3])
    );
    assert_eq!(
        world.ok(&["approvals", "--all"])["approvals"]
            .as_array()
            .unwrap()
            .len(),
        24
    );
}

#[test]
fn a_queue_entry_cannot_borrow_another_requests_name() {
    let world = World::new();
    world.write("@/specs/handoff.md", "Not asked for yet");
    let plan_ref = world.inbox()[0]["ref"].clone();
    for (n, id) in [
        json!("plan.md"),
        json!("gate:run-1::plan.md"),
        plan_ref,
        json!("handoff.md"),
        json!("go-live"),
    ]
    .iter()
    .enumerate()
    {
        let artifact = format!("destructive-action:env-write:KEY_{n}");
        world.append(
            QUEUE,
            &json!({ "status": "approved", "id": id, "artifact": artifact,
            "ts": EARLY, "resolvedBy": "ada", "resolvedAt": EARLY }),
        );
        let (code, checked) = world.json(&["approvals", "check", id.as_str().unwrap()]);
        assert!(
            code != 0 && checked["approval"]["artifact"] != artifact,
            "{id}"
        );
    }
    assert_eq!(
        world.ok(APPROVE_PLAN)["approvals"][0]["artifact"],
        "plan.md"
    );
    assert_eq!(
        world.ok(&["approvals", "show", "go-live"])["approval"]["artifact"],
        "destructive-action:env-write:KEY_4"
    );
}

#[test]
fn a_file_that_cannot_be_read_stops_an_approval_but_not_its_withdrawal() {
    let world = World::new();
    let name = "destructive-action:02-requirements";
    world.approve(name);
    assert!(
        world
            .program("mkfifo")
            .arg(world.path(&format!("@/{name}")))
            .status()
            .unwrap()
            .success()
    );
    world.ok(&["approvals", "reject", name, "--amend", "--yes"]);
    world.refuses(
        &["approvals", "approve", name, "--amend", "--yes"],
        1,
        "damaged",
    );
}
