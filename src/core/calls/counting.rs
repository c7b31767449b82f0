//! Which of a call's answers count, and in whose name.
use super::line::LineState;
use super::log::CallerPolicy;
use super::{CallAnswer, CallLog, CallRule};
use crate::core::base::store::CallId;
use crate::core::calls::Note;
use crate::core::gate::{self, Answer, Proof, Verdict, same_name};
use crate::core::trust::access::Managers;
use crate::core::trust::operators::Operators;
use crate::core::trust::signatures::Signers;

/// Decide which answers count, and set the fault of each that does not.
pub(super) fn mark_faults(
    found: Vec<CallAnswer>,
    log: &CallLog,
    policy: &CallerPolicy,
    line: &LineState,
) -> Vec<CallAnswer> {
    let rule = &log.request.call.rule;
    let damaged = found.iter().filter(|found| found.is_damaged());
    let damaged_at = damaged
        .map(|found| found.origin.position)
        .max()
        .max(log.damaged_at);
    let lost = match log.closing_note() {
        Some(Note::Used { follows, .. }) => follows.as_ref(),
        _ => line.without_end().map(|lost| &lost.id),
    };
    let mut counted: Vec<CallAnswer> = Vec::new();
    for mut found in found {
        let mut fault = match &policy.signers {
            Some(signers) => as_signer(&mut found, rule, signers),
            None => as_operator(&found, rule, policy.key_id.as_ref()),
        };
        if fault.is_none() && found.answer.verdict == Verdict::Approve {
            let is_before_damage =
                damaged_at >= Some(found.origin.position) && log.closing().is_none();
            fault = is_before_damage
                .then(|| {
                    "a later line of this call's record is damaged, and may have used or \
                     withdrawn it"
                        .to_owned()
                })
                .or_else(|| conflict_with_earlier(&found, &counted));
            if let Some(lost) = lost.map(CallId::artifact)
                && !found
                    .origin
                    .occasion
                    .as_ref()
                    .is_some_and(|seen| seen.contains(&lost))
                && found.origin.follows.as_ref() != Some(&lost)
            {
                fault = fault.or(Some(format!(
                    "it was given before {lost} was left with no end"
                )));
            }
        }
        found.answer.fault = found.answer.fault.or(fault);
        counted.push(found);
    }
    counted
}

/// What a signed approval says that it follows. It takes back no rejection but these, and follows no deploy without an
/// end but this one.
pub(super) fn occasion(answers: &[CallAnswer], line: &LineState) -> String {
    let lost = line
        .without_end()
        .map(|lost| format!(", and after {}, which has no end", lost.id.artifact()))
        .unwrap_or_default();
    let rejections = answers
        .iter()
        .filter(|answer| answer.answer.verdict == Verdict::Reject && answer.answer.fault.is_none());
    let tags: Vec<_> = rejections.map(CallAnswer::tag).collect();
    if tags.is_empty() {
        format!("after no rejection{lost}")
    } else {
        format!("after the rejections {}{lost}", tags.join(", "))
    }
}

/// What keeps a rule from doing what it says, among these signers or else these operators.
pub fn warnings(
    rule: &CallRule,
    signers: Option<&Signers>,
    operators: &Operators,
    managers: &Managers,
) -> Vec<String> {
    let mut warnings = Vec::new();
    for name in &rule.not_by {
        let is_known = match signers {
            Some(signers) => signers.knows(name),
            None => {
                operators.is_empty()
                    || operators
                        .names()
                        .any(|operator| gate::is_excluded_by(operator, name))
            }
        };
        if !is_known {
            warnings.push(format!(
                "nobody who can answer is named `{name}`, so excluding them changes nothing"
            ));
        }
    }
    let able = match signers {
        Some(signers) => {
            let able: Vec<_> = signers
                .able_without(&rule.not_by)
                .into_iter()
                .map(|(_, teams)| teams)
                .collect();
            if signers.teams() > 1 && lacking(rule, Some(signers), &able) > 0 {
                warnings.push(
                    "the signers files have too few people for each to give its own approvals"
                        .to_owned(),
                );
            }
            able.len()
        }
        None if operators.is_empty() => 1,
        None => operators
            .names()
            .filter(|name| managers.allow(name) && !rule.excludes(name))
            .count(),
    };
    match rule.approvals.get() {
        needed if able >= usize::from(needed) => {}
        1 => warnings.push("nobody can approve it".to_owned()),
        needed => warnings.push(format!("{needed} people must approve, and only {able} can")),
    }
    warnings
}

