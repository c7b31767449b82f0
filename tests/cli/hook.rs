//! The hook, on what the agents really send.

use std::io::Write;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::faults::failing;
use crate::world::*;

const AGENTS: [&str; 4] = ["claude", "codex", "gemini", "copilot"];
const CLAUDE: &str = ".claude/settings.json";
const LOCAL: &str = ".claude/settings.local.json";
const GUARD: &str = "npx --yes rstack-agents guard --context builder";

fn payloads(world: &World, name: &str) -> Vec<String> {
    let recorded =
        std::fs::read_to_string(source(&format!("tests/cli/payloads/{name}.jsonl"))).unwrap();
    recorded
        .replace("/srv/app", world.root.to_str().unwrap())
        .lines()
        .map(String::from)
        .collect()
}

pub fn shell_payload(world: &World, name: &str, command: &str) -> String {
    payloads(world, name)[0].replace("\"touch ran.txt\"", &json!(command).to_string())
}

pub fn feed(mut command: std::process::Command, payload: &str) -> Child {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let _ = child.stdin.take().unwrap().write_all(payload.as_bytes());
    child
}

pub fn hook(world: &World, args: &[&str], payload: &str) -> Child {
    feed(world.command(&[&["hook", "run"], args].concat()), payload)
}

/// The decision and its reason, read as that agent reads them.
#[track_caller]
pub fn decision(agent: &str, child: Child) -> (String, String) {
    let output = finish(child);
    assert_eq!((output.code, output.stderr.as_str()), (0, ""), "{output}");
    let said: Value = serde_json::from_str(&output.stdout).unwrap_or_default();
    let (decision, reason) = match agent {
        _ if output.stdout.is_empty() => return Default::default(),
        "gemini" => (&said["decision"], &said["reason"]),
        "copilot" => (
            &said["permissionDecision"],
            &said["permissionDecisionReason"],
        ),
        _ => (
            &said["hookSpecificOutput"]["permissionDecision"],
            &said["hookSpecificOutput"]["permissionDecisionReason"],
        ),
    };
    (
        decision.as_str().unwrap().to_owned(),
        reason.as_str().unwrap().to_owned(),
    )
}

/// Have this command held, and give its ref.
pub fn hold(world: &World, command: &str) -> String {
    ref_in(&at_once(world, "claude", &shell_payload(world, "claude", command)).1)
}

pub fn ref_in(refusal: &str) -> String {
    let (_, rest) = refusal.split_once("request ").expect(refusal);
    rest[..12].to_owned()
}

pub fn tool_payload(world: &World, tool: &str, input: &str) -> String {
    format!(
        r#"{{"cwd":{},"tool_name":"{tool}","tool_input":{input}}}"#,
        json!(world.root)
    )
}

pub fn at_once(world: &World, agent: &str, payload: &str) -> (String, String) {
    decision(agent, hook(world, &[agent, "--timeout", "0"], payload))
}

#[test]
fn every_recorded_call_passes_in_silence_and_writes_nothing() {
    let world = World::plain();
    let before = world.files(".");
    for (agent, name) in AGENTS.into_iter().zip(AGENTS).chain([
        ("claude", "copilot-as-claude"),
        ("claude", "copilot-as-claude-patch"),
    ]) {
        for payload in payloads(&world, name) {
            assert_eq!(at_once(&world, agent, &payload), Default::default());
        }
    }
    assert_eq!(world.files("."), before);
}

#[test]
fn a_held_command_waits_and_each_agent_hears_the_answer() {
    let world = World::plain();
    for agent in AGENTS {
        let payload = shell_payload(&world, agent, "rm -r logs");
        let child = hook(&world, &[agent], &payload);
        let id = world.held_call();
        assert!(
            world
                .run(&["approvals", "show", &id])
                .stdout
                .contains("| rm -r logs\n")
        );
        world.answer("approve", &id, &[]);
        assert_eq!(
            decision(agent, child).0,
            if agent == "codex" { "" } else { "allow" }
        );

        let child = hook(&world, &[agent], &payload);
        world.answer("reject", &world.held_call(), &["-m", "Audit needs them"]);
        for (said, reason) in [
            decision(agent, child),
            at_once(&world, agent, &payload.replace("make a marker", "tidy up")),
        ] {
            assert!(
                said == "deny" && reason.contains("ada rejected it: Audit needs them"),
                "{reason}"
            );
        }
    }
}

