//! Adding, rotating and removing operators.

use std::io;

use schemars::JsonSchema;
use secrecy::SecretString;
use serde::Serialize;

use crate::core::base::digest::Fingerprint;
use crate::core::base::error::{AccessError, InputError, Result, SignatureError};
use crate::core::base::js;
use crate::core::base::store::{
    At, Document, FormatVersion, Project, ProjectPath, WithProblems, json,
};
use crate::core::base::time::Time;
use crate::core::gate::same_name;
use crate::core::rstack::run::Snapshot;
use crate::core::rstack::sealing;
use crate::core::trust::access::Need;
use crate::core::trust::change::{
    Change, Commit, CommitPoint, Finished, Plan, Step, Subject, Write,
};
use crate::core::trust::journal::{Act, Action, Amendment, Outcome, seal};
use crate::core::trust::operators::{self, Credential, Operator, Operators};
use crate::core::trust::signatures::{Claim, Key, Signers};

pub struct Enrolment<'a> {
    pub step: EnrolmentStep,
    pub name: String,
    /// The key to enrol, in place of a token.
    pub key: Option<Key>,
    /// Hands over a new token, or says why it could not. The token starts to work only afterwards,
    /// so that a full disk or a closed pipe never locks its owner out.
    pub deliver: &'a dyn Fn(EnrolmentDone) -> std::result::Result<(), String>,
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
    operator_list: Vec<Enrolled>,
    /// Who made this same change in an attempt that was interrupted, and may have lost its token.
    retried_by: Option<String>,
    is_done: bool,
}

pub struct EnrolmentDone {
    /// The new token. Only its hash is stored, so it can be shown only now.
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
    /// The fingerprint of the operator's SSH key; null for an operator with a token.
    pub ssh_key: Option<String>,
    /// Who issued the token that works now. Whoever that is has seen it.
    pub issued_by: Option<String>,
}

pub fn operator_list(snapshot: &Snapshot) -> Result<Vec<Enrolled>> {
    Ok(describe(snapshot, Operators::read(snapshot.project)?))
}

/// An `allowed_signers` file for the managers who have keys, and why each other operator is left
/// out.
pub fn export(snapshot: &Snapshot) -> Result<WithProblems<String>> {
    let managers = snapshot.managers()?;
    let mut file = WithProblems::clean(String::new());
    for Operator { name, ssh_key, .. } in &snapshot.own.operators()?.operators {
        let why = match ssh_key.as_ref().map(|key| Signers::line(name, key)) {
            _ if !managers.allow(name) => "they are not a manager",
            None => "they have a token, and no key",
            Some(None) => "the format cannot hold their name",
            Some(Some(line)) => {
                file.value += &line;
                continue;
            }
        };
        file.problems.notice(format!("{name} is left out: {why}"));
    }
    Ok(file)
}

/// Format 1 kept this in the journal alone.
fn last_issuer(snapshot: &Snapshot, name: &str) -> Option<String> {
    let enrolments = &snapshot.own.journal().ok()?.enrolments;
    enrolments
        .iter()
        .rfind(|entry| entry.act.target.as_deref() == Some(name))?
        .act
        .actor
        .clone()
}

fn describe(snapshot: &Snapshot, operators: Operators) -> Vec<Enrolled> {
    let managers = snapshot.managers().ok();
    let enrolled = |operator: Operator| Enrolled {
        manager: managers
            .as_ref()
            .is_some_and(|managers| managers.allow(&operator.name)),
        issued_by: if operator.rotated_at.is_some() {
            operator
                .rotated_by
                .or_else(|| last_issuer(snapshot, &operator.name))
        } else {
            Some(operator.added_by.clone())
        },
        ssh_key: operator.ssh_key.as_ref().map(Key::fingerprint),
        name: operator.name,
        added_by: operator.added_by,
        added_at: operator.added_at,
        rotated_at: operator.rotated_at,
    };
    operators.operators.into_iter().map(enrolled).collect()
}

