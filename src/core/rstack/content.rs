//! The bytes behind an answer: what is shown, the copy that is kept, and what has changed since.

use std::io::{self, Read};
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use similar::TextDiff;

use crate::core::base::digest::{self, Digest};
use crate::core::base::error::{Error, Result};
use crate::core::base::store::{Project, ProjectPath, json};
use crate::core::base::words;
use crate::core::rstack::checkpoints::{ChangeKind, RestorePreview, Slot};
use crate::core::rstack::run::Run;
use crate::platform::{self, Sharing};

/// A file of any length is hashed, but only this much of it is shown.
pub const SHOWN_BYTES: u64 = 1 << 20;
/// The longest file that is compared line by line.
const COMPARED_BYTES: u64 = 16 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Content {
    pub bytes: u64,
    /// The text, unless the file cannot be shown.
    pub text: Option<String>,
    /// Why the text is absent or incomplete.
    pub note: Option<String>,
    #[serde(skip)]
    pub sha256: Digest,
}

/// How one file differs from what was last answered.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Difference {
    pub path: String,
    pub change: ChangeKind,
    /// A unified diff, where there can be one.
    pub diff: Option<String>,
    /// What the diff does not make plain, or why there is none.
    pub note: Option<String>,
}

impl Content {
    /// The text and the digest come from one reading, so what is shown is what gets signed.
    pub fn read(path: &ProjectPath, shown: u64) -> Result<Option<Self>> {
        let Some((file, _)) = path.open()? else {
            return Ok(None);
        };
        let mut start = Vec::new();
        let read = (&file)
            .take(shown)
            .read_to_end(&mut start)
            .and_then(|_| digest::copy(start.as_slice().chain(&file), io::sink()));
        let (bytes, sha256) = read.map_err(|error| path.io_error("read", error))?;
        let is_cut = bytes > shown;
        // A character that the cut fell in is no fault of the file's.
        let is_utf8 = str::from_utf8(&start)
            .err()
            .is_none_or(|error| is_cut && error.error_len().is_none());
        let mut text = Some(String::from_utf8_lossy(&start).into_owned());
        let mut notes = Vec::new();
        if path.leads_outside() {
            text = None;
            notes.push("a symlink to a file outside the project, so it is not shown".to_owned());
        } else if start.contains(&0) {
            text = None;
            notes.push(format!(
                "binary content, or text that is not UTF-8: {bytes} bytes, not shown"
            ));
        } else {
            if !is_utf8 {
                notes.push(
                    "not UTF-8: each \u{fffd} stands for bytes that cannot be shown".to_owned(),
                );
            }
            if is_cut {
                notes.push(format!(
                    "only the first {shown} of its {bytes} bytes are shown"
                ));
            }
        }
        Ok(Some(Self {
            bytes,
            text,
            note: (!notes.is_empty()).then(|| notes.join("; ")),
            sha256,
        }))
    }

    /// The text, if it is complete and has this digest.
    fn whole_text(self, digest: Digest) -> Option<String> {
        if self.sha256 == digest && self.note.is_none() {
            self.text
        } else {
            None
        }
    }
}

impl ChangeKind {
    pub fn between<T>(before: Option<T>, now: Option<T>) -> Self {
        match (before, now) {
            (None, _) => Self::Added,
            (_, None) => Self::Deleted,
            _ => Self::Changed,
        }
    }
}

impl Difference {
    pub fn unseen(path: &str, change: ChangeKind, note: Option<String>) -> Self {
        Self {
            path: path.to_owned(),
            change,
            diff: None,
            note,
        }
    }

    /// The first few, each with how it changed.
    pub fn list(all: &[Self]) -> String {
        let name = |file: &Self| {
            let path = file
                .path
                .split_once("/artifacts/stages/")
                .map_or(&*file.path, |(_, rest)| rest);
            format!("{path} {}", json::word(&file.change))
        };
        words::first_few(&Vec::from_iter(all.iter().map(name)), 5, ", ")
    }
    /// Compare the stored content whose digest is `before` with the file as it is now. Either side
    /// may be absent.
    pub fn between(
        project: &Project,
        path: &ProjectPath,
        before: Option<Digest>,
        now: Option<Digest>,
    ) -> Self {
        let text = |path: &ProjectPath, digest: Option<Digest>| match digest {
            None => Some(String::new()),
            Some(digest) => Content::read(path, COMPARED_BYTES)
                .ok()??
                .whole_text(digest),
        };
        let change = ChangeKind::between(before, now);
        let old = text(
            &before.map_or(path.clone(), |digest| project.answered_files().path(digest)),
            before,
        );
        let (diff, note) = match (old, text(path, now)) {
            (Some(old), Some(new)) => compare(&old, &new, ["answered", "now"]),
            (None, _) => (
                None,
                Some("no copy of the earlier text was kept here, so the change cannot be shown"),
            ),
            (_, None) => (
                None,
                Some(
                    "it is binary, not UTF-8, a link or over 16 MiB, so the change cannot be shown",
                ),
            ),
        };
        Self {
            path: path.to_string(),
            change,
            diff,
            note: note.map(String::from),
        }
    }
}

