//! Finding the program that `exec` is given, and running it as a shell would.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::commands::environment;
use crate::commands::waiter::Waiter;
use crate::core::base::secrets;
use crate::core::calls::Ending;
use crate::platform::{self, Caught};

/// The program that `exec` will run. It is looked up before anyone is asked, so that the file which
/// runs is the file that was hashed.
pub struct Program {
    pub path: PathBuf,
}

pub struct Unusable {
    pub name: String,
    pub cause: std::io::Error,
}

impl Program {
    pub fn find(name: &str) -> Result<Self, Unusable> {
        let candidates = if name.contains('/') {
            vec![PathBuf::from(name)]
        } else {
            environment::search_path()
                .into_iter()
                .map(|folder| folder.join(name))
                .filter(|path| path.is_file())
                .collect()
        };
        let unusable = |cause| Unusable {
            name: name.to_owned(),
            cause,
        };
        match candidates.iter().find(|path| platform::is_executable(path)) {
            Some(path) => Ok(Self {
                path: std::path::absolute(path).map_err(unusable)?,
            }),
            None if candidates.iter().any(|path| path.exists()) => {
                Err(unusable(ErrorKind::PermissionDenied.into()))
            }
            None => Err(unusable(std::io::Error::new(
                ErrorKind::NotFound,
                "command not found",
            ))),
        }
    }

    pub fn name(&self) -> String {
        self.path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    }

    /// Whether the program is inside this folder, by its own path or by where its symlink leads.
    pub fn lies_in(&self, folder: &Path) -> bool {
        let Ok(folder) = folder.canonicalize() else {
            return false;
        };
        self.path.ancestors().take(2).any(|path| {
            path.canonicalize()
                .is_ok_and(|real| real.starts_with(&folder))
        })
    }

    pub fn run(
        &self,
        words: &[String],
        passes_signing_key: bool,
        waiter: &Waiter,
    ) -> Result<Ending, Unusable> {
        while let Some(caught) = waiter.caught(Some(Duration::ZERO)) {
            if let Caught::Signal { .. } = caught {
                return Ok(Ending::NotStarted);
            }
        }
        let unusable = |cause| Unusable {
            name: words[0].clone(),
            cause,
        };
        let start = |command: &mut Command| {
            if !passes_signing_key {
                secrets::withhold_all(command);
            }
            secrets::withhold_credentials(command)
                .args(&words[1..])
                .spawn()
        };
        let mut command = Command::new(&self.path);
        platform::set_own_name(&mut command, &words[0]);
        let mut child = match start(&mut command) {
            Err(error) if platform::is_unknown_format(&error) => {
                start(Command::new("/bin/sh").arg(&self.path))
            }
            started => started,
        }
        .map_err(unusable)?;
        loop {
            if let Some(status) = child.try_wait().map_err(unusable)? {
                return Ok(platform::killed_by(status)
                    .map_or(Ending::Exit(status.code().unwrap_or(1)), Ending::Signal));
            }
            if let Some(Caught::Signal {
                number,
                is_from_keyboard: false,
            }) = waiter.caught(None)
            {
                platform::send_signal(&child, number);
            }
        }
    }
}
