//! `init` and `doctor`.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::proof::forge;
use crate::world::*;

const INIT: &[&str] = &["init", "--yes"];
const POLICY: &str = ".rstack/policy.json";

/// The checks that do not say ok, leaving out the two that warn on any machine with one user and no
/// key.
fn troubles(world: &World) -> Vec<String> {
    let before = world.files(".");
    let (code, answer) = world.json(&["doctor"]);
    assert_eq!(world.files("."), before);
    let checks = answer["checks"].as_array().unwrap();
    assert_eq!(
        code == 3,
        checks.iter().any(|check| check["status"] == "fail")
    );
    let mut troubles = Vec::new();
    for check in checks.iter().filter(|check| check["status"] != "ok") {
        assert!(check["next"].is_string());
        let trouble = format!(
            "{} {}",
            check["status"].as_str().unwrap(),
            check["name"].as_str().unwrap()
        );
        if !["warn ctl_protection", "warn signing_key"].contains(&trouble.as_str()) {
            troubles.push(trouble);
        }
    }
    troubles
}

#[test]
fn init_makes_any_folder_a_project_once_and_enrols_nobody() {
    let world = World::empty();
    world.ok(&["init", "--dry-run"]);
    world.fails(&["init"], 2, "confirmation_required");
    assert!(!world.path(".rstack").exists());
    assert_eq!(
        world.ok(INIT)["created"],
        json!([
            ".rstack/.gitignore",
            ".rstack/ctl/.gitignore",
            ".rstack/calls/.gitignore",
            ".rstack/ctl/project.json"
        ])
    );
    assert!(world.read(".rstack/.gitignore").starts_with("/ctl/\n"));
    let before = world.files(".");
    assert_eq!(world.ok(INIT)["created"], json!([]));
    assert_eq!(world.files("."), before);
    assert_eq!(world.ok(&["operators"])["operators"], json!([]));
    assert_eq!((world.inbox().len(), world.findings().len()), (0, 0));
}

#[test]
fn init_adds_to_files_as_they_were_saved() {
    let world = World::new();
    world.write(".rstack/.gitignore", "mine\r\n*.lock");
    let policy = |switch: &str| {
        format!(
            "{{\r\n  \"limit\": 1.50,\r\n  \"approvals\": {{\r\n    \"every_stage\": \
             true{switch}\r\n  }}\r\n}}"
        )
    };
    world.write(POLICY, format!("\u{feff}{}", policy("")));
    assert!(
        world
            .refuses(INIT, 1, "damaged")
            .contains("byte-order mark")
    );
    world.write(POLICY, policy(""));
    world.without(TOKEN).refuses(INIT, 4, "unauthenticated");
    world.ok(INIT);
    assert_eq!(
        world.read(POLICY),
        policy(",\r\n    \"require_authenticated_principal\": true")
    );
    assert!(
        world
            .read(".rstack/.gitignore")
            .starts_with("mine\r\n*.lock\r\n/ctl/\r\n")
    );
    assert_eq!(
        world.read(".rstack/.gitignore").matches("*.lock").count(),
        1
    );
    assert_eq!(world.findings(), [""; 0]);
}

#[test]
fn doctor_names_each_thing_that_weakens_the_gates() {
    assert_eq!(
        troubles(&World::unenrolled()),
        [
            "fail operators",
            "fail authenticated_principal",
            "warn setup",
            "warn unproven_approvals"
        ]
    );
    let sound = World::new();
    sound.ok(INIT);
    assert_eq!(troubles(&sound), [""; 0]);
    type Spoil = fn(&World);
    let cases: [(Spoil, &str); 6] = [
        (|world| forge(world, "plan.md"), "fail unproven_approvals"),
        (
            |world| {
                drop(world.ok(&[
                    "approvals",
                    "approve",
                    &format!("destructive-action:{STAGE}"),
                    "--run",
                    RUN,
                    "--yes",
                ]))
            },
            "warn destructive_grants",
        ),
        (
            |world| world.write(".rstack/budget.json", "{"),
            "fail settings",
        ),
        (
            |world| {
                world.put(
                    ".rstack/rstack.config.json",
                    &json!({ "loop": { "maxIterations": 21 } }),
                )
            },
            "warn settings",
        ),
        (
            |world| {
                std::fs::set_permissions(world.path(".rstack"), PermissionsExt::from_mode(0o777))
                    .unwrap()
            },
            "fail ctl_protection",
        ),
        (
            |world| world.remove(".rstack/ctl/journal.jsonl"),
            "fail audit",
        ),
    ];
    for (spoil, expected) in cases {
        let world = sound.copy();
        spoil(&world);
        assert_eq!(troubles(&world), [expected]);
    }
}

#[test]
fn a_damaged_policy_is_no_fault_of_the_setup() {
    let world = World::new();
    world.ok(INIT);
    world.write(POLICY, "{");
    let troubles = troubles(&world);
    assert!(troubles.contains(&"fail settings".to_owned()));
    assert!(!troubles.contains(&"fail setup".to_owned()));
}

#[test]
fn sandbox_and_loop_settings_are_checked() {
    let world = World::ready();
    let sandbox = json!({ "enabled": "yes", "image": " ", "timeoutMs": 600_001,
        "limits": { "pids": -1, "cpus": "2" }, "per_stage": { "code": {},
        "07-code": { "command": "" } }, "netwrk": false });
    world.put(
        ".rstack/rstack.config.json",
        &json!({ "sandbox": sandbox, "loop": { "maxIterations": 20, "maxStepsPerIteration": 0 } }),
    );
    let said = Value::from(world.inbox()).to_string();
    for field in [
        "sandbox.enabled",
        "sandbox.image",
        "sandbox.timeoutMs",
        "limits.pids",
        "per_stage.code",
        "07-code.command",
        "sandbox.netwrk",
        "loop.maxStepsPerIteration",
    ] {
        assert!(said.contains(field), "{field}: {said}");
    }
    assert!(!said.contains("cpus") && !said.contains("maxIterations"));
}
