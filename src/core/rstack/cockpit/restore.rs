//! Restoring a stage from its checkpoint: ask for the approval, or spend it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::action::Operation;
use super::ending::{ActionResult, LedgerEnding};
use crate::core::base::error::{CockpitError, Error, Result};
use crate::core::base::store::{Stage, json};
use crate::core::base::time::Time;
use crate::core::gate::State;
use crate::core::rstack::checkpoints::{
    BackupState, FileChange, RestoreBackup, RestorePreview, Slot, Tree,
};
use crate::core::rstack::content::{self, Difference};
use crate::core::rstack::gates::{self, Grant};
use crate::core::rstack::kind::Kind;
use crate::core::rstack::records::events::Event;
use crate::core::rstack::records::queue::NewEntry;
use crate::core::rstack::records::{SOURCE, ledger};
use crate::core::rstack::run::Run;
use crate::core::rstack::writes::{self, RunWrite};
use crate::core::trust::access::Need;
use crate::core::trust::change::{Commit, Finished, Write};
use crate::core::trust::journal::Outcome;

/// How many files the text of a request names.
const FILES_NAMED: usize = 20;

pub struct Restore {
    pub stage: String,
}

#[derive(Debug, PartialEq)]
pub struct RestorePlan {
    pub preview: RestorePreview,
    pub diffs: Vec<Difference>,
    /// The approval to spend. Without it, the action only asks for approval.
    pub grant: Option<Grant>,
    /// Who asked, if a request is in the queue already.
    pub pending_for: Option<String>,
    /// Why an earlier answer does not count.
    note: Option<String>,
    approval_id: String,
    reference: String,
    bytes: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RestoreReport {
    /// What happened to the stage's files or, with `approval_required`, what would.
    pub changes: Vec<FileChange>,
    pub empties_stage: bool,
    /// The request to approve, with `approval_required`.
    pub approval_id: Option<String>,
    #[serde(alias = "approvedBy")]
    pub approved_by: Option<String>,
    /// Where the files that were replaced are now.
    pub kept_in: Option<String>,
}

impl Operation for Restore {
    type Plan = RestorePlan;
    type Report = RestoreReport;

    const NAME: &'static str = ledger::RESTORE;
    const NEED: Need = Need::Operator;
    const USES_APPROVALS: bool = true;

    fn part(&self) -> Option<&str> {
        Some(&self.stage)
    }

    fn plan(&self, run: &Run, _: &[Finished]) -> Result<RestorePlan> {
        let stage = Stage::named(&self.stage)?;
        let checkpoint = Slot::new(run, stage).require()?;
        run.manifest()?;
        run.snapshot.policy()?;
        let request = gates::reload(
            run.snapshot,
            Some(&run.id),
            &Kind::restore(&run.id, stage).artifact(),
        )?;
        let preview = RestorePreview::compare(run, stage, &checkpoint)?;
        Ok(RestorePlan {
            diffs: content::restore_diffs(run, &preview),
            preview,
            grant: Grant::find(run, &request, &checkpoint)?,
            pending_for: (matches!(request.state, State::Pending(_)) && request.is_asked_for)
                .then(|| request.asked.by.clone().unwrap_or_default()),
            note: if request.is_asked_for {
                request.note()
            } else {
                None
            },
            approval_id: Kind::restore(&run.id, stage).queue_id(),
            reference: request.reference(),
            bytes: checkpoint.tree().size(),
        })
    }

    fn preview(&self, plan: &RestorePlan) -> ActionResult<RestoreReport> {
        let RestorePreview {
            stage_id,
            changes,
            empties_stage,
            ..
        } = &plan.preview;
        let report = RestoreReport {
            changes: changes.clone(),
            empties_stage: *empties_stage,
            ..RestoreReport::default()
        };
        if let Some(Grant { approver, .. }) = &plan.grant {
            let summary = format!("restored {stage_id}, as approved by {approver}");
            return ActionResult {
                report: RestoreReport {
                    approved_by: Some(approver.clone()),
                    ..report
                },
                outcome: Outcome::Done,
                summary,
                error: None,
            };
        }
        let why = plan
            .note
            .as_ref()
            .map(|note| format!(": {note}"))
            .unwrap_or_default();
        let error = CockpitError::ApprovalRequired {
            stage: stage_id.id(),
            why,
            asked_by: plan.pending_for.clone(),
            reference: plan.reference.clone(),
        };
        ActionResult {
            report: RestoreReport {
                approval_id: Some(plan.approval_id.clone()),
                ..report
            },
            outcome: Outcome::Requested,
            summary: format!("asked for approval to restore {stage_id}"),
            error: Some(error.into()),
        }
    }

