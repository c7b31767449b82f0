//! What can go wrong. Each error keeps its cause; the command layer adds the way out.

mod access;
mod call;
mod cockpit;
mod code;
mod file;
mod gate;
mod input;
mod location;
mod signature;

use std::sync::Arc;
use std::{fmt, io};

pub use access::AccessError;
pub use call::CallError;
pub use cockpit::CockpitError;
pub use code::Code;
pub use file::{Fault, FileError, SizeLimit};
pub use gate::GateError;
pub use input::InputError;
pub use location::Location;
pub use signature::SignatureError;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    File(#[from] Arc<FileError>),
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Access(#[from] AccessError),
    #[error(transparent)]
    Gate(#[from] GateError),
    #[error(transparent)]
    Call(#[from] CallError),
    #[error(transparent)]
    Signature(#[from] SignatureError),
    #[error("the remote {url} cannot be used: {why}")]
    Remote { url: String, why: String },
    /// The remote can be read, but refused a push. Trying again helps only if `is_passing`.
    #[error("the remote {url} refused our push: {why}")]
    Push {
        url: String,
        why: String,
        is_passing: bool,
    },
    #[error("git cannot read the checkout at {}: {why}", .folder.display())]
    Git {
        folder: std::path::PathBuf,
        why: String,
    },
    #[error(transparent)]
    Cockpit(#[from] CockpitError),
    /// What was confirmed is no longer what is on disk.
    #[error("{0} changed after it was read")]
    Changed(String),
    /// Something took effect before it happened, so it is no refusal.
    #[error("{effect}, but then: {source}")]
    After { effect: String, source: Box<Error> },
}

impl Error {
    pub fn changed(what: impl fmt::Display) -> Self {
        Self::Changed(what.to_string())
    }

    /// Say that `effect` stands although this went wrong afterwards.
    pub fn after(self, effect: impl fmt::Display) -> Self {
        Self::After {
            effect: effect.to_string(),
            source: Box::new(self),
        }
    }

    pub fn code(&self) -> Code {
        match self {
            Self::File(error) => error.fault.code(),
            Self::Input(error) => error.code(),
            Self::Access(error) => error.code(),
            Self::Gate(error) => error.code(),
            Self::Call(error) => error.code(),
            Self::Signature(error) => error.code(),
            Self::Remote { .. } | Self::Push { .. } => Code::Remote,
            Self::Git { .. } => Code::Io,
            Self::Cockpit(error) => error.code(),
            Self::Changed(_) => Code::Changed,
            Self::After { source, .. } => source.code(),
        }
    }

    pub fn is_partial(&self) -> bool {
        matches!(self, Self::After { .. })
    }

    pub fn is_later_format(&self) -> bool {
        self.file()
            .is_some_and(|file| matches!(file.fault, Fault::LaterFormat(_)))
    }

    pub fn is_permission_denied(&self) -> bool {
        self.file()
            .is_some_and(|file| file.fault.io_kind() == Some(io::ErrorKind::PermissionDenied))
    }

    pub fn is_lack_of_space(&self) -> bool {
        self.file()
            .is_some_and(|file| file.fault.is_lack_of_space())
    }

    /// The file at fault, if there is one.
    pub fn file(&self) -> Option<&FileError> {
        match self {
            Self::File(error) => Some(error),
            _ => None,
        }
    }

    /// The message, short enough for a log that anyone can cause to grow.
    pub fn summary(&self) -> String {
        let message = self.to_string();
        let words: Vec<_> = message.split_whitespace().collect();
        words.join(" ").chars().take(500).collect()
    }
}
