//! The writes that follow a deciding one. Each can be stored, and done a second time without harm.

use serde::{Deserialize, Serialize};

use super::{Commit, Packed};
use crate::core::base::error::Result;
use crate::core::trust::access;
use crate::core::trust::journal::Act;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Write {
    RemoveFirstOperatorMarker,
    Entry(Box<Act>),
    /// Seal each run that has something new.
    SealRuns {
        by: Box<Act>,
    },
    #[serde(untagged)]
    Wing(Packed),
}

impl Write {
    pub fn entry(act: Act) -> Self {
        Self::Entry(Box::new(act))
    }
}

impl Commit<'_> {
    /// `again` says that an interrupted attempt may have made this write already.
    pub(super) fn write(&mut self, write: &Write, again: bool) -> Result<()> {
        match write {
            Write::RemoveFirstOperatorMarker => {
                access::first_operator_marker(self.project).remove()
            }
            Write::Entry(act) => self.record(act, again),
            Write::SealRuns { by } => self.wings.seal_runs(self, by),
            Write::Wing(packed) => self.wings.write(self, packed, again),
        }
    }
}
