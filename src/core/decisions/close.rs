//! Resolving or waiving a decision.

use serde::Serialize;

use crate::core::access::Need;
use crate::core::change::{Change, Commit, Plan, Refusal, Subject};
use crate::core::error::{Error, GateError, InputError, Result};
use crate::core::journal::{self, Action, Amendment, Outcome, seal};
use crate::core::js;
use crate::core::records::decisions::{Decision, DecisionStatus, Decisions};
use crate::core::records::events::{self, Event};
use crate::core::records::request_log::{self, Attempt};
use crate::core::records::{Stamp, traceability};
use crate::core::run::Snapshot;
use crate::core::store::{At, Project, ProjectPath, json};
use crate::core::time::Time;

pub struct CloseDecision {
    pub id: String,
    pub run: Option<String>,
    /// `Resolved` or `Waived`.
    pub status: DecisionStatus,
    pub text: String,
    pub amend: bool,
}

pub struct ClosePlan {
    pub decision: Decision,
    pub goal: Option<String>,
    work: Work,
}

#[derive(PartialEq)]
enum Work {
    Close,
    /// An earlier attempt wrote the answer and died before its logs were complete.
    Finish(Stamp),
    Nothing,
}

pub struct Closed {
    pub decision: Decision,
    /// The same answer was there before.
    pub already: bool,
}

#[derive(Serialize)]
struct Answer<'a> {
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

    fn prepare(&self, snapshot: &Snapshot) -> Result<ClosePlan> {
        if js::trim(&self.text).is_empty() {
            return Err(InputError::EmptyAnswer.into());
        }
        let decision = super::find(snapshot, &self.id, self.run.as_deref())?;
        let work = if decision.status == self.status && decision.resolution == self.text {
            match &decision.stamp {
                Some(stamp) if !journal::has_recorded(snapshot.project, stamp)? => {
                    Work::Finish(stamp.clone())
                }
                _ => Work::Nothing,
            }
        } else if decision.is_pending() || self.amend {
            Work::Close
        } else {
            let Decision {
                decision_id,
                resolved_by,
                resolution,
                ..
            } = &decision;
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
            goal: snapshot.run(&decision.run_id).goal(),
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

    fn need(&self, plan: &ClosePlan) -> Need {
        if plan.is_settled() {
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
            already: plan.work != Work::Close,
            decision: plan.decision,
        }
    }

    fn apply(&self, snapshot: &Snapshot, plan: ClosePlan, commit: &mut Commit) -> Result<Closed> {
        let (project, subject) = (snapshot.project, self.subject(Some(&plan)));
        let (decision, stamp, already) = match plan.work {
            Work::Finish(stamp) => (plan.decision, stamp, true),
            Work::Close | Work::Nothing => {
                let stamp = commit.stamp()?;
                (
                    self.write_answer(&plan.decision, &subject, &stamp, commit)?,
                    stamp,
                    false,
                )
            }
        };
        let Decision {
            decision_id,
            run_id,
            resolution,
            resolved_by,
            ..
        } = &decision;
        let (dir, status, act_id) = (project.run_dir(run_id), self.status, stamp.act_id.as_str());
        if !already || !events::path(&dir).mentions(act_id)? {
            events::append(
                &dir,
                &[Event::DecisionResolved {
                    decision_id,
                    status,
                    resolved_by,
                    act_id,
                }
                .at(project.now())],
            )?;
        }
        let mapping = serde_json::json!({ "decision_id": decision_id, "status": status,
            "resolution": resolution, "act_id": act_id });
        commit.problems.absorb(traceability::add(
            project, run_id, "decision", act_id, &mapping,
        )?);
        if !already || !request_log::path(project).mentions(act_id)? {
            self.attempt(&subject, resolved_by, &stamp)
                .log(project, None)?;
        }
        commit.record(&stamp, &subject, Outcome::Done, Some(resolution.clone()))?;
        Ok(Closed { decision, already })
    }

    fn log_refusal(&self, project: &Project, refusal: &Refusal) -> Result<()> {
        self.attempt(&refusal.subject, refusal.actor, &refusal.stamp)
            .log(project, Some(refusal.error))
    }
}

impl CloseDecision {
    fn write_answer(
        &self,
        seen: &Decision,
        subject: &Subject,
        stamp: &Stamp,
        commit: &mut Commit,
    ) -> Result<Decision> {
        let (dir, now) = (commit.project.run_dir(&seen.run_id), commit.project.now());
        let closed = Decision {
            status: self.status,
            resolution: self.text.clone(),
            resolved_by: commit.actor.name().to_owned(),
            resolved_at: Some(now),
            updated_at: Some(now),
            ..seen.clone()
        };
        if !seen.is_pending() {
            let (from, to) = (
                seal::decision_fingerprint(seen),
                seal::decision_fingerprint(&closed),
            );
            commit.announce(
                subject,
                Amendment {
                    fact: seal::decision_fact(&seen.run_id, &seen.decision_id),
                    from,
                    to,
                },
            )?;
        }
        dir.join("decisions.json").edit("", |document| {
            let stored = Decisions::read(&dir, &seen.run_id)?;
            let current = stored
                .get(&seen.decision_id)
                .filter(|current| is_same(current, seen));
            let index = current
                .ok_or_else(|| Error::changed(&seen.decision_id))?
                .index;
            let list = document.list_path("decisions");
            let Decision {
                status,
                resolution,
                resolved_by,
                ..
            } = &closed;
            let answer = Answer {
                status: *status,
                resolution,
                resolved_by,
                resolved_at: now,
                updated_at: now,
                stamp,
            };
            document.merge(&[&list[..], &[At::Index(index)]].concat(), &answer)?;
            if list.is_empty() {
                Ok(())
            } else {
                document.set(&[], "updated_at", &now)
            }
        })?;
        commit.took_effect(format!(
            "{} was {}",
            seen.decision_id,
            json::word(&self.status)
        ));
        Ok(closed)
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

impl Plan for ClosePlan {
    fn matches(&self, confirmed: &Self) -> bool {
        self.work == confirmed.work && is_same(&self.decision, &confirmed.decision)
    }

    fn is_settled(&self) -> bool {
        self.work == Work::Nothing
    }
}

/// The same question and the same answer, however RStack has rewritten the file around them.
fn is_same(a: &Decision, b: &Decision) -> bool {
    seal::decision_fingerprint(a) == seal::decision_fingerprint(b)
}
