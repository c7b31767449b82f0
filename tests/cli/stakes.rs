//! What an approval of a hook's call is bound to, the copies, and approvals that stand.

use serde_json::json;

use crate::hook::{decision, feed, ref_in, shell_payload};
use crate::world::*;

const RESET: &str = "git reset --hard";

fn approved(world: &World, command: &str, options: &[&str]) -> String {
    let id = ref_in(&world.agent_tries(command).1);
    world.answer("approve", &id, options);
    id
}

#[test]
fn a_discard_asks_only_if_an_edit_is_at_stake_and_undo_brings_that_back() {
    let world = World::guarded();
    assert_eq!(world.agent_tries(RESET).0, "");
    world.write("src/a", "edited\n");
    let tested = world.ok(&["hook", "test", RESET]);
    assert_eq!(
        json!([
            tested["verdict"],
            tested["here"],
            tested["rules"],
            tested["stakes"]["files"][0]["state"]
        ]),
        json!(["ask", "ask", ["git-discard"], "modified"])
    );
    let id = approved(&world, RESET, &[]);
    assert_eq!(
        world.run(&["approvals", "show", &id]).stdout.lines().nth(1),
        Some("Discards your edits to src/a")
    );
    assert_eq!(world.agent_tries(RESET).0, "allow");
    world.sh(RESET);

    world.write("src/a", "newer\n");
    world.refuses(&["undo", "--yes"], 3, "not_eligible");
    world.ok(&["undo", &id, "--to", "../outside/saved", "--yes"]);
    world.sh(RESET);
    assert_eq!(world.ok(&["undo", "--yes"])["restored"], json!(["src/a"]));
    assert_eq!(
        ["src/a", "../outside/saved/src/a"].map(|file| world.read(file)),
        ["edited\n"; 2]
    );
    assert_eq!(
        world.outcomes(),
        json!(["harmless", "unanswered", "approved"])
    );
    world.ok(&["undo", "--forget", &id, "--yes"]);
    assert!(!world.run(&["undo", "--list", "--all"]).stdout.contains(&id));
}

