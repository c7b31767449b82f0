//! Masking the secrets in a call's text, before it is stored, sent or shown.
//!
//! A mask such as `[masked:token:40]` gives the kind and the length. It must never hide what a command
//! does, so in a shell command a value stays as it is if masking it would change what the command is
//! read to run.

mod find;
mod json;
mod names;
mod script;
#[cfg(test)]
mod tests;

use std::path::Path;

use indexmap::IndexSet;

use self::find::{Kind, Secret};
pub use self::names::{is_secret_file, is_secret_name};
use self::script::Outline;
use crate::core::base::store::{Environment, ProjectPath};
use crate::core::base::words::quoted;
use crate::core::gate::Stakes;
use crate::core::shell::{Script, ShellEnvironment};

/// How each mask starts.
pub const START: &str = "[masked:";
/// Checking one mask takes a parse of the whole command, so only this many are checked one by one.
const MAX_CHECKS: usize = 24;
/// Each known value takes a search of the whole text.
const MAX_KNOWN_VALUES: usize = 200;

/// What a text is, which decides where its secrets can be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Syntax {
    Text,
    Shell,
    /// The content of a file such as `.env`, in which every value is a secret.
    SecretFile,
}

/// Masks the texts of one call, and remembers what it has masked.
#[derive(Clone, Default)]
pub struct Masker {
    /// These are masked wherever they stand.
    known: IndexSet<String>,
    found: Vec<(Kind, String)>,
}

impl Syntax {
    pub fn for_file(path: &Path) -> Self {
        if is_secret_file(path) {
            Self::SecretFile
        } else if path
            .extension()
            .is_some_and(|ending| ending == "sh" || ending == "bash")
            || path.ends_with(".envrc")
        {
            Self::Shell
        } else {
            Self::Text
        }
    }
}

impl Masker {
    /// Knows the values of the secret names in the environment, and in this folder's `.env`. A shell
    /// expands `"$TOKEN"` before we see it, and the value alone has no telling shape.
    pub fn around(env: &Environment, folder: &Path) -> Self {
        let mut masker = Self::default();
        masker.mask(
            &ProjectPath::anywhere(&folder.join(".env"))
                .text()
                .ok()
                .flatten()
                .unwrap_or_default(),
            Syntax::Text,
        );
        for (name, value) in (env.variables)() {
            if is_secret_name(&name) {
                masker.found.push((Kind::for_name(&name), value));
            }
        }
        masker.found.retain(|(_, value)| {
            !value.contains(char::is_whitespace) && !value.starts_with(['-', '/'])
        });
        masker.with_found_as_known()
    }

    /// A masker that also knows what this one has masked, for text that was worked out from the same
    /// call. That may quote a value without its name.
    pub fn with_found_as_known(mut self) -> Self {
        for (kind, value) in std::mem::take(&mut self.found) {
            // An ordinary word or number, such as `postgres`, would be masked where it is no secret.
            let is_ordinary = value.len() < 6
                || value.bytes().all(|byte| byte.is_ascii_lowercase())
                || value.bytes().all(|byte| byte.is_ascii_digit())
                || (kind == Kind::Value && find::looks_like_a_name(&value));
            if !is_ordinary && self.known.len() < MAX_KNOWN_VALUES {
                self.known.insert(value);
            }
        }
        self
    }

    /// Replace each secret in a text with its mask.
    pub fn mask(&mut self, text: &str, syntax: Syntax) -> String {
        let secrets = match syntax {
            Syntax::Text => find::secrets(text, find::Scope::SecretNames, &self.known),
            Syntax::SecretFile => find::secrets(text, find::Scope::WholeFile, &self.known),
            Syntax::Shell => self.secrets_in_script(text),
        };
        self.found.extend(
            secrets
                .iter()
                .map(|secret| (secret.kind, text[secret.range.clone()].to_owned())),
        );
        replace(text, &secrets, Secret::label)
    }

