//! Making one folder hold exactly what another does, and swapping two folders.

use std::io;

use serde::{Deserialize, Serialize};

use super::tree::{Node, Tree};
use crate::core::base::digest::Digest;
use crate::core::base::error::{Error, Result};
use crate::core::base::store::{ProjectPath, TEMPORARY, json};
use crate::platform::{self, Sharing};

/// Two folders that are to change places.
pub(super) struct Swap {
    pub live: ProjectPath,
    pub other: ProjectPath,
}

/// How far a swap by copying has got.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum MirrorProgress {
    Saved,
    Placed,
    Done,
}

impl Swap {
    /// Swap the folders, unless an earlier attempt did. `incoming` is what `other` held beforehand.
    ///
    /// Most local disks swap in one step. NFS, a lower layer of overlayfs and a read-only folder
    /// cannot, so there the files are copied in steps that can be resumed.
    pub fn complete(&self, incoming: Digest) -> Result<()> {
        let mut progress = self.progress_path().read_json()?;
        if progress.is_none() {
            if Tree::read(&self.other)?.identity() != incoming || self.exchange()? {
                self.progress_path().temporary().remove()?;
                return self.spare().remove();
            }
            mirror(&self.live, &self.spare())?;
            progress = self.reached(MirrorProgress::Saved)?;
        }
        if progress == Some(MirrorProgress::Saved) {
            self.save_late_work()?;
            mirror(&self.other, &self.live)?;
            progress = self.reached(MirrorProgress::Placed)?;
        }
        if progress == Some(MirrorProgress::Placed) {
            mirror(&self.spare(), &self.other)?;
            self.reached(MirrorProgress::Done)?;
        }
        self.spare().remove()?;
        self.progress_path().remove()
    }

    /// Fail now if neither way of swapping would be allowed to change `live`.
    pub fn check(live: &ProjectPath) -> Result<()> {
        live.temporary().check_writable()?;
        let tree = Tree::read(live)?;
        for folder in tree
            .folders()
            .map(|folder| live.join(folder))
            .filter(ProjectPath::exists)
        {
            if !folder
                .sharing()
                .is_ok_and(|sharing| sharing.user == platform::user_id())
            {
                folder.join("any").check_writable()?;
            }
        }
        Ok(())
    }

    fn exchange(&self) -> Result<bool> {
        self.live.create_dir()?;
        self.other.refuse_symlinks()?;
        // The folder itself stays as its users have it; only what it holds changes.
        let sharing = self
            .live
            .sharing()
            .map_err(|error| self.live.io_error("read", error))?;
        share_folder(&self.other, sharing)?;
        let is_swapped = self.live.modify("swap", |live| {
            Ok(can_exchange() && platform::exchange(live, self.other.as_path()).is_ok())
        })?;
        self.live.parent().sync_dir()?;
        self.other.parent().sync_dir()?;
        Ok(is_swapped)
    }

    /// Keep the files that an agent wrote since an interrupted attempt.
    fn save_late_work(&self) -> Result<()> {
        let saved = Tree::read(&self.spare())?;
        let incoming = Tree::read(&self.other)?;
        for (path, node) in Tree::read(&self.live)?.nodes() {
            let is_known = saved.get(path) == Some(node) || incoming.get(path) == Some(node);
            let is_half_written = path
                .as_os_str()
                .as_encoded_bytes()
                .ends_with(TEMPORARY.as_bytes());
            if matches!(node, Node::File { .. }) && !is_known && !is_half_written {
                copy_file(&self.live.join(path), &self.spare().join(path))?;
            }
        }
        Ok(())
    }

    fn reached(&self, progress: MirrorProgress) -> Result<Option<MirrorProgress>> {
        self.progress_path().replace(&json::compact(&progress))?;
        Ok(Some(progress))
    }

    fn spare(&self) -> ProjectPath {
        self.other.with_suffix(".outgoing")
    }

    fn progress_path(&self) -> ProjectPath {
        self.other.with_suffix(".swap")
    }
}

/// Make `to` hold what `from` does, durably, with its owners and modes. Gives what that is.
pub(super) fn mirror(from: &ProjectPath, to: &ProjectPath) -> Result<Tree> {
    to.create_dir()?;
    let wanted = Tree::read(from)?;
    let present = Tree::read(to)?;
    let top = to.sharing().map_err(|error| to.io_error("read", error))?;
    for folder in present.folders().map(|folder| to.join(folder)) {
        folder
            .open_to_owner()
            .map_err(|error| folder.io_error("write in", error))?;
    }
    for (path, node) in present.nodes() {
        let stays = match (node, wanted.get(path)) {
            (Node::Folder { .. }, Some(Node::Folder { .. }))
            | (Node::File { .. }, Some(Node::File { .. })) => true,
            (_, wanted) => wanted == Some(node),
        };
        // What was below a folder that has gone is gone too.
        if !stays && to.join(path).parent().refuse_symlinks().is_ok() {
            to.join(path).remove()?;
        }
    }
    for (path, node) in wanted
        .nodes()
        .filter(|(path, node)| present.get(path) != Some(node))
    {
        let target = to.join(path);
        match node {
            Node::Folder { .. } => target.create_dir()?,
            Node::Link(link) => target.modify("write", |path| platform::symlink(link, path))?,
            Node::File { .. } => copy_file(&from.join(path), &target)?,
        }
    }
    for path in wanted.folders().rev() {
        let source = from.join(path);
        let target = to.join(path);
        let is_top = path.as_os_str().is_empty();
        share_folder(
            &target,
            if is_top {
                top
            } else {
                source
                    .sharing()
                    .map_err(|error| source.io_error("read", error))?
            },
        )?;
        target.sync_dir()?;
    }
    Tree::read(to)
}

fn copy_file(source: &ProjectPath, target: &ProjectPath) -> Result<()> {
    let (mut file, _) = source.open()?.ok_or_else(|| Error::changed(source))?;
    let found = file
        .metadata()
        .map_err(|error| source.io_error("read", error))?;
    target.replace_shared(Sharing::from_metadata(&found), |copy| {
        io::copy(&mut file, copy)
            .map(drop)
            .map_err(|error| target.io_error("write", error))
    })
}

fn share_folder(folder: &ProjectPath, sharing: Sharing) -> Result<()> {
    let share = || -> io::Result<()> {
        sharing.apply(
            &platform::open_folder(folder.as_path())?,
            folder.parent().sharing()?,
        );
        Ok(())
    };
    share().map_err(|error| folder.io_error("write", error))
}

/// The tests take the one-step swap away, to stand in for a file system without it.
fn can_exchange() -> bool {
    #[cfg(all(feature = "failpoints", debug_assertions))]
    fail::fail_point!("exchange", |_| false);
    true
}
