//! One agent's settings file. Everything but rstackctl's hook keeps its bytes.

use serde_json::{Map, Value};

use crate::core::base::error::Result;
use crate::core::base::js;
use crate::core::base::store::{At, Document, Project, ProjectPath, real, relative_path};
use crate::core::guard::agents::{Agent, AgentProtocol};
use crate::core::guard::site::Site;

const ALLOW_DESTRUCTIVE: &str = "RSTACK_ALLOW_DESTRUCTIVE=1 ";
const PLUGIN_START: &str = "const settings =\n";
const HOOKS: At = At::Key("hooks");

pub struct Settings {
    agent: Agent,
    /// Where a link leads, if it is one.
    pub path: ProjectPath,
    /// The file's text, or `None` if there is no such file.
    pub(super) stored: Option<String>,
    document: Document,
}

/// One hook among those of an event.
struct Hook {
    entry: usize,
    /// The hook's index in its entry's list. Copilot's entries have no list.
    inner: Option<usize>,
    command: String,
}

impl Settings {
    /// Each file that may have the hook of this project or, for the home, of the user. A new one goes in the first.
    pub fn paths(owner: &Project, agent: Agent) -> Vec<ProjectPath> {
        let AgentProtocol {
            user_file,
            project_files,
            ..
        } = agent.protocol();
        if owner.is_home() {
            let folder = agent.user_folder(&Site::at(owner.root.as_path(), &owner.env));
            return Vec::from_iter(
                folder.map(|folder| ProjectPath::anywhere(&real(&folder.join(user_file)))),
            );
        }
        let root = real(owner.root.as_path());
        project_files
            .iter()
            .map(|name| {
                owner
                    .root
                    .join(relative_path(&real(&root.join(name)), Some(&root)))
            })
            .collect()
    }

    pub fn all(owner: &Project, agent: Agent) -> Result<Vec<Self>> {
        Self::paths(owner, agent)
            .into_iter()
            .map(|path| Self::read(agent, path))
            .collect()
    }

    pub fn read(agent: Agent, path: ProjectPath) -> Result<Self> {
        Self::from_text(agent, path.text()?, path)
    }

    pub(super) fn from_text(
        agent: Agent,
        stored: Option<String>,
        path: ProjectPath,
    ) -> Result<Self> {
        let protocol = agent.protocol();
        let mut text = stored.as_deref().filter(|text| !text.trim().is_empty());
        if protocol.plugin.is_some() {
            text =
                text.and_then(|text| Some(text.strip_prefix(PLUGIN_START)?.split_once(";\n")?.0));
        }
        let text = text.unwrap_or(protocol.empty_settings);
        let document = if protocol.allows_comments {
            Document::with_comments(&path, text)
        } else {
            Document::new(&path, text)
        }?;
        Ok(Self {
            agent,
            path,
            stored,
            document,
        })
    }

    /// The text to save, or `None` if the file would hold nothing.
    pub(super) fn text(&self) -> Option<String> {
        let AgentProtocol {
            empty_settings,
            plugin,
            ..
        } = self.agent.protocol();
        let text = self.document.text();
        let parse = |text| serde_json::from_str::<Value>(text).ok();
        if parse(text) == parse(empty_settings) {
            return None;
        }
        Some(plugin.map_or_else(
            || text.to_owned(),
            |plugin| format!("{PLUGIN_START}{text};\n{plugin}"),
        ))
    }

    /// The shell command of our hook.
    pub fn installed(&self) -> Option<String> {
        self.ours(self.agent.protocol().event)
            .pop()
            .map(|hook| hook.command)
    }

    /// Whether our hook also runs after each call.
    pub fn runs_after_calls(&self) -> bool {
        let protocol = self.agent.protocol();
        if protocol.plugin.is_some() {
            return self
                .stored
                .as_ref()
                .is_some_and(|code| code.contains("PostToolUse"));
        }
        protocol
            .after_events
            .iter()
            .all(|event| !self.ours(event).is_empty())
    }

    /// Whether our entry has the matcher, the timeout and all else that we gave it.
    pub fn is_intact(&self) -> bool {
        let AgentProtocol {
            event,
            entry,
            plugin,
            ..
        } = self.agent.protocol();
        let is_as_written =
            |hook: &Hook| self.entries(event).get(hook.entry) == Some(&entry(&hook.command));
        (plugin.is_none() || self.stored == self.text())
            && self.ours(event).iter().any(is_as_written)
    }

    pub fn has_guard(&self) -> bool {
        !self.guards().is_empty()
    }

