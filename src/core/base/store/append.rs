//! Adding lines to a log.

use std::fs::File;
use std::io::{self, Write};

use super::lock::Lock;
use super::path::ProjectPath;
use crate::core::base::error::Result;
use crate::platform::{self, Sharing};

impl ProjectPath {
    /// Append records under this file's lock.
    pub fn append(&self, lines: &[String]) -> Result<()> {
        self.lock()?.append(lines)
    }

    /// As [`Self::append`]. With `again`, only those that an interrupted attempt did not write.
    pub fn add(&self, lines: &[String], again: bool) -> Result<()> {
        if !again {
            return self.append(lines);
        }
        let lock = self.lock()?;
        let mut missing = lines.to_vec();
        self.scan(|stored| {
            if let Some(index) = missing
                .iter()
                .position(|line| line.as_bytes() == stored.bytes())
            {
                missing.remove(index);
            }
            true
        })?;
        if missing.is_empty() {
            Ok(())
        } else {
            lock.append(&missing)
        }
    }

    /// Open or create this file for appending. A new one is shared as its folder is.
    pub fn open_to_append(&self) -> io::Result<File> {
        let is_new = !self.exists();
        let file = platform::open_to_append(self.as_path())?;
        // An empty, private file that we own was being created when its process died.
        let found = file.metadata()?;
        if is_new || (found.len() == 0 && Sharing::from_metadata(&found).mode == 0o600) {
            self.share_new_file(&file);
        }
        Ok(file)
    }
}

impl Lock {
    /// Append lines in one write. If the file's last line is unfinished, start a new line first.
    pub fn append(&self, lines: &[String]) -> Result<()> {
        let path = self.target();
        // A line that we could not read back would make the whole log unreadable.
        for line in lines {
            path.check_line_length(line.len(), None)?;
        }
        self.target().check_encoding()?;
        if path.exists() && platform::check_writable(path.as_path()).is_err() {
            // The log is another user's, in a shared folder. Replace it with a copy that we can
            // write.
            path.check_writable()?;
            self.rewrite_lines(|_| Ok(None))?;
        }
        self.fence()?;
        let is_new = !path.exists();
        path.modify("append to", |_| add_lines(&path.open_to_append()?, lines))?;
        if is_new {
            path.parent().sync_dir()
        } else {
            Ok(())
        }
    }
}

fn add_lines(mut file: &File, lines: &[String]) -> io::Result<()> {
    let length = file.metadata()?.len();
    let mut last = [b'\n'];
    if length > 0 {
        platform::read_at(file, &mut last, length - 1)?;
    }
    let lead = if last == [b'\n'] { "" } else { "\n" };
    let text = format!("{lead}{}\n", lines.join("\n"));
    let written = file.write(text.as_bytes())?;
    if let Err(error) = file.write_all(&text.as_bytes()[written..]) {
        // Take back half a line, unless someone who takes no lock has written after it.
        if file.metadata()?.len() == length + written as u64 {
            file.set_len(length)?;
        }
        return Err(error);
    }
    file.sync_data()
}