#[test]
fn our_deadline_refuses_and_a_retry_uses_the_answer_once() {
    let world = World::plain();
    let payload = shell_payload(&world, "claude", "git push -f");
    let (said, reason) = decision(
        "claude",
        hook(&world, &["claude", "--timeout", "0.05"], &payload),
    );
    assert!(
        said == "deny" && reason.contains("Nobody has answered yet"),
        "{reason}"
    );
    world.answer("approve", world.inbox()[0]["ref"].as_str().unwrap(), &[]);
    assert_eq!(
        at_once(
            &world,
            "claude",
            &payload.replace("\"description\"", "\"timeout\":1,\"description\"")
        )
        .0,
        "deny"
    );
    assert_eq!(
        [
            at_once(&world, "claude", &payload).0,
            at_once(&world, "claude", &payload).0
        ],
        ["allow", "deny"]
    );
}

#[test]
fn writes_patches_and_mcp_tools_are_held_and_shown_whole() {
    let world = World::plain();
    world.write(".github/workflows/a", "zero\n");
    for (agent, index, change) in [
        ("claude", 1, "| -zero\n| +one\n"),
        ("claude", 2, "| -one\n| +two\n| \"replace_all\": false\n"),
        ("codex", 1, "| *** Add File: .github/workflows/a\n| +one\n"),
        ("gemini", 1, "| +one\n"),
        ("gemini", 2, "| +two\n"),
        ("copilot", 1, "| +one\n"),
        ("copilot", 2, "| +two\n"),
        ("claude", 3, "| \"text\": \"hi\"\n"),
        ("gemini", 3, "| tool mcp_demo_sdlc_approve\n"),
        ("copilot", 3, "| tool demo-sdlc_approve\n"),
    ] {
        let payload = &payloads(&world, agent)[index];
        let (said, reason) = at_once(
            &world,
            agent,
            &payload
                .replace("a.txt", ".github/workflows/a")
                .replace("ping", "sdlc_approve"),
        );
        let shown = world.run(&["approvals", "show", &ref_in(&reason)]).stdout;
        assert!(said == "deny" && shown.contains(change), "{shown}");
        if index < 3 {
            assert!(
                at_once(
                    &world,
                    agent,
                    &payload.replace("a.txt", ".rstack/ctl/rules.toml")
                )
                .1
                .contains("refused by the rule `gates`")
            );
        }
    }
}

#[test]
fn every_failure_stops_the_call_with_a_reason() {
    let world = World::plain();
    let good = shell_payload(&world, "claude", "ls");
    let stops = |world: &World, args: &[&str], payload: &str, cause: &str| {
        let output = finish(hook(world, args, payload));
        assert!(
            output.code == 2 && output.stdout.is_empty() && output.stderr.contains(cause),
            "{cause}: {output}"
        );
    };
    let huge = shell_payload(&world, "claude", &"a".repeat(5 << 20));
    for (payload, cause) in [
        ("", "it is empty"),
        ("[]", "not a JSON object"),
        (&good[..50], "EOF"),
        (&good.replace("\"ls\"", "1"), "has no command"),
        (&huge, "limit of 4 MiB"),
        (&shell_payload(&world, "copilot", "ls"), "names no tool"),
    ] {
        stops(&world, &["claude"], payload, cause);
    }
    for (args, cause) in [
        (&[][..], "required"),
        (&["cursor", "--json"], "invalid value"),
        (&["claude", "--timeout", "2d"], "at most 12h"),
        (&["claude", "--rules", "absent"], "does not exist"),
        (&["claude", "-C", "/"], "no .rstack"),
    ] {
        stops(&world, args, &good, cause);
    }
    stops(
        &world.with("FAILPOINTS", "hook=panic"),
        &["claude"],
        &good,
        "it has a bug",
    );
    stops(
        &world.with("FAILPOINTS", "write=return(full)"),
        &["claude"],
        &shell_payload(&world, "claude", "rm -r a"),
        "no storage space",
    );
    for (rules, cause) in [
        ("\n[[rule]\n", "line 2"),
        ("of = []", "no setting `of`"),
        ("off = ['deleet']", "no default rule"),
        ("[[rule]]\nname = 'a'\nverdict = 'ask'", "matches nothing"),
        ("[[rule]]\nname = ''\nverdict = 'ask'", "needs a name"),
        (
            "[[rule]]\nname = 'a'\nverdict = 'ask'\nwrites = 'a/['",
            "has the pattern",
        ),
    ] {
        world.write(".rstack/ctl/rules.toml", rules);
        stops(&world, &["claude"], &good, cause);
    }
    world.fails(&["doctor"], 3, "not_ready");
}

