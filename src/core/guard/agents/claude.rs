//! Claude Code. Copilot, Cursor and VS Code run its hooks too, with tools of their own.

use serde_json::{Value, json};

use super::tool_call::Payload;
use super::tools::ToolKind;
use super::{AGENT_TIMEOUT, Dialect, ToolCall};

pub(super) const DIALECT: Dialect = Dialect {
    settings_file: ".claude/settings.json",
    empty_settings: "{}\n",
    event: "PreToolUse",
    entry,
    last_step: "restart Claude Code, so that it reads the hook",
    folder_variable: Some("CLAUDE_PROJECT_DIR"),
    refusal: |reason| decision("deny", reason),
    // Without an explicit allow, its own permission check may still refuse.
    permission: |reason| Some(decision("allow", reason)),
    tools: &[
        ("Bash", ToolKind::Shell),
        ("PowerShell", ToolKind::Shell),
        ("Monitor", ToolKind::MayBeShell),
        ("Write", ToolKind::Writer),
        ("Edit", ToolKind::Writer),
        ("MultiEdit", ToolKind::Writer),
        ("NotebookEdit", ToolKind::Writer),
        // Cursor's.
        ("Delete", ToolKind::Deleter),
    ],
    read,
};

fn entry(command: &str) -> Value {
    json!({ "matcher": "*", "hooks": [{
        "type": "command", "command": command, "timeout": AGENT_TIMEOUT, "onFailure": "block",
        "statusMessage": "rstackctl is checking this call; a held one waits in `rstackctl review`",
    }] })
}

pub(super) fn decision(decision: &str, reason: &str) -> Value {
    json!({ "hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "permissionDecision": decision,
        "permissionDecisionReason": reason,
    } })
}

fn read(payload: Payload) -> Result<ToolCall, String> {
    let may_be_copilots = payload.timestamp.is_some() && payload.transcript_path.is_none();
    let call = ToolCall::new(payload.tool_name, payload.tool_input, payload.cwd)?;
    Ok(ToolCall {
        may_be_copilots,
        ..call
    })
}
