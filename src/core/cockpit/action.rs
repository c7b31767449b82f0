//! What every cockpit action shares: the switch, the idempotency key, and the ledger.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::keys::{self, KeyState, Target};
use super::marker::Marker;
use super::recovery::{close_abandoned, interrupted};
use crate::core::access::{Actor, Caller, Need, signing};
use crate::core::change::{Change, Commit, Plan, Refusal, Subject};
use crate::core::error::{Code, Error, Result};
use crate::core::journal::{self, Outcome};
use crate::core::records::ledger::{self, IdempotencyKey, LedgerLine, Phase};
use crate::core::records::{SOURCE, Stamp, events, queue};
use crate::core::run::{Run, Snapshot};
use crate::core::store::json::{self, Loose};
use crate::core::store::{Project, ProjectPath, RunId, Stage};

/// One kind of cockpit action.
pub trait Operation {
    type Plan: PartialEq;
    /// Stored in the ledger, to be replayed.
    type Report: Default + Serialize + DeserializeOwned;

    /// Its name in the ledger.
    const NAME: &'static str;
    const NEED: Need;
    /// Whether it acts on approvals, which a wrong signing key would misjudge.
    const USES_APPROVALS: bool;

    /// The stage as typed.
    fn stage(&self) -> Option<&str>;

    fn plan(&self, run: &Run) -> Result<Self::Plan>;

    /// What performing the plan would report.
    fn preview(&self, plan: &Self::Plan) -> Performed<Self::Report>;

    fn warning(&self, _: &Self::Plan) -> Option<String> {
        None
    }

    /// Whether performing the plan would touch nothing but the logs.
    fn is_inert(&self, _: &Self::Plan) -> bool {
        false
    }

    fn perform(
        &self,
        run: &Run,
        plan: Self::Plan,
        commit: &mut Commit,
    ) -> Result<Performed<Self::Report>>;
}

pub struct Performed<R> {
    pub report: R,
    pub outcome: Outcome,
    /// One line for the logs.
    pub summary: String,
    /// Why the action did not complete. Its key can then be used again.
    pub error: Option<Error>,
}

pub struct Action<O> {
    pub operation: O,
    run: String,
    key: Option<String>,
    fresh_key: IdempotencyKey,
}

pub struct ActionPlan<O: Operation> {
    pub goal: Option<String>,
    target: Target,
    key: IdempotencyKey,
    work: Work<O>,
    /// The reason, if nothing can come of it.
    foregone: Option<Error>,
}

enum Work<O: Operation> {
    Perform(O::Plan),
    Refuse(Error),
    Replay(O::Report),
}

pub struct Acted<R> {
    pub run_id: RunId,
    pub key: String,
    pub replayed: bool,
    pub report: R,
    pub error: Option<Error>,
}

/// A stored result. It has the Hub's fields too, since the Hub may be the one to replay it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Stored<'a, R> {
    ok: bool,
    action: &'a str,
    run_id: &'a RunId,
    #[serde(skip_serializing_if = "Option::is_none")]
    stage_id: Option<Stage>,
    outcome: &'a str,
    actor: &'a str,
    detail: &'a str,
    #[serde(flatten)]
    report: &'a R,
}

impl<O: Operation> Action<O> {
    pub fn new(operation: O, run: String, key: Option<String>) -> Self {
        Self {
            operation,
            run,
            key,
            fresh_key: IdempotencyKey::fresh(),
        }
    }

    /// Append `started`, unless the Hub has taken the key since the plan was made.
    fn start(&self, plan: &ActionPlan<O>, line: &LedgerLine, commit: &mut Commit) -> Result<()> {
        let lock = ledger::path(commit.project).lock()?;
        let mut lines = Vec::new();
        match self
            .key
            .as_ref()
            .map(|_| keys::state(commit.project, &plan.key, &plan.target))
            .transpose()?
        {
            Some(KeyState::Completed(_)) => {
                return Err(Error::changed(format_args!(
                    "the key {}",
                    plan.key.as_str()
                )));
            }
            Some(KeyState::Abandoned(started)) => lines.push(interrupted(commit, *started)),
            Some(KeyState::Free) | None => {}
        }
        lines.push(json::compact(&LedgerLine {
            phase: Loose::of(Phase::Started),
            ..line.clone()
        }));
        lock.append(&lines)
    }

