//! The save points before and after a call, and which call each change is put down to.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::change::{FileChange, SavedCall, with_companions};
use super::listing::{Listing, name_in};
use super::refs::GitChanges;
use super::scan::{Scan, Scanned};
use super::store::{OpenCall, SaveStore};
use super::stored_path::StoredPath;
use crate::core::base::error::Result;
use crate::core::base::git;
use crate::core::base::store::ProjectPath;
use crate::core::base::time::MINUTE;

/// A person may have worked during a longer call, so what it changed without naming is not the session's own.
const SHORT_CALL: i64 = MINUTE;
/// An open call that is older than this is taken to have ended unseen, once another session makes a call.
const STALE_CALL: i64 = 30 * MINUTE;
/// Under a hook entry with no event after a call, a session's calls stay open. Only this many do.
const OPEN_CALLS: usize = 16;

const ENDING_SESSIONS: usize = 64;

/// Which files a call may change.
#[derive(Clone, Debug, Default)]
pub struct Reach {
    /// The checkouts in which it may change any file.
    pub checkouts: BTreeSet<PathBuf>,
    /// The paths that it names for writing or deleting.
    pub named: BTreeSet<PathBuf>,
    /// The files and folders that it is foreseen to lose. These are saved even where a checkout leaves them out.
    pub foreseen: BTreeSet<PathBuf>,
    /// The files that it shreds, of which no version may stay.
    pub shredded: BTreeSet<PathBuf>,
    /// What it writes may be the person's work, as after `git stash pop`.
    pub moves_work: bool,
}

/// A call that is about to run.
pub struct CallStart<'a> {
    pub key: String,
    pub call: SavedCall,
    pub turn: Option<String>,
    pub reach: &'a Reach,
    pub was_asked: bool,
    /// The point fails unless every foreseen loss is saved.
    pub must_save: bool,
    pub build_folders: &'a str,
}

impl Reach {
    pub fn is_empty(&self) -> bool {
        self.checkouts.is_empty() && self.named.is_empty() && self.foreseen.is_empty()
    }
}

impl SaveStore {
    /// Take the save point before a call.
    pub fn begin(&mut self, start: CallStart) -> Result<()> {
        let CallStart {
            key,
            call,
            turn,
            reach,
            was_asked,
            must_save,
            build_folders,
        } = start;
        let named = BTreeSet::from_iter(reach.named.iter().flat_map(|path| with_companions(path)));
        let mut open = OpenCall {
            key,
            call: SavedCall { turn, ..call },
            checkouts: reach.checkouts.iter().cloned().map(StoredPath).collect(),
            named: named.iter().cloned().map(StoredPath).collect(),
            was_asked,
            moves_work: reach.moves_work,
            extra: Vec::new(),
        };
        let mut extra = BTreeSet::from_iter(
            named
                .iter()
                .filter(|path| !path.is_dir() || path.is_symlink())
                .cloned()
                .chain(reach.foreseen.iter().flat_map(|path| with_companions(path))),
        );
        for (top, only) in open.parts() {
            let listing = self.update(&top, only.as_deref(), build_folders, None)?;
            extra.retain(|path| {
                !path.starts_with(&top)
                    || !is_covered(&listing, &top, path, reach.foreseen.contains(path))
            });
        }
        self.close_ended_before(&open, build_folders)?;
        open.extra = extra
            .into_iter()
            .filter(|path| !reach.shredded.contains(path))
            .map(StoredPath)
            .collect();
        self.extra_listing(&open).remove()?;
        let is_unsaved = |found: &&FileChange| {
            reach.foreseen.contains(&found.path.0)
                && found
                    .after
                    .as_ref()
                    .is_some_and(|version| !version.has_content())
        };
        if let Some(unsaved) = self.update_extra(&open)?.iter().find(is_unsaved)
            && must_save
        {
            return Err(ProjectPath::anywhere(&unsaved.path.0)
                .damaged(None, "is too large to save, or cannot be read"));
        }
        self.status.open_calls.push(open);
        if !reach.shredded.is_empty() {
            self.forget_files(&reach.shredded)?;
        }
        self.commit()
    }

    /// Take the save point after a call. Gives the call if it took the person's work unasked.
    pub fn end(&mut self, key: &str, build_folders: &str) -> Result<Option<SavedCall>> {
        let Some(index) = self
            .status
            .open_calls
            .iter()
            .position(|open| open.key == key)
        else {
            return Ok(None);
        };
        self.status.open_calls[index].call.is_exact = true;
        self.status.open_calls[index].call.discarded.clear();
        self.catch_up(index, build_folders, true, &[])?;
        let session = self.status.open_calls[index].call.session.clone();
        if !self.status.ending_sessions.contains(&session) {
            self.status.ending_sessions.insert(0, session);
            self.status.ending_sessions.truncate(ENDING_SESSIONS);
        }
        let open = &mut self.status.open_calls[index];
        let losses = if open.was_asked {
            Vec::new()
        } else {
            open.call.losses_of_person()
        };
        let (has_losses, is_alert) = (
            !losses.is_empty(),
            losses.iter().any(|change| !open.names(&change.path.0)),
        );
        open.call.is_alert = is_alert;
        let told = has_losses.then(|| open.call.clone());
        self.close(index)?;
        self.commit()?;
        Ok(told)
    }

