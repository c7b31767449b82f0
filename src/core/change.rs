//! The one path that every change takes: prepare, confirm, commit.
//!
//! Preparing only reads, and gives a plan that says what will happen and pins what it saw. The
//! command layer shows the plan and asks. Committing takes the journal's lock, prepares again, and
//! refuses if the plans differ.

use super::access::{self, Actor, Caller, Need, signing};
use super::error::{Code, Error, Result};
use super::journal::seal::{RunSeal, Seal};
use super::journal::{self, Act, Action, Amendment, Head, Journal, Outcome};
use super::js;
use super::records::{Stamp, queue};
use super::run::Snapshot;
use super::store::{Problems, Project, ProjectPath, Reading, RunId, json};

pub trait Change {
    type Plan: Plan;
    type Done;

    fn prepare(&self, snapshot: &Snapshot) -> Result<Self::Plan>;

    /// What the logs say was attempted, if it is refused. There is no plan when preparing failed.
    fn subject(&self, plan: Option<&Self::Plan>) -> Subject;

    /// What is asked of the caller.
    fn need(&self, plan: &Self::Plan) -> Need;

    /// Something that the caller should know, whether or not they are asked to confirm.
    fn warning(&self, _: &Self::Plan) -> Option<String> {
        None
    }

    /// Any further rule about who may do this.
    fn permit(&self, _: &Snapshot, _: &Self::Plan, _: &Caller, _: &Actor) -> Result<()> {
        Ok(())
    }

    /// The files that committing writes, so that one that is read-only or locked is found before
    /// any is touched.
    fn files(&self, project: &Project, plan: &Self::Plan) -> Vec<ProjectPath>;

    /// The result if nothing is written: for a dry run, and for a plan that is settled.
    fn preview(&self, plan: Self::Plan) -> Self::Done;

    fn apply(
        &self,
        snapshot: &Snapshot,
        plan: Self::Plan,
        commit: &mut Commit,
    ) -> Result<Self::Done>;

    /// Note a refusal in the log that RStack keeps for this kind of change.
    fn log_refusal(&self, _: &Project, _: &Refusal) -> Result<()> {
        Ok(())
    }
}

pub trait Plan {
    /// Whether `self`, prepared just now, is still what the caller confirmed.
    fn matches(&self, confirmed: &Self) -> bool;

    /// It is already so, and nothing will be written.
    fn is_settled(&self) -> bool {
        false
    }

    /// The refusal that committing would end in, so that a person need not be asked anything first.
    fn foregone(&self) -> Option<&Error> {
        None
    }
}

/// What an act is about.
#[derive(Clone, Debug)]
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

/// A change in progress: who makes it, and the journal that records it.
pub struct Commit<'p> {
    pub project: &'p Project,
    pub actor: Actor,
    journal: Option<Journal<'p>>,
    /// What has taken effect so far.
    effects: Vec<String>,
    pub problems: Problems,
}

pub fn authorise<C: Change>(
    snapshot: &Snapshot,
    change: &C,
    plan: &C::Plan,
    caller: &Caller,
) -> Result<Actor> {
    let actor = access::authenticate(snapshot, caller, change.need(plan))?;
    change.permit(snapshot, plan, caller, &actor)?;
    Ok(actor)
}

pub fn commit<C: Change>(
    project: &Project,
    change: &C,
    confirmed: &C::Plan,
    caller: &Caller,
) -> Result<Reading<C::Done>> {
    let ours = [journal::path(project), Head::path(project)];
    let files = change.files(project, confirmed);
    files
        .iter()
        .chain(&ours)
        .try_for_each(ProjectPath::check_writable)?;
    let queue_length = queue::path(project)
        .as_path()
        .metadata()
        .map_or(0, |queue| queue.len());
    project.state("").check_space(queue_length)?;

    let journal = Journal::open(project)?;
    // Wait now for any lock that is held for long, while giving up still changes nothing.
    for file in files
        .iter()
        .filter(|file| file.with_suffix(".lock").exists())
    {
        file.lock()?;
    }
    let snapshot = Snapshot::of(project);
    let plan = change.prepare(&snapshot)?;
    if !plan.is_settled() && !plan.matches(confirmed) {
        let Subject { run, target, .. } = change.subject(Some(confirmed));
        return Err(Error::changed(
            target.or(run).unwrap_or_else(|| "the project".to_owned()),
        ));
    }
    // Again, since an operator or a manager may have been removed while the prompt was open.
    let actor = authorise(&snapshot, change, &plan, caller)?;
    if plan.is_settled() {
        return Ok(Reading::clean(change.preview(plan)));
    }
    let mut commit = Commit::new(project, actor, journal);
    match change.apply(&snapshot, plan, &mut commit) {
        Ok(value) => Ok(Reading {
            value,
            problems: commit.problems,
        }),
        Err(error) if commit.effects.is_empty() => Err(error),
        Err(error) => Err(error.after(commit.effects.join(", and "))),
    }
}

