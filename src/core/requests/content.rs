//! The bytes behind an approval: what is shown, and the copy that is kept so that a later change
//! can be shown too.

use std::io::{self, Read};
use std::time::Duration;

use encoding_rs::UTF_8;
use schemars::JsonSchema;
use serde::Serialize;
use similar::TextDiff;

use crate::core::digest;
use crate::core::digest::Digest;
use crate::core::error::{Error, Result};
use crate::core::store::{Project, ProjectPath};
use crate::platform;
use crate::platform::Sharing;

/// A file of any length is hashed, but only this much of it is shown.
const SHOWN_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Content {
    pub bytes: u64,
    /// Absent for a file that is not shown.
    pub text: Option<String>,
    /// Why the text is absent or incomplete.
    pub note: Option<String>,
    #[serde(skip)]
    pub sha256: Digest,
}

impl Content {
    /// The text and the digest come from one reading, so what is shown is what gets signed.
    pub fn read(path: &ProjectPath) -> Result<Option<Self>> {
        let Some((file, _)) = path.open()? else {
            return Ok(None);
        };
        let mut start = Vec::new();
        let read = (&file)
            .take(SHOWN_BYTES)
            .read_to_end(&mut start)
            .and_then(|_| digest::copy(start.as_slice().chain(&file), io::sink()));
        let (bytes, sha256) = read.map_err(|error| path.io_error("read", error))?;
        let (text, ..) = UTF_8.decode(&start);
        let (text, note) = if path.leads_outside() {
            (
                None,
                Some("a symlink to a file outside the project, so it is not shown".to_owned()),
            )
        } else if text.contains('\0') {
            (None, Some(format!("binary content, {bytes} bytes")))
        } else {
            (
                Some(text.into_owned()),
                (bytes > SHOWN_BYTES)
                    .then(|| format!("only the first 1 MiB of {bytes} bytes is shown")),
            )
        };
        Ok(Some(Self {
            bytes,
            text,
            note,
            sha256,
        }))
    }

    /// A unified diff from the approved bytes with this digest, if they were kept and both sides
    /// are whole text.
    pub fn diff_from(&self, project: &Project, approved: Digest) -> Result<Option<String>> {
        let kept = Self::read(&kept_path(project, approved))?;
        let Some(kept) = kept
            .filter(|kept| kept.sha256 == approved && kept.note.is_none() && self.note.is_none())
        else {
            return Ok(None);
        };
        let diff = |(old, new): (&String, &String)| {
            let diff = TextDiff::configure()
                .timeout(Duration::from_secs(1))
                .diff_lines(old, new);
            diff.unified_diff().header("approved", "now").to_string()
        };
        Ok(kept
            .text
            .as_ref()
            .zip(self.text.as_ref())
            .map(diff)
            .filter(|diff| !diff.is_empty()))
    }
}

/// Keep a copy of the file, and fail unless it still has the digest that was shown.
pub(super) fn keep(project: &Project, path: &ProjectPath, sha256: Digest) -> Result<()> {
    let kept = kept_path(project, sha256);
    // A link could otherwise have the operator copy one of their own secrets to where an agent can
    // read it.
    if path.leads_outside() || kept.sha256().is_ok_and(|digest| digest == Some(sha256)) {
        return Ok(());
    }
    let (source, length) = path.open()?.ok_or_else(|| Error::changed(path))?;
    project.state("").check_space(length)?;
    // The copy must be no easier to read than the file, or than whatever a link leads to.
    let stat = |error| path.io_error("read", error);
    let mut sharing = Sharing::of(&source.metadata().map_err(stat)?).within(0o666);
    if path.refuse_symlinks().is_err() {
        sharing = Sharing {
            user: platform::user_id(),
            ..sharing.within(0o600)
        };
    }
    kept.parent().create_dir()?;
    let folder = kept.parent().sharing().map_err(stat)?;
    if sharing.mode & 0o004 != 0 {
        sharing = folder.for_file();
    }
    kept.replace_shared(sharing, |copy| {
        let (_, digest) =
            digest::copy(source, copy).map_err(|error| kept.io_error("write", error))?;
        if digest == sha256 {
            Ok(())
        } else {
            Err(Error::changed(path))
        }
    })
}

fn kept_path(project: &Project, sha256: Digest) -> ProjectPath {
    project.ctl(&format!("approved/v1/{sha256}"))
}
