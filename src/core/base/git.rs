//! Asking the user's own `git` about a checkout.

use std::collections::BTreeMap;
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::BufRead;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::Duration;

use super::error::{Error, Result};
use super::secrets;
use super::words;
use crate::core::base::scratch::Scratch;
use crate::core::base::store::{real, remote};
use crate::platform;

/// A checkout's settings can include a FIFO, so git gets only so long.
const LOOKUP_LIMIT: Duration = Duration::from_secs(3);
/// `git status` walks the whole work tree.
const STATUS_LIMIT: Duration = Duration::from_secs(60);

const BLOBS_LIMIT: Duration = Duration::from_secs(600);
/// A partial clone would fetch what it lacks, by a program that its settings name.
const NO_FETCHING: [(&str, &str); 2] = [("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "none")];
/// The mode of a submodule in an index or a tree.
pub const SUBMODULE: &str = "160000";
const NOT_OURS: &str = ":(exclude,glob)**/.rstack/**";

#[derive(PartialEq)]
pub struct Setting {
    pub name: String,
    pub value: String,
    pub is_user_level: bool,
}

/// How a run of git ended.
pub struct Output {
    pub status: ExitStatus,
    /// A file, since the output may be larger than memory.
    pub stdout: File,
    pub stderr: String,
}

/// A checkout that someone else may have set up. git changes nothing in it, takes no lock, and runs
/// none of the programs that its settings name.
pub struct Checkout {
    pub top: PathBuf,
    /// The checkout's git settings, by name.
    settings: BTreeMap<String, String>,
    /// The folder of an index that stands in for the checkout's own.
    index: Option<Scratch>,
}

/// The root of the work tree that a path lies in, found without running git. Like git, this passes over an empty `.git`.
pub fn find_worktree_root(path: &Path) -> Option<&Path> {
    path.ancestors().find(|root| {
        let git_dir = root.join(".git");
        git_dir.exists()
            && !git_dir
                .read_dir()
                .is_ok_and(|mut entries| entries.next().is_none())
    })
}

/// As [`find_worktree_root`], but fails if git will not read the repository there.
pub fn readable_worktree_root(folder: &Path) -> Result<Option<PathBuf>> {
    let Some(root) = find_worktree_root(folder) else {
        return Ok(None);
    };
    run_as_user(LOOKUP_LIMIT, folder, &["rev-parse", "--git-dir"])?;
    Ok(Some(real(root)))
}

impl Checkout {
    pub fn open(top: &Path) -> Result<Self> {
        let mut checkout = Self {
            top: top.to_owned(),
            settings: BTreeMap::new(),
            index: None,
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

    /// The same work tree with an index of its own, which git may change.
    pub fn with_empty_index(&self) -> Result<Self> {
        let index = Scratch::new().map_err(|error| Error::Git {
            folder: self.top.clone(),
            why: format!("cannot make a temporary folder: {error}"),
        })?;
        Ok(Self {
            top: self.top.clone(),
            settings: self.settings.clone(),
            index: Some(index),
        })
    }

    pub fn setting(&self, key: &str) -> Option<&str> {
        self.settings.get(key).map(String::as_str)
    }

    pub fn is_on(&self, key: &str) -> bool {
        self.setting(key).is_some_and(|value| {
            !["false", "no", "off", "0", ""].contains(&value.to_lowercase().as_str())
        })
    }

    /// Whether a sparse checkout leaves a file out on purpose, given its line from `ls-files -v`.
    pub fn leaves_out(&self, line: &[u8]) -> bool {
        line.starts_with(b"S ") && self.is_on("core.sparsecheckout")
    }

    /// The current branch, or `None` while `HEAD` is detached.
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

    /// Whether the work tree has changes or new files, outside `.rstack` and submodules.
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

    /// The tracked files that `git status` lists. This runs the checkout's own filters, as in Git LFS, and looks in its
    /// submodules. So it is only for a caller that is about to run the checkout's code anyway.
    pub fn changes_for_its_user(&self) -> Result<BTreeSet<PathBuf>> {
        let status = [
            "--no-optional-locks",
            "-c",
            "core.fsmonitor=false",
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=no",
            "--ignore-submodules=untracked",
            "--",
            ".",
            NOT_OURS,
        ];
        let listed = run_as_user(STATUS_LIMIT, &self.top, &status)?.unwrap_or_default();
        Ok(listed
            .split(|byte| *byte == 0)
            .filter_map(|line| Some(platform::path_of(line.get(3..)?.to_vec())))
            .collect())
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

    /// As [`Self::list`], but run in `folder` and with `input` on stdin.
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
            ("core.quotePath", "false"),
            ("core.splitIndex", "false"),
            ("core.safecrlf", "false"),
            ("core.ignoreStat", "false"),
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

        git.envs(NO_FETCHING).env_remove("GIT_INDEX_FILE");
        git.envs(
            self.index
                .iter()
                .map(|folder| ("GIT_INDEX_FILE", folder.path().join("index"))),
        );
        // `git clean -n` answers in sentences.
        git.env("LC_ALL", "C");
        // These variables are used in place of `-c`, which cannot take a setting whose name holds
        // `=`.
        git.env("GIT_CONFIG_COUNT", settings.len().to_string());
        for (index, (key, value)) in settings.iter().enumerate() {
            git.env(format!("GIT_CONFIG_KEY_{index}"), key)
                .env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        output(STATUS_LIMIT, folder, &mut git, input)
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
    let listed = run_as_user(LOOKUP_LIMIT, folder, &arguments)
        .or_else(|_| run_as_user(LOOKUP_LIMIT, Path::new("/"), &arguments));
    let listed = String::from_utf8_lossy(&listed.ok().flatten().unwrap_or_default()).into_owned();
    let mut settings = Vec::new();
    for pair in Vec::from_iter(listed.split('\0')).chunks_exact(2) {
        let (name, value) = pair[1].split_once('\n').unwrap_or((pair[1], "true"));
        settings.push(Setting {
            name: name.to_owned(),
            value: value.to_owned(),
            is_user_level: !["local", "worktree"].contains(&pair[0]),
        });
    }
    settings
}

/// What git prints, if it succeeds.
pub fn ask(folder: &Path, arguments: &[&str]) -> Option<String> {
    let output = run_as_user(LOOKUP_LIMIT, folder, arguments).ok()??;
    Some(String::from_utf8_lossy(&output).into_owned())
}

/// Visit each of these blobs that the repository has, with its id, its length and its content.
pub fn cat_blobs(
    repository: &Path,
    ids: &BTreeSet<String>,
    mut visit: impl FnMut(&str, u64, &mut dyn Read) -> Result<()>,
) -> Result<()> {
    let input = String::from_iter(ids.iter().map(|id| format!("{id}\n")));
    let mut git = Command::new("git");
    git.args(["--no-replace-objects", "cat-file", "--batch", "--buffer"])
        .current_dir("/")
        .env("GIT_DIR", repository)
        .envs(NO_FETCHING);
    let failed = |error: io::Error| Error::Git {
        folder: repository.to_owned(),
        why: error.to_string(),
    };
    let mut output = io::BufReader::new(
        run(&mut git, input.as_bytes(), BLOBS_LIMIT)
            .map_err(failed)?
            .stdout,
    );
    let mut header = String::new();
    while output.read_line(&mut header).map_err(failed)? > 0 {
        if let [id, "blob", bytes] = Vec::from_iter(header.split_whitespace())[..]
            && let Ok(bytes) = bytes.parse()
        {
            let mut blob = (&mut output).take(bytes);
            visit(id, bytes, &mut blob)?;
            io::copy(&mut blob, &mut io::sink()).map_err(failed)?;
        }
        header.clear();
    }
    Ok(())
}

/// The fields and the path of a line from `ls-files --stage` or `ls-tree`.
pub fn split_entry(line: &[u8]) -> (Vec<&str>, PathBuf) {
    let (fields, path) = line.split_at(memchr::memchr(b'\t', line).map_or(0, |tab| tab + 1));
    (
        str::from_utf8(fields)
            .unwrap_or_default()
            .split_whitespace()
            .collect(),
        platform::path_of(path.to_vec()),
    )
}

/// Run git with every setting of the user and of the checkout.
fn run_as_user(limit: Duration, folder: &Path, arguments: &[&str]) -> Result<Option<Vec<u8>>> {
    output(limit, folder, Command::new("git").args(arguments), &[])
}

/// Every git process starts here. It gets none of the operator's secrets, and is killed at the time limit.
pub fn run(git: &mut Command, input: &[u8], limit: Duration) -> io::Result<Output> {
    let [mut stdin, mut stdout, mut stderr] = [
        tempfile::tempfile()?,
        tempfile::tempfile()?,
        tempfile::tempfile()?,
    ];
    stdin.write_all(input)?;
    stdin.rewind()?;
    git.stdin(stdin)
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?);
    let status = platform::wait_within(secrets::withhold_all(git).spawn()?, limit)?
        .ok_or_else(|| io::Error::other(format!("it gave no answer within {limit:?}")))?;
    stdout.rewind()?;
    stderr.rewind()?;
    let mut said = Vec::new();
    stderr.read_to_end(&mut said)?;
    Ok(Output {
        status,
        stdout,
        stderr: String::from_utf8_lossy(&said).into_owned(),
    })
}

/// What git prints, or `None` if it exits 1 in silence, which is its way of saying no.
fn output(
    limit: Duration,
    folder: &Path,
    git: &mut Command,
    input: &[u8],
) -> Result<Option<Vec<u8>>> {
    let mut attempt = || {
        let Output {
            status,
            mut stdout,
            stderr,
        } = run(git.current_dir(folder), input, limit)?;
        let mut printed = Vec::new();
        stdout.read_to_end(&mut printed)?;
        printed.pop_if(|last| *last == b'\n');
        match (status.code(), stderr.lines().next()) {
            (Some(0), _) => Ok(Some(printed)),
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

/// A git command in this checkout, for a person to run from anywhere.
pub fn command_line(top: &Path, arguments: &[&str]) -> String {
    let top = top.to_string_lossy();
    Vec::from_iter(
        ["git", "-C", &top]
            .iter()
            .chain(arguments)
            .map(|word| words::quoted(word)),
    )
    .join(" ")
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
