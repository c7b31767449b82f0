//! Crash, or fill the disk, at every write of a change. The same command must then finish the act.

use rayon::prelude::*;
use serde_json::{Value, json};

use crate::audit::JOURNAL;
use crate::restore::{LIVE, RESTORE_IT, SLOT, UNDO};
use crate::tell;
use crate::world::*;

const RESUME: &[&str] = &["cockpit", "resume", RUN, "--yes"];
const NO_EXCHANGE: &str = "exchange=return";

pub fn failing(world: &World, write: usize, fault: &str, also: &str) -> World {
    world.with(
        "FAILPOINTS",
        format!("{also};write={write}*off->return({fault})"),
    )
}

/// `check` gets the project after the second run, and what both runs printed.
pub fn at_every_write(
    base: &World,
    args: &[&str],
    also: &str,
    check: impl Fn(&World, &str) + Sync,
) {
    // The second run may wait no time at all for a stale lock.
    let base = base
        .with("RSTACK_LOCK_STALE_MS", "600000")
        .with("RSTACKCTL_LOCK_WAIT_MS", "2000")
        .with("FAILPOINTS", also);
    let entries = base.lines(JOURNAL).len();
    let attempt = |write: usize, fault: &str| {
        let world = base.copy();
        let first = failing(&world, write, fault, also).run(args);
        let context = format!("after a {fault} at write {write}: {first}");
        assert!(
            [0, 3, 137].contains(&first.code) || first.stderr.contains("no storage space"),
            "{context}"
        );
        assert_whole(&world, &context);
        let mut printed = first.stdout;
        if first.code != 0
            || world
                .names(".")
                .iter()
                .any(|name| name.contains("pending/"))
        {
            let second = world.run(args);
            // Once the first operator's marker is spent, only the token that was printed counts.
            assert!(
                second.code == 0 || (printed.starts_with("rsk_") && second.code == 6),
                "{context}\nthen {second}"
            );
            printed += &second.stdout;
            assert_whole(&world, &context);
        }
        let litter: Vec<_> = world
            .names(".")
            .into_iter()
            .filter(|name| {
                [".lock", ".tmp", "pending/", ".swap", ".outgoing"]
                    .iter()
                    .any(|mark| name.contains(mark))
            })
            .collect();
        assert_eq!(litter, [""; 0], "{context}");
        let done = world
            .lines(JOURNAL)
            .split_off(entries)
            .into_iter()
            .filter(|line| line["entry"]["outcome"] == "done")
            .count();
        assert!(done <= 1, "{context}");
        check(&world, &printed);
        first.code == 137
    };
    let writes = (0..).find(|write| !attempt(*write, "crash")).unwrap();
    assert!(writes > 5, "the fail points are not on");
    (0..writes).into_par_iter().for_each(|write| {
        attempt(write, "full");
    });
}

fn assert_whole(world: &World, context: &str) {
    for name in &world.names(".") {
        match name.rsplit('.').next() {
            Some("json") => assert!(
                serde_json::from_str::<Value>(&world.read(name)).is_ok(),
                "{name} is torn {context}"
            ),
            Some("jsonl") => drop(world.lines(name)),
            _ => {}
        }
    }
    assert_eq!(world.findings(), [""; 0], "{context}");
}

fn entries(world: &World, action: &str, outcome: &str) -> usize {
    world
        .lines(JOURNAL)
        .iter()
        .filter(|line| line["entry"]["action"] == action && line["entry"]["outcome"] == outcome)
        .count()
}

fn successes(world: &World) -> usize {
    world
        .lines(".rstack/approvals-audit.jsonl")
        .iter()
        .filter(|line| line["outcome"] == "success")
        .count()
}

#[test]
fn approve_and_reject() {
    let base = World::new();
    base.append(".rstack/approvals.jsonl", &entry(STAGE, "plan.md"));
    base.write("@/pipeline-state.json", "{}");
    for (verb, status) in [("approve", "approved"), ("reject", "rejected")] {
        at_every_write(
            &base,
            &["approvals", verb, "plan.md", "--yes"],
            "",
            |world, _| {
                let mappings = world.get("@/traceability.json")["mappings"]
                    .as_array()
                    .unwrap()
                    .len();
                assert_eq!(
                    [
                        world.records().len(),
                        world.events("approval_gate").len(),
                        mappings,
                        successes(world),
                        entries(world, verb, "done")
                    ],
                    [1; 5]
                );
                assert_eq!(world.lines(".rstack/approvals.jsonl")[0]["status"], status);
            },
        );
    }
}

