//! How the work behind a gate differs from what its latest answer pinned.

use schemars::JsonSchema;
use serde::Serialize;

use super::RunGate;
use super::quorum::{ApprovedDigests, approved_digests_of};
use crate::core::base::error::Result;
use crate::core::base::time::Time;
use crate::core::gate;
use crate::core::rstack::checkpoints::ChangeKind;
use crate::core::rstack::code_history::CodeHistory;
use crate::core::rstack::content::Difference;
use crate::core::rstack::evidence;
use crate::core::rstack::evidence::Outputs;
use crate::core::rstack::journal_view::AnswerEntry;
use crate::core::rstack::kind::Kind;
use crate::core::rstack::records::artifacts;
use crate::core::rstack::run::Run;
use crate::core::rstack::run::Snapshot;
use crate::core::trust::journal::JournalledAnswer;

/// An approval that no longer counts.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Lapsed {
    pub by: String,
    /// The files that have changed since it was given.
    pub changed: Vec<String>,
    #[serde(skip)]
    pub how: String,
    #[serde(skip)]
    pub at: Time,
}

impl RunGate {
    /// The answer that the work is compared with. One that was given while work was away saw less than the one
    /// that sent it back.
    pub(super) fn baseline(&self, snapshot: &Snapshot) -> Option<AnswerEntry> {
        if self.reworks().is_empty() {
            return self
                .answer
                .as_ref()?
                .provenance
                .answer_entry
                .as_deref()
                .cloned();
        }
        let run = snapshot.existing_run(self.run_id.as_ref())?;
        let saw_the_work = |answer: &JournalledAnswer| {
            let mut stages = answer
                .reworks
                .iter()
                .filter_map(|id| run.task(id).ok())
                .flat_map(|task| task.recorded_stages());
            stages.all(|stage| {
                answer
                    .evidence
                    .as_ref()
                    .is_some_and(|pins| pins.stages.contains(&stage))
            })
        };
        self.journalled_answers(snapshot)
            .into_iter()
            .rfind(|entry| entry.answer.as_ref().is_some_and(saw_the_work))
    }

    /// The diff of the code that matters here: a release's since the run began, and an override's or a rework's
    /// since the last answer.
    pub(super) fn code_history(&self, snapshot: &Snapshot) -> Result<Option<CodeHistory>> {
        let Some(run) = snapshot.existing_run(self.run_id.as_ref()) else {
            return Ok(None);
        };
        let known = run.journal_view().ok();
        let answer = match self.kind {
            _ if self.kind.is_release() => None,
            Kind::Override(_) if self.is_open() => {
                known.and_then(|known| known.answers.last().cloned())
            }
            _ if self.is_open() && !self.reworks().is_empty() => self.baseline(snapshot),
            _ => return Ok(None),
        };
        CodeHistory::read(&run, answer.and_then(|answer| known?.code_at(&answer)))
    }

    /// Each person's latest approval of this round, if it was given on something other than `now`.
    pub(super) fn lapsed(&self, run: &Run, now: ApprovedDigests) -> Vec<Lapsed> {
        let mut lapsed = Vec::new();
        let approvals = self.approvals_with_any_proof(run.snapshot);
        for entry in gate::one_each(&approvals, |entry| &entry.actor) {
            let Some(answer) = entry
                .answer
                .as_ref()
                .filter(|answer| !answer.is_countersignature && approved_digests_of(entry) != now)
            else {
                continue;
            };
            let mut changes = answer
                .evidence
                .as_ref()
                .map(|pins| evidence::changes_since(run, pins))
                .unwrap_or_default();
            if answer.sha256 != now.0 {
                changes.insert(
                    0,
                    Difference::unseen(
                        &self.artifact(),
                        ChangeKind::between(answer.sha256, now.0),
                        None,
                    ),
                );
            }
            // An approval that stands is not undone by a later stage passing, although one towards a quorum is.
            if changes.is_empty() && !answer.is_unrecorded {
                continue;
            }
            lapsed.push(Lapsed {
                by: entry.actor.clone(),
                changed: changes.iter().map(|change| change.path.clone()).collect(),
                how: if changes.is_empty() {
                    "more of the work has passed".to_owned()
                } else {
                    Difference::list(&changes)
                },
                at: entry.at,
            });
        }
        lapsed
    }

    /// Whether [`Self::changes`] has any, without working out the diffs of the stages' outputs.
    pub(super) fn has_changes(&self, run: &Run) -> bool {
        self.pins()
            .is_some_and(|pins| Outputs::have_changed(run, pins))
            || self.added_file(run).is_some()
            || (!run.is_finished() && !self.changes_in_code(run).is_empty())
    }

    /// The changes that need a person. Code moves on after a run has finished, so it is left out then.
    pub fn changes(&self, run: &Run) -> Vec<Difference> {
        let mut changes = self.changes_in_run(run);
        if !run.is_finished() {
            changes.extend(self.changes_in_code(run));
        }
        changes
    }

    pub(super) fn changes_in_run(&self, run: &Run) -> Vec<Difference> {
        let mut changes = Vec::from_iter(self.added_file(run));
        if let Some(pins) = self.pins() {
            changes.extend(Outputs::changes_since(run, pins));
        }
        changes
    }

    pub(super) fn changes_in_code(&self, run: &Run) -> Vec<Difference> {
        self.pins()
            .map(|pins| Outputs::code_changes_since(run, pins))
            .unwrap_or_default()
    }

    /// The gate's own file, if it was written only after our answer. RStack would let that answer
    /// cover any text.
    pub(super) fn added_file(&self, run: &Run) -> Option<Difference> {
        let Kind::Document(name) = &self.kind else {
            return None;
        };
        let answer = self
            .answer
            .as_ref()?
            .provenance
            .answer_entry
            .as_ref()?
            .answer
            .as_ref()?;
        if answer.sha256.is_some() {
            return None;
        }
        let now = run.digest(name).ok()??;
        let path = artifacts::place(&run.dir, name)?;
        Some(Difference::between(run.project, &path, None, Some(now)))
    }
}
