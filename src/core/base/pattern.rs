//! The wildcards that rules and paths are written with.

use glob::{MatchOptions, Pattern};

/// Whether a word fits a pattern, in which `*`, `?` and `[…]` are wildcards and case does not
/// matter.
pub fn fits(pattern: &str, word: &str) -> bool {
    // Most patterns are settled at their first letter, and the hook tries thousands on every call.
    let (wanted, given) = (pattern.as_bytes(), word.as_bytes());
    let mut same = 0;
    while same < wanted.len()
        && same < given.len()
        && !matches!(wanted[same], b'*' | b'?' | b'[')
        && wanted[same].eq_ignore_ascii_case(&given[same])
    {
        same += 1;
    }
    match wanted[same..] {
        [] => same == given.len(),
        [b'*'] => true,
        [b'*' | b'?' | b'[', ..] => Pattern::new(&pattern[same..])
            .is_ok_and(|wild| wild.matches_with(&word[same..], MatchOptions::default())),
        _ => false,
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
    fn a_word_fits_only_the_whole_of_a_pattern_in_any_case() {
        for (pattern, word) in [("git", "Git"), ("é*", "é"), ("é?[ab]", "éüB"), ("", "")] {
            assert!(fits(pattern, word), "{pattern} {word}");
        }
        for (pattern, word) in [("git", "gi"), ("gi", "git"), ("é*", "è"), ("a?", "a")] {
            assert!(!fits(pattern, word), "{pattern} {word}");
        }
    }

    #[test]
    fn a_name_matches_in_any_folder_unless_a_dot_ties_it_to_the_top() {
        assert!(covers("notes", "notes") && covers("notes", "docs/notes"));
        assert!(covers("./notes", "notes") && !covers("./notes", "docs/notes"));
    }
}
