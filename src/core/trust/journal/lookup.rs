//! Asking the journal about one topic, without reading the rest of it.
//!
//! Each entry that is used is checked against its hash and the signing key. Whether the chain is
//! whole is for `audit verify` to say.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::ops::Range;

use super::index::{Index, Topic};
use super::{Acceptances, Action, Checked, Entry, GatesSeal, Outcome};
use crate::core::base::digest::SigningKey;
use crate::core::base::error::Result;
use crate::core::base::store::{Project, ProjectPath};
use crate::core::gate::{Proof, same_name};

pub struct Lookup {
    path: ProjectPath,
    file: Option<File>,
    key: Option<SigningKey>,
    offsets: HashMap<String, Vec<u64>>,
    accepted: Acceptances,
    pub doubt: Option<Doubt>,
    /// Each change to the operators, oldest first.
    pub enrolments: Vec<Entry>,
    /// Each form that `gates.toml` has had, oldest first.
    pub gates: Vec<GatesSeal>,
    /// The agents whose hook was installed, and not uninstalled since.
    pub hooks: HashSet<String>,
    /// The latest change of key was to the present one.
    pub is_rekeyed: bool,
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
            gates: Vec::new(),
            hooks: HashSet::new(),
            is_rekeyed: false,
        };
        let own = lookup.entries(Topic::Project).collect::<Result<Vec<_>>>()?;
        lookup.accepted = Acceptances::of(&own);
        let believed = own
            .iter()
            .filter(|checked| lookup.accepted.believe(checked));
        lookup.gates = believed
            .filter_map(|checked| checked.entry.act.gates.clone())
            .collect();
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
                Action::InstallHook => lookup.hooks.extend(checked.entry.act.target),
                Action::UninstallHook => drop(
                    lookup
                        .hooks
                        .remove(&checked.entry.act.target.unwrap_or_default()),
                ),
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

    /// Who stands behind the credential that `name` had at the end of these entries. Whoever issues
    /// one has seen it, so it is the issuer of any that they issued within them.
    pub fn holder_of(&self, name: &str, entries: Range<u64>) -> String {
        let mut holder = name;
        for Entry { seq, act, .. } in self.enrolments.iter().rev() {
            if entries.contains(seq)
                && act.action != Action::RemoveOperator
                && let (Some(issuer), Some(target)) = (&act.actor, &act.target)
                && same_name(target, holder)
            {
                holder = issuer;
            }
        }
        holder.to_owned()
    }

    /// Whether this operator was removed after that entry. A later one of that name is someone else.
    pub fn was_removed(&self, name: &str, after: u64) -> bool {
        self.enrolments.iter().any(|Entry { seq, act, .. }| {
            *seq > after
                && act.action == Action::RemoveOperator
                && act
                    .target
                    .as_ref()
                    .is_some_and(|target| same_name(target, name))
        })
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

    /// Where the latest `accept` entry is. Earlier seals no longer bind.
    pub fn fresh_start(&self) -> u64 {
        self.accepted.fresh_start
    }

    /// How many entries the index lists under a topic since then, whether or not they are still there.
    pub fn listed(&self, topic: Topic) -> usize {
        let offsets = self.offsets.get(&topic.tag()).into_iter().flatten();
        offsets
            .filter(|offset| **offset >= self.fresh_start())
            .count()
    }

    pub fn entries(&self, topic: Topic) -> impl Iterator<Item = Result<Checked>> {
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
