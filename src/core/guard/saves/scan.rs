//! Bringing a listing up to date with the disk, and saving each file that git could not bring back.

use std::collections::BTreeSet;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::change::{ChangeKind, is_database, with_companions};
use super::change::{FileChange, FileKind, Version, main_database};
use super::listing::{Entry, Listing, Name, name_in};
use super::refs::{self, GitChanges, GitState};
use super::store::SaveStore;
use super::stored_path::StoredPath;
use super::walk::{Found, Walk};
use crate::core::base::error::Result;
use crate::core::base::git;
use crate::core::gate::FileState;
use crate::core::guard::tracking::{Blob, Survivor, Trackers};
use crate::platform;

/// A larger file that git ignores is left out, unless its loss is foreseen.
const MAX_IGNORED_BYTES: u64 = 32 << 20;
/// Files up to this size have an allowance of their own, so that large files cannot cost them their copies.
const SMALL_BYTES: u64 = 1 << 20;

pub(super) struct Scan<'a> {
    /// The top of a checkout, or `/` for files outside any.
    pub top: &'a Path,
    pub is_checkout: bool,
    /// The paths to look at, in place of the whole checkout.
    pub only: Option<&'a [PathBuf]>,
    pub build_folders: &'a str,
    pub trackers: Trackers,
}

/// How the disk differed from a listing.
#[derive(Default)]
pub(super) struct Scanned {
    /// Each change, with the session that owned the earlier version.
    pub changes: Vec<(FileChange, Option<String>)>,
    pub git: Option<GitChanges>,
    /// The listing has changed, if only in its times, and must be stored.
    pub is_updated: bool,
}

/// An entry that is new, or may differ from the listing's.
struct Suspect {
    name: Name,
    path: PathBuf,
    entry: Entry,
    is_untouched: bool,
}

