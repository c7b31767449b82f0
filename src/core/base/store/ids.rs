//! Names that become parts of paths, checked as they are parsed.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::core::base::digest::Digest;
use crate::core::base::error::{Error, InputError, Result};
use crate::core::base::js;

#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(try_from = "String")]
#[schemars(inline)]
pub struct RunId(String);

impl TryFrom<String> for RunId {
    type Error = &'static str;
    fn try_from(text: String) -> std::result::Result<Self, Self::Error> {
        Self::parse(&text).ok_or("not a run id")
    }
}

impl RunId {
    pub fn parse(text: &str) -> Option<Self> {
        let safe = text.len() <= 201
            && text.starts_with(|c: char| c.is_ascii_alphanumeric())
            && text
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
            && !text.contains("..");
        safe.then(|| Self(text.to_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl RunId {
    /// Whether this part of the id occurs in it only with a word cut in two.
    pub fn splits_a_word(&self, part: &str) -> bool {
        let is_boundary = |at: usize| {
            let (before, after) = self.0.split_at(at);
            !(before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric))
        };
        !self
            .0
            .match_indices(part)
            .any(|(start, _)| is_boundary(start) && is_boundary(start + part.len()))
    }
}

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A task's id. RStack puts no rule on it, so it joins a path only through `join_stored`.
#[derive(
    Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[schemars(inline, description = "")]
pub struct TaskId(String);

impl TaskId {
    pub fn join(tasks: &[Self]) -> String {
        Vec::from_iter(tasks.iter().map(Self::as_str)).join(", ")
    }
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<&str> for TaskId {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl std::borrow::Borrow<str> for TaskId {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for TaskId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// An artifact name that RStack accepts, and that cannot leave a folder.
#[derive(Clone, Copy, Debug)]
pub struct ArtifactName<'a>(&'a str);

impl<'a> ArtifactName<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let safe = (1..=255).contains(&js::length(text))
            && !text.contains(['/', '\\'])
            && !text.contains("..");
        safe.then_some(Self(text))
    }

    pub fn as_str(self) -> &'a str {
        self.0
    }
}

/// One of the 15 canonical stages, ordered as the pipeline runs them.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(into = "&str", try_from = "String")]
#[schemars(with = "String", inline)]
pub struct Stage(usize);

/// Each stage's id, title and usual artifact.
const STAGES: [(&str, &str, &str); 15] = [
    ("00-environment", "Environment", "environment_report.json"),
    ("01-transcript", "Transcript", "transcript.json"),
    ("02-requirements", "Requirements", "requirements.json"),
    ("03-documentation", "Documentation", "documentation.json"),
    ("04-planning", "Planning", "plan.json"),
    ("05-jira", "Jira", "jira_tickets.json"),
    ("06-architecture", "Architecture", "system_design.json"),
    ("07-code", "Code", "code_report.json"),
    ("08-testing", "Testing", "test_report.json"),
    ("09-deployment", "Deployment", "deployment_report.json"),
    ("10-summary", "Summary", "summary.json"),
    ("11-feedback-loop", "Feedback loop", "feedback.json"),
    (
        "12-security-threat-model",
        "Security threat model",
        "threat_model.json",
    ),
    (
        "13-compliance-checker",
        "Compliance checker",
        "compliance_report.json",
    ),
    (
        "14-cost-estimation",
        "Cost estimation",
        "cost_estimate.json",
    ),
];

impl Stage {
    pub const ENVIRONMENT: Self = Self(0);
    pub const TRANSCRIPT: Self = Self(1);
    pub const ARCHITECTURE: Self = Self(6);
    pub const CODE: Self = Self(7);
    pub const TESTING: Self = Self(8);
    pub const DEPLOYMENT: Self = Self(9);
    pub const FEEDBACK: Self = Self(11);
    pub const SECURITY: Self = Self(12);
    pub const COMPLIANCE: Self = Self(13);

    pub fn all() -> impl Iterator<Item = Self> {
        (0..STAGES.len()).map(Self)
    }

    pub fn parse(id: &str) -> Option<Self> {
        Self::all().find(|stage| stage.id() == id)
    }

    /// A stage that a person typed: its id, its number, or the start of its name.
    pub fn named(typed: &str) -> Result<Self> {
        let mut matches: Vec<_> = Self::all()
            .filter(|stage| stage.id() == typed || typed.parse() == Ok(stage.0))
            .collect();
        if matches.is_empty() {
            matches.extend(Self::all().filter(|stage| {
                stage.id().starts_with(typed) || stage.id()[3..].starts_with(typed)
            }));
        }
        match matches[..] {
            [stage] => Ok(stage),
            _ => Err(InputError::NotAStage(typed.to_owned()).into()),
        }
    }

    pub fn id(self) -> &'static str {
        STAGES[self.0].0
    }

    pub fn title(self) -> &'static str {
        STAGES[self.0].1
    }

    pub fn artifact(self) -> &'static str {
        STAGES[self.0].2
    }
}

impl From<Stage> for &str {
    fn from(stage: Stage) -> Self {
        stage.id()
    }
}

impl TryFrom<String> for Stage {
    type Error = Error;

    fn try_from(id: String) -> Result<Self> {
        Self::parse(&id).ok_or(InputError::NotAStage(id).into())
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.id())
    }
}

/// The start of the digest of a call's request. It is also the call's ref.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct CallId(String);

impl CallId {
    const DIGITS: usize = 12;
    const PREFIX: &str = "call:";

    pub fn from_digest(request: Digest) -> Self {
        Self(request.to_string()[..Self::DIGITS].to_owned())
    }

    /// Parse a call's id, or its artifact name `call:<id>`.
    pub fn parse(text: &str) -> Option<Self> {
        let id = text.strip_prefix(Self::PREFIX).unwrap_or(text);
        (id.len() == Self::DIGITS
            && id
                .bytes()
                .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')))
        .then(|| Self(id.to_owned()))
    }

    pub fn artifact(&self) -> String {
        format!("{}{self}", Self::PREFIX)
    }

    /// A path that keeps any one folder small.
    pub fn sharded(&self) -> String {
        format!("{}/{self}", &self.0[..2])
    }
}

impl TryFrom<String> for CallId {
    type Error = &'static str;

    fn try_from(text: String) -> std::result::Result<Self, Self::Error> {
        Self::parse(&text).ok_or("not a call's id")
    }
}

impl fmt::Display for CallId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stage_goes_by_its_number_or_the_start_of_its_name() {
        assert_eq!(
            ["0", "1", "07", "code", "14-"].map(|typed| Stage::named(typed).unwrap().0),
            [0, 1, 7, 7, 14]
        );
        assert!(Stage::named("co").is_err());
    }
}
