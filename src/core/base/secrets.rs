//! Keeping the operator's secrets from the programs that we start.

use std::process::Command;

/// Holds the URL that `--remote` was given with a login, so that no command line shows it.
pub const REMOTE_LOGIN: &str = "RSTACKCTL_REMOTE_LOGIN";
const CREDENTIALS: [&str; 7] = [
    REMOTE_LOGIN,
    "RSTACKCTL_SSH_KEY",
    "RSTACKCTL_WEBHOOK_URL",
    "RSTACKCTL_WEBHOOK_URL_FILE",
    "RSTACK_APPROVAL_TOKEN",
    "RSTACK_APPROVAL_TOKEN_FILE",
    "RSTACKCTL_PREVIOUS_SIGNING_KEY",
];

/// For a program that has no business with approvals.
pub fn withhold_all(command: &mut Command) -> &mut Command {
    withhold_credentials(command).env_remove("RSTACK_APPROVAL_SIGNING_KEY")
}

/// For RStack itself, which needs the signing key to judge a gate.
pub fn withhold_credentials(command: &mut Command) -> &mut Command {
    for name in CREDENTIALS {
        command.env_remove(name);
    }
    command
}
