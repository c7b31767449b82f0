//! Resolving or waiving a decision.

use serde::Serialize;

use super::Decided;
use crate::core::access::Need;
use crate::core::change::{
    Change, Commit, Decider, Finished, Plan, Refusal, RunWrite, Step, Subject, Write,
};
use crate::core::error::{Error, GateError, InputError, Result};
use crate::core::gate::Proof;
use crate::core::journal::{Act, Action, Amendment, Outcome, Told, seal};
use crate::core::records::Stamp;
use crate::core::records::decisions::{Decision, DecisionStatus, Decisions};
use crate::core::records::events::{self, Event};
use crate::core::records::request_log::{self, Attempt};
use crate::core::run::Snapshot;
use crate::core::signatures::Claim;
use crate::core::store::{At, Project, ProjectPath, json};
use crate::core::time::Time;
use crate::core::{journal, js, tell};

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
    pub decision: Decided,
    pub goal: Option<String>,
    /// Absent also when the task has these words already.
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
    pub decision: Decided,
    /// The same answer was there before.
    pub already: bool,
}

#[derive(Serialize)]
struct Closing<'a> {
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

    fn prepare(&self, snapshot: &Snapshot, _: &[Finished]) -> Result<ClosePlan> {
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
        let telling = self
            .tell
            .as_ref()
            .map(|text| tell::plan(&run, needs_it.map(|task| &task.id), text))
            .transpose()?
            .flatten();
        let work = if decision.status == self.status && decision.resolution == self.text {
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
            .collect()
    }

    fn preview(&self, plan: ClosePlan) -> Closed {
        Closed {
            already: plan.work == CloseKind::Nothing,
            decision: plan.decision,
        }
    }

    fn apply(&self, snapshot: &Snapshot, plan: ClosePlan, commit: &mut Commit) -> Result<Closed> {
        let project = snapshot.project;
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
        let Decision {
            decision_id,
            run_id: run,
            resolution,
            resolved_by,
            status,
            ..
        } = &closed;
        let act_id = &stamp.act_id;
        let fields = serde_json::json!({ "decision_id": decision_id, "status": status,
            "resolution": resolution, "act_id": act_id });
        let answer = journal::Answered {
            record: fingerprint,
            sha256: None,
            evidence: None,
            is_anothers: false,
            countersigns: (plan.work == CloseKind::Countersign).then(|| seen.resolved_by.clone()),
        };
        let mut then = vec![
            Write::event(
                run,
                &Event::DecisionResolved {
                    decision_id,
                    status: *status,
                    resolved_by,
                    act_id,
                },
                now,
            ),
            RunWrite::Trace {
                kind: "decision".to_owned(),
                act_id: act_id.clone(),
                fields,
            }
            .of(run),
            Write::Attempt(
                self.attempt(&subject, resolved_by, &stamp)
                    .line(project, None),
            ),
        ];
        then.extend(plan.telling.iter().map(|told| {
            tell::write(
                run,
                told,
                resolved_by,
                &format!("{} {decision_id}", json::word(status)),
            )
        }));
        then.push(Write::entry(Act {
            answer: Some(answer),
            told: plan.telling.clone(),
            ..commit.act(Outcome::Done, Some(resolution.clone()))
        }));
        let step = Step::last(
            Decider::DecisionClosed {
                run: run.clone(),
                fingerprint,
            },
            format!("{decision_id} was {}", json::word(status)),
            then,
        );
        let closing = Closing {
            status: *status,
            resolution,
            resolved_by,
            resolved_at: now,
            updated_at: now,
            stamp: &stamp,
        };
        commit.decide(step, || closing.write(&project.run_dir(run), seen))?;
        commit.follow_up()?;
        Ok(Closed {
            decision: Decided::of(&Snapshot::of(project).run(run), &closed),
            already: false,
        })
    }

    fn log_refusal(&self, project: &Project, refusal: &Refusal) -> Result<()> {
        let attempt = self.attempt(&refusal.subject, refusal.actor, &refusal.stamp);
        request_log::path(project).append(&[attempt.line(project, Some(refusal.error))])
    }
}

impl CloseDecision {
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

impl Closing<'_> {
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
