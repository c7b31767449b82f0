//! Finding the bridge, and what runs it, without ever asking `npx`.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Bridge;
use crate::core::error::{CockpitError, Result};
use crate::core::store::Project;
use crate::platform;

const PROGRAM: &str = "rstack-bridge";

/// Where to look for the bridge, from the caller's environment.
#[derive(Clone, Debug, Default)]
pub struct BridgeSearch {
    /// `RSTACKCTL_BRIDGE`.
    pub named: Option<PathBuf>,
    pub path: Vec<PathBuf>,
}

impl BridgeSearch {
    /// The bridge that was named, else one on `PATH`, else the project's own copy.
    pub fn find(&self, project: &Project, limit: Duration) -> Result<Option<Bridge>> {
        let modules = project.root.as_path().join("node_modules");
        let is_in_project = |program: &Path| {
            let is_under = |real: PathBuf| {
                modules
                    .canonicalize()
                    .is_ok_and(|modules| real.starts_with(modules))
            };
            program.starts_with(&modules) || program.canonicalize().is_ok_and(is_under)
        };
        let program = match &self.named {
            Some(named) if platform::is_executable(named) => named.clone(),
            Some(named) => {
                return Err(CockpitError::NotAProgram(named.clone()).into());
            }
            None => {
                let installed = self
                    .on_path(PROGRAM)
                    .find(|program| !is_in_project(program));
                let Some(program) = installed.or_else(|| {
                    Some(modules.join(".bin").join(PROGRAM))
                        .filter(|own| platform::is_executable(own))
                }) else {
                    return Ok(None);
                };
                program
            }
        };
        let interpreter = calls_npx(&program).then(|| {
            let real = program.canonicalize().unwrap_or_else(|_| program.clone());
            let beside = real
                .ancestors()
                .map(|dir| dir.join("node_modules/.bin/tsx"))
                .filter(|tsx| platform::is_executable(tsx));
            beside
                .chain(self.on_path("tsx"))
                .find(|tsx| is_in_project(&program) || !is_in_project(tsx))
        });
        Ok(Some(Bridge {
            is_in_project: is_in_project(&program),
            interpreter: interpreter.flatten(),
            program,
            limit,
        }))
    }

    /// A relative entry of `PATH` would find whatever an agent left in the working directory.
    fn on_path(&self, name: &str) -> impl Iterator<Item = PathBuf> {
        self.path
            .iter()
            .filter(|dir| dir.is_absolute())
            .map(move |dir| dir.join(name))
            .filter(|program| platform::is_executable(program))
    }
}

pub(super) fn calls_npx(program: &Path) -> bool {
    let mut start = Vec::new();
    let read = File::open(program).and_then(|file| file.take(200).read_to_end(&mut start));
    let start = String::from_utf8_lossy(&start);
    read.is_ok()
        && start
            .lines()
            .next()
            .is_some_and(|line| line.starts_with("#!") && line.contains("npx"))
}
