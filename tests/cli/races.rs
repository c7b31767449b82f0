//! Many processes at once, ours and RStack's.

use std::fs::{self, File};
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::world::*;

const QUEUE: &str = ".rstack/approvals.jsonl";

/// Start them all, then give each one's exit code and answer.
fn race(world: &World, commands: impl IntoIterator<Item = Vec<String>>) -> Vec<(i32, Value)> {
    let world = world.with("RSTACKCTL_LOCK_WAIT_MS", "120000");
    let start = |words: Vec<String>| {
        world.spawn(
            &words
                .iter()
                .map(String::as_str)
                .chain(["--yes", "--json"])
                .collect::<Vec<_>>(),
        )
    };
    let children: Vec<_> = commands.into_iter().map(start).collect();
    let finish = |child: std::process::Child| Output::from(child.wait_with_output().unwrap());
    children
        .into_iter()
        .map(finish)
        .map(|output| (output.code, serde_json::from_str(&output.stdout).unwrap()))
        .collect()
}

fn words(line: String) -> Vec<String> {
    line.split(' ').map(String::from).collect()
}

/// Rewrite a file as RStack does: its lock is a file made exclusively, and nothing more.
fn as_rstack(world: &World, name: &str, rewrite: impl FnOnce(String) -> String) {
    let lock = world.path(&format!("{name}.lock"));
    let mut held = std::iter::repeat_with(|| {
        File::create_new(&lock).inspect_err(|_| std::thread::yield_now())
    })
    .flatten()
    .next()
    .unwrap();
    write!(held, r#"{{"pid":1,"ts":"{EARLY}","token":"1.2.3"}}"#).unwrap();
    let text = rewrite(world.read(name));
    std::thread::yield_now();
    world.write(&format!("{name}.tmp.1.1"), text);
    fs::rename(world.path(&format!("{name}.tmp.1.1")), world.path(name)).unwrap();
    fs::remove_file(lock).unwrap();
}

/// Run `race` while RStack adds records and queue entries of its own. Gives how many of each it
/// added.
fn beside_rstack(world: &World, race: impl FnOnce()) -> usize {
    let is_over = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let rstack = scope.spawn(|| {
            let add = |n: usize| {
                let name = format!("theirs-{n}");
                as_rstack(world, "@/approvals.json", |text| {
                    let records: Vec<Value> = serde_json::from_str(&text).unwrap_or_default();
                    format!(
                        "{:#}",
                        records
                            .into_iter()
                            .chain([record(&name, &name, "REJECTED", EARLY)])
                            .collect::<Value>()
                    )
                });
                as_rstack(world, QUEUE, |text| {
                    format!("{text}{}\n", entry(STAGE, &name))
                });
                // A reader between the writes, which also leaves the locks free for a moment.
                world.run(&["runs", "list"]);
            };
            (0..)
                .map(add)
                .take_while(|()| !is_over.load(Ordering::SeqCst))
                .count()
                + 1
        });
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(race));
        is_over.store(true, Ordering::SeqCst);
        outcome.unwrap();
        rstack.join().unwrap()
    })
}

#[test]
fn sixteen_different_approvals_all_land_and_verify_raises_no_alarm_meanwhile() {
    let world = World::new();
    (0..16).for_each(|n| world.append(QUEUE, &entry(STAGE, &format!("doc-{n}"))));
    let theirs = beside_rstack(&world, || {
        std::thread::scope(|scope| {
            let approving = scope.spawn(|| {
                race(
                    &world,
                    (0..16).map(|n| words(format!("approvals approve doc-{n}"))),
                )
            });
            while !approving.is_finished() {
                assert_eq!(world.findings(), [""; 0]);
            }
            assert!(approving.join().unwrap().iter().all(|(code, _)| *code == 0));
        });
    });
    let ids: std::collections::HashSet<_> = world
        .records()
        .iter()
        .map(|record| record["id"].to_string())
        .collect();
    assert_eq!(
        (ids.len(), world.lines(QUEUE).len()),
        (16 + theirs, 16 + theirs)
    );
    assert_eq!(
        world
            .lines(QUEUE)
            .iter()
            .filter(|entry| entry["status"] == "approved")
            .count(),
        16
    );
    assert_eq!(
        world.ok(&["audit", "verify"])["runs"][0]["trusted"]
            .as_array()
            .unwrap()
            .len(),
        16
    );
}

