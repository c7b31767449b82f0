//! The call that one command line amounts to, at this moment.

use std::path::{Path, PathBuf};

use super::{PinnedFile, Work};
use crate::core::base::error::{CallError, Result};
use crate::core::base::git::Checkout;
use crate::core::base::store::{ProjectPath, spell_from};
use crate::platform;

pub struct Invocation {
    pub args: Vec<String>,
    /// The folder that it is run in, by its path.
    pub folder: PathBuf,
    /// These are absolute.
    pub files: Vec<PathBuf>,
    pub checkout: Option<Checkout>,
    /// The folder that paths are spelt from, if they are not to be absolute.
    pub base: Option<PathBuf>,
}

impl Invocation {
    pub fn spell(&self, path: &Path) -> String {
        spell_from(path, self.base.as_deref())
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
            commit: self
                .checkout
                .as_ref()
                .map(Checkout::commit)
                .transpose()?
                .flatten(),
            files,
        })
    }

    /// Fail unless it is still the work that was asked for.
    pub fn check(&self, asked: &Work) -> Result<()> {
        // A process stays in its folder when that is renamed, and the paths here do not follow it.
        if !platform::lead_to_same(Path::new("."), &self.folder) {
            return Err(CallError::Changed("the folder".to_owned()).into());
        }
        let what = match (self.work(), asked) {
            (Ok(now), _) if now == *asked => return Ok(()),
            (Ok(Work::Exec { files: now, .. }), Work::Exec { files, .. }) => files
                .iter()
                .find(|file| !now.contains(file))
                .map_or("the commit".to_owned(), |file| file.path.clone()),
            (Ok(_), _) => "the command".to_owned(),
            (Err(error), _) => match error.file() {
                Some(file) => file.location.path.clone(),
                None => return Err(error),
            },
        };
        Err(CallError::Changed(what).into())
    }
}
