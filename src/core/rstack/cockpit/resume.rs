//! Resuming a run: take the planner's steps until a gate, an agent or the step limit stops it.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::action::Operation;
use super::ending::{ActionResult, LedgerEnding};
use crate::core::base::error::{CockpitError, Error, Result};
use crate::core::base::remedy::Remedy;
use crate::core::base::store::{RunId, json};
use crate::core::rstack::gates::Queue;
use crate::core::rstack::pipeline::{
    Bridge, BridgeSearch, Builtin, Engine, Gate, PlannedStep, StepAction, StopReason,
};
use crate::core::rstack::records::events::Event;
use crate::core::rstack::records::{SOURCE, ledger};
use crate::core::rstack::run::{Run, Snapshot};
use crate::core::rstack::{decisions, gates, pipeline, writes};
use crate::core::trust::access::Need;
use crate::core::trust::change::{Commit, Finished};
use crate::core::trust::journal::Outcome;

pub struct Resume {
    pub max_steps: usize,
    pub engine: EngineChoice,
    pub search: BridgeSearch,
    /// The limit on each call of the bridge.
    pub time_limit: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EngineChoice {
    Auto,
    Builtin,
    Bridge,
}

#[derive(Debug, PartialEq)]
pub struct ResumePlan {
    pub first: PlannedStep,
    /// The bridge to call, or `None` for the built-in engine.
    pub bridge: Option<Bridge>,
    /// Why a bridge that was found is not used.
    pub passed_over: Option<String>,
    /// `--engine bridge` would find one that can run.
    could_be_demanded: bool,
    run: RunId,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ResumeReport {
    pub steps: Vec<PlannedStep>,
    pub stopped_on: Option<StopReason>,
    pub engine: EngineName,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum EngineName {
    Builtin,
    /// What the Hub's stored results were made with.
    #[default]
    Bridge,
}

impl Operation for Resume {
    type Plan = ResumePlan;
    type Report = ResumeReport;

    const NAME: &'static str = ledger::RESUME;
    const NEED: Need = Need::Operator;
    const USES_APPROVALS: bool = true;

    fn part(&self) -> Option<&str> {
        None
    }

    fn plan(&self, run: &Run, finished: &[Finished]) -> Result<ResumePlan> {
        let (bridge, passed_over) = self.choose_bridge(run)?;
        let in_this_run = finished
            .iter()
            .filter(|act| !act.is_complete && act.subject.run_id().as_ref() == Some(&run.id));
        let first = match in_this_run.filter_map(|act| act.moved.as_ref()).next() {
            Some(task) => PlannedStep::finished(task),
            None => next_step(run, engine(bridge.as_ref()))?,
        };
        Ok(ResumePlan {
            first,
            could_be_demanded: bridge.is_none()
                && Self {
                    engine: EngineChoice::Bridge,
                    search: self.search.clone(),
                    ..*self
                }
                .choose_bridge(run)
                .is_ok(),
            passed_over,
            bridge,
            run: run.id.clone(),
        })
    }

    fn preview(&self, plan: &ResumePlan) -> ActionResult<ResumeReport> {
        plan.conclude(
            vec![plan.first.clone()],
            plan.first.ends_resume().unwrap_or(StopReason::DryRun),
            None,
        )
    }

    fn warning(&self, plan: &ResumePlan) -> Option<String> {
        plan.passed_over
            .as_ref()
            .map(|why| format!("using the built-in engine: {why}"))
    }

    fn is_inert(&self, plan: &ResumePlan) -> bool {
        let is_written = matches!(
            plan.first.refused_by,
            Some(Gate::Attempt | Gate::Approval | Gate::Readiness)
        );
        !plan.first.moves() && !is_written
    }

    fn perform(
        &self,
        run: &Run,
        plan: ResumePlan,
        commit: &mut Commit,
        ending: &LedgerEnding,
    ) -> Result<ActionResult<ResumeReport>> {
        let engine = engine(plan.bridge.as_ref());
        let mut steps = Vec::<PlannedStep>::new();
        let (stopped_on, error) = loop {
            let snapshot = Snapshot::new(run.project);
            let run = snapshot.run(&run.id);
            let next = if steps.is_empty() {
                Ok(plan.first.clone())
            } else {
                next_step(&run, engine)
            };
            match next.and_then(|step| step.take(&run, engine, commit)) {
                Err(error) => break (StopReason::Error, Some(error)),
                Ok(step) => steps.push(step),
            }
            match steps.last().and_then(PlannedStep::ends_resume) {
                Some(reason) => break (reason, None),
                None if steps.len() >= self.max_steps => break (StopReason::MaxSteps, None),
                None => {}
            }
        };
        let mut performed = plan.conclude(steps, stopped_on, error);
        if performed.error.is_none() {
            let actor = commit.actor.name();
            let steps = performed.report.steps.len();
            let stopped_on = &json::word(&stopped_on);
            let event = Event::CockpitResumeRun {
                actor,
                steps,
                stopped_on,
                source: SOURCE,
            };
            let writes = [
                vec![writes::event(&run.id, &event, run.project.now())],
                ending.writes(&performed),
            ]
            .concat();
            performed.error = commit.end(None, writes).err();
        }
        Ok(performed)
    }
}

impl Resume {
    /// The bridge to use, or why one that was found is not used.
    fn choose_bridge(&self, run: &Run) -> Result<(Option<Bridge>, Option<String>)> {
        if self.engine == EngineChoice::Builtin {
            return Ok((None, None));
        }
        let is_demanded = self.engine == EngineChoice::Bridge;
        let Some(bridge) = self.search.find(run.project, self.time_limit)? else {
            return if is_demanded {
                Err(CockpitError::NoBridge.into())
            } else {
                Ok((None, None))
            };
        };
        let untrusted = (bridge.is_in_project && !is_demanded).then(|| {
            format!(
                "an agent can write to {}, so it runs only with --engine bridge",
                bridge.program.display()
            )
        });
        match bridge.obstacle(run)?.or(untrusted) {
            None => Ok((Some(bridge), None)),
            Some(why) if is_demanded => Err(CockpitError::BridgeUnusable(why).into()),
            Some(why) => Ok((None, Some(why))),
        }
    }
}

impl ResumePlan {
    /// A resume in which nothing moved is a refusal.
    fn conclude(
        &self,
        steps: Vec<PlannedStep>,
        stopped_on: StopReason,
        error: Option<Error>,
    ) -> ActionResult<ResumeReport> {
        let has_moved = steps.iter().any(PlannedStep::moves);
        let error = match (error, steps.last()) {
            (None, Some(last)) if !has_moved || last.remedy.is_some() => Some(self.refusal(last)),
            (error, _) => error,
        };
        let mut taken = Vec::new();
        for step in &steps {
            if step.action != StepAction::Stop || !has_moved {
                taken.push(step.detail.clone());
            }
        }
        if stopped_on == StopReason::Error {
            taken.extend(error.as_ref().map(Error::summary));
        }
        let summary = taken.join("; ");
        let engine = if self.bridge.is_some() {
            EngineName::Bridge
        } else {
            EngineName::Builtin
        };
        let outcome = if has_moved {
            Outcome::Done
        } else {
            Outcome::Refused
        };
        ActionResult {
            report: ResumeReport {
                steps,
                stopped_on: Some(stopped_on),
                engine,
            },
            outcome,
            summary,
            error,
        }
    }

    fn refusal(&self, step: &PlannedStep) -> Error {
        if step.refused_by == Some(Gate::NeedsBridge) {
            return CockpitError::NeedsBridge {
                detail: step.detail.clone(),
                is_installed_locally: self.could_be_demanded,
            }
            .into();
        }
        let show_run = Remedy::ShowRun {
            run: self.run.to_string(),
        };
        CockpitError::CannotMove {
            remedy: Box::new(step.remedy.clone().unwrap_or(show_run)),
            detail: step.detail.clone(),
        }
        .into()
    }
}

/// Why the run must not go on although RStack would let it: an answer is unproven, or its evidence has changed.
pub fn objection(run: &Run) -> Result<Option<String>> {
    let step = next_step(run, &Builtin)?;
    if step.ends_resume() == Some(StopReason::Complete) {
        let release = Queue::default()
            .requests_of(run)
            .into_iter()
            .find(|gate| gate.kind.is_release());
        return Ok(release
            .and_then(|gate| gate.objection(run.snapshot))
            .map(|why| format!("the release is approved, but {why}")));
    }
    Ok(step.remedy.is_some().then_some(step.detail))
}

/// The planner's next step, unless an answer behind it is unproven or its evidence has changed.
fn next_step(run: &Run, engine: &dyn Engine) -> Result<PlannedStep> {
    let step = PlannedStep::plan(run, engine)?;
    if step.ends_resume().is_some() {
        return Ok(step);
    }
    for id in step.clone().tasks() {
        let task = run.task(id)?;
        for artifact in pipeline::approvals_for_claim(run, task)? {
            let gate = gates::reload(run.snapshot, Some(&run.id), &artifact)?;
            if let Some(why) = gate.objection(run.snapshot) {
                let remedy = Remedy::ApproveAgain {
                    reference: gate.reference(),
                };
                return Ok(step.stopped_by(format!("{artifact} is approved, but {why}"), remedy));
            }
        }
        for decided in decisions::unproven_before(run, pipeline::target_stage(task))? {
            if let Some(why) = decided.unproven() {
                return Ok(step.stopped_by(why, decided.countersign_remedy()));
            }
        }
    }
    Ok(step)
}

fn engine(bridge: Option<&Bridge>) -> &dyn Engine {
    bridge.map_or(&Builtin, |bridge| bridge)
}
