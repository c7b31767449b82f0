//! Resolving or waiving a decision.

use serde::Serialize;

use super::DecisionWithProof;
use crate::core::base::error::{Error, GateError, InputError, Result};
use crate::core::base::js;
use crate::core::base::store::TaskId;
use crate::core::base::store::{At, Project, ProjectPath, json};
use crate::core::base::time::Time;
use crate::core::gate::Proof;
use crate::core::rstack::commit_points::RStackCommitPoint;
use crate::core::rstack::records::decisions::{Decision, DecisionStatus, Decisions};
use crate::core::rstack::records::events::{self, Event};
use crate::core::rstack::records::request_log::{self, Attempt};
use crate::core::rstack::run::Run;
use crate::core::rstack::run::Snapshot;
use crate::core::rstack::tell;
use crate::core::rstack::writes::{self, RStackWrite, RunWrite};
use crate::core::trust::access::Need;
use crate::core::trust::change::{Change, Commit, Finished, Plan, Refusal, Step, Subject, Write};
use crate::core::trust::journal::{self, Act, Action, Amendment, Outcome, Stamp, Told, seal};
use crate::core::trust::signatures::Claim;

pub struct CloseDecision {
    pub id: String,
    pub run: Option<String>,
    /// `Resolved` or `Waived`.
    pub status: DecisionStatus,
    pub text: String,
    pub amend: bool,
    /// Words for the agent.
    pub tell: Option<String>,
    /// The caller could give proof to an answer that has none.
    pub can_countersign: bool,
}

pub struct ClosePlan {
    pub decision: DecisionWithProof,
    pub goal: Option<String>,
    /// The words for the agent. There are none if the task already has them.
    pub telling: Option<Told>,
    work: CloseKind,
}

#[derive(PartialEq)]
enum CloseKind {
    Close,
    Countersign,

    Nothing,
}

pub struct Closed {
    pub decision: DecisionWithProof,
    /// The same answer was there before.
    pub already: bool,
}

#[derive(Serialize)]
struct ClosedFields<'a> {
    status: DecisionStatus,
    resolution: &'a str,
    resolved_by: &'a str,
    resolved_at: Time,
    updated_at: Time,
    #[serde(flatten)]
    stamp: &'a Stamp,
}

impl Change for CloseDecision {
    type Plan = ClosePlan;
    type Done = Closed;

    fn prepare(&self, project: &Project, _: &[Finished]) -> Result<ClosePlan> {
        let snapshot = &Snapshot::new(project);
        if js::trim(&self.text).is_empty() {
            return Err(InputError::EmptyAnswer.into());
        }
        let decision = super::find(snapshot, &self.id, self.run.as_deref())?;
        let run = snapshot.run(&decision.run_id);
        let needs_it = run.readable_tasks().iter().find(|task| {
            decision
                .due()
                .is_some_and(|due| task.recorded_stages().contains(&due))
        });
        let is_same_answer = decision.status == self.status && decision.resolution == self.text;
        let telling = self.telling(
            &run,
            &decision,
            needs_it.map(|task| &task.id),
            is_same_answer,
        )?;
        let work = if is_same_answer {
            if self.can_countersign && decision.proof() == Some(Proof::None) {
                CloseKind::Countersign
            } else if telling.is_some() {
                CloseKind::Close
            } else {
                CloseKind::Nothing
            }
        } else if decision.is_pending() || self.amend {
            CloseKind::Close
        } else {
            let Decision {
                decision_id,
                resolved_by,
                resolution,
                ..
            } = &*decision;
            let answer = format!(
                "{} by {resolved_by}: {resolution}",
                json::word(&decision.status)
            );
            return Err(GateError::AlreadyAnswered {
                what: decision_id.clone(),
                answer,
            }
            .into());
        };
        Ok(ClosePlan {
            goal: run.goal(),
            telling,
            decision,
            work,
        })
    }

