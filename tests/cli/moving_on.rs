//! An answer moves the run, and no claim is stuck for good.

use serde_json::json;

use crate::faults::at_every_write;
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
    World::demo().fails(
        &["runs", "wait", "old-logs", "--timeout", "0"],
        124,
        "timeout",
    );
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

const ARCHIVE: &[&str] = &["runs", "archive", RUN, "--yes"];
const UNARCHIVE: &[&str] = &["runs", "unarchive", RUN, "--yes"];
const QUEUE: &str = ".rstack/approvals.jsonl";

#[test]
fn a_run_is_put_away_and_comes_back_as_it_was() {
    let world = World::exhausted();
    world.add_run("run-2", &[STAGE]);
    world.ok(&["approvals", "request", "go-live", "--run", "run-2"]);
    let (files, inbox) = (world.files("@"), world.inbox());
    assert_eq!(world.ok(ARCHIVE)["already"], false);
    assert_eq!(world.ok(ARCHIVE)["already"], true);
    assert!(!world.read(QUEUE).contains(RUN) && world.read(QUEUE).contains("run-2"));
    assert!(!json!(world.inbox()).to_string().contains(RUN));
    assert_eq!(
        column(&world.ok(&["runs", "list", "--all"])["runs"], "archived"),
        json!([false, true])
    );
    assert_eq!(world.findings(), [""; 0]);

    // A harness that still runs makes the folder again.
    world.write("@/events.jsonl", "{}\n");
    world.ok(UNARCHIVE);
    let (late, own): (Vec<_>, Vec<_>) = world
        .files("@")
        .into_iter()
        .partition(|(name, _)| name.starts_with("written-while-archived"));
    assert_eq!((late.len(), own), (1, Vec::from_iter(files)));
    assert_eq!(
        column(&world.inbox().into(), "id"),
        column(&inbox.into(), "id")
    );
    assert_eq!(world.findings(), [""; 0]);

    world.remove(".rstack/policy.json");
    world.refuses(ARCHIVE, 4, "cockpit_disabled");
}

#[test]
fn a_kill_at_any_write_loses_no_request_and_no_claim() {
    let world = World::exhausted();
    let queue = world.read(QUEUE);
    at_every_write(&world, ARCHIVE, "", |world, _| {
        assert_eq!(
            (
                world.read(QUEUE),
                world.read(".rstack/archive/run-1/archived-requests.jsonl")
            ),
            (String::new(), queue.clone())
        );
    });
    world.ok(ARCHIVE);
    at_every_write(&world, UNARCHIVE, "", |world, _| {
        assert_eq!(world.read(QUEUE), queue)
    });

    let world = World::ready();
    world.resume();
    at_every_write(
        &world,
        &[
            "cockpit",
            "reopen",
            RUN,
            STAGE,
            "--key",
            "give-back-1",
            "--yes",
        ],
        "",
        |world, _| assert_eq!(world.events("claim_reclaimed").len(), 1),
    );
}

#[test]
fn a_decisions_answer_is_in_the_packet_and_in_the_timeline() {
    let world = World::ready();
    world.ok(&["decisions", "add", "Which drill?", "--run", RUN]);
    world.ok(&[
        "decisions",
        "resolve",
        "DEC-001",
        "--resolution",
        "Cordless",
        "--tell",
        "Charge it",
        "--yes",
    ]);
    world.resume();
    assert!(
        world
            .read("@/tasks/02-requirements/prompt.md")
            .contains("Question: Which drill?\nAnswer: Cordless\nCharge it")
    );
    assert_eq!(
        column(&world.ok(&["runs", "show", RUN])["timeline"], "what"),
        json!([
            "approved plan.md",
            "resolved DEC-001",
            "02-requirements was claimed"
        ])
    );
}

#[test]
fn the_board_has_one_line_a_run_and_a_claim_is_announced() {
    let world = World::demo().with("COLUMNS", "80");
    let board = world.ok(&["runs", "list"]);
    assert_eq!(
        json!([board["runs"][3]["waits_for"], board["runs"][5]["people"]]),
        json!(["agent", ["ada"]])
    );
    assert!(world.run(&["cockpit"]).stdout.lines().count() <= 20);
    assert!(
        world
            .run(&["cockpit", "resume", "search", "--dry-run"])
            .stdout
            .contains("A claim spends one")
    );
    assert!(
        world
            .run(&["init", "--yes"])
            .stdout
            .contains("run `rstackctl runs wait RUN_ID`")
    );
}
