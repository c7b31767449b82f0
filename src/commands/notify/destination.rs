//! Handing one item to a command or a webhook.

use std::io::{self, Seek, Write};
use std::process::Command;
use std::time::Duration;

use secrecy::{ExposeSecret, SecretString};
use ureq::http::Uri;

use super::{Notice, message};
use crate::core::base::error::Code;
use crate::core::base::secrets;
use crate::core::base::store::json;
use crate::core::base::time::DAY;
use crate::platform;
use crate::ui::{CommandError, Result};

pub enum Destination {
    Command(String),
    Webhook(SecretString),
}

/// Why a delivery failed. It never holds the URL, or anything that the server sent back.
pub struct Undelivered {
    pub why: String,
    /// How many milliseconds the destination asked us to wait.
    pub retry_after: Option<i64>,
    /// The fault is the destination's, so the other items would fail too.
    pub is_down: bool,
}

impl Destination {
    pub fn webhook(url: SecretString) -> Result<Self> {
        let is_web =
            |uri: Uri| matches!(uri.scheme_str(), Some("http" | "https")) && uri.host().is_some();
        if !url.expose_secret().parse().is_ok_and(is_web) {
            return Err(CommandError::new(
                Code::Usage,
                "the webhook's URL is not an http or https URL",
            )
            .hint("check RSTACKCTL_WEBHOOK_URL_FILE, or RSTACKCTL_WEBHOOK_URL"));
        }
        Ok(Self::Webhook(url))
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Command(_) => "command",
            Self::Webhook(_) => "webhook",
        }
    }

    /// What tells it from any other.
    pub fn identity(&self) -> &str {
        match self {
            Self::Command(command) => command,
            Self::Webhook(url) => url.expose_secret(),
        }
    }

    pub fn deliver(
        &self,
        notice: &Notice,
        limit: Duration,
    ) -> std::result::Result<(), Undelivered> {
        match self {
            Self::Command(command) => run(command, notice, limit),
            Self::Webhook(url) => post(url, notice, limit),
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
        is_down: false,
    })
}

fn post(
    url: &SecretString,
    notice: &Notice,
    limit: Duration,
) -> std::result::Result<(), Undelivered> {
    // A redirected POST arrives as a GET, which would look delivered.
    let agent = ureq::Agent::config_builder()
        .timeout_global(Some(limit))
        .http_status_as_error(false)
        .max_redirects(0)
        .build()
        .new_agent();
    let body = serde_json::json!({ "text": message::text(notice) }).to_string();
    let response = agent
        .post(url.expose_secret())
        .content_type("application/json")
        .send(body)
        .map_err(|error| {
            let cause = match error {
                ureq::Error::Timeout(_) => "it did not answer in time".to_owned(),
                ureq::Error::HostNotFound => "its host was not found".to_owned(),
                ureq::Error::Io(error) => error.kind().to_string(),
                _ => "the connection failed".to_owned(),
            };
            Undelivered {
                why: format!("the webhook could not be reached: {cause}"),
                retry_after: None,
                is_down: true,
            }
        })?;
    let status = response.status();
    if status.is_success() {
        return Ok(());
    }
    let retry_after = response
        .headers()
        .get("retry-after")
        .and_then(|value| delay(value.to_str().ok()?));
    Err(Undelivered {
        why: format!("the webhook answered {status}"),
        retry_after,
        is_down: retry_after.is_some() || status.as_u16() == 429,
    })
}

/// `Retry-After` is seconds or a date. No answer silences us for more than a day.
fn delay(header: &str) -> Option<i64> {
    let milliseconds = match header.trim().parse::<f64>() {
        Ok(seconds) => (seconds * 1000.0) as i64,
        Err(_) => {
            jiff::fmt::rfc2822::parse(header)
                .ok()?
                .timestamp()
                .as_millisecond()
                - jiff::Timestamp::now().as_millisecond()
        }
    };
    Some(milliseconds.clamp(0, DAY))
}
