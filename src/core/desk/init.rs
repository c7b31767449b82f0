//! Making a folder a project.

use crate::core::base::error::Result;
use crate::core::base::store::{Project, ProjectPath};
use crate::core::desk::setup::SetupFile;
use crate::core::trust::access::Need;
use crate::core::trust::change::{Change, Commit, Finished, Plan, Subject, Write};
use crate::core::trust::journal::{Action, Outcome};
use crate::core::trust::operators::Operators;

#[derive(Default)]
pub struct Init {
    /// Switch the cockpit on, instead of setting up what is missing.
    pub enables_cockpit: bool,
}

pub struct InitPlan {
    pub missing: Vec<(SetupFile, ProjectPath)>,
    has_operators: bool,
}

impl Change for Init {
    type Plan = InitPlan;
    /// The files that were made or added to.
    type Done = Vec<String>;

    fn prepare(&self, project: &Project, _: &[Finished]) -> Result<InitPlan> {
        let missing = if self.enables_cockpit {
            vec![SetupFile::Cockpit]
        } else {
            SetupFile::missing(project)?
        };
        Ok(InitPlan {
            missing: missing
                .into_iter()
                .map(|piece| (piece, piece.path(project)))
                .collect(),
            has_operators: !Operators::read(project)?.is_empty(),
        })
    }

    fn subject(&self, _: Option<&InitPlan>) -> Subject {
        Subject::whole_project(Action::Init)
    }

    fn need(&self, plan: &InitPlan) -> Need {
        if plan.has_operators && self.enables_cockpit {
            Need::Manager
        } else if plan.has_operators && !plan.is_already_so() {
            Need::Operator
        } else {
            Need::Nothing
        }
    }

    fn files(&self, _: &Project, plan: &InitPlan) -> Vec<ProjectPath> {
        plan.missing.iter().map(|(_, path)| path.clone()).collect()
    }

    fn preview(&self, plan: InitPlan) -> Vec<String> {
        plan.missing
            .iter()
            .map(|(_, path)| path.to_string())
            .collect()
    }

    fn apply(&self, _: &Project, plan: InitPlan, commit: &mut Commit) -> Result<Vec<String>> {
        commit.begin(self.subject(None))?;
        let mut writes: Vec<_> = plan.missing_files().map(SetupFile::write).collect();
        let files = self.preview(plan);
        writes.push(Write::entry(
            commit.act(Outcome::Done, Some(files.join(", "))),
        ));
        commit.end(None, writes)?;
        Ok(files)
    }
}

impl InitPlan {
    fn missing_files(&self) -> impl Iterator<Item = SetupFile> {
        self.missing.iter().map(|(piece, _)| *piece)
    }
}

impl Plan for InitPlan {
    fn matches(&self, confirmed: &Self) -> bool {
        self.missing_files().eq(confirmed.missing_files())
    }

    fn is_already_so(&self) -> bool {
        self.missing.is_empty()
    }
}
