//! The calls of one project or one remote.

use super::local::Local;
use super::remote::OnRemote;
use crate::core::base::error::Result;
use crate::core::base::store::remote::Remote;
use crate::core::base::store::{Place, Project};
use crate::core::base::time::Time;
use crate::core::calls::{CallLog, Store};
use crate::core::trust::OwnFiles;
use crate::core::trust::identity::{self, ProjectId};

pub enum Calls<'p> {
    InProject(Box<OwnFiles<'p>>),
    OnRemote(&'p Remote),
}

impl<'p> Calls<'p> {
    pub fn at(place: &'p Place) -> Self {
        match place {
            Place::Project(project) => Self::in_project(project),
            Place::Remote(remote) => Self::OnRemote(remote),
        }
    }

    pub fn in_project(project: &'p Project) -> Self {
        Self::InProject(Box::new(OwnFiles::new(project)))
    }

    pub fn store(&self) -> Box<dyn Store + 'p> {
        match self {
            Self::InProject(own) => Box::new(Local::new(own.project)),
            Self::OnRemote(remote) => Box::new(OnRemote { remote }),
        }
    }

    pub fn now(&self) -> Time {
        match self {
            Self::InProject(own) => own.project.now(),
            Self::OnRemote(_) => Time::now(),
        }
    }

    /// What a call that is asked for here is bound to.
    pub fn address(&self) -> Result<String> {
        match self {
            Self::InProject(own) => identity::place(own.project),
            Self::OnRemote(remote) => Ok(remote.url.clone()),
        }
    }

    /// As [`Self::address`], for a caller that is about to ask. A project with no id gets one.
    pub fn address_to_ask_at(&self) -> Result<String> {
        if let Self::InProject(own) = self {
            ProjectId::ensure(own.project)?;
        }
        self.address()
    }

    /// Whether the call was made for another place, and copied here.
    pub fn is_foreign(&self, log: &CallLog) -> Result<bool> {
        let asked = &log.request.call.place;
        match self {
            Self::InProject(_) => Ok(self.address()? != *asked),
            Self::OnRemote(remote) => Ok(!remote.is_named(asked)),
        }
    }
}
