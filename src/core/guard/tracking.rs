//! Which files git could bring back, byte for byte.
//!
//! `git status` is not enough: it hides edits behind `skip-worktree`, and a clean filter can make a
//! file look unchanged. So any file that may differ is hashed as it stands.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use sha2::Digest;

use crate::core::base::error::Result;
use crate::core::base::git::{self, Checkout};
use crate::core::gate::FileState;
use crate::platform::{self, Sharing};

pub const SUBMODULE: &str = "160000";
/// With one of these attributes, what git stores may not be what is in the file.
const CONVERTING: [&str; 6] = [
    "filter",
    "ident",
    "text",
    "eol",
    "crlf",
    "working-tree-encoding",
];

/// Which of git's copies of a file will outlast the call.
#[derive(Clone, Copy, PartialEq)]
pub enum Survivor {
    /// The file counts whether or not git has it.
    Nothing,
    Head,
    HeadOrIndex,
}

/// Git's settings and index for each checkout, each read once.
#[derive(Default)]
pub struct Trackers {
    gits: RefCell<HashMap<PathBuf, Result<Rc<Checkout>>>>,
    indexes: RefCell<HashMap<PathBuf, Result<Rc<Index>>>>,
}

pub struct Index {
    pub entries: HashMap<PathBuf, Entry>,
    /// The files that may not be as they are in `HEAD`, each with what is there.
    pub differing: HashMap<PathBuf, Option<Blob>>,
}

pub struct Entry {
    /// In a conflict, each side.
    pub blobs: Vec<Blob>,
    pub is_in_conflict: bool,
    /// git has been told not to look at it.
    pub is_unwatched: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blob {
    pub mode: String,
    pub id: String,
}

impl Trackers {
    pub fn git(&self, top: &Path) -> Result<Rc<Checkout>> {
        self.gits
            .borrow_mut()
            .entry(top.to_owned())
            .or_insert_with(|| Checkout::open(top).map(Rc::new))
            .clone()
    }

    pub fn index(&self, top: &Path) -> Result<Rc<Index>> {
        let git = self.git(top)?;
        self.indexes
            .borrow_mut()
            .entry(top.to_owned())
            .or_insert_with(|| Index::read(&git).map(Rc::new))
            .clone()
    }

    pub fn is_ignored(&self, path: &Path) -> Result<bool> {
        let Some(top) = git::find_worktree_root(path) else {
            return Ok(false);
        };
        Ok(!self.ignored_among(top, &[path.to_owned()])?.is_empty())
    }

    /// Those of these paths, which all lie in this checkout, that git ignores.
    pub fn ignored_among(&self, top: &Path, paths: &[PathBuf]) -> Result<HashSet<PathBuf>> {
        let names = Vec::from_iter(paths.iter().filter_map(|path| path.strip_prefix(top).ok()));
        Ok(ignored(&*self.git(top)?, &names)?
            .iter()
            .map(|name| top.join(name))
            .collect())
    }

