//! Taking in the copies that format 3 made.
//!
//! Each was a folder with `copy.json`, and `data`, which held the files' bytes one after another.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use serde::Deserialize;

use super::change::{FileChange, FileKind, SavedCall, Version};
use super::store::SaveStore;
use super::stored_path::StoredPath;
use crate::core::base::error::Result;
use crate::core::base::store::ProjectPath;
use crate::core::base::time::Time;
use crate::core::mask::{Masker, Syntax};
use crate::platform;

#[derive(Deserialize)]
struct Copy {
    reference: String,
    at: Time,
    folder: String,
    text: String,
    commands: Vec<String>,
    files: Vec<CopiedFile>,
    folders: BTreeMap<StoredPath, u32>,
    empty_folders: Vec<StoredPath>,
}

#[derive(Deserialize)]
struct CopiedFile {
    path: StoredPath,
    mode: u32,
    is_link: bool,
    offset: u64,
    bytes: u64,
}

impl SaveStore {
    /// Move each copy into the store, oldest first. The copies are deleted only once all are logged and on the disk.
    pub(super) fn take_in_format_3(&mut self) -> Result<()> {
        let all = self.user.path("copies");
        if !all.exists() {
            return Ok(());
        }
        let read = |name: String| {
            Some((
                all.join(&name)
                    .join("copy.json")
                    .read_json::<Copy>()
                    .ok()??,
                all.join(name),
            ))
        };
        let mut copies = Vec::from_iter(all.list(|_| true)?.into_iter().filter_map(read));
        copies.sort_by_key(|(copy, _)| copy.at);
        for (copy, folder) in copies {
            let call = self.call_from_copy(copy, &folder.join("data"))?;
            self.append(call)?;
        }
        platform::sync_file_systems();
        all.remove()
    }

    fn call_from_copy(&mut self, copy: Copy, data: &ProjectPath) -> Result<SavedCall> {
        let mut versions = BTreeMap::from_iter(
            copy.empty_folders
                .into_iter()
                .map(|path| (path, Version::folder(0o755))),
        );
        // Each folder above a file was noted, and only those that have gone need to come back.
        versions.extend(
            copy.folders
                .into_iter()
                .filter(|(path, _)| !path.0.exists())
                .map(|(path, mode)| (path, Version::folder(mode | 0o700))),
        );
        for CopiedFile {
            path,
            mode,
            is_link,
            offset,
            bytes,
        } in copy.files
        {
            let content = File::open(data.as_path())
                .and_then(|mut file| file.seek(SeekFrom::Start(offset)).map(|_| file));
            let is_whole = data
                .as_path()
                .metadata()
                .is_ok_and(|found| found.len() >= offset + bytes);
            let sha256 = match content {
                Ok(file) if is_whole => Some(self.save(file.take(bytes))?),
                _ => None,
            };
            versions.insert(
                path,
                Version {
                    kind: if is_link {
                        FileKind::Link
                    } else {
                        FileKind::File
                    },
                    mode,
                    bytes,
                    sha256,
                    ..Version::default()
                },
            );
        }
        let changes = versions.into_iter().map(|(path, version)| FileChange {
            path,
            before: Some(version),
            after: None,
            was_own: false,
        });
        Ok(SavedCall {
            reference: copy.reference,
            at: copy.at,
            folder: StoredPath(copy.folder.into()),
            text: Masker::default().mask(&copy.text, Syntax::Shell),
            commands: copy.commands,
            changes: changes.collect(),
            is_exact: true,
            is_format_3: true,
            ..SavedCall::default()
        })
    }
}
