//! Hold risky work until a person approves exactly that.
//!
//! The stable interface is the command line, with its exit codes and JSON. The library offers only
//! [`run`].

mod commands;
mod core;
mod platform;
#[cfg(test)]
mod seeded;
mod ui;

use std::process::ExitCode;

/// Run the command line that this process was started with, and give its exit code.
pub fn run() -> ExitCode {
    #[cfg(all(feature = "failpoints", debug_assertions))]
    let _fail_points = fail::FailScenario::setup();
    ExitCode::from(commands::run())
}
