//! RStack's files in a project at one moment. Each is read at most once, and only when needed.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::{Run, borrow, gather};
use crate::core::base::error::Result;
use crate::core::base::store::{Problems, Project, ProjectPath, RunId, WithProblems};
use crate::core::base::time::Time;
use crate::core::rstack::code::Code;
use crate::core::rstack::journal_view::JournalView;
use crate::core::rstack::records::request_log::{self, HubDecision};
use crate::core::rstack::settings::{Config, Policy, Quorums, SettingsFile};
use crate::core::trust::OwnFiles;
use crate::core::trust::access::Managers;
use crate::core::trust::journal::Topic;

pub struct Snapshot<'p> {
    pub project: &'p Project,
    pub own: OwnFiles<'p>,
    policy: OnceLock<Result<Policy>>,
    config: OnceLock<Result<Config>>,
    quorums: OnceLock<Result<Quorums>>,
    code: OnceLock<Result<Code>>,
    budget: OnceLock<Result<SettingsFile>>,
    runs: OnceLock<Result<WithProblems<Vec<RunId>>>>,

    queue_journal_view: OnceLock<Result<JournalView>>,
    hub_decisions: OnceLock<HashMap<HubDecision, Option<Time>>>,
}

impl<'p> Snapshot<'p> {
    pub fn new(project: &'p Project) -> Self {
        Self {
            project,
            policy: OnceLock::new(),
            config: OnceLock::new(),
            quorums: OnceLock::new(),
            code: OnceLock::new(),
            budget: OnceLock::new(),
            runs: OnceLock::new(),
            own: OwnFiles::new(project),
            queue_journal_view: OnceLock::new(),
            hub_decisions: OnceLock::new(),
        }
    }

    pub fn policy(&self) -> Result<&Policy> {
        borrow(self.policy.get_or_init(|| Policy::read(self.project)))
    }

    pub fn config(&self) -> Result<&Config> {
        borrow(self.config.get_or_init(|| Config::read(self.project)))
    }

    pub fn quorums(&self) -> Result<&Quorums> {
        borrow(self.quorums.get_or_init(|| Quorums::read(&self.own)))
    }

    pub fn code(&self) -> Result<&Code> {
        borrow(self.code.get_or_init(|| Code::read(self.project)))
    }

    pub fn budget(&self) -> Result<&SettingsFile> {
        borrow(
            self.budget
                .get_or_init(|| SettingsFile::read(self.project, "budget.json")),
        )
    }

    pub fn managers(&self) -> Result<Managers> {
        let policy = self.policy()?;
        let mut names = policy.managers()?;
        // The caller controls the environment, so it must not be able to add to a list.
        if names.is_empty() {
            names = self.project.env.managers.clone();
        }
        Ok(Managers {
            names,
            need_tokens: policy.requires_authenticated_principal(),
        })
    }

    /// What the journal knows of the answers that belong to no run.
    pub fn queue_journal_view(&self) -> Result<&JournalView> {
        borrow(
            self.queue_journal_view
                .get_or_init(|| JournalView::read(self.own.journal()?, Topic::Queue)),
        )
    }

    /// A log that cannot be read shows none.
    pub fn hub_decisions(&self) -> &HashMap<HubDecision, Option<Time>> {
        self.hub_decisions
            .get_or_init(|| request_log::hub_decisions(self.project).unwrap_or_default())
    }

    /// What is wrong with those of the project's own files that have been read.
    pub fn problems(&self) -> Problems {
        let mut all = self.own.problems();
        all.note_failure(self.policy.get());
        all.note_failure(self.config.get());
        all.note_failure(self.quorums.get());
        all.note_failure(self.budget.get());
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
            known: OnceCell::new(),
            doubted: OnceCell::new(),
        }
    }

    /// The run that a request names, if it is in the project.
    pub fn existing_run(&self, id: Option<&RunId>) -> Option<Run<'_>> {
        Some(self.run(id?)).filter(|run| run.dir.exists())
    }

    /// A run wherever it is: in use, retired by the Hub, or put away by a fresh start.
    pub fn live_or_archived(&self, id: &RunId) -> Option<Run<'_>> {
        let run = self.run(id);
        if run.dir.exists() {
            return Some(run);
        }
        Some(Run {
            dir: self.archived_dir(id),
            ..run
        })
        .filter(|run| run.dir.exists())
    }

    /// Where the run is in the archive, or would be.
    pub fn archived_dir(&self, id: &RunId) -> ProjectPath {
        let archive = self.project.state("archive");
        let retired = archive.join(id.as_str());
        if retired.exists() {
            return retired;
        }
        let fresh_starts = archive.list(|_| true).unwrap_or_default();
        let mut dirs = fresh_starts
            .iter()
            .rev()
            .map(|time| archive.join(time).join("runs").join(id.as_str()));
        dirs.find(ProjectPath::exists).unwrap_or(retired)
    }

    /// The id of every run, archived or not, oldest first.
    pub fn all_run_ids(&self) -> Result<Vec<RunId>> {
        let mut ids = [self.run_ids(None)?, self.archived_ids()].concat();
        ids.sort();
        ids.dedup();
        Ok(ids)
    }

    /// The id of every archived run.
    pub fn archived_ids(&self) -> Vec<RunId> {
        let archive = self.project.state("archive");
        let mut ids = Vec::new();
        for name in archive.list(|_| true).unwrap_or_default() {
            let runs = archive.join(&name).join("runs");
            let names = if runs.exists() {
                runs.list(|_| true).unwrap_or_default()
            } else {
                vec![name]
            };
            ids.extend(names.iter().filter_map(|name| RunId::parse(name)));
        }
        ids
    }

    /// The id of the run `only`, or else of every run.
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
    ) -> WithProblems<Vec<T>> {
        let read = |id| {
            let run = self.run(id);
            let value = look(&run);
            WithProblems {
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
        WithProblems { value, problems }
    }
}
