//! With no option given, an answer that is not sound opens nothing, and honest work goes on.

use serde_json::{Value, json};

use crate::calls::MARK;
use crate::proof::forge;
use crate::quorum::require;
use crate::world::*;

const RESUME: &[&str] = &["cockpit", "resume", RUN, "--yes"];
const VERIFY: &[&str] = &["audit", "verify"];
const ACCEPT: &[&str] = &["audit", "accept", "--reason", "Ben has it", "--yes"];
const CHECK: &[&str] = &["approvals", "check", "plan.md"];
const WAIT: &[&str] = &["approvals", "wait", "plan.md", "--timeout", "0"];

fn first_step(resumed: &Value) -> &Value {
    &resumed["steps"][0]["action"]
}

#[test]
fn a_forged_approval_stops_everything_until_one_approval_mends_it() {
    let world = World::new();
    forge(&world, "plan.md");
    let mend = format!(
        "rstackctl approvals approve {}",
        world.show("plan.md")["approval"]["ref"].as_str().unwrap()
    );
    for (command, exit) in [(CHECK, 3), (WAIT, 124), (RESUME, 3), (VERIFY, 3)] {
        let (code, answer) = world.json(command);
        assert_eq!(
            (code, &answer["error"]["next"]),
            (exit, &json!(mend)),
            "{command:?}"
        );
    }
    world.ok(&[CHECK, &["--strict", "--no-strict"]].concat());
    world.fails(
        &[CHECK, &["--no-strict", "--strict"]].concat(),
        3,
        "not_approved",
    );

    world.approve("plan.md");
    for command in [CHECK, WAIT, VERIFY] {
        world.ok(command);
    }
    assert_eq!(first_step(&world.ok(RESUME)), "claim");
}

#[test]
fn honest_work_meets_no_obstacle() {
    let alone = World::unenrolled();
    alone.add_record(record("app-1", "plan.md", "APPROVED", EARLY));

    let in_the_hub = World::new();
    let mut answer = record("dash-1", "plan.md", "APPROVED", &in_seconds(0));
    answer["source"] = json!("business-hub");
    answer["actor"] = json!({ "name": "ben", "tokenVerified": true });
    in_the_hub.add_record(answer);

    let enrolled_later = alone.copy().enrolled();
    for world in [in_the_hub, enrolled_later] {
        world.ok(VERIFY);
        world.fails(CHECK, 3, "not_approved");
        assert_eq!(first_step(&world.ok(RESUME)), "claim");
    }
    alone.ok(VERIFY);
    alone.put(
        ".rstack/policy.json",
        &json!({ "cockpit_controls": { "enabled": true } }),
    );
    assert_eq!(
        first_step(
            &alone
                .with(TOKEN, "shared")
                .ok(&[RESUME, &["--dry-run"]].concat())
        ),
        "claim"
    );
}

#[test]
fn a_token_that_one_manager_issues_under_a_quorum_is_hers_until_another_accepts_it() {
    let world = World::new();
    let cy = world.with(
        TOKEN,
        world.ok(&["operators", "add", "cy", "--yes"])["token"]
            .as_str()
            .unwrap(),
    );
    require(&world, "plan.md", 2, "");
    let rotated = world.ok(&["operators", "rotate", "ben", "--yes"])["token"].clone();
    let as_ben = world.with(TOKEN, rotated.as_str().unwrap());
    world.approve("plan.md");
    let refusal = as_ben
        .json(&["approvals", "approve", "plan.md", "--yes"])
        .1
        .to_string();
    assert!(
        refusal.contains("ada issued the credential of ben"),
        "{refusal}"
    );
    world.fails(CHECK, 3, "not_approved");

    assert!(world.findings()[0].starts_with("credential_issued"));

    as_ben.json(ACCEPT);
    assert_eq!(world.findings().len(), 1);
    cy.ok(ACCEPT);
    as_ben.approve("plan.md");
    world.ok(CHECK);
    assert!(
        world
            .run(&["approvals", "show", "plan.md"])
            .stdout
            .contains("the token of ben was issued by ada")
    );
}

#[test]
fn not_by_knows_a_login_in_an_address_and_a_negated_principal_is_nobody() {
    let world = World::plain();
    let signers = world.signers(&[
        ("Ben@corp.example", "ben"),
        ("ada,!ada", "ada"),
        ("cy", "cy"),
    ]);
    let options = ["--signers", &signers, "--not-by", "ben"];
    let id = world.ask(&options, MARK);
    for name in ["ben", "ada"] {
        world
            .signing_as(name)
            .json(&["approvals", "approve", &id, "--yes"]);
    }
    assert_eq!(world.try_exec(&options, MARK).0, 124);
    world.signing_as("cy").answer("approve", &id, &[]);
    assert_eq!(world.try_exec(&options, MARK).0, 0);
}

#[test]
fn no_stale_or_damaged_index_hides_a_rejection() {
    for spoil in [
        "rm -r index; cp -a ../earlier index",
        "for file in index/*; do : > $file; done",
        "rm -r index",
    ] {
        let world = World::plain();
        let id = world.ask(&[], MARK);
        world.answer("approve", &id, &[]);
        world.sh("cp -a .rstack/ctl/index .rstack/earlier");
        world.answer("reject", &id, &["--amend"]);
        world.sh(&format!("cd .rstack/ctl; {spoil}"));
        assert_eq!(
            (
                world.try_exec(&[], MARK).1["error"]["code"].clone(),
                world.marks()
            ),
            (json!("rejected"), 0),
            "{spoil}"
        );
    }
}

#[test]
fn adding_a_decision_again_adds_nothing() {
    let world = World::new();
    let add = ["decisions", "add", "Which database?", "--run", RUN];
    assert_eq!(world.ok(&add)["decision"], world.ok(&add)["decision"]);
    assert_eq!(
        world.get("@/decisions.json")["decisions"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn show_names_a_damaged_quorum_file() {
    let world = World::new();
    world.write(".rstack/ctl/gates.toml", "[[gate]\n");
    assert!(
        world
            .run(&["approvals", "show", "plan.md"])
            .to_string()
            .contains("gates.toml")
    );
}

#[test]
fn a_remote_with_no_calls_is_not_a_clean_audit() {
    let team = crate::remote::Team::new();
    team.desk.fails(
        &[VERIFY, &["--signers", &team.signers]].concat(),
        5,
        "not_found",
    );
}

#[test]
fn exec_withholds_the_signing_key_unless_the_last_flag_passes_it() {
    let world = World::empty().with(KEY, "key");
    world.ok(&["init", "--yes"]);
    let world = world.enrolled();
    let command = ["--", "sh", "-c", "test -n \"$RSTACK_APPROVAL_SIGNING_KEY\""];
    for (flags, exit) in [
        (&[][..], 1),
        (&["--withhold-signing-key", "--pass-signing-key"], 0),
        (&["--pass-signing-key", "--withhold-signing-key"], 1),
    ] {
        world.answer("approve", &world.ask(flags, &command), &[]);
        assert_eq!(world.try_exec(flags, &command).0, exit, "{flags:?}");
    }
}
