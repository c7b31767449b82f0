//! Asking the journal about one run, without reading the rest of it.
//!
//! Each entry that is used is checked against its hash and the signing key. Whether the chain is
//! whole is for `audit verify` to say.

use std::collections::HashMap;
use std::fs::File;

use super::index::{Index, Topic};
use super::{Acceptances, Act, Action, Answered, Checked, Entry, Outcome, SealedRun};
use crate::core::base::digest::{Fingerprint, SigningKey};
use crate::core::base::error::Result;
use crate::core::base::store::{Project, ProjectPath};
use crate::core::base::time::Time;
use crate::core::gate::Proof;
use crate::core::rstack::records::approvals::Record;
use crate::core::trust::signatures::Verified;

pub struct Lookup {
    path: ProjectPath,
    file: Option<File>,
    key: Option<SigningKey>,
    offsets: HashMap<String, Vec<u64>>,
    accepted: Acceptances,
    pub doubt: Option<Doubt>,
    /// Each change to the operators, oldest first.
    pub enrolments: Vec<Entry>,
    /// The latest change of key was to the present one.
    pub is_rekeyed: bool,
}

/// What the journal knows of one run, or of the queue.
#[derive(Debug, Default)]
pub struct Known {
    pub sealed: SealedRun,
    /// By the fingerprint of the answer. A later act replaces an earlier one.
    pub witnesses: HashMap<Fingerprint, Witness>,
    /// By act id, each act that approved or rejected. In format 1 they named no fingerprint.
    pub acts: HashMap<String, Witness>,
    pub doubt: Option<Doubt>,
}

/// Why the journal may not tell the whole truth, until a manager accepts what `audit verify` finds.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Doubt {
    #[error("the journal is damaged, and may have lost a later answer")]
    Damaged,
    #[error("the operators were replaced by someone who had no token")]
    EnrolledAfresh,
    #[error("this user may not read the journal, which may hold a later answer")]
    Unreadable,
}

/// An act that stands behind an answer.
#[derive(Clone, Debug, PartialEq)]
pub struct Witness {
    pub proof: Proof,
    pub seq: u64,
    pub at: Time,
    pub action: Action,
    pub actor: String,
    pub target: String,
    pub answer: Option<Answered>,
    pub recovered: bool,
    pub signature: Option<Box<Verified>>,
}

impl Lookup {
    pub fn open(project: &Project) -> Result<Self> {
        let path = super::path(project);
        let index = Index::load(project)?;
        let file = path.open()?.map(|(file, _)| file);
        let mut lookup = Self {
            path,
            file,
            key: project.key().cloned(),
            offsets: index.offsets(),
            doubt: None,
            accepted: Acceptances::default(),
            enrolments: Vec::new(),
            is_rekeyed: false,
        };
        let own = lookup.entries(Topic::Project).collect::<Result<Vec<_>>>()?;
        lookup.accepted = Acceptances::of(&own);
        let is_unaccepted =
            |offset: u64| offset > lookup.accepted.fresh_start || lookup.accepted.fresh_start == 0;
        let breaks = lookup.offsets.get(&Topic::Damage.tag());
        let mut tokenless = own.iter().filter(|checked| {
            let act = &checked.entry.act;
            act.action == Action::AddOperator && act.outcome == Outcome::Done && !act.token_verified
        });
        if index.lacks_head
            || breaks
                .and_then(|all| all.last())
                .is_some_and(|last| is_unaccepted(*last))
        {
            lookup.doubt = Some(Doubt::Damaged);
        } else if let (Some(_), Some(again)) = (tokenless.next(), tokenless.next_back())
            && is_unaccepted(again.offset)
        {
            lookup.doubt = Some(Doubt::EnrolledAfresh);
        }
        for checked in own
            .into_iter()
            .filter(|checked| checked.is_intact && checked.entry.act.outcome == Outcome::Done)
        {
            match checked.entry.act.action {
                Action::Rekey => {
                    lookup.is_rekeyed = lookup.key.is_some() && checked.unsigned.is_none()
                }
                Action::AddOperator | Action::RotateOperator | Action::RemoveOperator => {
                    lookup.enrolments.push(checked.entry)
                }
                _ => {}
            }
        }
        Ok(lookup)
    }

    pub fn first_enrolment(&self) -> Option<&Entry> {
        self.enrolments.first()
    }

