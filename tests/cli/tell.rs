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
    for _ in 0..2 {
        assert_eq!(
            world.answer("approve", "plan.md", &["--tell", WORDS])["status"],
            "approved"
        );
    }
    world.resume();
    assert!(packet(&world).contains(&format!(
        "Write them down.\n\nFrom the operator ada, who approved plan.md:\n{WORDS}"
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
fn words_on_a_rejected_plan_go_to_no_packet_and_reach_the_agent_once_by_the_hook() {
    let world = World::new();
    let reject = ["approvals", "reject", "plan.md", "--tell", WORDS, "--yes"];
    let printed = world.run(&reject).stdout;
    assert!(
        printed.contains("Paste this") && printed.contains(WORDS) && !printed.contains("packet"),
        "{printed}"
    );
    assert!(!world.read("@/tasks.json").contains(WORDS));
    assert_eq!(world.show("plan.md")["history"][0]["told"], WORDS);

    let call = |tool: &str, input: Value| {
        let payload =
            json!({ "cwd": world.root, "tool_name": tool, "tool_input": input }).to_string();
        crate::hook::decision("claude", crate::hook::hook(&world, &["claude"], &payload))
    };
    assert_eq!(call("Bash", json!({ "command": "ls" })).0, "");
    let (decision, reason) = call("mcp__rstack__sdlc_status", json!({}));
    assert!(decision == "deny" && reason.contains(WORDS), "{reason}");
    assert_eq!(call("mcp__rstack__sdlc_status", json!({})).0, "");

    let bridge = json!({ "command": "npx rstack-bridge sdlc_build_next '{}'" });
    world.answer("reject", "plan.md", &["--tell", "And the ladder."]);
    assert!(call("Bash", bridge.clone()).1.contains("ladder"));
    world.answer("reject", "plan.md", &["--tell", "Never mind."]);
    world.answer("approve", "plan.md", &["--amend"]);
    assert_eq!(call("Bash", bridge).0, "");
}

#[test]
fn an_agents_refused_approval_is_not_put_on_the_person_that_it_named() {
    let world = World::new();
    let mut asked = entry("", "plan.md");
    asked["requestedBy"] = json!("ben");
    world.append(".rstack/approvals.jsonl", &asked);
    let refused = json!({ "ts": EARLY, "type": "approval_refused_unauthenticated", "artifact": "plan.md", "requested_by": "ben" });
    world.append("@/events.jsonl", &refused);
    let shown = world.show("plan.md");
    assert_eq!(shown["approval"]["requested_by"], "the agent");
    assert_eq!(
        shown["concerns"],
        json!(["the agent tried to approve this itself, in the name of ben"])
    );
    let log = world.ok(&["audit", "log"]);
    let refusal = log["entries"]
        .as_array()
        .unwrap()
        .iter()
        .find(|entry| entry["outcome"] == "refused")
        .unwrap();
    assert_eq!(refusal["actor"], Value::Null);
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
