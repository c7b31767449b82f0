//! A call as its caller counts it. Askers can write the call log, so a caller acts on this count
//! alone.

use super::line::LineChange;
use crate::core::base::error::{Result, SignatureError};
use crate::core::calls::{CallLog, CallRule, Calls, EvaluatedCall, Note, Store};
use crate::core::trust::signatures::Signers;

/// Whose answers count, by the caller's own word.
#[derive(Clone, Copy)]
pub enum Trust<'a> {
    Operators,
    Signers(&'a Signers),
}

/// A call that was evaluated by the caller's own rule and signers. Only [`EnforcedCall::count`]
/// makes one.
pub struct EnforcedCall(EvaluatedCall);

/// Proof that a call has the approvals that its caller demands, and that its line is free. Spending takes one.
pub struct Permit<'e>(&'e CallLog);

impl EnforcedCall {
    /// A caller first makes sure that the request's rule is its own.
    pub fn count(calls: &Calls, log: CallLog, trust: Trust) -> Result<Self> {
        trust.check(&log.request.call.rule)?;
        let signers = match trust {
            Trust::Operators => None,
            Trust::Signers(signers) => Some(signers.clone()),
        };
        EvaluatedCall::by(calls, log, signers).map(Self)
    }

    /// Count a listed call again for `approvals check`, which may name its own signers.
    pub fn recount(
        calls: &Calls,
        shown: &EvaluatedCall,
        signers: Option<&Signers>,
    ) -> Result<Self> {
        if signers.is_none() && shown.signers.is_some() {
            return Err(SignatureError::NoSigners.into());
        }
        let Self(call) = Self::count(calls, shown.log.clone(), Trust::in_signers(signers))?;
        Ok(Self(if calls.is_foreign(&call.log)? {
            call.mark_foreign()
        } else {
            call
        }))
    }

    pub fn evaluated(&self) -> &EvaluatedCall {
        &self.0
    }

    pub fn permit(&self) -> Option<Permit<'_>> {
        (self.0.state.is_approved() && self.0.line.running().is_none())
            .then_some(Permit(&self.0.log))
    }
}

impl Permit<'_> {
    /// Whether this caller, and no other, has now used the approval. An operator's rejection is
    /// not in the call log, so the answers are counted once more where none can come in between.
    pub(super) fn spend(
        self,
        store: &dyn Store,
        used: &Note,
        line: Option<&LineChange>,
        count: &dyn Fn(CallLog) -> Result<EnforcedCall>,
    ) -> Result<bool> {
        let is_still_due = || Ok(count(self.0.clone())?.permit().is_some());
        match line {
            Some(change) => store.add_in_line(self.0, used, change, &is_still_due),
            None => store.add_if(self.0, used, &is_still_due),
        }
    }
}

impl<'a> Trust<'a> {
    pub fn in_signers(signers: Option<&'a Signers>) -> Self {
        signers.map_or(Self::Operators, Self::Signers)
    }

    /// Fail if this rule cannot be counted among these people.
    pub fn check(self, rule: &CallRule) -> Result<()> {
        match self {
            Self::Signers(signers)
                if rule.approvals.get() > 1 || signers.teams() > 1 || !rule.not_by.is_empty() =>
            {
                signers.require_names()
            }
            _ => Ok(()),
        }
    }
}
