//! What every cockpit action shares: the switch, the idempotency key, and the ledger.

use super::ending::{ActionResult, LedgerEnding, ledger_line};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::keys::{self, KeyState, KeyTarget};
use crate::core::base::error::{CockpitError, Code, Error, Result};
use crate::core::base::store::json::{self, Lenient};
use crate::core::base::store::{Project, ProjectPath, RunId, Stage};
use crate::core::rstack::records::ledger::{self, IdempotencyKey, LedgerLine, LedgerPhase};
use crate::core::rstack::records::{events, queue};
use crate::core::rstack::run::{Run, Snapshot};
use crate::core::rstack::signing_key;
use crate::core::trust::access::{Actor, Caller, Need};
use crate::core::trust::change::{
    Change, Commit, Finished, Intent, Plan, Refusal, Subject, Unfinished, Write,
};
use crate::core::trust::journal::Outcome;

/// One kind of cockpit action.
pub trait Operation {
    type Plan: PartialEq;
    /// Stored in the ledger, to be replayed.
    type Report: Default + Serialize + DeserializeOwned;
    /// The action's name in the ledger.
    const NAME: &'static str;
    const NEED: Need;
    /// Whether the action goes by approvals, which a wrong signing key would misjudge.
    const USES_APPROVALS: bool;

    /// The stage or the task that the action is on, as typed.
    fn part(&self) -> Option<&str>;

    /// The whole id of that.
    fn find_part(&self, _: &Run) -> Result<Option<String>> {
        Ok(self
            .part()
            .map(Stage::named)
            .transpose()?
            .map(|stage| stage.to_string()))
    }

    /// `finished` has the interrupted acts that were finished a moment ago.
    fn plan(&self, run: &Run, finished: &[Finished]) -> Result<Self::Plan>;

    /// What performing the plan would report.
    fn preview(&self, plan: &Self::Plan) -> ActionResult<Self::Report>;

    fn warning(&self, _: &Self::Plan) -> Option<String> {
        None
    }

    /// Whether performing the plan would touch nothing but the logs.
    fn is_inert(&self, _: &Self::Plan) -> bool {
        false
    }

    /// Carry out the action, and end the act with the writes that `ending` gives.
    fn perform(
        &self,
        run: &Run,
        plan: Self::Plan,
        commit: &mut Commit,
        ending: &LedgerEnding,
    ) -> Result<ActionResult<Self::Report>>;
}

pub struct CockpitAction<O> {
    pub operation: O,
    run: String,
    key: Option<String>,
    fresh_key: IdempotencyKey,
}

pub struct ActionPlan<O: Operation> {
    pub goal: Option<String>,
    target: KeyTarget,
    key: IdempotencyKey,
    course: PlannedAction<O>,
    certain_refusal: Option<Error>,
}

enum PlannedAction<O: Operation> {
    Perform(O::Plan),
    Refuse(Error),
    /// Give the stored result of the key.
    Replay(O::Report),
    /// Give the result of this same action, which was interrupted and has just been finished.
    Report(O::Report),
}

pub struct ActionOutcome<R> {
    pub run_id: RunId,
    pub key: String,
    pub replayed: bool,
    pub report: R,
    pub error: Option<Error>,
}

impl<O: Operation> CockpitAction<O> {
    pub fn new(operation: O, run: String, key: Option<String>) -> Self {
        Self {
            operation,
            run,
            key,
            fresh_key: IdempotencyKey::fresh(),
        }
    }

    /// The key under which this same action has just been finished.
    fn finished_key(&self, target: &KeyTarget, finished: &[Finished]) -> Option<IdempotencyKey> {
        let subject = Subject::new(
            ledger::action(O::NAME),
            Some(&target.run),
            target.part.as_ref(),
        );
        let act = finished.iter().find(|act| {
            act.is_complete && act.subject == subject && (self.key.is_none() || act.key == self.key)
        })?;
        IdempotencyKey::parse(act.key.as_ref()?).ok()
    }

