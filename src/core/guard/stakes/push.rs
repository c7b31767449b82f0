//! What a forced push would take from a remote, as far as the last fetch shows.

use super::git_call::GitCall;
use super::{Doubt, Loss, Measurer, Measuring, commits};
use crate::core::base::words;
use crate::core::shell::Command;

const OPTIONS: &str = "-f --force --force-with-lease --force-if-includes -u --set-upstream --no-verify -v \
     --verbose -d --delete";

pub(super) fn of_push(measurer: &Measurer, loss: &mut Loss, command: &Command) -> Measuring {
    let call = GitCall::of(measurer, command, OPTIONS)?;
    loss.upset.moves_head = true;
    let git = &call.git;
    let current = || git.branch().ok_or_else(|| Doubt::new("it is on no branch"));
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
    match usual.filter(|(own, _)| *own == remote) {
        _ if !refspecs.is_empty() => {}
        Some((_, branch)) => refspecs.push(format!("HEAD:{branch}")),
        None => refspecs.push(current()?),
    }
    let default = git.text(&[
        "symbolic-ref",
        "--quiet",
        &format!("refs/remotes/{remote}/HEAD"),
    ])?;
    for refspec in &refspecs {
        let plain = refspec.trim_start_matches('+');
        let (source, branch) = match plain.split_once(':') {
            Some((source, branch)) => (source, branch.to_owned()),
            None if plain == "HEAD" => (plain, current()?),
            // Under that setting, a bare name goes to the branch that it follows.
            None if git
                .setting("push.default")
                .is_some_and(|how| how == "upstream" || how == "tracking") =>
            {
                return Err(Doubt::new(
                    "git's settings decide which branch it is pushed to",
                ));
            }
            None => (plain, plain.to_owned()),
        };
        let branch = branch.trim_start_matches("refs/heads/");
        let tracking = format!("refs/remotes/{remote}/{branch}");
        let is_default = default.as_ref() == Some(&tracking);
        let place = format!(
            "{remote}/{branch}{}",
            if is_default {
                ", the default branch"
            } else {
                ""
            }
        );
        loss.context.extend([
            ("remote".to_owned(), remote.to_owned()),
            ("branch".to_owned(), branch.to_owned()),
        ]);
        let deletes = source.is_empty() || command.has(&["-d", "--delete"]);
        let is_forced =
            refspec.starts_with('+') || command.has(&["-f", "--force", "--force-with-lease"]);
        if !deletes && !is_forced {
            loss.warnings.push(format!("Pushes to {place}"));
            continue;
        }
        let theirs = git
            .commit(&tracking)?
            .ok_or_else(|| Doubt(format!("nothing has been fetched of {place}")))?;
        let kept = if deletes {
            Vec::from_iter(default.clone().filter(|_| !is_default))
        } else {
            vec![call.commit(source)?]
        };
        let dropped = commits::listed(git, &theirs, &kept)?;
        let mut authors: Vec<_> = dropped
            .iter()
            .map(|commit| commit.author.as_str())
            .collect();
        authors.sort();
        authors.dedup();
        // A lease that names its own commit, or another branch, is not the one that we checked.
        let leases = command
            .arguments
            .options
            .iter()
            .filter(|option| option.name == "--force-with-lease");
        let has_lease = leases
            .map(|lease| {
                lease
                    .value
                    .as_ref()
                    .is_none_or(|value| value.text == branch)
            })
            .min()
            == Some(true)
            && !command.has(&["-f", "--force"])
            && !refspec.starts_with('+');
        let is_own = authors.iter().all(|author| {
            git.setting("user.email")
                .is_some_and(|own| own.eq_ignore_ascii_case(author))
        }) && dropped.len() < commits::MAX_LISTED;
        if has_lease && !deletes && !is_default && is_own {
            default.as_ref().ok_or_else(|| {
                Doubt(format!(
                    "the default branch of {remote} is not known; `git remote set-head {remote} \
                     --auto` finds it"
                ))
            })?;
            continue;
        }

        let by = if authors.is_empty() {
            String::new()
        } else {
            format!(" by {}", words::first_few(&authors, 3, ", "))
        };
        let unseen = if has_lease {
            ""
        } else {
            ", and whatever was pushed since the last fetch"
        };
        let verb = if deletes { "Deletes" } else { "Overwrites" };
        let at_least = if dropped.len() == commits::MAX_LISTED {
            "at least "
        } else {
            ""
        };
        loss.warnings.push(format!(
            "{verb} {place}, dropping {at_least}{}{by}{unseen}",
            words::count(dropped.len(), "commit")
        ));
        if !dropped.is_empty() {
            loss.ways_back.push(call.spell(&[
                "branch",
                &format!("recovered-{}", &theirs[..8]),
                &theirs,
            ]));
        }
        loss.commits.extend(dropped);
    }
    if loss.warnings.is_empty() {
        loss.context.clear();
    }
    Ok(())
}
