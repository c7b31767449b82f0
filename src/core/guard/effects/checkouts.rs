//! Which git checkout a path lies in, and what git makes of it there.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use crate::core::base::git::{self, repository};
use crate::core::base::store::{ProjectPath, real};
use crate::core::guard::tracking::Trackers;

/// Each thing is found out once, and only when it is asked for.
pub struct Checkouts<'a> {
    root: &'a Path,
    real_root: OnceCell<PathBuf>,
    worktrees: OnceCell<Vec<PathBuf>>,
    tops: RefCell<HashMap<PathBuf, Option<PathBuf>>>,
    /// The files that git tracks in each checkout, in order, if it could say.
    tracked: RefCell<HashMap<PathBuf, Option<Vec<Vec<u8>>>>>,
    ignored: RefCell<HashMap<PathBuf, bool>>,
    trackers: Trackers,
}

impl<'a> Checkouts<'a> {
    pub fn around(root: &'a Path) -> Self {
        Self {
            root,
            real_root: OnceCell::new(),
            worktrees: OnceCell::new(),
            tops: RefCell::default(),
            tracked: RefCell::default(),
            ignored: RefCell::default(),
            trackers: Trackers::default(),
        }
    }

    pub fn real_root(&self) -> &Path {
        self.real_root.get_or_init(|| real(self.root))
    }

    /// The top of the nearest checkout that is this folder or holds it.
    pub fn top_of(&self, folder: &Path) -> Option<PathBuf> {
        // No longer path can exist, and trying each of its ancestors would take quadratic time.
        let find = || {
            let longest = folder
                .ancestors()
                .find(|part| part.as_os_str().len() < 4096)?;
            git::find_worktree_root(longest).map(PathBuf::from)
        };
        self.tops
            .borrow_mut()
            .entry(folder.to_owned())
            .or_insert_with(find)
            .clone()
    }

    /// The folders that rules' paths start from, for a path outside the project's checkout: the top
    /// of its own checkout, and the project's counterpart there.
    pub fn other_bases(&self, path: &Path) -> Vec<PathBuf> {
        let own = self.top_of(self.real_root());
        let Some(top) = self
            .top_of(path.parent().unwrap_or(path))
            .filter(|top| Some(top) != own.as_ref())
        else {
            return Vec::new();
        };
        let inside = own.and_then(|own| Some(top.join(self.real_root().strip_prefix(own).ok()?)));
        inside
            .filter(|inside| path.starts_with(inside))
            .into_iter()
            .chain([top])
            .collect()
    }

    /// The top of the worktree of the project's own repository that this path lies in.
    pub fn worktree_of(&self, path: &Path) -> Option<PathBuf> {
        let own = repository(&self.top_of(self.real_root())?);
        self.top_of(path).filter(|top| repository(top) == own)
    }

    /// Whether a worktree of the project's repository is this folder, or lies in it.
    pub fn has_worktree_in(&self, folder: &Path) -> bool {
        let list = || {
            let listed = repository(&self.top_of(self.real_root())?)
                .join("worktrees")
                .read_dir()
                .ok()?;
            let link = |entry: DirEntry| {
                Some(real(
                    &entry.path().join(
                        ProjectPath::anywhere(&entry.path().join("gitdir"))
                            .text()
                            .ok()??
                            .trim_end(),
                    ),
                ))
            };
            Some(listed.flatten().filter_map(link).collect())
        };
        self.worktrees
            .get_or_init(|| list().unwrap_or_default())
            .iter()
            .any(|link| link.starts_with(folder))
    }

    /// Whether git ignores this folder. One that is not there, or is in no checkout, counts too.
    pub fn is_ignored_or_missing(&self, folder: &Path) -> bool {
        let (true, Some(top)) = (folder.is_dir(), self.top_of(folder)) else {
            return true;
        };
        let ask = || {
            self.trackers
                .ignored_among(&top, &[folder.to_owned()])
                .is_ok_and(|ignored| !ignored.is_empty())
        };
        *self
            .ignored
            .borrow_mut()
            .entry(folder.to_owned())
            .or_insert_with(ask)
    }

    /// Whether git is known to track nothing in this folder.
    pub fn tracks_nothing_in(&self, folder: &Path) -> bool {
        let (true, Some(top)) = (folder.is_dir(), self.top_of(folder)) else {
            return true;
        };
        // The top of a checkout always counts as tracked.
        let Some(name) = folder
            .strip_prefix(&top)
            .ok()
            .filter(|name| !name.as_os_str().is_empty())
        else {
            return false;
        };
        let name = name.as_os_str().as_encoded_bytes();
        let start = [name, b"/"].concat();
        let list = || {
            self.trackers
                .git(&top)
                .and_then(|git| git.list(&["ls-files", "-z"]))
                .ok()
        };
        self.tracked
            .borrow_mut()
            .entry(top.clone())
            .or_insert_with(list)
            .as_ref()
            .is_some_and(|files| {
                let next = files.get(files.partition_point(|file| *file < start));
                next.is_none_or(|file| !file.starts_with(&start))
                    && files.binary_search(&name.to_vec()).is_err()
            })
    }
}
