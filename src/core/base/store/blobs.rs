//! A store of content by digest: one file for each distinct content, named by its SHA-256.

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
