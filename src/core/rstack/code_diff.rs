//! How the work tree differs from a commit, or from the code as it was at an earlier answer.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::code::{PinnedFile, is_state};
use super::code::{folder_in, state_folders};
use super::content::{self, Difference, SHOWN_BYTES};
use crate::core::base::digest::Digest;
use crate::core::base::error::Result;
use crate::core::base::git::{self, Checkout};
use crate::core::base::pattern::fits;
use crate::core::base::store::{Project, ProjectPath};
use crate::core::mask;
use crate::core::mask::{Masker, Syntax, is_secret_file};
use crate::core::rstack::checkpoints::ChangeKind;
use crate::platform;
use crate::platform::Sharing;

/// How much of the changed files is read for a diff, in all.
const ROOM: u64 = 16 * SHOWN_BYTES;
pub const MAX_FILES: usize = 2000;
pub const PARTLY_MASKED: &str = "what looks like a secret in it is masked";
const GENERATED: &str = "*.lock package-lock.json pnpm-lock.yaml go.sum *.min.js *.min.css *.map";

/// What a changed file was before.
#[derive(Clone, PartialEq)]
pub enum Before {
    Absent,
    /// A blob of git's, with the file's mode then and now.
    Blob {
        id: String,
        modes: [String; 2],
    },
    /// Content that was in no commit, and of which we may have a copy.
    Kept(Digest),
    /// A submodule at this commit.
    Submodule(String),
}

/// The files outside the `state` folders that differ from a commit. With no commit, that is every file.
pub fn changed_files(
    git: &Checkout,
    commit: Option<&str>,
    state: &[PathBuf],
) -> Result<BTreeMap<PathBuf, Before>> {
    let base = match commit {
        Some(commit) => commit.to_owned(),
        None => git
            .text(&["hash-object", "-t", "tree", "--stdin"])?
            .unwrap_or_default(),
    };
    let (differing, listed) = rayon::join(
        || {
            git.list(&[
                "-c",
                "diff.autoRefreshIndex=true",
                "diff",
                "--raw",
                "-z",
                "--no-abbrev",
                "--no-renames",
                "--ignore-submodules=dirty",
                &base,
                "--",
            ])
        },
        || {
            git.list(&[
                "ls-files",
                "-z",
                "-v",
                "--stage",
                "--others",
                "--exclude-standard",
            ])
        },
    );
    let mut changed = BTreeMap::new();
    for pair in differing?.chunks_exact(2) {
        let fields = String::from_utf8_lossy(&pair[0][1..]);
        if let [mode, mode_now, id, ..] = Vec::from_iter(fields.split(' '))[..] {
            changed.insert(
                platform::path_of(pair[1].clone()),
                Before::new(mode, mode_now, id),
            );
        }
    }
    for line in listed? {
        if let Some(untracked) = line.strip_prefix(b"? ") {
            changed
                .entry(platform::path_of(untracked.to_vec()))
                .or_insert(Before::Absent);
        } else if let Some((path, before)) = unseen_change(git, &line)? {
            changed.entry(path).or_insert(before);
        }
    }
    changed.retain(|path, _| !is_state(path, state));
    Ok(changed)
}

/// A change that `git diff` does not report, given the file's line from `ls-files -v --stage`: one in a submodule's
/// own files, or one that skip-worktree or assume-unchanged hides.
fn unseen_change(git: &Checkout, line: &[u8]) -> Result<Option<(PathBuf, Before)>> {
    if line.starts_with(b"H 1") && !line.starts_with(b"H 160000") {
        return Ok(None);
    }
    let (fields, path) = git::split_entry(line);
    let [_, mode, id, _] = fields[..] else {
        return Ok(None);
    };
    let file = git.top.join(&path);
    let mut mode_now = mode;
    let has_changed = match file.symlink_metadata() {
        _ if mode == git::SUBMODULE => {
            git::find_worktree_root(&file) == Some(&file)
                && !changed_files(&Checkout::open(&file)?, Some(id), &[])?.is_empty()
        }
        Err(_) => !git.leaves_out(line),
        Ok(found) if !found.is_file() => true,
        Ok(found) => {
            if git.setting("core.filemode") != Some("false") {
                mode_now = if Sharing::from_metadata(&found).mode & 0o100 == 0 {
                    "100644"
                } else {
                    "100755"
                };
            }
            mode != mode_now
                || git.list(&["hash-object".as_ref(), "--".as_ref(), path.as_os_str()])?
                    != [id.as_bytes()]
        }
    };
    Ok(has_changed.then(|| (path, Before::new(mode, mode_now, id))))
}

