//! What a call would lose, worked out from the disk and from git. Nothing here changes anything.
//!
//! A wrong "nothing" is the worst result, so whatever is not understood becomes a doubt.

mod commits;
mod git_call;

mod deletion;
mod discard;
mod earlier;
mod push;
mod summary;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::effects::env_files::is_env_file;
use super::saves::{Ownership, is_database};
use super::tracking::{Survivor, Trackers};
use crate::core::base::error::Error;
use crate::core::base::git;
use crate::core::base::store::relative_path;
use crate::core::gate::{CommitAtStake, FileState};
use crate::core::guard::context::{self, Context, Unknown};
use crate::core::guard::effects::{Disk, Effect, Target};
use crate::core::mask::is_secret_file;
use crate::core::shell::Command;
use commits::RefChange;

pub use self::earlier::only_reads;

/// What one part of a call would lose.
#[derive(Default)]
pub struct Loss {
    /// The files that git could not bring back, by their real paths.
    pub files: BTreeMap<PathBuf, LostFile>,
    /// The folders that go too. They are saved, so that an empty one comes back.
    pub folders: Vec<PathBuf>,
    /// The files whose staged versions would go too.
    staged: BTreeSet<PathBuf>,
    pub commits: Vec<CommitAtStake>,
    /// What else is at stake, in words.
    pub warnings: Vec<String>,
    /// Why the loss may be greater than what is listed.
    pub doubts: Vec<String>,
    /// The git commands that bring back what is no file.
    pub recovery_commands: Vec<String>,
    pub context: BTreeMap<String, String>,
    /// For each key of the context whose value is a guess, the words that would spell it out.
    pub guesses: BTreeMap<String, String>,
    /// The command is of a kind whose loss can be measured.
    pub is_measured: bool,
    /// Nothing runs before the command that could change what was measured.
    pub is_undisturbed: bool,
    /// The measure passes over something unknown, because a save point will cover it.
    pub relies_on_save: bool,
    /// Something that the command takes lies where no save point covers a whole checkout.
    reaches_unsaved: bool,
    refs: Vec<RefChange>,
    side_effects: earlier::SideEffects,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LostFile {
    pub state: FileState,
    pub bytes: u64,
    /// The file is written to, and not deleted or put back.
    pub is_written: bool,
    pub is_saved: bool,
    /// The file is the session's own work.
    pub is_own: bool,
}

impl LostFile {
    fn new(state: FileState, bytes: u64) -> Self {
        Self {
            state,
            bytes,
            is_written: false,
            is_saved: true,
            is_own: false,
        }
    }
}

/// Why a part of a call cannot be measured.
struct Doubt(String);

type Measuring<T = ()> = Result<T, Doubt>;

pub struct Measurer<'a> {
    disk: &'a Disk<'a>,
    build_folders: &'a str,
    pub trackers: Trackers,
    /// A save point will be taken before the call.
    can_save: bool,
}

impl<'a> Measurer<'a> {
    pub fn new(disk: &'a Disk<'a>, build_folders: &'a str, can_save: bool) -> Self {
        Self {
            disk,
            build_folders,
            can_save,
            trackers: Trackers::default(),
        }
    }

    /// Whether a save point will cover the whole checkout around this path.
    fn is_in_saved_checkout(&self, path: &Path) -> bool {
        self.can_save && self.disk.site.saved_checkout(path).is_some()
    }

