//! Who is known to stand behind an answer.

use serde_json::{Value, json};

use crate::audit::JOURNAL;
use crate::world::*;

const CHECK: &[&str] = &["approvals", "check", "plan.md"];
const NO_STRICT: &[&str] = &["approvals", "check", "plan.md", "--no-strict"];
const STRICT: &[&str] = &["approvals", "check", "plan.md", "--strict"];

/// What the governed agent's `sdlc_approve` leaves, under a manager's name.
pub fn forge(world: &World, artifact: &str) {
    let mut forged = record(
        &format!("app-{}", world.records().len()),
        artifact,
        "APPROVED",
        &in_seconds(0),
    );
    forged["actor"] = json!({ "name": "ben", "via": "tool", "tokenVerified": false });
    world.add_record(forged);
}

fn proof(world: &World, id: &str) -> Value {
    world.ok(&["approvals", "show", id])["approval"]["proof"].clone()
}

fn audit_items(world: &World) -> Vec<Value> {
    world
        .inbox()
        .into_iter()
        .filter(|item| item["type"] == "audit")
        .collect()
}

fn unproven(world: &World) -> usize {
    let (_, verified) = world.json(&["audit", "verify"]);
    verified["unproven"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|doubt| doubt["code"] == "no_proof")
        .count()
}

#[test]
fn an_agents_approval_is_unproven_until_an_operator_countersigns_it() {
    let world = World::new();
    assert_eq!(proof(&world, "plan.md"), Value::Null);
    forge(&world, "plan.md");
    assert_eq!(
        json!([world.status_of("plan.md"), proof(&world, "plan.md")]),
        json!(["approved", "none"])
    );
    assert!(
        world.ok(NO_STRICT)["warnings"][0]
            .as_str()
            .unwrap()
            .contains("nothing shows that ben")
    );
    world.fails(STRICT, 3, "not_approved");
    world.fails(
        &["approvals", "wait", "plan.md", "--strict", "--timeout", "0"],
        124,
        "timeout",
    );
    world.ok(&["audit", "seal", "--yes"]);
    assert_eq!((audit_items(&world).len(), unproven(&world)), (1, 1));

    world.without(TOKEN).refuses(
        &["approvals", "approve", "plan.md", "--yes"],
        4,
        "unauthenticated",
    );
    let signed = &world.approve("plan.md")["approvals"][0];
    assert_eq!(
        json!([
            signed["resolved_by"],
            signed["proof"],
            signed["countersigns"]
        ]),
        json!(["ada", "token", "ben"])
    );
    assert_eq!(world.ok(STRICT)["warnings"], json!([]));
    assert_eq!((audit_items(&world).len(), unproven(&world)), (0, 0));
    assert_eq!(
        column(
            &world.ok(&["audit", "log", "--run", RUN])["entries"],
            "proof"
        ),
        json!(["none", null, "token"])
    );
}

#[test]
fn withdrawing_closes_the_item_too() {
    let world = World::new();
    forge(&world, "plan.md");
    world.ok(&["approvals", "reject", "plan.md", "--amend", "--yes"]);
    assert_eq!((audit_items(&world).len(), unproven(&world)), (0, 0));
}

#[test]
fn countersigning_never_buys_a_used_override_another_attempt() {
    let world = World::exhausted();
    forge(&world, OVERRIDE);
    world.add_record(record("app-used", OVERRIDE, "CONSUMED", &in_seconds(0)));
    world.edit("@/tasks.json", |tasks| {
        tasks["tasks"][0]["status"] = json!("IN_PROGRESS")
    });
    assert_eq!(audit_items(&world).len(), 1);
    let records = world.records();
    for already in [false, true] {
        let answer = &world.approve(OVERRIDE)["approvals"][0];
        assert_eq!(
            json!([answer["status"], answer["proof"], answer["already"]]),
            json!(["consumed", "token", already])
        );
    }
    assert_eq!((world.records(), audit_items(&world).len()), (records, 0));
}

