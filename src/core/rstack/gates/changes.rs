//! How the work behind a gate differs from what its latest answer pinned.

use super::RunGate;
use crate::core::rstack::content::Difference;
use crate::core::rstack::evidence::Outputs;
use crate::core::rstack::kind::Kind;
use crate::core::rstack::records::artifacts;
use crate::core::rstack::run::Run;

impl RunGate {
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
