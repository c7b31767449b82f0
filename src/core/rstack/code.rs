//! The code that a release covers: the work tree outside `.rstack/`, less what git ignores.
//!
//! Files are listed by their content, so committing them changes nothing.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::core::base::digest::{self, Digest};
use crate::core::base::error::Result;
use crate::core::base::git::{self, Checkout};
use crate::core::base::store::{Project, ProjectPath, json};
use crate::platform::{self, Sharing};

#[derive(Clone, Debug, PartialEq)]
pub struct Code {
    pub files: Vec<PinnedFile>,
    pub sha256: Digest,
    /// The top of the checkout, if there is one.
    pub top: Option<PathBuf>,
}

/// One line of a list that an answer pins.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PinnedFile {
    pub path: String,
    pub sha256: Option<Digest>,
    /// What is pinned of it, other than a digest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instead: Option<String>,
}

impl Code {
    pub fn read(project: &Project) -> Result<Self> {
        let root = project.root.as_path();
        let mut top = git::find_worktree_root(root);
        let mut paths = top
            .map(|top| listed_by_git(top, &state_folders(root.strip_prefix(top).unwrap_or(root))))
            .transpose()?
            .unwrap_or_default();
        // A checkout further up, such as one of dotfiles, may ignore the whole project.
        if top != Some(root) && !paths.iter().any(|path| path.starts_with(root)) {
            top = None;
            paths = walk(project)?;
        }
        paths.sort();
        paths.dedup();
        let base = top.unwrap_or(root);
        let read: Result<Vec<_>> = paths.par_iter().map(|path| pin(base, path)).collect();
        let files: Vec<_> = read?.into_iter().flatten().collect();
        Ok(Self {
            sha256: Digest::of(json::compact(&files)),
            files,
            top: top.map(PathBuf::from),
        })
    }
}

fn listed_by_git(top: &Path, state: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for name in Checkout::open(top)?.list(&[
        "ls-files",
        "-z",
        "--cached",
        "--others",
        "--exclude-standard",
    ])? {
        let name = platform::path_of(name);
        let path = top.join(&name);
        if is_state(&name, state) {
            continue;
        }
        // Git lists a submodule or a nested repository as a single entry.
        if path.is_dir() && !path.is_symlink() && git::find_worktree_root(&path) == Some(&path) {
            // Another worktree is another branch's code.
            if git::repository(&path) != git::repository(top) {
                paths.extend(listed_by_git(&path, &[])?);
            }
        } else {
            paths.push(path);
        }
    }
    Ok(paths)
}

fn walk(project: &Project) -> Result<Vec<PathBuf>> {
    let all = WalkDir::new(project.root.as_path())
        .min_depth(1)
        .into_iter();
    all.filter_entry(|entry| entry.file_name() != ".rstack" && entry.file_name() != ".git")
        .map(|entry| {
            Ok(entry
                .map_err(|error| project.root.io_error("read", error.into()))?
                .into_path())
        })
        .collect()
}

/// The folders of a checkout that are no part of the code, given the project's own folder in it. Any other `.rstack`
/// counts, or code could hide there.
pub fn state_folders(project: &Path) -> [PathBuf; 2] {
    [".rstack".into(), project.join(".rstack")]
}

pub fn is_state(path: &Path, state: &[PathBuf]) -> bool {
    state.iter().any(|folder| path.starts_with(folder))
}

/// The project's folder, from the top of its checkout.
pub fn folder_in<'a>(project: &'a Project, git: &Checkout) -> &'a Path {
    project
        .root
        .as_path()
        .strip_prefix(&git.top)
        .unwrap_or(Path::new(""))
}

/// Nothing, for what is neither a file nor a link.
fn pin(base: &Path, path: &Path) -> Result<Option<PinnedFile>> {
    let read = || -> io::Result<_> {
        let found = path.symlink_metadata()?;
        if found.is_symlink() {
            return Ok(Some((
                None,
                Some(format!("a symlink to {}", path.read_link()?.display())),
            )));
        }
        if !found.is_file() {
            return Ok(None);
        }
        let is_program = Sharing::from_metadata(&found).mode & 0o100 != 0;
        let (_, sha256) = digest::copy(File::open(path)?, io::sink())?;
        Ok(Some((
            Some(sha256),
            is_program.then(|| "executable".to_owned()),
        )))
    };
    match read() {
        Ok(found) => Ok(found.map(|(sha256, instead)| PinnedFile {
            path: path
                .strip_prefix(base)
                .unwrap_or(path)
                .display()
                .to_string(),
            sha256,
            instead,
        })),
        Err(error)
            if matches!(
                error.kind(),
                io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
            ) =>
        {
            Ok(None)
        }
        Err(error) => Err(ProjectPath::anywhere(path).io_error("read", error)),
    }
}
