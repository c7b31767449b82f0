//! The digest that binds a request to the secrets that were masked in it.

use crate::core::base::digest::{Digest, SigningKey};
use serde::{Deserialize, Serialize};

/// Tells two calls apart that differ only under their masks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    /// The digest of the request's nonce, as a salt, followed by the unmasked work.
    digest: String,
    /// The asker's own key, if the digest is under that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) key_id: Option<String>,
}

impl Binding {
    pub(super) fn new(nonce: &str, work: &str, key: Option<&SigningKey>) -> Self {
        let salted = format!("{nonce}\n{work}");
        Self {
            digest: key.map_or_else(|| Digest::of(&salted).to_string(), |key| key.sign(&salted)),
            key_id: key.map(SigningKey::id),
        }
    }
}
