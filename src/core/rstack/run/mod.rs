//! A run's files at one moment. Each is read at most once, and only when needed.

mod facts;
mod snapshot;

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};

use crate::core::base::digest::Digest;
use crate::core::base::error::{Error, InputError, Result};
use crate::core::base::js;
use crate::core::base::store::{Problems, Project, ProjectPath, RunId, Stage, TaskId};
use crate::core::base::time::{DAY, MINUTE};
use crate::core::rstack::journal_view::JournalView;
use crate::core::rstack::records::approvals::Records;
use crate::core::rstack::records::artifacts;
use crate::core::rstack::records::decisions::{Decisions, Readiness};
use crate::core::rstack::records::history::History;
use crate::core::rstack::records::manifest::{self, Manifest};
use crate::core::rstack::records::tasks::{Task, Tasks};
use crate::core::rstack::settings::{Limit, Profile};
use crate::core::trust::journal::{RunSeal, Topic};

pub use facts::Trusted;
pub use snapshot::Snapshot;

/// How old a claim with no packet and no contract must be to count as orphaned.
const ORPHAN_AGE: i64 = 10 * MINUTE;

pub struct Run<'s> {
    pub id: RunId,
    pub dir: ProjectPath,
    pub project: &'s Project,
    pub snapshot: &'s Snapshot<'s>,
    manifest: OnceCell<Result<Manifest>>,
    tasks: OnceCell<Result<Tasks>>,
    history: OnceCell<Result<History>>,
    records: OnceCell<Result<Records>>,
    decisions: OnceCell<Result<Decisions>>,
    cost: OnceCell<Result<f64>>,
    known: OnceCell<Result<JournalView>>,
    doubted: OnceCell<HashSet<String>>,
    /// The digest of each artifact's file, if there is a file.
    digests: RefCell<HashMap<String, Result<Option<Digest>>>>,
}

