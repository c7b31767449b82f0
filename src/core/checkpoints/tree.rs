//! The whole content of a folder: reading it, copying it, and comparing two. Symlinks are never
//! followed.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::core::digest;
use crate::core::digest::Digest;
use crate::core::error::{Error, Result};
use crate::core::store::{ProjectPath, fail_point};
use crate::platform;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tree(BTreeMap<PathBuf, Node>);

#[derive(Clone, Debug, PartialEq)]
enum Node {
    Folder,
    File { size: u64, sha256: Digest },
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
    /// Where it will point, if it will be a symlink.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link_target: Option<String>,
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
        Self::walk(dir, |_, path, node| match node {
            Some(node) => Ok(node),
            None => hash(path, io::sink()),
        })
    }

    /// Copy a folder to a new one, durably, and give what was copied.
    pub fn copy(from: &ProjectPath, to: &ProjectPath) -> Result<Self> {
        to.create_dir()?;
        let tree = Self::walk(from, |relative, source, node| {
            let target = to.join(relative);
            let write_error = |error| target.io_error("write", error);
            fail_point().map_err(write_error)?;
            match node {
                Some(Node::Link(link)) => platform::symlink(&link, target.as_path())
                    .map(|()| Node::Link(link))
                    .map_err(write_error),
                Some(folder) => fs::create_dir(target.as_path())
                    .map(|()| folder)
                    .map_err(write_error),
                None => {
                    let file = File::create_new(target.as_path()).map_err(write_error)?;
                    source
                        .as_path()
                        .metadata()
                        .and_then(|original| platform::inherit(&file, &original))
                        .map_err(write_error)?;
                    let node = hash(source, &file)?;
                    file.sync_all().map(|()| node).map_err(write_error)
                }
            }
        })?;
        let folders = tree
            .0
            .iter()
            .filter(|(_, node)| **node == Node::Folder)
            .map(|(path, _)| path.as_path());
        for folder in folders.rev().chain([Path::new("")]) {
            let (source, target) = (from.join(folder), to.join(folder));
            let keep_mode = || {
                platform::inherit(
                    &File::open(target.as_path())?,
                    &source.as_path().metadata()?,
                )
            };
            keep_mode().map_err(|error| target.io_error("write", error))?;
            target.sync_dir()?;
        }
        Ok(tree)
    }

    /// A digest of every name, byte and link target.
    pub fn sha256(&self) -> Digest {
        let name = |path: &Path| hex::encode(path.as_os_str().as_encoded_bytes());
        let describe = |(path, node): (&PathBuf, &Node)| match node {
            Node::Folder => format!("folder {}\n", name(path)),
            Node::File { sha256, .. } => format!("file {} {sha256}\n", name(path)),
            Node::Link(target) => format!("link {} {}\n", name(path), name(target)),
        };
        Digest::of(self.0.iter().map(describe).collect::<String>())
    }

    pub fn size(&self) -> u64 {
        self.files().iter().map(|file| file.size).sum()
    }

    pub fn file_count(&self) -> usize {
        self.0
            .values()
            .filter(|node| **node != Node::Folder)
            .count()
    }

    /// What happens to each file when this tree is replaced by `next`.
    pub fn changes_to(&self, next: &Self) -> Vec<FileChange> {
        let paths: BTreeSet<_> = self.0.keys().chain(next.0.keys()).collect();
        let change = |path: &PathBuf| {
            let [before, after] =
                [self, next].map(|tree| tree.0.get(path).filter(|node| **node != Node::Folder));
            let change = match (before, after) {
                _ if before == after => return None,
                (None, _) => ChangeKind::Added,
                (_, None) => ChangeKind::Deleted,
                _ => ChangeKind::Changed,
            };
            let link_target = if let Some(Node::Link(target)) = after {
                Some(target.display().to_string())
            } else {
                None
            };
            Some(FileChange {
                path: path.display().to_string(),
                change,
                link_target,
            })
        };
        paths.into_iter().filter_map(change).collect()
    }

    pub(super) fn files(&self) -> Vec<ListedFile<'_>> {
        let files = self.0.iter().filter_map(|(path, node)| match node {
            Node::File { size, sha256 } => Some(ListedFile {
                path: path.to_string_lossy(),
                size: *size,
                sha256: *sha256,
            }),
            Node::Folder | Node::Link(_) => None,
        });
        files.collect()
    }

    /// `visit` gets the node of a folder or a link, and makes that of a file.
    fn walk(
        dir: &ProjectPath,
        mut visit: impl FnMut(&Path, &ProjectPath, Option<Node>) -> Result<Node>,
    ) -> Result<Self> {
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
            let path = dir.join(relative);
            let node = match entry.file_type() {
                kind if kind.is_dir() => Some(Node::Folder),
                kind if kind.is_symlink() => Some(Node::Link(
                    fs::read_link(entry.path()).map_err(|error| path.io_error("read", error))?,
                )),
                _ => None,
            };
            tree.0
                .insert(relative.to_owned(), visit(relative, &path, node)?);
        }
        Ok(tree)
    }
}

fn hash(path: &ProjectPath, to: impl io::Write) -> Result<Node> {
    let (file, _) = path.open()?.ok_or_else(|| Error::changed(path))?;
    let (size, sha256) = digest::copy(file, to).map_err(|error| path.io_error("copy", error))?;
    Ok(Node::File { size, sha256 })
}
