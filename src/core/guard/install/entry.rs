//! A hook as it is installed.

use std::path::{Path, PathBuf};

use super::{OR_STOP, Settings};
use crate::core::base::store::{Project, ProjectPath};
use crate::core::guard::agents::Agent;
use crate::core::shell::{Script, ShellEnvironment};

pub struct HookEntry {
    pub path: ProjectPath,
    pub command: String,
    /// The entry still has the matcher, the timeout and the ending that were installed.
    pub is_intact: bool,
    /// The hook also runs after each call. Without that, no change is known to be the agent's own.
    pub runs_after_calls: bool,
    /// The program and its arguments, or nothing if the command cannot be parsed.
    pub words: Vec<String>,
}

impl HookEntry {
    /// A file that cannot be read has none.
    pub fn find(owner: &Project, agent: Agent) -> Option<Self> {
        Settings::paths(owner, agent)
            .into_iter()
            .find_map(|path| Self::in_settings(&Settings::read(agent, path).ok()?))
    }

    /// The owner's hook entries for every agent.
    pub fn all(owner: &Project) -> Vec<Self> {
        Agent::ALL
            .into_iter()
            .filter_map(|agent| Self::find(owner, agent))
            .collect()
    }

    pub fn in_settings(settings: &Settings) -> Option<Self> {
        let command = settings.installed()?;
        let script = Script::read(&command, Path::new("/"), ShellEnvironment::NOTHING);
        let mut words = Vec::new();
        if let Some(hook) = script
            .commands
            .iter()
            .find(|part| part.arguments.words.iter().any(|word| word.text == "hook"))
        {
            words.push(hook.typed.clone());
            words.extend(hook.arguments.words.iter().map(|word| word.text.clone()));
        }
        Some(Self {
            path: settings.path.clone(),
            runs_after_calls: settings.runs_after_calls(),
            is_intact: settings.is_intact() && command.ends_with(OR_STOP),
            command,
            words,
        })
    }

    /// Each value that the entry gives to this option.
    pub fn values(&self, option: &str) -> Vec<String> {
        self.words
            .windows(2)
            .filter(|pair| pair[0] == option)
            .map(|pair| pair[1].clone())
            .collect()
    }

    pub fn paths(&self, option: &str) -> Vec<PathBuf> {
        self.values(option).into_iter().map(PathBuf::from).collect()
    }

    pub fn has(&self, option: &str) -> bool {
        self.words.iter().any(|word| word == option)
    }
}
