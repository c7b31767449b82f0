//! One git command, with the checkout that it would run in.

use super::{Doubt, Loss, LostFile, Measurer, Measuring};
use crate::core::base::git::{self, Checkout};
use crate::core::base::store::real;

use crate::core::gate::FileState;
use crate::core::guard::tracking::{self, Blob, SUBMODULE, Survivor};
use crate::core::shell::{Certainty, Command, Word, is_among};
use crate::platform;
use std::ffi::OsString;
use std::path::Path;
use std::path::PathBuf;
use std::rc::Rc;

/// One git command, in the checkout that it works on.
pub(super) struct GitCall<'c> {
    pub git: Rc<Checkout>,
    pub command: &'c Command,
    pub(super) folder: PathBuf,
    /// The operands after the verb.
    pub operands: Vec<&'c Word>,
}

impl<'c> GitCall<'c> {
    /// Fails if the command has an option that is not among the `known`.
    pub fn new(measurer: &Measurer, command: &'c Command, known: &str) -> Measuring<Self> {
        let verb = command.arguments.operands.first().map_or(0, |verb| verb.at);
        for option in &command.arguments.options {
            let known = if option.at < verb {
                "-C --no-pager -P"
            } else {
                known
            };
            if !is_among(known, &option.name) && !is_among("-q --quiet", &option.name) {
                return Err(Doubt(format!(
                    "we do not know what its option {} changes",
                    option.name
                )));
            }
        }
        if let Some(word) = command
            .arguments
            .words
            .iter()
            .find(|word| word.certainty == Certainty::Unknown)
        {
            return Err(Doubt(format!(
                "{} is not spelt out, or comes from another program",
                word.text
            )));
        }
        let folder = real(&measurer.folder(command)?.join(command.git_folder()));
        let top = git::find_worktree_root(&folder)
            .filter(|top| folder.is_dir() && !folder.starts_with(top.join(".git")));
        let git = measurer
            .trackers
            .git(top.ok_or_else(|| Doubt::new("it runs in no checkout that we can find"))?)?;
        if git.setting("core.worktree").is_some() && git.top.join(".git").is_dir() {
            return Err(Doubt::new("the repository keeps its files elsewhere"));
        }
        Ok(Self {
            git,
            command,
            folder,
            operands: command.arguments.operands().skip(1).collect(),
        })
    }

    pub fn commit(&self, name: &str) -> Measuring<String> {
        self.git
            .commit(name)?
            .ok_or_else(|| Doubt(format!("{name} names no commit here")))
    }

    /// The tracked or other files that git takes these words for, from the top.
    pub(super) fn list(
        &self,
        measurer: &Measurer,
        options: &[&str],
        words: &[&Word],
    ) -> Measuring<Vec<PathBuf>> {
        let listed = self.run_on(
            measurer,
            &[&["ls-files", "-z", "--full-name"], options].concat(),
            words,
        )?;
        Ok(listed.into_iter().map(platform::path_of).collect())
    }

    /// What git prints when these words, with their globs expanded, follow its arguments as paths.
    pub(super) fn run_on(
        &self,
        measurer: &Measurer,
        arguments: &[&str],
        words: &[&Word],
    ) -> Measuring<Vec<Vec<u8>>> {
        let mut arguments: Vec<OsString> =
            arguments.iter().chain(&["--"]).map(Into::into).collect();
        for word in words {
            arguments.push((&word.text).into());
            if word.certainty == Certainty::Glob {
                let found = measurer
                    .disk
                    .expand(measurer.folder(self.command)?, &word.text);
                let from = measurer.folder(self.command)?;
                arguments.extend(
                    found
                        .iter()
                        .map(|path| path.strip_prefix(from).unwrap_or(path).into()),
                );
            }
        }
        Ok(self.git.list_in(&self.folder, &arguments, &[])?)
    }

    /// Add what is lost when git writes or removes these paths, and whatever stands in their way.
    pub(super) fn overwrite(
        &self,
        measurer: &Measurer,
        loss: &mut Loss,
        names: &[PathBuf],
        survivor: Survivor,
    ) -> Measuring {
        let top = &self.git.top;
        let index = measurer.trackers.index(top)?;
        loss.side_effects.restores_files = true;
        loss.side_effects.changes_ignores |= names.iter().any(|name| name.ends_with(".gitignore"));
        for name in names.iter().filter(|_| survivor == Survivor::Head) {
            let path = top.join(name);
            loss.staged.extend(index.staged(name).map(|_| path.clone()));
            // A staged version that is also the file's own is kept with that.
            if let Some(staged @ Blob { mode, id }) = index.staged(name)
                && Blob::of_file(&path, id.len()).ok().as_ref() != Some(staged)
            {
                loss.files
                    .insert(path, LostFile::new(FileState::Modified, 0));
                loss.recovery_commands.push(self.command_line(&[
                    "update-index",
                    "--add",
                    "--cacheinfo",
                    &format!("{mode},{id},{}", name.display()),
                ]));
            }
        }
        measurer.take(
            loss,
            names
                .iter()
                .filter_map(|name| in_the_way(top, name))
                .collect(),
            survivor,
        )
    }

