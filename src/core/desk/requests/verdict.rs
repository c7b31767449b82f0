//! What a script is told when it asks whether a request is approved, once or again and again.

use super::{Request, reload};
use crate::core::base::error::GateError;
use crate::core::base::error::{Error, InputError, Result};
use crate::core::base::store::{Place, Project};
use crate::core::calls::{Calls, EnforcedCall};
use crate::core::gate::State;
use crate::core::rstack::gates::{self, CheckOptions, Wait};
use crate::core::rstack::run::Snapshot;

/// Evaluate a request for `check` and `wait`. The error says why its gate would not open.
pub fn judge(
    place: &Place,
    request: Request,
    demands: CheckOptions,
) -> Result<(Request, Option<Error>)> {
    match (&request, place) {
        (Request::Run(gate), Place::Project(project)) => {
            let refusal = gates::verdict(&Snapshot::new(project), gate, demands).err();
            Ok((request, refusal))
        }
        (Request::Run(_), Place::Remote(_)) => {
            Err(InputError::NoRequest(request.reference()).into())
        }
        // A listing goes by the store's copy of a call's signers, and this never does.
        (Request::Call(shown), _) => {
            let enforced = EnforcedCall::recount(&Calls::at(place), shown, demands.signers)?;
            let call = Request::from(enforced.evaluated().clone());
            let approved = call.state().require_approved(
                call.artifact().clone(),
                call.reference().clone(),
                call.answered_by().as_deref(),
                call.note().as_deref(),
                call.comment().as_deref(),
            );
            let is_busy = call.state().is_approved() && enforced.permit().is_none();
            let busy = is_busy.then(|| GateError::LineBusy(call.note().unwrap_or_default()).into());
            Ok((call, approved.err().or(busy)))
        }
    }
}

/// Why a strict `check` would refuse an open gate. A call has no such reason, since only a proven
/// answer counts towards it.
pub fn strict_objection(place: &Place, request: &Request) -> Option<String> {
    match request {
        Request::Run(gate) => gates::strict_objection(&Snapshot::new(place.project()?), gate),
        Request::Call(_) => None,
    }
}

/// Reads one request repeatedly, for `approvals wait`.
pub enum Watch<'a> {
    Run(&'a Project, Wait<'a>),
    Call(&'a Place, &'a Request),
}

impl<'a> Watch<'a> {
    pub fn start(place: &'a Place, first: &'a Request) -> Self {
        match (first, place) {
            (Request::Run(gate), Place::Project(project)) => {
                Self::Run(project, Wait::start(&Snapshot::new(project), gate))
            }
            _ => Self::Call(place, first),
        }
    }

    /// Read the request again. This fails if nobody can answer it any more.
    pub fn look(&self) -> Result<Request> {
        match self {
            Self::Run(project, wait) => Ok(wait.look(&Snapshot::new(project))?.into()),
            Self::Call(place, first) => reload(place, None, &first.artifact()),
        }
    }

    /// Whether an approval came and was used up since the start.
    pub fn has_missed(&self, request: &Request) -> bool {
        match (self, request) {
            (Self::Run(project, wait), Request::Run(gate)) => {
                wait.has_missed(&Snapshot::new(project), gate)
            }
            _ => *request.state() == State::Used,
        }
    }
}
