//! `.rstack/ctl/project.json`: the id that tells this project from every other.

use serde::{Deserialize, Serialize};

use crate::core::digest;
use crate::core::error::Result;
use crate::core::store::{FormatVersion, Project, ProjectPath, json};

#[derive(Serialize, Deserialize)]
pub struct Identity {
    version: FormatVersion,
    pub id: String,
}

impl Identity {
    pub fn path(project: &Project) -> ProjectPath {
        project.ctl("project.json")
    }

    pub fn read(project: &Project) -> Result<Option<Self>> {
        Self::path(project).read_versioned()
    }

    /// An id is given once, and never changes.
    pub fn ensure(project: &Project) -> Result<()> {
        if Self::read(project)?.is_some() {
            return Ok(());
        }
        let lock = Self::path(project).lock()?;
        match Self::read(project)? {
            Some(_) => Ok(()),
            None => lock.replace(&json::pretty(&Self {
                version: FormatVersion,
                id: digest::random::<16>(),
            })),
        }
    }
}
