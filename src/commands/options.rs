//! The options that several commands share, each with its default from the environment.

use std::path::PathBuf;

use clap::ArgMatches;

use super::environment;
use crate::commands::context::Context;
use crate::core::base::secrets::REMOTE_LOGIN;
use crate::core::base::store::remote::without_secrets;
use crate::core::base::time::Time;
use crate::core::trust::signatures::Signers;
use crate::platform;
use crate::ui::Result;

#[derive(clap::Args, Clone, Default, PartialEq)]
pub struct SignersOption {
    /// Count only signatures by the keys in this allowed_signers file; repeat it to need approvals from each team
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    signers: Vec<PathBuf>,
}

#[derive(clap::Args, Clone, Default, PartialEq)]
pub struct RemoteOption {
    /// Use the calls on this git remote, given by its name or URL
    #[arg(long, value_name = "REMOTE", global = true)]
    remote: Option<String>,
}

impl SignersOption {
    pub fn files(&self) -> Vec<PathBuf> {
        if self.signers.is_empty() {
            Vec::from_iter(environment::path("RSTACKCTL_SIGNERS"))
        } else {
            self.signers.clone()
        }
    }

    pub fn read(&self, context: &Context) -> Result<Option<Signers>> {
        let signers = Signers::read(&self.files(), Time::now())?;
        for problem in signers.problems.iter() {
            context.ui.warn(problem.to_string());
        }
        Ok(signers.value)
    }
}

impl RemoteOption {
    pub fn new(remote: Option<String>) -> Self {
        Self { remote }
    }

    /// Whether `--remote` is on the command line, and not only in the environment.
    pub fn is_given(&self) -> bool {
        self.remote.is_some()
    }
    pub fn typed(&self) -> Option<String> {
        let with_login =
            environment::text(REMOTE_LOGIN).filter(|url| Some(without_secrets(url)) == self.remote);
        with_login
            .or(self.remote.clone())
            .or_else(|| environment::text("RSTACKCTL_REMOTE"))
    }
}

/// Any user can read a command line. So if `--remote` has a login, start again with that in the environment.
pub fn hide_remote_login(matches: &ArgMatches) {
    if let Some((_, inner)) = matches.subcommand() {
        return hide_remote_login(inner);
    }
    let Ok(Some(url)) = matches.try_get_one::<String>("remote") else {
        return;
    };
    let public = without_secrets(url);
    if public != *url
        && let Ok(program) = std::env::current_exe()
    {
        let mut words = Vec::from_iter(std::env::args_os());
        if let Some(word) = words
            .iter_mut()
            .find(|word| word.as_encoded_bytes().ends_with(url.as_bytes()))
        {
            *word = word.to_string_lossy().replace(url, &public).into();
            platform::replace_process(
                std::process::Command::new(program)
                    .args(&words[1..])
                    .env(REMOTE_LOGIN, url),
                &words[0],
            );
        }
    }
}
