//! A failure as a person or a script is told of it: its kind, its cause and the way out.

use crate::core::base::error::{Code, Location};
use crate::core::base::remedy::Remedy;

pub type Result<T> = std::result::Result<T, CommandError>;

#[derive(Clone, Debug)]
pub struct CommandError {
    pub code: Code,
    pub message: String,
    pub hint: Option<String>,
    pub remedy: Option<Box<Remedy>>,
    pub location: Option<Box<Location>>,
}

impl CommandError {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            hint: None,
            remedy: None,
            location: None,
        }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self {
            hint: Some(hint.into()),
            ..self
        }
    }

    /// A hint that ends in a command.
    pub fn remedy(self, hint: impl Into<String>, remedy: Remedy) -> Self {
        Self {
            remedy: Some(Box::new(remedy)),
            ..self.hint(hint)
        }
    }
}
