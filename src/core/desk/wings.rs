//! Hands each part of a change to the wing that it belongs to.

use super::setup::SetupWrite;
use crate::core::base::error::{Error, Result};
use crate::core::base::store::{Project, RunId};
use crate::core::calls::{self, CallWrite};
use crate::core::guard::install::GuardWrite;
use crate::core::rstack::commit_points::RStackCommitPoint;
use crate::core::rstack::records::queue;
use crate::core::rstack::run::Snapshot;
use crate::core::rstack::writes::RStackWrite;
use crate::core::rstack::{format_1, sealing};
use crate::core::trust::access::Managers;
use crate::core::trust::change::{Commit, Intent, Subject, WingPayload, Wings};
use crate::core::trust::journal::seal::Seal;
use crate::core::trust::journal::{Act, Action, Outcome};

pub struct AllWings;

impl Wings for AllWings {
    fn managers(&self, project: &Project) -> Result<Managers> {
        Snapshot::new(project).managers()
    }

    fn run_named(&self, project: &Project, typed: &str) -> Option<RunId> {
        project.find_run(typed).ok()
    }

    /// Rewriting the queue takes as much room again.
    fn room_needed(&self, project: &Project) -> u64 {
        let queue = queue::path(project).as_path().metadata();
        queue.map_or(0, |queue| queue.len())
    }

    fn write(&self, commit: &mut Commit, write: &WingPayload, again: bool) -> Result<()> {
        if let Some(write) = write.unpack::<RStackWrite>() {
            write.apply(commit, again)
        } else if let Some(write) = write.unpack::<CallWrite>() {
            write.apply(commit)
        } else if let Some(write) = write.unpack::<GuardWrite>() {
            write.apply(commit.project)
        } else if let Some(SetupWrite::SetUp(piece)) = write.unpack() {
            piece.put_in_place(commit.project)
        } else {
            Err(unknown_step(commit.project))
        }
    }

    fn has_happened(&self, project: &Project, commit_point: &WingPayload) -> Result<bool> {
        let commit_point: RStackCommitPoint =
            commit_point.unpack().ok_or_else(|| unknown_step(project))?;
        commit_point.has_happened(project)
    }

    fn seal(&self, commit: &mut Commit, act: &Act) -> Result<Seal> {
        let by = Act {
            actor: act.actor.clone(),
            token_verified: act.token_verified,
            ..Act::new(Action::Seal, Outcome::Noted)
        };
        match calls::seal::all(commit.project, commit.journal()?, &by) {
            Err(error) if error.is_lack_of_space() => return Err(error),
            sealed => drop(commit.problems.tolerate(sealed)),
        }
        if let Ok(quorums) = Snapshot::new(commit.project).quorums()
            && !quorums.is_journalled()
            && (quorums.weakening().is_none() || act.action == Action::Accept)
        {
            let gates = Some(quorums.now.clone());
            commit.journal()?.append(vec![Act { gates, ..by }])?;
        }
        Ok(sealing::seal_for_act(commit, act))
    }

    fn seal_runs(&self, commit: &mut Commit, by: &Act) -> Result<()> {
        sealing::runs(commit, by, false)
    }

    fn has_format_1_work(&self, project: &Project) -> bool {
        format_1::has_any(project)
    }

    fn migrate_format_1_work(&self, project: &Project) -> Result<()> {
        format_1::migrate(project)
    }

    fn clear_way(&self, project: &Project, subject: &Subject) {
        if let Some(run) = subject.run_id() {
            let dir = project.run_dir(&run);
            // A bridge that the dead process started may still be stopping, so wait for its lock.
            drop(dir.occupy());
            dir.clear_dead_locks();
            dir.join("checkpoints").clear_dead_locks();
        }
    }
}

fn unknown_step(project: &Project) -> Error {
    Intent::folder(project).damaged(None, "holds a step that this release cannot read")
}
