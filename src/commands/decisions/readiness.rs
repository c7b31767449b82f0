//! `decisions readiness`

use schemars::JsonSchema;
use serde::Serialize;

use crate::commands::context::Context;
use crate::commands::listing::{self, Coverage, Located};
use crate::commands::{complete, examples};
use crate::core::base::error::Code;
use crate::core::base::remedy::Remedy;
use crate::core::base::store::Stage;
use crate::core::rstack::records::decisions::{Readiness, ReadinessStatus};
use crate::ui::Column::{Prose, Run, Whole};
use crate::ui::{Cell, CommandError, Page, Reply, Result, Row, Tone, View, text};

/// Check the Definition of Ready, and exit 3 if any run fails it
///
/// A run passes when no pending decision is due at or before the stage. Otherwise it fails under
/// the enterprise-webapp profile, and warns under the others. The score is the share of its
/// decisions that are closed.
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "decisions readiness",
    "decisions readiness --stage 09-deployment --run staff-login",
]))]
pub struct ReadinessArgs {
    /// The stage to be ready for
    #[arg(long, default_value = Stage::CODE.id(), add = complete::stages())]
    stage: String,

    #[command(flatten)]
    coverage: Coverage,
}

#[derive(Serialize, JsonSchema)]
pub struct ReadinessList {
    readiness: Vec<Located<Readiness>>,
}

pub fn run(context: &Context, args: ReadinessArgs) -> Result<Reply> {
    let stage = Stage::named(&args.stage)?;
    let readiness = args.coverage.rows(context, |place| {
        place.map_runs(|run| {
            let evaluated = run.readiness(stage);
            evaluated.unwrap_or_else(|error| Readiness::unknown(&run.id, stage, error.to_string()))
        })
    })?;
    let failing = readiness
        .iter()
        .filter(|run| run.row.status == ReadinessStatus::Fail)
        .count();
    let error = CommandError::new(
        Code::NotReady,
        format!("not ready for {stage}: {}", text::count(failing, "run")),
    )
    .remedy("see what is pending", Remedy::ListDecisions);
    Ok(Reply::new(ReadinessList { readiness }).failing((failing > 0).then_some(error)))
}

impl View for ReadinessList {
    fn render(&self, page: &mut Page) {
        let columns = [
            Run,
            Whole("STATUS"),
            Whole("SCORE"),
            Whole("MODE"),
            Prose("WAITS FOR"),
        ];
        listing::draw(
            page,
            &self.readiness,
            &columns,
            "There are no runs.",
            |run| {
                let tone = match run.status {
                    ReadinessStatus::Pass => Tone::Good,
                    ReadinessStatus::Warn => Tone::Warning,
                    ReadinessStatus::Fail => Tone::Bad,
                };
                let waits_for = Cell::maybe(Some(run.pending_required.join(", ")));
                Row::new([
                    Cell::plain(&run.run_id),
                    Cell::word(&run.status).toned(tone),
                    Cell::plain(run.score),
                    Cell::word(&run.mode),
                    waits_for,
                ])
                .note(run.problem.as_ref())
            },
        );
    }
}
