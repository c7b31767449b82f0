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
pub mod tracking;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::core::base::error::Error;
use crate::core::base::git;
use crate::core::base::pattern::fits;
use crate::core::base::store::relative_path;
use crate::core::gate::{CommitAtStake, FileState};
use crate::core::guard::context::{self, Context, Unknown};
use crate::core::guard::effects::{Disk, Effect, Target};
use crate::core::shell::Command;
use commits::RefChange;
use tracking::{Survivor, Trackers};

pub use self::git_call::in_the_way;

/// What one part of a call would lose.
#[derive(Default)]
pub struct Loss {
    /// By their real paths.
    pub files: BTreeMap<PathBuf, LostFile>,
    /// They are at stake for nobody, but a repository that is put back needs them.
    pub empty_folders: Vec<PathBuf>,
    pub commits: Vec<CommitAtStake>,
    /// What else is at stake, in words.
    pub warnings: Vec<String>,
    /// Why this may not be all.
    pub doubts: Vec<String>,
    /// The git commands that bring back what is no file.
    pub ways_back: Vec<String>,
    pub context: BTreeMap<String, String>,
    /// For each key of the context whose value is a guess, the words that would spell it out.
    pub guesses: BTreeMap<String, String>,
    /// It is of a kind that we can measure.
    pub is_measured: bool,
    /// Nothing else ran before it that could have changed what we saw.
    pub is_undisturbed: bool,
    /// It overwrites on purpose, or is too wide to copy.
    pub cannot_be_kept: bool,
    refs: Vec<RefChange>,
    upset: earlier::Upset,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LostFile {
    pub state: FileState,
    pub bytes: u64,
    /// It is written to, and not deleted or put back.
    pub is_written: bool,
}

/// Why a part of a call cannot be measured.
struct Doubt(String);

type Measuring<T = ()> = Result<T, Doubt>;

pub struct Measurer<'a> {
    disk: &'a Disk<'a>,
    build_folders: &'a str,
    pub trackers: Trackers,
}

impl<'a> Measurer<'a> {
    pub fn new(disk: &'a Disk<'a>, build_folders: &'a str) -> Self {
        Self {
            disk,
            build_folders,
            trackers: Trackers::default(),
        }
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
        let mut of_commands: Vec<_> = commands
            .iter()
            .take(reach)
            .map(|command| self.of_command(command))
            .collect();
        commits::add(&mut of_commands, &commands);
        let disturbances: BTreeMap<_, _> = owners
            .iter()
            .map(|(_, at)| {
                (
                    *at,
                    earlier::disturbance(self, *at, &commands, &of_commands, effects),
                )
            })
            .collect();

        let mut losses = BTreeMap::new();
        for index in wanted {
            let at = owners
                .iter()
                .find(|(own, _)| own == index)
                .map(|(_, at)| *at);
            let mut loss = match &effects[*index] {
                // What a deletion takes is measured once, with its command.
                Effect::Runs(_) | Effect::Deletes(_)
                    if let Some(at) = at.filter(|at| of_commands[*at].is_measured) =>
                {
                    std::mem::replace(
                        &mut of_commands[at],
                        Loss {
                            is_measured: true,
                            ..Loss::default()
                        },
                    )
                }
                Effect::Runs(command) => self.of_other_command(command, at, effects),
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
            if let Some(why) = disturbance.filter(|_| loss.is_measured) {
                loss.doubts.insert(0, why);
            }
            losses.insert(*index, loss);
        }
        losses
    }

    fn of_command(&self, command: &Command) -> Loss {
        let measure = match (command.program.as_str(), command.operand(0)) {
            ("rm" | "rimraf" | "unlink" | "rmdir" | "shred", _) => deletion::of_rm,
            ("find", _) if command.has(&["-delete"]) => deletion::of_find,
            ("git", Some(verb)) if let Some(measure) = discard::measure_for(verb, command) => {
                measure
            }
            _ => return Loss::default(),
        };
        Loss::measured(|loss| measure(self, loss, command))
    }

    /// Where it would act, and the files that it would write.
    fn of_other_command(&self, command: &Command, at: Option<usize>, effects: &[Effect]) -> Loss {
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
            loss.cannot_be_kept |= own.cannot_be_kept;
            return Ok(());
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_env = [".env", ".env.*", "*.env"]
            .iter()
            .any(|pattern| fits(pattern, &name));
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
    /// It is known to lose nothing.
    pub fn is_nothing(&self) -> bool {
        self.is_measured
            && self.doubts.is_empty()
            && self.files.is_empty()
            && self.commits.is_empty()
            && self.warnings.is_empty()
            && self.context.is_empty()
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

    /// All of these together.
    pub fn sum<'l>(parts: impl IntoIterator<Item = &'l Self>) -> Self {
        let mut all = Self {
            is_measured: true,
            ..Self::default()
        };
        for part in parts {
            all.files.extend(part.files.clone());
            all.empty_folders.extend(part.empty_folders.clone());
            all.guesses.extend(part.guesses.clone());
            all.is_measured &= part.is_measured;
            all.cannot_be_kept |= part.cannot_be_kept;
            add_new(&mut all.commits, &part.commits);
            add_new(&mut all.warnings, &part.warnings);
            add_new(&mut all.doubts, &part.doubts);
            add_new(&mut all.ways_back, &part.ways_back);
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
