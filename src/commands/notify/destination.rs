//! Handing one item to a command or a webhook.

use super::{Notice, Undelivered, Webhook};
use std::io::{self, Seek, Write};
use std::process::Command;
use std::time::Duration;

use secrecy::ExposeSecret;

use super::Fault;
use crate::core::base::secrets;
use crate::core::base::store::json;
use crate::platform;

pub enum Destination {
    Command(String),
    Webhook(Webhook),
}

impl Destination {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Command(_) => "command",
            Self::Webhook(_) => "webhook",
        }
    }

    /// The command or the URL, which tells this destination from any other.
    pub fn identity(&self) -> &str {
        match self {
            Self::Command(command) => command,
            Self::Webhook(webhook) => webhook.url.expose_secret(),
        }
    }

    pub fn deliver(
        &self,
        notice: &Notice,
        limit: Duration,
    ) -> std::result::Result<(), Undelivered> {
        match self {
            Self::Command(command) => run(command, notice, limit),
            Self::Webhook(webhook) => webhook.post(notice, limit),
        }
    }
}

fn run(command: &str, notice: &Notice, limit: Duration) -> std::result::Result<(), Undelivered> {
    let attempt = || {
        // A file, unlike a pipe, does not care whether the command reads it.
        let mut input = tempfile::tempfile()?;
        writeln!(input, "{}", json::compact(notice))?;
        input.rewind()?;
        let mut shell = Command::new("/bin/sh");
        shell
            .args(["-c", command])
            .stdin(input)
            .stdout(io::stderr());
        platform::run_within(secrets::withhold_all(&mut shell), limit, None)
    };
    let why = match attempt() {
        Ok(Some(status)) if status.success() => return Ok(()),
        Ok(Some(status)) => format!("the command ended with {status}"),
        Ok(None) => "the command ran out of time, and was stopped".to_owned(),
        Err(error) => format!("the command could not be run: {error}"),
    };
    Err(Undelivered {
        why,
        retry_after: None,
        fault: Fault::Item,
    })
}