    /// Let the present disk stand in for the end of each open call, so that `undo` sees what they have done.
    pub fn catch_up_all(&mut self, build_folders: &str) -> Result<()> {
        for index in (0..self.status.open_calls.len()).rev() {
            self.catch_up(index, build_folders, false, &[])?;
        }
        self.commit()
    }

    /// Log an open call, if it changed anything, and forget that it was open.
    pub(super) fn close(&mut self, index: usize) -> Result<()> {
        let open = self.status.open_calls.remove(index);
        let listing = self.extra_listing(&open);
        if open.call.has_changed_anything() {
            self.append(open.call)?;
        }
        self.write_status()?;
        listing.remove()
    }

    /// Note an undo's own writes, so that no open call is taken to have made them.
    pub(super) fn note_undone(&mut self, paths: &[PathBuf]) -> Result<()> {
        for top in BTreeSet::from_iter(
            paths
                .iter()
                .filter_map(|path| git::find_worktree_root(path.parent()?)),
        ) {
            let file = Listing::path(&self.user, top);
            let mut listing = Listing::read(&file);
            let only = Vec::from_iter(
                paths
                    .iter()
                    .filter(|path| path.starts_with(top) && *path != top)
                    .cloned(),
            );
            Scan {
                top,
                is_checkout: true,
                only: Some(&only),
                build_folders: "",
                trackers: Default::default(),
            }
            .run(&mut listing, self)?;
            self.write_listing(&file, &listing)?;
        }
        Ok(())
    }

    /// Add to an open call what has changed within its reach. The `fresh` checkouts have just been looked at.
    fn catch_up(
        &mut self,
        index: usize,
        build_folders: &str,
        has_ended: bool,
        fresh: &[StoredPath],
    ) -> Result<()> {
        for (top, only) in self.status.open_calls[index].parts() {
            if fresh.iter().any(|own| own.0 == top) {
                continue;
            }
            self.update(
                &top,
                only.as_deref(),
                build_folders,
                has_ended.then_some(index),
            )?;
        }
        let open = self.status.open_calls.remove(index);
        let changes = self.update_extra(&open);
        self.status.open_calls.insert(index, open);
        self.status.open_calls[index].call.add_changes(changes?);
        Ok(())
    }

    /// Bring one checkout's listing up to date. `ended` is the open call that has just ended, if any.
    fn update(
        &mut self,
        top: &Path,
        only: Option<&[PathBuf]>,
        build_folders: &str,
        ended: Option<usize>,
    ) -> Result<Listing> {
        let file = Listing::path(&self.user, top);
        let mut listing = Listing::read(&file);
        let scanned = Scan {
            top,
            is_checkout: true,
            only,
            build_folders,
            trackers: Default::default(),
        }
        .run(&mut listing, self)?;
        let is_updated = scanned.is_updated;
        self.attribute(scanned, top, &mut listing, ended);
        if is_updated {
            // The listing forgets the earlier versions, so the calls that now name them are stored first.
            self.write_status()?;
            self.write_listing(&file, &listing)?;
        }
        Ok(listing)
    }

    /// Put each change down to one open call. A change that no call could have made is the person's, and is not logged.
    fn attribute(
        &mut self,
        scanned: Scanned,
        top: &Path,
        listing: &mut Listing,
        ended: Option<usize>,
    ) {
        let calls = &mut self.status.open_calls;
        let reaches_all = |open: &OpenCall| open.checkouts.iter().any(|own| own.0 == top);
        let usual = ended
            .filter(|index| reaches_all(&calls[*index]))
            .or(calls.iter().rposition(reaches_all));
        let has_rival = ended.is_some_and(|index| {
            calls
                .iter()
                .any(|other| reaches_all(other) && other.call.session != calls[index].call.session)
        });
        let removed = BTreeSet::from_iter(
            scanned
                .changes
                .iter()
                .filter(|(_, owner)| owner.is_none())
                .filter_map(|(change, _)| change.before.as_ref()?.sha256),
        );
        // A stash or a file of the person's that has gone may have gone into any file that the call wrote.
        let moves_work = scanned.git.as_ref().is_some_and(GitChanges::dropped_stash)
            || scanned
                .changes
                .iter()
                .any(|(change, owner)| change.deletes_persons_file(owner));
        let mut by_call = vec![Vec::new(); calls.len()];
        for (mut change, owner) in without_git_internals(scanned.changes) {
            let naming = ended
                .filter(|index| calls[*index].names(&change.path.0))
                .or(calls.iter().rposition(|open| {
                    open.names(&change.path.0)
                        && (usual.is_none()
                            || ended.is_none()
                            || open.call.session != calls[usual.unwrap_or_default()].call.session)
                }));
            let Some(index) = naming.or(usual) else {
                continue;
            };
            let open = &calls[index];
            change.was_own = owner.is_some() && owner == open.call.session;
            let is_surely_its = ended == Some(index)
                && !open.moves_work
                && !moves_work
                && (naming.is_some() || (!has_rival && self.now.since(open.call.at) <= SHORT_CALL));
            let is_persons_content = change
                .after
                .as_ref()
                .and_then(|after| after.sha256)
                .is_some_and(|digest| removed.contains(&digest));
            if is_surely_its
                && !is_persons_content
                && (change.was_own || change.before.as_ref().is_none_or(|before| before.is_clean))
                && let Some(entry) = listing.entries.get_mut(&name_in(top, &change.path.0))
            {
                entry.owner.clone_from(&open.call.session);
                listing.last_session.clone_from(&open.call.session);
            }
            by_call[index].push(change);
        }
        if let Some(index) = usual {
            calls[index].call.git.extend(scanned.git);
        }
        for (open, changes) in calls
            .iter_mut()
            .zip(by_call)
            .filter(|(_, changes)| !changes.is_empty())
        {
            open.call.add_changes(changes);
            open.call
                .repositories
                .extend(listing.repositories.iter().cloned());
        }
    }