#[test]
fn request_and_add_a_decision() {
    let base = World::new();
    at_every_write(
        &base,
        &["approvals", "request", "go-live", "--run", RUN],
        "",
        |world, _| {
            assert_eq!(
                [
                    world.lines(".rstack/approvals.jsonl").len(),
                    entries(world, "request", "requested")
                ],
                [1; 2]
            );
        },
    );
    at_every_write(
        &base,
        &["decisions", "add", "Which?", "--run", RUN],
        "",
        |world, _| {
            let added = world.get("@/decisions.json")["decisions"]
                .as_array()
                .unwrap()
                .len();
            assert_eq!(
                [
                    added,
                    world.events("decision_added").len(),
                    entries(world, "add_decision", "requested")
                ],
                [1; 3]
            );
        },
    );
}

#[test]
fn an_override_that_was_used_before_the_second_run_is_not_given_again() {
    let base = World::exhausted();
    let approve = ["approvals", "approve", OVERRIDE, "--yes"];
    let crash_at = |write: usize| {
        let world = base.copy();
        failing(&world, write, "crash", "").run(&approve);
        world
    };
    let world = (0..)
        .map(crash_at)
        .find(|world| world.records().len() == 2)
        .unwrap();
    assert!(
        column(&world.inbox().into(), "title")
            .to_string()
            .contains("interrupted")
    );
    world.resume();
    assert_eq!(world.ok(&approve)["approvals"][0]["status"], "consumed");
    assert_eq!(
        column(&world.records().into(), "status"),
        json!(["APPROVED", "APPROVED", "CONSUMED"])
    );
}

#[test]
fn an_intent_that_the_key_did_not_sign_gets_no_proof() {
    let base = World::unenrolled().with(KEY, "key").enrolled();
    let crash_at = |write: usize| {
        let world = base.copy();
        failing(&world, write, "crash", "").run(&["approvals", "approve", "plan.md", "--yes"]);
        world
    };
    let world = (0..)
        .map(crash_at)
        .find(|world| world.records().len() == 1)
        .unwrap();
    let intent = format!(
        ".rstack/ctl/pending/{}",
        world.names(".rstack/ctl/pending")[0]
    );
    world.write(&intent, world.read(&intent).replace("\"ada\"", "\"ben\""));
    world.ok(&["audit", "seal", "--yes"]);
    assert_eq!(
        world.ok(&["approvals", "show", "plan.md"])["approval"]["proof"],
        "none"
    );
}

#[test]
fn decide_and_amend() {
    let base = crate::decisions::undecided();
    for (resolution, closings) in [("Corded", 1), ("Cordless", 2)] {
        let resolve = [
            "decisions",
            "resolve",
            "DEC-001",
            "--resolution",
            resolution,
            "--amend",
            "--yes",
        ];
        at_every_write(&base, &resolve, "", |world, _| {
            assert_eq!(
                world.get("@/decisions.json")["decisions"][0]["resolution"],
                resolution
            );
            assert_eq!(
                [
                    world.events("decision_resolved").len(),
                    successes(world) - 1,
                    entries(world, "resolve", "done")
                ],
                [closings; 3]
            );
        });
        base.ok(&resolve);
    }
}

#[test]
fn resume_that_spends_an_override() {
    let base = World::exhausted();
    base.approve(OVERRIDE);
    at_every_write(&base, RESUME, "", |world, _| {
        assert_eq!(
            world
                .records()
                .iter()
                .filter(|record| record["status"] == "CONSUMED")
                .count(),
            1
        );
        assert_eq!(
            [
                "task_started",
                "builder_task_prepared",
                "guardrail_overridden",
                "cockpit_resume_run"
            ]
            .map(|kind| world.events(kind).len()),
            [3, 3, 1, 4]
        );
        assert!(
            world
                .read("@/tasks/02-requirements/prompt.md")
                .contains("attempt 3")
        );
        assert_eq!(entries(world, "resume", "done"), 4);
    });
}

#[test]
fn resume_that_validates_keeps_a_checkpoint_throughout() {
    let base = World::ready();
    base.write(&format!("{LIVE}/notes.md"), "begun");
    base.resume();
    let mut contract = contract(STAGE, "PASS");
    contract["cost"] = json!({ "actual_usd": 0.5 });
    base.put("@/tasks/02-requirements/builder.json", &contract);
    base.write(&format!("{LIVE}/notes.md"), "done");
    at_every_write(
        &base,
        &[RESUME, &["--key", "fault-0001"]].concat(),
        "",
        |world, _| {
            let once = [
                "task_validated",
                "cost_recorded",
                "stage_completed",
                "stage_checkpoint_saved",
            ]
            .map(|kind| world.events(kind).len());
            assert_eq!(
                (
                    once,
                    world.lines("@/evidence.jsonl").len(),
                    entries(world, "resume", "done")
                ),
                ([1; 4], 1, 2)
            );
            assert_eq!(world.get("@/metrics.json")["cumulative_cost_usd"], 0.5);
            assert_eq!(world.files(SLOT), world.files(LIVE));
            assert_eq!(
                world.ok(&["cockpit", "checkpoints", RUN])["checkpoints"][0]["restorable"],
                true
            );
        },
    );
}

