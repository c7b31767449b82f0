//! Claude Code. Copilot, Cursor and VS Code run its hooks too, with tools of their own.

use serde_json::{Value, json};

use super::tool_call::Payload;
use super::tools::ToolKind;
use super::{AGENT_TIMEOUT, AgentProtocol, ToolCall};

pub(super) const PROTOCOL: AgentProtocol = AgentProtocol {
    project_files: &[".claude/settings.local.json", ".claude/settings.json"],
    reach: "It runs in this repository's subfolders and worktrees too, if the project is at its top.",
    moved_by: ("CLAUDE_CONFIG_DIR", ""),
    user_folder: ".claude",
    user_file: "settings.json",
    allows_comments: false,
    plugin: None,
    switch_files: [
        &["settings.json"],
        &[".claude/settings.local.json", ".claude/settings.json"],
    ],
    switch: all_hooks_switch,
    empty_settings: "{}\n",
    event: "PreToolUse",
    after_events: &["PostToolUse", "PostToolUseFailure"],
    shows_messages: true,
    entry,
    last_steps: [Some("restart Claude Code, so that it reads the hook"); 2],
    folder_variable: Some("CLAUDE_PROJECT_DIR"),
    refusal: |reason| decision("deny", reason),
    // Claude's own permission check may still refuse a call, unless the hook allows it explicitly.
    permission: |reason| Some(decision("allow", reason)),
    tools: &[
        ("Bash", ToolKind::Shell),
        ("PowerShell", ToolKind::Shell),
        ("Monitor", ToolKind::MayBeShell),
        ("Write", ToolKind::Writer),
        ("Edit", ToolKind::Writer),
        ("MultiEdit", ToolKind::Writer),
        ("NotebookEdit", ToolKind::Writer),
        ("Read", ToolKind::Reader),
        ("Grep", ToolKind::Reader),
        // Cursor's.
        ("Delete", ToolKind::Deleter),
    ],
    read,
    prompt: |line| {
        let is_typed = line["type"] == "user" && line["isMeta"] != true;
        line["lastPrompt"].as_str().or(if is_typed {
            line["message"]["content"].as_str()
        } else {
            None
        })
    },
    calls_in_turn: None,
};

pub(super) fn all_hooks_switch(settings: &Value) -> Option<&'static str> {
    (settings["disableAllHooks"] == true).then_some("disableAllHooks")
}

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

/// The decision that makes Claude ask the person, in the modes whose prompt is known to stop the call.
pub(super) fn question(call: &ToolCall, reason: &str) -> Option<Value> {
    let prompts = matches!(
        call.permission_mode.as_deref(),
        Some("default" | "acceptEdits" | "bypassPermissions")
    );
    (prompts && !call.may_be_copilots).then(|| decision("ask", reason))
}

fn read(payload: Payload) -> Result<ToolCall, String> {
    let may_be_copilots = payload.timestamp.is_some() && payload.transcript_path.is_none();
    let permission_mode = payload.permission_mode.clone();
    let call = payload.into_call()?;
    Ok(ToolCall {
        may_be_copilots,
        permission_mode,
        ..call
    })
}
