//! The only code that touches `.rstack/`: paths, reading, locks and crash-safe writes.

mod edit;
mod ids;
pub mod json;
mod lines;
mod lock;
mod path;
mod project;
mod read;
mod write;

pub use edit::{At, Document};
pub use ids::{ArtifactName, RunId, Stage, TaskId};
pub use lines::Line;
pub use lock::{Lock, LockTiming};
pub use path::{Problem, ProblemKind, ProjectPath};
pub use project::{Environment, FORMAT_VERSION, FormatVersion, Project, known_projects};
pub use read::{Element, HOW_TO_SAVE, Stored, read_text};
pub use write::fail_point;
