//! Listing and finding calls, each with its state.

use super::place::Calls;
use super::{CallLog, EvaluatedCall};
use crate::core::base::error::{InputError, Result};
use crate::core::base::store::{CallId, WithProblems};
use indexmap::IndexMap;

impl Calls<'_> {
    /// The open calls and the latest closed ones or, with `all`, every one.
    pub fn list(&self, all: bool) -> Result<WithProblems<Vec<EvaluatedCall>>> {
        let mut listed = WithProblems::clean(IndexMap::new());
        let mut add = |log: CallLog| {
            // A remote may have a request under two refs. The copy that has seen it closed counts.
            if (log.closing().is_some() || !listed.value.contains_key(&log.id))
                && let Some(call) = listed.problems.tolerate(self.shown(log))
            {
                listed.value.insert(call.log.id.clone(), call);
            }
        };
        let read = if all {
            self.store().each(&mut add)
        } else {
            self.store().each_live(&mut add)
        };
        match read {
            // A project has other things to list, but a remote must not look empty.
            Err(error) if matches!(self, Self::InProject(_)) => {
                listed.problems.add((&error).into())
            }
            read => listed.problems.absorb(read?),
        }
        Ok(listed.map(|calls| calls.into_values().collect()))
    }

    /// The call with this ref or artifact name, if there is one.
    pub fn named(&self, name: &str) -> Result<Option<EvaluatedCall>> {
        let Some(id) = CallId::parse(name) else {
            return Ok(None);
        };
        self.store()
            .read(&id)?
            .map(|log| self.shown(log))
            .transpose()
    }

    pub fn reload(&self, call: &EvaluatedCall) -> Result<EvaluatedCall> {
        let artifact = call.log.id.artifact();
        self.named(&artifact)?
            .ok_or_else(|| InputError::RequestGone(artifact).into())
    }

    pub(super) fn shown(&self, log: CallLog) -> Result<EvaluatedCall> {
        let call = EvaluatedCall::for_display(self, log)?;
        // An approver may know a remote by quite another address, so there it is for them to judge.
        let is_foreign = matches!(self, Self::InProject(_)) && self.is_foreign(&call.log)?;
        Ok(if is_foreign {
            call.mark_foreign()
        } else {
            call
        })
    }
}
