//! Letting a person pick a target that was left out. Without a terminal, leaving it out is a usage
//! error.

use super::consent::Consent;
use super::context::Context;
use crate::core::base::error::Code;
use crate::core::base::store::{Place, Project, RunId};
use crate::core::desk::requests::{self, Request};
use crate::core::rstack::checkpoints::Slot;
use crate::core::rstack::cockpit::GivenBack;
use crate::core::rstack::decisions::{self, DecisionWithProof};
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
            snapshot: Snapshot::new(project),
            can_ask,
            names: RunNames::new(vec![project.clone()]),
        }
    }

    /// Newest first.
    pub fn run(&self, given: Option<String>) -> Result<String> {
        self.context
            .check_run_name(self.snapshot.project, given.as_deref());
        pick(self.context, self.can_ask, given, "run", || {
            let runs = self
                .snapshot
                .map_runs(&self.snapshot.run_ids(None)?, RunStatus::read)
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

    /// A pending decision's id and its run.
    pub fn decision(
        &self,
        given: Option<String>,
        run: Option<String>,
    ) -> Result<(String, Option<String>)> {
        self.context
            .check_run_name(self.snapshot.project, run.as_deref());
        pick(
            self.context,
            self.can_ask,
            given.map(|id| (id, run.clone())),
            "decision",
            || {
                let pending = decisions::list(&self.snapshot, self.only(run.as_deref())?.as_ref())?
                    .value
                    .into_iter()
                    .filter(|decision| decision.is_pending());
                let choice = |DecisionWithProof { decision, .. }| {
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
            },
        )
    }

    /// A stage that has a checkpoint.
    pub fn stage(&self, given: Option<String>, run: &str) -> Result<String> {
        pick(self.context, self.can_ask, given, "stage", || {
            let stages = Slot::stages(&self.snapshot.run(&self.snapshot.project.find_run(run)?))?;
            Ok(stages
                .into_iter()
                .map(|stage| (stage.to_string(), stage.to_string()))
                .collect())
        })
    }

    /// A task that RStack would not claim again.
    pub fn waiting_task(&self, given: Option<String>, run: &str) -> Result<String> {
        pick(self.context, self.can_ask, given, "task", || {
            let run = self.snapshot.run(&self.snapshot.project.find_run(run)?);
            let waiting = run.tasks()?.list.iter().filter(|task| {
                task.waits_for_a_person() || GivenBack::of_task(&run, task).is_some()
            });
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
        require_person(self.can_ask, what)
    }

    fn only(&self, run: Option<&str>) -> Result<Option<RunId>> {
        Ok(run
            .map(|run| self.snapshot.project.find_run(run))
            .transpose()?)
    }
}

/// An open request's ref.
pub fn request(
    context: &Context,
    place: &Place,
    consent: Consent,
    given: Option<String>,
    run: Option<&str>,
) -> Result<String> {
    if let Place::Project(project) = place {
        context.check_run_name(project, run);
    }
    pick(
        context,
        context.ui.is_interactive && !consent.yes,
        given,
        "request",
        || {
            let listed = match place {
                Place::Project(project) => {
                    let only = run.map(|run| project.find_run(run)).transpose()?;
                    requests::list(&Snapshot::new(project), only.as_ref(), false)?
                }
                Place::Remote(remote) => requests::list_on(remote, false)?,
            };
            let names = RunNames::new(Vec::from_iter(place.project().cloned()));
            let mut choices = Vec::new();
            for request in listed.value.into_iter().filter(Request::is_open) {
                let mut label = format!("{}  {}", request.reference(), request.title());
                if let Some(run) = request.run_id() {
                    label += &format!(" ({})", names.short(run.as_str()));
                }
                choices.push((label, request.reference()));
            }
            Ok(choices)
        },
    )
}

fn require_person(can_ask: bool, what: &str) -> Result<()> {
    if can_ask {
        return Ok(());
    }
    Err(
        CommandError::new(Code::Usage, format!("no {what} was given"))
            .hint("give one, or run this at a terminal without --yes"),
    )
}

fn pick<T>(
    context: &Context,
    can_ask: bool,
    given: Option<T>,
    what: &str,
    choices: impl FnOnce() -> Result<Vec<(String, T)>>,
) -> Result<T> {
    if let Some(given) = given {
        return Ok(given);
    }
    require_person(can_ask, what)?;
    let (labels, mut values): (Vec<_>, Vec<_>) = choices()?.into_iter().unzip();
    if labels.is_empty() {
        return Err(
            CommandError::new(Code::NotFound, format!("there is no {what} to pick"))
                .hint("name the one you mean"),
        );
    }
    match context.ui.search(&format!("Which {what}"), &labels)? {
        Some(index) => Ok(values.swap_remove(index)),
        None => Err(CommandError::new(
            Code::Declined,
            format!("no {what} was picked"),
        )),
    }
}
