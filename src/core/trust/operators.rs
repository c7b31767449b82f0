//! `.rstack/ctl/operators.json`: the enrolled operators, with their public keys or the hashes of
//! their tokens.

use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::core::base::digest::{self, ABSENT, Digest, Fingerprint};
use crate::core::base::error::Result;
use crate::core::base::js;
use crate::core::base::store::{FormatVersion, Project, ProjectPath};
use crate::core::base::time::Time;
use crate::core::gate::same_name;
use crate::core::trust::signatures::Key;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Operators {
    version: FormatVersion,
    /// The journal's head when this file was last written.
    pub journal_head: String,
    pub operators: Vec<Operator>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operator {
    pub name: String,
    /// A token is 256 random bits, so a plain hash is enough.
    token_sha256: Option<String>,
    #[serde(default)]
    pub ssh_key: Option<Key>,
    pub added_by: String,
    pub added_at: Time,
    pub rotated_at: Option<Time>,
    #[serde(default)]
    pub rotated_by: Option<String>,
}

/// What an operator proves their name with.
pub enum Credential {
    Token(SecretString),
    Key(Key),
}

impl Operators {
    pub fn holder_of_key(&self, key: &Key) -> Option<&Operator> {
        self.operators
            .iter()
            .find(|operator| operator.ssh_key.as_ref() == Some(key))
    }

    pub fn has_keys(&self) -> bool {
        self.operators
            .iter()
            .any(|operator| operator.ssh_key.is_some())
    }
    pub fn read(project: &Project) -> Result<Self> {
        let path = path(project);
        match path.read_versioned::<Self>()? {
            Some(stored) if stored.is_empty() => Err(path.damaged(None, "lists no operator")),
            stored => Ok(stored.unwrap_or_default()),
        }
    }

    /// A sentence that names the issuer, for each of these operators whose credential someone else
    /// issued.
    pub fn issuers_in_words(&self, names: &[String]) -> Vec<String> {
        let mut sentences = Vec::new();
        for operator in names
            .iter()
            .filter_map(|name| self.operators.get(self.position(name)?))
        {
            let issuer = operator.rotated_by.as_ref().unwrap_or(&operator.added_by);
            if !same_name(issuer, &operator.name) && self.position(issuer).is_some() {
                let kind = if operator.ssh_key.is_some() {
                    "key"
                } else {
                    "token"
                };
                sentences.push(format!(
                    "the {kind} of {} was issued by {issuer}",
                    operator.name
                ));
            }
        }
        sentences
    }

    pub fn is_empty(&self) -> bool {
        self.operators.is_empty()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.operators.iter().map(|operator| operator.name.as_str())
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.names().position(|known| same_name(known, name))
    }

    /// Every hash is compared, so the time taken tells nothing.
    pub fn holder_of(&self, token: &SecretString) -> Option<&Operator> {
        let hash = hash(token);
        let holders: Vec<_> = self
            .operators
            .iter()
            .filter(|operator| {
                operator
                    .token_sha256
                    .as_ref()
                    .is_some_and(|own| digest::same_secret(own, &hash))
            })
            .collect();
        holders.first().copied()
    }
}

impl Operator {
    pub fn new(name: &str, credential: &Credential, added_by: &str, now: Time) -> Self {
        let (token_sha256, ssh_key) = match credential {
            Credential::Token(token) => (Some(hash(token)), None),
            Credential::Key(key) => (None, Some(key.clone())),
        };
        Self {
            name: name.to_owned(),
            token_sha256,
            ssh_key,
            added_by: added_by.to_owned(),
            added_at: now,
            rotated_at: None,
            rotated_by: None,
        }
    }

    pub fn rotated(&self, credential: &Credential, by: &str, now: Time) -> Self {
        Self {
            rotated_at: Some(now),
            rotated_by: Some(by.to_owned()),
            ..Self::new(&self.name, credential, &self.added_by, self.added_at)
        }
    }
}

pub fn new_token() -> SecretString {
    format!("rsk_{}", digest::random::<32>()).into()
}

pub fn hash(token: &SecretString) -> String {
    Digest::of(js::trim(token.expose_secret())).to_string()
}

pub fn path(project: &Project) -> ProjectPath {
    project.ctl("operators.json")
}

/// What the journal keeps of the file.
pub fn fingerprint(project: &Project) -> Result<String> {
    let stored = path(project).read_versioned::<Value>()?;
    Ok(stored.map_or_else(
        || ABSENT.to_owned(),
        |value| Fingerprint::of_value(&value).to_string(),
    ))
}
