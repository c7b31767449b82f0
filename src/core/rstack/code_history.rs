//! Where a run's code stands in git, and what it was when we last saw it.
//!
//! RStack stores no commit. So our first journal entry in a run, and each answer, notes `HEAD` and what is uncommitted.

use std::collections::BTreeSet;
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use super::code::PinnedFile;
use super::code::{folder_in, state_folders};
use super::code_diff::{self, MAX_FILES};
use super::content::{self, Difference, SHOWN_BYTES};
use super::evidence::TaskReport;
use super::run::Run;
use crate::core::base::digest::Digest;
use crate::core::base::error::Result;
use crate::core::base::git::{self, Checkout};
use crate::core::base::store::normalise;
use crate::core::base::store::relative_path;
use crate::core::base::store::{ProjectPath, json};
use crate::core::trust::journal::seal::CodeSeal;

/// The most uncommitted files of which one entry keeps a copy.
const KEPT_FILES: usize = 200;

/// Where the code stands in git, and its diff. It is shown, and not pinned.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct CodeHistory {
    /// The short id and the subject of `HEAD`; null before the first commit.
    pub commit: Option<String>,
    /// How many files differ from that commit.
    pub uncommitted: usize,
    pub since: Since,
    /// The commit that the diff starts from; null if there was none.
    pub base: Option<String>,
    /// No journal entry noted the base, so it is the last commit that is dated before the run.
    pub base_is_inferred: bool,
    /// The files that differ from the base.
    pub changed: BTreeSet<String>,
    /// The changed files that no task's report names.
    pub unreported: BTreeSet<String>,
    /// The changed files that were uncommitted already when the run began.
    pub uncommitted_before: BTreeSet<String>,
    /// A unified diff from the base to the work tree.
    pub diff: String,
    /// The changed files that the diff leaves out, or masks a part of.
    pub not_shown: Vec<HiddenFile>,
    #[serde(skip)]
    pub files: Vec<Difference>,
}

/// What a diff of the code starts from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Since {
    RunStart,
    LastAnswer,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct HiddenFile {
    pub path: String,
    pub why: String,
}

impl CodeHistory {
    /// The code since an answer or, without one, since the run began. A project that is in no checkout has none.
    pub fn read(run: &Run, answer: Option<&CodeSeal>) -> Result<Option<Self>> {
        let Some(git) = checkout(run)? else {
            return Ok(None);
        };
        let head = git.commit("HEAD")?;
        // A commit that was noted may have been rewritten and pruned since.
        let exists = |seal: &&CodeSeal| {
            seal.commit == head
                || seal
                    .commit
                    .as_ref()
                    .is_none_or(|id| git.commit(id).is_ok_and(|found| found.is_some()))
        };
        let answer = answer.filter(exists);
        let first = run
            .journal_view()
            .ok()
            .and_then(|known| known.code.first())
            .map(|(_, seal)| seal);
        let noted = answer.or(first.filter(|seal| seal.is_before_work).filter(exists));
        let base = match noted {
            Some(seal) => seal.commit.clone(),
            None if head.is_some() => infer_base(run, &git)?,
            None => None,
        };
        let kept = noted
            .map(|seal| uncommitted_files(run, seal))
            .unwrap_or_default();
        // What was uncommitted before the run is released with it, so only a diff since an answer leaves that out.
        let starts_from = if answer.is_some() { &kept[..] } else { &[] };
        let files = code_diff::since(run.project, &git, base.as_deref(), starts_from)?;
        let changed = BTreeSet::from_iter(files.iter().map(|file| file.path.clone()));
        let uncommitted = if base == head && starts_from.is_empty() {
            changed.len()
        } else {
            code_diff::changed_files(
                &git,
                head.as_deref(),
                &state_folders(folder_in(run.project, &git)),
            )?
            .len()
        };
        let reported = reported_files(run, &git.top);
        let hidden = files.iter().filter(|file| {
            file.diff.is_none()
                || file
                    .note
                    .as_ref()
                    .is_some_and(|note| note.contains(code_diff::PARTLY_MASKED))
        });
        Ok(Some(Self {
            commit: git.text(&["log", "-1", "--format=%h %s"]).ok().flatten(),
            uncommitted,
            since: if answer.is_some() {
                Since::LastAnswer
            } else {
                Since::RunStart
            },
            base,
            base_is_inferred: noted.is_none(),
            unreported: changed.difference(&reported).cloned().collect(),
            uncommitted_before: kept
                .into_iter()
                .map(|file| file.path)
                .filter(|path| answer.is_none() && changed.contains(path))
                .collect(),
            changed,
            diff: files
                .iter()
                .filter_map(|file| file.diff.as_deref())
                .collect(),
            not_shown: hidden
                .map(|file| HiddenFile {
                    path: file.path.clone(),
                    why: file.note.clone().unwrap_or_default(),
                })
                .collect(),
            files,
        }))
    }

