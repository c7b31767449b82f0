//! What a journal entry commits to: the cockpit ledger, the operators, and a run's approvals and
//! decisions.

use std::io::{BufWriter, Write};

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::Envelope;
use crate::core::error::Result;
use crate::core::records::approvals::Record;
use crate::core::records::decisions::Decision;
use crate::core::records::ledger;
use crate::core::run::Run;
use crate::core::store::{Line, Problems, Project, ProjectPath, Reading, RunId};
use crate::core::{digest, js};

/// The name under which amendments refer to `operators.json`.
pub const OPERATORS_FACT: &str = "operators";
/// The fingerprint of something that does not exist.
pub const ABSENT: &str = "absent";
/// A fingerprint and its line feed.
const INDEX_LINE_BYTES: usize = 33;

/// A part is absent when its file could not be read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Seal {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ledger: Option<LedgerSeal>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operators: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<RunSeal>,
}

/// The ledger's records `from..to`, which earlier entries had not yet sealed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LedgerSeal {
    pub from: usize,
    pub to: usize,
    /// Of their fingerprints, each followed by a line feed.
    pub sha256: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunSeal {
    pub id: String,
    /// The fingerprint of each record, in order.
    pub approvals: Option<Vec<String>>,
    pub decisions: Option<Vec<SealedDecision>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SealedDecision {
    pub id: String,
    /// The fingerprint, once it is closed.
    pub closed: Option<String>,
}

impl Seal {
    /// The project-wide parts. `afresh` starts the ledger's seal again from its first line.
    pub fn of_project(project: &Project, afresh: bool) -> Reading<Self> {
        let mut problems = Problems::default();
        let from = if afresh {
            Ok(0)
        } else {
            sealed_ledger_length(project)
        };
        let ledger = problems.tolerate(from.and_then(|from| seal_ledger(project, from)));
        let operators = problems.tolerate(operators_fingerprint(project));
        Reading {
            value: Self {
                ledger,
                operators,
                run: None,
            },
            problems,
        }
    }
}

impl RunSeal {
    pub fn of(run: &Run) -> Self {
        let seal = |decision: &Decision| SealedDecision {
            id: decision.decision_id.clone(),
            closed: (!decision.is_pending()).then(|| decision_fingerprint(decision)),
        };
        let records = run.records().ok().filter(|records| !records.misshapen);
        Self {
            id: run.id.to_string(),
            approvals: records.map(|records| records.all.iter().map(Record::fingerprint).collect()),
            decisions: run
                .decisions()
                .ok()
                .map(|decisions| decisions.all.iter().map(seal).collect()),
        }
    }
}

pub fn operators_path(project: &Project) -> ProjectPath {
    project.ctl("operators.json")
}

pub fn operators_fingerprint(project: &Project) -> Result<String> {
    let stored = operators_path(project).read_json::<Value>()?;
    Ok(stored.map_or_else(
        || ABSENT.to_owned(),
        |stored| digest::fingerprint(js::canonical(&stored.value)),
    ))
}

/// The name under which amendments refer to a decision.
pub fn decision_fact(run: &RunId, decision_id: &str) -> String {
    format!("decision:{run}:{decision_id}")
}

/// Covers each of RStack's fields as RStack reads it, so that it outlasts a rewrite of the file.
pub fn decision_fingerprint(decision: &Decision) -> String {
    digest::fingerprint(js::canonical(&json!(decision)))
}

/// The fingerprints that a decision may have had before RStack made up a missing question or time
/// for it.
pub fn fingerprints_before_rewrite(decision: &Decision) -> impl Iterator<Item = String> {
    let times = [
        (decision.created_at, decision.updated_at),
        (None, decision.updated_at),
        (None, None),
    ];
    [decision.question.as_str(), ""]
        .into_iter()
        .flat_map(move |question| {
            times.into_iter().map(move |(created_at, updated_at)| {
                decision_fingerprint(&Decision {
                    question: question.to_owned(),
                    created_at,
                    updated_at,
                    ..decision.clone()
                })
            })
        })
}

/// Each sealed ledger record's fingerprint, one a line. It only helps to say which line was
/// changed: the proof is in the journal.
pub fn ledger_index_path(project: &Project) -> ProjectPath {
    project.ctl("ledger-index.v1")
}

/// Whether a ledger line is complete. The last one may still be being written.
pub fn is_whole(line: Line) -> bool {
    line.terminated || line.parse::<IgnoredAny>().is_some()
}

fn sealed_ledger_length(project: &Project) -> Result<usize> {
    let sealed = |line: Line| Some(Envelope::read(line)?.1.act.seal?.ledger?.to);
    Ok(super::path(project).find_last(sealed)?.unwrap_or(0))
}

fn seal_ledger(project: &Project, from: usize) -> Result<LedgerSeal> {
    let index_path = ledger_index_path(project);
    let (mut count, mut hasher) = (0, Sha256::new());
    let (mut index, mut written) = (None, Ok(()));
    ledger::path(project).scan(|line| {
        count += usize::from(is_whole(line));
        if count > from && is_whole(line) {
            let mut entry = [b'\n'; INDEX_LINE_BYTES];
            entry[..INDEX_LINE_BYTES - 1]
                .copy_from_slice(&digest::fingerprint_digits(line.bytes()));
            hasher.update(entry);
            if let (Ok(index), Ok(())) = (
                index.get_or_insert_with(|| open_index(&index_path, from)),
                &written,
            ) {
                written = index.write_all(&entry);
            }
        }
        true
    })?;
    // Without its index, a finding only names the changed lines less exactly.
    if let (Some(Ok(mut index)), Ok(())) = (index, written) {
        let _ = index.flush();
    }
    Ok(LedgerSeal {
        from,
        to: count.max(from),
        sha256: hex::encode(hasher.finalize()),
    })
}

fn open_index(path: &ProjectPath, sealed: usize) -> Result<BufWriter<std::fs::File>> {
    path.modify("write", |_| {
        let file = path.open_to_append()?;
        file.set_len((sealed * INDEX_LINE_BYTES) as u64)?;
        Ok(BufWriter::with_capacity(64 * 1024, file))
    })
}
