//! The commits that no ref would hold once the whole call has run.

use std::rc::Rc;

use super::git_call::GitCall;
use super::{Doubt, Loss, Measurer, Measuring};
use crate::core::base::error::Result;
use crate::core::base::git::{self, Checkout};
use crate::core::gate::CommitAtStake;
use crate::core::shell::{Command, is_among};

pub(super) const MAX_LISTED: usize = 200;

/// A ref that is moved or deleted.
pub(super) struct RefChange {
    git: Rc<Checkout>,
    /// In full. A stash goes by its commit.
    name: String,
    old: String,
    new: Option<String>,
    recovery_command: String,
}

/// Move this branch or, with none, `HEAD` itself.
pub(super) fn move_ref(
    call: &GitCall,
    loss: &mut Loss,
    branch: Option<&str>,
    target: &str,
) -> Measuring {
    let name = branch.map_or("HEAD".to_owned(), |branch| format!("refs/heads/{branch}"));
    if let Some(old) = call.git.commit(&name)? {
        let recovery_command =
            call.command_line(&["branch", &format!("recovered-{}", &old[..8]), &old]);
        loss.refs.push(RefChange {
            git: call.git.clone(),
            name,
            old,
            new: Some(target.to_owned()),
            recovery_command,
        });
    }
    Ok(())
}

pub(super) fn measure_branches(
    measurer: &Measurer,
    loss: &mut Loss,
    command: &Command,
) -> Measuring {
    let call = GitCall::new(measurer, command, "-d -D --delete -f --force")?;
    for branch in &call.operands {
        let name = format!("refs/heads/{}", branch.text);
        let old = call.commit(&name)?;
        let recovery_command = call.command_line(&["branch", &branch.text, &old]);
        loss.refs.push(RefChange {
            git: call.git.clone(),
            name,
            old,
            new: None,
            recovery_command,
        });
    }
    loss.side_effects.deletes_branches = true;
    Ok(())
}

pub(super) fn measure_stashes(
    measurer: &Measurer,
    loss: &mut Loss,
    command: &Command,
) -> Measuring {
    let call = GitCall::new(measurer, command, "")?;
    let all = stashes(&call.git)?;
    let number = command.operand(2).map_or(Some(0), |name| {
        name.trim_start_matches("stash@{")
            .trim_end_matches('}')
            .parse()
            .ok()
    });
    let dropped = match number.and_then(|number: usize| all.get(number..=number)) {
        _ if command.operand(1) == Some("clear") => &all[..],
        Some(one) => one,
        None => {
            return Err(Doubt::new(
                "there is no such stash, so we may have misread the command",
            ));
        }
    };
    for stash in dropped.iter().rev() {
        let recovery_command =
            call.command_line(&["stash", "store", "-m", &stash.subject, &stash.id]);
        loss.refs.push(RefChange {
            git: call.git.clone(),
            name: stash.id.clone(),
            old: stash.id.clone(),
            new: None,
            recovery_command,
        });
    }
    loss.side_effects.moves_head = true;
    Ok(())
}

/// Turn each command's changes to refs into the commits that it loses.
pub(super) fn add(losses: &mut [Loss], commands: &[&Command]) {
    let verbs = || {
        commands
            .iter()
            .filter(|command| command.program == "git")
            .filter_map(|command| Some((*command, command.operand(0)?)))
    };
    // These may move or prune the remote's branches.
    let pushes = verbs().any(|(_, verb)| is_among("push fetch pull remote", verb));
    let unfollowed = verbs().find(|(command, verb)| {
        *verb == "update-ref"
            || (is_among("tag branch", verb)
                && command.has(&["-f", "--force", "-M"])
                && !command.has(&["-D", "-d", "--delete"]))
            || (*verb == "tag" && command.has(&["-d", "--delete"]))
    });
    let all: Vec<_> = losses
        .iter_mut()
        .map(|loss| std::mem::take(&mut loss.refs))
        .collect();
    for (loss, own) in losses.iter_mut().zip(&all) {
        for change in own {
            if let Some((other, _)) =
                unfollowed.filter(|_| change.new.as_ref() != Some(&change.old))
            {
                loss.doubts.push(format!(
                    "`{}` may move a ref that holds its commits",
                    other.part
                ));
                super::add_new(
                    &mut loss.recovery_commands,
                    std::slice::from_ref(&change.recovery_command),
                );
            }
            match orphans(change, all.iter().flatten(), pushes) {
                Ok(commits) if commits.is_empty() => {}
                Ok(commits) => {
                    super::add_new(&mut loss.commits, &commits);
                    super::add_new(
                        &mut loss.recovery_commands,
                        std::slice::from_ref(&change.recovery_command),
                    );
                }
                Err(error) => loss.doubts.push(error.to_string()),
            }
        }
    }
}

fn orphans<'r>(
    change: &RefChange,
    all: impl Iterator<Item = &'r RefChange>,
    pushes: bool,
) -> Result<Vec<CommitAtStake>> {
    let git = &change.git;
    let all: Vec<_> = all
        .filter(|other| git::repository(&other.git.top) == git::repository(&git.top))
        .collect();
    let is_changed = |name: &str| all.iter().any(|other| other.name == name);
    let mut holders: Vec<_> = all.iter().filter_map(|other| other.new.clone()).collect();
    for line in git
        .text(&[
            "for-each-ref",
            "--format=%(objectname) %(refname) %(symref)",
        ])?
        .unwrap_or_default()
        .lines()
    {
        if let [id, name] = line.split_whitespace().collect::<Vec<_>>()[..]
            && !is_changed(name)
            && name != "refs/stash"
            && !(pushes && name.starts_with("refs/remotes/"))
        {
            holders.push(id.to_owned());
        }
    }
    holders.extend(
        stashes(git)?
            .into_iter()
            .map(|stash| stash.id)
            .filter(|id| !is_changed(id)),
    );
    let mut commits = listed(git, &change.old, &holders)?;
    // A stash keeps its index and its untracked files in commits of their own.
    if change.name == change.old {
        commits.retain(|commit| {
            !commit.subject.starts_with("index on ")
                && !commit.subject.starts_with("untracked files on ")
        });
    }
    Ok(commits)
}

/// The commits of `tip` that none of `holders` has, newest first.
pub(super) fn listed(git: &Checkout, tip: &str, holders: &[String]) -> Result<Vec<CommitAtStake>> {
    let input: String = holders.iter().map(|id| format!("^{id}\n")).collect();
    Ok(parse(git.list_in(
        &git.top,
        &[
            "log",
            "-z",
            FORMAT,
            &format!("--max-count={MAX_LISTED}"),
            tip,
            "--stdin",
            "--",
        ],
        input.as_bytes(),
    )?))
}

const FORMAT: &str = "--format=%H %ae %s";

fn stashes(git: &Checkout) -> Result<Vec<CommitAtStake>> {
    if git.commit("refs/stash")?.is_none() {
        return Ok(Vec::new());
    }
    Ok(parse(git.list(&[
        "log",
        "-z",
        FORMAT,
        "--walk-reflogs",
        "refs/stash",
        "--",
    ])?))
}

fn parse(lines: Vec<Vec<u8>>) -> Vec<CommitAtStake> {
    let commit = |line: &Vec<u8>| {
        let line = String::from_utf8_lossy(line);
        let mut parts = line
            .splitn(3, ' ')
            .map(|part| crate::core::base::js::cut(part, 120).to_owned());
        Some(CommitAtStake {
            id: parts.next()?,
            author: parts.next()?,
            subject: parts.next().unwrap_or_default(),
        })
    };
    lines.iter().filter_map(commit).collect()
}
