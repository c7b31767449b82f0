//! What all listings share: which runs and projects they cover.

mod rows;

use std::collections::HashSet;

use super::changes::Changes;
use super::context::Context;
use super::{complete, environment};
use crate::core::base::error::{self, Code};
use crate::core::base::store::remote::Remote;
use crate::core::base::store::{Place, Project, RunId, UserState, WithProblems};
use crate::core::desk::inbox::{Filter, Inbox};
use crate::core::rstack::run::{Run, Snapshot};
use crate::core::rstack::signing_key;
use crate::ui::{Globals, Result};

pub use rows::{Located, Origin, WithNext, draw};

// Which projects and runs a listing covers.
#[derive(clap::Args, Clone, Default, PartialEq)]
pub struct Coverage {
    /// Only this run: its id, or any part of it that matches one run
    #[arg(long, value_name = "RUN", add = complete::runs())]
    pub run: Option<String>,

    /// Cover your home and every project that RStack or `init` made, each under its own policy
    #[arg(long)]
    pub all_projects: bool,
}

/// One project of a listing.
pub struct ProjectInScope<'a> {
    pub snapshot: &'a Snapshot<'a>,
    pub run_filter: Option<&'a RunId>,
    pub origin: Origin,
}

impl Coverage {
    /// Look at each project in scope. Among many, one that cannot be read is a warning.
    pub fn survey<T>(
        &self,
        context: &Context,
        look: impl Fn(&ProjectInScope) -> error::Result<WithProblems<T>>,
    ) -> Result<Vec<T>> {
        let visited = self.visit_all(context, &self.projects(context)?, look)?;
        Ok(visited.into_iter().map(|(_, seen)| seen).collect())
    }

    /// As [`Self::survey`], for a listing that also covers a remote's calls.
    pub fn survey_places<T>(
        &self,
        context: &Context,
        places: &[Place],
        mut watch: Option<&mut Changes>,
        in_project: impl Fn(&ProjectInScope) -> error::Result<WithProblems<T>>,
        on_remote: impl Fn(&Remote) -> error::Result<WithProblems<T>>,
    ) -> Result<Vec<(Origin, T)>> {
        let projects: Vec<_> = places.iter().filter_map(Place::project).cloned().collect();
        let mut found = self.visit_all(context, &projects, in_project)?;

        for place in places {
            let Place::Remote(remote) = place else {
                continue;
            };
            match context
                .ui
                .working("Reading the remote", || on_remote(remote))
            {
                Ok(reading) => {
                    context.warn(place, &reading.problems);
                    found.push((
                        Origin::new(place.clone(), Globals::on(remote), self.all_projects),
                        reading.value,
                    ));
                }
                Err(error) => match &mut watch {
                    Some(watch) if remote.was_reached() => {
                        context.ui.warn(error.to_string());
                        watch.outage = Some(error.into());
                    }
                    _ => return Err(error.into()),
                },
            }
        }
        Ok(found)
    }

    /// The inbox of each of these places.
    pub fn inboxes(
        &self,
        context: &Context,
        places: &[Place],
        watch: Option<&mut Changes>,
        filter: Filter,
    ) -> Result<Vec<(Origin, Inbox)>> {
        self.survey_places(
            context,
            places,
            watch,
            |visit| Inbox::read(visit.snapshot, visit.run_filter, filter),
            |remote| Inbox::read_remote(remote, filter),
        )
    }

    fn visit_all<T>(
        &self,
        context: &Context,
        projects: &[Project],
        look: impl Fn(&ProjectInScope) -> error::Result<WithProblems<T>>,
    ) -> Result<Vec<(Origin, T)>> {
        let mut found = Vec::new();
        let mut missing = None;
        for project in projects {
            match self.visit(context, project, &look) {
                Ok(seen) => found.push(seen),
                Err(error) if self.all_projects && error.code() == Code::NotFound => {
                    missing = Some(error)
                }
                Err(error) if self.all_projects && error.code() != Code::Ambiguous => {
                    context.ui.warn(format!("{project}: {error}"))
                }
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
        look: impl Fn(&ProjectInScope) -> error::Result<WithProblems<Vec<T>>>,
    ) -> Result<Vec<Located<T>>> {
        Ok(self
            .survey(context, |place| {
                Ok(look(place)?.map(|rows| place.locate(rows)))
            })?
            .into_iter()
            .flatten()
            .collect())
    }

    /// All that one person answers: the places in scope, and their home.
    pub fn places_and_home(&self, context: &Context) -> Result<Vec<Place>> {
        let mut places = self.places(context)?;
        if self.run.is_none()
            && !places
                .iter()
                .filter_map(Place::project)
                .any(Project::is_home)
        {
            places.extend(crate::commands::scope::home().map(Place::Project));
        }
        Ok(places)
    }

    /// The projects in scope, and any remote.
    pub fn places(&self, context: &Context) -> Result<Vec<Place>> {
        // A remote holds calls, which belong to no run.
        let remote = if self.run.is_none() {
            context.scope.remote.clone()
        } else {
            None
        };
        let projects = if remote.is_some() && !self.all_projects {
            Vec::from_iter(
                context
                    .scope
                    .project_if_any()?
                    .map(|project| context.using(project)),
            )
        } else {
            self.projects(context)?
        };
        Ok(projects
            .into_iter()
            .map(Place::Project)
            .chain(remote.map(Place::Remote))
            .collect())
    }

    fn visit<T>(
        &self,
        context: &Context,
        project: &Project,
        look: impl Fn(&ProjectInScope) -> error::Result<WithProblems<T>>,
    ) -> error::Result<(Origin, T)> {
        let mut globals = context.globals();
        let mut project = project.clone();
        globals.is_user_level = project.is_home();
        if self.all_projects {
            globals.dir = Some(project.root.as_path().display().to_string());
            // The environment holds one signing key, which cannot be right for every project.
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
        let snapshot = Snapshot::new(&project);
        let place = ProjectInScope {
            snapshot: &snapshot,
            run_filter: only.as_ref(),
            origin: Origin::new(project.clone().into(), globals, self.all_projects),
        };
        let mut reading = context.ui.working("Reading the runs", || look(&place))?;
        reading.problems.absorb(snapshot.problems());
        context.warn(&project, &reading.problems);
        Ok((place.origin, reading.value))
    }

    fn projects(&self, context: &Context) -> Result<Vec<Project>> {
        let current = context.project();
        if !self.all_projects || context.scope.options.is_user_level {
            return Ok(vec![current?]);
        }
        let current = match current {
            Err(error) if error.code == Code::NotFound && context.globals().dir.is_none() => None,
            current => Some(current?),
        };

        let mut known = environment::known_projects()
            .inspect_err(|error| context.ui.warn(error.to_string()))
            .unwrap_or_default();
        known.extend(
            environment::user_state()
                .iter()
                .flat_map(UserState::projects),
        );
        known.extend(crate::commands::scope::home().map(|home| home.root.as_path().to_owned()));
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
                .warn("no project is known, and this folder is in none".to_owned());
        }
        Ok(projects)
    }
}

impl<'a> ProjectInScope<'a> {
    /// A whole project, for commands that are run inside it.
    pub fn alone(snapshot: &'a Snapshot<'a>) -> Self {
        Self {
            snapshot,
            run_filter: None,
            origin: Origin::new(snapshot.project.clone().into(), Globals::default(), false),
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
    ) -> error::Result<WithProblems<Vec<T>>> {
        Ok(self
            .snapshot
            .map_runs(&self.snapshot.run_ids(self.run_filter)?, look))
    }
}
