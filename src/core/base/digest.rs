//! SHA-256, the signing key and random ids, all in lower-case hex.

use std::fmt;
use std::io::{self, BufRead, BufReader, Read, Write};

use hmac::{Hmac, KeyInit, Mac};
use schemars::JsonSchema;
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};
use subtle::ConstantTimeEq;

use crate::core::base::js;

/// A SHA-256 digest.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(into = "String", try_from = "String")]
#[schemars(with = "String", inline, description = "")]
pub struct Digest([u8; 32]);

impl Digest {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    pub fn finish(hasher: Sha256) -> Self {
        Self(hasher.finalize().into())
    }

    /// Whether stored text is this digest, spelt as RStack spells it.
    pub fn is(self, text: &str) -> bool {
        self.to_string() == text
    }
}

impl std::str::FromStr for Digest {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        hex::FromHex::from_hex(text)
            .map(Self)
            .map_err(|_| "a SHA-256 digest is 64 hex digits")
    }
}

impl TryFrom<String> for Digest {
    type Error = &'static str;
    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        hex::encode(digest.0)
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

/// The key shared with RStack. It does not print, and is wiped when dropped.
#[derive(Clone, Debug)]
pub struct SigningKey(SecretString);

impl SigningKey {
    /// A blank key means that signing is off.
    pub fn new(text: &str) -> Option<Self> {
        Some(js::trim(text))
            .filter(|key| !key.is_empty())
            .map(|key| Self(key.into()))
    }

    pub fn sign(&self, payload: &str) -> String {
        let key = self.0.expose_secret().as_bytes();
        let mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
        hex::encode(mac.chain_update(payload).finalize().into_bytes())
    }

    pub fn verifies(&self, payload: &str, signature: &str) -> bool {
        same_secret(&self.sign(payload), signature)
    }

    /// A public name for this key.
    pub fn id(&self) -> String {
        self.sign("rstackctl-key-id")[..16].to_owned()
    }
}

/// Equality in constant time.
pub fn same_secret(a: &str, b: &str) -> bool {
    a.as_bytes().ct_eq(b.as_bytes()).into()
}

/// 128 bits of a digest: what the journal keeps of a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Fingerprint([u8; 16]);

/// Stands for the digest or the fingerprint of a file that does not exist.
pub const ABSENT: &str = "absent";

impl Fingerprint {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(
            Digest::of(bytes).0[..16]
                .try_into()
                .expect("a digest is longer"),
        )
    }

    /// The same for every spelling of the same value.
    pub fn of_value(value: &serde_json::Value) -> Self {
        Self::of(js::canonical(value))
    }

    /// In hex and with a line feed, with no allocation, for sealing a long log.
    pub fn line(self) -> [u8; 33] {
        let mut line = [b'\n'; 33];
        hex::encode_to_slice(self.0, &mut line[..32]).expect("16 bytes are 32 digits");
        line
    }
}

impl TryFrom<String> for Fingerprint {
    type Error = hex::FromHexError;
    fn try_from(text: String) -> Result<Self, Self::Error> {
        hex::FromHex::from_hex(text).map(Self)
    }
}

impl From<Fingerprint> for String {
    fn from(fingerprint: Fingerprint) -> Self {
        hex::encode(fingerprint.0)
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

/// Stream `from` into `to`, and give the length and digest of what passed.
pub fn copy(from: impl Read, mut to: impl Write) -> io::Result<(u64, Digest)> {
    let mut from = BufReader::with_capacity(32 * 1024, from);
    let mut length = 0;
    let mut hasher = Sha256::new();
    loop {
        let bytes = from.fill_buf()?;
        let count = bytes.len();
        if count == 0 {
            return Ok((length, Digest::finish(hasher)));
        }
        hasher.update(bytes);
        to.write_all(bytes)?;
        from.consume(count);
        length += count as u64;
    }
}

pub fn random<const BYTES: usize>() -> String {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).expect("the operating system supplies random bytes");
    hex::encode(bytes)
}
