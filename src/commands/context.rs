//! What one invocation works with: the terminal, the projects it has opened, and the token it was
//! given.

use std::cell::RefCell;
use std::fmt;
use std::path::{Path, PathBuf};

use secrecy::SecretString;

use super::environment;
use crate::core::access::signing;
use crate::core::cockpit;
use crate::core::remedy::Remedy;
use crate::core::requests::Queue;
use crate::core::run::Snapshot;
use crate::core::store::{Problems, Project, RunId};
use crate::ui::{CommandLine, Failure, Page, Reply, Result, RunNames, Stream, Ui, exit_code};

pub struct Context {
    pub ui: Ui,
    /// A token that was typed and found valid, so that it is asked for once.
    pub typed_token: RefCell<Option<SecretString>>,

    /// The result is out already, and only a failure is left to report.
    has_replied: std::cell::Cell<bool>,
    dir: Option<PathBuf>,
    opened: RefCell<Vec<Project>>,
}

impl Context {
    pub fn new(ui: Ui, dir: Option<PathBuf>) -> Self {
        Self {
            ui,
            dir,
            typed_token: RefCell::default(),
            has_replied: false.into(),

            opened: RefCell::default(),
        }
    }

    /// The project that the command is about.
    pub fn project(&self) -> Result<Project> {
        Ok(self.open(&environment::project_root(self.dir.as_deref())?))
    }

    pub fn open(&self, root: &Path) -> Project {
        let project = Project::at(root, environment::settings());
        let mut opened = self.opened.borrow_mut();
        opened.retain(|earlier| earlier.root.as_path() != project.root.as_path());
        opened.push(project.clone());
        project
    }

    /// The `-C` that printed commands need in order to find the project again.
    pub fn project_flag(&self) -> Option<String> {
        self.dir
            .as_ref()
            .and_then(|dir| environment::absolute(dir).ok())
            .map(|dir| dir.display().to_string())
    }

    pub fn command(&self, remedy: &Remedy) -> CommandLine {
        CommandLine::new(remedy, self.project_flag().as_deref())
    }

    /// The command that moves a run on now that a gate is cleared, if one would. JSON has no place
    /// for it.
    pub fn resume_command(&self, project: &Project, run: &RunId) -> Option<CommandLine> {
        let can_resume = !self.ui.json && cockpit::can_resume(&Snapshot::of(project), run);
        can_resume.then(|| {
            self.command(&Remedy::Resume {
                run: run.to_string(),
            })
        })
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
            .map(|error| Failure::new(error, self.project_flag().as_deref()));
        self.ui
            .reply(reply, failure.as_ref(), &self.names(), on_one_line)
    }

    /// Print the result before the change is made, and fail unless it has arrived.
    pub fn reply_early(&self, reply: &Reply) -> std::result::Result<(), String> {
        self.has_replied.set(true);
        if !self
            .reply(reply, !Stream::Out.is_terminal())
            .map_err(|error| error.message)?
        {
            return Err("nothing is reading the output".to_owned());
        }
        Stream::Out.sync();
        Ok(())
    }

    /// Print the command's last word, and give the exit code.
    pub fn finish(&self, result: Result<Reply>) -> u8 {
        if self.has_replied.get() {
            let Err(error) = result else {
                return 0;
            };
            let _ = self.show(Stream::Err, |page| Failure::new(&error, None).render(page));
            return exit_code(error.code);
        }
        let reply = result.unwrap_or_else(|error| Reply::default().failing(Some(error)));
        let unwritten = self.reply(&reply, !Stream::Out.is_terminal()).err();
        if let Some(error) = &unwritten {
            let _ = self.show(Stream::Err, |page| Failure::new(error, None).render(page));
        }
        reply
            .error
            .or(unwritten)
            .map_or(0, |error| exit_code(error.code))
    }

    pub fn warn(&self, project: &Project, problems: &Problems) {
        for problem in problems.iter() {
            self.warn_in(project, problem);
        }
    }

    /// Warn of a signing key that would misjudge this project.
    pub fn check_key(&self, project: &Project, run: Option<&RunId>) {
        if let Some(warning) = signing::warning(project, run) {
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

    fn warn_in(&self, project: &Project, warning: impl fmt::Display) {
        if self.opened.borrow().len() > 1 {
            self.ui
                .warn(format!("{}: {warning}", project.root.as_path().display()));
        } else {
            self.ui.warn(warning.to_string());
        }
    }

    fn names(&self) -> RunNames {
        RunNames::new(self.opened.borrow().clone())
    }
}
