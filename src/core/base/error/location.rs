//! Where in the project something is.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A file, relative to the project, and a line in it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Location {
    pub path: String,
    pub line: Option<usize>,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}, line {line}", self.path),
            None => f.write_str(&self.path),
        }
    }
}
