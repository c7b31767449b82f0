//! Finding the one gate that a person's ref, queue id or artifact name stands for.

use super::{Queue, RunGate, awaited, derive, reference};
use crate::core::base::error::{InputError, Result};
use crate::core::base::store::{ArtifactName, RunId, json};
use crate::core::rstack::kind::Kind;
use crate::core::rstack::pipeline;
use crate::core::rstack::records::{artifacts, queue};
use crate::core::rstack::run::{Run, Snapshot};

/// The request with this ref, queue id or artifact name. Several matches are an error, whatever
/// their state.
pub fn find(snapshot: &Snapshot, id: &str, run: Option<&str>) -> Result<RunGate> {
    let project = snapshot.project;

    let gate = queue::parse_gate_id(id);
    let named = match (run, &gate) {
        (Some(run), _) => Some(project.find_run(run)?),
        (None, Some((run, _))) => Some(run.clone()),
        (None, None) => Kind::from_queue_id(id)
            .and_then(|kind| kind.restore_target())
            .map(|(run, _)| run),
    };
    let named = named.filter(|run| project.run_dir(run).exists());
    let mut runs = snapshot.run_ids(named.as_ref())?;

    // An entry's id is whatever its writer chose, so it must never stand in for a ref, a gate or a
    // known name.
    let (matches, others): (Vec<_>, Vec<_>) = candidates(snapshot, id, &runs, named.is_some())?
        .into_iter()
        .partition(|request| request.is_named(id));
    if !matches.is_empty() {
        let found = only_one(id, matches)?;
        return reload(snapshot, found.run_id.as_ref(), &found.artifact());
    }

    let is_in_scope = gate
        .as_ref()
        .is_none_or(|(run, _)| named.as_ref() == Some(run));
    let artifact = gate.as_ref().map_or(id, |(_, artifact)| artifact);
    let is_alone = runs.len() == 1;
    runs.retain(|run| is_in_scope && knows(&snapshot.run(run), artifact));
    match runs.as_slice() {
        [run] if is_alone => reload(snapshot, Some(run), artifact),
        [] if gate.is_none() && !reference::is_well_formed(id) => only_one(
            id,
            others
                .into_iter()
                .filter(|request| request.has_entry(id))
                .collect(),
        ),
        [] => Err(InputError::NoRequest(id.to_owned()).into()),
        _ => Err(InputError::NotAskedFor(id.to_owned()).into()),
    }
}

/// The request for one artifact of one run, as it stands in this snapshot.
pub fn reload(snapshot: &Snapshot, run: Option<&RunId>, artifact: &str) -> Result<RunGate> {
    let entries = queue::entries_of(snapshot.project, run, artifact)?;
    match snapshot.existing_run(run) {
        Some(run) => {
            let mut request =
                derive::in_run(&run, artifact, entries, awaited::list(&run).ok().as_ref());
            // A listing passes over runs that finished long ago, but one request is always checked.
            if !run.is_recent() {
                request.evidence_changed = request.state.is_approved() && request.has_changes(&run);
            }
            Ok(request)
        }
        None => derive::without_run(snapshot, run, &entries)
            .ok_or_else(|| InputError::RequestGone(artifact.to_owned()).into()),
    }
}

impl RunGate {
    /// Whether this name follows from the request's run and artifact, as all of RStack's queue ids
    /// do.
    pub fn is_named(&self, id: &str) -> bool {
        let artifact = self.artifact();
        let is_gate = queue::parse_gate_id(id)
            .is_some_and(|(run, named)| self.run_id == Some(run) && artifact == named);
        artifact == id
            || is_gate
            || reference::names(id, self.run_id.as_ref(), &artifact)
            || Kind::from_queue_id(id).as_ref() == Some(&self.kind)
    }

    /// A line that tells this gate from the others, when a name is ambiguous.
    pub fn as_choice(&self) -> String {
        let place = self
            .run_id
            .as_ref()
            .map_or_else(|| self.id(), RunId::to_string);
        format!(
            "{}  {:<9}  {place}",
            self.reference(),
            json::word(&self.status())
        )
    }

    fn has_entry(&self, id: &str) -> bool {
        self.entries
            .iter()
            .any(|entry| entry.id.as_deref() == Some(id))
    }
}

/// The gates whose ref this is. Only the runs that it could belong to are read.
pub fn may_be_named(snapshot: &Snapshot, id: &str) -> Result<Vec<RunGate>> {
    if !reference::is_well_formed(id) {
        return Ok(Vec::new());
    }
    let mut likely = snapshot.run_ids(None)?;
    likely.retain(|run| reference::may_be_in(id, run));
    if likely.is_empty() {
        return Ok(Vec::new());
    }
    let mut matches = gates_in_runs(snapshot, &likely)?;
    matches.retain(|request| request.is_named(id));
    Ok(matches)
}

/// The requests that `id` could name. A ref or a named run spares reading the other runs.
fn candidates(
    snapshot: &Snapshot,
    id: &str,
    runs: &[RunId],
    is_run_named: bool,
) -> Result<Vec<RunGate>> {
    if is_run_named {
        return gates_in_runs(snapshot, runs);
    }
    if reference::is_well_formed(id) {
        let likely: Vec<_> = runs
            .iter()
            .filter(|run| reference::may_be_in(id, run))
            .cloned()
            .collect();
        let requests = gates_in_runs(snapshot, &likely)?;
        if requests.iter().any(|request| request.is_named(id)) {
            return Ok(requests);
        }
    }
    // A listing would take a queue that cannot be read for an empty one.
    queue::path(snapshot.project).open()?;
    Ok(super::list(snapshot, None)?.value)
}

/// The requests of a few runs, without parsing the rest of the queue.
fn gates_in_runs(snapshot: &Snapshot, runs: &[RunId]) -> Result<Vec<RunGate>> {
    let needles: Vec<_> = runs.iter().map(RunId::as_str).collect();
    let queue = Queue::read_for_runs(snapshot, &needles)?.value;
    Ok(runs
        .iter()
        .flat_map(|run| queue.requests_of(&snapshot.run(run)))
        .collect())
}

fn only_one(id: &str, mut matches: Vec<RunGate>) -> Result<RunGate> {
    match matches.len() {
        0 => Err(InputError::NoRequest(id.to_owned()).into()),
        1 => Ok(matches.remove(0)),
        _ => Err(InputError::SeveralRequests {
            typed: id.to_owned(),
            rows: matches.iter().map(RunGate::as_choice).collect(),
        }
        .into()),
    }
}

/// Whether a gate of this run, now or later, or a file in it goes by this name.
fn knows(run: &Run, artifact: &str) -> bool {
    if ArtifactName::parse(artifact).is_none() {
        return false;
    }
    let tasks = run.readable_tasks();
    let requires_it = |task| {
        pipeline::required_approvals(run, task).is_ok_and(|required| required.contains(artifact))
    };
    match Kind::parse(artifact) {
        // RStack's guard names the task `unknown` when none is in progress.
        Kind::Destructive(Some(id)) if id.as_str() == "unknown" => true,
        Kind::NoTests(id) | Kind::Override(id) | Kind::Destructive(Some(id)) => {
            run.task(&id).is_ok()
        }
        Kind::Destructive(None) => true,
        Kind::Document(_) | Kind::Stage(_) => {
            artifacts::has_file_named(&run.dir, artifact)
                || artifact == artifacts::RELEASE
                || tasks.iter().any(requires_it)
        }
        Kind::Restore(_) | Kind::EnvWrite(_) | Kind::ArtifactWrite(_) => false,
    }
}
