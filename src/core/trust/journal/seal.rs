//! What a journal entry commits to in the project as a whole: its two logs and its operators.

use std::io::{BufWriter, Write};

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::{Envelope, RunSeal};
use crate::core::base::digest::{Digest, Fingerprint};
use crate::core::base::error::Result;
use crate::core::base::store::{Line, Problems, Project, ProjectPath, Reading, RunId};
use crate::core::rstack::records::{ledger, request_log};
use crate::core::trust::operators;

/// The name under which amendments refer to `operators.json`.
pub const OPERATORS_FACT: &str = "operators";

/// A part is absent when its file could not be read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Seal {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ledger: Option<LogSeal>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attempts: Option<LogSeal>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operators: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<RunSeal>,
}

/// A log that only grows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Log {
    /// `cockpit-actions.jsonl`
    Ledger,
    /// `approvals-audit.jsonl`
    Attempts,
}

/// A log's records `from..to`, which earlier entries had not yet sealed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogSeal {
    pub from: usize,
    pub to: usize,
    /// Of their fingerprints, each followed by a line feed.
    pub sha256: Digest,
}

impl Seal {
    /// `afresh` starts each log's seal again from its first line.
    pub fn of_project(project: &Project, afresh: bool) -> Reading<Self> {
        let mut problems = Problems::default();
        let [ledger, attempts] = Log::ALL.map(|log| problems.tolerate(log.seal(project, afresh)));
        let operators = problems.tolerate(operators::fingerprint(project));
        Reading {
            value: Self {
                ledger,
                attempts,
                operators,
                run: None,
            },
            problems,
        }
    }

    pub fn of(&self, log: Log) -> Option<&LogSeal> {
        match log {
            Log::Ledger => self.ledger.as_ref(),
            Log::Attempts => self.attempts.as_ref(),
        }
    }
}

impl Log {
    pub const ALL: [Self; 2] = [Self::Ledger, Self::Attempts];

    pub fn path(self, project: &Project) -> ProjectPath {
        match self {
            Self::Ledger => ledger::path(project),
            Self::Attempts => request_log::path(project),
        }
    }

    /// Each sealed record's fingerprint, one a line. It only helps to say which line was changed:
    /// the proof is in the journal.
    pub fn index_path(self, project: &Project) -> ProjectPath {
        project.ctl(match self {
            Self::Ledger => "ledger-index.v1",
            Self::Attempts => "attempts-index.v2",
        })
    }

    fn seal(self, project: &Project, afresh: bool) -> Result<LogSeal> {
        let sealed_length = |line: Line| Some(Envelope::read(line)?.1.act.seal?.of(self)?.to);
        let from = if afresh {
            0
        } else {
            super::path(project).find_last(sealed_length)?.unwrap_or(0)
        };
        let mut hasher = Sha256::new();
        let mut index = None;
        let mut add = |fingerprint: Fingerprint| {
            let entry = fingerprint.line();
            hasher.update(entry);
            // Without its index, a finding only names the changed lines less exactly.
            if let Ok(index) =
                index.get_or_insert_with(|| self.open_index(project, (from * entry.len()) as u64))
            {
                let _ = index.write_all(&entry);
            }
        };
        let mut count = 0;

        self.path(project).scan(|line| {
            count += usize::from(is_whole(line));
            if count > from && is_whole(line) {
                add(Fingerprint::of(line.bytes()));
            }
            true
        })?;

        Ok(LogSeal {
            from,
            to: count.max(from),
            sha256: Digest::finish(hasher),
        })
    }

    fn open_index(self, project: &Project, length: u64) -> Result<impl Write + use<>> {
        let path = self.index_path(project);
        path.modify("write", |_| {
            let file = path.open_to_append()?;
            file.set_len(length)?;
            Ok(BufWriter::with_capacity(64 * 1024, file))
        })
    }
}

/// The name under which amendments refer to a decision.
pub fn decision_fact(run: &RunId, decision_id: &str) -> String {
    format!("decision:{run}:{decision_id}")
}

/// Whether a log's line is complete. The last one may still be being written.
pub fn is_whole(line: Line) -> bool {
    line.terminated || line.parse::<IgnoredAny>().is_some()
}
