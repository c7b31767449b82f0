//! What the journal's seals of one run add up to. Each seal holds only what earlier ones did not.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use crate::core::base::digest::Fingerprint;
use crate::core::base::store::RunId;
use crate::core::gate::Verdict;
use crate::core::rstack::records::approvals::{Record, Records};
use crate::core::rstack::records::decisions::Decision;
use crate::core::trust::journal::{RunSeal, SealedDecision};

/// What a run's seals add up to.
#[derive(Debug, Default)]
pub struct SealedRun {
    /// Each must be the start of the run's records. There are several only if a later seal
    /// contradicts an earlier one.
    pub approvals: Vec<Vec<Fingerprint>>,
    /// The same for the order of its decisions.
    pub decisions: Vec<Vec<SealedDecision>>,
    /// Every record that was ever sealed, in that order.
    records: IndexMap<Fingerprint, SealedRecord>,
    /// The entry that first sealed each closed decision.
    closed: HashMap<Fingerprint, u64>,
    /// The number of each entry that sealed it.
    entries: Vec<u64>,
}

#[derive(Debug)]
struct SealedRecord {
    seq: u64,
    /// Format 1 did not say.
    gate: Option<String>,
    /// A manager has accepted that it may be gone.
    is_excused: bool,
}

impl SealedRun {
    pub fn add(&mut self, seal: &RunSeal, seq: u64) {
        self.entries.push(seq);
        if let Some(records) = &seal.approvals {
            extend(&mut self.approvals, seal.from, records);
            for (index, fingerprint) in records.iter().enumerate() {
                let sealed = self.records.entry(*fingerprint).or_insert(SealedRecord {
                    seq,
                    gate: None,
                    is_excused: false,
                });
                sealed.gate = seal.gates.get(index).cloned().or(sealed.gate.take());
                sealed.is_excused = false;
            }
        }
        if let Some(all) = &seal.decisions {
            self.decisions.retain(|earlier| !has_same_ids(earlier, all));
            self.decisions.push(all.clone());
        }
        for (index, decision) in &seal.decision_changes {
            let Some(latest) = self.decisions.last_mut() else {
                break;
            };
            match latest.get_mut(*index) {
                Some(earlier) => *earlier = decision.clone(),
                None => latest.push(decision.clone()),
            }
        }
        for closed in seal.all_decisions().filter_map(|decision| decision.closed) {
            self.closed.entry(closed).or_insert(seq);
        }
    }

    /// Format 1 sealed no verdicts, but the last record that a `reject` entry sealed is its own.
    pub fn name_rejection(&mut self, seq: u64, artifact: &str) {
        if let Some((_, sealed)) = self
            .records
            .last_mut()
            .filter(|(_, sealed)| sealed.seq == seq)
        {
            sealed.gate = Some(format!("r{}", tag(artifact)));
        }
    }

    /// The number of the first entry after `seq` that sealed the run.
    pub fn first_seal_after(&self, seq: u64) -> Option<u64> {
        self.entries
            .get(self.entries.partition_point(|sealed| *sealed <= seq))
            .copied()
    }

    /// Forget what binds, as accepting damage does. That opens no gate, so a lost rejection still
    /// counts.
    pub fn start_afresh(&mut self) {
        self.approvals = Vec::new();
        self.decisions = Vec::new();
        for sealed in self.records.values_mut() {
            sealed.is_excused = !sealed
                .gate
                .as_ref()
                .is_some_and(|gate| gate.starts_with('r'));
        }
    }

    /// The number of the entry that first sealed this record or closed decision.
    pub fn first_sealed(&self, fingerprint: Fingerprint) -> Option<u64> {
        self.records
            .get(&fingerprint)
            .map(|sealed| sealed.seq)
            .or(self.closed.get(&fingerprint).copied())
    }

