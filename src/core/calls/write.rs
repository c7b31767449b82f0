//! Noting in a call log that an operator has answered it.

use serde::{Deserialize, Serialize};

use super::Store;
use crate::core::base::error::Result;
use crate::core::base::store::CallId;
use crate::core::base::time::Time;
use crate::core::calls::Note;
use crate::core::calls::local::Local;
use crate::core::trust::change::{Commit, WingPayload, Write};
use crate::core::trust::signatures::Signed;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CallWrite {
    /// Note an answer in the call log, after its journal entry. The note wakes the waiting caller.
    CallAnswer {
        id: CallId,

        signed: Option<Signed>,
        #[serde(default)]
        stands_until: Option<Time>,
    },
}

impl CallWrite {
    pub fn apply(self, commit: &mut Commit) -> Result<()> {
        let Self::CallAnswer {
            id,
            signed,
            stands_until,
        } = self;

        // Whatever an asker has done to the call log, the answer stands.
        let noted = Local::new(commit.project).update(&id, &|_| {
            Some(Note::Answered {
                signed: signed.clone(),
                stands_until,
            })
        });
        commit.problems.tolerate(noted);
        Ok(())
    }
}

impl From<CallWrite> for Write {
    fn from(write: CallWrite) -> Self {
        Self::Wing(WingPayload::new(&write))
    }
}
