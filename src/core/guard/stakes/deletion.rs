//! What `rm` and `find` would take, and what lies at any path that is about to go.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Doubt, Loss, LostFile, Measurer, Measuring};
use crate::core::base::git;
use crate::core::base::pattern::fits;
use crate::core::base::store::real;
use crate::core::gate::FileState;
use crate::core::guard::effects::entry_of;
use crate::core::guard::tracking::Survivor;
use crate::core::shell::{Certainty, Command, Word};
use crate::platform;

const MAX_FILES: usize = 100_000;
const SYSTEM_FOLDERS: [&str; 12] = [
    "/bin",
    "/boot",
    "/dev",
    "/etc",
    "/lib",
    "/proc",
    "/sbin",
    "/sys",
    "/usr",
    "/Applications",
    "/Library",
    "/System",
];

pub(super) fn measure_rm(measurer: &Measurer, loss: &mut Loss, command: &Command) -> Measuring {
    // With no name to go by, `find` may give `rm` any file below a folder.
    let is_given_any = command
        .arguments
        .operands()
        .any(|word| word.text.ends_with("/{}"));
    let is_recursive = is_given_any
        || command.program == "rimraf"
        || command.arguments.options.iter().any(|option| {
            ["-r", "-R"].contains(&option.name.as_str()) || option.name.starts_with("--r")
        });
    let mut roots = Vec::new();
    for word in command.arguments.operands() {
        let found = match word.text.split_once("/{}") {
            // `find -exec` gives `rm` each file that it finds.
            Some((folder, name)) if command.input.programs == ["find"] => found_in(
                measurer,
                loss,
                command,
                &Word {
                    text: folder.to_owned(),
                    ..word.clone()
                },
                name.strip_prefix('/'),
            ),
            _ if command.program == "rimraf" && word.text.contains(['*', '?', '[', '{']) => {
                Err(Doubt::new("it has patterns of its own"))
            }
            _ => measurer.paths_of(loss, command, word),
        };
        match found {
            Ok(paths) => roots.extend(paths),
            Err(Doubt(why)) => {
                loss.doubts.push(why);
                roots.extend(measurer.possible_paths(command, word));
            }
        }
    }
    roots.retain(|root| is_recursive || root.is_symlink() || !root.is_dir());
    if command.program == "shred" {
        let taken = measurer.take(
            loss,
            roots.iter().map(|root| real(root)).collect(),
            Survivor::Head,
        );
        for file in loss.files.values_mut() {
            file.is_saved = false;
        }
        return taken;
    }
    measurer.take(loss, roots, Survivor::Head)
}

pub(super) fn measure_find(measurer: &Measurer, loss: &mut Loss, command: &Command) -> Measuring {
    let mut roots = Vec::new();
    for folder in command.arguments.leading() {
        roots.extend(found_in(
            measurer,
            loss,
            command,
            &folder,
            command.arguments.name_filter(),
        )?);
    }
    // `find -delete` takes no folder that has anything in it.
    roots.retain(|root| {
        command.arguments.name_filter().is_none() || root.is_symlink() || !root.is_dir()
    });
    measurer.take(loss, roots, Survivor::Head)?;
    let is_exact =
        |option: &str| ["-name", "-type", "-delete", "-print", "-depth"].contains(&option);
    if command.has(&["-L", "-H", "-follow"])
        || (!loss.files.is_empty()
            && !command
                .arguments
                .options
                .iter()
                .all(|option| is_exact(&option.name)))
    {
        return Err(Doubt::new(
            "we follow only the name that `find` looks for, so it may take other files than these",
        ));
    }
    Ok(())
}

