//! Which entries can be believed, given what managers have accepted since.

use std::collections::HashSet;

use super::{Action, Checked, Outcome};

#[derive(Debug, Default)]
pub struct Acceptances {
    /// The ids of the findings that were accepted.
    pub ids: HashSet<String>,
    /// Where the latest `accept` entry is. It sealed everything afresh, and earlier seals no longer
    /// bind.
    pub fresh_start: u64,
}

impl Acceptances {
    /// `entries` includes every `accept` and `rekey`, in order.
    pub fn from_entries(entries: &[Checked]) -> Self {
        let mut accepted = Self::default();
        // Go backwards, since a later entry can vouch for an entry that was signed with an earlier
        // key.
        for checked in entries.iter().rev() {
            let act = &checked.entry.act;
            if act.outcome == Outcome::Done && accepted.is_trusted(checked) {
                accepted.ids.extend(act.accepts.iter().cloned());
                if act.action == Action::Accept {
                    accepted.fresh_start = accepted.fresh_start.max(checked.offset);
                }
            }
        }
        accepted
    }

    pub fn is_trusted(&self, checked: &Checked) -> bool {
        checked.is_intact
            && checked
                .unsigned
                .as_ref()
                .is_none_or(|(_, id)| self.ids.contains(id))
    }
}
