//! What a tool's input asks for.
//!
//! Agents run each other's hooks, and editors run theirs, so a tool is known by any agent's name
//! for it. One that nobody lists is judged by the keys of its input.

use serde_json::Value;

use super::Agent;
use crate::core::base::js;
use crate::core::shell;

const MAX_COMMAND_KIB: usize = 512;

const COMMAND_KEYS: &[&str] = &["command", "cmd"];
const FOLDER_KEYS: &[&str] = &[
    "dir_path",
    "working_directory",
    "workdir",
    "cwd",
    "directory",
    "workingDirectory",
];
const READ_KEYS: &[&str] = &[
    "file_path",
    "path",
    "filePath",
    "paths",
    "include",
    "absolute_path",
    "target_file",
    "glob",
    "include_pattern",
];
/// What the name of a tool that changes files tends to hold.
const WRITING_WORDS: [&str; 8] = [
    "write", "edit", "replace", "insert", "create", "move", "delete", "append",
];
/// The agents' own tools that change no file. A subagent's calls come to the hook one by one.
const HARMLESS_TOOLS: &str = "task agent glob ls list list_directory todowrite todoread write_todos update_todo update_plan taskcreate taskupdate \
tasklist taskget taskoutput bashoutput read_bash webfetch web_fetch websearch web_search google_web_search toolsearch askuserquestion ask_user \
question enterplanmode exitplanmode report_intent view_image sql";
const PATCH_KEYS: &[&str] = &["command", "input", "patch", "patchText"];
const PATH_KEYS: &[&str] = &["file_path", "path", "notebook_path", "filePath"];
const CONTENT_KEYS: &[&str] = &["content", "file_text", "contents"];
const OLD_KEYS: &[&str] = &["old_string", "old_str", "oldString"];
const NEW_KEYS: &[&str] = &["new_string", "new_str", "newString"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ToolKind {
    Shell,
    /// A tool that runs a command only if its input has one.
    MayBeShell,
    Patch,
    Reader,
    Writer,
    Deleter,
}

/// One change that a tool would make to a file.
pub struct Edit<'a> {
    pub path: &'a str,
    /// The text to replace, or `None` to replace the whole file.
    pub old: Option<&'a str>,
    pub new: &'a str,
}

impl ToolKind {
    /// Copilot gives Claude's hook a patch under the name `Edit`.
    fn given(tool: &str, input: &Value) -> Option<Self> {
        Self::from_name(tool).map(|kind| {
            if kind == Self::Writer && input.is_string() {
                Self::Patch
            } else {
                kind
            }
        })
    }
    pub fn from_name(tool: &str) -> Option<Self> {
        let mut tools = Agent::ALL.iter().flat_map(|agent| agent.protocol().tools);
        tools.find(|(name, _)| *name == tool).map(|(_, kind)| *kind)
    }
}

pub(super) fn actions(tool: &str, input: &Value) -> Result<Vec<ToolAction>, String> {
    let lacks = |what| format!("the input of {tool} has no {what}");
    let paths = texts_under(input, PATH_KEYS);
    match ToolKind::given(tool, input) {
        // A search that lists only names shows nothing of a file.
        Some(ToolKind::Reader)
            if input["output_mode"]
                .as_str()
                .is_some_and(|mode| mode != "content") =>
        {
            Ok(Vec::new())
        }
        Some(ToolKind::Reader) => Ok(texts_under(input, READ_KEYS)
            .into_iter()
            .map(ToolAction::Reads)
            .collect()),
        Some(ToolKind::MayBeShell) if input.get("command").is_none() => Ok(Vec::new()),
        Some(ToolKind::Shell | ToolKind::MayBeShell) => Some(runs(input, true)?)
            .filter(|runs| !runs.is_empty())
            .ok_or_else(|| lacks("command")),
        Some(ToolKind::Patch) => {
            let patch = script(tool, input).ok_or_else(|| lacks("patch"))?;
            Ok(shell::patched_paths(patch)
                .into_iter()
                .map(ToolAction::Writes)
                .collect())
        }
        Some(ToolKind::Writer | ToolKind::Deleter) if paths.is_empty() => Err(lacks("path")),
        Some(ToolKind::Writer) => Ok(paths.into_iter().map(ToolAction::Writes).collect()),
        Some(ToolKind::Deleter) => Ok(paths.into_iter().map(ToolAction::Deletes).collect()),
        None => {
            let name = tool.to_lowercase();
            let mut actions = runs(
                input,
                ["shell", "bash", "terminal"]
                    .iter()
                    .any(|word| name.contains(word)),
            )?;
            let has_content = key(input, CONTENT_KEYS).or(key(input, NEW_KEYS)).is_some()
                || input["edits"].is_array();
            if input["command"] == "view" || (!has_content && name.contains("read")) {
                actions.extend(
                    texts_under(input, READ_KEYS)
                        .into_iter()
                        .map(ToolAction::Reads),
                );
            } else if has_content || WRITING_WORDS.iter().any(|word| name.contains(word)) {
                let lists = input
                    .as_object()
                    .into_iter()
                    .flat_map(|fields| fields.values())
                    .flat_map(js::items);
                let listed = lists.flat_map(|item| texts_under(item, PATH_KEYS));
                let moved = texts_under(input, &["source", "destination"]);
                actions.extend(
                    paths
                        .into_iter()
                        .chain(listed)
                        .chain(moved)
                        .map(ToolAction::Writes),
                );
            }
            Ok(actions)
        }
    }
}