/// All that `find` could find here under this name, whatever its other tests say.
fn found_in(
    measurer: &Measurer,
    loss: &mut Loss,
    command: &Command,
    folder: &Word,
    name: Option<&str>,
) -> Measuring<Vec<PathBuf>> {
    let starts = measurer.paths_of(loss, command, folder)?;
    let Some(name) = name else { return Ok(starts) };
    if name.contains(['[', '\\']) || name.contains("**") {
        return Err(Doubt(format!("we cannot follow the pattern {name}")));
    }
    let mut found = Vec::new();
    let entries = starts
        .iter()
        .flat_map(|start| WalkDir::new(start).follow_root_links(false));
    for (count, entry) in entries.enumerate() {
        let entry = entry
            .ok()
            .filter(|_| count < MAX_FILES)
            .ok_or_else(too_many)?;
        if entry.depth() == 0
            && folder.text.ends_with(['.', '/'])
            && name.starts_with('*')
            && fits(name, ".")
            || fits(name, &entry.file_name().to_string_lossy())
        {
            found.push(entry.into_path());
        }
    }
    Ok(found)
}

fn too_many() -> Doubt {
    Doubt(format!(
        "it has a folder that cannot be read, or over {MAX_FILES} files"
    ))
}

impl Measurer<'_> {
    /// The folder that a command runs in.
    pub(super) fn folder<'c>(&self, command: &'c Command) -> Measuring<&'c Path> {
        command
            .folders
            .certain()
            .ok_or_else(|| Doubt::new("there is no telling which folder it runs in"))
    }

    /// The paths that a plain word names in each folder that the command may run in. All are saved, to be safe.
    fn possible_paths(&self, command: &Command, word: &Word) -> Vec<PathBuf> {
        let folders = command
            .folders
            .iter()
            .flatten()
            .filter(|_| word.certainty == Certainty::Literal);
        folders
            .map(|folder| entry_of(&folder.join(&word.text), &word.text))
            .filter(|path| {
                path.symlink_metadata().is_ok() && !self.disk.is_scratch(path, self.build_folders)
            })
            .collect()
    }

    /// The paths that this word names, without build folders and temporary files. A link stands for itself.
    pub(super) fn paths_of(
        &self,
        loss: &mut Loss,
        command: &Command,
        word: &Word,
    ) -> Measuring<Vec<PathBuf>> {
        // Shells differ over these.
        let is_exotic = word.certainty == Certainty::Glob
            && (word.text.contains(['[', '{', '(']) || word.text.contains("**"));
        if word.certainty == Certainty::Unknown || is_exotic {
            let what = if word.text.is_empty() {
                "what it deletes"
            } else {
                &word.text
            };
            return Err(Doubt(format!(
                "{what} is not spelt out, or comes from another program"
            )));
        }
        let folder = if word.text.starts_with('/') {
            Path::new("/")
        } else {
            self.folder(command)?
        };
        let mut paths = match word.certainty {
            Certainty::Glob => self.disk.expand(folder, &word.text),
            _ => vec![folder.join(&word.text)],
        };
        paths = paths
            .iter()
            .map(|path| entry_of(path, &word.text))
            .collect();
        let is_scratch = |path: &PathBuf| self.disk.is_scratch(path, self.build_folders);
        let is_missing = !paths
            .iter()
            .any(|path| path.symlink_metadata().is_ok() || is_scratch(path));
        let is_saved = self.is_in_saved_checkout(&entry_of(&folder.join(&word.text), &word.text));
        loss.relies_on_save |= is_missing && is_saved;
        if (is_missing && !is_saved) || self.disk.is_exhausted() {
            return Err(Doubt(format!(
                "{} is not there, so we may have misread the command",
                word.text
            )));
        }
        paths.retain(|path| path.symlink_metadata().is_ok() && !is_scratch(path));
        Ok(paths)
    }

    /// Add what is lost when all that is at these paths goes.
    pub(super) fn take(
        &self,
        loss: &mut Loss,
        roots: Vec<PathBuf>,
        survivor: Survivor,
    ) -> Measuring {
        let mut by_checkout = BTreeMap::<Option<PathBuf>, Vec<PathBuf>>::new();
        let mut walked = Ok(());
        for root in roots {
            if let Some(what) = self.describe_if_vast(&root) {
                loss.warnings.push(format!("Deletes {what}"));

                walked = Err(Doubt::new("that is too much to list"));
                continue;
            }
            let top = root
                .parent()
                .and_then(git::find_worktree_root)
                .filter(|top| !root.starts_with(top.join(".git")));
            loss.reaches_unsaved |= !top.is_some_and(|top| self.is_in_saved_checkout(top));
            walked = walked.and(self.walk(loss, &root, top, &mut by_checkout));
        }

        for (top, files) in by_checkout {
            // The user's own list of what git ignores may be any file outside the checkout.
            loss.side_effects.changes_ignores |= top.is_none()
                || files
                    .iter()
                    .any(|file| file.as_os_str().as_encoded_bytes().ends_with(b"ignore"));
            let untracked = || {
                files
                    .iter()
                    .map(|file| (file.clone(), FileState::Untracked))
                    .collect()
            };
            let lost = match top.map(|top| self.trackers.lost(&top, &files, survivor)) {
                Some(Ok(lost)) => lost,
                Some(Err(error)) => {
                    loss.doubts.push(error.to_string());
                    untracked()
                }
                None => untracked(),
            };
            for (path, state) in lost {
                let bytes = path.symlink_metadata().map_or(0, |found| found.len());
                let is_saved = path.is_symlink() || platform::open_to_read(&path).is_ok();
                loss.files.insert(
                    path,
                    LostFile {
                        is_saved,
                        ..LostFile::new(state, bytes)
                    },
                );
            }
        }
        walked
    }

    /// Add each file below `root` to `files`, under the checkout, `top`, whose git may have it.
    fn walk(
        &self,
        loss: &mut Loss,
        root: &Path,
        top: Option<&Path>,
        files: &mut BTreeMap<Option<PathBuf>, Vec<PathBuf>>,
    ) -> Measuring {
        loss.side_effects.changes_repository |= root.iter().any(|part| part == ".git");
        let mut repository = None::<PathBuf>;
        let mut entries = WalkDir::new(root).follow_root_links(false).into_iter();
        let mut count = 0;
        while let Some(entry) = entries.next() {
            count += 1;

            let entry = entry
                .ok()
                .filter(|_| count <= MAX_FILES)
                .ok_or_else(too_many)?;
            let (path, kind) = (entry.path(), entry.file_type());
            // A nested repository is deleted with its commits, so git has none of its files.
            repository.take_if(|repository| !path.starts_with(repository));
            if kind.is_file() || kind.is_symlink() {
                files
                    .entry(top.filter(|_| repository.is_none()).map(PathBuf::from))
                    .or_default()
                    .push(path.to_owned());
            } else if !kind.is_dir() {
                continue;
            } else if entry.file_name() == ".git" || path.join(".git").symlink_metadata().is_ok() {
                loss.side_effects.changes_repository = true;
                repository.get_or_insert(path.to_owned());
            } else if !path.iter().any(|part| part == ".git") && self.is_build_folder(path) {
                entries.skip_current_dir();
                continue;
            }
            loss.folders.extend(kind.is_dir().then(|| path.to_owned()));
        }
        Ok(())
    }

    fn is_build_folder(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        self.build_folders
            .split_whitespace()
            .any(|pattern| fits(pattern, &name))
            && self.disk.is_scratch(path, self.build_folders)
    }

    fn describe_if_vast(&self, root: &Path) -> Option<String> {
        let home = self.disk.site.home.as_deref().map(real);
        if !root.is_dir() || root.is_symlink() {
            None
        } else if root.parent().is_none() {
            Some("EVERYTHING ON THIS MACHINE".to_owned())
        } else if home.is_some_and(|home| home.starts_with(root)) {
            Some(format!("YOUR WHOLE HOME FOLDER, with {}", root.display()))
        } else if root.iter().count() == 2
            || SYSTEM_FOLDERS
                .iter()
                .any(|system| root.parent() == Some(Path::new(system)) && *system != "/dev")
        {
            Some(format!("THE SYSTEM FOLDER {}", root.display()))
        } else {
            None
        }
    }
}
