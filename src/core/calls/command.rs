//! Working out what an `exec` call is bound to: its commit, files and variables.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::{PinnedFile, Work};
use crate::core::base::digest::Digest;
use crate::core::base::error::{CallError, Result};
use crate::core::base::git;
use crate::core::base::git::Checkout;
use crate::core::base::js;
use crate::core::base::store::json;
use crate::core::base::store::{ProjectPath, relative_path};
use crate::core::calls::{AskersWord, Attachment, CallRequest};
use crate::core::gate::Scene;
use crate::platform;

const MAX_ATTACHMENT_MIB: u64 = 1;

pub struct Invocation {
    pub args: Vec<String>,
    /// The absolute path of the folder that the command runs in.
    pub folder: PathBuf,
    /// The absolute paths of the files to pin.
    pub files: Vec<PathBuf>,
    pub attachments: Vec<PathBuf>,
    pub env: BTreeMap<String, Option<String>>,
    pub checkout: Option<Checkout>,
    /// The folder that paths are spelt from, if they are not to be absolute.
    pub base: Option<PathBuf>,
}

impl Invocation {
    pub fn stored_path(&self, path: &Path) -> String {
        relative_path(path, self.base.as_deref())
    }

    pub fn work(&self) -> Result<Work> {
        let mut files = Vec::new();
        for path in &self.files {
            let file = ProjectPath::anywhere(path);
            files.push(PinnedFile {
                path: self.stored_path(path),
                sha256: file.sha256()?.ok_or_else(|| file.missing())?,
            });
        }
        files.sort();
        files.dedup();
        Ok(Work::Exec {
            args: self.args.clone(),
            commit: self
                .checkout
                .as_ref()
                .map(|checkout| checkout.commit("HEAD"))
                .transpose()?
                .flatten(),
            files,
            changes: self
                .checkout
                .as_ref()
                .map(changes_in)
                .transpose()?
                .unwrap_or_default(),
            attachments: self
                .attachments
                .iter()
                .map(|path| self.attach(path))
                .collect::<Result<_>>()?,
            env: self.env.clone(),
        })
    }

    pub fn scene(&self) -> Scene {
        Scene {
            repository: self.checkout.as_ref().and_then(Checkout::origin),
            ..Scene::default()
        }
    }

    /// What git says of its branch and its commit.
    pub fn askers_word(&self) -> AskersWord {
        let Some(git) = &self.checkout else {
            return AskersWord::default();
        };
        AskersWord {
            branch: git.branch(),
            subject: git
                .text(&["log", "-1", "--format=%s"])
                .ok()
                .flatten()
                .map(|subject| js::cut(&subject, 200).to_owned()),
            ..AskersWord::default()
        }
    }

    fn attach(&self, path: &Path) -> Result<Attachment> {
        let file = ProjectPath::anywhere(path);
        let (_, length) = file.open()?.ok_or_else(|| file.missing())?;
        if length > MAX_ATTACHMENT_MIB << 20 {
            return Err(CallError::TooLargeToAttach {
                path: file.to_string(),
                mib: MAX_ATTACHMENT_MIB,
            }
            .into());
        }
        let sha256 = file.sha256()?.ok_or_else(|| file.missing())?;
        match file.text() {
            Ok(Some(text)) if !text.contains('\0') => Ok(Attachment {
                path: self.stored_path(path),
                sha256,
                text,
            }),
            _ => Err(CallError::NotText(file.to_string()).into()),
        }
    }

    /// Fail if the command's files, commit or folder have changed since `asked`. The request holds
    /// only a masked copy of that work.
    pub fn check(&self, asked: &Work, request: &CallRequest) -> Result<()> {
        // A process stays in its folder when that is renamed, and the paths here do not follow it.
        if !platform::lead_to_same(Path::new("."), &self.folder) {
            return Err(CallError::Changed("the folder".to_owned()).into());
        }
        let now = self.work().map_err(|error| {
            error.file().map_or(error.clone(), |file| {
                CallError::Changed(file.location.path.clone()).into()
            })
        })?;
        let what = if now != *asked {
            let (before, after) = (pinned_files(asked), pinned_files(&now));
            let differing = before
                .symmetric_difference(&after)
                .next()
                .filter(|_| now.commit() == asked.commit());
            differing.map_or("the commit", |(path, _)| path).to_owned()
        } else if request.scene.is_some()
            && request.repository() != self.scene().repository.as_ref()
        {
            "the repository".to_owned()
        } else {
            return Ok(());
        };
        Err(CallError::Changed(what).into())
    }
}

fn pinned_files(work: &Work) -> BTreeSet<(&str, Digest)> {
    let Work::Exec {
        files,
        changes,
        attachments,
        ..
    } = work
    else {
        return BTreeSet::new();
    };
    let pinned = files
        .iter()
        .chain(changes)
        .map(|file| (&*file.path, file.sha256));
    pinned
        .chain(attachments.iter().map(|file| (&*file.path, file.sha256)))
        .collect()
}

/// Each tracked file that differs from `HEAD`, with the digest of what it is now.
fn changes_in(git: &Checkout) -> Result<Vec<PinnedFile>> {
    let mut changes = Vec::new();
    for name in git.changes_for_its_user()? {
        let path = git.top.join(&name);
        let sha256 = if let Ok(target) = path.read_link() {
            Digest::of(format!("a symlink to {target:?}"))
        } else if git::find_worktree_root(&path) == Some(&path) {
            let submodule = Checkout::open(&path)?;
            Digest::of(json::compact(&(
                submodule.commit("HEAD")?,
                changes_in(&submodule)?,
            )))
        } else if path.is_file()
            && let Some(sha256) = ProjectPath::anywhere(&path).sha256()?
        {
            sha256
        } else {
            Digest::of("deleted")
        };
        changes.push(PinnedFile {
            path: relative_path(&name, None),
            sha256,
        });
    }
    Ok(changes)
}
