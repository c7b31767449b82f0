//! Committing the journal to what askers have written.

use super::local::Local;
use super::{CallLog, Store};
use crate::core::base::digest::Digest;
use crate::core::base::error::Result;
use crate::core::base::store::Project;
use crate::core::trust::journal::{Act, CallSeal, Journal, Lookup};

impl CallLog {
    pub fn seal(&self) -> CallSeal {
        CallSeal {
            id: self.id.clone(),
            summary: self.request.summary(),
            request: Some(self.sha256),
            bytes: self.bytes.len(),
            sha256: Digest::of(&self.bytes),
            closed: self.closing().map(|(how, _)| how),
        }
    }

    pub fn matches_seal(&self, seal: &CallSeal) -> bool {
        self.bytes
            .get(..seal.bytes)
            .is_some_and(|sealed| Digest::of(sealed) == seal.sha256)
    }

    /// Whether the call log has grown since its last seal. A log that has lost lines is never
    /// sealed again.
    pub fn needs_seal(&self, journal: &Lookup) -> bool {
        let entries = journal.entries_of_call(&self.id).unwrap_or_default();
        entries
            .into_iter()
            .flatten()
            .filter_map(|checked| checked.entry.act.call)
            .next_back()
            .is_none_or(|last| last.bytes < self.bytes.len() && self.matches_seal(&last))
    }
}

/// Seal each call that has something new, with entries like `by`.
pub fn all(project: &Project, journal: &mut Journal, by: &Act) -> Result<()> {
    let local = Local::new(project);
    local.remove_stale_files();
    project.state("calls/unsealed").clear_dead_locks();
    let lookup = Lookup::open(project)?;

    let mut acts = Vec::new();
    let mut retired = Vec::new();
    for folder in ["live", "unsealed"] {
        local.each_in(folder, &mut |log| {
            if log.needs_seal(&lookup) {
                acts.push(Act {
                    target: Some(log.id.artifact()),
                    call: Some(log.seal()),
                    ..by.clone()
                });
            }
            if folder == "unsealed" {
                retired.push((log.id, log.bytes.len() as u64));
            }
        })?;
    }
    journal.append(acts)?;
    for (id, sealed) in retired {
        let [_, unsealed, past] = local.paths(&id);
        let _lock = unsealed.lock()?;
        if unsealed.open()?.is_some_and(|(_, length)| length == sealed) {
            unsealed.move_to(&past)?;
        }
    }
    Ok(())
}
