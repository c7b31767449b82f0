//! Judging a coding agent's tool calls, and installing the hook that sees them.

pub mod agents;
mod context;
pub mod copies;
pub mod effects;
pub mod install;
pub mod judge;
pub mod log;
pub mod rules;

pub mod stakes;
