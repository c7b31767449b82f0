//! What last ran under each title.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::core::base::error::Result;
use crate::core::base::store::WithProblems;
use crate::core::base::time::Time;
use crate::core::calls::{CallLog, Calls, Ending, EvaluatedCall, LineId};
use crate::core::trust::journal::Closing;

#[derive(Clone, Serialize, JsonSchema)]
pub struct LatestRun {
    pub title: String,
    pub repository: Option<String>,
    pub commit: Option<String>,
    /// How many tracked files differed from that commit.
    pub uncommitted: usize,
    /// The people whose approvals count, by the signers that the caller noted.
    pub approvers: Vec<String>,
    /// The call had fewer approvals than it needed.
    pub lacks_approvals: bool,
    /// When it started.
    pub at: Time,
    pub state: RunState,
    /// With 128 added to a signal's number; null until it has ended.
    pub exit_code: Option<i32>,
    #[serde(rename = "ref")]
    pub reference: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunState {
    Running,
    Ended,
    /// Its runner died or went silent.
    NoEnd,
}

pub fn latest(calls: &Calls) -> Result<WithProblems<Vec<LatestRun>>> {
    let store = calls.store();
    let mut lines: HashMap<LineId, (Time, CallLog)> = HashMap::new();
    let mut problems = store.each(&mut |log| {
        if let Some(line) = LineId::of(&log.request)
            && let Some((Closing::Used, at)) = log.closing()
            && log.ending() != Some(Ending::NotStarted)
            // The clock decides only among calls from before release 0.4.0, which have no numbers.
            && lines.get(&line).is_none_or(|(known_at, known)| (known.request.number(), *known_at) < (log.request.number(), at))
        {
            lines.insert(line, (at, log));
        }
    })?;
    let mut runs = Vec::new();
    for (line, (at, log)) in lines {
        let is_running = problems
            .tolerate(store.line_state(line))
            .is_some_and(|line| line.running().is_some_and(|deploy| deploy.id == log.id));
        let call = EvaluatedCall::for_display(calls, log)?;
        let (state, exit_code) = match call.log.ending() {
            Some(Ending::Exit(code)) => (RunState::Ended, Some(code)),
            Some(Ending::Signal(signal)) => (RunState::Ended, Some(signal.saturating_add(128))),
            _ if is_running => (RunState::Running, None),
            _ => (RunState::NoEnd, None),
        };
        let request = &call.log.request;
        runs.push(LatestRun {
            title: request.summary(),
            repository: request.repository().cloned(),
            commit: request.call.work.commit().cloned(),
            uncommitted: request.call.work.changes().len(),
            approvers: call.approvers(),
            lacks_approvals: call.still_needed() > 0,
            at,
            state,
            exit_code,
            reference: call.log.id.to_string(),
        });
    }
    runs.sort_by_cached_key(|run| (run.title.clone(), run.repository.clone()));
    Ok(WithProblems {
        value: runs,
        problems,
    })
}
