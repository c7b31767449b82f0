//! The one path that every change takes: prepare, confirm, commit.
//!
//! Preparing only reads, and gives a plan that says what will happen and pins what it saw. The
//! command layer shows the plan and asks. Committing takes the journal's lock, prepares again, and
//! refuses if the plans differ. It then stores what it means to write, so that the next change can
//! finish the act if this one dies.

mod commit;
mod commit_point;
mod intent;
mod recovery;
#[cfg(test)]
mod tests;
mod write;

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::core::base::error::{Code, Error, Result, SignatureError};
use crate::core::base::js;
use crate::core::base::store::{Place, Project, ProjectPath, RunId, WithProblems, json};
use crate::core::base::time::Time;
use crate::core::trust::access::{self, Actor, Caller, Need};
use crate::core::trust::identity;
use crate::core::trust::journal::{self, Action, Outcome, Stamp};
use crate::core::trust::signatures::{Claim, Key, Statement, Verified};

pub use self::commit::Wings;
pub use self::write::WingPayload;
pub use commit::Commit;
pub use commit_point::CommitPoint;
pub use intent::{Intent, Step, Unfinished};
pub use recovery::{Finished, recover};
pub use write::Write;

/// `At` is a project, or a [`Place`] for a change that can also be made on a remote.
pub trait Change<At = Project> {
    type Plan: Plan;
    type Done;

    /// `finished` has the interrupted acts that were finished a moment ago. One may be this very
    /// change.
    fn prepare(&self, at: &At, finished: &[Finished]) -> Result<Self::Plan>;

    /// What the logs say was attempted, if it is refused. There is no plan when preparing failed.
    fn subject(&self, plan: Option<&Self::Plan>) -> Subject;

    /// The runs that the change may let move.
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

    /// The files that committing writes. They are checked first, so that a read-only or locked file
    /// stops the change before any write.
    fn files(&self, project: &Project, plan: &Self::Plan) -> Vec<ProjectPath>;

    /// The result if nothing is written: for a dry run, and for a plan that is already so.
    fn preview(&self, plan: Self::Plan) -> Self::Done;

    fn apply(&self, project: &Project, plan: Self::Plan, commit: &mut Commit)
    -> Result<Self::Done>;

    /// What to say instead of "it changed", if someone else has made the change moot since this plan.
    fn overtaken(&self, _: &At, _: &Self::Plan) -> Option<Error> {
        None
    }

    /// Whether only a signature will count. Its key then need not be an operator's.
    fn takes_only_signatures(&self, _: &Self::Plan) -> bool {
        false
    }

    /// What someone who is no operator signs, if they may make this change.
    fn outsiders_statements(&self, _: &Self::Plan, key: &Key, _: Time) -> Result<Vec<Statement>> {
        Err(SignatureError::NotEnrolled(key.fingerprint()).into())
    }

    /// As [`Self::apply`], for a signer who is no operator. The statements are posted in order, and
    /// nothing is journalled.
    fn post(&self, _: &At, plan: Self::Plan, _: &[Verified]) -> Result<Self::Done> {
        Ok(self.preview(plan))
    }

    /// Note a refusal in the log that RStack keeps for this kind of change.
    fn log_refusal(&self, _: &Project, _: &Refusal) -> Result<()> {
        Ok(())
    }
}

pub trait Plan {
    /// Whether `self`, prepared just now, is still what the caller confirmed.
    fn matches(&self, confirmed: &Self) -> bool;

