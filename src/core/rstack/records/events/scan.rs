//! Reading chosen events quickly from a log of any length.

use serde::Deserialize;
use serde_json::Value;

use super::path;
use crate::core::base::error::Result;
use crate::core::base::js::{self, Date, Number};
use crate::core::base::store::json::Lenient;
use crate::core::base::store::{Line, Problems, ProjectPath, TaskId};
use crate::core::base::time::Time;

/// A stored event: the fields that nearly every reader wants, and the line for the rest.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Logged<'a> {
    #[serde(rename = "type")]
    kind: Lenient<String>,
    ts: Lenient<String>,
    pub task_id: Lenient<TaskId>,
    #[serde(skip)]
    line: Option<Line<'a>>,
}

/// What a pass over the whole file learnt besides the events asked for.
#[derive(Debug, Default)]
pub struct Scanned {
    pub last_event_at: Option<Time>,
    /// The file has lines, and RStack can read none of them.
    pub is_unreadable: bool,

    pub problems: Problems,
}

/// Visit the events whose type is `wanted`, in file order.
pub fn scan(
    run_dir: &ProjectPath,
    wanted: impl Fn(&[u8]) -> bool,
    mut visit: impl FnMut(&Logged),
) -> Result<Scanned> {
    let mut last_ts = Vec::new();
    let mut good = false;
    let mut bad = false;
    let problems = path(run_dir).scan(|line| {
        let mut saw = |ts: &[u8]| {
            last_ts.clear();
            last_ts.extend_from_slice(ts);
            good = true;
        };
        if let Some((ts, _)) = peek(line.bytes()).filter(|(_, kind)| !wanted(kind)) {
            saw(ts);
            return true;
        }
        let Some(event) = line.parse::<Logged>() else {
            bad = true;
            return false;
        };
        saw(event.ts.as_deref().unwrap_or_default().as_bytes());
        if wanted(event.kind().as_bytes()) {
            visit(&Logged {
                line: Some(line),
                ..event
            });
        }
        true
    })?;
    let last_event_at = Date::parse(&String::from_utf8_lossy(&last_ts)).time();
    Ok(Scanned {
        last_event_at,
        is_unreadable: bad && !good,
        problems,
    })
}

/// The time and type of a line in RStack's own layout, without parsing it. Most lines are tool
/// calls.
fn peek(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let (ts, rest) = line.strip_prefix(br#"{"ts":""#)?.split_at_checked(24)?;
    let rest = rest.strip_prefix(br#"","type":""#)?.strip_suffix(b"}")?;
    let end = rest.iter().position(|byte| matches!(byte, b'"' | b'\\'))?;
    (rest[end] == b'"').then(|| (ts, &rest[..end]))
}

impl Logged<'_> {
    pub fn kind(&self) -> &str {
        self.kind.as_deref().unwrap_or_default()
    }

    pub fn time(&self) -> Option<Time> {
        self.ts.time()
    }

    pub fn line_number(&self) -> Option<usize> {
        self.line.map(|line| line.number)
    }

    /// Parse all the event's fields.
    pub fn fields(&self) -> EventFields {
        EventFields(self.line.and_then(Line::parse).unwrap_or_default())
    }
}

/// The fields of a stored event, each absent unless it has the type asked for.
pub struct EventFields(Value);

impl EventFields {
    pub fn text(&self, key: &str) -> Option<String> {
        self.0[key].as_str().map(String::from)
    }

    pub fn number(&self, key: &str) -> Option<Number> {
        self.0
            .get(key)
            .filter(|value| !value.is_null())
            .and_then(js::number)
            .map(Number)
    }

    pub fn texts(&self, key: &str) -> Vec<String> {
        js::items(&self.0[key]).iter().map(js::string).collect()
    }
}
