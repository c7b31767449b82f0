//! From what a person typed to exactly one request.

use std::borrow::Cow;

use super::{Queue, REF_HALF, Request, Status, derive};
use crate::core::access::signing;
use crate::core::error::{AccessError, Error, GateError, InputError, Result};
use crate::core::pipeline;
use crate::core::records::artifacts::{self, Kind};
use crate::core::records::queue;
use crate::core::run::{Run, Snapshot};
use crate::core::store::{ArtifactName, RunId, json};

/// The request with this ref, queue id or artifact name. Several matches are an error, whatever
/// their status.
pub fn find(snapshot: &Snapshot, id: &str, run: Option<&str>) -> Result<Request> {
    let project = snapshot.project;
    let gate = queue::parse_gate_id(id);
    let restore = || RunId::parse(id.strip_prefix("checkpoint-restore:")?.split(':').next()?);
    let only = run.map(|run| project.find_run(run)).transpose()?;
    let named = only
        .clone()
        .or(gate.as_ref().map(|(run, _)| run.clone()))
        .or_else(restore);
    let named = named.filter(|run| project.run_dir(run).exists());
    let is_ref = id.len() == 2 * REF_HALF && id.bytes().all(|byte| byte.is_ascii_hexdigit());

    let mut runs = snapshot.run_ids(named.as_ref())?;
    let mut candidates = Vec::new();
    if is_ref || named.is_some() {
        let may_have_it =
            |run: &&RunId| named.is_some() || id.starts_with(&super::reference_prefix(Some(run)));
        candidates = of_runs(
            snapshot,
            &runs.iter().filter(may_have_it).cloned().collect::<Vec<_>>(),
        )?;
    }
    if named.is_none() && !candidates.iter().any(|request| request.reference == id) {
        queue::path(project).open()?;
        candidates = super::list(snapshot, None)?.value;
    }

    // An entry's id is whatever its writer chose, so it must never stand in for a ref, a gate or a
    // known name.
    let (mut matches, others): (Vec<_>, Vec<_>) = candidates
        .into_iter()
        .partition(|request| request.goes_by(id));
    if matches.is_empty() {
        let is_in_scope = gate
            .as_ref()
            .is_none_or(|(run, _)| named.as_ref() == Some(run));
        let artifact = gate.as_ref().map_or(id, |(_, artifact)| artifact);
        let is_alone = runs.len() == 1;
        runs.retain(|run| is_in_scope && knows(&snapshot.run(run), artifact));
        match runs.as_slice() {
            [run] if is_alone => matches.push(derive::unasked(&snapshot.run(run), artifact)),
            [] if gate.is_none() && !is_ref => {
                matches.extend(others.into_iter().filter(|request| request.has_entry(id)))
            }
            [] => {}
            _ => {
                return Err(InputError::NotAskedFor(id.to_owned()).into());
            }
        }
    }
    let describe = |request: &Request| {
        let place = request.run_id.as_ref().map_or(&*request.id, RunId::as_str);
        format!(
            "{}  {:<9}  {place}",
            request.reference,
            json::word(&request.status)
        )
    };
    match matches.len() {
        0 => Err(not_found(id)),
        1 => Ok(matches.remove(0)),
        _ => {
            let listed: Vec<_> = matches.iter().map(describe).collect();
            Err(InputError::SeveralApprovals {
                typed: id.to_owned(),
                rows: listed,
            }
            .into())
        }
    }
}

/// As [`find`], for a verdict that a script will act on unseen: an id that only a queue entry
/// vouches for will not do.
pub fn find_exactly(snapshot: &Snapshot, id: &str, run: Option<&str>) -> Result<Request> {
    Some(find(snapshot, id, run)?)
        .filter(|request| request.goes_by(id))
        .ok_or_else(|| not_found(id))
}

impl Request {
    /// Whether this name follows from the request's run and artifact, as all of RStack's queue ids
    /// do.
    fn goes_by(&self, id: &str) -> bool {
        let is_gate = |(run, artifact): (RunId, Cow<str>)| {
            self.run_id == Some(run) && self.artifact == artifact
        };
        let has_short_id = matches!(self.kind(), Kind::Restore { .. } | Kind::EnvWrite { .. });
        self.reference == id
            || self.artifact == id
            || (has_short_id && self.artifact == artifacts::destructive_action_of(&id.into()))
            || queue::parse_gate_id(id).is_some_and(is_gate)
    }

