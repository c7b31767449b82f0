//! What all listings share: which runs and projects they cover.

mod rows;

use std::collections::HashSet;

use super::context::Context;
use super::{complete, environment};
use crate::core::base::error::{self, Code};
use crate::core::base::store::{Project, Reading, RunId};
use crate::core::rstack::run::{Run, Snapshot};
use crate::core::rstack::signing_key;
use crate::ui::{Globals, Result};

pub use rows::{Located, Origin, WithNext, draw};

#[derive(clap::Args, Clone, Default, PartialEq)]
pub struct Scope {
    /// Only this run: its id, or any part of it that matches one run
    #[arg(long, value_name = "RUN", add = complete::runs())]
    pub run: Option<String>,

    /// Cover every project that RStack knows, each under its own policy
    #[arg(long)]
    pub all_projects: bool,
}

/// One project of a listing.
pub struct Place<'a> {
    pub snapshot: &'a Snapshot<'a>,
    pub only: Option<&'a RunId>,
    pub origin: Origin,
}

impl Scope {
    /// Look at each project in scope. Among many, one that cannot be read is a warning.
    pub fn survey<T>(
        &self,
        context: &Context,
        look: impl Fn(&Place) -> error::Result<Reading<T>>,
    ) -> Result<Vec<T>> {
        self.survey_of(context, &self.projects(context)?, look)
    }

    /// As [`Self::survey`], for a caller that has found the projects already.
    pub fn survey_of<T>(
        &self,
        context: &Context,
        projects: &[Project],
        look: impl Fn(&Place) -> error::Result<Reading<T>>,
    ) -> Result<Vec<T>> {
        let mut found = Vec::new();
        let mut missing = None;
        context.outage.take();
        for project in projects {
            match self.visit(context, project, &look) {
                Ok(seen) => found.push(seen),
                Err(error) if let Some(remote) = &project.remote => {
                    if !(context.is_watching.get() && remote.was_reached()) {
                        return Err(error.into());
                    }
                    context.ui.warn(error.to_string());
                    context.outage.replace(Some(error.into()));
                }
                Err(error) if self.all_projects && error.code() == Code::NotFound => {
                    missing = Some(error)
                }
                Err(error) if self.all_projects && error.code() != Code::Ambiguous => context
                    .ui
                    .warn(format!("{}: {error}", project.root.as_path().display())),
                Err(error) => return Err(error.into()),
            }
        }
        match missing {
            Some(error) if found.is_empty() => Err(error.into()),
            _ => Ok(found),
        }
    }

    /// As [`Self::survey`], for a listing that is one list of rows.
    pub fn rows<T>(
        &self,
        context: &Context,
        look: impl Fn(&Place) -> error::Result<Reading<Vec<T>>>,
    ) -> Result<Vec<Located<T>>> {
        Ok(self
            .survey(context, |place| {
                Ok(look(place)?.map(|rows| place.locate(rows)))
            })?
            .into_iter()
            .flatten()
            .collect())
    }

    pub fn projects(&self, context: &Context) -> Result<Vec<Project>> {
        // A remote holds calls, which belong to no run.
        if self.run.is_some() {
            return self.local_projects(context);
        }
        let Some(remote) = context.remote() else {
            return self.local_projects(context);
        };
        let mut projects = if self.all_projects {
            self.local_projects(context)?
        } else {
            Vec::from_iter(context.project_if_any()?)
        };
        projects.push(remote);
        Ok(projects)
    }

    fn visit<T>(
        &self,
        context: &Context,
        project: &Project,
        look: impl Fn(&Place) -> error::Result<Reading<T>>,
    ) -> error::Result<T> {
        let mut globals = context.globals();
        let mut project = project.clone();
        if project.remote.is_some() {
            globals = Globals::on(&project);
        } else if self.all_projects {
            globals.dir = Some(project.root.as_path().display().to_string());
            // One key is exported, and it cannot be every project's.
            if project.key().is_some() && signing_key::is_never_signed(&project) {
                context.warn_in(
                    &project,
                    "nothing here is signed, so it is judged without the signing key",
                );
                project = project.without_key();
                globals.no_signing_key = true;
            }
        }
        context.check_run_name(&project, self.run.as_deref());
        let only = self
            .run
            .as_ref()
            .map(|run| project.find_run(run))
            .transpose()?;
        context.check_key(&project, only.as_ref());
        let snapshot = Snapshot::of(&project);
        let place = Place {
            snapshot: &snapshot,
            only: only.as_ref(),
            origin: Origin {
                name: project.name(),
                globals,
                is_one_of_many: self.all_projects,
            },
        };
        let mut reading = context.ui.working("Reading the runs", || look(&place))?;
        reading.problems.absorb(snapshot.problems());
        context.warn(&project, &reading.problems);
        Ok(reading.value)
    }

    fn local_projects(&self, context: &Context) -> Result<Vec<Project>> {
        let current = context.project();
        if !self.all_projects {
            return Ok(vec![current?]);
        }
        let current = match current {
            Err(error) if error.code == Code::NotFound && context.globals().dir.is_none() => None,
            current => Some(current?),
        };

        let known = environment::known_projects()
            .inspect_err(|error| context.ui.warn(error.to_string()))
            .unwrap_or_default();
        let mut seen: HashSet<_> = current
            .iter()
            .filter_map(|project| project.root.as_path().canonicalize().ok())
            .collect();
        let mut projects: Vec<_> = current.into_iter().collect();
        for root in known {
            match root
                .canonicalize()
                .ok()
                .filter(|root| root.join(".rstack").is_dir())
            {
                Some(real) => projects.extend(seen.insert(real).then(|| context.open(&root))),
                None => context
                    .ui
                    .warn(format!("the known project {} has vanished", root.display())),
            }
        }

        if projects.is_empty() {
            context
                .ui
                .warn("RStack knows no project, and this folder is in none".to_owned());
        }
        Ok(projects)
    }
}

impl<'a> Place<'a> {
    /// A whole project, for commands that are run inside it.
    pub fn alone(snapshot: &'a Snapshot<'a>) -> Self {
        Self {
            snapshot,
            only: None,
            origin: Origin {
                name: snapshot.project.name(),
                globals: Globals::default(),
                is_one_of_many: false,
            },
        }
    }

    pub fn locate<T>(&self, rows: impl IntoIterator<Item = T>) -> Vec<Located<T>> {
        rows.into_iter()
            .map(|row| self.origin.locate(row))
            .collect()
    }

    /// Look at each run in scope, in parallel.
    pub fn map_runs<T: Send>(
        &self,
        look: impl Fn(&Run) -> T + Sync,
    ) -> error::Result<Reading<Vec<T>>> {
        Ok(self
            .snapshot
            .map_runs(&self.snapshot.run_ids(self.only)?, look))
    }
}
