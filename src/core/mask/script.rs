//! What the structure of a shell script says about its secrets.

use std::path::Path;

use indexmap::IndexSet;

use super::find::{self, Scope, Secret};
use super::is_secret_file;
use crate::core::shell::{Certainty, Command, Script};

/// What a script does, as far as a mask must leave it alone.
#[derive(PartialEq)]
pub(super) struct Outline {
    /// Each program, with how many of its words are options.
    programs: Vec<(String, usize)>,
    written: Vec<String>,
    pub is_complete: bool,
}

impl Outline {
    pub fn new(script: &Script) -> Self {
        let mut programs = Vec::new();
        for command in &script.commands {
            let options = command
                .arguments
                .words
                .iter()
                .filter(|word| word.text.starts_with('-'));
            programs.push((command.typed.clone(), options.count()));
        }
        Self {
            programs,
            written: script
                .writes
                .iter()
                .map(|write| write.path.clone())
                .collect(),
            is_complete: script.unread.is_none(),
        }
    }
}

/// The secrets in a script's text. All that it writes to a secret file, or pipes to a login, is among them.
pub(super) fn candidates(text: &str, script: &Script, mut known: IndexSet<String>) -> Vec<Secret> {
    // A patch says which of its lines go to which file, and `find` follows that.
    let writes_secret_file = !text.contains(find::PATCH_START)
        && script
            .writes
            .iter()
            .any(|write| !write.is_deleted && is_secret_file(Path::new(&write.path)));
    for (index, command) in script.commands.iter().enumerate() {
        let feeds_login = script
            .commands
            .get(index + 1)
            .is_some_and(|next| next.has(&["--password-stdin", "--with-token"]));
        let fills_file = script
            .writes
            .iter()
            .any(|write| write.at == index && is_secret_file(Path::new(&write.path)));
        if matches!(command.program.as_str(), "echo" | "printf") && (feeds_login || fills_file) {
            let words = command
                .arguments
                .operands()
                .filter(|word| word.certainty == Certainty::Literal);
            known.extend(
                words
                    .map(|word| word.text.clone())
                    .filter(|word| word.len() >= 4 && !word.contains(['=', '%', ' ']))
                    .take(super::MAX_CHECKS),
            );
        }
    }
    let by_name = find::secrets(text, Scope::SecretNames, &known);
    if !writes_secret_file {
        return by_name;
    }
    let mut all = find::secrets(text, Scope::AllNames, &known);
    all.retain(|secret| {
        let is_content = |name: &str| {
            !script
                .commands
                .iter()
                .any(|command| is_setting_of(command, name, &text[secret.range.clone()]))
        };
        by_name
            .binary_search_by_key(&secret.range.start, |other| other.range.start)
            .is_ok()
            || secret
                .name
                .clone()
                .is_none_or(|name| is_content(&text[name]))
    });
    all
}

/// Whether `name=value` tells a command what to do, as in `make ENV=production`, and is no text for a file.
fn is_setting_of(command: &Command, name: &str, value: &str) -> bool {
    let prints = matches!(
        command.program.as_str(),
        "echo" | "printf" | "sed" | "sh" | "bash"
    );
    let has_both = |word: &str| word.contains(name) && word.contains(value);
    command.exported.contains_key(name)
        || (!prints
            && command
                .arguments
                .words
                .iter()
                .any(|word| has_both(&word.text)))
}
