//! Save points around an agent's calls, and `undo`.

use serde_json::{Value, json};

use crate::faults::failing;
use crate::hook::{decision, feed, shell_payload, tool_payload};
use crate::world::*;

const RULES: &str = "../.config/rstackctl/rules.toml";

/// The event before a call, as the event after it.
fn after(payload: &str) -> String {
    payload.replace("PreToolUse", "PostToolUse")
}

impl World {
    /// Have Claude make a call that nobody is asked about, and give what it is told afterwards.
    fn agent_calls(&self, payload: &str, script: &str) -> String {
        assert_eq!(
            decision("claude", self.users_hook(&["--timeout", "0"], payload)).0,
            "",
            "{script}"
        );
        self.sh(script);
        let output = finish(self.users_hook(&[], &after(payload)));
        assert_eq!((output.code, output.stderr.as_str()), (0, ""));
        output.stdout
    }

    fn agent_runs(&self, command: &str) -> String {
        self.agent_calls(&shell_payload(self, "claude", command), command)
    }

    fn here(&self, command: &str) -> Value {
        self.ok(&["hook", "test", command])["here"].clone()
    }

    fn calls(&self) -> Value {
        column(&self.ok(&["undo", "--list"])["copies"], "text")
    }
}

#[test]
fn a_turn_that_overwrote_a_file_and_ran_a_script_is_told_of_and_undone() {
    let world = World::guarded();
    world.sh("echo '*.db*' > .git/info/exclude; echo edit >> src/a; echo rows > dev.db; echo latest > dev.db-wal; echo 'rm -r notes dev.db*; touch made' > ../tidy.sh");
    let write = tool_payload(
        &world,
        "Write",
        r#"{"file_path": "src/a", "content": "new\n"}"#,
    );
    let in_turn = shell_payload(&world, "claude", "")
        .parse::<Value>()
        .unwrap();
    let mut write: Value = write.parse().unwrap();
    for key in ["session_id", "prompt_id", "hook_event_name"] {
        write[key] = in_turn[key].clone();
    }
    assert_eq!(
        world.agent_calls(&write.to_string(), "echo new > src/a"),
        ""
    );
    let told: Value = world.agent_runs("sh ../tidy.sh").parse().unwrap();
    assert!(
        told["systemMessage"]
            .as_str()
            .unwrap()
            .contains("dev.db, notes/n. `rstackctl undo "),
        "{told}"
    );
    assert_eq!(
        told["hookSpecificOutput"]["additionalContext"],
        told["systemMessage"]
    );
    assert_eq!(
        world.ok(&["inbox"])["items"][0]["title"],
        "An agent's call took your work in dev.db, notes/n"
    );

    world.write("mine", "later\n");
    let undone = world.ok(&["undo", "--turn", "--yes"]);
    assert_eq!(
        json!([undone["restored"], undone["removed"]]),
        json!([["dev.db", "dev.db-wal", "notes/n", "src/a"], ["made"]])
    );
    assert_eq!(
        world.sh("cat src/a notes/n dev.db dev.db-wal mine"),
        "one\nedit\nmine\nrows\nlatest\nlater"
    );
    assert_eq!(world.ok(&["inbox"])["items"], json!([]));
    world.ok(&["undo", "--redo", "--yes"]);
    assert_eq!(world.sh("cat src/a; ls"), "new\nmade\nmine\nsrc");
}

#[test]
fn undo_steps_back_and_takes_a_prefix_or_a_path() {
    let world = World::guarded();
    for command in [
        "echo two > src/a",
        "echo three > src/a",
        "echo theirs > notes/n",
    ] {
        world.agent_runs(command);
    }
    let listed = world.ok(&["undo", "--list", "src"])["copies"].clone();
    assert_eq!(
        column(&listed, "changed"),
        json!([[{ "path": "src/a", "change": "changed" }], [{ "path": "src/a", "change": "changed" }]])
    );
    let first = &listed[1]["ref"].as_str().unwrap()[..6];
    assert!(
        world
            .run(&["undo", "--diff", first])
            .stdout
            .contains("-one")
    );
    world.fails(&["undo", first, "--yes"], 3, "not_eligible");

    world.ok(&["undo", "src/a", "--yes"]);
    assert_eq!(world.sh("cat src/a notes/n"), "two\ntheirs");
    for expected in ["two\nmine", "one\nmine"] {
        world.ok(&["undo", "--yes"]);
        assert_eq!(world.sh("cat src/a notes/n"), expected);
    }
    assert_eq!(
        world.json(&["undo", "--yes"]).1["error"]["code"],
        "not_found"
    );
    world.ok(&["undo", "--forget-all", "--yes"]);
    assert_eq!(
        (
            world.calls(),
            world.sh("ls ../.local/state/rstackctl/saves/content")
        ),
        (json!([]), String::new())
    );
}

