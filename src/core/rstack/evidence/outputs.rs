//! The files in some stages' folders. Whatever cannot be shown is still named.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::core::base::digest::Digest;
use crate::core::base::error::Result;
use crate::core::base::store::{ProjectPath, Stage, json};
use crate::core::rstack::checkpoints::ChangeKind;
use crate::core::rstack::content::{self, Content, Difference, SHOWN_BYTES};
use crate::core::rstack::run::Run;
use crate::core::trust::journal::Pins;

/// The most text that is shown of all the files together.
const SHOWN_IN_ALL: u64 = 4 * SHOWN_BYTES;
/// A longer file would hold up every listing. It is pinned by its length.
const HASHED_BYTES: u64 = 1 << 30;
/// The most files of which an answer keeps a copy.
const KEPT_FILES: usize = 200;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outputs {
    pub stages: Vec<Stage>,
    pub files: Vec<Output>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Output {
    /// Relative to the project.
    pub path: String,
    pub stage_id: Stage,
    /// Null for a link, and for what could not be read.
    pub sha256: Option<Digest>,
    pub bytes: Option<u64>,
    /// Null for a file that is not shown.
    pub text: Option<String>,
    /// Why the text is absent or incomplete.
    pub note: Option<String>,
    /// What is pinned of something that has no digest.
    #[serde(skip)]
    instead: Option<String>,
}

/// One line of the list that `evidence_sha256` is the digest of.
#[derive(PartialEq, Serialize, Deserialize)]
struct PinnedOutput {
    path: String,
    sha256: Option<Digest>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    instead: Option<String>,
}

impl Outputs {
    pub fn read(run: &Run, stages: &[Stage], with_text: bool) -> Self {
        let mut files = Vec::new();
        let mut room = if with_text { SHOWN_IN_ALL } else { 0 };
        for stage in stages {
            let dir = run.stage_dir(*stage);
            if dir.as_path().symlink_metadata().is_err() {
                continue;
            }
            for entry in WalkDir::new(dir.as_path())
                .follow_root_links(false)
                .sort_by_file_name()
            {
                let output = match entry {
                    Ok(entry) if entry.file_type().is_dir() => continue,
                    Ok(entry) => {
                        Output::read(&dir.join(entry.path()), *stage, room.min(SHOWN_BYTES))
                    }
                    Err(error) => Output::unread(
                        &dir.join(error.path().unwrap_or(dir.as_path())),
                        *stage,
                        "a folder that cannot be read".to_owned(),
                    ),
                };
                room =
                    room.saturating_sub(output.text.as_ref().map_or(0, |text| text.len() as u64));
                files.push(output);
            }
        }
        Self {
            stages: stages.to_vec(),
            files,
        }
    }

    pub fn sha256(&self) -> Digest {
        Digest::of(self.list())
    }

    /// Keep what a later diff needs, and give what the journal records. With no stage there is
    /// nothing to pin.
    pub fn pin(&self, run: &Run) -> Result<Option<Pins>> {
        if self.stages.is_empty() {
            return Ok(None);
        }
        for file in self
            .files
            .iter()
            .filter(|file| file.text.is_some() && file.bytes <= Some(16 * SHOWN_BYTES))
            .take(KEPT_FILES)
        {
            let path = run.project.root.join(&file.path);
            if let Some(sha256) = file.sha256
                && path.exists()
            {
                content::keep(run.project, &path, sha256)?;
            }
        }
        content::keep_text(run.project, &self.list())?;
        Ok(Some(Pins {
            stages: self.stages.clone(),
            sha256: self.sha256(),
        }))
    }

    /// How each file of the pinned stages differs from what was pinned.
    pub fn changes_since(run: &Run, pins: &Pins) -> Vec<Difference> {
        let now = Self::read(run, &pins.stages, false);
        if now.sha256() == pins.sha256 {
            return Vec::new();
        }
        let Some(before) = content::kept_text(run.project, pins.sha256)
            .and_then(|list| json::parse::<Vec<PinnedOutput>>(&list).ok())
        else {
            let note = "something in it has changed; the list of what was pinned is gone, so \
                        there is no telling what"
                .to_owned();
            return vec![Difference {
                path: run.dir.join("artifacts/stages").to_string(),
                change: ChangeKind::Changed,
                diff: None,
                note: Some(note),
            }];
        };
        let by_path = |files: Vec<PinnedOutput>| {
            files
                .into_iter()
                .map(|file| (file.path.clone(), file))
                .collect::<BTreeMap<_, _>>()
        };
        let before = by_path(before);
        let now = by_path(now.pinned_files());
        let mut changes = Vec::new();
        for path in before.keys().chain(now.keys()).collect::<BTreeSet<_>>() {
            let old = before.get(path);
            let new = now.get(path);
            if old == new {
                continue;
            }
            let instead = new
                .and_then(|file| file.instead.as_ref())
                .map(|what| format!("it is now {what}"));
            let instead = instead.or(old
                .and_then(|file| file.instead.as_ref())
                .map(|what| format!("it was {what}")));
            changes.push(match (instead, run.project.root.join_stored(path)) {
                (None, Some(file)) => Difference::of(
                    run.project,
                    &file,
                    old.and_then(|file| file.sha256),
                    new.and_then(|file| file.sha256),
                ),
                (note, _) => Difference {
                    path: path.clone(),
                    change: ChangeKind::Changed,
                    diff: None,
                    note,
                },
            });
        }
        changes
    }

    fn pinned_files(&self) -> Vec<PinnedOutput> {
        self.files
            .iter()
            .map(|file| PinnedOutput {
                path: file.path.clone(),
                sha256: file.sha256,
                instead: file.instead.clone(),
            })
            .collect()
    }

    fn list(&self) -> String {
        json::compact(&self.pinned_files())
    }
}

impl Output {
    fn read(path: &ProjectPath, stage: Stage, shown: u64) -> Self {
        if let Ok(target) = path.as_path().read_link() {
            return Self::unread(
                path,
                stage,
                format!("a symlink to {}, which is not followed", target.display()),
            );
        }
        let length = path.as_path().metadata().map_or(0, |found| found.len());
        if length > HASHED_BYTES {
            return Self::unread(
                path,
                stage,
                format!("a file of {length} bytes, too large to read"),
            );
        }
        match Content::read(path, shown) {
            Ok(Some(Content {
                bytes,
                text,
                note,
                sha256,
            })) => Self {
                path: path.to_string(),
                stage_id: stage,
                sha256: Some(sha256),
                bytes: Some(bytes),
                text,
                note,
                instead: None,
            },
            _ => Self::unread(
                path,
                stage,
                "something that cannot be read as a file".to_owned(),
            ),
        }
    }

    fn unread(path: &ProjectPath, stage_id: Stage, what: String) -> Self {
        Self {
            path: path.to_string(),
            stage_id,
            sha256: None,
            bytes: None,
            text: None,
            note: Some(what.clone()),
            instead: Some(what),
        }
    }
}
