//! A change in progress: who makes it, the journal that records it, and its stored intent.

use super::write::WingPayload;
use crate::core::base::store::{Problems, Project, RunId, WithProblems};
use std::fs::File;

use super::{Intent, Step, Subject, Write};
use crate::core::base::error::{Error, Result};
use crate::core::base::time::{MINUTE, Time};
use crate::core::base::{digest, js};
use crate::core::trust::access::{self, Actor, Caller, Managers, Need};
use crate::core::trust::identity::ProjectId;
use crate::core::trust::journal::seal::Seal;
use crate::core::trust::journal::{Act, Action, Amendment, Journal, Outcome, Stamp};
use crate::core::trust::operators;
use crate::core::trust::signatures::Verified;

pub struct Commit<'p> {
    pub project: &'p Project,
    pub(super) wings: &'p dyn Wings,
    pub actor: Actor,
    pub problems: Problems,
    /// The actor's statements, if they have a key.
    pub(super) signed: Vec<Verified>,
    credential: Option<String>,
    /// The locked journal. The lock is released while another program runs.
    journal: Option<Journal<'p>>,
    is_journalled: bool,
    /// The act under way.
    intent: Option<Intent>,
    /// The intent's file, locked, once the intent is stored.
    held: Option<File>,
    /// The writes that clear up after an act that gets no further, without its ending.
    pub clean_ups: Vec<Write>,
    /// What has taken effect so far, in words.
    effects: Vec<String>,
}

impl<'p> Commit<'p> {
    pub(super) fn open(
        project: &'p Project,
        wings: &'p dyn Wings,
        caller: &Caller,
    ) -> Result<Self> {
        let journal = Some(Journal::open(project)?);
        Ok(Self {
            journal,
            is_journalled: true,
            ..Self::unjournalled(project, wings, caller)?
        })
    }

    /// For a caller who may not write in the operators' folder.
    pub(super) fn unjournalled(
        project: &'p Project,
        wings: &'p dyn Wings,
        caller: &Caller,
    ) -> Result<Self> {
        let actor = access::authenticate(project, caller, Need::Nothing, Ok(Managers::default()))?;
        Ok(Self {
            project,
            wings,
            clean_ups: Vec::new(),
            actor,
            problems: Problems::default(),
            signed: Vec::new(),
            credential: caller.credential(),
            journal: None,
            is_journalled: false,
            intent: None,
            held: None,
            effects: Vec::new(),
        })
    }

    /// Start an act. Nothing is stored yet.
    pub fn begin(&mut self, subject: Subject) -> Result<Stamp> {
        let journal_head = if self.is_journalled {
            self.journal()?.head().to_owned()
        } else {
            String::new()
        };
        let stamp = Stamp {
            act_id: digest::random::<12>(),
            journal_head,
        };
        self.intent = Some(Intent {
            stamp: stamp.clone(),
            subject,
            actor: self.actor.name().to_owned(),
            credential: self.credential.clone(),
            key: None,
            step: None,
            moved: None,
            if_cut_short: Vec::new(),
        });
        Ok(stamp)
    }

    /// The journal entry of the act under way, not yet written.
    pub fn act(&self, outcome: Outcome, detail: Option<String>) -> Act {
        let Intent { stamp, subject, .. } = self.intent.as_ref().expect("an act has begun");
        let is_about_it = |own: &&Verified| {
            outcome != Outcome::Noted
                && own.statement().claim.run == subject.run
                && own.statement().claim.target == subject.target
        };
        Act {
            act_id: Some(stamp.act_id.clone()),
            signed: self
                .signed
                .iter()
                .find(is_about_it)
                .map(|own| own.signed().clone()),
            actor: Some(js::cut(self.actor.name(), 200).to_owned()),
            token_verified: self.actor.is_verified(),
            run_id: subject.run.clone(),
            target: subject.target.clone(),
            detail,
            ..Act::new(subject.action, outcome)
        }
    }

    /// The entry that seals one run, in this actor's name.
    pub fn sealing(&self) -> Act {
        let own = self.act(Outcome::Noted, None);
        Act {
            actor: own.actor,
            token_verified: own.token_verified,
            ..Act::new(Action::Seal, Outcome::Noted)
        }
    }

