//! Working out what an `exec` call is bound to: its commit, files and variables.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::{PinnedFile, Work};
use crate::core::base::error::{CallError, Result};
use crate::core::base::git::Checkout;
use crate::core::base::js;
use crate::core::base::store::{ProjectPath, relative_path};
use crate::core::calls::{AskersWord, Attachment, CallRequest};
use crate::core::gate::Scene;
use crate::platform;

const MAX_ATTACHMENT_MIB: u64 = 1;
const COMMITS_LISTED: usize = 50;
/// Stands among a command's stake digests if tracked files have changed. An approval given on a
/// clean tree then does not cover the command.
const TRACKED_CHANGES: &str = "tracked changes";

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
            attachments: self
                .attachments
                .iter()
                .map(|path| self.attach(path))
                .collect::<Result<_>>()?,
            env: self.env.clone(),
        })
    }

    /// The command's repository, and whether a tracked file differs from the commit.
    pub fn scene(&self) -> Scene {
        let Some(checkout) = &self.checkout else {
            return Scene::default();
        };
        Scene {
            repository: checkout.origin(),
            stake_digests: BTreeSet::from_iter(
                checkout
                    .has_changes_for_its_user(false)
                    .then(|| TRACKED_CHANGES.to_owned()),
            ),
            ..Scene::default()
        }
    }

    /// What git says of its commit, and of those since `last_ran`.
    pub fn history(&self, last_ran: Option<&String>) -> AskersWord {
        let Some(git) = &self.checkout else {
            return AskersWord::default();
        };
        let ask = |arguments: &[&str]| git.text(arguments).ok().flatten();
        let last_ran = last_ran.and_then(|name| git.commit(name).ok()?);
        let since = last_ran.as_ref().and_then(|id| {
            ask(&[
                "log",
                "--left-right",
                "--format=%m %h %s",
                &format!("{id}...HEAD"),
                "--",
            ])
        });
        let lines: Vec<_> = since.iter().flat_map(|text| text.lines()).collect();
        AskersWord {
            branch: git.branch(),
            subject: ask(&["log", "-1", "--format=%s"])
                .map(|subject| js::cut(&subject, 200).to_owned()),
            job: None,
            last_ran: since.as_ref().and(last_ran),
            commits: lines
                .iter()
                .take(COMMITS_LISTED)
                .map(|line| js::cut(line.trim_start_matches("> "), 200).to_owned())
                .collect(),
            commit_count: lines.len(),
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
        let what = match (self.work(), asked) {
            (Ok(now), _) if now == *asked => {
                let now = self.scene();
                match &request.scene {
                    Some(scene) if scene.repository != now.repository => {
                        "the repository".to_owned()
                    }
                    Some(scene) if scene.covers(&now) => return Ok(()),
                    None if request.is_dirty || now.stake_digests.is_empty() => return Ok(()),
                    _ => "a tracked file".to_owned(),
                }
            }
            (Ok(now), _)
                if let Some(file) = asked
                    .attachments()
                    .iter()
                    .find(|file| !now.attachments().contains(file)) =>
            {
                file.path.clone()
            }
            (Ok(Work::Exec { files: now, .. }), Work::Exec { files, .. }) => files
                .iter()
                .find(|file| !now.contains(file))
                .map_or("the commit".to_owned(), |file| file.path.clone()),
            (Ok(_), _) => "the command".to_owned(),
            (Err(error), _) => match error.file() {
                Some(file) => file.location.path.clone(),
                None => return Err(error),
            },
        };
        Err(CallError::Changed(what).into())
    }
}
