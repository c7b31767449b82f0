//! One project: where its files are, and what the caller's environment says about it.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::path::normalise;
use super::problem::WithProblems;
use super::{BlobStore, LockTiming, ProblemKind, ProjectPath, RunId, UserState};
use crate::core::base::digest::SigningKey;
use crate::core::base::error::{InputError, Result};
use crate::core::base::js;
use crate::core::base::time::Time;
use crate::platform;

#[derive(Clone, Debug)]
pub struct Project {
    pub root: ProjectPath,
    pub env: Environment,
}

/// The caller's settings, read once by the command layer.
#[derive(Clone, Debug)]
pub struct Environment {
    pub signing_key: Option<SigningKey>,
    pub managers: Vec<String>,
    pub cockpit_controls: bool,
    /// The harness name that the built-in validator reports.
    pub harness: String,
    pub lock_timing: LockTiming,
    pub clock: fn() -> Time,
    /// The user's own state. A user with no home folder has none.
    pub user: Option<UserState>,
    pub home_folder: Option<PathBuf>,
    /// Looks up an environment variable by its name.
    pub variable: fn(&str) -> Option<String>,
    /// Every variable, so that the values of the secret ones can be masked.
    pub variables: fn() -> Vec<(String, String)>,
}

impl Default for Environment {
    fn default() -> Self {
        Self {
            signing_key: None,
            managers: Vec::new(),
            cockpit_controls: false,
            harness: "rstackctl".to_owned(),
            lock_timing: LockTiming::default(),
            clock: Time::now,
            user: None,
            home_folder: None,
            variable: |_| None,
            variables: Vec::new,
        }
    }
}

impl Project {
    /// `root` is absolute. Nothing is read yet.
    pub fn at(root: &Path, env: Environment) -> Self {
        Self {
            root: ProjectPath::root(normalise(root), env.lock_timing),
            env,
        }
    }

    pub fn now(&self) -> Time {
        (self.env.clock)()
    }

    pub fn key(&self) -> Option<&SigningKey> {
        self.env.signing_key.as_ref()
    }

    pub fn is_home(&self) -> bool {
        self.env
            .user
            .as_ref()
            .is_some_and(|user| normalise(&user.folder.join("home")) == self.root.as_path())
    }

    /// The user's home, once it has been made.
    pub fn home(&self) -> Option<Self> {
        Some(self.env.user.as_ref()?.home(self.env.clone())).filter(|home| home.state("").exists())
    }

    /// Whether RStack has been at work here, or is set up to be.
    pub fn has_rstack(&self) -> bool {
        ["runs", "approvals.jsonl", "rstack.config.json", "archive"]
            .iter()
            .any(|name| self.state(name).exists())
    }

    pub fn without_key(&self) -> Self {
        Self {
            env: Environment {
                signing_key: None,
                ..self.env.clone()
            },
            ..self.clone()
        }
    }

    /// A path under `.rstack/`.
    pub fn state(&self, name: &str) -> ProjectPath {
        self.root.join(format!(".rstack/{name}"))
    }

    /// A path under `.rstack/ctl/`, where our own files are.
    pub fn ctl(&self, name: &str) -> ProjectPath {
        self.root.join(format!(".rstack/ctl/{name}"))
    }

    /// The content of each file that was answered, for showing how it has changed since.
    pub fn answered_files(&self) -> BlobStore {
        BlobStore {
            folder: self.ctl("approved/v1"),
        }
    }

    /// `.rstack/calls/`, which is made if need be. A command may hold a secret, so it is closed to other
    /// users.
    pub fn calls_folder(&self) -> Result<ProjectPath> {
        let calls = self.state("calls");
        // If the project has moved, this would leave an empty one in its place.
        if !calls.parent().exists() {
            return Err(calls.parent().missing());
        }
        if !calls.exists() {
            calls.create_dir()?;
            calls.modify("create", |path| {
                platform::set_mode(path, calls.sharing()?.within(0o2770).mode)
            })?;
        }
        Ok(calls)
    }

    pub fn run_dir(&self, run: &RunId) -> ProjectPath {
        self.root.join(format!(".rstack/runs/{run}"))
    }

    /// Every run, oldest first.
    pub fn run_ids(&self) -> Result<Vec<RunId>> {
        Ok(self.read_run_ids()?.value)
    }

    pub fn read_run_ids(&self) -> Result<WithProblems<Vec<RunId>>> {
        let runs = self.state("runs");
        let is_folder = |entry: &fs::DirEntry| {
            entry.file_type().is_ok_and(|kind| kind.is_dir()) || entry.path().is_dir()
        };
        let mut ids = WithProblems::clean(Vec::new());
        for name in runs.list(is_folder)? {
            match RunId::parse(&name) {
                Some(id) => ids.value.push(id),
                None => ids.problems.add(runs.join(name).problem(
                    ProblemKind::Notice,
                    None,
                    "skipped: RStack does not accept this name as a run id",
                )),
            }
        }
        Ok(ids)
    }

    /// The run with this id, or the only one that contains the text.
    pub fn find_run(&self, text: &str) -> Result<RunId> {
        if let Some(id) = RunId::parse(text).filter(|id| self.run_dir(id).as_path().is_dir()) {
            return Ok(id);
        }
        RunId::find(text, self.run_ids()?)
    }
}

/// The project folders in RStack's `known-projects.json`.
pub fn known_projects(registry: &Path) -> Result<Vec<PathBuf>> {
    let file = ProjectPath::anywhere(registry).join("known-projects.json");
    let known = file.read_json::<Value>()?.unwrap_or_default();
    Ok(js::items(&known)
        .iter()
        .filter_map(Value::as_str)
        .map(PathBuf::from)
        .filter(|path| path.is_absolute())
        .collect())
}

impl std::fmt::Display for Project {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}", self.root.as_path().display())
    }
}

impl UserState {
    /// The project in which the calls of the user's hook wait. RStack never signs anything there.
    pub fn home(&self, env: Environment) -> Project {
        Project::at(
            &self.folder.join("home"),
            Environment {
                signing_key: None,
                managers: Vec::new(),
                ..env
            },
        )
    }
}

impl RunId {
    /// The one of these ids that is this text, or the only one that contains it.
    pub fn find(text: &str, mut ids: Vec<Self>) -> Result<Self> {
        let is_whole = ids.iter().any(|id| id.as_str() == text);
        ids.retain(|id| {
            if is_whole {
                id.as_str() == text
            } else {
                !text.is_empty() && id.as_str().contains(text)
            }
        });
        match ids.as_slice() {
            [id] => Ok(id.clone()),
            [] => Err(InputError::NoRun(text.to_owned()).into()),
            _ => Err(InputError::SeveralRuns {
                typed: text.to_owned(),
                ids: ids.iter().map(Self::to_string).collect(),
            }
            .into()),
        }
    }
}