    /// Append `started`, unless the Hub has taken the key since the plan was made.
    fn start(&self, plan: &ActionPlan<O>, ending: &LedgerEnding, project: &Project) -> Result<()> {
        let lock = ledger::path(project).lock()?;
        let mut lines = Vec::new();
        if self.key.is_some() {
            match keys::state(project, &plan.key, &plan.target)? {
                KeyState::Completed(_) => {
                    return Err(Error::changed(format_args!(
                        "the key {}",
                        plan.key.as_str()
                    )));
                }
                KeyState::Abandoned(started) => lines.push(json::compact(&started.interrupted())),
                KeyState::Free => {}
            }
        }
        lines.push(ending.started());
        lock.append(&lines)
    }
}

impl<O: Operation> Change for CockpitAction<O> {
    type Plan = ActionPlan<O>;
    type Done = ActionOutcome<O::Report>;

    fn prepare(&self, project: &Project, finished: &[Finished]) -> Result<ActionPlan<O>> {
        let snapshot = &Snapshot::new(project);
        let given = self.key.as_deref().map(IdempotencyKey::parse).transpose()?;
        let run = snapshot.run(&project.find_run(&self.run)?);
        super::require_enabled(snapshot)?;
        let part = self.operation.find_part(&run)?;
        let target = KeyTarget {
            action: O::NAME,
            run: run.id.clone(),
            part,
        };
        let retried = self.finished_key(&target, finished);
        if let Some(key) = retried.clone().or(given.clone())
            && let KeyState::Completed(result) = keys::state(project, &key, &target)?
        {
            let report = result
                .and_then(|result| json::parse(result.get()).ok())
                .unwrap_or_default();
            let course = if retried.is_some() {
                PlannedAction::Report(report)
            } else {
                PlannedAction::Replay(report)
            };
            return Ok(ActionPlan {
                goal: run.goal(),
                target,
                key,
                course,
                certain_refusal: None,
            });
        }
        let course = match self.operation.plan(&run, finished) {
            Err(error) if error.code() == Code::NotEligible => PlannedAction::Refuse(error),
            plan => PlannedAction::Perform(plan?),
        };
        let certain_refusal = match &course {
            PlannedAction::Perform(plan) if self.operation.is_inert(plan) => {
                self.operation.preview(plan).error
            }
            PlannedAction::Refuse(error) => Some(error.clone()),
            _ => None,
        };
        Ok(ActionPlan {
            goal: run.goal(),
            target,
            key: given.unwrap_or(self.fresh_key.clone()),
            course,
            certain_refusal,
        })
    }

    fn subject(&self, plan: Option<&ActionPlan<O>>) -> Subject {
        let action = ledger::action(O::NAME);
        match plan {
            Some(plan) => Subject::new(action, Some(&plan.target.run), plan.target.part.as_ref()),
            None => Subject::new(action, Some(&self.run), self.operation.part()),
        }
    }

    fn warning(&self, plan: &ActionPlan<O>) -> Option<String> {
        self.operation.warning(plan.work()?)
    }

    fn need(&self, _: &ActionPlan<O>) -> Need {
        O::NEED
    }

    fn permit(
        &self,
        project: &Project,
        plan: &ActionPlan<O>,
        caller: &Caller,
        _: &Actor,
    ) -> Result<()> {
        if O::USES_APPROVALS {
            signing_key::require(project, Some(&plan.target.run), caller)
        } else {
            Ok(())
        }
    }

    fn files(&self, project: &Project, plan: &ActionPlan<O>) -> Vec<ProjectPath> {
        let dir = project.run_dir(&plan.target.run);
        let own = [
            ledger::path(project),
            queue::path(project),
            dir.join("tasks.json"),
            dir.join("approvals.json"),
        ];
        events::files(&dir).into_iter().chain(own).collect()
    }

