//! Imports point down, and the core never talks to a person or reads the environment.

use std::fs;

use regex_lite::Regex;

use crate::world::source;

/// The code of each file under a folder, without its unit tests.
fn code_under(folder: &str) -> Vec<(String, String)> {
    let top = source(folder);
    let files = walkdir::WalkDir::new(&top)
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file());
    let code = |text: String| {
        let (code, _) = text
            .split_once("#[cfg(test)]\nmod tests {")
            .unwrap_or((&text, ""));
        code.to_owned()
    };
    files
        .map(|path| {
            (
                path.strip_prefix(&top).unwrap().display().to_string(),
                code(fs::read_to_string(&path).unwrap()),
            )
        })
        .collect()
}

#[test]
fn each_module_of_the_core_uses_only_those_listed_below_it() {
    let listing = fs::read_to_string(source("src/core/mod.rs")).unwrap();
    let order: Vec<_> = listing
        .lines()
        .filter_map(|line| line.strip_prefix("pub mod ")?.strip_suffix(';'))
        .collect();
    let level = |module: &str| order.iter().position(|name| *name == module);
    for (file, code) in code_under("src/core")
        .iter()
        .filter(|(file, _)| file != "mod.rs")
    {
        let own = file.split(['/', '.']).next().unwrap();
        let is_top = [format!("{own}.rs"), format!("{own}/mod.rs")].contains(file);
        let import = Regex::new(if is_top {
            r"(?:core|super)::(\w+|\{[^}]*\})"
        } else {
            r"core::(\w+|\{[^}]*\})"
        })
        .unwrap();
        for found in import.captures_iter(code) {
            let upward: Vec<_> = found[1]
                .split([',', '{', '}', ' ', '\n'])
                .filter(|used| level(used).is_some() && level(used) < level(own))
                .collect();
            assert!(upward.is_empty(), "{file} uses {upward:?}");
        }
        for forbidden in [
            "crate::ui",
            "crate::commands",
            "std::env",
            "io::stdout",
            "io::stderr",
            "io::stdin",
        ] {
            assert!(!code.contains(forbidden), "{file} uses {forbidden}");
        }
    }
}

#[test]
fn the_terminal_layer_knows_no_command_and_platform_calls_are_in_one_folder() {
    for (file, code) in code_under("src") {
        assert!(
            !(file.starts_with("ui/") && code.contains("crate::commands")),
            "{file}"
        );
        assert!(
            file.starts_with("platform/")
                || !(code.contains("os::unix") || code.contains("rustix")),
            "{file}"
        );
    }
}
