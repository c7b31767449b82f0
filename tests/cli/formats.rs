//! What an earlier release stored still opens, whole.

use serde_json::json;

use crate::restore::{LIVE, UNDO};
use crate::world::*;

/// A copy of a stored project, with its key and its operator's token.
fn stored(format: &str) -> World {
    let stored = source(&format!("tests/cli/{format}"));
    let world = World::empty()
        .with(KEY, format)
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
    world
}

/// The project has a countersigned approval, pinned evidence, a closed decision and a rejection
/// that died half way.
#[test]
fn format_2() {
    let world = stored("format-2");
    let head = std::fs::read_to_string(source("tests/cli/format-2/head")).unwrap();
    let verify = ["audit", "verify", "--head", head.trim()];
    world.ok(&verify);
    let plan = &world.ok(&["approvals", "check", "plan.md", "--strict"])["approval"];
    assert_eq!(
        json!([plan["proof"], plan["countersigns"]]),
        json!(["token", "ben"])
    );
    assert_eq!(
        world.ok(&["decisions", "log"])["decisions"][0]["proof"],
        "token"
    );
    assert!(
        world.ok(&["audit", "seal", "--yes"])["warnings"][0]
            .as_str()
            .unwrap()
            .contains("interrupted")
    );
    assert_eq!(world.status_of("go-live"), "rejected");
    assert!(world.read("@/tasks.json").contains("Not before Monday."));
    assert_eq!(
        world.ok(&["init", "--yes"])["created"],
        json!([
            ".rstack/.gitignore",
            ".rstack/ctl/.gitignore",
            ".rstack/calls/.gitignore"
        ])
    );
    world.write(&format!("{LIVE}/notes.md"), "Sell the drill.\n");
    assert!(
        world.ok(&["approvals", "show", "requirements.json"])["changes"][0]["diff"]
            .as_str()
            .unwrap()
            .contains("-Lend the drill.")
    );
    assert_eq!(world.findings(), ["evidence_changed approvals.json:2"]);
}

#[test]
fn an_approval_of_format_1_keeps_its_proof_and_a_later_forgery_has_none() {
    let world = stored("format-1");
    assert_eq!(
        world.ok(&["approvals", "show", "plan.md"])["approval"]["proof"],
        "token"
    );
    world.ok(&["audit", "seal", "--yes"]);
    world.ok(&["approvals", "reject", "plan.md", "--amend", "--yes"]);
    world.add_record(record("app-1", "architecture.md", "APPROVED", EARLY));
    let keyless = world.without(KEY);
    assert!(
        keyless
            .inbox()
            .iter()
            .any(|item| item["artifact"] == "architecture.md" && item["proof"] == "none")
    );
}

/// The project has a file of each kind, was rekeyed and had damage accepted, and its last resume
/// crashed.
#[test]
fn format_1() {
    let world = stored("format-1");
    let head = std::fs::read_to_string(source("tests/cli/format-1/head")).unwrap();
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
        file["version"] = json!(5)
    });
    assert!(
        world
            .refuses(&["approvals", "approve", "plan.md", "--yes"], 1, "damaged")
            .contains("format version 5")
    );
}

/// The project has a call that a key approved and that ran, and one that a token rejected.
#[test]
fn format_2_with_calls() {
    let world = stored("format-2-calls")
        .without(KEY)
        .without("RSTACK_APPROVAL_TOKEN_FILE");
    let head = std::fs::read_to_string(source("tests/cli/format-2-calls/head")).unwrap();
    world.ok(&["audit", "verify", "--head", head.trim()]);
    let calls = [
        (
            "5b61828313c8",
            json!(["consumed", "ada", "signature", null]),
        ),
        (
            "2b3336db1f8a",
            json!(["rejected", "cy", "token", "Not today"]),
        ),
    ];
    for (id, expected) in calls {
        let call = &world.ok(&["approvals", "show", id])["approval"];
        assert_eq!(
            json!([
                call["status"],
                call["resolved_by"],
                call["proof"],
                call["comment"]
            ]),
            expected
        );
    }
    let log = world.ok(&["audit", "log"]).to_string();
    assert!(log.contains(r#""detail":"exit 0""#), "{log}");
}

/// The project has half a quorum on its plan, a command with an attachment that ran, a hook's call
/// whose approval stood for a second, and a denial. Its user has the log and the copy of those.
#[test]
fn format_3() {
    let world = stored("format-3");
    let world = world.with("XDG_STATE_HOME", world.outside());
    world.sh(&format!(
        "cp -R '{}' ../outside/rstackctl",
        source("tests/cli/format-3/state").display()
    ));
    let head = std::fs::read_to_string(source("tests/cli/format-3/head")).unwrap();
    let verify = ["audit", "verify", "--head", head.trim()];
    world.ok(&verify);
    assert_eq!(
        world.show("plan.md")["approval"]["quorum"]["approved_by"],
        json!(["ben"])
    );
    assert_eq!(
        world.approve("plan.md")["approvals"][0]["status"],
        "approved"
    );

    let (command, tool) = (world.show("3f40d8723f2a"), world.show("99a2bee41a75"));
    assert_eq!(
        json!([
            command["title"],
            command["env"]["TARGET"],
            command["attachments"][0]["text"]
        ]),
        json!(["Production", "prod", "Add a server.\n"])
    );
    assert_eq!(
        json!([
            tool["approval"]["status"],
            tool["stakes"]["files"][0]["path"]
        ]),
        json!(["consumed", "notes/n"])
    );
    assert_eq!(
        world.outcomes(),
        json!(["unanswered", "approved", "denied"])
    );
    world.ok(&["undo", "99a2bee41a75", "--to", "rescued", "--yes"]);
    assert_eq!(world.read("rescued/notes/n"), "mine\n");
    world.ok(&verify);
}
