//! Writes that survive a crash: a file is replaced whole or not at all, and always synced.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};

use super::{Document, Lock, ProjectPath};
use crate::core::digest;
use crate::core::error::Result;
use crate::platform;

/// Free space wanted beyond what a change is known to need.
const SPARE_BYTES: u64 = 1 << 20;

/// Marks a moment at which the tests crash the program or fill the disk.
pub fn fail_point() -> io::Result<()> {
    #[cfg(all(feature = "failpoints", debug_assertions))]
    fail::fail_point!("write", |fault: Option<String>| match fault.as_deref() {
        Some("crash") => std::process::exit(137),
        _ => Err(io::ErrorKind::StorageFull.into()),
    });
    Ok(())
}

impl ProjectPath {
    /// Do one thing to this path, which no symlink may lead to.
    pub fn modify<T>(
        &self,
        verb: &'static str,
        action: impl FnOnce(&std::path::Path) -> io::Result<T>,
    ) -> Result<T> {
        self.refuse_symlinks()?;
        fail_point()
            .and_then(|()| action(self.as_path()))
            .map_err(|error| self.io_error(verb, error))
    }

    pub fn create_dir(&self) -> Result<()> {
        if self.as_path().is_dir() {
            return self.refuse_symlinks();
        }
        self.modify("create", |path| fs::create_dir_all(path))
    }

    /// Remove this file or folder, if it is there.
    pub fn remove(&self) -> Result<()> {
        match self.as_path().symlink_metadata() {
            Err(_) => Ok(()),
            Ok(found) if found.is_dir() => self.modify("remove", |path| fs::remove_dir_all(path)),
            Ok(_) => self.modify("remove", |path| fs::remove_file(path)),
        }
    }

    /// Replace a file that RStack writes without a lock.
    pub fn replace(&self, text: &str) -> Result<()> {
        self.replace_with(|file| self.write_text(file, text))
    }

    /// Fill a new file beside this one, sync it, and rename it into place.
    pub fn replace_with(&self, fill: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
        self.replace_fenced(fill, || Ok(()))
    }

    /// Append records under this file's lock.
    pub fn append(&self, lines: &[String]) -> Result<()> {
        self.lock()?.append(lines)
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
        if self.open()?.is_some() {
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
            return Err(self.io_error(
                "write in",
                io::Error::new(io::ErrorKind::StorageFull, cause),
            ));
        }
        Ok(())
    }

    /// Make the entries of this folder durable.
    pub fn sync_dir(&self) -> Result<()> {
        File::open(self.as_path())
            .and_then(|dir| dir.sync_all())
            .map_err(|error| self.io_error("sync", error))
    }

    /// A name beside this one, of the form that the Hub sweeps up after a crash.
    pub fn temporary(&self) -> Self {
        let unique = u32::from_str_radix(&digest::random::<4>(), 16).unwrap_or_default();
        self.with_suffix(&format!(".tmp.{}.{unique}", std::process::id()))
    }

    fn replace_fenced(
        &self,
        fill: impl FnOnce(&mut File) -> Result<()>,
        fence: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        self.parent().create_dir()?;
        let temporary = self.temporary();
        let mut file = self.modify("write", |_| File::create_new(temporary.as_path()))?;
        let replace = || {
            if let Ok(old) = self.as_path().metadata() {
                platform::inherit(&file, &old).map_err(|error| self.io_error("write", error))?;
            }
            fill(&mut file)?;
            file.sync_all()
                .map_err(|error| self.io_error("write", error))?;
            fence()?;
            self.modify("replace", |path| fs::rename(temporary.as_path(), path))
        };
        replace().inspect_err(|_| drop(fs::remove_file(temporary.as_path())))?;
        self.parent().sync_dir()
    }

    fn write_text(&self, file: &mut File, text: &str) -> Result<()> {
        file.write_all(text.as_bytes())
            .map_err(|error| self.io_error("write", error))
    }
}

impl Lock {
    pub fn replace(&self, text: &str) -> Result<()> {
        self.replace_with(|file| self.target().write_text(file, text))
    }

    pub fn replace_with(&self, fill: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
        self.target().replace_fenced(fill, || self.fence())
    }

    /// Add lines in one write. After a torn last line they start on a line of their own.
    pub fn append(&self, lines: &[String]) -> Result<()> {
        // A line that we could not read back would make the whole log unreadable.
        lines
            .iter()
            .try_for_each(|line| self.target().check_line_length(line.len(), None))?;
        self.ensure_utf8()?;
        self.fence()?;
        let is_new = self.target().modify("append to", |path| {
            let mut file = platform::open_to_append(path)?;
            let is_new = file.metadata()?.len() == 0;
            let mut last = [b'\n'];
            if !is_new {
                file.seek(SeekFrom::End(-1))?;
                file.read_exact(&mut last)?;
            }
            let lead = if last == [b'\n'] { "" } else { "\n" };
            file.write_all(format!("{lead}{}\n", lines.join("\n")).as_bytes())?;
            file.sync_data().map(|()| is_new)
        })?;
        if is_new {
            self.target().parent().sync_dir()
        } else {
            Ok(())
        }
    }
}
