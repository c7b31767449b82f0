//! Who may change what.

use serde_json::json;

use crate::world::*;

const APPROVE: &[&str] = &["approvals", "approve", "plan.md", "--yes"];

#[test]
fn nothing_is_approved_unattended_without_a_checked_token() {
    let open = World::unenrolled();
    for world in [open.clone(), open.with(TOKEN, "anything")] {
        assert!(
            world.fails(APPROVE, 4, "unauthenticated")["error"]["hint"]
                .as_str()
                .unwrap()
                .contains("operators add")
        );
    }
    let world = World::new();
    for caller in [
        world.without(TOKEN),
        world.with(TOKEN, "rsk_wrong"),
        world.with("RSTACK_APPROVAL_TOKEN_FILE", "/no/such/file"),
    ] {
        caller.refuses(APPROVE, 4, "unauthenticated");
    }
    world.refuses(&APPROVE[..3], 2, "confirmation_required");
    assert_eq!(
        column(
            &world.lines(".rstack/approvals-audit.jsonl").into(),
            "outcome"
        ),
        json!(["denied", "denied", "denied", "denied"])
    );
}

#[test]
fn the_token_decides_the_name_and_is_never_stored() {
    let world = World::new();
    world
        .acting_as("ben")
        .with("RSTACK_USER", "ada")
        .ok(APPROVE);
    assert_eq!(world.records()[0]["approver"], "ben");
    for file in world.files(".").keys() {
        assert!(!world.read(file).contains(world.token("ben")), "{file}");
    }
}

#[test]
fn the_first_operator_needs_a_terminal_or_the_marker_which_works_once() {
    let world = World::unenrolled();
    world.edit(".rstack/policy.json", |policy| {
        policy["managers"] = json!(["Ada "])
    });
    world.refuses(&["operators", "add", "ada", "--yes"], 4, "unauthenticated");
    world.write(".rstack/allow-first-operator", "");
    world.refuses(&["operators", "add", "eve", "--yes"], 4, "not_manager");
    world.ok(&["operators", "add", "ada", "--yes"]);
    assert!(!world.path(".rstack/allow-first-operator").exists());
    world.write(".rstack/allow-first-operator", "");
    world.refuses(&["operators", "add", "eve", "--yes"], 4, "unauthenticated");
}

#[test]
fn rotating_and_removing_end_a_token_and_the_last_manager_stays() {
    let world = World::new();
    let token = world.ok(&["operators", "rotate", "BEN", "--yes"])["token"]
        .as_str()
        .unwrap()
        .to_owned();
    world
        .acting_as("ben")
        .refuses(APPROVE, 4, "unauthenticated");
    world.with(TOKEN, &token).ok(APPROVE);
    world.refuses(&["operators", "add", "Ben", "--yes"], 6, "already_resolved");

    world.edit(".rstack/policy.json", |policy| {
        policy["managers"] = json!(["ada"])
    });
    world
        .with(TOKEN, &token)
        .refuses(&["operators", "add", "eve", "--yes"], 4, "not_manager");
    world.refuses(&["operators", "remove", "ada", "--yes"], 3, "not_eligible");
    world.ok(&["operators", "remove", "ben", "--yes"]);
    world
        .with(TOKEN, &token)
        .refuses(&["audit", "seal", "--yes"], 4, "unauthenticated");
    assert_eq!(world.findings(), [""; 0]);
}

#[test]
fn the_manager_list_covers_every_answer_and_the_environment_cannot_add_to_it() {
    let world = World::new();
    world.ok(&["decisions", "add", "Which drill?", "--run", RUN]);
    let ben = world.acting_as("ben");
    ben.with("RSTACK_MANAGER_USERS", "ada, eve")
        .refuses(APPROVE, 4, "not_manager");
    world.edit(".rstack/policy.json", |policy| {
        policy["manager_allowlist"] = json!(["ADA"])
    });
    for answer in [
        APPROVE,
        &["approvals", "reject", "plan.md", "--yes"],
        &[
            "decisions",
            "resolve",
            "DEC-001",
            "--resolution",
            "Mine",
            "--yes",
        ],
        &["decisions", "waive", "DEC-001", "--reason", "Any", "--yes"],
    ] {
        ben.with("RSTACK_MANAGER_USERS", "ben")
            .refuses(answer, 4, "not_manager");
    }
    world.ok(APPROVE);
    ben.resume();
}

#[test]
fn a_damaged_list_of_managers_or_operators_lets_nobody_in() {
    for (file, text) in [
        (".rstack/policy.json", r#"{"managers": "ben"}"#),
        (".rstack/policy.json", r#"[{"managers": ["ben"]}]"#),
        (".rstack/policy.json", r#"{"managers": ["ben""#),
        (".rstack/ctl/operators.json", "{"),
    ] {
        let world = World::new();
        world.write(file, text);
        assert!(world.refuses(APPROVE, 1, "damaged").contains(file));
    }
}

#[test]
fn a_missing_or_wrong_signing_key_stops_what_depends_on_it() {
    let signed = World::unenrolled().with(KEY, "the key").enrolled();
    signed.ok(APPROVE);
    signed.ok(&["approvals", "request", "go-live", "--run", RUN]);
    for world in [signed.without(KEY), signed.with(KEY, "another")] {
        assert!(
            world.ok(&["inbox"])["warnings"][0]
                .as_str()
                .unwrap()
                .contains(KEY)
        );
        world.refuses(
            &["approvals", "approve", "go-live", "--yes"],
            4,
            "signing_key",
        );
        world.refuses(&["cockpit", "resume", RUN, "--yes"], 4, "signing_key");
    }
    signed.without(KEY).refuses(APPROVE, 4, "signing_key");
    // The harness has the key, and would not accept what is approved without it.
    signed.without(KEY).ok(&[
        "approvals",
        "approve",
        "go-live",
        "--yes",
        "--signing-changed",
    ]);
    signed
        .without(KEY)
        .fails(&["approvals", "check", "go-live"], 4, "signing_key");
    signed.fails(&["approvals", "check", "go-live"], 3, "not_approved");
}
