//! Finding a call's answers, in the journal and in its call log, and putting them in order.
//!
//! No clock has a say in that order. A statement stands where its line does, and a journal entry
//! where the call log ended when it was given.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::{CallLog, Note};
use crate::core::base::digest::Fingerprint;
use crate::core::base::error::Result;
use crate::core::base::store::json;
use crate::core::base::time::Time;
use crate::core::gate::{Answer, Proof, Verdict, same_name};
use crate::core::trust::OwnFiles;
use crate::core::trust::change::Intent;
use crate::core::trust::journal::{Act, Action, Checked, Closing, Entry, Outcome};
use crate::core::trust::signatures::{Key, Signed, Statement};

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct CallAnswer {
    #[serde(flatten)]
    pub answer: Answer,
    pub at: Time,
    pub proof: Proof,
    /// The fingerprint of the key that signed it.
    pub key: Option<String>,

    #[serde(skip)]
    pub signed: Option<Signed>,
    /// The operator's act that gave it.
    #[serde(skip)]
    pub act_id: Option<String>,
    #[serde(skip)]
    pub is_journalled: bool,
    /// The end of a standing approval, until which similar calls run unasked.
    pub standing_until: Option<Time>,
    /// A rejection given after the call had closed. It only ends a standing approval.
    #[serde(skip)]
    pub is_late: bool,
    #[serde(skip)]
    pub(super) origin: AnswerOrigin,
}

/// What decides whether an answer counts, once it is known whom the caller trusts.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct AnswerOrigin {
    /// How long the call log was when it was given.
    pub position: usize,
    /// The key that really signed this answer to this request.
    pub signer: Option<Key>,
    /// The rejections that the signer had seen, according to the signed statement.
    pub occasion: Option<String>,
    /// The deploy with no end that an operator had been shown, according to the journal.
    pub follows: Option<String>,
    /// Why the answer would not count if the caller trusts the operators.
    pub operator_fault: Option<String>,
    /// The operator who issued the answerer's credential, if the answer counts as theirs.
    pub issuer: Option<String>,
    /// The signing key that its journal entry names.
    pub key_id: Option<String>,
}

/// What the operators' folder has on one call. An asker cannot change any of it.
#[derive(Default)]
pub(super) struct CallEntries {
    /// Oldest first. `None` stands for one that is no longer there.
    entries: Vec<Option<Checked>>,
    /// Rejections that are decided, and whose entries are not in force yet.
    pending_rejections: Vec<Act>,
    pub closed: Option<Closing>,
}

impl CallEntries {
    pub fn read(own: &OwnFiles, log: &CallLog) -> Result<Self> {
        // An act's intent goes only once its entry is in force, so in this order none is missed.
        let mut pending_rejections = Vec::new();
        if log.closing().is_none() {
            pending_rejections = Intent::entries_to_come(own.project, &log.sha256.to_string())?;
        }
        let entries = own.journal()?.entries_of_call(&log.id)?;
        pending_rejections.retain(|act| {
            verdict_of(act, log) == Some(Verdict::Reject)
                && !entries
                    .iter()
                    .flatten()
                    .any(|checked| checked.entry.act.act_id == act.act_id)
        });
        let mut closed = None;
        for checked in entries.iter().flatten() {
            if own.journal()?.trusts(checked) {
                closed = closed.or(checked.entry.act.call.as_ref().and_then(|seal| seal.closed));
            }
        }
        Ok(Self {
            entries,
            pending_rejections,
            closed,
        })
    }

    /// Whether this call's ref has also stood for another request.
    pub fn has_other_request(&self, log: &CallLog) -> bool {
        self.entries.iter().flatten().any(|checked| {
            let act = &checked.entry.act;
            let of_answer = act.answer.as_ref().and_then(|answer| answer.sha256);
            let request = act
                .call
                .as_ref()
                .and_then(|seal| seal.request)
                .or(of_answer);
            request.is_some_and(|request| request != log.sha256)
        })
    }

    /// The journal's position when the call was asked for. A credential issued after that counts as its issuer.
    fn seq_when_asked(&self, own: &OwnFiles, log: &CallLog) -> Result<u64> {
        // Every change seals the open calls first, so the call's first entry comes before any later enrolment.
        let Some(first) = self.entries.iter().flatten().next() else {
            return Ok(0);
        };
        // An asker could have moved the call's file aside meanwhile, so the times are compared too.
        let later = own
            .journal()?
            .enrolments
            .iter()
            .find(|entry| entry.ts > log.request.asked_at);
        Ok(later.map_or(first.entry.seq, |enrolment| {
            enrolment.seq.min(first.entry.seq)
        }))
    }

