//! What a review shows before an answer is chosen, and what it need not show again afterwards.

use crate::commands::approvals::summary;
use crate::commands::perform::Proposal;
use crate::core::base::store::Place;
use crate::core::desk::inbox::NextStep;
use crate::core::desk::requests::{AnswerPlan, Answering, RequestDetails};
use crate::core::gate::Verdict;
use crate::core::rstack::decisions::{CloseDecision, ClosePlan, DecisionWithProof};
use crate::ui::{Page, Tone, text};

/// Puts a change to someone who has just read `seen`. It is shown again only if it is no longer
/// that.
pub(super) struct AfterReading<'a, C, S> {
    pub change: &'a C,
    pub seen: &'a S,
    /// The run or the checkout, by name.
    pub whereabouts: &'a str,
    /// False for a call whose text did not fit the first screen, until the person has viewed it.
    pub has_seen_all: bool,
}

impl AfterReading<'_, Answering, RequestDetails> {
    fn has_changed(&self, plan: &AnswerPlan) -> bool {
        let RequestDetails::Run(seen) = self.seen else {
            return false;
        };
        plan.to_answer()
            .iter()
            .any(|now| matches!(now, RequestDetails::Run(now) if now.pins() != seen.pins()))
    }
}

impl Proposal<AnswerPlan> for AfterReading<'_, Answering, RequestDetails> {
    fn describe(&self, plan: &AnswerPlan, page: &mut Page) {
        if self.has_changed(plan) {
            return self.change.describe(plan, page);
        }
        for case in plan.runs() {
            summary::consequences(page, case);
        }
    }

    fn draw_details(&self, plan: &AnswerPlan, page: &mut Page) {
        if self.has_changed(plan) {
            self.change.draw_details(plan, page);
        }
    }

    fn next_steps(&self, place: &Place, plan: &AnswerPlan) -> Vec<NextStep> {
        self.change.next_steps(place, plan)
    }

    fn caveat(&self, plan: &AnswerPlan) -> Option<String> {
        let changed = self
            .has_changed(plan)
            .then(|| "It changed while you were reading it, and is now as above.".to_owned());
        let is_partly_read = !self.has_seen_all && self.change.verdict == Verdict::Approve;
        let unread = is_partly_read.then(|| "You have seen only the start of the call.".to_owned());
        changed
            .into_iter()
            .chain(unread)
            .chain(self.change.caveat(plan))
            .reduce(|first, second| format!("{first} {second}"))
    }

    fn question(&self, plan: &AnswerPlan) -> Option<String> {
        match self.seen {
            // A call cannot have changed since it was shown, so the menu's key is confirmation enough.
            RequestDetails::Call(call)
                if !call.is_from_elsewhere
                    && (self.has_seen_all || self.change.verdict == Verdict::Reject) =>
            {
                None
            }
            _ => Some(format!(
                "{} in {}",
                self.change.question(plan)?,
                self.whereabouts
            )),
        }
    }
}

impl Proposal<ClosePlan> for AfterReading<'_, CloseDecision, DecisionWithProof> {
    fn describe(&self, plan: &ClosePlan, page: &mut Page) {
        if plan.decision != *self.seen {
            return self.change.describe(plan, page);
        }
        page.toned_field(
            "Answer",
            Tone::Strong,
            &text::escape_unsafe(&self.change.text),
        );
        if let Some(told) = &plan.telling {
            summary::told(page, told);
        }
    }

    fn question(&self, plan: &ClosePlan) -> Option<String> {
        Some(format!(
            "{} in {}",
            self.change.question(plan)?,
            self.whereabouts
        ))
    }
}
