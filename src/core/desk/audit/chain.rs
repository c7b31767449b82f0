//! Reading the whole journal: whether its chain holds, and what its entries commit to.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;

use super::finding::{Finding, FindingCode, Unproven, UnprovenCode};
use crate::core::base::digest::Fingerprint;
use crate::core::base::error::{Error, Fault};
use crate::core::base::store::{FormatVersion, Line, Problems, Project, ProjectPath, RunId};
use crate::core::rstack::sealed_run::SealedRun;
use crate::core::rstack::sealing::Log;
use crate::core::trust::journal::seal::{self, LogSeal};
use crate::core::trust::journal::{
    self, Acceptances, Act, Amendment, Checked, Entry, Head, Lookup,
};

#[derive(Default)]
pub(super) struct Chain {
    pub head: Option<String>,
    pub findings: Vec<Finding>,
    pub unproven: Vec<Unproven>,
    pub accepted: Acceptances,
    /// Every announcement, in order.
    pub amendments: Vec<Amendment>,
    /// The keys that have signed grants and seals.
    pub key_ids: HashSet<String>,
    /// The line of the first grant or seal that names a signing key.
    pub first_signed_line: Option<usize>,
    pub logs: HashMap<Log, Vec<LogSeal>>,
    pub runs: BTreeMap<RunId, SealedRun>,
    /// For each sealed fact, sets of fingerprints. The fact's own must be in every one of them.
    pub facts: HashMap<String, Vec<Vec<String>>>,
    /// The policy that the latest change ran under, and that change's entry.
    pub policy: Option<(String, u64)>,
    /// Whether the journal could be read to its end. If not, nothing can be compared with it.
    pub is_whole: bool,
    pub problems: Problems,
    hashes: HashSet<Fingerprint>,
}

struct ChainReader<'a> {
    project: &'a Project,
    path: ProjectPath,
    chain: Chain,
    last_seq: u64,
    last_line: usize,
    /// The lines since the last entry that are none themselves.
    odd: Vec<OddLine>,
    unsigned: usize,
    /// Where each run's decisions first stand in its latest seal. Of two with one id, the first is
    /// the one that is followed.
    first_places: HashMap<String, usize>,
    later_format: Option<Error>,
}

struct OddLine {
    number: usize,
    fingerprint: Fingerprint,
    is_torn: bool,
}

impl Chain {
    pub fn read(project: &Project) -> Self {
        Self::read_and_visit(project, &mut |_, _| {})
    }

    /// `visit` gets each entry with its line number, so that other checks need no pass of their own.
    pub fn read_and_visit(project: &Project, visit: &mut dyn FnMut(&Checked, usize)) -> Self {
        let mut problems = Problems::default();
        // The head is written after its entry, so it is read before.
        let recorded = problems.tolerate(Head::read(project)).flatten();
        let path = journal::path(project);
        // An acceptance can excuse any entry before it, so those are looked up first.
        let accepted = Lookup::open(project)
            .map(|journal| journal.accepted)
            .unwrap_or_default();
        let chain = Self {
            accepted,
            ..Self::default()
        };
        let mut reader = ChainReader {
            project,
            path: path.clone(),
            chain,
            last_seq: 0,
            last_line: 0,
            odd: Vec::new(),
            unsigned: 0,
            first_places: HashMap::new(),
            later_format: None,
        };
        problems.tolerate(path.scan(|line| {
            reader.visit(line, visit);
            reader
                .odd
                .last()
                .is_none_or(|odd| odd.number != line.number)
        }));
        let is_whole = problems
            .tolerate(reader.later_format.take().map_or(Ok(()), Err))
            .is_some();
        Self {
            problems,
            is_whole,
            ..reader.finish(if is_whole { recorded } else { None })
        }
    }

    pub fn has(&self, hash: &str) -> bool {
        self.hashes.contains(&Fingerprint::of(hash))
    }

    pub fn holds(&self, fact: &str, fingerprint: &str) -> bool {
        self.facts.get(fact).is_none_or(|sets| {
            sets.iter()
                .all(|allowed| allowed.iter().any(|own| own == fingerprint))
        })
    }

    fn assert(&mut self, fact: String, fingerprint: String) {
        let sets = self.facts.entry(fact).or_default();
        sets.retain(|allowed| !allowed.contains(&fingerprint));
        sets.push(vec![fingerprint]);
    }
}

