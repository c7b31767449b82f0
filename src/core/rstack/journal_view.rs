//! What the journal knows of one run, or of the queue: its seals, and who stands behind each answer.

use std::collections::HashMap;

use crate::core::base::digest::Fingerprint;
use crate::core::base::error::Result;
use crate::core::base::time::Time;
use crate::core::gate::Proof;
use crate::core::rstack::records::approvals::Record;
use crate::core::rstack::sealed_run::SealedRun;
use crate::core::trust::journal::seal::CodeSeal;
use crate::core::trust::journal::{
    Act, Action, Checked, Entry, JournalFault, JournalledAnswer, Lookup, Outcome, Topic,
};
use crate::core::trust::signatures::Verified;

/// What the journal knows of one run, or of the queue.
#[derive(Debug, Default)]
pub struct JournalView {
    pub sealed: SealedRun,
    /// By the fingerprint of the answer. A later act replaces an earlier one.
    pub by_fingerprint: HashMap<Fingerprint, AnswerEntry>,
    /// By act id, each act that approved or rejected. In format 1 they named no fingerprint.
    pub acts: HashMap<String, AnswerEntry>,
    /// Each entry that approved or rejected, oldest first.
    pub answers: Vec<AnswerEntry>,
    /// The checkout as each entry noted it, by the entry's number, oldest first.
    pub code: Vec<(u64, CodeSeal)>,
    pub doubt: Option<JournalFault>,
}

/// An act that stands behind an answer.
#[derive(Clone, Debug, PartialEq)]
pub struct AnswerEntry {
    pub proof: Proof,
    pub seq: u64,
    pub at: Time,
    pub action: Action,
    pub actor: String,
    pub target: String,
    pub answer: Option<JournalledAnswer>,
    /// The answer's comment.
    pub comment: Option<String>,
    pub words: Option<String>,
    pub recovered: bool,
    pub signature: Option<Box<Verified>>,
}

impl JournalView {
    fn add(&mut self, act: &Act, answer_entry: AnswerEntry) {
        if let Some(fingerprint) = act
            .answer
            .as_ref()
            .map(|answer| answer.record)
            .or_else(|| answer_entry.format_1_decision(act))
            && answer_entry.proof != Proof::None
        {
            self.by_fingerprint
                .insert(fingerprint, answer_entry.clone());
        }
        if matches!(act.action, Action::Approve | Action::Reject) {
            self.answers.push(answer_entry.clone());
        }
        if let Some(act_id) = &act.act_id {
            self.acts.insert(act_id.clone(), answer_entry);
        }
    }

    /// The checkout as it was at this answer.
    pub fn code_at(&self, answer: &AnswerEntry) -> Option<&CodeSeal> {
        self.code
            .iter()
            .find(|(seq, _)| *seq == answer.seq)
            .map(|(_, seal)| seal)
    }

    /// The act that wrote or countersigned this very record. A copied act id proves nothing.
    pub fn entry_for(&self, record: &Record) -> Option<&AnswerEntry> {
        if self.acts.is_empty() {
            return None;
        }

        self.by_fingerprint
            .get(&record.fingerprint())
            .or_else(|| self.format_1_entry_for(record))
    }

    pub fn read(journal: &Lookup, topic: Topic) -> Result<Self> {
        let mut known = Self {
            doubt: journal.doubt,
            ..Self::default()
        };
        let mut is_before_start = true;

        for checked in journal.entries(topic)? {
            let Some(checked) = checked else {
                known.doubt = Some(JournalFault::Damaged);
                continue;
            };
            if is_before_start && checked.offset >= journal.fresh_start() {
                known.sealed.start_afresh();
                is_before_start = false;
            }

            let Entry { seq, act, .. } = &checked.entry;
            if let Some(seal) = act.seal.as_ref().and_then(|seal| seal.run.as_ref()) {
                known.sealed.add(seal, *seq);
                if let (Action::Reject, Some(artifact), true) =
                    (act.action, &act.target, seal.gates.is_empty())
                {
                    known.sealed.name_rejection(*seq, artifact);
                }
            }
            known.code.extend(
                act.seal
                    .as_ref()
                    .and_then(|seal| Some((*seq, seal.code.clone()?))),
            );
            if let Some(answer_entry) = AnswerEntry::from_entry(journal, &checked) {
                known.add(act, answer_entry);
            }
        }
        if is_before_start {
            known.sealed.start_afresh();
        }

        Ok(known)
    }
}

impl AnswerEntry {
    fn from_entry(journal: &Lookup, checked: &Checked) -> Option<AnswerEntry> {
        let Entry { seq, ts, act, .. } = &checked.entry;
        let is_answer = matches!(
            act.action,
            Action::Approve | Action::Reject | Action::Resolve | Action::Waive
        );
        (is_answer && act.outcome == Outcome::Done).then_some(())?;
        Some(AnswerEntry {
            proof: journal.proof_of(checked),
            seq: *seq,
            at: *ts,
            action: act.action,
            actor: act.actor.clone()?,
            target: act.target.clone()?,
            answer: act.answer.clone(),
            comment: act.detail.clone(),
            words: act
                .answer
                .as_ref()
                .and_then(|answer| answer.words.clone())
                .or(act.told.as_ref().map(|told| told.text.clone())),
            recovered: act.recovered,
            signature: act
                .signature()
                .and_then(|signature| signature.ok())
                .map(Box::new),
        })
    }
}
