//! Asking for an approval. It writes only a queue entry, and grants nothing.

use super::{Request, reload};
use crate::core::access::Need;
use crate::core::change::{Change, Commit, Plan, Subject};
use crate::core::error::{InputError, Result};
use crate::core::gate::Kind;
use crate::core::journal::{Action, Outcome};
use crate::core::js;
use crate::core::records::queue::{self, Entry, NewEntry};
use crate::core::run::Snapshot;
use crate::core::store::{ArtifactName, Project, ProjectPath};

pub struct Ask {
    pub run: String,
    pub artifact: String,
    pub reason: Option<String>,
}

impl Change for Ask {
    type Plan = Request;
    type Done = Request;

    fn prepare(&self, snapshot: &Snapshot) -> Result<Request> {
        if ArtifactName::parse(&self.artifact).is_none() || js::trim(&self.artifact).is_empty() {
            return Err(InputError::BadArtifact(self.artifact.clone()).into());
        }
        let kind = Kind::of(&self.artifact);
        if kind.is_read_from_queue() {
            return Err(InputError::NotRequestable(self.artifact.clone()).into());
        }
        let run = snapshot.run(&snapshot.project.find_run(&self.run)?);
        run.manifest()?;
        run.records()?;
        reload(snapshot, Some(&run.id), &self.artifact)
    }

    fn subject(&self, plan: Option<&Request>) -> Subject {
        let run = plan
            .and_then(|request| request.run_id.as_ref())
            .map_or(self.run.as_str(), |run| run.as_str());
        Subject::new(Action::Request, Some(run), Some(&self.artifact))
    }

    fn need(&self, _: &Request) -> Need {
        Need::Nothing
    }

    fn files(&self, project: &Project, _: &Request) -> Vec<ProjectPath> {
        vec![queue::path(project)]
    }

    fn preview(&self, plan: Request) -> Request {
        plan
    }

    fn apply(&self, snapshot: &Snapshot, request: Request, commit: &mut Commit) -> Result<Request> {
        let project = snapshot.project;
        let run = snapshot.run(&project.find_run(&self.run)?);
        let entry = NewEntry {
            id: queue::gate_id(&run.id, "", &self.artifact),
            title: request.kind.title(),
            detail: self
                .reason
                .clone()
                .unwrap_or_else(|| "No reason was given.".to_owned()),
            run_id: Some(run.id.to_string()),
            artifact: self.artifact.clone(),
            requested_by: commit.actor.name().to_owned(),
            kind: Some("gate".to_owned()),
            ..NewEntry::default()
        };
        // A request reopens an answered gate only if it is the newer of the two.
        let answered_at = run.records()?.latest_time(&self.artifact);
        queue::open(
            project,
            &entry,
            answered_at.map_or(project.now(), |answered| {
                project.now().max(answered.plus(1))
            }),
        )?;
        commit.took_effect("the request was queued".to_owned());
        let stamp = commit.stamp()?;
        commit.record(
            &stamp,
            &self.subject(Some(&request)),
            Outcome::Requested,
            self.reason.clone(),
        )?;
        reload(&Snapshot::of(project), Some(&run.id), &self.artifact)
    }
}

impl Plan for Request {
    /// Nobody confirms a request, so any state that still needs one will do.
    fn matches(&self, confirmed: &Self) -> bool {
        self.run_id == confirmed.run_id
    }

    fn is_settled(&self) -> bool {
        self.state.is_approved() || (self.is_open() && self.entry().is_some_and(Entry::is_pending))
    }
}
