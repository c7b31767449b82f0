//! A run's `approvals.json`: the records that open its gates, and the checks on each artifact's
//! history.

mod new;
mod record;

use std::collections::HashSet;

use indexmap::IndexMap;

use crate::core::base::digest::{Fingerprint, SigningKey};
use crate::core::base::error::{Error, Result};
use crate::core::base::js::Date;
use crate::core::base::store::{Problems, ProjectPath, RunId};
use crate::core::base::time::{MINUTE, Time};

pub use new::{ID_PREFIX, NewRecord};
pub use record::{Record, RecordCheck, RecordStatus};

/// How far a record's time may lie before an earlier record's.
pub const ORDERING_SLACK: i64 = MINUTE;

#[derive(Debug)]
pub struct Records {
    pub path: ProjectPath,
    pub all: Vec<Record>,
    /// Where in `all` each artifact's records are.
    by_artifact: IndexMap<String, Vec<usize>>,
    /// The file holds no array, so RStack reads it as empty.
    pub misshapen: bool,
    pub problems: Problems,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct HistoryMark {
    pub length: usize,
    last: Option<Fingerprint>,
}

/// A fault in an artifact's history. Histories only grow, so it shuts that gate for good.
#[derive(Clone, Copy, Debug)]
pub enum Poison<'a> {
    Replay(&'a Record),
    Ordering(&'a Record),
    /// RStack may read this record's time, and find it out of order, where we cannot.
    UnreadableTime(&'a Record),
}

impl Records {
    pub fn read(run_dir: &ProjectPath, run: &RunId, key: Option<&SigningKey>) -> Result<Self> {
        let path = run_dir.join("approvals.json");
        let list = path.read_list(None)?;

        let audit = |(index, element)| Record::audit(index, element, run, key);
        let all: Vec<_> = list.elements.into_iter().enumerate().map(audit).collect();
        let mut by_artifact: IndexMap<_, Vec<_>> = IndexMap::new();
        for record in &all {
            if let Some(artifact) = record.artifact() {
                by_artifact
                    .entry(artifact.to_owned())
                    .or_default()
                    .push(record.index);
            }
        }
        Ok(Self {
            path,
            all,
            by_artifact,

            problems: list.problems,
            misshapen: list.misshapen,
        })
    }

    /// Each artifact that has a record, in the order of its first.
    pub fn artifacts(&self) -> impl Iterator<Item = &str> {
        self.by_artifact.keys().map(String::as_str)
    }

    pub fn history<'a>(
        &'a self,
        artifact: &str,
    ) -> impl DoubleEndedIterator<Item = &'a Record> + use<'a> {
        self.by_artifact
            .get(artifact)
            .into_iter()
            .flatten()
            .map(|index| &self.all[*index])
    }

    /// The latest approval or rejection, valid or not.
    pub fn latest_answer(&self, artifact: &str) -> Option<&Record> {
        self.history(artifact)
            .rfind(|record| record.verdict().is_some())
    }

    pub fn latest(&self, artifact: &str) -> Option<&Record> {
        self.history(artifact).next_back()
    }

    pub fn latest_time(&self, artifact: &str) -> Option<Time> {
        self.history(artifact).filter_map(Record::time).max()
    }

    pub fn poison(&self, artifact: &str) -> Option<Poison<'_>> {
        let mut ids = HashSet::new();
        let mut greatest = None::<Time>;
        for record in self.history(artifact) {
            if record
                .id()
                .is_some_and(|id| !id.is_empty() && !ids.insert(id))
            {
                return Some(Poison::Replay(record));
            }
            match record.date {
                Date::Valid(time)
                    if greatest.is_some_and(|greatest| greatest.since(time) > ORDERING_SLACK) =>
                {
                    return Some(Poison::Ordering(record));
                }
                Date::Valid(time) => greatest = greatest.max(Some(time)),
                Date::Unsure => return Some(Poison::UnreadableTime(record)),
                Date::Invalid => {}
            }
        }
        None
    }

    /// Fail if appending a record would destroy what the file holds.
    pub fn check_appendable(&self) -> Result<()> {
        if self.misshapen {
            return Err(self.path.damaged(Some(1), "the top level is not an array"));
        }

        Ok(())
    }

    /// Changes whenever a record joins this artifact's history, or leaves it.
    pub fn history_mark(&self, artifact: &str) -> HistoryMark {
        HistoryMark {
            length: self.history(artifact).count(),
            last: self.latest(artifact).map(Record::fingerprint),
        }
    }

    /// Append under the file's lock, unless this artifact's history is no longer what was `seen`.
    pub fn append(&self, record: &NewRecord, seen: &HistoryMark) -> Result<()> {
        self.path.edit("[]", |document| {
            if Self::read(&self.path.parent(), &record.run_id, None)?.history_mark(&record.artifact)
                != *seen
            {
                return Err(Error::changed(format_args!(
                    "the history of {}",
                    record.artifact
                )));
            }
            document.push(&[], record)
        })
    }

    /// Append the marker that uses up a one-shot approval, unless one with this id is there.
    pub fn consume(
        &self,
        run: &RunId,
        artifact: &str,
        id: &str,
        comments: &str,
        now: Time,
    ) -> Result<()> {
        if self.history(artifact).any(|record| record.id() == Some(id)) {
            return Ok(());
        }
        let marker = NewRecord::new(
            run,
            artifact,
            RecordStatus::Consumed,
            "rstackctl",
            self.time_for(artifact, now),
        );
        self.append(
            &NewRecord {
                id: id.to_owned(),
                comments: Some(comments.to_owned()),
                ..marker
            },
            &self.history_mark(artifact),
        )
    }

    /// The time for a new record: now, or just after the latest record if a fast clock dated that.
    /// Records out of order would poison the history.
    pub fn time_for(&self, artifact: &str, now: Time) -> Time {
        self.latest_time(artifact)
            .map_or(now, |latest| now.max(latest.plus(1)))
    }
}

impl<'a> Poison<'a> {
    pub fn record(self) -> &'a Record {
        let (Self::Replay(record) | Self::Ordering(record) | Self::UnreadableTime(record)) = self;
        record
    }

    pub fn explain(self) -> String {
        let fault = match self {
            Self::Replay(_) => "repeats the id of an earlier one",
            Self::Ordering(_) => "is dated more than 60 s before an earlier one",
            Self::UnreadableTime(_) => "has a timestamp in a form that cannot be put in order",
        };
        format!(
            "the record at line {} of approvals.json {fault}, so no later approval counts",
            self.record().line
        )
    }
}
