//! A log of bounded size, which many processes add to at once.

use std::io::Write;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{ProjectPath, json};
use crate::core::base::error::Result;
use crate::platform;

/// A full file is set aside in place of the one before, so there are never more than two.
pub struct RollingLog {
    pub path: ProjectPath,
    pub file_bytes: u64,
}

impl RollingLog {
    pub fn add(&self, entry: &impl Serialize) -> Result<()> {
        self.path.modify("append to", |path| {
            let mut file = self.path.open_to_append()?;
            // A full disk may have left half a line.
            file.write_all(format!("\n{}", json::compact(entry)).as_bytes())?;
            let is_full = file.metadata()?.len() > self.file_bytes;
            if is_full
                && fs2::FileExt::try_lock_exclusive(&file).is_ok()
                && platform::is_same_file(path, &file)
            {
                std::fs::rename(path, self.earlier().as_path())?;
            }
            Ok(())
        })
    }

    /// Read the log's records, oldest first.
    pub fn read<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        let mut entries = Vec::new();
        for path in [&self.earlier(), &self.path] {
            if let Some((file, length)) = path.open()? {
                let bytes = platform::read_start(&file, length.min(2 * self.file_bytes) as usize)
                    .map_err(|error| path.io_error("read", error))?;
                entries.extend(
                    bytes
                        .split(|byte| *byte == b'\n')
                        .filter_map(|line| serde_json::from_slice(line).ok()),
                );
            }
        }
        Ok(entries)
    }

    fn earlier(&self) -> ProjectPath {
        self.path.with_suffix(".1")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_the_latest_entries_and_no_more_than_two_files_of_them() {
        let folder = tempfile::tempdir().unwrap();
        let log = RollingLog {
            path: ProjectPath::anywhere(&folder.path().canonicalize().unwrap().join("log")),
            file_bytes: 100,
        };
        for number in 1000..2000 {
            log.add(&number).unwrap();
        }
        let kept: Vec<u32> = log.read().unwrap();
        assert!((20..=42).contains(&kept.len()));
        assert_eq!(kept, Vec::from_iter(2000 - kept.len() as u32..2000));
    }
}
