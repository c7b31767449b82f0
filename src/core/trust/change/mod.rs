//! The one path that every change takes: prepare, confirm, commit.
//!
//! Preparing only reads, and gives a plan that says what will happen and pins what it saw. The
//! command layer shows the plan and asks. Committing takes the journal's lock, prepares again, and
//! refuses if the plans differ. It then stores what it means to write, so that the next change can
//! finish the act if this one dies.

mod commit;
mod decider;
mod intent;
mod recovery;
mod wings;
mod write;

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::core::base::error::{Code, Error, Result};
use crate::core::base::js;
use crate::core::base::store::{Project, ProjectPath, Reading, RunId, json};
use crate::core::trust::access::{self, Actor, Caller, Need};
use crate::core::trust::identity;
use crate::core::trust::journal::{self, Action, Outcome, Stamp};
use crate::core::trust::signatures::{Claim, Statement, Verified};

pub use commit::Commit;
pub use decider::Decider;
pub use intent::{Intent, Step, Unfinished};
pub use recovery::{Finished, recover};
pub use wings::{Packed, Wings};
pub use write::Write;

pub trait Change {
    type Plan: Plan;
    type Done;

    /// `finished` has the interrupted acts that were finished a moment ago. One may be this very
    /// change.
    fn prepare(&self, project: &Project, finished: &[Finished]) -> Result<Self::Plan>;

    /// What the logs say was attempted, if it is refused. There is no plan when preparing failed.
    fn subject(&self, plan: Option<&Self::Plan>) -> Subject;

    /// The runs that it may move on.
    fn runs(&self, plan: &Self::Plan) -> Vec<RunId> {
        self.subject(Some(plan)).run_id().into_iter().collect()
    }

    /// What an operator with a key signs: one claim for each act that committing would make.
    fn claims(&self, plan: &Self::Plan) -> Vec<Claim> {
        vec![self.subject(Some(plan)).claim()]
    }

    /// What is asked of the caller.
    fn need(&self, plan: &Self::Plan) -> Need;

    /// Something that the caller should know, whether or not they are asked to confirm.
    fn warning(&self, _: &Self::Plan) -> Option<String> {
        None
    }

    /// Any further rule about who may do this.
    fn permit(&self, _: &Project, _: &Self::Plan, _: &Caller, _: &Actor) -> Result<()> {
        Ok(())
    }

    /// The files that committing writes, so that one that is read-only or locked is found before
    /// any is touched.
    fn files(&self, project: &Project, plan: &Self::Plan) -> Vec<ProjectPath>;

    /// The result if nothing is written: for a dry run, and for a plan that is already so.
    fn preview(&self, plan: Self::Plan) -> Self::Done;

    fn apply(&self, project: &Project, plan: Self::Plan, commit: &mut Commit)
    -> Result<Self::Done>;

    /// Note a refusal in the log that RStack keeps for this kind of change.
    fn log_refusal(&self, _: &Project, _: &Refusal) -> Result<()> {
        Ok(())
    }
}

pub trait Plan {
    /// Whether `self`, prepared just now, is still what the caller confirmed.
    fn matches(&self, confirmed: &Self) -> bool;

    /// Nothing will be written.
    fn is_already_so(&self) -> bool {
        false
    }

    /// The idempotency key whose stored result it would give.
    fn replayed_key(&self) -> Option<&str> {
        None
    }

    /// The refusal that committing would end in, so that a person need not be asked anything first.
    fn certain_refusal(&self) -> Option<&Error> {
        None
    }
}

/// What an act is about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    pub action: Action,
    pub run: Option<String>,
    pub target: Option<String>,
}

pub struct Refusal<'a> {
    pub subject: Subject,
    pub actor: &'a str,
    pub error: &'a Error,
    pub stamp: Stamp,
}

pub fn authorise<C: Change>(
    project: &Project,
    wings: &dyn Wings,
    change: &C,
    plan: &C::Plan,
    caller: &Caller,
) -> Result<Actor> {
    let actor = access::authenticate(project, caller, change.need(plan), wings.managers(project))?;
    change.permit(project, plan, caller, &actor)?;
    Ok(actor)
}

