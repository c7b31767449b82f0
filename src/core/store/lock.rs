//! RStack's lock protocol: exclusive create, token, heartbeat, takeover and fence.
//!
//! Node never calls `flock`, so the lock file alone excludes. We hold an `flock` on it as well,
//! only so that another `rstackctl` can tell at once that we have died.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use fs2::FileExt;
use serde::{Deserialize, Serialize};

use super::{ProjectPath, json};
use crate::core::digest;
use crate::core::error::{Fault, Result};
use crate::core::time::Time;
use crate::platform;

const RETRY: Duration = Duration::from_millis(25);

#[derive(Clone, Copy, Debug)]
pub struct LockTiming {
    /// A lock with no heartbeat for this long may be taken over.
    pub stale: Duration,
    /// How long to wait for a live holder.
    pub wait: Duration,
}

impl Default for LockTiming {
    fn default() -> Self {
        Self {
            stale: Duration::from_secs(10),
            wait: Duration::from_secs(15),
        }
    }
}

/// The lock on one file. Dropping it unlocks.
pub struct Lock {
    target: ProjectPath,
    path: ProjectPath,
    token: String,
    _flocked: File,
    _stops_heartbeat: mpsc::Sender<()>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Holder {
    pid: u32,
    ts: String,
    token: String,
    /// Marks the lock as ours. An `flock` says nothing about a process on another host.
    rstackctl_host: Option<String>,
}

impl ProjectPath {
    pub fn lock(&self) -> Result<Lock> {
        self.parent().create_dir()?;
        let path = self.with_suffix(".lock");
        let started = Instant::now();
        loop {
            match File::create_new(path.as_path()) {
                Ok(file) => {
                    return Lock::hold(self, &path, file).map_err(|error| {
                        let _ = fs::remove_file(path.as_path());
                        path.io_error("write", error)
                    });
                }
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                Err(error) => return Err(path.io_error("create", error)),
            }
            if started.elapsed() > self.timing().wait {
                let pid = Holder::of(&path).map_or("another process".to_owned(), |holder| {
                    format!("process {}", holder.pid)
                });
                return Err(self.error(
                    None,
                    Fault::Locked {
                        holder: pid,
                        waited: self.timing().wait,
                    },
                ));
            }
            if !take_over(&path) {
                thread::sleep(RETRY);
            }
        }
    }
}

/// Remove a lock whose holder is gone, and say whether that happened.
fn take_over(path: &ProjectPath) -> bool {
    // Another user's lock may be closed to us. Its age still tells.
    let file = platform::open_to_read(path.as_path()).ok();
    // Holding the flock also stops two of us from both taking over, the second removing the first's
    // new lock.
    let flocked = file.as_ref().map(FileExt::try_lock_exclusive);
    if matches!(&flocked, Some(Err(error)) if error.kind() == ErrorKind::WouldBlock) {
        return false;
    }
    let is_ours = file
        .as_ref()
        .and_then(Holder::read)
        .is_some_and(|holder| holder.rstackctl_host == Some(platform::host_name()));
    let Ok(metadata) = file
        .as_ref()
        .map_or_else(|| path.as_path().metadata(), File::metadata)
    else {
        return false;
    };
    let age = metadata
        .modified()
        .ok()
        .and_then(|beat| beat.elapsed().ok());
    let is_gone = (is_ours && matches!(flocked, Some(Ok(()))))
        || age.is_some_and(|age| age >= path.timing().stale);
    let aside = path.with_suffix(&format!(".stale.{}", std::process::id()));
    is_gone
        && platform::names(path.as_path(), &metadata)
        && fs::rename(path.as_path(), aside.as_path())
            .and_then(|()| fs::remove_file(aside.as_path()))
            .is_ok()
}

impl Lock {
    pub fn target(&self) -> &ProjectPath {
        &self.target
    }

    /// Fail unless the lock is still ours.
    pub(super) fn fence(&self) -> Result<()> {
        if Holder::is(&self.path, &self.token) {
            return Ok(());
        }
        Err(self.target.error(None, Fault::LockLost))
    }

    fn hold(target: &ProjectPath, path: &ProjectPath, mut file: File) -> io::Result<Self> {
        let (pid, now) = (std::process::id(), Time::now());
        let token = format!("{pid}.{}.{}", now.0, digest::random::<4>());
        let rstackctl_host = FileExt::lock_exclusive(&file)
            .is_ok()
            .then(platform::host_name);
        file.write_all(
            json::compact(&Holder {
                pid,
                ts: now.to_string(),
                token: token.clone(),
                rstackctl_host,
            })
            .as_bytes(),
        )?;

        let (stop, stopped) = mpsc::channel();
        let (beating, own_token) = (path.clone(), token.clone());
        thread::Builder::new().spawn(move || {
            while stopped.recv_timeout(RETRY.max(beating.timing().stale / 3))
                == Err(RecvTimeoutError::Timeout)
            {
                if let Ok(Some((file, _))) = beating.open()
                    && Holder::read(&file).is_some_and(|holder| holder.token == own_token)
                {
                    let now = SystemTime::now();
                    let _ =
                        file.set_times(fs::FileTimes::new().set_accessed(now).set_modified(now));
                }
            }
        })?;
        Ok(Self {
            target: target.clone(),
            path: path.clone(),
            token,
            _flocked: file,
            _stops_heartbeat: stop,
        })
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if Holder::is(&self.path, &self.token) {
            let _ = fs::remove_file(self.path.as_path());
        }
    }
}

impl Holder {
    fn read(file: &File) -> Option<Self> {
        json::parse(&io::read_to_string(file.take(4096)).ok()?).ok()
    }

    fn of(path: &ProjectPath) -> Option<Self> {
        Self::read(&path.open().ok()??.0)
    }

    fn is(path: &ProjectPath, token: &str) -> bool {
        Self::of(path).is_some_and(|holder| holder.token == token)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::error::Code;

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
        let beat = (0..1000).any(|_| {
            thread::sleep(Duration::from_millis(10));
            held.metadata().unwrap().modified().unwrap() > SystemTime::UNIX_EPOCH
        });
        assert!(beat);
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
}