    /// The loss of each of these effects, by its index.
    pub fn losses(&self, effects: &[Effect], wanted: &BTreeSet<usize>) -> BTreeMap<usize, Loss> {
        let commands = Vec::from_iter(effects.iter().filter_map(Effect::command));
        let owners: Vec<_> = wanted
            .iter()
            .filter_map(|index| Some((*index, owner(effects, *index, &commands)?)))
            .collect();
        let reach = owners
            .iter()
            .map(|(_, at)| commands[*at].may_follow)
            .max()
            .unwrap_or_default();
        let mut command_losses: Vec<_> = commands
            .iter()
            .take(reach)
            .map(|command| self.measure_command(command))
            .collect();
        commits::add(&mut command_losses, &commands);
        let mut disturbances = BTreeMap::new();
        for (_, at) in &owners {
            disturbances.insert(
                *at,
                earlier::disturbance(self, *at, &commands, &command_losses, effects),
            );
        }

        let mut losses = BTreeMap::new();
        for index in wanted {
            let at = owners
                .iter()
                .find(|(own, _)| own == index)
                .map(|(_, at)| *at);
            let mut loss = match &effects[*index] {
                // What a deletion takes is measured once, with its command.
                Effect::Runs(_) | Effect::Deletes(_)
                    if let Some(at) = at.filter(|at| command_losses[*at].is_measured) =>
                {
                    std::mem::replace(
                        &mut command_losses[at],
                        Loss {
                            is_measured: true,
                            ..Loss::default()
                        },
                    )
                }
                Effect::Runs(command) => self.measure_other_command(command, at, effects),
                Effect::Writes(target) | Effect::Deletes(target) => {
                    Loss::measured(|loss| self.write(loss, target))
                }
                Effect::Reads(target) => Loss {
                    is_measured: target.is_certain,
                    ..Loss::default()
                },
                _ => Loss::default(),
            };
            let disturbance = at.and_then(|at| disturbances[&at].clone());
            loss.is_undisturbed = disturbance.is_none();
            match disturbance.filter(|_| loss.is_measured) {
                Some(found) if found.is_covered_by_save => loss.relies_on_save = true,
                Some(found) => loss.doubts.insert(0, found.why),
                None => {}
            }
            losses.insert(*index, loss);
        }
        losses
    }

    fn measure_command(&self, command: &Command) -> Loss {
        let measure = match (command.program.as_str(), command.operand(0)) {
            ("rm" | "rimraf" | "unlink" | "rmdir" | "shred", _) => deletion::measure_rm,
            ("find", _) if command.has(&["-delete"]) => deletion::measure_find,
            ("git", Some(verb)) if let Some(measure) = discard::measure_for(verb, command) => {
                measure
            }
            _ => return Loss::default(),
        };
        Loss::measured(|loss| measure(self, loss, command))
    }

    /// Where a command that deletes nothing would act, and the files that it would write.
    fn measure_other_command(
        &self,
        command: &Command,
        at: Option<usize>,
        effects: &[Effect],
    ) -> Loss {
        let mut loss = Loss::default();
        match context::read(command, self.disk.site) {
            Some(Ok(Context { values, guesses })) => {
                (loss.context, loss.guesses, loss.is_measured) = (values, guesses, true)
            }
            Some(Err(Unknown(why))) => loss.doubts.push(why),
            None => {}
        }
        for effect in effects {
            if let Effect::Writes(target) | Effect::Deletes(target) = effect
                && Some(target.at) == at
                && let Err(Doubt(why)) = self.write(&mut loss, target)
            {
                loss.doubts.push(why);
            }
        }
        loss
    }

    fn write(&self, loss: &mut Loss, target: &Target) -> Measuring {
        let path = &target.path.real;
        if !target.is_certain {
            return Err(Doubt("its path is not spelt out".to_owned()));
        }
        if path.symlink_metadata().is_ok() {
            let mut own = Loss::default();
            self.take(&mut own, vec![path.clone()], Survivor::Nothing)?;
            loss.files.extend(own.files.into_iter().map(|(path, file)| {
                (
                    path,
                    LostFile {
                        is_written: true,
                        ..file
                    },
                )
            }));
            loss.doubts.append(&mut own.doubts);

            return Ok(());
        }
        let is_env = is_env_file(path);
        if is_env && self.trackers.is_ignored(path)? {
            return Ok(());
        }
        let tracked = if is_env {
            ", which git does not ignore"
        } else {
            ""
        };
        loss.warnings.push(format!(
            "Creates {}{tracked}",
            relative_path(path, git::find_worktree_root(path))
        ));
        Ok(())
    }
}

