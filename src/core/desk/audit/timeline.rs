//! The timeline of who did what, from the journal and from RStack's files.
//!
//! An act of rstackctl comes from the journal. Its traces in RStack's files have the same act id,
//! and are left out.

use super::timeline_entry::TimelineEntry;
use std::collections::{HashMap, HashSet};

use crate::core::base::error::Result;
use crate::core::base::js::Date;
use crate::core::base::store::remote::Remote;
use crate::core::base::store::{Problems, RunId, TaskId, WithProblems};
use crate::core::base::words;
use crate::core::calls::Calls;
use crate::core::gate::Proof;
use crate::core::guard::log::Denial;
use crate::core::rstack::kind::Kind;
use crate::core::rstack::provenance::Provenance;
use crate::core::rstack::records::approvals::RecordStatus;
use crate::core::rstack::records::decisions::DecisionStatus;
use crate::core::rstack::records::events;
use crate::core::rstack::records::ledger::{self, LedgerLine, LedgerPhase};
use crate::core::rstack::records::queue::{self, EntryStatus};
use crate::core::rstack::records::request_log::{self, Attempt};
use crate::core::rstack::run::{Run, Snapshot};
use crate::core::trust::journal::{self, Action, Checked, Outcome, Stamp};

/// The timeline of one run or of the whole project, oldest first.
pub fn timeline(
    snapshot: &Snapshot,
    only: Option<&RunId>,
) -> Result<WithProblems<Vec<TimelineEntry>>> {
    let mut problems = Problems::default();
    let mut entries = Vec::new();

    for source in [
        add_journal,
        add_ledger,
        add_request_log,
        add_queue,
        add_calls,
        add_denials,
    ] {
        let found = problems.tolerate(source(snapshot, &mut entries));
        problems.absorb(found.unwrap_or_default());
    }
    entries.extend(
        problems.take(
            snapshot
                .map_runs(&snapshot.run_ids(only)?, run_entries)
                .flatten(),
        ),
    );

    drop_traces(&mut entries);
    let what = |entry: &TimelineEntry| {
        (
            entry.action,
            entry.run_id.clone(),
            entry.target.clone(),
            entry.actor.clone(),
        )
    };
    let logged: HashSet<_> = entries
        .iter()
        .filter(|entry| !entry.is_fallback && entry.outcome == Outcome::Done)
        .map(what)
        .collect();
    entries.retain(|entry| !entry.is_fallback || !logged.contains(&what(entry)));
    entries.retain(|entry| only.is_none_or(|run| entry.run_id.as_deref() == Some(run.as_str())));
    entries.sort_by_key(|entry| entry.ts);
    Ok(WithProblems {
        value: entries,
        problems,
    })
}

/// A remote has only calls, and one that cannot be read must not look empty.
pub fn timeline_of_remote(remote: &Remote) -> Result<WithProblems<Vec<TimelineEntry>>> {
    let mut value = Vec::new();
    let problems = super::call_timeline::timeline(&Calls::OnRemote(remote), &mut value)?;
    Ok(WithProblems { value, problems })
}

fn add_calls(snapshot: &Snapshot, entries: &mut Vec<TimelineEntry>) -> Result<Problems> {
    super::call_timeline::timeline(&Calls::in_project(snapshot.project), entries)
}

fn add_denials(snapshot: &Snapshot, entries: &mut Vec<TimelineEntry>) -> Result<Problems> {
    let path = Denial::log(snapshot.project).path;
    for Denial {
        at,
        agent,
        rule,
        program,
    } in Denial::all(snapshot.project)?
    {
        entries.push(TimelineEntry {
            detail: Some(format!("{program} (rule {rule})")),
            ..TimelineEntry::new(
                &path,
                Some(at),
                Some(agent.name()),
                Action::Deny,
                Outcome::Refused,
            )
        });
    }
    Ok(Problems::default())
}

