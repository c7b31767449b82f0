//! Keeping stored text as text: on a terminal, in a shell command, and in a spreadsheet.

use std::borrow::Cow;

use icu_properties::props::{DefaultIgnorableCodePoint, Emoji, GeneralCategory};
use icu_properties::{CodePointMapData, CodePointSetData};

use crate::core::base::time::{DAY, MINUTE, Time};
pub use crate::core::base::words::count;

/// Characters that move the cursor, reorder what is shown, or show as nothing.
pub fn is_unsafe(c: char) -> bool {
    use GeneralCategory::{Control, Format, LineSeparator, ParagraphSeparator, Unassigned};

    if c.is_ascii() {
        return c.is_ascii_control();
    }
    let category = CodePointMapData::<GeneralCategory>::new().get(c);
    // The blank Braille cell is a symbol by its properties, and a space by its looks.
    matches!(
        category,
        Control | Format | LineSeparator | ParagraphSeparator | Unassigned
    ) || CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c)
        || c == '\u{2800}'
}

/// The text on one line, with each unsafe character spelt out.
pub fn escape_unsafe(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let mut safe = String::new();
    let mut before = ' ';
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        if is_unsafe(c) && !shapes_its_neighbours(before, c, chars.peek().copied().unwrap_or(' ')) {
            safe.extend(c.escape_default());
        } else {
            safe.push(c);
        }
        before = c;
    }
    safe.into()
}

/// Whether an invisible character is doing visible work: in an emoji, or between the letters of a
/// script that joins them.
fn shapes_its_neighbours(before: char, c: char, after: char) -> bool {
    let is_emoji = |c: char| !c.is_ascii() && CodePointSetData::new::<Emoji>().contains(c);
    let joins = |c: char| matches!(c, '\u{600}'..='\u{dff}') && !is_unsafe(c);
    match c {
        '\u{fe0f}' => is_emoji(before) || after == '\u{20e3}',
        '\u{200d}' if is_emoji(after) => is_emoji(before) || before == '\u{fe0f}',
        '\u{200c}' | '\u{200d}' => joins(before) && joins(after),
        _ => false,
    }
}

/// Quote a word so that a shell reads it back as exactly this text.
pub fn quote(word: &str) -> Cow<'_, str> {
    if !word.is_empty()
        && word
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-./:,+@".contains(c))
    {
        return word.into();
    }
    if !word.contains(is_unsafe) {
        // A backslash stands outside the quotes, because fish reads one inside them as an escape.
        return format!(
            "'{}'",
            word.replace('\\', "\0")
                .replace('\'', r"'\''")
                .replace('\0', r"'\\'")
        )
        .into();
    }
    let escape = |c: char| match c {
        '\'' | '\\' | '!' => format!("\\x{:02x}", c as u8),
        _ if is_unsafe(c) => c
            .to_string()
            .bytes()
            .map(|byte| format!("\\x{byte:02x}"))
            .collect(),
        _ => c.to_string(),
    };
    format!("$'{}'", word.chars().map(escape).collect::<String>()).into()
}

/// A CSV cell that a spreadsheet will not run as a formula.
pub fn spreadsheet_cell(text: &str) -> String {
    let text = escape_unsafe(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{text}")
    } else {
        text.into_owned()
    }
}

/// How long ago, in its largest unit.
pub fn age(time: Option<Time>) -> String {
    match time.map(|time| Time::now().since(time)) {
        None => "-".to_owned(),
        Some(..MINUTE) => "now".to_owned(),
        Some(age @ ..3_600_000) => format!("{}m", age / MINUTE),
        Some(age @ ..DAY) => format!("{}h", age / (60 * MINUTE)),
        Some(age) => format!("{}d", age / DAY),
    }
}

pub fn minute(time: Option<Time>) -> String {
    time.map_or_else(|| "-".to_owned(), Time::local_minute)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_invisible_prints_raw_unless_it_shapes_what_is_visible() {
        for hidden in [
            "a\u{e0100}",
            "a\u{3164}",
            "a\u{ad}b",
            "a\u{200d}b",
            "\u{2800}",
            "a\u{fe0f}",
            "\u{e0041}",
        ] {
            assert!(escape_unsafe(hidden).is_ascii(), "{hidden:?}");
        }
        for readable in [
            "👩\u{200d}💻",
            "1\u{fe0f}\u{20e3}",
            "می\u{200c}خواهم",
            "क्\u{200d}ष",
            "é 漢字",
        ] {
            assert_eq!(escape_unsafe(readable), readable);
        }
    }

    #[test]
    fn a_shell_reads_a_quoted_word_back_unchanged() {
        for word in [
            "",
            "plain-1.md",
            "a b",
            "$(touch x)`y`",
            "it's \\ \"so\"",
            "=ls",
            "é\n\u{1b}[2J'!\u{202e}",
        ] {
            let script = format!("printf %s {}", quote(word));
            assert!(!script.contains(is_unsafe));
            let echoed = std::process::Command::new("bash")
                .args(["-c", &script])
                .output()
                .unwrap()
                .stdout;
            assert_eq!(String::from_utf8(echoed).unwrap(), word);
        }
    }
}
