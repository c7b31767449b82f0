//! Reading the journal: whether its chain holds, and what its entries commit to.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::finding::{Finding, FindingCode, Unproven, UnprovenCode};
use crate::core::digest;
use crate::core::journal::seal::{self, LedgerSeal, RunSeal, Seal};
use crate::core::journal::{self, Act, Action, Amendment, Entry, Envelope, Head, Outcome};
use crate::core::store::{Line, Problems, Project, ProjectPath, RunId};

#[derive(Default)]
pub(super) struct Chain {
    pub head: Option<String>,
    pub findings: Vec<Finding>,
    pub unproven: Vec<Unproven>,
    /// The ids of the findings that managers have accepted.
    pub accepted: HashSet<String>,
    /// Every announcement, in order.
    pub amendments: Vec<Amendment>,
    /// The keys that have signed grants and seals.
    pub key_ids: HashSet<String>,
    pub ledger: Vec<LedgerSeal>,
    pub runs: BTreeMap<String, SealedRun>,
    /// For each sealed fact, sets of fingerprints. The fact's own must be in every one of them.
    pub facts: HashMap<String, Vec<HashSet<String>>>,
    hashes: HashSet<String>,
    pub problems: Problems,
}

#[derive(Default)]
pub(super) struct SealedRun {
    /// Each must be the start of the run's records. There are several only if a later seal
    /// contradicts an earlier one.
    pub approvals: Vec<Vec<String>>,
    /// The same for the order of its decisions.
    pub decisions: Vec<Vec<seal::SealedDecision>>,
    pub latest: Option<RunSeal>,
}

/// An entry that grants or seals, and the finding that stands in the way of trusting it.
struct Authority {
    act: Act,
    is_intact: bool,
    unsigned: Option<String>,
}

struct Reader<'a> {
    project: &'a Project,
    path: ProjectPath,
    key_id: Option<String>,
    chain: Chain,
    authorities: Vec<Authority>,
    last_seq: u64,
    last_line: usize,
    /// A line that is no entry: its number, its fingerprint, and whether it has a line feed.
    odd: Option<(usize, String, bool)>,
    unsigned: usize,
}

impl Chain {
    pub fn read(project: &Project) -> Self {
        // The head is written after its entry, so it is read before.
        let mut problems = Problems::default();
        let recorded = problems.tolerate(Head::read(project)).flatten();
        let (path, key_id) = (journal::path(project), project.key().map(|key| key.id()));
        let mut reader = Reader {
            project,
            path: path.clone(),
            key_id,
            chain: Self::default(),
            authorities: Vec::new(),
            last_seq: 0,
            last_line: 0,
            odd: None,
            unsigned: 0,
        };
        problems.tolerate(path.scan(|line| {
            reader.visit(line);
            true
        }));
        Self {
            problems,
            ..reader.finish(recorded)
        }
    }

    pub fn has(&self, hash: &str) -> bool {
        self.hashes.contains(hash)
    }

    pub fn sealed_runs(&self) -> impl Iterator<Item = RunId> {
        self.runs.keys().filter_map(|id| RunId::parse(id))
    }

    fn commit_to(&mut self, act: Act) {
        if let Some(Amendment { fact, from, to }) = act.amends {
            // Only the state that was sealed can be amended: an amendment of damage launders
            // nothing.
            for allowed in self
                .facts
                .entry(fact)
                .or_default()
                .iter_mut()
                .filter(|allowed| allowed.contains(&from))
            {
                allowed.insert(to.clone());
            }
        }
        let Seal {
            ledger,
            operators,
            run,
        } = act.seal.unwrap_or_default();
        self.ledger
            .extend(ledger.filter(|segment| segment.from < segment.to));
        operators
            .into_iter()
            .for_each(|fingerprint| self.assert(seal::OPERATORS_FACT.to_owned(), fingerprint));
        let Some((run, id)) = run.and_then(|run| RunId::parse(&run.id).map(|id| (run, id))) else {
            return;
        };
        let mut seen = HashSet::new();
        for decision in run
            .decisions
            .iter()
            .flatten()
            .filter(|decision| seen.insert(&decision.id))
        {
            decision.closed.iter().for_each(|closed| {
                self.assert(seal::decision_fact(&id, &decision.id), closed.clone())
            });
        }
        let sealed = self.runs.entry(run.id.clone()).or_default();
        if let Some(records) = &run.approvals {
            sealed
                .approvals
                .retain(|earlier| !records.starts_with(earlier));
            sealed.approvals.push(records.clone());
        }
        if let Some(decisions) = &run.decisions {
            sealed.decisions.retain(|earlier| {
                earlier.len() > decisions.len()
                    || earlier.iter().zip(decisions).any(|(a, b)| a.id != b.id)
            });
            sealed.decisions.push(decisions.clone());
        }
        sealed.latest = Some(run);
    }

    fn assert(&mut self, fact: String, fingerprint: String) {
        let sets = self.facts.entry(fact).or_default();
        sets.retain(|allowed| !allowed.contains(&fingerprint));
        sets.push(HashSet::from([fingerprint]));
    }
}

