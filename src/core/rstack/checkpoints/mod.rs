//! A stage's one checkpoint: verifying it, saving it, and swapping it with the stage.

mod backup;
mod mirror;
mod save;
mod tree;

pub use backup::{BackupState, RestoreBackup};
pub use save::CheckpointPhase;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::core::base::digest::Digest;
use crate::core::base::error::{CockpitError, Result};
use crate::core::base::js;
use crate::core::base::store::{Lock, ProjectPath, Stage, TaskId, json};
use crate::core::base::time::Time;
use crate::core::rstack::run::Run;

pub use tree::{ChangeKind, FileChange, Tree};

pub struct Slot {
    stage: Stage,
    pub dir: ProjectPath,
}

/// A checkpoint whose every byte matches its manifest. Only [`Slot::verify`] makes one.
#[derive(Clone, Debug, PartialEq)]
pub struct VerifiedCheckpoint {
    tree: Tree,
    pub created_at: Option<Time>,
    pub phase: Option<String>,
}

/// What restoring a checkpoint would do to its stage's folder as that is now.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct RestorePreview {
    pub stage_id: Stage,
    pub checkpoint_sha256: Digest,
    pub checkpoint_created_at: Option<Time>,
    pub changes: Vec<FileChange>,
    /// The checkpoint has no files and the stage has some.
    pub empties_stage: bool,
    /// The task that is writing to this stage right now.
    pub running_task: Option<TaskId>,
    #[serde(skip)]
    pub stage_sha256: Digest,
}

/// Why a checkpoint cannot be restored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Defect {
    NoCheckpoint,
    NotADirectory,
    LegacyUnverified,
    CorruptManifest,
    CorruptFileSet,
    CorruptContent,
}

impl Slot {
    pub fn new(run: &Run, stage: Stage) -> Self {
        Self {
            stage,
            dir: run.dir.join("checkpoints").join(stage.id()),
        }
    }

    /// The stages of a run that have a checkpoint, good or bad.
    pub fn stages(run: &Run) -> Result<Vec<Stage>> {
        Ok(run
            .dir
            .join("checkpoints")
            .list(|_| true)?
            .iter()
            .filter_map(|name| Stage::parse(name))
            .collect())
    }

    pub fn lock(&self) -> Result<Lock> {
        self.dir.with_suffix(".slot").lock()
    }

    /// Check the manifest, the set of files, and every file's size and digest.
    pub fn verify(&self) -> std::result::Result<VerifiedCheckpoint, Defect> {
        let found = self
            .dir
            .as_path()
            .symlink_metadata()
            .map_err(|_| Defect::NoCheckpoint)?;
        if !found.is_dir() || self.dir.refuse_symlinks().is_err() {
            return Err(Defect::NotADirectory);
        }
        let stored = self
            .manifest_path()
            .read_json::<Value>()
            .map_err(|_| Defect::CorruptManifest)?;
        let manifest = stored.ok_or(Defect::LegacyUnverified)?;
        let is_entry = |entry: &Value| entry["path"].is_string() && entry["sha256"].is_string();
        let listed = manifest["files"]
            .as_array()
            .filter(|files| files.iter().all(is_entry));
        let is_ours = manifest["schema_version"].as_f64() == Some(1.0)
            && manifest["stage_id"] == self.stage.id();
        let listed = match listed {
            Some(listed) if is_ours => listed,
            _ => return Err(Defect::CorruptManifest),
        };

        let tree = Tree::read(&self.dir).map_err(|_| Defect::CorruptFileSet)?;
        let entries: std::collections::HashMap<_, _> = listed
            .iter()
            .map(|entry| (js::string(&entry["path"]), entry))
            .collect();
        let files = tree.files();
        if files.len() != listed.len()
            || files.iter().any(|file| !entries.contains_key(&*file.path))
        {
            return Err(Defect::CorruptFileSet);
        }
        let matches = |file: &tree::ListedFile| {
            let entry = entries[&*file.path];
            entry["size"].as_f64() == Some(file.size as f64)
                && entry["sha256"] == file.sha256.to_string()
        };
        if !files.iter().all(matches) {
            return Err(Defect::CorruptContent);
        }
        let created_at = js::time(&manifest["created_at"]);
        let phase = manifest["phase"].as_str().map(String::from);
        Ok(VerifiedCheckpoint {
            tree,
            created_at,
            phase,
        })
    }

    /// As [`Self::verify`], for a change that cannot go on without a good checkpoint.
    pub fn require(&self) -> Result<VerifiedCheckpoint> {
        self.verify().map_err(|defect| {
            let why = format!("{} ({})", defect.explain(), json::word(&defect));
            CockpitError::NotRestorable {
                stage: self.stage.id(),
                why,
            }
            .into()
        })
    }

    fn manifest_path(&self) -> ProjectPath {
        self.dir.with_suffix(".manifest.json")
    }
}

impl VerifiedCheckpoint {
    pub fn tree(&self) -> &Tree {
        &self.tree
    }
}

impl RestorePreview {
    pub fn compare(run: &Run, stage: Stage, checkpoint: &VerifiedCheckpoint) -> Result<Self> {
        let live = Tree::read(&run.stage_dir(stage))?;
        let tasks = run.readable_tasks();
        let running = tasks
            .iter()
            .find(|task| task.is_running() && task.recorded_stages().contains(&stage));
        Ok(Self {
            stage_id: stage,
            checkpoint_sha256: checkpoint.tree.sha256(),
            checkpoint_created_at: checkpoint.created_at,
            changes: live.changes_to(&checkpoint.tree),
            empties_stage: checkpoint.tree.file_count() == 0 && live.file_count() > 0,
            running_task: running.map(|task| task.id.clone()),
            stage_sha256: live.sha256(),
        })
    }
}

impl Defect {
    pub fn explain(self) -> &'static str {
        match self {
            Self::NoCheckpoint => "it has no checkpoint",
            Self::NotADirectory => "its checkpoint is not a folder",
            Self::LegacyUnverified => "its checkpoint has no manifest to check it against",
            Self::CorruptManifest => "its checkpoint's manifest is damaged",
            Self::CorruptFileSet => {
                "its checkpoint does not hold the files that the manifest lists"
            }
            Self::CorruptContent => "a file in its checkpoint differs from the manifest",
        }
    }
}
