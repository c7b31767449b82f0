//! Asking a person something.

use std::io::ErrorKind;

use dialoguer::console::truncate_str;
use dialoguer::{Input, Password, Select};
use secrecy::SecretString;

use super::error::CommandError;
use super::text::defuse;
use super::{Result, Stream, Ui};
use crate::core::error::Code;
use crate::platform;

impl Ui {
    /// Only `y` or `yes`, then Enter, is a yes. No single key, and no other word that has a `y` in
    /// it.
    pub fn confirm(&self, question: &str) -> Result<bool> {
        Ok(matches!(
            self.input(&format!("{question} [y/N]"))?
                .to_lowercase()
                .as_str(),
            "y" | "yes"
        ))
    }

    pub fn input(&self, question: &str) -> Result<String> {
        let prompt = Input::<String>::new()
            .with_prompt(defuse(question))
            .allow_empty(true)
            .report(false);
        let answer = ask(|| prompt.interact())?;
        Stream::Err.write(&format!("{}: {}\n", defuse(question), defuse(&answer)))?;
        Ok(answer.trim().to_owned())
    }

    pub fn secret(&self, question: &str) -> Result<SecretString> {
        ask(|| {
            Password::new()
                .with_prompt(question)
                .allow_empty_password(true)
                .report(false)
                .interact()
        })
        .map(SecretString::from)
    }

    /// The index of the choice, or `None` if the person backs out with Esc or `q`.
    pub fn choose(&self, question: &str, choices: &[String]) -> Result<Option<usize>> {
        let width = usize::from(Stream::Err.term().size().1)
            .saturating_sub(3)
            .max(20);
        let choices: Vec<_> = choices
            .iter()
            .map(|choice| truncate_str(&defuse(choice), width, "…").into_owned())
            .collect();
        ask(|| {
            Select::new()
                .with_prompt(defuse(question))
                .items(&choices)
                .default(0)
                .interact_opt()
        })
    }
}

fn ask<T>(prompt: impl FnOnce() -> dialoguer::Result<T>) -> Result<T> {
    platform::clean_up_on_signal();
    platform::discard_typed_input();
    prompt().map_err(|dialoguer::Error::IO(error)| {
        // Ctrl-C has raised SIGINT, whose handler is about to mend the terminal and end the
        // process.
        if error.kind() == ErrorKind::Interrupted {
            std::thread::sleep(std::time::Duration::from_secs(5));
        }
        CommandError::new(Code::Declined, format!("the prompt got no answer: {error}"))
            .hint("nothing was changed")
    })
}
