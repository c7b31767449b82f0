use proptest::prelude::*;

use super::file::STARTER;
use super::*;
use crate::seeded::seeded;

fn site() -> Site {
    Site {
        root: "/srv/app".into(),
        folder: "/srv/app".into(),
        home: Some("/home/dev".into()),
    }
}

fn rule_at(site: &Site, command: &str) -> String {
    static RULES: std::sync::LazyLock<Rules> =
        std::sync::LazyLock::new(|| Rules::read(None, None).unwrap());
    RULES
        .judge("Bash", &ToolEffect::Shell(command.to_owned()), site)
        .map_or("pass".to_owned(), |found| found.rule)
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
    let judge =
        |command: &str| rules.judge("Bash", &ToolEffect::Shell(command.to_owned()), &site());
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
    let around = tempfile::tempdir_in("/tmp").unwrap();
    let root = around.path().join("app");
    std::fs::create_dir_all(root.join(".rstack")).unwrap();
    crate::platform::symlink(&root, around.path().join("link")).unwrap();
    crate::platform::symlink(".rstack", root.join("dist")).unwrap();
    crate::platform::symlink(".claude/settings.json", root.join("dangling")).unwrap();
    let site = Site {
        folder: root.clone(),
        root,
        home: None,
    };
    for (command, rule) in [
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
    ] {
        assert_eq!(rule_at(&site, command), rule, "{command}");
    }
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
];

fn held_examples() -> Vec<String> {
    let held = examples().into_iter().filter(|(label, _)| *label != "pass");
    held.map(|(_, command)| command).collect()
}

fn wrap(mut script: String, prefixes: &[&str], frames: &[&str]) -> String {
    if !script.contains(['|', ';', '&', '<', '>', '(', '\n']) && !script.starts_with("if ") {
        for prefix in prefixes.iter().filter(|prefix| !prefix.starts_with("A=")) {
            script = prefix.replace('@', &script);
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
    #![proptest_config(seeded(1500))]

    #[test]
    fn wrapping_or_chaining_a_held_command_never_frees_it(
        held in prop::sample::select(held_examples()),
        prefixes in prop::collection::vec(prop::sample::select(PREFIXES), 0..3),
        frames in prop::collection::vec(prop::sample::select(FRAMES), 0..4),
    ) {
        let script = wrap(held, &prefixes, &frames);
        prop_assert_ne!(rule_for(&script), "pass", "{}", script);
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
fn depth_and_length_free_nothing() {
    for (open, close) in [
        ("$(", ")"),
        ("( ", " )"),
        ("eval ", ""),
        ("sudo ", ""),
        ("true && ", ""),
        ("cd a; ", ""),
        ("cat | ", ""),
    ] {
        assert_eq!(
            rule_for(&format!(
                "{}rm -r logs{}",
                open.repeat(1000),
                close.repeat(1000)
            )),
            "delete",
            "{open}"
        );
    }
}
