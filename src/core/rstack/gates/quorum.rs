//! Counting the people who have approved one of RStack's gates.
//!
//! RStack opens a gate on its first approved record. So earlier approvals stay in our journal, and
//! only the last one writes a record.

use super::{GateDetails, RunGate};
use crate::core::base::digest::{Digest, Fingerprint};
use crate::core::base::error::{GateError, Result};
use crate::core::base::store::json;
use crate::core::base::words;
use crate::core::gate::{self, Proof, QuorumRule, State, Waiting, same_name};
use crate::core::rstack::journal_view::AnswerEntry;
use crate::core::rstack::run::Snapshot;
use crate::core::trust::journal::Action;

/// The approvals that count together at one gate.
#[derive(Clone, Debug, PartialEq)]
pub struct ApprovalCount {
    rules: Vec<QuorumRule>,
    approvals: Vec<CountedApproval>,
    /// The people whose approvals were given on work that has changed since.
    lapsed: Vec<String>,
    /// Everyone who can approve in this project.
    people: Vec<String>,
    /// The entry of the round's first approval, whatever that was given on.
    first: Option<u64>,
}

#[derive(Clone, Debug, PartialEq)]
struct CountedApproval {
    name: String,
    /// The person that the approver's credential counts as, who may be its issuer.
    holder: String,
    seq: u64,
}

/// The digests of the file and the evidence that an approval was given on.
pub(super) type ApprovedDigests = (Option<Digest>, Option<Digest>);

/// The operators who are managers.
pub fn approvers(snapshot: &Snapshot) -> Vec<String> {
    let (Ok(operators), Ok(managers)) = (snapshot.own.operators(), snapshot.managers()) else {
        return Vec::new();
    };
    operators
        .names()
        .filter(|name| managers.allow(name))
        .map(String::from)
        .collect()
}

impl ApprovalCount {
    /// The approvals of the gate as it is now. `basis` is called only if there are any.
    pub(super) fn current(
        snapshot: &Snapshot,
        gate: &RunGate,
        approved_digests: impl FnOnce() -> ApprovedDigests,
    ) -> Self {
        let mut lapsed = Vec::new();
        let mut given = gate.approvals_of_round(snapshot);
        if !given.is_empty() {
            let approved_digests = approved_digests();
            let is_removed = |one: &AnswerEntry| {
                snapshot
                    .own
                    .journal()
                    .is_ok_and(|journal| journal.was_removed(&one.actor, one.seq))
            };
            let latest = gate::one_each(&given, |one| &one.actor).into_iter();
            lapsed.extend(
                latest
                    .filter(|one| approved_digests_of(one) != approved_digests)
                    .map(|one| one.actor.clone()),
            );
            given.retain(|one| approved_digests_of(one) == approved_digests && !is_removed(one));
        }
        Self {
            lapsed,
            ..Self::from_approvals(snapshot, gate, &given)
        }
    }

    /// The approvals that led to a record which rstackctl wrote.
    fn for_record(snapshot: &Snapshot, gate: &RunGate, last: &AnswerEntry) -> Self {
        let mut given = gate.approvals_of_round(snapshot);
        given.retain(|one| approved_digests_of(one) == approved_digests_of(last));
        Self::from_approvals(snapshot, gate, &given)
    }

    fn from_approvals(snapshot: &Snapshot, gate: &RunGate, given: &[AnswerEntry]) -> Self {
        let rules = snapshot
            .quorums()
            .map(|quorums| quorums.rules_for(&gate.artifact()))
            .unwrap_or_default();
        let mut tally = Self {
            rules,
            approvals: Vec::new(),
            lapsed: Vec::new(),
            people: approvers(snapshot),
            first: gate
                .approvals_of_round(snapshot)
                .first()
                .map(|first| first.seq),
        };
        for one in given {
            tally
                .approvals
                .push(tally.approval_by(snapshot, &one.actor, one.seq));
        }
        tally
    }

    pub fn is_met(&self) -> bool {
        self.still_needed() == 0
    }

    pub fn has(&self, name: &str) -> bool {
        self.approvals
            .iter()
            .any(|approval_by| same_name(&approval_by.name, name))
    }

    pub fn approved_by(&self) -> Vec<String> {
        let each = gate::one_each(&self.approvals, |approval_by| &approval_by.holder);
        each.iter()
            .map(|approval_by| approval_by.holder.clone())
            .collect()
    }

    /// The names that the approvals were given under.
    pub fn names(&self) -> Vec<String> {
        self.approvals
            .iter()
            .map(|approval_by| approval_by.name.clone())
            .collect()
    }

