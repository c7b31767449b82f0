//! Working out what an undo would do to each file. Nothing outside the store is written here.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use walkdir::WalkDir;

use super::change::{FileChange, FileKind, SavedCall, Version, main_database, with_companions};
use super::refs::GitPlan;
use super::store::SaveStore;
use super::walk::Found;
use crate::core::base::error::Result;
use crate::core::base::git;
use crate::core::base::store::ProjectPath;
use crate::core::base::time::Time;
use crate::core::guard::tracking::{Survivor, Trackers};
use crate::platform::Stat;

#[derive(Clone, Copy, Default)]
pub struct UndoOptions<'a> {
    /// Also remove the files that the calls made, as `--turn` and `--redo` do.
    pub removes: bool,
    /// Replace a file that conflicts.
    pub forces: bool,
    /// Write the earlier versions below this folder, and leave the checkout alone.
    pub to: Option<&'a Path>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FileAction {
    /// It has changed again since, in a way that cannot be merged.
    Conflict,
    /// Its earlier version was never saved, or has been evicted or damaged.
    Unsaved,
    Restore,
    /// It has changed again since, and those changes are kept.
    Merge,
    /// It has changed again since, and `--force` replaces it.
    Replace,
    Remove,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct UndoPlan {
    pub(super) steps: BTreeMap<PathBuf, Step>,
    pub git: Vec<GitPlan>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Step {
    pub action: FileAction,
    pub now: Option<Version>,
    pub wanted: Option<Version>,
    /// The file is written again even if it is as wanted.
    pub rewrites: bool,
}

impl Step {
    pub fn changes_file(&self) -> bool {
        self.rewrites || !is_same(&self.now, &self.wanted)
    }
}

struct Planner<'a> {
    store: &'a mut SaveStore,
    options: UndoOptions<'a>,
    steps: BTreeMap<PathBuf, Step>,
}

impl UndoPlan {
    /// What would happen to each file. A folder is listed only if it is a conflict, or would come back empty.
    pub fn files(&self) -> impl Iterator<Item = (&Path, FileAction)> {
        let has_content = |path: &PathBuf| {
            self.steps
                .range(path.clone()..)
                .nth(1)
                .is_some_and(|(next, _)| next.starts_with(path))
        };
        let is_plain_folder = |step: &Step| {
            step.action != FileAction::Conflict
                && step
                    .now
                    .iter()
                    .chain(&step.wanted)
                    .all(|version| version.kind == FileKind::Folder)
        };
        self.steps
            .iter()
            .filter(move |(path, step)| !(is_plain_folder(step) && has_content(path)))
            .map(|(path, step)| (path.as_path(), step.action))
    }

    pub fn writes_nothing(&self) -> bool {
        self.steps
            .values()
            .all(|step| step.action == FileAction::Unsaved)
            && self.git.iter().all(|git| git.steps.is_empty())
    }
}

impl SaveStore {
    /// Plan to reverse these calls, which come newest first. The present content of each file is saved on the way.
    pub fn plan(
        &mut self,
        calls: &[SavedCall],
        here: &Path,
        options: UndoOptions,
    ) -> Result<UndoPlan> {
        let mut planner = Planner {
            store: self,
            options,
            steps: BTreeMap::new(),
        };
        let mut git = Vec::new();
        for call in calls {
            let mut call = call.clone();
            planner.store.fetch_from_git(&mut call)?;
            for change in &call.changes {
                let after = change.after.clone().filter(|_| !call.is_rewritten(change));
                planner.reverse(
                    &call,
                    &FileChange {
                        after,
                        ..change.clone()
                    },
                )?;
            }
            if options.to.is_none() {
                git.extend(call.git.iter().map(|changes| changes.plan(here)));
            }
        }
        planner
            .steps
            .retain(|_, step| step.action <= FileAction::Unsaved || step.changes_file());
        planner.rewrite_databases()?;
        if let Some(first) = calls.last() {
            planner.clear_stale_companions(first.at)?;
        }
        planner.clear_the_way()?;
        let steps = planner.steps;
        self.commit()?;
        Ok(UndoPlan { steps, git })
    }

