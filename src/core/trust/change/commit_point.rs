//! Telling, after a crash, whether an act's commit point happened.

use serde::{Deserialize, Serialize};

use super::{WingPayload, Wings};
use crate::core::base::digest::Digest;
use crate::core::base::error::Result;
use crate::core::base::store::{Project, ProjectPath};
use crate::core::trust::operators;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CommitPoint {
    /// Storing the intent was itself what decided it.
    Intent,
    Operators {
        fingerprint: String,
    },
    /// The file has this digest or, with none, is gone.
    File {
        path: String,
        sha256: Option<Digest>,
    },
    #[serde(untagged)]
    Wing(WingPayload),
}

impl CommitPoint {
    pub(super) fn has_happened(&self, project: &Project, wings: &dyn Wings) -> Result<bool> {
        match self {
            Self::Intent => Ok(true),
            Self::Operators { fingerprint } => Ok(operators::fingerprint(project)? == *fingerprint),
            Self::File { path, sha256 } => {
                let elsewhere = path
                    .starts_with('/')
                    .then(|| ProjectPath::anywhere(path.as_ref()));
                let file = project.root.join_stored(path).or(elsewhere);
                Ok(file.is_some_and(|file| file.sha256().is_ok_and(|now| now == *sha256)))
            }
            Self::Wing(packed) => wings.has_happened(project, packed),
        }
    }
}
