//! A loss as an approver reads it, and as an approval is bound to it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::{Loss, LostFile};
use crate::core::base::digest::Digest;
use crate::core::base::store::{ProjectPath, json, relative_path};
use crate::core::base::words::{count, first_few, size};
use crate::core::gate::{FileAtStake, FileState, Stakes};
use crate::core::mask::{Masker, Syntax, is_secret_file};
use crate::platform;

const FILES_LISTED: usize = 300;
/// Past this many stakes, an approval holds only while all of them stay the same.
const DIGESTS_KEPT: usize = 1000;

impl Loss {
    /// Paths are from `top`. The second value is for [`Scene::stake_digests`](crate::core::gate::Scene).
    pub fn describe(&self, top: Option<&Path>, keeps_copy: bool) -> (Stakes, BTreeSet<String>) {
        let mut files: Vec<_> = self
            .listed()
            .iter()
            .map(|(path, file)| {
                (
                    describe_file(path, *file, self.staged.contains(path), top),
                    *file,
                )
            })
            .collect();
        files.sort_by_key(|(file, _)| (file.is_saved, file.is_own, file.state));
        let mut stakes = Stakes {
            known: self.is_measured && self.doubts.is_empty(),
            summary: self.sentences(&files),
            doubts: self.doubts.iter().take(5).cloned().collect(),
            file_count: files.len(),
            files: files.into_iter().map(|(file, _)| file).collect(),
            bytes: self.bytes(),
            commits: self.commits.clone(),
            context: self.context.clone(),
            likely: self.guesses.keys().cloned().collect(),
            keeps_copy,
        };
        // The ways back name each staged version.
        let mut others = [&self.warnings[..], &self.recovery_commands].concat();
        // A digest of a secret file would let whoever reads the request try passwords against it.
        others.extend(
            self.files
                .iter()
                .filter(|(path, file)| file.is_pinned() && is_secret_file(path))
                .filter_map(|(path, _)| platform::change_mark(path)),
        );
        let stake_digests = stake_digests(&stakes, &others);
        stakes.files.truncate(FILES_LISTED);
        (stakes, stake_digests)
    }

    /// A repository's own files count as one.
    fn listed(&self) -> BTreeMap<PathBuf, LostFile> {
        let mut listed = BTreeMap::<PathBuf, LostFile>::new();
        for (path, file) in &self.files {
            let repository = path.ancestors().find(|folder| {
                folder.ends_with(".git") && self.files.contains_key(&folder.join("HEAD"))
            });
            listed
                .entry(repository.unwrap_or(path).to_owned())
                .and_modify(|whole| {
                    whole.bytes += file.bytes;
                    whole.is_saved &= file.is_saved;
                })
                .or_insert(*file);
        }
        listed
    }

    fn sentences(&self, files: &[(FileAtStake, LostFile)]) -> Vec<String> {
        let named = |is_wanted: &dyn Fn(&FileAtStake, &LostFile) -> bool| -> Vec<_> {
            files
                .iter()
                .filter(|(file, lost)| is_wanted(file, lost))
                .map(|(file, _)| file.path.as_str())
                .collect()
        };
        let is_repository = |file: &FileAtStake| Path::new(&file.path).ends_with(".git");
        let mut sentences = self.warnings.clone();
        for repository in named(&|file, lost| is_repository(file) && !lost.is_written) {
            sentences.push(format!(
                "Deletes the repository {repository}, with its history"
            ));
        }

        let others = named(&|file, lost| {
            file.state != FileState::Modified && !lost.is_written && !is_repository(file)
        });
        let bytes = files
            .iter()
            .filter(|(file, lost)| {
                file.state != FileState::Modified && !lost.is_written && !is_repository(file)
            })
            .map(|(_, lost)| lost.bytes)
            .sum();
        let deleted = format!(
            "Deletes {} that git does not have ({})",
            count(others.len(), "file"),
            size(bytes)
        );
        let edited = first_few(
            &named(&|file, lost| file.state == FileState::Modified && !lost.is_written),
            3,
            ", ",
        );
        match (others.is_empty(), edited.is_empty()) {
            (false, true) => sentences.push(deleted),
            (false, false) => sentences.push(format!("{deleted}, and your edits to {edited}")),
            (true, false) => sentences.push(format!("Discards your edits to {edited}")),
            (true, true) => {}
        }
        let written = named(&|_, lost| lost.is_written);
        if !written.is_empty() {
            sentences.push(format!("Changes {}", first_few(&written, 3, ", ")));
        }
        if !self.commits.is_empty() && !self.context.contains_key("remote") {
            sentences.push(format!(
                "Drops {} that no branch would hold",
                count(self.commits.len(), "commit")
            ));
        }
        sentences
    }
}

impl LostFile {
    /// Whether an approval holds only while its content stays the same.
    fn is_pinned(&self) -> bool {
        self.state == FileState::Modified || self.is_written
    }
}

fn describe_file(
    path: &Path,
    file: LostFile,
    loses_staged: bool,
    top: Option<&Path>,
) -> FileAtStake {
    let digest = || match path.read_link() {
        Ok(target) => Some(Digest::of(target.as_os_str().as_encoded_bytes())),
        Err(_) => ProjectPath::anywhere(path).sha256().ok()?,
    };
    let is_pinned = file.is_pinned() && !is_secret_file(path);
    FileAtStake {
        path: relative_path(path, top),
        state: file.state,
        sha256: is_pinned.then(digest).flatten(),
        is_saved: file.is_saved,
        is_own: file.is_own,
        loses_staged,
    }
}

fn stake_digests(stakes: &Stakes, warnings: &[String]) -> BTreeSet<String> {
    let mut stake_digests: BTreeSet<_> = warnings.iter().cloned().collect();
    stake_digests.extend(
        stakes
            .doubts
            .iter()
            .map(|doubt| Masker::default().mask(doubt, Syntax::Text)),
    );
    for file in &stakes.files {
        // A log that grows, or rolls over, must not ask again for ever.
        let top_folder = file.path.split_once('/').filter(|(top, _)| {
            file.state == FileState::Ignored && file.sha256.is_none() && !top.is_empty()
        });
        stake_digests.insert(top_folder.map_or_else(
            || json::compact(&(&file.path, file.state, file.sha256, file.is_saved)),
            |(top, _)| format!("{top}/"),
        ));
    }
    stake_digests.extend(stakes.commits.iter().map(|commit| commit.id.clone()));
    stake_digests.insert(json::compact(&stakes.context));
    if !stakes.keeps_copy && stakes.file_count > 0 {
        stake_digests.insert("no copy".to_owned());
    }
    if stake_digests.len() > DIGESTS_KEPT {
        stake_digests = [json::compact(&stake_digests)].into();
    }
    stake_digests
        .iter()
        .map(|stake| Digest::of(stake).to_string()[..20].to_owned())
        .collect()
}
