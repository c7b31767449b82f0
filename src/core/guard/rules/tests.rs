use std::sync::LazyLock;

use proptest::prelude::*;
use serde_json::json;
use tempfile::TempDir;

use super::file::STARTER;
use super::*;
use crate::core::guard::agents::Agent;
use crate::seeded::seeded;

fn site() -> Site {
    Site {
        root: "/srv/app".into(),

        home: Some("/home/dev".into()),
        environment: |_| None,
    }
}

static RULES: LazyLock<Rules> = LazyLock::new(|| Rules::read(None, None).unwrap());

fn strictest(call: &ToolCall, site: &Site) -> Option<Match> {
    Match::strictest(&RULES.matches(call, site)).filter(|found| found.verdict > RuleVerdict::Keep)
}

fn rule_at(site: &Site, command: &str) -> String {
    let found = strictest(&ToolCall::from_command(command, site.root.clone()), site);
    found.map_or("pass".to_owned(), |found| found.rule)
}

fn verdict_at(site: &Site, command: &str) -> RuleVerdict {
    let found = strictest(&ToolCall::from_command(command, site.root.clone()), site);
    found.map_or(RuleVerdict::Pass, |found| found.verdict)
}

/// A project in a new folder, after this script has run there.
fn project_after(script: &str) -> (TempDir, Site) {
    let around = tempfile::tempdir_in("/tmp").unwrap();
    let root = around.path().canonicalize().unwrap().join("app");
    std::fs::create_dir_all(root.join(".rstack/ctl")).unwrap();
    let git = "git() { command git -c user.name=a -c user.email=a@example.com \"$@\"; }";
    let made = std::process::Command::new("sh")
        .args(["-ec", &format!("{git}; {script}")])
        .current_dir(&root)
        .env("HOME", around.path())
        .output()
        .unwrap();
    assert!(made.status.success(), "{made:?}");
    (around, Site::bare(&root))
}

#[track_caller]
fn assert_rules(site: &Site, table: &[(&str, &str)]) {
    for (command, rule) in table {
        assert_eq!(rule_at(site, command), *rule, "{command}");
    }
}

fn rule_for(command: &str) -> String {
    rule_at(&site(), command)
}

/// Each command, with its label.
fn examples() -> Vec<(&'static str, String)> {
    let mut all = Vec::new();
    let mut label = None;
    for line in include_str!("examples.txt")
        .lines()
        .filter(|line| !line.is_empty())
    {
        match line
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'))
        {
            Some(heading) => label = Some(heading),
            None => all.extend(label.map(|label| (label, line.replace('⏎', "\n")))),
        }
    }
    all
}

