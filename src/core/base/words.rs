//! Lists and counts, as they stand in a sentence.

/// As in "a, b, and 3 more".
pub fn first_few(all: &[impl AsRef<str>], most: usize, separator: &str) -> String {
    let shown: Vec<_> = all.iter().take(most).map(AsRef::as_ref).collect();
    match all.len() - shown.len() {
        0 => shown.join(separator),
        more => format!("{}{separator}and {more} more", shown.join(separator)),
    }
}

/// As in "1 file" and "2 files".
pub fn count(number: usize, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}
