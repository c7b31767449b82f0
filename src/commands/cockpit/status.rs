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
    /// Draw one line for each run, in place of one for each action.
    #[serde(skip)]
    is_brief: bool,
}

pub fn run(context: &Context, args: StatusArgs, is_brief: bool) -> Result<Reply> {
    let resume = resume::ResumeOptions::default().into_resume();
    let projects = args.coverage.survey(context, |place| {
        if !cockpit::is_enabled(place.snapshot).unwrap_or(false) {
            return Ok(WithProblems::clean(None));
        }
        let runs = place.map_runs(|run| cockpit::controls(run, &resume))?;
        Ok(runs.map(|runs| Some(place.locate(runs))))
    })?;
    Ok(Reply::new(CockpitStatus {
        is_brief,
        enabled: projects.iter().any(Option::is_some),
        runs: projects.into_iter().flatten().flatten().collect(),
    }))
}

impl CockpitStatus {
    fn draw_briefly(&self, page: &mut Page) {
        listing::draw(
            page,
            &self.runs,
            &[Run, Whole("RESTORES"), Prose("RESUME")],
            "There are no runs.",
            |run| {
                let (restores, resumes): (Vec<_>, Vec<_>) = run
                    .actions
                    .iter()
                    .partition(|action| action.stage_id.is_some());
                let enabled = restores.iter().filter(|action| action.enabled).count();
                let resume = resumes.first().map(|resume| match &resume.disabled_reason {
                    Some(why) => format!("disabled: {why}"),
                    None => format!("enabled: {}", resume.detail.as_deref().unwrap_or_default()),
                });
                Row::new([
                    Cell::plain(&run.run_id),
                    Cell::plain(format!("{enabled} of {}", restores.len())),
                    Cell::maybe(resume),
                ])
            },
        );
    }
}

impl View for CockpitStatus {
    fn render(&self, page: &mut Page) {
        if self.is_brief && self.enabled {
            return self.draw_briefly(page);
        }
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
        } else if self.is_brief && !self.runs.is_empty() {
            page.hint("`rstackctl cockpit status --run RUN` lists each restore");
        }
    }
}