/// Drop the traces of journalled acts. An act leaves one trace in each file, so a second with the
/// same act id is a copy, and stays.
fn drop_traces(entries: &mut Vec<TimelineEntry>) {
    let mut acts = HashMap::new();
    let mut traces = HashSet::new();
    let mut kept: Vec<TimelineEntry> = Vec::new();
    for entry in entries.drain(..) {
        if let Some(id) = entry.act_id.clone() {
            let act = *acts.entry(id.clone()).or_insert(kept.len());
            if traces.insert((id, entry.path.clone()))
                && let Some(act) = kept.get_mut(act)
                && act.action == entry.action
            {
                // In format 1, only the record held the digest.
                act.sha256 = act.sha256.take().or(entry.sha256);
                continue;
            }
        }
        kept.push(entry);
    }
    *entries = kept;
}

fn add_journal(snapshot: &Snapshot, entries: &mut Vec<TimelineEntry>) -> Result<Problems> {
    let path = journal::path(snapshot.project);
    let lookup = snapshot.own.journal()?;
    path.scan(|line| {
        let Some(checked) = Checked::read(line, snapshot.project.key()) else {
            return false;
        };
        let proof = lookup.proof_of(&checked);
        let journal::Entry {
            seq,
            ts,
            policy,
            act,
            ..
        } = checked.entry;
        if act.outcome == Outcome::Noted {
            return true;
        }
        let mut entry = TimelineEntry::new(&path, Some(ts), act.actor, act.action, act.outcome);
        entry.run_id = act.run_id;
        entry.target = act.target;
        entry.detail = act.detail;
        entry.act_id = act.act_id;
        entry.seq = Some(seq);
        entry.policy_sha256 = policy;
        entry.proof = entry.proof.and(Some(proof));
        entry.told = act.told;
        entry.signed = act.signed;
        if let Some(answer) = act.answer {
            entry.sha256 = answer.sha256.map(String::from);
            let mut also = Vec::new();
            entry.evidence_sha256 = answer.evidence.as_ref().map(|pins| pins.sha256);
            if let Some(code) = act
                .seal
                .and_then(|seal| seal.code)
                .filter(|_| answer.evidence.is_some_and(|pins| pins.code.is_some()))
            {
                entry.commit = code.commit;
                also.extend((code.uncommitted > 0).then(|| {
                    format!(
                        "with {}",
                        words::count(code.uncommitted, "uncommitted file")
                    )
                }));
            }
            if answer.is_unrecorded {
                also.push("one approval among several".to_owned());
            }
            if let Some(until) = answer.standing_until {
                also.push(format!("stands for its like until {until}"));
            }
            if !answer.reworks.is_empty() {
                also.push(format!("sent back {}", TaskId::join(&answer.reworks)));
            }
            if entry.told.is_none()
                && let Some(words) = answer.words
            {
                also.push(format!("for the agent: {words}"));
            }
            entry.detail = entry
                .detail
                .into_iter()
                .chain(also)
                .reduce(|all, part| format!("{all}; {part}"));
            if let Some(name) = answer.countersigns {
                let comment = entry
                    .detail
                    .map(|comment| format!(": {comment}"))
                    .unwrap_or_default();
                entry.detail = Some(format!(
                    "countersigned what was recorded as from {name}{comment}"
                ));
            }
        }
        entries.push(entry);
        true
    })
}

fn add_ledger(snapshot: &Snapshot, entries: &mut Vec<TimelineEntry>) -> Result<Problems> {
    let project = snapshot.project;
    let path = ledger::path(project);
    path.scan_for(&[], |line: LedgerLine, _| {
        let outcome = match (*line.phase, line.outcome.as_deref()) {
            (Some(LedgerPhase::Completed), _) => Outcome::Done,
            (Some(LedgerPhase::Failed), Some("approval_required")) => Outcome::Requested,
            (Some(LedgerPhase::Failed), Some("interrupted")) => Outcome::Interrupted,
            (Some(LedgerPhase::Failed | LedgerPhase::Denied), _) => Outcome::Refused,
            (Some(LedgerPhase::Started) | None, _) => return,
        };
        // The Hub refuses a bad token before it reads which action was meant.
        let action = ledger::action(line.action.as_deref().unwrap_or_default());
        let entry = TimelineEntry {
            detail: line.explanation(),
            ..TimelineEntry::new(&path, line.time(), line.actor.0, action, outcome)
        };
        entries.push(TimelineEntry {
            proof: entry.proof.map(|none| {
                if line.source.is_none() {
                    Proof::Hub
                } else {
                    none
                }
            }),
            run_id: line.run_id.0,
            target: line.stage_id.0,
            act_id: line.act_id.0,
            ..entry
        });
    })
}

