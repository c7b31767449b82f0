//! The lines of `audit log` that come from the calls' own files.

use std::collections::HashMap;

use super::TimelineEntry;
use super::timeline_entry::CallFacts;
use crate::core::base::error::Result;
use crate::core::base::store::Problems;
use crate::core::base::time::Time;
use crate::core::calls::{self, CallAnswer, CallLog, Calls, EvaluatedCall, Note};
use crate::core::gate;
use crate::core::trust::journal::{Action, Outcome};

/// What callers did, and the answers that are not in the journal.
pub(super) fn timeline(calls: &Calls, entries: &mut Vec<TimelineEntry>) -> Result<Problems> {
    let mut problems = Problems::default();
    let unreadable = calls.store().each(&mut |log| {
        let evaluated = problems.tolerate(EvaluatedCall::for_display(calls, log.clone()));
        let was_approved = evaluated
            .as_ref()
            .map(|call| call.still_needed() == 0 && call.ignored_rejection().is_none());
        let first = entries.len();
        let facts = (matches!(calls, Calls::OnRemote(_)) || log.request.title.is_some())
            .then(|| CallFacts::new(&log, evaluated.as_ref()));
        entries.extend(call_entries(&log, was_approved, calls.now()));
        if let Some(call) = evaluated {
            entries.extend(
                call.answers
                    .iter()
                    .filter(|answer| !answer.is_journalled)
                    .map(|answer| statement_entry(&call.log, answer)),
            );
        }
        for entry in &mut entries[first..] {
            entry.call = facts.clone();
            entry.commit = log.request.call.work.commit().cloned();
        }
    })?;
    problems.absorb(unreadable);
    mark_askers(entries);
    Ok(problems)
}

/// Mark each approval that a call's own asker gave. An operator's are among the entries already, from the journal.
fn mark_askers(entries: &mut [TimelineEntry]) {
    let mut askers = HashMap::new();
    for entry in entries
        .iter()
        .filter(|entry| entry.action == Action::Request && entry.run_id.is_none())
    {
        askers.insert(
            entry.target.clone(),
            entry.actor.clone().unwrap_or_default(),
        );
    }
    for entry in entries
        .iter_mut()
        .filter(|entry| entry.action == Action::Approve && entry.run_id.is_none())
    {
        entry.by_asker = entry
            .actor
            .as_ref()
            .zip(askers.get(&entry.target))
            .is_some_and(|(name, asker)| gate::is_excluded_by(name, asker));
    }
}

/// What happened to a call, apart from its answers.
pub(super) fn call_entries(
    log: &CallLog,
    was_approved: Option<bool>,
    now: Time,
) -> Vec<TimelineEntry> {
    let request = &log.request;
    let mut entries = Vec::new();
    let mut add = |ts, actor: Option<&String>, action, outcome, detail: &str| {
        entries.push(TimelineEntry {
            target: Some(log.id.artifact()),
            sha256: Some(log.sha256.to_string()),
            detail: Some(detail.to_owned()),
            proof: None,
            ..TimelineEntry::new(&log.source.path, Some(ts), actor.cloned(), action, outcome)
        });
    };
    add(
        request.asked_at,
        Some(&request.by),
        Action::Request,
        Outcome::Requested,
        &request.summary(),
    );
    let has_start = log
        .notes
        .iter()
        .any(|note| matches!(note, Note::Used { .. }));
    for note in &log.notes {
        match note {
            Note::Used { by, at, .. } => {
                let ending = how_it_ran(log, was_approved);
                add(*at, Some(by), Action::Run, Outcome::Done, &ending);
            }
            // What has ended was started, even if the note of that is lost.
            Note::Ended { at, .. } if !has_start => {
                let ending = how_it_ran(log, was_approved);
                add(*at, None, Action::Run, Outcome::Done, &ending);
            }
            Note::Overtaken { at } => add(
                *at,
                None,
                Action::Withdraw,
                Outcome::Noted,
                "a later call of its title ran first",
            ),
            Note::Withdrawn { by, at } => {
                add(*at, Some(by), Action::Withdraw, Outcome::Done, NOT_RUN)
            }
            _ => {}
        }
    }
    if log.closing().is_none() && request.expires_at <= now {
        add(
            request.expires_at,
            None,
            Action::Expire,
            Outcome::Noted,
            NOT_RUN,
        );
    }
    entries
}

pub(super) fn how_it_ran(log: &CallLog, was_approved: Option<bool>) -> String {
    let ending = match (log.ending(), &log.request.call.work) {
        (Some(ending), _) => ending.to_string(),
        (None, calls::Work::Tool { .. }) => "the agent was let through".to_owned(),
        (None, calls::Work::Exec { .. }) => "started, and no end is on record".to_owned(),
    };
    match was_approved {
        Some(true) => ending,
        Some(false) => format!("noted as run, without the approvals that it needed: {ending}"),
        None => format!("noted as run, and its answers cannot be read: {ending}"),
    }
}

pub(super) fn statement_entry(log: &CallLog, answer: &CallAnswer) -> TimelineEntry {
    let outcome = if answer.answer.fault.is_none() {
        Outcome::Done
    } else {
        Outcome::Refused
    };
    let entry = TimelineEntry::new(
        &log.source.path,
        Some(answer.at),
        Some(answer.answer.by.clone()),
        answer.answer.verdict.into(),
        outcome,
    );
    let detail = answer
        .answer
        .fault
        .as_ref()
        .map(|fault| format!("it does not count: {fault}"))
        .or(answer.answer.comment.clone());
    TimelineEntry {
        target: Some(log.id.artifact()),
        sha256: Some(log.sha256.to_string()),
        proof: entry.proof.and(Some(answer.proof)),
        signed: answer.signed.clone(),
        act_id: answer.act_id.clone(),
        detail,
        ..entry
    }
}

pub(super) const NOT_RUN: &str = "it did not run";
