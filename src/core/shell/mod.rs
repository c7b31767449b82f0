//! What a shell command would run and write, read from a real parser's tree. Nothing is run.

mod arguments;
mod expand;
mod folders;
mod guesses;
mod heredoc;
mod location;
mod parser;
mod raw;
mod reads;
mod simple;
mod tree;
mod variables;
mod words;
mod wrappers;
mod writes;

use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use arguments::{Arguments, Opt};
pub use folders::Folders;
pub use reads::{Output, is_among};
pub use words::{Certainty, Word};
pub use writes::patched_paths;

/// A part of a script up to this many bytes is shown as it was written. In a longer one, what
/// matters could be lost among the rest.
pub const SHORT_PART: usize = 72;
/// Stands as the program of a write that the shell itself makes.
pub const REDIRECTION: &str = "a redirection";

#[derive(Debug, Default)]
pub struct Script {
    /// Every simple command, at any depth. A wrapper and the command that it runs are both here.
    pub commands: Vec<Command>,
    pub writes: Vec<Written>,
    /// Why the lists of commands and writes may be incomplete.
    pub unread: Option<Unread>,
    /// The first line that does not parse.
    pub unparsed: Option<Rc<str>>,
    /// A command so far has changed which server Docker talks to.
    has_switched_docker: bool,
}

/// What the reader is told of the world around a script.
#[derive(Clone, Copy)]
pub struct ShellEnvironment<'a> {
    /// A variable's value as the script starts.
    pub variable: &'a dyn Fn(&str) -> Option<String>,
    /// Whether a rule names this program.
    pub has_rule: &'a dyn Fn(&str) -> bool,
}

impl ShellEnvironment<'_> {
    pub const NOTHING: ShellEnvironment<'static> = ShellEnvironment {
        variable: &|_| None,
        has_rule: &|_| false,
    };
}

/// Why a script was not read to its end. The later is the worse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unread {
    /// Some of the script does not parse, and was read as bare words.
    Syntax,
    /// Reading stopped at a limit, so the rest could be anything.
    PastLimit,
}

#[derive(Debug)]
pub struct Command {
    /// The program's name, without its folder.
    pub program: String,
    /// The program as it was typed, with any folder.
    pub typed: String,
    /// The command's text in the script, with its pipeline if that is short.
    pub part: Rc<str>,
    pub arguments: Arguments,
    pub folders: Folders,
    pub input: Input,
    /// The programs whose output it runs as code.
    pub code_from: Vec<String>,
    pub output: Output,
    /// The command only wraps other commands, which are literal, run on this machine, and come next
    /// in the script's list.
    pub wraps: bool,
    pub exported: variables::Exported,
    /// How many of the script's commands may start before it ends. In a loop or a pipeline, that
    /// includes later ones.
    pub may_follow: usize,
    /// The command is in a loop or a function.
    pub repeats: bool,
    /// The command runs on another machine, or in a container.
    pub is_far: bool,
}

/// What arrives on a command's standard input.
#[derive(Clone, Debug, Default)]
pub struct Input {
    /// As far as the script spells it out, in a heredoc or an `echo`.
    pub text: Rc<str>,
    /// The programs that the input comes from, or passes through.
    pub programs: Vec<String>,
    /// The file that the input is redirected from.
    pub file: Option<String>,
}

#[derive(Debug)]
pub struct Written {
    pub program: String,
    pub path: String,
    pub folders: Folders,
    pub is_deleted: bool,
    /// The index of the command that writes it.
    pub at: usize,
    pub part: Rc<str>,
}

impl Script {
    pub fn read(text: &str, folder: &Path, around: ShellEnvironment) -> Self {
        // zsh writes `>!` for bash's `>|`.
        let text = &text.replace(">>! ", ">>  ").replace(">! ", ">| ");
        tree::Reader::new(text, around).read(text, Folders::only(Some(folder.to_owned())))
    }

    fn add(&mut self, mut command: Command) {
        if self.has_switched_docker {
            Rc::make_mut(&mut command.exported)
                .entry("DOCKER_CONTEXT".to_owned())
                .or_insert(None);
        }
        self.has_switched_docker |= command.switches_docker();
        for (path, is_deleted) in writes::targets(&command) {
            let part = part_with(&command.part, &command.program, &path);
            self.writes.push(Written {
                program: command.program.clone(),
                path,
                folders: command.folders.clone(),
                is_deleted,
                part,
                at: self.commands.len(),
            });
        }
        self.commands.push(command);
    }

