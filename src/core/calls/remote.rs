//! Calls in a git remote: one ref for each, under `live/` and later under `past/`.

use std::time::Duration;

use super::line::{Deploy, LineChange, LineId};
use super::log::MAX_LOG_BYTES;
use super::{Call, CallLog, Note, Store};
use crate::core::base::digest::Digest;
use crate::core::base::error::{Error, Result};
use crate::core::base::js;
use crate::core::base::store::remote::{REFS, Ref, Remote, Update};
use crate::core::base::store::{CallId, Problem, ProblemKind, Problems, ProjectPath, json};
use crate::core::base::time::Time;
use crate::core::calls::store::supersedes;
use crate::core::trust::journal::CallSeal;

const LIVE: &str = "live/";
/// Each line's latest deploy is among the live refs, so that one fetch gets both.
const LINE: &str = "live/line-";
/// A push can fail on another's lock, before the ref has changed.
const PUSHES: usize = 4;
const CONTENTION: &[&str] = &[
    "cannot lock",
    "unable to lock",
    "failed to lock",
    "failed to update ref",
    "stale info",
    "incorrect old value",
];
/// What a remote says when it throttles us, or fails for a moment.
const PASSING: &[&str] = &[
    "error: 429",
    "http 429",
    "error: 50",
    "http 50",
    "rate limit",
    "too many",
    "try again",
    "hung up",
    "connect",
    "no answer within",
];
const RETIRED_AT_ONCE: usize = 50;

pub(super) struct OnRemote<'r> {
    pub remote: &'r Remote,
}

impl OnRemote<'_> {
    fn visit(&self, start: &str, visit: impl FnMut(&Ref, CallLog)) -> Result<Problems> {
        self.visit_refs(&self.remote.fetch(start)?, visit)
    }

    /// Whoever can push can put anything here, so what cannot be read is only named.
    fn visit_refs(&self, refs: &[Ref], mut visit: impl FnMut(&Ref, CallLog)) -> Result<Problems> {
        let mut problems = Problems::default();
        let calls = Vec::from_iter(
            refs.iter()
                .filter(|own| !own.name.starts_with(LINE))
                .cloned(),
        );
        self.remote.read(&calls, MAX_LOG_BYTES, |own, bytes| {
            let path = ProjectPath::anywhere(format!("{REFS}{}", own.name).as_ref());
            match bytes
                .map_err(|why| path.damaged(None, why))
                .and_then(|bytes| CallLog::parse(&path, bytes))
            {
                Ok(log) => {
                    problems.absorb(log.problems.clone());
                    visit(own, log);
                }
                Err(error) => problems.add(Problem {
                    kind: ProblemKind::Notice,
                    ..Problem::from(&error)
                }),
            }
        })?;
        Ok(problems)
    }

    /// The call among the refs whose names start with one of `prefixes`.
    fn find(&self, id: &CallId, prefixes: &[&str]) -> Result<Option<(Ref, CallLog)>> {
        let mut copies = Vec::new();
        for prefix in prefixes {
            self.visit(prefix, |own, log| {
                if log.id == *id {
                    copies.push((own.clone(), log));
                }
            })?;
        }
        let mut known: Option<(Ref, CallLog)> = None;
        for (own, found) in copies {
            if known
                .as_ref()
                .map_or(Ok(true), |(_, known)| supersedes(known, &found))?
            {
                known = Some((own, found));
            }
        }
        Ok(known)
    }

    /// A caller looks again and again, so it fetches from `past/` only if its call is not live.
    fn find_live_first(&self, id: &CallId) -> Result<Option<(Ref, CallLog)>> {
        match self.find(id, &[LIVE])? {
            None => self.find(id, &[&format!("past/{id}")]),
            live => Ok(live),
        }
    }

    /// The line's ref, which is empty if there is none, and the deploy in it.
    fn read_line(&self, line: LineId) -> Result<(String, Option<Deploy>)> {
        let name = format!("{LINE}{line}");
        let refs = Vec::from_iter(
            self.remote
                .fetch(LIVE)?
                .into_iter()
                .filter(|own| own.name == name),
        );
        let path = ProjectPath::anywhere(format!("{REFS}{name}").as_ref());
        let mut found = Ok((String::new(), None));
        self.remote.read(&refs, MAX_LOG_BYTES, |own, bytes| {
            let deploy = bytes
                .map_err(|why| path.damaged(None, why))
                .and_then(|bytes| path.parse(&String::from_utf8_lossy(&bytes)));
            found = deploy.map(|deploy| (own.commit.clone(), Some(deploy)));
        })?;
        found
    }

    /// The move of a line's ref, unless the line has changed. Its commit has no parent, so that fetching it never takes longer.
    fn line_update(&self, change: &LineChange) -> Result<Option<Update>> {
        let (old, latest) = self.read_line(change.line)?;
        if latest != change.from {
            return Ok(None);
        }
        let new = change
            .to
            .as_ref()
            .map(|deploy| self.remote.commit(None, json::compact(deploy).as_bytes()))
            .transpose()?;
        Ok(Some(Update {
            name: format!("{LINE}{}", change.line),
            old: Some(old),
            new: new.unwrap_or_default(),
        }))
    }

    /// The move of a call's ref that adds a note, unless the call log has changed.
    fn note_update(&self, log: &CallLog, note: &Note) -> Result<Option<Update>> {
        let Some((own, _)) = self
            .find_live_first(&log.id)?
            .filter(|(_, now)| now.bytes == log.bytes)
        else {
            return Ok(None);
        };
        let bytes = [
            log.bytes.trim_ascii_end(),
            b"\n",
            note.line().as_bytes(),
            b"\n",
        ]
        .concat();
        Ok(Some(Update {
            new: self.remote.commit(Some(&own.commit), &bytes)?,
            name: own.name,
            old: Some(own.commit),
        }))
    }

    /// Whether the push landed. When git reports a failure, the remote is asked what really
    /// happened.
    fn swap(&self, updates: &[Update]) -> Result<bool> {
        for attempt in 1.. {
            let Err(error) = self.remote.push(updates) else {
                break;
            };
            pause(attempt);
            for Update { name, old, new } in updates {
                let refs = self
                    .remote
                    .fetch(if name.starts_with(LIVE) { LIVE } else { name })?;
                let now = refs
                    .into_iter()
                    .find(|own| own.name == *name)
                    .map(|own| own.commit)
                    .unwrap_or_default();
                // If our push landed and another followed, the caller finds its note on the next reading.
                if Some(&now) != old.as_ref() {
                    return Ok(now == *new);
                }
            }
            let Error::Remote { url, why } = error else {
                return Err(error);
            };
            let says = |phrases: &[&str]| {
                phrases
                    .iter()
                    .any(|phrase| why.to_lowercase().contains(phrase))
            };
            if attempt == PUSHES || !says(CONTENTION) {
                return Err(Error::Push {
                    is_passing: says(CONTENTION) || says(PASSING),
                    url,
                    why,
                });
            }
        }
        Ok(true)
    }
}