impl Before {
    fn new(mode: &str, mode_now: &str, id: &str) -> Self {
        match mode {
            "000000" => Self::Absent,
            git::SUBMODULE => Self::Submodule(id.to_owned()),
            _ => Self::Blob {
                id: id.to_owned(),
                modes: [mode, mode_now].map(String::from),
            },
        }
    }
}

/// Each file's diff since a commit. The files of `uncommitted` are compared with what they held instead.
pub fn since(
    project: &Project,
    git: &Checkout,
    commit: Option<&str>,
    uncommitted: &[PinnedFile],
) -> Result<Vec<Difference>> {
    let is_submodule = !project.root.as_path().starts_with(&git.top);
    let state = state_folders(folder_in(project, git));
    let mut changed = changed_files(git, commit, if is_submodule { &[] } else { &state })?;
    for PinnedFile { path, sha256, .. } in uncommitted {
        if ProjectPath::anywhere(&git.top.join(path)).sha256().ok() == Some(*sha256) {
            changed.remove(Path::new(path));
        } else {
            changed.insert(path.into(), sha256.map_or(Before::Absent, Before::Kept));
        }
    }
    let mut diffs = Vec::new();
    let mut to_show = Vec::new();
    let mut room = ROOM;
    for (path, before) in changed {
        let file = git.top.join(&path);
        let now = file.symlink_metadata().ok();
        let change = ChangeKind::between(
            (before != Before::Absent).then_some(()),
            now.as_ref().map(drop),
        );
        if let Before::Submodule(id) = &before
            && let Some(inner) = of_submodule(project, &file, id).filter(|inner| !inner.is_empty())
        {
            diffs.extend(inner.into_iter().map(|diff| Difference {
                path: format!("{}/{}", path.display(), diff.path),
                ..diff
            }));
            continue;
        }
        let bytes = now.as_ref().map_or(0, |found| found.len());
        let why_not_shown =
            if now.is_some_and(|found| found.is_dir()) || matches!(before, Before::Submodule(_)) {
                Some("it is a folder or another repository")
            } else if bytes <= SHOWN_BYTES && (bytes > room || to_show.len() == MAX_FILES) {
                Some("too much has been shown already")
            } else {
                why_never_shown(&path, bytes)
            };
        let diff = Difference::unseen(
            &path.to_string_lossy(),
            change,
            why_not_shown.map(String::from),
        );
        if why_not_shown.is_some() {
            diffs.push(diff);
        } else {
            room -= bytes;
            to_show.push((diff, file, before));
        }
    }
    let blobs = read_blobs(git, to_show.iter().map(|(.., before)| before))?;
    diffs.par_extend(to_show.into_par_iter().filter_map(|(diff, file, before)| {
        let old = match &before {
            Before::Blob { id, .. } => blobs.get(id).cloned(),
            Before::Kept(digest) => project.answered_files().read(*digest).ok(),
            _ => Some(Vec::new()),
        };
        with_text(diff, &file, &before, old)
    }));
    diffs.sort_by(|one, other| one.path.cmp(&other.path));
    Ok(diffs)
}

pub fn why_never_shown(path: &Path, bytes: u64) -> Option<&'static str> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if is_secret_file(path) {
        Some("it may hold secrets")
    } else if GENERATED.split(' ').any(|pattern| fits(pattern, &name)) {
        Some("it is generated")
    } else if bytes > SHOWN_BYTES {
        Some("it is over 1 MiB")
    } else {
        None
    }
}

