//! Getting earlier content back from the store or from git, and writing it in its place.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::change::{FileChange, FileKind, SavedCall, Version};
use super::plan::{FileAction, Step, UndoPlan};
use super::store::SaveStore;
use super::stored_path::StoredPath;
use crate::core::base::digest::{self, Digest};
use crate::core::base::error::Result;
use crate::core::base::git;
use crate::core::base::store::ProjectPath;
use crate::platform;

const GIT_LIMIT: Duration = Duration::from_secs(600);

impl SaveStore {
    /// Carry out a plan that has no conflict. It is logged first, so that `--redo` can reverse even half of it.
    pub fn apply(
        &mut self,
        plan: &UndoPlan,
        calls: &[SavedCall],
        text: String,
        is_elsewhere: bool,
    ) -> Result<()> {
        let steps = Vec::from_iter(
            plan.steps
                .iter()
                .filter(|(_, step)| step.action > FileAction::Unsaved && step.changes_file()),
        );
        let changes = steps.iter().map(|(path, step)| FileChange {
            path: StoredPath((*path).clone()),
            before: step.now.clone(),
            after: step.wanted.clone(),
            was_own: false,
        });
        let mut undo = SavedCall {
            reference: digest::random::<6>(),
            at: self.now,
            folder: calls[0].folder.clone(),
            text,
            is_exact: true,
            is_unfinished: true,
            is_partial: calls[0].is_partial,
            is_redo: !calls[0].undoes.is_empty(),
            changes: changes.collect(),
            ..SavedCall::default()
        };
        if !is_elsewhere {
            undo.undoes = calls.iter().map(|call| call.reference.clone()).collect();
        }
        while let Some(index) = self
            .status
            .open_calls
            .iter()
            .position(|open| undo.undoes.contains(&open.call.reference))
        {
            self.close(index)?;
        }
        // Writing elsewhere reverses nothing, and is logged only if `--force` replaces a file there.
        let is_logged = !is_elsewhere || steps.iter().any(|(_, step)| step.now.is_some());
        if is_logged {
            self.append(undo.clone())?;
        }

        for (path, _) in steps.iter().rev().filter(|(_, step)| step.must_go()) {
            remove(path)?;
        }
        for (path, step) in &steps {
            if let Some(wanted) = &step.wanted {
                self.write(path, wanted)?;
            }
        }
        // A folder gets its mode last, since that may forbid writing in it.
        for (path, step) in steps.iter().rev() {
            if let Some(Version {
                kind: FileKind::Folder,
                mode,
                ..
            }) = step.wanted
            {
                ProjectPath::anywhere(path)
                    .modify("set the mode of", |path| platform::set_mode(path, mode))?;
            }
        }
        for git in &plan.git {
            git.apply()?;
        }

        if is_logged {
            self.append(SavedCall {
                is_unfinished: false,
                ..undo
            })?;
        }
        self.note_undone(&Vec::from_iter(
            steps.iter().map(|(path, _)| (*path).clone()),
        ))?;
        self.commit()
    }

    /// The text of a version, for a diff. `None` if it is missing, damaged or binary.
    pub fn text(&self, version: &Version) -> Option<String> {
        String::from_utf8(self.blobs.read(version.sha256?).ok()?)
            .ok()
            .filter(|text| !text.contains('\0'))
    }

    /// Whether a version can be put back. Its content is checked against its digest.
    pub(super) fn has_content(&self, version: &Version) -> bool {
        if version.kind == FileKind::Folder {
            !version.is_left_out
        } else {
            version
                .sha256
                .is_some_and(|digest| self.blobs.contains(digest))
        }
    }

    /// Copy the call's clean versions from git to the store, so that every version has a digest.
    pub fn fetch_from_git(&mut self, call: &mut SavedCall) -> Result<()> {
        let versions = call
            .changes
            .iter_mut()
            .flat_map(|change| change.before.iter_mut().chain(&mut change.after));
        let clean = Vec::from_iter(versions.filter(|version| {
            version.is_clean
                && !version
                    .sha256
                    .is_some_and(|digest| self.blobs.path(digest).exists())
        }));
        let fetched = self.fetch_blobs(
            &call.repositories,
            clean
                .iter()
                .filter_map(|version| version.head.clone())
                .collect(),
        )?;
        for version in clean {
            version.sha256 = version
                .head
                .as_ref()
                .and_then(|id| fetched.get(id))
                .copied();
        }
        Ok(())
    }

