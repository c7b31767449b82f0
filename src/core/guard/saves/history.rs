//! Reading the log of calls, newest first, and choosing those that an undo is about.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::change::{SavedCall, main_database};
use super::store::{SaveStore, log_path};
use crate::core::base::error::{CallError, Result};
use crate::core::base::store::ProjectPath;
use crate::core::base::store::UserState;
use crate::core::base::time::{DAY, Time};

/// How many of the latest calls are searched for an alert.
const CALLS_SEARCHED: usize = 2000;

/// What the person asked `undo` for.
pub struct Selection<'a> {
    /// The checkout that they are in, or their folder if that is in none.
    pub here: &'a Path,
    /// A call's ref, or the start of one.
    pub reference: Option<&'a str>,
    /// Only these files, or the files in these folders.
    pub paths: &'a [PathBuf],
}

/// Follows which calls have been undone, as the log is read backwards.
#[derive(Default)]
pub struct History {
    undone: HashSet<String>,
    undone_files: HashSet<(String, PathBuf)>,
    seen: HashSet<String>,
}

impl History {
    /// The calls of the last day that took the person's work without naming it, and are not undone.
    pub fn alerts(user: &UserState, now: Time) -> Vec<SavedCall> {
        let mut alerts = Vec::new();
        let mut searched = 0;
        let _ = Self::default().read_log(user, &mut |call, history| {
            searched += 1;
            let goes_on = searched < CALLS_SEARCHED && now.since(call.at) < DAY;
            if goes_on
                && call.is_alert
                && !call
                    .losses_of_person()
                    .iter()
                    .all(|change| history.is_file_undone(&call, &change.path.0))
            {
                alerts.push(call);
            }
            goes_on
        });
        alerts
    }

    pub fn log(user: &UserState) -> ProjectPath {
        log_path(user)
    }

    pub fn is_undone(&self, call: &SavedCall) -> bool {
        self.undone.contains(&call.reference)
    }

    fn is_file_undone(&self, call: &SavedCall, path: &Path) -> bool {
        self.is_undone(call)
            || self
                .undone_files
                .contains(&(call.reference.clone(), path.to_owned()))
    }

    fn read_log(
        &mut self,
        user: &UserState,
        visit: &mut dyn FnMut(SavedCall, &Self) -> bool,
    ) -> Result<()> {
        log_path(user)
            .find_last(|line| {
                (!self.pass(serde_json::from_slice(line.bytes()).ok()?, visit)).then_some(())
            })
            .map(drop)
    }

    /// Give a call to `visit`, and say whether to go on. A kill can leave a call logged twice, and the newer line counts.
    fn pass(&mut self, call: SavedCall, visit: &mut dyn FnMut(SavedCall, &Self) -> bool) -> bool {
        if !self.seen.insert(call.reference.clone()) {
            return true;
        }
        if !self.is_undone(&call) && !call.is_unfinished {
            for reference in &call.undoes {
                if call.is_partial {
                    self.undone_files.extend(
                        call.changes
                            .iter()
                            .map(|change| (reference.clone(), change.path.0.clone())),
                    );
                } else {
                    self.undone.insert(reference.clone());
                }
            }
        }
        visit(call, self)
    }
}

impl SaveStore {
    /// Visit the calls that changed something, newest first, until `visit` returns false.
    pub fn each_call(&self, visit: &mut dyn FnMut(SavedCall, &History) -> bool) -> Result<()> {
        let mut open = Vec::from_iter(
            self.status
                .open_calls
                .iter()
                .map(|open| open.call.clone())
                .filter(SavedCall::has_changed_anything),
        );
        let mut history = History::default();
        let mut goes_on = true;
        self.log().find_last(|line| {
            let logged: SavedCall = serde_json::from_slice(line.bytes()).ok()?;
            while goes_on && let Some(call) = open.pop_if(|call| call.at >= logged.at) {
                goes_on = history.pass(call, visit);
            }
            goes_on = goes_on && history.pass(logged, visit);
            (!goes_on).then_some(())
        })?;
        while goes_on && let Some(call) = open.pop() {
            goes_on = history.pass(call, visit);
        }
        Ok(())
    }

    /// The latest calls in a checkout or in all, each with whether it is undone. With no limit, the undos are listed too.
    pub fn list(
        &self,
        here: Option<&Path>,
        paths: &[PathBuf],
        limit: Option<usize>,
    ) -> Result<Vec<(SavedCall, bool)>> {
        let mut listed = Vec::new();
        self.each_call(&mut |mut call, history| {
            if !paths.is_empty() {
                self.narrow(&mut call, paths);
            }
            let is_wanted = if paths.is_empty() {
                here.is_none_or(|here| call.belongs_to(here))
            } else {
                !call.changes.is_empty()
            };
            if is_wanted && (call.undoes.is_empty() || limit.is_none()) {
                let is_undone = history.is_undone(&call);
                listed.push((call, is_undone));
            }
            limit.is_none_or(|limit| listed.len() < limit)
        })?;
        Ok(listed)
    }

