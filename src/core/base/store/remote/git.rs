//! Running git in a scratch repository, within a time limit.

use std::fs::File;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::Address;
use crate::core::base::git;
use crate::core::base::scratch::Scratch;

/// These variables would point git at the user's checkout instead of the scratch repository.
const CHECKOUT_VARIABLES: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH",
];
const SETTINGS: [&str; 7] = [
    "core.hooksPath=/dev/null",
    "gc.auto=0",
    "maintenance.auto=false",
    "protocol.ext.allow=never",
    "protocol.version=2",
    "user.name=rstackctl",
    "user.email=rstackctl@invalid",
];

/// A credential helper that answers with the login in a URL.
const LOGIN_HELPER: &str = r#"!f() { printf 'url=%s\n' "$RSTACKCTL_GIT_LOGIN"; }; f"#;

pub(super) struct Git {
    address: Address,
    scratch: Scratch,
    limit: Duration,
}

impl Git {
    pub fn new(address: Address, limit: Duration) -> Result<Self, String> {
        let scratch =
            Scratch::new().map_err(|error| format!("cannot make a temporary folder: {error}"))?;

        let git = Self {
            address,
            scratch,
            limit,
        };
        git.run(
            &[
                "init",
                "--quiet",
                "--bare",
                "--template=",
                "--object-format=sha1",
            ],
            b"",
        )?;
        Ok(git)
    }

    pub fn folder(&self) -> &Path {
        self.scratch.path()
    }

    /// Run git, and give its output or the cause of its failure.
    pub fn run(&self, arguments: &[&str], input: &[u8]) -> Result<File, String> {
        let mut git = Command::new("git");
        for name in CHECKOUT_VARIABLES {
            git.env_remove(name);
        }
        git.arg("--git-dir")
            .arg(self.folder())
            .args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        // A value may be a credential, and any user can read a command line.
        let mut settings = self.address.settings.clone();
        let url = match self.address.login() {
            // Git would pass the login on in the command line of its helper for HTTP.
            Some(login) => {
                let key = format!(
                    "credential.{}.helper",
                    super::address::without_secrets(&login)
                );
                // An empty value drops the user's own helpers, which would store the login.
                settings.extend(["", LOGIN_HELPER].map(|helper| (key.clone(), helper.to_owned())));
                git.env("RSTACKCTL_GIT_LOGIN", login);
                self.address.public()
            }
            None => self.address.url.clone(),
        };
        settings.push(("remote.store.url".to_owned(), url));
        for (index, (key, value)) in settings.iter().enumerate() {
            git.arg(format!("--config-env={key}=RSTACKCTL_GIT_{index}"))
                .env(format!("RSTACKCTL_GIT_{index}"), value);
        }
        match git::run(git.args(arguments), input, self.limit) {
            Ok(output) if output.status.success() => Ok(output.stdout),
            Ok(output) => {
                Err(cause(&output.stderr).unwrap_or(format!("git ended with {}", output.status)))
            }
            Err(error) => Err(format!("git failed: {error}")),
        }
    }
}

fn cause(stderr: &str) -> Option<String> {
    let lines: Vec<_> = stderr
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with("To "))
        .take(2)
        .collect();
    (!lines.is_empty()).then(|| super::address::without_secrets(&lines.join("; ")))
}
