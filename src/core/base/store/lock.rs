//! RStack's lock protocol: exclusive create, token, heartbeat, takeover and fence.
//!
//! Node never calls `flock`, so the lock file alone excludes. We hold an `flock` on it as well,
//! only so that another `rstackctl` can tell at once that we have died.

use super::path::{LockTiming, ProjectPath};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use fs2::FileExt;
use serde::{Deserialize, Serialize};

use super::json;
use crate::core::base::digest;
use crate::core::base::error::{Fault, Result};
use crate::core::base::time::Time;
use crate::platform;

const RETRY: Duration = Duration::from_millis(25);
const LOCK: &str = ".lock";
/// A lock file before it has its name.
const DRAFT: &str = ".new.lock";

/// The lock on one file. Dropping it unlocks.
pub struct Lock {
    target: ProjectPath,
    token: String,
    /// Where `flock` is mandatory, only this descriptor can read the lock.
    file: Arc<File>,
    _stops_heartbeat: mpsc::Sender<()>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Holder {
    pid: u32,
    ts: String,
    token: String,
    /// Set only by rstackctl, to its host's name. An `flock` says nothing about a process on
    /// another host.
    rstackctl_host: Option<String>,
}

/// How long a lock's heartbeat has been still, by our own clock.
struct StaleWatch {
    heartbeat: Option<SystemTime>,
    since: Instant,
}

impl ProjectPath {
    pub fn lock(&self) -> Result<Lock> {
        self.parent().create_dir()?;
        let path = self.with_suffix(LOCK);
        let started = Instant::now();
        let mut watch = StaleWatch {
            heartbeat: None,
            since: started,
        };
        loop {
            match Lock::acquire(self) {
                Ok(lock) => return Ok(lock),
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                Err(error) => return Err(path.io_error("create", error)),
            }
            if remove_if_dead(&path) || watch.remove_if_stale(&path) {
                continue;
            }
            let waited = self.timing().wait;
            if started.elapsed() > waited {
                let holder = path
                    .open()
                    .ok()
                    .flatten()
                    .and_then(|(file, _)| Holder::read(&file));
                let holder = holder.map_or("another process".to_owned(), |holder| {
                    format!("process {}", holder.pid)
                });
                return Err(self.error(None, Fault::Locked { holder, waited }));
            }
            thread::sleep(RETRY);
        }
    }

    pub fn is_locked(&self) -> bool {
        self.with_suffix(LOCK).exists()
    }

    /// Remove the locks that an `rstackctl` left in this folder when it died.
    pub fn clear_dead_locks(&self) {
        for name in self.list(|_| true).unwrap_or_default() {
            if name.ends_with(DRAFT) {
                self.join(name).remove_if_unheld();
            } else if name.ends_with(LOCK) {
                remove_if_dead(&self.join(name));
            }
        }
    }

    /// Make an empty file, and hold an `flock` on it for as long as the result stays open.
    pub fn create_and_hold(&self) -> Result<File> {
        self.parent().create_dir()?;
        self.modify("create", |path| {
            loop {
                let file = self.open_to_append()?;
                FileExt::lock_exclusive(&file)?;
                // Someone who tidies may have removed it before it was held.
                if platform::is_same_file(path, &file) {
                    return Ok(file);
                }
            }
        })
    }

    pub fn remove_if_unheld(&self) -> bool {
        unheld(self).is_some_and(|_held| fs::remove_file(self.as_path()).is_ok())
    }

