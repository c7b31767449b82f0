//! What can be wrong with one file.

use std::io;
use std::time::Duration;

use super::code::Code;
use super::location::Location;

#[derive(Debug, thiserror::Error)]
#[error("{location}: {fault}")]
pub struct FileError {
    pub location: Location,
    #[source]
    pub fault: Fault,
}

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("cannot {verb} it: {source}")]
    Io {
        verb: &'static str,
        source: io::Error,
    },
    #[error("bad JSON at column {}: {}", .0.column(), without_position(.0))]
    Json(#[source] serde_json::Error),
    #[error("is not valid {0}")]
    Encoding(&'static str),
    /// The file parses, but does not hold what it should.
    #[error("{0}")]
    Content(String),
    #[error("does not exist")]
    Missing,
    #[error("is not a regular file")]
    NotAFile,
    #[error("is a symlink, and nothing is written through one")]
    Symlink,
    #[error("starts with a byte-order mark, so RStack cannot read it")]
    ByteOrderMark,
    #[error("format version {0} needs a later release of rstackctl")]
    LaterFormat(u64),
    #[error(transparent)]
    TooLarge(SizeLimit),
    #[error("is still locked by {holder} after {waited:.1?}")]
    Locked { holder: String, waited: Duration },
    #[error("its lock was taken over, so it was not written")]
    LockLost,
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum SizeLimit {
    #[error("is over the limit of {0} MiB for a JSON file")]
    File(u64),
    #[error("a line is over the limit of {0} MiB")]
    Line(usize),
    #[error("is nested past the limit of {0} levels")]
    Depth(usize),
    #[error("is over the limit of {0} JSON values")]
    Values(usize),
    #[error("is over the limit of {0} JSON objects and arrays")]
    Containers(usize),
    #[error("is over the limit of {0} entries in its list")]
    Elements(usize),
    #[error("is over the limit of {0} lines")]
    Lines(usize),
    #[error("is over the limit of {0} MiB")]
    Log(u64),
    #[error("is over the limit of {0} lines that are not records")]
    BadLines(usize),
}

impl Fault {
    pub fn is_lack_of_space(&self) -> bool {
        use io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};

        matches!(
            self.io_kind(),
            Some(StorageFull | QuotaExceeded | FileTooLarge)
        )
    }

    pub(super) fn io_kind(&self) -> Option<io::ErrorKind> {
        match self {
            Self::Io { source, .. } => Some(source.kind()),
            _ => None,
        }
    }

    pub fn code(&self) -> Code {
        match self {
            Self::Io { .. } => Code::Io,
            Self::TooLarge(_) => Code::TooLarge,
            Self::Missing => Code::NotFound,
            Self::Locked { .. } | Self::LockLost => Code::Locked,
            _ => Code::Damaged,
        }
    }
}

/// The location has the line already.
fn without_position(error: &serde_json::Error) -> String {
    let position = format!(" at line {} column {}", error.line(), error.column());
    error.to_string().trim_end_matches(&position).to_owned()
}
