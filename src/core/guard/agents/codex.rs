//! Codex. It answers as Claude Code does, and changes files only by patches.

use serde_json::{Value, json};

use super::tools::ToolKind;
use super::{AGENT_TIMEOUT, Dialect, ToolCall, claude};

pub(super) const DIALECT: Dialect = Dialect {
    settings_file: ".codex/hooks.json",
    empty_settings: "{}\n",
    event: "PreToolUse",
    entry,
    last_step: "trust the hook under /hooks in Codex, and again after any change to it; until \
                then Codex skips it, and every tool runs",
    folder_variable: None,
    refusal: |reason| claude::decision("deny", reason),
    // It takes an allow for a failure of the hook.
    permission: |_| None,
    tools: &[("Bash", ToolKind::Shell), ("apply_patch", ToolKind::Patch)],
    read: |payload| ToolCall::new(payload.tool_name, payload.tool_input, payload.cwd),
};

fn entry(command: &str) -> Value {
    json!({ "matcher": ".*", "hooks": [{
        "type": "command", "command": command, "timeout": AGENT_TIMEOUT, "onFailure": "block",
    }] })
}
