//! A checkout's files as they were at its latest save point, and whose work each is.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::change::Version;
use super::refs::GitState;
use super::stored_path::StoredPath;
use crate::core::base::digest::Fingerprint;
use crate::core::base::git;
use crate::core::base::store::{ProjectPath, UserState};
use crate::platform::Stat;

pub(super) const FOLDER: &str = "saves/listings";

/// A path relative to the top of a listing, as bytes.
pub(super) type Name = Vec<u8>;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Listing {
    pub entries: foldhash::HashMap<Name, Entry>,
    pub git: GitState,
    /// The repositories that hold the content of the clean files, a submodule's included.
    pub repositories: BTreeSet<StoredPath>,
    /// The session that last made a file here.
    pub last_session: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Entry {
    pub stat: Stat,
    /// The file changed within a tick of the clock before it was read, so it could change again under the same `stat`.
    pub is_racy: bool,
    pub version: Version,
    /// The session whose own work the file is.
    pub owner: Option<String>,
}

/// Tells which files are a session's own work: its calls made them, or changed them from a clean state, and nobody has touched them since.
pub struct Ownership<'a> {
    user: Option<&'a UserState>,
    /// `hook test` has no session, and goes by the latest in each checkout.
    session: Option<&'a str>,
    listings: RefCell<HashMap<PathBuf, Listing>>,
}

impl Listing {
    /// The file that holds the listing of a checkout, or of one call's files outside any.
    pub fn path(user: &UserState, key: impl AsRef<OsStr>) -> ProjectPath {
        let key = key.as_ref().as_encoded_bytes();
        user.path(FOLDER).join(Fingerprint::of(key).to_string())
    }

    /// A listing that is missing or damaged is empty, and the next save point fills it again.
    pub fn read(file: &ProjectPath) -> Self {
        let bytes = std::fs::read(file.as_path()).unwrap_or_default();
        postcard::from_bytes(&bytes).unwrap_or_default()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("a listing serialises")
    }
}

pub(super) fn name_in(top: &Path, path: &Path) -> Name {
    path.strip_prefix(top)
        .unwrap_or(path)
        .as_os_str()
        .as_encoded_bytes()
        .to_vec()
}

impl<'a> Ownership<'a> {
    pub fn new(user: Option<&'a UserState>, session: Option<&'a str>) -> Self {
        Self {
            user,
            session,
            listings: RefCell::default(),
        }
    }

    pub fn is_own(&self, path: &Path) -> bool {
        let (Some(user), Some(top)) = (self.user, path.parent().and_then(git::find_worktree_root))
        else {
            return false;
        };
        let mut listings = self.listings.borrow_mut();
        let listing = listings
            .entry(top.to_owned())
            .or_insert_with(|| Listing::read(&Listing::path(user, top)));
        let Some(entry) = listing.entries.get(&name_in(top, path)) else {
            return false;
        };
        let is_untouched = || {
            let has_same_stat = path
                .symlink_metadata()
                .is_ok_and(|found| Stat::from(&found) == entry.stat);
            has_same_stat
                && (!entry.is_racy
                    || path.is_symlink()
                    || ProjectPath::anywhere(path)
                        .sha256()
                        .is_ok_and(|now| now == entry.version.sha256))
        };
        entry.owner.is_some()
            && entry.owner.as_deref() == self.session.or(listing.last_session.as_deref())
            && is_untouched()
    }
}
