//! Asking the user's own `git` about a checkout.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::secrets;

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
        ask(&self.top, &status).is_none_or(|changes| !changes.is_empty())
    }
}

/// What git prints, if it succeeds.
pub fn ask(folder: &Path, arguments: &[&str]) -> Option<String> {
    let mut git = Command::new("git");
    let output = secrets::withhold_all(&mut git)
        .args(arguments)
        .current_dir(folder)
        .stdin(Stdio::null())
        .output()
        .ok()?;
    output.status.success().then(|| {
        String::from_utf8_lossy(&output.stdout)
            .trim_end_matches('\n')
            .to_owned()
    })
}