    /// The call whose ref starts like this.
    pub fn find(&self, typed: &str) -> Result<Option<SavedCall>> {
        let start = typed.trim_start_matches("call:");
        let mut found = Vec::new();
        if start.len() >= 4 && start.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            self.each_call(&mut |call, _| {
                let is_whole = call.reference == start;
                if call.reference.starts_with(start) {
                    found.push(call);
                }
                !is_whole
            })?;
        }
        if found.len() > 1 {
            return Err(CallError::NoCopy(format!(
                "that {typed} alone names; give more of its ref"
            ))
            .into());
        }
        Ok(found.pop().map(|mut call| {
            self.complete(&mut call);
            call
        }))
    }

    /// The named call, or else the latest change of each path, or else the latest call here that lost something.
    pub fn select(&self, selection: &Selection) -> Result<Vec<SavedCall>> {
        let Selection {
            here,
            reference,
            paths,
        } = *selection;
        if let Some(reference) = reference {
            let mut call = self
                .find(reference)?
                .ok_or_else(|| CallError::NoCopy(format!("under the ref {reference}")))?;
            if !paths.is_empty() {
                self.narrow(&mut call, paths);
            }
            if !paths.is_empty() && call.changes.is_empty() {
                return Err(
                    CallError::NoCopy(format!("of those files under the ref {reference}")).into(),
                );
            }
            return Ok(vec![call]);
        }
        let mut calls = Vec::new();
        let mut wanted = paths.to_vec();
        self.each_call(&mut |mut call, history| {
            if !call.undoes.is_empty()
                || history.is_undone(&call)
                || (paths.is_empty() && !call.belongs_to(here))
            {
                return true;
            }
            if paths.is_empty() {
                self.complete(&mut call);
            } else {
                self.narrow(&mut call, &wanted);
            }
            let changes = std::mem::take(&mut call.changes);
            call.changes = changes
                .into_iter()
                .filter(|change| !history.is_file_undone(&call, &change.path.0))
                .collect();
            call.all_changes = None;
            if paths.is_empty() && self.status.ending_sessions.contains(&call.session) {
                call.drop_doubtful_changes();
            }
            if !call.has_loss() {
                return true;
            }
            wanted.retain(|path| {
                !call
                    .changes
                    .iter()
                    .any(|change| change.before.is_some() && change.path.0.starts_with(path))
            });
            calls.push(call);
            !wanted.is_empty()
        })?;
        let missing = if paths.is_empty() && calls.is_empty() {
            Some(here)
        } else {
            wanted.first().map(PathBuf::as_path)
        };
        match missing {
            Some(path) => Err(CallError::NoCopy(format!("for {}", path.display())).into()),
            None => Ok(calls),
        }
    }

    /// The session's calls since the prompt that the named call followed, or the latest call here. They come newest first.
    pub fn select_turn(&self, selection: &Selection) -> Result<Vec<SavedCall>> {
        let anchor = match selection.reference {
            Some(_) => self.select(selection)?.remove(0),
            None => self
                .latest(selection.here, |call| call.undoes.is_empty())?
                .ok_or_else(|| CallError::NoCopy(format!("for {}", selection.here.display())))?,
        };
        let mut calls = Vec::new();
        let mut has_met_anchor = false;
        self.each_call(&mut |mut call, history| {
            if !call.undoes.is_empty() || call.session != anchor.session {
                return true;
            }
            if call.turn != anchor.turn && has_met_anchor {
                return false;
            }
            has_met_anchor |= call.reference == anchor.reference;
            self.complete(&mut call);
            call.drop_doubtful_changes();
            if history.is_undone(&call) {
                // A plain undo removes nothing, so the files that the call made may still be there.
                call.changes
                    .retain(|change| change.before.is_none() && call.turn == anchor.turn);
                (call.git, call.commands) = (Vec::new(), Vec::new());
            }
            if !history.is_undone(&call)
                || !call.changes.is_empty()
                || call.reference == anchor.reference
            {
                calls.push(call);
            }
            true
        })?;
        Ok(calls)
    }

    /// The latest wanted call or undo here that has not been reversed.
    fn latest(
        &self,
        here: &Path,
        is_wanted: impl Fn(&SavedCall) -> bool,
    ) -> Result<Option<SavedCall>> {
        let mut found = None;
        self.each_call(&mut |call, history| {
            if is_wanted(&call) && !history.is_undone(&call) && call.belongs_to(here) {
                found = Some(call);
            }
            found.is_none()
        })?;
        Ok(found)
    }

    /// The latest undo here that has not been reversed. A redo is not among them, so a second redo steps further back.
    pub fn select_undo(&self, here: &Path) -> Result<Vec<SavedCall>> {
        let found = self.latest(here, |call| !call.undoes.is_empty() && !call.is_redo)?;
        let mut undo =
            found.ok_or_else(|| CallError::NoCopy(format!("of an undo in {}", here.display())))?;
        self.complete(&mut undo);
        Ok(vec![undo])
    }

    /// Whether some of what the call lost is no longer in the store.
    pub fn is_evicted(&self, call: &SavedCall) -> bool {
        let needed = call.changes.iter().filter_map(|change| {
            change
                .before
                .as_ref()
                .filter(|before| !before.is_clean)?
                .sha256
        });
        needed
            .chain(call.all_changes)
            .any(|digest| !self.blobs.path(digest).exists())
    }

    /// Keep only the changes at or below these paths. A database brings its companions.
    fn narrow(&self, call: &mut SavedCall, paths: &[PathBuf]) {
        self.complete(call);
        call.changes.retain(|change| {
            paths.iter().any(|path| {
                change.path.0.starts_with(path)
                    || main_database(&change.path.0) == main_database(path)
            })
        });
        (call.git, call.commands, call.all_changes, call.is_partial) =
            (Vec::new(), Vec::new(), None, true);
    }
}
