//! What a forced push would take from a remote, as far as the last fetch shows.

use std::collections::BTreeSet;

use super::git_call::GitCall;
use super::{Doubt, Loss, Measurer, Measuring, commits};
use crate::core::base::git::Checkout;
use crate::core::base::words;
use crate::core::gate::CommitAtStake;
use crate::core::shell::Command;

const OPTIONS: &str = "-f --force --force-with-lease --force-if-includes -u --set-upstream --no-verify -v \
     --verbose -d --delete";

/// One remote branch that a push would change.
struct Update<'a> {
    remote: &'a str,
    branch: String,
    /// What is pushed to the branch. It is empty for a deletion.
    source: &'a str,
    /// The refspec starts with `+`.
    has_plus: bool,
    /// The remote-tracking ref of the remote's default branch, if git knows it.
    default: Option<String>,
}

pub(super) fn measure_push(measurer: &Measurer, loss: &mut Loss, command: &Command) -> Measuring {
    let call = GitCall::new(measurer, command, OPTIONS)?;
    loss.side_effects.moves_head = true;
    let (remote, refspecs) = remote_and_refspecs(&call, command)?;
    for refspec in &refspecs {
        let update = Update::parse(&call.git, &remote, refspec)?;
        loss.context.extend([
            ("remote".to_owned(), remote.clone()),
            ("branch".to_owned(), update.branch.clone()),
        ]);
        update.measure(&call, command, loss)?;
    }
    if loss.warnings.is_empty() {
        loss.context.clear();
    }
    Ok(())
}

/// What the command names, or else what git would choose for the current branch.
fn remote_and_refspecs(call: &GitCall, command: &Command) -> Measuring<(String, Vec<String>)> {
    let git = &call.git;
    let usual = git
        .text(&[
            "rev-parse",
            "--quiet",
            "--verify",
            "--symbolic-full-name",
            "@{push}",
        ])
        .ok()
        .flatten()
        .unwrap_or_default();
    let usual = usual
        .strip_prefix("refs/remotes/")
        .and_then(|name| name.split_once('/'));
    let remote = command
        .operand(1)
        .or(usual.map(|(remote, _)| remote))
        .ok_or_else(|| Doubt::new("its branch has no remote that we can tell"))?;
    let has_own_rules = ["push", "mirror", "pushurl"]
        .iter()
        .any(|key| git.setting(&format!("remote.{remote}.{key}")).is_some());
    if has_own_rules || git.setting("push.default") == Some("matching") {
        return Err(Doubt(format!(
            "git's settings decide what is pushed to {remote}"
        )));
    }
    let mut refspecs: Vec<_> = call
        .operands
        .iter()
        .skip(1)
        .map(|word| word.text.clone())
        .collect();
    match usual {
        _ if !refspecs.is_empty() => {}
        Some((own, branch)) if own == remote => refspecs.push(format!("HEAD:{branch}")),
        _ => refspecs.push(current_branch(git)?),
    }
    Ok((remote.to_owned(), refspecs))
}

fn current_branch(git: &Checkout) -> Measuring<String> {
    git.branch().ok_or_else(|| Doubt::new("it is on no branch"))
}

impl<'a> Update<'a> {
    fn parse(git: &Checkout, remote: &'a str, refspec: &'a str) -> Measuring<Self> {
        let plain = refspec.trim_start_matches('+');
        let (source, branch) = match plain.split_once(':') {
            Some((source, branch)) => (source, branch.to_owned()),
            None if plain == "HEAD" => (plain, current_branch(git)?),
            // Under this setting, a bare name goes to its upstream branch.
            None if matches!(git.setting("push.default"), Some("upstream" | "tracking")) => {
                return Err(Doubt::new(
                    "git's settings decide which branch it is pushed to",
                ));
            }
            None => (plain, plain.to_owned()),
        };
        Ok(Self {
            remote,
            branch: branch.trim_start_matches("refs/heads/").to_owned(),
            source,
            has_plus: refspec.starts_with('+'),
            default: git.text(&[
                "symbolic-ref",
                "--quiet",
                &format!("refs/remotes/{remote}/HEAD"),
            ])?,
        })
    }

    fn measure(&self, call: &GitCall, command: &Command, loss: &mut Loss) -> Measuring {
        let Self { remote, branch, .. } = self;
        let tracking = format!("refs/remotes/{remote}/{branch}");
        let is_default = self.default.as_ref() == Some(&tracking);
        let place = format!(
            "{remote}/{branch}{}",
            if is_default {
                ", the default branch"
            } else {
                ""
            }
        );
        let deletes = self.source.is_empty() || command.has(&["-d", "--delete"]);
        if !deletes && !self.has_plus && !command.has(&["-f", "--force", "--force-with-lease"]) {
            loss.warnings.push(format!("Pushes to {place}"));
            return Ok(());
        }

        let theirs = call
            .git
            .commit(&tracking)?
            .ok_or_else(|| Doubt(format!("nothing has been fetched of {place}")))?;
        let kept = match (deletes, is_default) {
            (false, _) => Some(call.commit(self.source)?),
            (true, false) => self.default.clone(),
            (true, true) => None,
        };
        let dropped = commits::listed(&call.git, &theirs, kept.as_slice())?;
        let has_lease = self.has_lease(command);
        if has_lease && !deletes && !is_default && are_users_own(&call.git, &dropped) {
            let unknown = || {
                Doubt(format!(
                    "the default branch of {remote} is not known; `git remote set-head {remote} --auto` finds it"
                ))
            };
            return self.default.as_ref().map(drop).ok_or_else(unknown);
        }
        let verb = if deletes { "Deletes" } else { "Overwrites" };
        let unseen = if has_lease {
            ""
        } else {
            ", and whatever was pushed since the last fetch"
        };
        loss.warnings.push(format!(
            "{verb} {place}, dropping {}{unseen}",
            describe(&dropped)
        ));
        if !dropped.is_empty() {
            loss.recovery_commands.push(call.command_line(&[
                "branch",
                &format!("recovered-{}", &theirs[..8]),
                &theirs,
            ]));
        }
        loss.commits.extend(dropped);
        Ok(())
    }

    /// Whether the push fails if the branch has moved since the last fetch. A lease that names a commit or another branch does not count.
    fn has_lease(&self, command: &Command) -> bool {
        let leases = Vec::from_iter(
            command
                .arguments
                .options
                .iter()
                .filter(|option| option.name == "--force-with-lease"),
        );
        let are_for_branch = leases.iter().all(|lease| {
            lease
                .value
                .as_ref()
                .is_none_or(|value| value.text == self.branch)
        });
        !leases.is_empty() && are_for_branch && !self.has_plus && !command.has(&["-f", "--force"])
    }
}

fn are_users_own(git: &Checkout, dropped: &[CommitAtStake]) -> bool {
    let is_own = |commit: &CommitAtStake| {
        git.setting("user.email")
            .is_some_and(|own| own.eq_ignore_ascii_case(&commit.author))
    };
    dropped.len() < commits::MAX_LISTED && dropped.iter().all(is_own)
}

/// As in "2 commits by ada@example.com".
fn describe(dropped: &[CommitAtStake]) -> String {
    let authors = Vec::from_iter(BTreeSet::from_iter(
        dropped.iter().map(|commit| commit.author.as_str()),
    ));
    let by = if authors.is_empty() {
        String::new()
    } else {
        format!(" by {}", words::first_few(&authors, 3, ", "))
    };
    let at_least = if dropped.len() == commits::MAX_LISTED {
        "at least "
    } else {
        ""
    };
    format!("{at_least}{}{by}", words::count(dropped.len(), "commit"))
}
