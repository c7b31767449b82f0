//! What installing or removing one agent's hook would write.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Settings;
use crate::core::base::digest::{Digest, Fingerprint};
use crate::core::base::error::Result;
use crate::core::base::git::{self, Checkout};
use crate::core::base::store::{FormatVersion, Project, ProjectPath, json, real, relative_path};
use crate::core::guard::agents::Agent;
use crate::core::guard::rules;
use crate::core::trust::OwnFiles;

const EXCLUDED: &str = "# This has the hook of rstackctl, which is for this clone alone.";

#[derive(Clone, PartialEq)]
pub struct AgentPlan {
    pub agent: Agent,
    /// The command to install, or `None` to uninstall.
    pub command: Option<String>,
    /// The file that has the hook, from the project if it lies in that.
    pub path: String,
    /// In this order, no call can pass both RStack's guard and our hook.
    pub(super) edits: Vec<FileEdit>,
    /// The files to be changed that git tracks, and so could put back or commit.
    pub tracked: Vec<String>,
    /// RStack's guard will block destructive calls, whatever anyone approves.
    pub guard_blocks: bool,
    /// Whether our rules will stand in for that guard, if that changes.
    pub takes_over: Option<bool>,
    /// The journal says that it is installed, and it has gone.
    is_missed: bool,
}

#[derive(Clone, PartialEq)]
pub(super) struct FileEdit {
    pub path: String,
    /// The file's new text, or `None` to delete the file.
    pub text: Option<String>,
}

/// A settings file as it was before the hook. It is kept only if removing the hook would not give
/// the same bytes.
#[derive(Serialize, Deserialize)]
struct Original {
    version: FormatVersion,
    text: String,
    with_hook: Digest,
}

impl AgentPlan {
    pub fn prepare(
        owner: &Project,
        agent: Agent,
        command: Option<&str>,
        takes_over: bool,
    ) -> Result<Self> {
        let mut files = Settings::all(owner, agent)?;
        let Some(first) = files.first() else {
            return Err(owner.root.missing());
        };
        let had_hook = files.iter().find(|file| file.installed().is_some());
        let path = match (command, had_hook) {
            (None, Some(file)) => file.path.to_string(),
            _ => first.path.to_string(),
        };
        let is_missed = had_hook.is_none()
            && command.is_none()
            && OwnFiles::new(owner)
                .journal()
                .is_ok_and(|journal| journal.hooks.contains(&agent.name()));

        let has_guard = !owner.is_home() && files.iter().any(Settings::has_guard);
        let has_taken_over = agent == Agent::Claude && rules::guard_marker(owner).exists();
        let will_take_over = command.is_some() && (has_taken_over || (takes_over && has_guard));
        let mut plan = Self {
            agent,
            command: command.map(String::from),
            path,
            edits: Vec::new(),
            tracked: Vec::new(),
            guard_blocks: false,
            takes_over: (will_take_over != has_taken_over).then_some(will_take_over),
            is_missed,
        };

        for (index, file) in files.iter_mut().enumerate() {
            let before = file.text();
            let original = original_of(owner, agent, file)?;
            file.set_hook(if index == 0 { command } else { None })?;
            if will_take_over || has_taken_over {
                file.let_guard_pass(will_take_over)?;
            }
            plan.guard_blocks |= file.guard_blocks();
            let is_stale_plugin = agent.protocol().plugin.is_some() && file.stored != file.text();
            if file.text() != before || is_stale_plugin {
                plan.change(owner, file, original, will_take_over || has_taken_over)?;
            }
        }
        if !owner.is_home() {
            plan.keep_from_git(owner, &files[0].path)?;
        }
        if command.is_none() {
            plan.edits.reverse();
        }
        Ok(plan)
    }

    pub fn is_already_so(&self) -> bool {
        self.edits.is_empty() && self.takes_over.is_none() && !self.is_missed
    }

    fn change(
        &mut self,
        owner: &Project,
        file: &Settings,
        original: Option<String>,
        moves_guard: bool,
    ) -> Result<()> {
        let mut text = file.text();
        let memory = memory_of(owner, &file.path);
        let mut remembered = None;
        if file.installed().is_none() && !(moves_guard && file.has_guard()) {
            text = original;
        } else if let Some((original, now)) = original.zip(text.clone())
            && file.installed().is_some()
            && without_hook(self.agent, &now, &file.path)?.as_ref() != Some(&original)
        {
            remembered = Some(json::compact(&Original {
                version: FormatVersion,
                text: original,
                with_hook: Digest::of(now),
            }));
        }
        if remembered.is_some() || memory.exists() {
            self.edits.push(FileEdit {
                path: memory.to_string(),
                text: remembered,
            });
        }
        self.edits.push(FileEdit {
            path: file.path.to_string(),
            text,
        });
        if self.command.is_some() && !owner.is_home() && is_tracked(&file.path) {
            self.tracked.push(file.path.to_string());
        }
        Ok(())
    }

    /// A file that git ignores outlasts `git stash -u`, and is not committed by mistake.
    fn keep_from_git(&mut self, owner: &Project, file: &ProjectPath) -> Result<()> {
        let whole = real(file.as_path());
        let is_in_project = whole.starts_with(real(owner.root.as_path()));
        let (true, Some(top)) = (is_in_project, git::find_worktree_root(&whole)) else {
            return Ok(());
        };
        let list = ProjectPath::anywhere(&real(&git::repository(top).join("info/exclude")));
        let name: String = relative_path(&whole, Some(top))
            .chars()
            .flat_map(|c| "*?[\\".contains(c).then_some('\\').into_iter().chain([c]))
            .collect();
        let lines = format!("{EXCLUDED}\n/{name}\n");
        let before = list.text()?.unwrap_or_default();
        let after = match self.command {
            None => before.replace(&lines, ""),
            Some(_) if before.contains(&lines) || is_tracked(file) => return Ok(()),
            Some(_) => format!("{lines}{before}"),
        };
        if after != before {
            self.edits.insert(
                0,
                FileEdit {
                    path: list.to_string(),
                    text: Some(after),
                },
            );
        }
        Ok(())
    }
}

/// What the file would hold if it had never had our hook.
fn original_of(owner: &Project, agent: Agent, file: &Settings) -> Result<Option<String>> {
    let (Some(stored), None) = (&file.stored, &agent.protocol().plugin) else {
        return Ok(None);
    };
    if file.installed().is_none() {
        return Ok(Some(stored.clone()));
    }
    match memory_of(owner, &file.path).read_versioned::<Original>() {
        Ok(Some(original)) if original.with_hook == Digest::of(stored) => Ok(Some(original.text)),
        _ => without_hook(agent, stored, &file.path),
    }
}

fn without_hook(agent: Agent, text: &str, path: &ProjectPath) -> Result<Option<String>> {
    let mut settings = Settings::from_text(agent, Some(text.to_owned()), path.clone())?;
    settings.set_hook(None)?;
    Ok(settings.text())
}

fn memory_of(owner: &Project, file: &ProjectPath) -> ProjectPath {
    owner.ctl(&format!(
        "before-hook-{}.json",
        Fingerprint::of(file.to_string())
    ))
}

fn is_tracked(file: &ProjectPath) -> bool {
    let path = real(file.as_path());
    let listed = |top: &Path| {
        Checkout::open(top)?.list(&[
            "--literal-pathspecs",
            "ls-files",
            "-z",
            "--",
            &relative_path(&path, Some(top)),
        ])
    };
    git::find_worktree_root(&path)
        .is_some_and(|top| listed(top).is_ok_and(|files| !files.is_empty()))
}
