//! The state of one command: its scope, and the terminal that it reports to.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use secrecy::SecretString;

use super::scope::Scope;
use crate::core::base::error::Code;
use crate::core::base::remedy::Remedy;
use crate::core::base::store::remote::Remote;
use crate::core::base::store::{CallId, Place, Problems, Project, RunId};
use crate::core::desk::requests;
use crate::core::rstack::gates::Queue;
use crate::core::rstack::run::Snapshot;
use crate::core::rstack::signing_key;
use crate::ui::CommandError;
use crate::ui::{
    CommandLine, Failure, Globals, Page, Reply, Result, RunNames, Stream, Ui, exit_code,
};

pub struct Context {
    pub ui: Ui,
    pub scope: Scope,
    /// A token that was typed and found valid, so that it is asked for once.
    pub typed_token: RefCell<Option<SecretString>>,
    /// The result has been printed, and only a failure is left to report.
    has_replied: Cell<bool>,
    /// The options for printed commands, while the work is in another place than the scope's project.
    focus: RefCell<Option<Globals>>,
    /// The projects used so far. Runs get short names that are unique among them.
    used: RefCell<Vec<Project>>,
}

impl Context {
    pub fn new(ui: Ui, scope: Scope) -> Self {
        Self {
            ui,
            scope,
            typed_token: RefCell::default(),
            has_replied: Cell::new(false),
            focus: RefCell::default(),
            used: RefCell::default(),
        }
    }

    pub fn project(&self) -> Result<Project> {
        Ok(self.using(self.scope.project()?))
    }

    pub fn open(&self, root: &Path) -> Project {
        self.using(self.scope.options.open(root))
    }

    /// Note that output may name this project's runs.
    pub fn using(&self, project: Project) -> Project {
        let mut used = self.used.borrow_mut();
        used.retain(|earlier| earlier.root.as_path() != project.root.as_path());
        used.push(project.clone());
        project
    }

    /// Where the request of this name is. A ref that the project here does not have is on the remote or, without one, may be in
    /// the user's home.
    pub fn place_of(&self, id: Option<&str>, is_run_named: bool) -> Result<Place> {
        let is_ref = id.is_some_and(|id| CallId::parse(id).is_some() || requests::is_prefix(id));
        let has_it = |place: &Place| {
            id.is_some_and(|id| {
                !requests::find(place, id, None).is_err_and(|error| error.code() == Code::NotFound)
            })
        };
        if let Some(remote) = self.scope.remote.clone().filter(|_| !is_run_named) {
            let local = self
                .scope
                .project_if_any()?
                .map(|project| self.using(project).into());
            let local = local.filter(|local| id.is_some() && (!is_ref || has_it(local)));
            if local.is_some()
                && id.is_some_and(requests::is_prefix)
                && has_it(&Place::Remote(remote.clone()))
            {
                return Err(in_two_places());
            }
            return Ok(local.unwrap_or_else(|| self.work_on(remote)));
        }
        let here = self.project()?.into();
        if is_ref
            && !is_run_named
            && self.scope.options.dir.is_none()
            && let Some(home) = super::scope::home().map(Place::Project)
            && !self.project()?.is_home()
            && has_it(&home)
        {
            if has_it(&here) {
                return Err(in_two_places());
            }
            self.focus.replace(Some(Globals {
                is_user_level: true,
                ..self.scope.globals()
            }));
            return Ok(home);
        }
        Ok(here)
    }

    /// From now on, printed commands name this remote.
    pub fn work_on(&self, remote: Arc<Remote>) -> Place {
        self.focus.replace(Some(Globals::on(&remote)));
        Place::Remote(remote)
    }

    /// The options that a printed command needs in order to work in the same place.
    pub fn globals(&self) -> Globals {
        self.focus
            .borrow()
            .clone()
            .unwrap_or_else(|| self.scope.globals())
    }

    /// Do some work whose printed commands need these options.
    pub fn focused<T>(&self, globals: &Globals, work: impl FnOnce() -> T) -> T {
        self.focus.replace(Some(globals.clone()));
        let done = work();
        self.focus.take();
        done
    }