    pub fn still_needed(&self) -> usize {
        self.rules
            .iter()
            .map(|rule| self.still_needed_under(rule))
            .max()
            .unwrap_or_default()
    }

    pub fn may_still(&self) -> Vec<String> {
        let would_help = |name: &&String| {
            !self.has(name)
                && self
                    .rules
                    .iter()
                    .any(|rule| rule.counts(name) && self.still_needed_under(rule) > 0)
        };
        self.people.iter().filter(would_help).cloned().collect()
    }

    /// With this operator's approval, unless that would not count.
    pub(super) fn joined_by(
        &self,
        snapshot: &Snapshot,
        name: &str,
        has_proof: bool,
    ) -> Result<Self> {
        let approval_by = self.approval_by(snapshot, name, u64::MAX);
        let why = if self.rules.is_empty() || self.has(name) {
            None
        } else if !has_proof {
            Some("a quorum counts only operators, each with a token or a key".to_owned())
        } else if !self.rules.iter().any(|rule| approval_by.counts_under(rule)) {
            Some(format!(
                "gates.toml does not name {} for it",
                if self.rules.iter().any(|rule| rule.counts(name)) {
                    &approval_by.holder
                } else {
                    name
                }
            ))
        } else if self
            .approvals
            .iter()
            .any(|earlier| same_name(&earlier.holder, &approval_by.holder))
        {
            Some(format!(
                "{} issued the credential of {name}, and has approved already",
                approval_by.holder
            ))
        } else {
            None
        };
        if let Some(why) = why {
            return Err(GateError::WouldNotCount(why).into());
        }
        let mut joined = self.clone();
        joined.approvals.push(approval_by);
        Ok(joined)
    }

    /// Who has approved, and who may still.
    pub fn describe(&self) -> String {
        let name = |approval_by: &CountedApproval| {
            if same_name(&approval_by.name, &approval_by.holder) {
                approval_by.name.clone()
            } else {
                format!(
                    "{} (as {}, who issued that token)",
                    approval_by.name, approval_by.holder
                )
            }
        };
        let each = gate::one_each(&self.approvals, |approval_by| &approval_by.holder);
        let mut approved = match Vec::from_iter(each.into_iter().map(name)).join(", ") {
            nobody if nobody.is_empty() => String::new(),
            names => format!("{names} approved; "),
        };
        let more = if approved.is_empty() {
            "approval"
        } else {
            "more approval"
        };
        let needed = words::count(self.still_needed(), more);
        for name in self.lapsed.iter().filter(|name| !self.has(name)) {
            approved += &format!("the work has changed since {name} approved; ");
        }
        match self.may_still() {
            names if names.len() < self.still_needed() => {
                format!("{approved}it takes {needed}, and too few people are left to give that")
            }
            names => format!(
                "{approved}it takes {needed}, from among {}",
                names.join(", ")
            ),
        }
    }

    fn approval_by(&self, snapshot: &Snapshot, name: &str, seq: u64) -> CountedApproval {
        let first = self.first.unwrap_or(seq);
        let holder = snapshot.own.journal().map_or(name.to_owned(), |journal| {
            journal.holder_of(name, first..seq)
        });
        CountedApproval {
            name: name.to_owned(),
            holder,
            seq,
        }
    }

    fn still_needed_under(&self, rule: &QuorumRule) -> usize {
        let counted = self
            .approvals
            .iter()
            .filter(|approval_by| approval_by.counts_under(rule));
        // The operators are all of one team.
        let people =
            vec![vec![0]; gate::one_each(counted, |approval_by| &approval_by.holder).len()];
        gate::count_lacking(&people, 1, rule.approvals.get().into())
    }
}

impl CountedApproval {
    fn counts_under(&self, rule: &QuorumRule) -> bool {
        rule.counts(&self.name) && rule.counts(&self.holder)
    }
}

impl RunGate {
    /// Count the gate's approvals, if `gates.toml` has a rule for it.
    pub(super) fn count_quorum(&mut self, snapshot: &Snapshot) {
        let has_rule = snapshot.quorums().is_ok_and(|quorums| {
            !quorums.now.rules.is_empty() && !quorums.rules_for(&self.artifact()).is_empty()
        });
        // Someone has overruled the rejection, and waits for the others.
        if has_rule
            && let State::Rejected(answer) = &self.state
            && !self.approvals_of_round(snapshot).is_empty()
        {
            self.state = State::Pending(Waiting::AfterRejection(answer.clone()));
        }
        if !has_rule || !(self.state.is_approved() || self.state.needs_answer()) {
            return;
        }
        let answer_entry = self
            .approval()
            .and_then(|approval| approval.provenance.answer_entry.as_deref());
        let behind = answer_entry
            .map(|last| ApprovalCount::for_record(snapshot, self, last))
            .filter(ApprovalCount::is_met);
        let is_backed = behind.is_some();
        let tally = match behind {
            Some(tally) if !self.evidence_changed => tally,
            _ => ApprovalCount::current(snapshot, self, || {
                GateDetails::read_alone(snapshot, self.clone()).approved_digests()
            }),
        };
        self.lacks_quorum = self.state.is_approved() && !is_backed && !tally.is_met();
        self.quorum = Some(Box::new(tally));
    }

