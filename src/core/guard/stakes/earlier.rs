//! Whether an earlier command in a call may change what a later one would lose.

use super::{Loss, Measurer};
use crate::core::base::store::real;
use crate::core::guard::effects::Effect;
use crate::core::shell::{Certainty, Command, REDIRECTION, is_among};

const READ_ONLY: &str = "cd pushd popd exit true false : test [ echo printf pwd ls cat head tail wc grep cut tr diff date which \
    stat du df file sleep basename dirname realpath readlink whoami jq mktemp";
const GIT_READ_ONLY: &str =
    "status log diff show rev-parse ls-files describe blame shortlog merge-base";
/// The programs that only start the command that follows them.
const TRANSPARENT: &str =
    "sudo env timeout nice nohup time command builtin rtk npx find sh bash zsh dash";
/// The programs that visibly move files or commits, or change what the shell makes of later words.
const MOVERS: &str = "mv ln rsync git mount find cd pushd popd source . eval alias shopt set setopt export unset hash trap sudo";

/// Setting a variable that starts like this changes what a program's name, a path or a git command means.
const RISKY_VARIABLES: [&str; 8] = [
    "PATH",
    "HOME",
    "CDPATH",
    "GLOBIGNORE",
    "BASH_ENV",
    "LD_",
    "XDG_",
    "GIT_",
];

/// How a measured command changes what later commands would do.
#[derive(Default)]
pub(super) struct SideEffects {
    pub changes_ignores: bool,
    /// What the command takes depends on what git ignores.
    pub follows_ignores: bool,
    pub changes_repository: bool,
    /// The command brings in another commit's files, or changes what a name of a commit means.
    pub moves_head: bool,
    pub deletes_branches: bool,
    pub restores_files: bool,
}

/// Something that runs before a command, and may change what that command does.
#[derive(Clone)]
pub(super) struct Disturbance {
    pub why: String,
    /// The earlier command moves nothing visibly, and whatever it may put in the command's way is saved. So it is no reason to ask.
    pub is_covered_by_save: bool,
}

/// What disturbs the command at this index. One that no save point covers comes first.
pub(super) fn disturbance(
    measurer: &Measurer,
    at: usize,
    commands: &[&Command],
    losses: &[Loss],
    effects: &[Effect],
) -> Option<Disturbance> {
    let (command, own) = (commands[at], &losses[at]);
    let uncovered = |why: String| {
        Some(Disturbance {
            why,
            is_covered_by_save: false,
        })
    };
    let is_risky = |name: &&String| {
        RISKY_VARIABLES.iter().any(|start| name.starts_with(start))
            && !is_among("GIT_PAGER GIT_EDITOR GIT_TERMINAL_PROMPT", name)
    };
    if let Some(name) = command.exported.keys().find(is_risky) {
        return uncovered(format!("it sets {name}, which changes what it does"));
    }
    if !is_the_usual_program(command) {
        return uncovered(format!("{} may be any program", command.typed));
    }
    if command.repeats && own.side_effects.moves_head {
        return uncovered("it may run again, on what it has itself changed".to_owned());
    }

    let is_saved = own.is_measured
        && !command.is_far
        && !own.reaches_unsaved
        && command.operand(0) != Some("push")
        && command
            .certain_folder()
            .is_some_and(|folder| measurer.is_in_saved_checkout(&real(&folder)));
    let runs_first = |part: &str, is_covered_by_save| Disturbance {
        why: format!("`{part}` runs first, and may change what is there"),
        is_covered_by_save,
    };
    let mut found = Vec::new();
    for effect in effects {
        if let Effect::Writes(target) = effect
            && target.program == REDIRECTION
            && (target.at < at || (target.at < command.may_follow && own.is_measured))
            && !measurer
                .disk
                .is_scratch(&target.path.real, measurer.build_folders)
        {
            found.push(runs_first(
                &target.part,
                is_saved && !target.path.real.ends_with(".gitignore"),
            ));
        }
    }
    let mut has_lost = false;
    for (index, (other, loss)) in commands
        .iter()
        .zip(losses)
        .enumerate()
        .take(command.may_follow)
    {
        if index == at {
            continue;
        }
        if !is_harmless(other, loss, command, own, has_lost) {
            if other.part == command.part || (other.wraps && other.part.contains(&*command.part)) {
                return uncovered(format!(
                    "it is run by {}, which may change what it means",
                    other.program
                ));
            }
            found.push(runs_first(
                &other.part,
                is_saved && !loss.is_measured && !is_among(MOVERS, &other.program),
            ));
        }
        has_lost |= loss.is_measured;
    }
    found
        .into_iter()
        .min_by_key(|found| found.is_covered_by_save)
}

/// Whether an earlier command, `other`, is known to leave the loss of `command` as it was measured.
fn is_harmless(
    other: &Command,
    others_loss: &Loss,
    command: &Command,
    own: &Loss,
    has_lost: bool,
) -> bool {
    match other.program.as_str() {
        _ if !is_the_usual_program(other) => false,
        _ if others_loss.is_measured => {
            others_loss.doubts.is_empty() && !changes_later_loss(others_loss, command, own)
        }
        // The folder may just have been deleted.
        "cd" | "pushd" | "popd" => !has_lost,
        // The context that was read is the user's, and not root's.
        "sudo" => other.wraps && own.is_measured,
        "find" => !other.has(&[
            "-L", "-H", "-follow", "-execdir", "-okdir", "-fprint", "-fprintf", "-fls",
        ]),
        program => {
            (other.wraps && is_among(TRANSPARENT, program) && !other.has(&["-i", "-u", "-O"]))
                || only_reads(other)
        }
    }
}

fn changes_later_loss(Loss { side_effects, .. }: &Loss, command: &Command, own: &Loss) -> bool {
    let has_pattern = command
        .arguments
        .words
        .iter()
        .any(|word| word.certainty == Certainty::Glob);
    let names_commits = command.program == "git" && !own.side_effects.follows_ignores;
    side_effects.changes_repository
        || (side_effects.changes_ignores && own.side_effects.follows_ignores)
        || (side_effects.moves_head && !own.side_effects.follows_ignores)
        || (side_effects.deletes_branches && names_commits && !own.side_effects.deletes_branches)
        || (side_effects.restores_files && has_pattern)
}

fn is_the_usual_program(command: &Command) -> bool {
    let folder = command.typed.rsplit_once('/').map(|(folder, _)| folder);
    folder.is_none_or(|folder| is_among("/bin /usr/bin /usr/local/bin /opt/homebrew/bin", folder))
}

/// Whether a command is known to change no file, apart from its redirections.
pub fn only_reads(command: &Command) -> bool {
    if !is_the_usual_program(command) {
        return false;
    }
    let has_word = |start: &str| {
        command
            .arguments
            .words
            .iter()
            .any(|word| word.text.starts_with(start))
    };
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
        ("rg", ..) => !command.has(&["--pre"]),
        ("find", ..) => !["-delete", "-exec", "-ok", "-fprint", "-fls"]
            .into_iter()
            .any(has_word),
        ("sort", ..) => !command.has(&["-o", "--output", "--compress-program"]),
        // `sed -n 10,20p` only prints.
        ("sed", Some(script), _) => {
            command
                .arguments
                .options
                .iter()
                .all(|option| option.name == "-n")
                && script.chars().all(|c| "0123456789,$p".contains(c))
        }
        ("printf", ..) => !command.has(&["-v"]),
        (program, ..) => is_among(READ_ONLY, program),
    }
}