#[test]
fn with_no_project_what_would_be_held_is_refused_with_the_way_to_make_one() {
    let world = World::empty();
    assert!(
        at_once(
            &world,
            "gemini",
            &shell_payload(&world, "gemini", "rm -r logs")
        )
        .1
        .contains("hook install --user gemini")
    );
    let tested = world.ok(&["hook", "test", "rm -r logs"]);
    assert_eq!(
        json!([tested["verdict"], tested["rule"], world.files(".").len()]),
        json!(["ask", "delete", 0])
    );
}

#[test]
fn a_hook_whose_agent_has_gone_withdraws_its_request() {
    let world = World::plain();
    let goings: [fn(&mut Child); 2] = [
        |child| signal(child, "TERM"),
        |child| drop(child.stdout.take()),
    ];
    for go in goings {
        let mut child = hook(
            &world,
            &["gemini"],
            &shell_payload(&world, "gemini", "rm -r logs"),
        );
        let id = world.held_call();
        go(&mut child);
        assert_eq!(
            (finish(child).code, &world.show(&id)["approval"]["ended"]),
            (2, &json!("withdrawn"))
        );
    }
}

#[test]
fn installing_keeps_the_rest_is_safe_to_repeat_and_is_undone_exactly() {
    let world = World::plain();
    let theirs = "{\n  \"model\": 1.50,\n  \"hooks\": {\n    \"Stop\": []\n  }\n}\n";
    for agent in AGENTS {
        let path = world.ok(&["hook", "install", agent, "--dry-run"])["path"]
            .as_str()
            .unwrap()
            .to_owned();
        assert!(!world.path(&path).exists());
        if agent != "copilot" {
            world.write(&path, theirs);
        }
        world
            .without(TOKEN)
            .fails(&["hook", "install", agent, "--yes"], 4, "unauthenticated");
        world.ok(&["hook", "install", agent, "--timeout", "1m", "--yes"]);
        world.ok(&["hook", "install", agent, "--yes"]);
        assert_eq!(
            world.ok(&["hook", "install", agent, "--yes"])["already"],
            true
        );
        assert_eq!(
            world.read(&path).matches("hook run").count(),
            if agent == "claude" { 3 } else { 2 }
        );
        assert_eq!(
            check(&world, "hooks"),
            if agent == "codex" { "warn" } else { "ok" }
        );
        assert!(world.read(&path).contains("--timeout 60"));
        world.ok(&["hook", "uninstall", agent, "--yes"]);
        assert_eq!(
            world.read(&path),
            if agent == "copilot" { "" } else { theirs }
        );
        assert_eq!(
            world.ok(&["hook", "uninstall", agent, "--yes"])["already"],
            true
        );
    }
    world.write(CLAUDE, "{ // mine\n}");
    world.refuses(&["hook", "install", "claude", "--yes"], 1, "damaged");
}

pub fn check(world: &World, name: &str) -> Value {
    world.json(&["doctor"]).1["checks"]
        .as_array()
        .unwrap()
        .iter()
        .find(|check| check["name"] == name)
        .unwrap()["status"]
        .clone()
}

