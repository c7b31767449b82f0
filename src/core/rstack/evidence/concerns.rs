//! What is wrong with the work behind a gate, worst first. RStack passes a task on the form of its
//! report, so a pass says nothing of these.

use super::reports::{RiskLevel, list};
use regex_lite::Regex;
use serde_json::Value;

use super::{Evidence, Output, TaskReport};
use crate::core::base::store::json;
use crate::core::base::{js, words};

/// Failed tests and checks, critical risks, the builders' own doubts, and then high risks.
pub fn worst(evidence: &Evidence) -> Vec<String> {
    let of_tasks = |part: fn(&TaskReport) -> Vec<String>| {
        let named = |task: &TaskReport| {
            Vec::from_iter(
                part(task)
                    .iter()
                    .map(|text| format!("{}: {text}", task.task_id)),
            )
        };
        evidence.tasks.iter().flat_map(named).collect::<Vec<_>>()
    };
    let mut risks = of_tasks(|task| task.risks.clone());
    for output in &evidence.pinned.files {
        risks.extend(
            risks_in(output)
                .iter()
                .map(|risk| format!("{}: {risk}", output.stage_id)),
        );
    }
    let at = |level| {
        risks
            .iter()
            .filter(move |risk| RiskLevel::parse(risk) == level)
            .cloned()
    };

    let mut all: Vec<_> = evidence.pinned.files.iter().flat_map(failures_in).collect();
    // An override shows each failed attempt by itself.
    if evidence.attempts.is_empty() {
        all.extend(of_tasks(failed_checks));
    }
    all.extend(
        at(RiskLevel::Critical)
            .chain(of_tasks(doubts))
            .chain(at(RiskLevel::High)),
    );
    all
}

/// What a stage's own report rates critical or high, as a threat model does.
pub fn risks_in(output: &Output) -> Vec<String> {
    let report = output
        .text
        .as_deref()
        .and_then(|text| json::parse::<Value>(text).ok())
        .unwrap_or_default();
    let items = report
        .as_object()
        .into_iter()
        .flat_map(|fields| fields.values())
        .flat_map(js::items);
    let is_grave = |item: &&Value| {
        let ratings = ["severity", "risk", "risk_level"]
            .into_iter()
            .filter_map(|key| item[key].as_str());
        ratings
            .into_iter()
            .any(|rating| ["critical", "high"].contains(&rating.to_lowercase().as_str()))
    };
    items.filter(is_grave).flat_map(list).collect()
}

/// The concerns of one task and its outputs, other than risks.
pub fn concerns_of(task: &TaskReport, outputs: &[Output]) -> Vec<String> {
    let failures = outputs.iter().flat_map(failures_in);
    failures
        .chain(failed_checks(task))
        .chain(doubts(task))
        .collect()
}

fn failed_checks(task: &TaskReport) -> Vec<String> {
    let tests = task
        .tests_run
        .iter()
        .filter(|test| says_failed(test))
        .cloned();
    let checks = task
        .issues
        .iter()
        .map(|issue| format!("failed the check {issue}"));
    tests.chain(checks).collect()
}

fn says_failed(test: &str) -> bool {
    let counted = r"(?i)\b[1-9]\d* (\w+ )?fail(s|ed|ing|ures?)?\b|\bfail(ed|ing|ures)?[:=] ?[1-9]";
    let finds = |pattern| Regex::new(pattern).is_ok_and(|regex| regex.is_match(test));
    test.to_lowercase().contains("fail")
        && (finds(counted) || (finds(r"\bFAIL(ED)?\b") && !finds(r"FAIL(ED)?[:=] ?0|\b0 FAIL")))
}

fn doubts(task: &TaskReport) -> Vec<String> {
    let has_doubts = task.builder_status.as_deref() == Some("DONE_WITH_CONCERNS");
    let summary = task.summary.as_deref().unwrap_or("no summary");
    let status = has_doubts.then(|| format!("DONE_WITH_CONCERNS: {summary}"));
    let outdated = task
        .predates
        .as_ref()
        .map(|redone| format!("its tests ran before {redone} was done again"));
    status
        .into_iter()
        .chain(task.concerns.iter().cloned())
        .chain(outdated)
        .collect()
}

/// What a stage's own report counts as failed or blocking.
fn failures_in(output: &Output) -> Vec<String> {
    let Some(report) = output
        .text
        .as_deref()
        .and_then(|text| json::parse::<Value>(text).ok())
    else {
        return Vec::new();
    };
    let parts = || {
        [&report].into_iter().chain(
            report
                .as_object()
                .into_iter()
                .flat_map(|fields| fields.values()),
        )
    };
    let listed = |key: &str| -> Vec<_> {
        parts()
            .filter(|part| part[key].is_array())
            .flat_map(|part| list(&part[key]))
            .collect()
    };
    let failures = [listed("failures"), listed("failed")].concat();
    let counted = parts()
        .flat_map(|part| [&part["failed"], &part["failures"]])
        .filter_map(Value::as_u64)
        .max();
    let failed = failures.len().max(counted.unwrap_or_default() as usize);

    let mut found = Vec::new();
    for (number, what, names) in [
        (failed, "failure", failures),
        (0, "blocker", listed("blockers")),
    ] {
        let number = number.max(names.len());
        let what = if what == "failure" && output.stage_id.id().ends_with("testing") {
            "failing test"
        } else {
            what
        };
        if number > 0 {
            let names = if names.is_empty() {
                String::new()
            } else {
                format!(": {}", names.join("; "))
            };
            found.push(format!(
                "{}: {}{names}",
                output.stage_id,
                words::count(number, what)
            ));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_risk_is_as_severe_as_it_calls_itself() {
        for (risk, severity) in [
            ("CRITICAL: tokens are logged", RiskLevel::Critical),
            ("severity: high, what: no backup", RiskLevel::High),
            ("A high-risk migration", RiskLevel::High),
            (
                "A non-critical path has only a high-level test",
                RiskLevel::Other,
            ),
            ("This is not critical", RiskLevel::Other),
        ] {
            assert_eq!(RiskLevel::parse(risk), severity, "{risk}");
        }
    }

    #[test]
    fn a_test_line_fails_only_by_a_count_or_a_verdict() {
        for line in [
            "npm test: 38 passed, 2 failed",
            "2 tests failing",
            "pytest FAILED",
            "failures: 3",
            "FAIL: export",
        ] {
            assert!(says_failed(line), "{line}");
        }
        for line in [
            "40 passed, 0 failed",
            "cargo test failover",
            "FAILED: 0",
            "checks that login fails",
        ] {
            assert!(!says_failed(line), "{line}");
        }
    }
}
