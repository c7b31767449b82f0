//! Who owns and can write the project's folders. The owner of `runs/` is taken to be the agent.

use std::path::Path;

use super::{Check, Next, first_few};
use crate::core::error::Result;
use crate::core::store::{Project, ProjectPath};
use crate::platform::{self, Sharing};

/// Tokens hold only where the agent can neither write in `ctl/` nor put another folder in its place.
pub(super) fn protection(project: &Project) -> Result<Check> {
    let (ctl, agent) = (project.state("ctl"), agent(project)?);
    let separate = || {
        Next::by_hand(
            "run agents as a user that owns only .rstack/runs, and make .rstack sticky or closed \
             to them; docs/security.md has the steps",
        )
    };
    let real = ctl
        .as_path()
        .canonicalize()
        .unwrap_or_else(|_| ctl.as_path().to_owned());
    let mut reach = None;
    let inside = ctl.list(|_| true)?.into_iter().map(|name| real.join(name));
    for path in real
        .ancestors()
        .chain(ctl.as_path().ancestors())
        .map(Path::to_owned)
        .chain(inside)
    {
        let Ok(found) = path.metadata() else {
            continue;
        };
        let (sharing, is_above) = (
            Sharing::of(&found),
            !path.starts_with(&real) && path != ctl.as_path(),
        );
        // In a sticky folder, only an entry's owner can rename it.
        let is_shielded = is_above && sharing.is_sticky();
        if sharing.lets_anyone_write() && !is_shielded {
            return Ok(Check::fail(
                format!(
                    "every user can write {}, and so replace the operators",
                    path.display()
                ),
                Next::by_hand("take that permission away with chmod o-w"),
            ));
        }
        if agent.user == 0
            || sharing.user == agent.user
            || (sharing.lets_write(agent) && !is_shielded)
        {
            reach.get_or_insert(path);
        }
    }
    Ok(match reach {
        Some(path) => Check::warn(
            format!(
                "the user that writes the runs (uid {}) can also change {}: tokens stop an \
                 agent's mistakes, but not one that rewrites the operators",
                agent.user,
                path.display()
            ),
            separate(),
        ),
        None => Check::ok(format!(
            "the user that writes the runs (uid {}) can neither write nor rename it",
            agent.user
        )),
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
    let (mut closed_to_harness, mut closed_to_us) = (Vec::new(), Vec::new());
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
                "the user that writes the runs (uid {}) cannot write {}",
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

fn agent(project: &Project) -> Result<Sharing> {
    let runs = project.state("runs");
    sharing(if runs.exists() { &runs } else { &project.root })
}

fn sharing(path: &ProjectPath) -> Result<Sharing> {
    path.sharing().map_err(|error| path.io_error("read", error))
}
