//! What went wrong, where, and the way out.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    pub code: Code,
    pub message: String,
    pub hint: Option<String>,
    pub remedy: Option<Box<Remedy>>,
    pub location: Option<Box<Location>>,
    /// Something took effect before it happened, so it is no refusal.
    pub is_partial: bool,
}

/// The kind of a failure. It decides the exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    Damaged,
    Io,
    EngineFailed,
    TooLarge,
    Declined,
    Usage,
    Ambiguous,
    ConfirmationRequired,
    InvalidKey,
    InvalidStage,
    NotEligible,
    NeedsBridge,
    ApprovalRequired,
    NotApproved,
    Rejected,
    NotReady,
    AuditFailed,
    Unauthenticated,
    NotManager,
    SelfApproval,
    SigningKey,
    CockpitDisabled,
    NotFound,
    Changed,
    AlreadyResolved,
    InProgress,
    KeyReused,
    Locked,
    Timeout,
}

/// A file, relative to the project, and a line in it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Location {
    pub path: String,
    pub line: Option<usize>,
}

/// Something a person can do next. The command layer spells it as a command line.
#[derive(Clone, Debug, PartialEq)]
pub enum Remedy {
    Approve { reference: String },
    Reject { reference: String },
    ShowApproval { reference: String },
    Resolve { run: String, decision: String },
    Resume { run: String },
    Restore { run: String, stage: String },
    Undo { run: String, stage: String },
    ShowRun { run: String },
    Review,
    ListApprovals,
    ListDecisions,
    ListOperators,
    ListRuns,
    AddOperator,
    Verify,
}

impl Code {
    pub fn because(self, message: impl Into<String>) -> Error {
        Error {
            code: self,
            message: message.into(),
            hint: None,
            remedy: None,
            location: None,
            is_partial: false,
        }
    }
}

impl Error {
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    pub fn remedy(mut self, hint: impl Into<String>, remedy: Remedy) -> Self {
        self.remedy = Some(Box::new(remedy));
        self.hint(hint)
    }

    pub fn at(mut self, location: Location) -> Self {
        self.location = Some(Box::new(location));
        self
    }

    /// Say that `effect` stands although this went wrong afterwards.
    pub fn after(self, effect: impl fmt::Display) -> Self {
        let hint = self.remedy.as_ref().map_or(
            Some("mend that, then run the same command again".to_owned()),
            |_| self.hint.clone(),
        );
        Self {
            message: format!("{effect}, but then: {self}"),
            hint,
            location: None,
            is_partial: true,
            ..self
        }
    }

    /// The message, short enough for a log that anyone can cause to grow.
    pub fn summary(&self) -> String {
        let words: Vec<_> = self
            .to_string()
            .split_whitespace()
            .map(String::from)
            .collect();
        words.join(" ").chars().take(500).collect()
    }

    /// Several things fit where a change needs exactly one.
    pub fn ambiguous(typed: &str, kind: &str, matches: &[String]) -> Self {
        let list = matches.join("\n  ");
        Code::Ambiguous.because(format!(
            "`{typed}` matches {} {kind}:\n  {list}",
            matches.len()
        ))
    }

    /// What was confirmed is no longer what is on disk.
    pub fn changed(what: impl fmt::Display) -> Self {
        Code::Changed
            .because(format!("{what} changed after it was read"))
            .hint("run the command again to see it as it is now")
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.location {
            Some(location) => write!(f, "{location}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}, line {line}", self.path),
            None => f.write_str(&self.path),
        }
    }
}