#[test]
fn sixteen_approvals_of_one_request_leave_one_record() {
    let world = World::new();
    let theirs = beside_rstack(&world, || {
        let answers = race(
            &world,
            (0..16).map(|_| words("approvals approve plan.md".into())),
        );
        assert!(answers.iter().all(|(code, _)| *code == 0), "{answers:?}");
        assert_eq!(
            answers
                .iter()
                .filter(|(_, answer)| answer["approvals"][0]["already"] == false)
                .count(),
            1
        );
    });
    assert_eq!(
        (world.records().len(), world.events("approval_gate").len()),
        (1 + theirs, 1)
    );
}

#[test]
fn eight_resumes_with_one_key_have_one_effect() {
    let world = World::ready();
    let answers = race(
        &world,
        (0..8).map(|_| words("cockpit resume run-1 --key nightly-0001".into())),
    );
    assert_eq!(
        answers
            .iter()
            .filter(|(_, answer)| answer["replayed"] == false)
            .count(),
        1
    );
    assert!(
        answers
            .iter()
            .all(|(code, answer)| *code == 0 || answer["error"]["code"] == "in_progress"),
        "{answers:?}"
    );
    assert_eq!(world.events("task_started").len(), 1);
}

#[test]
fn eight_resumes_with_different_keys_claim_once_and_spend_an_override_once() {
    let world = World::exhausted();
    world.approve(OVERRIDE);
    let answers = race(
        &world,
        (0..8).map(|n| words(format!("cockpit resume run-1 --key racer-000{n}"))),
    );
    assert_eq!(
        answers.iter().filter(|(code, _)| *code == 0).count(),
        1,
        "{answers:?}"
    );
    assert_eq!(
        column(&world.records().into(), "status"),
        json!(["APPROVED", "APPROVED", "CONSUMED"])
    );
    assert_eq!(
        (
            world.events("task_started").len(),
            world.events("guardrail_overridden").len()
        ),
        (3, 1)
    );
}

#[test]
fn eight_restores_spend_one_approval_once() {
    let world = World::spoilt();
    world.approve(RESTORE);
    let answers = race(
        &world,
        (0..8).map(|_| words(format!("cockpit restore run-1 {STAGE}"))),
    );
    assert_eq!(
        answers.iter().filter(|(code, _)| *code == 0).count(),
        1,
        "{answers:?}"
    );
    assert_eq!(world.events("cockpit_checkpoint_restored").len(), 1);
}

#[test]
fn a_fresh_lock_is_never_stolen_and_a_stale_one_is() {
    let world = World::new()
        .with("RSTACKCTL_LOCK_WAIT_MS", "200")
        .with("RSTACK_LOCK_STALE_MS", "600000");
    let approve = ["approvals", "approve", "plan.md", "--yes"];
    // Neither a pid that is dead, nor our own mark from another host, says that the holder is gone.
    for holder in [
        json!({ "pid": 4_000_000, "token": "t" }),
        json!({ "pid": 1, "token": "t", "rstackctl_host": "elsewhere" }),
    ] {
        world.put("@/approvals.json.lock", &holder);
        world.fails(&approve, 6, "locked");
        assert_eq!(
            (world.get("@/approvals.json.lock"), world.records().len()),
            (holder, 0)
        );
    }
    File::open(world.path("@/approvals.json.lock"))
        .unwrap()
        .set_modified(std::time::SystemTime::UNIX_EPOCH)
        .unwrap();
    world.ok(&approve);
    assert!(
        !world
            .files(".")
            .keys()
            .any(|name| name.contains(".lock") || name.contains(".tmp"))
    );
}

#[test]
fn a_lock_on_any_file_of_a_change_stops_it_before_its_first_write() {
    let base = World::exhausted()
        .with("RSTACKCTL_LOCK_WAIT_MS", "50")
        .with("RSTACK_LOCK_STALE_MS", "600000");
    let approved = base.copy();
    approved.approve(OVERRIDE);
    for file in [
        QUEUE,
        "@/events.jsonl",
        "@/traceability.json",
        "@/pipeline-state.json",
    ] {
        for (world, args) in [
            (base.copy(), ["approvals", "approve", OVERRIDE, "--yes"]),
            (approved.copy(), ["cockpit", "resume", RUN, "--yes"]),
        ] {
            world.write(&format!("{file}.lock"), "");
            world.refuses(&args, 6, "locked");
        }
    }
}
