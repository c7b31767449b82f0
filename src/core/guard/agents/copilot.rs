//! Copilot CLI.

use serde_json::{Value, json};

use super::tool_call::Payload;
use super::tools::ToolKind;
use super::{AGENT_TIMEOUT, AgentProtocol, ToolCall, claude};
use crate::core::base::js;

pub(super) const PROTOCOL: AgentProtocol = AgentProtocol {
    project_files: &[".github/hooks/rstackctl.json"],
    reach: "It does not run in a worktree.",
    moved_by: ("COPILOT_HOME", ""),
    user_folder: ".copilot",
    user_file: "hooks/rstackctl.json",
    allows_comments: false,
    plugin: None,
    switch_files: [
        &["hooks/rstackctl.json", "settings.json", "config.json"],
        &[
            ".github/hooks/rstackctl.json",
            ".github/copilot/settings.json",
            ".github/copilot/settings.local.json",
            ".claude/settings.json",
            ".claude/settings.local.json",
        ],
    ],
    switch: claude::all_hooks_switch,
    empty_settings: "{\n  \"version\": 1\n}\n",
    event: "preToolUse",
    after_events: &["postToolUse"],
    shows_messages: false,
    entry: |command| json!({ "type": "command", "bash": command, "timeoutSec": AGENT_TIMEOUT }),
    last_steps: [
        Some("trust this folder in Copilot CLI; until then it skips the hook, and every tool runs"),
        None,
    ],
    folder_variable: Some("COPILOT_PROJECT_DIR"),
    refusal: |reason| decision("deny", reason),
    permission: |reason| Some(decision("allow", reason)),
    tools: &[
        ("bash", ToolKind::Shell),
        ("powershell", ToolKind::Shell),
        ("create", ToolKind::Writer),
        ("edit", ToolKind::Writer),
        ("view", ToolKind::Reader),
        ("grep", ToolKind::Reader),
        // VS Code's.
        ("run_in_terminal", ToolKind::Shell),
    ],
    read,
    prompt: |line| {
        let is_typed = line["type"] == "user.message" && line["agentId"].is_null();
        if is_typed {
            line["data"]["content"].as_str()
        } else {
            None
        }
    },
    calls_in_turn: Some(calls_in_turn),
};

fn calls_in_turn(lines: &[Value], call: &ToolCall) -> Option<usize> {
    let started_at = call.sent_at?.to_string();
    let start = lines
        .iter()
        .find(|line| line["type"] == "hook.start" && line["timestamp"] == started_at)?;
    Some(js::items(&start["data"]["input"]["toolCalls"]).len())
}

fn read(mut payload: Payload) -> Result<ToolCall, String> {
    let has_claudes_keys = payload.copilot_name.is_none();
    if !has_claudes_keys {
        payload.tool_name = payload.copilot_name.take();
        payload.tool_input = payload.copilot_input.take();
    }
    let mut call = payload.into_call()?;
    let session = call.session.as_ref().filter(|id| !id.contains(['/', '.']));
    call.transcript = session.map(|id| format!("session-state/{id}/events.jsonl").into());
    Ok(ToolCall {
        has_claudes_keys,
        ..call
    })
}

fn decision(decision: &str, reason: &str) -> Value {
    json!({ "permissionDecision": decision, "permissionDecisionReason": reason })
}
