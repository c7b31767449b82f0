//! One tool call, in the same terms whichever agent makes it.

use std::path::PathBuf;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use super::tools::{self, ToolKind};
use crate::core::base::store::json;

pub struct ToolCall {
    pub tool: String,
    /// Without a built-in tool's description, which the model words anew on each try.
    pub input: Value,
    /// The input's own text, where `input` is only near it.
    pub unrounded_input: Option<String>,
    pub description: Option<String>,
    /// The agent's own folder.
    pub cwd: PathBuf,
    /// There are none where only the tool's name says what it does.
    pub deeds: Vec<Deed>,
    /// It has the keys that Copilot sends to Claude's hooks, and not Claude's own.
    pub may_be_copilots: bool,
}

/// Something that a tool's input asks for. Paths are as the agent spelt them.
#[derive(Clone, Debug, PartialEq)]
pub enum Deed {
    /// A shell command, and the folder that it starts in, from the agent's own.
    Runs {
        command: String,
        folder: String,
    },
    Writes(String),
    /// Whichever file below the agent's folder has a path that ends like this.
    WritesAnyEndingIn(String),
    Deletes(String),
}

/// The keys that the agents send.
#[derive(Deserialize)]
pub(super) struct Payload {
    pub cwd: PathBuf,
    pub tool_name: Option<String>,
    pub tool_input: Option<Box<RawValue>>,
    #[serde(rename = "toolName")]
    pub copilot_name: Option<String>,
    #[serde(rename = "toolArgs")]
    pub copilot_input: Option<Box<RawValue>>,
    pub timestamp: Option<IgnoredAny>,
    pub transcript_path: Option<IgnoredAny>,
}

impl Payload {
    pub fn parse(text: &str) -> Result<Self, String> {
        match text.trim_start().chars().next() {
            Some('{') => serde_json::from_str(text).map_err(|error| error.to_string()),
            Some(_) => Err("it is not a JSON object".to_owned()),
            None => Err("it is empty".to_owned()),
        }
    }
}

impl ToolCall {
    /// A shell command that starts in `cwd`.
    pub fn of_command(command: &str, cwd: PathBuf) -> Self {
        Self {
            tool: "Bash".to_owned(),
            input: Value::Null,
            unrounded_input: None,
            description: None,
            cwd,
            deeds: vec![Deed::Runs {
                command: command.to_owned(),
                folder: String::new(),
            }],
            may_be_copilots: false,
        }
    }

    pub(super) fn new(
        tool: Option<String>,
        input: Option<Box<RawValue>>,
        cwd: PathBuf,
    ) -> Result<Self, String> {
        let Some((tool, sent)) = tool.filter(|tool| !tool.is_empty()).zip(input) else {
            return Err("it names no tool and input as this agent does".to_owned());
        };
        if !cwd.is_absolute() {
            return Err("its `cwd` is not an absolute path".to_owned());
        }
        let mut text = sent.get().to_owned();
        let mut input: Value = json::parse(&text).map_err(|error| error.to_string())?;
        // Copilot may pass the arguments on as the model spelt them.
        if let Some(inner) = input.as_str()
            && let Ok(fields @ Value::Object(_)) = json::parse(inner)
        {
            if json::is_exact(&text) {
                text = inner.to_owned();
            }
            input = fields;
        }

        let deeds = tools::deeds(&tool, &input)?;
        let mut description = None;
        if ToolKind::of(&tool).is_some()
            && !deeds.is_empty()
            && let Some(fields) = input.as_object_mut()
        {
            description = fields.shift_remove("description");
        }
        Ok(Self {
            description: description.and_then(|text| text.as_str().map(String::from)),
            unrounded_input: (!json::is_exact(&text)).then_some(text),
            tool,
            input,
            cwd,
            deeds,
            may_be_copilots: false,
        })
    }
}