    /// Those of these files, which all lie in this checkout, that git could not bring back.
    pub fn lost(
        &self,
        top: &Path,
        files: &[PathBuf],
        survivor: Survivor,
    ) -> Result<BTreeMap<PathBuf, FileState>> {
        let (git, index) = (self.git(top)?, self.index(top)?);
        let names = files.iter().filter_map(|file| file.strip_prefix(top).ok());
        let (tracked, others): (Vec<_>, Vec<_>) = names.partition(|name| {
            index.entries.contains_key(*name) || index.differing.contains_key(*name)
        });
        let ignored = ignored(&git, &others)?;
        let mut lost = BTreeMap::new();
        for name in others {
            lost.insert(
                top.join(name),
                if ignored.contains(name) {
                    FileState::Ignored
                } else {
                    FileState::Untracked
                },
            );
        }

        let converted = converted(&git, &tracked)?;
        let converts_all = git.is_on("core.autocrlf");
        for name in tracked {
            let is_suspect = converts_all || converted.contains(name) || index.may_differ(name);
            if survivor == Survivor::Nothing
                || (is_suspect && !index.has_copy(&git, name, survivor))
            {
                lost.insert(top.join(name), FileState::Modified);
            }
        }
        Ok(lost)
    }
}

impl Index {
    fn read(git: &Checkout) -> Result<Self> {
        let (listed, differing) = std::thread::scope(|scope| {
            let listing = scope.spawn(|| git.list(&["ls-files", "-z", "-v", "--stage"]));
            // `diff-index` goes by times and sizes, so it also lists a file that was only touched.
            let differing = git.list(&[
                "diff-index",
                "-z",
                "--no-renames",
                "--no-abbrev",
                "--ignore-submodules=dirty",
                "HEAD",
                "--",
            ]);
            (listing.join().expect("listing does not panic"), differing)
        });
        let mut entries = HashMap::<PathBuf, Entry>::new();
        for mut line in listed? {
            let name = line.split_off(memchr::memchr(b'\t', &line).map_or(0, |tab| tab + 1));
            if let [tag, mode, id, stage] = String::from_utf8_lossy(&line)
                .split_whitespace()
                .collect::<Vec<_>>()[..]
            {
                let entry = Entry {
                    blobs: Vec::new(),
                    is_in_conflict: stage != "0",
                    is_unwatched: tag != "H",
                };
                entries
                    .entry(platform::path_of(name))
                    .or_insert(entry)
                    .blobs
                    .push(Blob::new(mode, id));
            }
        }
        // A file that is staged and then deleted differs only in the index.
        let staged = || {
            git.list(&[
                "diff-index",
                "--cached",
                "-z",
                "--no-renames",
                "--no-abbrev",
                "--diff-filter=A",
                "HEAD",
                "--",
            ])
        };
        let differing = match differing {
            Ok(raw) => changes(raw)
                .chain(changes(staged()?))
                .map(|(name, [old, _])| (name, old))
                .collect(),
            Err(_) if git.commit("HEAD")?.is_none() => {
                entries.keys().map(|name| (name.clone(), None)).collect()
            }
            Err(error) => return Err(error),
        };
        Ok(Self { entries, differing })
    }

    pub fn may_differ(&self, name: &Path) -> bool {
        self.differing.contains_key(name)
            || self
                .entries
                .get(name)
                .is_some_and(|entry| entry.is_unwatched)
    }

    /// The version of a file in `HEAD`.
    pub fn head(&self, name: &Path) -> Option<&Blob> {
        match self.differing.get(name) {
            Some(blob) => blob.as_ref(),
            None => self.entries.get(name)?.blobs.first(),
        }
    }

    /// The staged version of a file, if `HEAD` has another.
    pub fn staged(&self, name: &Path) -> Option<&Blob> {
        let staged = self
            .entries
            .get(name)
            .filter(|entry| !entry.is_in_conflict)?
            .blobs
            .first()?;
        (self.differing.get(name)?.as_ref() != Some(staged) && staged.mode != SUBMODULE)
            .then_some(staged)
    }

    pub fn is_submodule(&self, name: &Path) -> bool {
        self.entries
            .get(name)
            .is_some_and(|entry| entry.blobs.iter().all(|blob| blob.mode == SUBMODULE))
    }

    fn has_copy(&self, git: &Checkout, name: &Path, survivor: Survivor) -> bool {
        let entry = self.entries.get(name);
        let staged = entry.map_or(&[][..], |entry| &entry.blobs);
        let is_in_conflict = entry.is_some_and(|entry| entry.is_in_conflict);
        let mut copies: Vec<_> = self
            .differing
            .get(name)
            .map_or(staged.first(), Option::as_ref)
            .into_iter()
            .collect();
        if survivor == Survivor::HeadOrIndex || is_in_conflict {
            copies.extend(staged);
        }
        let Some(now) = copies
            .first()
            .and_then(|first| Blob::of_file(&git.top.join(name), first.id.len()).ok())
        else {
            return false;
        };
        let ignores_modes = git.setting("core.filemode") == Some("false");
        // The same merge would give a conflict that nobody has edited again.
        let as_merged = || {
            git.text(&[
                "rev-parse",
                "--quiet",
                "--verify",
                &format!("AUTO_MERGE:{}", name.display()),
            ])
        };
        copies
            .iter()
            .any(|copy| copy.id == now.id && (copy.mode == now.mode || ignores_modes))
            || (is_in_conflict && as_merged().is_ok_and(|id| id == Some(now.id)))
    }
}

impl Blob {
    fn new(mode: &str, id: &str) -> Self {
        Self {
            mode: mode.to_owned(),
            id: id.to_owned(),
        }
    }

