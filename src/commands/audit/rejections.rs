//! `audit rejections`

use schemars::JsonSchema;
use serde::Serialize;

use crate::commands::context::Context;
use crate::commands::examples;
use crate::commands::listing::{self, Coverage, Located};
use crate::core::desk::audit::{self, Rejection};
use crate::ui::Column::{Prose, Run};
use crate::ui::{Cell, Page, Reply, Result, Row, Tone, View};

/// List the approval records that do not count, and why
///
/// They are worked out from the records as they are now, and merged with the rejections that RStack
/// has logged.
#[derive(clap::Args)]
#[command(after_help = examples(&["audit rejections"]))]
pub struct RejectionsArgs {
    #[command(flatten)]
    coverage: Coverage,
}

#[derive(Serialize, JsonSchema)]
pub struct Rejections {
    rejections: Vec<Located<Rejection>>,
}

pub fn run(context: &Context, args: RejectionsArgs) -> Result<Reply> {
    let rejections = args.coverage.rows(context, |place| {
        Ok(place.map_runs(audit::rejections)?.flatten())
    })?;
    Ok(Reply::new(Rejections { rejections }))
}

impl View for Rejections {
    fn render(&self, page: &mut Page) {
        let columns = [Run, Prose("ARTIFACT"), Prose("CLAIMS"), Prose("RECORD")];
        listing::draw(
            page,
            &self.rejections,
            &columns,
            "No record that could be read is rejected.",
            |rejection| {
                let Rejection {
                    run_id,
                    artifact,
                    status,
                    record_id,
                    reason,
                    issues,
                    ..
                } = rejection;
                let row = Row::new([
                    Cell::plain(run_id),
                    Cell::maybe(artifact.as_ref()).toned(Tone::Bad),
                    Cell::maybe(status.as_ref()),
                    Cell::maybe(record_id.as_ref()),
                ]);
                issues.iter().fold(row.note(Some(reason)), |row, issue| {
                    row.note(Some(format!("- {issue}")))
                })
            },
        );
    }
}
