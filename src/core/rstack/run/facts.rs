//! What a run's records and events say about one gate: RStack's rule for which approval counts, as facts for the gate model.

use crate::core::base::error::Result;
use crate::core::gate::{self, Answer, Fact, GateRule, State, Verdict};
use crate::core::rstack::kind::Kind;
use crate::core::rstack::records::approvals::{Record, RecordCheck, RecordStatus};
use crate::core::rstack::run::Run;

/// A record that is known to open its gate. Only [`Run::trusted`] makes one.
#[derive(Clone, Copy, Debug)]
pub struct Trusted<'r>(&'r Record);

impl Run<'_> {
    /// The state in which a claim would find this artifact's gate.
    pub fn gate(&self, artifact: &str) -> Result<State> {
        Ok(gate::evaluate(
            &GateRule::RSTACK,
            &self.facts(artifact)?,
            self.project.now(),
        ))
    }

    pub fn trusted(&self, artifact: &str) -> Result<Option<Trusted<'_>>> {
        if !self.gate(artifact)?.is_approved() {
            return Ok(None);
        }
        Ok(self.records()?.latest(artifact).map(Trusted))
    }

    pub fn facts(&self, artifact: &str) -> Result<Vec<Fact>> {
        let mut facts = self.recorded_facts(artifact)?;
        if matches!(
            &facts[..],
            [Fact::Answered(Answer {
                verdict: Verdict::Approve,
                fault: None,
                ..
            })]
        ) && self.is_doubted(artifact)
        {
            facts.push(Fact::faulty(
                "a sealed record that may have overruled it was deleted, edited or moved; RStack \
                 cannot see that, and would open the gate",
            ));
        }
        Ok(facts)
    }

    /// The verdict by RStack's own files, whatever our journal has sealed.
    pub fn records_approve(&self, artifact: &str) -> Result<bool> {
        Ok(gate::evaluate(
            &GateRule::RSTACK,
            &self.recorded_facts(artifact)?,
            self.project.now(),
        )
        .is_approved())
    }

    /// Only the latest record counts. Unlike RStack, this takes an approval for used if the events show it spent,
    /// even when its `CONSUMED` record has gone.
    fn recorded_facts(&self, artifact: &str) -> Result<Vec<Fact>> {
        let Some(record) = self.records()?.latest(artifact) else {
            return Ok(Vec::new());
        };
        let verdict = match record.status() {
            Some(RecordStatus::Pending) => return Ok(Vec::new()),
            _ if !record.failures.is_empty() => {
                return Ok(vec![Fact::faulty(format!(
                    "its latest record fails the audit: {}",
                    record.why_invalid()
                ))]);
            }
            Some(RecordStatus::Consumed) => return Ok(vec![Fact::Used]),
            Some(RecordStatus::Rejected) => Verdict::Reject,
            Some(RecordStatus::Approved) | None => Verdict::Approve,
        };
        if verdict == Verdict::Approve {
            if let Some(fault) = self.why_no_approval_counts(artifact)? {
                return Ok(vec![Fact::faulty(fault)]);
            }
            if Kind::parse(artifact).is_one_shot() && self.history()?.has_spent(record) {
                return Ok(vec![Fact::Used]);
            }
        }
        let seen = match verdict {
            Verdict::Approve => record.artifact_sha256(),
            Verdict::Reject => record.rejected_sha256(),
        };
        // A file that cannot be read is not the one that was seen.
        let is_current = |seen| {
            self.digest(artifact)
                .ok()
                .flatten()
                .is_some_and(|now| now.is(seen))
        };
        let answer = Answer::new(
            verdict,
            record.approver().unwrap_or_default(),
            record.comments(),
        );
        Ok(vec![Fact::Answered(Answer {
            is_outdated: !seen.is_none_or(is_current),
            ..answer
        })])
    }

    /// Whether RStack would accept an approval that we know to be no longer good.
    pub fn is_revived(&self, artifact: &str) -> Result<bool> {
        let says_approved = self
            .records()?
            .latest(artifact)
            .is_some_and(Record::says_approved);
        Ok(says_approved && (self.gate(artifact)? == State::Used || self.is_doubted(artifact)))
    }

    /// Whether RStack, in choosing the next task, would try a claim on the strength of this override.
    /// It checks neither the record's run nor its digest; the claim that follows does.
    pub fn planner_accepts(&self, artifact: &str) -> Result<bool> {
        let records = self.records()?;
        let Some(record) = records
            .latest(artifact)
            .filter(|record| record.says_approved())
        else {
            return Ok(false);
        };
        let is_valid = record
            .failures
            .iter()
            .all(|check| *check == RecordCheck::RunBinding);
        Ok(is_valid && records.poison(artifact).is_none() && !self.history()?.has_spent(record))
    }

    /// Whether a sealed record that may overrule this artifact's latest one was deleted, edited or moved.
    /// A file that cannot be read raises no doubt here, since reading it for the gate fails too.
    fn is_doubted(&self, artifact: &str) -> bool {
        let doubted = || -> Result<_> {
            let known = self.journal_view()?;
            Ok(known
                .sealed
                .doubted(self.records()?, |record| known.entry_for(record).is_some()))
        };
        self.doubted
            .get_or_init(|| doubted().unwrap_or_default())
            .contains(artifact)
    }

    fn why_no_approval_counts(&self, artifact: &str) -> Result<Option<String>> {
        let records = self.records()?;
        if let Some(poison) = records.poison(artifact) {
            return Ok(Some(poison.explain()));
        }

        let has_manifest = self.manifest().is_ok() || self.dir.join("manifest.json").exists();
        Ok((!has_manifest).then(|| "the run has no manifest.json".to_owned()))
    }
}

impl<'r> Trusted<'r> {
    pub fn record(self) -> &'r Record {
        self.0
    }
}