/// Whether a tool that is no shell may change files that its input does not name. Any unknown tool may.
pub fn may_write_unnamed_files(tool: &str) -> bool {
    ToolKind::from_name(tool).is_none() && !shell::is_among(HARMLESS_TOOLS, &tool.to_lowercase())
}

/// The commands in an input. Each may be one line, or a list of words.
fn runs(input: &Value, is_certain: bool) -> Result<Vec<ToolAction>, String> {
    let mut actions = Vec::new();
    let is_shell_code = input["language"]
        .as_str()
        .is_some_and(|language| shell::is_among("shell bash sh zsh", &language.to_lowercase()));
    for key in COMMAND_KEYS.iter().chain(if is_shell_code {
        &["code", "script"][..]
    } else {
        &[]
    }) {
        let (mut command, words) = match &input[key] {
            Value::String(line) => (line.clone(), js::items(&input["args"])),
            Value::Array(words) if words.len() == 1 => (js::string(&words[0]), &[][..]),
            Value::Array(words) => (String::new(), words.as_slice()),
            _ => continue,
        };
        for word in words {
            command += &format!(" '{}'", js::string(word).replace('\'', r"'\''"));
        }
        if command.len() > MAX_COMMAND_KIB << 10 {
            return Err(format!(
                "its command is over the limit of {MAX_COMMAND_KIB} KiB"
            ));
        }
        let folder = text(input, FOLDER_KEYS).unwrap_or_default().to_owned();
        actions.push(ToolAction::Runs {
            command,
            folder,
            is_certain,
        });
    }
    Ok(actions)
}

/// Each text under these keys, alone or in a list.
fn texts_under(input: &Value, keys: &[&str]) -> Vec<String> {
    let values = keys
        .iter()
        .flat_map(|key| [&input[key]].into_iter().chain(js::items(&input[key])));
    values.filter_map(Value::as_str).map(String::from).collect()
}

/// The command or the patch, for a built-in tool that has one.
pub fn script<'a>(tool: &str, input: &'a Value) -> Option<&'a str> {
    match ToolKind::given(tool, input)? {
        ToolKind::Patch => input.as_str().or(text(input, PATCH_KEYS)),
        ToolKind::Shell | ToolKind::MayBeShell => input["command"].as_str(),
        ToolKind::Reader | ToolKind::Writer | ToolKind::Deleter => None,
    }
}

pub fn edits<'a>(tool: &str, input: &'a Value) -> Vec<Edit<'a>> {
    let path = match text(input, PATH_KEYS) {
        Some(path) if ToolKind::from_name(tool) == Some(ToolKind::Writer) => path,
        _ => return Vec::new(),
    };
    let mut edits = Vec::from_iter(text(input, CONTENT_KEYS).map(|new| Edit {
        path,
        old: None,
        new,
    }));
    for edit in [input].into_iter().chain(several_edits(input)) {
        if let Some((old, new)) = text(edit, OLD_KEYS).zip(text(edit, NEW_KEYS)) {
            edits.push(Edit {
                path,
                old: Some(old),
                new,
            });
        }
    }
    edits
}

/// The list of edits in an input, unless one of them has something that a diff would not show.
fn several_edits(input: &Value) -> &[Value] {
    let is_plain = |edit: &Value| {
        let is_usual =
            |key: &String| ["old_string", "new_string", "replace_all"].contains(&key.as_str());
        text(edit, OLD_KEYS).and(text(edit, NEW_KEYS)).is_some()
            && edit
                .as_object()
                .is_some_and(|fields| fields.keys().all(is_usual))
    };
    let edits = js::items(&input["edits"]);
    if edits.iter().all(is_plain) {
        edits
    } else {
        &[]
    }
}

/// The keys whose values [`script`] and [`edits`] give. An approver must be shown all the others.
pub fn main_keys(tool: &str, input: &Value) -> Vec<&'static str> {
    if script(tool, input).is_some() {
        return Vec::from_iter(key(input, PATCH_KEYS));
    }
    if edits(tool, input).is_empty() {
        return Vec::new();
    }
    let mut keys: Vec<_> = [PATH_KEYS, CONTENT_KEYS]
        .iter()
        .filter_map(|keys| key(input, keys))
        .collect();
    if let Some((old, new)) = key(input, OLD_KEYS).zip(key(input, NEW_KEYS)) {
        keys.extend([old, new]);
    }
    if !several_edits(input).is_empty() {
        keys.push("edits");
    }
    keys
}

fn key(input: &Value, keys: &[&'static str]) -> Option<&'static str> {
    keys.iter().copied().find(|key| input[key].is_string())
}

fn text<'a>(input: &'a Value, keys: &[&'static str]) -> Option<&'a str> {
    input[key(input, keys)?].as_str()
}

/// Something that a tool's input asks for. Paths are as the agent spelt them.
#[derive(Clone, Debug, PartialEq)]
pub enum ToolAction {
    /// A shell command, and the folder that it starts in, from the agent's own.
    Runs {
        command: String,
        folder: String,
        /// The tool is known to be a shell.
        is_certain: bool,
    },
    Reads(String),
    Writes(String),
    /// Whichever file below the agent's folder has a path that ends like this.
    WritesAnyEndingIn(String),
    Deletes(String),
}