impl Reader<'_> {
    fn visit(&mut self, line: Line) {
        let read = Envelope::read(line);
        self.settle_odd_line(read.as_ref().and_then(|(_, entry)| entry.torn.as_deref()));
        self.last_line = line.number;
        let Some((envelope, entry)) = read else {
            self.odd = Some((
                line.number,
                digest::fingerprint(line.bytes()),
                line.terminated,
            ));
            return;
        };
        let Entry {
            seq,
            prev,
            key_id,
            act,
            ..
        } = entry;
        let (is_intact, before) = (
            envelope.is_intact(),
            self.chain.head.take().unwrap_or_default(),
        );
        if !is_intact {
            self.find(
                FindingCode::JournalEdited,
                line.number,
                format!("entry {seq} does not match its hash"),
                digest::fingerprint(line.bytes()),
            );
        }
        if prev != before {
            let detail = match seq.checked_sub(self.last_seq) {
                Some(gap @ 2..) => format!(
                    "entries are missing or out of order: {} should come before entry {seq}",
                    gap - 1
                ),
                _ => format!(
                    "entry {seq} does not follow the one before it: one was inserted, moved or replaced"
                ),
            };
            self.find(
                FindingCode::JournalBroken,
                line.number,
                detail,
                format!("{before} {}", envelope.hash),
            );
        }
        let unsigned = match self.project.key() {
            Some(key) if envelope.is_signed_by(key) => None,
            // Anyone can cause a request or a refusal, with no key or with any.
            Some(_) if !act.carries_authority() && key_id != self.key_id => {
                self.unsigned += 1;
                None
            }
            Some(_) if key_id.is_some() && key_id != self.key_id => {
                Some("is signed with another key")
            }
            Some(_) if key_id.is_none() => Some("grants or seals something, but is not signed"),
            Some(_) => Some("has a signature that is missing or wrong"),
            None => (key_id.is_some() != envelope.mac.is_some())
                .then_some("has had a signature removed or added"),
        };
        let unsigned = unsigned.and_then(|fault| {
            self.find(
                FindingCode::JournalUnsigned,
                line.number,
                format!("entry {seq} {fault}"),
                digest::fingerprint(line.bytes()),
            )
        });
        if act.carries_authority() {
            self.chain.key_ids.extend(key_id.clone());
            self.chain.amendments.extend(act.amends.clone());
            self.authorities.push(Authority {
                act,
                is_intact,
                unsigned,
            });
        }
        self.chain.hashes.insert(envelope.hash.clone());
        (self.chain.head, self.last_seq) = (Some(envelope.hash), seq);
    }

    /// A line that is no entry is damage, unless it is the unfinished line that the next entry
    /// vouches for.
    fn settle_odd_line(&mut self, vouched: Option<&str>) {
        match self.odd.take() {
            Some((line, fingerprint, terminated))
                if !terminated || vouched == Some(&fingerprint) =>
            {
                let detail = format!(
                    "{}: an entry was begun and never finished",
                    self.path.location(Some(line))
                );
                self.chain
                    .unproven
                    .push(Unproven::new(UnprovenCode::Skipped, detail));
            }
            Some((line, fingerprint, _)) => drop(self.find(
                FindingCode::JournalEdited,
                line,
                "this line is not a journal entry".to_owned(),
                fingerprint,
            )),
            None => {}
        }
    }

    fn find(
        &mut self,
        code: FindingCode,
        line: usize,
        detail: String,
        identity: String,
    ) -> Option<String> {
        let finding = Finding::new(code, self.path.location(Some(line)), detail, identity);
        let id = finding.id.clone();
        self.chain.findings.push(finding);
        id
    }

    fn finish(mut self, recorded: Option<Head>) -> Chain {
        self.settle_odd_line(None);
        if let Some(Head { seq, hash, .. }) = recorded.filter(|head| !self.chain.has(&head.hash)) {
            let (code, detail) = match self.chain.head {
                Some(_) => (
                    FindingCode::JournalTruncated,
                    format!(
                        "the journal ends at entry {}, but head.json names another, entry {seq}",
                        self.last_seq
                    ),
                ),
                None => (
                    FindingCode::JournalMissing,
                    format!("the journal is missing or empty, but head.json names its entry {seq}"),
                ),
            };
            self.find(code, self.last_line + 1, detail, hash);
        }
        let mut chain = self.chain;
        if self.unsigned > 0 {
            let detail = format!(
                "requests and refusals in the journal that are not signed with this key: {}",
                self.unsigned
            );
            chain
                .unproven
                .push(Unproven::new(UnprovenCode::UnsignedEntries, detail));
        }
        // From the end, since a later entry can vouch for one that was signed with an earlier key.
        let mut start = 0;
        for (
            index,
            Authority {
                act,
                is_intact,
                unsigned,
            },
        ) in self.authorities.iter().enumerate().rev()
        {
            if *is_intact
                && act.outcome == Outcome::Done
                && unsigned
                    .as_ref()
                    .is_none_or(|id| chain.accepted.contains(id))
            {
                chain.accepted.extend(act.accepts.iter().cloned());
                // Accepting seals everything afresh, and what was sealed before no longer binds.
                start = if act.action == Action::Accept {
                    start.max(index)
                } else {
                    start
                };
            }
        }
        self.authorities
            .into_iter()
            .skip(start)
            .filter(|authority| authority.is_intact)
            .for_each(|authority| chain.commit_to(authority.act));
        chain
    }
}
