//! Where a command works: its project, and any remote. This is resolved once, from the options and the environment.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::environment::{self, absolute, path};
use super::waiter;
use crate::core::base::error::Code;
use crate::core::base::store::Project;
use crate::core::base::store::remote::{Address, Remote};
use crate::core::trust::journal;
use crate::platform;
use crate::ui::{CommandError, Globals, Result};

/// The options that every command takes, and that say where it works.
#[derive(Clone, Default)]
pub struct ScopeOptions {
    pub dir: Option<PathBuf>,
    pub is_user_level: bool,
    pub no_signing_key: bool,
}

/// What a command works on when it is run outside any project.
#[derive(Clone, Copy, PartialEq)]
pub enum Fallback {
    Nothing,
    Home,
    /// A folder in which this user has written a journal, although its `.rstack` has gone. Failing that, the home.
    LostProject,
}

pub struct Scope {
    pub options: ScopeOptions,
    /// The project that was named or found. An error here fails only a command that needs a project.
    found: Result<Option<Project>>,
    /// The home, if it stands in for a project that was not found.
    fallback: Option<Project>,
    /// The remote whose calls are covered, beside the project's own gates.
    pub remote: Option<Arc<Remote>>,
}

impl Scope {
    pub fn resolve(options: ScopeOptions, fallback: Fallback) -> Self {
        let found = options.find(fallback);
        let falls_back = fallback != Fallback::Nothing && matches!(found, Ok(None));
        Self {
            options,
            found,
            fallback: if falls_back { home() } else { None },
            remote: None,
        }
    }

    /// Also cover the remote of this name or URL.
    pub fn add_remote(&mut self, typed: &str) -> Result<()> {
        let remote = waiter::remote(Address::find(typed, &self.options.start()?)?, None)?;
        platform::remove_on_signal(remote.scratch_folder());
        self.remote = Some(remote);
        Ok(())
    }

    pub fn project(&self) -> Result<Project> {
        let project = self.project_if_any()?.or_else(|| self.fallback.clone());
        project
            .ok_or_else(|| no_project("there is no .rstack in this folder or above it".to_owned()))
    }

    /// For a command that can do without a project. One that was named must exist.
    pub fn project_if_any(&self) -> Result<Option<Project>> {
        self.found.clone()
    }

    /// As [`Self::project`], for a command that makes the home if it is to work there.
    pub fn project_or_new_home(&self, is_dry_run: bool) -> Result<Project> {
        if !self.options.is_user_level {
            return self.project();
        }
        let user = environment::user_state()?;
        if !is_dry_run {
            user.make_home()?;
        }
        Ok(user.home(environment::settings()))
    }

    /// The folder that the command is run in, whether or not it is a project yet.
    pub fn folder(&self) -> Result<Project> {
        if self.options.is_user_level {
            return self.project_or_new_home(false);
        }
        Ok(self
            .options
            .open(&named_folder(self.options.dir.as_deref())?))
    }

    /// The options that a printed command needs in order to work on the same project.
    pub fn globals(&self) -> Globals {
        let dir = self.options.dir.as_ref().and_then(|dir| absolute(dir).ok());
        Globals {
            dir: dir.map(|dir| dir.display().to_string()),
            is_user_level: self.options.is_user_level || self.fallback.is_some(),
            no_signing_key: self.options.no_signing_key,
            remote: None,
        }
    }
}

impl ScopeOptions {
    /// The folder that was named with -C, or else the current one.
    pub fn start(&self) -> Result<PathBuf> {
        absolute(self.dir.as_deref().unwrap_or(Path::new(".")))
    }

    pub fn open(&self, root: &Path) -> Project {
        let project = Project::at(root, environment::settings());
        match project.home() {
            Some(home) if project.is_home() => home,
            _ if self.no_signing_key => project.without_key(),
            _ => project,
        }
    }

