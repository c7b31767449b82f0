//! The work that is shown with a gate, and pinned by its answer.

use serde_json::{Value, json};

use crate::world::*;

const GATE: &str = "requirements.json";
const WORK: &str = "@/artifacts/stages/02-requirements/requirements.json";
const SHOW: &[&str] = &["approvals", "show", GATE];
const STRICT: &[&str] = &["approvals", "check", GATE, "--strict"];

/// The requirements have passed, and the code waits for their approval.
fn at_the_gate() -> World {
    let world = World::new();
    world.add_run(RUN, &[STAGE, "07-code"]);
    world.write("@/specs/requirements.json", "{}");
    world.approve("plan.md");
    world.resume();
    world.write(WORK, "{\"must\": \"lend drills\"}\n");
    world.build(STAGE, "PASS");
    world.resume();
    world
}

#[test]
fn a_gate_shows_the_stage_output_and_a_script_can_pin_it() {
    let world = at_the_gate();
    let shown = world.ok(SHOW);
    assert_eq!(shown["evidence"][0]["sha256"], sha256(world.read(WORK)));
    assert_eq!(shown["tasks"][0]["verdict"], "PASS");
    assert!(world.run(SHOW).stdout.contains("lend drills"));
    let pinned = [
        "approvals",
        "approve",
        GATE,
        "--evidence-sha256",
        shown["evidence_sha256"].as_str().unwrap(),
        "--yes",
    ];
    let changed = world.copy();
    changed.write(WORK, "{}");
    changed.refuses(&pinned, 6, "changed");
    world.ok(&pinned);
}

#[test]
fn work_that_changes_after_its_approval_is_an_item_until_it_is_approved_again() {
    let approved = at_the_gate();
    approved.approve(GATE);
    type Change = fn(&World);
    let changes: [(Change, &str); 3] = [
        (
            |world| world.write(WORK, "{\"must\": \"sell drills\"}\n"),
            "+{\"must\": \"sell",
        ),
        (|world| world.remove(WORK), "-{\"must\": \"lend"),
        (
            |world| world.write(&format!("{WORK}.more"), "and saws\n"),
            "+and saws",
        ),
    ];
    for (change, diff) in changes {
        let world = approved.copy();
        change(&world);
        let items: Vec<_> = world
            .inbox()
            .into_iter()
            .filter(|item| item["type"] == "audit")
            .collect();
        assert!(
            items[0]["diff"].as_str().unwrap().contains(diff),
            "{items:?}"
        );
        assert!(
            world.ok(&[STRICT, &["--no-strict"]].concat())["warnings"][0]
                .as_str()
                .unwrap()
                .contains("has changed since")
        );
        world.fails(&STRICT[..3], 3, "not_approved");
        world.approve(GATE);
        assert_eq!(world.ok(STRICT)["warnings"], json!([]));
    }
}

