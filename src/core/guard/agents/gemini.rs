//! Gemini CLI.

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::tool_call::Payload;
use super::tools::ToolKind;
use super::{AGENT_TIMEOUT, AgentProtocol, ToolAction, ToolCall};
use crate::core::base::js;

pub(super) const PROTOCOL: AgentProtocol = AgentProtocol {
    project_files: &[".gemini/settings.json"],
    reach: "It runs only where Gemini CLI is started in this very folder, and not in a subfolder or a worktree.",
    moved_by: ("GEMINI_CLI_HOME", ".gemini"),
    user_folder: ".gemini",
    user_file: "settings.json",
    allows_comments: true,
    plugin: None,
    switch_files: [&["settings.json"], &[".gemini/settings.json"]],
    switch,
    empty_settings: "{}\n",
    event: "BeforeTool",
    after_events: &["AfterTool"],
    shows_messages: true,
    entry,
    last_steps: [
        Some("trust this folder and its hooks when Gemini CLI asks; until then it does not start"),
        Some("Gemini CLI runs hooks only in the folders that you trust"),
    ],
    folder_variable: Some("GEMINI_PROJECT_DIR"),
    refusal: |reason| json!({ "decision": "deny", "reason": reason }),
    permission: |reason| Some(json!({ "decision": "allow", "reason": reason })),
    tools: &[
        ("run_shell_command", ToolKind::Shell),
        ("write_file", ToolKind::Writer),
        ("replace", ToolKind::Writer),
        ("read_file", ToolKind::Reader),
        ("read_many_files", ToolKind::Reader),
        ("grep_search", ToolKind::Reader),
    ],
    read,
    prompt: |line| {
        line["content"][0]["text"]
            .as_str()
            .filter(|text| line["type"] == "user" && !text.starts_with("<session_context>"))
    },
    calls_in_turn: Some(calls_in_turn),
};

fn calls_in_turn(lines: &[Value], call: &ToolCall) -> Option<usize> {
    let calls = lines.iter().find_map(|line| line["toolCalls"].as_array())?;
    let is_ours = |logged: &Value| {
        logged["status"] == "scheduled"
            && ["command", "file_path"]
                .iter()
                .all(|key| logged["args"][key] == call.input[key])
    };
    calls.iter().any(is_ours).then_some(calls.len())
}

fn switch(settings: &Value) -> Option<&'static str> {
    let hooks = &settings["hooksConfig"];
    if js::items(&hooks["disabled"])
        .iter()
        .any(|name| name.as_str().is_some_and(|name| name.contains("rstackctl")))
    {
        return Some("hooksConfig.disabled");
    }
    (hooks["enabled"] == false).then_some("hooksConfig.enabled")
}

/// How many times Gemini may URL-decode a path: once in each step that resolves it.
const DECODINGS: usize = 4;

fn entry(command: &str) -> Value {
    json!({ "matcher": ".*", "hooks": [{
        "name": "rstackctl", "type": "command", "command": command, "timeout": AGENT_TIMEOUT * 1000,
    }] })
}

fn read(payload: Payload) -> Result<ToolCall, String> {
    let mut call = payload.into_call()?;
    for action in std::mem::take(&mut call.actions) {
        if let ToolAction::Reads(named) = &action {
            call.actions
                .extend(readings(named).into_iter().map(ToolAction::Reads));
            continue;
        }
        let ToolAction::Writes(named) = action else {
            call.actions.push(action);
            continue;
        };
        for path in readings(&named) {
            // Given a path that is not there, `replace` looks for a file whose path ends that way.
            if call.tool == "replace" && !path.starts_with('/') && !call.cwd.join(&path).exists() {
                call.actions
                    .push(ToolAction::WritesAnyEndingIn(path.clone()));
            }
            call.actions.push(ToolAction::Writes(path));
        }
    }
    Ok(call)
}

/// Every path that Gemini may take `named` to mean.
fn readings(named: &str) -> Vec<String> {
    let mut path = named.replace('\0', "");
    let mut readings = Vec::new();
    for _ in 0..=DECODINGS {
        readings.push(path.clone());
        readings.extend(path.strip_prefix("file://").map(String::from));
        if let Some(mentioned) = path.strip_prefix('@') {
            readings.push(mentioned.trim_start_matches(['/', '\\']).to_owned());
        }
        path = percent_decode_str(&path).decode_utf8_lossy().into_owned();
    }
    readings.sort();
    readings.dedup();
    readings
}