impl Change for Enrolment<'_> {
    type Plan = EnrolmentPlan;
    type Done = EnrolmentDone;

    fn prepare(&self, project: &Project, finished: &[Finished]) -> Result<EnrolmentPlan> {
        let snapshot = &Snapshot::new(project);
        let before = Operators::read(project)?;
        let managers = snapshot.managers()?;
        let typed = js::trim(&self.name);
        let is_retried = |act: &&Finished| {
            let is_same_name = act
                .subject
                .target
                .as_ref()
                .is_some_and(|name| same_name(name, typed));
            act.is_complete
                && act.is_same_caller
                && act.subject.action == self.subject(None).action
                && is_same_name
        };
        if let Some(act) = finished.iter().find(is_retried) {
            return Ok(EnrolmentPlan {
                name: act.subject.target.clone().unwrap_or_default(),
                is_first: false,
                before,
                operator_list: operator_list(snapshot)?,
                retried_by: Some(act.actor.clone()),
                is_done: self.step == EnrolmentStep::Remove,
            });
        }
        let name = self.name_among(&before)?;
        if before.is_empty() {
            managers.require(&name)?;
        }
        if let Some(holder) = self
            .key
            .as_ref()
            .and_then(|key| before.holder_of_key(key))
            .filter(|holder| holder.name != name)
        {
            return Err(SignatureError::KeyTaken(holder.name.clone()).into());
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
            operator_list: operator_list(snapshot)?,
            retried_by: None,
            is_done: false,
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
            ..Subject::whole_project(action)
        }
    }

    fn claims(&self, plan: &EnrolmentPlan) -> Vec<Claim> {
        vec![Claim {
            comment: self.key.as_ref().map(Key::to_string),
            ..self.subject(Some(plan)).claim()
        }]
    }

    fn need(&self, plan: &EnrolmentPlan) -> Need {
        if plan.retried_by.is_some() {
            // The token that allowed it may be the very one that it replaced.
            Need::Nothing
        } else if plan.is_first {
            Need::FirstOperator
        } else {
            Need::Manager
        }
    }

    fn files(&self, project: &Project, _: &EnrolmentPlan) -> Vec<ProjectPath> {
        vec![operators::path(project)]
    }

    fn preview(&self, plan: EnrolmentPlan) -> EnrolmentDone {
        EnrolmentDone {
            token: None,
            operators: plan.operator_list,
        }
    }

    fn apply(
        &self,
        project: &Project,
        plan: EnrolmentPlan,
        commit: &mut Commit,
    ) -> Result<EnrolmentDone> {
        let snapshot = &Snapshot::new(project);
        let stamp = commit.begin(self.subject(Some(&plan)))?;
        let path = operators::path(project);
        let credential = self.key.clone().map_or_else(
            || Credential::Token(operators::new_token()),
            Credential::Key,
        );
        let mut document = self.edited(project, &plan, &credential, commit.actor.name())?;
        document.set(&[], "journal_head", &stamp.journal_head)?;
        let operators = describe(snapshot, document.value()?);
        let fingerprint = Fingerprint::of_value(&document.value()?).to_string();
        // What is there before anyone can prove an answer is never held against the project.
        // Enrolling afresh later excuses nothing.
        let baseline = plan.is_first && snapshot.own.journal()?.first_enrolment().is_none();
        if baseline {
            sealing::runs(commit, &commit.sealing(), true)?;
        }
        commit.announce(Amendment {
            fact: seal::OPERATORS_FACT.to_owned(),
            from: operators::fingerprint(project)?,
            to: fingerprint.clone(),
        })?;

        // A retry is the same act as before, which has its entry.
        let outcome = if plan.retried_by.is_some() {
            Outcome::Noted
        } else {
            Outcome::Done
        };
        let then = vec![
            Write::entry(Act {
                baseline,
                ..commit.act(outcome, self.key.as_ref().map(Key::fingerprint))
            }),
            Write::RemoveFirstOperatorMarker,
        ];
        let step = Step::last(
            CommitPoint::Operators { fingerprint },
            format!("the change to {} took effect", plan.name),
            then,
        );
        commit.decide(step, || {
            path.replace_with(|file| {
                io::Write::write_all(file, document.text().as_bytes())
                    .map_err(|error| path.io_error("write", error))?;
                self.hand_over(credential, &operators)
            })
        })?;
        // The enrolment stands and its token is printed, so a failure here is only reported. The
        // next change finishes the writes.
        let recorded = commit.follow_up();
        commit.problems.tolerate(recorded);
        Ok(EnrolmentDone {
            token: None,
            operators,
        })
    }
}

impl Enrolment<'_> {
    /// The name as it is enrolled, or as it will be.
    fn name_among(&self, enrolled: &Operators) -> Result<String> {
        let typed = js::trim(&self.name);
        let is_usable =
            (1..=100).contains(&typed.chars().count()) && !typed.contains(char::is_control);
        match (self.step, enrolled.position(typed)) {
            (EnrolmentStep::Add, Some(_)) => {
                Err(AccessError::AlreadyEnrolled(typed.to_owned()).into())
            }
            (EnrolmentStep::Add, None) if is_usable => Ok(typed.to_owned()),
            (EnrolmentStep::Add, None) => Err(InputError::BadName.into()),
            (_, Some(index)) => Ok(enrolled.operators[index].name.clone()),
            (_, None) => Err(InputError::NoOperator(typed.to_owned()).into()),
        }
    }

    /// The operators' file as it will be.
    fn edited(
        &self,
        project: &Project,
        plan: &EnrolmentPlan,
        credential: &Credential,
        actor: &str,
    ) -> Result<Document> {
        let issuer = plan.retried_by.as_deref().unwrap_or(actor);
        let now = project.now();
        let list = At::Key("operators");
        let mut document = Document::read(&operators::path(project), &json::pretty(&plan.before))?;
        match (self.step, plan.before.position(&plan.name)) {
            (EnrolmentStep::Remove, Some(index)) => document.remove_element(&[list], index)?,
            (_, Some(index)) => document.merge(
                &[list, At::Index(index)],
                &plan.before.operators[index].rotated(credential, issuer, now),
            )?,
            (_, None) => {
                document.push(&[list], &Operator::new(&plan.name, credential, issuer, now))?
            }
        }
        document.set(&[], "version", &FormatVersion)?;
        Ok(document)
    }

    fn hand_over(&self, credential: Credential, operators: &[Enrolled]) -> Result<()> {
        if let Credential::Token(token) = credential
            && self.step != EnrolmentStep::Remove
        {
            let done = EnrolmentDone {
                token: Some(token),
                operators: operators.to_vec(),
            };
            (self.deliver)(done).map_err(AccessError::Undelivered)?;
        }
        Ok(())
    }
}

impl Plan for EnrolmentPlan {
    fn matches(&self, confirmed: &Self) -> bool {
        let entry = |plan: &Self| {
            plan.before
                .position(&plan.name)
                .map(|index| plan.before.operators[index].clone())
        };
        self.is_first == confirmed.is_first
            && self.retried_by == confirmed.retried_by
            && entry(self) == entry(confirmed)
    }

    fn is_already_so(&self) -> bool {
        self.is_done
    }
}
