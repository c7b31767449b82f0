//! Save points. The hook takes one before and after each call that may write, and the difference is what the call did.
//!
//! A checkout has one [`listing::Listing`] of its files as they last were. A save point brings that up to date, and
//! copies whatever git could not bring back. Only the differences are logged, one [`SavedCall`] for each call.

mod change;
mod format_3;
mod history;
mod listing;
mod plan;
mod point;
mod prune;
mod refs;
mod restore;
mod scan;
mod store;
mod stored_path;
#[cfg(test)]
mod tests;
mod walk;

pub use change::{ChangeKind, FileChange, SavedCall, is_database};
pub use history::{History, Selection};
pub use listing::Ownership;
pub use plan::{FileAction, UndoOptions, UndoPlan};
pub use point::{CallStart, Reach};
pub use store::{SaveLimits, SaveStore};
