//! What one invocation works with: the terminal, the projects it has opened, and the token it was
//! given.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use secrecy::SecretString;

use super::options::RemoteOption;
use super::perform::Consent;
use super::{environment, waiter};
use crate::core::base::error::Code;
use crate::core::base::remedy::Remedy;
use crate::core::base::store::remote::{Address, Remote};
use crate::core::base::store::{CallId, Place, Problems, Project, RunId};
use crate::core::desk::requests;
use crate::core::rstack::gates::Queue;
use crate::core::rstack::run::Snapshot;
use crate::core::rstack::signing_key;
use crate::core::trust::journal;
use crate::core::trust::operators::Operators;
use crate::platform;
use crate::ui::{
    CommandError, CommandLine, Failure, Globals, Page, Reply, Result, RunNames, Stream, Ui,
    exit_code,
};

pub struct Context {
    pub ui: Ui,
    /// A token that was typed and found valid, so that it is asked for once.
    pub typed_token: RefCell<Option<SecretString>>,

    /// The result is out already, and only a failure is left to report.
    has_replied: Cell<bool>,
    /// The one of several projects that is being worked on.
    focus: RefCell<Option<Globals>>,
    ignores_key: bool,
    dir: Option<PathBuf>,
    /// The command works in the home alone.
    pub is_users: Cell<bool>,
    /// Outside any project, it uses the home.
    pub falls_back_home: Cell<bool>,
    pub has_fallen_back: Cell<bool>,
    /// A folder counts as a project if this user wrote a journal there, though `.rstack` has gone.
    pub finds_lost_project: Cell<bool>,
    opened: RefCell<Vec<Project>>,
    /// The remote whose calls are in scope, beside the project's own gates.
    remote: RefCell<Option<Arc<Remote>>>,
    /// The one thing that the command is about is on that remote.
    is_on_remote: Cell<bool>,
    /// The command looks again and again, so a remote that stops answering does not end it.
    pub is_watching: Cell<bool>,
    /// Why the latest look left the remote out.
    pub outage: RefCell<Option<CommandError>>,
}

impl Context {
    pub fn new(ui: Ui, dir: Option<PathBuf>, ignores_key: bool) -> Self {
        Self {
            ui,
            ignores_key,
            dir,
            is_users: false.into(),
            falls_back_home: false.into(),
            has_fallen_back: false.into(),
            finds_lost_project: false.into(),
            typed_token: RefCell::default(),
            focus: RefCell::default(),
            has_replied: false.into(),

            opened: RefCell::default(),
            remote: RefCell::default(),
            is_on_remote: false.into(),
            is_watching: false.into(),
            outage: RefCell::default(),
        }
    }

    /// The project that the command is about.
    pub fn project(&self) -> Result<Project> {
        if let Some(project) = self.project_if_any()? {
            return Ok(project);
        }
        let home = self.home().filter(|_| self.falls_back_home.get());
        self.is_users.set(home.is_some());
        self.has_fallen_back.set(home.is_some());
        home.ok_or_else(|| {
            environment::no_project("there is no .rstack in this folder or above it".to_owned())
        })
    }

    /// As [`Self::project`], for a command that makes the home if it is to work there.
    pub fn project_or_new_home(&self, is_dry_run: bool) -> Result<Project> {
        if !self.is_users.get() {
            return self.project();
        }
        let user = environment::user_state()?;
        if !is_dry_run {
            user.make_home()?;
        }
        Ok(self.open(user.home(environment::settings()).root.as_path()))
    }

    /// The user's home, once it has been made.
    pub fn home(&self) -> Option<Project> {
        Project::at(Path::new("/"), environment::settings()).home()
    }

    /// As [`Self::project`], for a command that can do without. One that was named must exist.
    pub fn project_if_any(&self) -> Result<Option<Project>> {
        if self.is_users.get() {
            let home = self.home().ok_or_else(|| {
                CommandError::new(Code::NotFound, "you have no home project yet")
                    .hint("`rstackctl hook install --user` makes it")
            })?;
            return Ok(Some(self.open(home.root.as_path())));
        }
        let found = environment::find_project(self.dir.as_deref(), Path::new("."));
        if !matches!(found, Ok(Some(_))) && self.finds_lost_project.get() {
            let start = self.start()?;
            let has_lost_journal = |root: &&Path| {
                !root.join(".rstack").exists()
                    && journal::remembered_head(&Project::at(root, environment::settings()))
                        .is_some()
            };
            if let Some(root) = start.ancestors().find(has_lost_journal) {
                return Ok(Some(self.open(root)));
            }
        }
        Ok(found?.map(|root| self.open(&root)))
    }