    /// The file as it is now. Its content is saved whatever its size, since an undo may replace it.
    pub(super) fn present_version(&mut self, path: &Path) -> Result<Option<Version>> {
        let has_real_parent = path
            .parent()
            .is_some_and(|parent| parent.canonicalize().is_ok_and(|real| real == parent));
        let Some(found) = path
            .symlink_metadata()
            .ok()
            .filter(|_| has_real_parent)
            .and_then(|metadata| Found::new(Vec::new(), &metadata))
        else {
            return Ok(None);
        };
        if found.kind == FileKind::Folder {
            return Ok(Some(Version::folder(found.stat.mode)));
        }
        let sha256 = self.save_file(path)?.ok_or_else(|| {
            ProjectPath::anywhere(path).damaged(None, "cannot be read, so it is not replaced")
        })?;
        Ok(Some(Version {
            kind: found.kind,
            mode: found.stat.mode,
            bytes: found.stat.bytes,
            sha256: Some(sha256),
            ..Version::default()
        }))
    }
}

impl Planner<'_> {
    fn reverse(&mut self, call: &SavedCall, change: &FileChange) -> Result<()> {
        let FileChange { before, after, .. } = change;
        if before.is_none() && (!self.options.removes || self.options.to.is_some()) {
            return Ok(());
        }
        let path = match self.options.to {
            Some(to) => to.join(
                change
                    .path
                    .0
                    .strip_prefix(&call.folder.0)
                    .or(change.path.0.strip_prefix("/"))
                    .unwrap_or(&change.path.0),
            ),
            None => change.path.0.clone(),
        };
        let is_planned = self.steps.contains_key(&path);
        let step = self.step(&path)?;
        let current = step.wanted.clone();
        let Some(before) = before else {
            // A file that someone has changed since stays, with their work in it.
            if is_same(&current, after) {
                self.set(path, FileAction::Remove, None);
            } else if !is_planned {
                self.steps.remove(&path);
            }
            return Ok(());
        };
        if current
            .as_ref()
            .is_some_and(|current| current.is_same(before))
        {
            return Ok(());
        }
        if !self.store.has_content(before) {
            // Nothing can build a build folder's files but the build.
            if before.is_left_out && before.is_ignored && current.is_some() {
                return Ok(());
            }
            self.set(path, FileAction::Unsaved, current);
            return Ok(());
        }
        let is_as_left = current.is_none()
            || is_same(&current, after)
            || (self.options.to.is_some() && is_planned)
            || (call.is_format_3 && git_has(&path));
        if is_as_left {
            self.set(path, FileAction::Restore, Some(before.clone()));
        } else if let Some(current) = &current
            && self.options.to.is_none()
            && !super::is_database(&path)
            && let Some(merged) = self.store.merge(call, change, current)?
        {
            self.set(path, FileAction::Merge, Some(merged));
        } else {
            self.set(path, self.conflict(), Some(before.clone()));
        }
        Ok(())
    }

    /// The step for a path, which starts by leaving the file as it is.
    fn step(&mut self, path: &Path) -> Result<&Step> {
        if !self.steps.contains_key(path) {
            let now = self.store.present_version(path)?;
            self.steps.insert(
                path.to_owned(),
                Step {
                    action: FileAction::Restore,
                    wanted: now.clone(),
                    now,
                    rewrites: false,
                },
            );
        }
        Ok(&self.steps[path])
    }

    /// A conflict or a merge in a later call still stands when an earlier call is reversed too.
    fn set(&mut self, path: PathBuf, action: FileAction, wanted: Option<Version>) {
        let step = self.steps.get_mut(&path).expect("the step was made first");
        let stands = step.action == FileAction::Conflict
            || (action == FileAction::Restore
                && matches!(step.action, FileAction::Merge | FileAction::Replace));
        if !stands {
            step.action = action;
        }
        step.wanted = wanted;
    }

    fn conflict(&self) -> FileAction {
        if self.options.forces {
            FileAction::Replace
        } else {
            FileAction::Conflict
        }
    }

    /// A database whose `-wal` is put back becomes a new file too. A program that still has the old one open would
    /// otherwise write its own `-wal` into it on closing.
    fn rewrite_databases(&mut self) -> Result<()> {
        let is_put_back = |(path, step): &(&PathBuf, &Step)| {
            step.action > FileAction::Unsaved && super::is_database(path)
        };
        for main in BTreeSet::from_iter(
            self.steps
                .iter()
                .filter(is_put_back)
                .map(|(path, _)| main_database(path)),
        ) {
            if !self.steps.contains_key(&main) && main.is_file() {
                self.step(&main)?;
                self.steps
                    .entry(main)
                    .and_modify(|step| step.rewrites = true);
            }
        }
        Ok(())
    }

    /// SQLite would apply a newer `-wal` or `-journal` to the database that is put back, and so damage it.
    fn clear_stale_companions(&mut self, since: Time) -> Result<()> {
        let is_replaced = |(path, step): &(&PathBuf, &Step)| {
            step.action > FileAction::Unsaved
                && main_database(path) == **path
                && super::is_database(path)
                && step.wanted.is_some()
        };
        let databases = Vec::from_iter(
            self.steps
                .iter()
                .filter(is_replaced)
                .map(|(path, _)| path.clone()),
        );
        for companion in databases.iter().flat_map(|path| with_companions(path)) {
            if !self.steps.contains_key(&companion)
                && companion
                    .symlink_metadata()
                    .is_ok_and(|found| Stat::from(&found).changed_at / 1_000_000 >= since.0)
            {
                self.step(&companion)?;
                self.set(companion, FileAction::Remove, None);
            }
        }
        Ok(())
    }

    /// Deal with whatever stands where a file or one of its folders must go. It is a conflict, unless it goes anyway.
    fn clear_the_way(&mut self) -> Result<()> {
        let mut obstacles = BTreeSet::new();
        for (path, step) in self
            .steps
            .iter()
            .filter(|(_, step)| step.action != FileAction::Unsaved)
        {
            let Some(wanted) = &step.wanted else {
                continue;
            };
            obstacles.extend(
                path.ancestors()
                    .skip(1)
                    .filter(|folder| folder.symlink_metadata().is_ok_and(|found| !found.is_dir()))
                    .last()
                    .map(PathBuf::from),
            );
            if wanted.kind != FileKind::Folder
                && step
                    .now
                    .as_ref()
                    .is_some_and(|now| now.kind == FileKind::Folder)
            {
                obstacles.extend(
                    WalkDir::new(path)
                        .min_depth(1)
                        .into_iter()
                        .flatten()
                        .map(|entry| entry.into_path()),
                );
            }
        }
        for path in obstacles {
            let goes = self.steps.get(&path).is_some_and(|step| {
                step.wanted.as_ref().is_none_or(|wanted| {
                    wanted.kind == FileKind::Folder && (!path.is_dir() || path.is_symlink())
                })
            });
            if !goes {
                self.step(&path)?;
                self.set(path, self.conflict(), None);
            }
        }
        // A folder that the calls made stays if anything else is in it.
        let folders = Vec::from_iter(
            self.steps
                .iter()
                .rev()
                .filter(|(path, step)| {
                    step.action == FileAction::Remove && path.is_dir() && !path.is_symlink()
                })
                .map(|(path, _)| path.clone()),
        );
        for folder in folders {
            let mut entries = folder.read_dir().into_iter().flatten().flatten();
            if !entries.all(|entry| {
                self.steps
                    .get(&entry.path())
                    .is_some_and(|step| step.wanted.is_none())
            }) {
                self.steps.remove(&folder);
            }
        }
        Ok(())
    }
}

fn is_same(a: &Option<Version>, b: &Option<Version>) -> bool {
    match (a, b) {
        (Some(a), Some(b)) => a.is_same(b),
        (a, b) => a.is_none() && b.is_none(),
    }
}

fn git_has(path: &Path) -> bool {
    let lost = |top| Trackers::default().lost(top, &[path.to_owned()], Survivor::HeadOrIndex);
    path.parent()
        .and_then(git::find_worktree_root)
        .is_some_and(|top| path.is_file() && lost(top).is_ok_and(|lost| lost.is_empty()))
}