    /// Whether the project is already as the change would leave it.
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

pub fn authorise<At, C: Change<At>>(
    place: &Place,
    wings: &dyn Wings,
    change: &C,
    plan: &C::Plan,
    caller: &Caller,
) -> Result<Actor> {
    let takes_only_signatures = change.takes_only_signatures(plan);
    if takes_only_signatures && let Some(key) = caller.outside_key(place) {
        let statements = change.outsiders_statements(plan, key, place.now())?;
        return Ok(Actor::outsider(
            statements.first().map_or("", |first| &first.name),
            key,
        ));
    }
    let project = match place {
        Place::Project(project) if !takes_only_signatures || caller.key.is_some() => project,
        _ => return Err(SignatureError::NoKey.into()),
    };
    let actor = access::authenticate(project, caller, change.need(plan), wings.managers(project))?;
    change.permit(project, plan, caller, &actor)?;
    Ok(actor)
}

/// What this actor must sign. It is nothing, unless they have a key.
pub fn statements<At, C: Change<At>>(
    place: &Place,
    change: &C,
    plan: &C::Plan,
    actor: &Actor,
) -> Result<Vec<Statement>> {
    match (actor.key(), place) {
        (None, _) => Ok(Vec::new()),
        (Some(_), Place::Project(project)) if !actor.is_outsider() => {
            let address = identity::place(project)?;
            let state = |claim| Statement::new(&address, claim, actor.name(), project.now());
            Ok(change.claims(plan).into_iter().map(state).collect())
        }
        (Some(key), _) => change.outsiders_statements(plan, key, place.now()),
    }
}

pub fn commit<At: Clone + Into<Place>, C: Change<At>>(
    at: &At,
    wings: &dyn Wings,
    change: &C,
    confirmed: &C::Plan,
    caller: &Caller,
    finished: &[Finished],
) -> Result<WithProblems<C::Done>> {
    let place = at.clone().into();
    let mut finished = finished.to_vec();
    let is_outsider =
        change.takes_only_signatures(confirmed) && caller.outside_key(&place).is_some();
    let mut commit = None;
    if let Place::Project(project) = &place
        && !is_outsider
    {
        let files = change.files(project, confirmed);
        check_can_write(project, wings, &files)?;
        let commit = commit.insert(match journal::check_writable(project) {
            // Asking grants nothing, so it is open to users who are kept out of the operators' folder.
            Err(_) if change.need(confirmed) == Need::Nothing => {
                Commit::unjournalled(project, wings, caller)?
            }
            writable => writable.and_then(|()| Commit::open(project, wings, caller))?,
        });
        // Another process may have died while the person was thinking.
        finished.extend(commit.finish_interrupted(caller)?);
        // Wait now for any lock that is held for long, while giving up still changes nothing.
        for file in files.iter().filter(|file| file.is_locked()) {
            file.lock()?;
        }
    }

    let plan = change.prepare(at, &finished)?;
    let Subject { run, target, .. } = change.subject(Some(confirmed));

    let has_changed = || {
        Error::changed(
            target
                .as_ref()
                .or(run.as_ref())
                .map_or("the project", String::as_str),
        )
    };
    if !plan.is_already_so() && !plan.matches(confirmed) {
        return Err(has_changed());
    }
    // Again, since an operator or a manager may have been removed while the prompt was open.
    let actor = authorise(&place, wings, change, &plan, caller)?;
    if actor.is_outsider() != is_outsider {
        return Err(has_changed());
    }
    let mut signed = Vec::new();
    if !plan.is_already_so() {
        signed = signatures_of(statements(&place, change, &plan, &actor)?, &actor, caller)?;
    }

    let Some(mut commit) = commit else {
        return change.post(at, plan, &signed).map(WithProblems::clean);
    };
    commit.actor = actor;
    commit.signed = signed;
    let done = if plan.is_already_so() {
        Ok(change.preview(plan))
    } else {
        change.apply(commit.project, plan, &mut commit)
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

/// Find the caller's signature for each of these statements.
fn signatures_of(wanted: Vec<Statement>, actor: &Actor, caller: &Caller) -> Result<Vec<Verified>> {
    let mut signatures = Vec::new();
    for wanted in wanted {
        let is_it = |own: &&Verified| {
            let Statement {
                place, claim, name, ..
            } = own.statement();
            // An outsider's name is only their own word, and whoever counts goes by the key.
            actor.key() == Some(own.key())
                && *place == wanted.place
                && *claim == wanted.claim
                && (actor.is_outsider() || *name == wanted.name)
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
pub fn refuse<At, C: Change<At>>(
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

    pub fn whole_project(action: Action) -> Self {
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

    /// The subject as a refusal logs it: with the run's whole id, and with typed text cut short,
    /// since anyone can cause a refusal.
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
