//! What a tool call would do. This is all that the rules see of it.

mod checkouts;
mod paths;
mod scratch;
mod sweep;

pub use paths::{Disk, Site, Spellings};

use std::path::Path;
use std::rc::Rc;

use crate::core::guard::agents::{Deed, ToolCall};
use crate::core::guard::shell::{Command, Script, Unread};

pub enum Effect {
    /// It calls the tool of this name.
    Uses(String),
    Runs(Command),
    Writes(Target),
    Deletes(Target),
    /// There is more to it than could be read.
    Unreadable(Unread),
}

/// A file or a folder that a call changes.
pub struct Target {
    pub path: Spellings,
    /// The program or the tool that changes it.
    pub program: String,
    /// The part of the call that does.
    pub part: Rc<str>,
    /// How to do the same and leave it alone, where it is only in the way.
    pub how_to_spare: Option<&'static str>,
}

pub fn of(call: &ToolCall, disk: &Disk) -> Vec<Effect> {
    let mut effects = vec![Effect::Uses(call.tool.clone())];
    let target = |path: &Path, named: &str| Target {
        path: disk.spellings(path),
        program: call.tool.clone(),
        part: named.into(),
        how_to_spare: None,
    };
    for deed in &call.deeds {
        match deed {
            Deed::Runs { command, folder } => {
                add_script(&mut effects, command, &call.cwd.join(folder), disk)
            }
            Deed::Writes(named) => {
                for path in disk.named_by_tool(&call.cwd, named) {
                    effects.push(Effect::Writes(target(&path, named)));
                }
            }
            Deed::Deletes(named) => {
                for path in disk.named_by_tool(&call.cwd, named) {
                    effects.push(Effect::Deletes(target(&path, named)));
                }
            }
            Deed::WritesAnyEndingIn(ending) => {
                for path in disk.ending_in(&call.cwd, ending) {
                    effects.push(Effect::Writes(target(&path, &path.to_string_lossy())));
                }
            }
        }
    }
    effects
}

fn add_script(effects: &mut Vec<Effect>, text: &str, start: &Path, disk: &Disk) {
    let script = Script::read(text, start, disk.site.home.as_deref());
    let swept: Vec<_> = script
        .commands
        .iter()
        .filter_map(|command| sweep::of(command, disk))
        .collect();
    effects.extend(script.commands.into_iter().map(Effect::Runs));
    effects.extend(swept.into_iter().map(Effect::Deletes));
    for written in &script.writes {
        let effect = if written.is_deleted {
            Effect::Deletes
        } else {
            Effect::Writes
        };
        for folder in written.folders.iter().take_while(|_| !disk.is_exhausted()) {
            for path in disk.expand(folder.unwrap_or(start), &written.path) {
                effects.push(effect(Target {
                    path: disk.spellings(&path),
                    program: written.program.clone(),
                    part: written.part.clone(),
                    how_to_spare: None,
                }));
            }
        }
    }
    effects.extend(script.unread.map(Effect::Unreadable));
}
