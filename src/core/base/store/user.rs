//! What belongs to the user, and to no project.

use std::path::{Path, PathBuf};

use super::{ProjectPath, real};
use crate::core::base::digest::{self, Fingerprint, SigningKey};
use crate::core::base::error::Result;
use crate::platform;

#[derive(Clone, Debug)]
pub struct UserState {
    /// `$XDG_STATE_HOME/rstackctl`.
    pub folder: PathBuf,
    /// The user's own rules, under `$XDG_CONFIG_HOME`.
    pub rules: PathBuf,
}

impl UserState {
    pub const KEY_FILE: &str = "key";

    /// Make the home, and put everything here out of other users' reach.
    pub fn make_home(&self) -> Result<()> {
        self.make("home/.rstack").map(drop)
    }

    /// The state folder may well be a link, but nothing in it is.
    pub fn path(&self, name: &str) -> ProjectPath {
        ProjectPath::anywhere(&real(&self.folder)).join(name)
    }

    /// A folder here, which is made if need be. It takes no part in any change, so nothing is synced.
    pub fn make(&self, name: &str) -> Result<ProjectPath> {
        let folder = self.path(name);
        let make = || {
            platform::create_private_folders(folder.as_path())?;
            platform::set_mode(&self.folder, 0o700)
        };
        make().map_err(|error| folder.io_error("create", error))?;
        Ok(folder)
    }

    pub fn can_be_written(&self) -> bool {
        let existing = self
            .folder
            .ancestors()
            .find(|folder| folder.symlink_metadata().is_ok());
        existing.is_some_and(|folder| folder.is_dir() && platform::check_writable(folder).is_ok())
    }

    /// The user's own key, which is made on first use. A digest under it tells others nothing.
    pub fn private_key(&self) -> Result<SigningKey> {
        self.make("")?;
        let file = self.path(Self::KEY_FILE);
        if file.text()?.is_none() {
            file.replace(&digest::random::<32>())?;
        }
        file.text()?
            .and_then(|key| SigningKey::new(&key))
            .ok_or_else(|| file.damaged(None, "is empty"))
    }

    /// The file in the state folder `kind` that belongs to the project at `root`.
    pub fn about(&self, kind: &str, root: &Path) -> ProjectPath {
        self.path(kind)
            .join(Fingerprint::of(real(root).as_os_str().as_encoded_bytes()).to_string())
    }

    /// Note a project for `--all-projects`.
    pub fn list_project(&self, root: &Path) -> Result<()> {
        self.make("projects")?;
        let link = self.about("projects", root);
        if link.as_path().is_symlink() {
            return Ok(());
        }
        platform::symlink(real(root), link.as_path()).map_err(|error| link.io_error("write", error))
    }

    /// The listed projects that still exist.
    pub fn projects(&self) -> Vec<PathBuf> {
        let folder = self.path("projects");
        let links = folder.list(|_| true).unwrap_or_default();
        let mut roots: Vec<_> = links
            .iter()
            .filter_map(|name| folder.join(name).as_path().read_link().ok())
            .collect();
        roots.retain(|root| root.join(".rstack").is_dir());
        roots.sort();
        roots
    }
}
