//! The checks of a validation, in the order that they are made.

use serde::Serialize;
use serde_json::Value;

use crate::core::base::error::{Code, Result};
use crate::core::base::store::ProjectPath;

#[derive(Clone, Debug, Serialize)]
pub(super) struct ContractCheck {
    pub name: String,
    pub status: CheckStatus,
    pub evidence: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum CheckStatus {
    Pass,
    Fail,
    Warn,
}

#[derive(Debug, Default)]
pub(super) struct Checks(pub Vec<ContractCheck>);

impl Checks {
    pub fn add(
        &mut self,
        name: impl Into<String>,
        status: CheckStatus,
        evidence: impl Into<String>,
    ) {
        self.0.push(ContractCheck {
            name: name.into(),
            status,
            evidence: evidence.into(),
        });
    }

    /// `rule` is phrased to follow both "met:" and "not met:".
    pub fn require(&mut self, name: impl Into<String>, holds: bool, rule: impl std::fmt::Display) {
        let (status, verdict) = if holds {
            (CheckStatus::Pass, "met")
        } else {
            (CheckStatus::Fail, "not met")
        };
        self.add(name, status, format!("{verdict}: {rule}"));
    }

    pub fn failed(&self) -> impl Iterator<Item = &ContractCheck> {
        self.0
            .iter()
            .filter(|check| check.status == CheckStatus::Fail)
    }

    pub fn all_hold(&self) -> bool {
        self.failed().next().is_none()
    }
}

/// A JSON file that an agent wrote. A fault in it fails the validation, and is no error of the
/// command.
pub(super) enum AgentFile {
    Parsed(Value),
    Missing,
    Unparsable(String),
}

impl AgentFile {
    pub fn read(path: &ProjectPath) -> Result<Self> {
        match path.read_json() {
            Ok(None) => Ok(Self::Missing),
            Ok(Some(value)) => Ok(Self::Parsed(value)),
            Err(error) if error.code() == Code::Damaged => Ok(Self::Unparsable(error.to_string())),
            Err(error) => Err(error),
        }
    }

    pub fn value(&self) -> Option<&Value> {
        match self {
            Self::Parsed(value) => Some(value),
            Self::Missing | Self::Unparsable(_) => None,
        }
    }
}
