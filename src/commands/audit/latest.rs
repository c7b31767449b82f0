//! `audit log --latest`

use schemars::JsonSchema;
use serde::Serialize;

use crate::commands::context::Context;
use crate::commands::listing::{self, Coverage, Located};
use crate::core::base::js;
use crate::core::calls::Calls;
use crate::core::desk::audit::{self, LatestRun, RunState};
use crate::ui::Column::{Optional, Prose, Whole};
use crate::ui::{Cell, Page, Result, Row, Tone, text};

#[derive(Serialize, JsonSchema)]
pub struct Latest {
    latest: Vec<Located<LatestRun>>,
}

impl Latest {
    pub fn read(context: &Context, coverage: &Coverage) -> Result<Self> {
        let found = coverage.survey_places(
            context,
            &coverage.places(context)?,
            None,
            |visit| audit::latest(&Calls::in_project(visit.snapshot.project)),
            |remote| audit::latest(&Calls::OnRemote(remote)),
        )?;
        let mut latest = Vec::new();
        for (origin, runs) in found {
            latest.extend(runs.into_iter().map(|run| origin.locate(run)));
        }
        Ok(Self { latest })
    }

    pub fn draw(&self, page: &mut Page) {
        let columns = [
            Prose("TITLE"),
            Whole("COMMIT"),
            Whole("RESULT"),
            Whole("AGE"),
            Prose("APPROVED BY"),
            Optional("REF"),
        ];
        listing::draw(
            page,
            &self.latest,
            &columns,
            "No call with a title has run.",
            |run| {
                let result =
                    match (run.state, run.exit_code) {
                        (RunState::Running, _) => Cell::plain("running").toned(Tone::Warning),
                        (_, Some(code)) => Cell::plain(format!("exit {code}"))
                            .toned(if code == 0 { Tone::Good } else { Tone::Bad }),
                        (_, None) => Cell::plain("no end").toned(Tone::Bad),
                    };
                let shares_title = self
                    .latest
                    .iter()
                    .filter(|other| other.row.title == run.title)
                    .count()
                    > 1;
                Row::new([
                    Cell::plain(&run.title),
                    Cell::maybe(run.commit.as_ref().map(|commit| js::cut(commit, 7))),
                    result,
                    Cell::plain(text::age(Some(run.at))),
                    Cell::plain(run.approvers.join(", ")),
                    Cell::plain(&run.reference),
                ])
                .note(run.repository.as_ref().filter(|_| shares_title))
                .note(
                    (run.uncommitted > 0).then(|| {
                        format!("with {}", text::count(run.uncommitted, "uncommitted file"))
                    }),
                )
                .note(
                    run.lacks_approvals
                        .then_some("it is noted as run, without the approvals that it needed"),
                )
            },
        );
    }
}
