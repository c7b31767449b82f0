//! The options that `hook install` writes into an agent's settings, and `hook run` reads.

use crate::commands::options::{RemoteOption, SignersOption};
use crate::commands::{duration, environment};
use crate::core::base::store::{Environment, Project};
use crate::core::desk::hook::Guard;
use crate::core::guard::agents::AGENT_TIMEOUT;
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args)]
pub struct HookOptions {
    /// Refuse a held call that has no answer after this long; the default is 10m
    #[arg(long, value_name = "D", value_parser = timeout)]
    pub timeout: Option<Duration>,
    /// Use these rules in place of your own, or the project's
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    pub rules: Option<PathBuf>,
    #[command(flatten)]
    pub signers: SignersOption,
    #[command(flatten)]
    pub remote: RemoteOption,
}

impl HookOptions {
    pub fn longest_wait(&self) -> Duration {
        self.timeout.unwrap_or(DEFAULT_TIMEOUT)
    }

    pub fn guard(&self, project: Option<Project>, env: Environment, is_user_level: bool) -> Guard {
        Guard {
            env,
            project,
            is_user_level,
            rules: self.rules.clone(),
            signers: self.signers.files(),
            is_remote: self.remote.typed().is_some(),
            program: environment::own_paths(),
        }
    }
}

pub(super) fn timeout(text: &str) -> std::result::Result<Duration, String> {
    let timeout = duration(text)?;
    if timeout.as_secs() > AGENT_TIMEOUT / 2 {
        return Err("use at most 12h: an agent that stops waiting first runs the tool".to_owned());
    }
    Ok(timeout)
}

/// Every agent that was tried waits this long for a hook.
pub(super) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);
