//! Posting one notice to a webhook. The URL is a secret, so no error message quotes it.

use super::message::Format;
use std::io::Read;
use std::time::Duration;

use clap::ValueEnum;
use secrecy::{ExposeSecret, SecretString};
use ureq::Proxy;
use ureq::http::Uri;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use super::Fault;
use super::{Notice, Undelivered, message};
use crate::commands::environment;
use crate::commands::listing::Origin;
use crate::core::base::error::Code;
use crate::core::base::js;
use crate::core::base::store::Place;
use crate::core::base::time::DAY;
use crate::core::calls::EvaluatedCall;
use crate::core::desk::inbox::Item;
use crate::core::desk::requests::Request;
use crate::ui::CommandLine;
use crate::ui::{CommandError, Globals, Result};

const JOB_LIMIT: Duration = Duration::from_secs(10);
const THROTTLED_TRIES: i64 = 4;
/// The longest that a job waits before one more try, in milliseconds.
const LONGEST_THROTTLE: i64 = 30_000;

#[derive(clap::Args)]
pub struct WebhookOptions {
    /// What the webhook takes; the default is slack
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Also send a call's command and stakes, with secrets masked; never a prompt or an attachment
    #[arg(long)]
    pub details: bool,
}

pub struct Webhook {
    pub url: SecretString,
    format: Format,
    sends_details: bool,
    agent: ureq::Agent,
}

impl WebhookOptions {
    /// The webhook that the environment names, if any.
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but builds far faster than aws-lc"
    )]
    pub fn webhook(&self) -> Result<Option<Webhook>> {
        let Some(url) = environment::webhook_url()? else {
            return Ok(None);
        };
        let misuse = |why: &str, hint: &str| CommandError::new(Code::Usage, why).hint(hint);
        let uri = url.expose_secret().parse::<Uri>().ok().filter(|uri| {
            matches!(uri.scheme_str(), Some("http" | "https")) && uri.host().is_some()
        });
        let uri = uri.ok_or_else(|| {
            misuse(
                "the webhook's URL is not an http or https URL",
                "check RSTACKCTL_WEBHOOK_URL_FILE, or RSTACKCTL_WEBHOOK_URL",
            )
        })?;
        let named = environment::text("RSTACKCTL_WEBHOOK_FORMAT")
            .map(|name| Format::from_str(&name, true))
            .transpose();
        let named = named.map_err(|_| {
            misuse(
                "RSTACKCTL_WEBHOOK_FORMAT names no format",
                "use slack, discord or text",
            )
        })?;
        if environment::path("SSL_CERT_FILE").is_some_and(|file| !file.is_file()) {
            return Err(misuse(
                "the file that SSL_CERT_FILE names does not exist",
                "correct it, or unset it",
            ));
        }
        let proxy = proxy_for(&uri).map_err(|_| {
            misuse(
                "the proxy in the environment is not a proxy's URL",
                "check HTTPS_PROXY, HTTP_PROXY and ALL_PROXY",
            )
        })?;
        // A redirected POST arrives as a GET, which would look delivered.
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(proxy);
        let agent = config
            .tls_config(
                TlsConfig::builder()
                    .root_certs(authorities())
                    .unversioned_rustls_crypto_provider(
                        rustls::crypto::ring::default_provider().into(),
                    )
                    .build(),
            )
            .build()
            .new_agent();
        Ok(Some(Webhook {
            url,
            format: self.format.or(named).unwrap_or(Format::Slack),
            sends_details: self.details,
            agent,
        }))
    }
}

impl Webhook {
    /// Post a notice of a request that `exec --notify` has just made.
    pub fn announce(
        &self,
        place: &Place,
        globals: Globals,
        call: &EvaluatedCall,
    ) -> std::result::Result<(), Undelivered> {
        let item = Item::from(Request::from(call.clone()));
        let notice = Notice {
            item: Origin::new(place.clone(), globals, false).offer(item.remedy.clone(), item),
            reminder: false,
            details: message::details(call, self.sends_details),
        };
        self.insist(&message::text(&notice, self.format))
    }

    /// Post how that request ended.
    pub fn report(
        &self,
        call: &EvaluatedCall,
        how: &str,
        show: &CommandLine,
    ) -> std::result::Result<(), Undelivered> {
        self.insist(&message::outcome(call, how, show, self.format))
    }

