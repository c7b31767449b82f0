//! `.rstack/calls/`: the only folder that askers write.
//!
//! A call log starts in `live/`. An asker moves it to `unsealed/` once it is no longer among the
//! latest, and an operator's change seals it and moves it to `past/`.

use std::fs::File;

use super::line::{Deploy, LineChange, LineId};
use super::log::MAX_LOG_BYTES;
use super::{Call, CallLog, Note, Store};
use crate::core::base::error::{Fault, Result, SizeLimit};
use crate::core::base::store::json;
use crate::core::base::store::{
    CallId, Lock, Problem, ProblemKind, Problems, Project, ProjectPath, TEMPORARY,
};
use crate::core::calls::store::supersedes;
use crate::core::trust::journal::CallSeal;
use crate::platform;

pub(super) struct Local<'p> {
    pub project: &'p Project,
}

/// A waiter's file, on which it holds an `flock`.
struct WaiterFile {
    path: ProjectPath,
    _held: File,
}

/// The folder in which new calls and answers show.
pub fn folder(project: &Project) -> ProjectPath {
    project.state("calls/live")
}

impl<'p> Local<'p> {
    pub(super) fn new(project: &'p Project) -> Self {
        Self { project }
    }

    /// Lock a call log wherever it now is, unless it is gone.
    pub(super) fn lock(&self, id: &CallId) -> Result<Option<Lock>> {
        for path in self.paths(id).iter().filter(|path| path.exists()) {
            let lock = path.lock()?;
            if path.exists() {
                return Ok(Some(lock));
            }
        }
        Ok(None)
    }
    /// The paths that a call log can have, in the order that it moves through them. A reader who
    /// tries each in turn cannot miss it.
    pub(super) fn paths(&self, id: &CallId) -> [ProjectPath; 3] {
        [
            format!("live/{id}"),
            format!("unsealed/{id}"),
            format!("past/{}", id.sharded()),
        ]
        .map(|name| self.project.state(&format!("calls/{name}.jsonl")))
    }

    /// Visit each call log in a folder. Any asker can put a bad file there, so that is a warning
    /// and no error.
    pub(super) fn each_in(&self, folder: &str, visit: &mut dyn FnMut(CallLog)) -> Result<Problems> {
        let folder = self.project.state(&format!("calls/{folder}"));
        let mut problems = Problems::default();
        for name in folder
            .list(|_| true)?
            .iter()
            .filter(|name| name.ends_with(".jsonl"))
        {
            match read(&folder.join(name)) {
                Ok(Some(log)) => {
                    problems.absorb(log.problems.clone());
                    visit(log);
                }
                Ok(None) => {}
                Err(error) => problems.add(Problem {
                    kind: ProblemKind::Notice,
                    ..Problem::from(&error)
                }),
            }
        }
        Ok(problems)
    }

    fn line_file(&self, line: LineId) -> ProjectPath {
        self.project.state(&format!("calls/lines/{line}.json"))
    }

    fn change_line_if(
        &self,
        change: &LineChange,
        first: impl FnOnce() -> Result<bool>,
    ) -> Result<bool> {
        let lock = self.line_file(change.line).lock()?;
        if self.latest_deploy(change.line)? != change.from || !first()? {
            return Ok(false);
        }
        match &change.to {
            Some(deploy) => lock.replace(&json::compact(deploy))?,
            None => lock.target().remove()?,
        }
        Ok(true)
    }

    fn waiter(&self, caller: &str) -> Option<ProjectPath> {
        self.project.state("calls/waiters").join_stored(caller)
    }
}

