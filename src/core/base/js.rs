//! JavaScript's habits, as far as they decide RStack's verdicts.

use std::fmt;
use std::sync::LazyLock;

use jiff::civil::DateTime;
use regex_lite::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use crate::core::base::time::{DAY, MINUTE, Time};
use crate::platform;

/// A JavaScript date lies at most this far from 1970.
const FARTHEST_DATE: i64 = 100_000_000 * DAY;
/// The calendar repeats itself every 400 years, which are this long.
const CALENDAR_CYCLE: i64 = 146_097 * DAY;

/// A number that prints as JavaScript prints it: `2`, never `2.0`.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Deserialize, JsonSchema)]
pub struct Number(pub f64);

/// What `Date.parse` makes of a text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Date {
    Valid(Time),
    Invalid,
    /// A loose form that JavaScript may well read, as an instant that we cannot tell.
    Unsure,
}

pub fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c == '\u{feff}' || (c.is_whitespace() && c != '\u{85}'))
}

/// The length in UTF-16 code units.
pub fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

/// At most `limit` UTF-16 code units, never splitting a character.
pub fn cut(text: &str, limit: usize) -> &str {
    let mut units = 0;
    let past_limit = text.char_indices().find(|(_, c)| {
        units += c.len_utf16();
        units > limit
    });
    past_limit.map_or(text, |(end, _)| &text[..end])
}

pub fn truthy(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(flag) => *flag,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !text.is_empty(),
        Value::Array(_) | Value::Object(_) => true,
    }
}

/// The trimmed text of a string that has any.
pub fn non_blank(value: &Value) -> Option<&str> {
    value.as_str().map(trim).filter(|text| !text.is_empty())
}

/// The elements of an array; anything else has none.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// `Number(value)`, if that is finite.
pub fn number(value: &Value) -> Option<f64> {
    let number = match value {
        Value::Null => 0.0,
        Value::Bool(flag) => f64::from(*flag),
        Value::Number(number) => number.as_f64()?,
        Value::Object(_) => return None,
        Value::String(_) | Value::Array(_) => {
            let text = trim(&string(value)).to_ascii_lowercase();
            let radix = [("0x", 16), ("0o", 8), ("0b", 2)]
                .into_iter()
                .find_map(|(prefix, radix)| Some((text.strip_prefix(prefix)?, radix)));
            match radix {
                Some((digits, radix)) => u64::from_str_radix(digits, radix).ok()? as f64,
                None if text.is_empty() => 0.0,
                None => text.parse().ok()?,
            }
        }
    };
    number.is_finite().then_some(number)
}

/// `String(value)`, with `null` as the empty text.
pub fn string(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Bool(flag) => flag.to_string(),
        Value::Number(number) => Number(number.as_f64().unwrap_or_default()).to_string(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(string).collect::<Vec<_>>().join(","),
        Value::Object(_) => "[object Object]".to_owned(),
    }
}

/// The text of a truthy value.
pub fn text(value: &Value) -> Option<String> {
    truthy(value).then(|| string(value))
}

/// Compact JSON with sorted keys: equal for two spellings of the same value.
pub fn canonical(value: &Value) -> String {
    match value {
        Value::Number(_) => string(value),
        Value::Array(items) => format!(
            "[{}]",
            items.iter().map(canonical).collect::<Vec<_>>().join(",")
        ),
        Value::Object(fields) => {
            let mut fields: Vec<_> = fields.iter().collect();
            fields.sort_by(|a, b| a.0.encode_utf16().cmp(b.0.encode_utf16()));
            let spell = |(key, value): (&String, _)| {
                format!("{}:{}", Value::from(key.as_str()), canonical(value))
            };
            format!(
                "{{{}}}",
                fields.into_iter().map(spell).collect::<Vec<_>>().join(",")
            )
        }
        _ => value.to_string(),
    }
}

/// `Math.round` at a number of decimals.
pub fn round(value: f64, decimals: i32) -> f64 {
    let scale = 10_f64.powi(decimals);
    (value * scale + 0.5).floor() / scale
}

/// The instant that a string stands for.
pub fn time(value: &Value) -> Option<Time> {
    Date::parse(value.as_str()?).time()
}