    /// Close the calls that must have ended by the time that this one starts, although no event said so.
    fn close_ended_before(&mut self, new: &OpenCall, build_folders: &str) -> Result<()> {
        let mut kept = 0;
        for index in (0..self.status.open_calls.len()).rev() {
            let OpenCall { key, call, .. } = &self.status.open_calls[index];
            let is_same_session = call.session == new.call.session;
            kept += usize::from(is_same_session);
            let has_ended = if is_same_session {
                *key == new.key || call.turn != new.call.turn || kept >= OPEN_CALLS
            } else {
                self.now.since(call.at) > STALE_CALL
            };
            if has_ended {
                // Its own checkout may be another than the new call's, and its extra files always are.
                let _ = self.catch_up(index, build_folders, false, &new.checkouts);
                self.close(index)?;
            }
        }
        Ok(())
    }

    fn update_extra(&mut self, open: &OpenCall) -> Result<Vec<FileChange>> {
        if open.extra.is_empty() {
            return Ok(Vec::new());
        }
        let file = self.extra_listing(open);
        let mut listing = Listing::read(&file);
        let paths = Vec::from_iter(open.extra.iter().map(|path| path.0.clone()));
        let scanned = Scan {
            top: Path::new("/"),
            is_checkout: false,
            only: Some(&paths),
            build_folders: "",
            trackers: Default::default(),
        }
        .run(&mut listing, self)?;
        if scanned.is_updated {
            self.write_listing(&file, &listing)?;
        }
        Ok(scanned
            .changes
            .into_iter()
            .map(|(change, _)| change)
            .collect())
    }

    fn extra_listing(&self, open: &OpenCall) -> ProjectPath {
        Listing::path(&self.user, &open.key)
    }
}

impl OpenCall {
    /// Each checkout to look at, with the paths there if the call cannot change any others.
    fn parts(&self) -> Vec<(PathBuf, Option<Vec<PathBuf>>)> {
        let mut parts = Vec::from_iter(
            self.checkouts
                .iter()
                .map(|top| (top.0.clone(), None::<Vec<PathBuf>>)),
        );
        for StoredPath(path) in &self.named {
            let Some(top) = path.parent().and_then(git::find_worktree_root) else {
                continue;
            };
            if parts
                .iter()
                .any(|(own, only)| only.is_none() && top.starts_with(own))
                || path.starts_with(top.join(".git"))
            {
                continue;
            }
            match parts.iter_mut().find(|(own, _)| own == top) {
                Some((_, only)) => only.get_or_insert_default().push(path.clone()),
                None => parts.push((top.to_owned(), Some(vec![path.clone()]))),
            }
        }
        parts
    }

    /// What the listings that the call needs are stored under.
    pub(super) fn listing_keys(&self) -> Vec<OsString> {
        self.parts()
            .into_iter()
            .map(|(top, _)| top.into_os_string())
            .chain([self.key.clone().into()])
            .collect()
    }

    fn names(&self, path: &Path) -> bool {
        path.ancestors().any(|part| {
            self.named
                .binary_search_by(|named| named.0.as_path().cmp(part))
                .is_ok()
        })
    }
}

/// Whether a checkout's listing makes a call's own copy of this path needless. A foreseen loss is never left to git,
/// since the repository may go too.
fn is_covered(listing: &Listing, top: &Path, path: &Path, is_foreseen: bool) -> bool {
    match listing.entries.get(&name_in(top, path)) {
        Some(entry) => {
            entry.version.sha256.is_some()
                || (entry.version.has_content() && !(is_foreseen && entry.version.is_clean))
        }
        None => path.symlink_metadata().is_err(),
    }
}

/// Drop the changes inside a nested clone's `.git`, unless that has gone. Undoing them would move its refs.
fn without_git_internals(
    mut changes: Vec<(FileChange, Option<String>)>,
) -> Vec<(FileChange, Option<String>)> {
    changes.retain(|(change, _)| {
        let repository = change
            .path
            .0
            .ancestors()
            .skip(1)
            .find(|folder| folder.ends_with(".git"));
        repository.is_none_or(|repository| !repository.join("HEAD").exists())
    });
    changes
}
