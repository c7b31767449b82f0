//! Who is known to stand behind an approval or a closed decision.

use crate::core::base::store::json;
use crate::core::base::time::Time;
use crate::core::gate::Proof;
use crate::core::rstack::journal_view::AnswerEntry;
use crate::core::rstack::records::approvals::Record;
use crate::core::rstack::records::decisions::Decision;
use crate::core::rstack::records::queue::QueueEntry;
use crate::core::rstack::records::request_log::HubDecision;
use crate::core::rstack::run::{Run, Snapshot};
use crate::core::trust::journal::Pins;
use crate::core::trust::signatures::Signed;

#[derive(Clone, Debug, PartialEq)]
pub struct Provenance {
    pub proof: Proof,
    /// The act in our journal that gives the proof.
    pub answer_entry: Option<Box<AnswerEntry>>,
    /// Whether the proof would be hard for an agent to make up.
    pub is_hard_to_forge: bool,
    /// The answer has no proof, and came after the first operator was enrolled.
    pub is_unproven: bool,
}

impl Provenance {
    pub fn for_record(run: &Run, record: &Record) -> Self {
        if let Some(answer_entry) = run
            .journal_view()
            .ok()
            .and_then(|known| known.entry_for(record))
        {
            return Self::from_entry(answer_entry);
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
        let first_sealed = || {
            run.journal_view()
                .ok()?
                .sealed
                .first_sealed(record.fingerprint())
        };
        Self::none(is_after_enrolment(run, record.time(), first_sealed))
    }

    /// The provenance of an answer that only the queue holds.
    pub fn for_queue_entry(snapshot: &Snapshot, entry: &QueueEntry) -> Self {
        let known = snapshot.queue_journal_view().ok();

        match known
            .and_then(|known| known.by_fingerprint.get(&entry.fingerprint()))
            .or_else(|| known?.format_1_entry_for_queue(entry))
        {
            Some(answer_entry) => Self::from_entry(answer_entry),
            None if entry.says_hub_checked_token() => Self::hub(false),
            None => Self::none(
                enrolled_at(snapshot)
                    .is_some_and(|enrolled| entry.resolved_at().is_none_or(|at| at > enrolled)),
            ),
        }
    }

    /// The provenance of a decision's answer, or `None` while it is pending.
    pub fn for_decision(run: &Run, decision: &Decision) -> Option<Self> {
        if decision.is_pending() {
            return None;
        }
        let known = run.journal_view().ok();
        if let Some(known) = known.filter(|known| !known.by_fingerprint.is_empty())
            && let Some(answer_entry) = decision
                .possible_fingerprints()
                .find_map(|own| known.by_fingerprint.get(&own))
        {
            return Some(Self::from_entry(answer_entry));
        }
        let in_hub = HubDecision {
            run: run.id.to_string(),
            id: decision.decision_id.clone(),
            status: json::word(&decision.status),
            by: decision.resolved_by.clone(),
        };
        let logged_at = run.snapshot.hub_decisions().get(&in_hub).copied().flatten();
        // The Hub's log does not hold the answer's text, so only the time ties its line to this
        // answer.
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
        self.answer_entry
            .as_ref()?
            .answer
            .as_ref()?
            .countersigns
            .as_deref()
    }

    /// The proof of whoever wrote the record. Countersigning a used approval leaves that as it was.
    pub fn writers_proof(&self) -> Proof {
        let only_countersigns = self
            .answer_entry
            .as_ref()
            .and_then(|answer_entry| answer_entry.answer.as_ref())
            .is_some_and(|answer| answer.is_countersignature);
        if only_countersigns {
            Proof::None
        } else {
            self.proof
        }
    }

    pub fn signed(&self) -> Option<Signed> {
        Some(
            self.answer_entry
                .as_ref()?
                .signature
                .as_ref()?
                .signed()
                .clone(),
        )
    }

    /// The evidence that the answer was given on.
    pub fn pins(&self) -> Option<&Pins> {
        self.answer_entry
            .as_ref()?
            .answer
            .as_ref()?
            .evidence
            .as_ref()
    }

    fn from_entry(answer_entry: &AnswerEntry) -> Self {
        Self {
            proof: answer_entry.proof,
            answer_entry: Some(Box::new(answer_entry.clone())),
            is_hard_to_forge: true,
            is_unproven: false,
        }
    }

    fn hub(is_hard_to_forge: bool) -> Self {
        Self {
            proof: Proof::Hub,
            answer_entry: None,
            is_hard_to_forge,
            is_unproven: false,
        }
    }

    fn none(is_unproven: bool) -> Self {
        Self {
            proof: Proof::None,
            answer_entry: None,
            is_hard_to_forge: false,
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
            run.journal_view()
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
