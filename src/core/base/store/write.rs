//! Writes that survive a crash: a file is replaced whole or not at all, and always synced.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use walkdir::WalkDir;

use super::edit::Document;
use super::lock::Lock;
use super::path::ProjectPath;
use crate::core::base::error::{Fault, Result};
use crate::platform::{self, Sharing};

pub const TEMPORARY: &str = ".tmp.0";

/// Free space wanted beyond what a change is known to need.
const SPARE_BYTES: u64 = 1 << 20;

/// Marks a moment at which the tests crash the program or fill the disk.
pub fn fail_point() -> io::Result<()> {
    #[cfg(all(feature = "failpoints", debug_assertions))]
    fail::fail_point!("write", |fault: Option<String>| match fault.as_deref() {
        Some("crash") => std::process::exit(137),
        _ => Err(ErrorKind::StorageFull.into()),
    });
    Ok(())
}

impl ProjectPath {
    /// Apply `action` to this path, after checking that no symlink leads to it. `verb` names the
    /// action in an error.
    pub fn modify<T>(
        &self,
        verb: &'static str,
        action: impl FnOnce(&Path) -> io::Result<T>,
    ) -> Result<T> {
        self.refuse_symlinks()?;
        fail_point()
            .and_then(|()| action(self.as_path()))
            .map_err(|error| self.io_error(verb, error))
    }

    /// Create this folder and any above it, each shared as the one around it is.
    pub fn create_dir(&self) -> Result<()> {
        if self.as_path().is_dir() {
            return self.refuse_symlinks();
        }
        let parent = self.parent();
        parent.create_dir()?;
        self.modify("create", |path| match fs::create_dir(path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists && path.is_dir() => Ok(()),
            Ok(()) if self.is_state() => {
                let around = parent.sharing()?;
                around
                    .for_folder()
                    .apply(&platform::open_folder(path)?, around);
                Ok(())
            }
            made => made,
        })
    }

    /// Remove this file or folder, if it is there.
    pub fn remove(&self) -> Result<()> {
        match self.as_path().symlink_metadata() {
            Err(_) => Ok(()),
            Ok(found) if found.is_dir() => self.modify("remove", |path| {
                for folder in WalkDir::new(path)
                    .into_iter()
                    .flatten()
                    .filter(|entry| entry.file_type().is_dir())
                {
                    let _ = self.join(folder.path()).open_to_owner();
                }
                fs::remove_dir_all(path)
            }),
            Ok(_) => self.modify("remove", |path| fs::remove_file(path)),
        }
    }

    /// Keep all of this folder out of git. The file that says so ignores itself too, so that
    /// `git stash -u` leaves it.
    pub fn ignore_in_git(&self) -> Result<()> {
        if self.is_ignored_in_git() {
            Ok(())
        } else {
            self.join(".gitignore").replace("*\n")
        }
    }

    pub fn is_ignored_in_git(&self) -> bool {
        self.join(".gitignore").exists()
    }

    /// Make this folder writable, if it is read-only and the user owns it.
    pub fn open_to_owner(&self) -> io::Result<()> {
        if platform::check_writable(self.as_path()).is_ok() {
            return Ok(());
        }
        platform::set_mode(self.as_path(), self.sharing()?.mode | 0o700)
    }

    /// Replace a file that RStack writes without a lock.
    pub fn replace(&self, text: &str) -> Result<()> {
        self.replace_with(|file| self.write_text(file, text))
    }

    /// Fill a temporary file, sync it, and rename it over this path.
    pub fn replace_with(&self, fill: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
        self.replace_as(None, fill, || Ok(()))
    }

    /// As [`Self::replace_with`], for a file that is shared otherwise than its folder.
    pub fn replace_shared(
        &self,
        sharing: Sharing,
        fill: impl FnOnce(&mut File) -> Result<()>,
    ) -> Result<()> {
        self.replace_as(Some(sharing), fill, || Ok(()))
    }

    /// Change a JSON file under its lock. `empty` stands for a file that does not exist yet.
    pub fn edit<T>(
        &self,
        empty: &str,
        change: impl FnOnce(&mut Document) -> Result<T>,
    ) -> Result<T> {
        let lock = self.lock()?;
        let mut document = Document::read(self, empty)?;
        let result = change(&mut document)?;
        lock.replace(document.text())?;
        Ok(result)
    }

