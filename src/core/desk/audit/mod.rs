//! Proving the record: RStack's checks on every approval, our journal, and all that the journal
//! sealed.

mod answers;
mod attest;
mod call_timeline;
mod calls;
mod chain;
mod finding;
mod latest;
mod records;
mod sealed;
mod signatures;
mod timeline;
mod timeline_entry;

pub use calls::verify_remote;
pub use latest::{LatestRun, RunState, latest};

pub use attest::{Attest, AttestPlan, Attestation, Attested};
pub use finding::{Finding, FindingCode, Unproven, UnprovenCode};
pub use records::{Rejection, RunAudit, rejections};

use std::collections::HashSet;

use serde::Deserialize;

use self::chain::Chain;
use crate::core::base::error::Location;
use crate::core::base::store::{ProblemKind, Problems, Project, ProjectPath, RunId, json};
use crate::core::rstack::gates::Queue;
use crate::core::rstack::records::{events, ledger, request_log};
use crate::core::rstack::run::{Run, Snapshot};
use crate::core::trust::operators::{self, Operators};
use crate::core::trust::signatures::Signers;
use crate::core::trust::{identity, journal};

pub use self::timeline_entry::TimelineEntry;
pub use timeline::timeline;
pub use timeline::timeline_of_remote;

#[derive(Clone, Debug)]
pub struct Verification {
    pub findings: Vec<Finding>,
    pub runs: Vec<RunAudit>,
    /// What could be neither proved nor faulted.
    pub unproven: Vec<Unproven>,
    /// The hash of the journal's last entry. Kept elsewhere, it proves later that the journal only
    /// grew.
    pub head: Option<String>,
    /// How many findings a manager has examined and accepted.
    pub accepted: usize,
}

/// What is gathered from one file or run.
#[derive(Default)]
struct AuditResults {
    findings: Vec<Finding>,
    /// Findings about answers, which may only be in the middle of being given.
    of_answers: Vec<answers::AnswerFinding>,
    /// A file that refers to journal entries which were not there when the journal was read.
    dangling: Vec<(ProjectPath, Vec<(usize, String)>)>,
    /// Findings that an amendment announced since then would explain: the fact, and its
    /// fingerprint now.
    amendable: Vec<(String, String, Finding)>,
    unsealed: usize,
    problems: Problems,
    unproven: Vec<Unproven>,
}

/// Verify one run or all. The journal and the project's own logs are always checked whole.
///
/// No lock is taken. The journal is read first, so whatever it sealed was written before the files
/// are read.
pub fn verify(
    project: &Project,
    only: Option<&RunId>,
    head: Option<&str>,
    signers: Option<&Signers>,
) -> Verification {
    let snapshot = Snapshot::new(project);
    let remembered = journal::remembered_head(project);
    let (chain, of_entries) = read_journal(project, only.is_none(), signers.is_some());
    if !chain.is_whole {
        // Whatever else looked wrong might only be something that this release does not know.
        let findings = chain.problems.iter().map(Finding::unreadable).collect();
        return Verification {
            findings,
            runs: Vec::new(),
            unproven: Vec::new(),
            head: None,
            accepted: 0,
        };
    }
    let mut results = verify_project(&snapshot, &chain);
    let runs = verify_runs(&snapshot, only, &chain, &mut results);
    if only.is_none() {
        let verified = calls::verify(&snapshot, signers, &mut results);
        results.problems.tolerate(verified);
    }
    results.absorb(of_entries);
    if let Some(signers) = signers {
        let checked = signatures::check_approvals(&snapshot, only, signers, &mut results);
        results.problems.tolerate(checked);
    }
    let mut problems = chain.problems.clone();
    problems.absorb(std::mem::take(&mut results.problems));
    problems.absorb(snapshot.problems());
    let mut unproven = unproven(project, &chain, &mut results);

    let mut findings = chain.findings.clone();
    let of_answers = answers::confirm(project, std::mem::take(&mut results.of_answers));
    findings.extend(results.unexplained(project, &chain));
    findings.extend(of_answers);
    for problem in problems.iter() {
        match problem.kind {
            ProblemKind::Unreadable | ProblemKind::Misshapen => {
                findings.push(Finding::unreadable(problem))
            }
            _ => unproven.push(Unproven::new(UnprovenCode::Skipped, problem.to_string())),
        }
    }
    let at = journal::path(project).location(None);
    if let Some(head) = head.filter(|head| !chain.has(&head.to_ascii_lowercase())) {
        let detail =
            format!("the head {head} is not in the journal, so it was rolled back or rebuilt");
        findings.push(Finding::lasting(
            FindingCode::HeadMismatch,
            at.clone(),
            detail,
        ));
    }
    findings.extend(remembered.and_then(|head| lost_head(&head, at, &chain, &findings)));
    Verification {
        accepted: drop_accepted(&mut findings, &chain),
        findings,
        runs,
        unproven,
        head: chain.head,
    }
}

