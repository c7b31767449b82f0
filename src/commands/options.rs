//! The options that several commands share, each with its default from the environment.

use std::path::PathBuf;

use super::environment;
use crate::core::base::time::Time;
use crate::core::trust::signatures::Signers;
use crate::ui::Result;

#[derive(clap::Args, Clone, Default, PartialEq)]
pub struct SignersOption {
    /// Count only signatures by the keys in this allowed_signers file
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    signers: Option<PathBuf>,
}

#[derive(clap::Args, Clone, Default, PartialEq)]
pub struct RemoteOption {
    /// Use the calls on this git remote, given by its name or URL
    #[arg(long, value_name = "REMOTE", global = true)]
    remote: Option<String>,
}

impl SignersOption {
    pub fn files(&self) -> Vec<PathBuf> {
        Vec::from_iter(
            self.signers
                .clone()
                .or_else(|| environment::path("RSTACKCTL_SIGNERS")),
        )
    }

    pub fn read(&self) -> Result<Option<Signers>> {
        Ok(Signers::read_all(&self.files(), Time::now())?)
    }
}

impl RemoteOption {
    pub fn typed(&self) -> Option<String> {
        self.remote
            .clone()
            .or_else(|| environment::text("RSTACKCTL_REMOTE"))
    }
}