impl Date {
    pub fn parse(text: &str) -> Self {
        // RStack's own form needs no pattern.
        if has_usual_form(text.as_bytes())
            && let Ok(instant) = text.parse::<jiff::Timestamp>()
        {
            return Self::Valid(Time(instant.as_millisecond()));
        }
        static ISO: LazyLock<Regex> = LazyLock::new(|| {
            let date = r"([+-]\d{6}|\d{4})(?:-(\d\d)(?:-(\d\d))?)?";
            let clock = r"[Tt ](\d\d):(\d\d)(?::(\d\d)(?:\.(\d+))?)?([Zz]|([+-])(\d\d):?(\d\d))?";
            Regex::new(&format!("^{date}(?:{clock})?$")).expect("a valid pattern")
        });
        match ISO.captures(text) {
            Some(parts) => from_iso(&parts).map_or(Self::Invalid, Self::at),
            None if !text.bytes().any(|byte| byte.is_ascii_digit()) => Self::Invalid,
            None => from_prose(text).map_or(Self::Unsure, Self::Valid),
        }
    }

    /// Invalid beyond JavaScript's range, and unsure beyond jiff's, which ends with the year 9999.
    fn at(time: Time) -> Self {
        if time.0.abs() > FARTHEST_DATE {
            Self::Invalid
        } else if jiff::Timestamp::from_millisecond(time.0).is_err() {
            Self::Unsure
        } else {
            Self::Valid(time)
        }
    }

    pub fn time(self) -> Option<Time> {
        match self {
            Self::Valid(time) => Some(time),
            Self::Invalid | Self::Unsure => None,
        }
    }
}

/// As in `2026-01-12T09:00:00.000Z`. A leap second is no date in JavaScript.
fn has_usual_form(text: &[u8]) -> bool {
    text.len() == 24
        && matches!(
            text[4..],
            [b'-', .., b':', b'0'..=b'5', _, b'.', _, _, _, b'Z']
        )
}

fn from_iso(parts: &regex_lite::Captures) -> Option<Time> {
    // A far year is moved into jiff's range by whole cycles of 400 years, and the result is moved back.
    let year: i64 = parts[1].parse().ok()?;
    let cycles = (year - year.clamp(-9000, 9000)) / 400;
    Some(in_year(year - cycles * 400, parts)?.plus(cycles * CALENDAR_CYCLE))
}

fn in_year(year: i64, parts: &regex_lite::Captures) -> Option<Time> {
    let part = |index, absent| {
        parts
            .get(index)
            .map_or(Some(absent), |part| part.as_str().parse::<i64>().ok())
    };
    let day = part(3, 1)?;
    let hour = part(4, 0)?;
    let minute = part(5, 0)?;
    let second = part(6, 0)?;
    let fraction = parts.get(7).map_or("", |part| part.as_str());
    let millisecond: i64 = format!("{fraction:0<3.3}").parse().ok()?;
    let clock = (hour * 60 + minute) * MINUTE + second * 1000 + millisecond;
    let zone_hour = part(10, 0)?;
    let zone_minute = part(11, 0)?;
    if !(1..=31).contains(&day)
        || minute > 59
        || second > 59
        || clock > DAY
        || zone_hour > 23
        || zone_minute > 59
    {
        return None;
    }
    // The 30th of February rolls over into March.
    let month =
        jiff::civil::Date::new(year.try_into().ok()?, part(2, 1)?.try_into().ok()?, 1).ok()?;
    let civil = DateTime::from(month)
        .checked_add(jiff::SignedDuration::from_millis((day - 1) * DAY + clock))
        .ok()?;
    if parts.get(4).is_some() && parts.get(8).is_none() {
        return local(civil);
    }
    let sign = if parts.get(9).is_some_and(|sign| sign.as_str() == "-") {
        -1
    } else {
        1
    };
    let utc = jiff::tz::Offset::UTC
        .to_timestamp(civil)
        .ok()?
        .as_millisecond();
    Some(Time(utc - sign * (zone_hour * 60 + zone_minute) * MINUTE))
}

