//! The files that a restore replaced: `.rstack/ctl/kept/<run>/<stage>/<number>/`.
//!
//! The checkpoint is copied there first, and then changes places with the stage's folder. So the
//! old files are kept, and undoing is the same swap again.

use serde::{Deserialize, Serialize};

use super::Slot;
use super::mirror::{Swap, mirror};
use super::tree::Tree;
use crate::core::base::digest::Digest;
use crate::core::base::error::Result;
use crate::core::base::store::{FormatVersion, ProjectPath, Stage, json};
use crate::core::base::time::Time;
use crate::core::rstack::run::Run;

pub struct RestoreBackup {
    pub number: u64,
    pub note: BackupNote,
    stage: Stage,
    dir: ProjectPath,
}

/// `restore.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BackupNote {
    version: FormatVersion,
    /// The last step known to be complete. After a crash the folders may be one swap ahead of it.
    state: BackupState,
    pub restored_at: Time,
    pub restored_by: String,
    /// The digests of the stage before and after the restore.
    pub before: Digest,
    pub after: Digest,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BackupState {
    Copied,
    Restored,
    Undone,
}

impl RestoreBackup {
    pub fn next_number(run: &Run, stage: Stage) -> Result<u64> {
        Ok(Self::numbers(run, stage)?
            .last()
            .map_or(1, |last| last.saturating_add(1)))
    }

    /// Copy the checkpoint, ready to be swapped in. `before` is the stage's digest.
    pub fn prepare(
        run: &Run,
        stage: Stage,
        number: u64,
        before: Digest,
        actor: &str,
    ) -> Result<(Self, Tree)> {
        Swap::check(&run.stage_dir(stage))?;
        let dir = Self::dir(run, stage, number);
        let slot = Slot::new(run, stage);
        let _lock = slot.lock()?;
        let files = mirror(&slot.dir, &dir.join("files"))?;
        let note = BackupNote {
            version: FormatVersion,
            state: BackupState::Copied,
            restored_at: run.project.now(),
            restored_by: actor.to_owned(),
            before,
            after: files.sha256(),
        };
        let kept = Self {
            number,
            note,
            stage,
            dir,
        };
        kept.save()?;
        Ok((kept, files))
    }

    pub fn read(run: &Run, stage: Stage, number: u64) -> Result<Option<Self>> {
        let dir = Self::dir(run, stage, number);
        let note = dir.join("restore.json").read_versioned()?;
        Ok(note.map(|note| Self {
            number,
            note,
            stage,
            dir,
        }))
    }

    /// The latest restore of this stage and the files it kept, unless it has been undone.
    pub fn undoable(run: &Run, stage: Stage) -> Result<Option<(Self, Tree)>> {
        for number in Self::numbers(run, stage)?.into_iter().rev() {
            let Some(kept) = Self::read(run, stage, number)? else {
                continue;
            };
            let BackupNote {
                state,
                before,
                after,
                ..
            } = kept.note;
            let files = Tree::read(&kept.files())?;
            let holds_checkpoint = files.sha256() == after;
            match state {
                BackupState::Copied if holds_checkpoint => continue,
                BackupState::Undone => return Ok(None),
                BackupState::Restored if holds_checkpoint && before != after => return Ok(None),
                BackupState::Restored if files.sha256() != before => {
                    return Err(kept
                        .dir
                        .damaged(None, "the kept files have changed since the restore"));
                }
                BackupState::Copied | BackupState::Restored => return Ok(Some((kept, files))),
            }
        }
        Ok(None)
    }

    /// Drop a copy that was never swapped in.
    pub fn discard(run: &Run, stage: Stage, number: u64) -> Result<()> {
        Self::dir(run, stage, number).remove()
    }

    pub fn check_swappable(&self, run: &Run) -> Result<()> {
        Swap::check(&run.stage_dir(self.stage))
    }

    pub fn files(&self) -> ProjectPath {
        self.dir.join("files")
    }

    /// Swap the kept files, whose identity is `incoming`, with the stage's. Doing it again does
    /// nothing.
    pub fn swap(mut self, run: &Run, incoming: Digest, to: BackupState) -> Result<()> {
        if self.note.state == to {
            return Ok(());
        }
        let _lock = Slot::new(run, self.stage).lock()?;
        Swap {
            live: run.stage_dir(self.stage),
            other: self.files(),
        }
        .complete(incoming)?;
        // An agent may have written to the stage at the last moment; that is kept too.
        if to == BackupState::Restored {
            self.note.before = Tree::read(&self.files())?.sha256();
        }
        self.note.state = to;
        self.save()
    }

    fn save(&self) -> Result<()> {
        self.dir
            .join("restore.json")
            .replace(&json::pretty(&self.note))
    }

    fn dir(run: &Run, stage: Stage, number: u64) -> ProjectPath {
        run.project
            .ctl(&format!("kept/{}/{stage}/{number}", run.id))
    }

    fn numbers(run: &Run, stage: Stage) -> Result<Vec<u64>> {
        let names = Self::dir(run, stage, 0).parent().list(|_| true)?;
        let mut numbers: Vec<_> = names.iter().filter_map(|name| name.parse().ok()).collect();
        numbers.sort_unstable();
        Ok(numbers)
    }
}