/// Under signers, a key decides who has answered.
fn as_signer(found: &mut CallAnswer, rule: &CallRule, signers: &Signers) -> Option<String> {
    let Some(key) = &found.origin.signer else {
        return Some("only a signature counts for this call".to_owned());
    };
    let (person, fault) = signers.holder(key);
    found.answer.by = signers.name_of(key);
    found.proof = Proof::Signature;
    found.origin.issuer = None;
    let is_excluded = person.is_some_and(|person| person.is_excluded(&rule.not_by));
    fault.or(is_excluded.then(|| format!("the caller's rule excludes {}", found.answer.by)))
}

fn as_operator(found: &CallAnswer, rule: &CallRule, key_id: Option<&String>) -> Option<String> {
    let Answer { by, verdict, .. } = &found.answer;
    if found.origin.operator_fault.is_some() {
        return found.origin.operator_fault.clone();
    }
    if rule.excludes(by) {
        return Some(format!("the caller's rule excludes {by}"));
    }
    if *verdict == Verdict::Reject {
        return None;
    }
    if let Some(issuer) = found
        .origin
        .issuer
        .as_ref()
        .filter(|issuer| rule.excludes(issuer))
    {
        return Some(format!(
            "{issuer}, whom the caller's rule excludes, issued the credential of {by}"
        ));
    }
    if key_id.is_some() && key_id != found.origin.key_id.as_ref() {
        return Some(
            "its caller has RSTACK_APPROVAL_SIGNING_KEY, and it was not given with that key"
                .to_owned(),
        );
    }
    (found.proof == Proof::Terminal && rule.approvals.get() > 1).then(|| {
        "with no operators enrolled, there is no telling one person from another".to_owned()
    })
}

/// Why an approval cannot follow the answers before it.
fn conflict_with_earlier(found: &CallAnswer, earlier: &[CallAnswer]) -> Option<String> {
    let by = &found.answer.by;
    let person = |found: &CallAnswer| {
        found
            .origin
            .issuer
            .clone()
            .unwrap_or(found.answer.by.clone())
    };
    let counting = earlier
        .iter()
        .filter(|earlier| earlier.answer.fault.is_none());
    for standing in gate::one_each(counting, |found| &found.answer.by) {
        let other = &standing.answer;
        if !same_name(&other.by, by) {
            if other.verdict == Verdict::Approve && same_name(&person(standing), &person(found)) {
                return Some(format!(
                    "{} and {by} count as one person, {}, who issued the other's credential",
                    other.by,
                    person(found)
                ));
            }
        } else if other.verdict == Verdict::Reject {
            if let Some(issuer) = &found.origin.issuer {
                return Some(format!(
                    "{issuer} issued that credential, and cannot take back the rejection by {by}"
                ));
            }
            if found
                .origin
                .occasion
                .as_ref()
                .is_some_and(|seen| !seen.contains(&standing.tag()))
            {
                return Some(format!("it was signed before {by} rejected the call"));
            }
        }
    }
    None
}

pub(super) fn lacking(rule: &CallRule, signers: Option<&Signers>, people: &[Vec<usize>]) -> usize {
    let each = usize::from(rule.approvals.get());
    // An auditor may have fewer files than the caller had.
    let by_number = (each * usize::from(rule.teams.unwrap_or(1))).saturating_sub(people.len());
    gate::count_lacking(people, signers.map_or(1, Signers::teams).max(1), each).max(by_number)
}
