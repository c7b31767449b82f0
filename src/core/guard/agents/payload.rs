//! What an agent sends its hook.

use std::path::PathBuf;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::{Agent, tools};
use crate::core::base::store::json;
use crate::core::guard::rules::ToolEffect;

pub struct Payload {
    pub tool: String,
    /// Without a built-in tool's description, which the model words anew on each try.
    pub input: Value,
    pub description: Option<String>,
    pub cwd: PathBuf,
    pub effect: ToolEffect,
    /// It has the keys that Copilot sends to Claude's hooks, and not Claude's own.
    pub may_be_copilots: bool,
}

#[derive(Deserialize)]
struct Sent {
    cwd: PathBuf,
    tool_name: Option<String>,
    tool_input: Option<Value>,
    #[serde(rename = "toolName")]
    copilot_name: Option<String>,
    #[serde(rename = "toolArgs")]
    copilot_input: Option<Value>,
    timestamp: Option<IgnoredAny>,
    transcript_path: Option<IgnoredAny>,
}

impl Payload {
    pub fn parse(agent: Agent, text: &str) -> Result<Self, String> {
        if !text.trim_start().starts_with('{') {
            return Err(if text.trim().is_empty() {
                "it is empty"
            } else {
                "it is not a JSON object"
            }
            .to_owned());
        }
        let sent: Sent = json::parse(text).map_err(|error| error.to_string())?;
        let (tool, input) = if agent == Agent::Copilot {
            (sent.copilot_name, sent.copilot_input)
        } else {
            (sent.tool_name, sent.tool_input)
        };
        let (tool, mut input) = tool
            .filter(|tool| !tool.is_empty())
            .zip(input)
            .ok_or_else(|| format!("it names no tool and input as {} does", agent.name()))?;
        if !sent.cwd.is_absolute() {
            return Err("its `cwd` is not an absolute path".to_owned());
        }
        // Copilot may pass the arguments on as the model spelt them.
        if let Some(Ok(fields @ Value::Object(_))) = input.as_str().map(json::parse) {
            input = fields;
        }
        let effect = tools::effect(&tool, &input)?;
        let description = match input.as_object_mut() {
            Some(fields) if effect != ToolEffect::Other => fields.shift_remove("description"),
            _ => None,
        };
        Ok(Self {
            description: description.and_then(|text| text.as_str().map(String::from)),
            may_be_copilots: agent == Agent::Claude
                && sent.timestamp.is_some()
                && sent.transcript_path.is_none(),
            tool,
            input,
            cwd: sent.cwd,
            effect,
        })
    }

    /// Where a shell command would start.
    pub fn folder(&self) -> PathBuf {
        match self.input["dir_path"].as_str() {
            Some(named) if matches!(self.effect, ToolEffect::Shell(_)) => self.cwd.join(named),
            _ => self.cwd.clone(),
        }
    }
}
