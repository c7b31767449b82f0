//! The files that a restore replaced: `.rstack/ctl/kept/<run>/<stage>/<number>/`.
//!
//! The checkpoint is copied there first, and then changes places with the stage's folder in one
//! step. So a crash leaves the stage old or new but whole, the old files are kept without being
//! copied, and undoing is the same step again.

use serde::{Deserialize, Serialize};

use crate::core::checkpoints::{Slot, Tree};
use crate::core::digest::Digest;
use crate::core::error::Result;
use crate::core::run::Run;
use crate::core::store::{FormatVersion, ProjectPath, Stage, json};
use crate::core::time::Time;
use crate::platform;

pub(super) struct Kept {
    dir: ProjectPath,
    pub note: Note,
}

/// `restore.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Note {
    version: FormatVersion,
    /// The last step known to be complete. After a crash the folders may be one swap ahead of it.
    state: State,
    pub restored_at: Time,
    pub restored_by: String,
    /// The digests of the stage before and after the restore.
    pub before: Digest,
    pub after: Digest,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Copied,
    Restored,
    Undone,
}

impl Kept {
    /// Copy the checkpoint, ready to be swapped in. `before` is the stage's digest.
    pub fn prepare(run: &Run, stage: Stage, before: Digest, actor: &str) -> Result<Self> {
        let number = Self::numbers(run, stage)?
            .last()
            .map_or(1, |last| last.saturating_add(1));
        let (dir, slot) = (
            Self::shelf(run, stage).join(number.to_string()),
            Slot::of(run, stage),
        );
        let copy = || {
            let after = slot
                .lock()
                .and_then(|_lock| Tree::copy(&slot.dir, &dir.join("files")))?
                .sha256();
            let (restored_at, restored_by) = (run.project.now(), actor.to_owned());
            let kept = Self {
                dir: dir.clone(),
                note: Note {
                    version: FormatVersion,
                    state: State::Copied,
                    restored_at,
                    restored_by,
                    before,
                    after,
                },
            };
            kept.check_swappable(&run.stage_dir(stage))?;
            kept.save().map(|()| kept)
        };
        copy().inspect_err(|_| drop(dir.remove()))
    }

    /// The latest restore of this stage and the files it kept, unless it has been undone.
    pub fn undoable(run: &Run, stage: Stage) -> Result<Option<(Self, Tree)>> {
        for number in Self::numbers(run, stage)?.into_iter().rev() {
            let dir = Self::shelf(run, stage).join(number.to_string());
            let Some(note) = dir
                .join("restore.json")
                .read_json::<Note>()?
                .map(|stored| stored.value)
            else {
                continue;
            };
            let files = Tree::read(&dir.join("files"))?;
            let holds_checkpoint = files.sha256() == note.after;
            match note.state {
                State::Copied if holds_checkpoint => continue,
                State::Undone => return Ok(None),
                State::Restored if holds_checkpoint && note.before != note.after => {
                    return Ok(None);
                }
                State::Restored if files.sha256() != note.before => {
                    return Err(dir.damaged(None, "the kept files have changed since the restore"));
                }
                State::Copied | State::Restored => return Ok(Some((Self { dir, note }, files))),
            }
        }
        Ok(None)
    }

    pub fn files(&self) -> ProjectPath {
        self.dir.join("files")
    }

    /// Drop a copy that was never swapped in.
    pub fn discard(&self) {
        let _ = self.dir.remove();
    }

    pub fn restore(mut self, run: &Run, stage: Stage) -> Result<()> {
        self.swap(run, stage)?;
        // An agent may have written to the stage at the last moment; that is kept too.
        self.note.before = Tree::read(&self.files())?.sha256();
        self.note.state = State::Restored;
        self.save()
    }

    pub fn undo(mut self, run: &Run, stage: Stage) -> Result<()> {
        if self.note.state == State::Copied {
            self.note = Note {
                state: State::Restored,
                before: Tree::read(&self.files())?.sha256(),
                ..self.note
            };
            self.save()?;
        }
        self.swap(run, stage)?;
        self.note.state = State::Undone;
        self.save()
    }

    fn swap(&self, run: &Run, stage: Stage) -> Result<()> {
        let (live, _lock) = (run.stage_dir(stage), Slot::of(run, stage).lock()?);
        live.create_dir()?;
        self.files().refuse_symlinks()?;
        live.modify("swap", |live| {
            platform::exchange(live, self.files().as_path())
        })?;
        live.parent().sync_dir().and_then(|()| self.dir.sync_dir())
    }

    /// Try the swap on two empty folders, so that a file system without it never costs an approval.
    fn check_swappable(&self, live: &ProjectPath) -> Result<()> {
        live.join("any").check_writable()?;
        let probes = [self.dir.join("probe"), live.temporary()];
        let tried = probes
            .iter()
            .try_for_each(ProjectPath::create_dir)
            .and_then(|()| {
                platform::exchange(probes[0].as_path(), probes[1].as_path())
                    .map_err(|error| live.io_error("swap", error))
            });
        probes
            .iter()
            .for_each(|probe| drop(std::fs::remove_dir(probe.as_path())));
        tried
    }

    fn save(&self) -> Result<()> {
        self.dir
            .join("restore.json")
            .replace(&json::pretty(&self.note))
    }

    fn shelf(run: &Run, stage: Stage) -> ProjectPath {
        run.project.ctl(&format!("kept/{}/{stage}", run.id))
    }

    fn numbers(run: &Run, stage: Stage) -> Result<Vec<u64>> {
        let mut numbers: Vec<_> = Self::shelf(run, stage)
            .list(|_| true)?
            .iter()
            .filter_map(|name| name.parse().ok())
            .collect();
        numbers.sort_unstable();
        Ok(numbers)
    }
}
