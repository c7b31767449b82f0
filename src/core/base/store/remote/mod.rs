//! Files in the refs of a git remote, read and written with the user's own `git`.
//!
//! Git works in an empty scratch repository, so no checkout's branches, index, hooks or settings
//! are involved.

mod address;
mod git;

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use self::git::Git;
use crate::core::base::error::{Error, Result};

pub use address::{Address, host_and_path, without_secrets};

pub const REFS: &str = "refs/rstackctl/";
/// The one file in each commit.
const FILE: &str = "call.jsonl";
/// How long a fetch is reused, since one command reads the same refs several times in a row.
const FRESH: Duration = Duration::from_millis(400);

const REMEMBERED_FILES: usize = 1000;
const REMEMBERED_BYTES: usize = 32 << 10;

pub struct Remote {
    /// The URL, without credentials.
    pub url: String,
    /// The top of the checkout that it is used from.
    pub checkout: Option<PathBuf>,
    git: Git,
    fetched: Mutex<Option<(String, Instant, Vec<Ref>)>>,
    /// The small files that have been read, by their commits. Each call in a line looks at the others.
    files: Mutex<HashMap<String, Vec<u8>>>,
    was_reached: AtomicBool,
}

#[derive(Clone, Debug)]
pub struct Ref {
    /// Below [`REFS`].
    pub name: String,
    pub commit: String,
    is_commit: bool,
}

/// Move a ref from `old` to `new`. An empty commit id stands for no ref, and no `old` for any.
pub struct Update {
    pub name: String,
    pub old: Option<String>,
    pub new: String,
}

impl Remote {
    /// No git command may take longer than `limit`.
    pub fn open(address: Address, limit: Duration) -> Result<Self> {
        let url = address.public();
        let checkout = address.checkout.clone();
        let git = Git::new(address, limit).map_err(|why| Error::Remote {
            url: url.clone(),
            why,
        })?;
        Ok(Self {
            url,
            checkout,
            git,
            fetched: Mutex::default(),
            files: Mutex::default(),
            was_reached: AtomicBool::new(false),
        })
    }

    pub fn scratch_folder(&self) -> &Path {
        self.git.folder()
    }

    pub fn was_reached(&self) -> bool {
        self.was_reached.load(Ordering::Relaxed)
    }

    pub fn is_named(&self, url: &str) -> bool {
        address::is_same(&self.url, url)
    }

    /// The refs whose names start like this. Only they are listed or fetched, however many others
    /// there are.
    pub fn fetch(&self, start: &str) -> Result<Vec<Ref>> {
        let mut fetched = self.fetched.lock().expect("no fetch panics");
        if let Some((_, _, refs)) = fetched
            .as_ref()
            .filter(|(own, at, _)| own == start && at.elapsed() < FRESH)
        {
            return Ok(refs.clone());
        }
        let pattern = format!("{REFS}{start}*");
        self.text(
            &[
                "fetch",
                "--quiet",
                "--prune",
                "--no-tags",
                "--no-write-fetch-head",
                "--no-recurse-submodules",
                "store",
                &format!("+{pattern}:{pattern}"),
            ],
            b"",
        )?;
        self.was_reached.store(true, Ordering::Relaxed);
        let listed = self.text(
            &[
                "for-each-ref",
                "--format=%(objecttype) %(objectname) %(refname:lstrip=2)",
                REFS,
            ],
            b"",
        )?;
        let mut refs = Vec::new();
        for line in listed.lines() {
            if let [kind, commit, name] = line.split(' ').collect::<Vec<_>>()[..]
                && name.starts_with(start)
            {
                refs.push(Ref {
                    name: name.to_owned(),
                    commit: commit.to_owned(),
                    is_commit: kind == "commit",
                });
            }
        }
        *fetched = Some((start.to_owned(), Instant::now(), refs.clone()));
        Ok(refs)
    }

