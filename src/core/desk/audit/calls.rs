//! Calls in the audit: whether each is as it was sealed, and what happened to it.

use super::finding::FindingCode;
use super::{Finding, Gathered, Unproven, UnprovenCode, Verification};
use crate::core::base::error::{CallError, Location, Result};
use crate::core::base::store::Project;
use crate::core::base::store::remote::Remote;
use crate::core::base::words;
use crate::core::calls::{Calls, Judged, Thread};
use crate::core::gate::State;
use crate::core::rstack::run::Snapshot;
use crate::core::trust::journal::CallSeal;
use crate::core::trust::signatures::Signers;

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
            let fault = answer.answer.fault.as_deref().unwrap_or_default();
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
            rejection.answer.by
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

pub(super) fn fault(thread: &Result<Option<Thread>>, seal: &CallSeal) -> Option<&'static str> {
    match thread {
        Ok(Some(thread)) if thread.bears_out(seal) => None,
        // That says nothing of its content, and reading the calls reports it.
        Err(error) if error.is_permission_denied() => None,
        Ok(None) => Some("has been deleted since it was sealed"),
        _ => Some("has been edited or cut short since it was sealed"),
    }
}
