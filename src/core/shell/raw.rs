//! Text that does not parse, taken as bare words. Any of them may start a command.
//!
//! Such a call is held whatever this finds. This is for what a rule would refuse, or hold for more
//! people.

use std::rc::Rc;

use super::{Arguments, Command, Folders, Input, Output, Script, Word, program_name, wrappers};

/// A line's first words are each read with all the rest. That leaves room for a few wrappers.
const LIKELY_STARTS: usize = 8;
/// How many words are read after any later one, which keeps the work linear.
const REACH: usize = 24;

/// `may_read` is told the cost of each step, and stops the reading by saying no.
pub(super) fn add(
    script: &mut Script,
    text: &str,
    start: &Folders,
    mut may_read: impl FnMut(usize) -> bool,
) {
    let text = text
        .replace("\\\n", "")
        .replace(['\'', '"', '\\'], "")
        .replace('>', " > ");
    let mut folders = start.clone().or(Folders::unknown());
    let mut latest = start.clone();
    let mut earlier_programs = Vec::new();
    for segment in text.split([';', '&', '|', '(', ')', '`', '\n']) {
        let part: Rc<str> = segment.trim().into();
        let words: Vec<_> = segment.split_whitespace().collect();

        for (index, word) in words.iter().enumerate() {
            let mut following = &words[index + 1..];
            if index >= LIKELY_STARTS {
                following = &following[..following.len().min(REACH)];
            }
            if *word == ">"
                && let Some(path) = following.first()
            {
                script.add_redirection(path, &folders, part.clone());
            } else if word.starts_with(|c: char| c.is_ascii_alphabetic() || "/.".contains(c)) {
                let following: Vec<_> = following.iter().map(|word| Word::unknown(*word)).collect();
                if !may_read(Word::weight(&following)) {
                    return;
                }
                let program = program_name(&Word::literal(*word));
                let arguments = Arguments::parse(&program, following);
                if ["cd", "pushd"].contains(&program.as_str())
                    && let Some(target) = arguments.operands().next()
                {
                    // There is no telling which earlier `cd` still holds.
                    let target = Word::literal(&target.text);
                    latest = latest.entering(&target);
                    folders = folders.or(latest.clone()).or(start.entering(&target));
                    may_read(folders.weight());
                }
                let code_from = if wrappers::runs_code(&program) {
                    earlier_programs.clone()
                } else {
                    Vec::new()
                };
                script.add(Command {
                    program,
                    typed: (*word).to_owned(),
                    part: part.clone(),
                    arguments,
                    folders: folders.clone(),
                    input: Input {
                        programs: earlier_programs.clone(),
                        ..Input::default()
                    },
                    code_from,
                    output: Output::Shown,
                    wraps: false,
                    exported: Rc::default(),
                    may_follow: usize::MAX,
                    repeats: true,
                    is_far: false,
                });
            }
        }
        earlier_programs = words
            .iter()
            .take(3)
            .map(|word| program_name(&Word::literal(*word)))
            .collect();
    }
}
