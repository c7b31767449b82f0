//! The wildcards that rules and paths are written with.

use glob::{MatchOptions, Pattern};

/// Whether a word fits a pattern, in which `*`, `?` and `[…]` are wildcards and case does not
/// matter.
pub fn fits(pattern: &str, word: &str) -> bool {
    let (before, wild) = pattern.split_at(pattern.find(['*', '?', '[']).unwrap_or(pattern.len()));
    let Some((start, rest)) = word.split_at_checked(before.len()) else {
        return false;
    };
    // Most patterns are settled here, and the hook runs before every tool call.
    start.eq_ignore_ascii_case(before)
        && match wild {
            "" => rest.is_empty(),
            "*" => true,
            _ => glob::Pattern::new(wild)
                .is_ok_and(|wild| wild.matches_with(rest, glob::MatchOptions::default())),
        }
}

/// A pattern with no slash matches a name in any folder, and `./name` only at the top.
pub fn covers(patterns: &str, path: &str) -> bool {
    let options = MatchOptions {
        require_literal_separator: true,
        ..MatchOptions::default()
    };
    let name = path.rsplit('/').next().unwrap_or(path);
    patterns.split_whitespace().any(|pattern| {
        if pattern.contains('/') {
            Pattern::new(pattern.trim_start_matches("./"))
                .is_ok_and(|pattern| pattern.matches_with(path, options))
        } else {
            fits(pattern, name)
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_matches_in_any_folder_unless_a_dot_ties_it_to_the_top() {
        assert!(covers("notes", "notes") && covers("notes", "docs/notes"));
        assert!(covers("./notes", "notes") && !covers("./notes", "docs/notes"));
    }
}
