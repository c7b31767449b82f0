//! What git's own commands would throw away. An option that is not listed here is a doubt.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::tracking::{self, Blob, SUBMODULE, Survivor};
use super::{Doubt, Loss, LostFile, Measurer, Measuring, commits, push};
use crate::core::base::git::{self, Inert};
use crate::core::base::store::real;
use crate::core::base::words;
use crate::core::gate::FileState;
use crate::core::shell::{Certainty, Command, Word, is_among};
use crate::platform;

type Measure = fn(&Measurer, &mut Loss, &Command) -> Measuring;

/// One git command, in the checkout that it works on.
pub(super) struct GitCall<'c> {
    pub git: Rc<Inert>,
    pub command: &'c Command,
    folder: PathBuf,
    /// Those after its verb.
    pub operands: Vec<&'c Word>,
}

pub(super) fn measure_for(verb: &str, command: &Command) -> Option<Measure> {
    Some(match (verb, command.operand(1)) {
        ("reset", _) if command.has(&["--hard"]) => reset,
        ("checkout" | "switch", _) => checkout,
        ("restore", _)
            if !command.has(&["-S", "--staged"]) || command.has(&["-W", "--worktree"]) =>
        {
            restore
        }
        ("clean", _) if !command.has(&["-n", "--dry-run"]) => clean,
        ("rm", _) if !command.has(&["--cached", "-n", "--dry-run"]) => remove,
        ("worktree", Some("remove")) => remove_worktree,
        ("branch", _) if command.has(&["-d", "-D", "--delete"]) => commits::of_branches,
        ("stash", Some("drop" | "clear")) => commits::of_stashes,
        ("push", _) => push::of_push,
        _ => return None,
    })
}

