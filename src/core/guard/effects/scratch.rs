//! What may be deleted without asking: build output, and what lies in `/tmp`.

use std::path::Path;

use super::Target;
use super::env_files::is_env_file;
use super::paths::Disk;
use crate::core::base::pattern::fits;
use crate::core::base::store::real;
use crate::core::shell::{Certainty, UNSET_TMPDIR, Word};

/// Nobody keeps work under these names, so `find` may take them wherever they are.
const CACHES: [&str; 9] = [
    "__pycache__",
    "*.pyc",
    "*.pyo",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    "*.egg-info",
    "node_modules",
    ".DS_Store",
];

impl Disk<'_> {
    /// Whether all that this word names is scratch.
    pub fn names_scratch(&self, target: &Word, folder: Option<&Path>, build_folders: &str) -> bool {
        let Some(folder) = folder.or(target.text.starts_with('/').then_some(Path::new("/"))) else {
            return false;
        };
        let paths = match target.certainty {
            Certainty::Literal => vec![folder.join(&target.text)],
            Certainty::Glob if !target.text.contains("..") => self.expand(folder, &target.text),
            Certainty::Glob | Certainty::Unknown => return false,
        };
        self.may_look(1)
            && paths
                .iter()
                .all(|path| self.is_scratch(&entry_of(path, &target.text), build_folders))
    }

    /// Whether a path may be deleted freely: it is temporary and outside the project, or in a build
    /// folder that git ignores and tracks nothing in. The path must have its links resolved.
    pub fn is_scratch(&self, path: &Path, build_folders: &str) -> bool {
        if self.checkouts.has_worktree_in(path) {
            return false;
        }
        let root = self.checkouts.real_root();
        let home = self.site.home.as_deref().map(real);
        // An agent that was started in the home folder has no project there.
        let in_project =
            (path.starts_with(root) && home.as_deref() != Some(root)).then(|| root.to_owned());
        // If both the project and a worktree hold the path, the longer of the two is the nearer.
        if let Some(top) = in_project.max(self.checkouts.worktree_of(path)) {
            return self.is_built(path, &top, build_folders);
        }
        let is_home = home.is_some_and(|home| {
            home.starts_with(path) || (path.starts_with(&home) && home != Path::new("/tmp"))
        });
        let is_checkouts = |top: &Path| {
            Some(top) != self.site.home.as_deref() && self.is_built(path, top, build_folders)
        };
        (self.is_temporary(path) && !root.starts_with(path) && !is_home)
            || self
                .checkouts
                .top_of(path)
                .is_some_and(|top| is_checkouts(&top))
    }

    /// Whether the target is a `.env` file that is temporary and in no checkout, as a test's is.
    pub fn is_temporary_env_file(&self, target: &Target) -> bool {
        let path = &target.path.real;
        target.is_certain
            && is_env_file(path)
            && self.checkouts.top_of(path).is_none()
            && self.is_scratch(path, "")
    }

    fn is_built(&self, path: &Path, top: &Path, build_folders: &str) -> bool {
        let mut folder = top.to_owned();
        let mut is_anywhere = false;
        for name in path.strip_prefix(top).unwrap_or(path) {
            folder.push(name);
            let name = name.to_string_lossy();
            if is_anywhere {
                return CACHES.contains(&&*name);
            }
            is_anywhere = name == "{}";
            if build_folders
                .split_whitespace()
                .any(|pattern| fits(pattern, &name))
                && self.may_look(1)
                && !folder.is_file()
                && self.checkouts.tracks_nothing_in(&folder)
                && (CACHES.iter().any(|cache| fits(cache, &name))
                    || self.checkouts.is_ignored_or_missing(&folder))
                && !(folder == path && has_clone_in(path))
            {
                return true;
            }
        }
        false
    }

    fn is_temporary(&self, path: &Path) -> bool {
        // With no such variable, the shell would take the rest from the top of the disk.
        if let Ok(rest) = path.strip_prefix(real(Path::new(UNSET_TMPDIR))) {
            let first = rest.iter().next();
            return first.is_some_and(|first| {
                !Path::new("/").join(first).exists()
                    && !first.to_string_lossy().contains(['*', '?', '[', '{'])
            });
        }
        let own = (self.site.environment)("TMPDIR")
            .filter(|folder| folder.starts_with('/') && folder.len() > 1);
        ["/tmp"].into_iter().chain(own.as_deref()).any(|folder| {
            let name = path
                .strip_prefix(real(Path::new(folder)))
                .ok()
                .and_then(|rest| rest.iter().next());
            name.is_some_and(|name| !name.to_string_lossy().starts_with(['*', '?', '[']))
        })
    }
}

/// What deleting this path takes. A symlink goes, and not what it leads to, unless a slash follows
/// its name.
pub fn entry_of(path: &Path, spelt: &str) -> std::path::PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) if !spelt.ends_with('/') && !spelt.ends_with("/.") => {
            real(parent).join(name)
        }
        _ => real(path),
    }
}

/// Whether a direct child of this folder is a clone. A clone deeper down is a build tool's
/// download.
fn has_clone_in(folder: &Path) -> bool {
    folder.read_dir().is_ok_and(|entries| {
        entries.flatten().any(|entry| {
            entry.file_type().is_ok_and(|kind| kind.is_dir()) && entry.path().join(".git").exists()
        })
    })
}
