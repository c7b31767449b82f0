//! What may be deleted without asking: build output, and what lies in `/tmp`.

use std::path::Path;

use super::Disk;
use super::paths::real;
use crate::core::guard::pattern::fits;
use crate::core::guard::shell::{Certainty, Word};

/// Asking git costs as much as this many looks at a file.
const GIT_LOOKS: usize = 50;

impl Disk<'_> {
    /// Whether all that this word names is below `/tmp` and clear of the project, or in one of the
    /// project's build folders in which git tracks nothing.
    pub fn is_scratch(&self, target: &Word, folder: Option<&Path>, build_folders: &str) -> bool {
        let Some(folder) = folder.or(target.text.starts_with('/').then_some(Path::new("/"))) else {
            return false;
        };
        let paths = match target.certainty {
            Certainty::Literal => vec![folder.join(&target.text)],
            Certainty::Glob if !target.text.contains("..") => self.expand(folder, &target.text),
            Certainty::Glob | Certainty::Unknown => return false,
        };
        self.may_look(1)
            && paths.iter().all(|path| {
                // Deleting a symlink leaves what it leads to, unless a slash follows its name.
                let path = match (path.parent(), path.file_name()) {
                    (Some(parent), Some(name)) if !target.text.ends_with(['/', '.']) => {
                        real(parent).join(name)
                    }
                    _ => real(path),
                };
                let root = self.checkouts.real_root();
                let in_project = path.starts_with(root).then(|| root.to_owned());
                // Where both hold it, the greater is the nearer.
                match in_project.max(self.checkouts.worktree_of(&path)) {
                    Some(top) => self.is_built(&path, &top, build_folders),
                    None => {
                        target.certainty == Certainty::Literal
                            && is_temporary(&path)
                            && !root.starts_with(&path)
                    }
                }
            })
    }

    fn is_built(&self, path: &Path, top: &Path, build_folders: &str) -> bool {
        let mut folder = top.to_owned();
        for name in path.strip_prefix(top).unwrap_or(path) {
            folder.push(name);
            let name = name.to_string_lossy();
            if build_folders
                .split_whitespace()
                .any(|pattern| fits(pattern, &name))
                && self.may_look(if self.checkouts.has_asked_about(&folder) {
                    0
                } else {
                    GIT_LOOKS
                })
                && self.checkouts.tracks_nothing_in(&folder)
            {
                return true;
            }
        }
        false
    }
}

fn is_temporary(path: &Path) -> bool {
    let tmp = real(Path::new("/tmp"));
    path.starts_with(&tmp) && path != tmp
}