    /// As `reset --hard` does: every tracked file becomes what it is in this commit.
    pub(super) fn force_tree(
        &self,
        measurer: &Measurer,
        loss: &mut Loss,
        target: &str,
        is_forced: bool,
    ) -> Measuring {
        let index = measurer.trackers.index(&self.git.top)?;
        let mut names: Vec<_> = index
            .entries
            .keys()
            .chain(index.differing.keys())
            .filter(|name| is_forced && index.may_differ(name))
            .cloned()
            .collect();
        names.retain(|name| !index.is_submodule(name) || !self.git.top.join(name).is_dir());
        if target != "HEAD" {
            loss.side_effects.moves_head = true;
            let raw = self.git.list(&[
                "diff-tree",
                "-r",
                "-z",
                "--no-renames",
                "--no-abbrev",
                "HEAD",
                target,
                "--",
            ])?;
            for (name, [old, new]) in tracking::changes(raw) {
                // git leaves a submodule's folder as it is.
                if ![old, new]
                    .iter()
                    .flatten()
                    .all(|blob| blob.mode == SUBMODULE)
                    || !self.git.top.join(&name).is_dir()
                {
                    names.push(name);
                }
            }
        }
        names.sort();
        names.dedup();
        self.overwrite(measurer, loss, &names, Survivor::Head)?;
        self.doubt_submodules()
    }

    pub(super) fn restore_paths(
        &self,
        measurer: &Measurer,
        loss: &mut Loss,
        source: Option<&str>,
        paths: &[&Word],
        keeps_index: bool,
    ) -> Measuring {
        let source = source.map(|name| self.commit(name)).transpose()?;
        let with_tree = source
            .as_ref()
            .map(|commit| format!("--with-tree={commit}"));
        let mut names = self.list(measurer, with_tree.as_deref().as_slice(), paths)?;
        if paths.is_empty() {
            return Err(Doubt::new(
                "it names no file, so we may have misread the command",
            ));
        }
        self.require_tracked(measurer, loss, &names)?;
        let index = measurer.trackers.index(&self.git.top)?;
        let is_from_elsewhere = source.is_some() && source != self.git.commit("HEAD")?;
        loss.side_effects.moves_head = is_from_elsewhere;
        names.retain(|name| {
            (is_from_elsewhere || index.may_differ(name))
                && !(index.is_submodule(name)
                    && self.git.top.join(name).is_dir()
                    && !is_from_elsewhere)
        });
        self.overwrite(
            measurer,
            loss,
            &names,
            if keeps_index {
                Survivor::HeadOrIndex
            } else {
                Survivor::Head
            },
        )?;
        self.doubt_submodules()
    }

    /// A command that names no tracked file may have been misread, which matters only where nothing is saved.
    pub(super) fn require_tracked(
        &self,
        measurer: &Measurer,
        loss: &mut Loss,
        names: &[PathBuf],
    ) -> Measuring {
        loss.relies_on_save |= names.is_empty();
        if names.is_empty() && !measurer.is_in_saved_checkout(&self.git.top) {
            return Err(Doubt::new(
                "it names no file that git tracks, so we may have misread the command",
            ));
        }
        Ok(())
    }

    fn doubt_submodules(&self) -> Measuring {
        if self.git.is_on("submodule.recurse") && self.git.top.join(".gitmodules").exists() {
            return Err(Doubt::new("git is set to do the same in each submodule"));
        }
        Ok(())
    }

    /// A git command for a person to run, from anywhere.
    pub fn command_line(&self, arguments: &[&str]) -> String {
        git::command_line(&self.git.top, arguments)
    }
}

/// The entry at this path or, if a file or a link stands in place of one of its folders, that entry.
fn in_the_way(top: &Path, name: &Path) -> Option<PathBuf> {
    let mut path = top.to_owned();
    for part in name {
        path.push(part);
        if !path.symlink_metadata().ok()?.is_dir() {
            break;
        }
    }
    Some(path)
}
