//! What a gate is about. RStack spells that into the artifact's name, which is parsed only here.

use crate::core::base::store::{RunId, Stage, TaskId};
use crate::core::rstack::records::artifacts;

const OVERRIDE: &str = "guardrail-override:";
const DESTRUCTIVE: &str = "destructive-action";
const RESTORE: &str = "destructive-action:checkpoint-restore:";
const ENV_WRITE: &str = "destructive-action:env-write:";
const STAGE: &str = "stage-approval:";
const NO_TESTS: &str = "no-tests:";
const ARTIFACT_WRITE: &str = "artifact-write:";

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// A document, or any other name that a policy or a script asks for.
    Document(String),
    /// Starting a stage, under a policy that gates every one.
    Stage(String),
    /// Editing code that has no test, past RStack's optional hook.
    NoTests(TaskId),
    /// One more attempt at a task.
    Override(TaskId),
    /// Destructive actions by one task, or by the whole run if no task is named.
    Destructive(Option<TaskId>),
    /// A restore. The text should be `<run>:<stage>`, but is not checked.
    Restore(String),
    /// The Hub writing this key to `.env`.
    EnvWrite(String),
    /// The Hub overwriting the artifact of `<run>:<stage>`.
    ArtifactWrite(String),
}

impl Kind {
    pub fn parse(artifact: &str) -> Self {
        if let Some(task) = artifact.strip_prefix(OVERRIDE) {
            return Self::Override(task.into());
        }
        if let Some(target) = artifact.strip_prefix(RESTORE) {
            return Self::Restore(target.to_owned());
        }
        if let Some(key) = artifact.strip_prefix(ENV_WRITE) {
            return Self::EnvWrite(key.to_owned());
        }
        if let Some(target) = artifact.strip_prefix(ARTIFACT_WRITE) {
            return Self::ArtifactWrite(target.to_owned());
        }
        if let Some(stage) = artifact.strip_prefix(STAGE) {
            return Self::Stage(stage.to_owned());
        }
        if let Some(task) = artifact.strip_prefix(NO_TESTS) {
            return Self::NoTests(task.into());
        }
        match artifact.strip_prefix(DESTRUCTIVE) {
            Some("") => Self::Destructive(None),
            Some(rest) if rest.starts_with(':') => Self::Destructive(Some(rest[1..].into())),
            _ => Self::Document(artifact.to_owned()),
        }
    }

    /// The restore or `.env` write that has this id in the queue.
    pub fn from_queue_id(id: &str) -> Option<Self> {
        let kind = Self::parse(&format!("{DESTRUCTIVE}:{id}"));
        matches!(kind, Self::Restore(_) | Self::EnvWrite(_)).then_some(kind)
    }

    /// The id in the queue of a restore or an `.env` write.
    pub fn queue_id(&self) -> String {
        self.artifact()
            .trim_start_matches(DESTRUCTIVE)
            .trim_start_matches(':')
            .to_owned()
    }

    pub fn restore(run: &RunId, stage: Stage) -> Self {
        Self::Restore(format!("{run}:{stage}"))
    }

    pub fn artifact(&self) -> String {
        match self {
            Self::Document(name) => name.clone(),

            Self::Stage(stage) => format!("{STAGE}{stage}"),
            Self::NoTests(task) => format!("{NO_TESTS}{task}"),
            Self::Override(task) => format!("{OVERRIDE}{task}"),
            Self::Destructive(None) => DESTRUCTIVE.to_owned(),
            Self::Destructive(Some(task)) => format!("{DESTRUCTIVE}:{task}"),
            Self::Restore(target) => format!("{RESTORE}{target}"),
            Self::EnvWrite(key) => format!("{ENV_WRITE}{key}"),
            Self::ArtifactWrite(target) => format!("{ARTIFACT_WRITE}{target}"),
        }
    }

    /// The Hub's own writes have no run record.
    pub fn is_queue_only(&self) -> bool {
        matches!(self, Self::EnvWrite(_) | Self::ArtifactWrite(_))
    }