    /// The blob that git would make of a file with no filter, under an id of this many digits.
    pub fn of_file(path: &Path, digits: usize) -> io::Result<Self> {
        let found = path.symlink_metadata()?;
        let (mode, content): (_, Box<dyn io::Read>) =
            match Sharing::from_metadata(&found).mode & 0o100 {
                _ if found.is_symlink() => (
                    "120000",
                    Box::new(io::Cursor::new(
                        path.read_link()?.into_os_string().into_encoded_bytes(),
                    )),
                ),
                0 => ("100644", Box::new(platform::open_to_read(path)?)),
                _ => ("100755", Box::new(platform::open_to_read(path)?)),
            };
        let id = if digits == 40 {
            hash::<sha1::Sha1>(found.len(), content)
        } else {
            hash::<sha2::Sha256>(found.len(), content)
        };
        Ok(Self::new(mode, &id?))
    }
}

fn hash<H: Digest>(length: u64, mut content: impl io::Read) -> io::Result<String> {
    let mut hasher = H::new_with_prefix(format!("blob {length}\0"));
    let mut buffer = vec![0; 64 << 10];
    loop {
        match content.read(&mut buffer)? {
            0 => return Ok(hex::encode(hasher.finalize())),
            count => hasher.update(&buffer[..count]),
        }
    }
}

/// Each path in one of git's raw diffs, with what it was and what it becomes.
pub fn changes(raw: Vec<Vec<u8>>) -> impl Iterator<Item = (PathBuf, [Option<Blob>; 2])> {
    let mut raw = raw.into_iter();
    std::iter::from_fn(move || {
        let line = String::from_utf8(raw.next()?).ok()?;
        let fields: Vec<_> = line.trim_start_matches(':').split(' ').collect();
        let side = |at: usize| {
            Some(Blob::new(fields.get(at)?, fields.get(at + 2)?))
                .filter(|blob| blob.mode != "000000")
        };
        Some((platform::path_of(raw.next()?), [side(0), side(1)]))
    })
}

fn ignored(git: &Checkout, names: &[&Path]) -> Result<HashSet<PathBuf>> {
    Ok(
        ask_about(git, &["check-ignore", "-z", "--stdin", "--no-index"], names)?
            .into_iter()
            .map(plain)
            .collect(),
    )
}

fn converted(git: &Checkout, names: &[&Path]) -> Result<HashSet<PathBuf>> {
    let listed = ask_about(git, &["check-attr", "-z", "--stdin", "--all"], names)?;
    let mut found = HashSet::new();
    // An empty value is left out of the list, so each attribute is found by its name.
    for pair in listed
        .windows(2)
        .filter(|pair| CONVERTING.iter().any(|name| name.as_bytes() == pair[1]))
    {
        found.insert(plain(pair[0].clone()));
    }
    Ok(found)
}

fn ask_about(git: &Checkout, arguments: &[&str], names: &[&Path]) -> Result<Vec<Vec<u8>>> {
    let mut input = Vec::new();
    for name in names {
        // A name that starts with a colon would be taken for magic.
        input.extend([b"./", name.as_os_str().as_encoded_bytes(), b"\0"].concat());
    }
    if names.is_empty() {
        Ok(Vec::new())
    } else {
        git.list_in(&git.top, arguments, &input)
    }
}

fn plain(listed: Vec<u8>) -> PathBuf {
    platform::path_of(listed.strip_prefix(b"./").unwrap_or(&listed).to_vec())
}