    /// Mark this folder as in use for as long as the file stays open, once any earlier user has
    /// gone. A file system that cannot lock a folder gives nothing.
    pub fn occupy(&self) -> Option<File> {
        let folder = File::open(self.as_path()).ok()?;
        let started = Instant::now();
        while let Err(error) = FileExt::try_lock_exclusive(&folder) {
            if error.kind() != ErrorKind::WouldBlock
                || started.elapsed() > LockTiming::default().wait
            {
                return None;
            }
            thread::sleep(RETRY);
        }
        Some(folder)
    }
}

/// The file, if no process holds an `flock` on it. We then hold one, so nobody else can remove it
/// under us.
fn unheld(path: &ProjectPath) -> Option<File> {
    let file = platform::open_to_read(path.as_path()).ok()?;
    (FileExt::try_lock_exclusive(&file).is_ok() && platform::is_same_file(path.as_path(), &file))
        .then_some(file)
}

fn remove_if_dead(path: &ProjectPath) -> bool {
    let Some(file) = unheld(path) else {
        return false;
    };
    let is_ours = Holder::read(&file)
        .is_some_and(|holder| holder.rstackctl_host == Some(platform::host_name()));
    is_ours && fs::remove_file(path.as_path()).is_ok()
}

impl StaleWatch {
    fn remove_if_stale(&mut self, path: &ProjectPath) -> bool {
        // Another user's lock may be closed to us. Its age still tells.
        let file = platform::open_to_read(path.as_path()).ok();
        let is_held = |file: &File| {
            FileExt::try_lock_exclusive(file)
                .is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
        };
        if file.as_ref().is_some_and(is_held) {
            return false;
        }
        let Ok(heartbeat) = path
            .as_path()
            .symlink_metadata()
            .and_then(|found| found.modified())
        else {
            return false;
        };
        if self.heartbeat != Some(heartbeat) {
            *self = Self {
                heartbeat: Some(heartbeat),
                since: Instant::now(),
            };
        }
        // A beat from a clock that is ahead has no age, but it still has to move.
        let age = heartbeat
            .elapsed()
            .unwrap_or_default()
            .max(self.since.elapsed());
        let aside = path.with_suffix(&format!(".stale.{}", std::process::id()));
        age >= path.timing().stale
            && fs::rename(path.as_path(), aside.as_path())
                .and_then(|()| fs::remove_file(aside.as_path()))
                .is_ok()
    }
}

impl Lock {
    pub fn target(&self) -> &ProjectPath {
        &self.target
    }

    /// The time by the file system's clock, which every machine that works in the project shares.
    pub fn file_system_time(&self) -> Option<Time> {
        let heartbeat = self.file.metadata().ok()?.modified().ok()?;
        Some(Time(
            jiff::Timestamp::try_from(heartbeat).ok()?.as_millisecond(),
        ))
    }

    /// Fail if another process has taken the lock over.
    pub(super) fn fence(&self) -> Result<()> {
        if !self.is_ours() {
            return Err(self.target.error(None, Fault::LockLost));
        }
        Ok(())
    }

    fn is_ours(&self) -> bool {
        platform::is_same_file(self.target.with_suffix(LOCK).as_path(), &self.file)
            && Holder::read(&self.file).is_some_and(|holder| holder.token == self.token)
    }

    /// The lock is written under another name first, so that a kill never leaves one that is empty.
    fn acquire(target: &ProjectPath) -> io::Result<Self> {
        let path = target.with_suffix(LOCK);
        let draft = target.with_suffix(DRAFT);
        if path.as_path().symlink_metadata().is_ok() {
            return Err(ErrorKind::AlreadyExists.into());
        }
        let pid = std::process::id();
        let now = Time::now();
        let token = format!("{pid}.{}.{}", now.0, digest::random::<4>());
        let write = |path: &ProjectPath| -> io::Result<File> {
            let mut file = File::create_new(path.as_path())?;
            let rstackctl_host = FileExt::lock_exclusive(&file)
                .is_ok()
                .then(platform::host_name);
            if !platform::is_same_file(path.as_path(), &file) {
                return Err(ErrorKind::AlreadyExists.into());
            }
            path.share_new_file(&file);
            let holder = Holder {
                pid,
                ts: now.to_string(),
                token: token.clone(),
                rstackctl_host,
            };
            file.write_all(json::compact(&holder).as_bytes())
                .inspect_err(|_| drop(fs::remove_file(path.as_path())))?;
            Ok(file)
        };
        draft.remove_if_unheld();
        let file = write(&draft)?;
        let linked = fs::hard_link(draft.as_path(), path.as_path());
        let _ = fs::remove_file(draft.as_path());
        let file = match linked {
            Ok(()) => file,
            Err(error) if error.kind() == ErrorKind::AlreadyExists => return Err(error),
            // The file system has no hard links.
            Err(_) => write(&path)?,
        };
        Self::heartbeat(target, token, file.into())
    }

