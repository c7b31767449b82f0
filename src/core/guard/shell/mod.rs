//! What a shell command would run and write, read from a real parser's tree. Nothing is run.

mod arguments;
mod heredoc;
mod raw;
mod tree;
mod variables;
mod words;
mod wrappers;
mod writes;

use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use arguments::Arguments;
pub use words::{Certainty, Word};
pub use writes::patched_paths;

#[derive(Debug, Default)]
pub struct Script {
    /// Every simple command, at any depth. A wrapper and the command that it runs are both here.
    pub commands: Vec<Command>,
    pub writes: Vec<Written>,
}

#[derive(Debug)]
pub struct Command {
    /// Without its folder.
    pub program: String,
    /// With it.
    pub typed: String,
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
}

/// Each folder that the shell may be in. `None` is one that the script does not spell out.
#[derive(Clone, Debug, Default)]
pub struct Folders(Vec<Option<PathBuf>>);

impl Script {
    pub fn read(text: &str, folder: &Path, home: Option<&Path>) -> Self {
        tree::Reader::new(home).read(text, Folders(vec![Some(folder.to_owned())]))
    }
}

impl Folders {
    /// Each `cd` that may fail doubles the possibilities.
    const MOST: usize = 16;

    pub fn iter(&self) -> impl Iterator<Item = Option<&Path>> {
        self.0.iter().map(Option::as_deref)
    }

    fn unknown() -> Self {
        Self(vec![None])
    }

    fn or(mut self, other: Self) -> Self {
        for folder in other.0 {
            if !self.0.contains(&folder) {
                self.0.push(folder);
            }
        }
        if self.0.len() > Self::MOST {
            self.0.drain(1..self.0.len() - Self::MOST / 2);
            self.0.insert(1, None);
        }
        self
    }

    fn entering(&self, target: &Word) -> Self {
        if target.certainty != Certainty::Literal || target.text == "-" {
            return Self::unknown();
        }
        let path = Path::new(&target.text);
        if path.is_absolute() {
            return Self(vec![Some(path.to_owned())]);
        }
        Self(self.iter().map(|folder| Some(folder?.join(path))).collect())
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
