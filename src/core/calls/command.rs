//! The call that one command line amounts to, at this moment.

use std::path::{Path, PathBuf};

use super::{PinnedFile, Work};
use crate::core::base::error::{CallError, Result};
use crate::core::base::git::Checkout;
use crate::core::base::store::ProjectPath;

pub struct Invocation {
    pub args: Vec<String>,
    /// These are absolute.
    pub files: Vec<PathBuf>,
    pub checkout: Option<Checkout>,
    /// The folder that paths are spelt from, if they are not to be absolute.
    pub base: Option<PathBuf>,
}

impl Invocation {
    pub fn spell(&self, path: &Path) -> String {
        spell(path, self.base.as_deref())
    }

    pub fn work(&self) -> Result<Work> {
        let mut files = Vec::new();
        for path in &self.files {
            let file = ProjectPath::anywhere(path);
            files.push(PinnedFile {
                path: self.spell(path),
                sha256: file.sha256()?.ok_or_else(|| file.missing())?,
            });
        }
        files.sort();
        files.dedup();
        Ok(Work::Exec {
            args: self.args.clone(),
            commit: self.checkout.as_ref().and_then(Checkout::commit),
            files,
        })
    }

    /// Fail unless it is still the work that was asked for.
    pub fn check(&self, asked: &Work) -> Result<()> {
        let what = match (self.work(), asked) {
            (Ok(now), _) if now == *asked => return Ok(()),
            (Ok(Work::Exec { files: now, .. }), Work::Exec { files, .. }) => files
                .iter()
                .find(|file| !now.contains(file))
                .map_or("the commit".to_owned(), |file| file.path.clone()),
            (now, _) => now
                .err()
                .and_then(|error| Some(error.file()?.location.path.clone()))
                .unwrap_or_default(),
        };
        Err(CallError::Changed(what).into())
    }
}

/// A path from `base`, if it lies in that.
pub fn spell(path: &Path, base: Option<&Path>) -> String {
    match base.and_then(|base| path.strip_prefix(base).ok()) {
        Some(inside) if inside.as_os_str().is_empty() => ".".to_owned(),
        inside => inside.unwrap_or(path).to_string_lossy().into_owned(),
    }
}