    fn preview(&self, plan: ActionPlan<O>) -> ActionOutcome<O::Report> {
        let replayed = matches!(plan.course, PlannedAction::Replay(_));
        let (report, error) = match plan.course {
            PlannedAction::Replay(report) | PlannedAction::Report(report) => (report, None),
            PlannedAction::Refuse(error) => (O::Report::default(), Some(error)),
            PlannedAction::Perform(work) => {
                let performed = self.operation.preview(&work);
                (performed.report, performed.error)
            }
        };
        ActionOutcome {
            run_id: plan.target.run,
            key: plan.key.as_str().to_owned(),
            replayed,
            report,
            error,
        }
    }

    fn apply(
        &self,
        project: &Project,
        plan: ActionPlan<O>,
        commit: &mut Commit,
    ) -> Result<ActionOutcome<O::Report>> {
        let snapshot = &Snapshot::new(project);
        let subject = self.subject(Some(&plan));
        for Unfinished { intent, .. } in Intent::all(project).value {
            if let Some(key) = intent.key
                && intent.subject.run == subject.run
            {
                return Err(CockpitError::RunBusy(key).into());
            }
        }
        let ending = LedgerEnding::begin(commit, subject, &plan.target, &plan.key)?;
        self.start(&plan, &ending, project)?;
        let run = snapshot.run(&plan.target.run);
        let performed = match plan.course {
            PlannedAction::Perform(work) => self.operation.perform(&run, work, commit, &ending),
            PlannedAction::Refuse(error) => Err(error),
            PlannedAction::Replay(_) | PlannedAction::Report(_) => Err(Error::changed("the key")),
        };
        let mut performed = performed.unwrap_or_else(|error| ActionResult {
            report: O::Report::default(),
            outcome: Outcome::Refused,
            summary: error.summary(),
            error: Some(error),
        });
        if commit.is_half_done() {
            // The next change finishes the step, and only then closes the act.
            performed.error = performed.error.map(|error| commit.explain(error));
        } else if commit.is_under_way() {
            let writes: Vec<Write> = [commit.clean_ups.clone(), ending.writes(&performed)].concat();
            let ended = commit.end(None, writes);
            performed.error = performed
                .error
                .or(ended.err().map(|error| commit.explain(error)));
        }
        Ok(ActionOutcome {
            run_id: run.id,
            key: plan.key.as_str().to_owned(),
            replayed: false,
            report: performed.report,
            error: performed.error,
        })
    }

    fn log_refusal(&self, project: &Project, refusal: &Refusal) -> Result<()> {
        let outcome = match refusal.error.code() {
            Code::CockpitDisabled => "forbidden".to_owned(),
            code => json::word(&code),
        };
        let line = ledger_line(
            project,
            O::NAME,
            &refusal.subject,
            refusal.actor,
            &refusal.stamp,
        );
        let denied = LedgerLine {
            phase: Lenient::new(LedgerPhase::Denied),
            outcome: Lenient::new(outcome),
            reason: Lenient::new(refusal.error.summary()),
            ..line
        };
        ledger::path(project).append(&[json::compact(&denied)])
    }
}

impl<O: Operation> ActionPlan<O> {
    pub fn run(&self) -> &RunId {
        &self.target.run
    }

    pub fn part(&self) -> &str {
        self.target.part.as_deref().unwrap_or_default()
    }

    /// What would be performed, unless this is a replay or a refusal.
    pub fn work(&self) -> Option<&O::Plan> {
        match &self.course {
            PlannedAction::Perform(plan) => Some(plan),
            _ => None,
        }
    }
}

impl<O: Operation> Plan for ActionPlan<O> {
    fn matches(&self, confirmed: &Self) -> bool {
        self.target == confirmed.target && self.work() == confirmed.work()
    }

    fn is_already_so(&self) -> bool {
        matches!(
            self.course,
            PlannedAction::Replay(_) | PlannedAction::Report(_)
        )
    }

    fn replayed_key(&self) -> Option<&str> {
        matches!(self.course, PlannedAction::Replay(_)).then_some(self.key.as_str())
    }

    fn certain_refusal(&self) -> Option<&Error> {
        self.certain_refusal.as_ref()
    }
}
