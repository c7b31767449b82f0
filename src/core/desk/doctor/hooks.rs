//! Whether the agents' hooks are in place, switched on, and really answer.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use super::{Check, DoctorEnvironment, Health, Next};
use crate::core::base::error::Result;
use crate::core::base::remedy::Remedy;
use crate::core::base::store::{Document, Project, ProjectPath, real};
use crate::core::base::{git, secrets, words};
use crate::core::desk::hook::{DOCTORS_COMMAND, DOCTORS_SESSION};
use crate::core::guard::agents::Agent;
use crate::core::guard::site::Site;

use crate::core::guard::install::{HookEntry, Settings};
use crate::core::guard::rules;
use crate::core::trust::OwnFiles;
use crate::platform;

const SAMPLE_LIMIT: Duration = Duration::from_secs(10);

/// One agent's hook, of a project or of the user.
struct Installation<'a> {
    owner: &'a Project,
    agent: Agent,
    around: &'a DoctorEnvironment,
}

/// The project's hooks and the user's.
pub(super) fn installed(project: &Project, around: &DoctorEnvironment) -> Check {
    let home = separate_home(project);
    let mut checks = Vec::new();
    for agent in Agent::ALL {
        let mut own = Vec::new();
        for owner in [project].into_iter().chain(&home) {
            let installation = Installation {
                owner,
                agent,
                around,
            };
            own.extend(
                installation
                    .check()
                    .unwrap_or_else(|error| Some(Check::could_not_tell(error))),
            );
        }
        if own.len() > 1 {
            let name = agent.name();
            own.push(Check::warn(
                format!("{name} has both your hook and this project's, and each will ask"),
                Next::by_hand(format!(
                    "run `rstackctl hook uninstall {name}` here, unless the project needs its own \
                     operators or signers"
                )),
            ));
        }
        checks.append(&mut own);
    }
    let Some(worst) = checks.iter().map(|check| check.health).max() else {
        return Check::ok(
            "none is installed; `rstackctl hook install --user` holds an agent's risky calls",
        );
    };
    checks.retain(|check| check.health == worst);
    let details = Vec::from_iter(checks.iter().map(|check| check.detail.as_str())).join("; ");
    if worst == Health::Ok {
        return Check::ok(format!(
            "{details}: each denied a sample call. Not seen from here: an agent's own options, \
             managed settings, and which folders it trusts"
        ));
    }
    Check {
        detail: details,
        ..checks.remove(0)
    }
}

/// The files that the project's hooks and the user's give to this option.
pub(super) fn files_named(project: &Project, option: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for owner in [project].into_iter().chain(&separate_home(project)) {
        files.extend(
            HookEntry::all(owner)
                .iter()
                .flat_map(|entry| entry.paths(option)),
        );
    }
    files.sort();
    files.dedup();
    files
}

/// The user's home, unless that is this very project.
fn separate_home(project: &Project) -> Option<Project> {
    if project.is_home() {
        None
    } else {
        project.home()
    }
}