fn add_request_log(snapshot: &Snapshot, entries: &mut Vec<TimelineEntry>) -> Result<Problems> {
    let project = snapshot.project;
    let path = request_log::path(project);
    path.scan_for(&[], |attempt: Attempt, _| {
        let id = attempt.id.as_deref().unwrap_or_default();
        let (run, target) = match queue::parse_gate_id(id) {
            Some((run, artifact)) => (Some(run.to_string()), artifact.into_owned()),
            None => match Kind::from_queue_id(id) {
                Some(kind) => (
                    kind.restore_target().map(|(run, _)| run.to_string()),
                    kind.artifact(),
                ),
                None => (attempt.run_id.clone(), id.to_owned()),
            },
        };
        let is_answer = attempt.kind.is_none();
        // A run's own records tell of its approvals.
        if attempt.succeeded()
            && !attempt.is_decision()
            && !(is_answer && Kind::parse(&target).is_queue_only())
        {
            return;
        }
        let outcome = if attempt.succeeded() {
            Outcome::Done
        } else {
            Outcome::Refused
        };
        let entry = TimelineEntry::new(
            &path,
            Date::parse(&attempt.ts).time(),
            attempt.resolved_by,
            answer_named(attempt.decision.as_deref()),
            outcome,
        );
        let target = Some(target).filter(|target| !target.is_empty());
        entries.push(TimelineEntry {
            proof: entry.proof.map(|none| {
                if attempt.source.is_none() {
                    Proof::Hub
                } else {
                    none
                }
            }),
            run_id: run,
            target,
            detail: attempt.reason,
            ..entry.stamped(attempt.stamp)
        });
    })
}

fn add_queue(snapshot: &Snapshot, entries: &mut Vec<TimelineEntry>) -> Result<Problems> {
    let project = snapshot.project;
    let queue = queue::read(project, &[])?;
    for entry in queue
        .value
        .into_iter()
        .filter(|entry| Kind::parse(entry.artifact()).is_queue_only())
    {
        let action = match entry.status() {
            EntryStatus::Approved | EntryStatus::Consumed => Action::Approve,
            EntryStatus::Rejected => Action::Reject,
            _ => continue,
        };
        let answer = TimelineEntry::new(
            &queue::path(project),
            entry.resolved_at(),
            entry.resolved_by.0.clone(),
            action,
            Outcome::Done,
        )
        .stamped(entry.stamp());
        entries.push(TimelineEntry {
            detail: entry.comment().map(String::from),
            proof: Some(Provenance::for_queue_entry(snapshot, &entry).proof),
            target: entry.artifact.0,
            is_fallback: true,
            ..answer
        });
    }
    Ok(queue.problems)
}

fn run_entries(run: &Run) -> Vec<TimelineEntry> {
    let mut entries = Vec::new();
    add_records(run, &mut entries);
    add_events(run, &mut entries);
    add_decisions(run, &mut entries);
    for entry in &mut entries {
        entry.run_id = Some(run.id.to_string());
    }
    entries
}

