//! From what a person typed to exactly one request.

use super::{Queue, REF_HALF, Request, Status, derive};
use crate::core::access::signing;
use crate::core::error::{Code, Error, Remedy, Result};
use crate::core::pipeline;
use crate::core::records::artifacts::{self, ARTIFACT_WRITE, ENV_WRITE, Kind};
use crate::core::records::queue;
use crate::core::run::{Run, Snapshot};
use crate::core::store::{ArtifactName, RunId, json};

/// The request with this ref, queue id or artifact name. Several matches are an error, whatever their status.
pub fn find(snapshot: &Snapshot, id: &str, run: Option<&str>) -> Result<Request> {
    let project = snapshot.project;
    let only = run.map(|run| project.find_run(run)).transpose()?;
    let gate =
        queue::parse_gate_id(id).filter(|(run, _)| only.as_ref().is_none_or(|only| only == run));
    let is_match = |request: &Request| {
        let is_gate = gate.as_ref().is_some_and(|(run, artifact)| {
            request.run_id.as_ref() == Some(run) && request.artifact == *artifact
        });
        // A name that says where it points must not be answered for by an entry that merely borrows it as its id.
        let by_entry = || {
            gate.is_none()
                && request
                    .entries
                    .iter()
                    .any(|entry| entry.id.as_deref() == Some(id))
        };
        request.reference == id || request.artifact == id || is_gate || by_entry()
    };

    let likely = match (&only, &gate) {
        (Some(run), _) | (_, Some((run, _))) => vec![run.clone()],
        _ if id.len() == 2 * REF_HALF => project
            .run_ids()?
            .into_iter()
            .filter(|run| id.starts_with(&super::reference_prefix(Some(run))))
            .collect(),
        _ => id
            .strip_prefix("checkpoint-restore:")
            .and_then(|target| RunId::parse(target.split(':').next()?))
            .into_iter()
            .collect(),
    };
    let likely: Vec<_> = likely
        .into_iter()
        .filter(|run| project.run_dir(run).exists())
        .collect();
    let mut matches = of_runs(snapshot, &likely)?;
    matches.retain(|request| is_match(request) && (only.is_none() || request.run_id == only));
    if matches.is_empty() && only.is_none() {
        queue::path(project).open()?;
        matches = super::list(snapshot, None)?;
        matches.retain(is_match);
    }
    match matches.len() {
        1 => Ok(matches.remove(0)),
        0 => {
            let artifact = gate.as_ref().map_or(id, |(_, artifact)| artifact);
            let runs = if only.is_some() || gate.is_some() {
                likely
            } else {
                project.run_ids()?
            };
            match runs.as_slice() {
                [run] if knows(&snapshot.run(run), artifact) => {
                    Ok(derive::unasked(&snapshot.run(run), artifact))
                }
                _ => Err(Code::NotFound
                    .because(format!("no approval matches `{id}`"))
                    .remedy("list them", Remedy::ListApprovals)),
            }
        }
        _ => {
            let describe = |request: &Request| {
                format!(
                    "{}  {:<9}  {}",
                    request.reference,
                    json::word(&request.status),
                    request.run_id.as_ref().map_or(&*request.id, RunId::as_str)
                )
            };
            Err(Error::ambiguous(
                id,
                "approvals",
                &matches.iter().map(describe).collect::<Vec<_>>(),
            )
            .hint("give its ref, or name the run with --run"))
        }
    }
}

/// The request for one artifact of one run, as it stands in this snapshot.
pub fn reload(snapshot: &Snapshot, run: Option<&RunId>, artifact: &str) -> Result<Request> {
    let queue = Queue::of(queue::read(
        snapshot.project,
        run.map(RunId::as_str).as_slice(),
    )?);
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
            .ok_or_else(|| {
                Code::NotFound
                    .because(format!("the request for {artifact} is gone"))
                    .remedy("list what there is", Remedy::ListApprovals)
            }),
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
            // Without the key a signature cannot be checked, but a record that has none is known to fail under it.
            let is_unsigned = records
                .and_then(|records| records.latest(artifact))
                .is_some_and(|record| !record.is_signed());
            match signing::mismatch(snapshot.project, request.run_id.as_ref())
                .filter(|_| is_unsigned && !signing_changed)
            {
                Some(mismatch) => Err(signing::refusal(&format!(
                    "the approval of {artifact} is unsigned, and {mismatch}"
                ))),
                None => Ok(()),
            }
        }
        Status::Rejected => {
            let by = request
                .resolved_by
                .as_ref()
                .map(|name| format!(" by {name}"))
                .unwrap_or_default();
            Err(Code::Rejected
                .because(format!("{artifact} was rejected{by}{why}"))
                .hint("ask again with `rstackctl approvals request`"))
        }
        _ => {
            let error =
                Code::NotApproved.because(format!("{artifact} is {}{why}", json::word(status)));
            Err(error.remedy(
                "a manager can approve it",
                Remedy::Approve {
                    reference: request.reference.clone(),
                },
            ))
        }
    }
}

/// The requests of a few runs and the Hub's own, without parsing the rest of the queue.
fn of_runs(snapshot: &Snapshot, runs: &[RunId]) -> Result<Vec<Request>> {
    if runs.is_empty() {
        let queue = Queue::of(queue::read(snapshot.project, &[ENV_WRITE, ARTIFACT_WRITE])?);
        return Ok(derive::without_run(
            snapshot.project,
            None,
            queue.entries(None),
        ));
    }
    let queue = Queue::of(queue::read(
        snapshot.project,
        &runs.iter().map(RunId::as_str).collect::<Vec<_>>(),
    )?);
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
                tasks.iter().any(|task| task.id == id)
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
