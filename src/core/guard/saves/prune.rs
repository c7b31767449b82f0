//! Keeping the store within its bounds, and deleting saved content on request.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use super::change::{FileChange, SavedCall};
use super::listing::{self, Listing, name_in};
use super::store::{SaveStore, replace};
use crate::core::base::digest::Digest;
use crate::core::base::error::Result;
use crate::core::base::store::ProjectPath;
use crate::core::base::time::{DAY, Time};

/// How much a piece of content is worth keeping. The least is evicted first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Worth {
    /// An old version of a file that git ignores, such as a log.
    Ignored,
    /// An old version of any other file.
    Old,
    /// The content of a file that is still there, in a checkout whose listing can be made again.
    Present,
    /// The last version of a file that is gone.
    Last,
    /// Part of a call that is under way, or of the newest call.
    Needed,
}

impl SaveStore {
    pub(super) fn is_due_for_pruning(&self) -> bool {
        let is_stale = self
            .status
            .pruned_at
            .is_none_or(|at| self.now.since(at).abs() > DAY);
        self.status.bytes > self.limits.total_bytes() || (is_stale && self.limits.days != u32::MAX)
    }

    /// Drop the calls that are too old, and then evict content until a tenth of the limit is free.
    pub(super) fn prune(&mut self) -> Result<()> {
        let oldest = self.now.plus(-i64::from(self.limits.days) * DAY);
        self.retain_calls(|call| call.at >= oldest)?;
        for (file, modified) in self.listings()? {
            if modified < oldest {
                file.remove()?;
            }
        }
        self.sweep(&HashSet::new())
    }

    /// Delete a call with its undo, and the content that only they name.
    pub fn forget(&mut self, reference: &str) -> Result<()> {
        self.status
            .open_calls
            .retain(|open| open.call.reference != reference);
        self.retain_calls(|call| call.reference != reference && call.undoes != [reference])?;
        self.sweep(&HashSet::new())?;
        self.commit()
    }

    pub fn forget_all(&mut self) -> Result<()> {
        self.status.open_calls.clear();
        self.log().remove()?;
        for (file, _) in self.listings()? {
            file.remove()?;
        }
        self.sweep(&HashSet::new())?;
        self.commit()
    }

    /// Delete every saved version of these files, as `shred` means to.
    pub(super) fn forget_files(&mut self, paths: &BTreeSet<PathBuf>) -> Result<()> {
        let mut doomed = HashSet::new();
        self.each_call(&mut |mut call, _| {
            self.complete(&mut call);
            for change in call
                .changes
                .iter()
                .filter(|change| paths.contains(&change.path.0))
            {
                doomed.extend(
                    change
                        .before
                        .iter()
                        .chain(&change.after)
                        .filter_map(|version| version.sha256),
                );
            }
            true
        })?;
        let mut shared = HashSet::new();
        for top in BTreeSet::from_iter(paths.iter().flat_map(|path| path.ancestors())) {
            let file = Listing::path(&self.user, top);
            let mut listing = Listing::read(&file);
            for path in paths {
                doomed.extend(
                    listing
                        .entries
                        .get_mut(&name_in(top, path))
                        .and_then(|entry| entry.version.sha256.take()),
                );
            }
            shared.extend(
                listing
                    .entries
                    .values()
                    .filter_map(|entry| entry.version.sha256),
            );
            if file.exists() {
                self.write_listing(&file, &listing)?;
            }
        }
        // Another file with the same content keeps its copy.
        self.sweep(&(&doomed - &shared))
    }

    fn retain_calls(&mut self, keeps: impl Fn(&SavedCall) -> bool) -> Result<()> {
        let (mut kept, mut has_dropped) = (Vec::new(), false);
        self.log().scan(|line| {
            match serde_json::from_slice(line.bytes()) {
                Ok(call) if keeps(&call) => kept.extend([line.bytes(), b"\n"].concat()),
                _ => has_dropped = true,
            }
            true
        })?;
        if has_dropped {
            replace(&self.log(), &kept)?;
        }
        Ok(())
    }

