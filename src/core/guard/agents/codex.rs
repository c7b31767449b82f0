//! Codex. It answers as Claude Code does, and changes files only by patches.

use serde_json::{Value, json};

use super::tool_call::Payload;
use super::tools::ToolKind;
use super::{AGENT_TIMEOUT, AgentProtocol, ToolCall, claude};

pub(super) const PROTOCOL: AgentProtocol = AgentProtocol {
    project_files: &[".codex/hooks.json"],
    reach: "It does not run in a worktree.",
    moved_by: ("CODEX_HOME", ""),
    user_folder: ".codex",
    user_file: "hooks.json",
    allows_comments: false,
    plugin: None,
    switch_files: [&["config.toml"], &[".codex/config.toml"]],
    switch: |settings| {
        ["hooks", "codex_hooks"]
            .iter()
            .any(|name| settings["features"][name] == false)
            .then_some("[features] hooks = false")
    },
    empty_settings: "{}\n",
    event: "PreToolUse",
    after_events: &["PostToolUse"],
    shows_messages: true,
    entry,
    last_steps: [Some(TRUST); 2],
    folder_variable: None,
    refusal: |reason| claude::decision("deny", reason),
    // Codex treats an explicit allow as a failure of the hook.
    permission: |_| None,
    tools: &[("Bash", ToolKind::Shell), ("apply_patch", ToolKind::Patch)],
    read: Payload::into_call,
    prompt: |line| {
        Some(&line["payload"]["item"]).filter(|item| item["type"] == "UserMessage")?["content"][0]["text"].as_str()
    },
    calls_in_turn: Some(calls_in_turn),
};

/// Each response's calls are logged as they arrive, and its usage once it has ended.
fn calls_in_turn(lines: &[Value], call: &ToolCall) -> Option<usize> {
    let is_ours = |line: &Value| {
        call.id
            .as_deref()
            .is_some_and(|id| line["payload"]["call_id"] == id)
    };
    let mut ended = lines
        .split(|line| line["type"] == "token_usage_record")
        .skip(1);
    let response = ended.find(|response| response.iter().any(is_ours))?;
    Some(
        response
            .iter()
            .filter(|line| {
                line["payload"]["type"]
                    .as_str()
                    .is_some_and(|kind| kind.ends_with("_call"))
            })
            .count(),
    )
}

const TRUST: &str = "trust the hook under /hooks in Codex, and again after any change to it; until then \
     Codex skips it, and every tool runs";

fn entry(command: &str) -> Value {
    json!({ "matcher": ".*", "hooks": [{
        "type": "command", "command": command, "timeout": AGENT_TIMEOUT, "onFailure": "block",
    }] })
}
