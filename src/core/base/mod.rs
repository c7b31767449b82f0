//! Files, locks, digests, time, git and errors. Nothing here knows what a gate is.

pub mod digest;
pub mod error;
pub mod git;
pub mod js;
pub mod pattern;
pub mod remedy;
pub mod scratch;
pub mod secrets;
pub mod store;
pub mod time;
pub mod words;
