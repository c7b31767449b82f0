//! What an artifact's name means, and which file it stands for.

use crate::core::error::Result;
use crate::core::store::{ArtifactName, ProjectPath, RunId, Stage, TaskId};

pub const PLAN: &str = "plan.md";
pub const REQUIREMENTS: &str = "requirements.json";
pub const ARCHITECTURE: &str = "architecture.md";
pub const RELEASE: &str = "release-readiness.json";

const OVERRIDE: &str = "guardrail-override:";
const DESTRUCTIVE: &str = "destructive-action";
const RESTORE: &str = "destructive-action:checkpoint-restore:";
pub const ENV_WRITE: &str = "destructive-action:env-write:";
const ARTIFACT_WRITE: &str = "artifact-write:";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind<'a> {
    /// A document, or any other name that a policy or a script asks for.
    Document,
    /// One more attempt at a task.
    Override {
        task: &'a str,
    },
    /// Destructive actions by one task or, with none, by the whole run.
    Destructive {
        task: Option<&'a str>,
    },
    /// `target` is `<run>:<stage>`.
    Restore {
        target: &'a str,
    },
    /// A write by the Hub, which lives in the queue alone.
    EnvWrite {
        key: &'a str,
    },
    ArtifactWrite {
        target: &'a str,
    },
}

impl<'a> Kind<'a> {
    pub fn of(artifact: &'a str) -> Self {
        if let Some(task) = artifact.strip_prefix(OVERRIDE) {
            Self::Override { task }
        } else if let Some(target) = artifact.strip_prefix(RESTORE) {
            Self::Restore { target }
        } else if let Some(key) = artifact.strip_prefix(ENV_WRITE) {
            Self::EnvWrite { key }
        } else if let Some(target) = artifact.strip_prefix(ARTIFACT_WRITE) {
            Self::ArtifactWrite { target }
        } else {
            match artifact.strip_prefix(DESTRUCTIVE) {
                Some("") => Self::Destructive { task: None },
                Some(rest) if rest.starts_with(':') => Self::Destructive {
                    task: Some(&rest[1..]),
                },
                _ => Self::Document,
            }
        }
    }

    pub fn is_queue_only(self) -> bool {
        matches!(self, Self::EnvWrite { .. } | Self::ArtifactWrite { .. })
    }

    pub fn is_restore(self) -> bool {
        matches!(self, Self::Restore { .. })
    }

    pub fn is_one_shot(self) -> bool {
        !matches!(self, Self::Document | Self::Destructive { .. })
    }

    /// The stage that a restore in this run would overwrite.
    pub fn restored_stage(self, run: &RunId) -> Option<Stage> {
        let Self::Restore { target } = self else {
            return None;
        };
        Stage::parse(target.strip_prefix(run.as_str())?.strip_prefix(':')?)
    }
}

/// The name for a person to read, without the long prefix and the run id that some kinds repeat.
pub fn short(artifact: &str) -> String {
    match Kind::of(artifact) {
        Kind::Restore { target } => {
            format!("restore of {}", target.rsplit(':').next().unwrap_or(target))
        }
        Kind::EnvWrite { key } => format!("env-write:{key}"),
        _ => artifact.to_owned(),
    }
}

pub fn override_of(task: &TaskId) -> String {
    format!("{OVERRIDE}{task}")
}

pub fn destructive_action_of(task: &TaskId) -> String {
    format!("{DESTRUCTIVE}:{task}")
}

pub fn restore_of(run: &RunId, stage: Stage) -> String {
    format!("{RESTORE}{run}:{stage}")
}

/// The file that an approval of this name is bound to. `specs/` comes first, and a folder has no
/// digest.
pub fn file(run_dir: &ProjectPath, artifact: &str) -> Option<ProjectPath> {
    let name = ArtifactName::parse(artifact)?.as_str();
    for path in [run_dir.join("specs").join(name), run_dir.join(name)] {
        if let Ok(found) = path.as_path().metadata() {
            return (!found.is_dir()).then_some(path);
        }
    }
    None
}

pub fn sha256(run_dir: &ProjectPath, artifact: &str) -> Result<Option<String>> {
    file(run_dir, artifact).map_or(Ok(None), |file| file.sha256())
}