    /// Warn when a run was matched in the middle of a word, as `release-1` matches `release-12`.
    pub fn check_run_name(&self, project: &Project, typed: Option<&str>) {
        if let Some(typed) = typed
            && let Ok(run) = project.find_run(typed)
            && run.splits_a_word(typed)
        {
            self.ui.warn(format!(
                "`{typed}` is only part of a word in {run}, which was taken to be the run meant"
            ));
        }
    }

    pub fn command(&self, remedy: &Remedy) -> CommandLine {
        CommandLine::new(remedy, &self.globals())
    }

    /// Draw a page and print it at once.
    pub fn show(&self, stream: Stream, draw: impl FnOnce(&mut Page)) -> Result<bool> {
        let names = self.names();
        let mut page = self.ui.page(stream, &names);
        draw(&mut page);
        self.ui.print(stream, &page)
    }

    /// Print a result and any failure with it. This says whether anyone is still reading.
    pub fn reply(&self, reply: &Reply, on_one_line: bool) -> Result<bool> {
        let failure = reply
            .error
            .as_ref()
            .map(|error| Failure::new(error, &self.globals()));
        self.ui
            .reply(reply, failure.as_ref(), &self.names(), on_one_line)
    }

    /// Print the result before the change is made, and fail unless it has arrived.
    pub fn reply_early(&self, reply: &Reply) -> std::result::Result<(), String> {
        self.has_replied.set(true);
        has_arrived(self.reply(reply, !Stream::Out.is_terminal()))?;
        Stream::Out.sync();
        Ok(())
    }

    /// Print the command's last word, and give the exit code.
    pub fn finish(&self, result: Result<Reply>) -> u8 {
        if self.has_replied.get() {
            let Err(error) = result else {
                return 0;
            };
            let _ = self.show(Stream::Err, |page| {
                Failure::new(&error, &self.globals()).render(page)
            });
            return exit_code(error.code);
        }
        let reply = result.unwrap_or_else(|error| Reply::default().failing(Some(error)));
        let unwritten = self.reply(&reply, !Stream::Out.is_terminal()).err();
        if let Some(error) = &unwritten {
            let _ = self.show(Stream::Err, |page| {
                Failure::new(error, &self.globals()).render(page)
            });
        }
        reply
            .error
            .or(unwritten)
            .map_or(0, |error| exit_code(error.code))
    }

    pub fn warn(&self, place: &impl fmt::Display, problems: &Problems) {
        for problem in problems.iter() {
            self.warn_in(place, problem);
        }
    }

    /// Warn of a signing key that would misjudge this project.
    pub fn check_key(&self, project: &Project, run: Option<&RunId>) {
        if let Some(warning) = signing_key::warning(project, run) {
            self.warn_in(project, warning);
        }
    }

    /// Warn of whatever is wrong with the files behind one run's gates.
    pub fn check_files(&self, project: &Project, run: Option<&RunId>) {
        let snapshot = Snapshot::new(project);
        let mut problems = Queue::read(&snapshot, run).problems;
        if let Some(run) = run
            .map(|id| snapshot.run(id))
            .filter(|run| run.dir.exists())
        {
            run.read_all();
            problems.absorb(run.problems());
        }
        problems.absorb(snapshot.problems());
        self.warn(project, &problems);
    }

    pub fn warn_in(&self, place: &impl fmt::Display, warning: impl fmt::Display) {
        if self.used.borrow().len() > 1 {
            self.ui.warn(format!("{place}: {warning}"));
        } else {
            self.ui.warn(warning.to_string());
        }
    }

    pub fn names(&self) -> RunNames {
        RunNames::new(self.used.borrow().clone())
    }
}

fn in_two_places() -> CommandError {
    CommandError::new(
        Code::Ambiguous,
        "a request in this project and one outside it start with those digits",
    )
    .hint("give more of the ref")
}

/// Fail unless something that was printed has reached a reader.
pub fn has_arrived(printed: Result<bool>) -> std::result::Result<(), String> {
    if printed.map_err(|error| error.message)? {
        Ok(())
    } else {
        Err("nothing is reading the output".to_owned())
    }
}
