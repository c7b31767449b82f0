//! The approvals that a run's gates need now, whether or not anyone has queued a request.

use indexmap::IndexMap;

use crate::core::base::error::Result;
use crate::core::base::store::TaskId;
use crate::core::base::time::Time;
use crate::core::rstack::kind::{self, Kind};
use crate::core::rstack::pipeline::{self, Gates};
use crate::core::rstack::records::approvals::Record;
use crate::core::rstack::run::Run;

#[derive(Clone, Default)]
pub(super) struct AwaitedGate {
    pub task: Option<TaskId>,
    pub blocks: bool,
    /// When the gate last asked, if it says.
    pub asked_at: Option<Time>,
}

/// The gates that a run waits for, by artifact.
pub(super) type AwaitedGates = IndexMap<String, AwaitedGate>;

pub(super) fn list(run: &Run) -> Result<AwaitedGates> {
    let tasks = run.tasks()?;
    let blocking = AwaitedGate {
        blocks: true,
        ..AwaitedGate::default()
    };
    let mut wants = AwaitedGates::new();
    for artifact in pipeline::awaited(run)?
        .into_iter()
        .filter_map(Record::artifact)
    {
        wants.insert(artifact.to_owned(), blocking.clone());
    }
    if let Some(gates) = Gates::next(run)? {
        let want = AwaitedGate {
            task: Some(gates.task.id.clone()),
            blocks: tasks.first_running().is_none(),
            asked_at: None,
        };
        if gates.lacks_override() {
            wants
                .entry(kind::override_of(&gates.task.id))
                .or_insert(want.clone());
        }
        for artifact in gates.missing {
            wants.entry(artifact).or_insert(want.clone());
        }
    }
    for artifact in pipeline::release_gate(run)? {
        wants.insert(artifact.to_owned(), blocking.clone());
    }
    for task in tasks.list.iter().filter(|task| task.is_running()) {
        if let Some(blocked) = run.history()?.blocked_action(&task.id) {
            // The agent may find another way, so the run is not known to be stuck.
            let want = AwaitedGate {
                task: Some(task.id.clone()),
                blocks: false,
                asked_at: blocked.at,
            };
            wants
                .entry(Kind::Destructive(Some(task.id.clone())).artifact())
                .or_insert(want);
        }
    }
    Ok(wants)
}