    fn subject(&self, plan: Option<&ClosePlan>) -> Subject {
        let action = if self.status == DecisionStatus::Waived {
            Action::Waive
        } else {
            Action::Resolve
        };
        Subject::new(
            action,
            plan.map(|plan| plan.decision.run_id.as_str())
                .or(self.run.as_deref()),
            Some(&self.id),
        )
    }

    fn claims(&self, plan: &ClosePlan) -> Vec<Claim> {
        vec![Claim {
            occasion: Some(plan.decision.question.clone()),
            comment: Some(self.text.clone()),
            ..self.subject(Some(plan)).claim()
        }]
    }

    fn need(&self, plan: &ClosePlan) -> Need {
        if plan.is_already_so() {
            Need::Nothing
        } else {
            Need::Manager
        }
    }

    fn files(&self, project: &Project, plan: &ClosePlan) -> Vec<ProjectPath> {
        let dir = project.run_dir(&plan.decision.run_id);
        events::files(&dir)
            .into_iter()
            .chain([dir.join("decisions.json"), request_log::path(project)])
            .chain(plan.telling.as_ref().map(|_| dir.join("tasks.json")))
            .collect()
    }

    fn preview(&self, plan: ClosePlan) -> Closed {
        Closed {
            already: plan.work == CloseKind::Nothing,
            decision: plan.decision,
        }
    }

    fn apply(&self, project: &Project, plan: ClosePlan, commit: &mut Commit) -> Result<Closed> {
        let subject = self.subject(Some(&plan));
        let seen = &*plan.decision;
        let stamp = commit.begin(subject.clone())?;
        let now = project.now();
        let closed = Decision {
            status: self.status,
            resolution: self.text.clone(),
            resolved_by: commit.actor.name().to_owned(),
            resolved_at: Some(now),
            updated_at: Some(now),
            ..seen.clone()
        };
        let fingerprint = closed.fingerprint();
        if !seen.is_pending() {
            commit.announce(Amendment {
                fact: seal::decision_fact(&seen.run_id, &seen.decision_id),
                from: seen.fingerprint().to_string(),
                to: fingerprint.to_string(),
            })?;
        }
        let run = &closed.run_id;
        let attempt = self.attempt(&subject, &closed.resolved_by, &stamp);
        let mut then = Vec::from(traces_of(&closed, &stamp.act_id, now));
        then.push(RStackWrite::Attempt(attempt.line(project, None)).into());
        then.extend(last_writes(&plan, &closed, commit));
        let commit_point = RStackCommitPoint::DecisionClosed {
            run: run.clone(),
            fingerprint,
        };
        let effect = format!("{} was {}", closed.decision_id, json::word(&self.status));
        let step = Step::last(commit_point, effect, then);
        let closing = ClosedFields {
            status: self.status,
            resolution: &closed.resolution,
            resolved_by: &closed.resolved_by,
            resolved_at: now,
            updated_at: now,
            stamp: &stamp,
        };
        commit.decide(step, || closing.write(&project.run_dir(run), seen))?;
        commit.follow_up()?;
        Ok(Closed {
            decision: DecisionWithProof::new(&Snapshot::new(project).run(run), &closed),
            already: false,
        })
    }

    fn log_refusal(&self, project: &Project, refusal: &Refusal) -> Result<()> {
        let attempt = self.attempt(&refusal.subject, refusal.actor, &refusal.stamp);
        request_log::path(project).append(&[attempt.line(project, Some(refusal.error))])
    }
}

/// What RStack itself writes when a decision is closed.
fn traces_of(closed: &Decision, act_id: &str, now: Time) -> [Write; 2] {
    let event = Event::DecisionResolved {
        decision_id: &closed.decision_id,
        status: closed.status,
        resolved_by: &closed.resolved_by,
        act_id,
    };
    let trace = RunWrite::Trace {
        kind: "decision".to_owned(),
        act_id: act_id.to_owned(),
        fields: serde_json::json!({
            "decision_id": closed.decision_id,
            "status": closed.status,
            "resolution": closed.resolution,
            "act_id": act_id,
        }),
    };
    [
        writes::event(&closed.run_id, &event, now),
        trace.in_run(&closed.run_id),
    ]
}

