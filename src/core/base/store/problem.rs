//! What a reading found wrong without having to stop. It is returned beside what was read.

use std::collections::BTreeSet;
use std::fmt;

use super::path::ProjectPath;
use crate::core::base::error::{Error, Location, Result};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    pub location: Option<Location>,
    pub kind: ProblemKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ProblemKind {
    /// The whole file is of no use.
    Unreadable,
    /// The file parses but holds no list, so RStack reads it as empty.
    Misshapen,

    /// Some lines were skipped.
    BadLines,
    /// Worth a warning, but no damage.
    Notice,
}

/// Each problem once, in path order.
#[derive(Clone, Debug, Default)]
pub struct Problems(BTreeSet<Problem>);

/// A value, and what was wrong in the files that it came from.
#[derive(Clone, Debug, Default)]
pub struct WithProblems<T> {
    pub value: T,
    pub problems: Problems,
}

impl Problems {
    pub fn add(&mut self, problem: Problem) {
        self.0.insert(problem);
    }

    pub fn notice(&mut self, message: impl Into<String>) {
        self.add(Problem {
            location: None,
            kind: ProblemKind::Notice,
            message: message.into(),
        });
    }

    pub fn absorb(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// Carry on after an error, keeping it to be reported.
    pub fn tolerate<T>(&mut self, result: Result<T>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(error) => {
                self.add(Problem::from(&error));
                None
            }
        }
    }

    /// Keep the error of a file that may not have been read at all.
    pub fn note_failure<T>(&mut self, read: Option<&Result<T>>) {
        if let Some(Err(error)) = read {
            self.add(Problem::from(error));
        }
    }

    /// The value of a reading, whose problems join these.
    pub fn take<T>(&mut self, reading: WithProblems<T>) -> T {
        self.absorb(reading.problems);
        reading.value
    }

    pub fn iter(&self) -> impl Iterator<Item = &Problem> {
        self.0.iter()
    }
}

impl<T> WithProblems<T> {
    pub fn clean(value: T) -> Self {
        Self {
            value,
            problems: Problems::default(),
        }
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> WithProblems<U> {
        WithProblems {
            value: change(self.value),
            problems: self.problems,
        }
    }
}

impl<T> WithProblems<Vec<Vec<T>>> {
    pub fn flatten(self) -> WithProblems<Vec<T>> {
        self.map(|lists| lists.into_iter().flatten().collect())
    }
}

impl ProjectPath {
    pub fn problem(
        &self,
        kind: ProblemKind,
        line: Option<usize>,
        message: impl Into<String>,
    ) -> Problem {
        Problem {
            location: Some(self.location(line)),
            kind,
            message: message.into(),
        }
    }
}

impl From<&Error> for Problem {
    fn from(error: &Error) -> Self {
        let (location, message) = match error.file() {
            Some(file) => (Some(file.location.clone()), file.fault.to_string()),
            None => (None, error.to_string()),
        };
        Self {
            location,
            kind: ProblemKind::Unreadable,
            message,
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.location {
            Some(location) => write!(f, "{location}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}
