//! Restoring a checkpoint, and undoing that.

use serde_json::{Value, json};

use crate::world::*;

pub const LIVE: &str = "@/artifacts/stages/02-requirements";
pub const SLOT: &str = "@/checkpoints/02-requirements";
pub const RESTORE_IT: &[&str] = &["cockpit", "restore", RUN, STAGE, "--yes"];
pub const UNDO: &[&str] = &["cockpit", "undo", RUN, STAGE, "--yes"];
const QUEUE: &str = ".rstack/approvals.jsonl";

fn edit_entry(world: &World, change: impl FnOnce(&mut Value)) {
    let mut entry = world.lines(QUEUE).remove(0);
    change(&mut entry);
    world.write(QUEUE, format!("{entry}\n"));
}

/// What the Hub writes: the queue entry, and a run record that names no checkpoint.
fn approve_in_the_hub(world: &World, approver: &str, at: &str) {
    edit_entry(world, |entry| {
        (entry["status"], entry["resolvedBy"], entry["resolvedAt"]) =
            (json!("approved"), json!(approver), json!(at))
    });
    let mut record = record("dash-1", RESTORE, "APPROVED", at);
    record["approver"] = json!(approver);
    record["source"] = json!("business-hub");
    record["actor"] = json!({ "name": approver, "tokenVerified": true });
    world.add_record(record);
}

#[track_caller]
fn asks_again(world: &World) {
    let before = world.files(LIVE);
    world.fails(RESTORE_IT, 3, "approval_required");
    assert_eq!(
        (world.files(LIVE), world.status_of(RESTORE)),
        (before, "pending".to_owned())
    );
}

#[test]
fn a_restore_is_asked_for_approved_run_once_and_undone() {
    let world = World::spoilt();
    let spoilt = world.files(LIVE);
    let changes = json!([{ "path": "deep/more.md", "change": "added" }, { "path": "notes.md",
        "change": "changed" }, { "path": "stray.md", "change": "deleted" }]);
    assert_eq!(
        world.ok(&["approvals", "show", RESTORE])["restore"]["changes"],
        changes
    );
    assert_eq!(
        world.lines(QUEUE)[0]["detail"],
        "When it was asked for: deep/more.md added, notes.md changed, stray.md deleted."
    );
    world.refuses(UNDO, 3, "not_eligible");

    world.acting_as("ben").refuses(
        &["approvals", "approve", RESTORE, "--yes"],
        4,
        "self_approval",
    );
    world.approve(RESTORE);
    let record = world.records().pop().unwrap();
    let entry = &world.lines(QUEUE)[0];
    assert!(record["checkpoint_sha256"].is_string() && record.get("artifact_sha256").is_none());
    assert_eq!(
        json!([entry["status"], entry["resolvedBy"]]),
        json!(["approved", "ada"])
    );

    assert_eq!(world.acting_as("ben").ok(RESTORE_IT)["changes"], changes);
    assert_eq!(world.files(LIVE), world.files(SLOT));
    assert_eq!(
        json!([
            world.lines(QUEUE)[0]["status"],
            world.records().pop().unwrap()["status"]
        ]),
        json!(["consumed", "CONSUMED"])
    );
    assert_eq!(
        world.events("cockpit_checkpoint_restored")[0]["approved_by"],
        "ada"
    );

    world.ok(UNDO);
    assert_eq!(world.files(LIVE), spoilt);
    world.refuses(UNDO, 3, "not_eligible");
    asks_again(&world);
    assert_eq!(world.findings(), [""; 0]);
}

#[test]
fn undo_takes_a_manager_and_never_overwrites_later_work() {
    let world = World::spoilt();
    world.approve(RESTORE);
    world.ok(RESTORE_IT);
    world
        .acting_as("ben")
        .with("RSTACK_MANAGERS", "ada")
        .refuses(UNDO, 4, "not_manager");
    world.write(&format!("{LIVE}/later.md"), "new work");
    world.refuses(UNDO, 6, "changed");
}

#[test]
fn a_bad_request_never_spends_the_approval() {
    let world = World::spoilt();
    world.approve(RESTORE);
    world.write(&format!("{SLOT}/notes.md"), "evil\n");
    assert!(
        world
            .refuses(RESTORE_IT, 3, "not_eligible")
            .contains("corrupt_content")
    );
    assert_eq!(
        world.ok(&["cockpit", "status"])["runs"][0]["actions"][1]["enabled"],
        false
    );
    world.refuses(
        &["cockpit", "restore", RUN, "07-code", "--yes"],
        3,
        "not_eligible",
    );
    world.refuses(
        &["cockpit", "restore", RUN, "../x", "--yes"],
        2,
        "invalid_stage",
    );
    world.write(&format!("{SLOT}/notes.md"), "good\n");
    world.ok(RESTORE_IT);
}

