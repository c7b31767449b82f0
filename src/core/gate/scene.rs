//! The circumstances of a call, and what it puts at stake. The caller works them out, and an
//! approver's side only shows them.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::core::base::digest::Digest;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scene {
    /// The top of the checkout. On a remote any clone will do, so there is none.
    pub checkout: Option<String>,
    /// The URL of `origin`, without credentials.
    pub repository: Option<String>,
    pub branch: Option<String>,
    pub session: Option<Session>,
    pub stakes: Option<Stakes>,
    /// A short digest for each thing at stake. An approval still covers the call while no new
    /// digest appears.
    #[serde(rename = "bonds")]
    pub stake_digests: BTreeSet<String>,
    /// What a standing approval of this call would cover, if it can have one.
    #[serde(rename = "like_calls")]
    pub similar_calls: Option<String>,
    /// The narrowest exceptions that would free this call, as TOML, if there can be any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exception: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Session {
    pub id: String,
    /// The user's last words to the agent. They never go to a remote.
    pub prompt: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Stakes {
    /// Whether this is all that would be lost.
    pub known: bool,
    /// What would be lost, in a few sentences, the worst first.
    pub summary: Vec<String>,
    /// Why the stakes are not fully known. A call that is no deletion has no reason here.
    pub doubts: Vec<String>,
    /// The first few hundred.
    pub files: Vec<FileAtStake>,
    pub file_count: usize,
    pub bytes: u64,
    pub commits: Vec<CommitAtStake>,
    /// Where the call would act, such as `kube_context` and `namespace`.
    pub context: BTreeMap<String, String>,
    /// The keys of the context that the call does not spell out. Their values come from the hook's environment or a
    /// settings file, so they free nothing.
    #[serde(default)]
    pub likely: Vec<String>,
    /// All the files are saved first, for `rstackctl undo`.
    pub keeps_copy: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FileAtStake {
    /// Relative to the top of the checkout, if the file lies in that.
    pub path: String,
    pub state: FileState,
    /// The digest of a changed tracked file, or of a file that would be written. A file of secrets
    /// has none.
    pub sha256: Option<Digest>,
    /// The file is saved before the call runs, for `rstackctl undo`.
    #[serde(default)]
    pub is_saved: bool,
    /// The session made the file, or changed it from a clean state, and nobody has touched it since.
    #[serde(default)]
    pub is_own: bool,
    /// What is staged of the file would be lost too.
    #[serde(default)]
    pub loses_staged: bool,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum FileState {
    Modified,
    Untracked,
    Ignored,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CommitAtStake {
    pub id: String,
    pub subject: String,
    pub author: String,
}

impl Scene {
    /// Whether an approval that was given in this scene still holds in the scene `now`.
    pub fn covers(&self, now: &Self) -> bool {
        self.is_same_place(now) && now.stake_digests.is_subset(&self.stake_digests)
    }

    pub fn is_same_place(&self, other: &Self) -> bool {
        let place = |scene: &Self| {
            (
                scene.checkout.clone(),
                scene.repository.clone(),
                scene.branch.clone(),
                scene.session_id().map(String::from),
            )
        };
        place(self) == place(other)
    }

    pub fn session_id(&self) -> Option<&str> {
        Some(&self.session.as_ref()?.id)
    }
}

impl Stakes {
    /// The paths at stake that the summary does not name.
    pub fn unnamed_files(&self) -> impl Iterator<Item = &String> {
        self.files
            .iter()
            .map(|file| &file.path)
            .filter(|path| !self.summary.iter().any(|sentence| sentence.contains(*path)))
    }
}
