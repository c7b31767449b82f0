//! Whether the signers file and the operator's SSH key are out of the agent's reach.

use std::path::PathBuf;

use super::folders::{agent, can_change, can_use};
use super::{Check, Next, hooks};
use crate::core::base::error::Result;
use crate::core::base::store::Project;
use crate::core::trust::signatures::{Signer, Signers};

const READ: u32 = 0o4;
const WRITE: u32 = 0o2;

pub(super) fn signers(project: &Project, named: Option<PathBuf>) -> Result<Check> {
    let agent = agent(project)?;
    let mut files = hooks::files_named(project, "--signers");
    files.extend(named);
    for file in &files {
        if let Some(skipped) = Signers::read(std::slice::from_ref(file), project.now())?
            .problems
            .iter()
            .next()
        {
            return Ok(Check::warn(
                skipped.to_string(),
                Next::by_hand("give that person a line with a key of their own"),
            ));
        }
        if let Some(path) = can_change(agent, file) {
            return Ok(Check::warn(
                format!(
                    "the agent's user (uid {}) can change {}, and so add a signer of its own",
                    agent.user,
                    path.display()
                ),
                Next::by_hand("keep the file where only the operators can write"),
            ));
        }
    }
    Ok(Check::ok(if files.is_empty() {
        "no signers file is named, so the operators' tokens and keys count".to_owned()
    } else {
        format!(
            "the agent's user (uid {}) cannot change the signers",
            agent.user
        )
    }))
}

pub(super) fn own_key(
    project: &Project,
    signer: Option<Signer>,
    socket: Option<PathBuf>,
) -> Result<Check> {
    let Some(signer) = signer else {
        return Ok(Check::ok("none is set"));
    };
    let agent = agent(project)?;
    let private = signer.file.map(|file| {
        if file.extension().is_some_and(|ending| ending == "pub") {
            file.with_extension("")
        } else {
            file
        }
    });
    let apart =
        || Next::by_hand("run agents as another user, or use a hardware key or `ssh-add -c`");
    Ok(
        match (
            private.filter(|file| can_use(agent, file, READ)),
            socket.filter(|socket| can_use(agent, socket, WRITE)),
        ) {
            (Some(file), _) => Check::warn(
                format!(
                    "the agent's user (uid {}) can read {}, and sign with it unless it has a \
                     passphrase",
                    agent.user,
                    file.display()
                ),
                apart(),
            ),
            (_, Some(_)) => Check::warn(
                format!(
                    "the agent's user (uid {}) can reach your ssh-agent, which signs with no \
                     prompt",
                    agent.user
                ),
                apart(),
            ),
            _ => Check::ok(format!(
                "the agent's user (uid {}) can reach neither it nor your ssh-agent",
                agent.user
            )),
        },
    )
}
