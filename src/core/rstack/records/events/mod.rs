//! A run's `events.jsonl`.

mod event;
mod scan;

pub use event::{Event, RetryEvent, Violation};
pub use scan::{Logged, Scanned, scan};

use crate::core::base::error::Result;
use crate::core::base::store::ProjectPath;

pub fn path(run_dir: &ProjectPath) -> ProjectPath {
    run_dir.join("events.jsonl")
}

/// The files that adding an event or a traceability line writes or removes.
pub fn files(run_dir: &ProjectPath) -> [ProjectPath; 3] {
    [
        path(run_dir),
        run_dir.join("pipeline-state.json"),
        run_dir.join("traceability.json"),
    ]
}

/// Add events, and drop RStack's cached summary so that it builds a fresh one.
pub fn append(run_dir: &ProjectPath, lines: &[String], again: bool) -> Result<()> {
    path(run_dir).add(lines, again)?;
    let cache = run_dir.join("pipeline-state.json");
    if cache.exists() {
        let _lock = cache.lock()?;
        cache.remove()?;
    }
    Ok(())
}
