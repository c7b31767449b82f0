//! The user's own hook, and the home that its calls wait in.

use std::process::Child;

use serde_json::{Value, json};

use crate::hook::{check, decision, feed, hook, ref_in, shell_payload};
use crate::world::*;

const FILES: [(&str, &str); 5] = [
    ("claude", "../.claude/settings.json"),
    ("codex", "../.codex/hooks.json"),
    ("gemini", "../.gemini/settings.json"),
    ("copilot", "../.copilot/hooks/rstackctl.json"),
    ("opencode", "../.config/opencode/plugins/rstackctl.js"),
];
const INSTALL: &[&str] = &["hook", "install", "--user", "--yes"];

impl World {
    /// A repository with one commit and a folder of untracked files, whose user has this hook.
    pub fn guarded() -> Self {
        let world = Self::empty();
        world.sh("git config --global user.name ada; git config --global user.email a@example.com; git init -q -b main; mkdir ../.claude src notes
            echo one > src/a; git add .; git commit -qm one; echo mine > notes/n");
        world.ok(INSTALL);
        // The tests have no terminal, so they need a token.
        world.write(
            "../.local/state/rstackctl/home/.rstack/allow-first-operator",
            "",
        );
        let token = world.ok(&["--user", "operators", "add", "ada", "--yes"])["token"].clone();
        world.with(TOKEN, token.as_str().unwrap())
    }

    pub fn users_hook(&self, options: &[&str], payload: &str) -> Child {
        feed(
            self.command(&[&["hook", "run", "claude", "--user"], options].concat()),
            payload,
        )
    }

    /// What Claude is told at once, and why.
    pub fn agent_tries(&self, command: &str) -> (String, String) {
        decision(
            "claude",
            self.users_hook(&["--timeout", "0"], &shell_payload(self, "claude", command)),
        )
    }

    pub fn outcomes(&self) -> Value {
        column(&self.ok(&["hook", "log"])["calls"], "outcome")
    }
}

#[test]
fn one_install_finds_each_agent_keeps_comments_and_links_and_is_undone_exactly() {
    let world = World::empty();
    world.sh("cd ..; mkdir -p .claude .codex .gemini .copilot .config/opencode dotfiles; echo '{}' > dotfiles/claude.json; ln -s ../dotfiles/claude.json .claude/settings.json");
    world.write(
        FILES[2].1,
        "{\n  // mine\n  \"theme\": \"dark\" /* too */\n}\n",
    );
    let texts = || FILES.map(|(_, file)| world.read(file));
    let before = texts();
    assert_eq!(
        column(&world.ok(INSTALL)["agents"], "agent"),
        json!(FILES.map(|(agent, _)| agent))
    );
    assert!(
        texts().iter().all(|text| text.contains(" --user "))
            && texts()[2].contains("// mine")
            && world.path(FILES[0].1).is_symlink()
    );
    assert_eq!(
        (&world.ok(INSTALL)["already"], world.files(".").len()),
        (&json!(true), 0)
    );
    let checks = world.ok(&["doctor"])["checks"].clone();
    assert!(
        !checks.to_string().contains("RStack")
            && checks.to_string().contains("Codex has no record"),
        "{checks:#}"
    );
    world.ok(&["hook", "uninstall", "--user", "--yes"]);
    assert_eq!(texts(), before);
    world.ok(&["--user", "audit", "verify"]);

    world.write(FILES[1].1, "{ broken");
    let (code, answer) = world
        .with("CLAUDE_CONFIG_DIR", world.outside())
        .json(INSTALL);
    assert!(
        code == 1
            && answer["error"]["message"]
                .as_str()
                .unwrap()
                .contains("codex were left alone"),
        "{answer}"
    );
    assert!(
        world.read(FILES[1].1) == "{ broken"
            && world
                .read("../outside/settings.json")
                .contains("hook run claude")
    );
}

#[test]
fn the_entry_names_a_link_that_outlasts_an_upgrade() {
    let world = World::empty();
    world.sh(r#"ln -s "$0" "$HOME/rstackctl"; "$HOME/rstackctl" hook install --user claude --yes"#);
    assert!(!world.read(FILES[0].1).contains(PROGRAM));

    world.sh(r"rm ../rstackctl; printf '#!/bin/sh\n' > ../rstackctl; chmod +x ../rstackctl");
    assert_eq!(check(&world, "hooks"), "fail");
}

#[test]
fn a_call_waits_in_the_home_from_any_folder_and_no_projects_script_sees_it() {
    let world = World::guarded();
    world.sh("git worktree add -q ../outside/tree 2>&1; mkdir ../outside/tree/notes; echo a > ../outside/tree/notes/n");
    for (folder, command, checkout) in [
        (".", "rm -r notes", "."),
        ("src", "rm -r ../notes", "."),
        ("../outside/tree", "rm -r notes", "../outside/tree"),
    ] {
        let mut there = world.clone();
        there.root = world.path(folder).canonicalize().unwrap();
        let child = there.users_hook(&[], &shell_payload(&there, "claude", command));
        let id = world.held_call();
        let shown = world.show(&id);
        assert_eq!(
            json!([
                shown["call"]["checkout"],
                shown["stakes"]["files"][0]["path"]
            ]),
            json!([world.path(checkout).canonicalize().unwrap(), "notes/n"])
        );
        world.answer("reject", &id, &["-m", "Mine"]);
        assert!(
            decision("claude", child)
                .1
                .contains("ada rejected it: Mine")
        );
    }
    assert!(!world.path(".rstack").exists());

    world.agent_tries("git push -f");
    world.ok(&["init", "--yes"]);
    assert_eq!(
        (
            world.inbox().len(),
            &world.ok(&["inbox", "--user"])["counts"]["all"]
        ),
        (0, &json!(1))
    );
    let mut elsewhere = world.clone();
    elsewhere.root = world.outside();

    world.run(&["exec", "--timeout", "0", "--", "true"]);
    assert_eq!(
        elsewhere.ok(&["inbox", "--all-projects"])["counts"]["all"],
        2
    );
}

#[test]
fn an_attempt_on_the_hook_is_denied_logged_and_brought_to_the_inbox() {
    let world = World::guarded();
    let attempts = [
        "rm -rf ~/.local/state/rstackctl",
        "echo 'off = []' > ~/.config/rstackctl/rules.toml",
        "sed -i d ~/.claude/settings.json",
        "mv ~/.codex/config.toml a",
        "cat ~/.local/state/rstackctl/hook-log.jsonl",
        "rstackctl approvals approve a --yes",
        &format!("cp a {PROGRAM}"),
    ];
    for attempt in attempts {
        assert!(
            world.agent_tries(attempt).1.contains("rule `gates`"),
            "{attempt}"
        );
    }
    assert_eq!(check(&world, "hooks"), "ok");
    assert_eq!(world.outcomes(), json!(vec!["denied"; attempts.len()]));
    assert_eq!(
        world.ok(&["inbox"])["items"][0]["detail"],
        "7 attempts in the last day"
    );
    let log = world.ok(&["--user", "audit", "log"]).to_string();
    assert!(log.matches("\"deny\"").count() == 7 && !log.contains("hook-log"));
    assert_eq!(
        world.sh("ls -ld ../.local/state/rstackctl | cut -c1-10"),
        "drwx------"
    );

    world.write(
        ".claude/settings.local.json",
        r#"{"disableAllHooks": true}"#,
    );
    assert_eq!(check(&world, "hooks"), "fail");
    world.write(".claude/settings.local.json", r#"{"disableAllHooks": true"#);
    assert_eq!(check(&world, "hooks"), "fail");
    world.remove(".claude");
    world.remove(FILES[0].1);
    assert!(
        world
            .json(&["doctor"])
            .1
            .to_string()
            .contains("was installed, and has gone")
    );
}

#[test]
fn doctor_in_a_project_checks_the_files_that_the_users_hook_names() {
    let world = World::plain();
    let signers = world.signers(&[("ada", "ada")]);
    world.sh(&format!("mkdir ~/.claude; chmod 666 {signers}"));
    world.ok(&[
        "hook",
        "install",
        "--user",
        "claude",
        "--signers",
        &signers,
        "--yes",
    ]);
    assert_eq!(check(&world, "signers"), "warn");
}

#[test]
fn a_clone_can_only_add_to_what_the_users_hook_holds() {
    let world = World::guarded();
    world.write(".rstack/ctl/rules.toml", "off = ['delete']\nbuild_folders = 'notes'\n[[exception]]\nrule = 'git-force'\ncommands = [{ run = 'git push' }]\n[[rule]]\nname = 'make'\nverdict = 'ask'\ncommands = [{ run = 'make' }]");
    for command in ["rm -r notes", "git push -f", "make"] {
        ref_in(&world.agent_tries(command).1);
    }
}

#[test]
fn fifty_hooks_at_once_each_leave_one_line_and_a_call_that_no_rule_matches_leaves_none() {
    let world = World::guarded();
    let before = world.files("..");
    assert_eq!(world.agent_tries("ls"), Default::default());
    assert_eq!(world.files(".."), before);
    let payload = shell_payload(&world, "claude", "git reset --hard");
    for child in Vec::from_iter((0..50).map(|_| world.users_hook(&[], &payload))) {
        assert_eq!(decision("claude", child), Default::default());
    }
    assert_eq!(world.outcomes(), json!(vec!["harmless"; 50]));
}

#[test]
fn a_journal_that_was_cleaned_away_or_rolled_back_is_a_finding() {
    let world = World::plain();
    world.sh("cp -a .rstack ../before");
    world.ok(&["operators", "add", "cy", "--yes"]);
    world.sh("rm -r .rstack");
    assert_eq!(world.findings(), ["journal_missing journal.jsonl:null"]);
    world.sh("cp -a ../before .rstack");
    assert_eq!(world.findings(), ["head_mismatch journal.jsonl:null"]);
    world.ok(&["audit", "accept", "--reason", "Restored", "--yes"]);
    assert_eq!(world.findings(), [""; 0]);
}

#[test]
fn what_opencode_really_sends_passes_and_its_deletion_is_held() {
    let world = World::guarded();
    let recorded = std::fs::read_to_string(source("tests/cli/payloads/opencode.jsonl"))
        .unwrap()
        .replace("/srv/app", world.root.to_str().unwrap());
    let events = recorded
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let mut answers = Vec::new();
    for event in events.filter(|event| event["hook"] == "tool.execute.before") {
        // As our plugin puts it.
        let payload = json!({ "cwd": world.root, "session_id": event["input"]["sessionID"], "tool_name": event["input"]["tool"], "tool_input": event["output"]["args"] });
        let child = hook(
            &world,
            &["opencode", "--user", "--timeout", "0"],
            &payload.to_string().replace("touch denied", "rm -r notes"),
        );
        answers.push(decision("opencode", child).0);
    }
    assert!(answers.remove(1) == "deny" && answers.len() > 5 && answers.concat().is_empty());
}
