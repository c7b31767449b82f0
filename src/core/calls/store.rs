//! Where threads are kept. Each write is a compare-and-swap.

use super::{Call, Note, Thread};
use crate::core::base::error::{CallError, Result};
use crate::core::base::store::{CallId, Problems, Reading};

/// How often a write may lose a race before that is an error.
pub(super) const MAX_TRIES: usize = 200;

pub trait Store {
    /// Visit the open calls and the latest closed ones. There are few, however many calls there have
    /// been.
    fn each_live(&self, visit: &mut dyn FnMut(Thread)) -> Result<Problems>;

    /// Visit every call.
    fn each(&self, visit: &mut dyn FnMut(Thread)) -> Result<Problems>;

    fn read(&self, id: &CallId) -> Result<Option<Thread>>;

    /// Add a thread for this call, unless someone has added one since `seen` was the live list.
    fn create(&self, id: &CallId, call: &Call, text: &str, seen: &[Thread]) -> Result<bool>;

    /// Add a note, unless the thread has changed since it was read.
    fn add(&self, thread: &Thread, note: &Note) -> Result<bool>;

    /// Take these off the live list.
    fn retire(&self, threads: &[&Thread]) -> Result<()>;

    fn live(&self) -> Result<Reading<Vec<Thread>>> {
        let mut value = Vec::new();
        let problems = self.each_live(&mut |thread| value.push(thread))?;
        Ok(Reading { value, problems })
    }

    /// Show that this caller lives, for as long as the result is kept.
    fn attend(&self, _caller: &str) -> Result<Box<dyn std::any::Any>> {
        Ok(Box::new(()))
    }

    fn may_be_alive(&self, _caller: &str) -> bool {
        true
    }

    /// Add the note that `decide` gives for the thread as it then is.
    fn update(&self, id: &CallId, decide: &dyn Fn(&Thread) -> Option<Note>) -> Result<()> {
        for _ in 0..MAX_TRIES {
            let Some(thread) = self.read(id)? else {
                return Ok(());
            };
            let Some(note) = decide(&thread) else {
                return Ok(());
            };
            if self.add(&thread, &note)? {
                return Ok(());
            }
        }
        Err(CallError::Contended.into())
    }
}
