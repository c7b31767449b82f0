//! What a command gives back: one value, rendered either as a page or as JSON.

use indexmap::IndexSet;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use serde::Serialize;

use super::command_line::Globals;
use super::error::CommandError;
use super::text::is_unsafe;
use super::{CommandLine, Page, Tone};
use crate::core::error::{Code, Location};
use crate::core::store::json;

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
struct Envelope<'a, T> {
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
    fn to_json(&self, warnings: Vec<&String>, error: Option<&Failure>, on_one_line: bool)
    -> String;
}

impl<V: View> AnyView for V {
    fn render(&self, page: &mut Page, aside: &mut Page) {
        View::render(self, page);
        self.advise(aside);
    }

    fn to_json(
        &self,
        warnings: Vec<&String>,
        error: Option<&Failure>,
        on_one_line: bool,
    ) -> String {
        spell(
            &Envelope {
                ok: error.is_none(),
                view: self,
                warnings,
                error,
            },
            on_one_line,
        )
    }
}

impl Reply {
    pub fn of(view: impl View) -> Self {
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

    pub(super) fn to_json(
        &self,
        warnings: &IndexSet<String>,
        error: Option<&Failure>,
        on_one_line: bool,
    ) -> String {
        let warnings = warnings.iter().collect();
        match &self.view {
            Some(view) => view.to_json(warnings, error, on_one_line),
            None if error.is_some() => spell(
                &Failed {
                    ok: false,
                    warnings,
                    error,
                },
                on_one_line,
            ),
            None => String::new(),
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
            next.as_ref()
                .map_or(hint.clone(), |next| format!("{hint}: {}", next.spell(None)))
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
        Envelope::<V>::json_schema(&mut generator),
        Failed::json_schema(&mut generator),
    ];
    schemars::json_schema!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "anyOf": cases,
        "$defs": generator.take_definitions(true),
    })
}

/// JSON escapes control characters below U+0020 only. Escaping the rest changes no value, and is
/// safe to look at.
fn spell(value: &impl Serialize, on_one_line: bool) -> String {
    let text = if on_one_line {
        json::compact(value)
    } else {
        json::pretty(value)
    } + "\n";
    if text.is_ascii() && !text.contains('\x7f') {
        return text;
    }
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if c != '\n' && is_unsafe(c) {
            safe.extend(
                c.encode_utf16(&mut [0; 2])
                    .iter()
                    .map(|unit| format!("\\u{unit:04x}")),
            )
        } else {
            safe.push(c)
        }
    }
    safe
}
