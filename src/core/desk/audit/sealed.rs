//! Comparing what the journal sealed with what is there now.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp};

use super::AuditResults;
use super::chain::Chain;
use super::finding::{Finding, FindingCode};
use crate::core::base::digest::{ABSENT, Digest, Fingerprint};
use crate::core::base::store::{Project, ProjectPath};
use crate::core::rstack::records::decisions::{Decision, Decisions};
use crate::core::rstack::run::Run;
use crate::core::rstack::sealing::{self, Log};
use crate::core::trust::journal::SealedDecision;
use crate::core::trust::journal::seal::{self, LogSeal};
use crate::core::trust::operators;

/// A record as it is now.
struct CurrentRecord {
    fingerprint: Fingerprint,
    line: usize,
}

pub(super) fn verify_project(project: &Project, chain: &Chain) -> AuditResults {
    let mut results = AuditResults::default();
    for log in Log::ALL {
        let mut present = Vec::new();
        let read = log.path(project).scan(|line| {
            if sealing::is_whole(line) {
                present.push(CurrentRecord {
                    fingerprint: Fingerprint::of(line.bytes()),
                    line: line.number,
                });
            }
            true
        });
        if results.problems.tolerate(read).is_some() {
            let parts = chain.logs.get(&log).map_or(&[][..], Vec::as_slice);
            results
                .findings
                .extend(verify_log(project, log, &present, parts));
            // Anyone's refused attempt adds to the other log, so an unsealed line there is no news.
            if log == Log::Ledger {
                results.unsealed = present.len().saturating_sub(sealed_length(parts));
            }
        }
    }
    if let Some(now) = results
        .problems
        .tolerate(operators::fingerprint(project))
        .filter(|now| !chain.holds(seal::OPERATORS_FACT, now))
    {
        let detail = if now == ABSENT {
            "the operators were deleted"
        } else {
            "the operators were deleted or changed outside rstackctl"
        };
        let finding = Finding::new(
            FindingCode::OperatorsChanged,
            operators::path(project).location(None),
            detail.to_owned(),
            &now,
        );
        results
            .amendable
            .push((seal::OPERATORS_FACT.to_owned(), now, finding));
    }
    results
}

pub(super) fn verify_run(run: &Run, chain: &Chain) -> AuditResults {
    let mut results = AuditResults::default();
    let sealed = chain.runs.get(&run.id);
    if let Ok(records) = run.records() {
        let lists = sealed.map_or(&[][..], |sealed| &sealed.approvals);
        results.unsealed = records
            .all
            .len()
            .saturating_sub(lists.last().map_or(0, Vec::len));
        if !lists.is_empty() {
            let present: Vec<_> = records
                .all
                .iter()
                .map(|record| CurrentRecord {
                    fingerprint: record.fingerprint(),
                    line: record.line,
                })
                .collect();
            results.findings.extend(
                lists
                    .iter()
                    .flat_map(|list| compare(&records.path, list, &present)),
            );
        }
    }
    if let Ok(decisions) = run.decisions() {
        let is_sealed = |decision: &&Decision| {
            chain
                .facts
                .contains_key(&seal::decision_fact(&run.id, &decision.decision_id))
        };
        results.unsealed += decisions
            .all
            .iter()
            .filter(|decision| !decision.is_pending() && !is_sealed(decision))
            .count();
        for list in sealed.iter().flat_map(|sealed| &sealed.decisions) {
            verify_decisions(run, decisions, list, chain, &mut results);
        }
    }
    let mut seen = HashSet::new();
    results
        .findings
        .retain(|finding| seen.insert(finding.id.clone()));
    results
        .amendable
        .retain(|(.., finding)| seen.insert(finding.id.clone()));
    results
}

fn sealed_length(parts: &[LogSeal]) -> usize {
    parts.iter().map(|part| part.to).max().unwrap_or(0)
}

fn verify_log(
    project: &Project,
    log: Log,
    present: &[CurrentRecord],
    parts: &[LogSeal],
) -> Vec<Finding> {
    let matches = |part: &LogSeal, fingerprints: &[Fingerprint]| {
        let lines = fingerprints
            .get(part.from..part.to)
            .map(|own| own.iter().flat_map(|fingerprint| fingerprint.line()));
        lines.is_some_and(|lines| Digest::of(lines.collect::<Vec<_>>()) == part.sha256)
    };
    let now: Vec<_> = present.iter().map(|record| record.fingerprint).collect();
    let Some(broken) = parts.iter().find(|part| !matches(part, &now)) else {
        return Vec::new();
    };
    let path = log.path(project);
    let mut index = Vec::new();
    let _ = log.index_path(project).scan(|line| {
        index.extend(Fingerprint::try_from(
            String::from_utf8_lossy(line.bytes()).into_owned(),
        ));
        true
    });
    index.truncate(sealed_length(parts));
    if parts.iter().all(|part| matches(part, &index)) {
        return compare(&path, &index, present);
    }
    let detail = format!(
        "records {} to {} are not as they were sealed",
        broken.from + 1,
        broken.to
    );
    vec![Finding::new(
        FindingCode::SealedEdited,
        path.location(Some(line_of(present, broken.from))),
        detail,
        broken.sha256,
    )]
}

