//! Asking for an approval. It writes only a queue entry, and grants nothing.

use super::{RunGate, reload};
use crate::core::base::error::{InputError, Result};
use crate::core::base::js;
use crate::core::base::store::{ArtifactName, Project, ProjectPath, RunId};
use crate::core::rstack::kind::Kind;
use crate::core::rstack::records::queue::{self, FurtherRequest, NewEntry, QueueEntry};
use crate::core::rstack::run::Snapshot;
use crate::core::rstack::writes::{self, RunWrite};
use crate::core::trust::access::Need;
use crate::core::trust::change::{Change, Commit, Finished, Plan, Subject, Write};
use crate::core::trust::journal::{Action, Outcome};

pub struct Ask {
    pub run: String,
    pub artifact: String,
    pub reason: Option<String>,
}

pub struct AskPlan {
    pub request: RunGate,
    run: RunId,
    addition: Addition,
}

#[derive(PartialEq)]
enum Addition {
    Entry,
    Reason,
    Nothing,
}

impl Change for Ask {
    type Plan = AskPlan;
    type Done = RunGate;

    fn prepare(&self, project: &Project, _: &[Finished]) -> Result<AskPlan> {
        let snapshot = &Snapshot::new(project);
        if ArtifactName::parse(&self.artifact).is_none() || js::trim(&self.artifact).is_empty() {
            return Err(InputError::BadArtifact(self.artifact.clone()).into());
        }
        if Kind::parse(&self.artifact).is_read_from_queue() {
            return Err(InputError::NotRequestable(self.artifact.clone()).into());
        }
        let run = snapshot.run(&project.find_run(&self.run)?);
        run.manifest()?;
        run.records()?;
        let request = reload(snapshot, Some(&run.id), &self.artifact)?;
        let addition = match request.entry() {
            _ if request.state.is_approved() => Addition::Nothing,
            Some(entry) if request.is_open() && entry.is_pending() => {
                if self.has_new_reason(entry) {
                    Addition::Reason
                } else {
                    Addition::Nothing
                }
            }
            _ => Addition::Entry,
        };
        Ok(AskPlan {
            request,
            run: run.id,
            addition,
        })
    }

    fn subject(&self, plan: Option<&AskPlan>) -> Subject {
        Subject::new(
            Action::Request,
            Some(plan.map_or(self.run.as_str(), |plan| plan.run.as_str())),
            Some(&self.artifact),
        )
    }

    fn need(&self, _: &AskPlan) -> Need {
        Need::Nothing
    }

    fn files(&self, project: &Project, _: &AskPlan) -> Vec<ProjectPath> {
        vec![queue::path(project)]
    }

    fn preview(&self, plan: AskPlan) -> RunGate {
        plan.request
    }

    fn apply(&self, project: &Project, plan: AskPlan, commit: &mut Commit) -> Result<RunGate> {
        let snapshot = &Snapshot::new(project);
        let run = &plan.run;
        commit.begin(self.subject(Some(&plan)))?;
        let by = commit.actor.name().to_owned();
        let reason = self
            .reason
            .clone()
            .unwrap_or_else(|| "No reason was given.".to_owned());
        // A request reopens an answered gate only if it is the newer of the two.
        let at = snapshot
            .run(run)
            .records()?
            .time_for(&self.artifact, commit.now());
        let write = if plan.addition == Addition::Reason {
            RunWrite::FurtherRequest {
                artifact: self.artifact.clone(),
                request: FurtherRequest { by, at, reason },
            }
            .in_run(run)
        } else {
            let entry = NewEntry {
                id: queue::gate_id(run, "", &self.artifact),
                title: plan.request.kind.title(),
                detail: reason,
                run_id: Some(run.to_string()),
                artifact: self.artifact.clone(),
                requested_by: by,
                kind: Some("gate".to_owned()),
                ..NewEntry::default()
            };
            writes::request(entry, at)
        };
        let entry = Write::entry(commit.act(Outcome::Requested, self.reason.clone()));
        commit.end_after(write, vec![entry])?;
        reload(&Snapshot::new(project), Some(run), &self.artifact)
    }
}

impl Ask {
    fn has_new_reason(&self, entry: &QueueEntry) -> bool {
        let Some(reason) = &self.reason else {
            return false;
        };
        entry.detail.as_ref() != Some(reason)
            && !entry
                .further_requests
                .iter()
                .flatten()
                .any(|earlier| earlier.reason == *reason)
    }
}

impl Plan for AskPlan {
    /// Nobody confirms a request, so any state that still needs one will do.
    fn matches(&self, confirmed: &Self) -> bool {
        self.run == confirmed.run
    }

    fn is_already_so(&self) -> bool {
        self.addition == Addition::Nothing
    }
}
