//! Matching one command against one pattern.

use std::rc::Rc;

use serde::Deserialize;
use serde_json::Value;

use crate::core::base::git;
use crate::core::base::pattern::fits;
use crate::core::guard::context;
use crate::core::guard::effects::Disk;
use crate::core::shell::{Arguments, Certainty, Command, Output, SHORT_PART, Word};

/// A branch may be named like a file, but is rarely given one of these endings.
const SOURCE_FILES: &str = "*.c *.cpp *.css *.go *.h *.html *.java *.js *.json *.jsx *.lock *.md \
                            *.py *.rb *.rs *.sh *.toml *.ts *.tsx *.txt *.y*ml";

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct CommandPattern {
    /// The program, then its words in order. An option may stand anywhere, and `|` separates
    /// choices.
    pub run: String,
    pub any: String,
    pub unless: String,
    /// Phrases in a statement that is given by argument, pipe or heredoc.
    says: String,
    names_from: String,
    code_from: String,
    /// Do not match if every path that the command names is temporary or a build folder.
    spares_scratch: bool,
    /// Do not match if the command, and the Docker that it talks to, work on this machine.
    spares_local: bool,
    /// Match only if the command's output reaches the model.
    shown: bool,
}

impl CommandPattern {
    /// The part of the call that this matches in a command, if it does.
    pub fn part(&self, command: &Command, disk: &Disk, build_folders: &str) -> Option<Rc<str>> {
        if !self.matches(command, disk, build_folders) {
            return None;
        }
        if self.says.is_empty() {
            return Some(self.gist(command, disk, build_folders));
        }
        line_that_says(command, &self.says).map(Rc::from)
    }

    /// The command's text or, if that is long, its first words and those that this pattern names.
    fn gist(&self, command: &Command, disk: &Disk, build_folders: &str) -> Rc<str> {
        if command.part.len() <= SHORT_PART {
            return command.part.clone();
        }
        let Arguments { words, options, .. } = &command.arguments;
        let named: Vec<_> = [&self.run, &self.any]
            .into_iter()
            .flat_map(|list| list.split([' ', '|']))
            .filter(|pattern| *pattern != "*")
            .collect();
        let mut is_kept: Vec<_> = words
            .iter()
            .map(|word| named.iter().any(|pattern| fits(pattern, &word.text)))
            .collect();
        for option in options {
            is_kept[option.at] |= named.contains(&option.name.as_str());
        }
        let is_work = |word: &Word| {
            !command
                .folders
                .iter()
                .all(|folder| disk.names_scratch(word, folder, build_folders))
        };
        for operand in command
            .arguments
            .operands
            .iter()
            .filter(|operand| self.spares_scratch && is_work(&words[operand.at]))
            .take(3)
        {
            is_kept[operand.at] = true;
        }
        let mut gist = vec![command.program.as_str()];
        for (index, word) in words.iter().enumerate() {
            if (index < 3 && !self.spares_scratch) || is_kept[index] {
                gist.push(&word.text);
            } else if gist.last() != Some(&"…") {
                gist.push("…");
            }
        }
        gist.join(" ").into()
    }

    fn matches(&self, command: &Command, disk: &Disk, build_folders: &str) -> bool {
        let mut run = self.run.split_whitespace();
        if !run
            .next()
            .is_some_and(|programs| fits_one(programs, &command.program))
        {
            return false;
        }
        let arguments = &command.arguments;
        let (options, words): (Vec<_>, Vec<_>) = run.partition(|word| word.starts_with('-'));
        let is_from = |wanted: &str, programs: &[String]| {
            wanted.is_empty()
                || wanted
                    .split_whitespace()
                    .any(|wanted| programs.iter().any(|program| fits(wanted, program)))
        };
        is_from(&self.code_from, &command.code_from)
            && (self.names_from.is_empty() || is_from(&self.names_from, &sources_of_names(command)))
            && has_words(arguments, &words)
            && options
                .iter()
                .all(|choices| choices.split('|').any(|option| has_option(command, option)))
            && (self.any.is_empty()
                || self
                    .any
                    .split_whitespace()
                    .any(|pattern| has(command, pattern, words.len(), disk)))
            && !self
                .unless
                .split_whitespace()
                .chain(self.code_from.is_empty().then_some("--help"))
                .any(|pattern| is_excused_by(arguments, pattern))
            && !matches!(&arguments.words[..], [only] if only.text == "--version")
            && !(self.spares_scratch && names_only_scratch(command, disk, build_folders))
            && !(self.spares_local && is_local(command, disk))
            && (!self.shown || command.output == Output::Shown)
    }
}