    fn acted(
        &self,
        target: Target,
        key: &IdempotencyKey,
        report: O::Report,
        error: Option<Error>,
    ) -> Acted<O::Report> {
        Acted {
            run_id: target.run,
            key: key.as_str().to_owned(),
            replayed: false,
            report,
            error,
        }
    }
}

impl<O: Operation> Change for Action<O> {
    type Plan = ActionPlan<O>;
    type Done = Acted<O::Report>;

    fn prepare(&self, snapshot: &Snapshot) -> Result<ActionPlan<O>> {
        let key = self
            .key
            .as_deref()
            .map_or_else(|| Ok(self.fresh_key.clone()), IdempotencyKey::parse)?;
        let run = snapshot.run(&snapshot.project.find_run(&self.run)?);
        super::require_enabled(snapshot)?;
        let target = Target {
            action: O::NAME,
            run: run.id.clone(),
            stage: self.operation.stage().map(Stage::named).transpose()?,
        };
        let work = match self
            .key
            .as_ref()
            .map(|_| keys::state(snapshot.project, &key, &target))
            .transpose()?
        {
            Some(KeyState::Completed(result)) => Work::Replay(
                result
                    .and_then(|result| json::parse(result.get()).ok())
                    .unwrap_or_default(),
            ),
            _ => match self.operation.plan(&run) {
                Err(error) if error.code() == Code::NotEligible => Work::Refuse(error),
                plan => Work::Perform(plan?),
            },
        };
        let foregone = match &work {
            Work::Perform(plan) if self.operation.is_inert(plan) => {
                self.operation.preview(plan).error
            }
            Work::Refuse(error) => Some(error.clone()),
            _ => None,
        };
        Ok(ActionPlan {
            goal: run.goal(),
            target,
            key,
            work,
            foregone,
        })
    }

    fn subject(&self, plan: Option<&ActionPlan<O>>) -> Subject {
        Subject::new(
            journal::Action::of_ledger(O::NAME),
            Some(plan.map_or(self.run.as_str(), |plan| plan.target.run.as_str())),
            self.operation.stage(),
        )
    }

    fn warning(&self, plan: &ActionPlan<O>) -> Option<String> {
        self.operation.warning(plan.work()?)
    }

    fn need(&self, _: &ActionPlan<O>) -> Need {
        O::NEED
    }

