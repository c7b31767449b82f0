//! Letting a person pick a target that was left out. Without a terminal, leaving it out is a usage
//! error.

use super::context::Context;
use super::perform::Consent;
use crate::core::base::error::Code;
use crate::core::base::store::{Project, RunId};
use crate::core::rstack::checkpoints::Slot;
use crate::core::rstack::decisions::{self, Decided};
use crate::core::rstack::gates;
use crate::core::rstack::pipeline::RunStatus;
use crate::core::rstack::run::Snapshot;
use crate::ui::{CommandError, Result, RunNames};

pub struct Picker<'a> {
    context: &'a Context,
    snapshot: Snapshot<'a>,
    can_ask: bool,
    names: RunNames,
}

impl<'a> Picker<'a> {
    pub fn new(context: &'a Context, project: &'a Project, consent: Consent) -> Self {
        let can_ask = context.ui.is_interactive && !consent.yes;
        Self {
            context,
            snapshot: Snapshot::of(project),
            can_ask,
            names: RunNames::new(vec![project.clone()]),
        }
    }

    /// Newest first.
    pub fn run(&self, given: Option<String>) -> Result<String> {
        self.context
            .check_run_name(self.snapshot.project, given.as_deref());
        self.pick(given, "run", || {
            let runs = self
                .snapshot
                .map_runs(&self.snapshot.run_ids(None)?, RunStatus::of)
                .value
                .into_iter()
                .rev();
            Ok(runs
                .map(|run| {
                    (
                        format!(
                            "{:<24}  {}",
                            self.names.short(run.run_id.as_str()),
                            run.next_action.text
                        ),
                        run.run_id.to_string(),
                    )
                })
                .collect())
        })
    }

    /// An open request's ref.
    pub fn approval(&self, given: Option<String>, run: Option<&str>) -> Result<String> {
        self.context.check_run_name(self.snapshot.project, run);
        self.pick(given, "request", || {
            let open = gates::list(&self.snapshot, self.only(run)?.as_ref(), false)?
                .value
                .into_iter()
                .filter(gates::Request::is_open);
            let run_of = |run: &Option<RunId>| {
                run.as_ref()
                    .map(|run| format!(" ({})", self.names.short(run.as_str())))
                    .unwrap_or_default()
            };
            Ok(open
                .map(|request| {
                    (
                        format!(
                            "{}  {}{}",
                            request.reference(),
                            request.kind.title(),
                            run_of(&request.run_id)
                        ),
                        request.reference(),
                    )
                })
                .collect())
        })
    }

    /// A pending decision's id and its run.
    pub fn decision(
        &self,
        given: Option<String>,
        run: Option<String>,
    ) -> Result<(String, Option<String>)> {
        self.context
            .check_run_name(self.snapshot.project, run.as_deref());
        self.pick(given.map(|id| (id, run.clone())), "decision", || {
            let pending = decisions::list(&self.snapshot, self.only(run.as_deref())?.as_ref())?
                .value
                .into_iter()
                .filter(|decision| decision.is_pending());
            let choice = |Decided { decision, .. }| {
                let label = format!(
                    "{} ({})  {}",
                    decision.decision_id,
                    self.names.short(decision.run_id.as_str()),
                    decision.question
                );
                (
                    label,
                    (decision.decision_id, Some(decision.run_id.to_string())),
                )
            };
            Ok(pending.map(choice).collect())
        })
    }

    /// A stage that has a checkpoint.
    pub fn stage(&self, given: Option<String>, run: &str) -> Result<String> {
        self.pick(given, "stage", || {
            let stages = Slot::stages(&self.snapshot.run(&self.snapshot.project.find_run(run)?))?;
            Ok(stages
                .into_iter()
                .map(|stage| (stage.to_string(), stage.to_string()))
                .collect())
        })
    }

    /// A task that RStack would not claim again.
    pub fn waiting_task(&self, given: Option<String>, run: &str) -> Result<String> {
        self.pick(given, "task", || {
            let run = self.snapshot.run(&self.snapshot.project.find_run(run)?);
            let waiting = run
                .tasks()?
                .list
                .iter()
                .filter(|task| task.waits_for_a_person());
            Ok(waiting
                .map(|task| {
                    (
                        format!("{} ({})", task.id, task.status.text),
                        task.id.to_string(),
                    )
                })
                .collect())
        })
    }

    /// Fail unless a person can be asked for `what`.
    pub fn require_person(&self, what: &str) -> Result<()> {
        if self.can_ask {
            Ok(())
        } else {
            Err(
                CommandError::new(Code::Usage, format!("no {what} was given"))
                    .hint("give one, or run this at a terminal without --yes"),
            )
        }
    }

    fn only(&self, run: Option<&str>) -> Result<Option<RunId>> {
        Ok(run
            .map(|run| self.snapshot.project.find_run(run))
            .transpose()?)
    }

    fn pick<T>(
        &self,
        given: Option<T>,
        what: &str,
        choices: impl FnOnce() -> Result<Vec<(String, T)>>,
    ) -> Result<T> {
        if let Some(given) = given {
            return Ok(given);
        }
        self.require_person(what)?;
        let (labels, mut values): (Vec<_>, Vec<_>) = choices()?.into_iter().unzip();
        if labels.is_empty() {
            return Err(
                CommandError::new(Code::NotFound, format!("there is no {what} to pick"))
                    .hint("name the one you mean"),
            );
        }
        let index = self.context.ui.search(&format!("Which {what}"), &labels)?;
        Ok(values.swap_remove(
            index.ok_or_else(|| {
                CommandError::new(Code::Declined, format!("no {what} was picked"))
            })?,
        ))
    }
}
