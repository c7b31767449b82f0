//! Putting a question to the people who run the project.

use serde_json::json;

use crate::core::base::error::{InputError, Result};
use crate::core::base::js;
use crate::core::base::store::{Document, Element, Project, ProjectPath, Stage, json};
use crate::core::rstack::commit_points::RStackCommitPoint;
use crate::core::rstack::records::decisions::{Decision, Decisions, Impact};
use crate::core::rstack::records::events::{self, Event};
use crate::core::rstack::run::Snapshot;
use crate::core::rstack::writes;
use crate::core::trust::access::Need;
use crate::core::trust::change::{Change, Commit, Finished, Plan, Step, Subject, Write};
use crate::core::trust::journal::{Action, Outcome};

pub struct AddDecision {
    pub run: String,
    pub question: String,
    pub impact: Impact,
    pub before: String,
    pub options: Vec<String>,
    pub recommendation: Option<String>,
    pub owner: Option<String>,
}

pub struct AddPlan {
    pub decision: Decision,
    /// The same question is open already, as when the command is repeated after a kill.
    is_added: bool,
}

impl Change for AddDecision {
    type Plan = AddPlan;
    type Done = Decision;

    fn prepare(&self, project: &Project, _: &[Finished]) -> Result<AddPlan> {
        let snapshot = &Snapshot::new(project);
        if js::trim(&self.question).is_empty() {
            return Err(InputError::EmptyQuestion.into());
        }
        let run = snapshot.run(&project.find_run(&self.run)?);

        let value = json!({
            "decision_id": run.decisions()?.next_id(),
            "question": self.question,
            "impact": self.impact,
            "required_before_stage": Stage::named(&self.before)?,
            "options": self.options,
            "recommendation": self.recommendation,
            "owner": self.owner,
            "created_at": project.now(),
        });
        let decision = Decision::new(&run.id, 0, &Element { line: 0, value });
        let is_same = |open: &&Decision| {
            open.question == decision.question
                && open.impact == decision.impact
                && open.required_before_stage == decision.required_before_stage
                && open.options == decision.options
        };
        let added = run.decisions()?.pending().find(is_same).cloned();
        Ok(AddPlan {
            is_added: added.is_some(),
            decision: added.unwrap_or(decision),
        })
    }

    fn subject(&self, plan: Option<&AddPlan>) -> Subject {
        let plan = plan.map(|plan| &plan.decision);
        let run = plan.map_or(self.run.as_str(), |decision| decision.run_id.as_str());
        Subject::new(
            Action::AddDecision,
            Some(run),
            plan.map(|decision| &decision.decision_id),
        )
    }

    fn need(&self, _: &AddPlan) -> Need {
        Need::Nothing
    }

    fn files(&self, project: &Project, plan: &AddPlan) -> Vec<ProjectPath> {
        let dir = project.run_dir(&plan.decision.run_id);
        events::files(&dir)
            .into_iter()
            .chain([dir.join("decisions.json")])
            .collect()
    }

    fn preview(&self, plan: AddPlan) -> Decision {
        plan.decision
    }

    fn apply(&self, project: &Project, mut plan: AddPlan, commit: &mut Commit) -> Result<Decision> {
        let run = plan.decision.run_id.clone();
        let now = project.now();
        let dir = project.run_dir(&run);
        let lock = dir.join("decisions.json").lock()?;
        // RStack may have added one of its own since the plan was made.
        plan.decision.decision_id = Decisions::read(&dir, &run)?.next_id();
        let mut document = Document::read(
            lock.target(),
            &json::pretty(&json!({ "run_id": run, "updated_at": now, "decisions": [] })),
        )?;
        let mut stored = json!(plan.decision);
        stored["resolved_at"] = "".into();
        let list = document.list_path("decisions");
        document.push(&list, &stored)?;
        if !list.is_empty() {
            document.set(&[], "updated_at", &now)?;
        }

        commit.begin(self.subject(Some(&plan)))?;
        let Decision {
            decision_id,
            impact,
            required_before_stage,
            question,
            ..
        } = &plan.decision;
        let then = vec![
            writes::event(
                &run,
                &Event::DecisionAdded {
                    decision_id,
                    impact: *impact,
                    required_before_stage,
                },
                now,
            ),
            Write::entry(commit.act(Outcome::Requested, Some(question.clone()))),
        ];
        let commit_point = RStackCommitPoint::DecisionAdded {
            run,
            id: decision_id.clone(),
            question: question.clone(),
        };
        commit.decide(
            Step::last(commit_point, format!("{decision_id} was added"), then),
            || lock.replace(document.text()),
        )?;
        drop(lock);
        commit.follow_up()?;
        Ok(plan.decision)
    }
}

impl Plan for AddPlan {
    /// Two plans differ at most in the id and the time, which nobody confirmed.
    fn matches(&self, confirmed: &Self) -> bool {
        self.decision.run_id == confirmed.decision.run_id
    }

    fn is_already_so(&self) -> bool {
        self.is_added
    }
}
