//! The lines with which a cockpit action starts and ends, in the ledger and the journal.

use crate::core::base::error::{Error, Result};
use serde::Serialize;

use super::keys::KeyTarget;
use crate::core::base::store::json::{self, Lenient};
use crate::core::base::store::{Project, RunId};
use crate::core::base::time::Time;
use crate::core::rstack::records::SOURCE;
use crate::core::rstack::records::ledger::{IdempotencyKey, LedgerLine, LedgerPhase};
use crate::core::rstack::writes::RStackWrite;
use crate::core::trust::change::{Commit, Subject, Write};
use crate::core::trust::journal::{Act, Outcome, Stamp};

pub struct LedgerEnding {
    line: LedgerLine,
    act: Act,
    target: KeyTarget,
    clock: fn() -> Time,
}

/// A stored result. It has the Hub's fields too, since the Hub may be the one to replay it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct StoredResult<'a, R> {
    ok: bool,
    action: &'a str,
    run_id: &'a RunId,
    #[serde(skip_serializing_if = "Option::is_none")]
    stage_id: Option<&'a str>,
    outcome: &'a str,
    actor: &'a str,
    detail: &'a str,
    #[serde(flatten)]
    report: &'a R,
}

impl LedgerEnding {
    /// Begin the act, and store what ends it if its process dies.
    pub(super) fn begin(
        commit: &mut Commit,
        subject: Subject,
        target: &KeyTarget,
        key: &IdempotencyKey,
    ) -> Result<Self> {
        let project = commit.project;
        let stamp = commit.begin(subject.clone())?;
        let line = LedgerLine {
            idempotency_key: Lenient::new(key.as_str()),
            ..ledger_line(
                project,
                target.action,
                &subject,
                commit.actor.name(),
                &stamp,
            )
        };
        let act = commit.act(Outcome::Interrupted, Some("its process died".to_owned()));
        let ending = Self {
            line,
            act,
            target: target.clone(),
            clock: project.env.clock,
        };
        commit.hold_key(
            key.as_str(),
            vec![
                ending.end_key(&ending.line.clone().interrupted()),
                Write::entry(ending.act.clone()),
            ],
        )?;
        Ok(ending)
    }

    pub(super) fn started(&self) -> String {
        json::compact(&LedgerLine {
            phase: Lenient::new(LedgerPhase::Started),
            ..self.line.clone()
        })
    }

    /// An action's last writes.
    pub fn writes<R: Serialize>(&self, performed: &ActionResult<R>) -> Vec<Write> {
        let ActionResult {
            report,
            outcome,
            summary,
            error,
        } = performed;
        let mut line = LedgerLine {
            ts: Lenient::new((self.clock)().to_string()),
            detail: Lenient::new(summary),
            ..self.line.clone()
        };
        if let Some(error) = error {
            line.phase = Lenient::new(LedgerPhase::Failed);
            line.outcome = Lenient::new(json::word(&error.code()));
        } else {
            let KeyTarget { action, run, part } = &self.target;
            let actor = self.line.actor.as_deref().unwrap_or_default();
            let stored = StoredResult {
                ok: true,
                action,
                run_id: run,
                stage_id: part.as_deref(),
                outcome: "accepted",
                actor,
                detail: summary,
                report,
            };
            line.result = serde_json::value::to_raw_value(&stored).ok();
            line.phase = Lenient::new(LedgerPhase::Completed);
            line.outcome = Lenient::new("accepted");
        }
        vec![
            self.end_key(&line),
            Write::entry(Act {
                outcome: *outcome,
                detail: Some(summary.clone()),
                ..self.act.clone()
            }),
        ]
    }

    fn end_key(&self, line: &LedgerLine) -> Write {
        RStackWrite::EndKey {
            key: line.idempotency_key.0.clone().unwrap_or_default(),
            act_id: line.act_id.0.clone().unwrap_or_default(),
            line: json::compact(line),
        }
        .into()
    }
}

pub fn ledger_line(
    project: &Project,
    action: &str,
    subject: &Subject,
    actor: &str,
    stamp: &Stamp,
) -> LedgerLine {
    LedgerLine {
        ts: Lenient::new(project.now().to_string()),
        action: Lenient::new(action),
        run_id: Lenient(subject.run.clone()),
        stage_id: Lenient(subject.target.clone()),
        actor: Lenient::new(actor),
        source: Lenient::new(SOURCE),
        act_id: Lenient::new(&stamp.act_id),
        journal_head: Lenient::new(&stamp.journal_head),
        ..LedgerLine::default()
    }
}

pub struct ActionResult<R> {
    pub report: R,
    pub outcome: Outcome,
    /// One line for the logs.
    pub summary: String,
    /// Why the action did not complete. Its key can then be used again.
    pub error: Option<Error>,
}
