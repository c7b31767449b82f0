//! One tool call, in the same terms whichever agent makes it.

use super::tools::{self, ToolAction, ToolKind};
use std::path::PathBuf;

use indexmap::IndexSet;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::core::base::digest::Fingerprint;
use crate::core::base::store::json;
use crate::core::base::time::Time;
use crate::core::mask::{Masker, Syntax};

pub struct ToolCall {
    pub tool: String,
    /// Without a built-in tool's description, which the model words anew on each try.
    pub input: Value,
    /// The input's own text, where `input` is only near it.
    pub unrounded_input: Option<String>,
    pub description: Option<String>,
    /// The agent's own folder.
    pub cwd: PathBuf,
    /// What the input asks for. This is empty for a tool that is known only by its name.
    pub actions: Vec<ToolAction>,
    /// The payload has the keys that Copilot sends to Claude's hooks, and lacks Claude's own.
    pub may_be_copilots: bool,
    /// Claude's name for how it treats permissions.
    pub permission_mode: Option<String>,
    /// The payload came to Copilot's hook from an editor, which uses Claude's keys.
    pub has_claudes_keys: bool,
    pub session: Option<String>,
    /// The session's transcript: absolute, or relative to the agent's settings folder.
    pub transcript: Option<PathBuf>,
    /// The agent's name for this call, and for the one that it is a part of.
    pub id: Option<String>,
    pub parent_id: Option<String>,
    /// The agent's name for the user's prompt that the call follows.
    pub turn: Option<String>,
    /// How many calls the agent has under way, where it says.
    pub calls_in_turn: Option<usize>,
    pub sent_at: Option<Time>,
}

/// The keys that the agents send.
#[derive(Deserialize)]
pub(super) struct Payload {
    pub cwd: Option<PathBuf>,
    #[serde(default)]
    pub workspace_roots: Vec<PathBuf>,
    pub session_id: Option<String>,
    #[serde(rename = "sessionId")]
    pub copilot_session: Option<String>,
    pub conversation_id: Option<String>,
    pub tool_use_id: Option<String>,
    pub parent_tool_use_id: Option<String>,
    pub prompt_id: Option<String>,
    pub turn_id: Option<String>,
    pub calls_in_turn: Option<usize>,
    pub tool_name: Option<String>,
    pub tool_input: Option<Box<RawValue>>,
    #[serde(rename = "toolName")]
    pub copilot_name: Option<String>,
    #[serde(rename = "toolArgs")]
    pub copilot_input: Option<Box<RawValue>>,
    pub timestamp: Option<Value>,
    pub permission_mode: Option<String>,
    pub transcript_path: Option<PathBuf>,
}

/// The name of the event, if this payload comes after a call. Copilot names none, and is told by its result.
pub fn after_event(payload: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct Event {
        hook_event_name: Option<String>,
        #[serde(rename = "toolResult")]
        result: Option<serde::de::IgnoredAny>,
    }

    let event: Event = serde_json::from_str(payload).ok()?;
    let name = event
        .hook_event_name
        .or(event.result.map(|_| "postToolUse".to_owned()))?;
    (name.to_lowercase().starts_with("posttooluse") || name == "AfterTool").then_some(name)
}

impl Payload {
    pub fn parse(text: &str) -> Result<Self, String> {
        match text.trim_start().chars().next() {
            Some('{') => serde_json::from_str(text).map_err(|error| error.to_string()),
            Some(_) => Err("it is not a JSON object".to_owned()),
            None => Err("it is empty".to_owned()),
        }
    }

    pub fn into_call(self) -> Result<ToolCall, String> {
        let Some((tool, sent)) = self
            .tool_name
            .filter(|tool| !tool.is_empty())
            .zip(self.tool_input)
        else {
            return Err("it names no tool and input as this agent does".to_owned());
        };
        let cwd = self
            .cwd
            .filter(|cwd| !cwd.as_os_str().is_empty())
            .or(self.workspace_roots.into_iter().next());
        let cwd = cwd
            .filter(|cwd| cwd.is_absolute())
            .ok_or("its `cwd` is not an absolute path")?;
        Ok(ToolCall {
            session: self
                .session_id
                .or(self.copilot_session)
                .or(self.conversation_id)
                .filter(|id| (1..200).contains(&id.len())),
            transcript: self.transcript_path,
            id: self.tool_use_id,
            parent_id: self.parent_tool_use_id,
            turn: self.prompt_id.or(self.turn_id),
            calls_in_turn: self.calls_in_turn,
            sent_at: self.timestamp.and_then(|at| at.as_i64()).map(Time),
            ..ToolCall::new(tool, sent.get(), cwd)?
        })
    }
}

impl ToolCall {
    /// A shell command that starts in `cwd`.
    pub fn from_command(command: &str, cwd: PathBuf) -> Self {
        let action = ToolAction::Runs {
            command: command.to_owned(),
            folder: String::new(),
            is_certain: true,
        };
        Self::from_parts(
            "Bash".to_owned(),
            serde_json::json!({ "command": command }),
            vec![action],
            cwd,
        )
    }

    /// What matches the event after a call to the event before it. Not every agent gives a call an id.
    pub fn key(&self) -> String {
        let input = if self.id.is_some() {
            &Value::Null
        } else {
            &self.input
        };
        Fingerprint::of(json::compact(&(&self.session, &self.id, &self.tool, input))).to_string()
    }

    /// What the call does, in a line or a few. Secrets are masked, and new file content is left
    /// out.
    pub fn text(&self, masker: &mut Masker) -> String {
        let mut parts = IndexSet::new();
        for action in &self.actions {
            match action {
                ToolAction::Runs { command, .. } => return masker.mask(command, Syntax::Shell),
                ToolAction::Reads(path) | ToolAction::Writes(path) | ToolAction::Deletes(path) => {
                    parts.insert(masker.mask(path, Syntax::Text));
                }
                ToolAction::WritesAnyEndingIn(_) => {}
            }
        }
        if parts.is_empty() {
            parts.insert(masker.mask_json(&json::compact(&self.input), &self.cwd));
        }
        format!("{} {}", self.tool, Vec::from_iter(parts).join(" "))
    }

    fn from_parts(tool: String, input: Value, actions: Vec<ToolAction>, cwd: PathBuf) -> Self {
        Self {
            tool,
            input,
            actions,
            cwd,
            unrounded_input: None,
            description: None,
            may_be_copilots: false,
            permission_mode: None,
            has_claudes_keys: false,
            session: None,
            transcript: None,
            id: None,
            parent_id: None,
            turn: None,
            calls_in_turn: None,
            sent_at: None,
        }
    }

    /// `sent` is the tool's input, as JSON.
    pub fn new(tool: String, sent: &str, cwd: PathBuf) -> Result<Self, String> {
        let mut text = sent.to_owned();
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

        let actions = tools::actions(&tool, &input)?;
        let mut description = None;
        if ToolKind::from_name(&tool).is_some()
            && !actions.is_empty()
            && let Some(fields) = input.as_object_mut()
        {
            description = fields.shift_remove("description");
        }
        Ok(Self {
            description: description.and_then(|text| text.as_str().map(String::from)),
            unrounded_input: (!json::is_exact(&text)).then_some(text),
            ..Self::from_parts(tool, input, actions, cwd)
        })
    }
}
