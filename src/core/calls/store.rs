//! Where call logs are kept. Each write is a compare-and-swap.

use super::line::{Deploy, LineChange, LineId, LineState};
use super::{Call, CallLog, Note};
use crate::core::base::error::{CallError, InputError, Result};
use crate::core::base::store::{CallId, Problems};
use crate::core::trust::journal::CallSeal;

/// How often a write may lose a race before that is an error.
pub(super) const MAX_TRIES: usize = 200;

pub trait Store {
    /// Visit the open calls and the latest closed ones. There are few, however many calls there have
    /// been.
    fn each_live(&self, visit: &mut dyn FnMut(CallLog)) -> Result<Problems>;

    /// Visit every call.
    fn each(&self, visit: &mut dyn FnMut(CallLog)) -> Result<Problems>;

    fn read(&self, id: &CallId) -> Result<Option<CallLog>>;

    /// As [`Self::read`], for the caller, who knows its request's whole digest and so needs no search for other copies.
    fn read_own(&self, id: &CallId) -> Result<Option<CallLog>> {
        self.read(id)
    }

    /// Add a call log for this call, unless the live list has one for it that is not among `seen`.
    fn create(&self, id: &CallId, call: &Call, text: &str, seen: &[CallId]) -> Result<bool>;

    /// Add a note, unless the call log has changed since it was read, or `is_still_due` says no. No
    /// answer can be given between that question and the note.
    fn add_if(
        &self,
        log: &CallLog,
        note: &Note,
        is_still_due: &dyn Fn() -> Result<bool>,
    ) -> Result<bool>;

    fn latest_deploy(&self, line: LineId) -> Result<Option<Deploy>>;

    /// Whether the line was still as the change expects, and so has been changed.
    fn change_line(&self, change: &LineChange) -> Result<bool>;

    /// As [`Self::add_if`], and change the line too. If either has changed since it was read, neither is written.
    fn add_in_line(
        &self,
        log: &CallLog,
        note: &Note,
        change: &LineChange,
        is_still_due: &dyn Fn() -> Result<bool>,
    ) -> Result<bool>;

    /// Whether the runner of a deploy that has not ended still shows that it lives.
    fn is_running(&self, deploy: &Deploy) -> bool;

    fn line_state(&self, line: LineId) -> Result<LineState> {
        let latest = self.latest_deploy(line)?;
        if latest
            .as_ref()
            .is_none_or(|deploy| deploy.ending.is_some() || self.is_running(deploy))
        {
            return Ok(LineState {
                latest,
                has_no_end: false,
            });
        }
        // The runner may have ended just after the first reading.
        let again = self.latest_deploy(line)?;
        Ok(LineState {
            has_no_end: again == latest,
            latest: again,
        })
    }

    /// Take these calls off the live list.
    fn retire(&self, logs: &[CallSeal]) -> Result<()>;

    /// Remove what killed processes have left.
    fn remove_stale_files(&self) {}

    fn add(&self, log: &CallLog, note: &Note) -> Result<bool> {
        self.add_if(log, note, &|| Ok(true))
    }

    /// Show that this caller lives, for as long as the result is kept.
    fn mark_waiting(&self, _caller: &str) -> Result<Box<dyn std::any::Any>> {
        Ok(Box::new(()))
    }

    fn may_be_alive(&self, _caller: &str) -> bool {
        true
    }

    /// Add the note that `decide` gives for the call log as it then is.
    fn update(&self, id: &CallId, decide: &dyn Fn(&CallLog) -> Option<Note>) -> Result<()> {
        for _ in 0..MAX_TRIES {
            let Some(log) = self.read(id)? else {
                return Ok(());
            };
            let Some(note) = decide(&log) else {
                return Ok(());
            };
            if self.add(&log, &note)? {
                return Ok(());
            }
        }
        Err(CallError::Contended.into())
    }
}

/// Whether `found` stands in place of an earlier call log with its ref: it does if only it has seen
/// the call closed.
pub(super) fn supersedes(known: &CallLog, found: &CallLog) -> Result<bool> {
    if known.sha256 != found.sha256 {
        // An asker picks its own nonce, and so can make two requests whose digests start alike.
        let rows = [known, found].map(|log| log.source.path.clone()).into();
        return Err(InputError::SeveralRequests {
            typed: found.id.to_string(),
            rows,
        }
        .into());
    }
    Ok(known.closing().is_none() && found.closing().is_some())
}