impl Store for Local<'_> {
    fn each_live(&self, visit: &mut dyn FnMut(CallLog)) -> Result<Problems> {
        self.each_in("live", visit)
    }

    fn each(&self, visit: &mut dyn FnMut(CallLog)) -> Result<Problems> {
        let mut problems = Problems::default();
        let mut seen = std::collections::HashSet::new();
        let mut once = |log: CallLog| {
            if seen.insert(log.id.clone()) {
                visit(log)
            }
        };
        for folder in ["live", "unsealed"] {
            problems.absorb(self.each_in(folder, &mut once)?);
        }
        for shard in self
            .project
            .state("calls/past")
            .list(|entry| entry.path().is_dir())?
        {
            problems.absorb(self.each_in(&format!("past/{shard}"), &mut once)?);
        }
        Ok(problems)
    }

    fn read(&self, id: &CallId) -> Result<Option<CallLog>> {
        let mut known: Option<CallLog> = None;
        for path in self.paths(id) {
            if let Some(found) = read(&path)?
                && known
                    .as_ref()
                    .map_or(Ok(true), |known| supersedes(known, &found))?
            {
                known = Some(found);
            }
        }
        Ok(known)
    }

    fn create(&self, id: &CallId, call: &Call, text: &str, seen: &[CallId]) -> Result<bool> {
        self.project.calls_folder()?;
        let live = folder(self.project);
        let _lock = live.lock()?;
        let mut is_taken = false;
        self.each_live(&mut |log| {
            is_taken |= log.request.call == *call && !seen.contains(&log.id)
        })?;
        if is_taken || self.paths(id).iter().any(ProjectPath::exists) {
            return Ok(false);
        }
        live.create_dir()?;
        live.parent().ignore_in_git()?;
        let [path, ..] = self.paths(id);
        let sharing = live
            .sharing()
            .map_err(|error| live.io_error("read", error))?;
        path.replace_shared(sharing.for_file().within(0o660), |file| {
            path.write_text(file, text)
        })?;
        Ok(true)
    }

    fn add_if(
        &self,
        log: &CallLog,
        note: &Note,
        is_still_due: &dyn Fn() -> Result<bool>,
    ) -> Result<bool> {
        let Some(lock) = self.lock(&log.id)? else {
            return Ok(false);
        };
        if read(lock.target())?.is_none_or(|now| now.bytes != log.bytes) || !is_still_due()? {
            return Ok(false);
        }
        lock.append(&[note.line()])?;
        let [_, unsealed, past] = self.paths(&log.id);
        if lock.target().as_path() == past.as_path() {
            past.move_to(&unsealed)?;
        }
        Ok(true)
    }

    fn latest_deploy(&self, line: LineId) -> Result<Option<Deploy>> {
        self.line_file(line).read_versioned()
    }

    fn change_line(&self, change: &LineChange) -> Result<bool> {
        self.change_line_if(change, || Ok(true))
    }

    /// A kill between the two writes costs the approval, and nothing has started.
    fn add_in_line(
        &self,
        log: &CallLog,
        note: &Note,
        change: &LineChange,
        is_still_due: &dyn Fn() -> Result<bool>,
    ) -> Result<bool> {
        self.change_line_if(change, || self.add_if(log, note, is_still_due))
    }

    fn is_running(&self, deploy: &Deploy) -> bool {
        self.may_be_alive(&deploy.caller)
    }

    fn retire(&self, logs: &[CallSeal]) -> Result<()> {
        for log in logs {
            let [live, unsealed, _] = self.paths(&log.id);
            let _lock = live.lock()?;
            if live.exists() {
                live.move_to(&unsealed)?;
            }
        }
        Ok(())
    }

    fn remove_stale_files(&self) {
        let live = folder(self.project);
        let names = live.list(|_| true).unwrap_or_default();
        live.parent().clear_dead_locks();
        live.clear_dead_locks();
        // A call log is written under the folder's lock or its own, and these were listed before that look.
        for name in names.iter().filter_map(|name| name.strip_suffix(TEMPORARY)) {
            if !live.is_locked() && !live.join(name).is_locked() {
                let _ = live.join(name).temporary().remove();
            }
        }
        let waiters = self.project.state("calls/waiters");
        for name in waiters.list(|_| true).unwrap_or_default() {
            waiters.join(name).remove_if_unheld();
        }
    }

    fn mark_waiting(&self, caller: &str) -> Result<Box<dyn std::any::Any>> {
        self.project.calls_folder()?;
        let path = self.waiter(caller).expect("our own name is hex");
        Ok(Box::new(WaiterFile {
            _held: path.create_and_hold()?,
            path,
        }))
    }

    fn may_be_alive(&self, caller: &str) -> bool {
        self.waiter(caller).is_some_and(|path| path.is_held())
    }
}

impl Drop for WaiterFile {
    fn drop(&mut self) {
        let _ = self.path.remove();
    }
}

fn read(path: &ProjectPath) -> Result<Option<CallLog>> {
    path.refuse_symlinks()?;
    let Some((file, length)) = path.open()? else {
        return Ok(None);
    };
    if length > MAX_LOG_BYTES {
        return Err(path.error(None, Fault::TooLarge(SizeLimit::Log(MAX_LOG_BYTES >> 20))));
    }
    let bytes = platform::read_start(&file, length as usize)
        .map_err(|error| path.io_error("read", error))?;
    let log = CallLog::parse(path, bytes)?;
    if !path.as_path().ends_with(format!("{}.jsonl", log.id)) {
        return Err(path.damaged(Some(1), "the request has been changed since it was made"));
    }
    Ok(Some(log))
}