#[test]
fn an_agent_discards_its_own_work_unasked_but_not_the_persons() {
    let world = World::guarded();
    world.sh("printf '*.log\n.env\n*.db\n' > .git/info/exclude; mkdir logs keys data; touch logs/a.log keys/.env data/a.db");
    world.agent_runs("echo own >> src/a; mkdir scratch; echo own > scratch/a");
    let files = &world.ok(&["hook", "test", "rm -r scratch notes"])["stakes"]["files"];
    assert_eq!(
        json!([
            column(files, "path"),
            column(files, "is_own"),
            column(files, "is_saved")
        ]),
        json!([["notes/n", "scratch/a"], [false, true], [true, true]])
    );
    for (command, here) in [
        ("npm test; git checkout -- src/a", "keep"),
        ("rm -r scratch logs", "keep"),
        ("rm -r notes", "ask"),
        ("rm -r keys", "ask"),
        ("rm -r data", "ask"),
        ("mv notes scratch; rm -r scratch", "ask"),
        ("ssh web \"cd $PWD && rm -r scratch\"", "ask"),
    ] {
        assert_eq!(world.here(command), here, "{command}");
    }
    assert_eq!(world.agent_runs("rm -r scratch"), "");

    world.sh("echo mine >> src/a");
    assert_eq!(world.agent_tries("git checkout -- src/a").0, "deny");
    world.write(RULES, "trust_undo = true");
    assert!(
        world
            .agent_runs("git checkout -- src/a")
            .contains("rstackctl undo")
    );
    world.write(RULES, "trust_undo = true\n[copies]\ncall_mib = 0");
    assert_eq!(world.here("rm -r notes"), "ask");
}

#[test]
fn without_the_event_after_a_call_the_disk_stands_in_and_nothing_is_the_agents_own() {
    let world = World::guarded();
    world.edit("../.claude/settings.json", |settings| {
        settings["hooks"]
            .as_object_mut()
            .unwrap()
            .retain(|event, _| event == "PreToolUse")
    });
    assert!(
        world
            .run(&["doctor"])
            .stdout
            .contains("does not run after a call")
    );
    world.agent_tries("./tidy");
    world.sh("rm -r notes; echo own >> src/a");
    assert_eq!(world.agent_tries("git checkout -- src/a").0, "deny");
    world.ok(&["undo", "notes", "--yes"]);
    assert_eq!(world.sh("cat notes/n src/a"), "mine\none\nown");
}

#[test]
fn each_agents_two_events_are_matched() {
    for (agent, event) in [
        ("codex", json!({ "hook_event_name": "PostToolUse" })),
        ("gemini", json!({ "hook_event_name": "AfterTool" })),
        (
            "copilot",
            json!({ "toolResult": { "textResultForLlm": "a".repeat(5 << 20) } }),
        ),
    ] {
        let world = World::guarded();
        let mut payload: Value = shell_payload(&world, agent, "./tidy").parse().unwrap();
        let send = |payload: &Value| {
            finish(feed(
                world.command(&["hook", "run", agent, "--user"]),
                &payload.to_string(),
            ))
        };
        assert_eq!(send(&payload).stdout, "");
        world.remove("notes");
        payload
            .as_object_mut()
            .unwrap()
            .extend(event.as_object().unwrap().clone());
        assert!(send(&payload).stdout.contains("notes/n"), "{agent}");
    }
}

