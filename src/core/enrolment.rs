//! Adding, rotating and removing operators.

use schemars::JsonSchema;
use secrecy::SecretString;
use serde::Serialize;

use super::access::operators::{self, Operator, Operators};
use super::access::{self, Managers, Need};
use super::change::{Change, Commit, Plan, Subject};
use super::error::{AccessError, InputError, Result};
use super::journal::{Action, Amendment, Outcome, seal};
use super::run::Snapshot;
use super::store::{At, Document, Project, ProjectPath, json};
use super::time::Time;
use super::{digest, js};

pub struct Enrolment {
    pub step: EnrolmentStep,
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EnrolmentStep {
    Add,
    Rotate,
    Remove,
}

pub struct EnrolmentPlan {
    /// As enrolled, or as it will be.
    pub name: String,
    pub is_first: bool,
    before: Operators,
    roster: Vec<Enrolled>,
}

pub struct EnrolmentDone {
    /// Never stored, so it can be shown only now.
    pub token: Option<SecretString>,
    pub operators: Vec<Enrolled>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Enrolled {
    pub name: String,
    /// Whether the manager list lets this operator approve.
    pub manager: bool,
    pub added_by: String,
    pub added_at: Time,
    pub rotated_at: Option<Time>,
}

pub fn roster(snapshot: &Snapshot) -> Result<Vec<Enrolled>> {
    let managers = Managers::of(snapshot).ok();
    let describe = |Operator {
                        name,
                        added_by,
                        added_at,
                        rotated_at,
                        ..
                    }| {
        let manager = managers
            .as_ref()
            .is_some_and(|managers| managers.allow(&name));
        Enrolled {
            name,
            manager,
            added_by,
            added_at,
            rotated_at,
        }
    };
    Ok(Operators::read(snapshot.project)?
        .operators
        .into_iter()
        .map(describe)
        .collect())
}

impl Change for Enrolment {
    type Plan = EnrolmentPlan;
    type Done = EnrolmentDone;

    fn prepare(&self, snapshot: &Snapshot) -> Result<EnrolmentPlan> {
        let (before, managers) = (Operators::read(snapshot.project)?, Managers::of(snapshot)?);
        let typed = js::trim(&self.name);
        let name = match (self.step, before.position(typed)) {
            (EnrolmentStep::Add, Some(_)) => {
                return Err(AccessError::AlreadyEnrolled(typed.to_owned()).into());
            }
            (EnrolmentStep::Add, None)
                if !(1..=100).contains(&typed.chars().count())
                    || typed.contains(char::is_control) =>
            {
                return Err(InputError::BadName.into());
            }
            (EnrolmentStep::Add, None) => typed.to_owned(),
            (_, Some(index)) => before.operators[index].name.clone(),
            (_, None) => {
                return Err(InputError::NoOperator(typed.to_owned()).into());
            }
        };
        if before.is_empty() {
            managers.require(&name)?;
        }
        if self.step == EnrolmentStep::Remove
            && !before
                .names()
                .any(|other| other != name && managers.allow(other))
        {
            return Err(AccessError::LastManager(name).into());
        }
        Ok(EnrolmentPlan {
            name,
            is_first: before.is_empty(),
            before,
            roster: roster(snapshot)?,
        })
    }

    fn subject(&self, plan: Option<&EnrolmentPlan>) -> Subject {
        let action = match self.step {
            EnrolmentStep::Add => Action::AddOperator,
            EnrolmentStep::Rotate => Action::RotateOperator,
            EnrolmentStep::Remove => Action::RemoveOperator,
        };
        Subject {
            target: Some(plan.map_or(&self.name, |plan| &plan.name).clone()),
            ..Subject::of_project(action)
        }
    }

    fn need(&self, plan: &EnrolmentPlan) -> Need {
        if plan.is_first {
            Need::FirstOperator
        } else {
            Need::Manager
        }
    }

    fn files(&self, project: &Project, _: &EnrolmentPlan) -> Vec<ProjectPath> {
        vec![seal::operators_path(project)]
    }

    fn preview(&self, plan: EnrolmentPlan) -> EnrolmentDone {
        EnrolmentDone {
            token: None,
            operators: plan.roster,
        }
    }

    fn apply(
        &self,
        snapshot: &Snapshot,
        plan: EnrolmentPlan,
        commit: &mut Commit,
    ) -> Result<EnrolmentDone> {
        let (project, subject, stamp) =
            (snapshot.project, self.subject(Some(&plan)), commit.stamp()?);
        let (path, token, list) = (
            seal::operators_path(project),
            operators::new_token(),
            At::Key("operators"),
        );
        let mut document = Document::read(&path, &json::pretty(&plan.before))?;
        match (self.step, plan.before.position(&plan.name)) {
            (EnrolmentStep::Rotate, Some(index)) => {
                document.merge(
                    &[list, At::Index(index)],
                    &plan.before.operators[index].rotated(&token, project.now()),
                )?;
            }
            (EnrolmentStep::Remove, Some(index)) => document.remove_element(&[list], index)?,
            _ => document.push(
                &[list],
                &Operator::new(&plan.name, &token, commit.actor.name(), project.now()),
            )?,
        }
        document.set(&[], "journal_head", &stamp.journal_head)?;

        // The permission is spent before it is used.
        access::first_operator_marker(project).remove()?;
        let (from, to) = (
            seal::operators_fingerprint(project)?,
            digest::fingerprint(js::canonical(&document.value()?)),
        );
        commit.announce(
            &subject,
            Amendment {
                fact: seal::OPERATORS_FACT.to_owned(),
                from,
                to,
            },
        )?;
        path.replace(document.text())?;
        // The new token works from here on and must reach its owner, whatever else fails.
        let recorded = commit.record(&stamp, &subject, Outcome::Done, None);
        commit.problems.tolerate(recorded);
        Ok(EnrolmentDone {
            token: (self.step != EnrolmentStep::Remove).then_some(token),
            operators: roster(snapshot)?,
        })
    }
}

impl Plan for EnrolmentPlan {
    fn matches(&self, confirmed: &Self) -> bool {
        let entry = |plan: &Self| {
            plan.before
                .position(&plan.name)
                .map(|index| plan.before.operators[index].clone())
        };
        self.is_first == confirmed.is_first && entry(self) == entry(confirmed)
    }
}
