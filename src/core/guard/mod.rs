//! Judging a coding agent's tool calls, and installing the hook that sees them.

pub mod agents;
mod context;
pub mod effects;
pub mod install;
pub mod judge;
pub mod log;
mod reach;
mod routine;
pub mod rules;
pub mod saves;
pub mod site;
mod tracking;

pub mod stakes;
#[cfg(test)]
mod tests;
