//! The calls of one place, repository and title form a line. One of them runs at a time, and none after a later one.
//!
//! The store keeps each line's latest deploy. A caller replaces that in the same write that spends its approval.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::call::CallRequest;
use super::log::Ending;
use crate::core::base::digest::Fingerprint;
use crate::core::base::js;
use crate::core::base::store::{CallId, FormatVersion, json, remote};
use crate::core::base::time::{DAY, MINUTE, Time};

/// How long a runner on a remote may go without renewing its hold.
const LONGEST_SILENCE: i64 = 5 * MINUTE;
pub(super) const ANCESTOR_DIGITS: usize = 12;

/// A line's name in the store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LineId(Fingerprint);

/// The call that runs in a line, or ran last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Deploy {
    pub(super) version: FormatVersion,
    pub id: CallId,
    pub number: u64,
    pub commit: Option<String>,
    /// The start of the ids of the commits before that one, newest first. A later caller's clone may lack the commit.
    pub(super) ancestors: Vec<String>,
    pub by: String,
    /// The random name of the process that runs it.
    pub(super) caller: String,
    /// When it started, or last renewed its hold.
    pub seen_at: Time,
    pub ending: Option<Ending>,
}

/// A compare-and-swap of a line's latest deploy.
#[derive(Clone)]
pub struct LineChange {
    pub line: LineId,
    pub from: Option<Deploy>,
    pub to: Option<Deploy>,
}

/// What a line holds, for a request that is still open.
#[derive(Clone, Debug, Default)]
pub struct LineState {
    pub latest: Option<Deploy>,
    /// That deploy has not ended, and its runner has died or gone silent.
    pub has_no_end: bool,
}

impl LineId {
    /// One repository can be cloned over several protocols and ports, and is still one.
    pub fn of(request: &CallRequest) -> Option<Self> {
        let repository = request.repository().map(|url| {
            let (host, path) = remote::host_and_path(url);
            (
                host.trim_end_matches(|last: char| host.contains(':') && last.is_ascii_digit())
                    .trim_end_matches(':')
                    .to_owned(),
                path,
            )
        });
        Some(Self(Fingerprint::of(json::compact(&(
            request.title.as_ref()?,
            repository,
        )))))
    }
}

impl fmt::Display for LineId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl CallRequest {
    /// A request from before release 0.4.0 has no number, and so comes before all that do.
    pub fn number(&self) -> u64 {
        self.ticket.as_ref().map_or(0, |ticket| ticket.number)
    }

    pub(super) fn has_line_and_commit_of(&self, other: &Self) -> bool {
        self.title.is_some()
            && self.call.work.commit() == other.call.work.commit()
            && LineId::of(self) == LineId::of(other)
    }
}

impl Deploy {
    /// How many commits lie between an older commit and this deploy's, if it is among the ancestors.
    pub(super) fn commits_after(&self, commit: Option<&String>) -> Option<usize> {
        let start = commit?.get(..ANCESTOR_DIGITS)?;
        self.ancestors
            .iter()
            .position(|ancestor| ancestor == start)
            .map(|index| index + 1)
    }

    pub(super) fn was_known_to(&self, request: &CallRequest) -> bool {
        request
            .ticket
            .as_ref()
            .is_some_and(|ticket| ticket.after.as_ref() == Some(&self.id))
    }

    /// Whether the request's commit is known to have all that this deploy's had.
    pub(super) fn is_contained_in(&self, request: &CallRequest) -> bool {
        let ancestors = request.ticket.iter().flat_map(|ticket| &ticket.ancestors);
        self.commit.as_ref().is_none_or(|own| {
            request
                .call
                .work
                .commit()
                .into_iter()
                .chain(ancestors)
                .any(|id| own.starts_with(id))
        })
    }

    /// Whether the request may no longer run. A slow pipeline can ask last for an older commit, so a request is also
    /// overtaken if it would take back commits that have run since it was asked for.
    pub(super) fn overtakes(&self, request: &CallRequest) -> bool {
        let has_history = request
            .ticket
            .as_ref()
            .is_some_and(|ticket| ticket.has_history);
        let takes_back = self.commits_after(request.call.work.commit()).is_some()
            || (has_history && !self.is_contained_in(request));
        self.number >= request.number() || (takes_back && !self.was_known_to(request))
    }

    /// A time that is far ahead comes from a broken clock, and must not hold the line for good.
    pub(super) fn is_silent(&self, now: Time) -> bool {
        !(-DAY..=LONGEST_SILENCE).contains(&now.since(self.seen_at))
    }
}

impl LineState {
    pub fn running(&self) -> Option<&Deploy> {
        self.latest
            .as_ref()
            .filter(|deploy| deploy.ending.is_none() && !self.has_no_end)
    }

    pub fn without_end(&self) -> Option<&Deploy> {
        self.latest.as_ref().filter(|_| self.has_no_end)
    }
}

/// As in "call:5e0c1b7a93d4 (commit 9bf307e, by ada)".
impl fmt::Display for Deploy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let commit = self
            .commit
            .as_ref()
            .map(|commit| format!("commit {}, ", js::cut(commit, 7)))
            .unwrap_or_default();
        write!(
            f,
            "{} ({commit}by {})",
            self.id.artifact(),
            js::cut(&self.by, 60)
        )
    }
}
