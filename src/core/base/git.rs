//! Asking the user's own `git` about a checkout.

use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use super::error::{Error, Result};
use super::secrets;
use crate::platform;

/// A checkout's settings can include a FIFO, so git gets only so long.
const LOOKUP_LIMIT: Duration = Duration::from_secs(3);
/// `git status` walks the whole work tree.
const STATUS_LIMIT: Duration = Duration::from_secs(60);

pub struct Checkout {
    pub top: PathBuf,
}

impl Checkout {
    /// The checkout that this folder is in. It is an error if git cannot say.
    pub fn around(folder: &Path) -> Result<Option<Self>> {
        let Some(top) = folder.ancestors().find(|top| top.join(".git").exists()) else {
            return Ok(None);
        };
        // An empty `.git` is no repository, and git looks further up.
        let is_empty = top
            .join(".git")
            .read_dir()
            .is_ok_and(|mut entries| entries.next().is_none());
        match run(LOOKUP_LIMIT, folder, &["rev-parse", "--show-toplevel"]) {
            Err(_) if is_empty => Ok(None),
            top => Ok(top?.map(|top| Self {
                top: platform::path_of(top),
            })),
        }
    }

    /// Absent before the first one.
    pub fn commit(&self) -> Result<Option<String>> {
        let commit = run(
            LOOKUP_LIMIT,
            &self.top,
            &["rev-parse", "--quiet", "--verify", "HEAD"],
        )?;
        Ok(commit.map(|id| String::from_utf8_lossy(&id).into_owned()))
    }

    /// Whether it has changes or new files. What is in `.rstack` is no part of the work.
    pub fn is_dirty(&self) -> bool {
        let status = [
            "--no-optional-locks",
            "-c",
            "core.fsmonitor=false",
            "status",
            "--porcelain",
            "--",
            ".",
            ":(exclude,glob)**/.rstack/**",
        ];
        !matches!(run(STATUS_LIMIT, &self.top, &status), Ok(Some(changes)) if changes.is_empty())
    }
}

/// What git prints, if it succeeds.
pub fn ask(folder: &Path, arguments: &[&str]) -> Option<String> {
    let output = run(LOOKUP_LIMIT, folder, arguments).ok()??;
    Some(String::from_utf8_lossy(&output).into_owned())
}

/// What git prints, or `None` if it exits 1, which is its way of saying no.
fn run(limit: Duration, folder: &Path, arguments: &[&str]) -> Result<Option<Vec<u8>>> {
    let attempt = || -> io::Result<_> {
        let mut stdout = tempfile::tempfile()?;
        let mut stderr = tempfile::tempfile()?;
        let mut git = Command::new("git");
        git.args(arguments)
            .current_dir(folder)
            .stdin(Stdio::null())
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?);
        let status = platform::wait_within(secrets::withhold_all(&mut git).spawn()?, limit)?
            .ok_or_else(|| io::Error::other(format!("it gave no answer within {limit:?}")))?;
        let mut output = Vec::new();
        let file = if status.success() {
            &mut stdout
        } else {
            &mut stderr
        };
        file.rewind()?;
        file.read_to_end(&mut output)?;
        output.pop_if(|last| *last == b'\n');
        match (
            status.code(),
            String::from_utf8_lossy(&output).lines().next(),
        ) {
            (Some(0), _) => Ok(Some(output)),
            (Some(1), None) => Ok(None),
            (_, said) => Err(io::Error::other(
                said.map_or(status.to_string(), String::from),
            )),
        }
    };
    attempt().map_err(|error| Error::Git {
        folder: folder.to_owned(),
        why: error.to_string(),
    })
}
