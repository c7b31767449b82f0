//! One call's file: its request on the first line, and then a line for each thing that happened.

use serde::{Deserialize, Serialize};

use super::CallRequest;
use crate::core::base::digest::Digest;
use crate::core::base::error::{Fault, Location, Result};
use crate::core::base::store::{CallId, FormatVersion, ProblemKind, Problems, ProjectPath, json};
use crate::core::base::time::Time;
use crate::core::trust::journal::Closing;
use crate::core::trust::signatures::{Signed, Signers};

pub const MAX_REQUEST_MIB: usize = 5;
pub const MAX_THREAD_BYTES: u64 = 8 << 20;

#[derive(Clone, Debug)]
pub struct Thread {
    pub id: CallId,
    pub request: CallRequest,
    /// Of the request's exact bytes.
    pub sha256: Digest,
    pub notes: Vec<Note>,
    pub source: Location,
    /// The lines that are no notes.
    pub problems: Problems,
    /// All of it, as it was read.
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "note", rename_all = "snake_case")]
pub enum Note {
    /// `caller` is a random name that one process goes by.
    Waits {
        caller: String,
        until: Time,
    },
    Left {
        caller: String,
    },
    /// With no statement, the journal has the answer, and this only wakes whoever waits.
    Answered {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        signed: Option<Signed>,
    },
    /// A copy of a caller's signers, for display.
    Signers {
        signers: Option<Signers>,
    },
    Used {
        nonce: String,
        by: String,
        at: Time,
    },
    Ended {
        at: Time,
        ending: Ending,
    },
    Withdrawn {
        by: String,
        at: Time,
    },
    /// It was rejected, and a caller has asked anew.
    Replaced {
        at: Time,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Exit(i32),
    Signal(i32),
    NotStarted,
}

impl Thread {
    pub(super) fn parse(path: &ProjectPath, bytes: Vec<u8>) -> Result<Self> {
        let mut lines = bytes.split(|byte| *byte == b'\n');
        let first = lines.next().unwrap_or_default();
        if let Some(version) = FormatVersion::later_in(first) {
            return Err(path.error(None, Fault::LaterFormat(version)));
        }
        let request = path.parse(
            str::from_utf8(first).map_err(|_| path.error(Some(1), Fault::Encoding("UTF-8")))?,
        )?;
        let sha256 = Digest::of(first);
        let mut notes = Vec::new();
        let mut problems = Problems::default();
        let mut first_bad = None;
        for (index, line) in lines.enumerate().filter(|(_, line)| !line.is_empty()) {
            match serde_json::from_slice(line) {
                Ok(note) => notes.push(note),
                Err(_) => first_bad = first_bad.or(Some(index + 2)),
            }
        }
        if first_bad.is_some() {
            problems.add(path.problem(
                ProblemKind::Notice,
                first_bad,
                "skipped a line that is not a readable note",
            ));
        }
        Ok(Self {
            id: CallId::of(sha256),
            request,
            sha256,
            notes,
            source: path.location(None),
            problems,
            bytes,
        })
    }

    /// How it was closed, and when.
    pub fn closing(&self) -> Option<(Closing, Time)> {
        self.closing_note()?.closing()
    }

    /// The first note that closes it decides.
    pub(super) fn closing_note(&self) -> Option<&Note> {
        self.notes.iter().find(|note| note.closing().is_some())
    }

    /// When it closed or expired, if it has.
    pub fn over_since(&self, now: Time) -> Option<Time> {
        self.closing()
            .map(|(_, at)| at)
            .or(Some(self.request.expires_at).filter(|expiry| *expiry <= now))
    }

    /// Whose signatures the latest caller said that it counts. With none, it counts the operators'
    /// answers.
    pub fn signers(&self) -> Option<&Signers> {
        self.notes.iter().rev().find_map(|note| match note {
            Note::Signers { signers } => Some(signers.as_ref()),
            _ => None,
        })?
    }

    pub fn ending(&self) -> Option<Ending> {
        self.notes.iter().find_map(|note| match note {
            Note::Ended { ending, .. } => Some(*ending),
            _ => None,
        })
    }

    /// The callers that say they are waiting.
    pub(super) fn waiters(&self, now: Time) -> Vec<&str> {
        let mut waiters = indexmap::IndexSet::new();
        for note in &self.notes {
            match note {
                Note::Waits { caller, until } if *until > now => waiters.insert(caller.as_str()),
                Note::Left { caller } => waiters.swap_remove(caller.as_str()),
                _ => continue,
            };
        }
        waiters.into_iter().collect()
    }
}

impl Note {
    fn closing(&self) -> Option<(Closing, Time)> {
        match self {
            Self::Used { at, .. } => Some((Closing::Used, *at)),
            Self::Withdrawn { at, .. } => Some((Closing::Withdrawn, *at)),
            Self::Replaced { at } => Some((Closing::Replaced, *at)),
            _ => None,
        }
    }
    pub(super) fn line(&self) -> String {
        json::compact(self)
    }
}

impl std::fmt::Display for Ending {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Exit(code) => write!(f, "exit {code}"),
            Self::Signal(signal) => write!(f, "killed by signal {signal}"),
            Self::NotStarted => f.write_str("not started"),
        }
    }
}
