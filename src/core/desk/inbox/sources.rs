//! Turning requests, decisions, failed tasks, bad records, alerts and damage into items.

use std::collections::HashSet;

use super::item::{AllowedAction, Availability, Item, ItemStatus, ItemType, Severity};
use super::{Filter, unproven};
use crate::core::base::error::{Location, Result};
use crate::core::base::remedy::Remedy;
use crate::core::base::store::{Problem, ProblemKind, RunId, TaskId};
use crate::core::desk::requests::Request;
use crate::core::gate::{State, Status};
use crate::core::rstack::decisions::DecisionWithProof;
use crate::core::rstack::gates::{Queue, RunGate};
use crate::core::rstack::guardrails::{Alert, AlertLevel, Alerts};
use crate::core::rstack::kind::Kind;
use crate::core::rstack::pipeline::{self, Gates, NextAction};
use crate::core::rstack::provenance;
use crate::core::rstack::records::decisions::{Decision, DecisionStatus, Impact, ReadinessStatus};
use crate::core::rstack::records::task_status::TaskStatus;
use crate::core::rstack::records::tasks::Task;
use crate::core::rstack::run::Run;
use crate::core::rstack::settings::Issue;
use crate::core::trust::change::{Intent, Unfinished};

/// A file of nothing but junk would otherwise bury the inbox.
const STRAYS_LISTED: usize = 100;

pub(super) fn run_items(run: &Run, queue: &Queue, alerts: &Alerts, filter: Filter) -> Vec<Item> {
    // A file that cannot be read becomes an item of its own, from the run's problems.
    let mut items = decisions(run, filter).unwrap_or_default();
    let mut overrides = HashSet::new();
    let mut recorded = HashSet::new();
    for request in queue.requests_of(run) {
        if let Kind::Override(task) = &request.kind
            && request.state != State::Used
        {
            overrides.insert(task.clone());
        }
        let artifact = request.artifact();
        if run
            .records()
            .is_ok_and(|records| records.latest(&artifact).is_some())
        {
            recorded.insert(artifact);
        }
        items.extend(unproven::approval_item(
            run.snapshot,
            &request,
            run.is_finished(),
        ));
        items.extend(unproven::changed_evidence_item(run, &request));
        items.extend(unrun_restore(&request));
        items.push(Request::from(request).into());
    }
    items.extend(failures(run, &overrides).unwrap_or_default());
    items.extend(stray_records(run, &recorded));
    let next = if run.is_finished() {
        None
    } else {
        NextAction::for_run(run).ok()
    };
    if !items.iter().any(|item| item.blocking) {
        items.extend(next.as_ref().and_then(|next| dead_end(run, next)));
    }
    for alert in alerts.for_run(run, || next.is_some_and(|next| next.kind.can_resume())) {
        items.push(alert.into());
    }
    items
}

fn unrun_restore(gate: &RunGate) -> Option<Item> {
    if gate.lacks_quorum {
        return None;
    }
    let remedy = Some(gate.restore_to_run()?);
    let title = format!("Run the approved {}", gate.kind.short_name());
    Some(Item {
        run_id: gate.run_id.clone(),
        artifact: Some(gate.artifact()),
        reference: Some(gate.reference()),
        created_at: gate.answered_at(),
        proof: gate.proof(),
        allowed_actions: vec![AllowedAction::Restore],
        remedy,
        ..Item::new(
            ItemType::Approval,
            format!("unrun:{}", gate.id()),
            Severity::Medium,
            title,
            gate.location.clone(),
        )
    })
}

