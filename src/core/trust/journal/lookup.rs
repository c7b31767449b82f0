//! Asking the journal about one topic, without reading the rest of it.
//!
//! Each entry that is used is checked against its hash and the signing key. Whether the chain is
//! whole is for `audit verify` to say.

use std::collections::HashSet;
use std::fs::File;

use super::index::Index;
use super::{Acceptances, Action, Checked, Entry, GatesSeal, Issuance, Outcome, Topic};
use crate::core::base::digest::SigningKey;
use crate::core::base::error::Result;
use crate::core::base::store::{CallId, Project, ProjectPath};
use crate::core::gate::Proof;

pub struct Lookup {
    path: ProjectPath,
    file: Option<File>,
    key: Option<SigningKey>,
    index: Index,
    pub accepted: Acceptances,
    pub doubt: Option<JournalFault>,
    /// Each change to the operators, oldest first.
    pub enrolments: Vec<Entry>,
    /// The credentials that were issued under a quorum, and that no manager has accepted.
    pub issuances: Vec<Issuance>,
    /// Each form that `gates.toml` has had, oldest first.
    pub gates: Vec<GatesSeal>,
    /// The agents whose hook was installed, and not uninstalled since.
    pub hooks: HashSet<String>,
    /// The latest change of key was to the present one.
    pub is_rekeyed: bool,
    /// Where the latest entry that accepted damage starts. A rejection before it may have been lost.
    pub damage_accepted_at: u64,
}

/// Why the journal may not tell the whole truth, until a manager accepts what `audit verify` finds.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum JournalFault {
    #[error("the journal is damaged, and may have lost a later answer")]
    Damaged,
    #[error("the operators were replaced by someone who had no token")]
    EnrolledAfresh,
    #[error("this user may not read the journal, which may hold a later answer")]
    Unreadable,
}

impl Lookup {
    pub fn open(project: &Project) -> Result<Self> {
        let path = super::path(project);
        let mut lookup = Self {
            index: Index::load(project)?,
            file: path.open()?.map(|(file, _)| file),
            path,
            key: project.key().cloned(),
            doubt: None,
            accepted: Acceptances::default(),
            enrolments: Vec::new(),
            issuances: Vec::new(),
            gates: Vec::new(),
            hooks: HashSet::new(),
            is_rekeyed: false,
            damage_accepted_at: 0,
        };
        let entries = Vec::from_iter(lookup.entries(Topic::Project)?.into_iter().flatten());
        lookup.accepted = Acceptances::from_entries(&entries);
        lookup.doubt = lookup.find_doubt(&entries)?;
        lookup.issuances = Issuance::find_all(&entries);
        for checked in entries {
            lookup.add(checked);
        }
        lookup
            .issuances
            .retain(|issuance| !lookup.accepted.ids.contains(&issuance.id));
        Ok(lookup)
    }

    pub fn trusts(&self, checked: &Checked) -> bool {
        self.accepted.is_trusted(checked)
    }

    /// Who is known to have made the change that an entry records.
    pub fn proof_of(&self, checked: &Checked) -> Proof {
        if !self.trusts(checked) {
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

    /// Where the latest `accept` entry is. Earlier seals no longer bind.
    pub fn fresh_start(&self) -> u64 {
        self.accepted.fresh_start
    }

    /// Each entry about a topic, oldest first. `None` stands for one that has been damaged, unless a
    /// manager has accepted that.
    pub fn entries(&self, topic: Topic) -> Result<Vec<Option<Checked>>> {
        let mut entries = Vec::new();
        let Some(file) = &self.file else {
            return Ok(entries);
        };
        for offset in self.index.offsets(topic)? {
            let checked = self
                .path
                .line_at(file, offset, |line| Checked::read(line, self.key.as_ref()))?
                .filter(|checked| checked.is_intact);
            if checked.is_some() || offset >= self.fresh_start() {
                entries.push(checked);
            }
        }
        Ok(entries)
    }

    /// As [`Self::entries`], including entries written since the lookup was opened. A call log may
    /// have been read later, and must not be evaluated against an older journal.
    pub fn entries_of_call(&self, id: &CallId) -> Result<Vec<Option<Checked>>> {
        let is_about_it = |checked: &Checked| {
            checked.is_intact
                && checked
                    .entry
                    .act
                    .call
                    .as_ref()
                    .is_some_and(|call| call.id == *id)
        };
        let mut entries = self.entries(Topic::Call(id))?;
        for entry in &mut entries {
            entry.take_if(|checked| !is_about_it(checked));
        }
        let known = entries
            .iter()
            .flatten()
            .map(|checked| checked.offset)
            .fold(self.index.last_offset, u64::max);
        self.path.scan_from(known, |line| {
            if line.offset > known {
                entries.extend(
                    Checked::read(line, self.key.as_ref())
                        .filter(is_about_it)
                        .map(Some),
                );
            }
            true
        })?;
        Ok(entries)
    }

    fn find_doubt(&self, entries: &[Checked]) -> Result<Option<JournalFault>> {
        let is_unaccepted = |offset: u64| offset > self.fresh_start() || self.fresh_start() == 0;
        if self.index.lacks_head
            || self
                .index
                .offsets(Topic::Damage)?
                .into_iter()
                .any(is_unaccepted)
        {
            return Ok(Some(JournalFault::Damaged));
        }
        let mut enrolled_without_token = entries.iter().filter(|checked| {
            let act = &checked.entry.act;
            act.action == Action::AddOperator && act.outcome == Outcome::Done && !act.token_verified
        });
        // Only the first operator is enrolled that way.
        enrolled_without_token.next();
        Ok(enrolled_without_token
            .any(|again| is_unaccepted(again.offset))
            .then_some(JournalFault::EnrolledAfresh))
    }

    /// Take in one entry about the project as a whole.
    fn add(&mut self, checked: Checked) {
        let act = &checked.entry.act;
        if self.trusts(&checked) {
            self.gates.extend(act.gates.clone());
        }
        if act.outcome != Outcome::Done {
            return;
        }
        let is_issuance = |id: &String| self.issuances.iter().any(|issuance| issuance.id == *id);
        match act.action {
            Action::InstallHook => self.hooks.extend(act.target.clone()),
            Action::UninstallHook => self
                .hooks
                .retain(|agent| Some(agent) != act.target.as_ref()),
            Action::Rekey => self.is_rekeyed = self.key.is_some() && checked.unsigned.is_none(),
            Action::Accept if !act.accepts.iter().all(is_issuance) => {
                self.damage_accepted_at = checked.offset
            }
            Action::AddOperator | Action::RotateOperator | Action::RemoveOperator => {
                self.enrolments.push(checked.entry)
            }
            _ => {}
        }
    }
}