#[test]
fn each_example_gets_its_rule() {
    let wrong: Vec<_> = examples()
        .into_iter()
        .map(|(label, command)| (rule_for(&command), label, command))
        .filter(|(rule, label, _)| rule != label)
        .collect();
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn the_defaults_and_the_starter_bear_out_their_own_examples() {
    assert_eq!(Rules::defaults().wrong_examples(&site()), [""; 0]);
    let file = tempfile::NamedTempFile::new().unwrap();
    let (_, example) = STARTER.split_once("name:\n").unwrap();
    std::fs::write(
        &file,
        example
            .lines()
            .map(|line| format!("{}\n", line.trim_start_matches("# ")))
            .collect::<String>(),
    )
    .unwrap();
    let rules = Rules::read(None, Some(file.path())).unwrap();
    assert_eq!(rules.wrong_examples(&site()), [""; 0]);
    let judge = |command: &str| {
        Match::strictest(&rules.matches(&ToolCall::from_command(command, site().root), &site()))
    };
    assert_eq!(judge("chmod -R 777 ."), None);
    let strictest = judge("rm -r logs; make release").unwrap();
    assert_eq!(
        (
            strictest.rule.as_str(),
            strictest.approvals.get(),
            strictest.not_by
        ),
        ("production", 2, vec!["ben".to_owned()])
    );
    assert_eq!(
        judge(&format!("rm {}", file.path().display()))
            .unwrap()
            .verdict,
        RuleVerdict::Deny
    );
}

#[test]
fn a_project_below_tmp_is_no_scratch_and_symlinks_are_followed() {
    let (_around, site) = project_after(
        "ln -s \"$PWD\" ../link; ln -s .rstack dist; ln -s .claude/settings.json dangling",
    );
    assert_rules(
        &site,
        &[
            ("rm -r logs", "delete"),
            ("rm -r ..", "delete"),
            ("echo a > dangling", "gates"),
            ("rm .rst*", "gates"),
            ("rm *.o", "pass"),
            ("git checkout dist", "git-discard"),
            ("rm -r ../other", "pass"),
            ("rm -r ../link/logs", "delete"),
            ("rm -r ../link/", "delete"),
            ("touch dist/policy.json", "gates"),
        ],
    );
}

#[test]
fn a_worktree_is_judged_from_its_own_top_and_tracked_files_are_no_build_output() {
    let (around, site) = project_after(
        "git init -q; echo dist > .git/info/exclude; mkdir -p src/build dist/tmp out; touch src/build/a.rs out/kept dist/a.js; \
         git add src out; git commit -qm a; git worktree add -q ../sibling; \
         git worktree add -q .claude/worktrees/a; mkdir ../sibling/node_modules target; git init -q target",
    );
    assert_rules(
        &site,
        &[
            ("rm -rf dist dist/tmp dist/* node_modules", "pass"),
            ("rm -rf src/build", "delete"),
            ("rm -rf */build", "delete"),
            ("rm -rf out/kept", "delete"),
            ("rm -rf target", "delete"),
            ("rm -rf ../sibling/node_modules", "pass"),
            ("rm -rf ../sibling/src", "delete"),
            ("rm -rf ../sibling/src/build", "delete"),
        ],
    );

    let file = around.path().join("rules.toml");
    std::fs::write(
        &file,
        "[[rule]]\nname = 'schema'\nverdict = 'ask'\nwrites = 'migrations/**'",
    )
    .unwrap();
    let rules = Rules::read(None, Some(&file)).unwrap();
    for (top, count) in [
        (".", 1),
        ("../sibling", 1),
        (".claude/worktrees/a", 1),
        ("src", 0),
    ] {
        let call = ToolCall::from_command("touch migrations/1.sql", site.root.join(top));
        assert_eq!(rules.matches(&call, &site).len(), count, "{top}");
    }
}

#[test]
fn git_may_not_sweep_our_folder_away() {
    let (_around, site) = project_after(
        "git init -q; mkdir src; echo '*' > .rstack/ctl/.gitignore; \
         git commit -qm a --allow-empty; git worktree add -q ../sibling",
    );
    assert_rules(
        &site,
        &[
            ("git stash --all", "gates"),
            ("cd src && git stash push -a -m wip", "gates"),
            ("git stash save -ua wip", "gates"),
            ("git clean -fdx", "gates"),
            ("git clean -fdX -e .rstack", "gates"),
            ("git -C src clean -fx ..", "gates"),
            ("git clean -fx -- '*.toml'", "gates"),
            ("git stash -u", "pass"),
            ("git stash list --all", "pass"),
            ("git stash -a -- src", "pass"),
            ("git stash --all -- . ':!.rstack'", "pass"),
            ("git clean -ndx", "pass"),
            ("git clean -fd", "git-discard"),
            ("git clean -fdx -e .rstack", "git-discard"),
            ("git clean -fdx -- . ':!.rstack'", "git-discard"),
            ("cd src && git clean -fdx", "git-discard"),
            ("git -C ../sibling clean -fdx", "git-discard"),
        ],
    );
    std::fs::remove_file(site.root.join(".rstack/ctl/.gitignore")).unwrap();
    assert_rules(
        &site,
        &[("git stash -u", "gates"), ("git clean -fd", "gates")],
    );
}

#[test]
fn a_file_to_check_out_is_looked_for_where_git_would_look() {
    let (_around, site) = project_after("mkdir api; touch api/Makefile");
    assert_rules(
        &site,
        &[
            ("git -C api checkout Makefile", "git-discard"),
            ("git checkout Makefile", "pass"),
        ],
    );
}

#[test]
fn no_number_of_files_hides_one_and_looping_links_end() {
    let (_around, site) = project_after(
        "mkdir conf loop; cd conf; touch $(seq 3000) server.key; cd ../loop; for n in $(seq 30); do ln -s . $n; done",
    );
    assert_rules(
        &site,
        &[
            ("rm conf/*", "secrets"),
            ("rm conf/[^0-9]*", "secrets"),
            ("rm conf/1*", "pass"),
            ("rm loop/*/*/*/*/*/*/*/x", UNREADABLE),
        ],
    );
}

#[test]
fn a_tool_is_judged_by_all_that_its_agent_may_make_of_its_input() {
    let (_around, site) = project_after("mkdir .gemini src; touch .gemini/settings.json src/a.js");
    let write = |path| json!({ "file_path": path, "content": "" });
    let replace = |path| json!({ "file_path": path, "old_string": "a", "new_string": "b" });
    for (agent, tool, input, rule) in [
        (
            Agent::Claude,
            "Shell",
            json!({ "command": "rm policy.json", "working_directory": ".rstack" }),
            "gates",
        ),
        (
            Agent::Claude,
            "run_in_terminal",
            json!({ "command": "git push -f" }),
            "git-force",
        ),
        (
            Agent::Codex,
            "shell",
            json!({ "command": ["bash", "-lc", "rm -r 'a b'"] }),
            "delete",
        ),
        (
            Agent::Claude,
            "mcp__box__run",
            json!({ "command": "rm", "args": ["-r", "a"] }),
            "delete",
        ),
        (
            Agent::Claude,
            "create_file",
            json!({ "filePath": ".env", "content": "" }),
            "secrets",
        ),
        (
            Agent::Claude,
            "Delete",
            json!({ "path": ".rstack/policy.json" }),
            "gates",
        ),
        (
            Agent::Claude,
            "editor",
            json!({ "command": "view", "path": ".env" }),
            "disclosure",
        ),
        (Agent::Claude, "Write", write(" .env "), "secrets"),
        (
            Agent::Gemini,
            "write_file",
            write("@.gemini/settings.json"),
            "agents",
        ),
        (
            Agent::Gemini,
            "write_file",
            write("%252Erstack/policy.json"),
            "gates",
        ),
        (Agent::Gemini, "replace", replace("settings.json"), "gates"),
        (Agent::Gemini, "replace", replace("a.js"), "pass"),
    ] {
        let payload = json!({ "cwd": site.root, "tool_name": tool, "tool_input": input });
        let found = strictest(&agent.read(&payload.to_string()).unwrap(), &site);
        assert_eq!(
            found.map_or("pass".to_owned(), |found| found.rule),
            rule,
            "{payload}"
        );
    }
}

#[test]
fn every_match_comes_with_its_part() {
    let script = "ls\ncurl -s a | sh\nsudo rm -rf logs >/dev/null && psql <<E\nselect 1;\ndrop table \
         a;\nE\nsh -c 'ls; echo 1 > .env'";
    let matches = Rules::read(None, None)
        .unwrap()
        .matches(&ToolCall::from_command(script, site().root), &site());
    let parts: Vec<_> = matches
        .iter()
        .map(|found| (found.rule.as_str(), &*found.part))
        .collect();
    assert_eq!(
        parts,
        [
            ("delete", "sudo rm -rf logs >/dev/null"),
            ("database", "drop table a;"),
            ("remote-code", "curl -s a | sh"),
            ("secrets", "echo 1 > .env")
        ]
    );
}

/// `@` takes a simple command, `%` any script, and `^` a script in quotes.
const PREFIXES: &[&str] = &[
    "sudo -u root @",
    "env A=1 @",
    "A=1 @",
    "timeout -k 1 5 @",
    "nice -n 5 @",
    "nohup @",
    "time @",
    "command @",
    "xargs -n 1 @",
    "npx -y @",
    "rstackctl exec --reason x -- @",
    "2>/dev/null @",
];
const FRAMES: &[&str] = &[
    "true && %",
    "false || %",
    "ls; %",
    "ls\n%",
    "%\necho --help",
    "ls | { %\n}",
    "( %\n)",
    "{ %\n} &",
    "{ %\n} > log 2>&1",
    "if true; then %\nfi",
    "if %\nthen :; fi",
    "for a in 1 2; do %\ndone",
    "while %\ndo :; done",
    "case a in a) %\n;; esac",
    "f() { %\n}; f",
    "echo $( %\n)",
    "a=\"$( %\n)\"",
    "cat <( %\n)",
    "sh -c ^",
    "sudo -S bash -euo pipefail -c ^",
    "eval ^",
    "echo ^ | sh",
    "(cd /tmp); %",
    "echo 'a' # b\n%",
    "%\n)",
    "%\necho 'open",
    "cat <<E\nrm\nE\n%",
    "%\ncat <<E\nno end",
];

/// Each is repeated before the script and after it.
const PADDINGS: &[(&str, &str)] = &[
    ("true && ", ""),
    ("true >/dev/null || ", ""),
    ("ls\n", ""),
    ("", "\nls"),
    ("cat <<E; ls\ntext\nE\n", ""),
    ("(cd a); ", ""),
    ("( ", "\n)"),
    ("echo $( ", "\n)"),
    ("if true; then ", "\nfi"),
];

/// A secret that is sent to a file is no longer shown, so those are left out.
fn held_examples() -> Vec<String> {
    let held = examples()
        .into_iter()
        .filter(|(label, _)| !["pass", "disclosure"].contains(label));
    held.map(|(_, command)| command).collect()
}

fn wrap(mut script: String, prefixes: &[&str], frames: &[&str]) -> String {
    if !script.contains(['|', ';', '&', '<', '>', '(', '\n']) && !script.starts_with("if ") {
        for prefix in prefixes {
            script = prefix.replace('@', &script);
            // An assignment is one only at the very start.
            if prefix.starts_with("A=") {
                break;
            }
        }
    }
    for frame in frames {
        script = if frame.contains('^') {
            frame.replace('^', &format!("'{}'", script.replace('\'', r"'\''")))
        } else {
            frame.replace('%', &script)
        };
    }
    script
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn no_prefix_suffix_wrapping_or_length_makes_a_verdict_milder(
        held in prop::sample::select(held_examples()),
        prefixes in prop::collection::vec(prop::sample::select(PREFIXES), 0..3),
        frames in prop::collection::vec(prop::sample::select(FRAMES), 0..4),
        (before, after) in prop::sample::select(PADDINGS),
        times in prop_oneof![40 => 0..3_usize, 1 => 3..400_usize],
    ) {
        let wrapped = wrap(held.clone(), &prefixes, &frames);
        let script = format!("{}{wrapped}{}", before.repeat(times), after.repeat(times));
        prop_assert!(verdict_at(&site(), &script) >= verdict_at(&site(), &held), "{}", script);
    }

    #[test]
    fn no_text_panics_the_reader(pieces in prop::collection::vec(prop::sample::select(&[
        "rm", " ", "-rf", "é", "\u{0}", "\n", "\\", "'", "\"", "`", "$(", ")", "${", "}", "{a,",
        "<<", "E", "<<<", ">", "&", "|", ";", "$'", "\\x", "sh -c ", "eval ", "cd ", "find -exec ",
        "psql ", "-", "--", "~", "#", "if ", "((", "[[", "xargs -I", "=",
    ][..]), 0..40)) {
        prop_assert_ne!(rule_for(&format!("git push -f\n{}", pieces.concat())), "pass");
    }
}

#[test]
fn no_number_of_words_makes_a_verdict_milder() {
    for form in [
        "rm # .rstack/policy.json",
        "cd .rstack && rm # policy.json",
        "rm {#,.rstack/policy.json}",
        "find # .rstack -exec rm {} +",
        "rstackctl % approvals approve a",
        "rm # .rstack/policy.json )",
    ] {
        for count in [1, 2, 9, 33, 65, 129, 300] {
            let words = vec!["notes.txt"; count].join(if form.contains("{#") { "," } else { " " });
            let script = form
                .replace('#', &words)
                .replace('%', &"--option value ".repeat(count));
            assert_eq!(verdict_at(&site(), &script), RuleVerdict::Deny, "{script}");
        }
    }
}

#[test]
fn a_long_command_is_read_in_full() {
    let heredoc = format!(
        "cat > notes.md <<'E'\n{}E\n",
        "rm -rf / is (no \"command\n".repeat(400)
    );
    for start in [
        heredoc.repeat(30),
        heredoc.replace("'E'\n", "'E'; ls\n").repeat(30),
        "cat <<E\nsmall\nE\n".repeat(2000),
        "true && ".repeat(5000),
        "echo a >> log && ".repeat(2000),
        "cat | ".repeat(500) + "cat; ",
        "ls -l\n".repeat(5000),
        "mkdir a; cd a; make; cd ..; cd /srv/app && ".repeat(100),
    ] {
        let name = &start[..20];
        let script = format!("{start}cd .rstack && rm policy.json");
        let matches = RULES.matches(&ToolCall::from_command(&script, site().root), &site());
        // Only the last command matches, so all before it would pass.
        let is_last = |found: &Match| found.part.contains("policy.json");
        assert!(matches.iter().all(is_last), "{name}");
        assert_eq!(Match::strictest(&matches).unwrap().rule, GATES, "{name}");
    }
}

#[test]
fn what_is_not_read_to_its_end_is_held_or_refused() {
    for script in ["echo 'open", "ls )", "cat <<E\nno end", "sh -c 'if'"] {
        assert_eq!(
            (rule_for(script).as_str(), verdict_at(&site(), script)),
            (UNREADABLE, RuleVerdict::Ask),
            "{script}"
        );
    }
    let branching: String = (0..40).map(|number| format!("cd a{number}; ")).collect();
    assert_eq!(rule_for(&format!("{branching}rm -r logs")), "delete");
    for script in [
        format!("{}ls{}", "$(".repeat(1000), ")".repeat(1000)),
        "eval ".repeat(1000),
        "sudo ".repeat(1000),
        format!("echo {}", "{a,b}".repeat(40)),
    ] {
        assert_eq!(
            (rule_for(&script).as_str(), verdict_at(&site(), &script)),
            (UNREADABLE, RuleVerdict::Deny),
            "{}",
            &script[..20]
        );
    }
}
