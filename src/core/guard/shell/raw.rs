//! Text that does not parse, taken as bare words. Any of them may start a command.

use super::{
    Arguments, Command, Folders, Input, Script, Word, Written, program_name, wrappers, writes,
};

/// How many words are read after each one, which keeps the work linear.
const REACH: usize = 24;

pub(super) fn add(script: &mut Script, text: &str, folders: &Folders) {
    let text = text
        .replace("\\\n", "")
        .replace(['\'', '"', '\\'], "")
        .replace('>', " > ");
    let folders = folders.clone().or(Folders::unknown());
    let mut input = Input {
        text: text.as_str().into(),
        programs: Vec::new(),
    };
    for segment in text.split([';', '&', '|', '(', ')', '`', '\n']) {
        let words: Vec<_> = segment.split_whitespace().collect();
        for (index, word) in words.iter().enumerate() {
            let following = words[index + 1..].iter().take(REACH);
            if *word == ">" {
                script.writes.extend(following.take(1).map(|path| Written {
                    program: ">".to_owned(),
                    path: (*path).to_owned(),
                    folders: folders.clone(),
                }));
            } else if word.starts_with(|c: char| c.is_ascii_alphabetic() || "/.".contains(c)) {
                let program = program_name(&Word::literal(*word));
                let arguments = Arguments::of(
                    &program,
                    following.map(|word| Word::unknown(*word)).collect(),
                );
                let code_from = if wrappers::runs_code(&program) {
                    input.programs.clone()
                } else {
                    Vec::new()
                };
                script.add(Command {
                    program,
                    typed: (*word).to_owned(),
                    arguments,
                    folders: folders.clone(),
                    input: input.clone(),
                    code_from,
                });
            }
        }
        input.programs = words
            .iter()
            .take(3)
            .map(|word| program_name(&Word::literal(*word)))
            .collect();
    }
}

impl Script {
    pub(super) fn add(&mut self, command: Command) {
        for path in writes::targets(&command) {
            self.writes.push(Written {
                program: command.program.clone(),
                path,
                folders: command.folders.clone(),
            });
        }
        self.commands.push(command);
    }
}
