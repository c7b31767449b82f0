//! The coding agents that we hook into. What one says and expects is in its own file.

mod claude;
mod codex;
mod copilot;
mod gemini;
mod tool_call;
mod tools;

pub use tool_call::{Deed, ToolCall};
pub use tools::{Edit, edits, main_keys, script};

use serde::Serialize;
use serde_json::Value;

use self::tool_call::Payload;
use self::tools::ToolKind;
use crate::core::base::store::json;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Agent {
    Claude,
    Codex,
    Gemini,
    Copilot,
}

/// The agent's own limit, in seconds. A hook that outlasts it lets the tool run, so ours is far
/// shorter.
pub const AGENT_TIMEOUT: u64 = 86_400;

/// All that differs between the agents.
pub struct Dialect {
    pub settings_file: &'static str,
    /// What that file holds when it has no settings.
    pub empty_settings: &'static str,
    /// The key, under `hooks`, of those that run before a tool.
    pub event: &'static str,
    /// The entry there that runs this shell command before every tool.
    pub entry: fn(&str) -> Value,
    /// What the user must still do before the hook runs.
    pub last_step: &'static str,
    /// The variable in which it names the folder that it was started in.
    pub folder_variable: Option<&'static str>,
    /// What stops a call, for this reason.
    pub refusal: fn(&str) -> Value,
    /// What lets an approved call run, unless that is silence.
    pub permission: fn(&str) -> Option<Value>,
    /// Its built-in tools that run commands or change files.
    tools: &'static [(&'static str, ToolKind)],
    read: fn(Payload) -> Result<ToolCall, String>,
}

impl Agent {
    pub const ALL: [Self; 4] = [Self::Claude, Self::Codex, Self::Gemini, Self::Copilot];

    pub fn name(self) -> String {
        json::word(&self)
    }

    pub fn dialect(self) -> &'static Dialect {
        match self {
            Self::Claude => &claude::DIALECT,
            Self::Codex => &codex::DIALECT,
            Self::Gemini => &gemini::DIALECT,
            Self::Copilot => &copilot::DIALECT,
        }
    }

    /// The tool call in what it sent its hook, or why there is none.
    pub fn read(self, payload: &str) -> Result<ToolCall, String> {
        (self.dialect().read)(Payload::parse(payload)?)
    }
}
