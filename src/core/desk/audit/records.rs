//! RStack's checks on a run's approval records, made now and merged with what RStack logged
//! earlier.

use std::collections::{HashMap, HashSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::finding::{Finding, FindingCode};
use crate::core::base::error::{Location, Result};
use crate::core::base::js;
use crate::core::base::store::{RunId, json};
use crate::core::base::time::{MINUTE, Time};
use crate::core::gate::State;
use crate::core::rstack::kind::Kind;
use crate::core::rstack::records::approvals::{Poison, Record, RecordCheck, RecordStatus, Records};
use crate::core::rstack::records::events;
use crate::core::rstack::run::Run;

/// The most invalid records of one run that are listed. A file of junk can hold 25 times as many.
const LISTED: usize = 10_000;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct RunAudit {
    pub run_id: RunId,
    /// The artifacts that the gate accepts.
    pub trusted: Vec<String>,
    pub rejected: Vec<RejectedRecord>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct RejectedRecord {
    /// The record's index in `approvals.json`, counted from 0.
    pub index: usize,
    pub checks: Vec<RecordCheck>,
}

/// A record that does not count, whatever it claims.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Rejection {
    pub run_id: RunId,
    pub artifact: Option<String>,
    pub record_id: Option<String>,
    /// The status that the record claims.
    pub status: Option<String>,
    pub code: FindingCode,
    pub reason: String,
    pub issues: Vec<String>,
    /// When RStack logged that it rejected this record, if it has.
    pub logged_at: Option<Time>,
    pub source: Location,
    #[serde(skip)]
    identity: String,
}

pub(super) fn audit(run: &Run) -> (RunAudit, Vec<Finding>) {
    run.read_all();
    let findings = rejections(run).into_iter().map(|rejection| {
        let detail = format!(
            "{}: {}",
            rejection.artifact.as_deref().unwrap_or("a record"),
            rejection.reason
        );
        Finding::new(rejection.code, rejection.source, detail, rejection.identity)
    });
    let mut findings: Vec<_> = findings.collect();
    findings.extend(copied_stamps(run));
    let records = run.records().ok();
    let is_trusted = |artifact: &&str| run.records_approve(artifact).unwrap_or(false);
    let invalid = records
        .iter()
        .flat_map(|records| &records.all)
        .filter(|record| !record.failures.is_empty());
    let audit = RunAudit {
        run_id: run.id.clone(),
        trusted: records
            .iter()
            .flat_map(|records| records.artifacts())
            .filter(is_trusted)
            .map(String::from)
            .collect(),
        rejected: invalid
            .take(LISTED)
            .map(|record| RejectedRecord {
                index: record.index,
                checks: record.failures.clone(),
            })
            .collect(),
    };
    (audit, findings)
}

/// The records that borrow an act's id, in order to pass for its work.
fn copied_stamps(run: &Run) -> Vec<Finding> {
    let (Ok(records), Ok(known)) = (run.records(), run.journal_view()) else {
        return Vec::new();
    };
    let written: HashSet<_> = records
        .all
        .iter()
        .filter(|record| known.entry_for(record).is_some())
        .filter_map(Record::stamp)
        .map(|stamp| stamp.act_id)
        .collect();
    let is_copy = |record: &&Record| {
        known.entry_for(record).is_none()
            && record
                .stamp()
                .is_some_and(|stamp| written.contains(&stamp.act_id))
    };
    let finding = |record: &Record| {
        let detail = format!(
            "{}: the record carries the act id of another",
            record.artifact().unwrap_or("a record")
        );
        Finding::new(
            FindingCode::RecordCopied,
            records.path.location(Some(record.line)),
            detail,
            record.fingerprint(),
        )
    };
    records
        .all
        .iter()
        .filter(is_copy)
        .take(LISTED)
        .map(finding)
        .collect()
}

pub fn rejections(run: &Run) -> Vec<Rejection> {
    // Events first: a claim writes its CONSUMED record before the event that calls for it.
    let history = run.history();
    let mut rejections = run
        .records()
        .map(|records| computed(run, records))
        .unwrap_or_default();
    if history.is_ok_and(|history| !history.audit_failures.is_empty()) {
        // The log was read a moment ago, and any error was met then.
        let _ = merge_logged(run, &mut rejections);
    }
    rejections
}

fn computed(run: &Run, records: &Records) -> Vec<Rejection> {
    let reject = |record: &Record, code, reason: &str, issues| Rejection {
        run_id: run.id.clone(),
        artifact: record.artifact().map(String::from),
        record_id: record.id().map(String::from),
        status: record.claimed_status(),
        code,
        reason: reason.to_owned(),
        issues,
        logged_at: None,
        source: records.path.location(Some(record.line)),
        identity: format!("{} {}", record.index, record.fingerprint()),
    };
    let mut rejections = Vec::new();
    let invalid = records
        .all
        .iter()
        .filter(|record| !record.failures.is_empty());
    for record in invalid.take(LISTED) {
        let code = FindingCode::RecordInvalid;
        rejections.push(reject(record, code, &record.why_invalid(), record.issues()));
    }
    for artifact in records.artifacts() {
        if let Some(poison) = records.poison(artifact)
            && !is_skewed_marker(records, poison)
        {
            let (code, check) = check_failed_by(poison);
            let reason = poison.explain();
            let issues = vec![format!("{check}: {reason}")];
            rejections.push(reject(poison.record(), code, &reason, issues));
        }
        if let Ok(State::Changed(_)) = run.gate(artifact)
            && let Some(record) = records.latest(artifact)
        {
            let then = record.artifact_sha256().unwrap_or_default();
            let now = run.digest(artifact).ok().flatten();
            let now = now.map_or("no file".to_owned(), String::from);
            let issue = format!("approved {then}, now {now}");
            let reason = "the file has changed since it was approved";
            rejections.push(Rejection {
                identity: issue.clone(),
                ..reject(record, FindingCode::ArtifactChanged, reason, vec![issue])
            });
        }
        if let Some(record) = revived(run, records, artifact) {
            let reason =
                "the events show that this override was used, but its CONSUMED record is missing";
            let issues = vec!["RStack would accept it a second time".to_owned()];
            rejections.push(reject(record, FindingCode::OverrideRevived, reason, issues));
        }
    }
    rejections
}

/// The finding's code for a poisoned history, and the name of RStack's check.
fn check_failed_by(poison: Poison) -> (FindingCode, &'static str) {
    match poison {
        Poison::Replay(_) => (FindingCode::RecordReplayed, "approval_no_replay"),
        Poison::Ordering(_) | Poison::UnreadableTime(_) => {
            (FindingCode::RecordOutOfOrder, "approval_ordering_sane")
        }
    }
}

/// Whether the history is out of order only because the harness dated a `CONSUMED` record by a
/// slower clock. That shuts the gate, but is not tampering.
fn is_skewed_marker(records: &Records, poison: Poison) -> bool {
    let Poison::Ordering(marker) = poison else {
        return false;
    };
    let earlier = records
        .history(marker.artifact().unwrap_or_default())
        .take_while(|record| record.index < marker.index)
        .filter_map(Record::time)
        .max();
    marker.status() == Some(RecordStatus::Consumed)
        && earlier
            .zip(marker.time())
            .is_some_and(|(earlier, own)| earlier.since(own) <= 15 * MINUTE)
}

/// The override that was spent last, if no record after it says so.
fn revived<'r>(run: &Run, records: &'r Records, artifact: &str) -> Option<&'r Record> {
    if !matches!(Kind::parse(artifact), Kind::Override(_)) {
        return None;
    }
    let history = run.history().ok()?;
    let own: Vec<_> = records.history(artifact).collect();
    let spent = own
        .iter()
        .rposition(|record| record.says_approved() && history.has_spent(record))?;
    (!own[spent..]
        .iter()
        .any(|record| record.status() == Some(RecordStatus::Consumed)))
    .then_some(own[spent])
}

