//! Who is known to stand behind an approval or a closed decision.

use crate::core::base::store::json;
use crate::core::base::time::{MINUTE, Time};
use crate::core::gate::Proof;
use crate::core::rstack::known::Witness;
use crate::core::rstack::records::approvals::Record;
use crate::core::rstack::records::decisions::Decision;
use crate::core::rstack::records::queue::{EntryStatus, QueueEntry};
use crate::core::rstack::records::request_log::HubDecision;
use crate::core::rstack::run::{Run, Snapshot};
use crate::core::trust::journal::{Action, Pins};
use crate::core::trust::signatures::Signed;

#[derive(Clone, Debug, PartialEq)]
pub struct Backing {
    pub proof: Proof,
    /// The act in our journal that gives the proof.
    pub witness: Option<Box<Witness>>,
    /// Whether the proof would be hard for an agent to make up.
    pub is_firm: bool,
    /// It has no proof, and was not there when the first operator was enrolled.
    pub is_unproven: bool,
}

impl Backing {
    pub fn of_record(run: &Run, record: &Record) -> Self {
        if let Some(witness) = run.known().ok().and_then(|known| known.witness_of(record)) {
            return Self::witnessed(witness);
        }
        if record.says_hub_checked_token() {
            // The signature covers the id, and not the claim about the token.
            let has_hub_id = record.id().is_some_and(|id| id.starts_with("dash-"));
            return Self::hub(
                has_hub_id
                    && run
                        .project
                        .key()
                        .is_some_and(|key| record.is_signed_by(key)),
            );
        }
        let first_sealed = || run.known().ok()?.sealed.first_sealed(record.fingerprint());
        Self::none(is_after_enrolment(run, record.time(), first_sealed))
    }

    /// For an answer that only the queue holds.
    pub fn of_entry(snapshot: &Snapshot, entry: &QueueEntry) -> Self {
        let known = snapshot.known_of_queue().ok();
        let of_format_1 = || {
            let act = known?
                .acts
                .get(&entry.stamp()?.act_id)
                .filter(|act| act.answer.is_none() && act.proof != Proof::None)?;
            let is_same_answer = (act.action == Action::Reject)
                == (entry.status() == EntryStatus::Rejected)
                && entry.resolved_by.as_ref() == Some(&act.actor);
            (is_same_answer
                && act.target == entry.artifact()
                && act.at.since(entry.resolved_at()?).abs() < MINUTE)
                .then_some(act)
        };
        match known
            .and_then(|known| known.witnesses.get(&entry.fingerprint()))
            .or_else(of_format_1)
        {
            Some(witness) => Self::witnessed(witness),
            None if entry.says_hub_checked_token() => Self::hub(false),
            None => Self::none(
                enrolled_at(snapshot)
                    .is_some_and(|enrolled| entry.resolved_at().is_none_or(|at| at > enrolled)),
            ),
        }
    }

    /// Absent while the decision is pending.
    pub fn of_decision(run: &Run, decision: &Decision) -> Option<Self> {
        if decision.is_pending() {
            return None;
        }
        let known = run.known().ok();
        if let Some(known) = known.filter(|known| !known.witnesses.is_empty())
            && let Some(witness) = decision
                .possible_fingerprints()
                .find_map(|own| known.witnesses.get(&own))
        {
            return Some(Self::witnessed(witness));
        }
        let in_hub = HubDecision {
            run: run.id.to_string(),
            id: decision.decision_id.clone(),
            status: json::word(&decision.status),
            by: decision.resolved_by.clone(),
        };
        let logged_at = run.snapshot.hub_decisions().get(&in_hub).copied().flatten();
        // The log does not hold the answer, so only the time ties its line to this one.
        if logged_at
            .zip(decision.closed_at())
            .is_some_and(|(logged, closed)| logged.since(closed).abs() < HUB_DELAY)
        {
            return Some(Self::hub(false));
        }
        let first_sealed = || {
            decision
                .possible_fingerprints()
                .find_map(|own| known?.sealed.first_sealed(own))
        };
        Some(Self::none(is_after_enrolment(
            run,
            decision.closed_at(),
            first_sealed,
        )))
    }

    /// The name on the answer that an operator repeated, if that is how it got its proof.
    pub fn countersigns(&self) -> Option<&str> {
        self.witness
            .as_ref()?
            .answer
            .as_ref()?
            .countersigns
            .as_deref()
    }

    /// The proof of whoever wrote the record. Countersigning a used approval leaves that as it was.
    pub fn of_writer(&self) -> Proof {
        let only_countersigns = self
            .witness
            .as_ref()
            .and_then(|witness| witness.answer.as_ref())
            .is_some_and(|answer| answer.is_anothers);
        if only_countersigns {
            Proof::None
        } else {
            self.proof
        }
    }

    pub fn signed(&self) -> Option<Signed> {
        Some(self.witness.as_ref()?.signature.as_ref()?.signed().clone())
    }

    /// The evidence that the answer was given on.
    pub fn pins(&self) -> Option<&Pins> {
        self.witness.as_ref()?.answer.as_ref()?.evidence.as_ref()
    }

    fn witnessed(witness: &Witness) -> Self {
        Self {
            proof: witness.proof,
            witness: Some(Box::new(witness.clone())),
            is_firm: true,
            is_unproven: false,
        }
    }

    fn hub(is_firm: bool) -> Self {
        Self {
            proof: Proof::Hub,
            witness: None,
            is_firm,
            is_unproven: false,
        }
    }

    fn none(is_unproven: bool) -> Self {
        Self {
            proof: Proof::None,
            witness: None,
            is_firm: false,
            is_unproven,
        }
    }
}

/// How long after closing a decision the Hub may log that.
const HUB_DELAY: i64 = 10_000;

/// When the first operator was enrolled, if one ever was.
pub fn enrolled_at(snapshot: &Snapshot) -> Option<Time> {
    let journalled = snapshot
        .own
        .journal()
        .ok()
        .and_then(|journal| journal.first_enrolment());
    journalled.map(|first| first.ts).or_else(|| {
        snapshot
            .own
            .operators()
            .ok()?
            .operators
            .iter()
            .map(|operator| operator.added_at)
            .min()
    })
}

/// An answer's own time is its writer's word, so it decides only where no seal shows that the
/// answer came later.
fn is_after_enrolment(
    run: &Run,
    claimed: Option<Time>,
    first_sealed: impl FnOnce() -> Option<u64>,
) -> bool {
    if let Some(first) = run
        .snapshot
        .own
        .journal()
        .ok()
        .and_then(|journal| journal.first_enrolment())
    {
        // Format 1 sealed nothing at enrolment.
        let seal = if first.act.baseline {
            Some(first.seq)
        } else {
            run.known()
                .ok()
                .and_then(|known| known.sealed.first_seal_after(first.seq))
        };
        let is_later = seal.is_some_and(|seal| first_sealed().is_none_or(|seq| seq > seal));
        if is_later || first.act.baseline {
            return is_later;
        }
    }
    enrolled_at(run.snapshot)
        .is_some_and(|enrolled| claimed.is_none_or(|claimed| claimed > enrolled))
}
