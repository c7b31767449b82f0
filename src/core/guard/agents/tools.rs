//! The agents' built-in tools: which run commands, which write files, and under what keys.

use serde_json::Value;

use crate::core::guard::rules::ToolEffect;
use crate::core::guard::shell;

const SHELLS: [&str; 6] = [
    "Bash",
    "bash",
    "run_shell_command",
    "Monitor",
    "PowerShell",
    "powershell",
];
const WRITERS: [&str; 8] = [
    "Write",
    "Edit",
    "MultiEdit",
    "NotebookEdit",
    "write_file",
    "replace",
    "create",
    "edit",
];
const PATCH: &str = "apply_patch";
const MAX_COMMAND_KIB: usize = 512;

const SCRIPT_KEYS: &[&str] = &["command", "input", "patch"];
const PATH_KEYS: &[&str] = &["file_path", "path", "notebook_path"];
const CONTENT_KEYS: &[&str] = &["content", "file_text"];
const OLD_KEYS: &[&str] = &["old_string", "old_str"];
const NEW_KEYS: &[&str] = &["new_string", "new_str"];

/// One change that a tool would make to a file.
pub struct Edit<'a> {
    pub path: &'a str,
    /// Absent when the whole file is replaced.
    pub old: Option<&'a str>,
    pub new: &'a str,
}

pub(super) fn effect(tool: &str, input: &Value) -> Result<ToolEffect, String> {
    let lacks = |what| format!("the input of {tool} has no {what}");
    if SHELLS.contains(&tool) {
        match script(tool, input) {
            Some(command) if command.len() > MAX_COMMAND_KIB << 10 => Err(format!(
                "its command is over the limit of {MAX_COMMAND_KIB} KiB"
            )),
            Some(command) => Ok(ToolEffect::Shell(command.to_owned())),
            // Claude's monitor can also watch something that is no command.
            None if tool == "Monitor" && input.get("command").is_none() => Ok(ToolEffect::Other),
            None => Err(lacks("command")),
        }
    } else if tool == PATCH {
        Ok(ToolEffect::Write(shell::patched_paths(
            script(tool, input).ok_or_else(|| lacks("patch"))?,
        )))
    } else if WRITERS.contains(&tool) {
        let paths: Vec<_> = PATH_KEYS
            .iter()
            .filter_map(|key| input[key].as_str().map(String::from))
            .collect();
        if paths.is_empty() {
            Err(lacks("path"))
        } else {
            Ok(ToolEffect::Write(paths))
        }
    } else {
        Ok(ToolEffect::Other)
    }
}

/// The command or the patch, for a tool that has one.
pub fn script<'a>(tool: &str, input: &'a Value) -> Option<&'a str> {
    match tool {
        PATCH => input.as_str().or(text(input, SCRIPT_KEYS)),
        _ if SHELLS.contains(&tool) => input["command"].as_str(),
        _ => None,
    }
}

pub fn edits<'a>(tool: &str, input: &'a Value) -> Vec<Edit<'a>> {
    let path = match text(input, PATH_KEYS) {
        Some(path) if WRITERS.contains(&tool) => path,
        _ => return Vec::new(),
    };
    let whole = text(input, CONTENT_KEYS).map(|new| Edit {
        path,
        old: None,
        new,
    });
    let part = text(input, OLD_KEYS)
        .zip(text(input, NEW_KEYS))
        .map(|(old, new)| Edit {
            path,
            old: Some(old),
            new,
        });
    whole.into_iter().chain(part).collect()
}

/// The keys whose values [`script`] and [`edits`] give. An approver must be shown all the others.
pub fn main_keys(tool: &str, input: &Value) -> Vec<&'static str> {
    let mut groups = Vec::new();
    if script(tool, input).is_some() {
        groups.push(SCRIPT_KEYS);
    }
    for edit in edits(tool, input) {
        groups.extend(if edit.old.is_some() {
            &[PATH_KEYS, OLD_KEYS, NEW_KEYS][..]
        } else {
            &[PATH_KEYS, CONTENT_KEYS]
        });
    }
    groups
        .into_iter()
        .filter_map(|keys| key(input, keys))
        .collect()
}

fn key(input: &Value, keys: &[&'static str]) -> Option<&'static str> {
    keys.iter().copied().find(|key| input[key].is_string())
}

fn text<'a>(input: &'a Value, keys: &[&'static str]) -> Option<&'a str> {
    input[key(input, keys)?].as_str()
}
