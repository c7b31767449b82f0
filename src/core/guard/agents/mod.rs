//! The coding agents that we hook into. What one says and expects is in its own file.

mod claude;
mod codex;
mod copilot;
mod gemini;
mod opencode;
mod tool_call;
mod tools;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::tools::ToolAction;
pub use tool_call::{ToolCall, after_event};
pub use tools::{Edit, edits, main_keys, may_write_unnamed_files, script};

use crate::core::base::js;
use crate::core::base::store::{ProjectPath, json};
use crate::core::guard::site::Site;

use serde_json::json;
use tool_call::Payload;
use tools::ToolKind;

#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Agent {
    Claude,
    Codex,
    Gemini,
    Copilot,
    Opencode,
}

/// The agent's own limit on a hook, in seconds. The tool runs if a hook outlasts that, so the hook
/// gives up far sooner.
pub const AGENT_TIMEOUT: u64 = 86_400;
/// How much of the end of a transcript is searched.
const TRANSCRIPT_BYTES: u64 = 4 << 20;

/// An agent may log a turn only after its hooks have started.
const TURN_LOOKS: usize = 40;
const TURN_LINES: usize = 60;

type CountCalls = fn(&[Value], &ToolCall) -> Option<usize>;

/// All that differs between the agents.
pub struct AgentProtocol {
    /// In a project. Our hook goes in the first, and is looked for in each.
    pub project_files: &'static [&'static str],
    /// Where a project's hook does not run, or what else a user should know of it.
    pub reach: &'static str,
    /// The variable that moves the user's folder, and the way there from its value.
    pub moved_by: (&'static str, &'static str),
    /// The agent's usual settings folder, relative to the user's home folder.
    pub user_folder: &'static str,
    /// Our hook's file, in the user's folder.
    pub user_file: &'static str,
    /// What a settings file holds when it has no settings.
    pub empty_settings: &'static str,
    pub allows_comments: bool,
    /// For an agent that has only plugins: the code that follows the settings in our file.
    pub plugin: Option<&'static str>,
    /// The key, under `hooks`, of those that run before a tool.
    pub event: &'static str,
    /// The keys of the hooks that run after a tool. A plugin needs none.
    pub after_events: &'static [&'static str],
    /// The entry that runs this shell command before every tool.
    pub entry: fn(&str) -> Value,
    /// The files that can switch hooks off: in the user's folder, and in a project.
    pub switch_files: [&'static [&'static str]; 2],
    /// The setting in such a file that does.
    pub switch: fn(&Value) -> Option<&'static str>,
    /// What the user must still do before a project's hook runs, and before their own does.
    pub last_steps: [Option<&'static str>; 2],
    /// The variable in which it names the folder that it was started in.
    pub folder_variable: Option<&'static str>,
    /// What stops a call, for this reason.
    refusal: fn(&str) -> Value,
    /// What lets an approved call run, unless that is silence.
    permission: fn(&str) -> Option<Value>,
    /// The agent shows a hook's `systemMessage` to the user.
    shows_messages: bool,
    /// The agent's built-in tools that run commands, or read or change files.
    tools: &'static [(&'static str, ToolKind)],
    read: fn(Payload) -> Result<ToolCall, String>,
    /// The user's words in a line of its transcript.
    prompt: fn(&Value) -> Option<&str>,
    /// Counts the calls in the current turn, from the transcript's last lines, newest first. An
    /// agent that runs each hook only after the previous call has ended needs no count.
    calls_in_turn: Option<CountCalls>,
}

impl Agent {
    pub const ALL: [Self; 5] = [
        Self::Claude,
        Self::Codex,
        Self::Gemini,
        Self::Copilot,
        Self::Opencode,
    ];

    pub fn name(self) -> String {
        json::word(&self)
    }

