//! Masking the strings in a tool's input. The rest of its text stays as it is, so no number is rounded.

use std::ops::Range;
use std::path::Path;

use super::find::PATCH_START;
use super::{Masker, Syntax, is_secret_name};
use crate::core::base::store::json;

/// One string value of a JSON text.
struct Field {
    /// The latest key before it, in lower case apart from [`Field::name`].
    key: String,
    name: String,
    value: String,
    /// Where it is spelt, with its quotes.
    range: Range<usize>,
}

impl Masker {
    /// `text` is JSON, and the paths in it start from `folder`.
    pub fn mask_json(&mut self, text: &str, folder: &Path) -> String {
        let fields = fields_in(text);
        let is_path = |field: &&Field| {
            ["path", "file", "filename"]
                .iter()
                .any(|ending| field.key.ends_with(ending))
        };
        let mut files = fields
            .iter()
            .filter(is_path)
            .map(|field| Syntax::for_file(&folder.join(field.value.trim())));
        let of_content = files
            .find(|syntax| *syntax != Syntax::Text)
            .unwrap_or(Syntax::Text);

        let mut result = String::with_capacity(text.len());
        let mut end = 0;
        let mut previous = "";
        for Field {
            key,
            name,
            value,
            range,
        } in &fields
        {
            // As in `{"name": "API_KEY", "value": …}` and `["--password", …]`.
            let follows_its_name = (key == "value"
                || (previous.starts_with("--") && !value.starts_with('-')))
                && !previous.contains(['=', ' '])
                && is_secret_name(previous);
            let masked = if follows_its_name {
                self.mask_value(previous, value)
            } else if value.starts_with(PATCH_START) {
                self.mask(value, Syntax::Text)
            } else if matches!(key.as_str(), "command" | "cmd" | "args" | "script") {
                self.mask(value, Syntax::Shell)
            } else if ["content", "text", "str", "data"]
                .iter()
                .any(|part| key.contains(part))
                && !is_secret_name(name)
            {
                self.mask(value, of_content)
            } else {
                self.mask_value(name, value)
            };
            if masked != *value {
                result += &text[end..range.start];
                result += &json::compact(&masked);
                end = range.end;
            }
            previous = value;
        }
        result + &text[end..]
    }
}

fn fields_in(text: &str) -> Vec<Field> {
    let bytes = text.as_bytes();
    let mut fields = Vec::new();
    let mut name = String::new();
    let mut at = 0;
    while let Some(skipped) = bytes.get(at..).and_then(|rest| memchr::memchr(b'"', rest)) {
        let start = at + skipped;
        at = start + 1;
        while at < bytes.len() && bytes[at] != b'"' {
            at += if bytes[at] == b'\\' { 2 } else { 1 };
        }
        at += 1;
        let Some(Ok(value)) = text.get(start..at).map(json::parse::<String>) else {
            break;
        };
        if text[at..].trim_start().starts_with(':') {
            // No real key is longer, and each value in a list has a copy of it.
            name = value.chars().take(100).collect();
        } else {
            fields.push(Field {
                key: name.to_lowercase(),
                name: name.clone(),
                value,
                range: start..at,
            });
        }
    }
    fields
}