    /// Say that something sealed is about to change.
    pub fn announce(&mut self, amendment: Amendment) -> Result<()> {
        let act = Act {
            act_id: None,
            amends: Some(amendment),
            ..self.act(Outcome::Noted, None)
        };
        self.journal()?.append(vec![act])
    }

    /// Mark the act as running under this key, and say what closes it if it dies.
    pub fn hold_key(&mut self, key: &str, if_cut_short: Vec<Write>) -> Result<()> {
        let intent = self.intent_mut();
        intent.key = Some(key.to_owned());
        intent.if_cut_short = if_cut_short;
        self.store()
    }

    /// Add to what is cleared away if the act gets no further.
    pub fn clean_up_with(&mut self, write: Write) -> Result<()> {
        self.clean_ups.insert(0, write.clone());
        self.intent_mut().if_cut_short.insert(0, write);
        self.store()
    }

    /// Store a step, then make its commit point. [`Self::follow_up`] comes next, once the
    /// caller's locks are released.
    pub fn decide(&mut self, step: Step, write: impl FnOnce() -> Result<()>) -> Result<()> {
        let intent = self.intent_mut();
        intent.step = Some(step);
        if let Err(error) = self.store() {
            self.intent_mut().step = None;
            return Err(error);
        }
        write()
    }

    pub fn follow_up(&mut self) -> Result<()> {
        let step = self
            .intent_mut()
            .step
            .clone()
            .expect("a step has been decided");
        for write in &step.then {
            self.write(write, false)?;
        }
        if step.is_last {
            self.forget()?;
        } else {
            let intent = self.intent_mut();
            intent.step = None;
            intent.moved = step.moves.or(intent.moved.take());
        }
        self.effects.extend(step.effect);
        Ok(())
    }

    /// End the act with writes that nothing else decides.
    pub fn end(&mut self, effect: Option<&str>, then: Vec<Write>) -> Result<()> {
        self.decide(Step::from_intent(effect, then), || Ok(()))?;
        self.follow_up()
    }

    /// As [`Self::end`], where `first` changes nothing if it fails, and so leaves nothing to finish.
    pub fn end_after(&mut self, first: Write, then: Vec<Write>) -> Result<()> {
        let all = [vec![first.clone()], then.clone()].concat();
        self.decide(Step::from_intent(None, all), || Ok(()))?;
        let written = self.write(&first, false);
        self.intent_mut().step = written.is_ok().then(|| Step::from_intent(None, then));
        written?;
        self.follow_up()
    }

    /// Whether an act has begun and not ended.
    pub fn is_under_way(&self) -> bool {
        self.intent.is_some()
    }

    /// After an error: whether a step was decided and has writes outstanding. One that was not is
    /// dropped.
    pub fn is_half_done(&mut self) -> bool {
        let (project, wings) = (self.project, self.wings);
        let Some(intent) = &mut self.intent else {
            return false;
        };
        // If there is no telling now, the next change can tell.
        intent.step.take_if(|step| {
            step.commit_point
                .has_happened(project, wings)
                .is_ok_and(|has| !has)
        });
        intent.step.is_some()
    }

    /// The error, saying what stands in spite of it.
    pub fn explain(&mut self, error: Error) -> Error {
        let mut effects = self.effects.clone();
        if self.is_half_done() {
            effects.extend(
                self.intent_mut()
                    .step
                    .as_ref()
                    .and_then(|step| step.effect.clone()),
            );
        }
        if effects.is_empty() || error.is_partial() {
            error
        } else {
            error.after(effects.join(", and "))
        }
    }

    /// The time for a new record: now, or the file system's time if our clock is minutes ahead.
    /// Otherwise the harness would date its next record earlier, and shut the gate for good.
    pub fn now(&self) -> Time {
        let now = self.project.now();
        match self.journal.as_ref().and_then(Journal::file_system_time) {
            Some(shared) if (MINUTE / 2..15 * MINUTE).contains(&now.since(shared)) => shared,
            _ => now,
        }
    }

