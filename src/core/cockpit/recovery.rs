//! Ending the actions of processes that died.

use super::marker::Marker;
use crate::core::change::{Commit, Subject};
use crate::core::error::{CockpitError, Result};
use crate::core::journal::{self, Outcome};
use crate::core::records::ledger::{self, LedgerLine, Phase};
use crate::core::store::RunId;
use crate::core::store::json::{self, Loose};

/// End the keys that dead processes left on this run. A live one means that the run is busy.
pub(super) fn close_abandoned(run: &RunId, commit: &mut Commit) -> Result<()> {
    let project = commit.project;
    for act_id in Marker::act_ids(project)? {
        let Some(marker) = commit
            .problems
            .tolerate(Marker::read(project, &act_id))
            .flatten()
            .filter(|marker| marker.run_id == run.as_str())
        else {
            continue;
        };
        if Marker::is_held(project, &act_id) {
            return Err(CockpitError::RunBusy(marker.key).into());
        }
        let own_last = ledger::lines_of(project, &marker.key)?
            .into_iter()
            .rfind(|line| line.act_id.as_ref() == Some(&act_id));
        if let Some((line, stamp)) =
            own_last.and_then(|line| line.stamp().map(|stamp| (line, stamp)))
        {
            if line.is(Phase::Started) {
                ledger::path(project).append(&[interrupted(commit, line.clone())])?;
            }
            if !journal::has_recorded(project, &stamp)? {
                let subject = Subject::new(
                    journal::Action::of_ledger(line.action.as_deref().unwrap_or_default()),
                    Some(run),
                    line.stage_id.as_ref(),
                );
                let (outcome, detail) = match line.is(Phase::Completed) {
                    true => (Outcome::Noted, "its process died after completing it"),
                    false => (Outcome::Interrupted, "its process died"),
                };
                let act = journal::Act {
                    act_id: Some(stamp.act_id),
                    actor: line.actor.0,
                    token_verified: false,
                    detail: Some(detail.to_owned()),
                    ..commit.act(&subject, outcome)
                };
                commit.journal()?.append(vec![act])?;
            }
        }
        Marker::remove(project, &act_id)?;
    }
    Ok(())
}

/// The line that ends an action whose process died. The caller is told of it too.
pub(super) fn interrupted(commit: &mut Commit, started: LedgerLine) -> String {
    let project = commit.project;
    let [key, action] =
        [&started.idempotency_key, &started.action].map(|part| part.as_deref().unwrap_or_default());
    commit.problems.notice(format!(
        "an earlier {action}, with the key {key}, was interrupted part of the way"
    ));
    json::compact(&LedgerLine {
        ts: Loose::of(project.now().to_string()),
        phase: Loose::of(Phase::Failed),
        outcome: Loose::of("interrupted"),
        detail: Loose::of("its process died before it ended"),
        ..started
    })
}