#[test]
fn a_dropped_branch_and_stash_come_back_and_a_moved_branch_is_left_to_the_person() {
    let world = World::guarded();
    world.sh("git branch side; echo edit >> src/a; git stash -q; git commit -qm two --allow-empty; echo 'git branch -D side; git stash drop; git reset --hard HEAD~' > ../tidy.sh");
    world.agent_runs("sh ../tidy.sh");
    let undone = world.ok(&["undo", "--yes"]);
    assert_eq!(world.sh("git branch --format='%(refname:short)'; git stash list | wc -l | tr -d ' '; git log --format=%s"), "main\nside\n1\none");
    assert!(
        undone["commands"][0]
            .as_str()
            .unwrap()
            .contains("reset --soft")
    );
}

#[test]
fn everyday_edits_of_guarded_files_pass_or_ask() {
    let world = World::guarded();
    world.sh("mkdir -p .github/workflows .claude; echo a > .github/workflows/ci.yml; git add .github; git commit -qm ci; printf 'PORT=1\nMAILER=smtp://a:hunter22@b\n' > .env");
    world.write(".claude/settings.json", r#"{"model": "a", "hooks": {}}"#);
    for (command, here) in [
        ("grep PORT .env", "pass"),
        ("grep MAILER .env", "ask"),
        ("echo DEBUG=1 >> .env", "keep"),
        ("echo DEBUG=1 > .env", "ask"),
        ("sed -i 's/^PORT=.*/PORT=2/' .env", "keep"),
        ("sed -i d .env", "ask"),
        ("echo b >> .github/workflows/ci.yml", "keep"),
        ("echo b > .github/workflows/new.yml", "ask"),
    ] {
        assert_eq!(world.here(command), here, "{command}");
    }
    let edit = |path: &str, old: &str, new: &str| json!({ "file_path": path, "old_string": old, "new_string": new });
    for (tool, input, here) in [
        ("Edit", edit(".env", "PORT=1", "PORT=2"), "keep"),
        ("Edit", edit(".env", "PORT=1", "API_TOKEN=2"), "ask"),
        (
            "Edit",
            edit(".claude/settings.json", r#""a""#, r#""b""#),
            "ask",
        ),
        (
            "Edit",
            edit(
                ".claude/settings.json",
                r#""a""#,
                r#""a", "disableAllHooks": true"#,
            ),
            "deny",
        ),
        ("Grep", json!({ "pattern": "a", "glob": ".env" }), "ask"),
        (
            "mcp__box__run",
            json!({ "language": "shell", "code": "rm -rf /srv" }),
            "ask",
        ),
        (
            "mcp__db__query",
            json!({ "sql": "UPDATE a SET b = 1" }),
            "ask",
        ),
        ("sql", json!({ "query": "DELETE FROM todos" }), "pass"),
    ] {
        assert_eq!(
            world.ok(&[
                "hook",
                "test",
                "--tool",
                tool,
                "--input",
                &input.to_string()
            ])["here"],
            here,
            "{input}"
        );
    }
}

#[test]
fn a_call_that_counts_on_a_failed_point_is_held_and_any_other_goes_on_with_a_warning() {
    let world = World::guarded();
    world.write("../.local/state/rstackctl/saves", "not a folder");
    assert_eq!(world.agent_tries("rm notes/n").0, "deny");
    let output = finish(world.users_hook(&[], &shell_payload(&world, "claude", "make")));
    assert!(
        output.code == 0
            && output
                .stdout
                .starts_with(r#"{"systemMessage":"rstackctl could not save"#),
        "{output}"
    );
}

#[test]
fn a_crash_or_a_full_disk_at_any_write_loses_no_point_and_an_undo_can_be_repeated() {
    for fault in ["crash", "full"] {
        for write in 0.. {
            let world = World::guarded();
            world.sh("echo too > notes/m; echo early > early");
            world.agent_runs("rm early");
            let payload = shell_payload(&world, "claude", "rm notes/*");
            world.sh("echo more >> notes/m");
            let broken = failing(&world, write, fault, "");
            let before = finish(broken.users_hook(&["--timeout", "0"], &payload));
            let has_passed = before.code == 0 && before.stdout.is_empty();
            if !has_passed {
                assert_eq!(world.agent_tries("rm notes/*").0, "");
            }
            world.sh("rm notes/*");
            let after = finish(broken.users_hook(&[], &after(&payload)));
            let undone = broken.run(&["undo", "notes", "--yes"]);
            if undone.code != 0 {
                world.run(&["undo", "notes", "--yes"]);
            }
            world.ok(&["undo", "early", "--yes"]);
            assert_eq!(
                world.sh("cat early notes/*; ls -A notes"),
                "early\ntoo\nmore\nmine\nm\nn",
                "{fault} at {write}"
            );
            if has_passed && after.code == 0 && after.stderr.is_empty() && undone.code == 0 {
                break;
            }
        }
    }
}

#[test]
fn undos_that_race_each_other_and_a_hook_each_reverse_one_call() {
    let world = World::guarded();
    world.sh("for n in 1 2 3 4 5 6; do seq $n 9999 > f$n; done");
    let sums = world.sh("cksum f?");
    for n in 1..=6 {
        world.agent_runs(&format!("rm f{n}"));
    }
    let hook = world.users_hook(
        &[],
        &tool_payload(&world, "Write", r#"{"file_path": "src/a", "content": ""}"#),
    );
    assert_eq!(
        sorted_codes((0..6).map(|_| world.spawn(&["undo", "--yes"])).collect()),
        [0; 6]
    );
    assert_eq!((finish(hook).code, world.sh("cksum f?")), (0, sums));
}

#[test]
fn a_copy_of_format_3_still_restores() {
    let world = World::guarded();
    let stored = source("tests/cli/format-3-copy");
    let copy = std::fs::read_to_string(stored.join("copy.json"))
        .unwrap()
        .replace("/home/dev/app", world.root.to_str().unwrap());
    let folder = format!(
        "../.local/state/rstackctl/copies/{}",
        copy.parse::<Value>().unwrap()["reference"]
            .as_str()
            .unwrap()
    );
    world.write(&format!("{folder}/copy.json"), copy);
    world.write(
        &format!("{folder}/data"),
        std::fs::read(stored.join("data")).unwrap(),
    );
    assert_eq!(world.calls(), json!(["rm old/*"]));
    world.ok(&["undo", "--yes"]);
    assert_eq!(
        world.sh("cat old/a; readlink old/link; old/run"),
        "first\na\nran"
    );
}

#[test]
fn a_plain_undo_leaves_the_edits_that_follow_a_call_which_never_ran() {
    let world = World::guarded();
    world.agent_runs("echo theirs > notes/n");
    world.agent_tries("npm test");
    world.sh("echo mine >> src/a");
    assert_eq!(world.ok(&["undo", "--yes"])["restored"], json!(["notes/n"]));
    assert_eq!(world.read("src/a"), "one\nmine\n");
}

#[test]
fn a_turn_also_removes_what_a_call_made_that_was_undone_by_itself() {
    let world = World::guarded();
    world.agent_runs("echo two > src/a");
    world.agent_runs("rm notes/n; touch made");
    assert_eq!(world.ok(&["undo", "--yes"])["removed"], json!([]));
    let undone = world.ok(&["undo", "--turn", "--yes"]);
    assert_eq!(
        json!([undone["restored"], undone["removed"]]),
        json!([["src/a"], ["made"]])
    );
}

#[test]
fn an_eviction_that_is_cut_short_keeps_the_last_version_of_a_file_that_is_gone() {
    const REWRITE: &str = "head -c 400000 /dev/urandom > a.log";
    for fault in ["crash", "full"] {
        for write in 0.. {
            let world = World::guarded();
            world.write(RULES, "[copies]\ntotal_mib = 1");
            world.sh(&format!("echo '*.log' > .git/info/exclude; {REWRITE}"));
            world.agent_runs("rm notes/n");
            world.agent_runs(REWRITE);
            world.sh(REWRITE);
            let output = finish(
                failing(&world, write, fault, "")
                    .users_hook(&[], &shell_payload(&world, "claude", "make")),
            );
            world.agent_runs(REWRITE);
            world.ok(&["undo", "notes", "--yes"]);
            assert_eq!(world.read("notes/n"), "mine\n", "{fault} at {write}");
            // With a full disk, a pruning that fails is silent, so every write is tried.
            if output.code == 0 && write > 12 {
                break;
            }
        }
    }
}
