//! The bridge engine, against a small program that speaks its protocol.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::world::*;

const RESUME: &[&str] = &["cockpit", "resume", RUN, "--yes"];
const DEMAND: &[&str] = &["cockpit", "resume", RUN, "--engine", "bridge", "--yes"];
const BRIDGE: &str = "RSTACKCTL_BRIDGE";

/// Takes both steps on the one task, and notes how it was called.
const STAND_IN: &str = r#"
run=.rstack/runs/run-1
{ echo "$@"; env; find .rstack -name '*.lock'; } >> "$HOME/calls"
become() { sed "s/\"status\": \"[A-Z_]*\"/\"status\": \"$1\"$2/" $run/tasks.json > tasks.new && mv tasks.new $run/tasks.json; }
case $1 in
  sdlc_build_next)
    become IN_PROGRESS ', "_claim": {"run_id": "run-1"}'
    printf '{"content":[],"details":{"task":{"id":"02-requirements","status":"IN_PROGRESS"}}}' ;;
  sdlc_validate)
    become PASS
    printf '{"content":[],"details":{"status":"PASS","checks":[]}}' ;;
esac
"#;

fn install(path: &Path, text: &str) -> PathBuf {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    // Written by another process: a file that one of our own threads still has open cannot be run.
    assert_cmd::Command::new("sh")
        .args(["-c", r#"cat > "$0""#])
        .arg(path)
        .write_stdin(text)
        .assert()
        .success();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    path.to_owned()
}

fn with_bridge(world: &World, body: &str) -> World {
    world.with(
        BRIDGE,
        install(
            &world.outside().join("rstack-bridge"),
            &format!("#!/bin/sh\n{body}"),
        ),
    )
}

fn calls(world: &World) -> String {
    fs::read_to_string(world.outside().join("../calls")).unwrap_or_default()
}

#[test]
fn the_bridge_takes_the_steps_with_no_lock_held_and_no_token() {
    let world = with_bridge(&World::ready(), STAND_IN);
    assert!(
        world
            .run(&["cockpit", "resume", RUN, "--dry-run"])
            .stdout
            .contains("outside/rstack-bridge")
    );
    assert_eq!(calls(&world), "");
    assert_eq!(world.resume()["engine"], "bridge");
    world.build(STAGE, "PASS");
    world.put(
        ".rstack/rstack.config.json",
        &json!({ "profile": "enterprise-webapp" }),
    );
    let on_path = world.without(BRIDGE).with(
        "PATH",
        format!("{}:/usr/bin:/bin", world.outside().display()),
    );
    assert_eq!(on_path.resume()["stopped_on"], "complete");

    let calls = calls(&world);
    for expected in [
        r#"sdlc_build_next {"run_id":"run-1"}"#,
        r#"sdlc_validate {"run_id":"run-1","task_id":"02-requirements"}"#,
        "RSTACK_NO_BUSINESS_HUB=1",
    ] {
        assert!(calls.contains(expected), "{calls}");
    }
    assert!(
        !calls.contains(world.token("ada")) && !calls.contains(".lock"),
        "{calls}"
    );
}

#[test]
fn a_refusal_exits_0_and_is_still_a_refusal() {
    for (details, gate) in [
        (
            r#"{"task":{"id":"02-requirements"},"missing_approvals":["plan.md"]}"#,
            "approval",
        ),
        (
            r#"{"task":{"id":"02-requirements"},"guardrail_violations":[{}]}"#,
            "attempt",
        ),
        (
            r#"{"task":{"id":"02-requirements"},"readiness":{}}"#,
            "readiness",
        ),
        (r#"{"tasks":[]}"#, "format"),
    ] {
        let world = with_bridge(
            &World::ready(),
            &format!(r#"printf '{{"details":{details}}}'"#),
        );
        assert_eq!(
            column(
                &world.fails(RESUME, 3, "not_eligible")["steps"],
                "refused_by"
            ),
            json!([gate])
        );
    }
}

#[test]
fn a_bridge_that_fails_lies_or_hangs_fails_its_key() {
    for (body, exit, code, cause) in [
        (
            "echo 'no such run' >&2; exit 1",
            1,
            "engine_failed",
            "no such run",
        ),
        ("echo hello", 1, "engine_failed", "cannot be read"),
        (
            r#"echo '{"details":{"task":{"id":"02-requirements"}}}'"#,
            1,
            "engine_failed",
            "does not show it",
        ),
        ("sleep 600", 124, "timeout", "stopped after"),
    ] {
        let world = with_bridge(&World::ready(), body);
        let limit = if code == "timeout" { "0.2" } else { "60" };
        assert!(
            world
                .refuses(&[RESUME, &["--timeout", limit]].concat(), exit, code)
                .contains(cause)
        );
        assert_eq!(
            world.lines(".rstack/cockpit-actions.jsonl").pop().unwrap()["phase"],
            "failed"
        );
    }
}

#[test]
fn a_copy_that_an_agent_could_have_written_runs_only_on_demand() {
    let world = World::ready();
    install(
        &world.path("node_modules/.bin/rstack-bridge"),
        &format!("#!/bin/sh\n{STAND_IN}"),
    );
    let world = world.with(
        "PATH",
        format!(
            "{}:node_modules/.bin:/usr/bin:/bin",
            world.path("node_modules/.bin").display()
        ),
    );
    let planned = world.ok(&["cockpit", "resume", RUN, "--dry-run"]);
    assert_eq!(planned["engine"], "builtin");
    assert!(
        planned["warnings"][0]
            .as_str()
            .unwrap()
            .contains("--engine bridge")
    );
    assert_eq!(world.ok(DEMAND)["engine"], "bridge");
}

#[test]
fn a_moved_project_is_kept_from_the_bridge() {
    let world = with_bridge(&World::ready().copy(), STAND_IN);
    assert!(
        world
            .refuses(DEMAND, 3, "not_eligible")
            .contains("would write there")
    );
    assert_eq!(world.resume()["engine"], "builtin");
    assert_eq!(calls(&world), "");
}

#[test]
fn npx_is_never_called() {
    let world = World::ready();
    let script = install(
        &world
            .outside()
            .join("node_modules/rstack/bin/rstack-bridge.ts"),
        &format!("#!/usr/bin/env -S npx tsx\n{STAND_IN}"),
    );
    let world = world.with(BRIDGE, script);
    assert!(world.refuses(DEMAND, 3, "not_eligible").contains("tsx"));
    install(
        &world.outside().join("node_modules/.bin/tsx"),
        "#!/bin/sh\nexec sh \"$@\"",
    );
    assert_eq!(
        world.ok(DEMAND)["steps"][0]["detail"],
        "claimed 02-requirements"
    );
}

#[test]
fn a_gate_that_rstack_cannot_see_is_not_left_to_the_bridge() {
    let world = with_bridge(&World::ready(), STAND_IN).with("RSTACK_COCKPIT_CONTROLS", "1");
    world.write(
        ".rstack/policy.json",
        format!(
            "\u{feff}{}",
            json!({ "approvals": { "every_stage": true } })
        ),
    );
    world.fails(RESUME, 1, "damaged");
    assert_eq!(calls(&world), "");
}

#[test]
fn a_running_action_holds_its_key_and_its_run_until_its_process_dies() {
    let world = World::ready();
    let hanging = with_bridge(
        &world,
        "touch \"$HOME/outside/begun\"; exec tail -f /dev/null",
    );
    let keyed = [RESUME, &["--key", "nightly-0001"]].concat();
    let mut holder = hanging.spawn(&keyed);
    eventually(|| world.outside().join("begun").exists().then_some(()));
    let first_outcome = || world.ok(&["cockpit", "log"])["entries"][0]["outcome"].clone();
    assert_eq!(first_outcome(), "in_progress");
    world.fails(&keyed, 6, "in_progress");
    world.fails(RESUME, 6, "in_progress");
    world.ok(&["approvals", "request", "meanwhile", "--run", RUN]);

    holder.kill().unwrap();
    holder.wait().unwrap();
    assert_eq!(first_outcome(), "interrupted");
    assert!(
        world.ok(&keyed)["warnings"][0]
            .as_str()
            .unwrap()
            .contains("interrupted")
    );
    let outcomes = column(
        &world.lines(".rstack/cockpit-actions.jsonl").into(),
        "outcome",
    );
    assert_eq!(
        outcomes,
        json!([
            null,
            "in_progress",
            "in_progress",
            "interrupted",
            null,
            "accepted"
        ])
    );
}

#[test]
fn a_task_whose_folder_leaves_the_project_is_kept_from_the_bridge() {
    let world = with_bridge(&World::ready(), STAND_IN);
    world.edit("@/tasks.json", |file| {
        file["tasks"][0]["output_dir"] = json!("../outside")
    });
    assert!(
        world
            .refuses(RESUME, 3, "not_eligible")
            .contains("output_dir")
    );
    assert_eq!(calls(&world), "");
    assert_eq!(world.inbox()[0]["blocking"], true);
}

#[test]
fn pnpms_shim_is_seen_through_and_npx_is_never_run() {
    let world = World::ready();
    let home = world.outside().join("pnpm");
    install(
        &home.join("global/node_modules/rstack/bridge.ts"),
        "#!/usr/bin/env -S npx tsx\n",
    );
    let shim = install(
        &home.join("rstack-bridge"),
        "#!/bin/sh\nbasedir=$(dirname \"$0\")\nexec npx  tsx \
         \"$basedir/global/node_modules/rstack/bridge.ts\" \"$@\"\n",
    );
    let world = world.with(BRIDGE, shim);
    assert!(world.json(DEMAND).1.to_string().contains("needs tsx"));
    install(
        &home.join("global/node_modules/.bin/tsx"),
        &format!("#!/bin/sh\nshift\n{STAND_IN}"),
    );
    assert_eq!(world.ok(DEMAND)["steps"][0]["task_id"], STAGE);
}
