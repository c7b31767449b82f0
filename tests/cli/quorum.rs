//! `gates.toml`: more than one person at one of RStack's gates.

use serde_json::{Value, json};

use crate::faults::at_every_write;
use crate::hook::check;
use crate::world::*;

const FILE: &str = ".rstack/ctl/gates.toml";
const PLAN: &str = "plan.md";
const APPROVE: &[&str] = &["approvals", "approve", PLAN, "--yes"];
const CHECK: &[&str] = &["approvals", "check", PLAN];
const RESUME: &[&str] = &["cockpit", "resume", RUN, "--yes"];

pub fn require(world: &World, artifact: &str, approvals: u8, more: &str) {
    world.write(
        FILE,
        format!("[[gate]]\nartifact = \"{artifact}\"\napprovals = {approvals}\n{more}"),
    );
}

/// Ada has approved the plan, which takes two.
fn half_way() -> World {
    let world = World::new();
    require(&world, "*.md", 2, "");
    world.ok(APPROVE);
    world
}

fn enrol(world: &World, name: &str) -> World {
    world.with(
        TOKEN,
        world.ok(&["operators", "add", name, "--yes"])["token"]
            .as_str()
            .unwrap(),
    )
}

fn by_ben(world: &World) -> Value {
    world.acting_as("ben").answer("approve", PLAN, &["--amend"])["status"].clone()
}

#[test]
fn rstack_gets_one_record_with_the_last_answer() {
    let world = half_way();
    let again = world.answer("approve", PLAN, &[]);
    assert_eq!(
        (&again["status"], &again["already"]),
        (&json!("pending"), &json!(true))
    );
    assert_eq!(
        again["quorum"],
        json!({ "approved_by": ["ada"], "still_needed": 1, "may_still": ["ben"] })
    );
    assert_eq!(
        world.inbox()[0]["detail"],
        "ada approved; it takes 1 more approval, from among ben"
    );
    assert_eq!(world.records().len(), 0);

    at_every_write(&world.acting_as("ben"), APPROVE, "", |world, _| {
        assert_eq!(world.records().len(), 1);
        assert_eq!(
            column(&world.show(PLAN)["history"], "approver"),
            json!(["ada", "ben"])
        );
        world.ok(CHECK);
    });
}

#[test]
fn a_vote_that_was_given_before_does_not_stop_the_rest_of_a_batch() {
    let world = half_way();
    world.add_run("run-2", &[STAGE]);
    let refs = column(&json!(world.inbox()), "ref");
    let [first, second] = [0, 1].map(|index| refs[index].as_str().unwrap());
    let answered = world.ok(&["approvals", "approve", first, second, "--yes"]);
    assert_eq!(
        column(&answered["approvals"], "already"),
        json!([true, false])
    );
}

#[test]
fn doctor_tells_of_a_gate_that_opened_short_and_of_records_that_it_cannot_read() {
    let world = World::ready();
    require(&world, PLAN, 2, "");
    world.ok(&["audit", "seal", "--yes"]);
    assert_eq!(check(&world, "audit"), "warn");
    world.write("@/approvals.json", "[");
    for name in ["destructive_grants", "unproven_approvals", "audit"] {
        assert_eq!(check(&world, name), "fail", "{name}");
    }
}

#[test]
fn keys_count_as_tokens_do() {
    let world = World::new();
    world.ok(&[
        "operators",
        "add",
        "cy",
        "--ssh-key",
        &world.public_key("cy"),
        "--yes",
    ]);
    require(&world, PLAN, 2, "by = [\"cy\", \"ben\"]");
    world.refuses(APPROVE, 3, "not_eligible");
    assert_eq!(
        world.signing_as("cy").answer("approve", PLAN, &[])["status"],
        "pending"
    );
    assert_eq!(by_ben(&world), "approved");
    assert_eq!(world.findings(), [""; 0]);
}

#[test]
fn an_earlier_answer_lapses_with_a_change_a_rejection_or_its_operator() {
    let endings: [fn(&World); 4] = [
        |world| world.write("@/plan.md", "Lend the car."),
        |world| drop(world.acting_as("ben").answer("reject", PLAN, &[])),
        |world| world.add_record(record("hub-1", PLAN, "REJECTED", EARLY)),
        |world| {
            drop(
                world
                    .acting_as("ben")
                    .ok(&["operators", "remove", "ada", "--yes"]),
            )
        },
    ];
    let base = half_way();
    for end in endings {
        let world = base.copy();
        end(&world);
        assert_ne!(by_ben(&world), "approved");
        world.json(CHECK).1["error"]
            .as_object()
            .expect("the gate is shut");
    }
}