    /// Fail now, before anything is written, if this file could not be written later.
    pub fn check_writable(&self) -> Result<()> {
        self.refuse_symlinks()?;
        // Another user's file can be replaced from its folder, unless it is meant to be read-only.
        if self.open()?.is_some()
            && self
                .sharing()
                .is_ok_and(|sharing| sharing.mode & 0o200 == 0)
        {
            platform::check_writable(self.as_path())
                .map_err(|error| self.io_error("write", error))?;
        }
        let mut folder = self.parent();
        while !folder.exists() {
            folder = folder.parent();
        }
        platform::check_writable(folder.as_path())
            .map_err(|error| folder.io_error("write in", error))
    }

    /// Fail now if this folder's disk cannot take `bytes` more.
    pub fn check_space(&self, bytes: u64) -> Result<()> {
        let free = fs2::available_space(self.as_path())
            .map_err(|error| self.io_error("measure", error))?;
        let needed = bytes.saturating_add(SPARE_BYTES);
        if free < needed {
            let cause = format!(
                "the disk has {} KiB free and {} KiB are needed",
                free >> 10,
                needed >> 10
            );
            return Err(self.io_error("write in", io::Error::new(ErrorKind::StorageFull, cause)));
        }
        Ok(())
    }

    /// Give this file another name, in a folder that is made if need be.
    pub fn move_to(&self, to: &Self) -> Result<()> {
        to.parent().create_dir()?;
        self.modify("move", |path| fs::rename(path, to.as_path()))
    }

    /// Whether a living process holds an `flock` on this file.
    pub fn is_held(&self) -> bool {
        let Ok(Some((file, _))) = self.open() else {
            return false;
        };
        // A file that has just been replaced or removed had a living owner.
        fs2::FileExt::try_lock_shared(&file).is_err()
            || !platform::is_same_file(self.as_path(), &file)
    }

    /// Replace this file, and hold an `flock` on it for as long as the result stays open.
    pub fn replace_and_hold(&self, text: &str) -> Result<File> {
        let mut held = None;
        self.replace_with(|file| {
            let locked = fs2::FileExt::lock_exclusive(file).and_then(|()| file.try_clone());
            held = Some(locked.map_err(|error| self.io_error("write", error))?);
            self.write_text(file, text)
        })?;
        Ok(held.expect("the file was written"))
    }

    /// Make the entries of this folder durable.
    pub fn sync_dir(&self) -> Result<()> {
        File::open(self.as_path())
            .and_then(|dir| dir.sync_all())
            .map_err(|error| self.io_error("sync", error))
    }

    /// The temporary name for this file, in the form that the Hub cleans up. The name never varies,
    /// so the next write replaces what a crash left. Its 0 cannot be the id of one of RStack's
    /// processes.
    pub fn temporary(&self) -> Self {
        self.with_suffix(TEMPORARY)
    }

    pub fn sharing(&self) -> io::Result<Sharing> {
        Ok(Sharing::from_metadata(&self.as_path().metadata()?))
    }

    pub fn share_new_file(&self, file: &File) {
        if let Ok(around) = self.parent().sharing() {
            around.for_file().apply(file, around);
        }
    }

    fn replace_as(
        &self,
        sharing: Option<Sharing>,
        fill: impl FnOnce(&mut File) -> Result<()>,
        fence: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let folder = self.parent();
        let temporary = self.temporary();
        folder.create_dir()?;
        let around = folder
            .sharing()
            .map_err(|error| folder.io_error("read", error))?;
        let mut file = self.modify("write", |_| {
            let _ = fs::remove_file(temporary.as_path());
            platform::create_private(temporary.as_path())
        })?;
        sharing
            .or(self.sharing().ok())
            .unwrap_or(around.for_file())
            .apply(&file, around);
        let replace = |file: &mut File| {
            fill(file)?;
            file.sync_all()
                .map_err(|error| self.io_error("write", error))?;
            fence()?;
            if !platform::is_same_file(temporary.as_path(), file) {
                return Err(self.error(None, Fault::LockLost));
            }
            self.modify("replace", |path| fs::rename(temporary.as_path(), path))
        };
        if let Err(error) = replace(&mut file) {
            if platform::is_same_file(temporary.as_path(), &file) {
                let _ = fs::remove_file(temporary.as_path());
            }
            return Err(error);
        }
        folder.sync_dir()
    }

    pub fn write_text(&self, file: &mut File, text: &str) -> Result<()> {
        file.write_all(text.as_bytes())
            .map_err(|error| self.io_error("write", error))
    }
}

impl Lock {
    pub fn replace(&self, text: &str) -> Result<()> {
        self.replace_with(|file| self.target().write_text(file, text))
    }

    pub fn replace_with(&self, fill: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
        self.target().replace_as(None, fill, || self.fence())
    }
}
