//! A listing's rows, each with the project that it is from.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;

use crate::core::base::remedy::Remedy;
use crate::core::base::store::Place;
use crate::ui::{Cell, Column, CommandLine, Globals, Page, Row};

/// The project or the remote that some rows are from.
#[derive(Clone)]
pub struct Origin {
    pub place: Place,
    pub(super) name: String,
    pub globals: Globals,
    pub(super) is_one_of_many: bool,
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

impl Origin {
    pub fn new(place: Place, globals: Globals, is_one_of_many: bool) -> Self {
        Self {
            name: place.to_string(),
            place,
            globals,
            is_one_of_many,
        }
    }
    pub fn locate<T>(&self, row: T) -> Located<T> {
        Located {
            row,
            project: self.name.clone(),
            is_one_of_many: self.is_one_of_many,
        }
    }

    /// A row of this project, with the command that deals with it.
    pub fn offer<T>(&self, remedy: Option<Remedy>, row: T) -> Located<WithNext<T>> {
        self.locate(self.with_next(remedy, row))
    }

    pub fn with_next<T>(&self, remedy: Option<Remedy>, row: T) -> WithNext<T> {
        WithNext {
            next: remedy.map(|remedy| CommandLine::new(&remedy, &self.globals)),
            row,
        }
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
    if !first.is_one_of_many {
        return page.table(columns, rows.iter().map(|located| fill(&located.row)));
    }
    // The last part of a project's path tells them apart, unless two share it.
    let projects: HashSet<_> = rows.iter().map(|row| &row.project).collect();
    let last_parts: HashSet<_> = projects.iter().map(|path| last_part(path)).collect();
    let is_brief = page.is_wrapped() && last_parts.len() == projects.len();
    let with_project = |Located { row, project, .. }: &Located<T>| {
        let name = if is_brief {
            last_part(project)
        } else {
            project
        };
        fill(row).after(Some(Cell::plain(name)))
    };
    let columns = [&[Column::Whole("PROJECT")], columns].concat();
    page.table(&columns, rows.iter().map(with_project));
}

fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}