fn verify_decisions(
    run: &Run,
    file: &Decisions,
    sealed: &[SealedDecision],
    chain: &Chain,
    results: &mut AuditResults,
) {
    let finding = |code, line, id: &str, what: &str| {
        let detail = format!("the closed decision {id} was {what}");
        Finding::new(code, file.path.location(Some(line)), detail.clone(), detail)
    };
    let mut previous = None::<&Decision>;
    let mut seen = HashSet::new();
    // Look in every seal, because a reopened decision is pending in all later seals.
    let was_closed = |id: &str| {
        chain
            .facts
            .get(&seal::decision_fact(&run.id, id))
            .is_some_and(|sets| !sets.is_empty())
    };
    for SealedDecision { id, .. } in sealed
        .iter()
        .filter(|decision| seen.insert(&decision.id) && was_closed(&decision.id))
    {
        let Some(decision) = file.get(id) else {
            let line = previous.map_or(1, |previous| previous.line);
            let deleted = finding(FindingCode::SealedDeleted, line, id, "deleted");
            results.findings.push(deleted);
            continue;
        };
        let fact = seal::decision_fact(&run.id, id);
        let now = decision.fingerprint().to_string();
        if !decision
            .possible_fingerprints()
            .any(|earlier| chain.holds(&fact, &earlier.to_string()))
        {
            let edited = finding(FindingCode::SealedEdited, decision.line, id, "changed");
            results.amendable.push((fact, now, edited));
        }
        if previous.is_some_and(|previous| previous.index > decision.index) {
            let moved = finding(FindingCode::SealedReordered, decision.line, id, "moved");
            results.findings.push(moved);
        }
        previous = Some(decision);
    }
    // RStack only ever adds at the end.
    let before_last_sealed = &file.all[..previous.map_or(0, |last| last.index)];
    for Decision {
        line, decision_id, ..
    } in unsealed_and_closed(before_last_sealed, sealed)
    {
        let what = "inserted among sealed ones";
        results.findings.push(finding(
            FindingCode::SealedInserted,
            *line,
            decision_id,
            what,
        ));
    }
}

/// Ids can repeat, so each sealed one accounts for a single decision.
fn unsealed_and_closed<'d>(
    decisions: &'d [Decision],
    sealed: &[SealedDecision],
) -> Vec<&'d Decision> {
    let mut sealed_ids: HashMap<&str, isize> = HashMap::new();
    for decision in sealed {
        *sealed_ids.entry(&decision.id).or_default() += 1;
    }
    let mut found = Vec::new();
    for decision in decisions {
        let left = sealed_ids.entry(&decision.decision_id).or_default();
        *left -= 1;
        if *left < 0 && !decision.is_pending() {
            found.push(decision);
        }
    }
    found
}

/// Say how `present` fails to begin with `sealed`.
fn compare(path: &ProjectPath, sealed: &[Fingerprint], present: &[CurrentRecord]) -> Vec<Finding> {
    let old = sealed;
    let new: Vec<_> = present.iter().map(|record| record.fingerprint).collect();
    if new.starts_with(old) {
        return Vec::new();
    }
    let was_sealed: HashSet<_> = old.iter().collect();
    let is_present: HashSet<_> = new.iter().collect();
    let deadline = Instant::now() + Duration::from_secs(2);
    let mut findings = Vec::new();
    for op in similar::capture_diff_slices_deadline(Algorithm::Myers, old, &new, Some(deadline)) {
        let lost = op.old_range();
        let gained = op.new_range();
        let is_moved = old[lost.clone()]
            .iter()
            .any(|record| is_present.contains(record));
        let is_known = new[gained.clone()]
            .iter()
            .all(|record| was_sealed.contains(record));
        let (code, what) = match op {
            DiffOp::Equal { .. } => continue,
            DiffOp::Insert { .. } if lost.start == old.len() => continue,
            DiffOp::Insert { .. } if is_known => (
                FindingCode::SealedReordered,
                "were joined by a moved or repeated record",
            ),
            DiffOp::Insert { .. } => (
                FindingCode::SealedInserted,
                "had a record inserted among them",
            ),
            _ if is_moved => (FindingCode::SealedReordered, "were put in another order"),
            DiffOp::Delete { .. } if gained.start == new.len() => {
                (FindingCode::SealedTruncated, "were cut off at the end")
            }
            DiffOp::Delete { .. } => (FindingCode::SealedDeleted, "had a record deleted"),
            DiffOp::Replace { .. } => {
                (FindingCode::SealedEdited, "had a record edited or replaced")
            }
        };
        let detail = format!(
            "the sealed records {what}, at record {} of {}",
            lost.start + 1,
            old.len()
        );
        let identity = identity_of_change(lost.start, &old[lost], new.get(gained.start));
        let location = path.location(Some(line_of(present, gained.start)));
        findings.push(Finding::new(code, location, detail, identity));
    }
    findings
}

fn identity_of_change(start: usize, lost: &[Fingerprint], next: Option<&Fingerprint>) -> String {
    let lost: Vec<_> = lost.iter().map(Fingerprint::to_string).collect();
    let next = next.map(Fingerprint::to_string).unwrap_or_default();
    format!("{start} {} {next}", lost.join(" "))
}

/// The line of a record, or the one after the last record.
fn line_of(present: &[CurrentRecord], index: usize) -> usize {
    present.get(index).map_or_else(
        || present.last().map_or(1, |last| last.line + 1),
        |record| record.line,
    )
}
