//! Undoing a restore: put back the files that it replaced.

use super::RestoreReport;
use super::action::Operation;
use super::ending::{ActionResult, LedgerEnding};
use crate::core::base::error::{CockpitError, Error, Result};
use crate::core::base::store::Stage;
use crate::core::base::time::Time;
use crate::core::rstack::checkpoints::{BackupState, FileChange, RestoreBackup, Tree};
use crate::core::rstack::records::events::Event;
use crate::core::rstack::records::{SOURCE, ledger};
use crate::core::rstack::run::Run;
use crate::core::rstack::writes::{self, RunWrite};
use crate::core::trust::access::Need;
use crate::core::trust::change::{Commit, Finished};
use crate::core::trust::journal::Outcome;

pub struct Undo {
    pub stage: String,
}

#[derive(Debug, PartialEq)]
pub struct UndoPlan {
    pub stage: Stage,
    pub changes: Vec<FileChange>,
    pub restored_at: Time,
    pub restored_by: String,
    empties_stage: bool,
}

impl Operation for Undo {
    type Plan = UndoPlan;
    type Report = RestoreReport;

    const NAME: &'static str = ledger::UNDO;
    const NEED: Need = Need::Manager;
    const USES_APPROVALS: bool = false;

    fn part(&self) -> Option<&str> {
        Some(&self.stage)
    }

    fn plan(&self, run: &Run, _: &[Finished]) -> Result<UndoPlan> {
        let stage = Stage::named(&self.stage)?;
        let (kept, files) =
            RestoreBackup::undoable(run, stage)?.ok_or(CockpitError::NothingToUndo(stage.id()))?;
        let live = Tree::read(&run.stage_dir(stage))?;
        if live.sha256() != kept.note.after {
            return Err(CockpitError::ChangedSinceRestore {
                stage: stage.id(),
                kept_in: kept.files().to_string(),
            }
            .into());
        }
        let empties_stage = files.file_count() == 0 && live.file_count() > 0;
        Ok(UndoPlan {
            stage,
            changes: live.changes_to(&files),
            restored_at: kept.note.restored_at,
            restored_by: kept.note.restored_by,
            empties_stage,
        })
    }

    fn preview(&self, plan: &UndoPlan) -> ActionResult<RestoreReport> {
        let report = RestoreReport {
            changes: plan.changes.clone(),
            empties_stage: plan.empties_stage,
            ..RestoreReport::default()
        };
        ActionResult {
            report,
            outcome: Outcome::Done,
            summary: format!("undid the restore of {}", plan.stage),
            error: None,
        }
    }

    fn perform(
        &self,
        run: &Run,
        plan: UndoPlan,
        commit: &mut Commit,
        ending: &LedgerEnding,
    ) -> Result<ActionResult<RestoreReport>> {
        let (kept, files) =
            RestoreBackup::undoable(run, plan.stage)?.ok_or_else(|| Error::changed(plan.stage))?;
        let mut performed = self.preview(&plan);
        performed.report.kept_in = Some(kept.files().to_string());
        kept.check_swappable(run)?;

        let event = Event::CockpitRestoreUndone {
            actor: commit.actor.name(),
            stage_id: plan.stage,
            source: SOURCE,
        };
        let swap = RunWrite::Swap {
            stage: plan.stage,
            kept: kept.number,
            incoming: files.identity(),
            to: BackupState::Undone,
        };
        let mut writes = vec![
            swap.in_run(&run.id),
            writes::event(&run.id, &event, run.project.now()),
        ];
        writes.extend(ending.writes(&performed));
        commit.end(Some("the undo has begun"), writes)?;
        Ok(performed)
    }
}