    /// Mask a program's arguments, as the command line that they would make.
    pub fn mask_words(&mut self, words: &[String]) -> Vec<String> {
        if words.is_empty() {
            return Vec::new();
        }
        let line = Vec::from_iter(words.iter().map(|word| quoted(word))).join(" ");
        split_quoted(&self.mask(&line, Syntax::Shell))
    }

    /// Mask the value of a variable or a field of this name.
    pub fn mask_value(&mut self, name: &str, value: &str) -> String {
        if !is_secret_name(name) || !find::could_be_secret(value) {
            return self.mask(value, Syntax::Text);
        }
        let secret = Secret {
            range: 0..value.len(),
            kind: Kind::for_name(name),
            name: None,
        };
        self.found.push((secret.kind, value.to_owned()));
        secret.label()
    }

    /// Mask the sentences about a call, which may quote it.
    pub fn mask_stakes(&mut self, stakes: &mut Stakes) {
        let subjects = stakes.commits.iter_mut().map(|commit| &mut commit.subject);
        for text in stakes
            .summary
            .iter_mut()
            .chain(&mut stakes.doubts)
            .chain(stakes.context.values_mut())
            .chain(subjects)
        {
            *text = self.mask(text, Syntax::Text);
        }
    }

    pub fn has_masked(&self) -> bool {
        !self.found.is_empty()
    }

    /// Whether someone who had a digest of the text could find a masked value by trying likely ones.
    pub fn has_masked_guessable(&self) -> bool {
        self.found.iter().any(|(kind, value)| match kind {
            Kind::Token | Kind::PrivateKey => false,
            Kind::Password => true,
            Kind::Value => value.len() < 24 || !value.contains(|c: char| c.is_ascii_digit()),
        })
    }

    /// The secrets whose masks hide nothing that the script runs or writes.
    fn secrets_in_script(&self, text: &str) -> Vec<Secret> {
        // Most commands have nothing like a value, and need no parse.
        let may_echo = text.contains("echo") || text.contains("printf");
        if !may_echo && find::secrets(text, find::Scope::AllNames, &self.known).is_empty() {
            return Vec::new();
        }
        let script = Script::read(text, Path::new("/"), ShellEnvironment::NOTHING);
        let original = Outline::new(&script);
        let mut candidates = script::candidates(text, &script, self.known.clone());
        candidates.retain(|secret| !secret.tells_what_runs(text));
        if !original.is_complete {
            return candidates
                .iter()
                .filter_map(|secret| secret.first_word(text))
                .collect();
        }
        let hides_nothing = |secrets: &[Secret]| {
            Outline::new(&Script::read(
                &replace(text, secrets, |_| "masked".to_owned()),
                Path::new("/"),
                ShellEnvironment::NOTHING,
            )) == original
        };
        if candidates.is_empty() || hides_nothing(&candidates) {
            return candidates;
        }

        let mut safe = Vec::new();
        for (index, secret) in candidates.into_iter().enumerate() {
            if index >= MAX_CHECKS {
                if secret.kind == Kind::Token {
                    safe.push(secret);
                }
                continue;
            }
            let first_word = secret.first_word(text);
            safe.extend(
                [Some(secret), first_word]
                    .into_iter()
                    .flatten()
                    .find(|choice| hides_nothing(std::slice::from_ref(choice))),
            );
        }
        safe
    }
}

/// `secrets` are in order, and do not overlap.
fn replace(text: &str, secrets: &[Secret], stand_in: impl Fn(&Secret) -> String) -> String {
    let mut result = String::with_capacity(text.len());
    let mut end = 0;
    for secret in secrets {
        result += &text[end..secret.range.start];
        result += &stand_in(secret);
        end = secret.range.end;
    }
    result + &text[end..]
}

/// The words of a line that was made with [`quoted`].
fn split_quoted(line: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word = String::new();
    let mut is_quoted = false;
    let mut chars = line.chars();
    while let Some(c) = chars.next() {
        match c {
            '\'' => is_quoted = !is_quoted,
            '\\' if !is_quoted => word.extend(chars.next()),
            ' ' if !is_quoted => words.push(std::mem::take(&mut word)),
            _ => word.push(c),
        }
    }
    words.push(word);
    words
}