    pub fn answers(&self, own: &OwnFiles, log: &CallLog, is_over: bool) -> Result<Vec<CallAnswer>> {
        let mut all = Vec::new();
        let asked = self.seq_when_asked(own, log)?;
        let last_lost = self.entries.iter().rposition(Option::is_none);
        for (index, checked) in self.entries.iter().enumerate() {
            let Some(checked) = checked else { continue };
            let Entry {
                seq,
                ts,
                act,
                key_id,
                ..
            } = &checked.entry;
            let Some(mut found) = CallAnswer::in_act(log, act, *ts) else {
                continue;
            };
            let journal = own.journal()?;
            found.proof = journal.proof_of(checked);
            found.is_journalled = true;
            found.origin.key_id = key_id.clone();
            found.is_late = found.answer.verdict == Verdict::Reject
                && act.call.as_ref().is_some_and(|seal| seal.closed.is_some());
            if let Some(until) = act.answer.as_ref().and_then(|answer| answer.standing_until)
                && until > own.project.now()
                && last_lost.is_none()
                && checked.offset > journal.damage_accepted_at
                && found.why_lapsed(own, *seq)?.is_none()
            {
                found.standing_until = Some(until);
            }
            // A doubtful no is still a no.
            if found.answer.verdict == Verdict::Approve {
                let holder = journal.holder_of(&found.answer.by, asked..*seq);
                found.origin.issuer =
                    Some(holder).filter(|holder| !same_name(holder, &found.answer.by));
                found.origin.operator_fault = match found.proof {
                    Proof::None => {
                        Some("its journal entry is not signed with this signing key".to_owned())
                    }
                    _ if is_over => None,
                    _ if checked.offset < journal.damage_accepted_at => Some("damage has been accepted since, in which a later answer may have been lost".to_owned()),
_ if last_lost > Some(index) => {
                        Some("the journal has lost a later entry about this call".to_owned())
                    }
                    _ if act
                        .call
                        .as_ref()
                        .is_some_and(|seal| !log.matches_seal(seal)) =>
                    {
                        Some(
                            "this call's record has lost lines since, and one may have used it"
                                .to_owned(),
                        )
                    }
                    _ => found.why_lapsed(own, *seq)?,
                };
            }
            all.push(found);
        }
        for act in &self.pending_rejections {
            all.extend(CallAnswer::in_act(log, act, own.project.now()));
        }
        Ok(all)
    }
}

/// The operators' answers and the call log's statements as one list, oldest first.
pub(super) fn in_order(log: &CallLog, journalled: Vec<CallAnswer>) -> Vec<CallAnswer> {
    // Only the first copy of a statement counts, or repeating an old statement would undo a later
    // answer. A signature can be encoded in several ways, so copies are matched by text and key.
    let identity = |found: &CallAnswer| {
        found
            .signed
            .as_ref()
            .map(|signed| (signed.statement.clone(), found.key.clone()))
    };
    let mut seen: HashSet<_> = journalled.iter().map(identity).collect();
    let mut ranked = Vec::new();
    let mut rank = 0;
    for found in journalled {
        rank = rank.max(found.origin.position);
        ranked.push((rank, found));
    }
    for (note, offset) in log.notes.iter().zip(&log.offsets) {
        if let Note::Answered {
            signed: Some(signed),
            ..
        } = note
        {
            let mut found = CallAnswer::in_statement(log, signed);
            found.origin.position = *offset;
            if seen.insert(identity(&found)) {
                ranked.push((*offset, found));
            }
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, found)| found).collect()
}

fn verdict_of(act: &Act, log: &CallLog) -> Option<Verdict> {
    let is_answer = act.outcome == Outcome::Done && act.answer.as_ref()?.sha256 == Some(log.sha256);
    match act.action {
        Action::Approve if is_answer => Some(Verdict::Approve),
        Action::Reject if is_answer => Some(Verdict::Reject),
        _ => None,
    }
}

