//! What a tool call would do. This is all that the rules see of it.

mod checkouts;
pub mod env_files;
mod paths;
mod scratch;
mod sweep;

pub use paths::Disk;
pub use paths::PathForms;
pub use scratch::entry_of;

use std::path::Path;
use std::rc::Rc;

use crate::core::base::store::normalise;
use crate::core::guard::agents::{ToolAction, ToolCall};
use crate::core::shell::{Command, Folders, Script, ShellEnvironment, Unread, Written};

/// A file that is copied and then shown or sent counts as read. This many files are followed so.
const MAX_FOLLOWED_COPIES: usize = 100;

pub enum Effect {
    /// The call uses the tool of this name.
    Uses(String),
    Runs(Command),
    /// The call shows a file's content to the model, or sends it away.
    Reads(Target),
    Writes(Target),
    Deletes(Target),
    /// Part of the call could not be read.
    Unreadable(Unread, Option<Rc<str>>),
}

impl Effect {
    pub fn command(&self) -> Option<&Command> {
        match self {
            Self::Runs(command) => Some(command),
            _ => None,
        }
    }

    pub fn target(&self) -> Option<&Target> {
        match self {
            Self::Reads(target) | Self::Writes(target) | Self::Deletes(target) => Some(target),
            _ => None,
        }
    }
}

/// A file or a folder that a call reads or changes.
pub struct Target {
    pub path: PathForms,
    /// The program or the tool that changes it.
    pub program: String,
    /// The part of the call that does.
    pub part: Rc<str>,
    /// How to do the same and leave it alone, where it is only in the way.
    pub how_to_spare: Option<&'static str>,
    /// The index of the target's command among the call's commands.
    pub at: usize,
    /// No part of the path, or of the folder that it starts from, had to be guessed.
    pub is_certain: bool,
}

/// `has_rule` says whether a rule names a program.
pub fn list(call: &ToolCall, disk: &Disk, has_rule: &dyn Fn(&str) -> bool) -> Vec<Effect> {
    let mut effects = vec![Effect::Uses(call.tool.clone())];
    let target = |path: &Path, named: &str| Target {
        path: disk.path_forms(path),
        program: call.tool.clone(),
        part: named.into(),
        how_to_spare: None,
        at: 0,
        is_certain: true,
    };
    for action in &call.actions {
        match action {
            ToolAction::Runs {
                command,
                folder,
                is_certain,
            } => {
                let around = ShellEnvironment {
                    variable: &|name| disk.site.variable(name),
                    has_rule,
                };
                let start = normalise(&call.cwd.join(folder));
                let mut script = Script::read(command, &start, around);
                // A tool that we do not know may take SQL or JavaScript under the same key.
                script
                    .unread
                    .take_if(|unread| *unread == Unread::Syntax && !is_certain);
                add_script(&mut effects, script, &start, disk)
            }
            ToolAction::Reads(named) => {
                for path in disk.named_by_tool(&call.cwd, named) {
                    for path in disk.expand(&call.cwd, &path.to_string_lossy()) {
                        effects.push(Effect::Reads(target(&path, named)));
                    }
                }
            }
            ToolAction::Writes(named) => {
                for path in disk.named_by_tool(&call.cwd, named) {
                    effects.push(Effect::Writes(target(&path, named)));
                }
            }
            ToolAction::Deletes(named) => {
                for path in disk.named_by_tool(&call.cwd, named) {
                    effects.push(Effect::Deletes(target(&path, named)));
                }
            }
            ToolAction::WritesAnyEndingIn(ending) => {
                for path in disk.ending_in(&call.cwd, ending) {
                    effects.push(Effect::Writes(target(&path, &path.to_string_lossy())));
                }
            }
        }
    }
    effects
}

fn add_script(effects: &mut Vec<Effect>, script: Script, start: &Path, disk: &Disk) {
    let targets = |named: &str, folders: &Folders, program: &str, part: &Rc<str>, at| {
        let mut targets = Vec::new();
        let is_certain = folders.certain().is_some()
            && !named.is_empty()
            && !named.contains(['$', '`', '~', '{']);
        for folder in folders.iter().take_while(|_| !disk.is_exhausted()) {
            for path in disk.expand(folder.unwrap_or(start), named) {
                targets.push(Target {
                    path: disk.path_forms(&path),
                    program: program.to_owned(),
                    part: part.clone(),
                    how_to_spare: None,
                    at,
                    is_certain,
                });
            }
        }
        targets
    };
    let shown = Vec::from_iter(
        script
            .commands
            .iter()
            .flat_map(Command::reads)
            .take(MAX_FOLLOWED_COPIES),
    );
    for (at, command) in script.commands.into_iter().enumerate() {
        effects.extend(sweep::target(&command, disk).map(Effect::Deletes));
        let mut reads = command.reads();
        if !shown.is_empty() {
            let redirected = script
                .writes
                .iter()
                .take(MAX_FOLLOWED_COPIES)
                .filter(|written| written.at == at)
                .map(|written| written.path.as_str());
            reads.extend(command.copies_to(&Vec::from_iter(redirected), &shown));
        }
        for named in reads {
            for target in targets(
                &named,
                &command.folders,
                &command.program,
                &command.part,
                at,
            ) {
                if !env_files::finds_no_secret(&command, &target) {
                    effects.push(Effect::Reads(target));
                }
            }
        }
        effects.push(Effect::Runs(command));
    }
    for Written {
        program,
        path,
        folders,
        is_deleted,
        part,
        at,
    } in &script.writes
    {
        let effect = if *is_deleted {
            Effect::Deletes
        } else {
            Effect::Writes
        };
        effects.extend(
            targets(path, folders, program, part, *at)
                .into_iter()
                .map(effect),
        );
    }
    effects.extend(
        script
            .unread
            .map(|unread| Effect::Unreadable(unread, script.unparsed)),
    );
}
