//! RStack's checks on a run's approval records, made now and merged with what RStack logged
//! earlier.

use schemars::JsonSchema;
use serde::Serialize;

use super::finding::{Finding, FindingCode};
use crate::core::error::{Location, Result};
use crate::core::gate::{Kind, State};
use crate::core::js;
use crate::core::records::approvals::{Check, Poison, Record, RecordStatus, Records};
use crate::core::records::events;
use crate::core::run::Run;
use crate::core::store::{RunId, json};
use crate::core::time::Time;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct RunAudit {
    pub run_id: RunId,
    /// The artifacts that the gate accepts.
    pub trusted: Vec<String>,
    pub rejected: Vec<RejectedRecord>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct RejectedRecord {
    /// Its place in `approvals.json`, counted from 0.
    pub index: usize,
    pub checks: Vec<Check>,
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
    let findings = findings.collect();
    let records = run.records().ok();
    let is_trusted = |artifact: &&str| run.trusted(artifact).is_ok_and(|trusted| trusted.is_some());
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
            .map(|record| RejectedRecord {
                index: record.index,
                checks: record.failures.clone(),
            })
            .collect(),
    };
    (audit, findings)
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
    let reject = |record: &Record, code, reason: String, issues| Rejection {
        run_id: run.id.clone(),
        artifact: record.artifact().map(String::from),
        record_id: record.id().map(String::from),
        status: record.claimed_status(),
        code,
        reason,
        issues,
        logged_at: None,
        source: records.path.location(Some(record.line)),
        identity: format!("{} {}", record.index, record.fingerprint()),
    };
    let invalid = records
        .all
        .iter()
        .filter(|record| !record.failures.is_empty());
    let mut rejections: Vec<_> = invalid
        .map(|record| {
            reject(
                record,
                FindingCode::RecordInvalid,
                record.why_invalid(),
                record.issues(),
            )
        })
        .collect();
    for artifact in records.artifacts() {
        if let Some(poison) = records.poison(artifact) {
            let (code, check) = match poison {
                Poison::Replay(_) => (FindingCode::RecordReplayed, "approval_no_replay"),
                Poison::Ordering(_) | Poison::UnreadableTime(_) => {
                    (FindingCode::RecordOutOfOrder, "approval_ordering_sane")
                }
            };
            rejections.push(reject(
                poison.record(),
                code,
                poison.explain(),
                vec![format!("{check}: {}", poison.explain())],
            ));
        }
        if let Ok(State::Changed(_)) = run.gate(artifact)
            && let Some(record) = records.latest(artifact)
        {
            let now = run.digest(artifact).ok().flatten();
            let issue = format!(
                "approved {}, now {}",
                record.artifact_sha256().unwrap_or_default(),
                now.map_or("no file".to_owned(), String::from)
            );
            let changed = reject(
                record,
                FindingCode::ArtifactChanged,
                "the file has changed since it was approved".to_owned(),
                vec![issue.clone()],
            );
            rejections.push(Rejection {
                identity: issue,
                ..changed
            });
        }
        if let Some(record) = revived(run, records, artifact) {
            let reason =
                "the events show that this override was used, but its CONSUMED record is missing"
                    .to_owned();
            rejections.push(reject(
                record,
                FindingCode::OverrideRevived,
                reason,
                vec!["RStack would accept it a second time".to_owned()],
            ));
        }
    }
    rejections
}

/// The override that was spent last, if no record after it says so.
fn revived<'r>(run: &Run, records: &'r Records, artifact: &str) -> Option<&'r Record> {
    let history = run
        .history()
        .ok()
        .filter(|_| matches!(Kind::of(artifact), Kind::Override(_)))?;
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
    let path = events::path(&run.dir);
    events::scan(
        &run.dir,
        |kind| kind == b"approval_audit_failed",
        |event| {
            let fields = event.fields();
            let [record_id, artifact, status] =
                ["record_id", "artifact", "status"].map(|key| fields.text(key));
            let same = |ours: &Option<String>, logged: &Option<String>| {
                js::cut(ours.as_deref().unwrap_or_default(), 200)
                    == logged.as_deref().unwrap_or_default()
            };
            let is_it = |known: &&mut Rejection| {
                same(&known.record_id, &record_id)
                    && same(&known.artifact, &artifact)
                    && same(&known.status, &status)
            };
            if let Some(known) = rejections.iter_mut().find(is_it) {
                known.logged_at = known.logged_at.or(event.time());
                return;
            }
            rejections.push(Rejection {
                run_id: run.id.clone(),
                code: FindingCode::RejectionLogged,
                reason:
                    "RStack rejected this record; it is gone now, or passes the checks that can \
                be made here"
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
