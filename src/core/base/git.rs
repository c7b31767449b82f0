//! Asking the user's own `git` about a checkout.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::error::{Error, Result};
use super::secrets;
use crate::core::base::store::{real, remote};
use crate::platform;

/// A checkout's settings can include a FIFO, so git gets only so long.
const LOOKUP_LIMIT: Duration = Duration::from_secs(3);
/// `git status` walks the whole work tree.
const STATUS_LIMIT: Duration = Duration::from_secs(60);

const NOT_OURS: &str = ":(exclude,glob)**/.rstack/**";

#[derive(PartialEq)]
pub struct Setting {
    pub name: String,
    pub value: String,
    pub is_users: bool,
}

pub struct Checkout {
    pub top: PathBuf,
}

/// A checkout that someone else may have set up. git changes nothing in it, takes no lock, and runs
/// none of the programs that its settings name.
pub struct Inert {
    pub top: PathBuf,
    /// By their names as git prints them.
    settings: BTreeMap<String, String>,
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
            settings: BTreeMap::new(),
        };
        let mut settings = BTreeMap::new();
        for line in checkout.list(&["config", "-z", "--list"])? {
            let (key, value) = line.split_at(memchr::memchr(b'\n', &line).unwrap_or(line.len()));
            let key = str::from_utf8(key).map_err(|error| Error::Git {
                folder: top.to_owned(),
                why: error.to_string(),
            })?;
            // The last value of a setting counts, but git fetches from a remote's first URL.
            if !(key.ends_with(".url") && settings.contains_key(key)) {
                settings.insert(
                    key.to_owned(),
                    String::from_utf8_lossy(value.get(1..).unwrap_or(b"true")).into_owned(),
                );
            }
        }
        checkout.settings = settings;
        Ok(checkout)
    }

    pub fn setting(&self, key: &str) -> Option<&str> {
        self.settings.get(key).map(String::as_str)
    }

    pub fn is_on(&self, key: &str) -> bool {
        self.setting(key).is_some_and(|value| {
            !["false", "no", "off", "0", ""].contains(&value.to_lowercase().as_str())
        })
    }

    /// Absent while its head is detached.
    pub fn branch(&self) -> Option<String> {
        Some(
            self.text(&["symbolic-ref", "--quiet", "HEAD"])
                .ok()??
                .trim_start_matches("refs/heads/")
                .to_owned(),
        )
    }

    /// The URL of `origin`, without credentials.
    pub fn origin(&self) -> Option<String> {
        self.setting("remote.origin.url")
            .map(remote::without_secrets)
    }

    /// Whether it has changes or new files, outside `.rstack` and its submodules.
    pub fn is_dirty(&self) -> bool {
        !self
            .text(&[
                "status",
                "--porcelain",
                "--ignore-submodules",
                "--",
                ".",
                NOT_OURS,
            ])
            .is_ok_and(|changes| changes.as_deref() == Some(""))
    }

    /// The id of the commit that this names.
    pub fn commit(&self, name: &str) -> Result<Option<String>> {
        self.text(&[
            "rev-parse",
            "--quiet",
            "--verify",
            "--end-of-options",
            &format!("{name}^{{commit}}"),
        ])
    }

    /// What git prints, or `None` if it says no.
    pub fn text(&self, arguments: &[&str]) -> Result<Option<String>> {
        Ok(self
            .run(&self.top, arguments, &[])?
            .map(|text| String::from_utf8_lossy(&text).into_owned()))
    }

    /// What git prints with `-z`.
    pub fn list(&self, arguments: &[impl AsRef<OsStr>]) -> Result<Vec<Vec<u8>>> {
        self.list_in(&self.top, arguments, &[])
    }

    /// The same from one of its folders, with this input.
    pub fn list_in(
        &self,
        folder: &Path,
        arguments: &[impl AsRef<OsStr>],
        input: &[u8],
    ) -> Result<Vec<Vec<u8>>> {
        let all = self.run(folder, arguments, input)?.unwrap_or_default();
        Ok(all
            .split(|byte| *byte == 0)
            .filter(|item| !item.is_empty())
            .map(Vec::from)
            .collect())
    }

    fn run(
        &self,
        folder: &Path,
        arguments: &[impl AsRef<OsStr>],
        input: &[u8],
    ) -> Result<Option<Vec<u8>>> {
        let mut settings = Vec::new();
        for (key, value) in [
            ("core.fsmonitor", "false"),
            ("core.hooksPath", "/dev/null"),
            ("log.showSignature", "false"),
            ("protocol.allow", "never"),
            ("core.checkStat", "default"),
            ("core.trustctime", "true"),
        ] {
            settings.push((key.to_owned(), value));
        }
        let filters = self
            .settings
            .keys()
            .filter(|key| key.starts_with("filter."));
        for (filter, _) in filters.filter_map(|key| key.rsplit_once('.')) {
            for (key, value) in [("clean", ""), ("process", ""), ("required", "false")] {
                settings.push((format!("{filter}.{key}"), value));
            }
        }

        let mut git = Command::new("git");
        git.args(["--no-optional-locks", "--no-pager"])
            .args(arguments);
        // Named outright, so that neither its settings nor its owner decide where it is.
        git.env("GIT_DIR", self.top.join(".git"))
            .env("GIT_WORK_TREE", &self.top);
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
        output(STATUS_LIMIT, folder, &mut git, input)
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
        self.has_changes("--untracked-files=normal")
    }

    pub fn has_tracked_changes(&self) -> bool {
        self.has_changes("--untracked-files=no")
    }

    fn has_changes(&self, untracked: &str) -> bool {
        let status = [
            "--no-optional-locks",
            "-c",
            "core.fsmonitor=false",
            "status",
            "--porcelain",
            untracked,
            "--",
            ".",
            NOT_OURS,
        ];
        !matches!(run(STATUS_LIMIT, &self.top, &status), Ok(Some(changes)) if changes.is_empty())
    }
}

/// The settings whose names match, in order, each with whether it is the user's own and not the
/// checkout's. The folder decides which of the user's `includeIf` apply.
pub fn settings(folder: &Path, pattern: &str, options: &[&str]) -> Vec<Setting> {
    let arguments = [
        &["config", "--null", "--show-scope"],
        options,
        &["--get-regexp", pattern],
    ]
    .concat();
    let listed = run(LOOKUP_LIMIT, folder, &arguments)
        .or_else(|_| run(LOOKUP_LIMIT, Path::new("/"), &arguments));
    let listed = String::from_utf8_lossy(&listed.ok().flatten().unwrap_or_default()).into_owned();
    let mut settings = Vec::new();
    for pair in Vec::from_iter(listed.split('\0')).chunks_exact(2) {
        let (name, value) = pair[1].split_once('\n').unwrap_or((pair[1], "true"));
        settings.push(Setting {
            name: name.to_owned(),
            value: value.to_owned(),
            is_users: !["local", "worktree"].contains(&pair[0]),
        });
    }
    settings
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

/// The folder that all worktrees of one repository share.
pub fn repository(top: &Path) -> PathBuf {
    // A FIFO would never end.
    let line = |file: PathBuf| file.is_file().then(|| fs::read_to_string(file).ok())?;
    let mut folder = top.join(".git");
    if let Some(pointer) = line(folder.clone()) {
        folder = top.join(pointer.trim_start_matches("gitdir:").trim());
    }
    if let Some(common) = line(folder.join("commondir")) {
        folder.push(common.trim());
    }
    real(&folder)
}
