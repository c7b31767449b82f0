//! Telling whether the process that began an action is still alive.

use std::fs::File;
use std::io::Write;

use fs2::FileExt;
use serde::{Deserialize, Serialize};

use crate::core::error::Result;
use crate::core::records::Stamp;
use crate::core::records::ledger::IdempotencyKey;
use crate::core::store::{FormatVersion, Project, ProjectPath, RunId, json};

/// `.rstack/ctl/live/<act id>.json`. Its process holds an `flock` on it for as long as the action
/// runs.
#[derive(Serialize, Deserialize)]
pub(super) struct Marker {
    version: FormatVersion,
    pub run_id: String,
    pub key: String,
}

/// Our own marker. Dropping it without [`Self::remove`] reads as a crash.
pub(super) struct Holding {
    path: ProjectPath,
    _flocked: File,
}

impl Marker {
    pub fn hold(
        project: &Project,
        stamp: &Stamp,
        run: &RunId,
        key: &IdempotencyKey,
    ) -> Result<Holding> {
        let marker = Self {
            version: FormatVersion,
            run_id: run.to_string(),
            key: key.as_str().to_owned(),
        };
        let path = project.ctl("live").join(format!("{}.json", stamp.act_id));
        let mut flocked = None;
        path.replace_with(|file| {
            let write = FileExt::lock_exclusive(file)
                .and_then(|()| file.write_all(json::compact(&marker).as_bytes()))
                .and_then(|()| file.try_clone());
            write
                .map(|file| flocked = Some(file))
                .map_err(|error| path.io_error("write", error))
        })?;
        Ok(Holding {
            path,
            _flocked: flocked.expect("the marker was written"),
        })
    }

    /// The act id of each marker there is.
    pub fn act_ids(project: &Project) -> Result<Vec<String>> {
        Ok(project
            .ctl("live")
            .list(|_| true)?
            .iter()
            .filter_map(|name| name.strip_suffix(".json"))
            .map(String::from)
            .collect())
    }

    pub fn read(project: &Project, act_id: &str) -> Result<Option<Self>> {
        Ok(Self::path(project, act_id)
            .map(|path| path.read_json())
            .transpose()?
            .flatten()
            .map(|stored| stored.value))
    }

    pub fn is_held(project: &Project, act_id: &str) -> bool {
        let file = Self::path(project, act_id).and_then(|path| path.open().ok()?);
        file.is_some_and(|(file, _)| FileExt::try_lock_shared(&file).is_err())
    }

    pub fn remove(project: &Project, act_id: &str) -> Result<()> {
        Self::path(project, act_id).map_or(Ok(()), |path| path.remove())
    }

    fn path(project: &Project, act_id: &str) -> Option<ProjectPath> {
        project.ctl("live").join_stored(&format!("{act_id}.json"))
    }
}

impl Holding {
    pub fn remove(self) -> Result<()> {
        self.path.remove()
    }
}
