//! Reaching the agent: `--tell`, `cockpit reopen`, and who must act next.

use serde_json::{Value, json};

use crate::world::*;

pub const WORDS: &str = "Use the cordless one.";
pub const REOPEN: &[&str] = &["cockpit", "reopen", RUN, STAGE, "--tell", WORDS, "--yes"];

pub fn task(world: &World) -> Value {
    world.get("@/tasks.json")["tasks"][0].clone()
}

pub fn waiting_on_a_person(world: World) -> World {
    world.edit("@/tasks.json", |file| {
        file["tasks"][0]["status"] = json!("NEEDS_CONTEXT")
    });
    world
}

fn packet(world: &World) -> String {
    world.read(&format!("@/tasks/{STAGE}/prompt.md"))
}

#[test]
fn the_operators_words_reach_the_packet_once_after_the_whole_description() {
    let world = World::new();
    world.edit("@/tasks.json", |file| {
        file["tasks"][0]["description"] = json!("Write them down.")
    });
    let reject = ["approvals", "reject", "plan.md", "--tell", WORDS];
    assert!(
        world
            .run(&[&reject[..], &["--dry-run"]].concat())
            .stdout
            .contains(STAGE)
    );
    for _ in 0..2 {
        world.ok(&[&reject[..], &["--yes"]].concat());
    }
    let approved = world.ok(&["approvals", "approve", "plan.md", "--amend", "--yes"]);
    assert_eq!(approved["next_steps"][0]["who"], "agent");
    world.resume();
    assert!(packet(&world).contains(&format!(
        "Write them down.\n\nFrom the operator ada, who rejected plan.md:\n{WORDS}"
    )));
    assert_eq!(packet(&world).matches(WORDS).count(), 1);
    assert!(world.ok(&["audit", "log"]).to_string().contains(WORDS));
    world.refuses(
        &[
            "approvals",
            "reject",
            "plan.md",
            "--amend",
            "--tell",
            " ",
            "--yes",
        ],
        2,
        "usage",
    );
}

#[test]
fn a_task_that_is_under_way_gets_them_in_the_packet_it_has() {
    let world = World::ready();
    world.resume();
    world.ok(&["decisions", "add", "--run", RUN, "Which drill?"]);
    world.ok(&[
        "decisions",
        "resolve",
        "DEC-001",
        "--resolution",
        "Cordless",
        "--tell",
        WORDS,
        "--yes",
    ]);
    assert_eq!(packet(&world).matches(WORDS).count(), 1);
}

#[test]
fn reopening_makes_a_task_claimable_and_skips_no_gate() {
    World::new().refuses(REOPEN, 3, "not_eligible");
    let world = waiting_on_a_person(World::new());
    let switched_off = world.copy();
    switched_off.remove(".rstack/policy.json");
    switched_off.refuses(REOPEN, 4, "cockpit_disabled");
    let keyed = [REOPEN, &["--key", "reopen-0001"]].concat();
    assert_eq!(world.ok(&keyed)["next_steps"][0]["who"], "operator");
    assert_eq!(world.ok(&keyed)["replayed"], true);
    assert_eq!(
        (task(&world)["status"].clone(), world.status_of("plan.md")),
        (json!("READY"), "pending".to_owned())
    );
    world.approve("plan.md");
    world.resume();
    assert!(packet(&world).contains(WORDS));
}

#[test]
fn reopening_grants_no_attempt() {
    let world = waiting_on_a_person(World::exhausted());
    world.ok(REOPEN);
    world.json(&["cockpit", "resume", RUN, "--yes"]);
    assert_eq!(world.events("task_started").len(), 2);
}
