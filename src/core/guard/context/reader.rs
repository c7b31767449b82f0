//! Looking up one setting of a command: in its options, its script, the environment or a file.

use std::path::{Path, PathBuf};

use super::Unknown;
use crate::core::base::store::ProjectPath;
use crate::core::base::words::quoted;
use crate::core::guard::site::Site;

use crate::core::shell::{Certainty, Command, Opt};

pub(super) struct Reader<'a> {
    pub command: &'a Command,
    pub site: &'a Site,
}

pub(super) struct Setting {
    pub value: String,
    /// For a guess: what the call would have to say, for the value to be certain.
    pub words_to_add: Option<String>,
}

/// The settings that make up a context, each under its key.
pub(super) type Settings = Vec<(&'static str, Setting)>;

impl Setting {
    pub fn certain(value: impl Into<String>) -> Self {
        Self {
            value: value.into(),
            words_to_add: None,
        }
    }

    /// `name` is the option or the variable that would spell the value out.
    pub fn guess(value: String, name: &str) -> Self {
        let separator = if name.starts_with('-') { ' ' } else { '=' };
        Self {
            words_to_add: Some(format!("{name}{separator}{}", quoted(&value))),
            value,
        }
    }
}

impl Reader<'_> {
    /// The last of these options, or else the first of these variables that is set, or else `usual`.
    pub fn setting(
        &self,
        options: &[&str],
        variables: &[&str],
        usual: impl FnOnce() -> Option<String>,
    ) -> Result<Option<Setting>, Unknown> {
        if let Some(option) = self
            .options()
            .filter(|option| options.contains(&option.name.as_str()))
            .last()
        {
            return Ok(Some(Setting::certain(self.value_of(option)?)));
        }
        let guess =
            |value| Setting::guess(value, options.first().or(variables.first()).unwrap_or(&""));
        for name in variables {
            match self.command.exported.get(*name) {
                Some(Some(value)) => return Ok(Some(Setting::certain(value))),
                Some(None) => {
                    return Err(Unknown(format!(
                        "it sets {name} in a way that we cannot follow"
                    )));
                }
                None if let Some(value) = (self.site.environment)(name) => {
                    return Ok(Some(guess(value)));
                }
                None => {}
            }
        }
        Ok(usual().map(guess))
    }

    /// As [`Self::setting`], where it does not matter whether the value is a guess.
    pub fn value(&self, options: &[&str], variables: &[&str]) -> Result<Option<String>, Unknown> {
        Ok(self
            .setting(options, variables, || None)?
            .map(|setting| setting.value))
    }

    pub fn value_of(&self, option: &Opt) -> Result<String, Unknown> {
        match option
            .value
            .as_ref()
            .or(self.command.arguments.words.get(option.at + 1))
        {
            Some(word) if word.certainty == Certainty::Literal => {
                Ok(word.text.trim_start_matches('=').to_owned())
            }
            _ => Err(Unknown(format!("its {} is not spelt out", option.name))),
        }
    }

    /// Docker's own options stand before its verb, which has others of the same names.
    pub fn options(&self) -> impl Iterator<Item = &Opt> {
        let arguments = &self.command.arguments;
        let end = match arguments.operands.first() {
            Some(verb) if self.command.program == "docker" => verb.at,
            _ => usize::MAX,
        };
        arguments
            .options
            .iter()
            .filter(move |option| option.at < end)
    }

    /// Fail at an option that could send the command elsewhere: one of `elsewhere`, the start of one of
    /// those or of `followed`, or any before the verb that is neither followed nor `harmless`.
    pub fn check_options(
        &self,
        followed: &[&str],
        harmless: &[&str],
        elsewhere: &[&str],
    ) -> Result<(), Unknown> {
        let verb = self
            .command
            .arguments
            .operands
            .first()
            .map_or(0, |verb| verb.at);
        for Opt { name, at, .. } in self.options() {
            if followed.contains(&name.as_str()) || harmless.contains(&name.as_str()) {
                continue;
            }
            if *at < verb
                || followed
                    .iter()
                    .chain(elsewhere)
                    .any(|known| known.starts_with(name))
            {
                return Err(Unknown::option(name));
            }
        }
        Ok(())
    }

    pub fn has_word_with(&self, part: &str) -> bool {
        self.command
            .arguments
            .words
            .iter()
            .any(|word| word.text.contains(part))
    }

    pub fn path(&self, named: &str) -> Result<PathBuf, Unknown> {
        match self.command.folders.certain() {
            Some(folder) => Ok(folder.join(named)),
            None => Err(Unknown(
                "there is no telling which folder it runs in".to_owned(),
            )),
        }
    }

    /// The settings folder that an option or a variable names, or else `usual` in the home folder.
    pub fn folder(
        &self,
        options: &[&str],
        variables: &[&str],
        usual: &str,
    ) -> Result<PathBuf, Unknown> {
        let named = self.value(options, variables)?.map(PathBuf::from);
        Ok(named
            .or_else(|| Some(self.site.home.as_ref()?.join(usual)))
            .unwrap_or_default())
    }
}

impl Unknown {
    pub(super) fn option(name: &str) -> Self {
        Self(format!("its option {name} may send it elsewhere"))
    }

    pub(super) fn reaches_past(what: &str) -> Self {
        Self(format!("it can reach past its {what}"))
    }

    pub(super) fn unset(what: &str) -> Self {
        Self(format!("no {what} is set"))
    }
}

pub(super) fn text(file: &Path) -> Option<String> {
    ProjectPath::anywhere(file).text().ok()?
}
