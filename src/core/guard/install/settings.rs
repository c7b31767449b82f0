//! One agent's settings file. Everything in it that is not ours keeps its bytes.

use serde_json::{Map, Value};

use crate::core::base::error::Result;
use crate::core::base::js;
use crate::core::base::store::{At, Document, Project};
use crate::core::guard::agents::Agent;

const ALLOW_DESTRUCTIVE: &str = "RSTACK_ALLOW_DESTRUCTIVE=1 ";
const HOOKS: At = At::Key("hooks");

pub struct Settings {
    agent: Agent,
    document: Document,
}

/// One hook among those that run before a tool.
struct Hook {
    entry: usize,
    /// Its place in the entry's own list. Copilot's entries are hooks themselves.
    inner: Option<usize>,
    command: String,
}

impl Settings {
    pub fn read(project: &Project, agent: Agent) -> Result<Self> {
        let path = project.root.join(agent.dialect().settings_file);
        let is_blank = path.text()?.is_none_or(|text| text.trim().is_empty());
        let document = if is_blank {
            Document::new(&path, agent.dialect().empty_settings)
        } else {
            Document::read(&path, "")
        }?;
        Ok(Self { agent, document })
    }

    /// It is empty when the file would hold nothing.
    pub(super) fn text(&self) -> String {
        let is_empty = serde_json::from_str::<Value>(self.agent.dialect().empty_settings)
            .is_ok_and(|empty| empty == self.value());
        if is_empty {
            String::new()
        } else {
            self.document.text().to_owned()
        }
    }

    /// The shell command of our hook.
    pub fn installed(&self) -> Option<String> {
        self.ours().pop().map(|hook| hook.command)
    }

    /// Whether our entry has the matcher, the timeout and all else that we gave it.
    pub fn is_intact(&self) -> bool {
        self.ours().iter().any(|hook| {
            self.entries().get(hook.entry) == Some(&(self.agent.dialect().entry)(&hook.command))
        })
    }

    pub fn has_guard(&self) -> bool {
        !self.guards().is_empty()
    }

    pub fn guard_blocks(&self) -> bool {
        self.guards()
            .iter()
            .any(|guard| !guard.command.contains(ALLOW_DESTRUCTIVE))
    }

    /// Make this our only hook or, with none, remove ours.
    pub(super) fn set_hook(&mut self, command: Option<&str>) -> Result<()> {
        let ours = self.ours();
        let event = self.agent.dialect().event;
        if ours.len() == 1 && self.is_intact() && command == Some(&ours[0].command) {
            return Ok(());
        }
        for hook in ours.iter().rev() {
            match hook.inner {
                Some(inner) if js::items(&self.entries()[hook.entry]["hooks"]).len() > 1 => {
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
        match command {
            Some(command) => {
                if self.value()["hooks"].is_null() {
                    self.document.set(&[], "hooks", &Map::new())?;
                }
                if self.value()["hooks"][event].is_null() {
                    self.document.set(&[HOOKS], event, &[(); 0])?;
                }
                self.document.push(
                    &[HOOKS, At::Key(event)],
                    &(self.agent.dialect().entry)(command),
                )
            }
            None if ours.is_empty() || !self.entries().is_empty() => Ok(()),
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
                        At::Key(self.agent.dialect().event),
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

    fn entries(&self) -> Vec<Value> {
        js::items(&self.value()["hooks"][self.agent.dialect().event]).to_vec()
    }

    fn ours(&self) -> Vec<Hook> {
        self.hooks(|command| {
            command.contains("rstackctl")
                && command.contains(&format!(" hook run {}", self.agent.name()))
        })
    }

    fn guards(&self) -> Vec<Hook> {
        self.hooks(|command| {
            self.agent == Agent::Claude
                && command.contains("rstack-agents")
                && command.contains(" guard")
                && !command.contains(" hook run ")
        })
    }

    fn hooks(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Hook> {
        let mut found = Vec::new();
        for (entry, value) in self.entries().iter().enumerate() {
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
