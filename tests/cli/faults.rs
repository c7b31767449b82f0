//! Crash, or fill the disk, at every write of a change. Then run the command again.

use rayon::prelude::*;
use serde_json::{Value, json};

use crate::restore::{LIVE, RESTORE_IT, SLOT, UNDO};
use crate::world::*;

const KEYED: [&str; 2] = ["--key", "fault-0001"];

/// `check` gets the project after the second run. That run may wait no time at all for a stale
/// lock.
fn at_every_write(base: &World, args: &[&str], check: impl Fn(&World) + Sync) {
    let base = base
        .with("RSTACK_LOCK_STALE_MS", "600000")
        .with("RSTACKCTL_LOCK_WAIT_MS", "2000");
    let attempt = |world: &World, write: usize, fault: &str| {
        world
            .with("FAILPOINTS", format!("write={write}*off->return({fault})"))
            .run(args)
    };
    let crash_at = |write: usize| {
        let world = base.copy();
        let has_crashed = attempt(&world, write, "crash").code == 137;
        recover(&world, args, &check, &format!("a crash at write {write}"));
        has_crashed
    };
    let writes = (0..).find(|write| !crash_at(*write)).unwrap();
    assert!(writes > 5, "the fail points are not on");
    (0..writes).into_par_iter().for_each(|write| {
        let world = base.copy();
        let output = attempt(&world, write, "full");
        assert!(
            output.code == 0 || output.stderr.contains("no storage space"),
            "write {write}: {output}"
        );
        recover(
            &world,
            args,
            &check,
            &format!("a full disk at write {write}"),
        );
    });
}

fn recover(world: &World, args: &[&str], check: impl Fn(&World), after: &str) {
    // Shown only if a check fails.
    #[allow(clippy::print_stdout)]
    {
        println!("after {after}");
    }
    assert_whole(world);
    assert_eq!(world.findings(), [""; 0]);
    let (code, answer) = world.json(args);
    assert!(code == 0 || code == 3, "{answer}");
    assert_whole(world);
    assert_eq!(world.findings(), [""; 0]);
    check(world);
}

fn assert_whole(world: &World) {
    for name in world.files(".").keys() {
        match name.rsplit('.').next() {
            Some("json") => assert!(
                serde_json::from_str::<Value>(&world.read(name)).is_ok(),
                "{name} is torn"
            ),
            Some("jsonl") => drop(world.lines(name)),
            _ => {}
        }
    }
    assert!(world.path(LIVE).is_dir());
}

fn acts(world: &World, action: &str) -> usize {
    world.ok(&["audit", "log"])["entries"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|entry| entry["action"] == action && entry["outcome"] == "done")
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
fn approve() {
    let base = World::new();
    base.append(".rstack/approvals.jsonl", &entry(STAGE, "plan.md"));
    base.write("@/pipeline-state.json", "{}");
    at_every_write(
        &base,
        &["approvals", "approve", "plan.md", "--yes"],
        |world| {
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
                    acts(world, "approve")
                ],
                [1; 5]
            );
            assert_eq!(
                world.lines(".rstack/approvals.jsonl")[0]["status"],
                "approved"
            );
            assert_eq!(
                world.lines(crate::audit::JOURNAL).pop().unwrap()["entry"]["action"],
                "approve"
            );
        },
    );
}

#[test]
fn an_override_that_was_used_before_the_second_run_is_not_given_again() {
    let (base, approve) = (
        World::exhausted(),
        ["approvals", "approve", OVERRIDE, "--yes"],
    );
    let has_record = |world: &World| world.records().len() == 2;
    let crash_at = |write: usize| {
        Some(base.copy()).inspect(|world| {
            drop(
                world
                    .with("FAILPOINTS", format!("write={write}*off->return(crash)"))
                    .run(&approve),
            )
        })
    };
    let world = (0..).filter_map(crash_at).find(has_record).unwrap();
    world.resume();
    assert_eq!(world.ok(&approve)["approvals"][0]["status"], "consumed");
    assert_eq!(
        column(&world.records().into(), "status"),
        json!(["APPROVED", "APPROVED", "CONSUMED"])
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
        at_every_write(&base, &resolve, |world| {
            assert_eq!(
                world.get("@/decisions.json")["decisions"][0]["resolution"],
                resolution
            );
            assert_eq!(
                [
                    world.events("decision_resolved").len(),
                    successes(world) - 1,
                    acts(world, "resolve")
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
    at_every_write(
        &base,
        &[&["cockpit", "resume", RUN, "--yes"], &KEYED[..]].concat(),
        |world| {
            assert_eq!(
                world
                    .records()
                    .iter()
                    .filter(|record| record["status"] == "CONSUMED")
                    .count(),
                1
            );
            // The override is spent before the claim, so a crash between the two costs it and buys
            // nothing.
            let is_claimed = world.get("@/tasks.json")["tasks"][0]["status"] == "IN_PROGRESS";
            let extra = usize::from(is_claimed);
            assert_eq!(
                [
                    world.events("task_started").len() - 2,
                    world.events("builder_task_prepared").len() - 2,
                    world.events("guardrail_overridden").len()
                ],
                [extra; 3]
            );
            assert_eq!(
                world
                    .read("@/tasks/02-requirements/prompt.md")
                    .contains("attempt 3"),
                is_claimed
            );
            assert_eq!(
                world.status_of(OVERRIDE),
                if is_claimed { "consumed" } else { "pending" }
            );
        },
    );
}

#[test]
fn resume_that_validates() {
    let base = World::ready();
    base.resume();
    let mut contract = contract(STAGE, "PASS");
    contract["cost"] = json!({ "actual_usd": 0.5 });
    base.put("@/tasks/02-requirements/builder.json", &contract);
    base.write(&format!("{LIVE}/notes.md"), "done");
    at_every_write(
        &base,
        &[&["cockpit", "resume", RUN, "--yes"], &KEYED[..]].concat(),
        |world| {
            let once = [
                "task_validated",
                "cost_recorded",
                "stage_completed",
                "stage_checkpoint_saved",
            ]
            .map(|kind| world.events(kind).len());
            assert_eq!((once, world.lines("@/evidence.jsonl").len()), ([1; 4], 1));
            assert_eq!(world.get("@/metrics.json")["cumulative_cost_usd"], 0.5);
            assert_eq!(world.files(SLOT), world.files(LIVE));
            assert_eq!(
                world.ok(&["cockpit", "checkpoints", RUN])["checkpoints"][0]["restorable"],
                true
            );
        },
    );
}

#[test]
fn restore() {
    let base = World::spoilt();
    base.approve(RESTORE);
    let (spoilt, good) = (base.files(LIVE), base.files(SLOT));
    at_every_write(&base, &[RESTORE_IT, &KEYED[..]].concat(), |world| {
        assert!(world.events("cockpit_checkpoint_restored").len() <= 1);
        assert_ne!(world.status_of(RESTORE), "approved");
        if world.files(LIVE) == good {
            world.ok(UNDO);
        }
        assert_eq!(world.files(LIVE), spoilt);
    });
}

#[test]
fn undo() {
    let base = World::spoilt();
    let spoilt = base.files(LIVE);
    base.approve(RESTORE);
    base.ok(RESTORE_IT);
    at_every_write(&base, &[UNDO, &KEYED[..]].concat(), |world| {
        assert_eq!(world.files(LIVE), spoilt)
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