/// Put a refused attempt on the record.
pub fn refuse<C: Change>(
    project: &Project,
    change: &C,
    plan: Option<&C::Plan>,
    caller: &Caller,
    error: &Error,
) -> Result<()> {
    let journal_is_busy = error
        .file()
        .is_some_and(|file| file.location == journal::path(project).location(None));
    if matches!(error.code(), Code::Declined | Code::Io) || error.is_partial() || journal_is_busy {
        return Ok(());
    }
    let actor = access::authenticate(&Snapshot::of(project), caller, Need::Nothing)?;
    let mut commit = Commit::new(project, actor, Journal::open(project)?);
    let (subject, stamp) = (change.subject(plan).for_the_log(project), commit.stamp()?);
    let detail = format!("{}: {}", json::word(&error.code()), error.summary());
    commit.record(&stamp, &subject, Outcome::Refused, Some(detail))?;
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

    pub fn run_id(&self) -> Option<RunId> {
        RunId::parse(self.run.as_deref()?)
    }

    /// With the run's whole id if it names one. Anyone can be refused, so what they typed is kept
    /// short.
    fn for_the_log(self, project: &Project) -> Self {
        let cut = |text: String| js::cut(&text, 600).to_owned();
        let run = self.run.map(|typed| {
            project
                .find_run(&typed)
                .map_or_else(|_| cut(typed), |run| run.to_string())
        });
        Self {
            run,
            target: self.target.map(cut),
            ..self
        }
    }
}

impl<'p> Commit<'p> {
    fn new(project: &'p Project, actor: Actor, journal: Journal<'p>) -> Self {
        Self {
            project,
            actor,
            journal: Some(journal),
            effects: Vec::new(),
            problems: Problems::default(),
        }
    }

    /// Mark the write that decides a change. Any later error then says that this much stands.
    pub fn took_effect(&mut self, effect: String) {
        self.effects.push(effect);
    }

    pub fn stamp(&mut self) -> Result<Stamp> {
        Ok(self.journal()?.stamp())
    }

    /// An entry by this actor, not yet appended.
    pub fn act(&self, subject: &Subject, outcome: Outcome) -> Act {
        Act {
            actor: Some(js::cut(self.actor.name(), 200).to_owned()),
            token_verified: self.actor.is_verified(),
            run_id: subject.run.clone(),
            target: subject.target.clone(),
            ..Act::new(subject.action, outcome)
        }
    }

    /// Write an act's journal entry, which comes after everything else it writes. Only a change
    /// that was made seals.
    pub fn record(
        &mut self,
        stamp: &Stamp,
        subject: &Subject,
        outcome: Outcome,
        detail: Option<String>,
    ) -> Result<()> {
        let project = self.project;
        self.journal()?;
        let seal = (outcome == Outcome::Done).then(|| {
            let run = subject.run_id();
            if project.key().is_none()
                && let Some(warning) = signing::warning(project, run.as_ref())
            {
                self.problems.notice(warning);
            }
            let snapshot = Snapshot::of(project);
            Seal {
                run: run.map(|run| RunSeal::of(&snapshot.run(&run))),
                ..self.problems.take(Seal::of_project(project, false))
            }
        });
        if let Some(run) = seal.as_ref().and_then(|seal| seal.run.as_ref()) {
            self.problems.tolerate(
                journal::path(project).check_line_length(2 * json::compact(run).len(), None),
            );
        }
        let act = Act {
            act_id: Some(stamp.act_id.clone()),
            detail,
            seal,
            ..self.act(subject, outcome)
        };
        self.journal()?.append(vec![act])
    }

    /// Say that something sealed is about to change.
    pub fn announce(&mut self, subject: &Subject, amendment: Amendment) -> Result<()> {
        let act = Act {
            amends: Some(amendment),
            ..self.act(subject, Outcome::Noted)
        };
        self.journal()?.append(vec![act])
    }

    /// Let other changes through, for as long as another program runs. The next write takes the
    /// lock again.
    pub fn unlock(&mut self) {
        self.journal = None;
    }

    pub fn journal(&mut self) -> Result<&mut Journal<'p>> {
        let journal = self
            .journal
            .take()
            .map_or_else(|| Journal::open(self.project), Ok)?;
        Ok(self.journal.insert(journal))
    }
}