    fn perform(
        &self,
        run: &Run,
        mut plan: RestorePlan,
        commit: &mut Commit,
        ending: &LedgerEnding,
    ) -> Result<ActionResult<RestoreReport>> {
        let mut performed = self.preview(&plan);
        let stage = plan.preview.stage_id;
        let actor = &commit.actor.name().to_owned();
        let now = commit.now();
        let Some(grant) = plan.grant.take() else {
            let writes = ending.writes(&performed);
            match plan.asking(run, actor, now)? {
                Some(request) => commit.end_after(request, writes)?,
                None => commit.end(None, writes)?,
            }
            return Ok(performed);
        };
        run.project.state("").check_space(plan.bytes)?;
        let number = RestoreBackup::next_number(run, stage)?;
        commit.clean_up_with(
            RunWrite::Discard {
                stage,
                kept: number,
            }
            .in_run(&run.id),
        )?;
        let (kept, files) =
            RestoreBackup::prepare(run, stage, number, plan.preview.stage_sha256, actor)?;
        // The copy is what gets swapped in, so the copy is what must match the approval.
        if kept.note.after != plan.preview.checkpoint_sha256
            || Tree::read(&run.stage_dir(stage))?.sha256() != plan.preview.stage_sha256
        {
            return Err(Error::changed(stage));
        }
        performed.report.kept_in = Some(kept.files().to_string());
        let event = Event::CockpitCheckpointRestored {
            actor,
            stage_id: stage,
            approved_by: &grant.approver,
            source: SOURCE,
        };
        let mut then = vec![
            RunWrite::Swap {
                stage,
                kept: number,
                incoming: files.identity(),
                to: BackupState::Restored,
            }
            .in_run(&run.id),
            writes::event(&run.id, &event, now),
        ];
        then.extend(ending.writes(&performed));
        grant.spend(run, commit, then)?;
        Ok(performed)
    }
}

impl RestorePlan {
    /// The write that asks for its approval, unless that has been asked for already.
    fn asking(&self, run: &Run, actor: &str, now: Time) -> Result<Option<Write>> {
        if self.pending_for.is_some() {
            return Ok(None);
        }
        let artifact = Kind::restore(&run.id, self.preview.stage_id).artifact();
        let at = run.records()?.time_for(&artifact, now);
        Ok(Some(writes::request(self.request(run, actor), at)))
    }

    /// The queue entry. The Hub shows only its text, so the text says what would happen.
    fn request(&self, run: &Run, actor: &str) -> NewEntry {
        let RestorePreview {
            stage_id,
            changes,
            empties_stage,
            checkpoint_sha256,
            ..
        } = &self.preview;
        let mut files: Vec<_> = changes
            .iter()
            .take(FILES_NAMED)
            .map(|file| format!("{} {}", file.path, json::word(&file.change)))
            .collect();
        files.extend(
            (changes.len() > FILES_NAMED)
                .then(|| format!("and {} more", changes.len() - FILES_NAMED)),
        );
        let warning = if *empties_stage {
            "THE CHECKPOINT IS EMPTY, SO THIS EMPTIES THE STAGE. "
        } else {
            ""
        };
        let effect = if files.is_empty() {
            "no file would change".to_owned()
        } else {
            files.join(", ")
        };
        NewEntry {
            id: self.approval_id.clone(),
            title: format!("Restore {stage_id} from its checkpoint"),
            detail: format!("{warning}When it was asked for: {effect}."),
            run_id: Some(run.id.to_string()),
            task_id: Some(stage_id.id().into()),
            artifact: Kind::restore(&run.id, *stage_id).artifact(),
            requested_by: actor.to_owned(),
            kind: Some("checkpoint_restore".to_owned()),
            category: Some("checkpoint_restore".to_owned()),
            checkpoint_sha256: Some(*checkpoint_sha256),
            ..NewEntry::default()
        }
    }
}
