//! Live completion: the shell calls us with `COMPLETE` set, and we answer from the project.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use clap_complete::{ArgValueCompleter, CompleteEnv, CompletionCandidate};

use super::scope::{Fallback, Scope, ScopeOptions};
use crate::core::base::store::{RunId, Stage, json};
use crate::core::desk::requests;
use crate::core::rstack::decisions;
use crate::core::rstack::run::Snapshot;
use crate::ui::{Result, RunNames, text};

pub const VARIABLE: &str = "COMPLETE";

/// If the shell is asking for completions, give them and exit.
pub fn answer_the_shell() {
    // Other programs use the variable too. The shell's call is known by the `--` that it starts
    // with.
    if std::env::args_os().nth(1).is_some_and(|word| word == "--") {
        let completer = CompleteEnv::with_factory(super::cli).var(VARIABLE);
        if completer
            .try_complete(words(), std::env::current_dir().ok().as_deref())
            .unwrap_or_else(|error| error.exit())
        {
            std::process::exit(0);
        }
    }
}

/// Complete a run: by its short name if that fits what was typed, or else by its whole id.
pub fn runs() -> ArgValueCompleter {
    ArgValueCompleter::new(|typed: &OsStr| {
        from_project(typed, |snapshot, _| {
            let names = RunNames::new(vec![snapshot.project.clone()]);
            let name = |id: &RunId| {
                Some(names.short(id.as_str()))
                    .filter(|short| short.starts_with(&*typed.to_string_lossy()))
                    .unwrap_or(id.as_str())
                    .to_owned()
            };
            Ok(snapshot
                .run_ids(None)?
                .iter()
                .rev()
                .map(|id| (name(id), None))
                .collect())
        })
    })
}

/// The open requests; closed ones too once something has been typed.
pub fn approvals() -> ArgValueCompleter {
    ArgValueCompleter::new(|typed: &OsStr| {
        from_project(typed, |snapshot, only| {
            let is_wanted = |request: &requests::Request| request.is_open() || !typed.is_empty();
            Ok(requests::list(snapshot, only, false)?
                .value
                .into_iter()
                .filter(is_wanted)
                .map(|request| {
                    (
                        request.reference().clone(),
                        Some(format!(
                            "{} ({})",
                            request.title(),
                            json::word(&request.status())
                        )),
                    )
                })
                .collect())
        })
    })
}

pub fn decisions() -> ArgValueCompleter {
    ArgValueCompleter::new(|typed: &OsStr| {
        from_project(typed, |snapshot, only| {
            let mut all = decisions::list(snapshot, only)?.value;
            all.sort_by_key(|decision| !decision.is_pending());
            Ok(all
                .into_iter()
                .map(|decision| {
                    (
                        decision.decision_id.clone(),
                        Some(decision.question.clone()),
                    )
                })
                .collect())
        })
    })
}

pub fn stages() -> ArgValueCompleter {
    ArgValueCompleter::new(|typed: &OsStr| {
        candidates(
            typed,
            Stage::all()
                .map(|stage| (stage.to_string(), Some(stage.title().to_owned())))
                .collect(),
        )
    })
}

type Choices = Vec<(String, Option<String>)>;

/// Completion is silent about errors: with no project there is nothing to offer.
fn from_project(
    typed: &OsStr,
    list: impl FnOnce(&Snapshot, Option<&RunId>) -> Result<Choices>,
) -> Vec<CompletionCandidate> {
    let options = ScopeOptions {
        dir: option("-C").map(|dir| expand_home(&dir)),
        ..ScopeOptions::default()
    };
    let choices = Scope::resolve(options, Fallback::Nothing)
        .project()
        .and_then(|project| {
            list(
                &Snapshot::new(&project),
                option("--run")
                    .and_then(|run| project.find_run(&run).ok())
                    .as_ref(),
            )
        });
    candidates(typed, choices.unwrap_or_default())
}

/// The line being completed. Bash splits `--run=x` into three words, so the `=` gives way to
/// an option that changes nothing, and every other word keeps its number.
fn words() -> Vec<OsString> {
    let mut words: Vec<_> = std::env::args_os().collect();
    for index in 1..words.len() {
        if words[index] != "=" || !words[index - 1].to_string_lossy().starts_with("--") {
            continue;
        }
        if index + 1 == words.len() {
            words[index] = OsString::new();
        } else {
            words.swap(index - 1, index);
            words[index - 1] = "--json".into();
        }
    }
    words
}

/// The value of an option on the line being completed, without the quotes that it was typed in.
fn option(name: &str) -> Option<String> {
    let words: Vec<_> = words()
        .iter()
        .map(|word| word.to_string_lossy().into_owned())
        .collect();
    let value =
        words
            .iter()
            .enumerate()
            .find_map(|(index, word)| match word.strip_prefix(name)? {
                "" => words.get(index + 1).map(String::as_str),
                rest if name.starts_with("--") => rest.strip_prefix('='),
                rest => Some(rest),
            })?;
    Some(value.trim_matches(['"', '\'']).replace("\\ ", " "))
}

/// The shell hands over the line as it was typed.
fn expand_home(dir: &str) -> PathBuf {
    let rest = ["~", "$HOME"]
        .iter()
        .find_map(|home| Path::new(dir).strip_prefix(home).ok());
    rest.zip(std::env::home_dir())
        .map_or_else(|| dir.into(), |(rest, home)| home.join(rest))
}

/// A shell may insert a candidate unquoted, so stored text that would need quotes is not offered.
fn candidates(typed: &OsStr, choices: Choices) -> Vec<CompletionCandidate> {
    let typed = typed.to_string_lossy();
    let mut seen = std::collections::HashSet::new();
    let fitting = choices.into_iter().filter(|(value, _)| {
        value.starts_with(&*typed) && text::quote(value) == *value && seen.insert(value.clone())
    });
    fitting
        .map(|(value, help)| {
            CompletionCandidate::new(value)
                .help(help.map(|help| text::escape_unsafe(&help).into_owned().into()))
        })
        .collect()
}
