//! Whether the disk that we measured is still the one that a part of a call will meet.

use super::{Loss, Measurer};
use crate::core::guard::effects::Effect;
use crate::core::shell::{Certainty, Command, REDIRECTION, is_among};

const READ_ONLY: &str = "cd pushd popd exit true false : test [ echo printf pwd ls cat head tail wc grep cut tr diff date which \
    stat du df file sleep basename dirname realpath readlink whoami jq mktemp";
const GIT_READ_ONLY: &str =
    "status log diff show rev-parse ls-files describe blame shortlog merge-base";
/// These only start the command that follows them.
const TRANSPARENT: &str =
    "sudo env timeout nice nohup time command builtin rtk npx find sh bash zsh dash";
/// Setting one changes what a program's name, a path or a git command means.
const UNSETTLING: [&str; 8] = [
    "PATH",
    "HOME",
    "CDPATH",
    "GLOBIGNORE",
    "BASH_ENV",
    "LD_",
    "XDG_",
    "GIT_",
];

/// How a loss that we measured changes what later commands would do.
#[derive(Default)]
pub(super) struct Upset {
    pub changes_ignores: bool,
    /// What it takes depends on what git ignores.
    pub follows_ignores: bool,
    pub changes_repository: bool,
    /// It brings in another commit's files, or changes what a name of a commit means.
    pub moves_head: bool,
    pub deletes_branches: bool,
    pub restores_files: bool,
}

/// What may run before the command at this index, and change what it does.
pub(super) fn disturbance(
    measurer: &Measurer,
    at: usize,
    commands: &[&Command],
    losses: &[Loss],
    effects: &[Effect],
) -> Option<String> {
    let command = commands[at];
    let is_unsettling = |name: &&String| {
        UNSETTLING.iter().any(|start| name.starts_with(start))
            && !is_among("GIT_PAGER GIT_EDITOR GIT_TERMINAL_PROMPT", name)
    };
    if let Some(name) = command.exported.keys().find(is_unsettling) {
        return Some(format!("it sets {name}, which changes what it does"));
    }
    if !is_the_usual_program(command) {
        return Some(format!("{} may be any program", command.typed));
    }
    let before = |part: &str| Some(format!("`{part}` runs first, and may change what is there"));
    for effect in effects {
        if let Effect::Writes(target) = effect
            && target.program == REDIRECTION
            && (target.at < at || (target.at < command.may_follow && losses[at].is_measured))
            && !measurer
                .disk
                .is_scratch(&target.path.real, measurer.build_folders)
        {
            return before(&target.part);
        }
    }

    let mut has_lost = false;
    for (index, (other, loss)) in commands
        .iter()
        .zip(losses)
        .enumerate()
        .take(command.may_follow)
    {
        let is_harmless = match other.program.as_str() {
            _ if index == at => true,
            _ if !is_the_usual_program(other) => false,
            _ if loss.is_measured => loss.doubts.is_empty() && !upsets(loss, command, &losses[at]),
            // Its folder may just have gone.
            "cd" | "pushd" | "popd" => !has_lost,
            // The context that we read is ours, and not root's.
            "sudo" => other.wraps && losses[at].is_measured,
            "find" => !other.has(&[
                "-L", "-H", "-follow", "-execdir", "-okdir", "-fprint", "-fprintf", "-fls",
            ]),
            program => {
                (other.wraps && is_among(TRANSPARENT, program) && !other.has(&["-i", "-u", "-O"]))
                    || only_reads(other)
            }
        };
        if !is_harmless {
            return if other.part == command.part {
                Some(format!(
                    "it is run by {}, which may change what it means",
                    other.program
                ))
            } else {
                before(&other.part)
            };
        }
        has_lost |= loss.is_measured && index != at;
    }
    (command.repeats && losses[at].upset.moves_head)
        .then(|| "it may run again, on what it has itself changed".to_owned())
}

fn upsets(Loss { upset, .. }: &Loss, command: &Command, own: &Loss) -> bool {
    let has_pattern = command
        .arguments
        .words
        .iter()
        .any(|word| word.certainty == Certainty::Glob);
    let names_commits = command.program == "git" && !own.upset.follows_ignores;
    upset.changes_repository
        || (upset.changes_ignores && own.upset.follows_ignores)
        || (upset.moves_head && !own.upset.follows_ignores)
        || (upset.deletes_branches && names_commits && !own.upset.deletes_branches)
        || (upset.restores_files && has_pattern)
}

fn is_the_usual_program(command: &Command) -> bool {
    let folder = command.typed.rsplit_once('/').map(|(folder, _)| folder);
    folder.is_none_or(|folder| is_among("/bin /usr/bin /usr/local/bin /opt/homebrew/bin", folder))
}

fn only_reads(command: &Command) -> bool {
    match (
        command.program.as_str(),
        command.operand(0),
        command.operand(1),
    ) {
        ("git", Some(verb), next) if !command.has(&["-c", "--output", "--config-env"]) => {
            match verb {
                "branch" | "remote" | "reflog" => {
                    next.is_none()
                        && command.arguments.options.iter().all(|option| {
                            is_among("-C -a -r -v --list --show-current --merged", &option.name)
                        })
                }
                "stash" | "worktree" => next == Some("list"),
                _ => is_among(GIT_READ_ONLY, verb),
            }
        }
        ("kubectl", Some(verb), _) => is_among("get describe diff logs version", verb),
        ("set", ..) => {
            command.arguments.words.iter().all(|word| {
                word.text == "pipefail" || word.text.chars().all(|c| "-euxo".contains(c))
            })
        }
        ("printf", ..) => !command.has(&["-v"]),
        (program, ..) => is_among(READ_ONLY, program),
    }
}
