//! A change in progress: who makes it, the journal that records it, and its stored intent.

use std::collections::BTreeSet;
use std::fs::File;

use super::{Decider, Intent, Step, Subject, Write};
use crate::core::base::error::{Error, Result};
use crate::core::base::store::{Problems, Project, Reading, RunId, json};
use crate::core::base::time::{MINUTE, Time};
use crate::core::base::{digest, js};
use crate::core::calls;
use crate::core::rstack::run::Snapshot;
use crate::core::rstack::signing_key;
use crate::core::trust::access::{self, Actor, Caller, Managers, Need};
use crate::core::trust::identity::Identity;
use crate::core::trust::journal::seal::Seal;
use crate::core::trust::journal::{self, Act, Action, Amendment, Journal, Outcome, RunSeal, Stamp};
use crate::core::trust::signatures::Verified;

pub struct Commit<'p> {
    pub project: &'p Project,
    pub actor: Actor,
    pub problems: Problems,
    /// The actor's statements, if they have a key.
    pub(super) signed: Vec<Verified>,
    credential: Option<String>,
    /// Absent while another program runs.
    journal: Option<Journal<'p>>,
    is_journalled: bool,
    /// The act under way.
    intent: Option<Intent>,
    /// Its file, once it is stored.
    held: Option<File>,
    /// What has taken effect so far, in words.
    effects: Vec<String>,
}

impl<'p> Commit<'p> {
    pub(super) fn open(project: &'p Project, caller: &Caller) -> Result<Self> {
        let journal = Some(Journal::open(project)?);
        Ok(Self {
            journal,
            is_journalled: true,
            ..Self::unjournalled(project, caller)?
        })
    }

    /// For a caller who may not write in the operators' folder.
    pub(super) fn unjournalled(project: &'p Project, caller: &Caller) -> Result<Self> {
        let actor = access::authenticate(project, caller, Need::Nothing, Ok(Managers::default()))?;
        Ok(Self {
            project,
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
        self.intent_mut().if_cut_short.insert(0, write);
        self.store()
    }

    /// Store a step, then make its deciding write. [`Self::follow_up`] comes next, once the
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
        let request = then
            .first()
            .filter(|write| matches!(write, Write::Request { .. }))
            .cloned();
        self.decide(
            Step {
                decider: Decider::Intent,
                then,
                effect: effect.map(String::from),
                moves: None,
                is_last: true,
            },
            || Ok(()),
        )?;
        // A queue that refuses a request has not changed, so there would be nothing to finish.
        if let Some(request) = request {
            let written = self.write(&request, false);
            let step = &mut self.intent_mut().step;
            step.take_if(|_| written.is_err());
            if let Some(step) = step {
                step.then.remove(0);
            }
            written?;
        }
        self.follow_up()
    }

    /// Whether an act has begun and not ended.
    pub fn is_under_way(&self) -> bool {
        self.intent.is_some()
    }

    /// After an error: whether a step was decided and has writes outstanding. One that was not is
    /// dropped.
    pub fn is_half_done(&mut self) -> bool {
        let project = self.project;
        let Some(intent) = &mut self.intent else {
            return false;
        };
        // If there is no telling now, the next change can tell.
        intent
            .step
            .take_if(|step| step.decider.has_happened(project).is_ok_and(|has| !has));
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

    /// The writes that clear up after an act that got no further, without its ending.
    pub fn clean_ups(&mut self) -> Vec<Write> {
        let all = &self.intent_mut().if_cut_short;
        all.iter()
            .filter(|write| matches!(write, Write::InRun(..)))
            .cloned()
            .collect()
    }

    /// Now, or the file system's time if our clock is some minutes ahead of that. The harness would
    /// date its next record before ours, and so shut the gate for good.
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

    pub(super) fn close<T>(mut self, done: Result<T>) -> Result<Reading<T>> {
        let error = match done {
            Ok(value) => {
                return Ok(Reading {
                    value,
                    problems: self.problems,
                });
            }
            Err(error) => self.explain(error),
        };
        // An intent with nothing to finish would only be litter.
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
        let afresh = act.action == Action::Accept && act.outcome == Outcome::Done;
        if afresh {
            self.journal()?.follow_tail();
        }
        self.journal()?;
        if act.outcome == Outcome::Done {
            let run = act.run_id.as_deref().and_then(RunId::parse);
            if project.key().is_none()
                && let Some(warning) = signing_key::warning(project, run.as_ref())
            {
                self.problems.notice(warning);
            }
            self.problems.tolerate(Identity::ensure(project));
            let by = Act {
                actor: act.actor.clone(),
                token_verified: act.token_verified,
                ..Act::new(Action::Seal, Outcome::Noted)
            };
            match calls::seal::all(project, self.journal()?, &by) {
                Err(error) if error.is_lack_of_space() => return Err(error),
                sealed => drop(self.problems.tolerate(sealed)),
            }
            let snapshot = Snapshot::of(project);
            let run = run.and_then(|run| self.storable(snapshot.run(&run).next_seal()));
            act.seal = Some(Seal {
                run,
                ..self.problems.take(Seal::of_project(project, afresh))
            });
        }
        self.journal()?.append(vec![act])
    }

    /// Seal each run that has something new. With `only_answered`, one that holds nothing is passed
    /// over.
    pub fn seal_runs(&mut self, by: &Act, only_answered: bool) -> Result<()> {
        let snapshot = Snapshot::of(self.project);
        let mut seals = self
            .problems
            .take(snapshot.map_runs(&snapshot.run_ids(None)?, |run| run.next_seal()));
        let archived: BTreeSet<_> = snapshot
            .archived_ids()
            .into_iter()
            .filter(|id| !self.project.run_dir(id).exists())
            .collect();
        seals.extend(
            archived
                .iter()
                .filter_map(|id| Some(snapshot.live_or_archived(id)?.next_seal())),
        );
        let mut acts = Vec::new();
        for seal in seals {
            if let Some(run) = self.storable(seal)
                && !(only_answered && run.is_blank())
            {
                acts.push(Act {
                    seal: Some(Seal {
                        run: Some(run),
                        ..Seal::default()
                    }),
                    ..by.clone()
                });
            }
        }
        self.journal()?.append(acts)
    }

    /// A run too large for one line goes unsealed, rather than keep the act off the record.
    fn storable(&mut self, seal: Result<Option<RunSeal>>) -> Option<RunSeal> {
        let seal = self.problems.tolerate(seal)??;
        self.problems.tolerate(
            journal::path(self.project)
                .check_line_length(json::compact(&seal).len() + (1 << 20), None),
        )?;
        Some(seal)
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