impl Installation<'_> {
    /// Nothing, where there is no hook and none should be.
    fn check(&self) -> Result<Option<Check>> {
        let Self { owner, agent, .. } = *self;
        let name = format!(
            "{} hook for {}",
            if owner.is_home() { "your" } else { "the" },
            agent.name()
        );
        let reinstall = if owner.is_home() {
            Next::by_hand(format!(
                "run `rstackctl hook install --user {}`",
                agent.name()
            ))
        } else {
            Next::Run(Remedy::InstallHook {
                agent: agent.name(),
            })
        };
        let mut files = Vec::new();
        for path in Settings::paths(owner, agent) {
            // A damaged settings file is our concern only if it mentions rstack.
            if path
                .text()
                .is_ok_and(|text| text.is_some_and(|text| text.contains("rstack")))
            {
                files.push(Settings::read(agent, path)?);
            }
        }
        let Some(entry) = files.iter().find_map(HookEntry::in_settings) else {
            if rules::guard_marker(owner).exists()
                && files
                    .iter()
                    .any(|file| file.has_guard() && !file.guard_blocks())
            {
                return Ok(Some(Check::fail(
                    "RStack's guard lets destructive calls through, and the hook that took over from it is gone",
                    reinstall,
                )));
            }
            let was_installed = OwnFiles::new(owner)
                .journal()
                .is_ok_and(|journal| journal.hooks.contains(&agent.name()));
            return Ok(was_installed
                .then(|| Check::fail(format!("{name} was installed, and has gone"), reinstall)));
        };
        if let Some(fault) = self.fault(&entry) {
            return Ok(Some(Check::fail(format!("{name} {fault}"), reinstall)));
        }
        if let Some((file, switch)) = self.switched_off()? {
            return Ok(Some(Check::fail(
                format!("{file} switches off {name}"),
                Next::by_hand(format!("remove {switch} from it")),
            )));
        }
        Ok(Some(if files.iter().any(Settings::guard_blocks) {
            Check::warn(
                "RStack's guard blocks destructive calls, whatever is approved here",
                reinstall,
            )
        } else if self.lacks_trust(&entry) {
            Check::warn(
                format!("Codex has no record that you trust {name}, and skips it until you do"),
                Next::by_hand("trust it under /hooks in Codex"),
            )
        } else if !entry.runs_after_calls {
            Check::warn(
                format!(
                    "{name} does not run after a call, so `undo` cannot tell the agent's changes from yours"
                ),
                reinstall,
            )
        } else if !self.may_run(&entry) {
            Check::warn(
                format!("{name} was not tried, since its program is in the project"),
                reinstall,
            )
        } else {
            Check::ok(name)
        }))
    }

    fn fault(&self, entry: &HookEntry) -> Option<String> {
        // Only `hook run` is tried, because another subcommand, such as `exec`, could start any
        // program.
        let program = match &entry.words[..] {
            [program, hook, run, ..] if hook == "hook" && run == "run" => program,
            _ => return Some("has a command that is not `rstackctl hook run`".to_owned()),
        };
        let is_pinned = if self.owner.is_home() {
            entry.has("--user")
        } else {
            entry
                .paths("-C")
                .iter()
                .any(|pinned| platform::lead_to_same(pinned, self.owner.root.as_path()))
        };
        if program.contains('/') && !platform::is_executable(Path::new(program)) {
            Some(format!(
                "runs {program}, which is not there, so every tool call is stopped"
            ))
        } else if !is_pinned && self.owner.is_home() {
            Some("lacks --user".to_owned())
        } else if !is_pinned {
            Some("is not pinned to this project".to_owned())
        } else if entry.has("--require-rules") && !rules::path(self.owner).exists() {
            Some(format!(
                "stops every call, since {} has gone",
                rules::path(self.owner)
            ))
        } else if !entry.is_intact
            && (entry.runs_after_calls || self.agent.protocol().plugin.is_none())
        {
            Some(format!(
                "has been edited in {}, and may let a call through when it fails or waits",
                entry.path
            ))
        } else if self.may_run(entry) {
            self.try_sample(entry)
                .unwrap_or_else(|error| Some(format!("could not be tried: {error}")))
        } else {
            None
        }
    }

    /// Whether the hook's command is safe to try. A program inside the project may have come with a
    /// clone.
    fn may_run(&self, entry: &HookEntry) -> bool {
        let program = Path::new(&entry.words[0]);
        let is_running = self
            .around
            .program
            .iter()
            .any(|own| platform::lead_to_same(own, program));
        self.owner.is_home()
            || is_running
            || (program.is_absolute()
                && program.ends_with("rstackctl")
                && !real(program).starts_with(real(self.owner.root.as_path())))
    }

    /// What is wrong with its answer to a call that it must deny.
    fn try_sample(&self, entry: &HookEntry) -> std::io::Result<Option<String>> {
        let [mut input, mut output] = [tempfile::tempfile()?, tempfile::tempfile()?];
        let sample = json!({
            "cwd": self.around.folder.to_string_lossy(),
            "session_id": DOCTORS_SESSION,
            "tool_name": "Bash",
            "tool_input": { "command": DOCTORS_COMMAND },
            "toolName": "bash",
            "toolArgs": { "command": DOCTORS_COMMAND },
        });
        write!(input, "{sample}")?;
        input.rewind()?;
        let plain = Vec::from_iter(entry.words.iter().map(|word| words::quoted(word))).join(" ");
        let mut shell = Command::new("/bin/sh");
        shell.args([
            "-c",
            if self.owner.is_home() {
                &entry.command
            } else {
                &plain
            },
        ]);
        shell
            .stdin(input)
            .stdout(output.try_clone()?)
            .stderr(output.try_clone()?);
        let status = platform::run_within(secrets::withhold_all(&mut shell), SAMPLE_LIMIT, None)?;
        output.rewind()?;
        let said = std::io::read_to_string(output)?;
        Ok(match status {
            None => Some("gave no answer to a sample call".to_owned()),
            Some(status) if !status.success() => Some(format!(
                "stops every call: {}",
                said.lines().next().unwrap_or("it failed")
            )),
            _ if said.contains(r#""deny""#) => None,
            _ => Some("let through a sample call that takes the hook out".to_owned()),
        })
    }

    /// The file, and the setting in it.
    fn switched_off(&self) -> Result<Option<(ProjectPath, &'static str)>> {
        let protocol = self.agent.protocol();
        let [of_user, of_project] = protocol.switch_files;
        let mut files = Vec::from_iter(self.user_folder().iter().flat_map(|folder| {
            of_user
                .iter()
                .map(|name| ProjectPath::anywhere(&folder.join(name)))
        }));
        for folder in [self.owner.root.as_path(), &self.around.folder]
            .into_iter()
            .chain(git::find_worktree_root(&self.around.folder))
        {
            let root = Project::at(folder, self.owner.env.clone()).root;
            files.extend(of_project.iter().map(|name| root.join(name)));
        }
        for file in files {
            if let Some(switch) = (protocol.switch)(&read_settings(&file)?) {
                return Ok(Some((file, switch)));
            }
        }
        Ok(None)
    }

    fn lacks_trust(&self, entry: &HookEntry) -> bool {
        let is_trusted = || {
            let settings = read_settings(&ProjectPath::anywhere(
                &self.user_folder()?.join("config.toml"),
            ))
            .ok()?;
            let is_ours = |key: &str| {
                key.split_once(":pre_tool_use").is_some_and(|(file, _)| {
                    platform::lead_to_same(file.as_ref(), entry.path.as_path())
                })
            };
            Some(
                settings["hooks"]["state"]
                    .as_object()?
                    .iter()
                    .any(|(key, state)| is_ours(key) && state["enabled"] != false),
            )
        };
        self.agent == Agent::Codex && is_trusted() != Some(true)
    }

    fn user_folder(&self) -> Option<PathBuf> {
        self.agent
            .user_folder(&Site::at(&self.around.folder, &self.owner.env))
    }
}

/// A file that is missing or empty sets nothing.
fn read_settings(file: &ProjectPath) -> Result<Value> {
    let Some(text) = file.text()?.filter(|text| !text.trim().is_empty()) else {
        return Ok(Value::Null);
    };
    if file.as_path().extension() == Some("toml".as_ref()) {
        return file.parse_toml(&text, &[]);
    }
    Document::with_comments(file, &text)?.value()
}
