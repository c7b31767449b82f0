//! Calls in the audit: whether each is as it was sealed, and what happened to it.

use schemars::JsonSchema;
use serde::Serialize;

use super::finding::FindingCode;
use super::{Finding, Gathered, TimelineEntry, Unproven, UnprovenCode, Verification};
use crate::core::base::error::{CallError, Location, Result};
use crate::core::base::store::remote::Remote;
use crate::core::base::store::{Problems, Project};
use crate::core::base::time::Time;
use crate::core::base::words;
use crate::core::calls::{self, CallAnswer, Calls, Judged, Note, Thread};
use crate::core::gate::State;
use crate::core::rstack::run::Snapshot;
use crate::core::trust::journal::{Action, CallSeal, Outcome};
use crate::core::trust::signatures::Signers;

const NOT_RUN: &str = "it did not run";

pub(super) fn verify(
    snapshot: &Snapshot,
    signers: Option<&Signers>,
    gathered: &mut Gathered,
) -> Result<()> {
    let project = snapshot.project;
    let journal = snapshot.own.journal()?;
    let calls = Calls::of(project);
    let judge = |thread| match signers {
        Some(signers) => Judged::by(&calls, thread, Some(signers.clone())),
        None => Judged::as_shown(&calls, thread),
    };
    let problems = calls.store().each(&mut |thread| {
        gathered.unsealed += usize::from(thread.needs_seal(journal));
        if let Some(call) = gathered.problems.tolerate(judge(thread)) {
            verify_answers(
                project.state("calls").location(None),
                &call,
                signers.is_some(),
                gathered,
            );
        }
    })?;
    gathered.problems.absorb(problems);
    Ok(())
}

/// Each call that ran must have had its quorum among these signers. The second value is how many ran.
pub fn verify_remote(remote: &Remote, signers: &Signers) -> Result<(Verification, usize)> {
    let calls = Calls::OnRemote(remote);
    let mut gathered = Gathered::default();
    let mut ran = 0;
    let mut is_empty = true;
    let problems = calls.store().each(&mut |thread| {
        is_empty = false;
        let Some(call) =
            gathered
                .problems
                .tolerate(Judged::by(&calls, thread, Some(signers.clone())))
        else {
            return;
        };
        let Thread {
            id,
            request,
            source,
            ..
        } = &call.thread;
        verify_answers(source.clone(), &call, true, &mut gathered);
        ran += usize::from(call.state == State::Used);
        let name = format!("{} ({})", id.artifact(), request.summary());
        if call.state == State::Used && call.still_needed() > 0 {
            let detail = format!(
                "{name} is noted as run, and lacks {} by these signers",
                words::count(call.still_needed(), "approval")
            );
            gathered.findings.push(Finding::lasting(
                FindingCode::CallUnapproved,
                source.clone(),
                detail,
            ));
        }
    })?;
    gathered.problems.absorb(problems);
    if is_empty && gathered.problems.iter().next().is_none() {
        return Err(CallError::NoCalls(remote.url.clone()).into());
    }
    let mut findings = gathered.findings;
    findings.extend(gathered.problems.iter().map(Finding::unreadable));
    // A remote has no journal to accept them in.
    for finding in &mut findings {
        finding.id = None;
    }
    let unproven = vec![Unproven::new(
        UnprovenCode::DeletedRefs,
        "a call whose ref was deleted from the remote, or that ran with no gate, cannot be seen",
    )];
    Ok((
        Verification {
            findings,
            runs: Vec::new(),
            unproven,
            head: None,
            accepted: 0,
        },
        ran,
    ))
}

/// A finding, if the call's file no longer starts with what this entry sealed of it.
pub(super) fn check_seal(project: &Project, seal: &CallSeal) -> Option<Finding> {
    let fault = fault(&Calls::of(project).store().read(&seal.id), seal)?;
    let detail = format!("{} ({}) {fault}", seal.id.artifact(), seal.summary);
    Some(Finding::new(
        FindingCode::CallChanged,
        project.state("calls").location(None),
        detail,
        format_args!("{} {fault}", seal.id),
    ))
}

fn verify_answers(at: Location, call: &Judged, has_signers: bool, gathered: &mut Gathered) {
    let artifact = call.thread.id.artifact();
    for answer in &call.answers {
        if has_signers && answer.is_forged() {
            let fault = answer.fault.as_deref().unwrap_or_default();
            gathered.findings.push(Finding::new(
                FindingCode::BadSignature,
                at.clone(),
                format!("an answer to {artifact} is not what it seems: {fault}"),
                format_args!("{artifact} {:?}", answer.signed),
            ));
        }
    }
    if let Some(rejection) = call.rejection_defied() {
        let detail = format!(
            "{artifact} is noted as run, although {} had rejected it",
            rejection.by
        );
        gathered.findings.push(Finding::new(
            FindingCode::RejectedCallRan,
            at.clone(),
            detail,
            &artifact,
        ));
    } else if call.state == State::Used && call.still_needed() > 0 {
        let detail =
            |lacking| format!("{artifact} is noted as run, without the {lacking} that it needed");
        if has_signers {
            gathered.unproven.push(Unproven::new(
                UnprovenCode::NoSignature,
                detail("signatures"),
            ));
        } else {
            gathered
                .unproven
                .push(Unproven::new(UnprovenCode::NoProof, detail("approvals")));
            gathered.findings.push(Finding::new(
                FindingCode::CallUnapproved,
                at,
                detail("approvals"),
                &artifact,
            ));
        }
    }
}

