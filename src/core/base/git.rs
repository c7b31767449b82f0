//! Asking the user's own `git` about a checkout.

use std::io::Seek;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use crate::core::base::secrets;
use crate::platform;

const LOOKUP_LIMIT: Duration = Duration::from_secs(3);
/// `git status` walks the whole work tree.
const STATUS_LIMIT: Duration = Duration::from_secs(60);

pub struct Checkout {
    pub top: PathBuf,
}

impl Checkout {
    /// The checkout that this folder is in, if git knows of one.
    pub fn around(folder: &Path) -> Option<Self> {
        Self::may_be_around(folder)
            .then(|| ask(folder, &["rev-parse", "--show-toplevel"]))?
            .map(|top| Self { top: top.into() })
    }

    pub fn may_be_around(folder: &Path) -> bool {
        folder
            .ancestors()
            .any(|folder| folder.join(".git").exists())
    }

    /// Absent before the first one.
    pub fn commit(&self) -> Option<String> {
        ask(&self.top, &["rev-parse", "--quiet", "--verify", "HEAD"])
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
        ask_within(STATUS_LIMIT, &self.top, &status).is_none_or(|changes| !changes.is_empty())
    }
}

/// What git prints, if it succeeds. A checkout's settings can include a FIFO, so it gets only so
/// long.
pub fn ask(folder: &Path, arguments: &[&str]) -> Option<String> {
    ask_within(LOOKUP_LIMIT, folder, arguments)
}

fn ask_within(limit: Duration, folder: &Path, arguments: &[&str]) -> Option<String> {
    let mut git = Command::new("git");
    let mut output = tempfile::tempfile().ok()?;
    git.args(arguments)
        .current_dir(folder)
        .stdin(Stdio::null())
        .stderr(Stdio::null())
        .stdout(output.try_clone().ok()?);
    platform::wait_within(secrets::withhold_all(&mut git).spawn().ok()?, limit)
        .ok()?
        .filter(ExitStatus::success)?;
    output.rewind().ok()?;
    Some(
        std::io::read_to_string(output)
            .ok()?
            .trim_end_matches('\n')
            .to_owned(),
    )
}
