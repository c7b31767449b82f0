//! Imports point down, the three wings stay apart, and the core never talks to a person or reads
//! the environment.

use std::fs;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::world::source;

/// The core's groups from the bottom up. Those on one level may not use each other.
const LEVELS: [&[&str]; 5] = [
    &["base"],
    &["gate", "shell"],
    &["mask", "trust"],
    &["calls", "guard", "rstack"],
    &["desk"],
];

/// The code of each file under a folder, without its unit tests.
fn code_under(folder: &str) -> Vec<(String, String)> {
    let top = source(folder);
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(&top) {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|ending| ending == "rs") && !path.ends_with("tests.rs") {
            let text = fs::read_to_string(&path).unwrap();
            let (code, _) = text
                .split_once("#[cfg(test)]\nmod tests {")
                .unwrap_or((&text, ""));
            files.push((
                path.strip_prefix(&top).unwrap().display().to_string(),
                code.to_owned(),
            ));
        }
    }
    assert!(!files.is_empty());
    files
}

fn level(group: &str) -> Option<usize> {
    LEVELS.iter().position(|groups| groups.contains(&group))
}

/// The groups that a file of the core names and may not use.
fn forbidden_imports(file: &str, code: &str) -> Vec<String> {
    let own = file.split('/').next().unwrap();
    let own_level = level(own).unwrap_or_else(|| panic!("{file} is in no group"));
    let depth = file.matches('/').count() + usize::from(!file.ends_with("mod.rs"));
    let from_core =
        Regex::new(&format!(r"(?:core::|(?:super::){{{depth}}})(\w+|\{{[^;]*)")).unwrap();
    let mut forbidden = Vec::new();
    for found in from_core.captures_iter(code) {
        for used in found[1].split(|c: char| !c.is_alphanumeric() && c != '_') {
            if used != own && level(used).is_some_and(|level| level >= own_level) {
                forbidden.push(used.to_owned());
            }
        }
    }
    forbidden
}

#[test]
fn an_import_upwards_or_across_is_seen_however_it_is_spelt() {
    for (file, code, expected) in [
        (
            "calls/judge.rs",
            "use crate::core::rstack::run::Snapshot;",
            &["rstack"][..],
        ),
        ("guard/mod.rs", "use super::calls::Call;", &["calls"]),
        ("trust/journal/mod.rs", "use super::super::desk;", &["desk"]),
        (
            "gate/mod.rs",
            "use crate::core::{base::js, trust};",
            &["trust"],
        ),
        (
            "trust/journal/mod.rs",
            "use super::calls; use crate::core::gate::Proof;",
            &[],
        ),
    ] {
        assert_eq!(forbidden_imports(file, code), expected, "{code}");
    }
}

#[test]
fn imports_point_down_and_no_wing_uses_another() {
    for (file, code) in code_under("src/core")
        .iter()
        .filter(|(file, _)| file != "mod.rs")
    {
        assert_eq!(forbidden_imports(file, code), [""; 0], "{file}");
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

/// Whether one file imports another: its module, or an item that it defines.
fn imports((file, code): &(String, String), (other, others_code): &(String, String)) -> bool {
    static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^use (?:super|crate)::[^;]*|[ (&<]super::[\w:]+").unwrap()
    });
    static ITEM: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^pub\S* (?:struct|enum|trait|type|const) (\w+)").unwrap()
    });
    let (folder, module) = other
        .trim_end_matches(".rs")
        .trim_end_matches("/mod")
        .rsplit_once('/')
        .unwrap_or_default();
    let is_sibling = file
        .trim_end_matches(".rs")
        .trim_end_matches("/mod")
        .rsplit_once('/')
        .unwrap_or_default()
        .0
        == folder;
    let absolute = format!("crate::{}::", folder.replace('/', "::"));
    IMPORT.find_iter(code).any(|import| {
        let import = import
            .as_str()
            .trim_start_matches("use ")
            .trim_start_matches([' ', '(', '&', '<']);
        let Some(names) = import.strip_prefix(&absolute).or(if is_sibling {
            import.strip_prefix("super::")
        } else {
            None
        }) else {
            return false;
        };
        let first_names = Vec::from_iter(
            names
                .trim_start_matches('{')
                .split(',')
                .filter_map(|path| path.trim().split([':', '}']).next()),
        );
        first_names.contains(&module)
            || ITEM
                .captures_iter(others_code)
                .any(|item| first_names.contains(&&item[1]))
    })
}

#[test]
fn no_two_files_import_each_other() {
    let file = |name: &str, code: &str| (name.to_owned(), code.to_owned());
    let page = file("ui/page.rs", "pub struct Page;");
    for code in [
        "use super::{Page, text};",
        "use crate::ui::page::Page;",
        "fn a() { super::page::draw() }",
    ] {
        assert!(imports(&file("ui/table.rs", code), &page), "{code}");
    }

    let files = code_under("src");
    for (index, one) in files.iter().enumerate() {
        for other in &files[..index] {
            // A folder's `mod.rs` holds what its files share, so it and they may use each other.
            let is_within = |a: &str, b: &str| {
                b.strip_suffix("mod.rs")
                    .is_some_and(|folder| a.starts_with(folder))
            };
            let is_one_module = is_within(&one.0, &other.0) || is_within(&other.0, &one.0);
            let shares_a_group = one.0.split('/').take(2).eq(other.0.split('/').take(2))
                || !one.0.starts_with("core/");
            assert!(
                is_one_module || !shares_a_group || !(imports(one, other) && imports(other, one)),
                "{} and {}",
                one.0,
                other.0
            );
        }
    }
}