/// A finding, if the journal lacks the last entry that this user wrote in it.
fn lost_head(
    head: &str,
    journal: Location,
    chain: &Chain,
    findings: &[Finding],
) -> Option<Finding> {
    // Where the journal has a finding already, this would only be the same damage again.
    let is_reported = findings.iter().any(|finding| {
        finding.location.path == journal.path
            && finding
                .id
                .as_ref()
                .is_none_or(|id| !chain.accepted.ids.contains(id))
    });
    if chain.has(head) || is_reported {
        return None;
    }
    let (code, how) = match chain.head {
        None => (
            FindingCode::JournalMissing,
            "the journal has gone, as after `git clean -fdx`",
        ),
        Some(_) => (
            FindingCode::HeadMismatch,
            "the journal was rolled back or begun anew",
        ),
    };
    Some(Finding::new(
        code,
        journal,
        format!("{how}: the last entry that you wrote here, {head}, is not in it"),
        head,
    ))
}

/// The one pass over the journal. It checks the chain, each entry's signature and each call that an entry seals.
fn read_journal(
    project: &Project,
    checks_calls: bool,
    checks_place: bool,
) -> (Chain, AuditResults) {
    let mut results = AuditResults::default();
    let place = if checks_place {
        results.problems.tolerate(identity::place(project))
    } else {
        None
    };
    let mut changed_calls = HashSet::new();
    let chain = Chain::read_and_visit(project, &mut |checked, line| {
        if checks_calls
            && let Some(seal) = &checked.entry.act.call
            && let Some(finding) = calls::check_seal(project, seal)
            && changed_calls.insert(seal.id.clone())
        {
            results.findings.push(finding);
        }
        results.findings.extend(signatures::check_entry(
            checked,
            || journal::path(project).location(Some(line)),
            place.as_ref(),
        ));
    });
    (chain, results)
}

/// Remove the findings that a manager has accepted, and give their number.
fn drop_accepted(findings: &mut Vec<Finding>, chain: &Chain) -> usize {
    let before = findings.len();
    findings.retain(|finding| {
        let is_accepted = finding
            .id
            .as_ref()
            .is_some_and(|id| chain.accepted.ids.contains(id));
        finding.code.ends_by_sealing() || !is_accepted
    });
    before - findings.len()
}

fn unproven(project: &Project, chain: &Chain, results: &mut AuditResults) -> Vec<Unproven> {
    let mut unproven = Vec::new();
    if project.key().is_none() {
        unproven.push(Unproven::new(
            UnprovenCode::NoKey,
            "no signing key is set, so no signature was checked, and anyone who can write here \
             could have rebuilt the journal",
        ));
    }
    unproven.extend(chain.unproven.iter().cloned());
    if results.unsealed > 0 {
        unproven.push(Unproven::new(
            UnprovenCode::NotSealed,
            format!("records not yet sealed: {}", results.unsealed),
        ));
    }
    if let Some((policy, seq)) = &chain.policy
        && journal::policy_digest(project).is_ok_and(|now| now != *policy)
    {
        unproven.push(Unproven::new(
            UnprovenCode::PolicyChanged,
            format!("policy.json has changed since the latest change, entry {seq}, ran under it"),
        ));
    }
    unproven.append(&mut results.unproven);
    unproven
}

fn verify_runs(
    snapshot: &Snapshot,
    only: Option<&RunId>,
    chain: &Chain,
    results: &mut AuditResults,
) -> Vec<RunAudit> {
    let present = results
        .problems
        .tolerate(snapshot.run_ids(only))
        .unwrap_or_default();
    let queue = results.problems.take(Queue::read(snapshot, None));
    answers::check_hubs_writes(snapshot, &queue, results);
    let mut runs = Vec::new();
    for (audit, own) in results
        .problems
        .take(snapshot.map_runs(&present, |run| verify_run(run, &queue, chain)))
    {
        runs.push(audit);
        results.absorb(own);
    }
    for id in chain
        .runs
        .keys()
        .filter(|id| only.is_none() && present.binary_search(id).is_err())
    {
        let Some(run) = snapshot.live_or_archived(id) else {
            let detail =
                "this sealed run has been deleted: it is not in the archive either".to_owned();
            results.findings.push(Finding::new(
                FindingCode::RunDeleted,
                snapshot.project.run_dir(id).location(None),
                detail,
                id,
            ));
            continue;
        };
        results.absorb(sealed::verify_run(&run, chain));
        results.problems.absorb(run.problems());
    }
    runs
}

