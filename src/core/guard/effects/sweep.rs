//! `git clean` and `git stash` take files that they do not name. Ours would go unnoticed, and with
//! them the rules, the operators and the journal.

use std::path::{Path, PathBuf};

use super::{Disk, Target};
use crate::core::base::git;
use crate::core::base::pattern::fits;
use crate::core::base::store::real;
use crate::core::shell::{Arguments, Certainty, Command, Word};

const HOW_TO_SPARE: &str = "It would take .rstack/ctl/ with it. To spare that, run it from the project's top and \
     end it with `-- . ':!.rstack'`";

/// The project's `.rstack/ctl/`, if this command would take it away.
pub(super) fn target(command: &Command, disk: &Disk) -> Option<Target> {
    let sweep = UntrackedSelection::parse(command)?;
    let ours = disk.checkouts.real_root().join(".rstack/ctl");
    let top = disk.checkouts.top_of(&ours);
    let reaches_ours = |start: &Path| {
        let folder = real(&start.join(command.git_folder()));
        disk.checkouts.top_of(&folder) == top
            && sweep.covers(
                &ours,
                &folder,
                top.as_deref().unwrap_or(disk.checkouts.real_root()),
            )
    };
    let takes_it = ours.is_dir()
        && command.folders.iter().any(|start| {
            disk.may_look(1 + sweep.paths.len()) && reaches_ours(start.unwrap_or(&disk.site.root))
        })
        && (sweep.takes_ignored || !is_ignored(&ours));
    takes_it.then(|| Target {
        path: disk.path_forms(&ours),
        program: command.program.clone(),
        part: command.part.clone(),
        how_to_spare: Some(HOW_TO_SPARE),
        at: 0,
        is_certain: false,
    })
}

/// Which untracked files a command takes.
struct UntrackedSelection<'a> {
    paths: Vec<&'a Word>,
    takes_ignored: bool,
    /// With no paths, the command starts at the top of the checkout, and not in the current folder.
    is_from_top: bool,
}

impl<'a> UntrackedSelection<'a> {
    fn parse(command: &'a Command) -> Option<Self> {
        if command.program != "git" {
            return None;
        }
        let arguments = &command.arguments;
        let operands: Vec<_> = arguments.operands().collect();
        let (verb, rest) = operands.split_first()?;
        match verb.text.as_str() {
            "clean" => Self::from_clean(arguments, rest),
            "stash" => Self::from_stash(arguments, rest),
            _ => None,
        }
    }

    fn from_clean(arguments: &Arguments, paths: &[&'a Word]) -> Option<Self> {
        let has = |names: &[&str]| arguments.option(names).is_some();
        let is_excluded = arguments.options.iter().any(|option| {
            let pattern = option.value.as_ref().map_or("", |word| {
                word.text.trim_end_matches("/**").trim_end_matches('/')
            });
            ["-e", "--exclude"].contains(&option.name.as_str())
                && [".rstack", "/.rstack", ".rstack/ctl", "/.rstack/ctl", "ctl"]
                    .iter()
                    .any(|ours| fits(pattern, ours))
        });
        let is_dry = has(&["-n", "--dry-run", "-h", "--help"]) && !has(&["--no-dry-run"]);
        // Under `-X`, the excluded files are the ones that are deleted.
        let is_spared =
            is_dry || (is_excluded && !has(&["-X"])) || (paths.is_empty() && !has(&["-d"]));
        (!is_spared).then(|| Self {
            paths: paths.to_vec(),
            takes_ignored: has(&["-x", "-X"]),
            is_from_top: false,
        })
    }

    fn from_stash(arguments: &Arguments, operands: &[&'a Word]) -> Option<Self> {
        let has = |short: &str, long: &str| {
            arguments.options.iter().any(|option| {
                option.name == short || (option.name.len() > 2 && long.starts_with(&option.name))
            })
        };
        let paths = match operands.first().map(|word| word.text.as_str()) {
            _ if arguments.option(&["--pathspec-from-file"]).is_some() => &[],
            Some("push") => &operands[1..],
            // What follows is a message.
            Some("save") | None => &[],
            Some(_) if arguments.has_rest => operands,
            Some(_) => return None,
        };
        let takes_ignored = has("-a", "--all");
        (takes_ignored || has("-u", "--include-untracked")).then(|| Self {
            paths: paths.to_vec(),
            takes_ignored,
            is_from_top: true,
        })
    }

    fn covers(&self, ours: &Path, folder: &Path, top: &Path) -> bool {
        let mut is_limited = false;
        let mut is_named = false;
        for word in &self.paths {
            let (is_excluded, path) = pathspec(&word.text, folder, top);
            if is_excluded && ours.starts_with(&path) {
                return false;
            }
            if !is_excluded {
                is_limited = true;
                let fits_file =
                    |file| fits(&path.to_string_lossy(), &ours.join(file).to_string_lossy());
                is_named |= word.certainty == Certainty::Unknown
                    || ours.starts_with(&path)
                    || path.starts_with(ours)
                    || [
                        "rules.toml",
                        "gates.toml",
                        "journal.jsonl",
                        "operators.json",
                        "head.json",
                    ]
                    .into_iter()
                    .any(fits_file);
            }
        }
        if is_limited {
            is_named
        } else {
            self.is_from_top || ours.starts_with(folder)
        }
    }
}

/// Whether a git pathspec excludes, and the path that it names.
fn pathspec(text: &str, folder: &Path, top: &Path) -> (bool, PathBuf) {
    let (magic, path) = match text.strip_prefix(':') {
        Some(rest) if rest.starts_with('(') => rest.split_once(')').unwrap_or((rest, "")),
        Some(rest) => rest.split_at(rest.len() - rest.trim_start_matches(['!', '^', '/']).len()),
        None => ("", text),
    };
    let base = if magic.contains('/') || magic.contains("top") {
        top
    } else {
        folder
    };
    (
        magic.contains(['!', '^']) || magic.contains("exclude"),
        real(&base.join(path)),
    )
}

fn is_ignored(ours: &Path) -> bool {
    let check = ["-c", "core.fsmonitor=false", "check-ignore", "rules.toml"];
    ours.join(".gitignore").exists() || git::ask(ours, &check).is_some()
}
