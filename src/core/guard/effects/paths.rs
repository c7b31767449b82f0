//! Where a call's paths lead.

use crate::core::guard::site::Site;
use std::cell::Cell;
use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use super::checkouts::Checkouts;
use crate::core::base::pattern::covers;
use crate::core::base::store::{normalise, real};

/// How many files may be examined for one call. A glob over looping links would never end.
const MAX_LOOKS: usize = 100_000;
/// Gemini searches 50 for a file, nearest first. It leaves some out, so we go further.
const SEARCHED_FOLDERS: usize = 1000;

/// Access to the file system for one call, with a limit on how many files are examined.
pub struct Disk<'a> {
    pub site: &'a Site,
    pub(super) checkouts: Checkouts<'a>,
    looks: Cell<usize>,
}

/// The forms of one path that rules are matched against: as written and with links followed, each
/// relative to the project and to any other checkout.
pub struct PathForms {
    all: Vec<String>,
    /// The forms of the path that the links lead to.
    followed: Vec<String>,
    pub real: PathBuf,
    /// The absolute path, with no link followed.
    pub spelt: PathBuf,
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

    pub(super) fn path_forms(&self, path: &Path) -> PathForms {
        let real = real(path);
        let spell = |path: &Path, root: &Path| {
            let mut bases = self.checkouts.other_bases(path);
            bases.push(root.to_owned());
            let from = |base| {
                path.strip_prefix(base)
                    .unwrap_or(path)
                    .to_string_lossy()
                    .into_owned()
            };
            Vec::from_iter(bases.into_iter().map(from))
        };
        let followed = spell(&real, self.checkouts.real_root());
        let mut all = spell(&normalise(path), &self.site.root);
        all.extend(followed.clone());
        all.sort();
        all.dedup();
        PathForms {
            all,
            followed,
            real,
            spelt: normalise(path),
        }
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

        let mut found = Vec::new();
        let mut folders = VecDeque::from([folder.to_owned()]);
        for _ in 0..SEARCHED_FOLDERS {
            let Some(folder) = folders.pop_front() else {
                break;
            };
            for entry in fs::read_dir(folder)
                .into_iter()
                .flatten()
                .flatten()
                .take_while(|_| self.may_look(1))
            {
                if entry.file_type().is_ok_and(|kind| kind.is_dir())
                    && entry.file_name() != "node_modules"
                    && entry.file_name() != ".git"
                {
                    folders.push_back(entry.path());
                } else if Some(&*entry.file_name()) == name
                    && entry.path().to_string_lossy().ends_with(&ending)
                {
                    found.push(entry.path());
                }
            }
        }
        found
    }

    /// The path itself and, if it has wildcards, the files that the shell would find for them.
    pub fn expand(&self, folder: &Path, path: &str) -> Vec<PathBuf> {
        // A long path costs a look at each of its folders.
        if !self.may_look(1 + (folder.as_os_str().len() + path.len()) / 256) {
            return Vec::new();
        }
        let mut all = vec![folder.join(path)];
        if path.contains(['*', '?', '[']) || path.contains("..") && path.contains('{') {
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

impl PathForms {
    pub fn matches(&self, patterns: &str, except: &str) -> bool {
        self.all
            .iter()
            .any(|path| covers(patterns, path) && !covers(except, path))
    }

    /// A pattern that covers just the file that this leads to.
    pub fn pattern(&self) -> Option<String> {
        let path = Pattern::escape(self.followed.iter().min_by_key(|path| path.len())?);
        Some(if path.starts_with('/') {
            path
        } else {
            format!("./{path}")
        })
    }

    /// The name of a link says nothing of the file behind it.
    pub fn leads_to(&self, patterns: &str) -> bool {
        self.followed.iter().any(|path| covers(patterns, path))
    }
}

/// One component of a path as a glob, if the shell would expand it. The glob may match more than
/// the shell would.
fn wildcard(part: &str) -> Option<Pattern> {
    let range = if part.contains("..") {
        part.find('{')
    } else {
        None
    };
    let first = part.find(['*', '?', '[']).into_iter().chain(range).min()?;
    // Matching backtracks at each star, and the crate has no classes such as `[:alpha:]`.
    if part.matches('*').count() > 4 || part.contains("[:") || range.is_some() {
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
