//! An answer moves the run, and no claim is stuck for good.

use serde_json::json;

use crate::world::*;

const WAIT: &[&str] = &["runs", "wait", RUN, "--timeout", "0"];

#[test]
fn a_wait_ends_at_the_answer_and_names_the_tool_to_call() {
    let world = World::new();
    world.fails(WAIT, 124, "timeout");
    world.ok(&[
        "approvals",
        "reject",
        "plan.md",
        "--comment",
        "Too dear",
        "--yes",
    ]);
    let rejected = world.run(WAIT);
    assert!(
        rejected.code == 3
            && rejected
                .stdout
                .contains("ada rejected plan.md, and says: Too dear"),
        "{rejected}"
    );

    let world = World::new();
    let waiting = world.spawn(&["runs", "wait", RUN]);
    world.approve("plan.md");
    let output = finish(waiting);
    assert!(
        output.code == 0
            && output
                .stdout
                .contains(&format!("Call sdlc_build_next, which claims {STAGE}.")),
        "{output}"
    );
}

#[test]
fn a_forged_approval_does_not_end_a_wait() {
    let world = World::new();
    world.add_record(record("app-1", "plan.md", "APPROVED", &in_seconds(0)));
    world.fails(WAIT, 124, "timeout");
}

#[test]
fn a_claim_with_no_report_is_given_back_and_its_attempt_still_counts() {
    let reopen = ["cockpit", "reopen", RUN, STAGE, "--yes"];
    let world = World::ready();
    let task = || {
        world.get("@/tasks.json")["tasks"]
            .as_array()
            .unwrap()
            .iter()
            .find(|task| task["id"] == STAGE)
            .unwrap()
            .clone()
    };
    world.resume();
    world.ok(&reopen);
    assert_eq!(
        json!([
            task()["status"],
            task()["_claim"],
            world.events("claim_reclaimed").len()
        ]),
        json!(["READY", null, 1])
    );
    world.resume();
    assert_eq!(task()["_claim"]["attempt"], 2);
    world.build(STAGE, "PASS");
    world.fails(&reopen, 3, "not_eligible");

    let world = World::ready();
    world.resume();
    world.build(STAGE, "FAIL");
    world.resume();
    world.ok(&reopen);
    assert!(world.read("@/tasks.json").contains("\"FAIL\""));
    assert_eq!(world.findings(), [""; 0]);
}