    /// The folder that was named with -C, or else the current one.
    pub fn start(&self) -> Result<PathBuf> {
        environment::absolute(self.dir.as_deref().unwrap_or(Path::new(".")))
    }

    pub fn use_remote(&self, option: &RemoteOption) -> Result<()> {
        let Some(typed) = option.typed() else {
            return Ok(());
        };
        let remote = waiter::remote(Address::find(&typed, &self.start()?)?, None)?;
        platform::remove_on_signal(remote.scratch_folder());
        self.remote.replace(Some(remote));
        Ok(())
    }

    pub fn remote(&self) -> Option<Arc<Remote>> {
        self.remote.borrow().clone()
    }

    /// Where the request of this name is: on the remote, unless the project here has it.
    pub fn place_of(&self, id: Option<&str>, is_run_named: bool) -> Result<Place> {
        let remote = match self.remote() {
            Some(remote) if !is_run_named => remote,
            _ => return Ok(self.project()?.into()),
        };
        let has_it = |local: &Place| {
            id.is_some_and(|id| {
                CallId::parse(id).is_none() || requests::find(local, id, None).is_ok()
            })
        };
        let local = self.project_if_any()?.map(Place::from).filter(has_it);
        Ok(local.unwrap_or_else(|| self.work_on(remote)))
    }

    /// From now on, printed commands name this remote.
    pub fn work_on(&self, remote: Arc<Remote>) -> Place {
        self.remote.replace(Some(remote.clone()));
        self.is_on_remote.set(true);
        Place::Remote(remote)
    }

    /// Remove the remote's scratch folder, before the process ends in a way that would not.
    pub fn close(&self) {
        self.remote.take();
    }

    /// The folder that the command is run in, whether or not it is a project yet.
    pub fn folder(&self) -> Result<Project> {
        if self.is_users.get() {
            return self.project_or_new_home(false);
        }
        Ok(self.open(&environment::folder(self.dir.as_deref())?))
    }

    pub fn open(&self, root: &Path) -> Project {
        let mut project = Project::at(root, environment::settings());
        if self.ignores_key {
            project = project.without_key();
        }
        if let Some(home) = project.home().filter(|_| project.is_home()) {
            project = home;
        }
        let mut opened = self.opened.borrow_mut();
        opened.retain(|earlier| earlier.root.as_path() != project.root.as_path());
        opened.push(project.clone());
        project
    }

    /// The options that printed commands need in order to find the project again, and judge it as
    /// we do.
    pub fn globals(&self) -> Globals {
        if let Some(globals) = self.focus.borrow().clone() {
            return globals;
        }
        if self.is_on_remote.get()
            && let Some(remote) = self.remote()
        {
            return Globals::on(&remote);
        }
        let dir = self
            .dir
            .as_ref()
            .and_then(|dir| environment::absolute(dir).ok());
        Globals {
            dir: dir.map(|dir| dir.display().to_string()),
            is_users: self.is_users.get(),
            no_signing_key: self.ignores_key,
            remote: None,
        }
    }

    /// Do some work whose printed commands need these options.
    pub fn focused<T>(&self, globals: &Globals, work: impl FnOnce() -> T) -> T {
        self.focus.replace(Some(globals.clone()));
        let done = work();
        self.focus.take();
        done
    }

    /// Whether an answer given by this caller would have proof.
    pub fn can_prove(&self, project: &Project, consent: Consent) -> bool {
        (self.ui.is_interactive && !consent.yes)
            || !Operators::read(project).is_ok_and(|operators| operators.is_empty())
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
        let snapshot = Snapshot::of(project);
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
        if self.opened.borrow().len() > 1 {
            self.ui.warn(format!("{place}: {warning}"));
        } else {
            self.ui.warn(warning.to_string());
        }
    }

    fn names(&self) -> RunNames {
        RunNames::new(self.opened.borrow().clone())
    }
}

/// Fail unless something that was printed has reached a reader.
pub fn has_arrived(printed: Result<bool>) -> std::result::Result<(), String> {
    if printed.map_err(|error| error.message)? {
        Ok(())
    } else {
        Err("nothing is reading the output".to_owned())
    }
}