fn restore_and_undo(also: &str) {
    let base = World::spoilt();
    base.approve(RESTORE);
    let spoilt = base.files(LIVE);
    let good = base.files(SLOT);
    at_every_write(&base, RESTORE_IT, also, |world, _| {
        assert_eq!(
            [
                world.events("cockpit_checkpoint_restored").len(),
                entries(world, "restore", "done"),
                world.records().len() - 2
            ],
            [1; 3]
        );
        assert_eq!(
            (
                world.files(LIVE),
                world.files(".rstack/ctl/kept/run-1/02-requirements/1/files")
            ),
            (good.clone(), spoilt.clone())
        );
    });
    base.ok(RESTORE_IT);
    at_every_write(&base, UNDO, also, |world, _| {
        assert_eq!(
            (
                world.files(LIVE),
                world.events("cockpit_restore_undone").len(),
                entries(world, "undo", "done")
            ),
            (spoilt.clone(), 1, 1)
        );
    });
}

#[test]
fn restore_and_undo_in_one_step() {
    restore_and_undo("");
}

#[test]
fn restore_and_undo_where_folders_cannot_be_swapped() {
    restore_and_undo(NO_EXCHANGE);
}

#[test]
fn no_token_is_lost() {
    let first = World::unenrolled();
    first.write(".rstack/allow-first-operator", "");
    for (base, step, name) in [
        (World::new(), "rotate", "ada"),
        (World::new(), "add", "cy"),
        (first, "add", "ada"),
    ] {
        let before = entries(&base, &format!("{step}_operator"), "done");
        at_every_write(
            &base,
            &["operators", step, name, "--yes"],
            "",
            |world, printed| {
                assert_eq!(
                    entries(world, &format!("{step}_operator"), "done"),
                    before + 1
                );
                world
                    .with(TOKEN, printed.lines().last().unwrap())
                    .ok(&["audit", "seal", "--yes"]);
            },
        );
    }
}

#[test]
fn the_agent_is_told_once() {
    let told_once = |world: &World, _: &str| {
        assert_eq!(
            tell::task(world)["description"]
                .as_str()
                .unwrap()
                .matches(tell::WORDS)
                .count(),
            1
        )
    };
    at_every_write(
        &World::new(),
        &[
            "approvals",
            "approve",
            "plan.md",
            "--tell",
            tell::WORDS,
            "--yes",
        ],
        "",
        told_once,
    );
    at_every_write(
        &tell::waiting_on_a_person(World::new()),
        &[tell::REOPEN, &["--key", "reopen-0001"]].concat(),
        "",
        |world, printed| {
            told_once(world, printed);
            assert_eq!(world.events("task_reopened").len(), 1);
        },
    );
}

#[test]
fn init() {
    at_every_write(&World::new(), &["init", "--yes"], "", |world, _| {
        assert_eq!(entries(world, "init", "done"), 1);
        assert_eq!(world.ok(&["init", "--yes"])["created"], json!([]));
    });
}

#[test]
fn remove_and_seal() {
    let base = World::new();
    at_every_write(
        &base,
        &["operators", "remove", "ben", "--yes"],
        "",
        |world, _| assert_eq!(entries(world, "remove_operator", "done"), 1),
    );
    at_every_write(&base, &["audit", "seal", "--yes"], "", |world, _| {
        assert_eq!(
            [
                entries(world, "seal", "done"),
                entries(world, "seal", "noted")
            ],
            [1; 2]
        )
    });
}

#[test]
fn an_error_after_the_gate_opened_says_so_and_is_not_logged_as_a_refusal() {
    let base = World::new();
    let fail_at = |write: usize| {
        let world = base.copy();
        let (_, answer) = world
            .with("FAILPOINTS", format!("write={write}*off->1*return(full)"))
            .json(&["approvals", "approve", "plan.md", "--yes"]);
        (world.records().len() == 1).then_some((world, answer))
    };
    let (world, answer) = (0..).find_map(fail_at).unwrap();
    assert!(
        answer["error"]["message"]
            .as_str()
            .unwrap()
            .starts_with("plan.md was approved, but then"),
        "{answer}"
    );
    assert_eq!(
        column(
            &world.ok(&["audit", "log", "--run", RUN])["entries"],
            "outcome"
        ),
        json!(["done"])
    );
}
