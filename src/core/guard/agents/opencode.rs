//! OpenCode. It has no command hooks, so our plugin runs the hook, with a payload like Claude
//! Code's.

use serde_json::json;

use super::tool_call::Payload;
use super::tools::ToolKind;
use super::{AgentProtocol, claude};

pub(super) const PROTOCOL: AgentProtocol = AgentProtocol {
    project_files: &[".opencode/plugins/rstackctl.js"],
    reach: "It does not run in a worktree.",
    moved_by: ("XDG_CONFIG_HOME", "opencode"),
    user_folder: ".config/opencode",
    user_file: "plugins/rstackctl.js",
    empty_settings: "{}",
    allows_comments: false,
    plugin: Some(include_str!("opencode.js")),
    event: "before",
    after_events: &[],
    shows_messages: false,
    entry: |command| json!({ "bash": command }),
    switch_files: [&[], &[]],
    switch: |_| None,
    last_steps: [Some("restart OpenCode, so that it loads the plugin"); 2],
    folder_variable: None,
    refusal: |reason| claude::decision("deny", reason),
    permission: |_| None,
    tools: &[
        ("write", ToolKind::Writer),
        ("read", ToolKind::Reader),
        ("patch", ToolKind::Patch),
    ],
    read: Payload::into_call,
    prompt: |_| None,
    // The plugin sends the count in the payload.
    calls_in_turn: Some(|_, _| None),
};