    fn add_redirection(&mut self, path: &str, folders: &Folders, part: Rc<str>) {
        self.writes.push(Written {
            program: REDIRECTION.to_owned(),
            path: path.to_owned(),
            folders: folders.clone(),
            is_deleted: false,
            at: self.commands.len(),
            part: part_with(&part, ">", path),
        });
    }
}

impl Command {
    pub fn operand(&self, index: usize) -> Option<&str> {
        self.arguments
            .operands()
            .nth(index)
            .map(|word| word.text.as_str())
    }

    pub fn has(&self, options: &[&str]) -> bool {
        self.arguments.option(options).is_some()
    }
    /// Whether this is git's own `-C`, which names a folder, and not one of its verb's.
    pub fn is_folder_option(&self, option: &Opt) -> bool {
        let verb = self.arguments.operands.first();
        self.program == "git" && option.name == "-C" && verb.is_none_or(|verb| option.at < verb.at)
    }

    fn switches_docker(&self) -> bool {
        match (self.program.as_str(), self.operand(0), self.operand(1)) {
            ("docker", Some("context"), Some(verb)) => matches!(verb, "use" | "update" | "import"),
            ("docker-machine", Some("env"), _) | ("minikube", Some("docker-env"), _) => true,
            _ => false,
        }
    }

    fn folder_options(&self) -> impl Iterator<Item = &Word> {
        let options = self.arguments.options.iter();
        options
            .filter(|option| self.is_folder_option(option))
            .flat_map(|option| &option.value)
    }

    /// The folder that git's `-C` options lead to, relative to the shell's folder.
    pub fn git_folder(&self) -> PathBuf {
        self.folder_options().map(|word| &word.text).collect()
    }

    /// The folder that the command acts in, if that is certain.
    pub fn certain_folder(&self) -> Option<PathBuf> {
        let is_told = self
            .folder_options()
            .all(|word| word.certainty == Certainty::Literal)
            && !self.has(&["--git-dir", "--work-tree"]);
        if is_told {
            Some(self.folders.certain()?.join(self.git_folder()))
        } else {
            None
        }
    }
}

impl Input {
    /// What a pipe carries from these commands, whose variables held those programs' output.
    fn after(commands: &[Command], through_variables: &[String]) -> Self {
        let mut texts = Vec::new();
        let mut programs = through_variables.to_vec();
        for command in commands {
            let text = match command.program.as_str() {
                "echo" | "printf" => {
                    let words: Vec<_> = command
                        .arguments
                        .words
                        .iter()
                        .map(|word| word.text.as_str())
                        .skip_while(|word| is_echo_option(word))
                        .filter(|word| !word.starts_with("%s"))
                        .collect();
                    words.join(" ").replace("\\n", "\n").into()
                }
                _ => command.input.text.clone(),
            };
            if !text.is_empty() && texts.last() != Some(&text) {
                texts.push(text);
            }
            programs.extend(
                command
                    .input
                    .programs
                    .iter()
                    .chain([&command.program])
                    .cloned(),
            );
        }
        programs.sort();
        programs.dedup();
        let text = if texts.len() == 1 {
            texts.remove(0)
        } else {
            texts.join("\n").into()
        };
        Self {
            text,
            programs,
            file: None,
        }
    }
}

/// Stands for the new file or folder that `mktemp` names.
pub const MADE_BY_MKTEMP: &str = "/tmp/$(mktemp)";
/// Stands for `$TMPDIR` where we have none. The agent's shell may have one, or it may not.
pub const UNSET_TMPDIR: &str = "/tmp/$TMPDIR";

/// Whether `echo` takes this word as an option. It prints any other word, even one that starts with
/// a dash.
fn is_echo_option(word: &str) -> bool {
    word.starts_with('-') && word.chars().all(|c| "-neE".contains(c))
}

const GNU_TOOLS: &str = "rm rmdir unlink shred sed find xargs cp mv ln tee dd tar truncate chmod chown cat head tail grep env timeout install";

/// The name that a program goes by: `rm` for `/bin/rm`, and `vercel` for `vercel@latest`.
fn program_name(word: &Word) -> String {
    let name = word.text.rsplit('/').next().unwrap_or_default();
    let name = name
        .split('@')
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase();
    // zsh finds `=rm` on the `PATH`, and Homebrew installs GNU's `rm` as `grm`.
    let name = name.strip_prefix('=').unwrap_or(&name);
    name.strip_prefix('g')
        .filter(|plain| is_among(GNU_TOOLS, plain))
        .unwrap_or(name)
        .to_owned()
}

/// What to show of a command that writes this path.
fn part_with(part: &Rc<str>, verb: &str, path: &str) -> Rc<str> {
    if part.len() <= SHORT_PART {
        part.clone()
    } else {
        format!("{verb} … {path}").into()
    }
}