impl Run<'_> {
    pub fn manifest(&self) -> Result<&Manifest> {
        borrow(self.manifest.get_or_init(|| Manifest::read(&self.dir)))
    }

    pub fn tasks(&self) -> Result<&Tasks> {
        borrow(self.tasks.get_or_init(|| Tasks::read(&self.dir)))
    }

    /// The tasks, or none if their file cannot be read.
    pub fn readable_tasks(&self) -> &[Task] {
        self.tasks().map_or(&[], |tasks| &tasks.list)
    }

    pub fn history(&self) -> Result<&History> {
        borrow(
            self.history
                .get_or_init(|| History::read(&self.dir, self.project.now())),
        )
    }

    pub fn records(&self) -> Result<&Records> {
        borrow(
            self.records
                .get_or_init(|| Records::read(&self.dir, &self.id, self.project.key())),
        )
    }

    pub fn decisions(&self) -> Result<&Decisions> {
        borrow(
            self.decisions
                .get_or_init(|| Decisions::read(&self.dir, &self.id)),
        )
    }

    /// What our journal knows of it.
    pub fn journal_view(&self) -> Result<&JournalView> {
        borrow(self.known.get_or_init(|| {
            JournalView::read(self.snapshot.own.journal()?, Topic::Run(self.id.as_str()))
        }))
    }

    /// The seal that would bring the journal up to date with it, if anything is new.
    pub fn next_seal(&self) -> Result<Option<RunSeal>> {
        let records = self
            .records()
            .ok()
            .filter(|records| !records.misshapen)
            .map(|records| records.all.as_slice());
        let decisions = self
            .decisions()
            .ok()
            .map(|decisions| decisions.all.as_slice());
        Ok(self
            .journal_view()?
            .sealed
            .next_seal(&self.id, records, decisions))
    }

    /// What the run has cost, in US dollars.
    pub fn cost(&self) -> Result<f64> {
        self.cost.get_or_init(|| manifest::cost(&self.dir)).clone()
    }

    /// The digest that an approval of this name is bound to, if it has a file.
    pub fn digest(&self, artifact: &str) -> Result<Option<Digest>> {
        let mut digests = self.digests.borrow_mut();
        digests
            .entry(artifact.to_owned())
            .or_insert_with(|| artifacts::sha256(&self.dir, artifact))
            .clone()
    }

    /// What is wrong with those of the run's files that have been read.
    pub fn problems(&self) -> Problems {
        let mut all = Problems::default();
        all.note_failure(self.manifest.get());
        all.note_failure(self.tasks.get());
        all.note_failure(self.cost.get());
        gather(&mut all, self.history.get(), |history| {
            &history.scanned.problems
        });
        gather(&mut all, self.records.get(), |file| &file.problems);
        gather(&mut all, self.decisions.get(), |file| &file.problems);

        for digest in self.digests.borrow().values() {
            all.tolerate(borrow(digest));
        }
        all
    }

    /// Read every file that the run's gates depend on, so that [`Self::problems`] covers them.
    pub fn read_all(&self) {
        let _ = (
            self.manifest(),
            self.tasks(),
            self.history(),
            self.records(),
            self.decisions(),
        );
        let _ = (self.snapshot.policy(), self.snapshot.config());
    }

    pub fn goal(&self) -> Option<String> {
        self.manifest().ok()?.goal.0.clone()
    }

    /// Whether RStack has marked the run done, and no task has been reopened since.
    pub fn is_finished(&self) -> bool {
        self.manifest().is_ok_and(Manifest::is_done) && self.tasks().is_ok_and(Tasks::all_passed)
    }

    /// Whether the run is under way, or finished within the last week.
    pub fn is_recent(&self) -> bool {
        let updated_at = self.manifest().ok().and_then(Manifest::updated_at);
        // The manifest is the agent's to write, so our own last answer counts too.
        let answered_at = || Some(self.journal_view().ok()?.answers.last()?.at);
        !self.is_finished()
            || updated_at
                .max(answered_at())
                .is_some_and(|at| self.project.now().since(at) < 7 * DAY)
    }

    pub fn stage_dir(&self, stage: Stage) -> ProjectPath {
        self.dir.join("artifacts/stages").join(stage.id())
    }

    /// Where a task's packet, contract and verdict are.
    pub fn output_dir(&self, task: &Task) -> Result<ProjectPath> {
        task.output_dir
            .as_deref()
            .and_then(|stored| self.project.root.join_stored(stored))
            .ok_or_else(|| {
                let message = format!(
                    "the output_dir of task {} is not a folder inside the project",
                    task.id
                );
                self.dir.join("tasks.json").damaged(None, message)
            })
    }

    /// Why no engine may write in this task's folder: it is, or leads, somewhere else.
    pub fn unsafe_output(&self, task: &Task) -> Option<String> {
        let files = ["prompt.md", "builder.json", "validation.json"];
        let checked = self.output_dir(task).and_then(|dir| {
            files
                .iter()
                .try_for_each(|name| dir.join(name).refuse_symlinks())
        });
        checked.err().map(|error| error.to_string())
    }

    /// Why the task's last validation failed: from its `validation.json`, else from the events.
    pub fn failed_checks(&self, task: &Task) -> Vec<String> {
        let verdict = self.output_dir(task).and_then(|output| {
            output
                .join("validation.json")
                .read_json::<serde_json::Value>()
        });
        let Some(verdict) = verdict.ok().flatten() else {
            let retry = self
                .history()
                .ok()
                .and_then(|history| history.retry(&task.id));
            return retry.map(|retry| retry.issues.clone()).unwrap_or_default();
        };
        let describe = |issue: &serde_json::Value| {
            format!(
                "{}: {}",
                js::string(&issue["name"]),
                js::cut(&js::string(&issue["evidence"]), 600)
            )
        };
        js::items(&verdict["issues"]).iter().map(describe).collect()
    }

    pub fn attempt_limit(&self, task: &Task) -> Result<Limit> {
        let default = if task.is_destructive() {
            Limit::DESTRUCTIVE_ATTEMPTS
        } else {
            Limit::ATTEMPTS
        };
        Ok(self.snapshot.config()?.limit(default))
    }

    pub fn profile_name(&self) -> Result<String> {
        if let Some(name) = js::text(&self.manifest()?.profile) {
            return Ok(name);
        }
        js::text(&self.tasks()?.profile)
            .map_or_else(|| Ok(self.snapshot.config()?.profile_name()), Ok)
    }

    pub fn readiness(&self, target: Stage) -> Result<Readiness> {
        Ok(self
            .decisions()?
            .readiness(&self.id, Profile::named(&self.profile_name()?), target))
    }

    /// Why RStack could neither claim nor validate in this run, whatever its gates say.
    pub fn unusable(&self) -> Result<Option<String>> {
        self.manifest()?;
        let why = "tasks.json is a bare array; RStack needs an object with `tasks`";
        Ok(self.tasks()?.is_bare.then(|| why.to_owned()))
    }

    /// The planner looks by task id, where the two steps look in `output_dir`.
    pub fn task_has_file(&self, task: &Task, name: &str) -> bool {
        self.dir
            .join("tasks")
            .join_stored(task.id.as_str())
            .is_some_and(|dir| dir.join(name).exists())
    }

    /// Whether the task was claimed long ago, by something that never wrote its packet.
    pub fn is_orphan(&self, task: &Task) -> bool {
        let is_old = task
            .claimed_at()
            .is_some_and(|claimed| self.project.now().since(claimed) >= ORPHAN_AGE);
        task.is_running()
            && is_old
            && !self.task_has_file(task, "builder.json")
            && !self.task_has_file(task, "prompt.md")
    }

    pub fn task(&self, id: &TaskId) -> Result<&Task> {
        self.tasks()?
            .get(id)
            .ok_or_else(|| Error::changed(format_args!("task {id}")))
    }

    /// The task that a person means: by its id, or by its stage.
    pub fn task_named(&self, typed: &str) -> Result<&Task> {
        let tasks = self.tasks()?;
        let by_stage = || tasks.get(&Stage::named(typed).ok()?.id().into());
        let found = tasks.get(&typed.into()).or_else(by_stage);
        found.ok_or_else(|| {
            InputError::NoTask {
                typed: typed.to_owned(),
                run: self.id.to_string(),
            }
            .into()
        })
    }
}

fn borrow<T>(loaded: &Result<T>) -> Result<&T> {
    loaded.as_ref().map_err(Clone::clone)
}

fn gather<T>(all: &mut Problems, loaded: Option<&Result<T>>, own: impl Fn(&T) -> &Problems) {
    if let Some(loaded) = loaded
        && let Some(file) = all.tolerate(borrow(loaded))
    {
        all.absorb(own(file).clone());
    }
}