    pub fn known(&self, topic: Topic) -> Result<Known> {
        let mut known = Known {
            doubt: self.doubt,
            ..Known::default()
        };
        let mut is_before_start = true;
        let listed = self.offsets.get(&topic.tag()).into_iter().flatten();
        let mut intact = 0;
        for checked in self.entries(topic) {
            let checked = checked?;
            if is_before_start && checked.offset >= self.accepted.fresh_start {
                known.sealed.start_afresh();
                is_before_start = false;
            }
            if !checked.is_intact {
                continue;
            }
            intact += usize::from(!is_before_start);
            let Entry { seq, act, .. } = &checked.entry;
            if let Some(seal) = act.seal.as_ref().and_then(|seal| seal.run.as_ref()) {
                known.sealed.add(seal, *seq);
                if let (Action::Reject, Some(artifact), true) =
                    (act.action, &act.target, seal.gates.is_empty())
                {
                    known.sealed.name_rejection(*seq, artifact);
                }
            }
            if let Some(witness) = self.witness(&checked) {
                known.add(act, witness);
            }
        }
        if is_before_start {
            known.sealed.start_afresh();
        }
        if intact
            < listed
                .filter(|offset| **offset >= self.accepted.fresh_start)
                .count()
        {
            known.doubt = Some(Doubt::Damaged);
        }
        Ok(known)
    }

    pub fn believes(&self, checked: &Checked) -> bool {
        self.accepted.believe(checked)
    }

    /// Who is known to have made the change that an entry records.
    pub fn proof_of(&self, checked: &Checked) -> Proof {
        if !self.accepted.believe(checked) {
            return Proof::None;
        }
        if let Some(signature) = checked.entry.act.signature() {
            return if signature.is_ok() {
                Proof::Signature
            } else {
                Proof::None
            };
        }
        if checked.entry.act.token_verified {
            return Proof::Token;
        }
        let had_operators = self
            .first_enrolment()
            .is_some_and(|first| first.seq < checked.entry.seq);
        if had_operators {
            Proof::None
        } else {
            Proof::Terminal
        }
    }

    fn witness(&self, checked: &Checked) -> Option<Witness> {
        let Entry { seq, ts, act, .. } = &checked.entry;
        let is_answer = matches!(
            act.action,
            Action::Approve | Action::Reject | Action::Resolve | Action::Waive
        );
        (is_answer && act.outcome == Outcome::Done).then_some(())?;
        Some(Witness {
            proof: self.proof_of(checked),
            seq: *seq,
            at: *ts,
            action: act.action,
            actor: act.actor.clone()?,
            target: act.target.clone()?,
            answer: act.answer.clone(),
            recovered: act.recovered,
            signature: act
                .signature()
                .and_then(|signature| signature.ok())
                .map(Box::new),
        })
    }

    fn entries(&self, topic: Topic) -> impl Iterator<Item = Result<Checked>> {
        let offsets = self.offsets.get(&topic.tag()).into_iter().flatten();
        offsets.filter_map(|offset| {
            self.path
                .line_at(self.file.as_ref()?, *offset, |line| {
                    Checked::read(line, self.key.as_ref())
                })
                .transpose()
        })
    }
}

impl Known {
    fn add(&mut self, act: &Act, witness: Witness) {
        // In format 1, the entry's own seal is what names the decision that it closed.
        let decisions = act
            .seal
            .as_ref()
            .and_then(|seal| seal.run.as_ref()?.decisions.as_ref());
        let mut closed = None;
        if let (Action::Resolve | Action::Waive, Some(all)) = (act.action, decisions) {
            let own = all.iter().find(|decision| decision.id == witness.target);
            closed = own.and_then(|decision| decision.closed);
        }
        if let Some(fingerprint) = act.answer.as_ref().map(|answer| answer.record).or(closed)
            && witness.proof != Proof::None
        {
            self.witnesses.insert(fingerprint, witness.clone());
        }
        if let Some(act_id) = &act.act_id {
            self.acts.insert(act_id.clone(), witness);
        }
    }

    /// The act that wrote or countersigned this very record. A copied act id proves nothing.
    pub fn witness_of(&self, record: &Record) -> Option<&Witness> {
        if self.acts.is_empty() {
            return None;
        }
        let of_format_1 = || {
            let act = self
                .acts
                .get(&record.stamp()?.act_id)
                .filter(|act| act.answer.is_none() && act.proof != Proof::None)?;
            let is_same_act =
                record.artifact() == Some(&act.target) && record.approver() == Some(&act.actor);
            (is_same_act && self.sealed.first_sealed(record.fingerprint()) == Some(act.seq))
                .then_some(act)
        };
        self.witnesses
            .get(&record.fingerprint())
            .or_else(of_format_1)
    }
}
