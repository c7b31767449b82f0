//! The documents that RStack's default gates ask for, and the file that a name stands for.

use crate::core::digest::Digest;
use crate::core::error::Result;
use crate::core::gate::Kind;
use crate::core::store::{ArtifactName, ProjectPath, TaskId};

pub const PLAN: &str = "plan.md";
pub const REQUIREMENTS: &str = "requirements.json";
pub const ARCHITECTURE: &str = "architecture.md";
pub const RELEASE: &str = "release-readiness.json";

pub fn override_of(task: &TaskId) -> String {
    Kind::Override(task.clone()).artifact()
}

/// The file that an approval of this name is bound to. `specs/` comes first, and a folder has no digest.
pub fn file(run_dir: &ProjectPath, artifact: &str) -> Option<ProjectPath> {
    let name = ArtifactName::parse(artifact)?.as_str();
    for path in [run_dir.join("specs").join(name), run_dir.join(name)] {
        if let Ok(found) = path.as_path().metadata() {
            return (!found.is_dir()).then_some(path);
        }
    }
    None
}

pub fn sha256(run_dir: &ProjectPath, artifact: &str) -> Result<Option<Digest>> {
    file(run_dir, artifact).map_or(Ok(None), |file| file.sha256())
}
