//! The documents that RStack's default gates ask for, and the file that a name stands for.

use crate::core::base::digest::Digest;
use crate::core::base::error::Result;
use crate::core::base::store::{ArtifactName, ProjectPath};

pub const PLAN: &str = "plan.md";
pub const REQUIREMENTS: &str = "requirements.json";
pub const ARCHITECTURE: &str = "architecture.md";
pub const RELEASE: &str = "release-readiness.json";

/// The file that an approval of this name is bound to. A folder has no digest, so it binds nothing.
pub fn file(run_dir: &ProjectPath, artifact: &str) -> Option<ProjectPath> {
    place(run_dir, artifact).filter(|path| !path.as_path().is_dir())
}

/// Whatever RStack finds under this name, looking in `specs/` first.
pub fn place(run_dir: &ProjectPath, artifact: &str) -> Option<ProjectPath> {
    places(run_dir, artifact).find(ProjectPath::exists)
}

fn places(run_dir: &ProjectPath, artifact: &str) -> impl Iterator<Item = ProjectPath> {
    ArtifactName::parse(artifact).into_iter().flat_map(|name| {
        [
            run_dir.join("specs").join(name.as_str()),
            run_dir.join(name.as_str()),
        ]
    })
}

/// Whether a file has exactly this name. A disk that ignores case would open others too, but no
/// gate goes by those.
pub fn has_file_named(run_dir: &ProjectPath, artifact: &str) -> bool {
    file(run_dir, artifact).is_some_and(|file| {
        file.parent()
            .list(|entry| entry.file_name() == artifact)
            .is_ok_and(|names| !names.is_empty())
    })
}

pub fn sha256(run_dir: &ProjectPath, artifact: &str) -> Result<Option<Digest>> {
    // A listing asks this of every approval, so opening the file is the only look at it.
    for path in places(run_dir, artifact) {
        match path.sha256() {
            Ok(None) => {}
            Err(_) if !path.exists() => {}
            Err(_) if path.as_path().is_dir() => break,
            found => return found,
        }
    }
    Ok(None)
}
