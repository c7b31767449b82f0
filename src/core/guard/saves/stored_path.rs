//! A path as the store of save points writes it.

use std::path::PathBuf;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use serde::{Deserialize, Serialize};

use crate::platform;

const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');

/// An absolute path. It is stored percent-encoded, since a file's name need not be UTF-8.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct StoredPath(pub PathBuf);

impl From<String> for StoredPath {
    fn from(stored: String) -> Self {
        Self(platform::path_of(percent_decode_str(&stored).collect()))
    }
}

impl From<StoredPath> for String {
    fn from(path: StoredPath) -> Self {
        percent_encode(path.0.as_os_str().as_encoded_bytes(), ESCAPED).to_string()
    }
}