pub fn commit<C: Change>(
    project: &Project,
    wings: &dyn Wings,
    change: &C,
    confirmed: &C::Plan,
    caller: &Caller,
    finished: &[Finished],
) -> Result<Reading<C::Done>> {
    let files = change.files(project, confirmed);
    check_can_write(project, wings, &files)?;
    let mut commit = match journal::check_writable(project) {
        // Asking grants nothing, so it is open to users whom the operators keep out of their
        // folder.
        Err(_) if change.need(confirmed) == Need::Nothing => {
            Commit::unjournalled(project, wings, caller)?
        }
        writable => writable.and_then(|()| Commit::open(project, wings, caller))?,
    };
    // Another process may have died while the person was thinking.
    let finished = [finished, &commit.finish_interrupted(caller)?].concat();
    // Wait now for any lock that is held for long, while giving up still changes nothing.
    for file in files.iter().filter(|file| file.is_locked()) {
        file.lock()?;
    }

    let plan = change.prepare(project, &finished)?;
    if !plan.is_already_so() && !plan.matches(confirmed) {
        let Subject { run, target, .. } = change.subject(Some(confirmed));
        return Err(Error::changed(
            target.or(run).as_deref().unwrap_or("the project"),
        ));
    }
    // Again, since an operator or a manager may have been removed while the prompt was open.
    commit.actor = authorise(project, wings, change, &plan, caller)?;
    if commit.actor.key().is_some() && !plan.is_already_so() {
        let signed = signatures_of(project, change.claims(&plan), &commit.actor, caller)?;
        commit.signed.extend(signed);
    }
    let done = if plan.is_already_so() {
        Ok(change.preview(plan))
    } else {
        change.apply(project, plan, &mut commit)
    };
    commit.close(done)
}

fn check_can_write(project: &Project, wings: &dyn Wings, files: &[ProjectPath]) -> Result<()> {
    for file in files {
        file.check_writable()?;
    }

    let state = project.state("");
    let folder = if state.exists() {
        &state
    } else {
        &project.root
    };
    folder.check_space(wings.room_needed(project))
}

/// Of what the caller signed, the signature of each of these claims.
fn signatures_of(
    project: &Project,
    claims: Vec<Claim>,
    actor: &Actor,
    caller: &Caller,
) -> Result<Vec<Verified>> {
    let place = identity::place(project)?;
    let mut signatures = Vec::new();
    for claim in claims {
        let is_it = |own: &&Verified| {
            let wanted = Statement::new(&place, claim.clone(), actor.name(), own.statement().time);
            actor.key().is_some_and(|key| own.key() == key) && *own.statement() == wanted
        };
        let found = caller.signed.iter().find(is_it);
        signatures.push(
            found
                .ok_or_else(|| Error::changed("what was signed"))?
                .clone(),
        );
    }
    Ok(signatures)
}

/// Put a refused attempt on the record.
pub fn refuse<C: Change>(
    project: &Project,
    wings: &dyn Wings,
    change: &C,
    plan: Option<&C::Plan>,
    caller: &Caller,
    error: &Error,
) -> Result<()> {
    let is_about_journal = error
        .file()
        .is_some_and(|file| file.location.path == journal::path(project).to_string());
    if error.code() == Code::Io
        || error.is_partial()
        || is_about_journal
        || !project.state("").exists()
    {
        return Ok(());
    }
    let mut commit = Commit::open(project, wings, caller)?;
    let subject = change.subject(plan).for_the_log(project, wings);
    let stamp = commit.begin(subject.clone())?;
    let detail = format!("{}: {}", json::word(&error.code()), error.summary());
    commit.write(
        &Write::entry(commit.act(Outcome::Refused, Some(detail))),
        false,
    )?;
    change.log_refusal(
        project,
        &Refusal {
            subject,
            actor: commit.actor.name(),
            error,
            stamp,
        },
    )
}

impl Subject {
    pub fn new(action: Action, run: Option<impl ToString>, target: Option<impl ToString>) -> Self {
        Self {
            action,
            run: run.map(|run| run.to_string()),
            target: target.map(|target| target.to_string()),
        }
    }

    pub fn of_project(action: Action) -> Self {
        Self {
            action,
            run: None,
            target: None,
        }
    }

    pub fn claim(&self) -> Claim {
        Claim {
            action: json::word(&self.action),
            run: self.run.clone(),
            target: self.target.clone(),
            ..Claim::default()
        }
    }

    pub fn run_id(&self) -> Option<RunId> {
        RunId::parse(self.run.as_deref()?)
    }

    /// With the run's whole id if it names one. Anyone can be refused, so what they typed is kept
    /// short.
    fn for_the_log(self, project: &Project, wings: &dyn Wings) -> Self {
        let cut = |text: String| js::cut(&text, 600).to_owned();
        let run = self.run.map(|typed| {
            wings
                .run_named(project, &typed)
                .map_or_else(|| cut(typed), |run| run.to_string())
        });
        Self {
            run,
            target: self.target.map(cut),
            ..self
        }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&json::word(&self.action).replace('_', " "))?;
        if let Some(target) = &self.target {
            write!(f, " of {target}")?;
        }
        if let Some(run) = &self.run {
            write!(f, " in {run}")?;
        }
        Ok(())
    }
}