#[test]
fn a_credential_issued_since_counts_as_its_issuer() {
    let world = half_way();
    assert!(
        enrol(&world, "ada2")
            .refuses(APPROVE, 3, "not_eligible")
            .contains("ada issued")
    );
}

#[test]
fn a_gate_that_was_opened_alone_is_flagged_and_refused_until_enough_have_countersigned() {
    let world = World::new();
    require(&world, PLAN, 2, "");
    let mut opened = record("dash-1", PLAN, "APPROVED", EARLY);
    opened["actor"] = json!({ "name": "ben", "via": "dashboard", "tokenVerified": true });
    opened["source"] = json!("business-hub");
    world.add_record(opened);
    for name in ["ada", "ben"] {
        assert_eq!(world.status_of(PLAN), "approved");
        assert!(
            world.inbox()[0]["detail"]
                .as_str()
                .unwrap()
                .contains("the Hub opened it alone")
        );
        world.fails(CHECK, 3, "not_approved");
        world.fails(
            &["approvals", "wait", PLAN, "--timeout", "0"],
            124,
            "timeout",
        );
        world.fails(RESUME, 3, "not_eligible");
        world.acting_as(name).ok(APPROVE);
    }
    assert_eq!(world.inbox(), [Value::Null; 0]);
    world.ok(CHECK);
    world.resume();
}

#[test]
fn an_override_takes_its_quorum_for_each_attempt() {
    let world = World::exhausted();
    require(&world, "guardrail-override:*", 2, "");
    for _ in 0..2 {
        assert_eq!(world.answer("approve", OVERRIDE, &[])["status"], "pending");
        world.acting_as("ben").approve(OVERRIDE);
        world.resume();
        world.build(STAGE, "FAIL");
        world.resume();
    }
}

#[test]
fn a_mistake_names_its_line_and_shuts_our_gates_but_not_a_rejection() {
    let world = World::ready();
    for (text, line) in [
        ("[[gate]]\nartifact = \"x\"\naprovals = 2\n", 3),
        ("\n[[gates]]\n", 2),
        ("[[gate]]\nartifact = \"x\"\napprovals = 0\n", 3),
        (
            "\n\n[[gate]]\nartifact = \"x\"\napprovals = 2\nby = [\"ada\", \"Ada\"]\n",
            3,
        ),
        ("[[gate]]\nartifact = \"specs/x\"\napprovals = 2\n", 1),
    ] {
        world.write(FILE, text);
        assert_eq!(
            world.fails(CHECK, 1, "damaged")["error"]["location"]["line"],
            line,
            "{text}"
        );
    }
    world.refuses(APPROVE, 1, "damaged");
    world.fails(RESUME, 3, "not_eligible");
    assert_eq!(world.inbox()[0]["source"]["path"], FILE);
    world.answer("reject", PLAN, &["--amend"]);
}

#[test]
fn once_journalled_a_missing_or_weaker_file_shuts_our_gates_until_it_is_accepted() {
    let world = World::new();
    require(&world, PLAN, 3, "");
    assert_eq!(check(&world, "quorums"), "fail");
    require(&world, PLAN, 2, "");
    assert_eq!(check(&world, "quorums"), "warn");
    world.ok(&["audit", "seal", "--yes"]);
    assert_eq!(check(&world, "quorums"), "ok");
    assert!(
        world
            .read(crate::audit::JOURNAL)
            .contains(&sha256(world.read(FILE)))
    );

    for weaken in [
        |world: &World| world.remove(FILE),
        |world: &World| require(world, PLAN, 1, ""),
    ] {
        let world = world.copy();
        weaken(&world);
        world.ok(&["audit", "seal", "--yes"]);
        world.refuses(APPROVE, 1, "damaged");
        assert_eq!(world.findings(), ["gates_weakened gates.toml:null"]);
        world.ok(&["audit", "accept", "--reason", "We are two", "--yes"]);
        assert_eq!(world.answer("approve", PLAN, &[])["status"], "approved");
    }
}

#[test]
fn with_no_quorum_a_second_approver_is_on_the_record_too() {
    let world = World::ready();
    for already in [false, true] {
        assert_eq!(
            world.acting_as("ben").answer("approve", PLAN, &[])["already"],
            already
        );
    }
    assert_eq!(
        column(&world.show(PLAN)["history"], "approver"),
        json!(["ada", "ben"])
    );
    assert_eq!(world.records().len(), 1);
}
