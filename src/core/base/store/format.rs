//! The version of the format of our own files.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::path::ProjectPath;
use crate::core::base::error::{Fault, Result};

/// What we write. Every earlier version is read too.
const CURRENT: u64 = 4;

/// The `version` field of our own files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(into = "u64", try_from = "u64")]
pub struct FormatVersion;

impl FormatVersion {
    /// The version that this JSON object declares, if it is later than this release can read.
    pub fn later_in(text: &[u8]) -> Option<u64> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }

        let Versioned { version } = serde_json::from_slice(text).ok()?;
        (version > CURRENT).then_some(version)
    }
}

impl ProjectPath {
    /// Read one of rstackctl's own JSON files. A file in a later format is refused by its version,
    /// before it is parsed.
    pub fn read_versioned<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        let parse = |text: &str| match FormatVersion::later_in(text.as_bytes()) {
            Some(version) => Err(self.error(None, Fault::LaterFormat(version))),
            None => self.parse(text),
        };
        self.with_text(parse)
    }
}

impl From<FormatVersion> for u64 {
    fn from(_: FormatVersion) -> Self {
        CURRENT
    }
}

impl TryFrom<u64> for FormatVersion {
    type Error = &'static str;

    fn try_from(version: u64) -> std::result::Result<Self, Self::Error> {
        (1..=CURRENT)
            .contains(&version)
            .then_some(Self)
            .ok_or("not a known format version")
    }
}
