//! The options of `exec`.

use std::num::NonZeroU8;
use std::path::PathBuf;
use std::time::Duration;

use crate::commands::notify::WebhookOptions;
use crate::commands::options::{RemoteOption, SignersOption};
use crate::commands::{duration, examples, waiter};
use crate::core::base::error::Code;
use crate::core::calls::MAX_TITLE;
use crate::core::mask::{Masker, Syntax, is_secret_name};
use crate::ui::{CommandError, Result};

/// Run a command once a person has approved exactly that
///
/// This asks, waits, and on approval runs the command once, with its own streams, terminal, signals
/// and exit status. The request is bound to the arguments, the folder, the repository and its commit, and
/// each changed tracked file, --file, --attach and --env. Running the same
/// command again joins its open request, unless it gives another reason or title. Otherwise this exits 124 when the
/// wait runs out, 125 for any other refusal or error, and 126 or 127 as a shell does. All our own
/// output goes to stderr.
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "exec --title Production --file plan.out --attach plan.txt -- terraform apply plan.out",
    "exec --reason 'Release 1.4' --timeout 0 -- ./deploy.sh",
]))]
pub struct Args {
    /// Say why; the approver sees it
    #[arg(long, short = 'm', value_name = "TEXT", allow_hyphen_values = true)]
    pub(super) reason: Option<String>,
    /// Run only if this file is still as it was when the request was made
    #[arg(long = "file", value_name = "PATH", value_hint = clap::ValueHint::FilePath)]
    pub(super) files: Vec<PathBuf>,
    /// As --file, and send its text, up to 1 MiB, for the approver to read
    #[arg(long = "attach", value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    pub(super) attachments: Vec<PathBuf>,
    /// Show this variable's value, and run only with that; a secret is refused
    #[arg(long, value_name = "NAME", value_parser = variable)]
    pub(super) env: Vec<(String, Option<String>)>,
    /// Name the call; those of one title run one at a time, and none after a later one
    #[arg(long, value_name = "TEXT", value_parser = title, allow_hyphen_values = true)]
    pub(super) title: Option<String>,
    /// Post to the webhook of RSTACKCTL_WEBHOOK_URL on asking, and say there how it ended
    #[arg(long)]
    pub(super) notify: bool,
    #[command(flatten)]
    pub(super) webhook: WebhookOptions,
    /// Stop waiting after this long, and leave the request open; 0 asks without waiting
    #[arg(long, value_name = "D", value_parser = duration)]
    pub(super) timeout: Option<Duration>,
    /// How long the request and its answers last
    #[arg(long, value_name = "D", value_parser = duration, default_value = "12h")]
    pub(super) expires: Duration,
    /// Ask anew although the same call, or its title and commit, was rejected
    #[arg(long)]
    pub(super) again: bool,
    /// How many people must approve
    #[arg(long, value_name = "N", default_value = "1")]
    pub(super) approvals: NonZeroU8,
    /// Do not count this person's answer
    #[arg(long, value_name = "NAME", value_parser = name)]
    pub(super) not_by: Vec<String>,
    #[command(flatten)]
    pub(super) signers: SignersOption,
    #[command(flatten)]
    pub(super) remote: RemoteOption,
    /// Let the command inherit RSTACK_APPROVAL_SIGNING_KEY
    #[arg(long, overrides_with = "withhold_signing_key")]
    pub(super) pass_signing_key: bool,
    /// Keep that key from the command, which is the default
    #[arg(long, overrides_with = "pass_signing_key")]
    withhold_signing_key: bool,
    /// Show the call; ask nobody and run nothing
    #[arg(long)]
    pub(super) dry_run: bool,
    /// The command and its arguments
    #[arg(
        value_name = "CMD",
        required = true,
        trailing_var_arg = true,
        value_hint = clap::ValueHint::CommandWithArguments
    )]
    pub(super) command: Vec<String>,
}

impl Args {
    /// `--env` is for showing a value. A URL can be shown without its password, and a bare secret not at all.
    pub(super) fn check_variables(&self, masker: &Masker) -> Result<()> {
        for (name, value) in &self.env {
            let value = value.as_deref().unwrap_or_default();
            if is_secret_name(name)
                || (!value.contains("://") && masker.clone().mask(value, Syntax::Text) != value)
            {
                return Err(CommandError::new(
                    Code::Usage,
                    format!("--env {name} would show a secret to the approver"),
                )
                .hint("leave it out: the command still inherits the variable"));
            }
        }
        Ok(())
    }

    pub(super) fn check_expiry(&self) -> Result<()> {
        if self.expires.is_zero() || self.expires > waiter::LONGEST_WAIT {
            let message = "--expires must be more than nothing, and at most 366 days";
            return Err(CommandError::new(Code::Usage, message)
                .hint("give a length of time such as 30m or 2d"));
        }
        Ok(())
    }
}

fn name(text: &str) -> std::result::Result<String, &'static str> {
    if text.trim().is_empty() {
        Err("an empty name would exclude nobody")
    } else {
        Ok(text.to_owned())
    }
}

fn variable(name: &str) -> std::result::Result<(String, Option<String>), &'static str> {
    if name.is_empty() || name.contains(['=', '\0']) {
        return Err("give only the name, and set the variable before the command");
    }
    let value = std::env::var_os(name)
        .map(|value| value.into_string().map_err(|_| "its value is not UTF-8"))
        .transpose()?;
    Ok((name.to_owned(), value))
}

fn title(text: &str) -> std::result::Result<String, String> {
    if text.trim().is_empty() || text.chars().count() > MAX_TITLE {
        return Err(format!("use from 1 to {MAX_TITLE} characters"));
    }
    Ok(text.to_owned())
}
