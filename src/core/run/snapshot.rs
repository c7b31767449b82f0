//! One look at a project's own files. Each is read at most once, and only when asked for.

use std::cell::{OnceCell, RefCell};
use std::sync::OnceLock;

use rayon::prelude::*;

use super::{Run, borrow, gather};
use crate::core::error::Result;
use crate::core::settings::{Config, Policy, SettingsFile};
use crate::core::store::{Problems, Project, Reading, RunId};

pub struct Snapshot<'p> {
    pub project: &'p Project,
    policy: OnceLock<Result<Policy>>,
    config: OnceLock<Result<Config>>,
    budget: OnceLock<Result<SettingsFile>>,
    runs: OnceLock<Result<Reading<Vec<RunId>>>>,
}

impl<'p> Snapshot<'p> {
    pub fn of(project: &'p Project) -> Self {
        Self {
            project,
            policy: OnceLock::new(),
            config: OnceLock::new(),
            budget: OnceLock::new(),
            runs: OnceLock::new(),
        }
    }

    pub fn policy(&self) -> Result<&Policy> {
        borrow(self.policy.get_or_init(|| Policy::read(self.project)))
    }

    pub fn config(&self) -> Result<&Config> {
        borrow(self.config.get_or_init(|| Config::read(self.project)))
    }

    pub fn budget(&self) -> Result<&SettingsFile> {
        borrow(
            self.budget
                .get_or_init(|| SettingsFile::read(self.project, "budget.json")),
        )
    }

    /// What is wrong with those of the project's own files that have been read.
    pub fn problems(&self) -> Problems {
        let mut all = Problems::default();
        gather(&mut all, self.policy.get(), Policy::problems);
        gather(&mut all, self.config.get(), Config::problems);
        gather(&mut all, self.budget.get(), |file| &file.problems);
        gather(&mut all, self.runs.get(), |runs| &runs.problems);
        all
    }

    pub fn run(&self, id: &RunId) -> Run<'_> {
        Run {
            id: id.clone(),
            dir: self.project.run_dir(id),
            project: self.project,
            snapshot: self,
            manifest: OnceCell::new(),
            tasks: OnceCell::new(),
            history: OnceCell::new(),
            records: OnceCell::new(),
            decisions: OnceCell::new(),
            cost: OnceCell::new(),
            digests: RefCell::default(),
        }
    }

    /// The run that a request names, if it is in the project.
    pub fn existing_run(&self, id: Option<&RunId>) -> Option<Run<'_>> {
        Some(self.run(id?)).filter(|run| run.dir.exists())
    }

    /// A run that the Hub has retired.
    pub fn archived(&self, id: &RunId) -> Run<'_> {
        let (run, dir) = (
            self.run(id),
            self.project.state("archive").join(id.as_str()),
        );
        if dir.exists() {
            Run { dir, ..run }
        } else {
            run
        }
    }

    /// One run, or all of them.
    pub fn run_ids(&self, only: Option<&RunId>) -> Result<Vec<RunId>> {
        match only {
            Some(id) => Ok(vec![id.clone()]),
            None => Ok(
                borrow(self.runs.get_or_init(|| self.project.read_run_ids()))?
                    .value
                    .clone(),
            ),
        }
    }

    /// Look at runs in parallel. Each is dropped as soon as `look` is done with it.
    pub fn map_runs<T: Send>(
        &self,
        ids: &[RunId],
        look: impl Fn(&Run) -> T + Sync,
    ) -> Reading<Vec<T>> {
        let read = |id| {
            let run = self.run(id);
            let value = look(&run);
            Reading {
                value,
                problems: run.problems(),
            }
        };
        let readings = match ids {
            [id] => vec![read(id)],
            _ => ids.par_iter().map(read).collect(),
        };
        let mut problems = Problems::default();
        let value = readings
            .into_iter()
            .map(|reading| problems.take(reading))
            .collect();
        Reading { value, problems }
    }
}