fn decisions(run: &Run, filter: Filter) -> Result<Vec<Item>> {
    let file = run.decisions()?;
    let blocking = blocking_decisions(run);
    // Proof takes more reading, so it is worked out only where it could show.
    let wants_proof = matches!(filter, Filter::Decisions | Filter::Resolved)
        || (!run.is_finished() && provenance::enrolled_at(run.snapshot).is_some());
    let mut items = Vec::new();
    for decision in &file.all {
        let Decision {
            decision_id,
            question,
            ..
        } = decision;
        let severity = if decision.impact == Impact::Security {
            Severity::High
        } else {
            Severity::Medium
        };
        let source = file.path.location(Some(decision.line));
        let mut item = Item::new(
            ItemType::Decision,
            format!("{}:{decision_id}", run.id),
            severity,
            format!("{decision_id}: {question}"),
            source,
        );
        item.run_id = Some(run.id.clone());
        item.reference = Some(decision_id.clone());
        item.created_at = decision.created_at;
        if decision.is_pending() {
            item.blocking = blocking.contains(decision_id);
            item.detail = Some(format!("needed before {}", decision.required_before_stage));
            item.allowed_actions = vec![AllowedAction::Resolve, AllowedAction::Waive];
            item.remedy = Some(Remedy::Resolve {
                run: run.id.to_string(),
                decision: decision_id.clone(),
            });
        } else {
            item.status = if decision.status == DecisionStatus::Waived {
                ItemStatus::Waived
            } else {
                ItemStatus::Resolved
            };
            item.detail = Some(decision.resolution.clone());
            item.resolved_at = decision.closed_at();
            if wants_proof {
                let decided = DecisionWithProof::new(run, decision);
                item.proof = decided.proof();
                if !run.is_finished() {
                    items.extend(unproven::decision_item(&decided, item.source.clone()));
                }
            }
        }
        items.push(item);
    }
    Ok(items)
}

/// The ids of the decisions that the run cannot move without.
fn blocking_decisions(run: &Run) -> HashSet<String> {
    let has_pending = run
        .decisions()
        .is_ok_and(|file| file.pending().next().is_some());
    if has_pending
        && run
            .tasks()
            .is_ok_and(|tasks| tasks.first_running().is_none())
        && let Ok(Some(gates)) = Gates::next(run)
        && let Ok(readiness) = gates.readiness
        && readiness.status == ReadinessStatus::Fail
    {
        return readiness.pending_required.into_iter().collect();
    }
    HashSet::new()
}

pub(super) fn interrupted_item(act: &Unfinished) -> Item {
    let Intent {
        subject,
        stamp,
        actor,
        ..
    } = &act.intent;
    let title = format!("A change by {actor} was interrupted: {subject}");
    Item {
        run_id: subject.run_id(),
        detail: Some("run its command again; any other change finishes it too".to_owned()),
        ..Item::new(
            ItemType::Failure,
            format!("interrupted:{}", stamp.act_id),
            Severity::High,
            title,
            act.path.location(None),
        )
    }
}

/// An item for each failed task, unless a request for an override already stands for it.
fn failures(run: &Run, overrides: &HashSet<TaskId>) -> Result<Vec<Item>> {
    let tasks = run.tasks()?;
    let mut items = Vec::new();
    for task in tasks.list.iter().filter(|task| {
        task.status.loose.is_retry()
            || matches!(
                task.status.loose,
                TaskStatus::Error | TaskStatus::NeedsContext
            )
    }) {
        let is_spent = pipeline::spent_budget(run, task)?.is_some();
        let retry = run.history()?.retry(&task.id);
        let is_claimable = task.status.exact.is_retry();
        if is_claimable && is_spent && overrides.contains(&task.id) {
            continue;
        }
        let (severity, title, detail) = describe_failure(task, is_spent);
        let (action, remedy) = match (is_claimable, is_spent) {
            (true, true) => (None, None),
            (true, false) => (
                Some(AllowedAction::Resume),
                // A resume would claim the task, and strand it unless an agent works from its packet.
                Some(Remedy::ShowRun {
                    run: run.id.to_string(),
                }),
            ),
            (false, _) => (
                Some(AllowedAction::Reopen),
                Some(Remedy::Reopen {
                    run: run.id.to_string(),
                    task: task.id.to_string(),
                }),
            ),
        };
        items.push(Item {
            blocking: !is_claimable
                && tasks.first_running().is_none()
                && tasks.candidate().is_none(),
            detail: Some(detail.to_owned()),
            created_at: retry.and_then(|retry| retry.at).or(task.claimed_at()),
            allowed_actions: action.into_iter().collect(),
            remedy,
            ..failure(run, Some(task), severity, format!("{} {title}", task.id))
        });
    }
    Ok(items)
}