impl Store for OnRemote<'_> {
    fn each_live(&self, visit: &mut dyn FnMut(CallLog)) -> Result<Problems> {
        self.visit(LIVE, |_, log| visit(log))
    }

    fn each(&self, visit: &mut dyn FnMut(CallLog)) -> Result<Problems> {
        self.visit("", |_, log| visit(log))
    }

    fn read(&self, id: &CallId) -> Result<Option<CallLog>> {
        Ok(self
            .find(id, &[LIVE, &format!("past/{id}")])?
            .map(|(_, log)| log))
    }

    fn read_own(&self, id: &CallId) -> Result<Option<CallLog>> {
        Ok(self.find_live_first(id)?.map(|(_, log)| log))
    }

    /// Callers that race to make one call pick the same name, so only one of them succeeds.
    fn create(&self, _: &CallId, call: &Call, text: &str, seen: &[CallId]) -> Result<bool> {
        let taken = self.remote.fetch(LIVE)?;
        let mut is_new = false;
        self.visit_refs(&taken, |_, log| {
            is_new |= log.request.call == *call && !seen.contains(&log.id)
        })?;
        let key = CallId::from_digest(Digest::of(js::canonical(
            &json::parse(&json::compact(call)).unwrap_or_default(),
        )));
        let is_free = |name: &String| {
            !taken
                .iter()
                .any(|own| own.name == *name || own.name.starts_with(&format!("{name}/")))
        };
        let name = (0..)
            .map(|slot| format!("{LIVE}{key}-{slot}"))
            .find(is_free)
            .expect("only so many are taken");
        Ok(!is_new
            && self.swap(&[Update {
                name,
                old: Some(String::new()),
                new: self.remote.commit(None, text.as_bytes())?,
            }])?)
    }

    /// Every answer here is in the call log, so one that has not changed has no new answer.
    fn add_if(&self, log: &CallLog, note: &Note, _: &dyn Fn() -> Result<bool>) -> Result<bool> {
        self.note_update(log, note)?
            .map_or(Ok(false), |update| self.swap(&[update]))
    }

    fn latest_deploy(&self, line: LineId) -> Result<Option<Deploy>> {
        Ok(self.read_line(line)?.1)
    }

    fn change_line(&self, change: &LineChange) -> Result<bool> {
        self.line_update(change)?
            .map_or(Ok(false), |update| self.swap(&[update]))
    }

    fn add_in_line(
        &self,
        log: &CallLog,
        note: &Note,
        change: &LineChange,
        _: &dyn Fn() -> Result<bool>,
    ) -> Result<bool> {
        match (self.note_update(log, note)?, self.line_update(change)?) {
            (Some(of_call), Some(of_line)) => self.swap(&[of_call, of_line]),
            _ => Ok(false),
        }
    }

    fn is_running(&self, deploy: &Deploy) -> bool {
        !deploy.is_silent(Time::now())
    }

    fn retire(&self, logs: &[CallSeal]) -> Result<()> {
        if logs.is_empty() {
            return Ok(());
        }
        let mut moves = Vec::new();
        self.visit(LIVE, |own, log| {
            if logs.contains(&log.seal()) {
                moves.push((own.clone(), format!("past/{}", log.id)));
            }
        })?;
        let updates = moves.iter().take(RETIRED_AT_ONCE).flat_map(|(own, past)| {
            [
                Update {
                    name: own.name.clone(),
                    old: Some(own.commit.clone()),
                    new: String::new(),
                },
                Update {
                    name: past.clone(),
                    old: None,
                    new: own.commit.clone(),
                },
            ]
        });
        if moves.is_empty() {
            Ok(())
        } else {
            self.remote.push(&updates.collect::<Vec<_>>())
        }
    }
}

/// For a random while, so that racers do not meet again.
fn pause(attempt: usize) {
    let share = getrandom::u64().unwrap_or_default() % 256;
    std::thread::sleep(Duration::from_micros(share * 400 * attempt as u64));
}