fn fault(thread: &Result<Option<Thread>>, seal: &CallSeal) -> Option<&'static str> {
    match thread {
        Ok(Some(thread)) if thread.bears_out(seal) => None,
        // That says nothing of its content, and reading the calls reports it.
        Err(error) if error.is_permission_denied() => None,
        Ok(None) => Some("has been deleted since it was sealed"),
        _ => Some("has been edited or cut short since it was sealed"),
    }
}

/// What callers did, and the answers that are not in the journal.
pub(super) fn timeline(calls: &Calls, entries: &mut Vec<TimelineEntry>) -> Result<Problems> {
    let mut problems = Problems::default();
    let unreadable = calls.store().each(&mut |thread| {
        let judged = problems.tolerate(Judged::as_shown(calls, thread.clone()));
        let was_approved = judged
            .as_ref()
            .map(|call| call.still_needed() == 0 && call.rejection_defied().is_none());
        let first = entries.len();
        let facts =
            matches!(calls, Calls::OnRemote(_)).then(|| CallFacts::of(&thread, judged.as_ref()));
        entries.extend(life_of(&thread, was_approved, calls.now()));
        if let Some(call) = judged {
            entries.extend(
                call.answers
                    .iter()
                    .filter(|answer| !answer.is_journalled)
                    .map(|answer| of_statement(&call.thread, answer)),
            );
        }
        for entry in &mut entries[first..] {
            entry.call = facts.clone();
        }
    })?;
    problems.absorb(unreadable);
    Ok(problems)
}

/// What happened to a call, apart from its answers.
fn life_of(thread: &Thread, was_approved: Option<bool>, now: Time) -> Vec<TimelineEntry> {
    let request = &thread.request;
    let mut entries = Vec::new();
    let mut add = |ts, actor: Option<&String>, action, outcome, detail: &str| {
        entries.push(TimelineEntry {
            target: Some(thread.id.artifact()),
            sha256: Some(thread.sha256.to_string()),
            detail: Some(detail.to_owned()),
            proof: None,
            ..TimelineEntry::new(
                &thread.source.path,
                Some(ts),
                actor.cloned(),
                action,
                outcome,
            )
        });
    };
    add(
        request.asked_at,
        Some(&request.by),
        Action::Request,
        Outcome::Requested,
        &request.summary(),
    );
    let has_start = thread
        .notes
        .iter()
        .any(|note| matches!(note, Note::Used { .. }));
    for note in &thread.notes {
        match note {
            Note::Used { by, at, .. } => {
                let ending = how_it_ran(thread, was_approved);
                add(*at, Some(by), Action::Run, Outcome::Done, &ending);
            }
            // What has ended was started, even if the note of that is lost.
            Note::Ended { at, .. } if !has_start => {
                let ending = how_it_ran(thread, was_approved);
                add(*at, None, Action::Run, Outcome::Done, &ending);
            }
            Note::Withdrawn { by, at } => {
                add(*at, Some(by), Action::Withdraw, Outcome::Done, NOT_RUN)
            }
            _ => {}
        }
    }
    if thread.closing().is_none() && request.expires_at <= now {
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

fn how_it_ran(thread: &Thread, was_approved: Option<bool>) -> String {
    let ending = match (thread.ending(), &thread.request.call.work) {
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

fn of_statement(thread: &Thread, answer: &CallAnswer) -> TimelineEntry {
    let outcome = if answer.fault.is_none() {
        Outcome::Done
    } else {
        Outcome::Refused
    };
    let entry = TimelineEntry::new(
        &thread.source.path,
        Some(answer.at),
        Some(answer.by.clone()),
        answer.verdict.into(),
        outcome,
    );
    let detail = answer
        .fault
        .as_ref()
        .map(|fault| format!("it does not count: {fault}"))
        .or(answer.comment.clone());
    TimelineEntry {
        target: Some(thread.id.artifact()),
        sha256: Some(thread.sha256.to_string()),
        proof: entry.proof.and(Some(answer.proof)),
        signed: answer.signed.clone(),
        act_id: answer.act_id.clone(),
        detail,
        ..entry
    }
}

/// What was deployed, from where, why, and who approved.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CallFacts {
    pub title: String,
    pub reason: Option<String>,
    pub repository: Option<String>,
    pub commit: Option<String>,
    /// How many approvals it needed, from all its teams together.
    pub quorum: usize,
    /// Those whose approvals count, by the signers that its caller noted.
    pub approvers: Vec<String>,
}

impl CallFacts {
    fn of(Thread { request, .. }: &Thread, judged: Option<&Judged>) -> Self {
        Self {
            title: request.summary(),
            reason: request.reason.clone(),
            repository: request.repository().cloned(),
            commit: request.call.work.commit().cloned(),
            quorum: judged.map_or(request.call.rule.approvals.get().into(), Judged::quorum),
            approvers: judged.map(Judged::approvers).unwrap_or_default(),
        }
    }
}