impl<'c> GitCall<'c> {
    /// `known` are the options that we understand.
    pub fn of(measurer: &Measurer, command: &'c Command, known: &str) -> Measuring<Self> {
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
    fn list(
        &self,
        measurer: &Measurer,
        options: &[&str],
        words: &[&Word],
    ) -> Measuring<Vec<PathBuf>> {
        let mut arguments: Vec<OsString> = ["ls-files", "-z", "--full-name"]
            .iter()
            .chain(options)
            .chain(&["--"])
            .map(Into::into)
            .collect();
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
        Ok(self
            .git
            .list_in(&self.folder, &arguments, &[])?
            .into_iter()
            .map(platform::path_of)
            .collect())
    }

    /// Add what is lost when git writes or removes these paths, and whatever stands in their way.
    fn overwrite(
        &self,
        measurer: &Measurer,
        loss: &mut Loss,
        names: &[PathBuf],
        survivor: Survivor,
    ) -> Measuring {
        let top = &self.git.top;
        let index = measurer.trackers.index(top)?;
        loss.upset.restores_files = true;
        loss.upset.changes_ignores |= names.iter().any(|name| name.ends_with(".gitignore"));
        for name in names.iter().filter(|_| survivor == Survivor::Head) {
            let path = top.join(name);
            // A staged version that is also the file's own is kept with that.
            if let Some(staged @ Blob { mode, id }) = index.staged(name)
                && Blob::of_file(&path, id.len()).ok().as_ref() != Some(staged)
            {
                loss.files.insert(
                    path,
                    LostFile {
                        state: FileState::Modified,
                        bytes: 0,
                        is_written: false,
                    },
                );
                loss.ways_back.push(self.spell(&[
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
    fn force_tree(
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
            loss.upset.moves_head = true;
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

    fn restore_paths(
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
        if names.is_empty() || paths.is_empty() {
            return Err(Doubt::new(
                "it names no file that git tracks, so we may have misread the command",
            ));
        }
        let index = measurer.trackers.index(&self.git.top)?;
        let is_from_elsewhere = source.is_some() && source != self.git.commit("HEAD")?;
        loss.upset.moves_head = is_from_elsewhere;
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

    fn doubt_submodules(&self) -> Measuring {
        if self.git.is_on("submodule.recurse") && self.git.top.join(".gitmodules").exists() {
            return Err(Doubt::new("git is set to do the same in each submodule"));
        }
        Ok(())
    }

    /// A git command for a person to run, from anywhere.
    pub fn spell(&self, arguments: &[&str]) -> String {
        let top = self.git.top.to_string_lossy();
        Vec::from_iter(
            ["git", "-C", &top]
                .iter()
                .chain(arguments)
                .map(|word| words::quoted(word)),
        )
        .join(" ")
    }
}

/// What is at this path or, where one of its folders is a file or a link, that.
pub fn in_the_way(top: &Path, name: &Path) -> Option<PathBuf> {
    let mut path = top.to_owned();
    for part in name {
        path.push(part);
        if !path.symlink_metadata().ok()?.is_dir() {
            break;
        }
    }
    Some(path)
}

fn reset(measurer: &Measurer, loss: &mut Loss, command: &Command) -> Measuring {
    let call = GitCall::of(measurer, command, "--hard")?;
    match call.operands[..] {
        [] => call.force_tree(measurer, loss, "HEAD", true),
        [word] if word.text == "HEAD" => call.force_tree(measurer, loss, "HEAD", true),
        [word] => {
            let target = call.commit(&word.text)?;
            commits::move_ref(&call, loss, call.git.branch().as_deref(), &target)?;
            commits::move_ref(&call, loss, None, &target)?;
            call.force_tree(measurer, loss, &target, true)
        }
        _ => Err(Doubt::new("it names more than one commit")),
    }
}

fn checkout(measurer: &Measurer, loss: &mut Loss, command: &Command) -> Measuring {
    let call = GitCall::of(
        measurer,
        command,
        "-f --force --discard-changes --ours --theirs -b -B -c -C --create --force-create --detach",
    )?;
    let words = &command.arguments.words;
    let dashes = words
        .iter()
        .position(|word| word.text == "--")
        .filter(|_| command.arguments.has_rest);
    let is_before_dashes = |word: &Word| {
        dashes.is_none_or(|dashes| words[..dashes].iter().any(|own| std::ptr::eq(own, word)))
    };
    let first = call
        .operands
        .first()
        .filter(|first| is_before_dashes(first))
        .map(|first| {
            if first.text == "-" {
                "@{-1}"
            } else {
                &first.text
            }
        });
    let source = match first {
        Some(first)
            if dashes.is_some()
                || command.operand(0) == Some("switch")
                || call.git.commit(first)?.is_some() =>
        {
            Some(first)
        }
        _ => None,
    };
    let paths = &call.operands[usize::from(source.is_some())..];
    if !paths.is_empty() {
        return call.restore_paths(measurer, loss, source, paths, source.is_none());
    }

    let target = call.commit(source.unwrap_or("HEAD"))?;
    let verb = command.arguments.operands[0].at;
    for option in command
        .arguments
        .options
        .iter()
        .filter(|option| option.at > verb && is_among("-B -C --force-create", &option.name))
    {
        commits::move_ref(
            &call,
            loss,
            option.value.as_ref().map(|name| name.text.as_str()),
            &target,
        )?;
    }
    commits::move_ref(&call, loss, None, &target)?;
    call.force_tree(
        measurer,
        loss,
        &target,
        command.has(&["-f", "--force", "--discard-changes"]),
    )
}

fn restore(measurer: &Measurer, loss: &mut Loss, command: &Command) -> Measuring {
    let call = GitCall::of(
        measurer,
        command,
        "-s --source -S --staged -W --worktree --ours --theirs",
    )?;
    let is_staged = command.has(&["-S", "--staged"]);
    let named = command
        .arguments
        .options
        .iter()
        .rfind(|option| is_among("-s --source", &option.name))
        .and_then(|option| option.value.as_ref());
    let source = named
        .map(|name| name.text.as_str())
        .or(is_staged.then_some("HEAD"));
    call.restore_paths(measurer, loss, source, &call.operands, !is_staged)
}

fn remove(measurer: &Measurer, loss: &mut Loss, command: &Command) -> Measuring {
    let call = GitCall::of(measurer, command, "-r -f --force --ignore-unmatch")?;
    let names = call.list(measurer, &[], &call.operands)?;
    if names.is_empty() {
        return Err(Doubt::new(
            "it names no file that git tracks, so we may have misread the command",
        ));
    }
    call.overwrite(measurer, loss, &names, Survivor::Head)
}

fn clean(measurer: &Measurer, loss: &mut Loss, command: &Command) -> Measuring {
    let call = GitCall::of(measurer, command, "-f --force -d -x -X -e --exclude")?;
    let options = &command.arguments.options;
    let excluded: Vec<_> = options
        .iter()
        .filter(|option| is_among("-e --exclude", &option.name))
        .filter_map(|option| option.value.as_ref())
        .map(|pattern| format!("--exclude={}", pattern.text))
        .collect();
    let mut listing = vec!["--others"];
    listing.extend((!command.has(&["-x"])).then_some("--exclude-standard"));
    listing.extend(command.has(&["-X"]).then_some("--ignored"));
    listing.extend(excluded.iter().map(String::as_str));
    let enters_folders = command.has(&["-d", "-X"]) || !call.operands.is_empty();
    listing.extend((!enters_folders).then_some("--directory"));
    // A folder is listed whole only if it is a repository, and that takes a second `-f`.
    let takes_repositories = enters_folders
        && options
            .iter()
            .filter(|option| is_among("-f --force", &option.name))
            .count()
            > 1;

    let top = &call.git.top;
    let mut paths = Vec::new();
    let mut build_folder = None::<PathBuf>;
    for name in call.list(measurer, &listing, &call.operands)? {
        let path = top.join(name.components().as_path());
        if build_folder
            .as_ref()
            .is_some_and(|folder| path.starts_with(folder))
        {
            continue;
        }
        build_folder = path
            .ancestors()
            .skip(1)
            .take_while(|folder| folder != top)
            .find(|folder| measurer.is_build_folder(folder))
            .map(PathBuf::from);
        if build_folder.is_none() && (takes_repositories || path.is_symlink() || !path.is_dir()) {
            paths.push(path);
        }
    }
    loss.upset.follows_ignores = true;
    measurer.take(loss, paths, Survivor::Head)
}

fn remove_worktree(measurer: &Measurer, loss: &mut Loss, command: &Command) -> Measuring {
    let call = GitCall::of(measurer, command, "-f --force")?;
    let top = real(
        &call
            .folder
            .join(call.operands.get(1).map_or("", |word| &word.text)),
    );
    if !top.join(".git").is_file() || call.operands.len() != 2 {
        return Err(Doubt::new("its worktree is not where it is named"));
    }
    let own = GitCall {
        git: measurer.trackers.git(&top)?,
        folder: top.clone(),
        ..call
    };
    if own.git.branch().is_none() {
        loss.warnings
            .push("Drops a worktree that is on no branch".to_owned());
    }
    let staged: Vec<_> = measurer
        .trackers
        .index(&top)?
        .differing
        .keys()
        .cloned()
        .collect();
    own.overwrite(measurer, loss, &staged, Survivor::Head)?;
    let inside = top
        .read_dir()
        .map_err(|error| Doubt(error.to_string()))?
        .flatten()
        .map(|entry| entry.path());
    measurer.take(
        loss,
        inside.filter(|path| !path.ends_with(".git")).collect(),
        Survivor::Head,
    )?;
    loss.upset.changes_repository = true;
    Ok(())
}
