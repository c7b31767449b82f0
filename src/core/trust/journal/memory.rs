//! The last entry that this user wrote in each project. It is kept outside the project, so that a
//! journal which has vanished or been rolled back shows.

use std::io::Write;

use memchr::memmem::Finder;
use serde::{Deserialize, Serialize};

use crate::core::base::store::{FormatVersion, Project, json};
use crate::platform;

const FOLDER: &str = "heads";

#[derive(Serialize, Deserialize)]
struct Remembered {
    version: FormatVersion,
    /// Identifies the project's folder, since another project may later have the same path.
    birth_mark: String,
    hash: String,
}

/// The hash of that entry.
pub fn remembered_head(project: &Project) -> Option<String> {
    let root = project.root.as_path();
    let known: Remembered = project
        .env
        .user
        .as_ref()?
        .about(FOLDER, root)
        .read_versioned()
        .ok()??;
    (platform::birth_mark(root)? == known.birth_mark).then_some(known.hash)
}

/// A head that has been lost stays remembered, until its loss is accepted. A failure here must not
/// fail a change, so it is only a `None`.
pub(super) fn remember(project: &Project, hash: &str, accepts_loss: bool) -> Option<()> {
    if !accepts_loss && let Some(earlier) = remembered_head(project) {
        let finder = Finder::new(&earlier);
        super::path(project)
            .find_last(|line| finder.find(line.bytes()))
            .ok()??;
    }
    let (user, root) = (project.env.user.as_ref()?, project.root.as_path());
    let head = Remembered {
        version: FormatVersion,
        birth_mark: platform::birth_mark(root)?,
        hash: hash.to_owned(),
    };
    let mut file = tempfile::NamedTempFile::new_in(user.make(FOLDER).ok()?.as_path()).ok()?;
    file.write_all(json::compact(&head).as_bytes()).ok()?;
    file.persist(user.about(FOLDER, root).as_path())
        .ok()
        .map(drop)
}
