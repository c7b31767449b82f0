//! What the inbox lists, and in what order.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use crate::world::*;

#[test]
fn the_demo_has_every_kind_of_gate_and_each_next_command_closes_its_item() {
    let world = World::demo();
    let items = Value::from(world.inbox());
    assert_eq!(
        column(&items, "blocking"),
        json!([true, true, true, true, false, false, false, false, false])
    );
    assert_eq!(items[0]["severity"], "critical");
    for item in items.as_array().unwrap() {
        let mut words: Vec<_> = item["next"]
            .as_str()
            .unwrap()
            .split(' ')
            .skip(1)
            .chain(["--yes"])
            .collect();
        if item["type"] == "decision" {
            words.extend(["--resolution", "SAML"]);
        }
        world.ok(&words);
    }
    assert_eq!(
        column(&world.inbox().into(), "title"),
        json!(["Run the approved restore of 00-environment"])
    );
    world.ok(&["cockpit", "restore", "search", "00", "--yes"]);
    assert_eq!(world.inbox().len(), 0);
    assert_eq!(world.findings(), [""; 0]);
    world.refuses(&["demo", "."], 6, "already_resolved");
}

#[test]
fn each_count_is_what_its_filter_shows_and_a_limit_says_what_it_cut() {
    let world = World::demo();
    world.write(".rstack/budget.json", r#"{"run_budget_usd": "lots"}"#);
    for (filter, count) in world.ok(&[])["counts"].as_object().unwrap() {
        assert_eq!(
            &json!(
                world.ok(&["inbox", "--filter", filter])["items"]
                    .as_array()
                    .unwrap()
                    .len()
            ),
            count,
            "{filter}"
        );
        assert_ne!(count, 0, "{filter}");
    }
    let cut = world.ok(&["inbox", "--limit", "2"]);
    assert_eq!(
        json!([cut["items"].as_array().unwrap().len(), cut["omitted"]]),
        json!([2, 8])
    );
}

#[test]
fn signals_about_one_gate_are_one_item_and_each_artifact_is_its_own() {
    let exhausted = World::exhausted();
    assert_eq!(
        column(&exhausted.ok(&["inbox"])["items"], "artifact"),
        json!([OVERRIDE])
    );

    let world = World::empty();
    world.add_run(RUN, &["07-code"]);
    world.append(".rstack/approvals.jsonl", &entry("07-code", "plan.md"));
    world.add_record(record("lower", "plan.md", "approved", EARLY));
    let items = Value::from(world.inbox());
    assert_eq!(
        column(&items, "artifact"),
        json!(["plan.md", "architecture.md", "requirements.json"])
    );
    assert_eq!(
        column(&items, "availability"),
        json!(["invalid", "available", "available"])
    );
}

#[test]
fn a_gate_blocks_only_once_the_run_cannot_move_without_it() {
    let world = World::new();
    world.add_run(RUN, &["05-jira", "06-architecture"]);
    world.approve("plan.md");
    world.resume();
    assert_eq!(
        json!([world.inbox()[0]["artifact"], world.inbox()[0]["blocking"]]),
        json!(["requirements.json", false])
    );
    world.build("05-jira", "PASS");
    assert_eq!(world.resume()["stopped_on"], "pending_approval");
    assert_eq!(world.inbox()[0]["blocking"], true);
}

#[test]
fn failed_tasks_say_what_can_be_done() {
    let world = World::ready();
    for (status, blocking, next) in [
        ("FAIL", false, json!("rstackctl runs show run-1")),
        (
            "NEEDS_CONTEXT",
            true,
            json!("rstackctl cockpit reopen run-1 02-requirements"),
        ),
    ] {
        world.edit("@/tasks.json", |file| {
            file["tasks"][0]["status"] = json!(status)
        });
        let item = &world.inbox()[0];
        assert_eq!(
            json!([item["type"], item["blocking"], item["next"]]),
            json!(["failure", blocking, next])
        );
    }
}

#[test]
fn a_damaged_file_is_an_item_with_its_line_and_hides_no_other_run() {
    let world = World::new();
    world.add_run("run-2", &[STAGE]);
    world.write("@/tasks.json", "{\n  \"tasks\": [\n    oops\n");
    world.write(".rstack/approvals.jsonl", "\nnot json\n");
    let items = Value::from(world.inbox());
    let sources = column(&items, "source");
    assert_eq!(
        sources[0],
        json!({ "path": ".rstack/runs/run-1/tasks.json", "line": 3 })
    );
    assert_eq!(
        json!([items[1]["run_id"], items[1]["artifact"]]),
        json!(["run-2", "plan.md"])
    );
    assert_eq!(
        sources[2],
        json!({ "path": ".rstack/approvals.jsonl", "line": 2 })
    );
}

#[test]
fn alerts_concern_unfinished_runs_and_use_the_projects_budget() {
    let world = World::ready();
    world.put(
        ".rstack/budget.json",
        &json!({ "run_budget_usd": 2, "daily_budget_usd": 4 }),
    );
    world.put("@/metrics.json", &json!({ "cumulative_cost_usd": 2.5 }));
    world.append(
        "@/events.jsonl",
        &json!({ "ts": in_seconds(60), "type": "cost_recorded", "usd": 3 }),
    );
    world.append(
        "@/events.jsonl",
        &json!({ "ts": EARLY, "type": "cost_recorded", "usd": 100 }),
    );
    let alerts = || world.ok(&["guardrails"])["alerts"].clone();
    assert_eq!(
        column(&alerts(), "type"),
        json!(["cost_threshold", "stalled_run", "daily_cost"])
    );
    assert_eq!(
        column(&alerts(), "level"),
        json!(["critical", "warn", "warn"])
    );
    assert_eq!(world.ok(&["inbox"])["counts"]["blocking"], 0);

    world.edit("@/tasks.json", |file| {
        file["tasks"][0]["status"] = json!("PASS")
    });
    world.edit("@/manifest.json", |manifest| {
        manifest["status"] = json!("DONE")
    });
    assert_eq!(column(&alerts(), "type"), json!(["daily_cost"]));
}

#[test]
fn settings_that_rstack_would_not_use_are_items() {
    let world = World::ready();
    world.put(
        ".rstack/rstack.config.json",
        &json!({ "profile": "big",
        "guardrails": { "maxTaskAttempts": -1, "maxAttempts": 3, "maxMessagesPerTask": null },
        "checkpoints": null }),
    );
    let titles = column(&world.inbox().into(), "title");
    insta::assert_snapshot!(format!("{titles:#}"));
}

#[test]
fn the_project_is_found_from_a_subfolder_and_a_foreign_state_dir_is_refused() {
    let world = World::new();
    world.write("src/deep/file", "");
    assert!(
        world
            .command(&["inbox"])
            .current_dir(world.path("src/deep"))
            .output()
            .unwrap()
            .status
            .success()
    );
    world.with("RSTACK_STATE_DIR", ".rstack").ok(&["inbox"]);
    world
        .with("RSTACK_STATE_DIR", world.outside())
        .fails(&["inbox"], 2, "usage");
    World::empty().fails(&["inbox"], 5, "not_found");
    World::empty()
        .with("RSTACK_PROJECT_ROOT", &world.root)
        .ok(&["inbox"]);
    world.fails(&["inbox", "--no-such-flag"], 2, "usage");
}

#[test]
fn all_projects_judges_each_by_its_own_policy() {
    let here = World::ready();
    let there = World::new();
    there.write(".rstack/policy.json", "{}");
    let world = here.with("RSTACK_REGISTRY_DIR", here.outside());
    std::fs::write(
        here.outside().join("known-projects.json"),
        json!([there.root, here.root, "/no/such/project", 7]).to_string(),
    )
    .unwrap();

    let inbox = world.ok(&["inbox", "--all-projects"]);
    assert_eq!(column(&inbox["items"], "project"), json!([there.root]));
    assert_eq!(
        inbox["warnings"],
        json!(["the known project /no/such/project has vanished"])
    );
    assert_eq!(
        column(
            &world.ok(&["cockpit", "status", "--all-projects"])["runs"],
            "project"
        ),
        json!([here.root])
    );
    let next: Vec<_> = inbox["items"][0]["next"]
        .as_str()
        .unwrap()
        .split(' ')
        .skip(1)
        .chain(["--yes"])
        .collect();
    assert_eq!(next[..2], ["-C", there.root.to_str().unwrap()]);
    world.fails(&next, 4, "unauthenticated");
    world.with(TOKEN, there.token("ada")).ok(&next);
}

#[test]
fn watch_prints_one_object_a_line_for_each_change() {
    let world = World::new();
    let mut watching = world.spawn(&["inbox", "--watch", "--json"]);
    let mut lines = BufReader::new(watching.stdout.take().unwrap()).lines();
    let mut await_open = |count: usize| {
        let counts = lines.by_ref().map(|line| {
            serde_json::from_str::<Value>(&line.unwrap()).unwrap()["counts"]["all"].clone()
        });
        assert!(counts.take(5).any(|open| open == count));
    };
    await_open(1);
    world.approve("plan.md");
    await_open(0);
    world.add_run("run-2", &[STAGE]);
    await_open(1);
    world.write("@/plan.md", "Edited");
    await_open(2);
    watching.kill().unwrap();
    watching.wait().unwrap();
}

#[test]
fn many_runs_need_few_file_handles() {
    let world = World::empty();
    (0..300).for_each(|n| world.add_run(&format!("run-{n}"), &[STAGE]));
    let output = world
        .program("sh")
        .args(["-c", r#"ulimit -n 64 && exec "$0" inbox --json"#, PROGRAM])
        .env("RAYON_NUM_THREADS", "8")
        .output()
        .unwrap();
    let inbox: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        json!([inbox["counts"]["blocking"], inbox["warnings"]]),
        json!([300, []])
    );
}

#[test]
fn a_listing_too_long_to_hold_unpacked_is_whole_in_order_and_lined_up() {
    let world = World::new();
    let count = 4200;
    // Newest first, so that the order of the file is no help.
    let line = |number: i64| {
        let mut line = entry("", &format!("gate-{number}"));
        line["ts"] = in_seconds(-60 * number).into();
        format!("{line}\n")
    };
    world.write(
        ".rstack/approvals.jsonl",
        (0..count).map(line).collect::<String>(),
    );
    let oldest_first = (0..count).rev().map(|number| format!("gate-{number}"));
    let expected: Value = ["plan.md".to_owned()]
        .into_iter()
        .chain(oldest_first)
        .collect();
    for (command, key) in [("inbox", "items"), ("approvals", "approvals")] {
        let answer: Value = serde_json::from_str(&world.run(&[command, "--json"]).stdout).unwrap();
        assert_eq!(column(&answer[key], "artifact"), expected);
        let first = &answer[key][1];
        let next = format!(
            "rstackctl approvals approve {}",
            first["ref"].as_str().unwrap()
        );
        assert_eq!(first["next"], next);
        assert_eq!(first.get("remedy"), None);
    }

    let table = world.run(&["approvals"]).stdout;
    let proof_column = table.find("PROOF").unwrap();
    assert_eq!(table.lines().count(), 4202);
    for row in table.lines().skip(1) {
        assert_eq!(&row[proof_column - 1..][..2], " -", "{row}");
    }

    // On a screen, each thousand rows share out the width afresh, under their own header.
    let fitted = world.with("COLUMNS", "120").run(&["approvals"]).stdout;
    assert_eq!(fitted.matches("PROOF").count(), 5);
}
