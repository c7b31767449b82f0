//! Lists and counts, as they stand in a sentence.

/// As in "a, b, and 3 more".
pub fn first_few(all: &[impl AsRef<str>], most: usize, separator: &str) -> String {
    let shown: Vec<_> = all.iter().take(most).map(AsRef::as_ref).collect();
    match all.len() - shown.len() {
        0 => shown.join(separator),
        more => format!("{}{separator}and {more} more", shown.join(separator)),
    }
}

/// As in "ada, ben and cy".
pub fn and_list(all: &[impl AsRef<str>]) -> String {
    let all = Vec::from_iter(all.iter().map(AsRef::as_ref));
    match all.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => all.concat(),
    }
}

/// As in "1 file" and "2 files".
pub fn count(number: usize, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}

/// As in "41 KB".
pub fn size(bytes: u64) -> String {
    match bytes {
        0..1000 => count(bytes as usize, "byte"),
        1000..1_000_000 => format!("{} KB", bytes / 1000),
        1_000_000..1_000_000_000 => format!("{} MB", bytes / 1_000_000),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}

/// The word as a shell would read it back.
pub fn quoted(word: &str) -> String {
    if !word.is_empty()
        && word
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-./=:,@+".contains(c))
    {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// A clause as a sentence of its own.
pub fn sentence(clause: &str) -> String {
    let (first, rest) = clause.split_at(clause.ceil_char_boundary(1));
    format!("{}{rest}.", first.to_uppercase())
}