    pub fn protocol(self) -> &'static AgentProtocol {
        match self {
            Self::Claude => &claude::PROTOCOL,
            Self::Codex => &codex::PROTOCOL,
            Self::Gemini => &gemini::PROTOCOL,
            Self::Copilot => &copilot::PROTOCOL,
            Self::Opencode => &opencode::PROTOCOL,
        }
    }

    /// The tool call in what it sent its hook, or why there is none.
    pub fn read(self, payload: &str) -> Result<ToolCall, String> {
        (self.protocol().read)(Payload::parse(payload)?)
    }

    pub fn question(self, call: &ToolCall, reason: &str) -> Option<Value> {
        claude::question(call, reason).filter(|_| self == Self::Claude)
    }

    pub fn refusal(self, call: &ToolCall, reason: &str) -> Value {
        self.in_both_forms(call, (self.protocol().refusal)(reason), || {
            claude::decision("deny", reason)
        })
    }

    pub fn permission(self, call: &ToolCall, reason: &str) -> Option<Value> {
        let own = (self.protocol().permission)(reason)?;
        Some(self.in_both_forms(call, own, || claude::decision("allow", reason)))
    }

    /// What shows a line to the user before a call, and leaves the verdict alone. Not every agent can.
    pub fn message(self, text: &str) -> Option<Value> {
        self.protocol()
            .shows_messages
            .then(|| json!({ "systemMessage": text }))
    }

    /// What gives a line to the user and to the model after a call.
    pub fn notice(self, event: &str, text: &str) -> Value {
        if self == Self::Copilot {
            return json!({ "additionalContext": text });
        }
        json!({ "systemMessage": text, "hookSpecificOutput": { "hookEventName": event, "additionalContext": text } })
    }

    pub fn user_folder(self, site: &Site) -> Option<PathBuf> {
        let AgentProtocol {
            moved_by: (variable, below),
            user_folder,
            ..
        } = self.protocol();
        let moved = (site.environment)(variable).map(|folder| Path::new(&folder).join(below));
        moved
            .filter(|folder| folder.is_absolute())
            .or_else(|| Some(site.home.as_ref()?.join(user_folder)))
    }

    /// Every file in the user's folder that holds our hook or can switch it off.
    pub fn user_files(self, site: &Site) -> Vec<PathBuf> {
        let AgentProtocol {
            user_file,
            switch_files: [switches, _],
            ..
        } = self.protocol();
        let names = [user_file].into_iter().chain(*switches);
        self.user_folder(site)
            .map(|folder| names.map(|name| folder.join(name)).collect())
            .unwrap_or_default()
    }

    /// The user's last words to it. No maker promises a transcript's format, so there may be none.
    pub fn last_prompt(self, call: &ToolCall, site: &Site) -> Option<String> {
        self.last_in_transcript(call, site, |line| {
            Some(js::cut((self.protocol().prompt)(line)?.trim(), 500).to_owned())
        })
    }

    /// Whether no other call can run between this call's hook and the call itself.
    pub fn is_alone(self, call: &ToolCall, site: &Site) -> bool {
        match self.protocol().calls_in_turn {
            _ if call.may_be_copilots => false,
            None => true,
            Some(_) if call.transcript.is_none() => call.calls_in_turn == Some(1),
            Some(count) => {
                for _ in 0..TURN_LOOKS {
                    let mut lines = Vec::new();
                    self.last_in_transcript(call, site, |line| {
                        lines.push(line.clone());
                        (lines.len() == TURN_LINES).then_some(())
                    });
                    if let Some(calls) = count(&lines, call) {
                        return calls == 1;
                    }
                    std::thread::sleep(std::time::Duration::from_millis(25));
                }
                false
            }
        }
    }

    fn last_in_transcript<T>(
        self,
        call: &ToolCall,
        site: &Site,
        mut find: impl FnMut(&Value) -> Option<T>,
    ) -> Option<T> {
        let path = ProjectPath::anywhere(&self.user_folder(site)?.join(call.transcript.as_ref()?));
        let (_, length) = path.open().ok()??;
        let found = path.find_last(|line| {
            match serde_json::from_slice(line.bytes())
                .ok()
                .and_then(|line| find(&line))
            {
                None if line.offset + TRANSCRIPT_BYTES > length => None,
                found => Some(found),
            }
        });
        found.ok()??
    }

    /// VS Code runs Copilot's hooks, but asks and listens as Claude does.
    fn in_both_forms(
        self,
        call: &ToolCall,
        mut own: Value,
        claudes: impl FnOnce() -> Value,
    ) -> Value {
        if self == Self::Copilot && call.has_claudes_keys {
            own["hookSpecificOutput"] = claudes()["hookSpecificOutput"].take();
        }
        own
    }
}
