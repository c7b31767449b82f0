//! The answers that a call has: the journal's entries, and the statements in its thread.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Note, Thread};
use crate::core::base::error::Result;
use crate::core::base::store::json;
use crate::core::base::time::Time;
use crate::core::calls::Calls;
use crate::core::gate::{Answer, Fact, Proof, Verdict};
use crate::core::trust::OwnFiles;
use crate::core::trust::journal::{Action, Checked, Outcome};
use crate::core::trust::signatures::{Key, Signed, Statement};

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct CallAnswer {
    pub by: String,
    pub verdict: Verdict,
    pub at: Time,
    pub comment: Option<String>,
    pub proof: Proof,
    /// The fingerprint of the key that signed it.
    pub key: Option<String>,
    /// Why it does not count; null if it does.
    pub fault: Option<String>,
    #[serde(skip)]
    pub signed: Option<Signed>,
    #[serde(skip)]
    pub is_journalled: bool,
}

/// An answer, before it is known whom the caller trusts.
pub(super) struct Found {
    pub answer: CallAnswer,
    /// The key that really signed this answer to this request.
    pub signer: Option<Key>,
    /// Why it would not count as an operator's.
    pub operator_fault: Option<String>,
}

/// In the order of their times, so that repeating an old statement does not undo a later one.
pub(super) fn all(
    calls: &Calls,
    thread: &Thread,
    entries: &[Option<Checked>],
    is_over: bool,
) -> Result<Vec<Found>> {
    let mut all = Vec::new();
    let last_lost = entries.iter().rposition(Option::is_none);
    for (index, checked) in entries.iter().enumerate() {
        if let (Some(checked), Calls::InProject(own)) = (checked, calls) {
            all.extend(Found::in_journal(
                own,
                thread,
                checked,
                is_over,
                last_lost > Some(index),
            )?);
        }
    }
    let mut seen: HashSet<_> = entries
        .iter()
        .flatten()
        .filter_map(|checked| checked.entry.act.signed.as_ref())
        .collect();
    for note in &thread.notes {
        if let Note::Answered {
            signed: Some(signed),
        } = note
            && seen.insert(signed)
        {
            all.push(Found::in_statement(thread, signed));
        }
    }
    if all.iter().any(|found| found.signer.is_some()) {
        all.sort_by_key(|found| found.answer.at);
    }
    Ok(all)
}

impl Found {
    fn in_journal(
        own: &OwnFiles,
        thread: &Thread,
        checked: &Checked,
        is_over: bool,
        has_lost_later: bool,
    ) -> Result<Option<Self>> {
        let act = &checked.entry.act;
        let verdict = match (act.action, act.outcome, &act.answer) {
            (Action::Approve, Outcome::Done, Some(answer))
                if answer.sha256 == Some(thread.sha256) =>
            {
                Verdict::Approve
            }
            (Action::Reject, Outcome::Done, Some(answer))
                if answer.sha256 == Some(thread.sha256) =>
            {
                Verdict::Reject
            }
            _ => return Ok(None),
        };
        let journal = own.journal()?;
        let by = act.actor.clone().unwrap_or_default();
        let proof = journal.proof_of(checked);
        let mut found = match &act.signed {
            Some(signed) => Self::in_statement(thread, signed),
            None => Self::unsigned(&by, verdict, checked.entry.ts, act.detail.clone()),
        };
        found.answer.by = by.clone();
        found.answer.proof = proof;
        found.answer.is_journalled = true;
        let operators = own.operators()?;
        found.operator_fault = match found.answer.verdict {
            // A doubtful no is still a no.
            Verdict::Reject => None,
            _ if proof == Proof::None => {
                Some("its journal entry is not signed with this signing key".to_owned())
            }
            _ if is_over => None,
            _ if has_lost_later => {
                Some("the journal has lost a later entry about this call".to_owned())
            }
            _ if proof != Proof::Terminal && operators.position(&by).is_none() => {
                Some(format!("{by} is no longer an operator"))
            }
            _ if found
                .signer
                .as_ref()
                .is_some_and(|key| operators.holder_of_key(key).is_none()) =>
            {
                Some(format!("that is no longer the key of {by}"))
            }
            _ => journal
                .doubt
                .map(|doubt| format!("{doubt}; see `rstackctl audit verify`")),
        };
        Ok(Some(found))
    }

    fn in_statement(thread: &Thread, signed: &Signed) -> Self {
        let (mut found, fault) = match signed.verify() {
            Err(why) => (
                Self::unsigned("someone", Verdict::Approve, thread.request.asked_at, None),
                Some(why),
            ),
            Ok(verified) => {
                let Statement {
                    place, claim, time, ..
                } = verified.statement();
                let stated = [Verdict::Approve, Verdict::Reject]
                    .into_iter()
                    .find(|verdict| claim.action == json::word(verdict));
                // The name in a statement is only its signer's word.
                let mut found = Self::unsigned(
                    &verified.key().label(),
                    stated.unwrap_or(Verdict::Reject),
                    *time,
                    claim.comment.clone(),
                );
                let is_about_it = stated.is_some()
                    && claim.sha256 == Some(thread.sha256)
                    && claim.target == Some(thread.id.artifact())
                    && claim.run.is_none()
                    && *place == thread.request.call.place;
                found.answer.key = Some(verified.key().fingerprint());
                found.signer = is_about_it.then(|| verified.key().clone());
                (
                    found,
                    (!is_about_it).then_some("its statement is about another request"),
                )
            }
        };
        found.answer.signed = Some(signed.clone());
        found.answer.fault = fault.map(String::from);
        Self {
            operator_fault: Some("its key is no operator's".to_owned()),
            ..found
        }
    }

    fn unsigned(by: &str, verdict: Verdict, at: Time, comment: Option<String>) -> Self {
        let answer = CallAnswer {
            by: by.to_owned(),
            verdict,
            at,
            comment,
            proof: Proof::None,
            key: None,
            fault: None,
            signed: None,
            is_journalled: false,
        };
        Self {
            answer,
            signer: None,
            operator_fault: None,
        }
    }
}

impl CallAnswer {
    /// It carries a statement that is no signed answer to this request.
    pub fn is_forged(&self) -> bool {
        self.signed.is_some() && self.proof == Proof::None
    }

    pub(super) fn fact(&self) -> Fact {
        Fact::Answered(Answer {
            fault: self.fault.clone(),
            ..Answer::new(self.verdict, &self.by, self.comment.as_deref())
        })
    }
}
