//! Finding the bridge, and what runs it, without ever asking `npx`.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Bridge;
use crate::core::base::error::{CockpitError, Result};
use crate::core::base::store::Project;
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
        let is_in_project_itself = is_in_project(&program);
        let program = script_behind_shim(&program).unwrap_or(program);
        let interpreter = calls_npx(&program).then(|| {
            let real = program.canonicalize().unwrap_or_else(|_| program.clone());
            let beside = real
                .ancestors()
                .map(|dir| dir.join("node_modules/.bin/tsx"))
                .filter(|tsx| platform::is_executable(tsx));
            beside
                .chain(self.on_path("tsx"))
                .find(|tsx| is_in_project_itself || !is_in_project(tsx))
        });
        Ok(Some(Bridge {
            is_in_project: is_in_project_itself || is_in_project(&program),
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
    let script = script_text(program);
    script.lines().enumerate().any(|(index, line)| {
        (index == 0 || !line.trim_start().starts_with('#'))
            && line
                .split(|c: char| !c.is_alphanumeric())
                .any(|word| word == "npx")
            && (index == 0 || line.contains("exec "))
    })
}

/// pnpm installs a shell script that ends in `exec npx tsx "$basedir/…" "$@"`. This is the file
/// that it would run.
fn script_behind_shim(shim: &Path) -> Option<PathBuf> {
    let script = script_text(shim);
    let (_, rest) = script
        .lines()
        .rfind(|line| line.contains("exec ") && line.contains("npx"))?
        .rsplit_once("\"$basedir/")?;
    shim.parent()?
        .join(rest.split_once('"')?.0)
        .canonicalize()
        .ok()
        .filter(|target| calls_npx(target))
}

/// The start of a program, if it is a script.
fn script_text(program: &Path) -> String {
    let mut start = Vec::new();
    let _ = File::open(program).and_then(|file| file.take(16 * 1024).read_to_end(&mut start));
    if start.starts_with(b"#!") {
        String::from_utf8_lossy(&start).into_owned()
    } else {
        String::new()
    }
}