    fn permit(
        &self,
        snapshot: &Snapshot,
        plan: &ActionPlan<O>,
        caller: &Caller,
        _: &Actor,
    ) -> Result<()> {
        if O::USES_APPROVALS {
            signing::require(snapshot.project, Some(&plan.target.run), caller)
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

    fn preview(&self, plan: ActionPlan<O>) -> Acted<O::Report> {
        match plan.work {
            Work::Replay(report) => Acted {
                replayed: true,
                ..self.acted(plan.target, &plan.key, report, None)
            },
            Work::Refuse(error) => {
                self.acted(plan.target, &plan.key, O::Report::default(), Some(error))
            }
            Work::Perform(work) => {
                let Performed { report, error, .. } = self.operation.preview(&work);
                self.acted(plan.target, &plan.key, report, error)
            }
        }
    }

    fn apply(
        &self,
        snapshot: &Snapshot,
        plan: ActionPlan<O>,
        commit: &mut Commit,
    ) -> Result<Acted<O::Report>> {
        let (project, subject) = (snapshot.project, self.subject(Some(&plan)));
        close_abandoned(&plan.target.run, commit)?;
        let stamp = commit.stamp()?;
        let line = LedgerLine {
            idempotency_key: Loose::of(plan.key.as_str()),
            ..ledger_line(project, O::NAME, &subject, commit.actor.name(), &stamp)
        };
        let holding = Marker::hold(project, &stamp, &plan.target.run, &plan.key)?;
        self.start(&plan, &line, commit)?;

        let ActionPlan {
            target, key, work, ..
        } = plan;
        let performed = match work {
            Work::Perform(work) => self
                .operation
                .perform(&snapshot.run(&target.run), work, commit),
            Work::Refuse(error) => Err(error),
            Work::Replay(_) => Err(Error::changed("the key")),
        };
        let Performed {
            report,
            outcome,
            summary,
            error,
        } = performed.unwrap_or_else(|error| Performed {
            report: O::Report::default(),
            outcome: Outcome::Refused,
            summary: error.summary(),
            error: Some(error),
        });

        let outcome = if outcome == Outcome::Refused
            && error.as_ref().is_some_and(|error| error.is_partial())
        {
            Outcome::Interrupted
        } else {
            outcome
        };
        let ending = LedgerLine {
            ts: Loose::of(project.now().to_string()),
            detail: Loose::of(&summary),
            ..line
        };
        let ending = match &error {
            Some(error) => LedgerLine {
                phase: Loose::of(Phase::Failed),
                outcome: Loose::of(json::word(&error.code())),
                ..ending
            },
            None => {
                let (action, actor) = (O::NAME, commit.actor.name());
                let stored = Stored {
                    ok: true,
                    action,
                    run_id: &target.run,
                    stage_id: target.stage,
                    outcome: "accepted",
                    actor,
                    detail: &summary,
                    report: &report,
                };
                let result = serde_json::value::to_raw_value(&stored).ok();
                LedgerLine {
                    phase: Loose::of(Phase::Completed),
                    outcome: Loose::of("accepted"),
                    result,
                    ..ending
                }
            }
        };
        let end = || {
            commit.journal()?;
            ledger::path(project).append(&[json::compact(&ending)])?;
            commit.record(&stamp, &subject, outcome, Some(summary))?;
            holding.remove()
        };
        let unlogged = end()
            .err()
            .map(|error| error.after("the action was carried out"));
        Ok(self.acted(target, &key, report, error.or(unlogged)))
    }

    fn log_refusal(&self, project: &Project, refusal: &Refusal) -> Result<()> {
        let outcome = if refusal.error.code() == Code::CockpitDisabled {
            "forbidden".to_owned()
        } else {
            json::word(&refusal.error.code())
        };
        let line = ledger_line(
            project,
            O::NAME,
            &refusal.subject,
            refusal.actor,
            &refusal.stamp,
        );
        let denied = LedgerLine {
            phase: Loose::of(Phase::Denied),
            outcome: Loose::of(outcome),
            reason: Loose::of(refusal.error.summary()),
            ..line
        };
        ledger::path(project).append(&[json::compact(&denied)])
    }
}

impl<O: Operation> ActionPlan<O> {
    pub fn run(&self) -> &RunId {
        &self.target.run
    }

    /// What would be performed, unless this is a replay or a refusal.
    pub fn work(&self) -> Option<&O::Plan> {
        if let Work::Perform(plan) = &self.work {
            Some(plan)
        } else {
            None
        }
    }
}

impl<O: Operation> Plan for ActionPlan<O> {
    fn matches(&self, confirmed: &Self) -> bool {
        self.target == confirmed.target && self.work() == confirmed.work()
    }

    fn is_settled(&self) -> bool {
        matches!(self.work, Work::Replay(_))
    }

    fn foregone(&self) -> Option<&Error> {
        self.foregone.as_ref()
    }
}

fn ledger_line(
    project: &Project,
    action: &str,
    subject: &Subject,
    actor: &str,
    stamp: &Stamp,
) -> LedgerLine {
    LedgerLine {
        ts: Loose::of(project.now().to_string()),
        action: Loose::of(action),
        run_id: Loose(subject.run.clone()),
        stage_id: Loose(subject.target.clone()),
        actor: Loose::of(actor),
        source: Loose::of(SOURCE),
        act_id: Loose::of(&stamp.act_id),
        journal_head: Loose::of(&stamp.journal_head),
        ..LedgerLine::default()
    }
}
