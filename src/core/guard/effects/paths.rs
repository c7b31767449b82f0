//! Where a call's paths lead.

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use walkdir::WalkDir;

use super::checkouts::Checkouts;
use crate::core::base::store::normalise;
use crate::core::guard::pattern::covers;

/// How many files one call may have us look at. A glob over looping links has no end.
const MAX_LOOKS: usize = 100_000;
/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Where a tool call is judged.
#[derive(Clone)]
pub struct Site {
    /// The project's folder or, with no project, the agent's.
    pub root: PathBuf,
    pub home: Option<PathBuf>,
}

/// The files around one call, of which only so many are looked at.
pub struct Disk<'a> {
    pub site: &'a Site,
    pub(super) checkouts: Checkouts<'a>,
    looks: Cell<usize>,
}

/// A path as it is spelt and as its symlinks lead, from the project and from any other checkout
/// that it lies in.
pub struct Spellings {
    all: Vec<String>,
    real: PathBuf,
}

impl<'a> Disk<'a> {
    pub fn at(site: &'a Site) -> Self {
        Self {
            site,
            checkouts: Checkouts::around(&site.root),
            looks: Cell::new(0),
        }
    }

    /// Count this many more looks, and say whether they are within the limit.
    pub fn may_look(&self, count: usize) -> bool {
        self.looks.set(self.looks.get().saturating_add(count));
        !self.is_exhausted()
    }

    /// Whether something went unseen, so that no verdict on the call can be trusted.
    pub fn is_exhausted(&self) -> bool {
        self.looks.get() > MAX_LOOKS
    }

    pub(super) fn spellings(&self, path: &Path) -> Spellings {
        let real = real(path);
        let mut all = Vec::new();
        for (path, root) in [
            (&*normalise(path), &*self.site.root),
            (&real, self.checkouts.real_root()),
        ] {
            let mut bases = self.checkouts.other_bases(path);
            bases.push(root.to_owned());
            for base in bases {
                all.push(
                    path.strip_prefix(base)
                        .unwrap_or(path)
                        .to_string_lossy()
                        .into_owned(),
                );
            }
        }
        all.sort();
        all.dedup();
        Spellings { all, real }
    }

    /// The files that a tool may take this for. Agents trim a path, and expand its `~`.
    pub(super) fn named_by_tool(&self, cwd: &Path, named: &str) -> Vec<PathBuf> {
        let mut paths = vec![cwd.join(named), cwd.join(named.trim())];
        if let Some((home, below)) = self.site.home.as_ref().zip(named.trim().strip_prefix("~/")) {
            paths.push(home.join(below));
        }
        paths.dedup();
        paths.retain(|_| self.may_look(1));
        paths
    }

    /// Each file below `folder` whose path has this ending.
    pub(super) fn ending_in(&self, folder: &Path, ending: &str) -> Vec<PathBuf> {
        let name = Path::new(ending).file_name();
        let ending = ending.replace('\\', "/");
        // Gemini searches 50 folders, nearest first, and never these.
        let entries = WalkDir::new(folder).into_iter().filter_entry(|entry| {
            entry.depth() == 0 || entry.file_name() != "node_modules" && entry.file_name() != ".git"
        });
        let mut found = Vec::new();
        for entry in entries.flatten().take_while(|_| self.may_look(1)) {
            if Some(entry.file_name()) == name && entry.path().to_string_lossy().ends_with(&ending)
            {
                found.push(entry.into_path());
            }
        }
        found
    }

    /// The path itself and, if it has wildcards, the files that the shell would find for them.
    pub(super) fn expand(&self, folder: &Path, path: &str) -> Vec<PathBuf> {
        // A long path costs a look at each of its folders.
        if !self.may_look(1 + (folder.as_os_str().len() + path.len()) / 256) {
            return Vec::new();
        }
        let mut all = vec![folder.join(path)];
        if path.contains(['*', '?', '[']) {
            let mut found = vec![folder.to_owned()];
            for part in Path::new(path) {
                found = match wildcard(&part.to_string_lossy()) {
                    Some(pattern) => found
                        .iter()
                        .flat_map(|folder| self.matching(folder, &pattern))
                        .collect(),
                    None => found
                        .iter()
                        .take_while(|_| self.may_look(1))
                        .map(|folder| folder.join(part))
                        .collect(),
                };
            }
            all.extend(
                found
                    .into_iter()
                    .filter(|path| !self.is_exhausted() && path.symlink_metadata().is_ok()),
            );
        }
        all
    }

    fn matching(&self, folder: &Path, pattern: &Pattern) -> Vec<PathBuf> {
        let options = MatchOptions {
            require_literal_leading_dot: true,
            ..MatchOptions::new()
        };
        let mut found = Vec::new();
        if self.may_look(1)
            && let Ok(entries) = fs::read_dir(folder)
        {
            for entry in entries.flatten().take_while(|_| self.may_look(1)) {
                if pattern.matches_with(&entry.file_name().to_string_lossy(), options) {
                    found.push(entry.path());
                }
            }
        }
        found
    }
}

impl Spellings {
    pub fn matches(&self, patterns: &str, except: &str) -> bool {
        self.all
            .iter()
            .any(|path| covers(patterns, path) && !covers(except, path))
    }

    pub fn is(&self, file: &Path) -> bool {
        self.real == real(file)
    }
}

/// One part of a path as a pattern, if the shell would take it for one. It may match more.
fn wildcard(part: &str) -> Option<Pattern> {
    let first = part.find(['*', '?', '['])?;
    // Matching backtracks at each star, and the crate has no classes such as `[:alpha:]`.
    if part.matches('*').count() > 4 || part.contains("[:") {
        return Pattern::new(&format!("{}*", &part[..first])).ok();
    }
    Pattern::new(
        &part
            .replace("**", "*")
            .replace("**", "*")
            .replace("[^", "[!"),
    )
    .ok()
}

/// The path with its symlinks followed, as far as it exists.
pub(super) fn real(path: &Path) -> PathBuf {
    // A write through a link to a missing file makes that file.
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = path.read_link() else { break };
        path.pop();
        path.push(target);
    }
    for existing in path
        .ancestors()
        .filter(|part| part.as_os_str().len() < 4096)
    {
        if let (Ok(real), Ok(rest)) = (existing.canonicalize(), path.strip_prefix(existing)) {
            return normalise(&real.join(rest));
        }
    }
    normalise(&path)
}
