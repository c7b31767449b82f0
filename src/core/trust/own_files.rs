//! The journal and the operators of a project at one moment. Each is read at most once, and only
//! when needed.

use std::sync::OnceLock;

use super::journal::Lookup;
use super::operators::Operators;
use crate::core::base::error::Result;
use crate::core::base::store::{Problems, Project};

pub struct OwnFiles<'p> {
    pub project: &'p Project,
    operators: OnceLock<Result<Operators>>,
    journal: OnceLock<Result<Lookup>>,
}

impl<'p> OwnFiles<'p> {
    pub fn new(project: &'p Project) -> Self {
        Self {
            project,
            operators: OnceLock::new(),
            journal: OnceLock::new(),
        }
    }

    pub fn operators(&self) -> Result<&Operators> {
        let read = self.operators.get_or_init(|| Operators::read(self.project));
        read.as_ref().map_err(Clone::clone)
    }

    pub fn journal(&self) -> Result<&Lookup> {
        let read = self.journal.get_or_init(|| Lookup::open(self.project));
        read.as_ref().map_err(Clone::clone)
    }

    /// What is wrong with the journal, if it has been read.
    pub fn problems(&self) -> Problems {
        let mut all = Problems::default();
        match self.journal.get() {
            // Keeping other users out of the operators' folder is no damage.
            Some(Err(error)) if error.is_permission_denied() => {
                all.notice(format!("{error}; so no answer has proof here"))
            }
            Some(Err(error)) => all.add(error.into()),
            _ => {}
        }
        all
    }
}
