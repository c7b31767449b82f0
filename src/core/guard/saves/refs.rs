//! The part of a save point that is in git: `HEAD`, refs, stashes and staged versions, each by its id.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::stored_path::StoredPath;
use crate::core::base::digest::Fingerprint;
use crate::core::base::error::Result;
use crate::core::base::git::{self, Checkout};

use crate::core::guard::tracking::{Blob, Trackers};
use crate::platform::Stat;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct GitState {
    /// Differs after any change to the repository's refs, index or settings, so git need not run until then.
    pub mark: Option<Fingerprint>,
    /// The current branch, or `None` while `HEAD` is detached.
    branch: Option<String>,
    /// The commit of each branch and tag by its full name, and of each detached `HEAD` by its worktree's folder.
    refs: BTreeMap<String, String>,
    /// Each stash's commit and message, newest first.
    stashes: Vec<(String, String)>,
    /// The staged versions that differ from `HEAD`, by their paths in the checkout.
    staged: BTreeMap<StoredPath, Blob>,
}

/// What a call took from one checkout's repository.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GitChanges {
    top: StoredPath,
    /// The branch that `HEAD` left.
    left_branch: Option<String>,
    /// The earlier commit of each ref that was deleted, or was moved to a commit without it.
    refs: BTreeMap<String, String>,
    stashes: Vec<(String, String)>,
    staged: BTreeMap<StoredPath, Blob>,
    made_stash: bool,
}

/// What `undo` does in one repository.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GitPlan {
    top: StoredPath,
    /// The arguments of each git command that brings something back, with a description of that.
    pub steps: Vec<(Vec<String>, String)>,
    /// The commands that would move `HEAD` or a branch, which are left to the person.
    pub commands: Vec<String>,
    /// A description of each thing that cannot come back, because git has pruned it.
    pub pruned: Vec<String>,
}

/// See [`GitState::mark`].
pub(super) fn mark(top: &Path) -> Fingerprint {
    let common = git::repository(top);
    let mut files = vec![top.join(".git/index"), top.join(".git/HEAD")];
    files.extend(
        [
            "HEAD",
            "index",
            "config",
            "packed-refs",
            "info/exclude",
            "logs/refs/stash",
            "reftable/tables.list",
        ]
        .map(|name| common.join(name)),
    );
    for (folder, depth) in [
        ("refs/heads", usize::MAX),
        ("refs/tags", usize::MAX),
        ("worktrees", 2),
    ] {
        files.extend(
            WalkDir::new(common.join(folder))
                .max_depth(depth)
                .into_iter()
                .flatten()
                .filter(|entry| entry.file_type().is_file())
                .map(|entry| entry.into_path()),
        );
    }
    let stats = Vec::from_iter(
        files
            .iter()
            .map(|file| Some(Stat::from(&file.metadata().ok()?))),
    );
    Fingerprint::of(postcard::to_stdvec(&stats).expect("numbers serialise"))
}

impl GitState {
    /// A repository that is gone, or that git cannot read, has nothing.
    pub fn read(top: &Path, mark: Option<Fingerprint>, trackers: &Trackers) -> Self {
        let mut state = Self {
            mark,
            ..Self::default()
        };
        let (Ok(git), Ok(index)) = (trackers.git(top), trackers.index(top)) else {
            return state;
        };
        let lines = |arguments: &[&str]| git.text(arguments).ok().flatten().unwrap_or_default();
        for line in lines(&[
            "for-each-ref",
            "--format=%(objectname) %(HEAD)%(refname)",
            "refs/heads",
            "refs/tags",
            "refs/stash",
        ])
        .lines()
        {
            let Some((id, name)) = line.split_once(' ') else {
                continue;
            };
            if let Some(current) = name.strip_prefix("*refs/heads/") {
                state.branch = Some(current.to_owned());
            }
            state.refs.insert(name[1..].to_owned(), id.to_owned());
        }
        if state.refs.remove("refs/stash").is_some() {
            let stashes = lines(&[
                "log",
                "--walk-reflogs",
                "--format=%H %gs",
                "refs/stash",
                "--",
            ]);
            state.stashes = stashes
                .lines()
                .filter_map(|line| line.split_once(' '))
                .map(|(id, message)| (id.to_owned(), message.to_owned()))
                .collect();
        }
        if state.branch.is_none() || git::repository(top).join("worktrees").exists() {
            for worktree in lines(&["worktree", "list", "--porcelain"]).split("\n\n") {
                if let [folder, head, "detached", ..] = Vec::from_iter(worktree.lines())[..] {
                    state.refs.insert(
                        folder.to_owned(),
                        head.trim_start_matches("HEAD ").to_owned(),
                    );
                }
            }
        }
        state.staged = index
            .differing
            .keys()
            .filter_map(|name| Some((StoredPath(name.clone()), index.staged(name)?.clone())))
            .collect();
        state
    }
}

