//! Which git checkout a path lies in, and what git makes of it there.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::paths::real;
use crate::core::base::git;

/// Each thing is found out once, and only when it is asked for.
pub struct Checkouts<'a> {
    root: &'a Path,
    real_root: OnceCell<PathBuf>,
    tops: RefCell<HashMap<PathBuf, Option<PathBuf>>>,
    untracked: RefCell<HashMap<PathBuf, bool>>,
}

impl<'a> Checkouts<'a> {
    pub fn around(root: &'a Path) -> Self {
        Self {
            root,
            real_root: OnceCell::new(),
            tops: RefCell::default(),
            untracked: RefCell::default(),
        }
    }

    pub fn real_root(&self) -> &Path {
        self.real_root.get_or_init(|| real(self.root))
    }

    /// The top of the nearest checkout that is this folder or holds it.
    pub fn top_of(&self, folder: &Path) -> Option<PathBuf> {
        let find = || {
            let mut ancestors = folder
                .ancestors()
                .filter(|part| part.as_os_str().len() < 4096);
            ancestors
                .find(|top| top.join(".git").exists())
                .map(PathBuf::from)
        };
        self.tops
            .borrow_mut()
            .entry(folder.to_owned())
            .or_insert_with(find)
            .clone()
    }

    /// For a path in another checkout than the project's: that one's top, and the folder there that
    /// stands where the project does in its own.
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

    pub fn has_asked_about(&self, folder: &Path) -> bool {
        self.untracked.borrow().contains_key(folder)
    }

    /// Whether git is known to track nothing in this folder.
    pub fn tracks_nothing_in(&self, folder: &Path) -> bool {
        let ask = || {
            if !folder.is_dir() || self.top_of(folder).is_none() {
                return true;
            }
            // From outside, since a link is tracked where it lies. A repository is its own matter.
            let is_repository = folder.join(".git").exists();
            let name = folder.file_name().unwrap_or_default().to_string_lossy();
            let arguments = [
                "--literal-pathspecs",
                "-c",
                "core.fsmonitor=false",
                "ls-files",
                "--",
                &name,
            ];
            !is_repository
                && git::ask(folder.parent().unwrap_or(folder), &arguments)
                    .is_some_and(|listed| listed.is_empty())
        };
        *self
            .untracked
            .borrow_mut()
            .entry(folder.to_owned())
            .or_insert_with(ask)
    }
}

/// The folder that all worktrees of one repository share.
fn repository(top: &Path) -> PathBuf {
    // A FIFO would never end.
    let line = |file: PathBuf| file.is_file().then(|| fs::read_to_string(file).ok())?;
    let mut folder = top.join(".git");
    if let Some(pointer) = line(folder.clone()) {
        folder = top.join(pointer.trim_start_matches("gitdir:").trim());
    }
    if let Some(common) = line(folder.join("commondir")) {
        folder.push(common.trim());
    }
    real(&folder)
}
