//! A call log: the request on the first line, and then a note for each thing that happened.

use serde::{Deserialize, Serialize};

use super::CallRequest;
use crate::core::base::digest::Digest;
use crate::core::base::error::{Fault, Location, Result};
use crate::core::base::store::{CallId, FormatVersion, ProblemKind, Problems, ProjectPath, json};
use crate::core::base::time::{DAY, MINUTE, Time};
use crate::core::trust::journal::Closing;
use crate::core::trust::signatures::{Signed, Signers};

pub const MAX_REQUEST_MIB: usize = 5;
pub const MAX_LOG_BYTES: u64 = 8 << 20;
const EXPIRED_CALLS_STAY: i64 = 7 * DAY;

#[derive(Clone, Debug)]
pub struct CallLog {
    pub id: CallId,
    pub request: CallRequest,
    /// The digest of the request's exact bytes.
    pub sha256: Digest,
    pub notes: Vec<Note>,
    /// Where each note starts in the file, in bytes.
    pub(super) offsets: Vec<usize>,
    /// Where the last line starts that is no note. It may once have been a spend or a rejection.
    pub(super) damaged_at: Option<usize>,
    pub source: Location,
    /// The lines that are no notes.
    pub problems: Problems,
    /// The whole file, as it was read.
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "note", rename_all = "snake_case")]
pub enum Note {
    /// A caller waits until this time. `caller` is a random name for its process.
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
        /// Keeps a call with a standing approval on the live list. The approval itself is only in
        /// the journal.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        stands_until: Option<Time>,
    },
    #[serde(rename = "signers")]
    CallerPolicy(CallerPolicy),
    Used {
        nonce: String,
        by: String,
        at: Time,
        /// The deploy before it, if that had no end. Only the approvals that followed it were counted.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        follows: Option<CallId>,
    },
    Ended {
        at: Time,
        ending: Ending,
    },
    Withdrawn {
        by: String,
        at: Time,
    },
    /// A later call in its line has run, and a caller has been told so.
    Overtaken {
        at: Time,
    },
    /// The call was rejected, and a caller has asked again with `--again`.
    Replaced {
        at: Time,
    },
}

/// Whose answers a caller counts. It notes them so that approvers see the call as it does.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CallerPolicy {
    /// The signers that the caller trusts. Without any, it counts the operators' answers.
    pub signers: Option<Signers>,
    /// RStack's signing key, which must then have signed an operator's journal entry.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key_id: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Exit(i32),
    Signal(i32),
    NotStarted,
}

impl CallLog {
    pub(super) fn parse(path: &ProjectPath, bytes: Vec<u8>) -> Result<Self> {
        let mut lines = bytes.split(|byte| *byte == b'\n');
        let first = lines.next().unwrap_or_default();
        if let Some(version) = FormatVersion::later_in(first) {
            return Err(path.error(None, Fault::LaterFormat(version)));
        }
        let text =
            str::from_utf8(first).map_err(|_| path.error(Some(1), Fault::Encoding("UTF-8")))?;
        let mut request: CallRequest =
            serde_json::from_str(text).map_err(|error| path.error(Some(1), Fault::Json(error)))?;
        request.mask_if_stored_unmasked();
        let sha256 = Digest::of(first);
        let mut notes = Vec::new();
        let mut problems = Problems::default();
        let mut first_bad = None;
        let mut offsets = Vec::new();
        let mut damaged_at = None;
        let mut offset = first.len() + 1;
        for (index, line) in lines.enumerate() {
            match serde_json::from_slice(line) {
                Ok(note) => {
                    notes.push(note);
                    offsets.push(offset);
                }
                Err(_) if line.is_empty() => {}
                Err(_) => {
                    first_bad.get_or_insert(index + 2);
                    damaged_at = Some(offset);
                }
            }
            offset += line.len() + 1;
        }
        if first_bad.is_some() {
            problems.add(path.problem(
                ProblemKind::Notice,
                first_bad,
                "skipped a line that is not a readable note",
            ));
        }
        Ok(Self {
            id: CallId::from_digest(sha256),
            request,
            sha256,
            notes,
            offsets,
            damaged_at,
            source: path.location(None),
            problems,
            bytes,
        })
    }

    /// How the call was closed, and when.
    pub fn closing(&self) -> Option<(Closing, Time)> {
        self.closing_note()?.closing()
    }

    /// The first note that closes it decides.
    pub(super) fn closing_note(&self) -> Option<&Note> {
        self.notes.iter().find(|note| note.closing().is_some())
    }

    /// When the call closed or expired, if it has.
    pub fn over_since(&self, now: Time) -> Option<Time> {
        self.closing()
            .map(|(_, at)| at)
            .or(Some(self.request.expires_at).filter(|expiry| *expiry <= now))
    }

    /// The policy that the latest caller noted.
    pub fn policy(&self) -> CallerPolicy {
        let noted = self.notes.iter().rev().find_map(|note| match note {
            Note::CallerPolicy(policy) => Some(policy.clone()),
            _ => None,
        });
        noted.unwrap_or_default()
    }

    /// Whether the inbox lists it.
    pub(super) fn is_live(&self) -> bool {
        self.source.path.contains("/live/")
    }

    /// From when the call may leave the live list. An expired call stays some days more, because
    /// the clock of whoever tidies may be fast. A call that was made to last under a minute gets no
    /// such grace.
    pub(super) fn stale_since(&self, now: Time) -> Option<Time> {
        if self.allows_standing(now) {
            return None;
        }
        let is_fleeting = self.request.expires_at.since(self.request.asked_at) < MINUTE;
        self.over_since(if is_fleeting {
            now
        } else {
            now.plus(-EXPIRED_CALLS_STAY)
        })
    }

    pub(super) fn allows_standing(&self, now: Time) -> bool {
        self.notes.iter().any(
            |note| matches!(note, Note::Answered { stands_until, .. } if *stands_until > Some(now)),
        )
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
            // What has ended was started, even if the note of that is lost.
            Self::Used { at, .. } | Self::Ended { at, .. } => Some((Closing::Used, *at)),
            Self::Withdrawn { at, .. } => Some((Closing::Withdrawn, *at)),
            Self::Overtaken { at } => Some((Closing::Overtaken, *at)),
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