impl ChainReader<'_> {
    fn visit(&mut self, line: Line, visit: &mut dyn FnMut(&Checked, usize)) {
        if self.later_format.is_some() {
            return;
        }
        self.last_line = line.number;
        let Some(checked) = Checked::read(line, self.project.key()) else {
            match FormatVersion::later_in(line.bytes()) {
                Some(version) => {
                    self.later_format = Some(
                        self.path
                            .error(Some(line.number), Fault::LaterFormat(version)),
                    )
                }
                None => self.odd.push(OddLine {
                    number: line.number,
                    fingerprint: Fingerprint::of(line.bytes()),
                    is_torn: journal::is_torn(line),
                }),
            }
            return;
        };
        visit(&checked, line.number);
        self.judge_odd_lines(checked.entry.torn);
        self.check_link(&checked, line);
        let Checked {
            entry:
                Entry {
                    seq,
                    key_id,
                    policy,
                    act,
                    ..
                },
            hash,
            offset,
            is_intact,
            is_of_other_key,
            ..
        } = checked;
        if act.carries_authority() {
            if key_id.is_some() {
                self.chain.first_signed_line.get_or_insert(line.number);
            }
            self.chain.key_ids.extend(key_id);
            self.chain.amendments.extend(act.amends.clone());
            if is_intact && offset >= self.chain.accepted.fresh_start {
                if let Some(policy) = policy {
                    self.chain.policy = Some((policy, seq));
                }
                self.commit_to(act, seq);
            }
        } else if is_of_other_key {
            self.unsigned += 1;
        }
        self.chain.hashes.insert(Fingerprint::of(&hash));
        self.chain.head = Some(hash);
        self.last_seq = seq;
    }

    fn check_link(&mut self, checked: &Checked, line: Line) {
        let Entry { seq, prev, .. } = &checked.entry;
        let before = self.chain.head.take().unwrap_or_default();
        if !checked.is_intact {
            self.find(
                FindingCode::JournalEdited,
                line.number,
                format!("entry {seq} does not match its hash"),
                Fingerprint::of(line.bytes()),
            );
        }
        if *prev != before {
            let detail = match seq.checked_sub(self.last_seq) {
                Some(gap @ 2..) => format!(
                    "entries are missing or out of order: {} should come before entry {seq}",
                    gap - 1
                ),
                _ => format!(
                    "entry {seq} does not follow the one before it: one was inserted, moved or \
                     replaced"
                ),
            };
            self.find(
                FindingCode::JournalBroken,
                line.number,
                detail,
                format_args!("{before} {}", checked.hash),
            );
        }
        if let Some((fault, _)) = checked.unsigned {
            self.find(
                FindingCode::JournalUnsigned,
                line.number,
                format!("entry {seq} {fault}"),
                Fingerprint::of(line.bytes()),
            );
        }
    }

    fn commit_to(&mut self, act: Act, seq: u64) {
        let chain = &mut self.chain;
        if let Some(Amendment { fact, from, to }) = act.amends {
            // Only the state that was sealed can be amended: an amendment of damage launders
            // nothing.
            for allowed in chain
                .facts
                .entry(fact)
                .or_default()
                .iter_mut()
                .filter(|allowed| allowed.contains(&from))
            {
                allowed.push(to.clone());
            }
        }
        let Some(seal) = act.seal else {
            return;
        };
        for log in Log::ALL {
            chain.logs.entry(log).or_default().extend(
                log.in_seal(&seal)
                    .filter(|part| part.from < part.to)
                    .cloned(),
            );
        }
        if let Some(fingerprint) = seal.operators {
            chain.assert(seal::OPERATORS_FACT.to_owned(), fingerprint);
        }
        let Some((run, id)) = seal
            .run
            .and_then(|run| RunId::parse(&run.id).map(|id| (run, id)))
        else {
            return;
        };
        let whole = run.decisions.iter().flatten().enumerate();
        for (_, decision) in whole.clone() {
            self.first_places
                .remove(&seal::decision_fact(&id, &decision.id));
        }
        for (index, decision) in whole.chain(
            run.decision_changes
                .iter()
                .map(|(index, decision)| (*index, decision)),
        ) {
            let fact = seal::decision_fact(&id, &decision.id);
            if *self.first_places.entry(fact.clone()).or_insert(index) == index
                && let Some(closed) = decision.closed
            {
                chain.assert(fact, closed.to_string());
            }
        }
        chain.runs.entry(id).or_default().add(&run, seq);
    }

    /// A line that is no entry is damage, unless a failed write left it and the next entry says so.
    fn judge_odd_lines(&mut self, vouched: Option<Fingerprint>) {
        let odd = std::mem::take(&mut self.odd);
        let is_vouched = odd
            .last()
            .is_some_and(|last| Some(last.fingerprint) == vouched);
        for OddLine {
            number,
            fingerprint,
            is_torn,
        } in odd
        {
            if Some(fingerprint) == vouched || (is_torn && is_vouched) {
                let detail = format!(
                    "{}: an entry was begun and never finished",
                    self.path.location(Some(number))
                );
                self.chain
                    .unproven
                    .push(Unproven::new(UnprovenCode::Skipped, detail));
            } else {
                self.find(
                    FindingCode::JournalEdited,
                    number,
                    "this line is not a journal entry".to_owned(),
                    fingerprint,
                );
            }
        }
    }

    fn find(
        &mut self,
        code: FindingCode,
        line: usize,
        detail: String,
        identity: impl fmt::Display,
    ) {
        self.chain.findings.push(Finding::new(
            code,
            self.path.location(Some(line)),
            detail,
            identity,
        ));
    }

    fn finish(mut self, recorded: Option<Head>) -> Chain {
        let unfinished = self
            .odd
            .last()
            .filter(|last| last.is_torn)
            .map(|last| last.fingerprint);
        self.judge_odd_lines(unfinished);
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
        if self.unsigned > 0 {
            let detail = format!(
                "requests and refusals in the journal that are not signed with this key: {}",
                self.unsigned
            );
            self.chain
                .unproven
                .push(Unproven::new(UnprovenCode::UnsignedEntries, detail));
        }
        self.chain
    }
}
