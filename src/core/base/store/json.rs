//! JSON text as Node writes and reads it.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use crate::core::base::error::SizeLimit;
use crate::core::base::js::Date;
use crate::core::base::time::Time;

/// A parsed value takes far more memory than its text, so a file's length alone bounds nothing.
const MAX_VALUES: usize = 2_500_000;
const MAX_CONTAINERS: usize = 500_000;
pub(super) const MAX_ELEMENTS: usize = 250_000;

/// How deep serde_json goes.
pub(super) const MAX_DEPTH: usize = 127;

/// A field that reads as absent when it has the wrong JSON type.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Lenient<T>(pub Option<T>);

impl<T> Lenient<T> {
    pub fn new(value: impl Into<T>) -> Self {
        Self(Some(value.into()))
    }

    pub fn is_absent(&self) -> bool {
        self.0.is_none()
    }
}

impl<T> Default for Lenient<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Deref for Lenient<T> {
    type Target = Option<T>;

    fn deref(&self) -> &Option<T> {
        &self.0
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Lenient<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(
            serde_json::from_str(<&RawValue>::deserialize(deserializer)?.get()).ok(),
        ))
    }
}

/// As [`Lenient`], for a large field that few readers want. It is parsed when it is first used.
#[derive(Clone, Debug, Deserialize)]
#[serde(transparent, bound = "")]
pub struct Lazy<T> {
    text: Option<Box<RawValue>>,
    #[serde(skip)]
    value: OnceLock<Option<T>>,
}

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self {
            text: None,
            value: OnceLock::new(),
        }
    }
}

impl<T: DeserializeOwned> Deref for Lazy<T> {
    type Target = Option<T>;

    fn deref(&self) -> &Option<T> {
        self.value
            .get_or_init(|| serde_json::from_str(self.text.as_ref()?.get()).ok())
    }
}

impl Lenient<String> {
    /// The text as JavaScript reads a date.
    pub fn time(&self) -> Option<Time> {
        Date::parse(self.as_deref()?).time()
    }
}

pub fn parse<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    if let Some(limit) = excess(text) {
        return Err(serde::de::Error::custom(limit));
    }
    serde_json::from_str(&mend_surrogates(text))
}

pub fn compact(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our types serialise")
}

pub fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("our types serialise")
}

/// The name under which an enum variant is stored and reported.
pub fn word(variant: &impl Serialize) -> String {
    compact(variant).trim_matches('"').to_owned()
}

/// Whether parsing this text loses nothing: it has no number too long for a float, and no half of
/// a surrogate pair.
pub fn is_exact(text: &str) -> bool {
    let mut digits = 0;
    for byte in outside_strings(text) {
        digits = if byte.is_ascii_digit() || byte == b'.' {
            digits + 1
        } else {
            0
        };
        if digits > f64::DIGITS {
            return false;
        }
    }
    matches!(mend_surrogates(text), Cow::Borrowed(_))
}

/// The limit that parsing this text would pass.
pub(super) fn excess(text: &str) -> Option<SizeLimit> {
    if text.len() <= MAX_CONTAINERS {
        return None;
    }
    let mut values = 0;
    let mut containers = 0;
    for byte in outside_strings(text) {
        containers += usize::from(matches!(byte, b'[' | b'{'));
        values += usize::from(matches!(byte, b'[' | b'{' | b','));
        if values > MAX_VALUES {
            return Some(SizeLimit::Values(MAX_VALUES));
        }
        if containers > MAX_CONTAINERS {
            return Some(SizeLimit::Containers(MAX_CONTAINERS));
        }
    }
    None
}

/// How deeply the text's brackets are nested, whether or not it parses.
pub(super) fn depth(text: &str) -> usize {
    let mut depth = 0_usize;
    let mut deepest = 0;
    for byte in outside_strings(text) {
        match byte {
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

/// The text's bytes, with each string cut down to its closing quote.
fn outside_strings(text: &str) -> impl Iterator<Item = u8> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        if at < bytes.len() && bytes[at] == b'"' {
            at += 1;
            while at < bytes.len() && bytes[at] != b'"' {
                at += if bytes[at] == b'\\' { 2 } else { 1 };
            }
        }
        at += 1;
        (at <= bytes.len()).then(|| bytes[at - 1])
    })
}

/// Where `part`, a slice of `text`, begins.
pub(super) fn offset(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// Node writes half of a surrogate pair when it cuts an emoji in two. Read that as U+FFFD.
/// The text keeps its length, so positions in it still hold.
pub(super) fn mend_surrogates(text: &str) -> Cow<'_, str> {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut mended = Cow::Borrowed(text);
    let mut next = 0;
    for at in memchr::memchr_iter(b'\\', text.as_bytes()) {
        if at < next {
            continue;
        }
        next = at + 2;
        match (unit(at), unit(at + 6)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => next = at + 12,
            (Some(0xD800..0xE000), _) => mended.to_mut().replace_range(at + 2..at + 6, "fffd"),
            _ => {}
        }
    }
    mended
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_in_a_string_counts_and_one_that_never_ends_takes_the_rest() {
        let outside = |text| String::from_iter(outside_strings(text).map(char::from));
        assert_eq!(outside(r#"["a\"[", "\\", {"":1}]"#), r#"[", ", {":1}]"#);
        assert_eq!(outside(r#"[1, "a\"#), "[1, ");
    }

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let read: Vec<String> =
            parse(r#"["a\ud83d", "\ud83c\udf31", "\\ud83d", "\udf31\ud83c\udf31"]"#).unwrap();
        assert_eq!(read, ["a\u{fffd}", "🌱", "\\ud83d", "\u{fffd}🌱"]);
    }
}
