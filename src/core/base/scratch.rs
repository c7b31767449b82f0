//! Private temporary folders, which do not outlast a killed process for long.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use fs2::FileExt;
use tempfile::TempDir;

use crate::platform::{self, Sharing};

const PREFIX: &str = "rstackctl-scratch-";

/// A temporary folder. Its process holds an `flock` on it, so an unlocked folder was left by a
/// crash.
pub struct Scratch {
    folder: TempDir,
    _held: File,
}

impl Scratch {
    pub fn new() -> io::Result<Self> {
        remove_stale_files(&tempfile::env::temp_dir());
        loop {
            let folder = tempfile::Builder::new().prefix(PREFIX).tempdir()?;
            // Another process may take it for stale until it is held.
            let held = match platform::open_folder(folder.path()) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                held => held?,
            };
            // Where folders cannot be locked, none is ever cleared.
            let _ = FileExt::lock_exclusive(&held);
            if platform::is_same_file(folder.path(), &held) {
                platform::set_mode(folder.path(), 0o700)?;
                return Ok(Self {
                    folder,
                    _held: held,
                });
            }
        }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

fn remove_stale_files(around: &Path) {
    for entry in fs::read_dir(around).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(PREFIX)
            && let Ok(folder) = platform::open_folder(&entry.path())
            && folder
                .metadata()
                .is_ok_and(|found| Sharing::from_metadata(&found).user == platform::user_id())
            && FileExt::try_lock_exclusive(&folder).is_ok()
        {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
