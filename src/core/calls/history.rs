//! What the caller's git says of a command's commit, beside the one that last ran in its line.

use super::call::AskersWord;
use super::line::{ANCESTOR_DIGITS, Deploy};
use super::ticket::Direction;
use crate::core::base::git::Checkout;
use crate::core::base::js;

const COMMITS_LISTED: usize = 50;
const ANCESTORS_KEPT: &str = "-200";

/// Add the commits since the latest deploy to `said`, and say which way the new one goes.
pub(super) fn compare(
    git: &Checkout,
    commit: Option<&String>,
    latest: &Deploy,
    said: &mut AskersWord,
) -> Direction {
    // A shallow clone can have both commits, and not what joins them.
    let is_joined = |id: &String| {
        !is_shallow(git) || matches!(git.text(&["merge-base", id, "HEAD"]), Ok(Some(_)))
    };
    let last_ran = latest
        .commit
        .as_ref()
        .and_then(|id| git.commit(id).ok()?)
        .filter(is_joined);
    let since = last_ran.as_ref().and_then(|id| {
        git.text(&[
            "log",
            "--left-right",
            "--format=%m %h %s",
            &format!("{id}...HEAD"),
            "--",
        ])
        .ok()?
    });
    let lines = Vec::from_iter(since.iter().flat_map(|text| text.lines()));
    said.last_ran = since.as_ref().and(last_ran);
    said.commits = lines
        .iter()
        .take(COMMITS_LISTED)
        .map(|line| js::cut(line.trim_start_matches("> "), 200).to_owned())
        .collect();
    said.commit_count = lines.len();
    match lines.iter().filter(|line| line.starts_with('<')).count() {
        _ if since.is_none() => latest
            .commits_after(commit)
            .map_or(Direction::Unknown, |commits| Direction::Back(Some(commits))),
        0 => Direction::Forward,
        commits => Direction::Back(Some(commits)),
    }
}

pub(super) fn is_shallow(git: &Checkout) -> bool {
    !matches!(git.text(&["rev-parse", "--is-shallow-repository"]), Ok(Some(answer)) if answer.trim() == "false")
}

pub(super) fn ancestors(git: &Checkout) -> Vec<String> {
    let listed = git
        .text(&[
            "rev-list",
            "--topo-order",
            "--skip=1",
            ANCESTORS_KEPT,
            "HEAD",
            "--",
        ])
        .ok()
        .flatten()
        .unwrap_or_default();
    listed
        .lines()
        .map(|id| js::cut(id, ANCESTOR_DIGITS).to_owned())
        .collect()
}
