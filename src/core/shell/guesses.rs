//! Commands that may be run by a program which we do not know to be a wrapper, or by inline code.

use super::wrappers::{self, InnerCommand, Runs, RunsIn};
use super::{Arguments, Input, Word, program_name};

/// The programs that never run their arguments.
const PROGRAMS_THAT_TAKE_TEXT: &[&str] = &[
    "echo",
    "printf",
    "cat",
    "head",
    "tail",
    "less",
    "wc",
    "sort",
    "uniq",
    "cut",
    "tr",
    "tee",
    "diff",
    "grep",
    "egrep",
    "fgrep",
    "rg",
    "ag",
    "ack",
    "fd",
    "sed",
    "awk",
    "jq",
    "yq",
    "ls",
    "tree",
    "stat",
    "file",
    "cd",
    "pushd",
    "mkdir",
    "touch",
    "cp",
    "mv",
    "ln",
    "test",
    "[",
    "which",
    "whereis",
    "type",
    "hash",
    "alias",
    "man",
    "info",
    "help",
    "tldr",
    "whatis",
    "apropos",
    "read",
    "export",
    "local",
    "declare",
    "unset",
    "set",
    "ps",
    "pgrep",
    "lsof",
    "apt",
    "apt-get",
    "apt-cache",
    "dpkg",
    "dnf",
    "yum",
    "apk",
    "pacman",
    "brew",
    "snap",
    "port",
    "pip",
    "pip3",
    "pipx",
    "conda",
    "mamba",
    "gem",
    "go",
    "make",
    "just",
    "cmake",
    "pytest",
    "jest",
    "vitest",
    "claude",
    "codex",
    "gemini",
    "copilot",
    "opencode",
    "aider",
    "llm",
    "say",
    "notify-send",
    "logger",
    "curl",
    "wget",
    "tar",
    "zip",
    "unzip",
    "code",
    "vim",
    "vi",
    "nano",
    "open",
    "basename",
    "dirname",
    "systemctl",
    "service",
    "journalctl",
    "hg",
    "svn",
    "jj",
    "glab",
];

/// The package managers that run a package's program by its bare name, unless that name is one of
/// their own verbs.
const PACKAGE_MANAGERS: &[&str] = &["yarn", "pnpm", "bun"];
const PACKAGE_MANAGER_VERBS: &[&str] = &["rm", "env", "set", "find", "unlink", "patch", "kill"];

/// What starts a command, in the languages that are given code inline.
const STARTERS: [&str; 9] = [
    "system(",
    "popen(",
    "Popen(",
    "subprocess.run(",
    "subprocess.call(",
    "check_call(",
    "check_output(",
    "execSync(",
    "shell_exec(",
];

pub(super) fn in_arguments(
    program: &str,
    arguments: &Arguments,
    has_rule: &dyn Fn(&str) -> bool,
) -> Option<InnerCommand> {
    let mut words = arguments.words.as_slice();
    let operand = |index: usize| {
        arguments
            .operands()
            .nth(index)
            .map(|word| word.text.as_str())
    };
    if PACKAGE_MANAGERS.contains(&program) {
        let first = arguments
            .operands
            .first()
            .filter(|first| !PACKAGE_MANAGER_VERBS.contains(&words[first.at].text.as_str()))?;
        let is_program = has_rule(&program_name(&words[first.at]));
        return is_program.then(|| guess(Runs::Command(words[first.at..].to_vec())));
    }
    let runs_the_rest = match program {
        "git" => {
            operand(0) == Some("submodule") && operand(1) == Some("foreach")
                || operand(0) == Some("bisect") && operand(1) == Some("run")
                || operand(0) == Some("rebase")
        }
        "tmux" | "screen" => true,
        "npm" => operand(0).is_some_and(|verb| ["exec", "x", "explore"].contains(&verb)),
        _ if PROGRAMS_THAT_TAKE_TEXT.contains(&program) => false,
        // A program that a rule names is no wrapper, except under such a verb.
        _ => {
            !has_rule(program)
                || (operand(0).is_some_and(|verb| matches!(verb, "run" | "exec"))
                    && !matches!(program, "gh" | "cargo" | "docker" | "rstackctl"))
        }
    };
    if !runs_the_rest {
        return None;
    }
    let is_known = |name: &str| {
        has_rule(name) || wrappers::is_wrapper(name) || PROGRAMS_THAT_TAKE_TEXT.contains(&name)
    };
    while let [word, rest @ ..] = words {
        words = rest;
        let text = word
            .text
            .strip_prefix("--")
            .and_then(|option| option.split_once('='))
            .map_or(&*word.text, |(_, value)| value);
        match text.trim_start().split_once([' ', '\n', ';']) {
            Some((first, _)) if is_known(&program_name(&Word::literal(first))) => {
                return Some(guess(Runs::MayBeShell(text.to_owned())));
            }
            // A name alone is more likely a package or a file.
            None if !rest.is_empty()
                && !word.text.starts_with('-')
                && is_known(&program_name(word))
                && word.text != "exec" =>
            {
                return Some(guess(Runs::Command(
                    [std::slice::from_ref(word), rest].concat(),
                )));
            }
            _ => {}
        }
    }
    None
}

/// What an interpreter's inline code hands to the system, as far as it is spelt out.
pub(super) fn in_code(arguments: &Arguments, input: &Input) -> Vec<InnerCommand> {
    let mut found = Vec::new();
    for code in arguments
        .words
        .iter()
        .map(|word| word.text.as_str())
        .chain([&*input.text])
    {
        for starter in STARTERS {
            for after in code.split(starter).skip(1) {
                let given = after.split([')', '\n']).next().unwrap_or_default();
                let given = given.strip_prefix('f').unwrap_or(given);
                if given.starts_with(['"', '\'', '`', '[']) {
                    let given = given
                        .split("], ")
                        .next()
                        .unwrap_or(given)
                        .replace("shell=True", "");
                    found.push(guess(Runs::MayBeShell(
                        given.replace(['"', '\'', '`', '[', ']', ','], " "),
                    )));
                }
            }
        }
    }
    found
}

fn guess(runs: Runs) -> InnerCommand {
    InnerCommand {
        runs,
        place: RunsIn::Child,
    }
}