/// The severity, the end of the title and the detail of a failed task's item.
fn describe_failure(task: &Task, is_spent: bool) -> (Severity, &'static str, &'static str) {
    let is_claimable = task.status.exact.is_retry();
    if is_claimable && is_spent {
        let detail = "it will ask for an override when its turn comes";
        (Severity::High, "has used its attempts", detail)
    } else if is_claimable {
        (
            Severity::Medium,
            "failed",
            "its agent can try again, with sdlc_build_next",
        )
    } else if task.status.loose == TaskStatus::NeedsContext {
        let detail = "review independence failed, as a rule: arrange another validator or a \
                      waiver, then reopen it";
        (Severity::High, "needs more context", detail)
    } else {
        let detail = "RStack does not retry a task with this status";
        (Severity::High, "failed", detail)
    }
}

/// A run with work left that RStack's own steps refuse, for a reason that no other item gives.
fn dead_end(run: &Run, next: &NextAction) -> Option<Item> {
    if next.kind != pipeline::NextKind::Unknown {
        return None;
    }
    let task = run.tasks().ok()?.get(next.task_id.as_ref()?)?;

    let item = failure(
        run,
        Some(task).filter(|task| !task.status.loose.is_retry()),
        Severity::Critical,
        next.text.clone(),
    );
    Some(Item {
        blocking: true,
        ..item
    })
}

fn failure(run: &Run, task: Option<&Task>, severity: Severity, title: String) -> Item {
    let task_id = task.map(|task| task.id.clone());
    let id = format!("{}:{}", run.id, task_id.clone().unwrap_or_default());
    Item {
        run_id: Some(run.id.clone()),
        task_id,
        ..Item::new(
            ItemType::Failure,
            id,
            severity,
            title,
            run.dir.join("tasks.json").location(None),
        )
    }
}

/// Invalid records that belong to no request, because they name no artifact that could have one.
fn stray_records(run: &Run, with_request: &HashSet<String>) -> Vec<Item> {
    let Ok(records) = run.records() else {
        return Vec::new();
    };
    let invalid = records
        .all
        .iter()
        .filter(|record| !record.failures.is_empty());

    let strays = invalid.filter(|record| {
        !record
            .artifact()
            .is_some_and(|artifact| with_request.contains(artifact))
    });
    strays
        .take(STRAYS_LISTED)
        .map(|record| {
            let id = format!("{}:{}", run.id, record.index);
            let title = format!(
                "The record at line {} of approvals.json fails the audit",
                record.line
            );
            Item {
                blocking: record.awaits_answer(),
                detail: Some(record.why_invalid()),
                run_id: Some(run.id.clone()),
                artifact: record.artifact().map(String::from),
                created_at: record.time(),
                remedy: Some(Remedy::Verify),
                ..Item::new(
                    ItemType::Audit,
                    id,
                    Severity::High,
                    title,
                    records.path.location(Some(record.line)),
                )
            }
        })
        .collect()
}

pub(super) fn problem_item(problem: &Problem, finished: &HashSet<&RunId>) -> Option<Item> {
    let location = problem.location.clone()?;
    let file = location.path.rsplit('/').next().unwrap_or_default();
    let run_id = location
        .path
        .strip_prefix(".rstack/runs/")
        .and_then(|rest| RunId::parse(rest.split('/').next()?));
    let (severity, stops_claims) = match problem.kind {
        ProblemKind::Unreadable => (
            Severity::Critical,
            matches!(
                file,
                "manifest.json"
                    | "tasks.json"
                    | "approvals.json"
                    | "decisions.json"
                    | "events.jsonl"
                    | "policy.json"
                    | "rstack.config.json"
                    | "gates.toml"
            ),
        ),

        ProblemKind::Misshapen => (Severity::High, false),
        ProblemKind::BadLines => (Severity::Low, false),
        ProblemKind::Notice => return None,
    };
    let blocking = stops_claims && run_id.as_ref().is_none_or(|run| !finished.contains(run));
    let kind = if file.starts_with("approvals") {
        ItemType::Audit
    } else {
        ItemType::Configuration
    };
    let id = format!("{}:{}", location.path, location.line.unwrap_or_default());
    let title = format!(
        "{}: {}",
        Location {
            path: file.to_owned(),
            line: location.line
        },
        problem.message
    );
    let severity = if blocking {
        severity
    } else {
        severity.max(Severity::High)
    };
    Some(Item {
        blocking,
        run_id,
        detail: Some(format!("mend {}", location.path)),
        ..Item::new(kind, id, severity, title, location)
    })
}

