//! SSH signatures: what is signed, with which key, and whose keys count.

mod key;
mod signers;

pub use key::{Key, Signer};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ssh_key::SshSig;

use crate::core::base::digest::Digest;
use crate::core::base::store::json;
use crate::core::base::time::Time;

pub use signers::Signers;

pub const NAMESPACE: &str = "rstackctl";
const VERSION: u8 = 1;

/// The facts of a change that its signer vouches for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub action: String,
    pub run: Option<String>,
    pub target: Option<String>,
    /// Tells this answer from an earlier one to the same gate, so that it cannot be used again.
    pub occasion: Option<String>,
    /// The digest of the file, the checkpoint or the call's request that was shown.
    pub sha256: Option<Digest>,
    pub evidence_sha256: Option<Digest>,
    pub comment: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<ClaimedCode>,
}

/// The code of a release, in a form that any clone can check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClaimedCode {
    /// `HEAD` at the approval. Files that were in no commit are approved too.
    pub commit: Option<String>,
    /// The digest of the list of each file's mode and git object id.
    pub tree_sha256: Digest,
    /// The digest of the list of concerns that the signer was shown.
    pub concerns_sha256: Digest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Statement {
    rstackctl_statement: u8,
    pub place: String,
    #[serde(flatten)]
    pub claim: Claim,
    pub name: String,
    pub time: Time,
}

/// A statement's exact bytes, and their signature as `ssh-keygen` writes it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Signed {
    pub statement: String,
    pub signature: String,
}

/// A statement that this key really signed. Only [`Signed::verify`] makes one.
#[derive(Clone, Debug, PartialEq)]
pub struct Verified {
    statement: Statement,
    key: Key,
    signed: Signed,
}

impl Statement {
    pub fn new(place: &str, claim: Claim, name: &str, time: Time) -> Self {
        Self {
            rstackctl_statement: VERSION,
            place: place.to_owned(),
            claim,
            name: name.to_owned(),
            time,
        }
    }

    fn text(&self) -> String {
        json::pretty(self) + "\n"
    }
}

impl Signed {
    pub fn verify(&self) -> Result<Verified, &'static str> {
        let signature =
            SshSig::from_pem(&self.signature).map_err(|_| "its signature cannot be read")?;
        if signature.namespace() != NAMESPACE {
            return Err("its signature was made for another purpose");
        }
        let key = ssh_key::PublicKey::from(signature.public_key().clone());
        key.verify(NAMESPACE, self.statement.as_bytes(), &signature)
            .map_err(|_| "its signature does not fit its statement")?;
        // A hardware key's flags come just before its counter. Nothing else checks them.
        let is_hardware = key.algorithm().as_str().starts_with("sk-");
        if is_hardware
            && signature
                .signature_bytes()
                .iter()
                .nth_back(4)
                .is_none_or(|flags| flags & 1 == 0)
        {
            return Err("its hardware key was not touched");
        }
        let statement = serde_json::from_str(&self.statement)
            .ok()
            .filter(|statement: &Statement| statement.rstackctl_statement == VERSION);
        Ok(Verified {
            statement: statement.ok_or("its statement is not one that this release can read")?,
            key: Key::from_public(&key),
            signed: self.clone(),
        })
    }
}

impl Verified {
    pub fn statement(&self) -> &Statement {
        &self.statement
    }

    pub fn key(&self) -> &Key {
        &self.key
    }

    pub fn signed(&self) -> &Signed {
        &self.signed
    }
}
