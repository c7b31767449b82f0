//! Which files a call may change, and so which a save point must cover.

use std::path::{Path, PathBuf};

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
                if path.is_dir() {
                    folders.push(path.clone());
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
            Effect::Unreadable(..) => may_write_anywhere = true,
            _ => {}
        }
    }
    if may_write_anywhere {
        folders.push(call.cwd.clone());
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
                .take(100)
                .map(|word| start.join(&word.text))
                .filter(|path| path.is_dir()),
        );
    }
    folders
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