    /// How many lines the diff adds, and how many it removes.
    pub fn count_lines(&self) -> [usize; 2] {
        let mut counts = [0, 0];
        for diff in self.files.iter().filter_map(|file| file.diff.as_deref()) {
            for line in diff.lines().skip_while(|line| !line.starts_with("@@")) {
                counts[0] += usize::from(line.starts_with('+'));
                counts[1] += usize::from(line.starts_with('-'));
            }
        }
        counts
    }
}

/// Note the code as it is now, and keep what a later diff needs of the uncommitted files.
pub fn seal(run: &Run) -> Result<Option<CodeSeal>> {
    let Some(git) = checkout(run)? else {
        return Ok(None);
    };
    let commit = git.commit("HEAD")?;
    let changed = code_diff::changed_files(
        &git,
        commit.as_deref(),
        &state_folders(folder_in(run.project, &git)),
    )?;
    let mut files = Vec::new();
    // A file that is left out here is later compared with the commit, which can only show more.
    for path in changed.keys().take(MAX_FILES) {
        let file = ProjectPath::anywhere(&git.top.join(path));
        let bytes = file.as_path().metadata().map_or(0, |found| found.len());
        if file.as_path().is_symlink() || bytes > 16 * SHOWN_BYTES {
            continue;
        }
        let Ok(sha256) = file.sha256() else { continue };
        if let Some(sha256) = sha256
            && files.len() < KEPT_FILES
            && code_diff::why_never_shown(path, bytes).is_none()
        {
            // The agent may be writing the file. Without its copy, a later diff only names it.
            let _ = content::keep(
                run.project,
                &ProjectPath::root(git.top.clone(), run.project.env.lock_timing).join(path),
                sha256,
            );
        }
        files.push(PinnedFile {
            path: path.display().to_string(),
            sha256,
            instead: None,
        });
    }
    let list = json::compact(&files);
    run.project.answered_files().add_text(&list)?;
    Ok(Some(CodeSeal {
        commit,
        uncommitted: changed.len(),
        files: Digest::of(list),
        is_before_work: run
            .history()
            .is_ok_and(|history| history.tasks.values().all(|task| task.attempts == 0))
            && !run.readable_tasks().iter().any(|task| task.has_passed()),
    }))
}

/// The checkout that holds the project. One further up, such as one of dotfiles, may ignore the whole project.
fn checkout(run: &Run) -> Result<Option<Checkout>> {
    let root = run.project.root.as_path();
    let Some(top) = git::find_worktree_root(root) else {
        return Ok(None);
    };
    let git = Checkout::open(top)?;
    let is_ignored = top != root
        && git
            .list_in(
                root,
                &[
                    "ls-files",
                    "-z",
                    "--cached",
                    "--others",
                    "--exclude-standard",
                ],
                &[],
            )?
            .is_empty();
    Ok((!is_ignored).then_some(git))
}

/// The last commit on the branch's own line that is dated before the run.
fn infer_base(run: &Run, git: &Checkout) -> Result<Option<String>> {
    let Some(began) = run.manifest()?.created_at() else {
        return Ok(None);
    };
    let base = git.text(&[
        "rev-list",
        "-1",
        "--first-parent",
        &format!("--before={began}"),
        "HEAD",
    ])?;
    Ok(base.filter(|id| !id.is_empty()))
}

fn uncommitted_files(run: &Run, seal: &CodeSeal) -> Vec<PinnedFile> {
    let list = run.project.answered_files().text(seal.files);
    list.and_then(|list| json::parse(&list).ok())
        .unwrap_or_default()
}

/// The files that the tasks say they modified, relative to the top of the checkout.
fn reported_files(run: &Run, top: &Path) -> BTreeSet<String> {
    let mut reported = BTreeSet::new();
    for task in run.readable_tasks() {
        for path in TaskReport::read(run, task).files_modified {
            reported.insert(relative_path(
                &normalise(&run.project.root.as_path().join(path)),
                Some(top),
            ));
        }
    }
    reported
}
