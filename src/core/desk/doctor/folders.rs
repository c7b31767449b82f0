//! Who owns and can write the project's folders. The owner of `runs/`, or else of `calls/`, is
//! taken to be the agent.

use std::path::{Path, PathBuf};

use super::{Check, Next, first_few};
use crate::core::base::error::Result;
use crate::core::base::store::{Project, ProjectPath};
use crate::platform::{self, Sharing};

/// Tokens hold only where the agent can neither write in `ctl/` nor put another folder in its
/// place.
pub(super) fn protection(project: &Project) -> Result<Check> {
    let ctl = project.state("ctl");
    let agent = agent(project)?;
    let inside = ctl
        .list(|_| true)?
        .into_iter()
        .map(|name| ctl.join(name).as_path().to_owned());
    let paths: Vec<_> = [ctl.as_path().to_owned()]
        .into_iter()
        .chain(inside)
        .collect();
    let stranger = Sharing {
        user: u32::MAX,
        group: u32::MAX,
        mode: 0,
    };
    if let Some(path) = paths.iter().find_map(|path| can_change(stranger, path)) {
        return Ok(Check::fail(
            format!(
                "every user can write {}, and so replace the operators",
                path.display()
            ),
            Next::by_hand("take that permission away with chmod o-w"),
        ));
    }
    Ok(
        match paths.iter().find_map(|path| can_change(agent, path)) {
            Some(path) => Check::warn(
                format!(
                    "the agent's user (uid {}) can also change {}: tokens and rules stop an \
                     agent's mistakes, but not one that rewrites them",
                    agent.user,
                    path.display()
                ),
                Next::by_hand(
                    "run agents as a user of their own, which owns only .rstack/runs and \
                     .rstack/calls; docs/security.md has the steps",
                ),
            ),
            None => Check::ok(format!(
                "the agent's user (uid {}) can change neither the operators nor the rules",
                agent.user
            )),
        },
    )
}

/// The first of this path and the folders above it that the owner of `who` can write, and so use to
/// replace it.
pub(super) fn can_change(who: Sharing, path: &Path) -> Option<PathBuf> {
    let spelt = std::path::absolute(path).ok()?;
    let real = path.canonicalize().unwrap_or(path.to_owned());
    let is_in_reach = |part: &&Path| {
        let Ok(sharing) = part.metadata().map(|found| Sharing::from_metadata(&found)) else {
            return false;
        };
        // In a sticky folder, only an entry's owner can rename it.
        let is_shielded = sharing.is_sticky() && *part != real && *part != spelt;
        who.user == 0 || sharing.user == who.user || (sharing.lets_write(who) && !is_shielded)
    };
    real.ancestors()
        .chain(spelt.ancestors())
        .find(is_in_reach)
        .map(Path::to_owned)
}

/// Whether the owner of `who` gets through to this file, and has this permission on it.
pub(super) fn can_use(who: Sharing, path: &Path, permission: u32) -> bool {
    let has = |path: &Path, permission| {
        path.metadata().is_ok_and(|found| {
            who.user == 0 || Sharing::from_metadata(&found).lets(who, permission)
        })
    };
    path.canonicalize().is_ok_and(|real| {
        has(&real, permission) && real.ancestors().skip(1).all(|folder| has(folder, 0o1))
    })
}

/// A file that another user left can lock the harness out, or us.
pub(super) fn ownership(project: &Project) -> Result<Check> {
    let agent = agent(project)?;
    let mut paths = vec![project.state("approvals.jsonl")];
    for id in project.run_ids()? {
        let dir = project.run_dir(&id);
        paths.extend(
            [
                "approvals.json",
                "decisions.json",
                "tasks.json",
                "events.jsonl",
            ]
            .map(|name| dir.join(name)),
        );
        paths.push(dir);
    }
    let mut closed_to_harness = Vec::new();
    let mut closed_to_us = Vec::new();
    for path in paths.iter().filter(|path| path.exists()) {
        if agent.user != 0 && !sharing(path)?.lets_write(agent) {
            closed_to_harness.push(path.to_string());
        }
        if platform::check_writable(path.as_path()).is_err() {
            closed_to_us.push(path.to_string());
        }
    }
    Ok(if !closed_to_harness.is_empty() {
        Check::fail(
            format!(
                "the agent's user (uid {}) cannot write {}",
                agent.user,
                first_few(&closed_to_harness)
            ),
            Next::by_hand("give them back with chown"),
        )
    } else if !closed_to_us.is_empty() {
        Check::warn(
            format!("you cannot write {}", first_few(&closed_to_us)),
            Next::by_hand("join their group, and let it write with chmod g+w"),
        )
    } else {
        Check::ok("both you and the harness can write the runs' records")
    })
}

pub(super) fn agent(project: &Project) -> Result<Sharing> {
    sharing(
        &["runs", "calls"]
            .map(|name| project.state(name))
            .into_iter()
            .find(ProjectPath::exists)
            .unwrap_or(project.root.clone()),
    )
}

fn sharing(path: &ProjectPath) -> Result<Sharing> {
    path.sharing().map_err(|error| path.io_error("read", error))
}
