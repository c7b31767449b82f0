//! Calls in the audit: whether each is as it was sealed, and what happened to it.

use super::finding::FindingCode;
use super::{AuditResults, Finding, Unproven, UnprovenCode, Verification};
use crate::core::base::error::{CallError, Location, Result};
use crate::core::base::store::Project;
use crate::core::base::store::remote::Remote;
use crate::core::base::words;
use crate::core::calls::{CallLog, Calls, EvaluatedCall};
use crate::core::gate::State;
use crate::core::rstack::run::Snapshot;
use crate::core::trust::journal::CallSeal;
use crate::core::trust::signatures::Signers;

pub(super) fn verify(
    snapshot: &Snapshot,
    signers: Option<&Signers>,
    results: &mut AuditResults,
) -> Result<()> {
    let project = snapshot.project;
    let journal = snapshot.own.journal()?;
    let calls = Calls::in_project(project);
    let judge = |log| match signers {
        Some(signers) => EvaluatedCall::by(&calls, log, Some(signers.clone())),
        None => EvaluatedCall::for_display(&calls, log),
    };
    let problems = calls.store().each(&mut |log| {
        results.unsealed += usize::from(log.needs_seal(journal));
        if let Some(call) = results.problems.tolerate(judge(log)) {
            verify_answers(
                project.state("calls").location(None),
                &call,
                signers.is_some(),
                results,
            );
        }
    })?;
    results.problems.absorb(problems);
    Ok(())
}

/// Each call that ran must have had its quorum among these signers. The second value is how many ran.
pub fn verify_remote(remote: &Remote, signers: &Signers) -> Result<(Verification, usize)> {
    let calls = Calls::OnRemote(remote);
    let mut results = AuditResults::default();
    let mut ran = 0;
    let mut is_empty = true;
    let problems = calls.store().each(&mut |log| {
        is_empty = false;
        let Some(call) =
            results
                .problems
                .tolerate(EvaluatedCall::by(&calls, log, Some(signers.clone())))
        else {
            return;
        };
        let CallLog {
            id,
            request,
            source,
            ..
        } = &call.log;
        verify_answers(source.clone(), &call, true, &mut results);
        ran += usize::from(call.state == State::Used);
        let name = format!("{} ({})", id.artifact(), request.summary());
        if !remote.is_named(&request.call.place) {
    let detail = format!("{name} was asked for on {}, so this may be a copy of that remote; if it is the same, verify it by that address", request.call.place);
    results.findings.push(Finding::lasting(FindingCode::CallFromElsewhere, source.clone(), detail));
}
if call.state == State::Used && call.still_needed() > 0 {
            let detail = format!(
                "{name} is noted as run, and lacks {} by these signers",
                words::count(call.still_needed(), "approval")
            );
            results.findings.push(Finding::lasting(
                FindingCode::CallUnapproved,
                source.clone(),
                detail,
            ));
        }
    })?;
    results.problems.absorb(problems);
    if is_empty && results.problems.iter().next().is_none() {
        return Err(CallError::NoCalls(remote.url.clone()).into());
    }
    let mut findings = results.findings;
    findings.extend(results.problems.iter().map(Finding::unreadable));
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
    let fault = fault(&Calls::in_project(project).store().read(&seal.id), seal)?;
    let detail = format!("{} ({}) {fault}", seal.id.artifact(), seal.summary);
    Some(Finding::new(
        FindingCode::CallChanged,
        project.state("calls").location(None),
        detail,
        format_args!("{} {fault}", seal.id),
    ))
}

fn verify_answers(
    at: Location,
    call: &EvaluatedCall,
    has_signers: bool,
    results: &mut AuditResults,
) {
    let artifact = call.log.id.artifact();
    for answer in &call.answers {
        if has_signers && answer.is_forged() {
            let fault = answer.answer.fault.as_deref().unwrap_or_default();
            results.findings.push(Finding::new(
                FindingCode::BadSignature,
                at.clone(),
                format!("an answer to {artifact} is not what it seems: {fault}"),
                format_args!("{artifact} {:?}", answer.signed),
            ));
        }
    }
    if let Some(rejection) = call.ignored_rejection() {
        let detail = format!(
            "{artifact} is noted as run, although {} had rejected it",
            rejection.answer.by
        );
        results.findings.push(Finding::new(
            FindingCode::RejectedCallRan,
            at.clone(),
            detail,
            &artifact,
        ));
    } else if call.state == State::Used && call.still_needed() > 0 {
        let detail =
            |lacking| format!("{artifact} is noted as run, without the {lacking} that it needed");
        if has_signers {
            results.unproven.push(Unproven::new(
                UnprovenCode::NoSignature,
                detail("signatures"),
            ));
        } else {
            results
                .unproven
                .push(Unproven::new(UnprovenCode::NoProof, detail("approvals")));
            results.findings.push(Finding::new(
                FindingCode::CallUnapproved,
                at,
                detail("approvals"),
                &artifact,
            ));
        }
    }
}

pub(super) fn fault(log: &Result<Option<CallLog>>, seal: &CallSeal) -> Option<&'static str> {
    match log {
        Ok(Some(log)) if log.matches_seal(seal) => None,
        // An unreadable file may be intact, and listing the calls reports the error.
        Err(error) if error.is_permission_denied() => None,
        Ok(None) => Some("has been deleted since it was sealed"),
        _ => Some("has been edited or cut short since it was sealed"),
    }
}
