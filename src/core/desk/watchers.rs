//! Whether anything would tell the user of a new request. Each watcher holds an `flock` on a file in the user's state folder.

use std::collections::HashMap;
use std::fs::File;

use schemars::JsonSchema;
use serde::Serialize;

use crate::core::base::digest::Fingerprint;
use crate::core::base::store::Place;
use crate::core::base::store::Project;
use crate::core::base::store::ProjectPath;
use crate::core::base::store::json;
use crate::core::base::store::real;

const FOLDER: &str = "watchers";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Watcher {
    Review,
    Notify,
}

/// This process's mark on each project that it watches.
pub struct Presence {
    watcher: Watcher,
    held: HashMap<String, File>,
}

impl Watcher {
    /// This user's watchers of the project.
    pub fn all_of(project: &Project) -> Vec<Self> {
        let files = files(project);
        let is_watching = |watcher: &Self| {
            let prefix = watcher.prefix(project);
            files
                .iter()
                .any(|(name, file)| name.starts_with(&prefix) && file.is_held())
        };
        [Self::Review, Self::Notify]
            .into_iter()
            .filter(is_watching)
            .collect()
    }

    fn prefix(self, project: &Project) -> String {
        format!(
            "{}-{}-",
            json::word(&self),
            Fingerprint::of(real(project.root.as_path()).as_os_str().as_encoded_bytes())
        )
    }
}

impl Presence {
    pub fn new(watcher: Watcher) -> Self {
        Self {
            watcher,
            held: HashMap::new(),
        }
    }

    /// A mark that cannot be made costs only a needless notice, so that is no error.
    pub fn cover(&mut self, places: &[Place]) {
        for project in places.iter().filter_map(Place::project) {
            let name = format!("{}{}", self.watcher.prefix(project), std::process::id());
            if self.held.contains_key(&name) {
                continue;
            }
            for (_, file) in files(project) {
                file.remove_if_unheld();
            }
            let folder = project
                .env
                .user
                .as_ref()
                .and_then(|user| user.make(FOLDER).ok());
            if let Some(Ok(file)) = folder.map(|folder| folder.join(&name).create_and_hold()) {
                self.held.insert(name, file);
            }
        }
    }
}

fn files(project: &Project) -> Vec<(String, ProjectPath)> {
    let Some(folder) = project.env.user.as_ref().map(|user| user.path(FOLDER)) else {
        return Vec::new();
    };
    let entries = std::fs::read_dir(folder.as_path())
        .into_iter()
        .flatten()
        .flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    names
        .map(|name| (name.clone(), folder.join(&name)))
        .collect()
}