    fn heartbeat(target: &ProjectPath, token: String, file: Arc<File>) -> io::Result<Self> {
        let (stop, stopped) = mpsc::channel();
        let interval = RETRY.max(target.timing().stale / 3);
        let beating = Arc::downgrade(&file);
        let lock = Self {
            target: target.clone(),
            token,
            file,
            _stops_heartbeat: stop,
        };
        thread::Builder::new().spawn(move || {
            while stopped.recv_timeout(interval) == Err(RecvTimeoutError::Timeout)
                && let Some(file) = beating.upgrade()
            {
                let now = SystemTime::now();
                let _ = file.set_times(fs::FileTimes::new().set_accessed(now).set_modified(now));
            }
        })?;
        Ok(lock)
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if self.is_ours() {
            let _ = fs::remove_file(self.target.with_suffix(LOCK).as_path());
        }
    }
}

impl Holder {
    fn read(file: &File) -> Option<Self> {
        let mut bytes = [0; 4096];
        let length = platform::read_at(file, &mut bytes, 0).ok()?;
        serde_json::from_slice(&bytes[..length]).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::base::error::Code;

    fn file_in(dir: &tempfile::TempDir, stale_ms: u64) -> ProjectPath {
        let timing = LockTiming {
            stale: Duration::from_millis(stale_ms),
            wait: Duration::from_millis(100),
        };
        ProjectPath::root(dir.path().to_owned(), timing).join("tasks.json")
    }

    #[test]
    fn a_holder_whose_lock_was_taken_over_neither_writes_nor_unlocks() {
        let dir = tempfile::tempdir().unwrap();
        let file = file_in(&dir, 10_000);
        let lock = file.lock().unwrap();
        let theirs = r#"{"pid":1,"ts":"","token":"theirs"}"#;
        fs::write(dir.path().join("tasks.json.lock"), theirs).unwrap();

        assert_eq!(lock.replace("{}").unwrap_err().code(), Code::Locked);
        drop(lock);
        assert_eq!(file.parent().list(|_| true).unwrap(), ["tasks.json.lock"]);
        assert_eq!(
            fs::read_to_string(dir.path().join("tasks.json.lock")).unwrap(),
            theirs
        );
    }

    #[test]
    fn the_heartbeat_keeps_a_lock_fresh() {
        let dir = tempfile::tempdir().unwrap();
        let _lock = file_in(&dir, 75).lock().unwrap();
        let held = File::open(dir.path().join("tasks.json.lock")).unwrap();
        held.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        let heartbeat = (0..1000).any(|_| {
            thread::sleep(Duration::from_millis(10));
            held.metadata().unwrap().modified().unwrap() > SystemTime::UNIX_EPOCH
        });
        assert!(heartbeat);
    }

    #[test]
    fn a_foreign_lock_is_taken_over_only_once_it_is_stale() {
        let dir = tempfile::tempdir().unwrap();
        let file = file_in(&dir, 600_000);
        let theirs = File::create(dir.path().join("tasks.json.lock")).unwrap();
        assert_eq!(file.lock().err().unwrap().code(), Code::Locked);
        theirs.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        drop(file.lock().unwrap());
        assert!(file.parent().list(|_| true).unwrap().is_empty());
    }

    #[test]
    fn a_dead_lock_that_is_dated_in_the_future_is_taken_over() {
        let dir = tempfile::tempdir().unwrap();
        let theirs = File::create(dir.path().join("tasks.json.lock")).unwrap();
        theirs
            .set_modified(SystemTime::now() + Duration::from_secs(3600))
            .unwrap();
        drop(file_in(&dir, 30).lock().unwrap());
    }

    #[test]
    fn what_a_kill_leaves_while_locking_costs_no_wait() {
        let dir = tempfile::tempdir().unwrap();
        File::create(dir.path().join("tasks.json.new.lock")).unwrap();
        let file = file_in(&dir, 600_000);
        drop(file.lock().unwrap());
        assert!(file.parent().list(|_| true).unwrap().is_empty());
    }
}
