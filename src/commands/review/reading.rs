//! What a review shows before an answer is chosen, and what it need not show again afterwards.

use crate::commands::approvals::{full_text, summary};
use crate::commands::perform::Proposal;
use crate::core::desk::inbox::NextStep;
use crate::core::rstack::decisions::{CloseDecision, ClosePlan, Decided};
use crate::core::rstack::gates::{AnswerPlan, Answering, Dossier};
use crate::core::rstack::run::Snapshot;
use crate::ui::{Page, Tone, text};

/// Puts a change to someone who has just read `seen`. It is shown again only if it is no longer
/// that.
pub(super) struct AfterReading<'a, C, S> {
    pub change: &'a C,
    pub seen: &'a S,
}

/// A request, as it is shown before any answer is chosen.
pub(super) struct FirstLook;

impl Proposal<Dossier> for FirstLook {
    fn describe(&self, dossier: &Dossier, page: &mut Page) {
        summary::draw(page, dossier);
    }

    fn exhibit(&self, dossier: &Dossier, page: &mut Page) {
        full_text::draw(page, dossier);
    }

    fn question(&self, _: &Dossier) -> Option<String> {
        None
    }
}

impl AfterReading<'_, Answering, Dossier> {
    fn has_changed(&self, plan: &AnswerPlan) -> bool {
        self.seen.request.call.is_none()
            && plan.to_answer().any(|now| now.pins() != self.seen.pins())
    }
}

impl Proposal<AnswerPlan> for AfterReading<'_, Answering, Dossier> {
    fn describe(&self, plan: &AnswerPlan, page: &mut Page) {
        if self.has_changed(plan) {
            return self.change.describe(plan, page);
        }
        for told in plan.to_tell() {
            summary::told(page, told);
        }
    }

    fn exhibit(&self, plan: &AnswerPlan, page: &mut Page) {
        if self.has_changed(plan) {
            self.change.exhibit(plan, page);
        }
    }

    fn next_steps(&self, snapshot: &Snapshot, plan: &AnswerPlan) -> Vec<NextStep> {
        self.change.next_steps(snapshot, plan)
    }

    fn caveat(&self, plan: &AnswerPlan) -> Option<String> {
        let changed = self
            .has_changed(plan)
            .then(|| "It changed while you were reading it, and is now as above.".to_owned());
        changed
            .into_iter()
            .chain(self.change.caveat(plan))
            .reduce(|first, second| format!("{first} {second}"))
    }

    fn question(&self, plan: &AnswerPlan) -> Option<String> {
        // A call cannot have changed, so the key was the answer.
        if self.seen.request.call.is_some() && !self.seen.is_from_elsewhere {
            None
        } else {
            self.change.question(plan)
        }
    }
}

impl Proposal<ClosePlan> for AfterReading<'_, CloseDecision, Decided> {
    fn describe(&self, plan: &ClosePlan, page: &mut Page) {
        if plan.decision != *self.seen {
            return self.change.describe(plan, page);
        }
        page.toned_field("Answer", Tone::Strong, &text::defuse(&self.change.text));
    }

    fn question(&self, plan: &ClosePlan) -> Option<String> {
        self.change.question(plan)
    }
}
