//! Where requests wait.

use std::fmt;
use std::sync::Arc;

use super::Project;
use super::remote::Remote;
use crate::core::base::time::Time;

#[derive(Clone, Debug)]
#[expect(
    clippy::large_enum_variant,
    reason = "a command has a few places at most"
)]
pub enum Place {
    Project(Project),
    /// A git remote. It holds only calls: no runs, operators or journal.
    Remote(Arc<Remote>),
}

impl Place {
    pub fn project(&self) -> Option<&Project> {
        match self {
            Self::Project(project) => Some(project),
            Self::Remote(_) => None,
        }
    }

    /// The project's clock, which tests can set, or the system's for a remote.
    pub fn now(&self) -> Time {
        self.project().map_or_else(Time::now, Project::now)
    }
}

impl From<Project> for Place {
    fn from(project: Project) -> Self {
        Self::Project(project)
    }
}

/// The project's folder, or the remote's URL.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Project(project) => project.fmt(f),
            Self::Remote(remote) => f.write_str(&remote.url),
        }
    }
}
