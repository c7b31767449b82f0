//! `.rstack/ctl/project.json`: the id that tells this project from every other.

use serde::{Deserialize, Serialize};

use crate::core::base::digest;
use crate::core::base::error::Result;
use crate::core::base::store::{FormatVersion, Project, ProjectPath, json, relative_path};

#[derive(Serialize, Deserialize)]
pub struct ProjectId {
    version: FormatVersion,
    id: String,
}

impl ProjectId {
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

/// What a call or a statement is bound to. A copy of a project has the same id, and a new project
/// in the same folder has the same path, so it takes both.
pub fn place(project: &Project) -> Result<String> {
    let root = project.root.as_path();
    let id = ProjectId::read(project)?.map_or("with no id".to_owned(), |identity| identity.id);
    Ok(format!(
        "project {id} at {}",
        relative_path(root.canonicalize().as_deref().unwrap_or(root), None)
    ))
}