    fn has_entry(&self, id: &str) -> bool {
        self.entries
            .iter()
            .any(|entry| entry.id.as_deref() == Some(id))
    }
}

fn not_found(id: &str) -> Error {
    InputError::NoApproval(id.to_owned()).into()
}

/// The request for one artifact of one run, as it stands in this snapshot.
pub fn reload(snapshot: &Snapshot, run: Option<&RunId>, artifact: &str) -> Result<Request> {
    let queue = Queue::of(queue::read(snapshot.project, run.map(RunId::as_str).as_slice())?.value);
    let is_it = |request: &Request| request.artifact == artifact;
    match run
        .map(|run| snapshot.run(run))
        .filter(|run| run.dir.exists())
    {
        Some(run) => Ok(queue
            .requests_of(&run)
            .into_iter()
            .find(is_it)
            .unwrap_or_else(|| derive::unasked(&run, artifact))),
        None => derive::without_run(snapshot.project, run, queue.entries(run))
            .into_iter()
            .find(is_it)
            .ok_or_else(|| InputError::RequestGone(artifact.to_owned()).into()),
    }
}

/// Succeed only if the request's gate would open now.
pub fn verdict(snapshot: &Snapshot, request: &Request, signing_changed: bool) -> Result<()> {
    let Request {
        artifact, status, ..
    } = request;
    let why = request.note.as_ref().or(request
        .comment
        .as_ref()
        .filter(|_| *status == Status::Rejected));
    let why = why.map(|why| format!(": {why}")).unwrap_or_default();
    let run = request
        .run_id
        .as_ref()
        .map(|run| snapshot.run(run))
        .filter(|run| run.dir.exists());
    // "Could not tell" is not "no".
    let records = run
        .as_ref()
        .map(|run| run.manifest().and_then(|_| run.records()))
        .transpose()?;
    match status {
        Status::Approved => {
            // Without the key a signature cannot be checked, but a record that has none is known to
            // fail under it.
            let is_unsigned = records
                .and_then(|records| records.latest(artifact))
                .is_some_and(|record| !record.is_signed());
            match signing::mismatch(snapshot.project, request.run_id.as_ref())
                .filter(|_| is_unsigned && !signing_changed)
            {
                Some(mismatch) => Err(AccessError::Unsigned {
                    artifact: artifact.clone(),
                    mismatch,
                }
                .into()),
                None => Ok(()),
            }
        }
        Status::Rejected => {
            let by = request
                .resolved_by
                .as_ref()
                .map(|name| format!(" by {name}"))
                .unwrap_or_default();
            Err(GateError::Rejected {
                artifact: artifact.clone(),
                how: format!("{by}{why}"),
            }
            .into())
        }
        _ => Err(GateError::NotApproved {
            artifact: artifact.clone(),
            state: format!("{}{why}", json::word(status)),
            reference: request.reference.clone(),
        }
        .into()),
    }
}

/// The requests of a few runs, without parsing the rest of the queue.
fn of_runs(snapshot: &Snapshot, runs: &[RunId]) -> Result<Vec<Request>> {
    let queue = Queue::of(
        queue::read(
            snapshot.project,
            &runs.iter().map(RunId::as_str).collect::<Vec<_>>(),
        )?
        .value,
    );
    Ok(runs
        .iter()
        .flat_map(|run| queue.requests_of(&snapshot.run(run)))
        .collect())
}

/// Whether a gate of this run, now or later, or a file in it goes by this name.
fn knows(run: &Run, artifact: &str) -> bool {
    let tasks = run.readable_tasks();
    ArtifactName::parse(artifact).is_some()
        && match Kind::of(artifact) {
            Kind::Override { task: id } | Kind::Destructive { task: Some(id) } => {
                tasks.iter().any(|task| task.id.as_str() == id)
            }
            Kind::Destructive { task: None } => true,
            Kind::Document => {
                let is_required = |task| {
                    pipeline::required_approvals(run, task)
                        .is_ok_and(|required| required.contains(artifact))
                };
                artifacts::file(&run.dir, artifact).is_some()
                    || artifact == artifacts::RELEASE
                    || tasks.iter().any(is_required)
            }
            Kind::Restore { .. } | Kind::EnvWrite { .. } | Kind::ArtifactWrite { .. } => false,
        }
}
