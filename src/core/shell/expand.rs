//! Working out the text of a word, with its quotes, variables and substitutions.

use super::location::Location;
use super::tree::{Reader, children};
use super::{Command, MADE_BY_MKTEMP, Output, UNSET_TMPDIR, Word};
use crate::core::base::git;
use std::path::Path;
use tree_sitter::Node;

impl Reader<'_> {
    pub(super) fn word(&mut self, node: Node, scope: &Location) -> Word {
        let text = scope.text(node);
        match node.kind() {
            "word" | "number" => match text.strip_prefix('~') {
                Some(rest)
                    if (rest.is_empty() || rest.starts_with('/'))
                        && let Some(home) = self.variables.value("HOME") =>
                {
                    Word::bare(&(home + rest))
                }
                Some(_) => Word::unknown(text),
                None => Word::bare(text),
            },
            "raw_string" => Word::literal(text.trim_matches('\'')),
            "ansi_c_string" => Word::with_escapes(text.get(2..text.len() - 1).unwrap_or_default()),
            "command_name" | "concatenation" | "translated_string" => {
                let mut whole = Word::default();
                for part in children(node) {
                    whole.push(self.word(part, scope));
                }
                whole
            }
            "string" => {
                let mut whole = Word::default();
                let mut at = node.start_byte() + 1;
                for part in children(node)
                    .into_iter()
                    .filter(|part| part.kind() != "string_content")
                {
                    whole.push(Word::quoted(
                        scope.source.get(at..part.start_byte()).unwrap_or_default(),
                    ));
                    whole.push(self.word(part, scope));
                    at = part.end_byte();
                }
                whole.push(Word::quoted(
                    scope
                        .source
                        .get(at..node.end_byte().saturating_sub(1))
                        .unwrap_or_default(),
                ));
                whole
            }
            _ => {
                let start = self.mark();
                self.statement(
                    node,
                    &Location {
                        output: Output::Hidden,
                        prefix: Vec::new(),
                        ..scope.clone()
                    },
                    &[],
                );
                let output = self.output_since(start);
                if let Some(value) =
                    self.value_of(text, &self.script.commands[start.commands..], scope)
                {
                    return Word {
                        sources: output.programs,
                        ..Word::literal(value)
                    };
                }
                let is_literal = text.starts_with("$(")
                    && !output.text.is_empty()
                    && self.script.commands[start.commands..]
                        .iter()
                        .all(only_prints);
                Word {
                    sources: output.programs,
                    ..Word::unknown(if is_literal { &output.text } else { text })
                }
            }
        }
    }

    /// What an expansion, or a substitution of these commands, is certain to give.
    pub(super) fn value_of(
        &self,
        text: &str,
        commands: &[Command],
        scope: &Location,
    ) -> Option<String> {
        let spell = |path: &Path| {
            path.to_str()
                .filter(|path| !path.contains([' ', '*', '?', '[']))
                .map(String::from)
        };
        let inside = text
            .strip_prefix("$(")
            .and_then(|rest| rest.strip_suffix(')'))
            .or(text
                .strip_prefix('`')
                .and_then(|rest| rest.strip_suffix('`')));
        match (inside, commands) {
            (Some("pwd"), _) => return spell(scope.folders.certain()?),
            (Some("git rev-parse --show-toplevel"), _) => {
                return spell(git::find_worktree_root(scope.folders.certain()?)?);
            }
            (Some(_), [only]) if only.program == "mktemp" => {
                return Some(MADE_BY_MKTEMP.to_owned());
            }
            (_, []) => {}
            _ => return None,
        }
        let name = text
            .strip_prefix("${")
            .and_then(|rest| rest.strip_suffix('}'))
            .or(text.strip_prefix('$'))?;
        match name.trim_end_matches(":?").trim_end_matches(":-/tmp") {
            "PWD" => spell(scope.folders.certain()?),
            "TMPDIR" if name.ends_with("/tmp") => self
                .variables
                .value("TMPDIR")
                .filter(|folder| folder != UNSET_TMPDIR)
                .or(Some("/tmp".to_owned())),
            name => self
                .variables
                .value(name)
                .filter(|value| !value.contains(' ')),
        }
    }
}

/// Whether a command, and every command that it reads from, only passes text on.
pub(super) fn only_prints(command: &Command) -> bool {
    match command.program.as_str() {
        "echo" | "printf" => true,
        "cat" => command
            .input
            .programs
            .iter()
            .all(|program| matches!(program.as_str(), "cat" | "echo" | "printf")),
        _ => false,
    }
}
