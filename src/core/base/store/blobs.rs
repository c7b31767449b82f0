//! A store of content by digest: one file for each distinct content, named by its SHA-256.

use std::fs::{self, File};
use std::io;
use std::io::Read;

use super::ProjectPath;
use crate::core::base::digest::{self, Digest};
use crate::core::base::error::{Error, Result};
use crate::platform::Sharing;

pub struct BlobStore {
    pub folder: ProjectPath,
}

impl BlobStore {
    pub fn path(&self, digest: Digest) -> ProjectPath {
        self.folder.join(digest.to_string())
    }

    /// Whether the blob is there and undamaged.
    pub fn contains(&self, digest: Digest) -> bool {
        self.path(digest)
            .sha256()
            .is_ok_and(|found| found == Some(digest))
    }

    /// Store a file's content, and fail unless it has this digest. `source` names the file in that error.
    pub fn add(
        &self,
        content: impl Read,
        expected: Digest,
        sharing: Sharing,
        source: &ProjectPath,
    ) -> Result<()> {
        let blob = self.path(expected);
        blob.replace_shared(sharing, |file| {
            let (_, digest) =
                digest::copy(content, file).map_err(|error| blob.io_error("write", error))?;
            if digest == expected {
                Ok(())
            } else {
                Err(Error::changed(source))
            }
        })
    }

    /// Store content without waiting for the disk, and give its digest with the number of bytes that the store grew by.
    /// The caller must hold a lock, since there is one temporary name.
    pub fn add_unsynced(&self, content: impl Read) -> Result<(Digest, u64)> {
        let temporary = self.folder.join("writing");
        let written = temporary.modify("write", |path| {
            digest::copy(content, &mut File::create(path)?)
        });
        let (bytes, digest) =
            written.inspect_err(|_| drop(fs::remove_file(temporary.as_path())))?;
        if self.contains(digest) {
            temporary.modify("remove", |path| fs::remove_file(path))?;
            return Ok((digest, 0));
        }
        self.path(digest)
            .modify("write", |path| fs::rename(temporary.as_path(), path))?;
        Ok((digest, bytes))
    }

    /// Fails if the blob is missing or damaged.
    pub fn read(&self, digest: Digest) -> io::Result<Vec<u8>> {
        let content = fs::read(self.path(digest).as_path())?;
        if Digest::of(&content) == digest {
            Ok(content)
        } else {
            Err(io::Error::other("its saved content is damaged"))
        }
    }

    pub fn add_text(&self, text: &str) -> Result<()> {
        let digest = Digest::of(text);
        if self.contains(digest) {
            Ok(())
        } else {
            self.path(digest).replace(text)
        }
    }

    /// `None` if the blob is missing, damaged or not text.
    pub fn text(&self, digest: Digest) -> Option<String> {
        let text = self.path(digest).text().ok()??;
        (Digest::of(&text) == digest).then_some(text)
    }
}
