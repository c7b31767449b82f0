//! Putting a run away and bringing it back. RStack has no cancelled state, so its folder moves to `archive/`, with its
//! lines of the queue.

use schemars::JsonSchema;
use serde::Serialize;

use super::archive_move::{Direction, is_run};
use super::cockpit;
use super::records::queue::{self};
use super::run::Snapshot;
use super::writes::RStackWrite;
use crate::core::base::error::{InputError, Result};
use crate::core::base::store::{Project, ProjectPath, RunId, TaskId};
use crate::core::trust::access::Need;
use crate::core::trust::change::{Change, Commit, Finished, Plan, Subject, Write};
use crate::core::trust::journal::{Action, Outcome};

pub struct Archive {
    /// The run, as typed.
    pub run: String,
    pub direction: Direction,
}

#[derive(Serialize, JsonSchema)]
pub struct ArchivePlan {
    pub run_id: RunId,
    /// Whether the run is in the archive afterwards.
    pub archived: bool,
    /// It was there before, and nothing was done.
    pub already: bool,
    #[serde(skip)]
    pub goal: Option<String>,
    #[serde(skip)]
    pub claimed: Vec<TaskId>,
}

impl Change for Archive {
    type Plan = ArchivePlan;
    type Done = ArchivePlan;

    fn prepare(&self, project: &Project, _: &[Finished]) -> Result<ArchivePlan> {
        let snapshot = Snapshot::new(project);
        let run_id = RunId::find(&self.run, snapshot.all_run_ids()?)?;
        cockpit::require_enabled(&snapshot)?;
        let (live, away) = (project.run_dir(&run_id), snapshot.archived_dir(&run_id));
        let archived = self.direction == Direction::Away;
        if is_run(&live) && is_run(&away) {
            return Err(live.damaged(
                None,
                format!("is also in {away}, and neither copy is overwritten"),
            ));
        }
        let run = snapshot
            .live_or_archived(&run_id)
            .ok_or_else(|| InputError::NoRun(self.run.clone()))?;
        Ok(ArchivePlan {
            already: if archived {
                !live.exists()
            } else {
                !away.exists()
            },
            goal: run.goal(),
            claimed: run
                .readable_tasks()
                .iter()
                .filter(|task| task.is_running())
                .map(|task| task.id.clone())
                .collect(),
            archived,
            run_id,
        })
    }

    fn subject(&self, plan: Option<&ArchivePlan>) -> Subject {
        let action = if self.direction == Direction::Away {
            Action::Archive
        } else {
            Action::Unarchive
        };
        Subject::new(
            action,
            Some(plan.map_or(&*self.run, |plan| plan.run_id.as_str())),
            None::<&str>,
        )
    }

    fn need(&self, plan: &ArchivePlan) -> Need {
        if plan.already {
            Need::Nothing
        } else {
            Need::Manager
        }
    }

    fn warning(&self, plan: &ArchivePlan) -> Option<String> {
        (plan.archived && !plan.already).then(|| "stop this run's agent first: RStack sends a call that names no run to the newest other one".to_owned())
    }

    fn files(&self, project: &Project, plan: &ArchivePlan) -> Vec<ProjectPath> {
        vec![
            queue::path(project),
            project.run_dir(&plan.run_id).join("tasks.json"),
            project
                .state("archive")
                .join(plan.run_id.as_str())
                .join("tasks.json"),
        ]
    }

    fn preview(&self, plan: ArchivePlan) -> ArchivePlan {
        plan
    }

    fn apply(&self, _: &Project, plan: ArchivePlan, commit: &mut Commit) -> Result<ArchivePlan> {
        commit.begin(self.subject(Some(&plan)))?;
        let write = RStackWrite::Archive(plan.run_id.clone(), self.direction);
        commit.end(
            Some("the move has begun"),
            vec![write.into(), Write::entry(commit.act(Outcome::Done, None))],
        )?;
        Ok(plan)
    }
}

impl Plan for ArchivePlan {
    fn matches(&self, confirmed: &Self) -> bool {
        self.run_id == confirmed.run_id && self.claimed == confirmed.claimed
    }

    fn is_already_so(&self) -> bool {
        self.already
    }
}
