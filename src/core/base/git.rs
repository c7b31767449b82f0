//! Asking the user's own `git` about a checkout.

use std::ffi::OsStr;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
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

/// A checkout that someone else may have set up. git changes nothing in it, takes no lock, and runs
/// none of the programs that its settings name.
pub struct Inert {
    pub top: PathBuf,
    /// Each filter that the settings define.
    filters: Vec<String>,
}

impl Inert {
    /// The top of the checkout that this path is in, found without running git.
    pub fn top_of(path: &Path) -> Option<&Path> {
        path.ancestors()
            .find(|top| top.join(".git").is_file() || top.join(".git/HEAD").exists())
    }

    pub fn at(top: &Path) -> Result<Self> {
        let mut checkout = Self {
            top: top.to_owned(),
            filters: Vec::new(),
        };
        for key in checkout.list(&["config", "-z", "--name-only", "--get-regexp", r"^filter\."])? {
            let key = String::from_utf8(key).map_err(|error| Error::Git {
                folder: top.to_owned(),
                why: error.to_string(),
            })?;
            checkout
                .filters
                .extend(key.rsplit_once('.').map(|(filter, _)| filter.to_owned()));
        }
        checkout.filters.dedup();
        Ok(checkout)
    }

    /// What git prints, or `None` if it says no.
    pub fn text(&self, arguments: &[&str]) -> Result<Option<String>> {
        Ok(self
            .run(arguments, &[])?
            .map(|text| String::from_utf8_lossy(&text).into_owned()))
    }

    /// What git prints with `-z`.
    pub fn list(&self, arguments: &[impl AsRef<OsStr>]) -> Result<Vec<Vec<u8>>> {
        let all = self.run(arguments, &[])?.unwrap_or_default();
        Ok(all
            .split(|byte| *byte == 0)
            .filter(|item| !item.is_empty())
            .map(Vec::from)
            .collect())
    }

    pub fn run(&self, arguments: &[impl AsRef<OsStr>], input: &[u8]) -> Result<Option<Vec<u8>>> {
        let mut settings = Vec::new();
        for (key, value) in [
            ("core.fsmonitor", "false"),
            ("core.hooksPath", "/dev/null"),
            ("log.showSignature", "false"),
            ("protocol.allow", "never"),
        ] {
            settings.push((key.to_owned(), value));
        }
        for filter in &self.filters {
            for (key, value) in [("clean", ""), ("process", ""), ("required", "false")] {
                settings.push((format!("{filter}.{key}"), value));
            }
        }

        let mut git = Command::new("git");
        git.args([
            "--no-optional-locks",
            "--no-pager",
            "--git-dir=.git",
            "--work-tree=.",
        ])
        .args(arguments);
        // A partial clone would fetch what it lacks, by a program that its settings name.
        git.env("GIT_NO_LAZY_FETCH", "1")
            .env("GIT_ALLOW_PROTOCOL", "none")
            .env_remove("GIT_INDEX_FILE");
        // Unlike `-c`, these take a name that holds `=`.
        git.env("GIT_CONFIG_COUNT", settings.len().to_string());
        for (index, (key, value)) in settings.iter().enumerate() {
            git.env(format!("GIT_CONFIG_KEY_{index}"), key)
                .env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        output(STATUS_LIMIT, &self.top, &mut git, input)
    }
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
    output(limit, folder, Command::new("git").args(arguments), &[])
}

fn output(
    limit: Duration,
    folder: &Path,
    git: &mut Command,
    input: &[u8],
) -> Result<Option<Vec<u8>>> {
    let mut attempt = || -> io::Result<_> {
        let [mut stdin, mut stdout, mut stderr] = [
            tempfile::tempfile()?,
            tempfile::tempfile()?,
            tempfile::tempfile()?,
        ];
        stdin.write_all(input)?;
        stdin.rewind()?;
        git.current_dir(folder)
            .stdin(stdin)
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?);
        let status = platform::wait_within(secrets::withhold_all(git).spawn()?, limit)?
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
