//! Finding, adding and closing decisions.

mod add;
mod close;

pub use add::AddDecision;
pub use close::{CloseDecision, ClosePlan, Closed};

use super::error::{Code, Error, Remedy, Result};
use super::records::decisions::Decision;
use super::run::{Run, Snapshot};
use super::store::RunId;

/// Every decision of one run or of all, in file order. A damaged file is noted and skipped.
pub fn list(snapshot: &Snapshot, only: Option<&RunId>) -> Result<Vec<Decision>> {
    let runs = snapshot.map_runs(&snapshot.run_ids(only)?, |run| {
        run.project
            .tolerate(run.decisions())
            .map(|file| file.all.clone())
    });
    Ok(runs.into_iter().flatten().flatten().collect())
}

/// The one decision with this id.
pub fn find(snapshot: &Snapshot, id: &str, run: Option<&str>) -> Result<Decision> {
    let only = run.map(|run| snapshot.project.find_run(run)).transpose()?;
    let look = |run: &Run| Ok(run.decisions()?.get(id).cloned());
    let mut matches = Vec::new();
    for found in snapshot.map_runs(&snapshot.run_ids(only.as_ref())?, look) {
        // A file that cannot be read may hold the very decision that was meant.
        matches.extend(found.map_err(|error: Error| {
            if only.is_some() {
                error
            } else {
                error.hint("mend it, or name the run with --run")
            }
        })?);
    }
    match matches.len() {
        0 => Err(Code::NotFound
            .because(format!("no decision matches `{id}`"))
            .remedy("list them", Remedy::ListDecisions)),
        1 => Ok(matches.remove(0)),
        _ => {
            let runs: Vec<_> = matches
                .iter()
                .map(|decision| format!("--run {}", decision.run_id))
                .collect();
            Err(Error::ambiguous(id, "decisions", &runs).hint("name the run with --run"))
        }
    }
}