#[test]
fn what_was_there_before_the_first_operator_is_no_item_and_backdating_does_not_pass_for_it() {
    let world = World::unenrolled();
    forge(&world, "plan.md");
    let world = world.enrolled();
    assert_eq!((audit_items(&world).len(), unproven(&world)), (0, 0));
    world.fails(STRICT, 3, "not_approved");
    world.add_record(record("app-old", "handoff.md", "APPROVED", EARLY));
    world.remove(".rstack/ctl/operators.json");
    assert_eq!(
        column(&audit_items(&world.enrolled()).into(), "artifact"),
        json!(["handoff.md"])
    );
}

#[test]
fn finishing_a_run_hides_no_unproven_approval() {
    let world = World::new();
    forge(&world, "plan.md");
    world.edit("@/tasks.json", |tasks| {
        tasks["tasks"][0]["status"] = json!("PASS")
    });
    world.edit("@/manifest.json", |manifest| {
        manifest["status"] = json!("DONE")
    });
    assert_eq!((audit_items(&world).len(), unproven(&world)), (1, 1));
}

#[test]
fn a_copied_act_id_proves_nothing_and_hides_nothing() {
    let world = World::ready();
    let mut copy = world.records()[0].clone();
    copy["id"] = json!("cli-copy");
    copy["artifact"] = json!("handoff.md");
    copy.as_object_mut().unwrap().remove("artifact_sha256");
    world.add_record(copy);
    assert_eq!(proof(&world, "handoff.md"), "none");
    assert_eq!(
        column(
            &world.ok(&["audit", "log", "--run", RUN])["entries"],
            "target"
        )
        .as_array()
        .unwrap()
        .len(),
        2
    );
    assert!(world.findings()[0].starts_with("record_copied"));
}

#[test]
fn the_hubs_word_is_strict_only_with_a_signature_over_its_own_id() {
    use hmac::{KeyInit, Mac};

    for (id, key, exit) in [("dash-1", "key", 0), ("app-1", "key", 3), ("dash-1", "", 3)] {
        let world = World::unenrolled().with(KEY, key).enrolled();
        let mut hub = record(id, "plan.md", "APPROVED", EARLY);
        let payload = json!([
            "rstack-approval-v1",
            "plan.md",
            "APPROVED",
            RUN,
            id,
            EARLY,
            "ben",
            ""
        ])
        .to_string();
        let mac = hmac::Hmac::<sha2::Sha256>::new_from_slice(b"key")
            .unwrap()
            .chain_update(payload);
        hub["source"] = json!("business-hub");
        hub["actor"] = json!({ "name": "ben", "tokenVerified": true });
        hub["sig"] = json!(hex::encode(mac.finalize().into_bytes()));
        world.add_record(hub);
        world.ok(NO_STRICT);
        assert_eq!(
            (proof(&world, "plan.md"), world.json(STRICT).0),
            (json!("hub"), exit),
            "{id} {key}"
        );
    }
}

