//! Ringing when a caller starts to wait, while the person is busy with another item.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use crate::core::base::store::{CallId, Place};
use crate::core::calls::Calls;
use crate::ui::Stream;

/// A remote is looked at on only one tick in this many.
const REMOTE_TICKS: usize = 5;

#[derive(Default)]
pub(super) struct Bell {
    /// The calls that have been rung for, or were there to be seen.
    known: RefCell<HashSet<CallId>>,
    ticks: Cell<usize>,
    /// How many calls have started to wait since the item on the screen was chosen.
    pub arrivals: Cell<usize>,
}

impl Bell {
    /// Whether this names a call that was not known yet.
    pub fn learn(&self, name: &str) -> bool {
        CallId::parse(name).is_some_and(|id| self.known.borrow_mut().insert(id))
    }

    pub fn tick(&self, places: &[Place]) {
        self.ticks.set(self.ticks.get() + 1);
        let before = self.arrivals.get();
        for place in places {
            if matches!(place, Place::Remote(_)) && !self.ticks.get().is_multiple_of(REMOTE_TICKS) {
                continue;
            }
            for call in Calls::at(place).list(false).unwrap_or_default().value {
                if call.is_waited_for
                    && call.state.needs_answer()
                    && self.learn(&call.log.id.artifact())
                {
                    self.arrivals.set(self.arrivals.get() + 1);
                }
            }
        }
        if self.arrivals.get() > before {
            Self::ring();
        }
    }

    pub fn ring() {
        let _ = Stream::Err.write("\x07");
    }
}