fn is_local(command: &Command, disk: &Disk) -> bool {
    !command.is_far
        && (!command.program.starts_with("docker") || context::is_local_docker(command, disk.site))
}

fn fits_one(choices: &str, word: &str) -> bool {
    choices.split('|').any(|pattern| fits(pattern, word))
}

/// Whether the operands begin with these words. `...` stands for any number of operands.
fn has_words(arguments: &Arguments, words: &[&str]) -> bool {
    // Whether the next word could stand at each operand, or after the last.
    let mut could_be_next = vec![false; arguments.operands.len() + 1];
    could_be_next[0] = true;
    let mut may_skip = false;
    for wanted in words {
        if *wanted == "..." {
            may_skip = true;
            continue;
        }
        let mut after = vec![false; could_be_next.len()];
        for (index, operand) in arguments.operands.iter().enumerate() {
            if could_be_next[index] {
                after[index + 1] = fits_one(wanted, &arguments.words[operand.at].text);
                could_be_next[index + 1] |= may_skip || operand.may_be_value;
            }
        }
        could_be_next = after;
        may_skip = false;
    }
    could_be_next.contains(&true)
}

/// Many programs take the start of a long option for the whole.
fn has_option(command: &Command, pattern: &str) -> bool {
    let arguments = &command.arguments;
    arguments
        .options
        .iter()
        .filter(|option| !command.is_folder_option(option))
        .any(|option| {
            let (name, wanted) = pattern
                .split_once('=')
                .map_or((pattern, None), |(name, value)| (name, Some(value)));
            let has_name = option.name == name
                || (option.name.starts_with("--") && name.starts_with(&option.name));
            // The value of an option that is not known to take one is the next word.
            let value = option.value.as_ref().or(arguments.words.get(option.at + 1));
            arguments.words[option.at].text == pattern
                || (has_name
                    && wanted
                        .is_none_or(|wanted| value.is_some_and(|value| fits(wanted, &value.text))))
        })
}

fn has(command: &Command, pattern: &str, own_words: usize, disk: &Disk) -> bool {
    let arguments = &command.arguments;
    let mut operands = arguments.operands().skip(own_words);
    match pattern {
        "--" => arguments.has_rest,
        "<unknown>" => {
            operands.any(|word| word.certainty == Certainty::Unknown && !word.sources.is_empty())
        }
        "<tag>" => operands.any(|word| {
            command
                .certain_folder()
                .is_some_and(|folder| disk.may_look(1) && is_tag(&word.text, &folder))
        }),
        "<path>" => operands.any(|word| {
            command.folders.iter().any(|folder| match folder {
                Some(folder) => {
                    disk.may_look(1) && is_path(&word.text, &folder.join(command.git_folder()))
                }
                None => is_named_like_source(&word.text),
            })
        }),
        _ if pattern.starts_with('-') => has_option(command, pattern),
        _ => operands.any(|word| fits(pattern, &word.text)),
    }
}

/// Whether git would take this word for a path, and not for a branch.
fn is_path(word: &str, folder: &std::path::Path) -> bool {
    let is_branch = folder
        .ancestors()
        .any(|top| top.join(".git/refs/heads").join(word).is_file());
    !word.is_empty() && !is_branch && (folder.join(word).exists() || is_named_like_source(word))
}

/// Whether the repository has a tag of this name that git has not yet packed, as a new tag is.
fn is_tag(word: &str, folder: &std::path::Path) -> bool {
    git::find_worktree_root(folder).is_some_and(|top| {
        !word.starts_with('/') && git::repository(top).join("refs/tags").join(word).is_file()
    })
}

fn is_named_like_source(word: &str) -> bool {
    SOURCE_FILES.split(' ').any(|pattern| fits(pattern, word))
}

/// The programs that supply its operands, through `$(…)`, a variable, `xargs` or `find -exec`.
fn sources_of_names(command: &Command) -> Vec<String> {
    let mut sources = Vec::new();
    for word in command
        .arguments
        .operands()
        .filter(|word| word.certainty == Certainty::Unknown || word.text.contains("{}"))
    {
        sources.extend(word.sources.iter().chain(&command.input.programs).cloned());
    }
    sources
}

/// An excuse has to be spelt in full, and not taken back by a later option.
fn is_excused_by(arguments: &Arguments, pattern: &str) -> bool {
    if !pattern.starts_with('-') {
        return arguments.operands().any(|word| fits(pattern, &word.text));
    }
    let (name, value) = pattern
        .split_once('=')
        .map_or((pattern, None), |(name, value)| (name, Some(value)));
    let negation = format!("--no-{}", name.trim_start_matches('-'));
    let last = arguments.options.iter().rfind(|option| {
        option.name == name || option.name == negation || option.name == "--no-dry-run"
    });
    last.is_some_and(|option| {
        let is_denied = arguments
            .words
            .get(option.at + 1)
            .is_some_and(|next| next.text == "false");
        option.name == name
            && option.value.as_ref().map(|value| value.text.as_str()) == value
            && !is_denied
    })
}

