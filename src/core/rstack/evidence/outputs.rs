//! The files in some stages' folders. Whatever cannot be shown is still named.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use walkdir::WalkDir;

use crate::core::base::digest::Digest;
use crate::core::base::error::Result;
use crate::core::base::store::{ProjectPath, Stage, json};
use crate::core::rstack::checkpoints::ChangeKind;
use crate::core::rstack::code::PinnedFile;
use crate::core::rstack::content::{self, Content, Difference, SHOWN_BYTES};
use crate::core::rstack::run::Run;
use crate::core::trust::journal::Pins;

/// The most text that is shown of all the files together.
const SHOWN_IN_ALL: u64 = 4 * SHOWN_BYTES;
/// A longer file would hold up every listing. It is pinned by its length.
const HASHED_BYTES: u64 = 1 << 30;
/// The most files of which an answer keeps a copy.
const KEPT_FILES: usize = 200;
/// Stands for the work tree in a list of files.
const CODE: &str = "the code";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outputs {
    pub stages: Vec<Stage>,
    pub files: Vec<Output>,
    /// For a release: the digest of the list of the work tree's files.
    pub code: Option<Digest>,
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
            code: None,
        }
    }

    pub fn sha256(&self) -> Digest {
        Digest::of(self.list())
    }

    /// Whether there is nothing to pin.
    pub fn is_empty(&self) -> bool {
        self.stages.is_empty() && self.code.is_none()
    }

    /// Keep what a later diff needs, and give what the journal records.
    pub fn pin(&self, run: &Run) -> Result<Option<Pins>> {
        if self.is_empty() {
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
        run.project.answered_files().add_text(&self.list())?;
        if self.code.is_some() {
            run.project
                .answered_files()
                .add_text(&json::compact(&run.snapshot.code()?.files))?;
        }
        Ok(Some(Pins {
            stages: self.stages.clone(),
            sha256: self.sha256(),
            code: self.code,
        }))
    }

    /// Whether a file of the pinned stages is no longer as it was.
    pub fn have_changed(run: &Run, pins: &Pins) -> bool {
        Self::as_pinned(run, pins).sha256() != pins.sha256
    }

    /// How each file of the pinned stages differs from what was pinned.
    pub fn changes_since(run: &Run, pins: &Pins) -> Vec<Difference> {
        let now = Self::as_pinned(run, pins);
        if now.sha256() == pins.sha256 {
            return Vec::new();
        }
        let describe = |path: &str, old: Option<&PinnedFile>, new: Option<&PinnedFile>| {
            let is_now = new
                .and_then(|file| file.instead.as_ref())
                .map(|what| format!("it is now {what}"));
            let was = old
                .and_then(|file| file.instead.as_ref())
                .map(|what| format!("it was {what}"));
            let digest = |file: Option<&PinnedFile>| file?.sha256;
            match (is_now.or(was), run.project.root.join_stored(path)) {
                (None, Some(file)) => {
                    Difference::between(run.project, &file, digest(old), digest(new))
                }
                (note, _) => Difference::unseen(path, ChangeKind::Changed, note),
            }
        };
        let stages = run.dir.join("artifacts/stages").to_string();
        compare_lists(run, &stages, pins.sha256, &now.pinned_files(), describe)
    }

    /// Which files of the work tree differ from what was pinned.
    pub fn code_changes_since(run: &Run, pins: &Pins) -> Vec<Difference> {
        let Some(pinned) = pins.code else {
            return Vec::new();
        };
        match run.snapshot.code() {
            Ok(code) if code.sha256 == pinned => Vec::new(),
            Ok(code) => compare_lists(run, CODE, pinned, &code.files, |path, old, new| {
                Difference::unseen(path, ChangeKind::between(old, new), None)
            }),
            Err(error) => vec![Difference::unseen(
                CODE,
                ChangeKind::Changed,
                Some(error.to_string()),
            )],
        }
    }

    fn as_pinned(run: &Run, pins: &Pins) -> Self {
        Self {
            code: pins.code,
            ..Self::read(run, &pins.stages, false)
        }
    }

    fn pinned_files(&self) -> Vec<PinnedFile> {
        let pin = |file: &Output| PinnedFile {
            path: file.path.clone(),
            sha256: file.sha256,
            instead: file.instead.clone(),
        };
        let code = self.code.map(|sha256| PinnedFile {
            path: CODE.to_owned(),
            sha256: Some(sha256),
            instead: None,
        });
        self.files.iter().map(pin).chain(code).collect()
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

/// Describe each file that differs between the list that was kept under `before`, and `now`.
fn compare_lists(
    run: &Run,
    whole: &str,
    before: Digest,
    now: &[PinnedFile],
    describe: impl Fn(&str, Option<&PinnedFile>, Option<&PinnedFile>) -> Difference,
) -> Vec<Difference> {
    let kept = run.project.answered_files().text(before);
    let Some(before) = kept.and_then(|list| json::parse::<Vec<PinnedFile>>(&list).ok()) else {
        let note = "something in it has changed; the list of what was pinned is gone, so there is no telling what";
        return vec![Difference::unseen(
            whole,
            ChangeKind::Changed,
            Some(note.to_owned()),
        )];
    };
    let mut pairs = BTreeMap::<&str, [Option<&PinnedFile>; 2]>::new();
    for (side, files) in [before.as_slice(), now].into_iter().enumerate() {
        for file in files {
            pairs.entry(&file.path).or_default()[side] = Some(file);
        }
    }
    let differing = pairs.into_iter().filter(|(_, [old, new])| old != new);
    differing
        .map(|(path, [old, new])| describe(path, old, new))
        .collect()
}
