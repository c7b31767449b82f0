//! Judging a coding agent's tool calls, and installing the hook that sees them.

pub mod agents;
pub mod install;
pub mod rules;
pub mod shell;

pub mod effects;
mod pattern;
