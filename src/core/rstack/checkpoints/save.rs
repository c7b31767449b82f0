//! Saving a checkpoint as RStack does, but keeping the old one until the new one is whole.

use serde::{Deserialize, Serialize};

use super::Slot;
use super::mirror::{Swap, mirror};
use super::tree::ListedFile;
use crate::core::base::digest::Digest;
use crate::core::base::error::Result;
use crate::core::base::store::{Stage, TaskId, json};
use crate::core::base::time::Time;
use crate::core::rstack::run::Run;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CheckpointPhase {
    Before,
    After,
}

#[derive(Serialize)]
struct CheckpointManifest<'a> {
    schema_version: u8,
    stage_id: Stage,
    phase: CheckpointPhase,
    task_id: &'a TaskId,
    created_at: Time,
    file_count: usize,
    files: Vec<ListedFile<'a>>,
}

/// A copy that is complete, and only has to take the old one's place.
#[derive(Serialize, Deserialize)]
struct Ready {
    identity: Digest,
    manifest: String,
}

impl Slot {
    /// Replace the checkpoint with a copy of the stage's folder. Without a folder, nothing is
    /// saved.
    pub fn save(&self, run: &Run, phase: CheckpointPhase, task_id: &TaskId) -> Result<bool> {
        let _lock = self.lock()?;
        self.finish_saving()?;
        let source = run.stage_dir(self.stage);
        if !source.exists() {
            return Ok(false);
        }
        let staging = self.dir.temporary();
        let stage = || {
            let tree = mirror(&source, &staging.join("files"))?;
            let files = tree.files();
            let manifest = CheckpointManifest {
                schema_version: 1,
                stage_id: self.stage,
                phase,
                task_id,
                created_at: run.project.now(),
                file_count: files.len(),
                files,
            };
            staging.join("ready").replace(&json::compact(&Ready {
                identity: tree.identity(),
                manifest: json::pretty(&manifest),
            }))
        };
        stage().inspect_err(|_| drop(staging.remove()))?;
        self.finish_saving()?;
        Ok(true)
    }

    fn finish_saving(&self) -> Result<()> {
        let staging = self.dir.temporary();
        if let Some(ready) = staging.join("ready").read_json::<Ready>()? {
            if !self.dir.as_path().is_dir() {
                self.dir.remove()?;
            }
            Swap {
                live: self.dir.clone(),
                other: staging.join("files"),
            }
            .complete(ready.identity)?;
            self.manifest_path().replace(&ready.manifest)?;
            staging.join("ready").remove()?;
        }
        staging.remove()
    }
}