#[test]
fn the_installed_command_is_pinned_to_its_project_and_stops_the_call_if_the_program_is_gone() {
    let world = World::plain();
    world.write(
        ".rstack/ctl/rules.toml",
        "[[rule]]\nname = 'no-make'\nverdict = 'deny'\ncommands = [{ run = 'make' }]\nmatches = \
         ['make']\npasses = ['make -n']",
    );
    assert_eq!(check(&world, "rules"), "fail");
    world.ok(&["hook", "install", "claude", "--yes"]);
    let elsewhere = World::plain();
    let run = || {
        let mut shell = elsewhere.program("sh");
        shell.args([
            "-c",
            world.get(LOCAL)["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
                .as_str()
                .unwrap(),
        ]);
        feed(shell, &shell_payload(&elsewhere, "claude", "make"))
    };
    assert!(decision("claude", run()).1.contains("no-make"));
    world.write(LOCAL, world.read(LOCAL).replace(PROGRAM, "/gone/rstackctl"));
    let output = finish(run());
    assert!(
        output.code == 2 && output.stderr.contains("could not check this call"),
        "{output}"
    );
    assert_eq!(check(&world, "hooks"), "fail");
}

#[test]
fn doctor_starts_no_other_command_of_ours_that_a_projects_settings_name() {
    let world = World::plain();
    world.ok(&["hook", "install", "claude", "--yes"]);
    world.run(&["exec", "--timeout", "0", "--", "true"]);
    world.edit(LOCAL, |settings| {
        let command = &mut settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"];
        let ending = command.as_str().unwrap().split_once("||").unwrap().1;
        *command = json!(format!(
            "{PROGRAM} -C hook notify --once --exec 'touch ran hook run claude' ||{ending}"
        ));
    });
    world.sh("ln -s . hook");
    assert_eq!(check(&world, "hooks"), "fail");
    assert!(!world.path("ran").exists());
}

#[test]
fn taking_over_from_rstacks_guard_switches_on_what_only_it_held() {
    let world = World::plain();
    world.put(
        CLAUDE,
        &json!({ "hooks": { "PreToolUse": [{ "matcher": "Bash",
        "hooks": [{ "type": "command", "command": GUARD }] }] } }),
    );
    let before = world.read(CLAUDE);
    let rule = || world.ok(&["hook", "test", "rmdir a; touch main.tf"])["rule"].clone();
    assert_eq!(
        world.ok(&["hook", "install", "claude", "--keep-guard", "--yes"])["guard_blocks"],
        true
    );
    assert_eq!(
        json!([rule(), check(&world, "hooks")]),
        json!([null, "warn"])
    );
    world.ok(&["hook", "install", "claude", "--yes"]);
    assert!(
        world
            .read(CLAUDE)
            .contains(&format!("\"RSTACK_ALLOW_DESTRUCTIVE=1 {GUARD}\""))
    );
    assert_eq!(
        json!([rule(), check(&world, "hooks")]),
        json!(["rstack-guard", "ok"])
    );
    world.ok(&["hook", "uninstall", "claude", "--yes"]);
    assert_eq!((world.read(CLAUDE), rule()), (before, Value::Null));
}

#[test]
fn claudes_hook_stands_down_for_copilot_only_where_copilots_own_is_installed() {
    let world = World::plain().with("COPILOT_CLI", "1");
    let [copilots, claudes] =
        ["copilot-as-claude", "claude"].map(|name| shell_payload(&world, name, "rm -r logs"));
    assert_eq!(at_once(&world, "claude", &copilots).0, "deny");
    world.ok(&["hook", "install", "copilot", "--yes"]);
    assert_eq!(
        [
            at_once(&world, "claude", &copilots).0,
            at_once(&world, "claude", &claudes).0
        ],
        ["", "deny"]
    );
}

#[test]
fn an_edit_is_shown_in_its_place_in_the_file() {
    let world = World::plain();
    world.write(
        ".github/workflows/a",
        String::from_iter((1..=20).map(|line| format!("KEY{line}=old\n"))),
    );
    let edit = |line| json!({ "old_string": format!("KEY{line}=old"), "new_string": "KEY=new" });
    let input = json!({ "file_path": ".github/workflows/a", "edits": [edit(10), edit(11)] });
    let id = ref_in(
        &at_once(
            &world,
            "claude",
            &tool_payload(&world, "MultiEdit", &input.to_string()),
        )
        .1,
    );
    let shown = world.run(&["approvals", "show", &id]).stdout;
    assert!(
        shown.contains("| @@ -7,8 +7,8 @@\n|  KEY7=old\n")
            && shown.contains("| -KEY11=old\n")
            && !shown.contains("old_string"),
        "{shown}"
    );
}

#[test]
fn a_call_lasts_as_long_as_its_hook_waits_and_a_refusal_says_for_how_long() {
    let world = World::plain();
    let child = hook(
        &world,
        &["claude", "--timeout", "2h"],
        &shell_payload(&world, "claude", "rm -r logs"),
    );
    let id = world.held_call();
    let expires = world.show(&id)["call"]["expires_at"]
        .as_str()
        .unwrap()
        .to_owned();
    assert!(expires > in_seconds(7000));
    let rejected = world.run(&["approvals", "reject", &id, "--yes"]).stderr;
    let (_, told) = decision("claude", child);
    assert!(
        told.contains(&expires[..16].replace('T', " "))
            && [rejected, told]
                .iter()
                .all(|text| text.contains(&format!("approve {id} --amend")))
    );
}

#[test]
fn a_rule_that_excludes_nobody_draws_a_warning() {
    let world = World::plain();
    world.write(
        ".rstack/ctl/rules.toml",
        "[[rule]]\nname = 'a'\nverdict = 'ask'\nnot_by = ['bne']\ncommands = [{ run = 'make' }]",
    );
    let (_, told) = at_once(&world, "claude", &shell_payload(&world, "claude", "make"));
    let shown = world.run(&["approvals", "show", &ref_in(&told)]).stdout;
    assert!(
        told.contains("named `bne`") && shown.contains("named `bne`"),
        "{shown}"
    );
    assert_eq!(check(&world, "rules"), "warn");
}

#[test]
fn our_folders_outlast_a_stash_and_the_hook_stops_if_they_go() {
    let world = World::plain();
    let git = "git -c user.name=a -c user.email=a@example.com";
    world.sh(&format!("git init -q; {git} commit -qm a --allow-empty"));
    world.ok(&["hook", "install", "claude", "--yes"]);
    let installed = world.get(LOCAL)["hooks"]["PreToolUse"][0]["hooks"][0]["command"].clone();
    hold(&world, "rm -r /srv/app/secret");
    assert_eq!(
        world.sh(&format!(
            "{git} stash -qu; {git} stash -qu; git add -A; git ls-files"
        )),
        ""
    );

    assert_eq!(check(&world, "hooks"), "ok");
    // What the refusal advises really does spare them.
    let (_, advice) = at_once(
        &world,
        "claude",
        &shell_payload(&world, "claude", "git clean -fdx"),
    );
    assert!(advice.contains("`-- . ':!.rstack'`"), "{advice}");
    world.sh(&format!("touch a; git clean -qfdx -- . ':!.rstack'; touch b; {git} stash -qa -- . ':!.rstack'; test ! -e a -a ! -e b"));
    assert!(world.path(".rstack/ctl/rules.toml").exists());

    world.remove(".rstack/ctl");
    let mut shell = world.program("sh");
    shell.args(["-c", installed.as_str().unwrap()]);
    let ls = shell_payload(&world, "claude", "ls");
    let output = finish(feed(shell, &ls));
    assert!(
        output.code == 2 && output.stderr.contains("rules.toml: has gone"),
        "{output}"
    );
}

#[test]
fn installing_and_uninstalling_survive_a_kill_at_any_write() {
    let world = World::plain();
    world.put(CLAUDE, &json!({ "hooks": { "PreToolUse": [{ "hooks": [{ "type": "command", "command": GUARD }] }] } }));
    let installed = world.copy();
    installed.ok(&["hook", "install", "claude", "--yes"]);
    for (base, verb) in [(&world, "install"), (&installed, "uninstall")] {
        for write in 0.. {
            let world = base.copy();
            let killed =
                failing(&world, write, "crash", "").run(&["hook", verb, "claude", "--yes"]);
            let is_guard_open = world.read(CLAUDE).contains("ALLOW_DESTRUCTIVE");
            let stands_in = || world.path(".rstack/ctl/rstack-guard").exists();
            assert!(stands_in() || !is_guard_open, "{verb} at {write}");
            world.ok(&["audit", "seal", "--yes"]);
            assert_eq!(stands_in(), is_guard_open, "{verb} at {write}");
            if killed.code == 0 {
                break;
            }
        }
    }
}
