//! Whether the agents' hooks are in place, and the rules do what they say.

use std::path::{Path, PathBuf};

use super::{Check, Next, first_few};
use crate::core::base::error::Result;
use crate::core::base::remedy::Remedy;
use crate::core::base::store::Project;
use crate::core::guard::agents::Agent;
use crate::core::guard::effects::Site;
use crate::core::guard::install::{OR_STOP, Settings};
use crate::core::guard::rules::{self, Rules};
use crate::core::guard::shell::{Arguments, Script};
use crate::core::trust::operators::Operators;
use crate::core::trust::signatures::Signers;
use crate::platform;

pub(super) fn installed(project: &Project) -> Result<Check> {
    let mut names = Vec::new();
    for agent in Agent::ALL {
        // Another tool's settings are no fault of ours, unless they name us.
        if !project
            .root
            .join(agent.dialect().settings_file)
            .text()
            .is_ok_and(|text| text.is_some_and(|text| text.contains("rstack")))
        {
            continue;
        }
        let settings = Settings::read(project, agent)?;
        let reinstall = Next::Run(Remedy::InstallHook {
            agent: agent.name(),
        });
        let Some(command) = settings.installed() else {
            if agent == Agent::Claude
                && settings.has_guard()
                && !settings.guard_blocks()
                && rules::guard_marker(project).exists()
            {
                return Ok(Check::fail(
                    "RStack's guard lets destructive calls through, and the hook that took over \
                     from it is gone",
                    reinstall,
                ));
            }
            continue;
        };
        if let Some(fault) = fault(project, agent, &settings, &command) {
            return Ok(Check::fail(
                format!("the hook for {} {fault}", agent.name()),
                reinstall,
            ));
        }
        if let Some(file) = switches_hooks_off(project, agent) {
            return Ok(Check::fail(
                format!("{file} switches all hooks off"),
                Next::by_hand("remove disableAllHooks from it"),
            ));
        }
        if settings.guard_blocks() {
            return Ok(Check::warn(
                "RStack's guard blocks destructive calls, whatever is approved here",
                reinstall,
            ));
        }
        names.push(agent.name());
    }
    Ok(if names.is_empty() {
        Check::ok("none is installed; `rstackctl hook install` holds an agent's risky calls")
    } else {
        Check::ok(format!(
            "installed for {}; whether the agent has been told to trust it cannot be seen from \
             here",
            names.join(", ")
        ))
    })
}

pub(super) fn rules(project: &Project) -> Result<Check> {
    let site = Site {
        root: project.root.as_path().to_owned(),
        home: None,
    };
    let mut all = vec![Rules::read(Some(project), None)?];
    for file in files_named(project, "--rules") {
        all.push(Rules::read(Some(project), Some(&file))?);
    }
    let correct = || Next::by_hand(format!("correct {}", rules::path(project)));
    let wrong: Vec<_> = all
        .iter()
        .flat_map(|rules| rules.wrong_examples(&site))
        .collect();
    if !wrong.is_empty() {
        return Ok(Check::fail(first_few(&wrong), correct()));
    }

    // Other checks report a list of people that cannot be read.
    let operators = Operators::read(project).unwrap_or_default();
    let files = files_named(project, "--signers");
    let signers: Vec<_> = files
        .iter()
        .filter_map(|file| Signers::read(file, project.now()).ok())
        .collect();
    let mut strangers = Vec::new();
    for (rule, name) in all.iter().flat_map(Rules::excluded) {
        if operators.position(name).is_none() && !signers.iter().any(|signers| signers.knows(name))
        {
            strangers.push(format!(
                "{rule} excludes `{name}`, and nobody who can answer has that name"
            ));
        }
    }
    Ok(if strangers.is_empty() {
        Check::ok("each rule bears out its examples")
    } else {
        Check::warn(first_few(&strangers), correct())
    })
}

/// The files that the installed hooks give to this option.
pub(super) fn files_named(project: &Project, option: &str) -> Vec<PathBuf> {
    let named = |agent| {
        let (_, arguments) = words_of(&Settings::read(project, agent).ok()?.installed()?)?;
        Some(PathBuf::from(
            &arguments
                .words
                .get(arguments.option(&[option])?.at + 1)?
                .text,
        ))
    };
    Agent::ALL.into_iter().filter_map(named).collect()
}

fn fault(project: &Project, agent: Agent, settings: &Settings, command: &str) -> Option<String> {
    let Some((program, arguments)) = words_of(command) else {
        return Some("has a command that cannot be read".to_owned());
    };
    let pinned = arguments
        .option(&["-C"])
        .and_then(|option| option.value.as_ref());
    let real = |path: &Path| path.canonicalize().ok();
    if program.contains('/') && !platform::is_executable(Path::new(&program)) {
        Some(format!(
            "runs {program}, which is not there, so every tool call is stopped"
        ))
    } else if pinned
        .is_none_or(|pinned| real(Path::new(&pinned.text)) != real(project.root.as_path()))
    {
        Some("is not pinned to this project".to_owned())
    } else if arguments.option(&["--require-rules"]).is_some() && !rules::path(project).exists() {
        Some(format!(
            "stops every call, since {} has gone",
            rules::path(project)
        ))
    } else if !settings.is_intact() || !command.ends_with(OR_STOP) {
        Some(format!(
            "has been edited in {}, and may let a call through when it fails or waits",
            agent.dialect().settings_file
        ))
    } else {
        None
    }
}

/// The program that an installed hook runs, and what it is given.
fn words_of(command: &str) -> Option<(String, Arguments)> {
    let hook = Script::read(command, Path::new("/"), None)
        .commands
        .into_iter()
        .find(|command| {
            command
                .arguments
                .operands()
                .next()
                .is_some_and(|word| word.text == "hook")
        })?;
    Some((hook.typed, hook.arguments))
}

fn switches_hooks_off(project: &Project, agent: Agent) -> Option<&'static str> {
    let is_off = |file: &&str| {
        project
            .root
            .join(file)
            .read_json::<serde_json::Value>()
            .is_ok_and(|stored| {
                stored.is_some_and(|stored| stored.value["disableAllHooks"] == true)
            })
    };
    if agent != Agent::Claude {
        return None;
    }
    [".claude/settings.local.json", ".claude/settings.json"]
        .into_iter()
        .find(is_off)
}