    /// The seal that brings this up to date, if anything is new. A file that cannot be read is left
    /// out.
    pub fn next_seal(
        &self,
        id: &RunId,
        records: Option<&[Record]>,
        decisions: Option<&[Decision]>,
    ) -> Option<RunSeal> {
        let nothing = RunSeal {
            id: id.to_string(),
            ..RunSeal::default()
        };
        let mut seal = nothing.clone();
        if let Some(records) = records {
            let present: Vec<_> = records.iter().map(Record::fingerprint).collect();
            let latest = self.approvals.last();
            if latest != Some(&present) {
                seal.from = latest
                    .filter(|latest| present.starts_with(latest))
                    .map_or(0, Vec::len);
                seal.approvals = Some(present[seal.from..].to_vec());
                seal.gates = records[seal.from..].iter().map(gate_of).collect();
            }
        }
        if let Some(decisions) = decisions {
            let sealed = |decision: &Decision| SealedDecision {
                id: decision.decision_id.clone(),
                closed: (!decision.is_pending()).then(|| decision.fingerprint()),
            };
            let present: Vec<_> = decisions.iter().map(sealed).collect();
            match self
                .decisions
                .last()
                .filter(|latest| has_same_ids(latest, &present))
            {
                Some(latest) => {
                    seal.decision_changes = present
                        .into_iter()
                        .enumerate()
                        .filter(|(index, decision)| latest.get(*index) != Some(decision))
                        .collect()
                }
                None => seal.decisions = Some(present),
            }
        }
        (seal != nothing).then_some(seal)
    }

    /// The artifacts whose latest record may stand only because a sealed one was deleted, edited or
    /// moved. An operator's later answer ends the doubt.
    pub fn doubted(
        &self,
        records: &Records,
        is_operators: impl Fn(&Record) -> bool,
    ) -> HashSet<String> {
        if self.records.is_empty() {
            return HashSet::new();
        }
        let present: HashMap<_, _> = records
            .all
            .iter()
            .map(|record| (record.fingerprint(), record))
            .collect();
        let mut doubted = HashSet::new();
        let mut furthest = HashMap::new();
        let mut unplaced_loss = None;
        for (order, (fingerprint, sealed)) in self.records.iter().enumerate() {
            match (present.get(fingerprint), &sealed.gate) {
                (None, _) if sealed.is_excused => {}
                (None, Some(gate)) => doubted.extend(gate.get(1..).map(String::from)),
                (None, None) => unplaced_loss = Some(order),
                (Some(record), _) => {
                    let tag = tag(record.artifact().unwrap_or_default());
                    let furthest = furthest.entry(tag.clone()).or_insert(record.index);
                    if record.index < *furthest {
                        doubted.insert(tag);
                    } else if is_operators(record) {
                        doubted.remove(&tag);
                    }
                    *furthest = record.index.max(*furthest);
                }
            }
        }
        let is_doubted = |artifact: &&str| {
            let order = records
                .latest(artifact)
                .and_then(|latest| self.records.get_index_of(&latest.fingerprint()));
            doubted.contains(&tag(artifact)) || unplaced_loss > order
        };
        records
            .artifacts()
            .filter(is_doubted)
            .map(String::from)
            .collect()
    }
}

/// Add a list that is the first `from` of the latest one, and then `records`.
fn extend(lists: &mut Vec<Vec<Fingerprint>>, from: usize, records: &[Fingerprint]) {
    let start = match lists.last_mut() {
        Some(latest) if latest.len() == from => return latest.extend(records),
        latest => latest.map_or(&[][..], |latest| latest).get(..from),
    };
    // With no start, an entry is missing, and the chain says so.
    let Some(list) = start.map(|start| [start, records].concat()) else {
        return;
    };
    lists.retain(|earlier| !list.starts_with(earlier));
    lists.push(list);
}

fn has_same_ids(earlier: &[SealedDecision], later: &[SealedDecision]) -> bool {
    earlier.len() <= later.len() && earlier.iter().zip(later).all(|(a, b)| a.id == b.id)
}

fn gate_of(record: &Record) -> String {
    let kind = if record.verdict() == Some(Verdict::Reject) {
        'r'
    } else {
        'a'
    };
    format!("{kind}{}", tag(record.artifact().unwrap_or_default()))
}

fn tag(artifact: &str) -> String {
    Fingerprint::of(artifact).to_string()[..12].to_owned()
}
