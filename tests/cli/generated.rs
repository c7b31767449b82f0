//! The committed man pages, completions and schemas are what the code generates, and they work.

use std::fs;

use crate::world::*;

/// With `UPDATE_GENERATED=1`, the committed files are replaced instead of compared.
fn assert_committed(world: &World, folder: &str) {
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        fs::remove_dir_all(source(folder)).unwrap();
        assert!(
            world
                .program("cp")
                .args(["-R", folder])
                .arg(source(folder))
                .status()
                .unwrap()
                .success()
        );
    }
    assert!(
        world.files(folder) == world.files(source(folder).to_str().unwrap()),
        "{folder}/ is out of date: run UPDATE_GENERATED=1 cargo test generated"
    );
}

#[test]
fn completions_do_not_drift() {
    let world = World::empty();
    for (shell, file) in [
        ("bash", "rstackctl.bash"),
        ("zsh", "_rstackctl"),
        ("fish", "rstackctl.fish"),
        ("powershell", "_rstackctl.ps1"),
    ] {
        let script = world.run(&["completions", shell]).stdout;
        assert_eq!(world.ok(&["completions", shell])["script"], script);
        world.write(&format!("completions/{file}"), script);
        assert!(
            !world
                .run(&["completions", shell, "--live"])
                .stdout
                .contains(PROGRAM)
        );
    }
    assert_committed(&world, "completions");
}

#[test]
fn man_pages_and_schemas_do_not_drift_and_cover_every_command() {
    let world = World::empty();
    world.ok(&["man", "man"]);
    world.ok(&["schema", "schemas"]);
    assert_committed(&world, "man");
    assert_committed(&world, "schemas");

    for page in world.files("man").keys() {
        let words: Vec<_> = page.trim_end_matches(".1").split('-').skip(1).collect();
        let help = world.run(&[&words[..], &["--help"]].concat()).stdout;
        assert!(
            help.contains(&format!("Examples:\n  rstackctl {}", words.join(" "))),
            "{page}"
        );
        let text = world.read(&format!("man/{page}"));
        assert!(
            [
                ".SH EXAMPLES\n.nf\nrstackctl",
                ".SH ENVIRONMENT",
                ".SH \"EXIT STATUS\""
            ]
            .iter()
            .all(|section| text.contains(section)),
            "{page}"
        );
        let has_json = !words.is_empty()
            && !help.contains("\nCommands:")
            && words != ["review"]
            && words != ["hook", "run"];
        assert_eq!(
            world
                .path(&format!("schemas/{}.json", words.join("-")))
                .exists(),
            has_json,
            "{page}"
        );
    }
}

#[test]
fn a_schema_rejects_output_of_the_wrong_shape() {
    let mut inbox = World::new().ok(&["inbox"]);
    let schema = jsonschema::validator_for(
        &serde_json::from_slice(&fs::read(source("schemas/inbox.json")).unwrap()).unwrap(),
    )
    .unwrap();
    inbox["items"][0]
        .as_object_mut()
        .unwrap()
        .remove("blocking");
    assert!(!schema.is_valid(&inbox));
}

#[test]
fn bash_completes_runs_refs_decisions_and_stages_from_the_project() {
    let demo = World::demo();
    let elsewhere = World::empty().with(
        "PATH",
        format!(
            "{}:/usr/bin:/bin",
            std::path::Path::new(PROGRAM).parent().unwrap().display()
        ),
    );
    let complete = |line: &str| {
        let script = r#"eval "$(rstackctl completions bash --live)"; COMP_WORDS=(rstackctl "$@"); COMP_CWORD=$#
            _clap_complete_rstackctl rstackctl "${COMP_WORDS[COMP_CWORD]}"; echo "${COMPREPLY[*]}""#;
        let output = elsewhere
            .program("bash")
            .args(["-c", script, "bash", "-C"])
            .arg(&demo.root)
            .args(line.split(' '))
            .output()
            .unwrap();
        Output::from(output).stdout.trim().to_owned()
    };
    assert_eq!(complete("runs show s"), "search staff-login");
    assert_eq!(
        complete("runs show 2026-01-05T09-1"),
        "2026-01-05T09-10-00-000Z-csv-import"
    );
    assert_eq!(
        complete("approvals approve --run gift 8"),
        demo.ok(&["approvals", "--run", "gift"])["approvals"][0]["ref"]
    );
    assert_eq!(complete("decisions waive D"), "DEC-001");
    assert_eq!(complete("cockpit restore search 07"), "07-code");
    assert_eq!(complete("audit re"), "rejections rekey");
}

#[test]
fn completion_reads_the_line_as_bash_hands_it_over() {
    let world = World::new();
    let home = world.root.parent().unwrap();
    let typed = format!("~/{}", world.root.file_name().unwrap().display());
    let complete = |words: &[&str]| {
        let shell = world
            .with("COMPLETE", "bash")
            .with("HOME", home)
            .with("_CLAP_COMPLETE_INDEX", (words.len() + 2).to_string());
        shell
            .run(&[&["--", "rstackctl", "-C", &typed], words].concat())
            .stdout
    };
    for words in [
        &["inbox", "--run", ""][..],
        &["inbox", "--run", "="],
        &["inbox", "--run", "=", "ru"],
    ] {
        assert!(
            complete(words).starts_with(RUN),
            "{words:?}: {}",
            complete(words)
        );
    }
    assert_eq!(
        complete(&["approvals", "show", "--run", "=", RUN, ""])
            .lines()
            .next(),
        world.inbox()[0]["ref"].as_str()
    );
}
