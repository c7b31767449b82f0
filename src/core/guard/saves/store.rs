//! `saves/` in the user's state: the content by digest, the log of calls, and the calls that are under way.
//!
//! One lock covers all of it. Content is written before anything names it, and every other file is replaced or
//! appended to in one step, so a process that is killed leaves no half point. Nothing is synced, for speed; a digest
//! shows any content that a power cut has damaged.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::change::SavedCall;
use super::listing::{self, Listing};
use super::stored_path::StoredPath;
use crate::core::base::digest::Digest;
use crate::core::base::error::{Fault, Result};
use crate::core::base::store::{BlobStore, FormatVersion, ProjectPath, UserState, json};
use crate::core::base::time::Time;
use crate::platform::{self, Stat};

const LOCK_WAIT: Duration = Duration::from_secs(60);
/// A call with more changes than this has the whole list stored as content.
const CHANGES_IN_LINE: usize = 200;

/// The `copies` table of the user's rules.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SaveLimits {
    pub call_mib: u64,
    pub total_mib: u64,
    pub days: u32,
}

pub struct SaveStore {
    pub(super) user: UserState,
    pub(super) limits: SaveLimits,
    pub(super) now: Time,
    pub(super) blobs: BlobStore,
    pub(super) status: Status,
    /// `status.json` as it was read, to tell whether it needs writing.
    stored_status: String,
    /// The lock file is not empty while content is being added that `status` has not counted.
    lock: File,
    is_adding: bool,
}

/// `status.json`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Status {
    version: FormatVersion,
    /// The calls that have begun and not ended, oldest first.
    pub open_calls: Vec<OpenCall>,
    /// The latest sessions whose hook also runs after a call. A call of theirs that never ended most likely never ran.
    pub ending_sessions: Vec<Option<String>>,
    /// The size of the content and the log.
    pub bytes: u64,
    pub pruned_at: Option<Time>,
}

/// A call that has had its first save point.
#[derive(Serialize, Deserialize)]
pub(super) struct OpenCall {
    /// Matches the event after the call to the event before it.
    pub key: String,
    /// What is known so far of the call and its changes.
    pub call: SavedCall,
    /// The checkouts in which it may change any file.
    pub checkouts: Vec<StoredPath>,
    /// The paths that it names, in order.
    pub named: Vec<StoredPath>,
    /// A person approved the call.
    pub was_asked: bool,
    /// What the call writes may be the person's work, as after `git stash pop`.
    pub moves_work: bool,
    /// The files that are saved for this call alone: those outside a checkout, and foreseen losses that a checkout leaves out.
    pub extra: Vec<StoredPath>,
}

impl Default for SaveLimits {
    fn default() -> Self {
        Self {
            call_mib: 256,
            total_mib: 2048,
            days: 14,
        }
    }
}

impl SaveLimits {
    /// For `undo`. It evicts nothing, since only a hook knows the limits that its rules set.
    pub fn without_pruning() -> Self {
        Self {
            total_mib: u64::MAX,
            days: u32::MAX,
            ..Self::default()
        }
    }

    pub fn call_bytes(self) -> u64 {
        self.call_mib.min(self.total_mib).min(1 << 40) << 20
    }

    pub(super) fn total_bytes(self) -> u64 {
        self.total_mib.saturating_mul(1 << 20)
    }
}

impl SaveStore {
    /// Lock the store, making it if need be.
    pub fn open(user: &UserState, limits: SaveLimits, now: Time) -> Result<Self> {
        user.make(listing::FOLDER)?;
        let blobs = BlobStore {
            folder: user.make("saves/content")?,
        };
        let lock = lock(&user.path("saves/lock"))?;
        let path = user.path("saves/status.json");
        let stored_status = path.text().ok().flatten().unwrap_or_default();
        if let Some(version) = FormatVersion::later_in(stored_status.as_bytes()) {
            return Err(path.error(None, Fault::LaterFormat(version)));
        }
        // After a power cut or a kill, the next pruning counts the content again.
        let mut status: Status = serde_json::from_str(&stored_status).unwrap_or_default();
        let is_adding = lock.metadata().is_ok_and(|found| found.len() > 0);
        if is_adding {
            status.pruned_at = None;
        }
        let mut store = Self {
            user: user.clone(),
            limits,
            now,
            blobs,
            status,
            stored_status,
            lock,
            is_adding,
        };
        store.take_in_format_3()?;
        Ok(store)
    }

