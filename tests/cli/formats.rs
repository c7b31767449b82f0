//! What an earlier release stored still opens, whole.

use serde_json::json;

use crate::restore::{LIVE, UNDO};
use crate::world::*;

/// The project has a file of each kind, was rekeyed and had damage accepted, and its last resume crashed.
#[test]
fn format_1() {
    let stored = source("tests/cli/format-1");
    let world = World::empty()
        .with(KEY, "format-1")
        .with("RSTACK_APPROVAL_TOKEN_FILE", stored.join("ada.token"));
    assert!(
        world
            .program("cp")
            .arg("-R")
            .arg(stored.join("rstack"))
            .arg(".rstack")
            .status()
            .unwrap()
            .success()
    );
    let head = std::fs::read_to_string(stored.join("head")).unwrap();
    let verify = ["audit", "verify", "--head", head.trim()];
    assert_eq!(world.ok(&verify)["runs"][0]["trusted"], json!(["plan.md"]));
    assert_eq!(
        world.ok(&["cockpit", "resume", RUN, "--key", "first-resume", "--yes"])["steps"][0]["task_id"],
        STAGE
    );

    let resumed = world.resume();
    assert_eq!(resumed["steps"][0]["action"], "finish");
    assert!(
        resumed["warnings"][0]
            .as_str()
            .unwrap()
            .contains("interrupted")
    );
    world.ok(UNDO);
    assert_eq!(world.read(&format!("{LIVE}/notes.md")), "spoilt\n");
    world.ok(&verify);

    world.write("@/plan.md", "Sell the drill.\n");
    assert!(
        world.ok(&["approvals", "show", "plan.md"])["diff"]
            .as_str()
            .unwrap()
            .contains("-Lend the drill.")
    );
    world.edit_lines(".rstack/cockpit-actions.jsonl", |lines| {
        drop(lines.remove(1))
    });
    assert!(
        world
            .findings()
            .contains(&"sealed_deleted cockpit-actions.jsonl:2".to_owned())
    );
}

#[test]
fn a_later_format_is_refused_by_name() {
    let world = World::new();
    world.edit(".rstack/ctl/operators.json", |file| {
        file["version"] = json!(3)
    });
    assert!(
        world
            .refuses(&["approvals", "approve", "plan.md", "--yes"], 1, "damaged")
            .contains("format version 3")
    );
}
