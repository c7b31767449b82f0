//! Where the shell may be. A `cd` can fail, and a branch can be skipped, so it may be in several places.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Certainty, Word};
use crate::core::base::store::normalise;

/// Each `cd` that may fail doubles them. Past this many, those that do not exist count as unknown.
const MOST: usize = 16;

/// `None` is a folder that the script does not spell out.
#[derive(Clone, Debug, Default)]
pub struct Folders(Rc<BTreeSet<Option<PathBuf>>>);

impl Folders {
    pub fn iter(&self) -> impl Iterator<Item = Option<&Path>> {
        self.0.iter().map(Option::as_deref)
    }

    /// The shell's folder, if there is only one possibility.
    pub fn certain(&self) -> Option<&Path> {
        if self.0.len() == 1 {
            self.iter().next()?
        } else {
            None
        }
    }

    pub(super) fn only(folder: Option<PathBuf>) -> Self {
        Self(Rc::new([folder].into()))
    }

    pub(super) fn unknown() -> Self {
        Self::only(None)
    }

    /// As after an `exit`.
    pub(super) fn is_nowhere(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn or(self, other: Self) -> Self {
        if Rc::ptr_eq(&self.0, &other.0) {
            return self;
        }
        let mut all = &*self.0 | &*other.0;
        if all.len() > MOST {
            let mut shortest: Vec<_> = all.into_iter().flatten().collect();
            shortest.sort_by_key(|folder| folder.as_os_str().len());
            let kept = shortest.into_iter().enumerate().filter(|(index, folder)| {
                *index < MOST / 2 || folder.is_dir() || is_hidden(folder)
            });
            all = kept.map(|(_, folder)| Some(folder)).chain([None]).collect();
        }
        Self(Rc::new(all))
    }

    /// The work of following them through one more command.
    pub(super) fn weight(&self) -> usize {
        self.iter()
            .flatten()
            .map(|folder| folder.as_os_str().len())
            .sum()
    }

    pub(super) fn entering(&self, target: &Word) -> Self {
        if target.certainty == Certainty::Unknown {
            return Self::unknown();
        }
        let from = if target.text.starts_with('/') {
            Self::only(Some("/".into()))
        } else {
            self.clone()
        };
        // `cd` takes `..` by its spelling, whatever links led here.
        let spelt = from
            .iter()
            .map(|folder| Some(normalise(&folder?.join(&target.text))));
        if target.certainty == Certainty::Literal {
            return Self(Rc::new(spelt.collect()));
        }
        // More wildcards could cost a walk of the whole disk.
        let is_simple = target
            .text
            .split('/')
            .filter(|part| part.contains(['*', '?', '[']))
            .count()
            == 1
            && !target.text.contains("**");
        if !is_simple {
            return Self::unknown();
        }
        let patterns = spelt
            .flatten()
            .filter_map(|pattern| glob::glob(pattern.to_str()?).ok());
        Self(Rc::new(
            patterns
                .flatten()
                .flatten()
                .map(Some)
                .chain([None])
                .collect(),
        ))
    }

    pub(super) fn all_exist(&self) -> bool {
        self.iter().all(|folder| folder.is_some_and(Path::is_dir))
    }
}

/// Most of what the rules protect is in such a folder, which the call itself may have made.
fn is_hidden(folder: &Path) -> bool {
    folder
        .file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}
