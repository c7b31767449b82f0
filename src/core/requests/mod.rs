//! What waits for approval, its true status, and answering it.
//!
//! A request is one artifact in one run. The queue only says who asked: the status comes from the
//! run's records, its events and the files' digests, through the same code as a claim.

mod answer;
mod ask;
mod content;
mod derive;
mod dossier;
mod find;
pub mod restore;

use std::collections::HashMap;

pub use answer::{Answer, AnswerPlan, Answered, Verdict};
pub use ask::Ask;
pub use content::Content;
pub use dossier::Dossier;
pub use find::{find, find_exactly, reload, verdict};
use schemars::JsonSchema;
use serde::Serialize;

use super::digest;
use super::error::{Location, Result};
use super::records::artifacts::{self, Kind};
use super::records::queue::{self, Entry};
use super::remedy::Remedy;
use super::run::{Run, Snapshot};
use super::store::{Problems, Reading, RunId, TaskId};
use super::time::Time;

/// Hex digits of a ref that come from the run, and from run and artifact together.
const REF_HALF: usize = 4;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Request {
    /// Its queue id, or `gate:<run>::<artifact>` if it has no queue entry.
    pub id: String,
    /// A short name for it that never changes.
    #[serde(rename = "ref")]
    pub reference: String,
    pub run_id: Option<RunId>,
    pub task_id: Option<TaskId>,
    pub artifact: String,
    pub status: Status,
    /// Why it has this status, where that needs saying.
    pub note: Option<String>,
    /// Whether it waits for a person.
    pub open: bool,
    /// Whether its run cannot move without it.
    pub blocking: bool,
    /// Whether an approval is used up by what it allows.
    pub one_shot: bool,
    pub requested_by: Option<String>,
    pub requested_at: Option<Time>,
    pub resolved_by: Option<String>,
    pub resolved_at: Option<Time>,
    /// What was said with the latest answer, even if the request has come back since.
    pub comment: Option<String>,
    /// Why approving it here could not open its gate.
    pub obstacle: Option<String>,
    #[serde(skip)]
    pub source: Location,
    /// It lapsed unanswered, which reads as `rejected`.
    #[serde(skip)]
    pub expired: bool,
    /// Someone or something is asking for it, beyond there being a record of it.
    #[serde(skip)]
    pub is_asked_for: bool,
    #[serde(skip)]
    entries: Vec<Entry>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Pending,
    Approved,
    Rejected,
    Consumed,
    /// Approved, but what was approved has changed.
    Changed,
    /// Said to be approved, by a record that the gate does not accept.
    Untrusted,
}

/// The queue, sorted by run.
pub struct Queue {
    by_run: HashMap<Option<RunId>, Vec<Entry>>,
}

/// Every request of one run, or of the whole project.
pub fn list(snapshot: &Snapshot, only: Option<&RunId>) -> Result<Reading<Vec<Request>>> {
    let ids = snapshot.run_ids(only)?;
    let Reading {
        value: queue,
        problems,
    } = Queue::read(snapshot, only);
    let mut requests = snapshot
        .map_runs(&ids, |run| queue.requests_of(run))
        .flatten();
    requests.problems.absorb(problems);
    if only.is_none() {
        requests
            .value
            .extend(queue.requests_outside(snapshot, &ids));
    }
    Ok(requests)
}

impl Queue {
    /// A queue that cannot be read counts as empty: the gates still show.
    pub fn read(snapshot: &Snapshot, only: Option<&RunId>) -> Reading<Self> {
        let mut problems = Problems::default();
        let entries = problems.tolerate(queue::read(
            snapshot.project,
            only.map(RunId::as_str).as_slice(),
        ));
        let value = Self::of(problems.take(entries.unwrap_or_default()));
        Reading { value, problems }
    }

    pub fn requests_of(&self, run: &Run) -> Vec<Request> {
        derive::of_run(run, self.entries(Some(&run.id)))
    }

    /// The requests that belong to none of `runs`, which are sorted.
    pub fn requests_outside(&self, snapshot: &Snapshot, runs: &[RunId]) -> Vec<Request> {
        let outside = self.by_run.iter().filter(|(run, _)| {
            run.as_ref()
                .is_none_or(|run| runs.binary_search(run).is_err())
        });
        let mut requests: Vec<_> = outside
            .flat_map(|(run, entries)| derive::without_run(snapshot.project, run.as_ref(), entries))
            .collect();
        requests.sort_by_key(|request| request.source.line);
        requests
    }

    fn of(entries: Vec<Entry>) -> Self {
        let mut by_run: HashMap<_, Vec<_>> = HashMap::new();
        for entry in entries {
            by_run.entry(entry.run()).or_default().push(entry);
        }
        Self { by_run }
    }

    fn entries(&self, run: Option<&RunId>) -> &[Entry] {
        self.by_run.get(&run.cloned()).map_or(&[], Vec::as_slice)
    }
}

impl Request {
    pub fn kind(&self) -> Kind<'_> {
        Kind::of(&self.artifact)
    }

    /// What it asks for, in a few words.
    pub fn title(&self) -> String {
        match self.kind() {
            Kind::Document => format!("Approve {}", self.artifact),
            Kind::Override { task } => format!("Allow one more attempt at {task}"),
            Kind::Destructive { task } => format!(
                "Allow destructive actions in {}",
                task.unwrap_or("the whole run")
            ),
            Kind::Restore { target } => format!(
                "Restore {} from its checkpoint",
                target.rsplit(':').next().unwrap_or(target)
            ),
            Kind::EnvWrite { key } => format!("Let the Hub write {key} to .env"),
            Kind::ArtifactWrite { target } => {
                format!("Let the Hub overwrite the artifact of {target}")
            }
        }
    }

    pub fn short_artifact(&self) -> String {
        artifacts::short(&self.artifact)
    }

    /// What to do about it now, if anything can be done from here.
    pub fn remedy(&self) -> Option<Remedy> {
        let reference = self.reference.clone();
        match self
            .run_id
            .as_ref()
            .and_then(|run| Some((run, self.kind().restored_stage(run)?)))
        {
            _ if self.open && self.obstacle.is_some() => None,
            _ if self.open => Some(Remedy::Approve { reference }),
            Some((run, stage)) if self.status == Status::Approved => Some(Remedy::Restore {
                run: run.to_string(),
                stage: stage.to_string(),
            }),
            _ => None,
        }
    }

    fn entry(&self) -> Option<&Entry> {
        speaking_entry(&self.entries)
    }
}

/// The entry that speaks for a request: a pending one, else the last.
fn speaking_entry(entries: &[Entry]) -> Option<&Entry> {
    entries
        .iter()
        .rfind(|entry| entry.is_pending())
        .or(entries.last())
}

/// The ref starts with digits from the run alone, so finding a request by its ref reads only that
/// run.
pub fn reference(run: Option<&RunId>, artifact: &str) -> String {
    let both = digest::sha256(format!("{}/{artifact}", run.map_or("", RunId::as_str)));
    reference_prefix(run) + &both[..REF_HALF]
}

fn reference_prefix(run: Option<&RunId>) -> String {
    digest::sha256(run.map_or("", RunId::as_str))[..REF_HALF].to_owned()
}
