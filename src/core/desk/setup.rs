//! The pieces that a project is set up from. Each can be looked for, and put in place twice.

use serde::{Deserialize, Serialize};

use crate::core::base::error::Result;
use crate::core::base::store::{At, Document, Project, ProjectPath};
use crate::core::rstack::settings::Policy;
use crate::core::trust::change::{WingPayload, Write};
use crate::core::trust::identity::ProjectId;
use crate::core::trust::operators::Operators;

/// What is secret, or true of this copy alone.
const IGNORED: [&str; 6] = [
    "/ctl/",
    "/calls/",
    "/allow-first-operator",
    "/notifications.json",
    "*.lock",
    "*.tmp.*",
];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SetupFile {
    GitIgnore,
    /// `git stash -u` takes that file away, so these two folders also ignore themselves.
    CtlIgnore,
    CallsIgnore,
    Id,
    /// The policy's switch that shuts out RStack's `sdlc_approve`.
    Principal,
    /// The policy's switch for the cockpit, which is set only when it is asked for.
    Cockpit,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SetupWrite {
    SetUp(SetupFile),
}

impl SetupFile {
    pub fn write(self) -> Write {
        Write::Wing(WingPayload::new(&SetupWrite::SetUp(self)))
    }
    /// The setup files of rstackctl that the project lacks. RStack's policy is not among them.
    pub fn missing_files(project: &Project) -> Result<Vec<Self>> {
        let mut missing = Vec::new();
        if !unignored(&Self::GitIgnore.text(project)?).is_empty() {
            missing.push(Self::GitIgnore);
        }
        missing.extend(
            [Self::CtlIgnore, Self::CallsIgnore]
                .into_iter()
                .filter(|piece| !piece.path(project).exists()),
        );
        if ProjectId::read(project)?.is_none() {
            missing.push(Self::Id);
        }
        Ok(missing)
    }

    pub fn missing(project: &Project) -> Result<Vec<Self>> {
        let mut missing = Self::missing_files(project)?;
        // With no operator, the switch would leave nobody able to approve here.
        if !Operators::read(project)?.is_empty()
            && !Policy::read(project)?.requires_authenticated_principal()
        {
            Self::Principal.switched_on(project)?;
            missing.push(Self::Principal);
        }
        Ok(missing)
    }

    pub fn path(self, project: &Project) -> ProjectPath {
        match self {
            Self::GitIgnore => project.state(".gitignore"),
            Self::CtlIgnore => project.ctl(".gitignore"),
            Self::CallsIgnore => project.state("calls/.gitignore"),
            Self::Id => ProjectId::path(project),
            Self::Principal | Self::Cockpit => project.state("policy.json"),
        }
    }

    pub fn put_in_place(self, project: &Project) -> Result<()> {
        match self {
            Self::GitIgnore => {
                let mut text = self.text(project)?;
                let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
                if !text.is_empty() && !text.ends_with('\n') {
                    text += newline;
                }
                for line in unignored(&text) {
                    text = text + line + newline;
                }
                self.path(project).replace(&text)
            }
            Self::CtlIgnore => project.ctl("").ignore_in_git(),
            Self::CallsIgnore => project.calls_folder()?.ignore_in_git(),
            Self::Id => ProjectId::ensure(project),
            Self::Principal | Self::Cockpit => {
                let lock = self.path(project).lock()?;
                lock.replace(self.switched_on(project)?.text())
            }
        }
    }

    /// The policy with this switch on.
    fn switched_on(self, project: &Project) -> Result<Document> {
        let (group, switch) = if self == Self::Cockpit {
            ("cockpit_controls", "enabled")
        } else {
            ("approvals", "require_authenticated_principal")
        };
        let mut policy = Document::read(&self.path(project), "{}\n")?;
        if matches!(
            policy.value::<serde_json::Value>()?[group],
            serde_json::Value::Null | serde_json::Value::Bool(_)
        ) {
            policy.set(&[], group, &serde_json::Map::new())?;
        }
        policy.set(&[At::Key(group)], switch, &true)?;
        Ok(policy)
    }

    fn text(self, project: &Project) -> Result<String> {
        Ok(self.path(project).text()?.unwrap_or_default())
    }
}

fn unignored(text: &str) -> Vec<&'static str> {
    IGNORED
        .into_iter()
        .filter(|pattern| !text.lines().any(|line| line.trim_end() == *pattern))
        .collect()
}
