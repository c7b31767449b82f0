//! `cockpit status`

use schemars::JsonSchema;
use serde::Serialize;

use super::resume;
use crate::commands::advice::HOW_TO_ENABLE;
use crate::commands::context::Context;
use crate::commands::examples;
use crate::commands::listing::{self, Coverage, Located};
use crate::core::base::store::WithProblems;
use crate::core::rstack::cockpit::{self, RunControls};
use crate::ui::Column::{Prose, Run, Whole};
use crate::ui::{Cell, Page, Reply, Result, Row, Tone, View};

/// List each run's resume and restores, enabled or disabled with the reason
///
/// Every checkpoint is verified byte for byte, and one that is corrupt is shown, never hidden.
/// Nothing is written.
#[derive(clap::Args, Default, PartialEq)]
#[command(after_help = examples(&["cockpit status", "cockpit status --run search"]))]
pub struct StatusArgs {
    #[command(flatten)]
    coverage: Coverage,
}

#[derive(Serialize, JsonSchema)]
pub struct CockpitStatus {
    /// Whether the cockpit is on; among several projects, in any of them.
    enabled: bool,
    /// The runs of the projects whose cockpit is on.
    runs: Vec<Located<RunControls>>,
}

pub fn run(context: &Context, args: StatusArgs) -> Result<Reply> {
    let resume = resume::ResumeOptions::default().into_resume();
    let projects = args.coverage.survey(context, |place| {
        if !cockpit::is_enabled(place.snapshot).unwrap_or(false) {
            return Ok(WithProblems::clean(None));
        }
        let runs = place.map_runs(|run| cockpit::controls(run, &resume))?;
        Ok(runs.map(|runs| Some(place.locate(runs))))
    })?;
    Ok(Reply::new(CockpitStatus {
        enabled: projects.iter().any(Option::is_some),
        runs: projects.into_iter().flatten().flatten().collect(),
    }))
}

impl View for CockpitStatus {
    fn render(&self, page: &mut Page) {
        let rows: Vec<_> = self
            .runs
            .iter()
            .flat_map(|run| {
                run.row
                    .actions
                    .iter()
                    .map(|action| run.with((&run.row.run_id, action)))
            })
            .collect();
        let empty = if self.enabled {
            "There are no runs."
        } else {
            "The cockpit is off."
        };
        listing::draw(
            page,
            &rows,
            &[Run, Whole("ACTION"), Whole("STATE"), Prose("DETAIL")],
            empty,
            |(run, action)| {
                let name = action
                    .stage_id
                    .map_or_else(|| "resume".to_owned(), |stage| format!("restore {stage}"));
                let state = if action.enabled {
                    Cell::plain("enabled").toned(Tone::Good)
                } else {
                    Cell::plain("disabled").toned(Tone::Faint)
                };
                Row::new([
                    Cell::plain(run),
                    Cell::plain(name),
                    state,
                    Cell::maybe(action.disabled_reason.as_ref().or(action.detail.as_ref())),
                ])
            },
        );
    }

    fn advise(&self, page: &mut Page) {
        if !self.enabled {
            page.hint(HOW_TO_ENABLE);
        }
    }
}
