//! The writes to RStack's files that follow a commit point. Each can be done twice without harm.

use super::cockpit;
use super::records::SOURCE;
use super::records::ledger::{IdempotencyKey, LedgerLine, LedgerPhase};
use super::tell::paragraph;
use crate::core::base::store::json::{self, Lenient};
use crate::core::trust::change::{Commit, Subject, WingPayload, Write};
use crate::core::trust::journal::{Stamp, Told};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::archive_move::{self, Direction};
use crate::core::base::digest::Digest;
use crate::core::base::error::{Error, Result};
use crate::core::base::store::{Problems, RunId, Stage, TaskId};
use crate::core::base::time::Time;
use crate::core::gate::{State, Verdict};
use crate::core::rstack::checkpoints::{BackupState, CheckpointPhase, RestoreBackup, Slot};
use crate::core::rstack::records::events::{self, Event};
use crate::core::rstack::records::metrics::MetricsUpdate;
use crate::core::rstack::records::queue::{
    self, EntryStatus, FurtherRequest, NewEntry, Queued, Resolution,
};
use crate::core::rstack::records::task_edit::{Claimed, TaskEdit};
use crate::core::rstack::records::{ledger, manifest, request_log, traceability};
use crate::core::rstack::rework::Rework;
use crate::core::rstack::run::{Run, Snapshot};
use crate::core::rstack::tell;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RStackWrite {
    InRun(RunId, Box<RunWrite>),
    Request {
        entry: Box<NewEntry>,
        at: Time,
    },
    Archive(RunId, Direction),
    /// A line of `approvals-audit.jsonl`.
    Attempt(String),
    /// The ledger line of an action whose commit point is another write.
    Ledger(String),
    /// The ledger line that ends a key, unless the act never started it or has ended it.
    EndKey {
        key: String,
        act_id: String,
        line: String,
    },
}

impl RStackWrite {
    pub fn apply(&self, commit: &mut Commit, again: bool) -> Result<()> {
        let project = commit.project;
        match self {
            // A run that has been archived since must not be brought back as a stub.
            Self::InRun(run, write) => match Snapshot::new(project).existing_run(Some(run)) {
                Some(run) => write.apply(&run, again, &mut commit.problems),
                None => Ok(()),
            },
            Self::Archive(run, direction) => archive_move::apply(project, run, *direction),
            Self::Request { entry, at } => queue::open(project, entry, *at, again),
            Self::Attempt(line) => {
                request_log::path(project).add(std::slice::from_ref(line), again)
            }
            Self::Ledger(line) => ledger::path(project).add(std::slice::from_ref(line), again),
            Self::EndKey { key, act_id, line } => {
                if again && !ledger::is_left_open(project, key, act_id)? {
                    return Ok(());
                }
                ledger::path(project).append(std::slice::from_ref(line))
            }
        }
    }
}

impl From<RStackWrite> for Write {
    fn from(write: RStackWrite) -> Self {
        Self::Wing(WingPayload::new(&write))
    }
}

pub fn event(run: &RunId, event: &Event, at: Time) -> Write {
    RunWrite::Events(vec![event.at(at)]).in_run(run)
}