    /// Whether a call with this key may be open. This takes no lock, so the event after a read costs next to nothing.
    pub fn may_have_open(user: &UserState, key: &str) -> bool {
        fs::read_to_string(user.path("saves/status.json").as_path())
            .is_ok_and(|status| status.contains(key))
    }

    pub(super) fn log(&self) -> ProjectPath {
        log_path(&self.user)
    }

    pub(super) fn state_folder(&self) -> PathBuf {
        self.user.path("").as_path().components().collect()
    }

    /// The time that the file system would give a change now, in nanoseconds. Its clock moves in ticks.
    pub(super) fn file_system_time(&self) -> Result<i64> {
        let touched = self
            .lock
            .set_len(self.is_adding.into())
            .and_then(|()| self.lock.metadata());
        Ok(Stat::from(&touched.map_err(|error| self.log().io_error("write", error))?).changed_at)
    }

    /// Copy a file's content or a link's target. `None` if the file has gone or cannot be read.
    pub(super) fn save_file(&mut self, path: &Path) -> Result<Option<Digest>> {
        if let Ok(target) = path.read_link() {
            return self.save(target.as_os_str().as_encoded_bytes()).map(Some);
        }
        match ProjectPath::anywhere(path).open() {
            Ok(Some((file, length))) => self.save(file.take(length)).map(Some),
            _ => Ok(None),
        }
    }

    pub(super) fn save(&mut self, content: impl Read) -> Result<Digest> {
        if !std::mem::replace(&mut self.is_adding, true) {
            self.file_system_time()?;
        }
        let (digest, added) = self.blobs.add_unsynced(content)?;
        self.status.bytes += added;
        Ok(digest)
    }

    pub(super) fn write_listing(&self, file: &ProjectPath, listing: &Listing) -> Result<()> {
        replace(file, &listing.to_bytes())
    }

    /// Add a call to the log. A line that a kill cut short is ended first, and readers skip it.
    pub(super) fn append(&mut self, mut call: SavedCall) -> Result<()> {
        if call.changes.len() > CHANGES_IN_LINE {
            call.all_changes = Some(self.save(json::compact(&call.changes).as_bytes())?);
            call.changes.sort_by_key(|change| {
                (
                    change.is_of_folder(),
                    change
                        .before
                        .as_ref()
                        .is_none_or(|before| before.is_clean || before.is_ignored),
                )
            });
            call.changes.truncate(CHANGES_IN_LINE);
        }
        let line = format!("\n{}\n", json::compact(&call));
        self.status.bytes += line.len() as u64;
        self.log().modify("write", |path| {
            File::options()
                .create(true)
                .append(true)
                .open(path)?
                .write_all(line.as_bytes())
        })
    }

    /// Fill in the changes that did not fit the call's line. If that list was evicted, its start is all there is.
    pub(super) fn complete(&self, call: &mut SavedCall) {
        if let Some(changes) = call
            .all_changes
            .and_then(|digest| serde_json::from_slice(&self.blobs.read(digest).ok()?).ok())
        {
            call.changes = changes;
        }
    }

    /// Store the open calls. Only then is anything evicted, so that a point which fails costs no earlier point.
    pub(super) fn commit(&mut self) -> Result<()> {
        self.write_status()?;
        if self.is_due_for_pruning() && self.prune().is_ok() {
            self.write_status()?;
        }
        if std::mem::take(&mut self.is_adding) {
            self.file_system_time()?;
        }
        Ok(())
    }

    pub(super) fn write_status(&mut self) -> Result<()> {
        let status = json::compact(&self.status);
        if status != self.stored_status {
            replace(&self.user.path("saves/status.json"), status.as_bytes())?;
            self.stored_status = status;
        }
        Ok(())
    }
}

pub(super) fn log_path(user: &UserState) -> ProjectPath {
    user.path("saves/calls.jsonl")
}

/// Replace a file in one step. The store's lock makes one temporary name enough.
pub(super) fn replace(file: &ProjectPath, bytes: &[u8]) -> Result<()> {
    let temporary = file.parent().join("writing");
    temporary.modify("write", |path| fs::write(path, bytes))?;
    file.modify("replace", |path| fs::rename(temporary.as_path(), path))
}

fn lock(path: &ProjectPath) -> Result<File> {
    let started = Instant::now();
    let take = || -> io::Result<File> {
        let file = platform::open_to_append(path.as_path())?;
        while fs2::FileExt::try_lock_exclusive(&file).is_err() {
            if started.elapsed() > LOCK_WAIT {
                return Err(io::Error::other(
                    "another rstackctl has held it for a minute",
                ));
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        Ok(file)
    };
    take().map_err(|error| path.io_error("lock", error))
}
