//! Copilot CLI.

use serde_json::{Value, json};

use super::tools::ToolKind;
use super::{AGENT_TIMEOUT, Dialect, ToolCall};

pub(super) const DIALECT: Dialect = Dialect {
    settings_file: ".github/hooks/rstackctl.json",
    empty_settings: "{\n  \"version\": 1\n}\n",
    event: "preToolUse",
    entry: |command| json!({ "type": "command", "bash": command, "timeoutSec": AGENT_TIMEOUT }),
    last_step: "trust this folder in Copilot CLI; until then it skips the hook, and every tool \
                runs",
    folder_variable: Some("COPILOT_PROJECT_DIR"),
    refusal: |reason| decision("deny", reason),
    permission: |reason| Some(decision("allow", reason)),
    tools: &[
        ("bash", ToolKind::Shell),
        ("powershell", ToolKind::Shell),
        ("create", ToolKind::Writer),
        ("edit", ToolKind::Writer),
    ],
    read: |payload| ToolCall::new(payload.copilot_name, payload.copilot_input, payload.cwd),
};

fn decision(decision: &str, reason: &str) -> Value {
    json!({ "permissionDecision": decision, "permissionDecisionReason": reason })
}