#[test]
fn a_whole_run_raises_nothing() {
    let stages = [
        "00-environment",
        "01-transcript",
        STAGE,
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
    let world = World::new();
    world.add_run(RUN, &stages);
    let mut approved = Vec::new();
    for stage in stages {
        for item in world.inbox() {
            assert_eq!(item["type"], "approval", "{item}");
            if item["blocking"] == true {
                approved.push(item["ref"].as_str().unwrap().to_owned());
                world.approve(approved.last().unwrap());
            }
        }
        world.ok(&["cockpit", "resume", RUN, "--max-steps", "1", "--yes"]);
        world.write(&format!("@/artifacts/stages/{stage}/notes.md"), stage);
        // The harness validates: some stages need its sandbox.
        world.edit("@/tasks.json", |file| {
            for task in file["tasks"]
                .as_array_mut()
                .unwrap()
                .iter_mut()
                .filter(|task| task["id"] == stage)
            {
                assert_eq!(task["status"], "IN_PROGRESS");
                task["status"] = json!("PASS");
            }
        });
    }
    assert!(approved.len() >= 3, "{approved:?}");
    for reference in approved {
        assert_eq!(
            world.ok(&["approvals", "check", &reference, "--strict"])["warnings"],
            json!([])
        );
    }
}

#[test]
fn a_new_draft_shows_its_diff_from_the_one_that_was_rejected() {
    let world = at_the_gate();
    world.ok(&["approvals", "reject", GATE, "--yes"]);
    world.write(WORK, "{\"must\": \"lend saws\"}\n");
    assert!(
        world.ok(SHOW)["changes"][0]["diff"]
            .as_str()
            .unwrap()
            .contains("-{\"must\": \"lend drills\"}\n+{\"must\": \"lend saws\"}")
    );
    assert!(world.inbox().iter().any(|item| item["artifact"] == GATE));
}

#[test]
fn what_cannot_be_shown_is_named_and_text_stays_text() {
    let world = at_the_gate();
    let file = |name: &str| format!("@/artifacts/stages/{STAGE}/{name}");
    world.write(&file("binary"), b"\xff\xfer\0m\0");
    world.write(&file("huge"), "x".repeat(3 << 20));
    std::fs::write(world.outside().join("secret"), "not for the approver").unwrap();
    std::os::unix::fs::symlink(world.outside().join("secret"), world.path(&file("linked")))
        .unwrap();
    world.write(WORK, "\x1b[2Jrm\u{3164}-rf");
    let shown = world.ok(SHOW);
    let noted: Vec<_> = column(&shown["evidence"], "note")
        .as_array()
        .unwrap()
        .iter()
        .map(Value::is_string)
        .collect();
    assert_eq!(
        noted.iter().filter(|is_noted| **is_noted).count(),
        3,
        "{noted:?}"
    );
    let screen = world.run(SHOW).stdout;
    assert!(
        ["binary", "huge", "linked", r"\u{1b}[2Jrm\u{3164}-rf"]
            .iter()
            .all(|word| screen.contains(word))
    );
    assert!(!screen.contains("not for the approver"));
}

#[test]
fn a_folder_in_the_files_place_is_not_approved() {
    let world = World::new();
    world.remove("@/plan.md");
    world.write("@/specs/plan.md/inside", "");
    assert_ne!(
        world.json(&["approvals", "approve", "plan.md", "--yes"]).0,
        0
    );
    assert_eq!(world.records().len(), 0);
}

#[test]
fn the_first_screen_has_each_risk_and_the_projects_own_files() {
    let world = at_the_gate().with("COLUMNS", "80");
    world.edit(&format!("@/tasks/{STAGE}/builder.json"), |report| {
        report["risks"] = json!(["minor ".repeat(40), "It drops the table"]);
        report["files_modified"] = json!([
            format!(".rstack/runs/{RUN}/{}", "a".repeat(90)),
            "db/migrate.sql"
        ]);
    });
    let screen = world.run(SHOW).stdout;
    let first = screen.split("\n\n").next().unwrap();
    assert!(
        first.contains("It drops the table")
            && first.contains("db/migrate.sql")
            && first.lines().count() < 24,
        "{first}"
    );
    world.edit("@/tasks.json", |file| {
        file["tasks"][0]["status"] = json!("FAIL")
    });
    assert!(world.run(SHOW).stdout.contains("02-requirements FAIL"));
}

#[test]
fn look_alikes_are_spelt_out() {
    let world = World::ready();
    world.write("@/plan.md", "# Plan\n\nLend the\u{a0}drill.\n");
    assert!(
        world
            .run(&["approvals", "show", "plan.md"])
            .stdout
            .contains(r"+Lend the\u{a0}drill.")
    );
    for name in ["pl\u{430}n.md", "план.md"] {
        world.ok(&["approvals", "request", name, "--run", RUN]);
    }
    let inbox = world.run(&["inbox"]).stdout;
    assert!(
        inbox.contains(r"pl\u{430}n.md") && inbox.contains("Approve план.md"),
        "{inbox}"
    );
}

#[test]
fn a_restore_shows_the_text_that_it_would_change() {
    let world = World::spoilt();
    for args in [
        &["approvals", "show", RESTORE][..],
        &["cockpit", "restore", RUN, STAGE, "--dry-run"],
    ] {
        assert!(
            world.run(args).stdout.contains("| -spoilt"),
            "{}",
            world.run(args)
        );
    }
}
