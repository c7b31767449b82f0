//! What a command gives back: one value, rendered either as a page or as JSON.

use std::io::{self, Write};

use indexmap::IndexSet;
use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema};
use serde::Serialize;
use serde_json::Value;

use super::command_line::Globals;
use super::error::CommandError;
use super::text::is_unsafe;
use super::{CommandLine, Page, Tone};
use crate::core::base::error::{Code, Location};

pub trait View: Serialize + JsonSchema + 'static {
    /// The result, for stdout.
    fn render(&self, page: &mut Page);

    /// Hints, for stderr.
    fn advise(&self, _: &mut Page) {}
}

/// A result, a failure, or both: a failed check still has findings to show.
#[derive(Default)]
pub struct Reply {
    view: Option<Box<dyn AnyView>>,
    pub error: Option<CommandError>,
}

/// An error as it is reported.
#[derive(Serialize, JsonSchema)]
pub struct Failure {
    code: Code,
    message: String,
    /// The way out.
    hint: Option<String>,
    /// The command in the hint, if there is one.
    next: Option<CommandLine>,
    /// The file at fault, if there is one.
    location: Option<Location>,
    #[serde(skip)]
    advice: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Envelope")]
struct JsonReply<'a, T> {
    ok: bool,
    #[serde(flatten)]
    view: T,
    warnings: Vec<&'a String>,
    /// Present when `ok` is false.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a Failure>,
}

/// A failure that came before there was any result.
#[derive(Serialize, JsonSchema)]
struct Failed<'a> {
    #[schemars(extend("const" = false))]
    ok: bool,
    warnings: Vec<&'a String>,
    error: Option<&'a Failure>,
}

trait AnyView {
    fn render(&self, page: &mut Page, aside: &mut Page);
    fn write_json(
        &self,
        out: JsonWriter,
        warnings: Vec<&String>,
        error: Option<&Failure>,
    ) -> io::Result<()>;
}

/// Writes one JSON value as it is serialised, since a listing may be larger than we want to hold.
pub(super) struct JsonWriter<'a> {
    pub out: &'a mut dyn Write,
    pub on_one_line: bool,
}

impl<V: View> AnyView for V {
    fn render(&self, page: &mut Page, aside: &mut Page) {
        View::render(self, page);
        self.advise(aside);
    }

    fn write_json(
        &self,
        out: JsonWriter,
        warnings: Vec<&String>,
        error: Option<&Failure>,
    ) -> io::Result<()> {
        out.value(&JsonReply {
            ok: error.is_none(),
            view: self,
            warnings,
            error,
        })
    }
}

impl Reply {
    pub fn new(view: impl View) -> Self {
        Self {
            view: Some(Box::new(view)),
            error: None,
        }
    }

    pub fn failing(self, error: Option<CommandError>) -> Self {
        Self { error, ..self }
    }

    pub(super) fn render(&self, page: &mut Page, aside: &mut Page) {
        if let Some(view) = &self.view {
            view.render(page, aside);
        }
    }

    pub(super) fn write_json(
        &self,
        out: JsonWriter,
        warnings: &IndexSet<String>,
        error: Option<&Failure>,
    ) -> io::Result<()> {
        let warnings = warnings.iter().collect();
        match &self.view {
            Some(view) => view.write_json(out, warnings, error),
            None if error.is_some() => out.value(&Failed {
                ok: false,
                warnings,
                error,
            }),
            None => Ok(()),
        }
    }
}

impl Failure {
    pub fn new(error: &CommandError, globals: &Globals) -> Self {
        let next = error
            .remedy
            .as_ref()
            .map(|remedy| CommandLine::new(remedy, globals));
        let hint = error.hint.as_ref().map(|hint| {
            next.as_ref().map_or(hint.clone(), |next| {
                format!("{hint}: {}", next.to_text(None))
            })
        });
        Self {
            code: error.code,
            message: error.message.clone(),
            hint,
            next,
            location: error.location.as_deref().cloned(),
            advice: error.hint.clone(),
        }
    }

    pub fn render(&self, page: &mut Page) {
        // A person's no is an answer, not an error.
        if self.code == Code::Declined {
            page.labelled(Tone::Warning, "stopped", &self.message);
        } else {
            page.labelled(Tone::Bad, "error", &self.message);
        }
        match (&self.advice, &self.next) {
            (Some(advice), Some(next)) => page.suggest(advice, next),
            (Some(advice), None) => page.hint(advice),
            (None, _) => {}
        }
    }
}

/// The JSON Schema of everything that a command with this view can print.
pub fn schema_of<V: View>() -> Schema {
    let mut generator = SchemaSettings::draft2020_12()
        .for_serialize()
        .into_generator();
    let cases = [
        JsonReply::<V>::json_schema(&mut generator),
        Failed::json_schema(&mut generator),
    ];
    let mut schema = schemars::json_schema!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "anyOf": cases,
        "$defs": generator.take_definitions(true),
    });
    RecursiveTransform(unwrap_description).transform(&mut schema);
    schema
}

/// A description is a doc comment, whose line breaks mean nothing.
fn unwrap_description(schema: &mut Schema) {
    if let Some(Value::String(text)) = schema.get_mut("description") {
        *text = text.replace('\n', " ");
    }
}

impl JsonWriter<'_> {
    fn value(mut self, value: &impl Serialize) -> io::Result<()> {
        if self.on_one_line {
            serde_json::to_writer(&mut self, value)?;
        } else {
            serde_json::to_writer_pretty(&mut self, value)?;
        }
        self.write_all(b"\n")
    }
}

/// JSON escapes control characters below U+0020 only. Escaping the rest changes no value, and is
/// safe to look at.
impl Write for JsonWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.iter().all(|byte| *byte < 0x7f) {
            return self.out.write(bytes);
        }
        // serde_json promises never to split a character between writes.
        for c in str::from_utf8(bytes).map_err(io::Error::other)?.chars() {
            if c == '\n' || !is_unsafe(c) {
                write!(self.out, "{c}")?;
                continue;
            }
            for unit in c.encode_utf16(&mut [0; 2]) {
                write!(self.out, "\\u{unit:04x}")?;
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