    /// The file as it is now with the call's change taken out, or `None` if the two conflict.
    pub(super) fn merge(
        &mut self,
        call: &SavedCall,
        change: &FileChange,
        now: &Version,
    ) -> Result<Option<Version>> {
        let Some(before) = &change.before else {
            return Ok(None);
        };
        // A deleted file that is back, as after `git restore`, started again from what `HEAD` had.
        let base = match (&change.after, &before.head) {
            (Some(after), _) => after.sha256,
            (None, Some(head)) => self
                .fetch_blobs(&call.repositories, [head.clone()].into())?
                .into_values()
                .next(),
            (None, None) => None,
        };
        let (Some(ours), Some(base), Some(theirs), FileKind::File, FileKind::File) =
            (now.sha256, base, before.sha256, now.kind, before.kind)
        else {
            return Ok(None);
        };
        let mode = if change
            .after
            .as_ref()
            .is_none_or(|after| after.mode == now.mode)
        {
            before.mode
        } else {
            now.mode
        };
        if base == theirs || ours == theirs {
            return Ok(Some(Version {
                mode,
                ..now.clone()
            }));
        }
        if ours == base {
            return Ok(Some(Version {
                mode,
                ..before.clone()
            }));
        }
        if !self.blobs.contains(base) {
            return Ok(None);
        }
        let mut git = Command::new("git");
        git.current_dir("/")
            .args(["merge-file", "--stdout", "--quiet"])
            .args([ours, base, theirs].map(|digest| self.blobs.path(digest).as_path().to_owned()));
        let Some(merged) = git::run(&mut git, &[], GIT_LIMIT)
            .ok()
            .filter(|output| output.status.success())
        else {
            return Ok(None);
        };
        let bytes = merged.stdout.metadata().map_or(0, |found| found.len());
        Ok(Some(Version {
            mode,
            bytes,
            sha256: Some(self.save(merged.stdout)?),
            ..Version::default()
        }))
    }

    /// Save each of these git blobs that one of the repositories has, and give its digest by its id.
    fn fetch_blobs(
        &mut self,
        repositories: &BTreeSet<StoredPath>,
        mut ids: BTreeSet<String>,
    ) -> Result<HashMap<String, Digest>> {
        let mut fetched = HashMap::new();
        for StoredPath(repository) in repositories {
            if ids.is_empty() {
                break;
            }
            git::cat_blobs(repository, &ids, |id, _, blob| {
                fetched.insert(id.to_owned(), self.save(blob)?);
                Ok(())
            })?;
            ids.retain(|id| !fetched.contains_key(id));
        }
        Ok(fetched)
    }

    /// A file appears whole or not at all, so an undo can be run again after any failure.
    fn write(&self, path: &Path, version: &Version) -> Result<()> {
        let folder = ProjectPath::anywhere(path.parent().unwrap_or(path));
        fs::create_dir_all(folder.as_path()).map_err(|error| folder.io_error("create", error))?;
        let Some(digest) = version.sha256 else {
            return folder.modify("write in", |_| fs::create_dir_all(path));
        };
        // The name differs for each file, so that a killed undo's leftover is replaced when it is run again.
        let temporary = folder.as_path().join(format!(
            ".rstackctl-{}",
            &Digest::of(path.as_os_str().as_encoded_bytes()).to_string()[..12]
        ));
        let written = folder.modify("write in", |_| {
            let _ = fs::remove_file(&temporary);
            if version.kind == FileKind::Link {
                return platform::symlink(platform::path_of(self.blobs.read(digest)?), &temporary);
            }
            let mut file = platform::create_private(&temporary)?;
            if digest::copy(
                fs::File::open(self.blobs.path(digest).as_path())?,
                &mut file,
            )?
            .1 != digest
            {
                return Err(io::Error::other("its saved content is damaged"));
            }
            platform::set_mode(&temporary, version.mode)?;
            // A new file can be written again after a power cut, but one that is replaced would be gone.
            if path.exists() {
                file.sync_all()
            } else {
                Ok(())
            }
        });
        let renamed =
            written.and_then(|()| folder.modify("write in", |_| fs::rename(&temporary, path)));
        renamed.inspect_err(|_| drop(fs::remove_file(&temporary)))
    }
}

impl Step {
    /// Whether what is there must be removed first. A rename can replace a file or a link, but not a folder.
    fn must_go(&self) -> bool {
        let is_folder = |version: &Version| version.kind == FileKind::Folder;
        self.now.as_ref().is_some_and(|now| {
            self.wanted
                .as_ref()
                .is_none_or(|wanted| is_folder(wanted) != is_folder(now))
        })
    }
}

/// Remove a file, a link or an empty folder.
fn remove(path: &PathBuf) -> Result<()> {
    ProjectPath::anywhere(path.parent().unwrap_or(path)).modify("remove a file in", |_| {
        if path.is_dir() && !path.is_symlink() {
            fs::remove_dir(path)
        } else {
            fs::remove_file(path)
        }
    })
}
