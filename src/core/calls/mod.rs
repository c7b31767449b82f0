//! Calls: one exact command or tool call that waits for a person, and then runs once.
//!
//! A call's request, and all that is noted of it afterwards, is one [`CallLog`] in a [`Store`].
//! Whoever may ask can write the store, so a caller counts the answers under its own rule.

mod answering;
mod answers;
mod binding;
mod call;
mod command;
mod counting;
mod enforced;
mod history;
mod hold;
mod judge;
mod line;
mod list;
mod local;
mod log;
mod pending;
mod place;
mod remote;
pub mod seal;
mod secrets;
mod store;
#[cfg(test)]
mod tests;
mod ticket;
mod tool_input;
mod write;

pub use answering::{CallAnswering, PostedAnswer};
pub use answers::CallAnswer;
pub use call::{AskersWord, Attachment, Call, CallRequest, CallRule, MAX_TITLE, PinnedFile, Work};
pub use command::Invocation;
pub use enforced::{EnforcedCall, Trust};
pub use hold::Hold;
pub use judge::EvaluatedCall;
pub use line::LineId;
pub use local::folder;
pub use log::{CallLog, Ending, Note};
pub use pending::{CallOptions, PendingCall, Progress};
pub use place::Calls;
pub use store::Store;
pub use ticket::Direction;

pub use write::CallWrite;

pub use counting::warnings;
pub use tool_input::ToolInput;