impl GitChanges {
    /// `None` if nothing was taken. A commit takes nothing, since it keeps both the earlier commit and what was staged.
    pub(super) fn between(
        top: &Path,
        before: &GitState,
        now: &GitState,
        trackers: &Trackers,
    ) -> Option<Self> {
        let git = trackers.git(top).ok();
        let is_kept_by = |old: &String, new: &String| {
            old == new
                || git.as_ref().is_some_and(|git| {
                    git.text(&["merge-base", "--is-ancestor", old, new])
                        .is_ok_and(|said| said.is_some())
                })
        };
        let index = trackers.index(top).ok();
        let is_committed = |name: &StoredPath, blob: &Blob| {
            index
                .as_ref()
                .is_some_and(|index| index.head(&name.0) == Some(blob))
        };
        let mut changes = Self {
            top: StoredPath(top.to_owned()),
            refs: before.refs.clone(),
            stashes: before.stashes.clone(),
            staged: before.staged.clone(),
            ..Self::default()
        };
        changes
            .refs
            .retain(|name, old| !now.refs.get(name).is_some_and(|new| is_kept_by(old, new)));
        changes.stashes.retain(|stash| !now.stashes.contains(stash));
        changes
            .staged
            .retain(|name, blob| now.staged.get(name) != Some(blob) && !is_committed(name, blob));
        changes.made_stash = before.mark.is_some()
            && now
                .stashes
                .iter()
                .any(|stash| !before.stashes.contains(stash));
        if before.branch != now.branch {
            changes.left_branch = before.branch.clone();
        }
        (changes
            != Self {
                top: changes.top.clone(),
                ..Self::default()
            })
        .then_some(changes)
    }

    pub(super) fn dropped_stash(&self) -> bool {
        !self.stashes.is_empty()
    }

    pub(super) fn made_stash(&self) -> bool {
        self.made_stash
    }

    /// Bring back what is still missing. Nothing that exists is moved, and a newer staged version stays.
    pub(super) fn plan(&self, checkout: &Path) -> GitPlan {
        // A removed worktree's refs are brought back through the rest of its repository.
        let is_own_checkout = self.top.0.join(".git").exists();
        let top = if is_own_checkout {
            &self.top.0
        } else {
            checkout
        };
        let trackers = Trackers::default();
        let now = GitState::read(top, None, &trackers);
        let mut plan = GitPlan {
            top: StoredPath(top.to_owned()),
            ..GitPlan::default()
        };
        for (name, id) in self
            .refs
            .iter()
            .filter(|(name, id)| now.refs.get(*name) != Some(id))
        {
            match (
                name.strip_prefix("refs/heads/"),
                now.refs.contains_key(name),
            ) {
                (_, false) if name.starts_with("refs/") => plan.add_step(
                    &trackers,
                    id,
                    &["update-ref", name, id, ""],
                    name.replace("refs/heads/", "the branch ")
                        .replace("refs/tags/", "the tag "),
                ),
                (Some(branch), _) if now.branch.as_deref() == Some(branch) => {
                    plan.add_command(&["reset", "--soft", id])
                }
                (Some(branch), _) => plan.add_command(&["branch", "-f", branch, id]),
                (None, _) => plan.add_command(&[
                    "branch",
                    &format!("recovered-{}", &id[..8.min(id.len())]),
                    id,
                ]),
            }
        }
        for (id, message) in self
            .stashes
            .iter()
            .rev()
            .filter(|(id, _)| !now.stashes.iter().any(|(own, _)| own == id))
        {
            plan.add_step(
                &trackers,
                id,
                &["stash", "store", "-m", message, id],
                format!("the stash \"{message}\""),
            );
        }
        // A nested clone that has gone comes back with its refs, as files.
        if !is_own_checkout {
            plan.pruned.clear();
            return plan;
        }
        for (StoredPath(name), Blob { mode, id }) in &self.staged {
            let Some(text) = name.to_str() else {
                continue;
            };
            let arguments = [
                "update-index",
                "--add",
                "--replace",
                "--cacheinfo",
                &format!("{mode},{id},{text}"),
            ];
            match now.staged.get(&StoredPath(name.clone())) {
                None => plan.add_step(
                    &trackers,
                    id,
                    &arguments,
                    format!("the staged version of {text}"),
                ),
                Some(newer) if newer.id != *id => plan.add_command(&arguments),
                Some(_) => {}
            }
        }
        if let Some(branch) = self
            .left_branch
            .as_ref()
            .filter(|branch| now.branch.as_ref() != Some(branch))
        {
            plan.add_command(&["switch", "--merge", branch]);
        }
        plan
    }
}

impl GitPlan {
    pub(super) fn apply(&self) -> Result<()> {
        if self.steps.is_empty() {
            return Ok(());
        }
        let git = Checkout::open(&self.top.0)?;
        for (arguments, _) in &self.steps {
            git.list(arguments)?;
        }
        Ok(())
    }

    fn add_step(&mut self, trackers: &Trackers, id: &str, arguments: &[&str], what: String) {
        if !matches!(
            trackers
                .git(&self.top.0)
                .and_then(|git| git.text(&["cat-file", "-e", id])),
            Ok(Some(_))
        ) {
            return self.pruned.push(what);
        }
        self.steps.push((
            arguments.iter().map(|word| (*word).to_owned()).collect(),
            what,
        ));
    }

    fn add_command(&mut self, arguments: &[&str]) {
        self.commands
            .push(git::command_line(&self.top.0, arguments));
    }
}
