//! `operators add`, `operators rotate` and `operators remove`

use std::io::Write;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use secrecy::{ExposeSecret, SecretString};
use serde::Serialize;

use crate::commands::consent::Consent;
use crate::commands::context::Context;
use crate::commands::perform::{Performed, Proposal, perform};
use crate::core::base::error::Code;
use crate::core::desk::enrolment::{
    Enrolled, Enrolment, EnrolmentDone, EnrolmentPlan, EnrolmentStep,
};
use crate::core::trust::signatures::Key;
use crate::platform;
use crate::ui::{CommandError, Page, Reply, Result, View};

#[derive(clap::Args)]
pub struct OperatorArgs {
    /// The operator's name, as the policy's list of managers spells it
    name: String,
    #[command(flatten)]
    consent: Consent,
}

#[derive(clap::Args, Default)]
pub struct CredentialArgs {
    /// Enrol this public key in place of a token; each of their changes is then signed
    #[arg(long, value_name = "FILE.pub", value_hint = clap::ValueHint::FilePath)]
    ssh_key: Option<PathBuf>,
    /// Write the token to this file, with mode 0600, and do not print it
    #[arg(
        long,
        value_name = "FILE",
        conflicts_with = "ssh_key",
        value_hint = clap::ValueHint::FilePath
    )]
    token_file: Option<PathBuf>,
}

#[derive(Serialize, JsonSchema)]
pub struct Enrolments {
    name: String,
    /// The new token, shown only this once. It is null after `remove`, with --ssh-key or
    /// --token-file, and in a dry run.
    token: Option<String>,
    token_file: Option<PathBuf>,
    /// The fingerprint of the key that was enrolled.
    ssh_key: Option<String>,
    operators: Vec<Enrolled>,
}

pub fn run(
    context: &Context,
    step: EnrolmentStep,
    args: OperatorArgs,
    CredentialArgs {
        ssh_key,
        token_file,
    }: CredentialArgs,
) -> Result<Reply> {
    let key = ssh_key.as_deref().map(Key::read).transpose()?;
    if let Some(file) = &token_file
        && (file.is_dir() || (step == EnrolmentStep::Add && file.symlink_metadata().is_ok()))
    {
        return Err(
            CommandError::new(Code::Usage, format!("{} exists already", file.display()))
                .hint("name a new file"),
        );
    }
    let view = |EnrolmentDone { token, operators }| Enrolments {
        name: args.name.clone(),
        token: token.map(|token| token.expose_secret().to_owned()),
        token_file: token_file.clone(),
        ssh_key: key.as_ref().map(Key::fingerprint),
        operators,
    };
    // The old token stays in its file for as long as it works.
    let draft = token_file
        .as_ref()
        .map(|file| file.with_added_extension("new"));
    let deliver = |done: EnrolmentDone| match (&draft, &done.token) {
        (Some(draft), Some(token)) => {
            write_private(draft, token).map_err(|error| format!("{}: {error}", draft.display()))
        }
        _ => context.reply_early(&Performed::new(done).reply(view)),
    };
    let enrolment = Enrolment {
        step,
        name: args.name.clone(),
        key: key.clone(),
        deliver: &deliver,
    };
    let performed = perform(context, &context.project()?, &enrolment, args.consent)?;
    if !performed.dry_run
        && let Some(draft) = &draft
        && let Some(file) = &token_file
    {
        std::fs::rename(draft, file).map_err(|error| {
            CommandError::new(
                Code::Io,
                format!(
                    "the new token works, but is still in {}: {error}",
                    draft.display()
                ),
            )
            .hint("move it yourself")
        })?;
    }
    Ok(performed.reply(view))
}

fn write_private(path: &Path, token: &SecretString) -> std::io::Result<()> {
    let _ = std::fs::remove_file(path);
    let mut file = platform::create_private(path)?;
    writeln!(file, "{}", token.expose_secret())?;
    file.sync_all()
}

impl Proposal<EnrolmentPlan> for Enrolment<'_> {
    fn describe(&self, EnrolmentPlan { name, is_first, .. }: &EnrolmentPlan, page: &mut Page) {
        let new = self
            .key
            .as_ref()
            .map_or("get a new token".to_owned(), |key| {
                format!("sign with the key {}", key.fingerprint())
            });
        page.line(&match self.step {
            EnrolmentStep::Add if *is_first => format!(
                "{name} will be the first operator, and {new}. From then on, every change needs \
                 an operator's token or key."
            ),
            EnrolmentStep::Add => {
                format!("{name} will {new}, and can then make changes in this project.")
            }
            EnrolmentStep::Rotate => {
                format!("{name} will {new}, and what they had will stop working.")
            }
            EnrolmentStep::Remove => format!(
                "The token or key of {name} will stop working. What they approved stands, except \
                 for a call that has yet to run."
            ),
        });
    }

    fn question(&self, EnrolmentPlan { name, .. }: &EnrolmentPlan) -> Option<String> {
        Some(match self.step {
            EnrolmentStep::Add => format!("Enrol {name}"),
            EnrolmentStep::Rotate => format!("Replace the token or key of {name}"),
            EnrolmentStep::Remove => format!("Remove {name}"),
        })
    }
}

impl View for Enrolments {
    /// The token stands alone, so that it can be sent to a file.
    fn render(&self, page: &mut Page) {
        page.line(&match (&self.token, &self.token_file, &self.ssh_key) {
            (Some(token), ..) => token.clone(),
            (_, Some(file), _) => format!("Wrote the token of {} to {}", self.name, file.display()),
            (.., Some(key)) => format!("{} now signs with {key}", self.name),
            _ => format!("Removed {}", self.name),
        });
    }

    fn advise(&self, page: &mut Page) {
        if self.token.is_some() {
            page.hint(&how_to_keep(&self.name));
        } else if self.token_file.is_some() {
            page.hint(
                "keep it where no agent can read it, and name it in RSTACK_APPROVAL_TOKEN_FILE",
            );
        } else if self.ssh_key.is_some() {
            page.hint("they name their key in RSTACKCTL_SSH_KEY, unless git signs with it already");
        }
    }
}

pub fn how_to_keep(name: &str) -> String {
    format!(
        "this is the token of {name}, shown only now; keep it where no agent can read it, and \
         name that file in RSTACK_APPROVAL_TOKEN_FILE"
    )
}