fn verify_run(run: &Run, queue: &Queue, chain: &Chain) -> (RunAudit, AuditResults) {
    let (audit, findings) = records::audit(run);
    let mut results = sealed::verify_run(run, chain);
    results.findings.splice(..0, findings);
    answers::check_run(run, queue, &mut results);
    if run
        .history()
        .is_ok_and(|history| history.scanned.is_unreadable)
    {
        results.problems.add(events::path(&run.dir).problem(
            ProblemKind::Unreadable,
            Some(1),
            "none of its lines is an event",
        ));
    }
    if let Ok(records) = run.records() {
        let anchors = records
            .all
            .iter()
            .filter_map(|record| Some((record.line, record.stamp()?.journal_head)));
        results.refer(&records.path, anchors, chain);
    }
    (audit, results)
}

fn verify_project(snapshot: &Snapshot, chain: &Chain) -> AuditResults {
    #[derive(Deserialize)]
    struct Anchor {
        journal_head: Option<String>,
    }

    let project = snapshot.project;
    // The snapshot reports a damaged settings file only once that has been read.
    let _ = (snapshot.policy(), snapshot.config());
    let mut results = sealed::verify_project(project, chain);
    if let Ok(quorums) = snapshot.quorums()
        && let Some(how) = quorums.weakening()
    {
        let identity = json::compact(&quorums.now.sha256);
        let at = quorums.path.location(None);
        results
            .findings
            .push(Finding::new(FindingCode::GatesWeakened, at, how, identity));
    }
    if let Ok(journal) = snapshot.own.journal() {
        for issuance in &journal.issuances {
            let detail = format!(
                "{} issued the token or key of {} under a quorum, so it counts as theirs",
                issuance.issuer, issuance.name
            );
            results.findings.push(Finding {
                id: Some(issuance.id.clone()),
                ..Finding::lasting(
                    FindingCode::CredentialIssued,
                    operators::path(project).location(None),
                    detail,
                )
            });
        }
    }
    for log in [ledger::path(project), request_log::path(project)] {
        let mut anchors = Vec::new();
        let collect = |anchor: Anchor, line| {
            anchors.extend(
                anchor
                    .journal_head
                    .filter(|head| !chain.has(head))
                    .map(|head| (line, head)),
            )
        };
        if let Some(problems) = results
            .problems
            .tolerate(log.scan_for(&["\"journal_head\""], collect))
        {
            results.problems.absorb(problems);
        }
        results.refer(&log, anchors, chain);
    }
    let operators = results
        .problems
        .tolerate(Operators::read(project))
        .filter(|operators| !operators.is_empty());
    results.refer(
        &operators::path(project),
        operators.map(|operators| (1, operators.journal_head)),
        chain,
    );
    results
}

impl AuditResults {
    fn absorb(&mut self, other: Self) {
        self.findings.extend(other.findings);
        self.dangling.extend(other.dangling);
        self.of_answers.extend(other.of_answers);
        self.amendable.extend(other.amendable);
        self.unsealed += other.unsealed;
        self.unproven.extend(other.unproven);
        self.problems.absorb(other.problems);
    }

    /// Note the journal heads that a file mentions, each with its line.
    fn refer(
        &mut self,
        file: &ProjectPath,
        anchors: impl IntoIterator<Item = (usize, String)>,
        chain: &Chain,
    ) {
        let missing: Vec<_> = anchors
            .into_iter()
            .filter(|(_, head)| !chain.has(head))
            .collect();
        if !missing.is_empty() {
            self.dangling.push((file.clone(), missing));
        }
    }

    /// Read the journal again, in case another `rstackctl` was writing, and give what it still does
    /// not explain.
    fn unexplained(mut self, project: &Project, first: &Chain) -> Vec<Finding> {
        if self.dangling.is_empty() && self.amendable.is_empty() {
            return self.findings;
        }
        let now = Chain::read(project);
        let announced = now
            .amendments
            .get(first.amendments.len()..)
            .unwrap_or_default();
        let is_announced = |fact: &String, to: &String| {
            announced
                .iter()
                .any(|amendment| amendment.fact == *fact && amendment.to == *to)
        };
        self.findings.extend(
            self.amendable
                .into_iter()
                .filter(|(fact, to, _)| !is_announced(fact, to))
                .map(|(.., finding)| finding),
        );
        for (file, mut anchors) in self.dangling {
            anchors.retain(|(_, head)| !now.has(head));
            if let Some((line, _)) = anchors.first() {
                let loss = if now.head.is_some() {
                    "refers to an entry that is not in it"
                } else {
                    "shows that there was one"
                };
                let detail = format!(
                    "the journal is missing, or has lost entries: {} {loss}",
                    file.location(Some(*line))
                );
                let identity: Vec<_> = anchors.iter().map(|(_, head)| head.as_str()).collect();
                let at = journal::path(project).location(None);
                self.findings.push(Finding::new(
                    FindingCode::JournalMissing,
                    at,
                    detail,
                    format_args!("{file} {}", identity.join(" ")),
                ));
            }
        }
        self.findings
    }
}
