//! Listing requests, and going from what a person typed to exactly one.

use super::Request;
use crate::core::base::error::Error;
use crate::core::base::error::{InputError, Result};
use crate::core::base::store::remote::Remote;
use crate::core::base::store::{Place, RunId, WithProblems, json};
use crate::core::calls::Calls;
use crate::core::rstack::gates::{self, RunGate};
use crate::core::rstack::run::Snapshot;

/// The requests of one run or of the whole project, in the order of their runs.
pub fn list(
    snapshot: &Snapshot,
    only: Option<&RunId>,
    with_past_calls: bool,
) -> Result<WithProblems<Vec<Request>>> {
    let mut listed = gates::list(snapshot, only)?.map(requests);
    if only.is_none() {
        let calls = Calls::in_project(snapshot.project).list(with_past_calls)?;
        listed.value.extend(requests(listed.problems.take(calls)));
    }
    Ok(listed)
}

pub fn list_on(remote: &Remote, with_past_calls: bool) -> Result<WithProblems<Vec<Request>>> {
    Ok(Calls::OnRemote(remote).list(with_past_calls)?.map(requests))
}

/// The request with this ref, start of a ref, queue id or artifact name. Several matches are an error, whatever their state.
pub fn find(place: &Place, id: &str, run: Option<&str>) -> Result<Request> {
    match by_whole_name(place, id, run) {
        Err(Error::Input(InputError::NoRequest(_))) if is_prefix(id) => by_prefix(place, id, run),
        found => found,
    }
}

/// Whether this could be the start of a ref, and not the whole of one.
pub fn is_prefix(id: &str) -> bool {
    (4..12).contains(&id.len())
        && id
            .bytes()
            .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

/// Closed requests count too, so that a prefix never comes to mean another request once its own is answered.
fn by_prefix(place: &Place, prefix: &str, run: Option<&str>) -> Result<Request> {
    let mut matches = match place {
        Place::Project(project) => {
            let only = run.map(|run| project.find_run(run)).transpose()?;
            list(&Snapshot::new(project), only.as_ref(), true)?
        }
        Place::Remote(remote) => list_on(remote, true)?,
    }
    .value;
    matches.retain(|request| request.reference().starts_with(prefix));
    match &matches[..] {
        [] => Err(InputError::NoRequest(prefix.to_owned()).into()),
        [only] => by_whole_name(place, &only.reference(), run),
        several => Err(InputError::SeveralRequests {
            typed: prefix.to_owned(),
            rows: several.iter().map(as_choice).collect(),
        }
        .into()),
    }
}

fn as_choice(request: &Request) -> String {
    match request {
        Request::Run(gate) => gate.as_choice(),
        Request::Call(_) => format!(
            "{}  {:<9}  {}",
            request.reference(),
            json::word(&request.status()),
            request.id()
        ),
    }
}

fn by_whole_name(place: &Place, id: &str, run: Option<&str>) -> Result<Request> {
    let call = if run.is_none() {
        Calls::at(place).named(id)?
    } else {
        None
    };
    let Place::Project(project) = place else {
        return Ok(call
            .ok_or_else(|| InputError::NoRequest(id.to_owned()))?
            .into());
    };
    let snapshot = Snapshot::new(project);
    let Some(call) = call.map(Request::from) else {
        return Ok(gates::find(&snapshot, id, run)?.into());
    };
    // An asker has some say in a call's ref, so one never stands in for the ref of a run's gate.
    let mut rows: Vec<_> = gates::may_be_named(&snapshot, id)?
        .iter()
        .map(RunGate::as_choice)
        .collect();
    if rows.is_empty() {
        return Ok(call);
    }
    rows.push(as_choice(&call));
    Err(InputError::SeveralRequests {
        typed: id.to_owned(),
        rows,
    }
    .into())
}

/// As [`find`], for a verdict that a script will act on unseen: an id that only a queue entry
/// vouches for will not do.
pub fn find_exactly(place: &Place, id: &str, run: Option<&str>) -> Result<Request> {
    let request = find(place, id, run)?;
    match request {
        Request::Run(gate)
            if !(gate.is_named(id) || (is_prefix(id) && gate.reference().starts_with(id))) =>
        {
            Err(InputError::NoRequest(id.to_owned()).into())
        }
        _ => Ok(request),
    }
}

/// The request for this artifact, as it stands now.
pub fn reload(place: &Place, run: Option<&RunId>, artifact: &str) -> Result<Request> {
    if run.is_none()
        && let Some(call) = Calls::at(place).named(artifact)?
        && call.log.id.artifact() == artifact
    {
        return Ok(call.into());
    }
    match place {
        Place::Project(project) => {
            Ok(gates::reload(&Snapshot::new(project), run, artifact)?.into())
        }
        Place::Remote(_) => Err(InputError::RequestGone(artifact.to_owned()).into()),
    }
}

fn requests(all: Vec<impl Into<Request>>) -> Vec<Request> {
    all.into_iter().map(Into::into).collect()
}
