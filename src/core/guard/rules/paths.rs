//! Where a path leads, and whether a rule covers it.

use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use super::fits;
use crate::core::base::store::normalise;
use crate::core::guard::shell::{Certainty, Word};

/// Where a tool call is made.
#[derive(Clone)]
pub struct Site {
    /// The project's folder or, with no project, the current one.
    pub root: PathBuf,
    pub folder: PathBuf,
    pub home: Option<PathBuf>,
}

/// A path as it is spelt, and as its symlinks lead. Inside the project both are relative to it.
pub(super) struct Spellings {
    all: Vec<String>,
    real: PathBuf,
}

impl Site {
    pub(super) fn spellings(&self, path: &Path) -> Spellings {
        let relative = |path: &Path, root: &Path| {
            path.strip_prefix(root)
                .unwrap_or(path)
                .to_string_lossy()
                .into_owned()
        };
        let spelt = normalise(path);
        let real = real(path);
        let mut all = vec![relative(&spelt, &self.root)];
        if real != spelt {
            all.push(relative(&real, &self::real(&self.root)));
        }
        Spellings { all, real }
    }

    /// The path itself and, if it has wildcards, the files that they would find.
    pub(super) fn expand(&self, folder: &Path, path: &str) -> Vec<Spellings> {
        let mut all = vec![self.spellings(&folder.join(path))];
        if path.contains(['*', '?', '[']) {
            let pattern = Path::new(&Pattern::escape(&folder.to_string_lossy()))
                .join(path.replace("**", "*"));
            let options = MatchOptions {
                // Under that option the crate finds no hidden file at all, even for `.a*`.
                require_literal_leading_dot: !path
                    .split('/')
                    .any(|part| part.starts_with('.') && part.contains(['*', '?', '['])),
                ..MatchOptions::new()
            };
            all.extend(
                glob::glob_with(&pattern.to_string_lossy(), options)
                    .into_iter()
                    .flatten()
                    .flatten()
                    .take(200)
                    .map(|found| self.spellings(&found)),
            );
        }
        all
    }

    /// Whether this is below `/tmp` and clear of the project, or in a build folder of the project.
    pub(super) fn is_scratch(
        &self,
        target: &Word,
        folder: Option<&Path>,
        build_folders: &str,
    ) -> bool {
        let typed = Path::new(&target.text);
        let Some(path) = folder
            .map(|folder| folder.join(typed))
            .or(typed.is_absolute().then(|| typed.to_owned()))
        else {
            return false;
        };
        if target.certainty == Certainty::Unknown
            || (target.certainty == Certainty::Glob && target.text.contains(".."))
        {
            return false;
        }
        // Deleting a symlink leaves what it leads to, unless a slash follows its name.
        let path = match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) if !target.text.ends_with(['/', '.']) => {
                real(parent).join(name)
            }
            _ => real(&path),
        };
        let root = real(&self.root);
        match path.strip_prefix(&root) {
            Ok(inside) => inside.iter().any(|part| {
                build_folders
                    .split_whitespace()
                    .any(|name| fits(name, &part.to_string_lossy()))
            }),
            Err(_) => {
                let tmp = real(Path::new("/tmp"));
                target.certainty == Certainty::Literal
                    && path.starts_with(&tmp)
                    && path != tmp
                    && !root.starts_with(&path)
            }
        }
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

/// A pattern with no slash matches a name in any folder, and `./name` only at the top.
fn covers(patterns: &str, path: &str) -> bool {
    let options = MatchOptions {
        require_literal_separator: true,
        ..MatchOptions::default()
    };
    let name = path.rsplit('/').next().unwrap_or(path);
    patterns.split_whitespace().any(|pattern| {
        if pattern.contains('/') {
            Pattern::new(pattern.trim_start_matches("./"))
                .is_ok_and(|pattern| pattern.matches_with(path, options))
        } else {
            fits(pattern, name)
        }
    })
}

/// The path with its symlinks followed, as far as it exists.
fn real(path: &Path) -> PathBuf {
    // A write through a link to a missing file makes that file.
    let mut path = path.to_owned();
    for _ in 0..8 {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_matches_in_any_folder_unless_a_dot_ties_it_to_the_top() {
        assert!(covers("notes", "notes") && covers("notes", "docs/notes"));
        assert!(covers("./notes", "notes") && !covers("./notes", "docs/notes"));
    }
}