    /// Why this open gate falls short of its quorum.
    pub fn shortfall(&self) -> Option<String> {
        if !self.lacks_quorum {
            return None;
        }
        let tally = self.quorum.as_ref()?;
        let how = match self.proof() {
            Some(Proof::Hub) => "the Hub opened it alone",
            _ => "it was opened without its quorum",
        };
        Some(format!("{how}: {}", tally.describe()))
    }

    /// As [`Self::shortfall`], but nothing for a finished run that was approved before the rule
    /// existed.
    pub fn flagged_shortfall(&self, snapshot: &Snapshot) -> Option<String> {
        let why = self.shortfall()?;
        let is_finished = snapshot
            .existing_run(self.run_id.as_ref())
            .is_some_and(|run| run.is_finished());
        (!is_finished || self.answered_at() >= snapshot.quorums().ok()?.since(&self.artifact()))
            .then_some(why)
    }

    /// Fail if `gates.toml` keeps us from going by this gate.
    pub fn require_quorum(&self, snapshot: &Snapshot) -> Result<()> {
        snapshot.quorums()?.require_upheld()?;
        match self.shortfall() {
            Some(why) => Err(self.not_proven(why)),
            None => Ok(()),
        }
    }

    /// Names this asking of the gate. A rejection or a use, by anyone, begins another.
    pub(super) fn round(&self, snapshot: &Snapshot) -> Fingerprint {
        let run = snapshot.existing_run(self.run_id.as_ref());
        let artifact = self.artifact();
        let endings = run.as_ref().and_then(|run| {
            let records = run.records().ok()?.history(&artifact);
            let ended = records
                .filter(|record| !record.says_approved() && !record.awaits_answer())
                .count();
            Some((ended, run.history().ok()?.last_spent(&self.kind)))
        });
        let asked_at = if self.kind.is_read_from_queue() {
            self.asked.at
        } else {
            None
        };
        Fingerprint::of(json::compact(&(endings, asked_at)))
    }

    /// Every answer that our journal has to this gate, oldest first.
    pub(super) fn journalled_answers(&self, snapshot: &Snapshot) -> Vec<AnswerEntry> {
        let run = snapshot.existing_run(self.run_id.as_ref());
        let known = run
            .as_ref()
            .map_or_else(|| snapshot.queue_journal_view(), |run| run.journal_view());
        let artifact = self.artifact();
        let all = known.iter().flat_map(|known| &known.answers);
        all.filter(|one| one.target == artifact).cloned().collect()
    }

    /// The approvals of this round that can count towards a quorum.
    fn approvals_of_round(&self, snapshot: &Snapshot) -> Vec<AnswerEntry> {
        let mut given = self.approvals_with_any_proof(snapshot);
        given.retain(|one| matches!(one.proof, Proof::Token | Proof::Signature));
        given
    }

    pub(super) fn approvals_with_any_proof(&self, snapshot: &Snapshot) -> Vec<AnswerEntry> {
        let round = self.round(snapshot);
        // Releases before there were rounds named none.
        let standing = self
            .approval()
            .and_then(|approval| approval.provenance.answer_entry.as_ref())
            .map(|answer_entry| answer_entry.seq);
        let mut given = Vec::new();
        for one in self.journalled_answers(snapshot) {
            let is_of_round = Some(one.seq) == standing
                || one
                    .answer
                    .as_ref()
                    .is_some_and(|answer| answer.round == Some(round));
            if one.action == Action::Reject {
                given.clear();
            } else if is_of_round && one.proof != Proof::None {
                given.push(one);
            }
        }
        given
    }
}

impl GateDetails {
    pub(super) fn approved_digests(&self) -> ApprovedDigests {
        let pinned = &self.evidence.pinned;
        (self.digest(), (!pinned.is_empty()).then(|| pinned.sha256()))
    }
}

pub(super) fn approved_digests_of(approval: &AnswerEntry) -> ApprovedDigests {
    let answer = approval.answer.as_ref();
    (
        answer.and_then(|answer| answer.sha256),
        answer.and_then(|answer| Some(answer.evidence.as_ref()?.sha256)),
    )
}
