//! What a run's agent is told once people have answered.

use super::inbox;
use crate::core::base::error::Result;
use crate::core::base::store::json;
use crate::core::base::words;
use crate::core::gate::Verdict;
use crate::core::rstack::cockpit;
use crate::core::rstack::gates::Queue;
use crate::core::rstack::pipeline::{NextAction, NextKind};
use crate::core::rstack::provenance::Provenance;
use crate::core::rstack::run::Run;

#[derive(Clone, Copy, PartialEq)]
pub enum Progress {
    GoesOn,
    Rejected,
    /// The run waits for a person.
    Waits,
}

pub struct AgentWords {
    pub progress: Progress,
    pub text: String,
}

impl AgentWords {
    pub fn for_run(run: &Run) -> Result<Self> {
        let id = &run.id;
        let say = |progress, text| Ok(Self { progress, text });
        run.manifest()?;
        if run.is_finished() {
            return say(Progress::GoesOn, format!("The RStack run {id} is done."));
        }
        let mut waiting = Vec::from_iter(inbox::blocking(run).into_iter().map(|item| item.title));
        waiting.extend(cockpit::objection(run)?);
        // The planner asks for no gate of a task that is claimed already, but its agent should not work on from a forged approval.
        if waiting.is_empty() {
            let open = Queue::default()
                .requests_of(run)
                .into_iter()
                .filter(|gate| gate.state.is_approved());
            waiting.extend(open.filter_map(|gate| {
                Some(format!("{}: {}", gate.kind.short_name(), gate.unproven()?))
            }));
        }
        if !waiting.is_empty() {
            return say(
                Progress::Waits,
                format!(
                    "The RStack run {id} still waits for a person: {}.",
                    words::first_few(&waiting, 3, "; ")
                ),
            );
        }

        let next = NextAction::for_run(run)?;
        let task = next
            .task_id
            .as_ref()
            .map_or("its next tasks", |task| task.as_str());
        let rejections = rejections(run)?;
        let (progress, step) = match next.kind {
            NextKind::Complete => (
                Progress::GoesOn,
                "Every task has passed. Call sdlc_status, which marks the run done.".to_owned(),
            ),
            NextKind::Active if next.moves => {
                (Progress::GoesOn, format!("Call sdlc_validate for {task}."))
            }
            NextKind::Active => (
                Progress::GoesOn,
                format!("Do {task} from its packet, and then call sdlc_validate."),
            ),
            NextKind::Pending | NextKind::Retry | NextKind::Failed => (
                Progress::GoesOn,
                format!("Call sdlc_build_next, which claims {task}."),
            ),
            NextKind::Approval if !rejections.is_empty() => (
                Progress::Rejected,
                "Rework what was rejected, and then call sdlc_build_next to ask again.".to_owned(),
            ),
            NextKind::GuardrailBlocked if !rejections.is_empty() => (
                Progress::Rejected,
                format!("Stop: {task} has no attempt left."),
            ),
            _ => {
                return say(
                    Progress::Waits,
                    format!("The RStack run {id} cannot go on yet: {}.", next.text),
                );
            }
        };
        let state = if progress == Progress::GoesOn {
            "can go on"
        } else {
            "is stopped"
        };
        say(
            progress,
            [
                vec![format!("The RStack run {id} {state}.")],
                rejections,
                decisions(run)?,
                vec![step],
            ]
            .concat()
            .join("\n"),
        )
    }
}

/// A sentence for each gate whose latest record is a rejection.
fn rejections(run: &Run) -> Result<Vec<String>> {
    let records = run.records()?;
    let mut sentences = Vec::new();
    for artifact in records.artifacts() {
        let Some(record) = records
            .latest(artifact)
            .filter(|record| record.verdict() == Some(Verdict::Reject))
        else {
            continue;
        };
        let told = Provenance::for_record(run, record)
            .answer_entry
            .and_then(|entry| entry.words);
        let reason = told
            .as_deref()
            .or(record.comments())
            .filter(|text| !text.is_empty())
            .map_or(".".to_owned(), |text| format!(", and says: {text}"));
        sentences.push(format!(
            "{} rejected {artifact}{reason}",
            record.approver().unwrap_or("Someone")
        ));
    }
    Ok(sentences)
}

fn decisions(run: &Run) -> Result<Vec<String>> {
    let closed = run
        .decisions()?
        .all
        .iter()
        .filter(|decision| !decision.is_pending());
    Ok(closed
        .map(|decision| {
            format!(
                "{} is {}: {} {}",
                decision.decision_id,
                json::word(&decision.status),
                decision.question,
                decision.resolution
            )
        })
        .collect())
}
