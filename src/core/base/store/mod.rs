//! The only code that touches `.rstack/`: paths, reading, locks and crash-safe writes.

mod append;
mod blobs;
mod edit;
mod format;
mod ids;
pub mod json;
mod lines;
mod lock;
mod path;
mod place;
mod problem;
mod project;
mod read;
pub mod remote;
mod rolling;
mod toml_mistake;
mod user;
mod write;

pub use self::path::LockTiming;
pub use blobs::BlobStore;
pub use edit::{At, Document};
pub use format::FormatVersion;
pub use ids::{ArtifactName, CallId, RunId, Stage, TaskId};
pub use lines::Line;
pub use lock::Lock;
pub use path::{ProjectPath, normalise, real, relative_path};
pub use problem::{Problem, ProblemKind, Problems, WithProblems};
pub use project::{Environment, Project, known_projects};
pub use read::Element;
pub use rolling::RollingLog;
pub use user::UserState;
pub use write::TEMPORARY;

pub use place::Place;
