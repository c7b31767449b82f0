//! Asking a person something.

use std::io::ErrorKind;

use dialoguer::console::measure_text_width;
use dialoguer::console::{Key, truncate_str};
use dialoguer::{FuzzySelect, Input, Password};
use secrecy::SecretString;

use super::text::escape_unsafe;
use super::{CommandError, Result, Stream, Ui};
use crate::core::base::error::Code;
use crate::platform;

/// One line of a menu.
#[derive(Clone)]
pub struct Choice {
    pub key: Option<char>,
    pub label: String,
}

impl Choice {
    pub fn numbered(labels: Vec<String>) -> Vec<Self> {
        (1..)
            .zip(labels)
            .map(|(number, label)| Self {
                key: char::from_digit(number, 10),
                label,
            })
            .collect()
    }
}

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
            .with_prompt(escape_unsafe(question))
            .allow_empty(true)
            .report(false);
        let answer = ask_key_by_key(|| prompt.interact())?;
        Stream::Err.write(&format!(
            "{}: {}\n",
            escape_unsafe(question),
            escape_unsafe(&answer)
        ))?;
        Ok(answer.trim().to_owned())
    }

    /// A line of text. Esc backs out of the whole change.
    pub fn reason(&self, question: &str) -> Result<String> {
        let _keys = platform::KeyMode::enter();
        let term = Stream::Err.term();
        term.write_str(&format!("{}: ", escape_unsafe(question)))
            .map_err(unanswered)?;
        let mut typed = String::new();
        let is_entered = loop {
            match term.read_key().map_err(unanswered)? {
                Key::Enter => break true,
                Key::Escape => break false,
                Key::Backspace if let Some(last) = typed.pop() => term
                    .clear_chars(measure_text_width(&last.to_string()))
                    .map_err(unanswered)?,
                Key::Char(key) if !key.is_control() => {
                    typed.push(key);
                    term.write_str(&key.to_string()).map_err(unanswered)?;
                }
                _ => {}
            }
        };
        Stream::Err.write("\n")?;
        if is_entered {
            Ok(typed.trim().to_owned())
        } else {
            Err(CommandError::new(
                Code::Declined,
                "cancelled, so nothing was changed",
            ))
        }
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
    pub fn choose(&self, question: &str, labels: &[String]) -> Result<Option<usize>> {
        self.menu(
            question,
            &Choice::numbered(labels.to_vec()),
            Some(0),
            &mut || Some(question.to_owned()),
        )
    }

    /// As [`Self::choose`]. A choice is taken by its key, or with the arrows and Enter, which does
    /// nothing while none is `selected`. `update` gives the question anew each second, and the menu closes
    /// with no choice once it gives none.
    pub fn menu(
        &self,
        question: &str,
        choices: &[Choice],
        mut selected: Option<usize>,
        update: &mut dyn FnMut() -> Option<String>,
    ) -> Result<Option<usize>> {
        let keys = platform::KeyMode::enter();
        let term = Stream::Err.term();
        let width = usize::from(term.size().1).saturating_sub(1).max(1);
        let labels: Vec<_> = choices
            .iter()
            .map(|choice| {
                format!(
                    "[{}] {}",
                    choice.key.unwrap_or(' '),
                    escape_unsafe(&choice.label)
                )
            })
            .collect();
        let mut rows: Vec<String> = Vec::new();
        for label in labels {
            match rows.last_mut() {
                Some(row) if row.len() + 2 + label.len() < width => *row += &format!("  {label}"),
                _ => rows.push(label),
            }
        }
        Stream::Err.write(&format!("{}\n", rows.join("\n")))?;

        let mut question = question.to_owned();
        let mut read = || 'draw: loop {
            term.clear_line()?;
            term.write_str(&truncate_str(
                &format!(
                    "{}: {}",
                    escape_unsafe(&question),
                    escape_unsafe(selected.map_or("", |index| &choices[index].label))
                ),
                width,
                "",
            ))?;
            while !keys.has_key_within(std::time::Duration::from_secs(1)) {
                match update() {
                    None => return Ok(None),
                    Some(new) if new != question => {
                        question = new;
                        continue 'draw;
                    }
                    Some(_) => {}
                }
            }
            match term.read_key()? {
                Key::Enter if selected.is_some() => return Ok(selected),
                Key::Escape => return Ok(None),
                Key::ArrowDown | Key::ArrowRight | Key::Char('j') => {
                    selected = Some((selected.unwrap_or(0) + 1) % choices.len())
                }
                Key::ArrowUp | Key::ArrowLeft | Key::Char('k') => {
                    selected = Some((selected.unwrap_or(0) + choices.len() - 1) % choices.len())
                }
                Key::Char(key) => match choices.iter().position(|choice| choice.key == Some(key)) {
                    None if key != 'q' => {}
                    chosen => {
                        // People type Enter after a number. The next prompt discards it, if it has come by then.
                        if key.is_ascii_digit() {
                            std::thread::sleep(std::time::Duration::from_millis(500));
                        }
                        return Ok(chosen);
                    }
                },
                _ => {}
            }
        };
        let chosen = read().map_err(unanswered)?;
        let _ = term.clear_line();
        Ok(chosen)
    }

    /// As [`Self::choose`], from a list that typing narrows down.
    pub fn search(&self, question: &str, labels: &[String]) -> Result<Option<usize>> {
        let (rows, columns) = Stream::Err.term().size();
        // The list cannot be drawn on less.
        if rows < 6 || columns < 30 {
            return self.choose(question, labels);
        }
        let labels: Vec<_> = labels
            .iter()
            .map(|label| {
                truncate_str(&escape_unsafe(label), usize::from(columns) - 3, "…").into_owned()
            })
            .collect();
        ask_key_by_key(|| {
            FuzzySelect::new()
                .with_prompt(format!("{question} (type to narrow down)"))
                .items(&labels)
                .default(0)
                .interact_opt()
        })
    }
}

/// The prompt reads Ctrl-C as a key. As a signal, it could restore the terminal just before the
/// prompt changed its modes again, which would leave it without echo.
fn ask_key_by_key<T>(prompt: impl FnOnce() -> dialoguer::Result<T>) -> Result<T> {
    let _keys = platform::KeyMode::enter_without_signals();
    ask(prompt)
}

fn ask<T>(prompt: impl FnOnce() -> dialoguer::Result<T>) -> Result<T> {
    platform::clean_up_on_signal();
    platform::discard_typed_input();
    prompt().map_err(|dialoguer::Error::IO(error)| unanswered(error))
}

fn unanswered(error: std::io::Error) -> CommandError {
    // Ctrl-C has raised SIGINT, whose handler is about to mend the terminal and end the process.
    if error.kind() == ErrorKind::Interrupted {
        std::thread::sleep(std::time::Duration::from_secs(5));
    }
    CommandError::new(Code::Declined, format!("the prompt got no answer: {error}"))
        .hint("nothing was changed")
}
