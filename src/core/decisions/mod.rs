//! Finding, adding and closing decisions.

mod add;
mod close;

pub use add::{AddDecision, AddPlan};
pub use close::{CloseDecision, ClosePlan, Closed};

use super::error::{InputError, Result};
use super::records::decisions::Decision;
use super::run::{Run, Snapshot};
use super::store::{Reading, RunId};

/// Every decision of one run or of all, in file order. A damaged file is skipped.
pub fn list(snapshot: &Snapshot, only: Option<&RunId>) -> Result<Reading<Vec<Decision>>> {
    let of_run = |run: &Run| {
        run.decisions()
            .map(|file| file.all.clone())
            .unwrap_or_default()
    };
    Ok(snapshot
        .map_runs(&snapshot.run_ids(only)?, of_run)
        .flatten())
}

/// The one decision with this id.
pub fn find(snapshot: &Snapshot, id: &str, run: Option<&str>) -> Result<Decision> {
    let only = run.map(|run| snapshot.project.find_run(run)).transpose()?;
    let look = |run: &Run| -> Result<_> { Ok(run.decisions()?.get(id).cloned()) };
    let mut matches = Vec::new();
    for found in snapshot
        .map_runs(&snapshot.run_ids(only.as_ref())?, look)
        .value
    {
        // A file that cannot be read may hold the very decision that was meant.
        matches.extend(found?);
    }
    match matches.len() {
        0 => Err(InputError::NoDecision(id.to_owned()).into()),
        1 => Ok(matches.remove(0)),
        _ => {
            let runs: Vec<_> = matches
                .iter()
                .map(|decision| decision.run_id.to_string())
                .collect();
            Err(InputError::SeveralDecisions {
                typed: id.to_owned(),
                runs,
            }
            .into())
        }
    }
}