fn of_submodule(project: &Project, folder: &Path, commit: &str) -> Option<Vec<Difference>> {
    let git = Checkout::open(git::find_worktree_root(folder).filter(|top| *top == folder)?).ok()?;
    since(project, &git, Some(commit), &[]).ok()
}

/// The content of each earlier version that is small enough to show, by its id.
fn read_blobs<'a>(
    git: &Checkout,
    versions: impl Iterator<Item = &'a Before>,
) -> Result<BTreeMap<String, Vec<u8>>> {
    let mut ids = BTreeSet::new();
    for version in versions {
        if let Before::Blob { id, .. } = version {
            ids.insert(id.clone());
        }
    }
    let mut blobs = BTreeMap::new();
    let mut room = ROOM;
    git::cat_blobs(&git.top.join(".git"), &ids, |id, bytes, blob| {
        let mut content = Vec::new();
        if bytes <= SHOWN_BYTES.min(room) && blob.read_to_end(&mut content).is_ok() {
            room -= bytes;
            blobs.insert(id.to_owned(), content);
        }
        Ok(())
    })?;
    Ok(blobs)
}

/// Add a file's diff, or why it has none. Gives `None` if the file turns out to be as it was.
fn with_text(
    mut diff: Difference,
    file: &Path,
    before: &Before,
    old: Option<Vec<u8>>,
) -> Option<Difference> {
    let new = match file.read_link() {
        Ok(target) => Some(target.into_os_string().into_encoded_bytes()),
        Err(_) if diff.change == ChangeKind::Deleted => Some(Vec::new()),
        Err(_) if file.is_file() => std::fs::read(file).ok(),
        Err(_) => None,
    };
    let (Some(old), Some(new)) = (old, new) else {
        diff.note =
            Some("one of its versions is too large, was not kept, or cannot be read".to_owned());
        return Some(diff);
    };
    let mut header = String::new();
    if let Before::Blob {
        modes: [mode, mode_now],
        ..
    } = before
        && mode != mode_now
        && diff.change == ChangeKind::Changed
    {
        header = format!("old mode {mode}\nnew mode {mode_now}\n");
    } else if old == new && diff.change == ChangeKind::Changed {
        return None;
    }
    let is_same = old == new;
    let [Some(old), Some(mut new)] = [old, new].map(|bytes| {
        String::from_utf8(bytes)
            .ok()
            .filter(|text| !text.contains('\0'))
    }) else {
        diff.note = Some("it is binary".to_owned());
        return Some(diff);
    };
    let mut notes = Vec::from_iter(
        file.is_symlink()
            .then_some("it is a symlink, and this is its target"),
    );
    // Where git turns line feeds into CRLF on checkout, every line would otherwise differ.
    if !old.is_empty()
        && !old.contains('\r')
        && new.contains("\r\n")
        && new.replace("\r\n", "\n") != old
    {
        new = new.replace("\r\n", "\n");
        notes.push("its lines end in CRLF here, and did not before");
    }
    // Each version is masked whole, since a part of a key may not look like one.
    let [masked_old, masked_new] =
        [&old, &new].map(|text| Masker::default().mask(text, Syntax::Text));
    let name = |side: &str, is_absent: ChangeKind| {
        if diff.change == is_absent {
            "/dev/null".to_owned()
        } else {
            format!("{side}/{}", diff.path.escape_debug())
        }
    };
    let names = [name("a", ChangeKind::Added), name("b", ChangeKind::Deleted)];
    let (lines, note) = content::compare(&masked_old, &masked_new, [&names[0], &names[1]]);
    let lines = lines.unwrap_or_else(|| format!("--- {}\n+++ {}\n", names[0], names[1]));
    if (masked_old != old || masked_new != new)
        && (lines.contains(mask::START) || masked_old == masked_new)
    {
        notes.push(PARTLY_MASKED);
    }
    notes.extend(note.filter(|_| !is_same && masked_old != masked_new));
    diff.note = (!notes.is_empty()).then(|| notes.join("; "));
    diff.diff = Some(header + &lines);
    Some(diff)
}