    /// A job has no later chance, so it waits a little for a webhook that throttles it.
    fn insist(&self, text: &str) -> std::result::Result<(), Undelivered> {
        for attempt in 1..THROTTLED_TRIES {
            match self.send(text, JOB_LIMIT) {
                Err(Undelivered {
                    fault: Fault::Throttled,
                    retry_after,
                    ..
                }) if retry_after <= Some(LONGEST_THROTTLE) => {
                    std::thread::sleep(Duration::from_millis(
                        retry_after.unwrap_or(1000 * attempt) as u64,
                    ));
                }
                sent => return sent,
            }
        }
        self.send(text, JOB_LIMIT)
    }

    pub(super) fn post(
        &self,
        notice: &Notice,
        limit: Duration,
    ) -> std::result::Result<(), Undelivered> {
        self.send(&message::text(notice, self.format), limit)
    }

    fn send(&self, text: &str, limit: Duration) -> std::result::Result<(), Undelivered> {
        let (kind, body) = match self.format {
            Format::Slack => (
                "application/json",
                serde_json::json!({ "text": text }).to_string(),
            ),
            Format::Discord => (
                "application/json",
                serde_json::json!({ "content": text, "allowed_mentions": { "parse": [] } })
                    .to_string(),
            ),
            Format::Text => ("text/plain; charset=utf-8", text.to_owned()),
        };
        let request = self
            .agent
            .post(self.url.expose_secret())
            .config()
            .timeout_global(Some(limit))
            .build();
        let mut response = request.content_type(kind).send(body).map_err(|error| {
            let cause = match error {
                ureq::Error::Timeout(_) => "it did not answer in time".to_owned(),
                ureq::Error::HostNotFound => "its host was not found".to_owned(),
                error if error.to_string().contains("certificate") => {
                    format!("{error}; SSL_CERT_FILE can name a private authority")
                }
                error => error.to_string(),
            };
            Undelivered {
                why: format!(
                    "the webhook could not be reached: {}",
                    self.without_url(&cause)
                ),
                retry_after: None,
                fault: Fault::Unreachable,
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
        let mut said = Vec::new();
        let _ = response
            .body_mut()
            .as_reader()
            .take(4096)
            .read_to_end(&mut said);
        let said = self.without_url(&String::from_utf8_lossy(&said));
        let reason = if said.is_empty() {
            said
        } else {
            format!(": {}", js::cut(&said, 200))
        };
        Err(Undelivered {
            why: format!("the webhook answered {status}{reason}"),
            retry_after,
            fault: match status.as_u16() {
                code if code == 429 || retry_after.is_some() => Fault::Throttled,
                401 | 403 | 404 | 410 => Fault::Gone,
                _ => Fault::Item,
            },
        })
    }

    /// The text on one line, with the webhook's URL taken out. A server's reply may repeat that
    /// URL.
    fn without_url(&self, text: &str) -> String {
        let mut text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        for part in self
            .url
            .expose_secret()
            .split(['/', '?', '&', '=', ':', '@'])
            .skip(1)
            .filter(|part| part.len() >= 4)
        {
            text = text.replace(part, "…");
        }
        text
    }
}

/// As curl chooses: by the URL's scheme, then `ALL_PROXY`, and none for a host in `NO_PROXY`.
fn proxy_for(uri: &Uri) -> std::result::Result<Option<Proxy>, ureq::Error> {
    let named = |name: &str| {
        environment::text(&format!("{name}_proxy"))
            .or_else(|| environment::text(&format!("{name}_proxy").to_uppercase()))
    };
    if Proxy::try_from_env().is_some_and(|any| any.is_no_proxy(uri)) {
        return Ok(None);
    }
    named(uri.scheme_str().unwrap_or_default())
        .or_else(|| named("all"))
        .map(|proxy| Proxy::new(&proxy))
        .transpose()
}

/// The certificate authorities to trust: the system's, or those in `SSL_CERT_FILE`. A bare
/// container has neither, and gets the built-in list.
fn authorities() -> RootCerts {
    let found = rustls_native_certs::load_native_certs().certs;
    if found.is_empty() {
        return RootCerts::WebPki;
    }
    RootCerts::new_with_certs(&Vec::from_iter(
        found
            .iter()
            .map(|found| Certificate::from_der(found).to_owned()),
    ))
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
