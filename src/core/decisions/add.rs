//! Putting a question to the people who run the project.

use serde_json::json;

use crate::core::access::Need;
use crate::core::change::{Change, Commit, Plan, Subject};
use crate::core::error::{InputError, Result};
use crate::core::journal::{Action, Outcome};
use crate::core::js;
use crate::core::records::decisions::{Decision, Decisions, Impact};
use crate::core::records::events::{self, Event};
use crate::core::run::Snapshot;
use crate::core::store::{Element, Project, ProjectPath, Stage, json};

pub struct AddDecision {
    pub run: String,
    pub question: String,
    pub impact: Impact,
    pub before: String,
    pub options: Vec<String>,
    pub recommendation: Option<String>,
    pub owner: Option<String>,
}

impl Change for AddDecision {
    type Plan = Decision;
    type Done = Decision;

    fn prepare(&self, snapshot: &Snapshot) -> Result<Decision> {
        if js::trim(&self.question).is_empty() {
            return Err(InputError::EmptyQuestion.into());
        }
        let run = snapshot.run(&snapshot.project.find_run(&self.run)?);
        let value = json!({
            "decision_id": run.decisions()?.next_id(),
            "question": self.question,
            "impact": self.impact,
            "required_before_stage": Stage::named(&self.before)?,
            "options": self.options,
            "recommendation": self.recommendation,
            "owner": self.owner,
            "created_at": snapshot.project.now(),
        });
        Ok(Decision::new(&run.id, 0, &Element { line: 0, value }))
    }

    fn subject(&self, plan: Option<&Decision>) -> Subject {
        let run = plan.map_or(self.run.as_str(), |decision| decision.run_id.as_str());
        Subject::new(
            Action::AddDecision,
            Some(run),
            plan.map(|decision| &decision.decision_id),
        )
    }

    fn need(&self, _: &Decision) -> Need {
        Need::Nothing
    }

    fn files(&self, project: &Project, plan: &Decision) -> Vec<ProjectPath> {
        let dir = project.run_dir(&plan.run_id);
        events::files(&dir)
            .into_iter()
            .chain([dir.join("decisions.json")])
            .collect()
    }

    fn preview(&self, plan: Decision) -> Decision {
        plan
    }

    fn apply(
        &self,
        snapshot: &Snapshot,
        mut decision: Decision,
        commit: &mut Commit,
    ) -> Result<Decision> {
        let (run, now) = (decision.run_id.clone(), snapshot.project.now());
        let dir = snapshot.project.run_dir(&run);
        let empty = json::pretty(&json!({ "run_id": run, "updated_at": now, "decisions": [] }));
        dir.join("decisions.json").edit(&empty, |document| {
            // RStack may have added one of its own since the plan was made.
            decision.decision_id = Decisions::read(&dir, &run)?.next_id();
            let mut stored = json!(decision);
            stored["resolved_at"] = "".into();
            let list = document.list_path("decisions");
            document.push(&list, &stored)?;
            if list.is_empty() {
                Ok(())
            } else {
                document.set(&[], "updated_at", &now)
            }
        })?;
        let Decision {
            decision_id,
            impact,
            required_before_stage,
            question,
            ..
        } = &decision;
        let mut log = || {
            events::append(
                &dir,
                &[Event::DecisionAdded {
                    decision_id,
                    impact: *impact,
                    required_before_stage,
                }
                .at(now)],
            )?;
            let stamp = commit.stamp()?;
            commit.record(
                &stamp,
                &self.subject(Some(&decision)),
                Outcome::Requested,
                Some(question.clone()),
            )
        };
        // Failing now would have the caller ask the same question a second time.
        let logged = log();
        commit.problems.tolerate(logged);
        Ok(decision)
    }
}

impl Plan for Decision {
    /// Only the id and the time can differ, and nobody confirmed those.
    fn matches(&self, confirmed: &Self) -> bool {
        self.run_id == confirmed.run_id
    }
}