/// The index, among the commands, of the one that has this effect.
fn owner(effects: &[Effect], index: usize, commands: &[&Command]) -> Option<usize> {
    let at = match &effects[index] {
        Effect::Runs(_) => effects[..index].iter().filter_map(Effect::command).count(),
        Effect::Reads(target) | Effect::Writes(target) | Effect::Deletes(target) => target.at,
        _ => return None,
    };
    // A redirection may stand alone, after the last command.
    Some(at.min(commands.len().checked_sub(1)?))
}

impl Loss {
    /// Whether the command is known to lose nothing.
    pub fn is_nothing(&self) -> bool {
        self.is_only_files_and_commits() && self.files.is_empty() && self.commits.is_empty()
    }

    /// Whether nobody need be asked: all is saved, and is the session's own or of no worth to the person.
    /// Under `trust_undo`, it is enough that all is saved.
    pub fn is_expendable(&self, trust_undo: bool) -> bool {
        let is_expendable = |(path, file): (&PathBuf, &LostFile)| {
            let is_by_product =
                file.state == FileState::Ignored && !is_secret_file(path) && !is_database(path);
            file.is_saved && (file.is_own || (!file.is_written && (is_by_product || trust_undo)))
        };
        self.is_only_files_and_commits()
            && (self.commits.is_empty() || trust_undo)
            && self.files.iter().all(is_expendable)
    }

    pub fn is_all_saved(&self) -> bool {
        self.files.values().all(|file| file.is_saved)
    }

    fn is_only_files_and_commits(&self) -> bool {
        self.is_measured
            && self.doubts.is_empty()
            && self.warnings.is_empty()
            && self.context.is_empty()
    }

    /// Mark which files are the session's own, and which fit into `room` bytes, smallest first. With no room, none is saved.
    pub fn mark_files<'l>(
        losses: impl Iterator<Item = &'l mut Self>,
        ownership: &Ownership,
        mut room: Option<u64>,
    ) {
        let mut files = Vec::from_iter(losses.flat_map(|loss| &mut loss.files));
        files.sort_by_key(|(_, file)| file.bytes);
        for (path, file) in files {
            file.is_own = ownership.is_own(path);
            if file.is_saved {
                room = room.and_then(|room| room.checked_sub(file.bytes));
                file.is_saved = room.is_some();
            }
        }
    }

    fn measured(measure: impl FnOnce(&mut Self) -> Measuring) -> Self {
        let mut loss = Self {
            is_measured: true,
            ..Self::default()
        };
        if let Err(Doubt(why)) = measure(&mut loss) {
            loss.doubts.push(why);
        }
        loss
    }

    /// The losses of several parts of a call, as one.
    pub fn sum<'l>(parts: impl IntoIterator<Item = &'l Self>) -> Self {
        let mut all = Self {
            is_measured: true,
            ..Self::default()
        };
        for part in parts {
            all.files.extend(part.files.clone());
            all.folders.extend(part.folders.clone());
            all.staged.extend(part.staged.clone());
            all.guesses.extend(part.guesses.clone());
            all.is_measured &= part.is_measured;
            all.relies_on_save |= part.relies_on_save;
            add_new(&mut all.commits, &part.commits);
            add_new(&mut all.warnings, &part.warnings);
            add_new(&mut all.doubts, &part.doubts);
            add_new(&mut all.recovery_commands, &part.recovery_commands);
            for (key, value) in &part.context {
                let known = all
                    .context
                    .entry(key.clone())
                    .or_insert_with(|| value.clone());
                if !known.split(" and ").any(|own| own == value) {
                    *known += &format!(" and {value}");
                }
            }
        }
        all
    }

    pub fn bytes(&self) -> u64 {
        self.files.values().map(|file| file.bytes).sum()
    }

    pub fn is_within(&self, top: &Path) -> bool {
        self.files
            .keys()
            .all(|path| path.starts_with(top) && !path.iter().any(|part| part == ".git"))
    }
}

fn add_new<T: Clone + PartialEq>(all: &mut Vec<T>, more: &[T]) {
    for item in more {
        if !all.contains(item) {
            all.push(item.clone());
        }
    }
}

impl From<Error> for Doubt {
    fn from(error: Error) -> Self {
        Self(error.to_string())
    }
}

impl Doubt {
    fn new(why: &str) -> Self {
        Self(why.to_owned())
    }
}
