//! What all listings share: which runs and projects they cover, and how a row says where it is
//! from.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::context::Context;
use super::{complete, environment};
use crate::core::access::signing;
use crate::core::error;
use crate::core::error::Code;
use crate::core::inbox::Item;
use crate::core::remedy::Remedy;
use crate::core::run::{Run, Snapshot};
use crate::core::store::{Project, Reading, RunId};
use crate::ui::{Cell, Column, CommandLine, Globals, Page, Result, Row, Table};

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
    name: String,
    pub globals: Globals,
    is_one_of_many: bool,
}

#[derive(Clone, Serialize, JsonSchema)]
#[schemars(rename = "{T}InProject")]
pub struct Located<T> {
    #[serde(flatten)]
    pub row: T,
    /// The project's folder.
    pub project: String,
    #[serde(skip)]
    is_one_of_many: bool,
}

#[derive(Clone, Serialize, JsonSchema)]
#[schemars(rename = "{T}WithNext")]
pub struct WithNext<T> {
    #[serde(flatten)]
    pub row: T,
    /// The command that deals with it, or null if nothing can be done from here.
    pub next: Option<CommandLine>,
}

impl Scope {
    /// Look at each project in scope. Among many, one that cannot be read is a warning.
    pub fn survey<T>(
        &self,
        context: &Context,
        look: impl Fn(&Place) -> error::Result<Reading<T>>,
    ) -> Result<Vec<T>> {
        let visit = |project: &Project| -> error::Result<T> {
            let mut globals = context.globals();
            let keyless = project.without_key();
            let mut project = project;
            if project.remote.is_some() {
                globals = Globals::on(project);
            } else if self.all_projects {
                globals.dir = Some(project.root.as_path().display().to_string());
                // One key is exported, and it cannot be every project's.
                if project.key().is_some() && signing::is_never_signed(project) {
                    context.warn_in(
                        project,
                        "nothing here is signed, so it is judged without the signing key",
                    );
                    (project, globals.no_signing_key) = (&keyless, true);
                }
            }
            context.check_run_name(project, self.run.as_deref());
            let only = self
                .run
                .as_ref()
                .map(|run| project.find_run(run))
                .transpose()?;
            context.check_key(project, only.as_ref());
            let snapshot = Snapshot::of(project);
            let place = Place::alone(&snapshot);

            let place = Place {
                only: only.as_ref(),
                globals,
                is_one_of_many: self.all_projects,
                ..place
            };
            let mut reading = context.ui.working("Reading the runs", || look(&place))?;
            reading.problems.absorb(snapshot.problems());
            context.warn(project, &reading.problems);
            Ok(reading.value)
        };
        let (projects, mut found, mut missing) = (self.projects(context)?, Vec::new(), None);
        context.outage.take();
        for project in &projects {
            match visit(project) {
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
        let Some(remote) = context.remote().filter(|_| self.run.is_none()) else {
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

impl<T> Located<T> {
    /// Another row from the same project.
    pub fn with<U>(&self, row: U) -> Located<U> {
        Located {
            row,
            project: self.project.clone(),
            is_one_of_many: self.is_one_of_many,
        }
    }
}

impl<'a> Place<'a> {
    /// A whole project, for commands that are run inside it.
    pub fn alone(snapshot: &'a Snapshot<'a>) -> Self {
        Self {
            snapshot,
            only: None,
            name: snapshot.project.name(),
            globals: Globals::default(),
            is_one_of_many: false,
        }
    }

    pub fn locate<T>(&self, rows: impl IntoIterator<Item = T>) -> Vec<Located<T>> {
        rows.into_iter()
            .map(|row| Located {
                row,
                project: self.name.clone(),
                is_one_of_many: self.is_one_of_many,
            })
            .collect()
    }

    pub fn with_next<T>(&self, row: T, remedy: impl FnOnce(&T) -> Option<Remedy>) -> WithNext<T> {
        WithNext {
            next: remedy(&row).map(|remedy| CommandLine::new(&remedy, &self.globals)),
            row,
        }
    }

    /// Inbox items as they are printed, each with its command.
    pub fn items(&self, items: Vec<Item>) -> Vec<Located<WithNext<Item>>> {
        self.locate(
            items
                .into_iter()
                .map(|item| self.with_next(item, |item| item.remedy.clone())),
        )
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

/// Draw rows as a table, with a project column when they are from many. With no rows, say `empty`
/// instead.
pub fn draw<T>(
    page: &mut Page,
    rows: &[Located<T>],
    columns: &[Column],
    empty: &str,
    fill: impl Fn(&T) -> Row,
) {
    let Some(first) = rows.first() else {
        return page.line(empty);
    };
    // The last part of a project's path tells them apart, unless two share it.
    let name = |row: &Located<T>| {
        row.project
            .rsplit('/')
            .next()
            .unwrap_or_default()
            .to_owned()
    };
    let projects: HashSet<_> = rows.iter().map(|row| &row.project).collect();
    let is_brief =
        page.is_wrapped() && rows.iter().map(name).collect::<HashSet<_>>().len() == projects.len();
    let mut table = Table::new(
        first
            .is_one_of_many
            .then_some(Column::Whole("PROJECT"))
            .into_iter()
            .chain(columns.iter().copied()),
    );
    for row in rows {
        let project = row.is_one_of_many.then(|| {
            Cell::of(if is_brief {
                name(row)
            } else {
                row.project.clone()
            })
        });
        table.add(fill(&row.row).after(project));
    }
    page.table(table);
}
