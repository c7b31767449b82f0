//! The whole content of a folder: reading it, and comparing two. Symlinks are never
//! followed.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::core::base::digest::{self, Digest};
use crate::core::base::error::{Error, Result};
use crate::core::base::store::{ProjectPath, json};
use crate::platform::Sharing;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tree(BTreeMap<PathBuf, Node>);

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Node {
    Folder {
        mode: u32,
    },
    File {
        size: u64,
        sha256: Digest,
        mode: u32,
    },
    Link(PathBuf),
}

/// A regular file, as a checkpoint's manifest lists it.
#[derive(Serialize)]
pub(super) struct ListedFile<'a> {
    pub path: Cow<'a, str>,
    pub size: u64,
    pub sha256: Digest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FileChange {
    /// Relative to the stage's folder.
    pub path: String,
    pub change: ChangeKind,
    /// The target, if the file will be a symlink.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link_target: Option<String>,
    /// The permissions before and after, such as `644 to 755`, if they change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Changed,
    Added,
    Deleted,
}

impl Tree {
    /// A folder that does not exist is empty.
    pub fn read(dir: &ProjectPath) -> Result<Self> {
        dir.refuse_symlinks()?;
        let mut tree = Self::default();
        if !dir.exists() {
            return Ok(tree);
        }
        if !dir.as_path().is_dir() {
            return Err(dir.damaged(None, "is not a folder"));
        }
        for entry in WalkDir::new(dir.as_path()).min_depth(1) {
            let entry = entry.map_err(|error| dir.io_error("read", error.into()))?;
            let relative = entry
                .path()
                .strip_prefix(dir.as_path())
                .unwrap_or(entry.path());
            tree.0
                .insert(relative.to_owned(), Node::read(&dir.join(relative))?);
        }
        Ok(tree)
    }

    /// A digest of everything, modes included.
    pub fn identity(&self) -> Digest {
        let modes: Vec<_> = self.0.values().map(Node::mode).collect();
        Digest::of(json::compact(&(self.sha256(), modes)))
    }

    /// A digest of every name, byte and link target.
    pub fn sha256(&self) -> Digest {
        let name = |path: &Path| hex::encode(path.as_os_str().as_encoded_bytes());
        let describe = |(path, node): (&PathBuf, &Node)| match node {
            Node::Folder { .. } => format!("folder {}\n", name(path)),
            Node::File { sha256, .. } => format!("file {} {sha256}\n", name(path)),
            Node::Link(target) => format!("link {} {}\n", name(path), name(target)),
        };
        Digest::of(self.0.iter().map(describe).collect::<String>())
    }

    pub fn size(&self) -> u64 {
        self.files().iter().map(|file| file.size).sum()
    }

    pub fn file_count(&self) -> usize {
        self.0.values().filter(|node| !node.is_folder()).count()
    }

    /// What happens to each file when this tree is replaced by `next`.
    pub fn changes_to(&self, next: &Self) -> Vec<FileChange> {
        let paths: BTreeSet<_> = self.0.keys().chain(next.0.keys()).collect();
        let mut changes = Vec::new();
        for path in paths {
            let before = self.get(path);
            let after = next.get(path);
            let is_file = |node: Option<&Node>| node.is_some_and(|node| !node.is_folder());
            let change = match (is_file(before), is_file(after)) {
                _ if before == after => continue,
                (false, true) => ChangeKind::Added,
                (true, false) => ChangeKind::Deleted,
                // A folder that comes or goes shows in its files, unless it has none.
                (false, false) if before.is_none() && next.is_empty_folder(path) => {
                    ChangeKind::Added
                }
                (false, false) if after.is_none() && self.is_empty_folder(path) => {
                    ChangeKind::Deleted
                }
                (false, false) if before.is_none() || after.is_none() => continue,
                _ => ChangeKind::Changed,
            };
            let link_target = match after {
                Some(Node::Link(target)) => Some(target.display().to_string()),
                _ => None,
            };
            let mode = match (before.and_then(Node::mode), after.and_then(Node::mode)) {
                (Some(before), Some(after)) if before != after => {
                    Some(format!("{before:o} to {after:o}"))
                }
                _ => None,
            };
            changes.push(FileChange {
                path: path.display().to_string(),
                change,
                link_target,
                mode,
            });
        }
        changes
    }

    /// Every entry in path order, so that a folder comes before its content.
    pub(super) fn nodes(&self) -> impl DoubleEndedIterator<Item = (&Path, &Node)> {
        self.0.iter().map(|(path, node)| (path.as_path(), node))
    }

    pub(super) fn get(&self, path: &Path) -> Option<&Node> {
        self.0.get(path)
    }

    /// Every folder, starting with the top.
    pub(super) fn folders(&self) -> impl DoubleEndedIterator<Item = &Path> {
        let inner = self
            .nodes()
            .filter(|(_, node)| node.is_folder())
            .map(|(path, _)| path);
        [Path::new("")].into_iter().chain(inner)
    }

    pub(super) fn files(&self) -> Vec<ListedFile<'_>> {
        let files = self.0.iter().filter_map(|(path, node)| match node {
            Node::File { size, sha256, .. } => Some(ListedFile {
                path: path.to_string_lossy(),
                size: *size,
                sha256: *sha256,
            }),
            Node::Folder { .. } | Node::Link(_) => None,
        });
        files.collect()
    }

    /// Whether nothing lies below this path.
    fn is_empty_folder(&self, path: &Path) -> bool {
        self.0
            .range(path.to_owned()..)
            .nth(1)
            .is_none_or(|(next, _)| !next.starts_with(path))
    }
}

impl Node {
    fn read(path: &ProjectPath) -> Result<Self> {
        let unreadable = |error| path.io_error("read", error);
        let found = path.as_path().symlink_metadata().map_err(unreadable)?;
        let mode = Sharing::from_metadata(&found).mode;
        if found.is_symlink() {
            return Ok(Self::Link(
                fs::read_link(path.as_path()).map_err(unreadable)?,
            ));
        }
        // Whether a folder passes its group on follows from where it is.
        if found.is_dir() {
            return Ok(Self::Folder { mode: mode & 0o777 });
        }
        let (file, _) = path.open()?.ok_or_else(|| Error::changed(path))?;
        let (size, sha256) = digest::copy(file, io::sink()).map_err(unreadable)?;
        Ok(Self::File { size, sha256, mode })
    }

    fn is_folder(&self) -> bool {
        matches!(self, Self::Folder { .. })
    }

    fn mode(&self) -> Option<u32> {
        match self {
            Self::Folder { mode } | Self::File { mode, .. } => Some(*mode),
            Self::Link(_) => None,
        }
    }
}
