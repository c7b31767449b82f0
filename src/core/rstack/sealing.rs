//! Sealing RStack's logs and runs: putting their digests in the journal.

use std::collections::BTreeSet;
use std::io::{BufWriter, Write};

use serde::de::IgnoredAny;
use sha2::{Digest as _, Sha256};

use super::code_history;
use crate::core::base::digest::{Digest, Fingerprint};
use crate::core::base::error::Result;
use crate::core::base::store::{Line, Project, ProjectPath, RunId, json};
use crate::core::rstack::records::{ledger, request_log};
use crate::core::rstack::run::Run;
use crate::core::rstack::run::Snapshot;
use crate::core::rstack::signing_key;
use crate::core::trust::change::Commit;
use crate::core::trust::journal::seal::{LogSeal, Seal};
use crate::core::trust::journal::{self, Act, Action, Envelope, RunSeal};

/// A log that only grows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Log {
    /// `cockpit-actions.jsonl`
    Ledger,
    /// `approvals-audit.jsonl`
    Attempts,
}

impl Log {
    pub const ALL: [Self; 2] = [Self::Ledger, Self::Attempts];

    pub fn in_seal(self, seal: &Seal) -> Option<&LogSeal> {
        match self {
            Self::Ledger => seal.ledger.as_ref(),
            Self::Attempts => seal.attempts.as_ref(),
        }
    }

    pub fn path(self, project: &Project) -> ProjectPath {
        match self {
            Self::Ledger => ledger::path(project),
            Self::Attempts => request_log::path(project),
        }
    }

    /// Each sealed record's fingerprint, one a line. It only helps to say which line was changed:
    /// the proof is in the journal.
    pub fn index_path(self, project: &Project) -> ProjectPath {
        project.ctl(match self {
            Self::Ledger => "ledger-index.v1",
            Self::Attempts => "attempts-index.v2",
        })
    }

    fn seal(self, project: &Project, afresh: bool) -> Result<LogSeal> {
        let sealed_length = |line: Line| Some(self.in_seal(&Envelope::read(line)?.1.act.seal?)?.to);
        let from = if afresh {
            0
        } else {
            journal::path(project)
                .find_last(sealed_length)?
                .unwrap_or(0)
        };
        let mut hasher = Sha256::new();
        let mut index = None;
        let mut add = |fingerprint: Fingerprint| {
            let entry = fingerprint.line();
            hasher.update(entry);
            // The index is optional: without it, a finding gives a range of lines instead of the
            // exact line.
            if let Ok(index) =
                index.get_or_insert_with(|| self.open_index(project, (from * entry.len()) as u64))
            {
                let _ = index.write_all(&entry);
            }
        };
        let mut count = 0;

        self.path(project).scan(|line| {
            count += usize::from(is_whole(line));
            if count > from && is_whole(line) {
                add(Fingerprint::of(line.bytes()));
            }
            true
        })?;

        Ok(LogSeal {
            from,
            to: count.max(from),
            sha256: Digest::finish(hasher),
        })
    }

    fn open_index(self, project: &Project, length: u64) -> Result<impl Write + use<>> {
        let path = self.index_path(project);
        path.modify("write", |_| {
            let file = path.open_to_append()?;
            file.set_len(length)?;
            Ok(BufWriter::with_capacity(64 * 1024, file))
        })
    }
}

/// Whether a log's line is complete. The last one may still be being written.
pub fn is_whole(line: Line) -> bool {
    line.terminated || line.parse::<IgnoredAny>().is_some()
}

/// What an act that was done commits to: both logs, and its run.
pub fn seal_for_act(commit: &mut Commit, act: &Act) -> Seal {
    let project = commit.project;
    let run = act.run_id.as_deref().and_then(RunId::parse);
    if project.key().is_none()
        && let Some(warning) = signing_key::warning(project, run.as_ref())
    {
        commit.problems.notice(warning);
    }
    let afresh = act.action == Action::Accept;
    let [ledger, attempts] =
        Log::ALL.map(|log| commit.problems.tolerate(log.seal(project, afresh)));
    let snapshot = Snapshot::new(project);
    let run = run.and_then(|id| snapshot.live_or_archived(&id));
    let notes_code = |run: &&Run| {
        act.answer.is_some() || run.journal_view().is_ok_and(|known| known.code.is_empty())
    };
    Seal {
        ledger,
        attempts,
        code: run
            .as_ref()
            .filter(notes_code)
            .and_then(|run| commit.problems.tolerate(code_history::seal(run))?),
        run: run.and_then(|run| storable(commit, run.next_seal())),
        operators: None,
    }
}

/// Seal each run that has something new. With `only_answered`, a run with no gate and no decision is passed over.
pub fn runs(commit: &mut Commit, by: &Act, only_answered: bool) -> Result<()> {
    let snapshot = Snapshot::new(commit.project);
    let mut seals = commit
        .problems
        .take(snapshot.map_runs(&snapshot.run_ids(None)?, |run| run.next_seal()));
    let archived: BTreeSet<_> = snapshot
        .archived_ids()
        .into_iter()
        .filter(|id| !commit.project.run_dir(id).exists())
        .collect();
    seals.extend(
        archived
            .iter()
            .filter_map(|id| Some(snapshot.live_or_archived(id)?.next_seal())),
    );
    let mut acts = Vec::new();
    for seal in seals {
        if let Some(run) = storable(commit, seal)
            && !(only_answered && run.is_blank())
        {
            acts.push(Act {
                seal: Some(Seal {
                    run: Some(run),
                    ..Seal::default()
                }),
                ..by.clone()
            });
        }
    }
    commit.journal()?.append(acts)
}

/// A run too large for one line goes unsealed, rather than keep the act off the record.
fn storable(commit: &mut Commit, seal: Result<Option<RunSeal>>) -> Option<RunSeal> {
    let seal = commit.problems.tolerate(seal)??;
    commit.problems.tolerate(
        journal::path(commit.project)
            .check_line_length(json::compact(&seal).len() + (1 << 20), None),
    )?;
    Some(seal)
}
