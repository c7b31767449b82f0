//! A listing's rows, each with the project that it is from.

use std::borrow::Borrow;
use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use crate::core::remedy::Remedy;
use crate::core::sorted::{self, Ranked, Sorted};
use crate::ui::{Cell, Column, CommandLine, Globals, Page, Row};

/// The project that some rows are from.
#[derive(Clone)]
pub struct Origin {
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

/// The rows of a listing that may be very long. Each is unpacked only as it is printed.
#[derive(Clone)]
pub struct Rows<T> {
    parts: Vec<(Origin, Sorted<T>)>,
    limit: usize,
}

/// One of [`Rows`].
pub trait Listed: Ranked {
    /// What `--json` prints of it.
    type Printed: Serialize;

    fn printed(self, origin: &Origin) -> WithNext<Self::Printed>;
}

impl Origin {
    pub fn locate<T>(&self, row: T) -> Located<T> {
        Located {
            row,
            project: self.name.clone(),
            is_one_of_many: self.is_one_of_many,
        }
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

impl<T: Listed> Rows<T> {
    /// Only the first `limit` are shown.
    pub fn new(parts: Vec<(Origin, Sorted<T>)>, limit: usize) -> Self {
        Self { parts, limit }
    }

    pub fn omitted(&self) -> usize {
        let count: usize = self.parts.iter().map(|(_, rows)| rows.len()).sum();
        count.saturating_sub(self.limit)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Origin, T)> {
        let parts = self
            .parts
            .iter()
            .map(|(origin, rows)| rows.iter().map(move |row| (origin, row)));
        sorted::merge(parts.collect(), |(_, row)| row.rank()).take(self.limit)
    }

    pub fn printed(&self) -> impl Iterator<Item = Located<WithNext<T::Printed>>> {
        self.iter()
            .map(|(origin, row)| origin.locate(row.printed(origin)))
    }
}

impl<T: Listed> Serialize for Rows<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.printed())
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
    draw_from(page, || rows.iter(), columns, empty, fill);
}

/// As [`draw`], for rows that are made afresh for each pass over them.
pub fn draw_from<T, I: Iterator<Item: Borrow<Located<T>>>>(
    page: &mut Page,
    rows: impl Fn() -> I,
    columns: &[Column],
    empty: &str,
    fill: impl Fn(&T) -> Row,
) {
    let Some(first) = rows().next() else {
        return page.line(empty);
    };
    if !first.borrow().is_one_of_many {
        return page.table(columns, || rows().map(|row| fill(&row.borrow().row)));
    }
    // The last part of a project's path tells them apart, unless two share it.
    let projects: HashSet<_> = rows().map(|row| row.borrow().project.clone()).collect();
    let last_parts: HashSet<_> = projects.iter().map(|path| last_part(path)).collect();
    let is_brief = page.is_wrapped() && last_parts.len() == projects.len();
    let with_project = |located: I::Item| {
        let Located { row, project, .. } = located.borrow();
        let name = if is_brief {
            last_part(project)
        } else {
            project
        };
        fill(row).after(Some(Cell::of(name)))
    };
    let columns = [&[Column::Whole("PROJECT")], columns].concat();
    page.table(&columns, || rows().map(&with_project));
}

fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}
