//! Everything that a person needs in order to judge a request.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{CallFile, Request, call_files};
use crate::core::base::error::{InputError, Result};
use crate::core::base::store::Project;
use crate::core::base::store::{Place, json};
use crate::core::calls::{self, CallAnswer, Calls, EvaluatedCall};
use crate::core::gate::Status;
use crate::core::rstack::gates::{GateDetails, PastAnswer};
use crate::core::rstack::run::Snapshot;
use crate::core::trust::operators::Operators;

#[derive(Clone, Debug)]
pub enum RequestDetails {
    Run(Box<GateDetails>),
    Call(CallDetails),
}

#[derive(Clone, Debug)]
pub struct CallDetails {
    pub call: Arc<EvaluatedCall>,
    /// Each file that the call is bound to, or would write.
    pub files: Vec<CallFile>,
    /// The edits that it would lose, unless it is an edit itself.
    pub lost_edits: Vec<CallFile>,
    /// The call names another place than the one that it was found in.
    pub is_from_elsewhere: bool,
    pub is_in_home: bool,
    pub warnings: Vec<String>,
    /// Under a quorum of operators: who issued the credentials of those who approved, in words.
    pub issuers: Vec<String>,
    /// How each attachment differs from when this title last ran, by its path.
    pub attachment_diffs: BTreeMap<String, String>,
}

impl RequestDetails {
    pub fn read(place: &Place, request: Request) -> Result<Self> {
        match (request, place) {
            (Request::Call(call), _) => Ok(Self::Call(CallDetails::read(place, call))),
            (Request::Run(gate), Place::Project(project)) => Ok(Self::Run(Box::new(
                GateDetails::read(&Snapshot::new(project), *gate),
            ))),
            (Request::Run(gate), Place::Remote(_)) => {
                Err(InputError::NoRequest(gate.reference()).into())
            }
        }
    }

    pub fn request(&self) -> Request {
        match self {
            Self::Run(details) => details.request.clone().into(),
            Self::Call(details) => details.request(),
        }
    }
}

impl CallDetails {
    pub const EFFECT: &str = "It lets exactly this run once.";

    pub(super) fn read(place: &Place, call: Arc<EvaluatedCall>) -> Self {
        let files = call_files::list(place, &call.log.request);
        let lost_edits = if files.is_empty() && !call.is_over {
            call_files::lost_edits(place, &call.log.request)
        } else {
            None
        };
        Self {
            files,
            lost_edits: lost_edits.unwrap_or_default(),
            attachment_diffs: call_files::attachment_diffs(place, &call.log.request),
            is_from_elsewhere: Calls::at(place).is_foreign(&call.log).unwrap_or(true),
            is_in_home: place.project().is_some_and(Project::is_home),
            warnings: warnings(place, &call),
            issuers: issuers(place, &call),
            call,
        }
    }

    pub fn request(&self) -> Request {
        Request::Call(self.call.clone())
    }

    /// The call's answers, in the form of a run's records.
    pub fn history(&self) -> Vec<PastAnswer> {
        let past = |given: &CallAnswer| PastAnswer {
            status: Some(json::word(&Status::from(given.answer.verdict)).to_uppercase()),
            approver: Some(given.answer.by.clone()),
            proof: Some(given.proof),
            timestamp: Some(given.at),
            comment: given.answer.comment.clone(),
            sha256: Some(self.call.log.sha256.to_string()),
            signed: given.signed.clone(),
            issues: given.answer.fault.iter().cloned().collect(),
            ..PastAnswer::default()
        };
        self.call.answers.iter().map(past).collect()
    }
}

/// What keeps an open call's rule from doing what it says.
pub fn warnings(place: &Place, call: &EvaluatedCall) -> Vec<String> {
    if call.is_over {
        return Vec::new();
    }
    let project = place.project();
    let operators = project.and_then(|project| Operators::read(project).ok());
    let managers = project.and_then(|project| Snapshot::new(project).managers().ok());
    calls::warnings(
        &call.log.request.call.rule,
        call.signers.as_ref(),
        &operators.unwrap_or_default(),
        &managers.unwrap_or_default(),
    )
}

fn issuers(place: &Place, call: &EvaluatedCall) -> Vec<String> {
    match place.project().map(Operators::read) {
        Some(Ok(operators)) if call.quorum() > 1 && call.signers.is_none() => {
            operators.issuers_in_words(&call.approvers())
        }
        _ => Vec::new(),
    }
}