/// Telling the agent, and the journal's entry.
fn last_writes(plan: &ClosePlan, closed: &Decision, commit: &Commit) -> Vec<Write> {
    let mut writes = Vec::new();
    if let Some(told) = &plan.telling {
        let occasion = format!("{} {}", json::word(&closed.status), closed.decision_id);
        writes.push(writes::tell_agent(
            &closed.run_id,
            told,
            &closed.resolved_by,
            &occasion,
        ));
    }
    let is_countersignature = plan.work == CloseKind::Countersign;
    let answer = journal::JournalledAnswer {
        countersigns: is_countersignature.then(|| plan.decision.resolved_by.clone()),
        ..journal::JournalledAnswer::new(closed.fingerprint())
    };
    writes.push(Write::entry(Act {
        answer: Some(answer),
        told: plan.telling.clone(),
        ..commit.act(Outcome::Done, Some(closed.resolution.clone()))
    }));
    writes
}

impl CloseDecision {
    /// RStack puts no decision in a packet, so a new answer goes there, followed by any words of the operator's.
    fn telling(
        &self,
        run: &Run,
        decision: &Decision,
        task: Option<&TaskId>,
        is_same_answer: bool,
    ) -> Result<Option<Told>> {
        let label = if self.status == DecisionStatus::Waived {
            "Waived because"
        } else {
            "Answer"
        };
        let answer = format!(
            "Question: {}\n{label}: {}",
            js::cut(&decision.question, 1000),
            js::cut(js::trim(&self.text), 4000)
        );
        match &self.tell {
            Some(words) => {
                tell::plan_any_length(run, task, &format!("{answer}\n{}", tell::checked(words)?))
            }
            None if is_same_answer => Ok(None),
            // A run with no task left can still have its decision closed.
            None => Ok(tell::plan_any_length(run, task, &answer).unwrap_or_default()),
        }
    }

    fn attempt(&self, subject: &Subject, actor: &str, stamp: &Stamp) -> Attempt {
        Attempt {
            kind: Some("decision".to_owned()),
            id: subject.target.clone(),
            decision: Some(json::word(&self.status)),
            resolved_by: Some(actor.to_owned()),
            run_id: subject.run.clone(),
            stamp: Some(stamp.clone()),
            ..Attempt::default()
        }
    }
}

impl ClosedFields<'_> {
    /// Under the file's lock, and only if the decision is still what was `seen`.
    fn write(&self, dir: &ProjectPath, seen: &Decision) -> Result<()> {
        dir.join("decisions.json").edit("", |document| {
            let stored = Decisions::read(dir, &seen.run_id)?;
            let Some(current) = stored
                .all
                .get(seen.index)
                .filter(|current| is_same(current, seen))
            else {
                return Err(Error::changed(&seen.decision_id));
            };
            let list = document.list_path("decisions");
            document.merge(&[&list[..], &[At::Index(current.index)]].concat(), self)?;
            if list.is_empty() {
                Ok(())
            } else {
                document.set(&[], "updated_at", &self.updated_at)
            }
        })
    }
}

impl ClosePlan {
    pub fn countersigns(&self) -> bool {
        self.work == CloseKind::Countersign
    }
}

impl Plan for ClosePlan {
    fn matches(&self, confirmed: &Self) -> bool {
        self.work == confirmed.work
            && self.telling == confirmed.telling
            && is_same(&self.decision, &confirmed.decision)
    }

    fn is_already_so(&self) -> bool {
        self.work == CloseKind::Nothing
    }
}

/// The same question and the same answer, however RStack has rewritten the file around them.
fn is_same(a: &Decision, b: &Decision) -> bool {
    a.fingerprint() == b.fingerprint()
}
