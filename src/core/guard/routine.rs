//! The writes that a default rule matches by their path, and that their content shows to be routine.

use std::path::Path;

use serde_json::Value;

use super::agents::{self, Edit, ToolCall};
use super::effects::env_files::{has_only_settings, is_env_file};
use super::effects::{Effect, Target};
use super::tracking::Trackers;
use crate::core::base::git;
use crate::core::base::store::ProjectPath;
use crate::core::shell::REDIRECTION;

/// The keys of an agent's settings that hold hooks, switch them off, or change what a hook finds.
const HOOK_KEYS: [&str; 6] = [
    "hooks",
    "disableAllHooks",
    "allowManagedHooksOnly",
    "hooksConfig",
    "features",
    "env",
];

/// Whether the path is a workflow that git tracks, so that its change is reviewed like any other.
pub fn is_tracked_workflow(path: &Path, trackers: &Trackers) -> bool {
    let Some(top) = git::find_worktree_root(path) else {
        return false;
    };
    let name = path.strip_prefix(top).unwrap_or(path);
    name.starts_with(".github/workflows")
        && trackers
            .index(top)
            .is_ok_and(|index| index.head(name).is_some())
}

/// Whether a call changes or adds only plain settings in a `.env` file, and leaves the rest of it alone.
pub fn changes_only_settings(call: &ToolCall, effects: &[Effect], target: &Target) -> bool {
    if !is_env_file(&target.path.real) || !target.is_certain {
        return false;
    }
    let edits = agents::edits(&call.tool, &call.input);
    if !edits.is_empty() {
        return edits.iter().all(|edit| {
            edit.old
                .is_some_and(|old| !old.is_empty() && has_only_settings(old))
                && has_only_settings(edit.new)
        });
    }
    let Some(command) = effects.iter().filter_map(Effect::command).nth(target.at) else {
        return false;
    };
    let words = Vec::from_iter(
        command
            .arguments
            .operands()
            .map(|word| word.text.as_str())
            .filter(|text| !text.is_empty()),
    );
    match (command.program.as_str(), &words[..]) {
        ("echo", [line]) if target.program == REDIRECTION => {
            let script = agents::script(&call.tool, &call.input).unwrap_or_default();
            script.matches('>').count() == 2 * script.matches(">>").count()
                && !line.contains(['$', '`'])
                && has_only_settings(line)
        }
        ("sed", [script, _]) => {
            match Vec::from_iter(script.split(script.chars().nth(1).unwrap_or('/')))[..] {
                ["s", old, new, "" | "g"] => [old.trim_start_matches('^'), new]
                    .iter()
                    .all(|line| is_assignment(line) && has_only_settings(line)),
                _ => false,
            }
        }
        _ => false,
    }
}

fn is_assignment(line: &str) -> bool {
    line.split_once('=').is_some_and(|(name, _)| {
        name.len() >= 3 && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    })
}

/// Whether a tool's edit of an agent's settings leaves the hooks and their switches as they are.
pub fn leaves_hooks_alone(call: &ToolCall, target: &Target) -> bool {
    let path = &target.path.real;
    let is_settings = [
        ".claude/settings.json",
        ".claude/settings.local.json",
        ".gemini/settings.json",
        ".codex/config.toml",
    ]
    .iter()
    .any(|name| path.ends_with(name));
    let edits = agents::edits(&call.tool, &call.input);
    if !is_settings || edits.is_empty() {
        return false;
    }
    let Ok(before) = ProjectPath::anywhere(path)
        .text()
        .map(Option::unwrap_or_default)
    else {
        return false;
    };
    let hook_settings = |text: &str| -> Option<[Value; 6]> {
        let settings: Value = if text.trim().is_empty() {
            Value::Null
        } else if path.ends_with("config.toml") {
            toml::from_str(text).ok()?
        } else {
            serde_json::from_str(text).ok()?
        };
        Some(HOOK_KEYS.map(|key| settings[key].clone()))
    };
    let after = edits.iter().try_fold(before.clone(), apply);
    hook_settings(&before)
        .is_some_and(|earlier| after.and_then(|after| hook_settings(&after)) == Some(earlier))
}

/// The text after an edit. `None` unless the old text is there exactly once, since agents differ over the other cases.
fn apply(text: String, edit: &Edit) -> Option<String> {
    match edit.old {
        None => Some(edit.new.to_owned()),
        Some(old) => (text.matches(old).count() == 1).then(|| text.replace(old, edit.new)),
    }
}
