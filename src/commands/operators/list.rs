//! `operators list`

use schemars::JsonSchema;
use serde::Serialize;

use crate::commands::context::Context;
use crate::commands::examples;
use crate::commands::listing::{self, Coverage, Located};
use crate::core::base::store::WithProblems;
use crate::core::desk::enrolment::{self, Enrolled};
use crate::ui::Column::{Prose, Whole};
use crate::ui::{Cell, Page, Reply, Result, Row, View, text};

/// List the enrolled operators
///
/// A key is shown by its fingerprint. Of a token only the hash is stored, and that is not shown.
#[derive(clap::Args, Default, PartialEq)]
#[command(after_help = examples(&["operators list"]))]
pub struct ListArgs {
    /// Cover every project that RStack knows
    #[arg(long)]
    all_projects: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct OperatorList {
    operators: Vec<Located<Enrolled>>,
}

pub fn run(context: &Context, args: ListArgs) -> Result<Reply> {
    let scope = Coverage {
        run: None,
        all_projects: args.all_projects,
    };
    Ok(Reply::new(OperatorList {
        operators: scope.rows(context, |place| {
            enrolment::operator_list(place.snapshot).map(WithProblems::clean)
        })?,
    }))
}

impl View for OperatorList {
    fn render(&self, page: &mut Page) {
        let columns = [
            Whole("NAME"),
            Whole("MANAGER"),
            Whole("HAS"),
            Prose("ADDED BY"),
            Prose("ISSUED BY"),
            Whole("ISSUED"),
        ];
        listing::draw(
            page,
            &self.operators,
            &columns,
            "No operator is enrolled, so anyone at a terminal can make changes.",
            |operator| {
                let made = text::minute(operator.rotated_at.or(Some(operator.added_at)));
                Row::new([
                    Cell::plain(&operator.name),
                    Cell::plain(if operator.manager { "yes" } else { "no" }),
                    Cell::plain(if operator.ssh_key.is_some() {
                        "key"
                    } else {
                        "token"
                    }),
                    Cell::plain(&operator.added_by),
                    Cell::maybe(operator.issued_by.as_ref()),
                    Cell::plain(made),
                ])
                .note(operator.ssh_key.as_ref())
            },
        );
    }
}