    /// The project whose rules apply to a tool call in `cwd`. A project's hook searches from the agent's own folder first.
    pub fn project_of_hook(&self, agents_folder: &Path, cwd: &Path) -> Result<Option<Project>> {
        let named = if self.is_user_level {
            None
        } else {
            find_project(self.dir.as_deref(), agents_folder)?
        };
        Ok(named
            .or_else(|| nearest_project(cwd))
            .map(|root| self.open(&root)))
    }

    fn find(&self, fallback: Fallback) -> Result<Option<Project>> {
        if self.is_user_level {
            let no_home = || {
                CommandError::new(Code::NotFound, "you have no home project yet")
                    .hint("`rstackctl hook install --user` makes it")
            };
            return home().map(Some).ok_or_else(no_home);
        }
        let found = find_project(self.dir.as_deref(), Path::new("."));
        if fallback == Fallback::LostProject && !matches!(found, Ok(Some(_))) {
            for root in self.start()?.ancestors() {
                let project = self.open(root);
                if !project.state("").exists() && journal::remembered_head(&project).is_some() {
                    return Ok(Some(project));
                }
            }
        }
        Ok(found?.map(|root| self.open(&root)))
    }
}

/// The user's home, once it has been made.
pub fn home() -> Option<Project> {
    Project::at(Path::new("/"), environment::settings()).home()
}

/// The project's folder: the one given, else the one in the environment, else the nearest at or above `start`.
fn find_project(given: Option<&Path>, start: &Path) -> Result<Option<PathBuf>> {
    let root = match given
        .map(PathBuf::from)
        .or_else(|| path("RSTACK_PROJECT_ROOT"))
    {
        Some(named) if named.join(".rstack").is_dir() => Some(absolute(&named)?),
        Some(named) => {
            return Err(no_project(format!(
                "{} has no .rstack folder",
                named.display()
            )));
        }
        None => nearest_project(&absolute(start)?),
    };
    root.map(check_state_dir).transpose()
}

/// The folder given, else the one in the environment, else the current one.
fn named_folder(given: Option<&Path>) -> Result<PathBuf> {
    let folder = absolute(
        &given
            .map(PathBuf::from)
            .or_else(|| path("RSTACK_PROJECT_ROOT"))
            .unwrap_or(".".into()),
    )?;
    if !folder.is_dir() {
        return Err(CommandError::new(
            Code::NotFound,
            format!("{} is not a folder", folder.display()),
        )
        .hint("make it first"));
    }
    check_state_dir(folder)
}

fn check_state_dir(root: PathBuf) -> Result<PathBuf> {
    match path("RSTACK_STATE_DIR") {
        Some(state) if state.canonicalize().ok() != root.join(".rstack").canonicalize().ok() => {
            let error = CommandError::new(
                Code::Usage,
                format!(
                    "RSTACK_STATE_DIR is {}, which is not the project's .rstack",
                    state.display()
                ),
            );
            Err(error.hint(
                "unset it: RStack honours it only in part, and would split a run between two \
                 folders",
            ))
        }
        _ => Ok(root),
    }
}

/// Whether a folder is a project. RStack keeps its list of projects in `~/.rstack`, and that alone
/// does not count.
fn is_project(dir: &Path) -> bool {
    let state = dir.join(".rstack");
    let is_registry = state.join("known-projects.json").exists()
        || env::home_dir().is_some_and(|home| home == dir);
    state.is_dir() && (!is_registry || ["runs", "ctl"].iter().any(|name| state.join(name).is_dir()))
}

/// The nearest project at or above this folder, whatever the environment says.
pub fn nearest_project(start: &Path) -> Option<PathBuf> {
    start
        .ancestors()
        .find(|dir| is_project(dir))
        .map(PathBuf::from)
}

fn no_project(cause: String) -> CommandError {
    CommandError::new(Code::NotFound, format!("no project: {cause}")).hint(
        "go to one, name one with -C DIR, make one with `rstackctl init`, or try `rstackctl \
         demo`; for a coding agent, `rstackctl hook install --user` needs none",
    )
}