#[test]
fn an_approval_fits_only_the_checkpoint_that_was_shown() {
    let world = World::spoilt();
    world.approve(RESTORE);
    world.write(&format!("{SLOT}/notes.md"), "evil\n");
    world.edit(&format!("{SLOT}.manifest.json"), |manifest| {
        manifest["files"][1]["sha256"] = json!(sha256("evil\n"))
    });
    assert_eq!(world.status_of(RESTORE), "changed");

    // The signature does not cover this field, so editing it must not be enough.
    let digest = world.ok(&["approvals", "show", RESTORE])["restore"]["checkpoint_sha256"].clone();
    world.edit("@/approvals.json", |records| {
        records[1]["checkpoint_sha256"] = digest
    });
    asks_again(&world);
}

#[test]
fn an_edited_queue_line_authorises_nothing() {
    let world = World::spoilt();
    let forge = |entry: &mut Value| {
        (entry["status"], entry["resolvedBy"], entry["resolvedAt"]) =
            (json!("approved"), json!("ada"), json!(in_seconds(0)))
    };
    edit_entry(&world, forge);
    asks_again(&world);

    world
        .acting_as("ben")
        .ok(&["approvals", "approve", RESTORE, "--yes"]);
    world.ok(RESTORE_IT);
    world.edit("@/approvals.json", |records| {
        drop(records.as_array_mut().unwrap().pop())
    });
    edit_entry(&world, |entry| {
        forge(entry);
        entry.as_object_mut().unwrap().remove("consumedAt");
    });
    asks_again(&world);
}

#[test]
fn an_approval_from_the_hub_works_if_it_is_a_fair_one() {
    let base = World::spoilt();
    for (approver, at, managers, works) in [
        ("ada", in_seconds(1), "", true),
        ("ada", EARLY.to_owned(), "", false),
        ("ben", in_seconds(1), "", false),
        ("eve", in_seconds(1), "ada", false),
    ] {
        let world = base.copy().with("RSTACK_MANAGERS", managers);
        approve_in_the_hub(&world, approver, &at);
        if works {
            drop(world.ok(RESTORE_IT))
        } else {
            asks_again(&world)
        }
    }
}

#[test]
fn a_sole_operator_may_approve_their_own_restore_and_the_record_says_so() {
    let world = World::spoilt().acting_as("ben");
    world.ok(&["operators", "remove", "ada", "--yes"]);
    // Removing the other operator does not help with what was asked for before.
    world.refuses(
        &["approvals", "approve", RESTORE, "--yes"],
        4,
        "self_approval",
    );
    world.ok(&["approvals", "reject", RESTORE, "--yes"]);
    world.fails(RESTORE_IT, 3, "approval_required");
    world.approve(RESTORE);
    assert_eq!(world.records()[2]["self_approved"], true);
    world.ok(RESTORE_IT);
}

#[test]
fn withdrawing_an_approval_reaches_the_queue_that_the_hub_reads() {
    let world = World::spoilt();
    world.approve(RESTORE);
    world.ok(&["approvals", "reject", RESTORE, "--amend", "--yes"]);
    assert_eq!(world.lines(QUEUE)[0]["status"], "rejected");
    asks_again(&world);
}

#[test]
fn an_empty_checkpoint_is_announced_loudly() {
    let world = World::ready();
    world.resume();
    world.write(&format!("{LIVE}/work.md"), "hours of it");
    let asked = world.acting_as("ben").run(RESTORE_IT).stdout;
    let texts = [
        asked,
        world.read(QUEUE),
        world.run(&["approvals", "show", RESTORE]).stdout,
        world.run(&[RESTORE_IT, &["--dry-run"]].concat()).stdout,
    ];
    assert!(
        texts
            .iter()
            .all(|text| text.contains("THE CHECKPOINT IS EMPTY")),
        "{texts:#?}"
    );
}

#[test]
fn a_restore_that_was_done_is_not_approved_again_unasked() {
    let world = World::spoilt();
    world.approve(RESTORE);
    world.ok(RESTORE_IT);
    world.refuses(
        &["approvals", "approve", RESTORE, "--yes"],
        3,
        "not_eligible",
    );
}

#[test]
fn rejecting_again_closes_a_queue_entry_that_another_writers_rejection_left_approved() {
    let world = World::spoilt();
    world.approve(RESTORE);
    world.add_record(record("app-1", RESTORE, "REJECTED", &in_seconds(1)));
    world.ok(&["approvals", "reject", RESTORE, "--yes"]);
    assert_eq!(world.lines(QUEUE)[0]["status"], "rejected");
}