    /// Let other changes through, for as long as another program runs. The next write takes the
    /// lock again.
    pub fn unlock(&mut self) {
        self.journal = None;
    }

    pub fn journal(&mut self) -> Result<&mut Journal<'p>> {
        let journal = match self.journal.take() {
            Some(journal) => journal,
            None => Journal::open(self.project)?,
        };
        Ok(self.journal.insert(journal))
    }

    pub(super) fn is_journalled(&self) -> bool {
        self.is_journalled
    }

    pub(super) fn close<T>(mut self, done: Result<T>) -> Result<WithProblems<T>> {
        let error = match done {
            Ok(value) => {
                return Ok(WithProblems {
                    value,
                    problems: self.problems,
                });
            }
            Err(error) => self.explain(error),
        };
        // An intent with nothing to finish would only be stale.
        if self
            .intent
            .as_ref()
            .is_some_and(|intent| intent.step.is_none() && intent.if_cut_short.is_empty())
        {
            let _ = self.forget();
        }
        Err(error)
    }

    /// Write an act's journal entry. Only a change that was made seals.
    pub(super) fn record(&mut self, act: &Act, again: bool) -> Result<()> {
        if !self.is_journalled {
            return Ok(());
        }
        let project = self.project;
        if again && self.journal()?.has(act)? {
            return self.journal()?.save_head();
        }
        let mut act = Act {
            recovered: again,
            ..act.clone()
        };
        if act.action == Action::Accept && act.outcome == Outcome::Done {
            self.journal()?.follow_tail();
        }
        self.journal()?;
        if act.outcome == Outcome::Done {
            self.problems.tolerate(ProjectId::ensure(project));
            let seal = self.wings.seal(self, &act)?;
            let operators = self.problems.tolerate(operators::fingerprint(project));
            act.seal = Some(Seal { operators, ..seal });
        }
        self.journal()?.append(vec![act])
    }

    fn intent_mut(&mut self) -> &mut Intent {
        self.intent.as_mut().expect("an act has begun")
    }

    fn store(&mut self) -> Result<()> {
        if self.is_journalled {
            self.journal()?;
            let project = self.project;
            self.held = Some(self.intent_mut().store(project)?);
        }
        Ok(())
    }

    fn forget(&mut self) -> Result<()> {
        if let Some(intent) = &self.intent
            && self.held.is_some()
        {
            intent.path(self.project).remove()?;
        }
        self.intent = None;
        self.held = None;
        Ok(())
    }
}

impl Commit<'_> {
    /// `again` says that an interrupted attempt may have made this write already.
    pub(super) fn write(&mut self, write: &Write, again: bool) -> Result<()> {
        match write {
            Write::RemoveFirstOperatorMarker => {
                access::first_operator_marker(self.project).remove()
            }
            Write::Entry(act) => self.record(act, again),
            Write::SealRuns { by } => self.wings.seal_runs(self, by),
            Write::Wing(packed) => self.wings.write(self, packed, again),
        }
    }
}

pub trait Wings {
    fn managers(&self, project: &Project) -> Result<Managers>;

    /// The run that a person means by this text, for the log.
    fn run_named(&self, project: &Project, typed: &str) -> Option<RunId>;

    /// The most that a change may need on the disk, in bytes.
    fn room_needed(&self, project: &Project) -> u64;

    /// `again` says that an interrupted attempt may have made this write already.
    fn write(&self, commit: &mut Commit, write: &WingPayload, again: bool) -> Result<()>;

    fn has_happened(&self, project: &Project, commit_point: &WingPayload) -> Result<bool>;

    /// What the entry of an act that was done commits to. It may append entries of its own first.
    fn seal(&self, commit: &mut Commit, act: &Act) -> Result<Seal>;

    /// Seal each run that has something new, with entries like `by`.
    fn seal_runs(&self, commit: &mut Commit, by: &Act) -> Result<()>;

    /// Whether a crash left work in format 1, which had no intents.
    fn has_format_1_work(&self, project: &Project) -> bool;

    fn migrate_format_1_work(&self, project: &Project) -> Result<()>;

    /// Clear what the dead process of an interrupted act may still be in the way of.
    fn clear_way(&self, project: &Project, subject: &Subject);
}
