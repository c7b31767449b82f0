//! Sending passed work back.

use serde_json::{Value, json};

use crate::faults::at_every_write;
use crate::tell::{WORDS, task};
use crate::world::*;

pub const GATE: &str = "requirements.json";
pub const OUTPUT: &str = "@/artifacts/stages/02-requirements/requirements.json";
pub const SEND_BACK: &[&str] = &[
    "approvals",
    "reject",
    GATE,
    "--rework",
    "02",
    "--tell",
    WORDS,
    "--yes",
];
const NEXT: &str = "09-deployment";

/// Claim the next task, do it, and have it validated.
pub fn pass(world: &World, stage: &str, work: impl FnOnce()) {
    world.resume();
    work();
    world.build(stage, "PASS");
    world.ok(&["cockpit", "resume", RUN, "--max-steps", "1", "--yes"]);
}

/// The requirements have passed, and the deployment waits for their approval.
pub fn at_the_requirements() -> World {
    let world = World::new();
    world.add_run(RUN, &[STAGE, NEXT]);
    world.write("@/specs/architecture.md", "Status: DRAFT\n");
    world.approve("plan.md");
    world.approve("architecture.md");
    pass(&world, STAGE, || {
        world.put(OUTPUT, &json!({ "functional": ["Lend the drill"] }))
    });
    world
}

fn waiting(world: &World) -> Value {
    column(&world.inbox().into(), "artifact")
}

#[test]
fn the_gate_is_away_until_the_work_has_passed_again_and_returns_with_the_words_and_the_diff() {
    let world = at_the_requirements();
    assert_eq!(world.ok(SEND_BACK)["reopened"], json!([STAGE]));
    assert_eq!(world.ok(SEND_BACK)["approvals"][0]["already"], true);
    assert_eq!(task(&world)["status"], "PENDING");
    assert!(
        !world.get("@/tasks.json")["tasks"][1]
            .to_string()
            .contains(WORDS)
    );

    pass(&world, STAGE, || {
        assert_eq!(
            world
                .read(&format!("@/tasks/{STAGE}/prompt.md"))
                .matches(WORDS)
                .count(),
            1
        );
        world.put(
            OUTPUT,
            &json!({ "functional": ["Lend the cordless drill"] }),
        );
        assert_eq!(
            (waiting(&world), world.status_of(GATE)),
            (json!([]), "rejected".into())
        );
    });
    assert_eq!(waiting(&world), json!([GATE]));
    let shown = world.run(&["approvals", "show", GATE]).stdout;
    assert!(
        shown.contains(WORDS) && shown.contains("+    \"Lend the cordless drill\""),
        "{shown}"
    );
    assert_eq!(world.findings(), [""; 0]);
}

#[test]
fn it_returns_even_if_nothing_changed_and_grants_no_attempt() {
    let world = at_the_requirements();
    world.answer("reject", GATE, &[]);
    world.ok(SEND_BACK);
    pass(&world, STAGE, || {});
    assert_eq!(waiting(&world), json!([GATE]));
    assert!(world.run(SEND_BACK).stdout.contains("ask for an override"));
    world.fails(&["cockpit", "resume", RUN, "--yes"], 3, "not_eligible");
    assert_eq!(
        (world.events("task_started").len(), waiting(&world)),
        (2, json!([OVERRIDE]))
    );
}

#[test]
fn what_could_not_be_done_again_is_refused_with_the_reason() {
    let world = at_the_requirements();
    let refusal = |world: &World, gate, task| {
        world.refuses(
            &[
                "approvals",
                "reject",
                gate,
                "--amend",
                "--rework",
                task,
                "--yes",
            ],
            3,
            "not_eligible",
        )
    };
    assert!(refusal(&world, GATE, NEXT).contains("only passed work"));
    assert!(refusal(&world, "plan.md", STAGE).contains("needs plan.md itself"));
    world.refuses(
        &["approvals", "reject", GATE, "--rework", "nonesuch", "--yes"],
        5,
        "not_found",
    );

    let failed = world.copy();
    failed.edit("@/tasks.json", |file| {
        file["tasks"][1]["status"] = json!("FAIL")
    });
    assert!(refusal(&failed, GATE, STAGE).contains("would claim 09-deployment first"));
    let switched_off = world.copy();
    switched_off.remove(".rstack/policy.json");
    switched_off.refuses(SEND_BACK, 4, "cockpit_disabled");

    world.ok(SEND_BACK);
    world.resume();
    assert!(refusal(&world, GATE, STAGE).contains("at work on it"));
}

#[test]
fn no_crash_leaves_it_half_done() {
    at_every_write(&at_the_requirements(), SEND_BACK, "", |world, _| {
        let in_ledger = world
            .read(".rstack/cockpit-actions.jsonl")
            .matches("rework-task")
            .count();
        let told = world.read("@/tasks.json").matches(WORDS).count();
        assert_eq!(
            [
                world.records().len() - 2,
                world.events("task_reopened").len(),
                in_ledger,
                told
            ],
            [1; 4]
        );
        assert_eq!(task(world)["status"], "PENDING");
    });
}
