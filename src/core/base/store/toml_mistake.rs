//! A mistake in a TOML file, in its author's words instead of Rust's.

pub(super) fn describe(error: &toml::de::Error, text: &str, examples: &[&str]) -> String {
    let message = error.message();
    let named = message.split('`').nth(1).unwrap_or_default();
    let choices = message
        .split_once(", expected ")
        .map_or("", |(_, choices)| choices);
    let mut setting = setting_of(error, text);
    let mistake = match message.split([':', '`']).next().unwrap_or_default().trim() {
        "unknown field" => return format!("there is no setting `{named}` here; use {choices}"),
        "missing field" => {
            setting = named.to_owned();
            format!("`{named}` is missing")
        }
        "unknown variant" => format!("`{setting}` cannot be `{named}`; use {choices}"),
        "invalid type" | "invalid value" | "invalid length" => {
            format!("`{setting}` takes {}", in_words(choices))
        }
        "wanted string or table" => format!("`{setting}` takes one word in quotes"),
        _ => message.to_owned(),
    };
    // What is missing is a key, and a table may have the same name.
    let is_its = |example: &&&str| {
        example.starts_with(&format!("{setting} ="))
            || (!message.starts_with("missing") && example.trim_matches(['[', ']']) == setting)
    };
    match examples.iter().find(is_its) {
        Some(example) => format!("{mistake}, as in `{example}`"),
        None => mistake,
    }
}

/// The innermost key at the mistake. An error of syntax knows none, so there it is the one that starts the line.
fn setting_of(error: &toml::de::Error, text: &str) -> String {
    // Without its input, the error prints the keys that lead to it.
    let mut bare = error.clone();
    bare.set_input(None);
    if let Some((_, keys)) = bare.to_string().rsplit_once("\nin `") {
        return keys
            .trim_end_matches(['`', '\n'])
            .rsplit('.')
            .next()
            .unwrap_or_default()
            .to_owned();
    }
    let before = &text[..text.floor_char_boundary(error.span().unwrap_or_default().start)];
    before
        .rsplit('\n')
        .next()
        .and_then(|line| line.split('=').next())
        .unwrap_or_default()
        .trim()
        .to_owned()
}

fn in_words(expected: &str) -> &str {
    match expected {
        "a sequence" => "a list",
        "a string" => "one text in quotes",
        "a boolean" => "true or false",
        "a nonzero u8" => "a number from 1 to 255",
        "u32" | "u64" => "a whole number",
        _ => "keys with their values",
    }
}
