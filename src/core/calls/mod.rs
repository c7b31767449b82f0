//! Calls: one exact command or tool call that waits for a person, and then runs once.
//!
//! A call's request, and all that is noted of it afterwards, is one [`Thread`] in a [`Store`].
//! Whoever may ask can write the store, so a caller counts the answers under its own rule.

mod answering;
mod answers;
mod binding;
mod call;
mod command;
mod enforced;
mod judge;
mod list;
mod local;
mod look;
mod remote;
pub mod seal;
mod secrets;
mod store;
#[cfg(test)]
mod tests;
mod thread;
mod ticket;
mod tool_input;
mod weigh;
mod write;

pub use answering::{CallAnswering, Posted};
pub use answers::CallAnswer;
pub use call::{AskersWord, Attachment, Call, CallRequest, CallRule, MAX_TITLE, PinnedFile, Work};
pub use command::Invocation;
pub use enforced::{Enforced, Trust};
pub use judge::Judged;
pub use local::folder;
pub use look::Calls;
pub use store::Store;
pub use thread::{Ending, Note, Thread};
pub use ticket::{CallOptions, Progress, Ticket};

pub use write::CallWrite;

pub use tool_input::ToolInput;
pub use weigh::warnings;
