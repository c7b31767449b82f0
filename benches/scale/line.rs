//! Taking a title's line after many deploys, and how often a job pushes.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use crate::calls::{write_closed_calls, write_closed_refs};
use crate::measure::{self, race};
use crate::{Project, report};

pub fn all() -> io::Result<()> {
    for is_remote in [false, true] {
        let [few, many] = [
            with_deploys(10, is_remote)?,
            with_deploys(10_000, is_remote)?,
        ];
        let [at_ten, ours] = race([&|| approved(&few, is_remote, &["true"]), &|| {
            approved(&many, is_remote, &["true"])
        }])?;
        let work = format!(
            "Taking a line {} after 10,000 deploys",
            if is_remote {
                "on a remote"
            } else {
                "in a project"
            }
        );
        report(
            &work,
            &format!(
                "{ours:.0} ms, {:.1} × that after ten ({at_ten:.0} ms)",
                ours / at_ten
            ),
            "2 ×",
            ours <= 2.0 * at_ten,
        )?;
    }
    pushes()
}

fn shell(project: &Project, script: &str) -> io::Result<()> {
    let mut shell = Command::new("sh");
    shell.args(["-ec", script]).current_dir(project.root());
    measure::time(vec![shell]).map(drop)
}

fn with_deploys(count: usize, is_remote: bool) -> io::Result<Project> {
    let project = Project::new(1, 200, 0)?;
    shell(
        &project,
        "ssh-keygen -q -t ed25519 -N '' -f key; echo \"ada $(cat key.pub)\" > signers",
    )?;
    if is_remote {
        write_closed_refs(&project.root().join("gates.git"), count)?;
        // A server packs its refs by itself, in `git gc`.
        shell(&project, "git -C gates.git pack-refs --all")?;
    } else {
        write_closed_calls(&project, count)?;
    }
    Ok(project)
}

fn command(project: &Project, is_remote: bool, arguments: &[&str]) -> Command {
    let mut command = project.command(arguments);
    command
        .current_dir(project.root())
        .env("RSTACKCTL_SIGNERS", "signers")
        .env("RSTACKCTL_SSH_KEY", "key")
        .env_remove("RSTACK_APPROVAL_TOKEN");
    command.envs(is_remote.then_some(("RSTACKCTL_REMOTE", Path::new("./gates.git"))));
    command
}

/// The command that runs a deploy which has just been approved.
fn approved(project: &Project, is_remote: bool, words: &[&str]) -> io::Result<Vec<Command>> {
    let exec = || {
        command(
            project,
            is_remote,
            &[
                &[
                    "exec",
                    "--json",
                    "--title",
                    "Production",
                    "--timeout",
                    "0",
                    "--",
                ],
                words,
            ]
            .concat(),
        )
    };
    let asked: serde_json::Value = serde_json::from_slice(&exec().output()?.stderr)?;
    measure::time(vec![command(
        project,
        is_remote,
        &[
            "approvals",
            "approve",
            asked["approval"]["ref"].as_str().unwrap_or_default(),
            "--yes",
        ],
    )])?;
    Ok(vec![exec()])
}

/// One job runs, and another waits for it, for three minutes.
fn pushes() -> io::Result<()> {
    let project = with_deploys(10, true)?;
    shell(
        &project,
        "mkdir -p gates.git/hooks; printf '#!/bin/sh\\necho $JOB >> ../pushes' > gates.git/hooks/pre-receive; chmod +x gates.git/hooks/*",
    )?;
    let mut running = approved(&project, true, &["sleep", "190"])?
        .remove(0)
        .env("JOB", "running")
        .stderr(Stdio::null())
        .spawn()?;
    thread::sleep(Duration::from_secs(2));
    approved(&project, true, &["true"])?;
    let mut waiting = command(
        &project,
        true,
        &["exec", "--title", "Production", "--", "true"],
    )
    .env("JOB", "waiting")
    .stderr(Stdio::null())
    .spawn()?;
    thread::sleep(Duration::from_secs(180));
    let pushes = fs::read_to_string(project.root().join("pushes"))?;
    let [of_running, of_waiting] = ["running", "waiting"].map(|job| pushes.matches(job).count());
    assert!(running.wait()?.success() && waiting.wait()?.success());
    report(
        "Pushes in a job's first three minutes",
        &format!("{of_running} by one that runs, and {of_waiting} by one that waits"),
        "2 a minute",
        of_running.max(of_waiting) <= 6,
    )
}