pub fn request(entry: NewEntry, at: Time) -> Write {
    RStackWrite::Request {
        entry: Box::new(entry),
        at,
    }
    .into()
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunWrite {
    Events(Vec<String>),
    Evidence(String),
    Trace {
        kind: String,
        act_id: String,
        fields: Value,
    },
    /// Make the queue say what the artifact's latest record does.
    QueueFollows {
        artifact: String,
    },
    FurtherRequest {
        artifact: String,
        request: FurtherRequest,
    },
    /// The record that marks a one-shot approval as used.
    Spend {
        artifact: String,
        id: String,
        comments: String,
    },
    /// The claim that a spent override has paid for.
    Claim {
        task: TaskId,
        fields: Claimed,
    },
    /// `events` are written only if there was a folder to save.
    Checkpoint {
        stage: Stage,
        phase: CheckpointPhase,
        task: TaskId,
        events: Vec<String>,
    },
    Metrics(MetricsUpdate),
    Packet {
        task: TaskId,
        text: String,
    },
    MarkInProgress,
    Tell {
        task: TaskId,
        words: String,
    },
    SendBack {
        rework: Rework,
        words: Option<String>,
    },
    /// Words that no packet will carry.
    LeaveWords {
        artifact: String,
        sentence: String,
    },
    Swap {
        stage: Stage,
        kept: u64,
        incoming: Digest,
        to: BackupState,
    },
    Discard {
        stage: Stage,
        kept: u64,
    },
}

impl RunWrite {
    pub fn in_run(self, run: &RunId) -> Write {
        RStackWrite::InRun(run.clone(), Box::new(self)).into()
    }

    fn apply(&self, run: &Run, again: bool, problems: &mut Problems) -> Result<()> {
        let now = run.project.now();
        match self {
            Self::Events(lines) => events::append(&run.dir, lines, again),
            Self::Evidence(line) => run
                .dir
                .join("evidence.jsonl")
                .add(std::slice::from_ref(line), again),
            Self::Trace {
                kind,
                act_id,
                fields,
            } => {
                problems.absorb(traceability::add(
                    run.project,
                    &run.id,
                    kind,
                    act_id,
                    fields,
                )?);
                Ok(())
            }
            Self::QueueFollows { artifact } => queue_follows(run, artifact),
            Self::FurtherRequest { artifact, request } => {
                Queued::lock(run.project, Some(&run.id), artifact)?.add_request(request)
            }
            Self::Spend {
                artifact,
                id,
                comments,
            } => run.records()?.consume(&run.id, artifact, id, comments, now),
            Self::Claim { task, fields } if again => finish_claim(run, task, fields),
            Self::Claim { .. } => Ok(()),
            Self::Checkpoint {
                stage,
                phase,
                task,
                events,
            } => {
                let is_saved = again
                    && events::path(&run.dir)
                        .mentions(events.first().map_or("", String::as_str))?;
                let saved = if is_saved {
                    Ok(true)
                } else {
                    Slot::new(run, *stage).save(run, *phase, task)
                };
                match saved {
                    Ok(true) => events::append(&run.dir, events, again),
                    Err(error) if error.is_lack_of_space() => Err(error),
                    // As in RStack, a stage that cannot be copied does not hold up its task.
                    skipped => {
                        problems.tolerate(skipped);
                        Ok(())
                    }
                }
            }
            Self::Metrics(update) => update.apply(&run.dir),
            Self::Packet { task, text } => run
                .output_dir(run.task(task)?)?
                .join("prompt.md")
                .replace(text),
            Self::Tell { task, words } => tell(run, task, words),
            Self::SendBack { rework, words } => rework.apply(run, words.as_deref()),
            Self::LeaveWords { artifact, sentence } => tell::leave(run, artifact, sentence),
            Self::MarkInProgress => manifest::mark_in_progress(&run.dir, now),
            Self::Swap {
                stage,
                kept,
                incoming,
                to,
            } => {
                let kept = RestoreBackup::read(run, *stage, *kept)?
                    .ok_or_else(|| Error::changed(format_args!("the copy of {stage}")))?;
                kept.swap(run, *incoming, *to)
            }
            Self::Discard { stage, kept } => RestoreBackup::discard(run, *stage, *kept),
        }
    }
}

fn tell(run: &Run, id: &TaskId, words: &str) -> Result<()> {
    let lock = run.dir.join("tasks.json").lock()?;
    let task = run.task(id)?;
    let edit = TaskEdit::new(&lock, run.tasks()?, task)?;
    if !edit.description()?.ends_with(words) {
        edit.describing_further(words)?.save(&lock)?;
    }
    // A task that is under way has its packet already.
    let packet = run.output_dir(task)?.join("prompt.md");
    if task.is_running()
        && let Some(text) = packet.text()?
        && !text.contains(words)
    {
        packet.replace(&format!("{text}{words}\n"))?;
    }
    Ok(())
}

fn finish_claim(run: &Run, id: &TaskId, fields: &Claimed) -> Result<()> {
    let lock = run.dir.join("tasks.json").lock()?;
    let task = run.task(id)?;
    if task.nonce() == Some(&fields.claim.nonce) {
        return Ok(());
    }
    if task.is_running() {
        return Err(Error::changed(format_args!("task {id}")));
    }
    run.output_dir(task)?.join("builder.json").remove()?;
    TaskEdit::new(&lock, run.tasks()?, task)?
        .setting(fields)?
        .save(&lock)
}

/// The Hub acts on the queue alone, so an entry must not outlast the record that overruled it.
fn queue_follows(run: &Run, artifact: &str) -> Result<()> {
    let queued = Queued::lock(run.project, Some(&run.id), artifact)?;
    let Some(record) = run.records()?.latest(artifact) else {
        return Ok(());
    };
    let verdict = match run.gate(artifact)? {
        State::Approved(_) => Verdict::Approve,
        State::Rejected(_) => Verdict::Reject,
        _ => return Ok(()),
    };
    let Some(resolution) = Resolution::from_record(record, verdict) else {
        return Ok(());
    };
    let is_overruled = |entry: &&queue::QueueEntry| match entry.status() {
        EntryStatus::Pending => !entry.is_asked_after(record),
        EntryStatus::Approved => {
            verdict == Verdict::Reject && (entry.is_ours() || entry.resolved_at() <= record.time())
        }
        EntryStatus::Rejected => verdict == Verdict::Approve && entry.resolved_at() < record.time(),
        _ => false,
    };
    queued.set(queued.entries.iter().filter(is_overruled), &resolution)
}

impl Rework {
    /// The writes that send these tasks back, after the rejection's record.
    pub fn writes(
        all: &[Self],
        run: &Run,
        subject: &Subject,
        actor: &str,
        stamp: &Stamp,
        words: Option<&str>,
    ) -> Vec<Write> {
        if all.is_empty() {
            return Vec::new();
        }
        let mut then = Vec::new();
        for rework in all {
            then.push(
                RunWrite::SendBack {
                    rework: rework.clone(),
                    words: words.map(String::from),
                }
                .in_run(&run.id),
            );
            let event = Event::TaskReopened {
                actor,
                task_id: &rework.task,
                was: "PASS",
                source: SOURCE,
            };
            then.push(self::event(&run.id, &event, run.project.now()));
        }
        then.push(RunWrite::MarkInProgress.in_run(&run.id));

        let tasks = TaskId::join(&Vec::from_iter(
            all.iter().map(|rework| rework.task.clone()),
        ));
        let line = LedgerLine {
            idempotency_key: Lenient::new(IdempotencyKey::fresh().as_str()),
            phase: Lenient::new(LedgerPhase::Completed),
            stage_id: Lenient::new(&tasks),
            outcome: Lenient::new("accepted"),
            detail: Lenient::new(format!("sent back {tasks}")),
            ..cockpit::ledger_line(run.project, ledger::REWORK, subject, actor, stamp)
        };
        then.push(RStackWrite::Ledger(json::compact(&line)).into());
        then
    }
}

/// `occasion` says what the operator did, as in `rejected plan.md`.
pub fn tell_agent(run: &RunId, told: &Told, by: &str, occasion: &str) -> Write {
    RunWrite::Tell {
        task: told.task_id.clone(),
        words: paragraph(by, occasion, &told.text),
    }
    .in_run(run)
}