/// The common forms outside ISO 8601: mail headers, `Date.toString` and dates in words.
fn from_prose(text: &str) -> Option<Time> {
    let text = text.split(" (").next()?;
    let mail = jiff::fmt::rfc2822::parse(text).map(|zoned| zoned.timestamp());
    if let Ok(instant) = mail.or_else(|_| jiff::Timestamp::strptime("%a %b %d %Y %T GMT%z", text)) {
        return Some(Time(instant.as_millisecond()));
    }
    let dates = [
        "%B %d, %Y",
        "%b %d, %Y",
        "%b %d %Y",
        "%d %B %Y",
        "%d %b %Y",
        "%m/%d/%Y",
        "%Y/%m/%d",
    ];
    let mut forms = dates
        .iter()
        .flat_map(|date| ["", " %H:%M", " %T"].map(|clock| format!("{date}{clock}")));
    let civil = forms.find_map(|form| {
        DateTime::strptime(form, text)
            .ok()
            .filter(|date| date.year() >= 1000)
    });
    local(civil?)
}

fn local(civil: DateTime) -> Option<Time> {
    Some(Time(
        platform::local_zone()
            .to_timestamp(civil)
            .ok()?
            .as_millisecond(),
    ))
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0.abs() {
            0.0 => f.write_str("0"),
            ..1e-6 => write!(f, "{:e}", self.0),
            1e21.. => f.write_str(&format!("{:e}", self.0).replace('e', "e+")),
            _ => write!(f, "{}", self.0),
        }
    }
}

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.fract() == 0.0 && self.0.abs() < 9e15 {
            serializer.serialize_i64(self.0 as i64)
        } else {
            serializer.serialize_f64(self.0)
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn dates_are_read_as_node_reads_them() {
        let utc = |text| Date::parse(text).time().map(|time| time.to_string());
        for (text, instant) in [
            ("2026-01-12T09:00:00.250Z", "2026-01-12T09:00:00.250Z"),
            ("2026-01-12T09:00:00.5+05:30", "2026-01-12T03:30:00.500Z"),
            ("2026-01-12 09:00-0800", "2026-01-12T17:00:00.000Z"),
            ("9999-06-01", "9999-06-01T00:00:00.000Z"),
            ("9600-02-29", "9600-02-29T00:00:00.000Z"),
            ("2026-01", "2026-01-01T00:00:00.000Z"),
            ("2026-02-30T24:00:00Z", "2026-03-03T00:00:00.000Z"),
            ("Mon, 12 Jan 2026 09:00:00 GMT", "2026-01-12T09:00:00.000Z"),
            (
                "Mon Jan 12 2026 10:00:00 GMT+0100 (Central European Time)",
                "2026-01-12T09:00:00.000Z",
            ),
        ] {
            assert_eq!(utc(text).as_deref(), Some(instant), "{text}");
        }
        for text in [
            "",
            "yesterday",
            "2026-13-01",
            "9999-13-01",
            "+999999-01-01",
            "+275760-09-13T00:00:00.001Z",
            "-271821-04-19",
            "2026-01-32",
            "2026-01-12T23:59:60.000Z",
            "2026-01-12T24:00:01Z",
        ] {
            assert_eq!(Date::parse(text), Date::Invalid, "{text}");
        }
        assert!(utc("January 12, 2026").is_some());
        for text in [
            "week 3",
            "9999-12-31T23:59:59.000Z",
            "+275760-09-13T00:00:00.000Z",
            "-010000-01-01",
            "-271821-04-20",
        ] {
            assert_eq!(Date::parse(text), Date::Unsure, "{text}");
        }
    }

    #[test]
    fn numbers_are_coerced() {
        for (value, expected) in [
            (json!(" 3 "), Some(3.0)),
            (json!(true), Some(1.0)),
            (json!(null), Some(0.0)),
            (json!(""), Some(0.0)),
            (json!("0x10"), Some(16.0)),
            (json!([7]), Some(7.0)),
            (json!("Infinity"), None),
            (json!("$2"), None),
            (json!({}), None),
        ] {
            assert_eq!(number(&value), expected, "{value}");
        }
    }

    #[test]
    fn canonical_json_sorts_keys_and_respells_numbers() {
        let value =
            serde_json::from_str(r#"{"b":[1.0,"é",1e21,1e-7],"a":{"z":null,"y":0.10}}"#).unwrap();
        assert_eq!(
            canonical(&value),
            r#"{"a":{"y":0.1,"z":null},"b":[1,"é",1e+21,1e-7]}"#
        );
    }

    #[test]
    fn text_is_cut_in_utf16_units_between_characters() {
        assert_eq!(cut("a🌱b", 2), "a");
        assert_eq!(cut("a🌱b", 3), "a🌱");
    }
}
