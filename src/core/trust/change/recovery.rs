//! Finishing the acts of processes that died. Every change does this first.

use super::{Change, Commit, Intent, Plan, Subject, Unfinished, Wings, Write};
use crate::core::base::error::Result;
use crate::core::base::store::{Place, TEMPORARY, TaskId, WithProblems};
use crate::core::trust::access::Caller;
use crate::core::trust::journal::{self, Act, Outcome};

/// An interrupted act that has now been brought to an end.
#[derive(Clone, Debug)]
pub struct Finished {
    pub subject: Subject,
    pub actor: String,
    pub key: Option<String>,
    /// The act took effect in full. Otherwise it was journalled as interrupted, or left no trace.
    pub is_complete: bool,
    /// The task that the act moved on.
    pub moved: Option<TaskId>,
    /// The present caller has shown the same credential as its own did.
    pub is_same_caller: bool,
}

/// Finish what can be finished. Where nothing was interrupted, no lock is taken.
pub fn recover<At: Clone + Into<Place>>(
    at: &At,
    wings: &dyn Wings,
    change: &impl Change<At>,
    caller: &Caller,
) -> Result<WithProblems<Vec<Finished>>> {
    let Place::Project(project) = &at.clone().into() else {
        return Ok(WithProblems::default());
    };
    for folder in [project.state(""), project.ctl("")] {
        folder.clear_dead_locks();
    }
    let has_work = !Intent::folder(project)
        .list(|_| true)
        .unwrap_or_default()
        .is_empty()
        || wings.has_format_1_work(project);
    if !has_work || journal::check_writable(project).is_err() {
        return Ok(WithProblems::default());
    }
    // A replay promises to do nothing, so it finishes no act but its own.
    if let Ok(plan) = change.prepare(at, &[])
        && let Some(key) = plan.replayed_key()
        && !Intent::all(project)
            .value
            .iter()
            .any(|act| act.intent.key.as_deref() == Some(key))
    {
        return Ok(WithProblems::default());
    }
    let mut commit = Commit::open(project, wings, caller)?;
    let finished = commit.finish_interrupted(caller);
    commit.close(finished)
}

impl Commit<'_> {
    pub(super) fn finish_interrupted(&mut self, caller: &Caller) -> Result<Vec<Finished>> {
        if !self.is_journalled() {
            return Ok(Vec::new());
        }
        let project = self.project;
        let folder = Intent::folder(project);
        for name in folder
            .list(|_| true)?
            .iter()
            .filter(|name| name.ends_with(TEMPORARY))
        {
            folder.join(name).remove()?;
        }
        self.problems
            .tolerate(self.wings.migrate_format_1_work(project));
        let mut finished = Vec::new();
        for unfinished in self.problems.take(Intent::all(project)) {
            // Without the key, anyone's refused command would put an unsigned grant into the
            // journal.
            let needs_key =
                unfinished.is_signed() && project.key().is_none() && !self.actor.is_verified();
            if unfinished.is_running || needs_key {
                continue;
            }
            match self.finish(&unfinished, caller) {
                Ok(act) => finished.push(act),
                Err(error) if error.is_lack_of_space() => return Err(error),
                Err(error) => self.problems.notice(format!(
                    "an interrupted {} cannot be finished yet: {error}",
                    unfinished.intent.subject
                )),
            }
        }
        Ok(finished)
    }

    fn finish(&mut self, unfinished: &Unfinished, caller: &Caller) -> Result<Finished> {
        let project = self.project;
        let intent = unfinished.intent.clone();
        let is_genuine = unfinished.is_genuine(project);
        let is_same_caller = is_genuine
            && intent.credential == caller.credential()
            && (intent.credential.is_some() || caller.may_enrol_first_operator(project));
        self.wings.clear_way(project, &intent.subject);
        let step = match intent.step {
            Some(step) if step.commit_point.has_happened(project, self.wings)? => Some(step),
            _ => None,
        };
        let is_complete = step.as_ref().is_some_and(|step| step.is_last);
        let moved = step
            .as_ref()
            .and_then(|step| step.moves.clone())
            .or(intent.moved);
        let mut writes = step.map(|step| step.then).unwrap_or_default();
        if !is_complete {
            writes.extend(intent.if_cut_short);
        }
        for write in &writes {
            match write {
                Write::Entry(act) if !is_genuine => {
                    self.write(&Write::entry(without_authority(act)), true)?
                }
                Write::SealRuns { .. } if !is_genuine => {}
                _ => self.write(write, true)?,
            }
        }
        unfinished.path.remove()?;
        if !writes.is_empty() {
            let end = if is_complete || moved.is_some() {
                "what it had begun is now finished"
            } else {
                "that is now on the record"
            };
            self.problems.notice(format!(
                "an earlier {} was interrupted; {end}",
                intent.subject
            ));
        }
        Ok(Finished {
            subject: intent.subject,
            actor: intent.actor,
            key: intent.key,
            is_complete,
            moved,
            is_same_caller,
        })
    }
}

fn without_authority(act: &Act) -> Act {
    Act {
        act_id: act.act_id.clone(),
        actor: act.actor.clone(),
        run_id: act.run_id.clone(),
        target: act.target.clone(),
        detail: Some("its process died, and left nothing that this key has signed".to_owned()),
        ..Act::new(act.action, Outcome::Interrupted)
    }
}