    /// Visit the file of each ref, or the reason why it is not read. `is_wanted` is given its length.
    pub fn read(
        &self,
        refs: &[Ref],
        most_bytes: u64,

        mut visit: impl FnMut(&Ref, std::result::Result<Vec<u8>, String>),
    ) -> Result<()> {
        let files = || self.files.lock().expect("nothing panics while it is held");
        let mut unread = Vec::new();
        for own in refs {
            let known = files().get(&own.commit).cloned();
            match known {
                Some(bytes) => visit(own, Ok(bytes)),
                None => unread.push(own),
            }
        }
        let refs = unread;
        if refs.is_empty() {
            return Ok(());
        }
        let names: String = refs
            .iter()
            .map(|own| format!("{}:{FILE}\n", own.commit))
            .collect();
        let mut wanted = Vec::new();
        let mut blobs = String::new();
        for (own, line) in refs.iter().zip(
            self.text(&["cat-file", "--batch-check"], names.as_bytes())?
                .lines(),
        ) {
            match line
                .split_once(" blob ")
                .and_then(|(blob, size)| Some((blob, size.parse::<u64>().ok()?)))
            {
                _ if !own.is_commit => visit(own, Err("is not a commit".to_owned())),
                None => visit(own, Err(format!("has no file named {FILE}"))),
                Some((_, size)) if size > most_bytes => visit(
                    own,
                    Err(format!("is over the limit of {} MiB", most_bytes >> 20)),
                ),

                Some((blob, size)) => {
                    blobs = blobs + blob + "\n";
                    wanted.push((own, size));
                }
            }
        }
        let mut output = BufReader::new(
            self.git
                .run(&["cat-file", "--batch"], blobs.as_bytes())
                .map_err(|why| self.error(why))?,
        );
        for (own, size) in wanted {
            let mut bytes = vec![0; size as usize];
            output
                .skip_until(b'\n')
                .and_then(|_| output.read_exact(&mut bytes))
                .and_then(|()| output.skip_until(b'\n'))
                .map_err(|error| self.error(error.to_string()))?;
            if bytes.len() < REMEMBERED_BYTES && files().len() < REMEMBERED_FILES {
                files().insert(own.commit.clone(), bytes.clone());
            }
            visit(own, Ok(bytes));
        }
        Ok(())
    }

    /// A commit whose one file holds these bytes.
    pub fn commit(&self, parent: Option<&str>, bytes: &[u8]) -> Result<String> {
        let blob = self.text(&["hash-object", "-w", "--stdin"], bytes)?;
        let tree = self.text(
            &["mktree"],
            format!("100644 blob {blob}\t{FILE}\n").as_bytes(),
        )?;
        let mut arguments = vec![
            "commit-tree",
            "--no-gpg-sign",
            "-m",
            "rstackctl call",
            &tree,
        ];
        arguments.extend(parent.into_iter().flat_map(|parent| ["-p", parent]));
        self.text(&arguments, b"")
    }

    /// Make all of these updates, or none. After an error, only a fetch can tell which.
    pub fn push(&self, updates: &[Update]) -> Result<()> {
        *self.fetched.lock().expect("no fetch panics") = None;
        let mut arguments = [
            "push",
            "--quiet",
            "--no-verify",
            "--no-signed",
            "--no-follow-tags",
            "--recurse-submodules=no",
        ]
        .map(String::from)
        .to_vec();
        arguments.extend((updates.len() > 1).then(|| "--atomic".to_owned()));
        arguments.extend(updates.iter().filter_map(|Update { name, old, .. }| {
            Some(format!("--force-with-lease={REFS}{name}:{}", old.as_ref()?))
        }));
        arguments.push("store".to_owned());
        arguments.extend(updates.iter().map(|Update { name, old, new }| {
            format!("{}{new}:{REFS}{name}", if old.is_none() { "+" } else { "" })
        }));
        self.text(
            &arguments.iter().map(String::as_str).collect::<Vec<_>>(),
            b"",
        )
        .map(drop)
    }

    fn text(&self, arguments: &[&str], input: &[u8]) -> Result<String> {
        let mut bytes = Vec::new();
        self.git
            .run(arguments, input)
            .and_then(|mut output| {
                output
                    .read_to_end(&mut bytes)
                    .map_err(|error| error.to_string())
            })
            .map_err(|why| self.error(why))?;
        Ok(String::from_utf8_lossy(&bytes).trim_end().to_owned())
    }

    fn error(&self, why: String) -> Error {
        Error::Remote {
            url: self.url.clone(),
            why,
        }
    }
}

impl std::fmt::Debug for Remote {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.url)
    }
}