#[test]
fn a_journal_entry_that_the_key_did_not_sign_proves_nothing() {
    let world = World::unenrolled().with(KEY, "key").enrolled();
    world.approve("plan.md");
    world.edit_lines(JOURNAL, |lines| {
        let last = lines.pop().unwrap();
        lines.push(format!("{}}}", last.split_once(r#","mac""#).unwrap().0));
    });
    assert_eq!(proof(&world, "plan.md"), "none");
}

#[test]
fn proof_does_not_depend_on_the_index() {
    let world = World::ready();
    for text in ["", "junk"] {
        world.write(".rstack/ctl/journal-index.v2", text);
        assert_eq!(proof(&world, "plan.md"), "token");
    }
}

#[test]
fn a_decision_that_an_agent_closed_is_an_item_whose_command_countersigns_it() {
    let world = crate::decisions::undecided();
    world.edit("@/decisions.json", |file| {
        let decision = &mut file["decisions"][0];
        decision["status"] = json!("resolved");
        decision["resolution"] = json!("It's $(cheap)");
        decision["resolved_by"] = json!("ben");
    });
    let show = || world.ok(&["decisions", "show", "DEC-001"])["decision"].clone();
    assert_eq!(show()["proof"], "none");
    let next = audit_items(&world)[0]["next"]
        .as_str()
        .unwrap()
        .replacen("rstackctl", PROGRAM, 1);
    assert!(
        world
            .program("sh")
            .args(["-c", &format!("{next} --yes")])
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!(
        json!([show()["proof"], show()["resolved_by"], show()["resolution"]]),
        json!(["token", "ada", "It's $(cheap)"])
    );
    assert_eq!((audit_items(&world).len(), world.findings().len()), (0, 0));
}

#[test]
fn the_hubs_own_writes_have_proof_too() {
    let world = World::demo();
    assert_eq!(
        world.ok(&[
            "approvals",
            "approve",
            "env-write:PAYMENTS_API_KEY",
            "--yes"
        ])["approvals"][0]["proof"],
        "token"
    );
    world.edit_lines(".rstack/approvals.jsonl", |lines| {
        let last = lines.last_mut().unwrap();
        *last = last.replace("PAYMENTS", "ADMIN");
    });
    assert_eq!(proof(&world, "env-write:ADMIN_API_KEY"), "none");
}

#[test]
fn the_log_has_the_digest_the_proof_and_the_entrys_number() {
    let world = World::ready();
    let csv = world.run(&["audit", "log", "--run", RUN, "--csv"]).stdout;
    assert!(
        csv.contains(&format!(
            r#""{}","token","6","{}""#,
            sha256(world.read("@/plan.md")),
            sha256(world.get(".rstack/policy.json").to_string())
        )),
        "{csv}"
    );
    let count = |args: &[&str]| {
        world
            .with("TZ", "Asia/Tokyo")
            .ok(&[&["audit", "log", "--run", RUN], args].concat())["entries"]
            .as_array()
            .unwrap()
            .len()
    };
    let soon = in_seconds(3600 + 9 * 3600).replace('T', " ");
    assert_eq!(
        [
            count(&["--until", "1h"]),
            count(&["--until", &soon[..16]]),
            count(&["--since", &soon[..16]])
        ],
        [0, 1, 0]
    );
}

#[test]
fn a_strict_check_refuses_while_the_journal_cannot_be_relied_on() {
    let base = World::ready();
    base.ok(&["approvals", "reject", "plan.md", "--amend", "--yes"]);
    base.edit("@/approvals.json", |records| {
        drop(records.as_array_mut().unwrap().pop())
    });
    base.fails(CHECK, 3, "not_approved");
    type Damage = fn(&mut Vec<String>);
    let damages: [Damage; 3] = [
        |lines| drop(lines.pop()),
        |lines| {
            *lines.last_mut().unwrap() = lines.last().unwrap().replace("\"reject\"", "\"rejekt\"")
        },
        |lines| *lines.last_mut().unwrap() = lines.last().unwrap().replace("ada", "eve"),
    ];
    for damage in damages {
        let world = base.copy();
        world.edit_lines(JOURNAL, damage);
        for _ in 0..2 {
            world.fails(STRICT, 3, "not_approved");
            assert!(
                world
                    .json(CHECK)
                    .1
                    .to_string()
                    .contains("journal is damaged")
            );
            world.ok(&["decisions", "add", "--run", RUN, "Which?"]);
        }
        world.ok(&["audit", "accept", "--reason", "examined", "--yes"]);
        world.ok(STRICT);
    }
}

#[test]
fn operators_who_were_enrolled_afresh_prove_nothing_until_that_is_accepted() {
    let world = World::new();
    world.remove(".rstack/ctl/operators.json");
    let world = world.enrolled();
    world.approve("plan.md");
    assert!(
        world
            .fails(STRICT, 3, "not_approved")
            .to_string()
            .contains("operators were replaced")
    );
    world.ok(&["audit", "accept", "--reason", "tokens were lost", "--yes"]);
    world.ok(STRICT);
}
