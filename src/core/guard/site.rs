//! The project's folder, the home folder and the environment, as the guard sees them.

use crate::core::base::git;
use crate::core::base::store::Environment;
use crate::core::base::store::real;
use crate::core::shell;
use std::path::Path;
use std::path::PathBuf;

/// Where a tool call is judged.
#[derive(Clone)]
pub struct Site {
    /// The project's folder or, with no project, the checkout's or the agent's.
    pub root: PathBuf,
    pub home: Option<PathBuf>,
    /// The hook's own environment, which is the agent's.
    pub environment: fn(&str) -> Option<String>,
}

impl Site {
    /// The checkout around a path, if save points cover it whole. A home folder that is kept in git is too large for that.
    pub fn saved_checkout(&self, path: &Path) -> Option<PathBuf> {
        let top = git::find_worktree_root(path)?;
        let is_home = self.home.as_deref().is_some_and(|home| real(home) == top);
        (!is_home && top.parent().is_some()).then(|| top.to_owned())
    }

    /// A site with no home folder and no variables.
    pub fn bare(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            home: None,
            environment: |_| None,
        }
    }

    /// A variable that the agent's shell has as we do. Its profile may change any other.
    pub(super) fn variable(&self, name: &str) -> Option<String> {
        match name {
            "HOME" => self.home.as_ref()?.to_str().map(String::from),
            "TMPDIR" => (self.environment)(name).or(Some(shell::UNSET_TMPDIR.to_owned())),
            _ if name.starts_with("XDG_")
                || name.ends_with("_HOME")
                || name.starts_with("CLAUDE_") =>
            {
                (self.environment)(name)
            }
            _ => None,
        }
    }
}

impl Site {
    pub fn at(root: &Path, env: &Environment) -> Self {
        Self {
            root: root.to_owned(),
            home: env.home_folder.clone(),
            environment: env.variable,
        }
    }
}
