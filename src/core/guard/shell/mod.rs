//! What a shell command would run and write, read from a real parser's tree. Nothing is run.

mod arguments;
mod heredoc;
mod parser;
mod raw;
mod tree;
mod variables;
mod words;
mod wrappers;
mod writes;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::core::base::store::normalise;

pub use arguments::Arguments;
pub use words::{Certainty, Word};
pub use writes::patched_paths;

/// A part of a script up to this many bytes is shown as it was written. In a longer one, what
/// matters could be lost among the rest.
pub const SHORT_PART: usize = 72;

#[derive(Debug, Default)]
pub struct Script {
    /// Every simple command, at any depth. A wrapper and the command that it runs are both here.
    pub commands: Vec<Command>,
    pub writes: Vec<Written>,
    /// Why these may not be all.
    pub unread: Option<Unread>,
}

/// Why a script was not read to its end. The later is the worse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unread {
    /// Some of it does not parse, and was taken as bare words.
    Syntax,
    /// Reading stopped at a limit, so the rest could be anything.
    PastLimit,
}

#[derive(Debug)]
pub struct Command {
    /// Without its folder.
    pub program: String,
    /// With it.
    pub typed: String,
    /// Its text in the script, with its pipeline if that is short.
    pub part: Rc<str>,
    pub arguments: Arguments,
    pub folders: Folders,
    pub input: Input,
    /// The programs whose output it runs as code.
    pub code_from: Vec<String>,
}

/// What arrives on a command's standard input.
#[derive(Clone, Debug, Default)]
pub struct Input {
    /// As far as the script spells it out, in a heredoc or an `echo`.
    pub text: Rc<str>,
    /// The programs that it comes from or through.
    pub programs: Vec<String>,
}

#[derive(Debug)]
pub struct Written {
    pub program: String,
    pub path: String,
    pub folders: Folders,
    pub is_deleted: bool,
    pub part: Rc<str>,
}

/// Each folder that the shell may be in. `None` is one that the script does not spell out.
#[derive(Clone, Debug, Default)]
pub struct Folders(Rc<BTreeSet<Option<PathBuf>>>);

impl Script {
    pub fn read(text: &str, folder: &Path, home: Option<&Path>) -> Self {
        tree::Reader::new(home).read(text, Folders::only(Some(folder.to_owned())))
    }

    fn add(&mut self, command: Command) {
        for (path, is_deleted) in writes::targets(&command) {
            let part = part_with(&command.part, &command.program, &path);
            self.writes.push(Written {
                program: command.program.clone(),
                path,
                folders: command.folders.clone(),
                is_deleted,
                part,
            });
        }
        self.commands.push(command);
    }

    fn add_redirection(&mut self, path: &str, folders: &Folders, part: Rc<str>) {
        self.writes.push(Written {
            program: "a redirection".to_owned(),
            path: path.to_owned(),
            folders: folders.clone(),
            is_deleted: false,
            part: part_with(&part, ">", path),
        });
    }
}

impl Command {
    /// Where its `-C` options take git, from the shell's folder.
    pub fn git_folder(&self) -> PathBuf {
        let mut folder = PathBuf::new();
        for option in self
            .arguments
            .options
            .iter()
            .filter(|option| option.name == "-C")
        {
            folder.extend(option.value.as_ref().map(|word| &word.text));
        }
        folder
    }
}

impl Folders {
    pub fn iter(&self) -> impl Iterator<Item = Option<&Path>> {
        self.0.iter().map(Option::as_deref)
    }

    fn only(folder: Option<PathBuf>) -> Self {
        Self(Rc::new([folder].into()))
    }

    fn unknown() -> Self {
        Self::only(None)
    }

    fn or(self, other: Self) -> Self {
        if Rc::ptr_eq(&self.0, &other.0) {
            return self;
        }
        Self(Rc::new(&*self.0 | &*other.0))
    }

    /// The work of following them through one more command. Each `cd` that may fail doubles it.
    fn weight(&self) -> usize {
        self.iter()
            .flatten()
            .map(|folder| folder.as_os_str().len())
            .sum()
    }

    fn entering(&self, target: &Word) -> Self {
        if target.certainty != Certainty::Literal || target.text == "-" {
            return Self::unknown();
        }
        if target.text.starts_with('/') {
            return Self::only(Some(target.text.clone().into()));
        }
        // `cd` takes `..` by its spelling, whatever links led here.
        Self(Rc::new(
            self.iter()
                .map(|folder| Some(normalise(&folder?.join(&target.text))))
                .collect(),
        ))
    }

    fn all_exist(&self) -> bool {
        self.iter().all(|folder| folder.is_some_and(Path::is_dir))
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
        Self { text, programs }
    }
}

/// Any other word is printed, even if it starts with a dash.
fn is_echo_option(word: &str) -> bool {
    word.starts_with('-') && word.chars().all(|c| "-neE".contains(c))
}

/// The name that a program goes by: `rm` for `/bin/rm`, and `vercel` for `vercel@latest`.
fn program_name(word: &Word) -> String {
    let name = word.text.rsplit('/').next().unwrap_or_default();
    name.split('@')
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase()
}

/// What to show of a command that writes this path.
fn part_with(part: &Rc<str>, verb: &str, path: &str) -> Rc<str> {
    if part.len() <= SHORT_PART {
        part.clone()
    } else {
        format!("{verb} … {path}").into()
    }
}