fn merge_logged(run: &Run, rejections: &mut Vec<Rejection>) -> Result<()> {
    let cut = |part: &Option<String>| js::cut(part.as_deref().unwrap_or_default(), 200).to_owned();
    let mut known: HashMap<_, _> = rejections
        .iter()
        .enumerate()
        .rev()
        .map(|(index, own)| ([&own.record_id, &own.artifact, &own.status].map(cut), index))
        .collect();
    let path = events::path(&run.dir);
    events::scan(
        &run.dir,
        |kind| kind == b"approval_audit_failed",
        |event| {
            let fields = event.fields();
            let [record_id, artifact, status] =
                ["record_id", "artifact", "status"].map(|key| fields.text(key));
            let index = *known
                .entry([&record_id, &artifact, &status].map(cut))
                .or_insert(rejections.len());
            if let Some(own) = rejections.get_mut(index) {
                own.logged_at = own.logged_at.or(event.time());
                return;
            }
            rejections.push(Rejection {
                run_id: run.id.clone(),
                code: FindingCode::RejectionLogged,
                reason: "RStack rejected this record; it is gone now, or passes the checks that \
                         can be made here"
                    .to_owned(),
                issues: fields.texts("issues"),
                logged_at: event.time(),
                source: path.location(event.line_number()),
                identity: json::compact(&[&record_id, &artifact, &status]),
                artifact,
                record_id,
                status,
            });
        },
    )?;
    Ok(())
}