/// How each file's text would change in a restore, as far as there is room to show it.
pub fn restore_diffs(run: &Run, preview: &RestorePreview) -> Vec<Difference> {
    let folders = [
        run.stage_dir(preview.stage_id),
        Slot::new(run, preview.stage_id).dir,
    ];
    let text = |path: ProjectPath| {
        path.refuse_symlinks().ok()?;
        match Content::read(&path, SHOWN_BYTES).ok()? {
            Some(content) => content.note.is_none().then_some(content.text?),
            None => Some(String::new()),
        }
    };
    let mut diffs = Vec::new();
    let mut room = 4 * SHOWN_BYTES as usize;
    for file in &preview.changes {
        let read = |folder: &ProjectPath| text(folder.join_stored(&file.path)?);
        let texts = (room > 0).then(|| folders.each_ref().map(read));
        let (diff, note) = match texts {
            None => (None, Some("too much has been shown already")),
            Some([Some(old), Some(new)]) if old == new => continue,
            Some([Some(old), Some(new)]) => compare(&old, &new, ["now", "restored"]),
            _ => (
                None,
                Some("it is a folder, a link, binary or over 1 MiB, so the change cannot be shown"),
            ),
        };
        room = room.saturating_sub(diff.as_ref().map_or(0, String::len));
        diffs.push(Difference {
            path: file.path.clone(),
            change: file.change,
            diff,
            note: note.map(String::from),
        });
    }
    diffs
}

pub fn compare(
    old: &str,
    new: &str,
    [old_name, new_name]: [&str; 2],
) -> (Option<String>, Option<&'static str>) {
    let diff = TextDiff::configure()
        .timeout(Duration::from_secs(1))
        .diff_lines(old, new);
    let diff = diff.unified_diff().header(old_name, new_name).to_string();
    let is_changed = |line: &&str| line.starts_with(['+', '-']);
    let note = if diff.len() as u64 > SHOWN_BYTES {
        return (
            Some(diff[..diff.floor_char_boundary(SHOWN_BYTES as usize)].to_owned()),
            Some("only the first 1 MiB of the diff is shown"),
        );
    } else if old.split_whitespace().eq(new.split_whitespace()) {
        Some("only spaces, tabs or line endings differ")
    } else if diff
        .split('\n')
        .filter(is_changed)
        .any(|line| !line.is_ascii())
    {
        Some("the changed lines hold characters outside ASCII, and different ones can look alike")
    } else {
        None
    };
    ((!diff.is_empty()).then_some(diff), note)
}

/// Keep a copy of the file, and fail unless it still has the digest that was shown.
pub fn keep(project: &Project, path: &ProjectPath, sha256: Digest) -> Result<()> {
    let blobs = project.answered_files();
    // A link could otherwise have the operator copy one of their own secrets to where an agent can
    // read it.
    if path.leads_outside() || blobs.contains(sha256) {
        return Ok(());
    }
    let (source, length) = path.open()?.ok_or_else(|| Error::changed(path))?;
    project.state("").check_space(length)?;
    // The copy must be no easier to read than the file, or than whatever a link leads to.
    let unreadable = |error| path.io_error("read", error);
    let mut sharing = Sharing::from_metadata(&source.metadata().map_err(unreadable)?).within(0o666);
    if path.refuse_symlinks().is_err() {
        sharing = Sharing {
            user: platform::user_id(),
            ..sharing.within(0o600)
        };
    }
    blobs.folder.create_dir()?;
    if sharing.mode & 0o004 != 0 {
        sharing = blobs.folder.sharing().map_err(unreadable)?.for_file();
    }
    blobs.add(source, sha256, sharing, path)
}