impl CallAnswer {
    fn in_act(log: &CallLog, act: &Act, at: Time) -> Option<Self> {
        let verdict = verdict_of(act, log)?;
        let by = act.actor.clone().unwrap_or_default();
        let mut found = match &act.signed {
            Some(signed) => Self::in_statement(log, signed),
            None => Self::unsigned(&by, verdict, at, act.detail.clone()),
        };
        found.answer.by = by;
        found.act_id = act.act_id.clone();
        found.origin.operator_fault = None;
        found.origin.follows = act
            .answer
            .as_ref()
            .and_then(|answer| answer.follows.clone());
        found.origin.position = match &act.call {
            // Editing the call log must not move an older approval behind a rejection.
            Some(seal) if verdict == Verdict::Approve || log.matches_seal(seal) => seal.bytes,
            _ => usize::MAX,
        };
        Some(found)
    }

    /// Why the approval in this entry of the journal no longer speaks for its operator.
    fn why_lapsed(&self, own: &OwnFiles, seq: u64) -> Result<Option<String>> {
        let by = &self.answer.by;
        let (journal, operators) = (own.journal()?, own.operators()?);
        Ok(
            if self.proof != Proof::Terminal && operators.position(by).is_none() {
                Some(format!("{by} is no longer an operator"))
            } else if journal.was_removed(by, seq) {
                Some(format!(
                    "{by} has since been removed, and the name enrolled anew"
                ))
            } else if self
                .origin
                .signer
                .as_ref()
                .is_some_and(|key| operators.holder_of_key(key).is_none())
            {
                Some(format!("that is no longer the key of {by}"))
            } else {
                journal
                    .doubt
                    .map(|doubt| format!("{doubt}; see `rstackctl audit verify`"))
            },
        )
    }

    fn in_statement(log: &CallLog, signed: &Signed) -> Self {
        let mut found = Self::unsigned("someone", Verdict::Approve, log.request.asked_at, None);
        found.signed = Some(signed.clone());
        found.origin.operator_fault = Some("its key is no operator's".to_owned());
        let verified = match signed.verify() {
            Ok(verified) => verified,
            Err(why) => {
                found.answer.fault = Some(why.to_owned());
                return found;
            }
        };
        let Statement {
            place, claim, time, ..
        } = verified.statement();
        let stated = [Verdict::Approve, Verdict::Reject]
            .into_iter()
            .find(|verdict| claim.action == json::word(verdict));
        // The name in a statement is only its signer's word.
        found.answer.by = verified.key().label();
        found.key = Some(verified.key().fingerprint());
        found.answer.verdict = stated.unwrap_or(Verdict::Reject);
        found.at = *time;
        found.answer.comment = claim.comment.clone();
        found.origin.occasion = claim.occasion.clone();
        if stated.is_some()
            && claim.sha256 == Some(log.sha256)
            && claim.target == Some(log.id.artifact())
            && claim.run.is_none()
            && *place == log.request.call.place
        {
            found.origin.signer = Some(verified.key().clone());
        } else {
            found.answer.fault = Some("its statement is about another request".to_owned());
        }
        found
    }

    fn unsigned(by: &str, verdict: Verdict, at: Time, comment: Option<String>) -> Self {
        Self {
            answer: Answer::new(verdict, by, comment.as_deref()),
            at,
            proof: Proof::None,
            key: None,
            signed: None,
            act_id: None,
            is_journalled: false,
            standing_until: None,
            is_late: false,
            origin: AnswerOrigin::default(),
        }
    }

    /// Whether this is a statement that does not verify, and may have been a rejection.
    pub fn is_damaged(&self) -> bool {
        let says_approve = |signed: &Signed| {
            serde_json::from_str(&signed.statement).is_ok_and(|statement: Statement| {
                statement.claim.action == json::word(&Verdict::Approve)
            })
        };
        self.key.is_none()
            && self
                .signed
                .as_ref()
                .is_some_and(|signed| !says_approve(signed))
    }

    /// Whether this carries a statement that is not a valid signed answer to the request.
    pub fn is_forged(&self) -> bool {
        self.signed.is_some() && self.proof == Proof::None
    }

    /// What a later statement calls it.
    pub(super) fn tag(&self) -> String {
        let own = self
            .signed
            .as_ref()
            .map(|signed| &signed.statement)
            .or(self.act_id.as_ref());
        Fingerprint::of(own.map_or("", String::as_str)).to_string()
    }
}
