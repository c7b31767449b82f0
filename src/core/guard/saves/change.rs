//! What one call changed, as it is logged.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::stored_path::StoredPath;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::refs::GitChanges;
use crate::core::base::digest::Digest;
use crate::core::base::git;
use crate::core::base::pattern::fits;
use crate::core::base::store::{FormatVersion, relative_path};
use crate::core::base::time::Time;
use crate::core::mask::is_secret_file;
use crate::platform;

/// SQLite keeps a database's latest writes in the files that have these endings after its name.
pub(super) const SQLITE_COMPANIONS: [&str; 3] = ["-wal", "-journal", "-shm"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FileKind {
    #[default]
    File,
    Link,
    Folder,
}

/// A file, a link or a folder at one moment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub kind: FileKind,
    pub mode: u32,
    pub bytes: u64,
    /// The digest under which the store has the content. A link's content is its target.
    pub sha256: Option<Digest>,
    /// The id of the blob that `HEAD` had for this path.
    pub head: Option<String>,
    /// The content is that blob, so git has it.
    pub is_clean: bool,
    pub is_ignored: bool,
    /// A folder whose files are not listed, such as `node_modules`.
    pub is_left_out: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileChange {
    pub path: StoredPath,
    pub before: Option<Version>,
    pub after: Option<Version>,
    /// The earlier version was the session's own work.
    pub was_own: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "SavedChange")]
pub enum ChangeKind {
    Added,
    Changed,
    Deleted,
}

/// One line of the log: an agent's call, or an undo.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedCall {
    pub(super) version: FormatVersion,
    pub reference: String,
    pub at: Time,
    /// The call's checkout, or its folder if that is in no checkout.
    pub folder: StoredPath,
    /// The call, with its secrets masked.
    pub text: String,
    pub session: Option<String>,
    pub prompt: Option<String>,
    /// Names the user's prompt that the call followed.
    pub(super) turn: Option<String>,
    /// The hook saw the call end. Otherwise a later save point stood in, and the changes may be anyone's.
    pub is_exact: bool,
    /// The call took the person's work unasked, and did not name the file.
    pub is_alert: bool,
    /// For an undo: the refs of the calls that it reversed.
    pub undoes: Vec<String>,
    /// For an undo: it reversed only the files among its own changes.
    pub(super) is_partial: bool,
    /// For an undo: it was logged before its writes. A second line follows once they are done.
    pub(super) is_unfinished: bool,
    /// For an undo: what it reversed was itself an undo.
    pub(super) is_redo: bool,
    /// The call comes from a copy of format 3, which did not record what the call left behind.
    pub(super) is_format_3: bool,
    pub changes: Vec<FileChange>,
    /// The digest of the whole list of changes, if that is too long for one line. `changes` then has only its start.
    pub(super) all_changes: Option<Digest>,
    /// The first files that the call was foreseen to delete or discard. If it is not exact, whatever is in one now came later.
    pub(super) discarded: Vec<StoredPath>,
    pub git: Vec<GitChanges>,
    /// The git commands that bring back what a forced push dropped.
    pub commands: Vec<String>,
    /// The repositories that hold the content of the clean files.
    pub(super) repositories: BTreeSet<StoredPath>,
}

impl Version {
    pub(super) fn folder(mode: u32) -> Self {
        Self {
            kind: FileKind::Folder,
            mode,
            ..Self::default()
        }
    }

    /// Whether the version was saved, or git has it.
    pub fn has_content(&self) -> bool {
        self.sha256.is_some()
            || self.is_clean
            || (self.kind == FileKind::Folder && !self.is_left_out)
    }

    /// Whether two versions are known to be the same. Two unsaved files never are.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        let has_same_content = self.kind == FileKind::Folder
            || (self.sha256.is_some() && self.sha256 == other.sha256)
            || (self.is_clean && other.is_clean && self.head == other.head);
        self.kind == other.kind && self.mode == other.mode && has_same_content
    }
}

impl FileChange {
    pub fn kind(&self) -> ChangeKind {
        match (&self.before, &self.after) {
            (None, _) => ChangeKind::Added,
            (_, None) => ChangeKind::Deleted,
            _ => ChangeKind::Changed,
        }
    }

    /// Whether the earlier version was saved, or git has it.
    pub fn is_saved(&self) -> bool {
        self.before.as_ref().is_some_and(Version::has_content)
    }

    pub fn is_of_folder(&self) -> bool {
        self.before
            .iter()
            .chain(&self.after)
            .all(|version| version.kind == FileKind::Folder && !version.is_left_out)
    }

    /// Whether the call deleted a file that was neither the session's own, nor ignored, nor in git.
    pub(super) fn deletes_persons_file(&self, owner: &Option<String>) -> bool {
        owner.is_none()
            && self.after.is_none()
            && self.before.as_ref().is_some_and(|before| {
                before.sha256.is_some() && !before.is_clean && !before.is_ignored
            })
    }

    /// Whether the call deleted or emptied the person's work, or returned it to what git has.
    fn takes_persons_work(&self) -> bool {
        let Some(before) = &self.before else {
            return false;
        };
        let matters =
            !before.is_ignored || is_secret_file(&self.path.0) || is_database(&self.path.0);
        let is_taken = self
            .after
            .as_ref()
            .is_none_or(|after| after.is_clean || (after.bytes == 0 && before.bytes > 0));
        before.kind != FileKind::Folder && !before.is_clean && !self.was_own && matters && is_taken
    }
}

impl SavedCall {
    pub fn new(reference: &str, at: Time, folder: PathBuf, text: String) -> Self {
        Self {
            reference: reference.to_owned(),
            at,
            folder: StoredPath(folder),
            text,
            ..Self::default()
        }
    }

