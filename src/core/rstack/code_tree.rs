//! The work tree as git would commit it, which is the same in every honest clone.
//!
//! Git's own rules decide line endings, modes and symlinks. Every file is read, whatever the checkout's index says of it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::code::is_state;
use super::code::state_folders;
use crate::core::base::digest::Digest;
use crate::core::base::error::Result;
use crate::core::base::git::{self, Checkout};
use crate::core::base::store::{json, relative_path};
use crate::platform;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CodeTree {
    /// The project's folder in the checkout, whose `.rstack` is left out. A submodule has none.
    pub project: Option<PathBuf>,
    /// Each file's mode and object id, as in `100644 e69de29…`, by its path.
    pub files: BTreeMap<String, String>,
}

impl CodeTree {
    pub fn read(git: &Checkout, project: Option<&Path>) -> Result<Self> {
        let mut tree = Self {
            project: project.map(PathBuf::from),
            ..Self::default()
        };
        let state = Vec::from_iter(project.into_iter().flat_map(state_folders));
        let (mut staged, mut files) = (Vec::new(), Vec::new());
        for line in git.list(&["ls-files", "-z", "-v", "--stage"])? {
            let (fields, path) = git::split_entry(&line);
            if is_state(&path, &state) {
                continue;
            }
            if let [_, git::SUBMODULE, id, _] = fields[..] {
                tree.add_repository(git, &path, Some(id))?;
                continue;
            }
            staged.extend(line[2..].iter().chain(b"\0"));
            if !git.leaves_out(&line) || git.top.join(&path).symlink_metadata().is_ok() {
                files.extend(path.as_os_str().as_encoded_bytes().iter().chain(b"\0"));
            }
        }
        for name in git.list(&["ls-files", "-z", "--others", "--exclude-standard"])? {
            let path: PathBuf = platform::path_of(name.clone()).components().collect();
            if is_state(&path, &state) {
                continue;
            }
            if !name.ends_with(b"/") {
                files.extend(name.iter().chain(b"\0"));
            } else if git::repository(&git.top.join(&path)) != git::repository(&git.top) {
                tree.add_repository(git, &path, None)?;
            }
        }
        // The entries go in without their times and flags, so that git takes no file for unchanged.
        let git = git.with_empty_index()?;
        git.list_in(&git.top, &["update-index", "-z", "--index-info"], &staged)?;
        git.list_in(
            &git.top,
            &[
                "update-index",
                "--add",
                "--remove",
                "--replace",
                "--info-only",
                "-z",
                "--stdin",
            ],
            &files,
        )?;
        tree.add_entries(&git.list(&["ls-files", "-z", "--stage"])?);
        Ok(tree)
    }

    pub fn sha256(&self) -> Digest {
        Digest::of(json::compact(self))
    }

    /// Add the lines of `ls-files --stage` or `ls-tree`.
    fn add_entries(&mut self, lines: &[Vec<u8>]) {
        for line in lines {
            let (fields, path) = git::split_entry(line);
            if let [mode, "blob" | "commit", id] | [mode, id, _] = fields[..] {
                self.files
                    .insert(relative_path(&path, None), format!("{mode} {id}"));
            }
        }
    }

    /// A submodule goes by its commit, whether or not it is checked out. Changes that are in no commit of its own add
    /// their digest to that.
    fn add_repository(&mut self, git: &Checkout, path: &Path, staged: Option<&str>) -> Result<()> {
        let folder = git.top.join(path);
        let version = if git::find_worktree_root(&folder) == Some(&folder) {
            let inner = Checkout::open(&folder)?;
            let (head, now) = (
                inner.commit("HEAD")?.unwrap_or_default(),
                Self::read(&inner, None)?,
            );
            let mut committed = Self::default();
            if !head.is_empty() {
                committed.add_entries(&inner.list(&["ls-tree", "-r", "-z", &head])?);
            }
            if now == committed {
                head
            } else {
                format!("{head} with the changes {}", now.sha256())
            }
        } else if folder.symlink_metadata().is_err() {
            return Ok(());
        } else if folder
            .read_dir()
            .is_ok_and(|mut entries| entries.next().is_none())
        {
            staged.unwrap_or_default().to_owned()
        } else {
            // Git cannot say what these files are, so they must match nothing.
            format!("files in no repository, seen at {}", folder.display())
        };
        self.files.insert(
            relative_path(path, None),
            format!("{} {version}", git::SUBMODULE),
        );
        Ok(())
    }
}
