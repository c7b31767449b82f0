//! The coding agents that we hook into, and what each one says and expects.

mod payload;
mod tools;

pub use payload::Payload;

use serde::Serialize;
use serde_json::{Value, json};

use crate::core::base::store::json;

pub use tools::{Edit, edits, main_keys, script};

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

impl Agent {
    pub const ALL: [Self; 4] = [Self::Claude, Self::Codex, Self::Gemini, Self::Copilot];

    pub fn name(self) -> String {
        json::word(&self)
    }

    pub fn settings_file(self) -> &'static str {
        match self {
            Self::Claude => ".claude/settings.json",
            Self::Codex => ".codex/hooks.json",
            Self::Gemini => ".gemini/settings.json",
            Self::Copilot => ".github/hooks/rstackctl.json",
        }
    }

    /// The key, under `hooks`, of those that run before a tool.
    pub fn event(self) -> &'static str {
        match self {
            Self::Claude | Self::Codex => "PreToolUse",
            Self::Gemini => "BeforeTool",
            Self::Copilot => "preToolUse",
        }
    }

    /// The variable in which it names the folder that it was started in.
    pub fn folder_variable(self) -> Option<&'static str> {
        match self {
            Self::Claude => Some("CLAUDE_PROJECT_DIR"),
            Self::Codex => None,
            Self::Gemini => Some("GEMINI_PROJECT_DIR"),
            Self::Copilot => Some("COPILOT_PROJECT_DIR"),
        }
    }

    /// The entry in its settings that runs this shell command before every tool.
    pub fn entry(self, command: &str) -> Value {
        match self {
            Self::Claude => json!({ "matcher": "*", "hooks": [{
                "type": "command",
                "command": command,
                "timeout": AGENT_TIMEOUT,
                "onFailure": "block",
                "statusMessage":
                    "rstackctl is checking this call; a held one waits in `rstackctl review`",
            }] }),
            Self::Codex => json!({ "matcher": ".*", "hooks": [{
                "type": "command",
                "command": command,
                "timeout": AGENT_TIMEOUT,
                "onFailure": "block",
            }] }),
            Self::Gemini => json!({ "matcher": ".*", "hooks": [{
                "name": "rstackctl",
                "type": "command",
                "command": command,
                "timeout": AGENT_TIMEOUT * 1000,
            }] }),
            Self::Copilot => {
                json!({ "type": "command", "bash": command, "timeoutSec": AGENT_TIMEOUT })
            }
        }
    }

    /// What the user must still do before the hook runs.
    pub fn last_step(self) -> &'static str {
        match self {
            Self::Claude => "restart Claude Code, so that it reads the hook",
            Self::Codex => {
                "trust the hook under /hooks in Codex, and again after any change to it; until \
                 then Codex skips it, and every tool runs"
            }
            Self::Gemini => {
                "trust this folder and its hooks when Gemini CLI asks; until then it does not start"
            }
            Self::Copilot => {
                "trust this folder in Copilot CLI; until then it skips the hook, and every tool \
                 runs"
            }
        }
    }

    pub fn refusal(self, reason: &str) -> Value {
        self.decision("deny", reason)
    }

    /// What lets an approved call run. Codex takes anything but silence for a failure.
    pub fn permission(self, reason: &str) -> Option<Value> {
        (self != Self::Codex).then(|| self.decision("allow", reason))
    }

    fn decision(self, decision: &str, reason: &str) -> Value {
        match self {
            Self::Claude | Self::Codex => json!({ "hookSpecificOutput": {
                "hookEventName": self.event(),
                "permissionDecision": decision,
                "permissionDecisionReason": reason,
            } }),
            Self::Gemini => json!({ "decision": decision, "reason": reason }),
            Self::Copilot => {
                json!({ "permissionDecision": decision, "permissionDecisionReason": reason })
            }
        }
    }
}