    pub fn foresee_discards<'p>(&mut self, paths: impl Iterator<Item = &'p PathBuf>) {
        self.discarded = paths.take(200).cloned().map(StoredPath).collect();
    }

    /// The path as it is shown: relative to the call's folder, if it lies in that.
    pub fn name(&self, path: &Path) -> String {
        relative_path(path, Some(&self.folder.0))
    }

    /// Whether a change of a call that is not exact may include the person's later work.
    pub(super) fn is_rewritten(&self, change: &FileChange) -> bool {
        self.discarded.contains(&change.path)
            && change.after.as_ref().is_some_and(|after| !after.is_clean)
    }

    /// What a later point found may be the person's edit. So of a call that is not exact, keep only deletions and discards.
    pub(super) fn drop_doubtful_changes(&mut self) {
        if !self.is_exact {
            self.changes
                .retain(|change| change.after.is_none() || self.discarded.contains(&change.path));
        }
    }

    /// The changes to show. A folder is among them only if nothing in it is.
    pub fn listed_changes(&self) -> impl Iterator<Item = &FileChange> {
        let parents = BTreeSet::from_iter(
            self.changes
                .iter()
                .filter_map(|change| change.path.0.parent()),
        );
        self.changes.iter().filter(move |change| {
            !change.is_of_folder() || !parents.contains(change.path.0.as_path())
        })
    }

    pub(super) fn has_changed_anything(&self) -> bool {
        self.has_loss() || !self.changes.is_empty()
    }

    /// Whether there is anything for `undo` to bring back.
    pub fn has_loss(&self) -> bool {
        self.all_changes.is_some()
            || self.changes.iter().any(FileChange::is_saved)
            || !self.git.is_empty()
            || !self.commands.is_empty()
    }

    /// Whether `undo` in this checkout covers the call. A removed worktree's calls go to the rest of its repository.
    pub(super) fn belongs_to(&self, checkout: &Path) -> bool {
        let is_of_removed_worktree = || {
            !self.folder.0.join(".git").exists()
                && self
                    .repositories
                    .contains(&StoredPath(git::repository(checkout)))
        };
        self.folder.0 == checkout
            || self
                .changes
                .iter()
                .any(|change| change.path.0.starts_with(checkout) && checkout.join(".git").exists())
            || is_of_removed_worktree()
    }

    /// The changes that took the person's work. A file that was only moved or stashed is not among them.
    pub fn losses_of_person(&self) -> Vec<&FileChange> {
        if self.git.iter().any(GitChanges::made_stash) {
            return Vec::new();
        }
        let written = BTreeSet::from_iter(
            self.changes
                .iter()
                .filter_map(|change| change.after.as_ref()?.sha256),
        );
        let is_moved = |change: &FileChange| {
            change
                .before
                .as_ref()
                .and_then(|before| before.sha256)
                .is_some_and(|digest| written.contains(&digest))
        };
        let is_companion = |change: &FileChange| {
            main_database(&change.path.0) != change.path.0 && is_database(&change.path.0)
        };
        self.changes
            .iter()
            .filter(|change| {
                change.takes_persons_work() && !is_moved(change) && !is_companion(change)
            })
            .collect()
    }

    /// Add what a later save point found. Two changes of one path become one, from the first version to the last.
    pub(super) fn add_changes(&mut self, more: impl IntoIterator<Item = FileChange>) {
        self.changes.extend(more);
        self.changes.sort_by(|a, b| a.path.cmp(&b.path));
        self.changes.dedup_by(|later, earlier| {
            if later.path != earlier.path {
                return false;
            }
            // A large file is listed twice: unsaved with its checkout, and saved as a foreseen loss.
            if earlier
                .before
                .as_ref()
                .is_some_and(|before| before.sha256.is_none())
                && later
                    .before
                    .as_ref()
                    .is_some_and(|before| before.sha256.is_some())
                && earlier.after.is_none() == later.after.is_none()
                && earlier.before.as_ref().map(|before| before.bytes)
                    == later.before.as_ref().map(|before| before.bytes)
            {
                earlier.before = later.before.take();
            }
            earlier.after = later.after.take();
            true
        });
        self.changes
            .retain(|change| match (&change.before, &change.after) {
                (Some(before), Some(after)) => {
                    !before.is_same(after) || is_database(&change.path.0)
                }
                (None, None) => false,
                _ => true,
            });
    }
}

/// Whether a file's name says that it is a local database, which nothing can build again.
pub fn is_database(path: &Path) -> bool {
    let name = main_database(path)
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    [
        "*.db",
        "*.db3",
        "*.sqlite",
        "*.sqlite3",
        "*.duckdb",
        "*.rdb",
        "*.mdb",
        "*.realm",
    ]
    .iter()
    .any(|pattern| fits(pattern, &name))
}

/// The database that this file accompanies, or else the path itself.
pub(super) fn main_database(path: &Path) -> PathBuf {
    let bytes = path.as_os_str().as_encoded_bytes();
    let main = SQLITE_COMPANIONS
        .iter()
        .find_map(|ending| bytes.strip_suffix(ending.as_bytes()));
    platform::path_of(main.unwrap_or(bytes).to_vec())
}

/// A database's own file, and then its `-wal`, `-journal` and `-shm`.
pub(super) fn with_companions(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let main = main_database(path);
    [""].into_iter()
        .chain(SQLITE_COMPANIONS)
        .map(move |ending| {
            platform::path_of([main.as_os_str().as_encoded_bytes(), ending.as_bytes()].concat())
        })
}
