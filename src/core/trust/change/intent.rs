//! `.rstack/ctl/pending/<act id>.json`: what an act still has to write.
//!
//! It is stored before the act's commit point and removed after its last. Its process holds an
//! `flock` on it, so one that nobody holds belongs to a process that died.

use std::fs::File;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{CommitPoint, Subject, Write};
use crate::core::base::error::Result;
use crate::core::base::store::{FormatVersion, Project, ProjectPath, TaskId, WithProblems, json};
use crate::core::trust::journal::{Act, Stamp};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Intent {
    pub stamp: Stamp,
    pub subject: Subject,
    pub actor: String,
    /// The hash of the caller's token.
    pub credential: Option<String>,
    /// The idempotency key of a cockpit action.
    pub key: Option<String>,
    pub step: Option<Step>,
    /// The task that an earlier step moved on.
    pub moved: Option<TaskId>,
    /// What closes the act if it dies short of its last step.
    pub if_cut_short: Vec<Write>,
}

/// A commit point, and the writes that must follow once it has happened.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    #[serde(rename = "decider")]
    pub commit_point: CommitPoint,
    /// Each can be done twice without harm.
    pub then: Vec<Write>,
    /// What has taken effect after the commit point, in words.
    pub effect: Option<String>,
    /// The task that the step moves on.
    pub moves: Option<TaskId>,
    pub is_last: bool,
}

/// An intent as it is found on disk.
pub struct Unfinished {
    pub intent: Intent,
    pub path: ProjectPath,
    pub is_running: bool,
    text: Box<RawValue>,
    mac: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct IntentFile {
    version: FormatVersion,
    intent: Box<RawValue>,
    mac: Option<String>,
}

impl Intent {
    pub fn folder(project: &Project) -> ProjectPath {
        project.ctl("pending")
    }

    /// Every act that is running or was interrupted.
    pub fn all(project: &Project) -> WithProblems<Vec<Unfinished>> {
        let folder = Self::folder(project);
        let mut all = WithProblems::clean(Vec::new());
        // A user who is kept out of the folder has nothing to finish in it.
        for name in folder
            .list(|_| true)
            .unwrap_or_default()
            .iter()
            .filter(|name| name.ends_with(".json"))
        {
            all.value.extend(
                all.problems
                    .tolerate(Unfinished::read(folder.join(name)))
                    .flatten(),
            );
        }
        all
    }

    /// The journal entries that mention this text, of acts that are decided and not yet finished.
    /// Here, a folder or a file that cannot be read is an error.
    pub fn entries_to_come(project: &Project, text: &str) -> Result<Vec<Act>> {
        let folder = Self::folder(project);
        let mut acts = Vec::new();
        for name in folder
            .list(|_| true)?
            .iter()
            .filter(|name| name.ends_with(".json"))
        {
            let path = folder.join(name);
            let Some(stored) = path.text()?.filter(|stored| stored.contains(text)) else {
                continue;
            };
            let intent: Self = path.parse(path.parse::<IntentFile>(&stored)?.intent.get())?;
            if let Some(Step {
                commit_point: CommitPoint::Intent,
                then,
                ..
            }) = intent.step
            {
                for write in then {
                    if let Write::Entry(act) = write {
                        acts.push(*act);
                    }
                }
            }
        }
        Ok(acts)
    }

    pub fn is_running(project: &Project, act_id: &str) -> bool {
        let stored = Self::folder(project).join_stored(&format!("{act_id}.json"));
        stored.is_some_and(|path| path.is_held())
    }

    pub(super) fn path(&self, project: &Project) -> ProjectPath {
        Self::folder(project).join(format!("{}.json", self.stamp.act_id))
    }

    /// The act counts as running for as long as the file that this gives stays open.
    pub fn store(&self, project: &Project) -> Result<File> {
        let intent = serde_json::value::to_raw_value(self).expect("our types serialise");
        let mac = project.key().map(|key| key.sign(&mac_payload(&intent)));
        let text = json::compact(&IntentFile {
            version: FormatVersion,
            intent,
            mac,
        });
        self.path(project).replace_and_hold(&text)
    }
}

impl Step {
    /// A last step that is decided by being stored.
    pub fn from_intent(effect: Option<&str>, then: Vec<Write>) -> Self {
        Self {
            commit_point: CommitPoint::Intent,
            then,
            effect: effect.map(String::from),
            moves: None,
            is_last: true,
        }
    }
    /// The step with which an act ends.
    pub fn last(
        commit_point: impl Into<CommitPoint>,
        effect: impl Into<String>,
        then: Vec<Write>,
    ) -> Self {
        Self {
            commit_point: commit_point.into(),
            then,
            effect: Some(effect.into()),
            moves: None,
            is_last: true,
        }
    }
}

impl Unfinished {
    fn read(path: ProjectPath) -> Result<Option<Self>> {
        let is_running = path.is_held();
        let Some(IntentFile {
            intent: text, mac, ..
        }) = path.read_versioned()?
        else {
            return Ok(None);
        };
        let intent: Intent = path.parse(text.get())?;
        if !path
            .as_path()
            .ends_with(format!("{}.json", intent.stamp.act_id))
        {
            return Err(path.damaged(None, "is not named after its act"));
        }
        Ok(Some(Self {
            intent,
            path,
            is_running,
            text,
            mac,
        }))
    }

    pub(super) fn is_signed(&self) -> bool {
        self.mac.is_some()
    }

    /// Whether we may sign for what it says. Whoever can write the folder could have made it up.
    pub(super) fn is_genuine(&self, project: &Project) -> bool {
        project.key().is_none_or(|key| {
            self.mac
                .as_ref()
                .is_some_and(|mac| key.verifies(&mac_payload(&self.text), mac))
        })
    }
}

fn mac_payload(intent: &RawValue) -> String {
    format!("rstackctl-intent-v2:{}", intent.get())
}
