//! Which files a call may change, and so which a save point must cover.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::agents::{self, ToolCall};
use super::effects::{Effect, entry_of};
use super::saves::Reach;
use super::stakes::only_reads;
use crate::core::base::git::{self, Checkout};
use crate::core::base::store::real;
use crate::core::guard::site::Site;
use crate::core::shell::{Command, is_among};

/// The verbs of git after which a file may hold work that the session did not do.
const GIT_MOVES_WORK: &str =
    "stash apply am merge rebase cherry-pick revert reset pull mv checkout switch restore";

/// How many of a command's paths are looked up.
const MAX_PATHS: usize = 100;
const MAX_FILES_IN_FOLDER: usize = 2000;

/// What the call's text says that it may change. The stakes add what it is foreseen to lose.
pub fn of_call(call: &ToolCall, effects: &[Effect], site: &Site) -> Reach {
    let mut reach = Reach::default();
    let mut folders = Vec::new();
    let mut may_write_anywhere = agents::may_write_unnamed_files(&call.tool);
    if call.tool == "ExitWorktree" {
        folders.extend(worktrees(&call.cwd));
    }
    for effect in effects {
        match effect {
            Effect::Writes(target) | Effect::Deletes(target)
                if !target.path.real.starts_with("/dev")
                    || target.path.real.starts_with("/dev/shm") =>
            {
                let path = &target.path.real;
                reach
                    .named
                    .extend([path.clone(), entry_of(&target.path.spelt, "")]);
                if target.program == "shred" {
                    reach.shredded.insert(path.clone());
                }
                may_write_anywhere |= !target.is_certain;
                let folder = if path.ends_with("{}") && target.program != "mkdir" {
                    path.parent().unwrap_or(path)
                } else {
                    path
                };
                if folder.is_dir() {
                    folders.push(folder.to_owned());
                }
                if folder.is_dir()
                    && matches!(effect, Effect::Writes(_))
                    && is_among("cp mv rsync", &target.program)
                    && site.saved_checkout(folder).is_none()
                {
                    reach.named.extend(files_in(folder));
                }
            }
            Effect::Runs(command) if !only_reads(command) => {
                may_write_anywhere = true;
                folders.extend(folders_named_by(command));
                let verb = command.operand(0).filter(|_| command.program == "git");
                if verb == Some("worktree") && command.operand(1) == Some("remove") {
                    folders.extend(worktrees(
                        &command.certain_folder().unwrap_or(call.cwd.clone()),
                    ));
                }
                reach.moves_work |= verb.is_some_and(|verb| is_among(GIT_MOVES_WORK, verb))
                    || command.program == "patch";
            }
            // `git show` can write a stash's version of a file.
            Effect::Runs(command) => {
                reach.moves_work |= command.program == "git" && command.operand(0) == Some("show")
            }
            Effect::Unreadable(..) => may_write_anywhere = true,
            _ => {}
        }
    }
    if may_write_anywhere {
        folders.push(call.cwd.clone());
        folders.extend(neighbours_in_text(call));
    }
    folders.sort();
    folders.dedup();
    reach.checkouts = folders
        .iter()
        .filter_map(|folder| site.saved_checkout(&real(folder)))
        .collect();
    reach
}

/// The folders that a command may run in, and those among its words.
fn folders_named_by(command: &Command) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for start in command.folders.iter().flatten() {
        folders.push(start.join(command.git_folder()));
        let paths = command
            .arguments
            .words
            .iter()
            .filter(|word| word.text.starts_with('/') || word.text.starts_with(".."));
        folders.extend(
            paths
                .take(MAX_PATHS)
                .map(|word| start.join(&word.text))
                .filter(|path| path.is_dir()),
        );
    }
    folders
}

/// The paths that start with `../` anywhere in a command, as in a loop's list or in inline code.
fn neighbours_in_text(call: &ToolCall) -> Vec<PathBuf> {
    let script = agents::script(&call.tool, &call.input).unwrap_or_default();
    let words = script.split(|c: char| !c.is_alphanumeric() && !"./_-".contains(c));
    words
        .filter(|word| word.starts_with("../"))
        .take(MAX_PATHS)
        .map(|word| call.cwd.join(word))
        .collect()
}

/// The files that a copy into this folder may overwrite, as far as they are few.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder)
        .into_iter()
        .flatten()
        .take(MAX_FILES_IN_FOLDER + 1);
    let files = Vec::from_iter(entries.map(|entry| entry.into_path()));
    if files.len() > MAX_FILES_IN_FOLDER {
        Vec::new()
    } else {
        files
    }
}

/// Every worktree of the repository around this folder. git also removes one by its name alone.
fn worktrees(folder: &Path) -> Vec<PathBuf> {
    let list = |top| {
        Checkout::open(top)
            .ok()?
            .text(&["worktree", "list", "--porcelain"])
            .ok()?
    };
    let listed = git::find_worktree_root(folder)
        .and_then(list)
        .unwrap_or_default();
    listed
        .lines()
        .filter_map(|line| line.strip_prefix("worktree "))
        .map(PathBuf::from)
        .collect()
}