impl From<Request> for Item {
    fn from(request: Request) -> Self {
        let is_untrusted = request.status() == Status::Untrusted;
        let (is_asked_for, is_override, task_id, location) = match &request {
            Request::Run(gate) => (
                gate.is_asked_for,
                matches!(gate.kind, Kind::Override(_)),
                gate.task_id.clone(),
                gate.location.clone(),
            ),
            Request::Call(call) => (true, false, None, call.log.source.clone()),
        };
        let approved_by = match &request {
            Request::Run(gate) => gate.approved_by(),
            Request::Call(call) => call.approvers(),
        };
        let is_stray = is_untrusted && request.is_open() && !is_asked_for;
        let kind = if is_stray {
            ItemType::Audit
        } else {
            ItemType::Approval
        };
        let is_grave = is_untrusted || is_override;
        let severity = if is_grave {
            Severity::Critical
        } else {
            Severity::High
        };
        let status = match request.state() {
            _ if request.is_open() => ItemStatus::Open,
            State::Approved(_) => ItemStatus::Approved,
            State::Used => ItemStatus::Consumed,
            State::Rejected(_) | State::Withdrawn | State::Overtaken => ItemStatus::Rejected,
            _ => ItemStatus::Expired,
        };
        let remedy = request.remedy();
        let allowed_actions = match remedy {
            Some(Remedy::Restore { .. }) => vec![AllowedAction::Restore],
            Some(_) => vec![AllowedAction::Approve, AllowedAction::Reject],
            None if request.is_open() => vec![AllowedAction::Reject],
            None => Vec::new(),
        };
        let item = Self::new(kind, request.id(), severity, request.title(), location);
        let is_open = request.is_open();
        Self {
            blocking: request.is_blocking(),
            run_id: request.run_id().cloned(),
            gist: request.gist(),
            status,
            task_id,
            detail: if is_open {
                request.obstacle().or(request.note())
            } else {
                request.note()
            },
            artifact: Some(request.artifact()),
            reference: Some(request.reference()),
            created_at: request.asked().at,
            resolved_at: if is_open { None } else { request.answered_at() },
            proof: request.proof(),
            availability: if is_untrusted {
                Availability::Invalid
            } else {
                Availability::Available
            },
            allowed_actions,
            remedy,
            approved_by,
            ..item
        }
    }
}

impl From<Alert> for Item {
    fn from(alert: Alert) -> Self {
        let severity = if alert.level == AlertLevel::Critical {
            Severity::Critical
        } else {
            Severity::Medium
        };
        Self {
            remedy: alert
                .remedy
                .or(alert.run_id.as_ref().map(|run| Remedy::ShowRun {
                    run: run.to_string(),
                })),
            run_id: alert.run_id,
            created_at: alert.created_at,
            ..Self::new(
                ItemType::Alert,
                alert.id,
                severity,
                alert.title,
                Location {
                    path: alert.path,
                    line: None,
                },
            )
        }
    }
}

impl From<Issue> for Item {
    fn from(
        Issue {
            path,
            field,
            problem,
        }: Issue,
    ) -> Self {
        let id = format!("{path}:{field}");
        let detail = Some(format!("mend {path}"));
        Self {
            detail,
            ..Self::new(
                ItemType::Configuration,
                id,
                Severity::High,
                problem,
                Location { path, line: None },
            )
        }
    }
}
