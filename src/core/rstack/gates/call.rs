//! A call, as one more request.

use std::sync::Arc;

use super::{Asked, Given, Request, Urgency};
use crate::core::base::error::{Result, SignatureError};
use crate::core::base::store::{CallId, Reading};
use crate::core::calls::{self, Judged, Thread, Trust};
use crate::core::gate::State;
use crate::core::rstack::backing::Backing;
use crate::core::rstack::kind::Kind;
use crate::core::rstack::run::Snapshot;
use crate::core::trust::identity;
use crate::core::trust::signatures::Signers;

/// The open calls and the latest closed ones or, with `all`, every one.
pub fn list_calls(snapshot: &Snapshot, all: bool) -> Result<Reading<Vec<Request>>> {
    let store = calls::store(snapshot.project);
    let mut threads = Vec::new();
    let read = if all {
        store.each(&mut |thread| threads.push(thread))
    } else {
        store.live().map(|live| live.map(|live| threads = live))
    };
    let mut requests = Reading::clean(Vec::new());
    // A remote holds nothing else, so one that cannot be read must not look empty.
    let read = if snapshot.project.remote.is_some() {
        read?
    } else {
        requests.problems.tolerate(read).unwrap_or_default()
    };
    requests.problems.absorb(read.problems);
    for thread in threads {
        requests
            .value
            .extend(requests.problems.tolerate(of_thread(snapshot, thread)));
    }
    Ok(requests)
}

/// The call with this id or artifact name, if there is one.
pub fn call_named(snapshot: &Snapshot, name: &str) -> Result<Option<Request>> {
    let Some(id) = CallId::parse(name) else {
        return Ok(None);
    };
    calls::store(snapshot.project)
        .read(&id)?
        .map(|thread| of_thread(snapshot, thread))
        .transpose()
}

/// The request as a script may act on it. A listing goes by the store's copy of a call's signers,
/// and this never does.
pub fn enforced(
    snapshot: &Snapshot,
    request: Request,
    signers: Option<&Signers>,
) -> Result<Request> {
    let Some(call) = &request.call else {
        return Ok(request);
    };
    let trust = match signers {
        Some(signers) => Trust::Signers(signers),
        None if call.signers.is_some() => return Err(SignatureError::NoSigners.into()),
        None => Trust::Operators,
    };
    trust.check(&call.thread.request.call.rule)?;
    let judged = Judged::of(&snapshot.own, call.thread.clone(), trust)?;
    Ok(if is_foreign(snapshot, &judged)? {
        foreign(judged)
    } else {
        judged.into()
    })
}

fn of_thread(snapshot: &Snapshot, thread: Thread) -> Result<Request> {
    let judged = Judged::of(&snapshot.own, thread, Trust::AsShown)?;
    // An approver may know a remote by quite another address, so there it is for them to judge.
    Ok(
        if snapshot.project.remote.is_none() && is_foreign(snapshot, &judged)? {
            foreign(judged)
        } else {
            judged.into()
        },
    )
}

pub(super) fn is_foreign(snapshot: &Snapshot, call: &Judged) -> Result<bool> {
    let asked = &call.thread.request.call.place;
    Ok(match &snapshot.project.remote {
        Some(remote) => !remote.goes_by(asked),
        None => identity::place(snapshot.project)? != *asked,
    })
}

fn foreign(mut call: Judged) -> Request {
    let why = format!(
        "it was made in another place: {}",
        call.thread.request.call.place
    );
    if call.state.is_approved() {
        call.state = State::Untrusted(why.clone());
    }
    Request {
        obstacle: Some(why),
        ..call.into()
    }
}

impl From<Judged> for Request {
    fn from(call: Judged) -> Self {
        let Thread {
            id,
            request,
            source,
            ..
        } = &call.thread;
        let urgency = match call.state.needs_answer() {
            true if call.is_waited_for => Urgency::Blocking,
            true => Urgency::Open,
            false => Urgency::Closed,
        };
        let answer = call.deciding_answer().map(|answer| {
            Box::new(Given {
                by: Some(answer.by.clone()),
                at: Some(answer.at),
                comment: answer.comment.clone(),
                verdict: answer.verdict,
                backing: Backing::checked(answer.proof),
                record: None,
            })
        });
        Self {
            run_id: None,
            kind: Kind::Call(id.clone(), request.summary().into()),
            task_id: None,
            state: call.state.clone(),
            urgency,
            asked: Asked {
                by: Some(request.by.clone()),
                at: Some(request.asked_at),
            },
            is_asked_for: true,
            answer,
            evidence_changed: false,
            obstacle: None,
            source: source.clone(),
            entries: Vec::new(),
            call: Some(Arc::new(call)),
        }
    }
}

/// How a call stands, where its status does not say it all.
pub(super) fn note(call: &Judged) -> Option<String> {
    let needed = call.thread.request.call.rule.approvals;
    match call.state {
        State::Untrusted(ref why) => Some(why.clone()),
        State::Pending(_) if needed.get() > 1 => {
            let names: Vec<_> = call
                .approvals()
                .iter()
                .map(|answer| answer.by.as_str())
                .collect();
            let so_far = if names.is_empty() {
                "nobody has approved".to_owned()
            } else {
                format!("approved by {}", names.join(", "))
            };
            Some(format!(
                "{so_far}; {} of {needed} still needed",
                call.still_needed()
            ))
        }
        State::Used => call
            .thread
            .ending()
            .map(|ending| format!("it ended: {ending}")),
        State::Expired => Some("it expired".to_owned()),
        State::Withdrawn => Some("its caller withdrew it".to_owned()),
        _ => None,
    }
}