    /// Whether the gate is about the work of tasks that have passed.
    pub fn judges_work(&self) -> bool {
        matches!(self, Self::Document(_) | Self::Stage(_))
    }

    pub fn is_release(&self) -> bool {
        matches!(self, Self::Document(name) if name == artifacts::RELEASE)
    }

    pub fn is_restore(&self) -> bool {
        matches!(self, Self::Restore(_))
    }

    /// Whether the Hub acts on the queue's word for it.
    pub fn is_read_from_queue(&self) -> bool {
        self.is_queue_only() || self.is_restore()
    }

    pub fn is_one_shot(&self) -> bool {
        matches!(self, Self::Override(_)) || self.is_read_from_queue()
    }

    pub fn task(&self) -> Option<&TaskId> {
        match self {
            Self::NoTests(task) | Self::Override(task) | Self::Destructive(Some(task)) => {
                Some(task)
            }
            _ => None,
        }
    }

    /// The run and the stage that a restore names.
    pub fn restore_target(&self) -> Option<(RunId, Stage)> {
        let Self::Restore(target) = self else {
            return None;
        };
        let (run, stage) = target.split_once(':')?;
        RunId::parse(run).zip(Stage::parse(stage))
    }

    /// The stage that a restore in this run would overwrite.
    pub fn restored_stage(&self, run: &RunId) -> Option<Stage> {
        let (named, stage) = self.restore_target()?;
        (named == *run).then_some(stage)
    }

    /// What the gate asks for, in a few words.
    pub fn title(&self) -> String {
        match self {
            _ if could_mislead(&self.artifact()) => format!("Approve {}", self.short_name()),
            Self::Stage(_) => format!("Approve {}", self.artifact()),

            Self::NoTests(task) => format!("Allow {task} to edit code that has no test"),
            Self::Document(name) => format!("Approve {name}"),
            Self::Override(task) => format!("Allow one more attempt at {task}"),
            Self::Destructive(Some(task)) => format!("Allow destructive actions in {task}"),
            Self::Destructive(None) => "Allow destructive actions in the whole run".to_owned(),
            Self::Restore(target) => format!("Restore {} from its checkpoint", last_part(target)),
            Self::EnvWrite(key) => format!("Let the Hub write {key} to .env"),
            Self::ArtifactWrite(target) => {
                format!("Let the Hub overwrite the artifact of {target}")
            }
        }
    }

    /// The artifact's name, without the long prefix and the run id that some kinds repeat.
    pub fn short_name(&self) -> String {
        match self {
            _ if could_mislead(&self.artifact()) => {
                format!("\"{}\"", self.artifact().escape_default())
            }
            Self::Restore(target) => format!("restore of {}", last_part(target)),
            Self::EnvWrite(key) => format!("env-write:{key}"),
            _ => self.artifact(),
        }
    }
}

fn last_part(target: &str) -> &str {
    target.rsplit(':').next().unwrap_or(target)
}

/// Whether a name could pass for another unless it is spelt out: by its spaces, or by Greek or
/// Cyrillic letters within a Latin word.
fn could_mislead(name: &str) -> bool {
    let is_mixed = |word: &str| {
        word.contains(|c: char| c.is_ascii_alphabetic())
            && word.contains(|c| matches!(c, '\u{370}'..='\u{52f}'))
    };
    name.split(' ')
        .any(|word| word.is_empty() || word.contains(char::is_whitespace))
        || name.split(|c: char| !c.is_alphabetic()).any(is_mixed)
}

pub fn override_of(task: &TaskId) -> String {
    Kind::Override(task.clone()).artifact()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_artifact_name_reads_back_and_only_a_grant_is_used_up() {
        for (artifact, is_one_shot) in [
            ("plan.md", false),
            ("go-live", false),
            ("stage-approval:07-code", false),
            ("guardrail-override:07-code", true),
        ] {
            let kind = Kind::parse(artifact);
            assert_eq!(
                (kind.artifact().as_str(), kind.is_one_shot()),
                (artifact, is_one_shot)
            );
        }
    }
}