    /// Delete the content that nothing names, or that is `doomed`. Then count the rest, and evict what is over the limit.
    fn sweep(&mut self, doomed: &HashSet<Digest>) -> Result<()> {
        let worth = self.worth_of_content()?;
        let mut kept = Vec::new();
        for name in self.blobs.folder.list(|_| true)? {
            let file = self.blobs.folder.join(&name);
            match name
                .parse()
                .ok()
                .filter(|digest| !doomed.contains(digest))
                .and_then(|digest| Some((*worth.get(&digest)?, digest)))
            {
                Some((worth, digest)) => kept.push((worth, digest, size(&file))),
                None => file.remove()?,
            }
        }
        self.status.bytes = size(&self.log()) + kept.iter().map(|(.., bytes)| bytes).sum::<u64>();
        self.status.pruned_at = Some(self.now);
        if self.status.bytes <= self.limits.total_bytes() {
            return Ok(());
        }

        kept.sort();
        let limit = self.limits.total_bytes();
        let needed: u64 = kept
            .iter()
            .filter(|((worth, _), ..)| *worth == Worth::Needed)
            .map(|(.., bytes)| bytes)
            .sum();
        let mut evicted = HashSet::new();
        for ((worth, _), digest, bytes) in kept {
            // The last version of a file is not given up for spare room, or where that could not meet the limit anyway.
            let is_done = if worth == Worth::Last {
                self.status.bytes <= limit || needed > limit
            } else {
                self.status.bytes <= limit / 10 * 9
            };
            if is_done || worth == Worth::Needed {
                break;
            }
            evicted.insert(digest);
            self.status.bytes -= bytes;
        }
        // A listing must not promise content that is gone. Without it, the next point saves that checkout afresh.
        for (file, _) in self.listings()? {
            if Listing::read(&file).entries.values().any(|entry| {
                entry
                    .version
                    .sha256
                    .is_some_and(|digest| evicted.contains(&digest))
            }) {
                file.remove()?;
            }
        }
        evicted
            .into_iter()
            .try_for_each(|digest| self.blobs.path(digest).remove())
    }

    /// The worth of each piece of content that something names, with the time at which that last named it.
    fn worth_of_content(&self) -> Result<HashMap<Digest, (Worth, Time)>> {
        let mut all = HashMap::<Digest, (Worth, Time)>::new();
        let mut note = |digest: Option<Digest>, worth: (Worth, Time)| {
            if let Some(digest) = digest {
                all.entry(digest)
                    .and_modify(|known| *known = worth.max(*known))
                    .or_insert(worth);
            }
        };
        let mut is_newest = true;
        self.each_call(&mut |mut call, _| {
            self.complete(&mut call);
            note(call.all_changes, (Worth::Last, call.at));
            for FileChange { before, after, .. } in &call.changes {
                let old = |is_ignored| {
                    if is_newest {
                        Worth::Needed
                    } else if is_ignored {
                        Worth::Ignored
                    } else {
                        Worth::Old
                    }
                };
                if let Some(before) = before {
                    note(
                        before.sha256,
                        (
                            if after.is_none() && !is_newest {
                                Worth::Last
                            } else {
                                old(before.is_ignored)
                            },
                            call.at,
                        ),
                    );
                }
                if let Some(after) = after {
                    note(after.sha256, (old(after.is_ignored), call.at));
                }
            }
            is_newest = false;
            true
        })?;
        let open = self.status.open_calls.iter();
        let in_use = Vec::from_iter(
            open.flat_map(|open| open.listing_keys())
                .map(|key| Listing::path(&self.user, &key).to_string()),
        );
        for (file, modified) in self.listings()? {
            let worth = if in_use.contains(&file.to_string()) {
                Worth::Needed
            } else {
                Worth::Present
            };
            for entry in Listing::read(&file).entries.values() {
                note(entry.version.sha256, (worth, modified));
            }
        }
        Ok(all)
    }

    /// Each listing's file, with when it was last written.
    fn listings(&self) -> Result<Vec<(ProjectPath, Time)>> {
        let folder = self.user.path(listing::FOLDER);
        let with_time = |name| {
            let file = folder.join(name);
            let modified = file.as_path().metadata().ok()?.modified().ok()?;
            Some((file, modified.into()))
        };
        Ok(folder
            .list(|_| true)?
            .into_iter()
            .filter_map(with_time)
            .collect())
    }
}

fn size(file: &ProjectPath) -> u64 {
    file.as_path().metadata().map_or(0, |found| found.len())
}
