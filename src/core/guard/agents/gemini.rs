//! Gemini CLI.

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::tool_call::Payload;
use super::tools::ToolKind;
use super::{AGENT_TIMEOUT, Deed, Dialect, ToolCall};

pub(super) const DIALECT: Dialect = Dialect {
    settings_file: ".gemini/settings.json",
    empty_settings: "{}\n",
    event: "BeforeTool",
    entry,
    last_step: "trust this folder and its hooks when Gemini CLI asks; until then it does not start",
    folder_variable: Some("GEMINI_PROJECT_DIR"),
    refusal: |reason| json!({ "decision": "deny", "reason": reason }),
    permission: |reason| Some(json!({ "decision": "allow", "reason": reason })),
    tools: &[
        ("run_shell_command", ToolKind::Shell),
        ("write_file", ToolKind::Writer),
        ("replace", ToolKind::Writer),
    ],
    read,
};

/// Each of its steps that resolves a path also decodes it.
const DECODINGS: usize = 4;

fn entry(command: &str) -> Value {
    json!({ "matcher": ".*", "hooks": [{
        "name": "rstackctl", "type": "command", "command": command, "timeout": AGENT_TIMEOUT * 1000,
    }] })
}

fn read(payload: Payload) -> Result<ToolCall, String> {
    let mut call = ToolCall::new(payload.tool_name, payload.tool_input, payload.cwd)?;
    for deed in std::mem::take(&mut call.deeds) {
        let Deed::Writes(named) = deed else {
            call.deeds.push(deed);
            continue;
        };
        for path in readings(&named) {
            // Given a path that is not there, `replace` looks for a file whose path ends that way.
            if call.tool == "replace" && !path.starts_with('/') && !call.cwd.join(&path).exists() {
                call.deeds.push(Deed::WritesAnyEndingIn(path.clone()));
            }
            call.deeds.push(Deed::Writes(path));
        }
    }
    Ok(call)
}

/// Every path that it may take this one for.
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