fn add_records(run: &Run, entries: &mut Vec<TimelineEntry>) {
    for (path, record) in run
        .records()
        .iter()
        .flat_map(|records| records.all.iter().map(|record| (&records.path, record)))
    {
        let action = match record.status() {
            Some(RecordStatus::Approved) => Action::Approve,
            Some(RecordStatus::Rejected) => Action::Reject,
            _ => continue,
        };
        let (outcome, detail) = if record.failures.is_empty() {
            (Outcome::Done, record.comments().map(String::from))
        } else {
            (
                Outcome::Refused,
                Some(format!(
                    "the record fails the audit: {}",
                    record.why_invalid()
                )),
            )
        };
        let entry = TimelineEntry::new(
            path,
            record.time(),
            record.approver().map(String::from),
            action,
            outcome,
        );
        let provenance = Provenance::for_record(run, record);
        let proof = provenance.writers_proof();
        let is_own = provenance.answer_entry.is_some() && proof != Proof::None;
        let is_journalled = |stamp: &Stamp| {
            is_own
                || run.journal_view().is_ok_and(|known| {
                    known.acts.get(&stamp.act_id).is_some_and(|act| {
                        act.proof == Proof::None && record.artifact() == Some(&act.target)
                    })
                })
        };
        entries.push(TimelineEntry {
            proof: entry.proof.and(Some(proof)),
            sha256: record.seen_sha256().map(String::from),
            act_id: record
                .stamp()
                .filter(is_journalled)
                .map(|stamp| stamp.act_id),
            target: record.artifact().map(String::from),
            detail,
            ..entry
        });
    }
}

fn add_events(run: &Run, entries: &mut Vec<TimelineEntry>) {
    let decisions = run.decisions().ok();
    let path = events::path(&run.dir);
    let wanted = |kind: &[u8]| {
        matches!(
            kind,
            b"decision_resolved"
                | b"approval_refused_unauthenticated"
                | b"stage_checkpoint_reverted"
        )
    };
    // Reading the history is what reports a log that cannot be read.
    let _ = run.history().and_then(|_| {
        events::scan(&run.dir, wanted, |event| {
            let fields = event.fields();
            let (actor, action, outcome, target, detail) = match event.kind() {
                "decision_resolved" => {
                    let current = fields
                        .text("decision_id")
                        .and_then(|id| decisions?.get(&id))
                        .filter(|now| {
                            Some(&now.resolved_by) == fields.text("resolved_by").as_ref()
                        });
                    (
                        "resolved_by",
                        answer_named(fields.text("status").as_deref()),
                        Outcome::Done,
                        "decision_id",
                        current.map(|now| now.resolution.clone()),
                    )
                }
                "stage_checkpoint_reverted" => (
                    "actor",
                    Action::Restore,
                    Outcome::Done,
                    "stage_id",
                    Some("by sdlc_rollback, which asks for no approval".to_owned()),
                ),
                // The name is only the agent's word, so the entry has no actor.
                _ => ("", Action::Approve, Outcome::Refused, "artifact", Some(format!(
                    "an agent tried this in the name of {}, and the policy requires an authenticated principal",
                    fields.text("requested_by").unwrap_or_default()
                ))),
            };
            let entry =
                TimelineEntry::new(&path, event.time(), fields.text(actor), action, outcome);
            entries.push(TimelineEntry {
                target: fields.text(target),
                detail,
                act_id: fields.text("act_id"),
                ..entry
            });
        })
    });
}

fn add_decisions(run: &Run, entries: &mut Vec<TimelineEntry>) {
    for (path, decision) in run
        .decisions()
        .iter()
        .flat_map(|file| file.all.iter().map(|decision| (&file.path, decision)))
        .filter(|(_, decision)| !decision.is_pending())
    {
        let action = if decision.status == DecisionStatus::Waived {
            Action::Waive
        } else {
            Action::Resolve
        };
        let entry = TimelineEntry::new(
            path,
            decision.closed_at(),
            Some(decision.resolved_by.clone()),
            action,
            Outcome::Done,
        )
        .stamped(decision.stamp.clone());
        entries.push(TimelineEntry {
            target: Some(decision.decision_id.clone()),
            detail: Some(decision.resolution.clone()),
            proof: Provenance::for_decision(run, decision).map(|provenance| provenance.proof),
            is_fallback: true,
            ..entry
        });
    }
}

fn answer_named(status: Option<&str>) -> Action {
    match status {
        Some("approved") => Action::Approve,
        Some("rejected") => Action::Reject,
        Some("resolved") => Action::Resolve,
        Some("waived") => Action::Waive,
        _ => Action::Unknown,
    }
}
