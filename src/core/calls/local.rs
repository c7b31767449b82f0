//! `.rstack/calls/`: the only folder that askers write.
//!
//! A thread starts in `live/`. An asker moves it to `unsealed/` once it is no longer among the
//! latest, and an operator's change seals it and moves it to `past/`.

use std::fs::File;

use super::thread::MAX_THREAD_BYTES;
use super::{Call, Note, Store, Thread};
use crate::core::base::error::{Fault, Result, SizeLimit};
use crate::core::base::store::{CallId, Problem, ProblemKind, Problems, Project, ProjectPath};
use crate::platform;

pub(super) struct Local<'p>(pub &'p Project);

/// A waiter's file, on which it holds an `flock`.
struct Presence {
    path: ProjectPath,
    _held: File,
}

/// The folder in which new calls and answers show.
pub fn folder(project: &Project) -> ProjectPath {
    project.state("calls/live")
}

impl Local<'_> {
    /// In the order that it moves, so that a reader who tries each in turn finds it.
    pub(super) fn paths(&self, id: &CallId) -> [ProjectPath; 3] {
        [
            format!("live/{id}"),
            format!("unsealed/{id}"),
            format!("past/{}", id.sharded()),
        ]
        .map(|name| self.0.state(&format!("calls/{name}.jsonl")))
    }

    /// Any asker can put a bad file here, so one is only named.
    pub(super) fn each_in(&self, folder: &str, visit: &mut dyn FnMut(Thread)) -> Result<Problems> {
        let folder = self.0.state(&format!("calls/{folder}"));
        let mut problems = Problems::default();
        for name in folder
            .list(|_| true)?
            .iter()
            .filter(|name| name.ends_with(".jsonl"))
        {
            match read(&folder.join(name)) {
                Ok(Some(thread)) => {
                    problems.absorb(thread.problems.clone());
                    visit(thread);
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

    /// A command may hold a secret, so the folder is closed to other users.
    fn prepare(&self) -> Result<()> {
        let calls = self.0.state("calls");
        if calls.exists() {
            return Ok(());
        }
        calls.create_dir()?;
        calls.modify("create", |path| {
            platform::set_mode(path, calls.sharing()?.within(0o2770).mode)
        })
    }

    fn waiter(&self, caller: &str) -> Option<ProjectPath> {
        self.0.state("calls/waiters").join_stored(caller)
    }
}

impl Store for Local<'_> {
    fn each_live(&self, visit: &mut dyn FnMut(Thread)) -> Result<Problems> {
        self.each_in("live", visit)
    }

    fn each(&self, visit: &mut dyn FnMut(Thread)) -> Result<Problems> {
        let mut problems = Problems::default();
        let mut seen = std::collections::HashSet::new();
        let mut once = |thread: Thread| {
            if seen.insert(thread.id.clone()) {
                visit(thread)
            }
        };
        for folder in ["live", "unsealed"] {
            problems.absorb(self.each_in(folder, &mut once)?);
        }
        for shard in self
            .0
            .state("calls/past")
            .list(|entry| entry.path().is_dir())?
        {
            problems.absorb(self.each_in(&format!("past/{shard}"), &mut once)?);
        }
        Ok(problems)
    }

    fn read(&self, id: &CallId) -> Result<Option<Thread>> {
        self.paths(id)
            .iter()
            .find_map(|path| read(path).transpose())
            .transpose()
    }

    fn create(&self, id: &CallId, call: &Call, text: &str, seen: &[Thread]) -> Result<bool> {
        self.prepare()?;
        let live = folder(self.0);
        let _lock = live.lock()?;
        let is_new = |thread: &Thread| {
            thread.request.call == *call && !seen.iter().any(|known| known.id == thread.id)
        };
        if self.live()?.value.iter().any(is_new) || self.paths(id).iter().any(ProjectPath::exists) {
            return Ok(false);
        }
        live.create_dir()?;
        let [path, ..] = self.paths(id);
        let sharing = live
            .sharing()
            .map_err(|error| live.io_error("read", error))?;
        path.replace_shared(sharing.for_file().within(0o660), |file| {
            path.write_text(file, text)
        })?;
        Ok(true)
    }

    fn add(&self, thread: &Thread, note: &Note) -> Result<bool> {
        let [live, unsealed, past] = self.paths(&thread.id);
        let Some(path) = [&live, &unsealed, &past]
            .into_iter()
            .find(|path| path.exists())
        else {
            return Ok(false);
        };
        let lock = path.lock()?;
        if read(path)?.is_none_or(|now| now.bytes != thread.bytes) {
            return Ok(false);
        }
        lock.append(&[note.line()])?;
        if path.as_path() == past.as_path() {
            past.move_to(&unsealed)?;
        }
        Ok(true)
    }

    fn retire(&self, threads: &[&Thread]) -> Result<()> {
        for thread in threads {
            let [live, unsealed, _] = self.paths(&thread.id);
            let _lock = live.lock()?;
            if live.exists() {
                live.move_to(&unsealed)?;
            }
        }
        // What callers that were killed have left.
        let waiters = self.0.state("calls/waiters");
        for name in waiters
            .list(|_| true)?
            .iter()
            .filter(|name| !name.contains('.'))
        {
            if !waiters.join(name).is_held() {
                waiters.join(name).remove()?;
            }
        }
        Ok(())
    }

    fn attend(&self, caller: &str) -> Result<Box<dyn std::any::Any>> {
        self.prepare()?;
        let path = self.waiter(caller).expect("our own name is hex");
        Ok(Box::new(Presence {
            _held: path.replace_and_hold("")?,
            path,
        }))
    }

    fn may_be_alive(&self, caller: &str) -> bool {
        self.waiter(caller).is_some_and(|path| path.is_held())
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        let _ = self.path.remove();
    }
}

fn read(path: &ProjectPath) -> Result<Option<Thread>> {
    path.refuse_symlinks()?;
    let Some((file, length)) = path.open()? else {
        return Ok(None);
    };
    if length > MAX_THREAD_BYTES {
        return Err(path.error(
            None,
            Fault::TooLarge(SizeLimit::Log(MAX_THREAD_BYTES >> 20)),
        ));
    }
    let bytes = platform::read_start(&file, length as usize)
        .map_err(|error| path.io_error("read", error))?;
    let thread = Thread::parse(path, bytes)?;
    if !path.as_path().ends_with(format!("{}.jsonl", thread.id)) {
        return Err(path.damaged(Some(1), "the request has been changed since it was made"));
    }
    Ok(Some(thread))
}
