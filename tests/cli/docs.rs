//! The README's walk-through, run for real.

use regex_lite::Regex;

use crate::world::*;

#[test]
fn the_readme_shows_what_its_commands_print() {
    let folder = std::path::Path::new(PROGRAM).parent().unwrap().display();
    let world = World::demo()
        .with("PATH", format!("{folder}:/usr/bin:/bin"))
        .with("COLUMNS", "80");
    let written = std::fs::read_to_string(source("README.md")).unwrap();
    let transcript = |block: &regex_lite::Captures| {
        let run = |command: &str| {
            Output::from(
                world
                    .program("sh")
                    .args(["-c", &format!("{command} 2>&1")])
                    .output()
                    .unwrap(),
            )
            .stdout
        };
        let commands = block[1].lines().filter_map(|line| line.strip_prefix("$ "));
        format!(
            "```console\n{}```",
            commands
                .map(|command| format!("$ {command}\n{}", run(command)))
                .collect::<String>()
        )
    };
    let real = Regex::new("(?s)```console\n(.*?)```")
        .unwrap()
        .replace_all(&written, transcript);
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        return std::fs::write(source("README.md"), &*real).unwrap();
    }
    let steady = |text: &str| {
        crate::snapshots::FILTERS
            .iter()
            .fold(text.to_owned(), |text, (pattern, with)| {
                Regex::new(pattern)
                    .unwrap()
                    .replace_all(&text, *with)
                    .into()
            })
    };
    assert_eq!(steady(&written), steady(&real));
    assert!(real.contains("ada (proof: token) approved") && real.contains("plan.md is changed"));
}

#[test]
fn the_manual_names_every_variable_that_the_man_pages_do() {
    let [page, manual] = ["man/rstackctl.1", "docs/configuration.md"]
        .map(|file| std::fs::read_to_string(source(file)).unwrap());
    let missing: Vec<_> = Regex::new("RSTACK[A-Z_]+")
        .unwrap()
        .find_iter(&page)
        .map(|name| name.as_str())
        .filter(|name| !manual.contains(name))
        .collect();
    assert_eq!(missing, [""; 0]);
}
