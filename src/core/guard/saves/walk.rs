//! Finding a checkout's files, without entering the folders that a save point leaves out.

use std::collections::{BTreeMap, HashSet};
use std::fs::Metadata;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use walkdir::WalkDir;

use super::change::FileKind;
use super::listing::{Listing, Name};
use crate::core::base::error::Result;
use crate::core::base::git;
use crate::core::base::pattern::fits;
use crate::core::base::store::ProjectPath;
use crate::core::guard::tracking::Trackers;
use crate::platform::{self, Stat};

/// An ignored folder with more files than this is left out.
const MAX_IGNORED_FILES: usize = 2000;
/// A checkout with more files than this gets no save point.
const MAX_FILES: usize = 500_000;

/// A file, a link or a folder on the disk.
pub(super) struct Found {
    pub name: Name,
    pub kind: FileKind,
    pub stat: Stat,
    /// It is a folder that git ignores, or it lies in one.
    pub is_ignored: bool,
    /// It is a folder that the walk does not enter.
    pub is_left_out: bool,
}

pub(super) struct Walk<'a> {
    pub top: &'a Path,
    /// The user's state folder, which a checkout of dotfiles may hold.
    pub state_folder: &'a Path,
    pub build_folders: &'a str,
    pub trackers: &'a Trackers,
}

impl Found {
    /// `None` for a socket, a FIFO or a device.
    pub fn new(name: Name, metadata: &Metadata) -> Option<Self> {
        let kind = match metadata.file_type() {
            kind if kind.is_file() => FileKind::File,
            kind if kind.is_dir() => FileKind::Folder,
            kind if kind.is_symlink() => FileKind::Link,
            _ => return None,
        };
        Some(Self {
            name,
            kind,
            stat: Stat::from(metadata),
            is_ignored: false,
            is_left_out: false,
        })
    }

    pub fn path(&self, top: &Path) -> PathBuf {
        top.join(platform::path_of(self.name.clone()))
    }
}

impl Walk<'_> {
    /// Every entry below the top. `known` says which folders are ignored; git is asked about the others, a level at a time.
    pub fn run(&self, known: Option<&Listing>) -> Result<Vec<Found>> {
        let mut all = match read_folder(self.top, b"", false) {
            Ok(found) => found,
            Err(error) => return Err(ProjectPath::anywhere(self.top).io_error("read", error)),
        };
        let mut start = 0;
        while start < all.len() {
            if all.len() > MAX_FILES {
                return Err(ProjectPath::anywhere(self.top)
                    .damaged(None, format!("has over {MAX_FILES} files")));
            }
            let end = all.len();
            let mut folders = Vec::from_iter(
                all[start..]
                    .iter_mut()
                    .filter(|found| found.kind == FileKind::Folder),
            );
            self.mark_folders(&mut folders, known)?;
            let top = self.top;
            let read = |folder: &mut Found| {
                let children = read_folder(&folder.path(top), &folder.name, folder.is_ignored);
                folder.is_left_out = children.is_err();
                children.unwrap_or_default()
            };
            let children: Vec<_> = folders
                .into_par_iter()
                .filter(|folder| !folder.is_left_out)
                .flat_map_iter(read)
                .collect();
            all.extend(children);
            start = end;
        }
        Ok(all)
    }

    /// Set which of these folders are ignored, and which are left out.
    fn mark_folders(&self, folders: &mut [&mut Found], known: Option<&Listing>) -> Result<()> {
        let earlier = |folder: &Found| {
            known?
                .entries
                .get(&folder.name)
                .map(|entry| &entry.version)
                .filter(|version| version.kind == FileKind::Folder)
        };
        let unknown = folders
            .iter()
            .filter(|folder| !folder.is_ignored && earlier(folder).is_none());
        let ignored = self.ignored(unknown.map(|folder| folder.path(self.top)))?;
        for folder in folders {
            let path = folder.path(self.top);
            let is_in_ignored = folder.is_ignored;
            // A nested clone's `.git` has the same limits as an ignored folder.
            folder.is_ignored |= ignored.contains(&path)
                || path.ends_with(".git")
                || earlier(folder).is_some_and(|version| version.is_ignored);
            // Putting back an earlier `.rstack` could bring back an approval that was withdrawn.
            let is_ours = path.ends_with(".rstack") || path == self.state_folder;
            let was_left_out =
                earlier(folder).is_some_and(|version| version.is_left_out && version.is_ignored);
            folder.is_left_out = is_ours
                || was_left_out
                || (folder.is_ignored
                    && (self.has_build_name(&path) || (!is_in_ignored && is_large(&path)))
                    && !self.has_tracked_files(&path));
        }
        Ok(())
    }

    /// Those of these folders that the repository around each ignores.
    fn ignored(&self, folders: impl Iterator<Item = PathBuf>) -> Result<HashSet<PathBuf>> {
        let mut by_checkout = BTreeMap::<PathBuf, Vec<PathBuf>>::new();
        for folder in folders.filter(|folder| !folder.ends_with(".git")) {
            let top = folder
                .parent()
                .and_then(git::find_worktree_root)
                .unwrap_or(self.top);
            by_checkout.entry(top.to_owned()).or_default().push(folder);
        }
        let mut ignored = HashSet::new();
        for (top, folders) in by_checkout {
            // A nested repository that git cannot read ignores nothing, and so is saved whole.
            ignored.extend(
                self.trackers
                    .ignored_among(&top, &folders)
                    .unwrap_or_default(),
            );
        }
        Ok(ignored)
    }

    fn has_build_name(&self, folder: &Path) -> bool {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let is_in_repository = folder
            .strip_prefix(self.top)
            .is_ok_and(|inside| inside.iter().any(|part| part == ".git"));
        !is_in_repository
            && self
                .build_folders
                .split_whitespace()
                .any(|pattern| fits(pattern, &name))
    }

    fn has_tracked_files(&self, folder: &Path) -> bool {
        let Some(top) = folder.parent().and_then(git::find_worktree_root) else {
            return false;
        };
        let name = folder.strip_prefix(top).unwrap_or(folder);
        self.trackers.index(top).is_ok_and(|index| {
            index
                .entries
                .keys()
                .any(|tracked| tracked.starts_with(name))
        })
    }
}

fn is_large(folder: &Path) -> bool {
    let mut files = WalkDir::new(folder)
        .into_iter()
        .flatten()
        .filter(|entry| !entry.file_type().is_dir());
    files.nth(MAX_IGNORED_FILES).is_some()
}

/// The entries of one folder. The checkout's own `.git` is not among them, and a folder that has gone has none.
fn read_folder(path: &Path, name: &[u8], is_ignored: bool) -> io::Result<Vec<Found>> {
    let entries = match path.read_dir() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(Vec::new());
        }
        entries => entries?,
    };
    let mut found = Vec::new();
    for entry in entries {
        let entry = entry?;
        let own = entry.file_name().into_encoded_bytes();
        if name.is_empty() && own == b".git" {
            continue;
        }
        let whole = if name.is_empty() {
            own
        } else {
            [name, b"/", &own].concat()
        };
        match entry.metadata() {
            Ok(metadata) => found.extend(Found::new(whole, &metadata).map(|found| Found {
                is_ignored,
                ..found
            })),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(error),
        }
    }
    Ok(found)
}