#[test]
fn an_approval_holds_only_for_its_session_branch_and_stakes() {
    for (change, edit_payload) in [
        ("echo b > notes/more", ""),
        ("git checkout -qb other", ""),
        ("true", "another session"),
    ] {
        let world = World::guarded();
        let id = approved(&world, "rm -r notes", &[]);
        world.sh(change);
        let payload = shell_payload(&world, "claude", "rm -r notes")
            .replace(
                r#""session_id":""#,
                &format!(r#""session_id":"{edit_payload}"#),
            )
            .replace(
                r#""session_id": ""#,
                &format!(r#""session_id": "{edit_payload}"#),
            );
        assert_ne!(
            ref_in(&decision("claude", world.users_hook(&["--timeout", "0"], &payload)).1),
            id,
            "{change}"
        );
    }
}

#[test]
fn a_call_is_judged_again_as_its_approval_is_spent() {
    let world = World::guarded();
    let child = world.users_hook(&[], &shell_payload(&world, "claude", "rm -r notes"));
    let first = world.held_call();
    world.write("notes/more", "b");
    world.approve_in_vain(&first);
    let second = world.held_call();
    assert_eq!(world.show(&second)["stakes"]["file_count"], 2);
    world.write(
        "../.config/rstackctl/rules.toml",
        "[[rule]]\nname = 'never'\nverdict = 'deny'\nwrites = 'notes'",
    );
    world.approve_in_vain(&second);
    assert!(
        decision("claude", child)
            .1
            .contains("refused by the rule `never`")
    );
}

#[test]
fn a_plain_rm_passes_after_a_copy_and_waits_if_that_would_be_too_large() {
    let world = World::guarded();
    assert_eq!(world.agent_tries("rm notes/n").0, "");
    world.remove("notes");
    world.ok(&["undo", "--yes"]);
    assert_eq!(
        (world.read("notes/n").as_str(), world.outcomes()),
        ("mine\n", json!(["kept"]))
    );
    world.write("../.config/rstackctl/rules.toml", "[copies]\ncall_mib = 0");
    assert_eq!(
        world.show(&ref_in(&world.agent_tries("rm notes/n").1))["stakes"]["keeps_copy"],
        false
    );
}

#[test]
fn a_standing_approval_covers_only_its_like_and_ends_when_it_is_taken_back() {
    let world = World::guarded();
    world.sh("mkdir more ../kept; echo a > more/a; echo a > ../kept/a; echo edit >> src/a");
    let id = approved(&world, "rm -r notes", &["--for", "1h"]);
    assert_eq!(
        ["rm -r notes", "rm -r more"].map(|command| world.agent_tries(command).0),
        ["allow"; 2]
    );
    assert!(
        world.ok(&["inbox"])["items"][0]["title"]
            .as_str()
            .unwrap()
            .starts_with("A standing approval")
    );
    assert!(
        world
            .run(&["audit", "log", "--user"])
            .stdout
            .contains("stands for its like until")
    );
    for other in [
        RESET,
        "rm -r ../kept",
        "rm -r $(cat list)",
        "rm -r more; git push -f",
    ] {
        assert_eq!(world.agent_tries(other).0, "deny", "{other}");
    }
    let push = ref_in(&world.agent_tries("git push -f").1);
    world.fails(
        &["approvals", "approve", &push, "--for", "1h", "--yes"],
        3,
        "not_eligible",
    );
    world.fails(
        &["approvals", "approve", &push, "--for", "13h", "--yes"],
        2,
        "usage",
    );
    world.answer("reject", &id, &["--amend"]);
    assert_eq!(world.agent_tries("rm -r more").0, "deny");
    assert_eq!(world.outcomes()[2], "standing");
}

#[test]
fn an_exception_frees_only_its_own_part_in_its_own_context() {
    let world = World::guarded();
    world.write("../.config/rstackctl/rules.toml", "ask_always = ['git-discard']\n[[exception]]\nrule = 'deploy'\ncommands = [{ run = 'kubectl *' }]\nwhen = { kube_context = 'kind-*' }");
    world.write("../.kube/config", "current-context: kind-dev\n");
    for (command, here) in [
        ("kubectl --context kind-dev delete pod a", "pass"),
        ("kubectl delete pod a", "deny"),
        ("kubectl --context prod delete pod a", "ask"),
        ("kubectl delete pod a $FLAGS", "ask"),
        ("kubectl delete pod a; rm -r notes", "ask"),
        ("unset KUBECONFIG; kubectl delete pod a", "ask"),
        ("export -n KUBECONFIG; kubectl delete pod a", "ask"),
        (
            "kubectl config use-context prod; kubectl delete pod a",
            "ask",
        ),
        (RESET, "ask"),
    ] {
        assert_eq!(
            world.ok(&["hook", "test", command])["here"],
            here,
            "{command}"
        );
    }
    assert_eq!(
        world.ok(&["hook", "test", "--read", ".env"])["rule"],
        "disclosure"
    );
    assert_eq!(
        world.ok(&[
            "hook",
            "test",
            "--tool",
            "mcp__db__execute_sql",
            "--input",
            r#"{"query":"DROP TABLE a"}"#
        ])["verdict"],
        "ask"
    );
}

#[test]
fn an_exception_frees_nothing_in_a_place_that_cannot_be_told() {
    let world = World::guarded();
    let rules = "
        [[exception]]
        rule = 'git-discard'
        commands = [{ run = 'git reset' }]
        when = { branch = 'main' }
        [[exception]]
        rule = 'secrets'
        writes = '.env.test .env.link'";
    world.write("../.config/rstackctl/rules.toml", rules);
    world.sh("echo edit >> src/a; touch .env .env.test; ln -s .env .env.link");
    for (command, here) in [
        (RESET, "keep"),
        ("git -C src reset --hard", "keep"),
        ("cd \"$D\" && git reset --hard", "ask"),
        ("git -C \"$D\" reset --hard", "ask"),
        ("git --git-dir ../other/.git reset --hard", "ask"),
        ("echo A=1 > .env.test", "keep"),
        ("echo A=1 > .env.link", "ask"),
        ("cd \"$D\" && echo A=1 > .env.test", "ask"),
    ] {
        assert_eq!(
            world.ok(&["hook", "test", command])["here"],
            here,
            "{command}"
        );
    }
}

#[test]
fn a_call_that_shares_its_turn_is_freed_by_nothing_that_was_measured() {
    let world = World::guarded();
    let rules = "
        [[exception]]
        rule = 'git-history'
        commands = [{ run = 'git gc' }]
        when = { branch = 'main' }";
    world.write("../.config/rstackctl/rules.toml", rules);
    let tries = |command: &str, calls: u8| {
        let payload = json!({ "session_id": "s", "cwd": world.root, "calls_in_turn": calls,
            "tool_name": "bash", "tool_input": { "command": command } });
        let hook = world.command(&["hook", "run", "opencode", "--user", "--timeout", "0"]);
        decision("opencode", feed(hook, &payload.to_string()))
    };
    world.answer(
        "approve",
        &ref_in(&tries("rm -r notes", 1).1),
        &["--for", "1h"],
    );
    for command in [RESET, "git gc --prune=now", "rm -rf notes"] {
        assert_ne!(tries(command, 1).0, "deny", "{command}");
        assert_eq!(tries(command, 2).0, "deny", "{command}");
    }
}

#[test]
fn a_push_that_is_not_forced_is_not_said_to_overwrite() {
    let world = World::guarded();
    let stakes = &world.ok(&["hook", "test", "git push production main"])["stakes"];
    assert_eq!(stakes["summary"], json!(["Pushes to production/main"]));
}

#[test]
fn an_exception_goes_by_the_branch_that_is_pushed_to_and_the_namespace_that_a_manifest_names() {
    let world = World::guarded();
    world.write("../.config/rstackctl/rules.toml", "[[exception]]\nrule = 'git-force'\ncommands = [{ run = 'git push' }]\nwhen = { branch = 'topic' }\n\
        [[exception]]\nrule = 'deploy'\ncommands = [{ run = 'kubectl *' }]\nwhen = { namespace = 'default' }");
    world.sh("git checkout -qb topic; echo 'kind: Pod' > plain.yaml; printf 'kind: Pod\\nmetadata: {namespace: prod}' > prod.yaml");
    for (command, here) in [
        ("git push -f origin topic", "pass"),
        ("git push -f origin main", "ask"),
        ("git push -f origin main topic", "ask"),
        (
            "kubectl --context a -n default delete -f plain.yaml",
            "pass",
        ),
        ("kubectl --context a -n default delete -f prod.yaml", "ask"),
        ("kubectl --context a -n default delete ns prod", "ask"),
    ] {
        assert_eq!(
            world.ok(&["hook", "test", command])["here"],
            here,
            "{command}"
        );
    }
}