/// The first line of a statement with one of these phrases, in which `_` stands for any name.
/// A phrase that ends in `!word` matches only a statement without that word.
fn line_that_says<'a>(command: &'a Command, phrases: &str) -> Option<&'a str> {
    let values = command
        .arguments
        .options
        .iter()
        .filter_map(|option| option.value.as_ref());
    let statements = command
        .arguments
        .operands()
        .chain(values)
        .map(|word| word.text.as_str())
        .filter(|text| text.contains([' ', '\n', '\t', '(']));
    first_line_that_says(statements.chain([&*command.input.text]), phrases)
}

/// The same in any text of a tool's input.
pub(super) fn line_of_input_that_says<'a>(input: &'a Value, phrases: &str) -> Option<&'a str> {
    match input {
        Value::String(text) => first_line_that_says([text.as_str()].into_iter(), phrases),
        Value::Array(items) => items
            .iter()
            .find_map(|item| line_of_input_that_says(item, phrases)),
        Value::Object(fields) => fields
            .values()
            .find_map(|value| line_of_input_that_says(value, phrases)),
        _ => None,
    }
}

fn first_line_that_says<'a>(
    statements: impl Iterator<Item = &'a str>,
    phrases: &str,
) -> Option<&'a str> {
    let is_same = |(wanted, token): (&&str, &&str)| {
        wanted.eq_ignore_ascii_case(token)
            || (*wanted == "_" && token.starts_with(|c| is_in_name(c) || c == '$'))
    };
    for text in statements {
        let tokens = tokens(text);
        for phrase in phrases
            .split('|')
            .filter(|phrase| !phrase.trim().is_empty())
        {
            let (phrase, lacking) = phrase.split_once(" !").unwrap_or((phrase, ""));
            let phrase: Vec<_> = phrase.split_whitespace().collect();
            let is_found = |start: &usize| {
                let mut statement = tokens[*start..].iter().take_while(|token| **token != ";");
                phrase.iter().zip(&tokens[*start..]).all(is_same)
                    && (lacking.is_empty()
                        || !statement.any(|token| token.eq_ignore_ascii_case(lacking)))
            };
            if let Some(start) = (0..(tokens.len() + 1).saturating_sub(phrase.len())).find(is_found)
            {
                return text[tokens[start].as_ptr().addr() - text.as_ptr().addr()..]
                    .lines()
                    .next();
            }
        }
    }
    None
}

/// The names and signs of a statement, without its strings and comments.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    // How much is left after the last `*/`. Looking for one again each time would be quadratic.
    let uncommented = text.len() - text.rfind("*/").unwrap_or(0);
    while let Some(c) = text.chars().next() {
        // A quote that is not closed on its line is more likely an apostrophe.
        let line = || text.split('\n').next().unwrap_or(text);
        let is_query = matches!(
            tokens[..],
            [.., "query" | "execute" | "exec" | "raw" | "prepare", "("]
        );
        let skipped = match c {
            // The string that a program gives to its database is itself a statement.
            '\'' if is_query => Some(&text[1..]),
            '\'' => text[1..]
                .find(['\'', '\n'])
                .and_then(|end| text[end + 1..].strip_prefix('\'')),
            '/' if text.starts_with("/*") && text.len() > uncommented => {
                text.split_once("*/").map(|(_, rest)| rest)
            }
            '-' | '#' if text.starts_with("-- ") || text.starts_with("# ") => {
                Some(&text[line().len()..])
            }
            _ => None,
        };
        if let Some(rest) = skipped {
            text = rest;
            continue;
        }
        let length = if is_in_name(c) {
            text.find(|c| !is_in_name(c)).unwrap_or(text.len())
        } else {
            c.len_utf8()
        };
        if !c.is_whitespace() && !"\"`[".contains(c) {
            tokens.push(&text[..length]);
        }
        text = &text[length..];
    }
    tokens
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn names_only_scratch(command: &Command, disk: &Disk, build_folders: &str) -> bool {
    let targets = if command.program == "find" {
        command.arguments.found()
    } else {
        command.arguments.operands().cloned().collect()
    };
    !targets.is_empty()
        && targets.iter().all(|target| {
            command
                .folders
                .iter()
                .all(|folder| disk.names_scratch(target, folder, build_folders))
        })
}