    pub fn guard_blocks(&self) -> bool {
        self.guards()
            .iter()
            .any(|guard| !guard.command.contains(ALLOW_DESTRUCTIVE))
    }

    /// Make this command rstackctl's only hook in the file, or remove that hook if there is no
    /// command.
    pub(super) fn set_hook(&mut self, command: Option<&str>) -> Result<()> {
        let AgentProtocol {
            event,
            after_events,
            entry,
            ..
        } = self.agent.protocol();
        self.set_entry(event, command.map(entry))?;
        for event in *after_events {
            self.set_entry(event, command.map(|command| self.after_entry(command)))?;
        }
        Ok(())
    }

    /// The entry that runs the hook after a call. It never blocks, since the call has already run.
    fn after_entry(&self, command: &str) -> Value {
        let mut entry = (self.agent.protocol().entry)(&command.replace(super::OR_STOP, "|| true"));
        if let Some(hook) = entry.pointer_mut("/hooks/0").and_then(Value::as_object_mut) {
            hook.shift_remove("onFailure");
            hook.shift_remove("statusMessage");
        }
        entry
    }

    fn set_entry(&mut self, event: &'static str, entry: Option<Value>) -> Result<()> {
        let ours = self.ours(event);
        if let [only] = &ours[..]
            && self.entries(event).get(only.entry) == entry.as_ref()
        {
            return Ok(());
        }
        for hook in ours.iter().rev() {
            match hook.inner {
                Some(inner) if js::items(&self.entries(event)[hook.entry]["hooks"]).len() > 1 => {
                    self.document.remove_element(
                        &[HOOKS, At::Key(event), At::Index(hook.entry), HOOKS],
                        inner,
                    )?
                }
                _ => self
                    .document
                    .remove_element(&[HOOKS, At::Key(event)], hook.entry)?,
            }
        }
        match entry {
            Some(entry) => {
                if self.value()["hooks"].is_null() {
                    self.document.set(&[], "hooks", &Map::new())?;
                }
                if self.value()["hooks"][event].is_null() {
                    self.document.set(&[HOOKS], event, &[(); 0])?;
                }
                self.document.push(&[HOOKS, At::Key(event)], &entry)
            }
            None if ours.is_empty() || !self.entries(event).is_empty() => Ok(()),
            None => {
                self.document.remove(&[HOOKS], event)?;
                if self.value()["hooks"].as_object().is_some_and(Map::is_empty) {
                    self.document.remove(&[], "hooks")?;
                }
                Ok(())
            }
        }
    }

    pub(super) fn let_guard_pass(&mut self, passes: bool) -> Result<()> {
        for Hook {
            entry,
            inner,
            command,
        } in self.guards()
        {
            let bare = command.strip_prefix(ALLOW_DESTRUCTIVE).unwrap_or(&command);
            let wanted = if passes {
                format!("{ALLOW_DESTRUCTIVE}{bare}")
            } else {
                bare.to_owned()
            };
            if wanted != command
                && let Some(inner) = inner
            {
                self.document.set(
                    &[
                        HOOKS,
                        At::Key(self.agent.protocol().event),
                        At::Index(entry),
                        HOOKS,
                        At::Index(inner),
                    ],
                    "command",
                    &wanted,
                )?;
            }
        }
        Ok(())
    }

    fn value(&self) -> Value {
        self.document.value().unwrap_or_default()
    }

    fn entries(&self, event: &str) -> Vec<Value> {
        js::items(&self.value()["hooks"][event]).to_vec()
    }

    fn ours(&self, event: &str) -> Vec<Hook> {
        self.hooks(event, |command| {
            command.contains("rstackctl")
                && command.contains(&format!(" hook run {}", self.agent.name()))
        })
    }

    fn guards(&self) -> Vec<Hook> {
        self.hooks(self.agent.protocol().event, |command| {
            self.agent == Agent::Claude
                && command.contains("rstack-agents")
                && command.contains(" guard")
                && !command.contains(" hook run ")
        })
    }

    fn hooks(&self, event: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<Hook> {
        let mut found = Vec::new();
        for (entry, value) in self.entries(event).iter().enumerate() {
            let inner = js::items(&value["hooks"])
                .iter()
                .enumerate()
                .map(|(index, hook)| (Some(index), &hook["command"]));
            for (inner, command) in inner.chain([(None, &value["bash"])]) {
                found.extend(command.as_str().filter(|command| is_wanted(command)).map(
                    |command| Hook {
                        entry,
                        inner,
                        command: command.to_owned(),
                    },
                ));
            }
        }
        found
    }
}