impl Scan<'_> {
    pub fn run(&self, listing: &mut Listing, store: &mut SaveStore) -> Result<Scanned> {
        let started = store.file_system_time()?;
        let mark = self.is_checkout.then(|| refs::mark(self.top));
        let mut asks_git = mark.is_some() && mark != listing.git.mark;
        let mut found = self.find(listing, store, asks_git)?;
        if self.is_checkout
            && self.only.is_none()
            && !asks_git
            && has_new_ignore_rules(listing, &found)
        {
            asks_git = true;
            found = self.find(listing, store, true)?;
        }

        let mut scanned = Scanned::default();
        self.remove_missing(listing, &found, &mut scanned);
        let was_left_out = HashSet::from_iter(
            listing
                .entries
                .iter()
                .filter(|(_, entry)| entry.version.is_left_out)
                .map(|(name, _)| name.clone()),
        );
        let mut suspects = self.suspects(listing, found, asks_git, started);
        if self.is_checkout {
            self.classify(&mut suspects, listing, asks_git);
        }
        self.save(&mut suspects, listing, store)?;
        for suspect in suspects {
            self.enter(suspect, listing, &was_left_out, &mut scanned);
        }
        self.complete_databases(listing, &mut scanned);
        if asks_git && self.only.is_none() {
            let now = GitState::read(self.top, mark, &self.trackers);
            scanned.git = GitChanges::between(self.top, &listing.git, &now, &self.trackers);
            listing.git = now;
            scanned.is_updated = true;
        }
        scanned
            .changes
            .sort_by(|(a, _), (b, _)| a.path.cmp(&b.path));
        Ok(scanned)
    }

    fn find(&self, listing: &Listing, store: &SaveStore, asks_git: bool) -> Result<Vec<Found>> {
        let Some(paths) = self.only else {
            let walk = Walk {
                top: self.top,
                state_folder: &store.state_folder(),
                build_folders: self.build_folders,
                trackers: &self.trackers,
            };
            return walk.run((!asks_git).then_some(listing));
        };
        Ok(paths
            .iter()
            .filter_map(|path| Found::new(name_in(self.top, path), &path.symlink_metadata().ok()?))
            .collect())
    }

    /// Take out the entries that are no longer on the disk. One below a folder that is now left out was not deleted.
    fn remove_missing(&self, listing: &mut Listing, found: &[Found], scanned: &mut Scanned) {
        let known = found
            .iter()
            .filter(|found| listing.entries.contains_key(&found.name))
            .count();
        if known == listing.entries.len() {
            return;
        }
        let present = HashSet::<&Name>::from_iter(found.iter().map(|found| &found.name));
        let left_out = HashSet::from_iter(
            found
                .iter()
                .filter(|found| found.is_left_out)
                .map(|found| found.name.clone()),
        );
        let mut missing = match self.only {
            Some(paths) => Vec::from_iter(paths.iter().map(|path| name_in(self.top, path))),
            None => listing.entries.keys().cloned().collect(),
        };
        missing.retain(|name| !present.contains(name));
        for name in missing {
            let Some(entry) = listing.entries.remove(&name) else {
                continue;
            };
            scanned.is_updated = true;
            if !is_below(&name, &left_out) {
                let change = FileChange {
                    path: StoredPath(self.top.join(platform::path_of(name))),
                    before: Some(entry.version),
                    after: None,
                    was_own: false,
                };
                scanned.changes.push((change, entry.owner));
            }
        }
    }

    /// The entries that need more than a look at their size and times. Each starts with what the listing knows of it.
    fn suspects(
        &self,
        listing: &Listing,
        found: Vec<Found>,
        asks_git: bool,
        started: i64,
    ) -> Vec<Suspect> {
        let index = if asks_git && self.only.is_none() {
            self.trackers.index(self.top).ok()
        } else {
            None
        };
        let mut suspects = Vec::new();
        for found in found {
            let earlier = listing
                .entries
                .get(&found.name)
                .filter(|entry| entry.version.kind == found.kind);
            let is_untouched =
                earlier.is_some_and(|entry| entry.stat == found.stat && !entry.is_racy);
            let mut version = Version {
                kind: found.kind,
                mode: found.stat.mode,
                is_ignored: found.is_ignored,
                is_left_out: found.is_left_out,
                ..Version::default()
            };
            if found.kind == FileKind::Folder {
                if earlier.is_some_and(|entry| entry.version == version) {
                    continue;
                }
            } else if let Some(entry) = earlier
                && is_untouched
            {
                let is_still_clean = || {
                    entry.version.is_clean
                        && index
                            .as_ref()
                            .and_then(|index| index.head(&platform::path_of(found.name.clone())))
                            .map(|blob| &blob.id)
                            == entry.version.head.as_ref()
                };
                if !asks_git || is_still_clean() {
                    continue;
                }
                version = entry.version.clone();
            } else {
                version.bytes = found.stat.bytes;
                if let Some(entry) = earlier {
                    (version.head, version.is_ignored) =
                        (entry.version.head.clone(), entry.version.is_ignored);
                }
            }
            let entry = Entry {
                is_racy: found.stat.is_racy(started),
                stat: found.stat.clone(),
                version,
                owner: None,
            };
            suspects.push(Suspect {
                path: found.path(self.top),
                name: found.name,
                entry,
                is_untouched,
            });
        }
        suspects
    }

    /// Find out which files git has. While git's own files are unchanged, it is asked only about new files.
    fn classify(&self, suspects: &mut [Suspect], listing: &mut Listing, asks_git: bool) {
        let mut by_checkout = BTreeMap::<PathBuf, Vec<&mut Suspect>>::new();
        for suspect in suspects
            .iter_mut()
            .filter(|suspect| suspect.entry.version.kind != FileKind::Folder)
        {
            let version = &mut suspect.entry.version;
            let is_known = listing
                .entries
                .get(&suspect.name)
                .is_some_and(|entry| entry.version.kind == version.kind);
            if suspect
                .name
                .split(|byte| *byte == b'/')
                .any(|part| part == b".git")
            {
                version.is_ignored = true;
            } else if is_known && !asks_git {
                version.is_clean = version.head.as_ref().is_some_and(|head| {
                    Blob::of_file(&suspect.path, head.len()).is_ok_and(|now| now.id == *head)
                });
            } else {
                let top = suspect
                    .path
                    .parent()
                    .and_then(git::find_worktree_root)
                    .unwrap_or(self.top);
                by_checkout.entry(top.to_owned()).or_default().push(suspect);
            }
        }
        for (top, suspects) in by_checkout {
            let paths = Vec::from_iter(suspects.iter().map(|suspect| suspect.path.clone()));
            // Where git cannot say, no file counts as clean, and so each is saved.
            let (Ok(index), Ok(lost)) = (
                self.trackers.index(&top),
                self.trackers.lost(&top, &paths, Survivor::Head),
            ) else {
                continue;
            };
            let repository = git::repository(&top);
            // A nested clone can be deleted together with its history, so none of its files is left to git.
            let is_nested =
                repository.starts_with(self.top) && !repository.starts_with(self.top.join(".git"));
            listing.repositories.insert(StoredPath(repository));
            for Suspect { path, entry, .. } in suspects {
                let name = path.strip_prefix(&top).unwrap_or(path);
                let is_in_conflict = index
                    .entries
                    .get(name)
                    .is_some_and(|entry| entry.is_in_conflict);
                entry.version.head = index
                    .head(name)
                    .filter(|_| !is_nested)
                    .map(|blob| blob.id.clone());
                entry.version.is_clean = entry.version.head.is_some()
                    && !lost.contains_key(path)
                    && index.staged(name).is_none()
                    && !is_in_conflict;
                entry.version.is_ignored = lost.get(path) == Some(&FileState::Ignored);
            }
        }
    }

    /// Copy the content that git lacks, smallest files first, up to the limit for one call.
    fn save(
        &self,
        suspects: &mut [Suspect],
        listing: &Listing,
        store: &mut SaveStore,
    ) -> Result<()> {
        if suspects.is_empty() {
            return Ok(());
        }
        let saved_bytes = |entry: &Entry| {
            if entry.version.sha256.is_some() {
                entry.version.bytes
            } else {
                0
            }
        };
        let replaced: u64 = suspects
            .iter()
            .filter(|suspect| !suspect.is_untouched)
            .filter_map(|suspect| listing.entries.get(&suspect.name))
            .map(saved_bytes)
            .sum();
        let mut used = listing.entries.values().map(saved_bytes).sum::<u64>() - replaced;
        suspects.sort_by_key(|suspect| suspect.entry.version.bytes);
        for Suspect {
            name,
            path,
            entry: Entry { version, .. },
            ..
        } in suspects
        {
            // A file that has just become clean is hashed too, to tell whether its content changed.
            let had_copy = listing.entries.get(name).is_some_and(|earlier| {
                !earlier.version.is_clean
                    && earlier.version.sha256.is_some()
                    && earlier.version.bytes == version.bytes
            });
            if version.kind == FileKind::Folder
                || version.sha256.is_some()
                || (version.is_clean && !had_copy)
            {
                continue;
            }
            let is_too_large = version.is_ignored
                && version.bytes > MAX_IGNORED_BYTES
                && main_database(path) == *path;
            let limit = store.limits.call_bytes()
                * if version.bytes <= SMALL_BYTES && self.is_checkout {
                    2
                } else {
                    1
                };
            if !is_too_large && used + version.bytes <= limit {
                version.sha256 = store.save_file(path)?;
                used += version.bytes;
            }
        }
        Ok(())
    }

    /// A SQLite database makes sense only with its `-wal`, so if one of its files has changed, the others are noted too.
    /// Its `-shm` changes with every read, and SQLite makes it again.
    fn complete_databases(&self, listing: &Listing, scanned: &mut Scanned) {
        let is_rewritten_index = |change: &FileChange| {
            change.kind() == ChangeKind::Changed
                && is_database(&change.path.0)
                && change
                    .path
                    .0
                    .as_os_str()
                    .as_encoded_bytes()
                    .ends_with(b"-shm")
        };
        scanned
            .changes
            .retain(|(change, _)| !is_rewritten_index(change));
        let changed = BTreeSet::from_iter(
            scanned
                .changes
                .iter()
                .map(|(change, _)| change.path.0.clone())
                .filter(|path| is_database(path)),
        );
        let members = BTreeSet::from_iter(
            changed
                .iter()
                .flat_map(|path| with_companions(path).take(3)),
        );
        for path in members.difference(&changed) {
            if let Some(Entry { version, owner, .. }) =
                listing.entries.get(&name_in(self.top, path))
            {
                let change = FileChange {
                    path: StoredPath(path.clone()),
                    before: Some(version.clone()),
                    after: Some(version.clone()),
                    was_own: false,
                };
                scanned.changes.push((change, owner.clone()));
            }
        }
    }

    /// Put a suspect in the listing, and note the change if it is one.
    fn enter(
        &self,
        suspect: Suspect,
        listing: &mut Listing,
        was_left_out: &HashSet<Name>,
        scanned: &mut Scanned,
    ) {
        let Suspect {
            name,
            path,
            mut entry,
            is_untouched,
        } = suspect;
        scanned.is_updated = true;
        let earlier = listing.entries.remove(&name);
        let is_same = match &earlier {
            Some(earlier) => {
                (is_untouched && entry.version.kind != FileKind::Folder)
                    || earlier.version.is_same(&entry.version)
                    || (earlier.stat == entry.stat && !earlier.version.has_content())
            }
            // The file was there all along, in a folder that used to be left out.
            None => is_below(&name, was_left_out),
        };
        let (before, owner) = earlier
            .map(|earlier| (earlier.version, earlier.owner))
            .unzip();
        if !is_same {
            scanned.changes.push((
                FileChange {
                    path: StoredPath(path),
                    before,
                    after: Some(entry.version.clone()),
                    was_own: false,
                },
                owner.flatten(),
            ));
        } else if !entry.version.is_clean {
            entry.owner = owner.flatten();
        }
        listing.entries.insert(name, entry);
    }
}

fn has_new_ignore_rules(listing: &Listing, found: &[Found]) -> bool {
    let is_rules = |name: &Name| name.ends_with(b".gitignore");
    let present = Vec::from_iter(found.iter().filter(|found| is_rules(&found.name)));
    let is_as_listed = |found: &&Found| {
        listing
            .entries
            .get(&found.name)
            .is_some_and(|entry| entry.stat == found.stat)
    };
    !present.iter().all(is_as_listed)
        || present.len() != listing.entries.keys().filter(|name| is_rules(name)).count()
}

fn is_below(name: &[u8], folders: &HashSet<Name>) -> bool {
    !folders.is_empty()
        && memchr::memchr_iter(b'/', name).any(|slash| folders.contains(&name[..slash]))
}
