//! Listing and finding calls, each with its state.

use super::look::Calls;
use super::{Ending, Judged, Thread};
use crate::core::base::error::{InputError, Result};
use crate::core::base::store::{CallId, Reading};
use crate::core::base::time::Time;
use crate::core::trust::journal::Closing;
use indexmap::IndexMap;

impl Calls<'_> {
    /// The open calls and the latest closed ones or, with `all`, every one.
    pub fn list(&self, all: bool) -> Result<Reading<Vec<Judged>>> {
        let mut listed = Reading::clean(IndexMap::new());
        let mut add = |thread: Thread| {
            // A remote may have a request under two refs. The copy that has seen it closed counts.
            if (thread.closing().is_some() || !listed.value.contains_key(&thread.id))
                && let Some(call) = listed.problems.tolerate(self.shown(thread))
            {
                listed.value.insert(call.thread.id.clone(), call);
            }
        };
        let read = if all {
            self.store().each(&mut add)
        } else {
            self.store().each_live(&mut add)
        };
        match read {
            // A project has other things to list, but a remote must not look empty.
            Err(error) if matches!(self, Self::InProject(_)) => {
                listed.problems.add((&error).into())
            }
            read => listed.problems.absorb(read?),
        }
        Ok(listed.map(|calls| calls.into_values().collect()))
    }

    /// The call with this ref or artifact name, if there is one.
    pub fn named(&self, name: &str) -> Result<Option<Judged>> {
        let Some(id) = CallId::parse(name) else {
            return Ok(None);
        };
        self.store()
            .read(&id)?
            .map(|thread| self.shown(thread))
            .transpose()
    }

    /// The latest call of this title and repository that was approved and ran before `now`.
    pub fn last_run(
        &self,
        title: &str,
        repository: Option<&String>,
        now: Time,
    ) -> Result<Option<Thread>> {
        let mut runs = Vec::new();
        let mut add = |thread: Thread| {
            let is_it = thread.request.title.as_deref() == Some(title)
                && thread.request.repository() == repository
                && thread.ending() != Some(Ending::NotStarted);
            if let Some((Closing::Used, at)) = thread.closing().filter(|(_, at)| is_it && *at < now)
                && Judged::as_shown(self, thread.clone()).is_ok_and(|call| call.still_needed() == 0)
                && runs.iter().all(|(latest, _)| *latest < at)
            {
                runs = vec![(at, thread)];
            }
            !runs.is_empty()
        };
        // The latest calls are on the live list, which is far shorter.
        let mut is_found = false;
        self.store()
            .each_live(&mut |thread| is_found = add(thread))?;
        if !is_found {
            self.store().each(&mut |thread| is_found = add(thread))?;
        }
        Ok(runs.pop().map(|(_, thread)| thread))
    }

    pub fn reload(&self, call: &Judged) -> Result<Judged> {
        let artifact = call.thread.id.artifact();
        self.named(&artifact)?
            .ok_or_else(|| InputError::RequestGone(artifact).into())
    }

    pub(super) fn shown(&self, thread: Thread) -> Result<Judged> {
        let call = Judged::as_shown(self, thread)?;
        // An approver may know a remote by quite another address, so there it is for them to judge.
        let is_foreign = matches!(self, Self::InProject(_)) && self.is_foreign(&call.thread)?;
        Ok(if is_foreign {
            call.made_elsewhere()
        } else {
            call
        })
    }
}
